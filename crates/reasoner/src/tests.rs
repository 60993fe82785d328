mod families;
mod naive;
mod rule_files;

use super::*;

/// Facts written as "Ann, mother, Bo; Bo, son, Cy", under the built-in rules.
#[derive(Default)]
struct Story {
    people: People,
    premises: Premises,
}

impl Story {
    fn new(facts: &str) -> Self {
        let mut story = Self::default();
        story.premises.facts = facts.split(';').map(|fact| story.fact(fact)).collect();
        story
    }

    fn fact(&mut self, written: &str) -> Fact {
        let parts: Vec<&str> = written.split(',').map(str::trim).collect();
        let relation = Rules::built_in().find(parts[1]).unwrap();
        Fact { subject: self.people.id(parts[0]), relation, object: self.people.id(parts[2]) }
    }

    fn rejecting(mut self, written: &str) -> Self {
        let fact = self.fact(written);
        self.premises.rejected.push(fact);
        self
    }

    fn closure(&self) -> Closure<'static> {
        reason(Rules::built_in(), &self.premises).unwrap()
    }

    fn holds(&mut self, written: &str) -> bool {
        self.closure().contains(self.fact(written))
    }

    fn suggests(&mut self, written: &str) -> bool {
        self.closure().suggestions().contains(&self.fact(written))
    }
}

#[test]
fn in_laws_follow_in_both_directions() {
    let mut story = Story::new("Ann, wife, Bo; Bo, son, Cy; Di, sister, Bo; Cy, father, Di");
    for fact in
        ["Ann, daughter-in-law, Cy", "Cy, father-in-law, Ann", "Di, sister-in-law, Ann", "Bo, husband, Ann"]
    {
        assert!(story.holds(fact), "{fact}");
    }
}

#[test]
fn sex_comes_from_roles_or_statements_and_is_never_guessed() {
    let mut story = Story::new("Ann, wife, Bo; Cy, child, Bo");
    assert!(story.holds("Bo, parent, Cy"));
    assert!(!story.holds("Bo, father, Cy"));
    assert!(!story.holds("Bo, husband, Ann"));
    story.premises.sexes.push((story.people.id("Bo"), Sex::Male));
    assert!(story.holds("Bo, father, Cy"));
}

#[test]
fn a_usual_rule_only_suggests_until_it_is_assumed() {
    let mut story = Story::new("Ann, sister, Bo; Bo, brother, Cy; Cy, mother, Di");
    assert!(story.suggests("Ann, sister, Cy"));
    assert!(!story.holds("Ann, sister, Cy"));
    assert!(!story.holds("Ann, aunt, Di"));
    story.premises.assume_usual = true;
    assert!(story.holds("Ann, aunt, Di"));
    assert!(story.closure().suggestions().is_empty());
}

#[test]
fn a_known_mother_makes_the_fathers_wife_a_step_mother() {
    let mut story = Story::new("Ann, mother, Cy; Bo, father, Cy; Di, wife, Bo");
    story.premises.assume_usual = true;
    assert!(story.holds("Di, step-mother, Cy"));
    assert!(!story.holds("Di, mother, Cy"));
    assert_eq!(story.closure().conflicts(), []);
}

#[test]
fn a_rejection_blocks_the_fact_its_inverse_and_what_would_rest_on_it() {
    let facts = "Ann, parent, Bo; Ann, parent, Cy; Bo, parent, Di";
    assert!(Story::new(facts).holds("Cy, uncle or aunt, Di"));
    let mut story = Story::new(facts).rejecting("Bo, sibling, Cy");
    for fact in ["Bo, sibling, Cy", "Cy, sibling, Bo", "Cy, uncle or aunt, Di"] {
        assert!(!story.holds(fact), "{fact}");
        assert!(!story.suggests(fact), "{fact}");
    }
    assert!(story.holds("Ann, grandparent, Di"));
}

