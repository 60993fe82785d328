//! Triplets as people type them into a box.

use super::notation::{CLOSING, COMMAS, OPENING, parse_separated};
use super::{Object, Triplet};

/// One thing that was typed.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[doc(hidden)]
pub struct Entry {
    /// As typed, less any bullet and the spaces around it.
    pub raw: String,
    /// `None` where the entry was not understood.
    pub triplet: Option<Triplet>,
}

/// Reads one triplet a line or several, with or without brackets, with commas, semicolons, tabs or bars
/// between the parts. Whatever is not understood is kept as an entry without a triplet, as is all that
/// follows the first 100,000 bytes.
#[doc(hidden)]
pub fn read_lines(text: &str) -> Vec<Entry> {
    let (text, unread) = text.split_at(text.floor_char_boundary(MAX_READ_BYTES));
    let mut entries = Vec::new();
    for line in text.split(['\n', '\r']).map(str::trim) {
        let mut rest = without_bullet(line);
        while !rest.is_empty() {
            let (raw, after) = rest.split_at(entry_length(rest));
            if raw.contains(char::is_alphanumeric) || raw.len() == line.len() {
                entries.push(Entry { raw: raw.trim().to_owned(), triplet: understand(raw.trim()) });
            }
            rest = after.trim_start_matches(|c: char| c.is_whitespace() || ",，;.".contains(c));
        }
    }

    if !unread.trim().is_empty() {
        entries.push(Entry { raw: unread.trim().to_owned(), triplet: None });
    }
    entries
}

/// More than a text box holds, in any script.
const MAX_READ_BYTES: usize = 100_000;

const SEPARATORS: [&[char]; 4] = [&['\t'], COMMAS, &[';', '；'], &['|']];

fn without_bullet(line: &str) -> &str {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let marks: &[char] =
        if after_number.len() < line.len() { &['.', ')'] } else { &['-', '*', '•', '–'] };
    let item = after_number.strip_prefix(marks).filter(|item| item.starts_with([' ', '\t', '(']));
    let item = item.unwrap_or(line).trim_start();
    let listed = item.strip_prefix('[').and_then(|list| list.strip_suffix(']')).map(str::trim);
    listed.filter(|list| list.starts_with(OPENING)).unwrap_or(item)
}

/// An entry ends with its bracket, at a semicolon that follows two commas, or with the line.
fn entry_length(text: &str) -> usize {
    if let Ok((_, rest)) = Triplet::parse_prefix(text) {
        return text.len() - rest.len();
    }

    let bracketed = text.starts_with(OPENING) || text.starts_with('[');
    let mut open = 0;
    let mut commas = 0;
    let mut is_parted = false;

    for (index, c) in text.char_indices() {
        if OPENING.contains(&c) || c == '[' {
            // A triplet after a remark, as in `also (a, b, c)`, and not the object of a bare one.
            let follows_remark = index > 0 && open == 0 && commas == 0 && !is_parted;
            if follows_remark && Triplet::parse_prefix(&text[index..]).is_ok() {
                return index;
            }
            open += 1;
        } else if CLOSING.contains(&c) || c == ']' {
            open -= 1;
            if bracketed && open == 0 {
                return index + c.len_utf8();
            }
        } else if open == 0 && c == ';' && commas >= 2 {
            return index;
        }

        commas += usize::from(open == 0 && COMMAS.contains(&c));
        is_parted |= matches!(c, ';' | '\t' | '|');
    }
    text.len()
}

fn understand(raw: &str) -> Option<Triplet> {
    if let Ok(triplet) = raw.parse() {
        return Some(triplet);
    }

    let opened = raw.strip_prefix(OPENING).or_else(|| raw.strip_prefix('['));
    let inside = opened.map_or(raw, |inside| inside.strip_suffix(']').unwrap_or(inside));
    let inside = inside.trim_end_matches(['.', ',', ';']);
    // Closing brackets are easily forgotten, so spare ones are supplied.
    let closed = format!("({inside}{}", ")".repeat(super::MAX_DEPTH));
    SEPARATORS.iter().find_map(|&separators| {
        let (triplet, rest) = parse_separated(&closed, separators).ok()?;
        // Without brackets, "No, nothing" is a remark, and so is a sentence with many commas.
        let marks = inside.matches(separators).count();
        let is_remark = opened.is_none() && (marks < 2 || has_spare_comma(&triplet, inside, separators));
        (rest.chars().all(|c| CLOSING.contains(&c)) && !is_remark).then_some(triplet)
    })
}

fn has_spare_comma(triplet: &Triplet, typed: &str, separators: &[char]) -> bool {
    let in_object = matches!(&triplet.object, Object::Entity(name) if name.contains(", "));
    in_object && separators == COMMAS && !typed.contains(['"', '“'])
}
