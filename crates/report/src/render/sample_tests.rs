//! The report of a sampled study.

use tacit_base::seeded::Seeded;
use tacit_forms::definition::{SampleSettings, SourceKind};
use tacit_forms::observations::population::{CodedColumn, ModelColumn, Population};
use tacit_forms::observations::{ObservedSample, Standing};

use crate::analysis::Metric;
use crate::analysis::fixture::{Analysed, Fixture};
use crate::render;

const LABELS: [&str; 3] = ["factual", "deducible", "wrong"];
const RATERS: usize = 8;

/// Of 2,000 rows, 400 are drawn and the first `rated` have votes. Every tenth has three, which are never all alike.
fn sampled(rated: usize) -> Fixture {
    let mut random = Seeded::new(1, "sample");
    let own: Vec<usize> = (0..2000).map(|_| random.below(3)).collect();
    let judge: Vec<&str> = own.iter().map(|&own| LABELS[if random.chance(0.1) { 2 } else { own }]).collect();

    let mut fixture = Fixture::new(RATERS);
    fixture.0.sources.truncate(1);
    fixture.0.sources[0].kind = SourceKind::Table;
    fixture.0.runs.clear();
    for row in 0..400 {
        let mut answers = [""; RATERS];
        let votes = if row >= rated {
            0
        } else if row % 10 == 0 {
            3
        } else {
            1
        };
        (0..votes).for_each(|vote| answers[(row / 10 + vote) % RATERS] = LABELS[(own[row] + vote / 2) % 3]);
        fixture.item("classification", ("a", 0), "", &answers);
        let item = &mut fixture.0.items[row];
        (item.context, item.tags) = (None, [("label_judge".into(), judge[row].into())].into());
    }

    let answers = CodedColumn::new("judge", judge.iter().map(Some));
    let population = Population {
        ids: (0..2000).map(|row| format!("i{row}")).collect(),
        contexts: (0..2000).collect(),
        tags: vec![CodedColumn::new("tag_topic", (0..2000).map(|row| Some(["news", "sport"][row % 2])))],
        models: vec![ModelColumn { measure: "classification".into(), has_scores: false, answers }],
    };
    let settings = SampleSettings { width: Some(0.1), strata: "topic".into(), ..SampleSettings::default() };
    fixture.0.sample = Some(ObservedSample { settings, population, has_imports: false });
    fixture
}

#[test]
fn the_report_leads_with_the_estimate_and_takes_single_votes_as_the_design() {
    let results = sampled(300).results();
    let prose = &results.prose;
    assert_eq!(prose.heading, "What people would say of all 2,000 items");
    assert!(prose.summary[1].contains("judgments, depending on the label"), "{prose:?}");
    assert_eq!(prose.caveats, [""; 0]);
    for alarm in ["no answer from", "fewer than 3 votes", "did not draw"] {
        assert!(prose.warnings.iter().all(|warning| !warning.contains(alarm)), "{prose:?}");
    }
    assert!(prose.findings.iter().any(|it| it.contains("mostly against one person's answer")), "{prose:?}");
    for part in ["within each value of “topic”", "was wider than 0.1", "regression estimates"] {
        assert!(prose.methods.contains(part), "{}", prose.methods);
    }

    let majority = results.assessments[0].people.value(Metric::MajorityAgreement).unwrap();
    assert!((majority - 2.0 / 3.0).abs() < 1e-9);
    let json = serde_json::to_value(&results).unwrap();
    assert_eq!(json["estimates"][0]["tags"]["topic"]["news"]["rated_rows"], 150);
    assert!(render::html(&results).unwrap().contains("judge alone"));
    assert!(render::summary(&results).contains("By topic"));
}

#[test]
fn a_sample_without_votes_has_no_estimate_yet() {
    let results = sampled(0).results();
    assert_eq!(results.prose.heading, "No results yet");
    assert!(!render::html(&results).unwrap().contains("n/a"));
}

#[test]
fn the_estimate_without_flagged_people_is_the_one_that_excluding_them_would_give() {
    let (mut flagged, mut excluded) = (sampled(400), sampled(400));
    for rater in 0..3 {
        flagged.0.raters[rater].is_flagged = true;
        excluded.0.raters[rater].standing = Standing::FailedChecks;
    }
    for rating in flagged.0.ratings.iter_mut().filter(|rating| rating.rater < 3) {
        rating.value = "wrong".into();
    }
    let [flagged, excluded] = [flagged, excluded].map(|it| serde_json::to_value(it.results()).unwrap());

    let figure = &flagged["without_flagged"]["figures"][2];
    assert_eq!(figure["name"], "wrong");
    assert_eq!(
        figure["without_flagged"].as_f64().unwrap(),
        excluded["estimates"][0]["shares"]["wrong"]["estimate"]
    );
    assert!(flagged["caveats"].to_string().contains("the share of “wrong” of the whole table goes from"));
}
