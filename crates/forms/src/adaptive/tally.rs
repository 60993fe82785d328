//! Each item's running count of votes, and what each sitting adds to it.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use tacit_base::digest;
use tacit_base::id::FormId;
use tacit_stats::consensus::EVEN;
use tacit_stats::stopping::{Race, Rule};

use super::rounds;
use crate::definition::{AdaptiveSettings, Cohort};
use crate::form::{AnswerState, Form, FormKey, KeyedAnswer, Originals, QuestionSubject, Route, Sheet};
use crate::lineage::QuestionMeaning;
use crate::plan::{AnalysisPlan, MeasureKind};
use crate::sitting::Sitting;

/// From this turn on, an item has as many votes in flight as it is sure to need.
pub const SPARE_TURNS: i64 = 1_000_000;

/// An optional question that was left empty. It uses up a vote, or the item might be asked for ever.
const SKIPPED: &str = "";
const PASSED: &str = "passed";
const FAILED: &str = "failed";

/// Names one item under one measure, on every form of a version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ItemKey(pub i64);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ItemTally {
    pub key: ItemKey,
    /// In the study's order.
    pub place: usize,
    pub source: String,
    /// Numbered through the whole study.
    pub context: usize,
    /// The published forms that ask it.
    pub forms: Vec<FormId>,
    pub role: ItemRole,
    /// The model's answer, if the item is of the headline measure.
    headline: Option<String>,
    /// By answer code, from included sittings.
    counts: BTreeMap<String, u32>,
    in_flight: u32,
    /// The votes that it is to get, if it is in a sample. Its `context` is then its turn.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quota: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ItemRole {
    Choice,
    /// People rate the model's decision with these scores, so the race is between for and against.
    Review(BTreeMap<String, f64>),
    /// Counts those who passed all their other checks.
    Check,
}

/// What one sitting adds to the items.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SittingVotes {
    in_flight: Vec<ItemKey>,
    votes: Vec<(ItemKey, String)>,
}

/// A cohort's stopping rule with its cap.
pub struct CappedStoppingRule {
    rule: Rule,
    cap: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VoteNeed {
    Settled,
    /// Unsettled, but the votes in flight would bring it to the cap.
    Awaited,
    /// To be asked, the lowest turn first.
    Turn(i64),
}

impl ItemKey {
    pub fn from_subject(subject: &QuestionSubject) -> Self {
        Self::new(&subject.measure, &subject.item)
    }

    pub fn new(measure: &str, item: &str) -> Self {
        let digest = digest::sha256_hex(&format!("{measure} {item}"));
        Self(i64::from_str_radix(&digest[..15], 16).unwrap_or_default())
    }
}

impl ItemTally {
    /// The items and checks of a version's forms, without a vote.
    pub fn all(forms: &Originals<'_>, plan: &AnalysisPlan) -> Vec<Self> {
        let headline = headline(forms, plan);
        let mut items = Vec::<Self>::new();
        let mut places = HashMap::new();
        let mut contexts = HashMap::new();
        for (&id, &(form, key)) in forms {
            let checks = key.subjects.values().filter(|subject| subject.is_check());
            for subject in rounds::items(form, key).map(|(_, subject)| subject).chain(checks) {
                let name = key.context_of(subject).map(|context| &context.id);
                let numbered = contexts.len();
                let context = *contexts.entry((&key.source.name, name)).or_insert(numbered);
                let place = *places.entry(ItemKey::from_subject(subject)).or_insert_with_key(|&item| {
                    items.push(Self {
                        key: item,
                        place: items.len(),
                        source: key.source.name.clone(),
                        context,
                        forms: Vec::new(),
                        role: ItemRole::from_subject(subject, plan),
                        headline: subject
                            .expected
                            .clone()
                            .filter(|_| headline == Some(subject.measure.as_str())),
                        counts: BTreeMap::new(),
                        in_flight: 0,
                        quota: None,
                    });
                    items.len() - 1
                });
                items[place].forms.push(id);
            }
        }
        items
    }

