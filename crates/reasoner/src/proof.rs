//! Why a fact holds.

use foldhash::HashSet;

use crate::fixpoint::FactTable;
use crate::index::FactId;
use crate::{Fact, Person, Reason, Rules};

/// One line of a proof.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// What this line shows.
    pub fact: Fact,
    /// How it follows.
    pub reason: Reason,
    /// Facts of earlier lines.
    pub from: Vec<Fact>,
}

/// The rows of the proofs of `goals`, each once, and after its premises.
pub(super) fn lines(table: &FactTable, goals: &[FactId]) -> Vec<FactId> {
    let mut ordered = Vec::new();
    let mut seen = HashSet::default();
    // A proof can be as deep as a family is long, so this does not recurse.
    let mut stack: Vec<(FactId, bool)> = goals.iter().rev().map(|&id| (id, false)).collect();
    while let Some((id, premises_done)) = stack.pop() {
        if premises_done {
            ordered.push(id);
        } else if seen.insert(id) {
            stack.push((id, true));
            stack.extend(table.row(id).premises().rev().map(|premise| (premise, false)));
        }
    }
    ordered
}

impl Step {
    pub(super) fn at(table: &FactTable, id: FactId) -> Self {
        let row = table.row(id);
        Self {
            fact: row.fact,
            reason: row.reason,
            from: row.premises().map(|id| table.row(id).fact).collect(),
        }
    }

    /// One sentence.
    pub fn explain<S: AsRef<str>>(&self, rules: &Rules, name: impl Fn(Person) -> S) -> String {
        let fact = rules.describe_fact(self.fact, &name);
        let from: Vec<String> =
            self.from.iter().map(|&premise| rules.describe_fact(premise, &name)).collect();
        let from = from.join(", and ");
        match self.reason {
            Reason::Asserted => format!("It is given that {fact}."),
            Reason::Usual => format!("{from}, so probably {fact}."),
            Reason::Sex if self.from.len() == 1 => format!("{from}, so by the sex given, {fact}."),
            _ => format!("{from}, so {fact}."),
        }
    }
}

impl Rules {
    pub(super) fn describe_fact<S: AsRef<str>>(&self, fact: Fact, name: &impl Fn(Person) -> S) -> String {
        self.sentence(name(fact.subject).as_ref(), fact.relation, name(fact.object).as_ref())
    }
}
