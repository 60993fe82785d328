//! What there is to code, text by text. Only included participants have a part in it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use tacit_base::digest;
use tacit_items::extraction::{Statement, StatementStatus};
use tacit_items::triplet;
use tacit_items::triplet::Triplet;

use crate::observations::{Item, Observations, Rating};

#[derive(Clone, Debug)]
pub struct CodingPassage {
    /// An index into [`Observations::contexts`].
    pub context: usize,
    pub text: String,
    /// Names the text among stored codes.
    pub digest: String,
    pub readings: Vec<SourceOutput>,
}

/// What one source made of the text, and what people wrote about that.
#[derive(Clone, Debug, Default)]
pub struct SourceOutput {
    pub source: String,
    /// Explicit, validated and discarded.
    pub statements: Vec<Statement>,
    /// Whether anyone has answered anything about it.
    pub seen: bool,
    /// In the order in which they were first typed.
    pub entries: Vec<AddedTriplet>,
    pub comments: Vec<Comment>,
}

/// An added triplet, however many typed it.
#[derive(Clone, Debug)]
pub struct AddedTriplet {
    pub text: String,
    /// `None` if it could not be read as one.
    pub triplet: Option<Triplet>,
    /// The text without differences of case and spacing.
    pub(super) folded: String,
    /// Pseudonyms.
    pub people: BTreeSet<String>,
}

#[derive(Clone, Debug)]
pub struct Comment {
    pub measure: String,
    /// The id of the item that it concerns, and the item in words.
    pub item: String,
    pub about: String,
    pub participant: String,
    pub text: String,
    /// Their answer on the same item to the measure that comments are grouped by.
    pub answer: Option<String>,
}

/// The measures whose answers are coded.
#[derive(Clone, Debug, Default)]
pub struct CodingScope {
    pub additions: Vec<String>,
    /// Each measure of comments, with the closed measure that they are grouped by.
    pub comments: BTreeMap<String, String>,
}

impl CodingPassage {
    /// Every text that is on a form, with a reading for each source whose forms have it.
    pub fn gather(observations: &Observations, scope: &CodingScope) -> Vec<Self> {
        let mut readings = model_readings(observations);
        let counted = || {
            let included = observations.ratings.iter().filter(|rating| observations.includes(rating.rater));
            included.map(|rating| (rating, &observations.items[rating.item as usize]))
        };
        let answers: HashMap<_, _> = counted()
            .filter(|(_, item)| scope.comments.values().any(|by| *by == item.measure))
            .map(|(rating, item)| ((&item.measure, &item.id, rating.rater), &*rating.value))
            .collect();
        for (rating, item) in counted() {
            let Some(reading) = place(observations, item).and_then(|place| readings.get_mut(&place)) else {
                continue;
            };
            let participant = &observations.raters[rating.rater as usize].pseudonym;
            reading.seen = true;
            if scope.additions.contains(&item.measure) {
                triplet::read_lines(&rating.value)
                    .into_iter()
                    .for_each(|typed| reading.add(typed, participant));
            } else if let Some(by) = scope.comments.get(&item.measure) {
                let answer = answers.get(&(by, &item.id, rating.rater)).copied();
                reading.comments.extend(Comment::from_rating(rating, item, participant, answer));
            }
        }

        let mut passages: BTreeMap<usize, Self> = BTreeMap::new();
        for ((context, _), reading) in readings {
            let text = &observations.contexts[context].text;
            let empty = || Self {
                context,
                text: text.clone(),
                digest: digest::sha256_hex(text),
                readings: Vec::new(),
            };
            passages.entry(context).or_insert_with(empty).readings.push(reading);
        }
        passages.into_values().collect()
    }

    /// What commands and addresses call it.
    pub fn number(&self) -> usize {
        self.context + 1
    }
}

/// The item's context, and the position of its run.
fn place(observations: &Observations, item: &Item) -> Option<(usize, usize)> {
    Some((item.context?, observations.runs.iter().position(|run| run.name == item.source)?))
}

fn model_readings(observations: &Observations) -> BTreeMap<(usize, usize), SourceOutput> {
    let places: BTreeSet<_> =
        observations.items.iter().filter_map(|item| place(observations, item)).collect();
    let readings = places.into_iter().filter_map(|(context, position)| {
        let run = &observations.runs[position];
        let text = &observations.contexts[context].text;
        let mut statements = run.contexts.iter().find(|read| read.context.text == *text)?.triplets.clone();
        statements.retain(|it| it.is_asserted() || matches!(it.status, StatementStatus::Discarded { .. }));
        Some((
            (context, position),
            SourceOutput { source: run.name.clone(), statements, ..SourceOutput::default() },
        ))
    });
    readings.collect()
}

impl SourceOutput {
    pub fn asserted(&self) -> impl Iterator<Item = &Statement> {
        self.statements.iter().filter(|statement| statement.is_asserted())
    }

    fn add(&mut self, typed: triplet::Entry, participant: &str) {
        let text = typed.triplet.as_ref().map_or(typed.raw, Triplet::to_string);
        let folded = triplet::folded(&text);
        let position = self.entries.iter().position(|entry| entry.folded == folded).unwrap_or_else(|| {
            self.entries.push(AddedTriplet { text, triplet: typed.triplet, folded, people: BTreeSet::new() });
            self.entries.len() - 1
        });
        self.entries[position].people.insert(participant.to_owned());
    }
}

impl Comment {
    fn from_rating(rating: &Rating, item: &Item, participant: &str, answer: Option<&str>) -> Option<Self> {
        Some(rating.value.trim()).filter(|text| !text.is_empty()).map(|text| Self {
            measure: item.measure.clone(),
            item: item.id.clone(),
            about: item.text.clone(),
            participant: participant.to_owned(),
            text: text.to_owned(),
            answer: answer.map(str::to_owned),
        })
    }
}