    pub fn votes(&self) -> u32 {
        self.counts.values().sum()
    }

    /// Its votes, with those in flight.
    pub fn load(&self) -> u32 {
        self.votes() + self.in_flight
    }

    /// Of a check.
    pub fn failures(&self) -> u32 {
        self.counts.get(FAILED).copied().unwrap_or(0)
    }

    /// Whether people side with the model, if this is a headline item that has a consensus.
    pub fn agrees(&self) -> Option<bool> {
        let model = self.headline.as_ref()?;
        let race = self.race();
        match &self.role {
            ItemRole::Review(scores) => {
                let score = |(code, &count): (&String, &u32)| Some(scores.get(code)? * f64::from(count));
                self.counts.iter().filter_map(score).reduce(|a, b| a + b).map(|sum| sum > EVEN)
            }
            _ => (race.leader > race.runner_up).then(|| self.counts.get(model) == Some(&race.leader)),
        }
    }

    fn race(&self) -> Race {
        let given = self.counts.iter().filter(|(code, _)| *code != SKIPPED);
        let mut race = match &self.role {
            ItemRole::Review(scores) => Race::of([1.0, -1.0].map(|side| {
                let is_on_side = |code: &String| scores.get(code).is_some_and(|score| score * side > 0.0);
                given.clone().filter(|(code, _)| is_on_side(code)).map(|(_, count)| count).sum::<u32>()
            })),
            _ => Race::of(given.map(|(_, &count)| count)),
        };
        race.votes = self.votes();
        race
    }
}

/// The plan's first closed measure that the forms ask, or else the first that they ask.
fn headline<'a>(forms: &Originals<'a>, plan: &'a AnalysisPlan) -> Option<&'a str> {
    let asked = || {
        forms.values().flat_map(|&(form, key)| rounds::items(form, key)).map(|(_, it)| it.measure.as_str())
    };
    let closed = plan.measures.iter().filter(|measure| measure.kind == MeasureKind::Choice);
    closed
        .map(|measure| measure.name.as_str())
        .find(|&name| asked().any(|it| it == name))
        .or_else(|| asked().next())
}

impl ItemRole {
    fn from_subject(subject: &QuestionSubject, plan: &AnalysisPlan) -> Self {
        match plan.measure(&subject.measure) {
            _ if subject.is_check() => Self::Check,
            Some(measure) if measure.is_review() => Self::Review(measure.scores.clone()),
            _ => Self::Choice,
        }
    }
}

impl SittingVotes {
    /// Of a sitting that is under way. Its answers count only once it is finished and included.
    pub fn awaited(form: &Form, key: &FormKey) -> Self {
        let in_flight = rounds::items(form, key).map(|(_, subject)| ItemKey::from_subject(subject)).collect();
        Self { in_flight, votes: Vec::new() }
    }

    /// Of any other.
    pub fn cast(form: &Form, key: &FormKey, sitting: &Sitting, sheet: &Sheet, cohort: &Cohort) -> Self {
        let standing = sitting.standing(cohort);
        let route = Route::new(form, sheet, &sitting.extras);
        let vote = |reading: KeyedAnswer<'_>| {
            let code = match reading.answer {
                AnswerState::NotShown | AnswerState::Unparseable => None,
                _ if reading.subject.is_check() => {
                    let is_careful = sitting.failed_questions.iter().all(|failed| failed == reading.question);
                    let outcome = if sitting.failed_questions.is_empty() { PASSED } else { FAILED };
                    (standing.has_finished() && is_careful).then_some(outcome)
                }
                _ if !standing.is_included() || key.is_free_text(reading.subject) => None,
                _ if reading.subject.context.is_none() => None,
                AnswerState::Given(code) => Some(code),
                AnswerState::Skipped => Some(SKIPPED),
            };
            Some((ItemKey::from_subject(reading.subject), code?.to_owned()))
        };
        Self { in_flight: Vec::new(), votes: key.read(&route).filter_map(vote).collect() }
    }

