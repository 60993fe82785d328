//! The form of each step's reply, in llguidance's Lark. A small model may name only people who are in the
//! text and relations that are in the rule base, and may not go on for long.

use std::collections::BTreeSet;

use serde_json::json;
use tacit_items::retrieval::names::candidates;

use super::vocabulary::RelationPhrases;

const MAX_CHARACTERS: usize = 10;
const MAX_RELATIONS: usize = 8;
/// Keeping a line from naming one person twice takes a grammar that grows with the square of the cast.
const MAX_PEOPLE_PAIRED: usize = 16;

/// It offers no aliases, since a small model would make one person of everybody.
pub fn characters(text: &str, narrator: Option<&str>) -> String {
    let mut names: BTreeSet<String> = candidates(text);
    names.extend(narrator.map(str::to_owned));
    match names.is_empty() {
        true => list(r"/[^\x00-\x20|][^\x00-\x1f|]{0,39}/", MAX_CHARACTERS),
        false => list(&format!("{} {}?", one_of(&names), one_of([" (female)", " (male)"])), MAX_CHARACTERS),
    }
}

pub fn relations(people: &[&str], vocabulary: &RelationPhrases) -> String {
    let from = |subject: &&str| {
        format!("{} TIE {}", json!(subject), one_of(people.iter().filter(|object| *object != subject)))
    };
    let line = match people.len() {
        ..=MAX_PEOPLE_PAIRED => people.iter().map(from).collect::<Vec<_>>().join(" | "),
        _ => format!("{0} TIE {0}", one_of(people)),
    };
    format!("{}\nTIE: \" | \" {} \" | \"", list(&line, MAX_RELATIONS), one_of(vocabulary.phrases()))
}

/// For `count` options and "neither".
pub fn choice(count: usize) -> String {
    format!("start: REPLY\nREPLY: {}", one_of((1..=count + 1).map(|number| number.to_string())))
}

/// The whole reply is one terminal, so that the greedy lexer has nothing to get wrong.
fn list(line: &str, most: usize) -> String {
    format!("start: REPLY\nREPLY: \"none\" | LINE (\"\\n\" LINE){{0,{}}}\nLINE: {line}", most - 1)
}

fn one_of(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let quoted: Vec<String> = texts.into_iter().map(|text| json!(text.as_ref()).to_string()).collect();
    format!("({})", quoted.join(" | "))
}