#[test]
fn what_cannot_be_true_is_a_conflict() {
    for facts in [
        "Ann, mother, Bo; Bo, father, Ann",
        "Ann, mother, Bo; Ann, daughter, Bo",
        "Ann, parent, Ann",
        "Al, biological father, Cy; Bo, biological father, Cy",
        "Al, father, Cy; Bo, father, Cy",
        "Al, father, Cy; Al, mother, Cy",
        "Al, father, Cy; Al, mother, Di",
        "Al, elder brother, Bo; Bo, elder brother, Al",
        "Al, younger brother, Bo; Bo, younger sister, Al",
        "Al, elder brother, Bo; Bo, elder brother, Cy; Cy, elder sister, Al",
    ] {
        assert_ne!(Story::new(facts).closure().conflicts(), [], "{facts}");
    }
}

#[test]
fn what_is_rare_is_only_a_warning() {
    for facts in [
        "Ann, wife, Bo; Cy, wife, Bo",
        "Ann, cousin, Bo; Ann, wife, Bo",
        "Al, uncle, Bea; Al, husband, Bea",
        "Al, biological father, Cy; Bo, adoptive father, Cy; Di, mother, Cy",
        "Al, father, Bo; Bo, older than, Al",
    ] {
        let closure = Story::new(facts).closure();
        assert!(closure.conflicts().is_empty(), "{facts}");
        assert!(!closure.warnings().is_empty(), "{facts}");
    }
}

#[test]
fn two_names_for_one_father_are_no_conflict() {
    let mut story = Story::new("Al, father, Cy; Mr Ash, father, Cy; Al, same person, Mr Ash");
    assert_eq!(story.closure().conflicts(), []);
    assert!(!story.suggests("Al, spouse, Mr Ash"));
}

#[test]
fn a_loop_of_parents_is_one_dispute_that_names_every_link() {
    for length in [2, 3, 7, 60] {
        let links: Vec<String> = (0..length).map(|n| format!("{n}, parent, {}", (n + 1) % length)).collect();
        let disputes = Story::new(&links.join(";")).closure().disputes();
        assert_eq!(disputes.iter().map(|dispute| dispute.asserted.len()).collect::<Vec<_>>(), [length]);
    }
}

#[test]
fn a_dispute_is_explained_in_the_words_that_were_given() {
    let explained = |facts: &str| {
        let story = Story::new(facts);
        story.closure().disputes()[0].explain(Rules::built_in(), |person| story.people.name(person))
    };
    assert_eq!(
        explained("Al, father, Bo; Bo, mother, Al"),
        "Al is the father of Bo, and Bo is the mother of Al, which cannot both be true."
    );
    let three = explained("Al, father, Bo; Bo, father, Cy; Cy, father, Al");
    assert!(three.contains("and Cy is the father of Al. So "), "{three}");
    let five = explained("A, parent, B; B, parent, C; C, parent, D; D, parent, E; E, parent, A");
    assert!(five.starts_with("By a chain of 5 relations, "), "{five}");
}

#[test]
fn a_proof_reads_from_what_is_given_to_the_fact() {
    let mut story = Story::new("Ann, parent, Bo; Bo, parent, Cy; Ann, wife, Di");
    let steps = story.closure().proof(story.fact("Ann, grandmother, Cy")).unwrap();
    let lines: Vec<String> = steps
        .iter()
        .map(|step| step.explain(Rules::built_in(), |person| story.people.name(person)))
        .collect();
    assert_eq!(
        lines,
        [
            "It is given that Ann is a parent of Bo.",
            "It is given that Bo is a parent of Cy.",
            "Ann is a parent of Bo, and Bo is a parent of Cy, so Ann is a grandparent of Cy.",
            "It is given that Ann is the wife of Di.",
            "Ann is a grandparent of Cy, and Ann is the wife of Di, so Ann is a grandmother of Cy.",
        ]
    );
}

#[test]
fn only_the_most_specific_fact_of_a_pair_is_principal() {
    let mut story = Story::new("Ann, mother, Bo");
    let expected = [story.fact("Ann, mother, Bo"), story.fact("Bo, child, Ann")];
    assert_eq!(story.closure().principal(), expected);
}

#[test]
fn a_closure_past_the_limit_is_refused_and_one_at_it_is_not() {
    let story = Story::new("Al, parent, Bo; Al, parent, Cy");
    let size = story.closure().facts().len();
    assert!(Closure::compute(Rules::built_in(), &story.premises, size).is_ok());
    assert_eq!(Closure::compute(Rules::built_in(), &story.premises, size - 1).err(), Some(TooLarge::Facts));
}
