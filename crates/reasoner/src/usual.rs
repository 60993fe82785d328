//! Rules that usually hold: making their suggestions, or accepting them.

use foldhash::HashMap;

use crate::fixpoint::{DerivedFact, FactTable};
use crate::index::FactId;
use crate::rules::RuleSet;
use crate::{Fact, Person, Reason, TooLarge, conflicts};

/// Adds the suggestions to the table, unsettled, so that nothing is built on them. Those of one set may
/// contradict each other, as when either of two wives could be the mother.
pub(super) fn suggest(table: &mut FactTable) -> Result<(), TooLarge> {
    let closed = table.rows.len();
    for set in &table.rules.usual {
        let mut rows = candidates(table, set, 0..closed)?;
        rows.retain(|row| fits(table, row.fact));
        rows.into_iter().try_for_each(|row| add(table, row).map(drop))?;
    }
    Ok(())
}

/// Accepts suggestions, always from the most trusted set that has any, until none is left.
pub(super) fn assume(table: &mut FactTable) -> Result<(), TooLarge> {
    let sets = &table.rules.usual;
    let mut read = vec![0; sets.len()];
    let mut next = 0;
    while let Some(set) = sets.get(next) {
        let unread = read[next]..table.rows.len();
        read[next] = unread.end;
        let mut accepted = false;
        for row in candidates(table, set, unread)? {
            accepted |= fits(table, row.fact) && add(table, row)?;
        }
        table.saturate()?;
        next = if accepted { 0 } else { next + 1 };
    }
    Ok(())
}

/// The new facts that `set` makes of those in `range`, each once, the shortest proofs first.
fn candidates(
    table: &mut FactTable,
    set: &RuleSet,
    range: std::ops::Range<usize>,
) -> Result<Vec<DerivedFact>, TooLarge> {
    let mut families = Families::new(table, set);
    let mut shortest: HashMap<Fact, DerivedFact> = HashMap::default();
    let mut derived = Vec::new();

    for id in range.map(|id| id as FactId) {
        let fact = table.row(id).fact;
        let links = set.links[fact.relation.index()].iter();
        derived.extend(links.map(|link| table.step(link.from(fact), Reason::Usual, id, None)));
        table.join(set, Reason::Usual, id, &mut derived);
        table.count_joins(derived.len())?;

        for row in derived.drain(..) {
            if table.id(row.fact).is_none() && !families.are_one(row.fact.subject, row.fact.object) {
                let kept = shortest.entry(row.fact).or_insert(row);
                *kept = std::cmp::min_by_key(*kept, row, |row| row.length);
            }
        }

        if shortest.len() > table.most_facts {
            return Err(TooLarge::Facts);
        }
    }

    let mut rows: Vec<DerivedFact> = shortest.into_values().collect();
    rows.sort_unstable_by_key(|row| (row.length, row.fact));
    Ok(rows)
}

/// Whether `fact` is free of rejection, and all that it says by itself sits well with the table.
fn fits(table: &FactTable, fact: Fact) -> bool {
    !table.is_blocked(fact)
        && (table.rules.consequences(fact, |person| table.sexes.sex_of(person)).into_iter())
            .all(|fact| table.id(fact).is_some() || !conflicts::would_conflict(table, fact))
}

/// Adds a fact with all that it says by itself, and tells whether it was new.
fn add(table: &mut FactTable, row: DerivedFact) -> Result<bool, TooLarge> {
    let before = table.rows.len();
    let mut rows = vec![row];
    while let Some(row) = rows.pop() {
        if let Some(id) = table.insert_or_improve(row)? {
            table.follow_alone(id, &mut rows);
        }
    }
    Ok(table.rows.len() > before)
}

/// People joined by paths of a set's `unless_linked_by` relations: a union-find, by each person's elder.
struct Families(HashMap<Person, Person>);

impl Families {
    fn new(table: &FactTable, set: &RuleSet) -> Self {
        let mut families = Self(HashMap::default());
        for fact in table.rows.iter().map(|row| row.fact) {
            if set.unless_linked_by.contains(&fact.relation) {
                let one = families.head(fact.subject);
                let other = families.head(fact.object);
                if one != other {
                    families.0.insert(one.max(other), one.min(other));
                }
            }
        }
        families
    }

    fn are_one(&mut self, one: Person, other: Person) -> bool {
        !self.0.is_empty() && self.head(one) == self.head(other)
    }

    fn head(&mut self, mut person: Person) -> Person {
        while let Some(&above) = self.0.get(&person) {
            if let Some(&higher) = self.0.get(&above) {
                self.0.insert(person, higher);
            }
            person = above;
        }
        person
    }
}
