//! Everything that the editor shows of one revision, but the text.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use tacit_reasoner::{Closure, Dispute, Person, Rules, Sex};

use super::cast::{Cast, Verdict};
use super::grounds::{Grounds, Scope, Standing};
use super::ties::{Tie, Trouble};
use super::vocabulary::Link;
use super::{Curation, ties};
use crate::graph::Claim;

/// The queue is sent so far ahead.
const QUEUE_LENGTH: usize = 200;
const REASONS_SHOWN: usize = 3;

pub struct View {
    pub characters: BTreeMap<Person, Character>,
    /// Sorted by link.
    pub ties: Vec<Tie>,
    pub outline: Outline,
}

/// The part that is small enough to send whole.
#[derive(Serialize)]
pub struct Outline {
    pub revision: usize,
    pub source: Option<String>,
    pub alias_groups: Vec<Vec<Person>>,
    /// Conflicts, then what is unusual, then suggestions; of each, those that settle the most first.
    pub queue: Vec<Task>,
    pub tasks: usize,
    pub conflicts: usize,
    pub undo: Option<Step>,
    pub redo: Option<Step>,
    /// Why nothing is inferred, if the rules gave up.
    pub problem: Option<String>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Character {
    pub id: Person,
    pub name: String,
    pub aliases: Vec<String>,
    pub standing: Standing,
    pub stated_sex: Option<Sex>,
    pub sex: Option<Sex>,
    pub votes: Option<u32>,
    /// The start and end of each, and whether it is confirmed.
    pub mentions: Vec<(usize, usize, bool)>,
}

#[derive(Debug, Serialize)]
pub struct Task {
    /// `None` for a suggestion.
    pub trouble: Option<Trouble>,
    pub ties: Vec<Link>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reasons: Vec<String>,
    /// How many conflicts it stands for, or how many other ties rest on it.
    pub settles: usize,
}

#[derive(Serialize)]
pub struct Step {
    pub number: usize,
    pub summary: String,
}

type Places = foldhash::HashMap<Link, usize>;

impl View {
    pub fn of(curation: &Curation, rules: &Rules) -> Self {
        let mut grounds = Grounds::of(curation, rules, Scope::Everything);
        let (mut ties, places) = ties::gather(&mut grounds);
        let mut queue = troubles(&mut grounds, &mut ties, &places);
        let conflicts = queue.iter().filter(|task| task.trouble == Some(Trouble::Conflict)).count();
        queue.extend(suggestions(&mut grounds, &ties, &places));
        let tasks = queue.len();
        queue.truncate(QUEUE_LENGTH);
        ties.sort_by(|a, b| a.link.cmp(&b.link));
        let step = |stack: &[usize]| {
            stack.last().map(|&number| Step { number, summary: curation.log[number - 1].summary.clone() })
        };
        let outline = Outline {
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

    pub fn claim(&self, link: &Link) -> Claim {
        let name = |person| self.characters.get(&person).map(|it| it.name.clone()).unwrap_or_default();
        Claim {
            subject: name(link.subject),
            relation: link.relation.name.to_string(),
            object: name(link.object),
        }
    }
}

pub fn characters(cast: &Cast, closure: Option<&Closure>) -> BTreeMap<Person, Character> {
    let characters = cast.members().map(|(id, member)| {
        let standing = match member.verdict {
            Some(Verdict::Confirmed) => Standing::Confirmed,
            Some(Verdict::Rejected) => Standing::Rejected,
            None => Standing::Proposed,
        };
        let (name, stated_sex, votes) = (cast.name(id).to_owned(), member.sex, member.votes);
        let sex = stated_sex.or_else(|| closure?.sex(id));
        (
            id,
            Character {
                id,
                name,
                aliases: Vec::new(),
                standing,
                stated_sex,
                sex,
                votes,
                mentions: Vec::new(),
            },
        )
    });
    let mut characters: BTreeMap<Person, Character> = characters.collect();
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
fn troubles(grounds: &mut Grounds, ties: &mut [Tie], places: &Places) -> Vec<Task> {
    let Grounds { closure: Some(closure), vocabulary, cast, .. } = grounds else { return Vec::new() };
    let mut tasks = Vec::new();
    for (trouble, disputes) in [(Trouble::Conflict, closure.disputes()), (Trouble::Unusual, closure.doubts())]
    {
        for Dispute { asserted, conflicts } in disputes {
            let involved: BTreeSet<usize> =
                asserted.iter().filter_map(|&fact| places.get(&vocabulary.link(fact)).copied()).collect();
            for &place in &involved {
                ties[place].trouble = ties[place].trouble.max(Some(trouble));
            }
            let is_open = |&place: &usize| ties[place].standing != Standing::Confirmed;
            if trouble == Trouble::Conflict || involved.iter().any(is_open) {
                let shown = conflicts.iter().take(REASONS_SHOWN);
                tasks.push(Task {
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
fn suggestions(grounds: &mut Grounds, ties: &[Tie], places: &Places) -> Vec<Task> {
    let mut dependants = vec![0; ties.len()];
    if let Some(closure) =
        grounds.closure.as_ref().filter(|_| ties.iter().any(|tie| tie.standing == Standing::Proposed))
    {
        let derived = ties.iter().filter(|tie| matches!(tie.standing, Standing::Inferred | Standing::Likely));
        for fact in derived.filter_map(|tie| tie.link.fact()).flat_map(|fact| closure.support(fact)) {
            if let Some(&place) = places.get(&grounds.vocabulary.link(fact)) {
                dependants[place] += 1;
            }
        }
    }
    let is_open =
        |tie: &Tie| matches!(tie.standing, Standing::Proposed | Standing::Likely) && tie.trouble.is_none();
    let mut open: Vec<(&Tie, usize)> = ties.iter().zip(dependants).filter(|(tie, _)| is_open(tie)).collect();
    // What a likely tie would settle is not known until it is accepted. It is most among the best connected.
    let mut degrees = foldhash::HashMap::<Person, usize>::default();
    for (tie, _) in open.iter().filter(|(tie, _)| tie.standing == Standing::Likely) {
        [tie.link.subject, tie.link.object].into_iter().for_each(|it| *degrees.entry(it).or_default() += 1);
    }
    let degree = |person| degrees.get(&person).copied().unwrap_or_default();
    open.sort_by_cached_key(|&(tie, settles)| {
        (tie.standing, Reverse((settles, tie.votes, degree(tie.link.subject) + degree(tie.link.object))))
    });
    let task = |(tie, settles): (&Tie, usize)| Task {
        trouble: None,
        ties: vec![tie.link.clone()],
        reasons: Vec::new(),
        settles,
    };
    open.into_iter().map(task).collect()
}
