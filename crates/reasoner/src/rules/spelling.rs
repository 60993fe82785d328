//! Relations in words: finding one by its name, and saying a fact.

use tacit_base::text::names;
use unicode_normalization::UnicodeNormalization;

use super::{Relation, Rules, Severity, UnknownRelation};

impl Rules {
    /// In a TOML rule base, letter case, accents, what stands between words, a leading "is" or "is the"
    /// and a trailing "of", "of x" or "x" make no difference. In one from JSON, names are exact.
    pub fn find(&self, spelling: &str) -> Result<Relation, UnknownRelation> {
        let found = self.spellings.get(&self.key(spelling)).or_else(|| {
            if self.exact_names {
                return None;
            }
            let words = words(spelling);
            let start =
                words.iter().take_while(|word| ["is", "the", "a", "an"].contains(&word.as_str())).count();
            let words = &words[start..];
            let without_x = words.split_last().filter(|(last, _)| *last == "x").map(|(_, rest)| rest);
            [words].into_iter().chain(without_x).find_map(|words| self.spellings.get(&key(words)))
        });

        found.copied().ok_or_else(|| {
            let wanted =
                if self.exact_names { spelling.to_owned() } else { stem(&words(spelling)).join(" ") };
            let nearest = names::nearest(&wanted, self.relations().map(|relation| self.name(relation)));
            UnknownRelation(format!("there is no relation `{spelling:.100}`.{nearest}"))
        })
    }

    /// Such as "Ann is the mother of Bo", with no full stop.
    pub fn sentence(&self, subject: &str, relation: Relation, object: &str) -> String {
        let info = self.info(relation);
        if let Some(says) = &info.says {
            return format!("{subject} {says} {object}");
        }

        let name = info.name.replace('_', " ");
        let words: Vec<&str> = name.split(' ').collect();
        if let Some(place) = words.iter().position(|word| ["x", "x's"].contains(word)) {
            let filled = words[place].replacen('x', object, 1);
            return format!(
                "{subject} is {}",
                [&words[..place], &[&filled], &words[place + 1..]].concat().join(" ")
            );
        }
        if words.last().is_some_and(|last| ["of", "by", "to", "with", "for", "from"].contains(last)) {
            return format!("{subject} is {name} {object}");
        }

        let has_one_holder = |relation| {
            self.info(relation).limits.iter().any(|limit| limit.most == 1 && limit.unless.is_empty())
        };
        let implies_sole = info.implied.iter().any(|link| !link.back && has_one_holder(link.relation));
        let is_sole =
            info.limits.iter().any(|limit| limit.most == 1 && limit.severity == Severity::Impossible);
        let article = if implies_sole || is_sole {
            "the"
        } else if name.starts_with(['a', 'e', 'i', 'o', 'u']) {
            "an"
        } else {
            "a"
        };
        format!("{subject} is {article} {name} of {object}")
    }

    pub(super) fn key(&self, spelling: &str) -> String {
        if self.exact_names { spelling.to_owned() } else { key(&words(spelling)) }
    }
}

/// Run together, so that "stepfather" is "step-father".
fn key(words: &[String]) -> String {
    stem(words).concat()
}

fn stem(words: &[String]) -> &[String] {
    match words {
        [stem @ .., of, x] if of == "of" && x == "x" => stem,
        [stem @ .., of] if of == "of" => stem,
        _ => words,
    }
}

fn words(spelling: &str) -> Vec<String> {
    let is_kept =
        |&letter: &char| !unicode_normalization::char::is_combining_mark(letter) || letter > '\u{36f}';
    let plain: String = spelling.nfkd().filter(is_kept).flat_map(char::to_lowercase).collect();
    let is_gap =
        |letter: char| letter.is_whitespace() || letter.is_ascii_punctuation() || "‐‑–—’‘".contains(letter);
    plain.split(is_gap).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}
