//! The Add and Remove tasks: questions drawn from a rule base, whose reasoner gives the answers.

mod scores;

use serde::Serialize;
use tacit_base::seeded::Seeded;
use tacit_reasoner::{Closure, Fact, Person, Premises, Relation, Rules, reason};

pub use self::scores::{LogicScores, Replies};

/// A larger rule base is sampled, since every pair of relations is a possible question.
const MAX_RELATIONS: usize = 400;
/// Of each task's possible questions.
const MAX_TRIED: usize = 40_000;
const NAMES: [&str; 3] = ["A", "B", "C"];

pub struct LogicQuestions<'r> {
    pub rules: &'r Rules,
    pub add: Vec<AddQuestion>,
    pub remove: Vec<RemoveQuestion>,
}

/// What is `subject` to `object`?
pub struct AddQuestion {
    pub facts: String,
    pub subject: &'static str,
    pub object: &'static str,
    /// The most specific relations that follow.
    expected: Vec<Relation>,
    /// All that follow.
    certain: Vec<Relation>,
    /// Those that usually hold, which are neither right nor wrong.
    likely: Vec<Relation>,
}

/// Do two facts conflict?
pub struct RemoveQuestion {
    pub facts: String,
    expected: LogicAnswer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LogicAnswer {
    Yes,
    No,
    /// The rule base warns of the pair, but allows it.
    Unsure,
}

impl<'r> LogicQuestions<'r> {
    /// At most `count` for each task. A relation that conflicts with itself is in none.
    pub fn draw(rules: &'r Rules, count: usize, seed: u64) -> Self {
        let mut random = Seeded::new(seed, "rule tasks");
        let mut usable = random.sample(rules.relations().collect(), MAX_RELATIONS);
        usable.retain(|&relation| verdict(rules, &[fact(0, relation, 1)]) == Some(LogicAnswer::No));
        random.shuffle(&mut usable);
        let mut pairs: Vec<(Relation, Relation)> =
            usable.iter().flat_map(|&a| usable.iter().map(move |&b| (a, b))).collect();
        random.shuffle(&mut pairs);
        pairs.truncate(MAX_TRIED);

        let inverses =
            usable.iter().filter_map(|&given| AddQuestion::from_facts(rules, &[fact(0, given, 1)], (1, 0)));
        let chains = pairs
            .iter()
            .filter_map(|&(a, b)| AddQuestion::from_facts(rules, &[fact(0, a, 1), fact(1, b, 2)], (0, 2)));
        let add = in_turn(vec![inverses.take(count).collect(), chains.take(count).collect()], count);

        let mut piles: Vec<Vec<RemoveQuestion>> = LogicAnswer::ALL.map(|_| Vec::new()).into();
        for &(a, b) in &pairs {
            // Of two relations' two orders, one is asked the same way round and one the other way.
            let facts = [fact(0, a, 1), if a < b { fact(0, b, 1) } else { fact(1, b, 0) }];
            if let Some(expected) =
                verdict(rules, &facts).filter(|&found| piles[found as usize].len() < count)
            {
                piles[expected as usize].push(RemoveQuestion { facts: said(rules, &facts), expected });
            }
            if piles.iter().all(|pile| pile.len() * LogicAnswer::ALL.len() >= count) {
                break;
            }
        }
        Self { rules, add, remove: in_turn(piles, count) }
    }

    pub fn count(&self) -> usize {
        self.add.len() + self.remove.len()
    }
}

impl AddQuestion {
    /// `None` if the facts conflict, or nothing follows.
    fn from_facts(rules: &Rules, facts: &[Fact], (subject, object): (Person, Person)) -> Option<Self> {
        let closure = closure(rules, facts).filter(|closure| closure.conflicts().is_empty())?;
        let asked = |fact: Fact| ((fact.subject, fact.object) == (subject, object)).then_some(fact.relation);
        let certain: Vec<Relation> = closure.facts().filter_map(asked).collect();
        if certain.is_empty() {
            return None;
        }

        Some(Self {
            facts: said(rules, facts),
            subject: NAMES[subject as usize],
            object: NAMES[object as usize],
            expected: closure.principal().into_iter().filter_map(asked).collect(),
            likely: closure.suggestions().iter().copied().filter_map(asked).collect(),
            certain,
        })
    }
}

impl LogicAnswer {
    pub const ALL: [Self; 3] = [Self::Yes, Self::No, Self::Unsure];

    pub fn word(self) -> &'static str {
        match self {
            Self::Yes => "yes",
            Self::No => "no",
            Self::Unsure => "unsure",
        }
    }
}

fn fact(subject: Person, relation: Relation, object: Person) -> Fact {
    Fact { subject, relation, object }
}

fn closure<'r>(rules: &'r Rules, facts: &[Fact]) -> Option<Closure<'r>> {
    reason(rules, &Premises::new(facts.to_vec())).ok()
}

fn verdict(rules: &Rules, facts: &[Fact]) -> Option<LogicAnswer> {
    closure(rules, facts).map(|closure| match (closure.conflicts(), closure.warnings()) {
        ([], []) => LogicAnswer::No,
        ([], _) => LogicAnswer::Unsure,
        _ => LogicAnswer::Yes,
    })
}

fn said(rules: &Rules, facts: &[Fact]) -> String {
    let sentence = |fact: &Fact| {
        rules.sentence(NAMES[fact.subject as usize], fact.relation, NAMES[fact.object as usize]) + "."
    };
    facts.iter().map(sentence).collect::<Vec<_>>().join(" ")
}

/// One from each pile in turn, so that the piles' shares are as even as they can be.
fn in_turn<T>(piles: Vec<Vec<T>>, count: usize) -> Vec<T> {
    let mut numbered: Vec<(usize, T)> =
        piles.into_iter().flat_map(|pile| pile.into_iter().enumerate()).collect();
    numbered.sort_by_key(|(position, _)| *position);
    numbered.into_iter().take(count).map(|(_, item)| item).collect()
}
