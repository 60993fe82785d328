//! Names for workbenches and rule bases that were given none.

const MAX_STEM_BYTES: usize = 40;

/// Made of the words of `title`, with a number if that is taken.
pub fn free_name(title: &str, taken: &[String]) -> String {
    let title = title.to_lowercase();
    let words: Vec<&str> =
        title.split(|c: char| !c.is_ascii_alphanumeric()).filter(|it| !it.is_empty()).collect();
    let mut stem = if words.is_empty() { "text".to_owned() } else { words.join("-") };
    stem.truncate(MAX_STEM_BYTES);
    let stem = stem.trim_end_matches('-');

    let numbered = (2..).map(|number| format!("{stem}-{number}"));
    std::iter::once(stem.to_owned()).chain(numbered).find(|name| !taken.contains(name)).unwrap_or_default()
}
