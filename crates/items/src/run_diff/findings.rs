//! What a run made of one text, as a list that another's can be laid beside.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use crate::extraction::{Context, EventPair, Extraction, Named, Statement, StatementStatus, Temporal};
use crate::graph::{Character, Claim, Graph};
use crate::triplet::folded;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    Failure,
    Entity,
    Triplet,
    Order,
    Character,
    Relation,
}

/// By kind, and by wording without differences of case and spacing.
pub type Findings = BTreeMap<(FindingKind, String), RunFinding>;

pub struct RunFinding {
    pub what: String,
    pub state: String,
    /// A triplet or relation that the run holds true.
    pub is_held: bool,
}

pub trait ToFindings {
    fn context(&self) -> &Context;
    fn failure(&self) -> Option<&str>;
    /// Named as in `reference`, where the two have different names for one thing.
    fn findings(&self, reference: &Self) -> Findings;
}

impl ToFindings for Extraction {
    fn context(&self) -> &Context {
        &self.context
    }

    fn failure(&self) -> Option<&str> {
        self.failure.as_deref()
    }

    fn findings(&self, _: &Self) -> Findings {
        let mut findings = Findings::new();
        for entity in &self.entities {
            add(
                &mut findings,
                FindingKind::Entity,
                entity.name.clone(),
                entity.kind.name().to_owned(),
                false,
            );
        }

        for (statement, state) in self.triplets.iter().filter_map(|it| Some((it, fate(it)?))) {
            add(
                &mut findings,
                FindingKind::Triplet,
                statement.triplet.to_string(),
                state,
                statement.is_asserted(),
            );
        }

        for (events, order) in self.temporal.iter().filter_map(|pair| order(self, pair)) {
            add(&mut findings, FindingKind::Order, events, order.to_owned(), false);
        }
        findings
    }
}

impl ToFindings for Graph {
    fn context(&self) -> &Context {
        &self.context
    }

    fn failure(&self) -> Option<&str> {
        self.failure.as_deref()
    }

    fn findings(&self, reference: &Self) -> Findings {
        let mut findings = Findings::new();
        let renamed = renamed(&self.characters, &reference.characters);
        let name = |own: &String| renamed.get(own).copied().unwrap_or(own).clone();
        for character in &self.characters {
            let mut names: Vec<&str> = character.names().collect();
            names.sort_by_key(|name| folded(name));
            let aliases =
                if names.len() > 1 { format!("called {}", names.join(", ")) } else { String::new() };
            add(&mut findings, FindingKind::Character, name(&character.name), aliases, false);
        }

        for edge in &self.relations {
            let Claim { subject, relation, object } = &edge.claim;
            let what = format!("({}, {relation}, {})", name(subject), name(object));
            add(
                &mut findings,
                FindingKind::Relation,
                what,
                edge.origin.as_str().to_owned(),
                edge.origin.is_held(),
            );
        }
        findings
    }
}

/// If a run both kept and gave up the same thing, keeping was its last word.
fn add(findings: &mut Findings, kind: FindingKind, what: String, state: String, is_held: bool) {
    let key = (kind, folded(&what));
    if findings.get(&key).is_none_or(|known| is_held && !known.is_held) {
        findings.insert(key, RunFinding { what, state, is_held });
    }
}

/// `None` for a duplicate, which says nothing of its own.
fn fate(statement: &Statement) -> Option<String> {
    let (status, inference) = match &statement.status {
        StatementStatus::Explicit { .. } => ("explicit", None),
        StatementStatus::Validated { inference, .. } => ("validated", inference.map(Named::name)),
        StatementStatus::Discarded { .. } => ("discarded", None),
        StatementStatus::Unjudged => ("unjudged", None),
        StatementStatus::Duplicate { .. } => return None,
    };
    let words =
        [Some(status), inference, statement.aspect.map(Named::name), statement.time_reference.as_deref()];
    Some(words.into_iter().flatten().collect::<Vec<_>>().join(", "))
}

/// The two events in the order of their wording, since runs number them differently.
fn order(extraction: &Extraction, pair: &EventPair) -> Option<(String, &'static str)> {
    let [first, second] =
        [pair.first, pair.second].map(|id| Some(extraction.statement(id)?.triplet.to_string()));
    let mut first = first?;
    let mut second = second?;
    let mut relation = pair.relation();
    if folded(&second) < folded(&first) {
        (first, second, relation) = (second, first, relation.map(Temporal::reversed));
    }
    Some((format!("{first} to {second}"), relation.map_or("unjudged", Named::name)))
}

/// For each character that shares a name with just one of `reference`, and alone does, that one's main name.
fn renamed<'a>(own: &'a [Character], reference: &'a [Character]) -> HashMap<&'a String, &'a String> {
    let mut bearers: HashMap<String, Vec<&String>> = HashMap::new();
    for character in reference {
        character.names().for_each(|name| bearers.entry(folded(name)).or_default().push(&character.name));
    }

    let mut claimants: HashMap<&String, Vec<Option<&String>>> = HashMap::new();
    for character in own {
        let named = character.names().filter_map(|name| bearers.get(&folded(name)));
        let alike: Vec<&String> = named.flatten().copied().collect();
        let is_sure = alike.iter().all(|other| *other == alike[0]);
        for other in alike {
            claimants.entry(other).or_default().push(is_sure.then_some(&character.name));
        }
    }

    let sole = |(theirs, ours): (&'a String, Vec<Option<&'a String>>)| {
        Some((ours[0].filter(|_| ours.iter().all(|other| *other == ours[0]))?, theirs))
    };
    claimants.into_iter().filter_map(sole).collect()
}
