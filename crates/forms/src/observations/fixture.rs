//! Made-up studies for tests.
#![allow(clippy::unwrap_used)]

use tacit_base::seeded::Seeded;
use tacit_items::extraction::{Context, Run};

use crate::compose::ItemSource;
use crate::definition::CohortKind;
use crate::observations::{Item, Observations, ObservedCohort, Rater, Rating, Standing};

pub struct Fixture(pub Observations);

const SCALES: [(&str, &[&str]); 6] = [
    ("classification", &["factual", "deducible", "wrong"]),
    ("attention", &["factual", "deducible", "wrong"]),
    ("discard", &["fully", "somewhat", "disagree"]),
    ("removal", &["keep", "remove"]),
    ("age", &["young", "old"]),
    ("mood", &["calm", "tense"]),
];

impl Fixture {
    /// Included participants in one cohort, the sources "a" and "b", and 40 contexts.
    pub fn new(raters: usize) -> Self {
        let run = |name: &str| Run {
            model_use: Default::default(),
            format: 1,
            name: name.into(),
            model: format!("mock:{name}"),
            example: false,
            prompts: [("entities".into(), "abc".into())].into(),
            contexts: Vec::new(),
        };
        let context =
            |number| Context { id: format!("c{number}"), text: format!("Text {number}."), tags: [].into() };
        let rater = |number| Rater {
            pseudonym: format!("p{number}"),
            cohort: 0,
            standing: Standing::Included,
            failed_checks: 0,
            is_activity_counted: false,
            is_flagged: false,
            seconds: Some(600.0),
        };
        let codes = |codes: &[&str]| codes.iter().map(|&code| code.to_owned()).collect();
        Self(Observations {
            study: "test".into(),
            title: "A test".into(),
            sources: ["a", "b"].map(|name| ItemSource::from(run(name)).provenance).into(),
            runs: vec![run("a"), run("b")],
            cohorts: vec![ObservedCohort {
                name: "open".into(),
                kind: CohortKind::People,
                exclude_after: Some(1),
                adaptive: None,
                panel: None,
                recruitment: Default::default(),
            }],
            scales: SCALES.iter().map(|&(measure, scale)| (measure.into(), codes(scale))).collect(),
            contexts: (0..40).map(context).collect(),
            raters: (0..raters).map(rater).collect(),
            ..Observations::default()
        })
    }

    /// An item, with the answer of each rater in turn; "" where they gave none.
    pub fn item(
        &mut self,
        measure: &str,
        (source, context): (&str, usize),
        model: &str,
        answers: &[&str],
    ) -> &mut Self {
        let item = self.0.items.len() as u32;
        self.0.items.push(Item {
            id: format!("i{item}"),
            measure: measure.into(),
            source: source.into(),
            context: Some(context).filter(|_| !source.is_empty()),
            statements: Vec::new(),
            text: format!("item {item}"),
            model_answer: Some(model.to_owned()).filter(|model| !model.is_empty()),
            tags: [].into(),
        });
        let given = answers.iter().zip(0..).filter(|(answer, _)| !answer.is_empty());
        self.0.ratings.extend(given.map(|(&answer, rater)| Rating { item, rater, value: answer.into() }));
        self
    }

    /// Three classifications in each context for each source, right as often as its skill says. The
    /// first `harsh` raters answer "wrong" most of the time.
    pub fn classified(raters: usize, harsh: usize, skills: [f64; 2]) -> Self {
        let (mut fixture, mut random) = (Self::new(raters), Seeded::new(1, "fixture"));
        let codes = SCALES[0].1;
        for (source, skill) in ["a", "b"].into_iter().zip(skills) {
            for item in 0..120 {
                let mut answer = |usual: usize, how_often| {
                    codes[if random.chance(how_often) { usual } else { random.below(3) }]
                };
                let answers: Vec<&str> =
                    (0..raters).map(|rater| answer(if rater < harsh { 2 } else { item % 3 }, 0.8)).collect();
                fixture.item("classification", (source, item / 3), answer(item % 3, skill), &answers);
            }
        }
        fixture
    }
}
