//! Reading the replies of each step, in the forms that models really give.

use std::collections::{BTreeMap, BTreeSet};

use super::cast::{Cast, Names};
use super::vocabulary::Vocabulary;
use crate::graph::Answer;
use crate::pipeline::asker::{Reading, unreadable};
use crate::pipeline::tidying::{plain, says_none, without_bullet};
use crate::reasoner::{Fact, Person};
use crate::retrieval::names::Name;
use crate::retrieval::{folded, on_one_line};

/// Far more than a piece holds. It bounds the work spent on a reply that runs away.
const MAX_LINES: usize = 400;
const MAX_NAMES: usize = 12;
const MAX_NAME_WORDS: usize = 8;
const MAX_NAME_CHARS: usize = 100;
const PRONOUNS: [&str; 12] = ["i", "me", "you", "he", "him", "she", "her", "it", "we", "us", "they", "them"];

/// What one reply says of the relations in one piece.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stated {
    pub facts: BTreeSet<Fact>,
    /// The lines that are no fact about the cast.
    pub strays: Vec<String>,
}

/// The people and relations that a reply may name.
pub struct Roll<'a> {
    /// `None` for an alias that two people share.
    people: BTreeMap<Name, Option<Person>>,
    vocabulary: &'a Vocabulary,
}

/// A short remark looks like a name, so at least one name must be made of the words of `text`.
pub fn characters(reply: &str, text: &str) -> Reading<Vec<Names>> {
    if says_none(reply) {
        return Ok(Vec::new());
    }
    let people: Vec<Names> = match serde_json::from_str::<Vec<String>>(&plain(reply)) {
        Ok(list) => list.iter().take(MAX_LINES).filter_map(|line| names(line)).collect(),
        Err(_) => lines(reply).iter().filter_map(|line| names(line)).collect(),
    };
    let known: BTreeSet<String> = folded(text).chain(["narrator".to_owned()]).collect();
    let is_there = |name: &String| Name::of(name).words().iter().all(|word| known.contains(word));
    match people.iter().flatten().any(is_there) {
        true => Ok(people),
        false => unreadable("write one character on each line, named as in the text"),
    }
}

/// `count` options are numbered from 1, and "neither" comes after them.
pub fn choice(reply: &str, count: usize) -> Reading<Answer> {
    let answer = |word: &str| match word.parse::<usize>() {
        Ok(number) if (1..=count).contains(&number) => Some(Answer::Option(number - 1)),
        Ok(number) if number == count + 1 => Some(Answer::Neither),
        _ => ["neither", "none"].contains(&word).then_some(Answer::Neither),
    };
    let sole = |text: &str| {
        let answers: Vec<Answer> = folded(text).filter_map(|word| answer(&word)).collect();
        answers.first().copied().filter(|first| answers.iter().all(|other| other == first))
    };
    // Reasons may name other options, so a line that holds nothing but the answer counts before them.
    let reply = plain(reply);
    let mut bare = reply.lines().filter(|line| folded(line).count() <= 2).filter_map(sole);
    match (bare.next(), bare.next(), sole(&reply)) {
        (Some(answer), None, _) | (.., Some(answer)) => Ok(answer),
        _ => unreadable(format!("give one number from 1 to {}", count + 1)),
    }
}

impl<'a> Roll<'a> {
    pub fn new(cast: &Cast, present: &[Person], vocabulary: &'a Vocabulary) -> Self {
        let mut people = BTreeMap::new();
        for &person in present {
            for alias in &cast.character(person).aliases {
                let owner = people.entry(Name::of(alias)).or_insert(Some(person));
                *owner = owner.filter(|&owner| owner == person);
            }
        }
        people.extend(present.iter().map(|&person| (Name::of(cast.name(person)), Some(person))));
        Self { people, vocabulary }
    }

