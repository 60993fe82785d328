//! The reasoner against the plainest reading of its definition, on random rules and facts.

use std::collections::{BTreeMap, BTreeSet};

use proptest::collection::vec;
use proptest::prelude::*;
use tacit_test_support::property_config;

use crate::{ConflictKind, Fact, Listing, Premises, Reason, Rules, reason};

type Triple = (u32, String, u32);

const NAMES: [&str; 4] = ["a", "b", "c", "d"];

fn name() -> impl Strategy<Value = String> {
    proptest::sample::select(&NAMES[..]).prop_map(str::to_owned)
}

fn triples(most: usize) -> impl Strategy<Value = Vec<Triple>> {
    vec((0..5u32, name(), 0..5u32), 0..most)
}

prop_compose! {
    fn listing()(
        symmetric in vec(name(), 0..2),
        inverse in vec([name(), name()], 0..3),
        subtype in vec([name(), name()], 0..3),
        compose in vec([name(), name(), name()], 0..4),
        // Transitive relations take a path of their own through the fixpoint.
        transitive in vec(name(), 0..2),
        incompatible in vec([name(), name()], 0..3),
        asymmetric in vec([name(), name()], 0..3),
        exclusive in vec(name(), 0..2),
    ) -> Listing {
        let transitive = transitive.into_iter().map(|name| [name.clone(), name.clone(), name]);
        let compose = compose.into_iter().chain(transitive).collect();
        let relations = NAMES.map(str::to_owned).to_vec();
        Listing { relations, symmetric, inverse, subtype, compose, incompatible, asymmetric, exclusive, ..Listing::default() }
    }
}

fn alone(rules: &Listing, (x, r, y): &Triple) -> Vec<Triple> {
    let symmetric = rules.symmetric.contains(r).then(|| (*y, r.clone(), *x));
    let inverse = rules.inverse.iter().filter(|[a, _]| a == r).map(|[_, b]| (*y, b.clone(), *x));
    let subtype = rules.subtype.iter().filter(|[a, _]| a == r).map(|[_, b]| (*x, b.clone(), *y));
    symmetric.into_iter().chain(inverse).chain(subtype).collect()
}

fn together(rules: &Listing, (x, r, y): &Triple, (via, s, z): &Triple) -> Vec<Triple> {
    let fitting = rules.compose.iter().filter(|[a, b, _]| y == via && x != z && a == r && b == s);
    fitting.map(|[.., c]| (*x, c.clone(), *z)).collect()
}

fn implies_rejected(rules: &Listing, fact: &Triple, rejected: &[Triple]) -> bool {
    let mut implied = BTreeSet::from([fact.clone()]);
    while let Some(new) =
        implied.iter().flat_map(|fact| alone(rules, fact)).find(|fact| !implied.contains(fact))
    {
        implied.insert(new);
    }
    rejected.iter().any(|fact| implied.contains(fact))
}

/// Each fact of the closure, with the number of steps in its shortest proof.
fn closure(rules: &Listing, facts: &[Triple], rejected: &[Triple]) -> BTreeMap<Triple, usize> {
    let mut known: BTreeMap<_, _> =
        facts.iter().filter(|fact| !rejected.contains(fact)).map(|fact| (fact.clone(), 0)).collect();
    loop {
        let before = known.clone();
        for (first, steps) in &before {
            let single = alone(rules, first).into_iter().map(|fact| (fact, steps + 1));
            let joined = before.iter().flat_map(|(second, more)| {
                together(rules, first, second).into_iter().map(move |fact| (fact, steps + more + 1))
            });
            for (fact, steps) in single.chain(joined) {
                if known.get(&fact).is_none_or(|&best| steps < best)
                    && !implies_rejected(rules, &fact, rejected)
                {
                    known.insert(fact, steps);
                }
            }
        }
        if known == before {
            return known;
        }
    }
}

