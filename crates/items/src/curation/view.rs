//! Everything that the editor shows of one revision, but the text.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use tacit_reasoner::{Closure, Dispute, Person, Rules, Sex};

use super::characters::{CharacterRegistry, CuratorVerdict};
use super::merged_relations::{ConflictLevel, MergedRelation};
use super::reasoned_graph::{ReasonedGraph, RelationScope, RelationStanding};
use super::vocabulary::RelationLink;
use super::{Curation, merged_relations};
use crate::graph::Claim;

/// The queue is sent so far ahead.
const QUEUE_LENGTH: usize = 200;
const REASONS_SHOWN: usize = 3;

pub struct EditorView {
    pub characters: BTreeMap<Person, CharacterView>,
    /// Sorted by link.
    pub ties: Vec<MergedRelation>,
    pub outline: ViewOutline,
}

/// The part that is small enough to send whole.
#[derive(Serialize)]
pub struct ViewOutline {
    pub revision: usize,
    pub source: Option<String>,
    pub alias_groups: Vec<Vec<Person>>,
    /// Conflicts, then what is unusual, then suggestions; of each, those that settle the most first.
    pub queue: Vec<ReviewTask>,
    pub tasks: usize,
    pub conflicts: usize,
    pub undo: Option<LogStep>,
    pub redo: Option<LogStep>,
    /// Why nothing is inferred, if the rules gave up.
    pub problem: Option<String>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct CharacterView {
    pub id: Person,
    pub name: String,
    pub aliases: Vec<String>,
    pub standing: RelationStanding,
    pub stated_sex: Option<Sex>,
    pub sex: Option<Sex>,
    pub votes: Option<u32>,
    /// The start and end of each, and whether it is confirmed.
    pub mentions: Vec<(usize, usize, bool)>,
}

#[derive(Debug, Serialize)]
pub struct ReviewTask {
    /// `None` for a suggestion.
    pub trouble: Option<ConflictLevel>,
    pub ties: Vec<RelationLink>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reasons: Vec<String>,
    /// How many conflicts it stands for, or how many other relations rest on it.
    pub settles: usize,
}

#[derive(Serialize)]
pub struct LogStep {
    pub number: usize,
    pub summary: String,
}

type LinkIndex = foldhash::HashMap<RelationLink, usize>;

impl EditorView {
    pub fn new(curation: &Curation, rules: &Rules) -> Self {
        let mut reasoned = ReasonedGraph::compute(curation, rules, RelationScope::Everything);
        let (mut relations, places) = merged_relations::gather(&mut reasoned);

        let mut queue = conflict_tasks(&mut reasoned, &mut relations, &places);
        let conflicts = queue.iter().filter(|task| task.trouble == Some(ConflictLevel::Conflict)).count();
        queue.extend(suggestions(&mut reasoned, &relations, &places));
        let tasks = queue.len();
        queue.truncate(QUEUE_LENGTH);
        relations.sort_by(|a, b| a.link.cmp(&b.link));

        let step = |stack: &[usize]| {
            stack.last().map(|&number| LogStep { number, summary: curation.log[number - 1].summary.clone() })
        };

        let outline = ViewOutline {
            revision: curation.revision(),
            source: curation.source().map(str::to_owned),
            alias_groups: curation.state.alias_groups(),
            queue,
            tasks,
            conflicts,
            undo: step(&curation.done),
            redo: step(&curation.undone),
            problem: reasoned.problem.clone(),
        };
        Self {
            characters: characters(reasoned.registry, reasoned.closure.as_ref()),
            ties: relations,
            outline,
        }
    }

