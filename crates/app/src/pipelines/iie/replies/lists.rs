//! Replies that are lists. If part of one is unreadable, the rest is offered as salvage.

use tacit_items::extraction::{Aspect, EntityKind, Named, Temporal};
use tacit_items::triplet::{MAX_PART_CHARS, Triplet, same_words};

use super::tidied;
use crate::pipelines::context_caller::{ReplyParseResult, UnreadableReply};
use crate::pipelines::reply_cleanup::{opening_word, plain, says_none, without_bullet};

/// Far beyond what the pipeline keeps. It bounds the work spent on a reply that runs away.
const MAX_ITEMS: usize = 500;

/// A name with its type, or with the unknown word given for one.
pub type ListedEntity = (String, Result<EntityKind, String>);

pub fn entities(reply: &str) -> ReplyParseResult<Vec<ListedEntity>> {
    let mut list = ParsedList::<ListedEntity>::default();
    let text = plain(reply);
    for item in text.split(['\n', ';']).map(without_bullet).filter(|item| !is_aside(item)).take(MAX_ITEMS) {
        match entity(item) {
            Some((name, _)) if list.items.iter().any(|(known, _)| same_words(known, &name)) => {}
            Some(entity) => list.items.push(entity),
            None => list.fault(format!("\"{item:.60}\" is not of the form name: type")),
        }
    }
    list.finish(reply, "write one entity a line, as name: type")
}

/// Triplets with their snippets. Exact repeats are dropped.
pub fn explicit(reply: &str) -> ReplyParseResult<Vec<(Triplet, String)>> {
    let mut list = ParsedList::<(Triplet, String)>::default();
    let mut met = 0;
    for line in plain(reply).lines().map(without_bullet).filter(|line| !is_aside(line)).take(MAX_ITEMS) {
        let mut rest = line.trim_start_matches(['[', '`', ' ']);
        while rest.starts_with('(') && met < MAX_ITEMS {
            met += 1;
            let Ok((triplet, after)) = Triplet::parse_prefix(rest) else { break };
            let (snippet, after) = snippet(after);
            if !list.items.iter().any(|(known, _)| known.same_as(&triplet)) {
                list.items.push((triplet, tidied(snippet)));
            }
            rest = after.trim_start_matches([',', ';', ' ', '`', '[', ']']);
        }
        if may_hide_triplet(rest) {
            let problem = Triplet::parse_prefix(rest).err().map(|problem| format!(": {problem}"));
            list.fault(format!("\"{rest:.60}\"{}", problem.unwrap_or_default()));
        }
    }
    list.finish(reply, "write each triplet as (subject, relation, object)")
}

pub fn implicit(reply: &str) -> ReplyParseResult<Vec<Triplet>> {
    let bare = |list: Vec<(Triplet, String)>| list.into_iter().map(|(triplet, _)| triplet).collect();
    explicit(reply).map(bare).map_err(|UnreadableReply { problem, salvage }| UnreadableReply {
        problem,
        salvage: salvage.map(bare),
    })
}

/// Event or state, with any time reference.
pub type Timing = (Aspect, Option<String>);

pub fn aspects(reply: &str, count: usize) -> ReplyParseResult<Vec<Option<Timing>>> {
    numbered(reply, count, "event or state", |answer| {
        let (word, time) = opening_word(answer)?;
        let time = unquoted(time);
        let is_absent = time.is_empty() || ["none", "<none>", "n/a"].contains(&time.to_lowercase().as_str());
        Some((Aspect::named(word)?, (!is_absent).then(|| tidied(time))))
    })
}

pub fn orders(reply: &str, count: usize) -> ReplyParseResult<Vec<Option<Temporal>>> {
    numbered(reply, count, "before, after, while or none", |answer| Temporal::named(opening_word(answer)?.0))
}

struct ParsedList<T> {
    items: Vec<T>,
    problem: Option<String>,
}

impl<T> Default for ParsedList<T> {
    fn default() -> Self {
        Self { items: Vec::new(), problem: None }
    }
}

impl<T> ParsedList<T> {
    fn fault(&mut self, problem: String) {
        self.problem.get_or_insert(problem);
    }

    fn finish(self, reply: &str, format: &str) -> ReplyParseResult<Vec<T>> {
        match (self.problem, self.items.is_empty()) {
            (_, true) if says_none(reply) => Ok(Vec::new()),
            (problem, true) => {
                Err(UnreadableReply { problem: problem.unwrap_or_else(|| format.to_owned()), salvage: None })
            }
            (Some(problem), false) => Err(UnreadableReply { problem, salvage: Some(self.items) }),
            (None, false) => Ok(self.items),
        }
    }
}

