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
    /// How many conflicts it stands for, or how many other ties rest on it.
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
        let mut grounds = ReasonedGraph::compute(curation, rules, RelationScope::Everything);
        let (mut ties, places) = merged_relations::gather(&mut grounds);

        let mut queue = troubles(&mut grounds, &mut ties, &places);
        let conflicts = queue.iter().filter(|task| task.trouble == Some(ConflictLevel::Conflict)).count();
        queue.extend(suggestions(&mut grounds, &ties, &places));
        let tasks = queue.len();
        queue.truncate(QUEUE_LENGTH);
        ties.sort_by(|a, b| a.link.cmp(&b.link));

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
            problem: grounds.problem.clone(),
        };
        Self { characters: characters(grounds.cast, grounds.closure.as_ref()), ties, outline }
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

pub fn characters(cast: &CharacterRegistry, closure: Option<&Closure>) -> BTreeMap<Person, CharacterView> {
    let characters = cast.members().map(|(id, member)| {
        let standing = match member.verdict {
            Some(CuratorVerdict::Confirmed) => RelationStanding::Confirmed,
            Some(CuratorVerdict::Rejected) => RelationStanding::Rejected,
            None => RelationStanding::Proposed,
        };
        let character = CharacterView {
            id,
            name: cast.name(id).to_owned(),
            aliases: Vec::new(),
            standing,
            stated_sex: member.sex,
            sex: member.sex.or_else(|| closure?.sex(id)),
            votes: member.votes,
            mentions: Vec::new(),
        };
        (id, character)
    });

    let mut characters: BTreeMap<Person, CharacterView> = characters.collect();
    for (person, alias) in cast.aliases() {
        characters.entry(person).and_modify(|character| character.aliases.push(alias.to_owned()));
    }
    for mark in cast.marks() {
        let mention = (mark.span.start, mark.span.end, mark.is_confirmed);
        characters.entry(mark.person).and_modify(|character| character.mentions.push(mention));
    }

    characters
}

/// Marks the ties in trouble. What is merely unusual needs no decision once all of it is confirmed.
fn troubles(grounds: &mut ReasonedGraph, ties: &mut [MergedRelation], places: &LinkIndex) -> Vec<ReviewTask> {
    let ReasonedGraph { closure: Some(closure), vocabulary, cast, .. } = grounds else { return Vec::new() };
    let mut tasks = Vec::new();
    for (trouble, disputes) in
        [(ConflictLevel::Conflict, closure.disputes()), (ConflictLevel::Unusual, closure.doubts())]
    {
        for Dispute { asserted, conflicts } in disputes {
            let involved: BTreeSet<usize> =
                asserted.iter().filter_map(|&fact| places.get(&vocabulary.link(fact)).copied()).collect();
            for &place in &involved {
                ties[place].trouble = ties[place].trouble.max(Some(trouble));
            }
            let is_open = |&place: &usize| ties[place].standing != RelationStanding::Confirmed;
            if trouble == ConflictLevel::Conflict || involved.iter().any(is_open) {
                let shown = conflicts.iter().take(REASONS_SHOWN);
                tasks.push(ReviewTask {
                    trouble: Some(trouble),
                    ties: involved.iter().map(|&place| ties[place].link.clone()).collect(),
                    reasons: shown
                        .map(|it| it.explain(vocabulary.rules, |person| cast.name(person)))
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
fn suggestions(grounds: &mut ReasonedGraph, ties: &[MergedRelation], places: &LinkIndex) -> Vec<ReviewTask> {
    let mut dependants = vec![0; ties.len()];
    let has_proposals = ties.iter().any(|tie| tie.standing == RelationStanding::Proposed);
    if has_proposals && let Some(closure) = &grounds.closure {
        let derived = ties
            .iter()
            .filter(|tie| matches!(tie.standing, RelationStanding::Inferred | RelationStanding::Likely));
        for fact in derived.filter_map(|tie| tie.link.fact()).flat_map(|fact| closure.support(fact)) {
            if let Some(&place) = places.get(&grounds.vocabulary.link(fact)) {
                dependants[place] += 1;
            }
        }
    }

    let is_open = |tie: &MergedRelation| {
        matches!(tie.standing, RelationStanding::Proposed | RelationStanding::Likely) && tie.trouble.is_none()
    };
    let mut open: Vec<(&MergedRelation, usize)> =
        ties.iter().zip(dependants).filter(|(tie, _)| is_open(tie)).collect();

    // What a likely tie would settle is not known until it is accepted. It is most among the best connected.
    let mut degrees = foldhash::HashMap::<Person, usize>::default();
    for (tie, _) in open.iter().filter(|(tie, _)| tie.standing == RelationStanding::Likely) {
        for person in [tie.link.subject, tie.link.object] {
            *degrees.entry(person).or_default() += 1;
        }
    }
    let degree = |person| degrees.get(&person).copied().unwrap_or_default();
    open.sort_by_cached_key(|&(tie, settles)| {
        (tie.standing, Reverse((settles, tie.votes, degree(tie.link.subject) + degree(tie.link.object))))
    });

    let task = |(tie, settles): (&MergedRelation, usize)| ReviewTask {
        trouble: None,
        ties: vec![tie.link.clone()],
        reasons: Vec::new(),
        settles,
    };
    open.into_iter().map(task).collect()
}
