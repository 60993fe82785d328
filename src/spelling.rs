//! Telling when two cells hold the same label, and when one holds none.

use unicode_normalization::UnicodeNormalization;

use crate::words::one_line;

/// What R, pandas, databases and spreadsheets write for no value. "None" is too often a real label.
const NOT_AVAILABLE: [&str; 12] =
    ["na", "n/a", "<na>", "nan", "null", "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"];

pub fn is_missing(cell: &str, keep_na: bool) -> bool {
    cell.is_empty() || (!keep_na && NOT_AVAILABLE.iter().any(|word| cell.eq_ignore_ascii_case(word)))
}

/// Equal for two spellings of one label.
pub fn key(label: &str) -> String {
    let plain: String = label.nfkc().map(|c| if c == '\u{2212}' { '-' } else { c }).collect();
    let spaced = one_line(&plain);
    let bare = undecorated(&spaced);
    number(bare).unwrap_or_else(|| bare.to_lowercase())
}

/// Models, asked for one word, often end it with a full stop or wrap it in Markdown.
fn undecorated(label: &str) -> &str {
    let unstopped = label.strip_suffix('.').unwrap_or(label);
    let inner = ["**", "*", "`"].iter().find_map(|mark| unstopped.strip_prefix(mark)?.strip_suffix(mark));
    let bare = inner.map_or(unstopped, |inner| inner.strip_suffix('.').unwrap_or(inner));
    if bare.ends_with(char::is_alphanumeric) { bare } else { label }
}

/// The shortest form of `1.0`, `1,0`, `+1` or `1.0E+00`. Codes such as `007` and `1e3` are not numbers,
/// nor is `1,000`, which could be either of two.
fn number(text: &str) -> Option<String> {
    let is_decimal_comma = text.split_once(',').is_some_and(|(_, decimals)| decimals.len() < 3);
    let text = if is_decimal_comma { text.replacen(',', ".", 1) } else { text.to_owned() };
    let is_formatted = text.contains(['.', '+', '-']);
    let value = text.parse::<f64>().ok().filter(|value| is_formatted && value.abs() < 1e15)?;
    // Adding zero turns -0 into 0.
    Some((value + 0.0).to_string())
}
