//! Fitting words into a width, without knowing the reader's font.

use unicode_normalization::char::is_combining_mark;

/// In pixels at the 14 px that `runs.css` sets. It errs on the side of the widest usual sans-serif.
pub fn width(text: &str) -> i32 {
    let of = |c: char| match c {
        _ if is_combining_mark(c) => 0,
        'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | ';' | '\'' | ' ' => 5,
        'f' | 'r' | 't' | '(' | ')' | '-' => 6,
        'm' | 'w' | 'M' | 'W' | '@' | '%' => 14,
        '<' | '>' | '=' | '+' | '#' | '&' | '~' | '^' => 12,
        _ if c.is_uppercase() => 11,
        '\0'..='\u{24f}' => 9,
        '\u{250}'..='\u{10ff}' => 11,
        '\u{1100}'..='\u{ffff}' => 15,
        _ => 19,
    };
    text.chars().map(of).sum()
}

/// Lines no wider than `limit`, broken at spaces, else before a capital as in `isAfraidOf`, else anywhere.
pub fn wrap(text: &str, limit: i32) -> Vec<String> {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let mut lines: Vec<String> = Vec::new();
    for word in words {
        for (index, piece) in pieces(word, limit).into_iter().enumerate() {
            let space = if index == 0 { " " } else { "" };
            match lines.last_mut() {
                Some(line) if width(line) + width(space) + width(piece) <= limit => {
                    line.extend([space, piece])
                }
                _ => lines.push(piece.to_owned()),
            }
        }
    }
    lines
}

fn pieces(word: &str, limit: i32) -> Vec<&str> {
    if width(word) <= limit {
        return vec![word];
    }
    let mut pieces = Vec::new();
    let mut start = 0;
    for (at, c) in word.char_indices().skip(1) {
        if c.is_uppercase() || width(&word[start..at + c.len_utf8()]) > limit {
            pieces.push(&word[start..at]);
            start = at;
        }
    }
    pieces.push(&word[start..]);
    pieces
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn lines_break_where_a_reader_would_break_them() {
        assert_eq!(wrap("the  old\nlighthouse keeper", 100), ["the old", "lighthouse", "keeper"]);
        assert_eq!(wrap("isDisappointedWith", 120), ["isDisappointed", "With"]);
    }

    proptest! {
        #![proptest_config(tacit_test_support::property_config())]
        #[test]
        fn every_letter_is_kept_and_every_line_fits(text in "\\PC{0,120}", limit in 20..200) {
            let lines = wrap(&text, limit);
            prop_assert!(lines.iter().all(|line| width(line) <= limit));
            let letters = |text: &str| text.replace(char::is_whitespace, "");
            prop_assert_eq!(letters(&lines.concat()), letters(&text));
        }
    }
}
