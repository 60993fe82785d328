//! When two names of a character, a relation or a document are the same.

use unicode_normalization::UnicodeNormalization;

/// With single spaces between its words, none around them, and its accents composed.
pub fn tidy(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ").nfc().collect()
}

/// Equal for names that differ only in case and spacing.
///
/// Workbenches' logs are replayed through this, so its results must never change.
pub fn key(name: &str) -> String {
    tidy(name).to_lowercase()
}

/// Without capitals, Latin accents or punctuation, so that "Mr. Brontë" is "mr bronte".
/// For comparing graphs that were made apart.
pub fn loose_key(name: &str) -> String {
    let is_accent = |letter: &char| ('\u{300}'..='\u{36f}').contains(letter);
    let letters: String =
        name.nfkd().filter(|letter| !is_accent(letter)).flat_map(char::to_lowercase).collect();
    let is_gap =
        |letter: char| letter.is_whitespace() || letter.is_ascii_punctuation() || "‐‑–—‘’“”".contains(letter);
    match letters.split(is_gap).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ") {
        words if words.is_empty() => letters,
        words => words,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_loses_case_and_spacing_and_nothing_else() {
        assert_eq!(key(" Mr.\u{a0}\tBRONTE\u{308}\u{7}’s "), "mr. brontë ’s");
    }

    #[test]
    fn a_loose_key_also_loses_accents_and_marks_unless_nothing_would_be_left() {
        assert_eq!(loose_key("Mr. Brontë"), "mr bronte");
        assert_eq!(loose_key("?!"), "?!");
    }
}