fn conflicts(rules: &Listing, facts: &BTreeSet<Triple>) -> BTreeSet<(ConflictKind, Triple, Triple)> {
    let mut found = BTreeSet::new();
    for (a @ (x, r, y), b @ (v, s, w)) in facts.iter().flat_map(|a| facts.iter().map(move |b| (a, b))) {
        let pair = [r.clone(), s.clone()];
        for (kind, breaks) in [
            (ConflictKind::Incompatible, (x, y) == (v, w) && rules.incompatible.contains(&pair)),
            (ConflictKind::Asymmetric, (x, y) == (w, v) && rules.asymmetric.contains(&pair)),
            (ConflictKind::Exclusive, (x, r) == (v, s) && rules.exclusive.contains(r)),
        ] {
            if breaks && a != b {
                found.insert((kind, a.min(b).clone(), a.max(b).clone()));
            }
        }
    }
    found
}

fn premises(rules: &Rules, facts: &[Triple], rejected: &[Triple]) -> Premises {
    let fact = |(subject, name, object): &Triple| Fact {
        subject: *subject,
        relation: rules.find(name).unwrap(),
        object: *object,
    };
    let [facts, rejected] = [facts, rejected].map(|triples| triples.iter().map(fact).collect());
    Premises { facts, rejected, ..Premises::default() }
}

fn triple(rules: &Rules, fact: Fact) -> Triple {
    (fact.subject, rules.name(fact.relation).to_owned(), fact.object)
}

proptest! {
    #![proptest_config(property_config())]

    #[test]
    fn facts_and_conflicts_are_the_naive_ones(listing in listing(), facts in triples(9), rejected in triples(3)) {
        let rules = Rules::from_listing(&listing).unwrap();
        let found = reason(&rules, &premises(&rules, &facts, &rejected)).unwrap();
        let expected: BTreeSet<Triple> = closure(&listing, &facts, &rejected).into_keys().collect();
        prop_assert_eq!(found.facts().len(), expected.len());
        prop_assert_eq!(&found.facts().map(|fact| triple(&rules, fact)).collect::<BTreeSet<_>>(), &expected);
        let pairs = found.conflicts().iter().map(|pair| (pair.kind, triple(&rules, pair.a), triple(&rules, pair.b)));
        prop_assert_eq!(pairs.collect::<Vec<_>>(), Vec::from_iter(conflicts(&listing, &expected)));
    }

    #[test]
    fn every_proof_is_valid_and_shortest(listing in listing(), facts in triples(9), rejected in triples(2)) {
        let rules = Rules::from_listing(&listing).unwrap();
        let found = reason(&rules, &premises(&rules, &facts, &rejected)).unwrap();
        let shortest = closure(&listing, &facts, &rejected);
        for goal in found.facts() {
            let mut lengths: BTreeMap<Triple, usize> = BTreeMap::new();
            for step in found.proof(goal).unwrap() {
                let (fact, from) = (triple(&rules, step.fact), step.from.iter().map(|&fact| triple(&rules, fact)));
                let from: Vec<Triple> = from.collect();
                let allowed = match (&from[..], step.reason) {
                    ([], Reason::Asserted) => facts.clone(),
                    ([first, second], Reason::Composition) => together(&listing, first, second),
                    ([only], _) => alone(&listing, only),
                    _ => Vec::new(),
                };
                prop_assert!(allowed.contains(&fact), "{step:?}");
                let length = from.iter().map(|premise| lengths[premise]).sum::<usize>() + from.len().min(1);
                lengths.insert(fact, length);
            }
            prop_assert_eq!(lengths[&triple(&rules, goal)], shortest[&triple(&rules, goal)]);
        }
    }

    #[test]
    fn a_disputes_facts_are_enough_to_raise_its_conflicts(listing in listing(), facts in triples(9)) {
        let rules = Rules::from_listing(&listing).unwrap();
        let found = reason(&rules, &premises(&rules, &facts, &[])).unwrap();
        let disputes = found.disputes();
        prop_assert_eq!(disputes.iter().map(|dispute| dispute.conflicts.len()).sum::<usize>(), found.conflicts().len());
        for dispute in disputes {
            let alone = reason(&rules, &Premises { facts: dispute.asserted, ..Premises::default() }).unwrap();
            prop_assert!(dispute.conflicts.iter().all(|conflict| alone.conflicts().contains(conflict)));
        }
    }
}
