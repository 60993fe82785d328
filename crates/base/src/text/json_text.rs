//! Limits on JSON from outside. Two bytes of it can take a hundred once parsed.

use crate::text::words::grouped;

/// As many as a table has cells.
pub(crate) const MAX_VALUES: usize = 20_000_000;

/// Counts without parsing. The problem is the end of a sentence that begins with a file's name.
pub fn check(text: &str) -> Result<(), String> {
    if holds_more_than(MAX_VALUES, text.as_bytes()) {
        return Err(format!("it holds more than {} values. Split it.", grouped(MAX_VALUES)));
    }
    Ok(())
}

pub fn holds_more_than(most: usize, json: &[u8]) -> bool {
    if json.len() <= most {
        return false;
    }
    let (mut values, mut in_string, mut at) = (0, false, 0);
    while at < json.len() && values <= most {
        match json[at] {
            b'"' => in_string = !in_string,
            b'\\' => at += 1,
            b',' | b'[' | b'{' if !in_string => values += 1,
            _ => {}
        }
        at += 1;
    }
    values > most
}

/// The parser's message, with its limit on nesting spelt out.
pub fn explained(error: &serde_json::Error) -> String {
    error.to_string().replace("recursion limit exceeded", "lists and objects are nested more than 127 deep")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_counted_and_the_commas_in_a_text_are_not() {
        let json = br#"{"a": [1, 2], "b": "x, \" [y, {z, \\"}"#;
        assert!(holds_more_than(3, json));
        assert!(!holds_more_than(4, json));
    }

    #[test]
    fn the_stated_limit_on_nesting_is_the_parsers() {
        let parse =
            |depth| serde_json::from_str::<serde_json::Value>(&("[".repeat(depth) + &"]".repeat(depth)));
        assert!(parse(127).is_ok());
        assert!(explained(&parse(128).unwrap_err()).contains("more than 127 deep"));
    }
}
