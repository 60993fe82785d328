//! Reading replies. Bullets, emphasis and a preamble are forgiven; whatever would need a guess is not.

#[cfg(test)]
mod fuzz;
mod lists;
pub mod remarks;
#[cfg(test)]
mod tests;

pub use lists::{aspects, entities, explicit, implicit, orders};
use tacit_base::text::words::one_line;
use tacit_items::extraction::{Named, StatementId};
use tacit_items::triplet::Triplet;

use crate::pipelines::context_caller::{ReplyParseResult, unreadable};
use crate::pipelines::reply_cleanup::{opening_word, plain, says_none};

const MAX_QUOTED_CHARS: usize = 1000;

#[derive(Debug, PartialEq)]
pub enum DuplicateVerdict {
    New,
    /// With the statement that it repeats, if the model says which.
    Same(Option<StatementId>),
}

#[derive(Debug, PartialEq)]
pub enum ChallengeVerdict {
    Keep,
    Discard { reason: String },
}

/// `known` holds the ids of the numbered triplets.
pub fn likeness(reply: &str, known: &[StatementId]) -> ReplyParseResult<DuplicateVerdict> {
    let reply = plain(reply).to_lowercase();
    match opening_word(&reply) {
        Some(("new", _)) => return Ok(DuplicateVerdict::New),
        Some(("same" | "duplicate", "")) => return Ok(DuplicateVerdict::Same(None)),
        _ => {}
    }
    let rest = ["same as", "duplicate of"].iter().find_map(|words| reply.strip_prefix(words));
    let number =
        rest.and_then(|rest| rest.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty()));
    match number.and_then(|number| listed_id(number, known)) {
        Some(id) => Ok(DuplicateVerdict::Same(Some(id))),
        None => unreadable("write new, or same as and a number from the list"),
    }
}

pub fn verdict(reply: &str) -> ReplyParseResult<ChallengeVerdict> {
    match opening_word(&plain(reply)) {
        Some((word, _)) if word.eq_ignore_ascii_case("yes") => Ok(ChallengeVerdict::Keep),
        Some((word, reason)) if word.eq_ignore_ascii_case("no") => match tidied(reason) {
            reason if reason.contains(char::is_alphabetic) => Ok(ChallengeVerdict::Discard { reason }),
            _ => unreadable("no must be followed by the reason"),
        },
        _ => unreadable("begin with yes or no"),
    }
}

pub fn correction(reply: &str) -> ReplyParseResult<Option<Triplet>> {
    if says_none(reply) {
        Ok(None)
    } else {
        one_triplet(reply).map(Some).or_else(|bad| unreadable(bad.problem))
    }
}

pub fn one_triplet(reply: &str) -> ReplyParseResult<Triplet> {
    match implicit(reply).map(<[Triplet; 1]>::try_from) {
        Ok(Ok([triplet])) => Ok(triplet),
        Ok(Err(_)) => unreadable("write exactly one triplet"),
        Err(bad) => unreadable(bad.problem),
    }
}

pub fn premises(reply: &str, known: &[StatementId]) -> ReplyParseResult<Vec<StatementId>> {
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
pub fn label<T: Named>(reply: &str) -> ReplyParseResult<T> {
    match opening_word(&plain(reply)).and_then(|(word, _)| T::named(word)) {
        Some(label) => Ok(label),
        None => unreadable(format!(
            "write one of {}",
            T::NAMES.iter().map(|(_, name)| *name).collect::<Vec<_>>().join(", ")
        )),
    }
}

fn listed_id(number: &str, known: &[StatementId]) -> Option<StatementId> {
    known.get(number.parse::<usize>().ok()?.checked_sub(1)?).copied()
}

/// A model's own words, as one line of bounded length.
fn tidied(text: &str) -> String {
    format!("{:.MAX_QUOTED_CHARS$}", one_line(text))
}