    /// Lines in the right form are not asked for again, even if they name a stranger.
    pub fn read(&self, reply: &str) -> Reading<Stated> {
        let (mut stated, mut is_in_form) = (Stated::default(), false);
        for line in lines(reply) {
            let cells: Vec<&str> = line.trim_matches('|').split('|').collect();
            is_in_form |= cells.len() >= 3;
            let fact = match cells[..] {
                [subject, relation, object, ..] => self.fact(subject, relation, object),
                _ => None,
            };
            match fact.or_else(|| self.sentence(&line)) {
                Some(fact) => drop(stated.facts.insert(fact)),
                None => stated.strays.push(format!("{:.MAX_NAME_CHARS$}", on_one_line(&line))),
            }
        }
        match (is_in_form || !stated.facts.is_empty(), says_none(reply)) {
            (true, _) => Ok(stated),
            (false, true) => Ok(Stated::default()),
            (false, false) => unreadable("write each fact as subject | relation | object"),
        }
    }

    fn fact(&self, subject: &str, relation: &str, object: &str) -> Option<Fact> {
        let person = |written: &str| {
            let bare = written.split('(').next().unwrap_or_default();
            self.person(written).or_else(|| self.person(bare)).or_else(|| self.meant_by(bare))
        };
        let (subject, object) = person(subject).zip(person(object)).filter(|(one, other)| one != other)?;
        Some(Fact { subject, relation: self.vocabulary.find(relation)?, object })
    }

    /// "Ann is the mother of Bo", or "(Ann, mother of, Bo)".
    fn sentence(&self, line: &str) -> Option<Fact> {
        let words: Vec<&str> = line.split([' ', ',']).filter(|word| !word.is_empty()).collect();
        let is_named = |words: &[&str]| self.person(&words.join(" ")).is_some();
        let mut lengths = (1..words.len().min(MAX_NAME_WORDS + 1)).rev();
        let start = lengths.clone().find(|&length| is_named(&words[..length]))?;
        let end = words.len() - lengths.find(|&length| is_named(&words[words.len() - length..]))?;
        self.fact(&words[..start].join(" "), &words.get(start..end)?.join(" "), &words[end..].join(" "))
    }

    fn person(&self, written: &str) -> Option<Person> {
        self.people.get(&Name::of(written)).copied().flatten()
    }

    /// The one person for whom `written` is short.
    fn meant_by(&self, written: &str) -> Option<Person> {
        let short = Name::of(written);
        let mut fuller = self.people.iter().filter(|(name, _)| short.is_short_for(name)).map(|(_, who)| *who);
        let first = fuller.next().filter(|_| !short.words().is_empty())?;
        first.filter(|_| fuller.all(|other| other == first))
    }
}

/// Without bullets, headings and the rules of a table.
fn lines(reply: &str) -> Vec<String> {
    let is_item =
        |line: &&str| line.contains(char::is_alphanumeric) && !line.ends_with(':') && !line.starts_with('#');
    let printable = |line: &str| line.replace(char::is_control, " ");
    plain(reply).lines().map(without_bullet).filter(is_item).take(MAX_LINES).map(printable).collect()
}

/// What stands in brackets, or after a colon or a dash, describes the person.
fn names(line: &str) -> Option<Names> {
    let name = |cell: &str| {
        let cell = [" (", ": ", " - ", " – ", " — "]
            .iter()
            .fold(cell, |cell, mark| cell.split(mark).next().unwrap_or(cell));
        let name = on_one_line(&cell.replace(char::is_control, " "));
        let name = name.trim_matches([' ', '"', '“', '”', '`', '*', '_', ',', ';']);
        let fits = (1..=MAX_NAME_WORDS).contains(&name.split(' ').count())
            && name.chars().count() <= MAX_NAME_CHARS
            && name.contains(char::is_alphanumeric);
        (fits && !PRONOUNS.contains(&name.to_lowercase().as_str())).then(|| name.to_owned())
    };
    let names: Names = line.split('|').filter_map(name).take(MAX_NAMES).collect();
    (!names.is_empty()).then_some(names)
}
