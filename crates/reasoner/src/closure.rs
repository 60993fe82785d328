//! The result of reasoning, and the questions that can be put to it.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use crate::fixpoint::{DerivedFact, FactTable};
use crate::index::FactId;
use crate::{Conflict, Fact, Person, Premises, Reason, Rules, Sex, Step, TooLarge, conflicts, proof, usual};

/// All that follows from some premises.
pub struct Closure<'r> {
    /// The closure's rows, and after them the suggestions'.
    table: FactTable<'r>,
    closed: usize,
    suggestions: Vec<Fact>,
    conflicts: Vec<Conflict>,
    warnings: Vec<Conflict>,
}

/// Conflicts, or warnings, that have the same asserted facts behind them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct Dispute {
    /// The facts that were given.
    pub asserted: Vec<Fact>,
    /// The one with the shortest proofs comes first.
    pub conflicts: Vec<Conflict>,
}

impl Dispute {
    /// In the words of the asserted facts: "father", where the conflict itself is between "parent" and "child".
    pub fn explain<S: AsRef<str>>(&self, rules: &Rules, name: impl Fn(Person) -> S) -> String {
        const MAX_SHOWN: usize = 4;
        let Some(conflict) = self.conflicts.first() else { return String::new() };
        let outcome = conflict.explain(rules, &name);
        if self.asserted.iter().all(|fact| [conflict.a, conflict.b].contains(fact)) {
            return outcome;
        }

        let said: Vec<String> =
            self.asserted.iter().take(MAX_SHOWN).map(|&it| rules.describe_fact(it, &name)).collect();
        let said = said.join(", and ");
        match (self.asserted.len(), conflict.verdict(rules)) {
            (2, Some(verdict)) => format!("{said}, {verdict}."),
            (..=MAX_SHOWN, _) => format!("{said}. So {outcome}"),
            (count, _) => format!("By a chain of {count} relations, {outcome}"),
        }
    }
}

impl<'r> Closure<'r> {
    pub(super) fn compute(
        rules: &'r Rules,
        premises: &Premises,
        most_facts: usize,
    ) -> Result<Self, TooLarge> {
        let mut table = FactTable::new(rules, premises, most_facts)?;
        table.saturate()?;
        if premises.assume_usual {
            usual::assume(&mut table)?;
        }

        let closed = table.rows.len();
        let [conflicts, warnings] = conflicts::find(&table)?;
        if !premises.assume_usual {
            usual::suggest(&mut table)?;
        }

        let mut suggestions: Vec<Fact> = table.rows[closed..].iter().map(|row| row.fact).collect();
        suggestions.sort_unstable();
        Ok(Self { table, closed, suggestions, conflicts, warnings })
    }

    /// The asserted facts, and then the derived ones.
    pub fn facts(&self) -> impl ExactSizeIterator<Item = Fact> {
        self.table.rows[..self.closed].iter().map(|row| row.fact)
    }

    /// Whether `fact` is asserted or derived. A suggestion is neither.
    pub fn contains(&self, fact: Fact) -> bool {
        self.table.id(fact).is_some_and(|id| (id as usize) < self.closed)
    }

    /// What one usual rule makes of the closure, with its inverses, wider names and sexed forms. Sorted.
    pub fn suggestions(&self) -> &[Fact] {
        &self.suggestions
    }

    /// The facts worth showing, sorted: the asserted ones, and those that no other fact from the same
    /// person to the same person implies. So "father", and not also "parent" and "ancestor".
    pub fn principal(&self) -> Vec<Fact> {
        self.most_specific(&self.table.rows[..self.closed])
    }

    /// Likewise, of the suggestions.
    #[doc(hidden)]
    pub fn principal_suggestions(&self) -> Vec<Fact> {
        self.most_specific(&self.table.rows[self.closed..])
    }

    /// The pairs of facts that cannot both be true. Sorted.
    pub fn conflicts(&self) -> &[Conflict] {
        &self.conflicts
    }

    /// The pairs that seldom are. Sorted.
    pub fn warnings(&self) -> &[Conflict] {
        &self.warnings
    }

    /// The conflicts, grouped. Those with the fewest asserted facts come first.
    #[doc(hidden)]
    pub fn disputes(&self) -> Vec<Dispute> {
        self.grouped(&self.conflicts)
    }

    /// Likewise, the warnings.
    #[doc(hidden)]
    pub fn doubts(&self) -> Vec<Dispute> {
        self.grouped(&self.warnings)
    }

    /// `None` if nothing shows it, or if roles disagree.
    pub fn sex(&self, person: Person) -> Option<Sex> {
        self.table.sexes.sex_of(person)
    }

    /// A proof of a fact or a suggestion, which is its last step. If it is strict, no strict proof is shorter.
    pub fn proof(&self, fact: Fact) -> Option<Vec<Step>> {
        let lines = proof::lines(&self.table, &[self.table.id(fact)?]);
        Some(lines.into_iter().map(|id| Step::at(&self.table, id)).collect())
    }

