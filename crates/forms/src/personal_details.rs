//! Points out what in a free-text answer might identify someone. The rules are model-written rules of
//! thumb, the phrases are English, and finding nothing proves nothing: a person still reads the text.

use serde::Serialize;

const ABOUT_ONESELF: [&str; 12] = [
    "my name",
    "i live",
    "i work",
    "i study",
    "i was born",
    "years old",
    "my address",
    "my phone",
    "my number",
    "contact me",
    "call me",
    "my id",
];
const LONG_NUMBER_DIGITS: usize = 6;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct PrivacyConcern {
    pub kind: &'static str,
    pub excerpt: String,
}

/// `known` is the stimulus, whose own names and numbers say nothing about the writer.
pub fn find(text: &str, known: &str) -> Vec<PrivacyConcern> {
    let (lower, known) = (text.to_lowercase(), known.to_lowercase());
    let mut concerns = Vec::new();
    let mut raise = |kind, excerpt: &str| {
        let concern = PrivacyConcern { kind, excerpt: excerpt.to_owned() };
        if !has_words(&known, &excerpt.to_lowercase()) && !concerns.contains(&concern) {
            concerns.push(concern);
        }
    };
    for phrase in ABOUT_ONESELF.into_iter().filter(|phrase| lower.contains(phrase)) {
        raise("about the writer", phrase);
    }

    for number in text.split(|c: char| !c.is_ascii_digit() && !" +-./()".contains(c)) {
        if digits(number) >= LONG_NUMBER_DIGITS {
            raise("phone number, date or id", number.trim_matches(|c: char| !c.is_ascii_digit() && c != '+'));
        }
    }

    for sentence in text.split_inclusive('\n').flat_map(|line| line.split(". ")) {
        let words = sentence
            .split(|c: char| c.is_whitespace() || ",;()<>\"“”!?".contains(c))
            .filter(|word| !word.is_empty());
        for (place, word) in words.map(|word| word.trim_end_matches(['.', ':'])).enumerate() {
            if let Some(kind) = kind_of(word, place == 0) {
                raise(kind, word.trim_end_matches("'s").trim_end_matches("’s"));
            }
        }
    }
    concerns
}

/// "Ann" is not in "cannot".
fn has_words(text: &str, words: &str) -> bool {
    text.match_indices(words).any(|(start, _)| {
        !text[..start].ends_with(char::is_alphanumeric)
            && !text[start + words.len()..].starts_with(char::is_alphanumeric)
    })
}

fn kind_of(word: &str, starts_sentence: bool) -> Option<&'static str> {
    let lower = word.to_lowercase();
    let letters = word.chars().filter(|c| c.is_alphabetic()).count();
    let is_capitalised = word.starts_with(char::is_uppercase)
        && letters > 1
        && !word.starts_with("I'")
        && !word.starts_with("I’");
    if lower.contains("://") || lower.starts_with("www.") {
        Some("web address")
    } else if word.contains('@') && letters > 1 {
        Some("email address or handle")
    } else if letters >= 2 && digits(word) >= 2 && word.len() >= 6 {
        Some("code or id")
    } else {
        (is_capitalised && !starts_sentence).then_some("name that is not in the text")
    }
}

fn digits(text: &str) -> usize {
    text.bytes().filter(u8::is_ascii_digit).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn excerpts(text: &str) -> Vec<String> {
        find(text, "Zoë sold 120000 tickets to Omar.").into_iter().map(|concern| concern.excerpt).collect()
    }

    #[test]
    fn the_usual_ways_of_giving_oneself_away_are_pointed_out() {
        assert_eq!(excerpts("mail me (jo.k@uni.example)."), ["jo.k@uni.example"]);
        assert_eq!(excerpts("ring +44 (0)20 7946-0000 today"), ["+44 (0)20 7946-0000"]);
        assert_eq!(excerpts("ask Mar or Tick"), ["Mar", "Tick"]);
        assert_eq!(excerpts("My name is Ingrid"), ["my name", "Ingrid"]);
        assert_eq!(excerpts("see www.me.example, worker a3xk91bq"), ["www.me.example", "a3xk91bq"]);
    }

    #[test]
    fn an_ordinary_answer_and_the_texts_own_names_are_not() {
        assert_eq!(excerpts("(Zoë, sells, 120000 tickets)\n(Omar's aunt, thanks, Zoë)"), [""; 0]);
        assert_eq!(excerpts("Too strict. Maybe I'm wrong, but I think so."), [""; 0]);
    }
}