    /// A ballot on an earlier version's form, for the items that its questions now stand for.
    pub fn restated<'a>(
        self,
        key: &'a FormKey,
        meaning: impl Fn(&'a str) -> Option<QuestionMeaning<'a>>,
    ) -> Self {
        let mut meanings = HashMap::new();
        for (question, subject) in &key.subjects {
            let counted = meaning(question).filter(|meaning| meaning.is_counted() && meaning.item.is_current);
            meanings.extend(counted.map(|meaning| (ItemKey::from_subject(subject), meaning)));
        }
        let latest = |item: &ItemKey| Some(ItemKey::from_subject(&meanings.get(item)?.item.subject));
        let vote = |(item, code): &(ItemKey, String)| {
            let meaning = meanings.get(item)?;
            let code = if meaning.item.subject.is_check() { code.into() } else { meaning.code(code) };
            Some((latest(item)?, code.into_owned()))
        };
        Self {
            in_flight: self.in_flight.iter().filter_map(latest).collect(),
            votes: self.votes.iter().filter_map(vote).collect(),
        }
    }

    /// Each with its answer's code. A question that was left empty is none.
    pub fn votes(&self) -> impl Iterator<Item = (ItemKey, &str)> {
        self.votes.iter().map(|(item, code)| (*item, code.as_str())).filter(|(_, code)| *code != SKIPPED)
    }

    pub fn is_in_flight(&self) -> bool {
        !self.in_flight.is_empty()
    }

    pub fn items(&self) -> impl Iterator<Item = ItemKey> {
        self.in_flight.iter().chain(self.votes.iter().map(|(item, _)| item)).copied()
    }

    /// Adds it to `tallies`, or with `times` -1 takes it back. Items that are not tallied are passed over.
    pub fn count(&self, tallies: &mut BTreeMap<ItemKey, ItemTally>, times: i32) {
        for item in &self.in_flight {
            if let Some(tally) = tallies.get_mut(item) {
                tally.in_flight = tally.in_flight.saturating_add_signed(times);
            }
        }
        for (item, code) in &self.votes {
            if let Some(tally) = tallies.get_mut(item) {
                let count = tally.counts.entry(code.clone()).or_default();
                *count = count.saturating_add_signed(times);
                tally.counts.retain(|_, count| *count > 0);
            }
        }
    }
}

impl VoteNeed {
    /// A sample is asked in the order of its draw, so that those who leave make no lasting gap.
    fn in_sample(item: &ItemTally, quota: u32) -> Self {
        if item.votes() >= quota {
            Self::Settled
        } else if item.load() >= quota {
            Self::Awaited
        } else {
            Self::Turn(item.context as i64)
        }
    }
}

impl CappedStoppingRule {
    pub fn new(adaptive: AdaptiveSettings) -> Self {
        let rule = Rule::new(adaptive.max_votes);
        Self { rule: if adaptive.keep_ties { rule.keeping_ties() } else { rule }, cap: adaptive.max_votes }
    }

    /// `None` for a check. Items with fewer votes go first, so that a study that ends early has covered them evenly.
    pub fn need(&self, item: &ItemTally) -> Option<VoteNeed> {
        if let Some(quota) = item.quota {
            return Some(VoteNeed::in_sample(item, quota));
        }
        let need = match self.rule.fewest_more(item.race(), self.cap) {
            0 => VoteNeed::Settled,
            more if item.in_flight < more => VoteNeed::Turn(item.load().into()),
            _ if item.load() < self.cap => VoteNeed::Turn(SPARE_TURNS + i64::from(item.load())),
            _ => VoteNeed::Awaited,
        };
        (item.role != ItemRole::Check).then_some(need)
    }
}