    /// The last step of that proof alone.
    #[doc(hidden)]
    pub fn last_step(&self, fact: Fact) -> Option<Step> {
        Some(Step::at(&self.table, self.table.id(fact)?))
    }

    /// The asserted facts in that proof. Sorted.
    pub fn support(&self, fact: Fact) -> Vec<Fact> {
        self.asserted_behind(self.table.id(fact).as_slice())
    }

    /// Each asserted fact that is in the [support](Self::support) of any of `facts`, and of how many.
    #[doc(hidden)]
    pub fn dependants(&self, facts: impl Iterator<Item = Fact>) -> Vec<(Fact, usize)> {
        let rows = &self.table.rows;
        let mut counts = vec![0; rows.len()];
        let mut last_seen_for = vec![usize::MAX; rows.len()];
        let mut stack = Vec::new();
        for (goal, fact) in facts.enumerate() {
            stack.extend(self.table.id(fact));
            while let Some(id) = stack.pop() {
                if std::mem::replace(&mut last_seen_for[id as usize], goal) != goal {
                    counts[id as usize] += 1;
                    stack.extend(self.table.row(id).premises());
                }
            }
        }
        let asserted =
            rows.iter().zip(counts).filter(|&(row, count)| row.reason == Reason::Asserted && count > 0);
        asserted.map(|(row, count)| (row.fact, count)).collect()
    }

    fn asserted_behind(&self, goals: &[FactId]) -> Vec<Fact> {
        let rows = proof::lines(&self.table, goals).into_iter().map(|id| self.table.row(id));
        let mut facts: Vec<Fact> =
            rows.filter(|row| row.reason == Reason::Asserted).map(|row| row.fact).collect();
        facts.sort_unstable();
        facts
    }

    fn most_specific(&self, rows: &[DerivedFact]) -> Vec<Fact> {
        let rules = self.table.rules;
        // One number is quicker to sort by than several fields.
        let pair_of = |fact: Fact| u64::from(fact.subject) << 32 | u64::from(fact.object);
        let mut by_pair = Vec::from_iter(rows.iter().map(|row| (pair_of(row.fact), row)));
        by_pair.sort_unstable_by_key(|&(pair, _)| pair);

        let mut kept = Vec::new();
        for pair in by_pair.chunk_by(|a, b| a.0 == b.0) {
            for (_, row) in pair {
                let rank = |row: &DerivedFact| (row.length, row.fact.relation);
                // Of two names for the same thing, that with the shorter proof stays.
                let hides = |(_, other): &(u64, &DerivedFact)| {
                    let (own, theirs) = (row.fact.relation, other.fact.relation);
                    own != theirs
                        && rules.implies(theirs, own)
                        && (rank(other) < rank(row) || !rules.implies(own, theirs))
                };
                if row.reason == Reason::Asserted || !pair.iter().any(hides) {
                    kept.push(row.fact);
                }
            }
        }

        kept.chunk_by_mut(|a, b| a.subject == b.subject).for_each(<[Fact]>::sort_unstable);
        kept
    }

    fn grouped(&self, conflicts: &[Conflict]) -> Vec<Dispute> {
        if conflicts.is_empty() {
            return Vec::new();
        }

        let ids = |conflict: &Conflict| {
            [conflict.a, conflict.b].map(|fact| self.table.id(fact).unwrap_or_default())
        };
        let mut shortest_first = conflicts.to_vec();
        shortest_first.sort_by_cached_key(|conflict| {
            ids(conflict).map(|id| u64::from(self.table.row(id).length)).iter().sum::<u64>()
        });

        // A loop of a thousand parents has half a million conflicts with one support. Sums of hashes find
        // that out without walking every proof.
        let prints = self.fingerprints();
        let mut by_print: HashMap<u64, usize> = HashMap::default();
        let mut by_support: BTreeMap<Vec<Fact>, usize> = BTreeMap::new();
        let mut disputes: Vec<Dispute> = Vec::new();
        for conflict in shortest_first {
            let [a, b] = ids(&conflict);
            let place =
                *by_print.entry(prints[a as usize].wrapping_add(prints[b as usize])).or_insert_with(|| {
                    *by_support.entry(self.asserted_behind(&[a, b])).or_insert_with_key(|asserted| {
                        disputes.push(Dispute { asserted: asserted.clone(), conflicts: Vec::new() });
                        disputes.len() - 1
                    })
                });
            disputes[place].conflicts.push(conflict);
        }

        disputes.sort_by_key(|dispute| dispute.asserted.len());
        disputes
    }

    /// For each fact, the sum of the hashes of the leaves of its proof.
    fn fingerprints(&self) -> Vec<u64> {
        let mut prints = vec![0u64; self.closed];
        for id in proof::lines(&self.table, &(0..self.closed as FactId).collect::<Vec<_>>()) {
            let row = self.table.row(id);
            prints[id as usize] = match row.reason {
                Reason::Asserted => FixedState::default().hash_one(row.fact),
                _ => row.premises().fold(0, |sum, premise| sum.wrapping_add(prints[premise as usize])),
            };
        }
        prints
    }
}
