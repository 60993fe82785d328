use serde_json::{Value, json};
use tacit_base::seeded::Seeded;
use tacit_forms::definition::{CohortKind, SourceKind};
use tacit_forms::observations::Standing;
use tacit_forms::plan::AnalysisPlan;

use super::{FigureSubject, Finding, Tipping, TippingOutcome};
use crate::analysis::fixture::{Analysed, Fixture};
use crate::analysis::{Metric, Results, analyse};
use crate::render;

const LABELS: [&str; 3] = ["factual", "deducible", "wrong"];

fn tipping<'a>(results: &'a Results, model: &str, finding: Finding) -> &'a Tipping {
    let all = &results.study.as_ref().unwrap().tipping;
    all.iter().find(|it| it.source == model && it.finding == finding).unwrap()
}

fn to_json(results: &Results) -> Value {
    serde_json::to_value(results).unwrap()
}

/// Scores from 1 to 5 for the texts of two systems, with a judge for each of `skills`. In each of eight panels of five,
/// the first `copiers` give the first judge's score, and are flagged.
fn scored(rows: usize, skills: &[f64], copiers: usize) -> Fixture {
    const STEPS: [&str; 5] = ["1", "2", "3", "4", "5"];
    let (mut fixture, mut random) = (Fixture::new(40), Seeded::new(1, "scored"));
    fixture.0.sources.truncate(1);
    fixture.0.sources[0].kind = SourceKind::Table;
    fixture.0.runs.clear();
    fixture.0.scales.insert("quality".into(), STEPS.map(str::to_owned).into());
    for (number, rater) in fixture.0.raters.iter_mut().enumerate() {
        rater.is_flagged = number % 5 < copiers;
    }

    for row in 0..rows {
        let truth = row % 2 + random.below(4);
        let mut answer = |skill: f64| STEPS[if random.chance(skill) { truth } else { random.below(5) }];
        let judges: Vec<&str> = skills.iter().map(|&skill| answer(skill)).collect();
        let mut votes = vec![""; row / 2 % 8 * 5];
        votes.extend((0..5).map(|rater| if rater < copiers { judges[0] } else { answer(0.7) }));
        fixture.item("quality", ("a", 0), "", &votes);

        let item = &mut fixture.0.items[row];
        item.context = None;
        item.tags =
            (0..).zip(judges).map(|(judge, score)| (format!("label_j{judge}"), score.into())).collect();
        item.tags.insert(tacit_items::item_table::SYSTEM_TAGS[0].into(), ["old", "new"][row % 2].into());
    }
    fixture
}

fn on_scale(fixture: &Fixture, scale: &str) -> Results {
    let plan = format!(
        "format = 1\nresamples = 200\n[[measures]]\nname = 'quality'\ntitle = 'Quality'\nscale = '{scale}'\nstatistics = ['ceiling']"
    );
    analyse(&fixture.0, &AnalysisPlan::parse("plan", &plan).unwrap())
}

#[test]
fn with_one_vote_an_item_the_share_is_as_worked_out_by_hand() {
    // The model matches 240 of 400 votes. A label that it never gives has the other 160, so the
    // margin is 0 once 80 matches are gone: a fifth of the votes.
    let mut fixture = Fixture::new(8);
    for item in 0..400 {
        let (model, vote) = match item % 5 {
            0 | 1 => ("factual", "factual"),
            2 => ("deducible", "deducible"),
            _ => ("factual", "wrong"),
        };
        let mut votes = [""; 8];
        votes[item % 8] = vote;
        fixture.item("classification", ("a", item % 40), model, &votes);
        fixture.0.items[item].context = None;
    }
    let results = fixture.results();
    let found = tipping(&results, "a", Finding::BeatsBaseline);
    assert!((found.margin - 0.2).abs() < 1e-9);
    assert!(matches!(found.share_to_zero, Some(0.2 | 0.21)), "{found:?}");
    assert!(found.share.unwrap() < 0.2);

    let sentence =
        format!("If {:.0}% of the votes on “Triplet classification”", found.share.unwrap() * 100.0);
    assert!(results.prose.findings.iter().any(|it| it.contains(&sentence)), "{:?}", results.prose);
}