    pub fn claim(&self, link: &RelationLink) -> Claim {
        let name = |person| self.characters.get(&person).map(|it| it.name.clone()).unwrap_or_default();
        Claim {
            subject: name(link.subject),
            relation: link.relation.name.to_string(),
            object: name(link.object),
        }
    }
}

pub fn characters(
    registry: &CharacterRegistry,
    closure: Option<&Closure>,
) -> BTreeMap<Person, CharacterView> {
    let characters = registry.records().map(|(id, record)| {
        let standing = match record.verdict {
            Some(CuratorVerdict::Confirmed) => RelationStanding::Confirmed,
            Some(CuratorVerdict::Rejected) => RelationStanding::Rejected,
            None => RelationStanding::Proposed,
        };
        let character = CharacterView {
            id,
            name: registry.name(id).to_owned(),
            aliases: Vec::new(),
            standing,
            stated_sex: record.sex,
            sex: record.sex.or_else(|| closure?.sex(id)),
            votes: record.votes,
            mentions: Vec::new(),
        };
        (id, character)
    });

    let mut characters: BTreeMap<Person, CharacterView> = characters.collect();
    for (person, alias) in registry.aliases() {
        characters.entry(person).and_modify(|character| character.aliases.push(alias.to_owned()));
    }
    for mark in registry.marks() {
        let mention = (mark.span.start, mark.span.end, mark.is_confirmed);
        characters.entry(mark.person).and_modify(|character| character.mentions.push(mention));
    }

    characters
}

/// Marks the relations that are in conflict. What is merely unusual needs no decision once all of it is confirmed.
fn conflict_tasks(
    reasoned: &mut ReasonedGraph,
    relations: &mut [MergedRelation],
    places: &LinkIndex,
) -> Vec<ReviewTask> {
    let ReasonedGraph { closure: Some(closure), vocabulary, registry, .. } = reasoned else {
        return Vec::new();
    };
    let mut tasks = Vec::new();
    for (level, disputes) in
        [(ConflictLevel::Conflict, closure.disputes()), (ConflictLevel::Unusual, closure.doubts())]
    {
        for Dispute { asserted, conflicts } in disputes {
            let involved: BTreeSet<usize> =
                asserted.iter().filter_map(|&fact| places.get(&vocabulary.link(fact)).copied()).collect();
            for &place in &involved {
                relations[place].trouble = relations[place].trouble.max(Some(level));
            }
            let is_open = |&place: &usize| relations[place].standing != RelationStanding::Confirmed;
            if level == ConflictLevel::Conflict || involved.iter().any(is_open) {
                let shown = conflicts.iter().take(REASONS_SHOWN);
                tasks.push(ReviewTask {
                    trouble: Some(level),
                    ties: involved.iter().map(|&place| relations[place].link.clone()).collect(),
                    reasons: shown
                        .map(|it| it.explain(vocabulary.rules, |person| registry.name(person)))
                        .collect(),
                    settles: conflicts.len(),
                });
            }
        }
    }

    tasks.sort_by_key(|task| Reverse((task.trouble, task.settles)));
    tasks
}

/// A reading's proposals come before what is likely, which may rest on them.
fn suggestions(
    reasoned: &mut ReasonedGraph,
    relations: &[MergedRelation],
    places: &LinkIndex,
) -> Vec<ReviewTask> {
    let mut dependants = vec![0; relations.len()];
    let has_proposals = relations.iter().any(|merged| merged.standing == RelationStanding::Proposed);
    if has_proposals && let Some(closure) = &reasoned.closure {
        let derived = relations.iter().filter(|merged| {
            matches!(merged.standing, RelationStanding::Inferred | RelationStanding::Likely)
        });
        for (fact, count) in closure.dependants(derived.filter_map(|merged| merged.link.fact())) {
            if let Some(&place) = places.get(&reasoned.vocabulary.link(fact)) {
                dependants[place] += count;
            }
        }
    }

    let is_open = |merged: &MergedRelation| {
        matches!(merged.standing, RelationStanding::Proposed | RelationStanding::Likely)
            && merged.trouble.is_none()
    };
    let mut open: Vec<(&MergedRelation, usize)> =
        relations.iter().zip(dependants).filter(|(merged, _)| is_open(merged)).collect();

    // What a likely relation would settle is not known until it is accepted. It is most among the best connected.
    let mut degrees = foldhash::HashMap::<Person, usize>::default();
    for (merged, _) in open.iter().filter(|(merged, _)| merged.standing == RelationStanding::Likely) {
        for person in [merged.link.subject, merged.link.object] {
            *degrees.entry(person).or_default() += 1;
        }
    }
    let degree = |person| degrees.get(&person).copied().unwrap_or_default();
    open.sort_by_cached_key(|&(merged, settles)| {
        (
            merged.standing,
            Reverse((settles, merged.votes, degree(merged.link.subject) + degree(merged.link.object))),
        )
    });

    let task = |(merged, settles): (&MergedRelation, usize)| ReviewTask {
        trouble: None,
        ties: vec![merged.link.clone()],
        reasons: Vec::new(),
        settles,
    };
    open.into_iter().map(task).collect()
}
