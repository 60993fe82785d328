//! Reading replies. Bullets, emphasis and a preamble are forgiven; whatever would need a guess is not.

mod lists;
#[cfg(test)]
mod tests;

pub use lists::{aspects, entities, explicit, implicit, orders};

use crate::extraction::{Named, StatementId};
use crate::pipeline::asker::{Reading, unreadable};
use crate::triplet::Triplet;

const MAX_QUOTED_CHARS: usize = 1000;

#[derive(Debug, PartialEq)]
pub enum Likeness {
    New,
    /// With the statement that it repeats, if the model says which.
    Same(Option<StatementId>),
}

#[derive(Debug, PartialEq)]
pub enum Verdict {
    Keep,
    Discard { reason: String },
}

/// `known` holds the ids of the numbered triplets.
pub fn likeness(reply: &str, known: &[StatementId]) -> Reading<Likeness> {
    let reply = plain(reply).to_lowercase();
    match opening_word(&reply) {
        Some(("new", _)) => return Ok(Likeness::New),
        Some(("same" | "duplicate", "")) => return Ok(Likeness::Same(None)),
        _ => {}
    }
    let rest = ["same as", "duplicate of"].iter().find_map(|words| reply.strip_prefix(words));
    let number =
        rest.and_then(|rest| rest.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty()));
    match number.and_then(|number| listed_id(number, known)) {
        Some(id) => Ok(Likeness::Same(Some(id))),
        None => unreadable("write new, or same as and a number from the list"),
    }
}

pub fn verdict(reply: &str) -> Reading<Verdict> {
    match opening_word(&plain(reply)) {
        Some((word, _)) if word.eq_ignore_ascii_case("yes") => Ok(Verdict::Keep),
        Some((word, reason)) if word.eq_ignore_ascii_case("no") => match tidied(reason) {
            reason if reason.contains(char::is_alphabetic) => Ok(Verdict::Discard { reason }),
            _ => unreadable("no must be followed by the reason"),
        },
        _ => unreadable("begin with yes or no"),
    }
}

pub fn correction(reply: &str) -> Reading<Option<Triplet>> {
    if says_none(reply) {
        Ok(None)
    } else {
        one_triplet(reply).map(Some).or_else(|bad| unreadable(bad.problem))
    }
}

pub fn one_triplet(reply: &str) -> Reading<Triplet> {
    match implicit(reply).map(<[Triplet; 1]>::try_from) {
        Ok(Ok([triplet])) => Ok(triplet),
        Ok(Err(_)) => unreadable("write exactly one triplet"),
        Err(bad) => unreadable(bad.problem),
    }
}

pub fn premises(reply: &str, known: &[StatementId]) -> Reading<Vec<StatementId>> {
    if says_none(reply) {
        return Ok(Vec::new());
    }
    let reply = plain(reply);
    let line = reply.lines().next().unwrap_or_default();
    let words = line
        .split(|c: char| c.is_whitespace() || ",;.[]".contains(c))
        .filter(|word| !["", "and"].contains(word));
    let continues = reply.lines().nth(1).is_some_and(|next| next.starts_with(|c: char| c.is_ascii_digit()));
    match words.map(|word| listed_id(word, known)).collect::<Option<std::collections::BTreeSet<_>>>() {
        Some(ids) if !ids.is_empty() && !continues => Ok(ids.into_iter().collect()),
        _ => unreadable("write only numbers from the list, on one line, or none"),
    }
}

/// One of a fixed set of words, perhaps with a comment after it.
pub fn label<T: Named>(reply: &str) -> Reading<T> {
    match opening_word(&plain(reply)).and_then(|(word, _)| T::named(word)) {
        Some(label) => Ok(label),
        None => unreadable(format!(
            "write one of {}",
            T::NAMES.iter().map(|(_, name)| *name).collect::<Vec<_>>().join(", ")
        )),
    }
}

fn says_none(reply: &str) -> bool {
    let reply = plain(reply);
    reply == "[]" || opening_word(&reply).is_some_and(|(word, _)| word.eq_ignore_ascii_case("none"))
}

/// The reply without code fences, bold type, or a lead-in such as `Answer:`.
fn plain(reply: &str) -> String {
    const LEAD_INS: [&str; 7] = ["answer", "verdict", "reply", "type", "correction", "premises", "entities"];
    let is_fence = |line: &str| {
        line.strip_prefix("```").is_some_and(|rest| rest.trim().chars().all(char::is_alphabetic))
    };
    let text = reply
        .lines()
        .map(str::trim)
        .filter(|line| !is_fence(line))
        .collect::<Vec<_>>()
        .join("\n")
        .replace("**", "");
    let lead_in =
        text.split_once(':').filter(|(word, _)| LEAD_INS.contains(&word.trim().to_lowercase().as_str()));
    lead_in.map_or(text.as_str(), |(_, rest)| rest).trim().to_owned()
}

/// The first word and what follows, if a mark or the line's end sets the word apart: `No doubt` is no `no`.
fn opening_word(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start_matches(['"', '\'', '“', '`', '<', '*', ' ']);
    let end = text.find(|c: char| !c.is_alphabetic() && !"-_ ".contains(c)).unwrap_or(text.len());
    let end = text[..end].find(" -").unwrap_or(end);
    let (word, rest) = text.split_at(end);
    let rest = rest.trim_start_matches(['"', '\'', '”', '`', '>', '*']);
    let is_mark = |c: char| c.is_whitespace() || ".,:;!|-–—".contains(c);
    let is_apart = rest.is_empty() || rest.starts_with(is_mark) || rest.starts_with('(');
    is_apart.then(|| (word.trim(), rest.trim_start_matches(is_mark)))
}

fn listed_id(number: &str, known: &[StatementId]) -> Option<StatementId> {
    known.get(number.parse::<usize>().ok()?.checked_sub(1)?).copied()
}

/// A model's own words, as one line of bounded length.
fn tidied(text: &str) -> String {
    format!("{:.MAX_QUOTED_CHARS$}", text.split_whitespace().collect::<Vec<_>>().join(" "))
}
