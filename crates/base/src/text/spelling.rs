//! Telling when two cells hold the same label, and when one holds none.

pub mod failures;
pub mod lists;
pub mod verdicts;

use unicode_normalization::UnicodeNormalization;

use crate::text::words::one_line;

/// What R, pandas, databases and spreadsheets write for no value. "None" is too often a real label.
const NOT_AVAILABLE: [&str; 12] =
    ["na", "n/a", "<na>", "nan", "null", "#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"];

pub fn is_missing(cell: &str, keep_na: bool) -> bool {
    let cell = cell.trim_matches(is_invisible);
    cell.is_empty() || (!keep_na && NOT_AVAILABLE.iter().any(|word| cell.eq_ignore_ascii_case(word)))
}

/// Equal for two spellings of one label.
pub fn key(label: &str) -> String {
    let visible = label.nfkc().filter(|&c| !is_invisible(c));
    let plain = visible.map(|c| if c == '\u{2212}' { '-' } else { c });
    let spaced = if label.is_ascii() { one_line(label) } else { one_line(&plain.collect::<String>()) };
    let bare = undecorated(&spaced);
    number(bare).unwrap_or_else(|| bare.to_lowercase())
}

/// Marks of direction, of where a line may break and of an emoji's style. Joiners are not: they change words.
pub fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'
        | '\u{2066}'..='\u{2069}' | '\u{fe0e}' | '\u{fe0f}' | '\u{feff}')
}

/// `007` as a spreadsheet leaves it, and anything but digits as it is.
pub fn unpadded(text: &str) -> &str {
    if !text.starts_with('0') || !text.bytes().all(|byte| byte.is_ascii_digit()) {
        return text;
    }
    let digits = text.trim_start_matches('0');
    if digits.is_empty() { "0" } else { digits }
}

/// The number that a key stands for. Codes such as `007` are names.
pub fn value(key: &str) -> Option<f64> {
    key.parse::<f64>().ok().filter(|number| number.is_finite() && number.to_string() == key)
}

/// Numbers by value, then words by alphabet.
pub fn natural_order(first: &str, second: &str) -> std::cmp::Ordering {
    let number = |name: &str| value(name).unwrap_or(f64::INFINITY);
    number(first).total_cmp(&number(second)).then_with(|| first.to_lowercase().cmp(&second.to_lowercase()))
}

/// The numbers that a column's different keys stand for. Beside other fractions, `3,142` is one too.
pub fn values(keys: &[impl AsRef<str>]) -> Vec<Option<f64>> {
    let has_fractions = keys.iter().filter_map(|key| value(key.as_ref())).any(|number| number.fract() != 0.0);
    let with_comma = |key: &str| number(&key.replacen(',', ".", 1)).and_then(|key| value(&key));
    keys.iter()
        .map(|key| value(key.as_ref()).or_else(|| with_comma(key.as_ref()).filter(|_| has_fractions)))
        .collect()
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
    let is_decimal_comma = text
        .split_once(',')
        .is_some_and(|(units, decimals)| decimals.len() != 3 || ["0", "-0"].contains(&units));
    let text = if is_decimal_comma { text.replacen(',', ".", 1) } else { text.to_owned() };
    let is_formatted = text.contains(['.', '+', '-']);
    let value = text.parse::<f64>().ok().filter(|value| is_formatted && value.abs() < 1e15)?;
    // Adding zero turns -0 into 0.
    Some((value + 0.0).to_string())
}
