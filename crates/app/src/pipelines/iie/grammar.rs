//! The form of each step's reply, in llguidance's Lark. The bounds are tight, because a small model
//! that may go on does go on.

use serde_json::json;
use tacit_base::text::words::one_line;
use tacit_items::extraction::{Aspect, EntityKind, InferenceKind, Named, Temporal};
use tacit_items::triplet::{Object, Triplet, folded};

const NAME: &str = r#"NAME: /[^\x00-\x20,()<>|:;"'][^\x00-\x1f,()<>|:;"]{0,39}/"#;
const TRIPLET: &str = r#"HEAD: "(" NAME ", " /[a-z][A-Za-z]{1,29}/ ", "
FLAT: HEAD (NAME | "<none>") ")"
TRIPLET: FLAT | HEAD FLAT ")""#;

pub fn entities() -> String {
    let entity = format!("ENTITY: NAME \": \" {}", names::<EntityKind>());
    grammar(r#"ENTITY ("\n" ENTITY){0,9}"#, &[NAME, &entity])
}

pub fn explicit(text: &str) -> String {
    grammar(r#"LINE ("\n" LINE){0,7}"#, &[NAME, TRIPLET, r#"LINE: TRIPLET " | " WORDS"#, &words_of(text)])
}

pub fn implicit() -> String {
    grammar(r#"TRIPLET ("\n" TRIPLET){0,5}"#, &[NAME, TRIPLET])
}

/// A small model calls nearly everything a duplicate, which would leave no inference to judge. So it
/// may name only a triplet that speaks of the same things.
pub fn likeness<'a>(candidate: &Triplet, known: impl Iterator<Item = &'a Triplet>) -> String {
    let alike = (1..).zip(known).filter(|(_, known)| speaks_of_the_same(candidate, known));
    let answers = alike.map(|(number, _)| format!("same as {number}"));
    grammar(&choice(answers.chain(["new".to_owned()])), &[])
}

pub fn verdict() -> String {
    grammar(r#""yes" | "no: " /[A-Za-z][^\x00-\x1f.]{7,159}\.?/"#, &[])
}

pub fn correction() -> String {
    grammar(r#""none" | TRIPLET"#, &[NAME, TRIPLET])
}

pub fn fabricated() -> String {
    grammar("TRIPLET", &[NAME, TRIPLET])
}

pub fn premises(known: usize) -> String {
    grammar(r#""none" | NUMBER (", " NUMBER){0,3}"#, &[&format!("NUMBER: {}", choice(1..=known))])
}

pub fn inference() -> String {
    grammar(&names::<InferenceKind>(), &[])
}

pub fn aspects(count: usize, text: &str) -> String {
    let answer = format!(r#"ANSWER: {} (" | " WORDS)?"#, names::<Aspect>());
    grammar(&numbered_answers(count), &[&answer, &words_of(text)])
}

pub fn orders(count: usize) -> String {
    grammar(&numbered_answers(count), &[&format!("ANSWER: {}", names::<Temporal>())])
}

/// The whole reply is one terminal, so that the greedy lexer has nothing to get wrong.
fn grammar(reply: &str, terminals: &[&str]) -> String {
    format!("start: REPLY\nREPLY: {reply}\n{}", terminals.join("\n"))
}

/// Whether each subject and object of `candidate` shares a word with one of `known`.
fn speaks_of_the_same(candidate: &Triplet, known: &Triplet) -> bool {
    let words =
        |name: &str| name.split([' ', '\'', '’']).map(folded).filter(|word| word != "s").collect::<Vec<_>>();
    let known_words: Vec<String> = known.names().flat_map(words).collect();
    let lacks_object = |triplet: &Triplet| triplet.object == Object::None;
    lacks_object(candidate) == lacks_object(known)
        && candidate.names().all(|name| words(name).iter().any(|word| known_words.contains(word)))
}

fn numbered_answers(count: usize) -> String {
    (1..=count).map(|number| format!("\"{number}. \" ANSWER")).collect::<Vec<_>>().join(r#" "\n" "#)
}

/// Any run of the text's words.
fn words_of(text: &str) -> String {
    let text = one_line(text);
    format!("RUN: %regex {}\nWORDS: RUN & /[^ ](.*[^ ])?/", json!({ "substring_words": text }))
}

fn names<T: Named>() -> String {
    choice(T::NAMES.iter().map(|(_, name)| name))
}

fn choice(words: impl Iterator<Item = impl std::fmt::Display>) -> String {
    format!("({})", words.map(|word| format!("\"{word}\"")).collect::<Vec<_>>().join(" | "))
}

#[cfg(test)]
#[cfg(feature = "embedded")]
mod tests {
    use super::*;
    use crate::pipelines::scripted::allows;

    #[test]
    fn each_grammar_allows_its_format_and_no_other() {
        let text = "At noon Zoë said \"no\"\nto Bo.";
        let [candidate, known @ ..] = ["(Bo, purchases, kite)", "(Bo, is, sad)", "(Bo, buys, red kite)"]
            .map(|text| text.parse::<Triplet>().unwrap());
        for (grammar, good, bad) in [
            (entities(), "Zoë: person\nBo's cat: animal", "Zoë: hero"),
            (explicit(text), "(Zoë, refuses, Bo) | said \"no\" to Bo", "(Zoë, refuses, Bo) | said yes"),
            (implicit(), "(Bo, hopes, (Zoë, agrees, <none>))\n(Bo, is, sad)", "(Bo, is, a, man)"),
            (likeness(&candidate, known.iter()), "same as 2", "same as 1"),
            (likeness(&candidate, known[..1].iter()), "new", "same as 1"),
            (verdict(), "no: Nothing says so.", "no"),
            (correction(), "none", "(Bo, is"),
            (fabricated(), "(Bo, eats, noon)", "none"),
            (premises(12), "1, 12", "13"),
            (inference(), "pre-condition", "guess"),
            (aspects(2, text), "1. event | At noon\n2. state", "1. event"),
            (orders(2), "1. while\n2. none", "1. while\n3. none"),
        ] {
            assert!(allows(&grammar, good), "{grammar}");
            assert!(!allows(&grammar, bad), "{grammar}");
        }
    }
}
