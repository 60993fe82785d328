//! Reading the replies of each step, in the forms that models really give.

use std::collections::{BTreeMap, BTreeSet};

use tacit_base::text::words::one_line;
use tacit_items::graph::{Character, ConflictAnswer};
use tacit_items::retrieval::folded;
use tacit_items::retrieval::names::NormalisedName;
use tacit_reasoner::{Fact, Person};

use super::layout::{MAX_LINES, cells, is_label, lines, parts, without_comment};
use super::vocabulary::RelationPhrases;
use crate::pipelines::context_caller::{ReplyParseResult, unreadable};
use crate::pipelines::reply_cleanup::{plain, says_none};

const MAX_NAMES: usize = 12;
const MAX_NAME_WORDS: usize = 8;
const MAX_NAME_CHARS: usize = 100;
const PRONOUNS: [&str; 12] = ["i", "me", "you", "he", "him", "she", "her", "it", "we", "us", "they", "them"];
/// What fills the cell of someone who has no other name.
const BLANKS: [&str; 2] = ["none", "n/a"];
/// Other brackets after a relation, such as "(former)", change what it means.
const HEDGES: [&str; 4] = ["(implied)", "(inferred)", "(stated)", "(explicit)"];

/// The names that one sample gives to one person, the fullest first.
pub type PersonNames = Vec<String>;

/// What one reply says of the relations in one piece.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ParsedRelations {
    pub facts: BTreeSet<Fact>,
    /// The lines that are no fact about the cast.
    pub strays: Vec<String>,
}

/// The people and relations that a reply may name.
pub struct AllowedNames<'a> {
    /// `None` for an alias that two people share.
    people: BTreeMap<NormalisedName, Option<Person>>,
    vocabulary: &'a RelationPhrases,
}

/// A short remark looks like a name, so at least one name must be made of the words of `text`.
pub fn characters(reply: &str, text: &str) -> ReplyParseResult<Vec<PersonNames>> {
    if says_none(reply) {
        return Ok(Vec::new());
    }
    let words: Vec<String> = folded(text).collect();
    let people: Vec<PersonNames> = match serde_json::from_str::<Vec<String>>(&plain(reply)) {
        Ok(list) => list.iter().take(MAX_LINES).filter_map(|line| names(line, &words)).collect(),
        Err(_) => {
            let lines = lines(reply);
            let entries = lines.iter().flat_map(|line| entries(line, lines.len() == 1, &words));
            entries.take(MAX_LINES).filter_map(|entry| names(entry, &words)).collect()
        }
    };

    let known: BTreeSet<String> = words.into_iter().chain(["narrator".to_owned()]).collect();
    let is_there = |name: &String| NormalisedName::new(name).words().iter().all(|word| known.contains(word));
    match people.iter().flatten().any(is_there) {
        true => Ok(people),
        false => unreadable("write one character on each line, named as in the text"),
    }
}

/// Whether a list of characters could hold `written`, as one name.
pub fn is_name(written: &str) -> bool {
    let words: Vec<String> = folded(written).collect();
    names(written, &words).is_some_and(|read| read == [written])
}

/// `count` options are numbered from 1, and "neither" comes after them.
pub fn choice(reply: &str, count: usize) -> ReplyParseResult<ConflictAnswer> {
    let answer = |word: &str| match word.parse::<usize>() {
        Ok(number) if (1..=count).contains(&number) => Some(ConflictAnswer::Option(number - 1)),
        Ok(number) if number == count + 1 => Some(ConflictAnswer::Neither),
        _ => ["neither", "none"].contains(&word).then_some(ConflictAnswer::Neither),
    };
    let sole = |text: &str| {
        let answers: Vec<ConflictAnswer> = folded(text).filter_map(|word| answer(&word)).collect();
        answers.first().copied().filter(|first| answers.iter().all(|other| other == first))
    };
    // Reasons may name other options, so a line that holds nothing but the answer counts before them.
    let reply = plain(reply);
    let mut bare =
        reply.lines().filter(|line| folded(line).count() <= 2 && !line.ends_with(':')).filter_map(sole);
    match (bare.next(), bare.next(), sole(&reply)) {
        (Some(answer), None, _) | (.., Some(answer)) => Ok(answer),
        _ => unreadable(format!("give one number from 1 to {}", count + 1)),
    }
}

impl<'a> AllowedNames<'a> {
    pub fn new(cast: &[Character], present: &[Person], vocabulary: &'a RelationPhrases) -> Self {
        let mut people = BTreeMap::new();
        for &person in present {
            for alias in &cast[person as usize].aliases {
                let owner = people.entry(NormalisedName::new(alias)).or_insert(Some(person));
                *owner = owner.filter(|&owner| owner == person);
            }
        }
        people.extend(
            present.iter().map(|&person| (NormalisedName::new(&cast[person as usize].name), Some(person))),
        );
        Self { people, vocabulary }
    }

    /// A reply may call the narrator as the text does.
    pub fn with_narrator(mut self, narrator: Option<Person>) -> Self {
        for name in ["I", "me", "you", "narrator"].into_iter().filter(|_| narrator.is_some()) {
            self.people.entry(NormalisedName::new(name)).or_insert(narrator);
        }
        self
    }

