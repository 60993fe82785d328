//! From bytes to text.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use crate::error::{Error, Message, Result};

/// How much the detector is shown, from just before the first byte that is not ASCII. It is slow.
const SAMPLE_BYTES: usize = 1 << 16;

/// What a file holds, and what its owner should be told about how it was read.
#[derive(Clone, Debug, PartialEq)]
pub struct WithNotes<T> {
    pub value: T,
    /// Whole sentences, each beginning with the file's name.
    pub notes: Vec<Message>,
}

/// Goes by a byte-order mark, or else by a guess, which it notes unless that is UTF-8. Binary and damaged files
/// are refused.
pub fn decode<'a>(file_name: &str, bytes: &'a [u8]) -> Result<WithNotes<Cow<'a, str>>> {
    let rest = &bytes[Encoding::ascii_valid_up_to(bytes).saturating_sub(64)..];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&rest[..rest.len().min(SAMPLE_BYTES)], rest.len() <= SAMPLE_BYTES);
    let (text, encoding, is_damaged) = detector.guess(None, Utf8Detection::Allow).decode(bytes);

    refuse_binary(file_name, &text)?;
    let name = encoding.name();
    let note = match line_of(&text, char::REPLACEMENT_CHARACTER) {
        Some(line) if is_damaged => {
            return Err(Error::invalid(format!(
                "{file_name}, line {line}: a character is not valid {name}. The file is damaged or mixes \
                 encodings: retype that character and save it as UTF-8."
            )));
        }
        Some(line) => Some(format!(
            "{file_name}, line {line}: \u{fffd} stands where an earlier program lost a character."
        )),
        // UTF-16 is written out as UTF-8, and is known only by its mark.
        None if encoding.output_encoding() == UTF_8 => None,
        None => Some(format!(
            "{file_name} is not UTF-8, so its encoding was guessed as {name}. If letters look wrong, save it as UTF-8."
        )),
    };
    Ok(WithNotes { value: text, notes: Vec::from_iter(note.map(Message::from)) })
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
    Err(Error::invalid(format!("{problem}. Save it as plain text in UTF-8.")))
}

fn line_of(text: &str, wanted: char) -> Option<usize> {
    text.find(wanted).map(|at| 1 + line_ends(&text.as_bytes()[..at]))
}

/// The number of line ends in `text`, be they LF, CR LF or CR.
pub fn line_ends(text: &[u8]) -> usize {
    let ends_line = |at: usize| text[at] == b'\n' || (text[at] == b'\r' && text.get(at + 1) != Some(&b'\n'));
    (0..text.len()).filter(|&at| ends_line(at)).count()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const TEXT: &str = "Zoë a préféré le café.\nElle était déjà là.\n";

    fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(bytes).collect()
    }

    fn refusal(bytes: &[u8]) -> String {
        decode("f.txt", bytes).unwrap_err().to_string()
    }

    #[test]
    fn unicode_is_read_without_a_note() {
        let marked = format!("\u{feff}{TEXT}");
        for bytes in
            [utf16(&marked, u16::to_le_bytes), utf16(&marked, u16::to_be_bytes), marked.into(), TEXT.into()]
        {
            assert_eq!(decode("f.txt", &bytes).unwrap(), WithNotes { value: TEXT.into(), notes: vec![] });
        }
    }

    #[test]
    fn the_guess_starts_at_the_first_odd_letter_however_late() {
        let text = "plain\n".repeat(SAMPLE_BYTES) + TEXT;
        assert_eq!(decode("f.txt", &encoding_rs::WINDOWS_1252.encode(&text).0).unwrap().value, text);
    }

    #[test]
    fn an_older_encoding_is_guessed_with_a_note() {
        let japanese = "今日は雨が降っているので、傘を持って出かけました。\n";
        for (text, encoding) in [(TEXT, encoding_rs::WINDOWS_1252), (japanese, encoding_rs::SHIFT_JIS)] {
            let bytes = encoding.encode(text).0;
            let read = decode("f.txt", &bytes).unwrap();
            assert_eq!(read.value, text);
            assert!(read.notes[0].to_string().contains(encoding.name()));
        }
    }

    #[test]
    fn broken_unicode_is_refused_with_its_line() {
        assert!(
            refusal(&["\u{feff}".as_bytes(), TEXT.as_bytes(), b"caf\xe9\n"].concat())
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
        #![proptest_config(tacit_test_support::property_config())]
        #[test]
        fn any_printable_text_survives(text in "a\\PC*") {
            prop_assert_eq!(decode("f.txt", text.as_bytes()).unwrap().value, text.as_str());
        }
    }
}
