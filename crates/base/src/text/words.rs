//! Numbers, lists and spaces in running text.

/// The most parts of a list that are named.
const SHOWN: usize = 8;

/// 12345 as "12,345".
pub fn grouped(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// "1 item", "1,200 items".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// "a", "a and b", "a, b and c". A long list ends with how many more there are.
pub fn listed(parts: impl IntoIterator<Item = impl Into<String>>) -> String {
    let mut parts: Vec<String> = parts.into_iter().map(Into::into).collect();
    if parts.len() > SHOWN {
        let more = parts.split_off(SHOWN - 1).len();
        parts.push(format!("{more} more"));
    }
    match parts.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => parts.concat(),
    }
}

/// "a, b, c": values from a file, for a message. However many there are, only those shown are kept.
pub fn first_few(values: impl IntoIterator<Item = String>) -> String {
    let mut values = values.into_iter();
    let shown = values.by_ref().take(SHOWN).collect::<Vec<_>>().join(", ");
    match values.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// A user's text, short and on one line, for a message.
pub fn quoted(text: &str) -> String {
    const SHOWN: usize = 60;
    let shown: String = text.chars().take(SHOWN).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("\"{shown}{}\"", if text.chars().nth(SHOWN).is_some() { "…" } else { "" })
}

/// Whether `word` is one of `words`, which have spaces between them.
pub fn among(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

/// With single spaces between its words, and none around them.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The first `length` characters, with "…" if there are more.
pub fn shortened(text: &str, length: usize) -> String {
    match text.char_indices().nth(length) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Up to `length` characters of each text, from a little before their first difference.
pub fn where_they_differ(first: &str, second: &str, length: usize) -> (String, String) {
    let shared = first.chars().zip(second.chars()).take_while(|(a, b)| a == b).count();
    let lead = length / 4;
    let start = if shared + lead > length { shared - lead } else { 0 };
    let quote = |text: &str| {
        let rest: String = text.chars().skip(start).collect();
        let opening = if start > 0 { "…" } else { "" };
        format!("{opening}{}", shortened(&rest, length))
    };
    (quote(first), quote(second))
}

/// "first_language" as "First language".
pub fn sentence_case(code: &str) -> String {
    let mut letters = code.chars().map(|letter| if letter == '_' { ' ' } else { letter });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_and_lists_read_as_english() {
        assert_eq!([counted(1, "item"), counted(1_002_030, "item")], ["1 item", "1,002,030 items"]);
        assert_eq!([listed(["a"]), listed(["a", "b", "c"])], ["a", "a, b and c"]);
        assert_eq!(listed(["x"; 10]), "x, x, x, x, x, x, x and 3 more");
        assert_eq!(first_few((1..=10).map(grouped)), "1, 2, 3, 4, 5, 6, 7, 8 and 2 more");
        assert_eq!(sentence_case("état_civil"), "État civil");
    }
}
