//! The names that users give to things, and help when they mistype one.

use unicode_normalization::UnicodeNormalization;

const MAX_NAME_CHARS: usize = 64;

/// Names appear in addresses and file names, so they are kept plain.
pub fn check(kind: &str, name: &str) -> Result<(), String> {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-' || c == '_';
    let starts_well = name.starts_with(|c: char| c.is_ascii_alphanumeric());
    if starts_well && name.len() <= MAX_NAME_CHARS && name.chars().all(is_plain) {
        return Ok(());
    }
    let shown: String = name.chars().take(MAX_NAME_CHARS).collect();
    Err(format!(
        "`{shown}` cannot name a {kind}. Use up to {MAX_NAME_CHARS} small letters, digits, `-` and `_`, as in `pilot-1`."
    ))
}

/// The plain letters and digits of `words`, joined by hyphens; `fallback` if there are none.
pub fn slug(words: &str, fallback: &str) -> String {
    let plain: String = words.nfd().filter(|&c| !unicode_normalization::char::is_combining_mark(c)).collect();
    let pieces = plain.split(|c: char| !c.is_ascii_alphanumeric());
    let slug = pieces.filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join("-").to_lowercase();
    if slug.is_empty() { fallback.to_owned() } else { slug }
}

/// A sentence to append to an error about `wanted`: the closest of `known`, or all of them if few.
pub fn nearest(wanted: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let known: Vec<String> = known.into_iter().map(|name| name.as_ref().to_owned()).collect();
    let wanted: String = wanted.to_lowercase().chars().take(MAX_NAME_CHARS).collect();
    match known.iter().min_by_key(|name| strsim::levenshtein(&wanted, &name.to_lowercase())) {
        None => String::new(),
        Some(_) if known.len() <= 8 => format!(" Choose from: {}.", known.join(", ")),
        Some(closest) => format!(" Did you mean `{closest}`?"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_safe_in_an_address_and_a_file_name() {
        assert!(check("study", "pilot_2-b").is_ok());
        for name in ["", "../up", "-flag", "two words", "Capital", &"x".repeat(65)] {
            assert!(check("study", name).is_err(), "{name}");
        }
    }

    #[test]
    fn a_few_names_are_listed_and_many_are_searched() {
        assert_eq!(nearest("c", ["a", "b"]), " Choose from: a, b.");
        let many = ["back", "continue", "finish", "part", "text", "saved", "saving", "offline", "retry"];
        assert_eq!(nearest("Contineu", many), " Did you mean `continue`?");
    }
}
