//! From bytes to text.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::{Read, line_ends};
use crate::error::{Error, Result};

/// Trusts a byte-order mark, then UTF-16's zero bytes, then valid UTF-8; else guesses, and says so.
/// Binary files and damaged Unicode are refused.
pub fn decode<'a>(file_name: &str, bytes: &'a [u8]) -> Result<Read<Cow<'a, str>>> {
    let mut notes = Vec::new();
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or_else(|| (unmarked_encoding(bytes), 0));
    let body = &bytes[mark..];
    let Some(text) = encoding.decode_without_bom_handling_and_without_replacement(body) else {
        let (lossy, _) = encoding.decode_without_bom_handling(body);
        refuse_binary(file_name, &lossy)?;
        let line = line_of(&lossy, char::REPLACEMENT_CHARACTER).unwrap_or(1);
        return Err(Error::Invalid(format!(
            "{file_name}, line {line}: a character is not valid {}. The file is damaged or mixes encodings: \
             retype that character and save it as UTF-8.",
            encoding.name()
        )));
    };
    refuse_binary(file_name, &text)?;
    if ![UTF_8, UTF_16LE, UTF_16BE].contains(&encoding) {
        notes.push(format!(
            "{file_name} is not UTF-8, so its encoding was guessed as {}. If letters look wrong, save it as UTF-8.",
            encoding.name()
        ));
    } else if let Some(line) = line_of(&text, char::REPLACEMENT_CHARACTER) {
        notes.push(format!(
            "{file_name}, line {line}: \u{fffd} stands where an earlier program lost a character."
        ));
    }
    Ok(Read { value: text, notes })
}

fn unmarked_encoding(bytes: &[u8]) -> &'static Encoding {
    if let Some(encoding) = unmarked_utf16(bytes) {
        return encoding;
    }
    let valid = Encoding::utf8_valid_up_to(bytes);
    if valid == bytes.len() || is_mostly_utf8(bytes) {
        return UTF_8;
    }
    // The detector is slow, and learns nothing from the plain letters before the first odd one.
    let telling = &bytes[valid.saturating_sub(64)..];
    let sample = &telling[..telling.len().min(1 << 20)];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, sample.len() == telling.len());
    detector.guess(None, Utf8Detection::Deny)
}

/// Spaces, digits and line ends give UTF-16 zero bytes, nearly all on one side of each pair.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let sample = &bytes[..bytes.len().min(4096)];
    let zeros = |side: usize| sample.iter().skip(side).step_by(2).filter(|&&byte| byte == 0).count();
    let stands_out =
        |side: usize| zeros(side) > (sample.len() / 40).max(1) && zeros(side) > 4 * zeros(1 - side);
    [UTF_16BE, UTF_16LE]
        .into_iter()
        .enumerate()
        .find_map(|(side, encoding)| stands_out(side).then_some(encoding))
}

/// Older encodings seldom make valid UTF-8 by chance, so a guess would garble every good character.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let (mut good, mut bad) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        good += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        bad += usize::from(!chunk.invalid().is_empty());
    }
    good >= bad
}

fn refuse_binary(file_name: &str, text: &str) -> Result<()> {
    let problem = if text.starts_with("%PDF-") {
        format!("{file_name} is a PDF document")
    } else if text.starts_with("{\\rtf") {
        format!("{file_name} is a rich text document")
    } else if let Some(line) = line_of(text, '\0') {
        format!("{file_name}, line {line}: there is a NUL byte, so this is a binary or damaged file")
    } else {
        return Ok(());
    };
    Err(Error::Invalid(format!("{problem}. Save it as plain text in UTF-8.")))
}

fn line_of(text: &str, wanted: char) -> Option<usize> {
    text.find(wanted).map(|at| 1 + line_ends(&text.as_bytes()[..at]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    const TEXT: &str = "Zoë a préféré le café.\nElle était déjà là.\n";

    fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(bytes).collect()
    }

    fn refusal(bytes: &[u8]) -> String {
        decode("f.txt", bytes).unwrap_err().to_string()
    }

    #[test]
    fn unicode_is_read_with_or_without_a_mark() {
        for text in [TEXT.to_owned(), format!("\u{feff}{TEXT}")] {
            for bytes in [utf16(&text, u16::to_le_bytes), utf16(&text, u16::to_be_bytes), text.into_bytes()] {
                assert_eq!(decode("f.txt", &bytes).unwrap(), Read { value: TEXT.into(), notes: vec![] });
            }
        }
    }

    #[test]
    fn an_older_encoding_is_guessed_with_a_note() {
        let japanese = "今日は雨が降っているので、傘を持って出かけました。\n";
        for (text, encoding) in [(TEXT, encoding_rs::WINDOWS_1252), (japanese, encoding_rs::SHIFT_JIS)] {
            let bytes = encoding.encode(text).0;
            let read = decode("f.txt", &bytes).unwrap();
            assert_eq!(read.value, text);
            assert!(read.notes[0].contains(encoding.name()));
        }
    }

    #[test]
    fn broken_unicode_is_refused_with_its_line() {
        assert!(
            refusal(&[TEXT.as_bytes(), b"caf\xe9\n"].concat())
                .contains("line 3: a character is not valid UTF-8")
        );
        assert!(refusal(b"\xff\xfea\0\r\0\x00\xd8b\0").contains("line 2"));
    }

    #[test]
    fn binary_files_are_refused() {
        assert!(refusal(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR").contains("binary"));
        assert!(refusal(b"%PDF-1.7\n").contains("PDF"));
    }

    proptest! {
        #![proptest_config(crate::seeded::property_config())]
        #[test]
        fn any_printable_text_survives(text in "a\\PC*") {
            prop_assert_eq!(decode("f.txt", text.as_bytes()).unwrap().value, text.as_str());
        }
    }
}
