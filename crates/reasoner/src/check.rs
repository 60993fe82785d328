//! Finding where a rule base contradicts itself.

use crate::rules::{CompositionRule, FactSide, RuleSet};
use crate::{Fact, Person, Premises, Relation, Rules, reason};

const NAMES: [&str; 3] = ["A", "B", "C"];

/// A relation or a rule that cannot be used without a conflict or a warning.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, thiserror::Error)]
#[error("{rule}: {problem}")]
#[non_exhaustive]
pub struct Contradiction {
    /// A relation's name, or a composition as `a + b = c`.
    pub rule: String,
    /// What goes wrong, in words.
    pub problem: String,
}

impl Rules {
    /// Tries each relation as a single fact, and each other rule on the least facts that it applies to. A
    /// composition must also add up in generations, and must not make up a sex. Empty if all is well.
    pub fn check(&self) -> Vec<Contradiction> {
        let fact = |subject, relation, object| Fact { subject, relation, object };
        let mut found = Vec::new();
        let mut note = |rule: String, problem: Option<String>| {
            found.extend(problem.map(|problem| Contradiction { rule, problem }));
        };

        let mut unusable = Vec::new();
        for relation in self.relations() {
            let problem = self.first_conflict(&[fact(0, relation, 1)]);
            if problem.is_some() {
                unusable.push(relation);
            }
            note(self.name(relation).to_owned(), problem);
        }

        // A rule is not blamed for the faults of its relations.
        let all_usable =
            |relations: &[Relation]| !relations.iter().any(|relation| unusable.contains(relation));
        for (set, is_usual) in self.sets() {
            for given in self.relations().filter(|_| is_usual) {
                let given = fact(0, given, 1);
                for link in set.links[given.relation.index()]
                    .iter()
                    .filter(|link| all_usable(&[given.relation, link.relation]))
                {
                    let rule =
                        format!("{} is usually {}", self.name(given.relation), self.name(link.relation));
                    note(rule, self.first_conflict(&[given, link.from(given)]));
                }
            }

            for &rule in set.as_first.iter().flatten() {
                let CompositionRule { first, second, result } = rule;
                if all_usable(&[first, second, result]) {
                    let facts = [fact(0, first, 1), fact(1, second, 2), fact(0, result, 2)];
                    let problem = self.misfit(rule).or_else(|| self.first_conflict(&facts));
                    note(
                        format!("{} + {} = {}", self.name(first), self.name(second), self.name(result)),
                        problem,
                    );
                }
            }
        }

        found
    }

    fn sets(&self) -> impl Iterator<Item = (&RuleSet, bool)> {
        [(&self.strict, false)].into_iter().chain(self.usual.iter().map(|set| (set, true)))
    }

    fn first_conflict(&self, facts: &[Fact]) -> Option<String> {
        let name = |person: Person| NAMES[person as usize];
        let closure = match reason(self, &Premises { facts: facts.to_vec(), ..Premises::default() }) {
            Ok(closure) => closure,
            Err(error) => return Some(error.to_string()),
        };

        let dispute =
            closure.disputes().into_iter().next().or_else(|| closure.doubts().into_iter().next())?;
        let given: Vec<String> = facts.iter().map(|&fact| self.describe_fact(fact, &name)).collect();
        Some(format!("if {}, then {}", given.join(", and "), dispute.conflicts.first()?.explain(self, name)))
    }

    fn misfit(&self, CompositionRule { first, second, result }: CompositionRule) -> Option<String> {
        let generation = |relation| {
            let mut own = self.info(relation).implied.iter().filter(|link| !link.back);
            own.find_map(|link| self.info(link.relation).generation).map(i32::from)
        };

        if let (Some(first), Some(second), Some(result)) =
            (generation(first), generation(second), generation(result))
            && first + second != result
        {
            return Some(format!(
                "the generations do not add up: {first} and {second} do not make {result}."
            ));
        }

        let shows = |&(side, sex): &(FactSide, _)| {
            let premise = if side == FactSide::Subject { first } else { second };
            self.info(premise).implied_sexes.contains(&(side, sex))
        };
        if self.info(result).implied_sexes.iter().all(shows) {
            return None;
        }
        Some(format!("`{}` needs a sex that the other two relations do not show.", self.name(result)))
    }
}