#[test]
fn a_lead_that_copies_made_is_gone_at_about_their_share() {
    // Two judges are equally good, and one person in five copies the first.
    let fixture = scored(1500, &[0.5, 0.5], 1);
    let results = on_scale(&fixture, "ordinal");
    let lead = tipping(&results, "j0", Finding::AheadOfRunnerUp);
    assert_eq!(lead.runner_up.as_deref(), Some("j1"));
    assert!((0.15..0.32).contains(&lead.share_to_zero.unwrap()), "{lead:?}");
    assert_eq!(to_json(&results)["tipping"], to_json(&on_scale(&fixture, "ordinal"))["tipping"]);
}

#[test]
fn a_finding_that_is_not_made_or_cannot_be_tested_has_no_share() {
    let mut fixture = Fixture::classified(9, 0, [0.9, 0.0]);
    let results = fixture.results();
    assert_eq!(tipping(&results, "b", Finding::BeatsBaseline).outcome, TippingOutcome::NotFound);
    assert_eq!(tipping(&results, "b", Finding::NotBelowCeiling).outcome, TippingOutcome::NotFound);

    let mut metric = scored(100, &[0.9], 0);
    for item in &mut metric.0.items {
        let score = item.tags.remove("label_j0").unwrap();
        item.tags.insert("score_metric".into(), format!("0.{score}"));
    }
    assert_eq!(
        tipping(&on_scale(&metric, "ordinal"), "metric", Finding::Correlates).outcome,
        TippingOutcome::OwnScale
    );

    let plan = AnalysisPlan::parse("plan", "format = 1\nresamples = 0").unwrap();
    assert_eq!(
        tipping(&analyse(&fixture.0, &plan), "a", Finding::BeatsBaseline).outcome,
        TippingOutcome::NoInterval
    );

    fixture.0.cohorts[0].kind = CohortKind::Model;
    assert_eq!(to_json(&fixture.results())["tipping"], json!([]));
}

#[test]
fn flags_exclude_nobody_and_the_figure_without_them_is_that_of_excluding_them() {
    let flagged = on_scale(&scored(300, &[0.2, 0.6], 3), "ordinal");
    let mut fixture = scored(300, &[0.2, 0.6], 3);
    for rater in fixture.0.raters.iter_mut().filter(|rater| rater.is_flagged) {
        rater.standing = Standing::FailedChecks;
    }
    let excluded = on_scale(&fixture, "ordinal");

    let study = flagged.study.as_ref().unwrap();
    assert_eq!(study.participants.cohorts[0].included, 40);
    assert_eq!(study.participants.cohorts[0].flagged, 24);

    let figures = &study.without_flagged.figures;
    assert_eq!(
        figures[0].without_flagged,
        excluded.assessments[0].models[0].estimates.value(Metric::Spearman)
    );
    let system = figures.iter().find(|it| it.subject == FigureSubject::System && it.name == "new").unwrap();
    assert_eq!(system.without_flagged, excluded.systems[0].ranked.0[0].1.estimates.value(Metric::MeanScore));

    assert!(study.without_flagged.findings_lost.contains(&"j0 is ahead of j1".to_owned()));
    assert!(flagged.prose.caveats.iter().any(|it| it.contains("j1 comes before j0")), "{:?}", flagged.prose);
    assert_eq!(to_json(&excluded)["without_flagged"]["figures"], json!([]));
}

#[test]
fn flagged_people_who_answer_like_the_rest_raise_no_warning() {
    let mut fixture = Fixture::classified(12, 0, [0.7, 0.3]);
    fixture.0.raters[..2].iter_mut().for_each(|rater| rater.is_flagged = true);
    let results = fixture.results();
    assert!(results.prose.warnings.iter().all(|it| !it.contains("flagged")), "{:?}", results.prose.warnings);
    assert!(render::html(&results).unwrap().contains("With and without flagged people"));
}

#[test]
fn the_page_says_when_nothing_was_counted_or_everyone_is_flagged() {
    let mut fixture = Fixture::new(2);
    fixture.item("classification", ("a", 0), "wrong", &LABELS[1..]);
    fixture.item("classification", ("a", 1), "wrong", &["wrong", "wrong"]);
    assert!(render::html(&fixture.results()).unwrap().contains("therefore tells nothing"));

    fixture.0.raters.iter_mut().for_each(|rater| rater.is_flagged = true);
    let results = fixture.results();
    assert!(results.prose.warnings.iter().any(|it| it.starts_with("Every included participant is flagged")));
    assert!(!render::html(&results).unwrap().contains("therefore tells nothing"));
}
