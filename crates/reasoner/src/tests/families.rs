//! The built-in rules on generated families, whose true relations are worked out from births and weddings.

use proptest::prelude::*;
use tacit_base::seeded::Seeded;
use tacit_test_support::property_config;

use crate::{Fact, Premises, Rules, Sex, reason};

/// Each is a path of steps up, down, to a sibling and to a spouse, with its female and male name.
const KIN: [(&[&str], [&str; 2]); 17] = [
    (&["u"], ["mother", "father"]),
    (&["d"], ["daughter", "son"]),
    (&["s"], ["sister", "brother"]),
    (&["m"], ["wife", "husband"]),
    (&["uu"], ["grandmother", "grandfather"]),
    (&["dd"], ["granddaughter", "grandson"]),
    (&["uuu"], ["great-grandmother", "great-grandfather"]),
    (&["ddd"], ["great-granddaughter", "great-grandson"]),
    (&["us", "usm"], ["aunt", "uncle"]),
    (&["sd", "msd"], ["niece", "nephew"]),
    (&["uus", "uusm"], ["great-aunt", "great-uncle"]),
    (&["sdd", "msdd"], ["great-niece", "great-nephew"]),
    (&["usd"], ["cousin", "cousin"]),
    (&["uusdd"], ["second cousin", "second cousin"]),
    (&["mu"], ["mother-in-law", "father-in-law"]),
    (&["dm"], ["daughter-in-law", "son-in-law"]),
    (&["ms", "sm", "msm"], ["sister-in-law", "brother-in-law"]),
];

#[derive(Default)]
struct Family {
    sexes: Vec<Sex>,
    parents: Vec<Vec<usize>>,
    weddings: Vec<[usize; 2]>,
}

impl Family {
    /// Four generations. Unless `conventional`, people marry again, and marry their cousins.
    fn grow(random: &mut Seeded, conventional: bool) -> Self {
        let mut family = Self::default();
        let mut generation = vec![family.add(Sex::Female, Vec::new())];
        for _ in 0..3 {
            let mut next = Vec::new();
            for &person in &generation {
                for _ in 0..if conventional { 1 } else { 1 + random.below(2) } {
                    let spouse = family.spouse_for(person, random, conventional);
                    family.weddings.push([person, spouse]);
                    for _ in 0..1 + random.below(2) + usize::from(conventional) {
                        next.push(family.add(Sex::BOTH[random.below(2)], vec![person, spouse]));
                    }
                }
            }
            generation = random.sample(next, 5);
        }
        family
    }

    fn spouse_for(&mut self, person: usize, random: &mut Seeded, conventional: bool) -> usize {
        let sex = Sex::BOTH[1 - self.sexes[person] as usize];
        let cousin = self.along(person, "usd").into_iter().find(|&cousin| self.sexes[cousin] == sex);
        cousin.filter(|_| !conventional && random.chance(0.6)).unwrap_or_else(|| self.add(sex, Vec::new()))
    }

    fn add(&mut self, sex: Sex, parents: Vec<usize>) -> usize {
        self.sexes.push(sex);
        self.parents.push(parents);
        self.sexes.len() - 1
    }

    fn along(&self, person: usize, path: &str) -> Vec<usize> {
        let is_step = |from: usize, step: char, to: usize| match step {
            'u' => self.parents[from].contains(&to),
            'd' => self.parents[to].contains(&from),
            's' => from != to && self.parents[from].iter().any(|parent| self.parents[to].contains(parent)),
            _ => self.weddings.contains(&[from, to]) || self.weddings.contains(&[to, from]),
        };
        path.chars().fold(vec![person], |reached, step| {
            (0..self.sexes.len()).filter(|&to| reached.iter().any(|&from| is_step(from, step, to))).collect()
        })
    }

    /// What others are to `person`, of the first `kinds` of [`KIN`].
    fn kin_of(&self, person: usize, kinds: usize) -> Vec<Fact> {
        let mut facts = Vec::new();
        for (paths, names) in &KIN[..kinds] {
            for other in paths.iter().flat_map(|path| self.along(person, path)) {
                let relation = Rules::built_in().find(names[self.sexes[other] as usize]).unwrap();
                facts.push(Fact { subject: other as u32, relation, object: person as u32 });
            }
        }
        facts
    }

    /// Parents, children, siblings and spouses.
    fn facts(&self) -> Vec<Fact> {
        (0..self.sexes.len()).flat_map(|person| self.kin_of(person, 4)).collect()
    }
}

fn conflicts_in(facts: Vec<Fact>, assume_usual: bool) -> usize {
    reason(Rules::built_in(), &Premises { facts, assume_usual, ..Premises::default() })
        .unwrap()
        .conflicts()
        .len()
}

proptest! {
    #![proptest_config(property_config())]

    #[test]
    fn a_chain_of_up_to_ten_steps_names_the_true_relation_and_no_other(seed: u64) {
        let rules = Rules::built_in();
        let mut random = Seeded::new(seed, "chain");
        let family = Family::grow(&mut random, true);
        let start = random.below(family.sexes.len());
        let truth = family.kin_of(start, KIN.len());
        let named: Vec<_> = KIN.iter().flat_map(|(_, names)| names).map(|name| rules.find(name).unwrap()).collect();
        let mut chain = Vec::<Fact>::new();
        let mut end = start;
        while chain.len() < 10 {
            let mut steps = family.kin_of(end, 4);
            steps.retain(|step| chain.iter().all(|taken| taken.object != step.subject));
            let Some(&step) = steps.get(random.below(steps.len())) else { break };
            chain.push(step);
            end = step.subject as usize;
            let premises = Premises { facts: chain.clone(), assume_usual: true, ..Premises::default() };
            let closure = reason(rules, &premises).unwrap();
            let joins_the_ends = |fact: &Fact| (fact.subject, fact.object) == (end as u32, start as u32);
            let found: Vec<_> = closure.facts().filter(joins_the_ends).filter(|fact| named.contains(&fact.relation)).collect();
            prop_assert_eq!(found, truth.iter().copied().filter(joins_the_ends).collect::<Vec<_>>(), "{:?}", chain);
            prop_assert!(closure.conflicts().is_empty());
            prop_assert!(closure.warnings().is_empty());
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, ..property_config() })]

    #[test]
    fn remarriage_and_marriage_between_cousins_raise_no_conflict(seed: u64, assume_usual: bool) {
        let family = Family::grow(&mut Seeded::new(seed, "genealogy"), false);
        prop_assert_eq!(conflicts_in(family.facts(), assume_usual), 0);
    }

    #[test]
    fn a_reversed_parent_or_a_second_father_always_does(seed: u64) {
        let rules = Rules::built_in();
        let mut random = Seeded::new(seed, "fault");
        let facts = Family::grow(&mut random, false).facts();
        let fathers: Vec<_> = facts.iter().filter(|fact| rules.name(fact.relation) == "father").collect();
        let &father = fathers[random.below(fathers.len())];
        for fault in [father.with(rules.find("parent").unwrap(), true), Fact { subject: 999, ..father }] {
            prop_assert_ne!(conflicts_in([&facts[..], &[fault]].concat(), false), 0);
        }
    }
}
