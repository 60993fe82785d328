//! Rules that are wrong about the world, though they may agree with each other.

use std::collections::HashMap;

use tacit_reasoner::{Fact, Listing, Person, Premises, Rules, Sex, reason};

use super::{RuleFault, RuleFaultKind};

const NAMES: [&str; 3] = ["A", "B", "C"];

/// A rule of derivation as facts, of which the last is the conclusion.
struct Derivation<'a> {
    name: String,
    facts: Vec<(Person, &'a String, Person)>,
}

fn derivations(listing: &Listing) -> impl Iterator<Item = Derivation<'_>> {
    let symmetric =
        listing.symmetric.iter().map(|a| (format!("{a} is symmetric"), vec![(0, a, 1), (1, a, 0)]));
    let inverse =
        listing.inverse.iter().map(|[a, b]| (format!("{a} inverts to {b}"), vec![(0, a, 1), (1, b, 0)]));
    let subtype = listing.subtype.iter().map(|[a, b]| (format!("{a} is {b}"), vec![(0, a, 1), (0, b, 1)]));
    let compose = listing
        .compose
        .iter()
        .map(|[a, b, c]| (format!("{a} + {b} = {c}"), vec![(0, a, 1), (1, b, 2), (0, c, 2)]));
    symmetric.chain(inverse).chain(subtype).chain(compose).map(|(name, facts)| Derivation { name, facts })
}

/// Rules whose premises the built-in rule base allows, but not together with their conclusion.
pub fn disputed(listing: &Listing) -> Vec<RuleFault> {
    let rules = Rules::built_in();
    let known: HashMap<&String, _> =
        listing.relations.iter().filter_map(|name| Some((name, rules.find(name).ok()?))).collect();
    let conflict = |facts: &[Fact]| {
        let closure = reason(rules, &Premises::new(facts.to_vec())).ok()?;
        closure.disputes().first()?.conflicts.first().copied()
    };
    let dispute = |Derivation { name, facts }| {
        let fact = |(subject, name, object)| Some(Fact { subject, relation: *known.get(name)?, object });
        let facts: Vec<Fact> = facts.into_iter().map(fact).collect::<Option<_>>()?;
        let found = conflict(&facts)?;
        if conflict(&facts[..facts.len() - 1]).is_some() {
            return None;
        }
        Some(RuleFault {
            kind: RuleFaultKind::Disputed,
            place: name,
            problem: found.explain(rules, |person| NAMES[person as usize]),
        })
    };
    derivations(listing).filter_map(dispute).collect()
}

/// Rules whose first premise and conclusion, by the files' own list, give one person two sexes.
pub fn of_sex(listing: &Listing, sexes: &HashMap<String, Sex>) -> Vec<RuleFault> {
    let fault = |Derivation { name, facts }| {
        let &(one, premise, _) = facts.first()?;
        let &(other, conclusion, _) = facts.last()?;
        let differ = one == other && sexes.get(premise)? != sexes.get(conclusion)?;
        let problem = format!("nobody is both \"{premise}\" and \"{conclusion}\".");
        differ.then_some(RuleFault { kind: RuleFaultKind::Sex, place: name, problem })
    };
    derivations(listing).filter_map(fault).collect()
}