/// An answer for each number from 1 to `count`. Two different answers for one number are none.
fn numbered<T: PartialEq>(
    reply: &str,
    count: usize,
    expected: &str,
    read: impl Fn(&str) -> Option<T>,
) -> ReplyParseResult<Vec<Option<T>>> {
    let mut given: Vec<Vec<T>> = (0..count).map(|_| Vec::new()).collect();
    for line in plain(reply).lines() {
        let (number, answer) = split_number(line).unwrap_or((usize::from(count == 1), line));
        if let Some(answers) = number.checked_sub(1).and_then(|index| given.get_mut(index)) {
            answers.extend(read(after_echo(answer)));
            answers.dedup();
        }
    }
    let answers: Vec<_> =
        given.into_iter().map(|mut answers| answers.pop().filter(|_| answers.is_empty())).collect();
    match answers.iter().position(Option::is_none) {
        None => Ok(answers),
        Some(index) => Err(UnreadableReply {
            problem: format!("number {} needs one answer: {expected}", index + 1),
            salvage: answers.iter().any(Option::is_some).then_some(answers),
        }),
    }
}

/// Models often repeat the triplets that they were asked about before answering.
pub fn after_echo(mut answer: &str) -> &str {
    loop {
        answer = answer.trim_start_matches([' ', ':', ',', '|', '-', '>', '–', '—', '→']);
        let unlabelled = ["A:", "B:"].iter().find_map(|label| answer.strip_prefix(label)).unwrap_or(answer);
        match Triplet::parse_prefix(unlabelled) {
            Ok((_, rest)) => answer = rest,
            Err(_) => return answer,
        }
    }
}

pub fn split_number(line: &str) -> Option<(usize, &str)> {
    let (digits, rest) = line.split_at(line.find(|c: char| !c.is_ascii_digit())?);
    Some((digits.parse().ok()?, rest.strip_prefix(['.', ')', ':', ' '])?))
}

/// An empty line, or one that introduces the list.
fn is_aside(line: &str) -> bool {
    line.is_empty() || (line.ends_with(':') && !line.starts_with('('))
}

/// A remark may be passed over, but not what might have been meant as a triplet.
fn may_hide_triplet(text: &str) -> bool {
    let is_bracketed = text.split_once('(').is_some_and(|(_, inside)| inside.contains(','));
    is_bracketed || (text.matches(',').count() >= 2 && !text.ends_with(['.', '!']))
}

/// `name: type`, `name <type>` or `name (type)`.
pub fn entity(item: &str) -> Option<ListedEntity> {
    let enclosed = |open, close| item.strip_suffix(close)?.rsplit_once(open).filter(|_| !item.contains(": "));
    let (name, kind) = enclosed('<', '>').or_else(|| enclosed('(', ')')).or_else(|| item.rsplit_once(':'))?;
    let name = tidied(unquoted(name));
    let kind = kind.trim();
    let is_name = (1..=MAX_PART_CHARS).contains(&name.chars().count()) && !name.contains(['<', '>']);
    let known = opening_word(kind).and_then(|(word, _)| entity_kind(word));
    is_name.then(|| (name, known.ok_or_else(|| format!("{kind:.40}"))))
}

/// Also the three-letter tags that are usual in entity recognition.
fn entity_kind(word: &str) -> Option<EntityKind> {
    match word.to_lowercase().as_str() {
        "organization" => Some(EntityKind::Organisation),
        "gpe" => Some(EntityKind::GeoPolitical),
        "msc" | "misc" => Some(EntityKind::Miscellaneous),
        tag if tag.len() == 3 => {
            EntityKind::NAMES.iter().find(|(_, name)| name.starts_with(tag)).map(|&(kind, _)| kind)
        }
        _ => EntityKind::named(word),
    }
}

/// The snippet after a triplet, which follows a bar or stands in backticks or quotes, and the rest.
fn snippet(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    if let Some(rest) = text.strip_prefix('|') {
        // A second bar means that the next triplet stands on the same line.
        let next = rest.find(") |").and_then(|bar| rest[..bar].find("; (").or(rest[..bar].find(", (")));
        let (snippet, rest) = rest.split_at(next.unwrap_or(rest.len()));
        return (unquoted(snippet), rest);
    }
    let quoted = ['`', '"'].into_iter().find_map(|mark| {
        let inside = text.strip_prefix(mark)?;
        Some(inside.split_once(mark).unwrap_or((inside, "")))
    });
    quoted.unwrap_or(("", text))
}

fn unquoted(text: &str) -> &str {
    let text = text.trim();
    let inside =
        |(open, close)| text.strip_prefix(open)?.strip_suffix(close).filter(|inside| !inside.contains(close));
    [('"', '"'), ('`', '`'), ('“', '”')].into_iter().find_map(inside).unwrap_or(text)
}