    /// Lines in the right form are not asked for again, even if they name a stranger.
    pub fn read(&self, reply: &str) -> ReplyParseResult<ParsedRelations> {
        let mut stated = ParsedRelations::default();
        let mut is_in_form = false;
        let lines = lines(reply);
        for line in &lines {
            let cells = cells(line);
            is_in_form |= cells.len() >= 3;
            let facts = match cells[..] {
                [subject, relation, object, ..] => self.facts(subject, relation, object),
                _ => None,
            };
            match facts.or_else(|| self.sentence(line)) {
                Some(facts) => stated.facts.extend(facts),
                None if cells.len() == 1 && !self.is_spoken_of(line) => {}
                None => stated.strays.push(format!("{:.MAX_NAME_CHARS$}", one_line(line))),
            }
        }

        match (is_in_form || !stated.facts.is_empty(), says_none(reply) || says_none(&lines.join("\n"))) {
            (true, _) => Ok(stated),
            (false, true) => Ok(ParsedRelations::default()),
            (false, false) => unreadable("write each fact as subject | relation | object"),
        }
    }

    /// At least one, and more for "Ann | mother of | Bo, Cy".
    fn facts(&self, subjects: &str, relation: &str, objects: &str) -> Option<Vec<Fact>> {
        let unhedged = HEDGES.iter().fold(relation.to_lowercase(), |it, hedge| it.replace(hedge, ""));
        let relation = self.vocabulary.find(relation).or_else(|| self.vocabulary.find(&unhedged))?;
        let subjects = self.everyone(subjects)?;
        let objects = self.everyone(objects)?;
        let mut facts = Vec::new();
        for subject in subjects {
            let others = objects.iter().filter(|&&object| object != subject);
            facts.extend(others.map(|&object| Fact { subject, relation, object }));
        }
        (!facts.is_empty()).then_some(facts)
    }

    fn everyone(&self, written: &str) -> Option<BTreeSet<Person>> {
        let bare = without_comment(written).split('(').next().unwrap_or_default();
        let one = |name: &str| self.person(name).or_else(|| self.meant_by(name));
        match self.person(written).or_else(|| one(bare)) {
            Some(person) => Some([person].into()),
            None => parts(bare).into_iter().map(one).collect(),
        }
    }

    /// Whether `line` has a word of anyone's name, which a greeting does not.
    fn is_spoken_of(&self, line: &str) -> bool {
        folded(line).any(|word| self.people.keys().any(|name| name.words().contains(&word)))
    }

    /// "Ann is the mother of Bo", or "(Ann, mother of, Bo)".
    fn sentence(&self, line: &str) -> Option<Vec<Fact>> {
        let words: Vec<&str> = line.split([' ', ',']).filter(|word| !word.is_empty()).collect();
        let is_named = |words: &[&str]| self.person(&words.join(" ")).is_some();
        let mut lengths = (1..words.len().min(MAX_NAME_WORDS + 1)).rev();
        let start = lengths.clone().find(|&length| is_named(&words[..length]))?;
        let end = words.len() - lengths.find(|&length| is_named(&words[words.len() - length..]))?;
        self.facts(&words[..start].join(" "), &words.get(start..end)?.join(" "), &words[end..].join(" "))
    }

    fn person(&self, written: &str) -> Option<Person> {
        self.people.get(&NormalisedName::new(written)).copied().flatten()
    }

    /// The one person for whom `written` is short.
    fn meant_by(&self, written: &str) -> Option<Person> {
        let short = NormalisedName::new(written);
        let mut fuller = self.people.iter().filter(|(name, _)| short.is_short_for(name)).map(|(_, who)| *who);
        let first = fuller.next().filter(|_| !short.words().is_empty())?;
        first.filter(|_| fuller.all(|other| other == first))
    }
}

/// A line is one person's, unless it is the whole reply or opens with "Characters:".
fn entries<'a>(line: &'a str, is_alone: bool, text: &[String]) -> Vec<&'a str> {
    match line.split_once(": ") {
        Some((label, rest)) if label.to_lowercase().ends_with("characters") => several(rest, text),
        _ if is_alone && !line.contains('|') => several(line, text),
        _ => vec![line],
    }
}

/// "Lizzy, Eliza" is two names. "Ann, the baker" is one, and so is a "Dumas, Jr." that the text has.
fn several<'a>(cell: &'a str, text: &[String]) -> Vec<&'a str> {
    let cell = without_comment(cell);
    let parts = parts(cell);
    let is_list = cell.contains([',', ';'])
        && parts.iter().all(|part| !part.starts_with(char::is_lowercase))
        && (parts.len() > 2 || !is_quoted(cell, text));
    if is_list { parts } else { vec![cell] }
}

fn names(line: &str, text: &[String]) -> Option<PersonNames> {
    let name = |cell: &str| {
        let name = one_line(&without_comment(cell).replace(char::is_control, " "));
        let name = name.trim_matches([' ', '"', '“', '”', '`', '*', '_', ',', ';']);
        let fits = (1..=MAX_NAME_WORDS).contains(&name.split(' ').count())
            && name.chars().count() <= MAX_NAME_CHARS
            && name.contains(char::is_alphanumeric);
        let is_no_name = PRONOUNS.iter().chain(&BLANKS).any(|word| word.eq_ignore_ascii_case(name))
            || is_label(name)
            || (is_remark(name) && !is_quoted(name, text));
        (fits && !is_no_name).then(|| name.to_owned())
    };
    let cells = cells(line);
    let (first, others) = cells.split_first()?;
    let written = std::iter::once(*first).chain(others.iter().flat_map(|&cell| several(cell, text)));
    let names: PersonNames = written.filter_map(name).take(MAX_NAMES).collect();
    (!names.is_empty()).then_some(names)
}

/// "Sure!", or "Here are the characters."
fn is_remark(written: &str) -> bool {
    let lower = written.split(' ').filter(|word| word.starts_with(char::is_lowercase));
    written.ends_with(['!', '?']) || (written.ends_with('.') && lower.count() >= 2)
}

/// Whether the words of `written` stand together in `text`.
fn is_quoted(written: &str, text: &[String]) -> bool {
    let words: Vec<String> = folded(written).collect();
    !words.is_empty() && text.windows(words.len()).any(|run| run == words)
}
