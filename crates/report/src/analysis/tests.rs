use serde_json::{Value, json};
use tacit_forms::definition::CohortKind;
use tacit_forms::observations::fixture::Fixture;
use tacit_forms::observations::{ObservedCohort, Standing};

use crate::analysis::fixture::Analysed;

const F: &str = "factual";
const D: &str = "deducible";
const W: &str = "wrong";

fn json(fixture: &Fixture) -> Value {
    serde_json::to_value(fixture.results()).unwrap()
}

/// The values of `keys` in each entry of a list.
fn pick(list: &Value, keys: &[&str]) -> Value {
    let values = |entry: &Value| keys.iter().map(|&key| entry[key].clone()).collect::<Value>();
    list.as_array().unwrap().iter().map(values).collect()
}

/// The values of `keys` for the first model and measure under one rule.
fn under(report: &Value, rule: &str, keys: &[&str]) -> Value {
    let found = report["sensitivity"].as_array().unwrap().iter().find(|entry| entry["rule"] == rule).unwrap();
    pick(&json!([found]), keys)[0].clone()
}

#[test]
fn each_grid_row_is_an_item_and_checks_and_excluded_people_are_in_no_agreement_figure() {
    let study = |others: [&str; 2], with_check: bool| {
        let mut fixture = Fixture::new(4);
        fixture.0.raters[2].standing = Standing::FailedChecks;
        fixture.0.raters[2].failed_checks = 1;
        fixture.0.raters[3].standing = Standing::Unfinished;
        for (model, first, second) in [(F, F, F), (D, D, D), (W, D, D), (F, F, D)] {
            fixture.item("classification", ("a", 0), model, &[first, second, others[0], others[1]]);
        }
        if with_check {
            fixture.item("attention", ("a", 0), W, &[W, W, F, W]);
        }
        json(&fixture)
    };
    let report = study([W, W], true);
    assert_eq!(report["results"], study(["", ""], false)["results"]);
    let keys = ["measure", "items", "raters", "ties", "compared", "mha"];
    assert_eq!(pick(&report["results"], &keys), json!([["classification", 4, 2, 1, 3, 2.0 / 3.0]]));
    assert_eq!(pick(&report["checks"], &["answered", "failed"]), json!([[4, 1]]));
    let exceptions = pick(&report["participants"]["exceptions"], &["participant", "standing"]);
    assert_eq!(exceptions, json!([["p2", "failed_checks"], ["p3", "unfinished"]]));
    assert_eq!(under(&report, "no_failed_check", &["raters"]), json!([2]));
    assert_eq!(under(&report, "one_failed_check", &["raters"]), json!([3]));
    assert_eq!(under(&report, "all_started", &["raters", "compared", "mha"]), json!([4, 1, 0.0]));
}

#[test]
fn no_question_goes_missing_even_if_the_plan_does_not_know_it_or_nobody_answered() {
    let mut fixture = Fixture::new(2);
    fixture
        .item("classification", ("a", 0), F, &[])
        .item("mood", ("a", 0), "calm", &["calm", "calm"])
        .item("mood", ("a", 1), "calm", &["elated", "elated"])
        .item("age", ("", 0), "", &["old", "old"])
        .item("feedback", ("", 0), "", &["Too long"])
        .item("practice", ("", 0), "", &[F]);
    let report = json(&fixture);
    let expected = json!([
        ["classification", "choice", 1, 0],
        ["practice", "ignored", 0, 1],
        ["age", "background", 0, 2],
        ["feedback", "text", 0, 1],
        ["mood", "choice", 0, 4],
    ]);
    assert_eq!(pick(&report["questions"], &["measure", "kind", "unanswered_items", "answers"]), expected);
    assert_eq!(
        pick(&report["results"], &["measure", "mha"]),
        json!([["classification", null], ["mood", 0.5]])
    );
    assert_eq!(report["results"][0]["undefined"]["mha"], "no item has both a model label and a consensus");
    assert_eq!(
        pick(&report["participants"]["background"], &["answer", "count"]),
        json!([["young", 0], ["old", 2]])
    );
    let warnings = report["warnings"].to_string();
    assert!(warnings.contains("does not mention “mood”"));
    assert!(warnings.contains("Triplet classification (1 of 1)"));
}

#[test]
fn a_review_agrees_only_above_an_even_split_and_has_no_kappa() {
    let mut fixture = Fixture::new(4);
    fixture
        .item("discard", ("a", 0), "fully", &["fully", "somewhat", "somewhat", "somewhat"])
        .item("discard", ("a", 1), "fully", &["fully", "disagree"])
        .item("removal", ("a", 0), "keep", &["keep", "keep", "keep", "remove"])
        .item("removal", ("a", 0), "keep", &["keep", "keep", "remove", "remove"]);
    let report = json(&fixture);
    let keys = ["mha", "cohen_kappa", "polarity", "polarity_share", "removal_rate", "removal_share"];
    let expected = json!([[0.5, null, 0.125, 0.5625, null, null], [0.5, null, null, null, 0.5, 0.375]]);
    assert_eq!(pick(&report["results"], &keys), expected);
    assert_eq!(pick(&report["results"], &["ties", "even_splits", "compared"]), json!([[0, 1, 2], [0, 1, 2]]));
    assert_eq!(report["results"][0]["undefined"]["cohen_kappa"], "the model's side is constant");
    assert_eq!(under(&report, "ties_left_out", &["compared", "mha"]), json!([1, 1.0]));
    assert_eq!(under(&report, "ties_for_model", &["compared", "mha"]), json!([2, 1.0]));
}

#[test]
fn a_tie_goes_to_the_model_only_if_its_answer_is_among_those_tied() {
    let mut fixture = Fixture::new(2);
    for (model, answers) in [(F, [F, F]), (F, [F, F]), (D, [F, D]), (W, [F, D])] {
        fixture.item("classification", ("a", 0), model, &answers);
    }
    let report = json(&fixture);
    let mha =
        ["ties_left_out", "ties_for_model", "ties_against_model"].map(|rule| under(&report, rule, &["mha"]));
    assert_eq!(mha, [json!([1.0]), json!([0.75]), json!([0.5])]);
}

#[test]
fn strictness_is_given_with_and_without_straight_liners() {
    let mut fixture = Fixture::new(3);
    for (context, honest) in [F, D, F, D, F].into_iter().enumerate() {
        fixture.item("classification", ("a", context), honest, &[W, W, honest]);
    }
    let report = json(&fixture);
    assert_eq!(report["participants"]["cohorts"][0]["straight_liners"], 2);
    assert_eq!(report["results"][0]["consensus_strict_rate"], 1.0);
    assert_eq!(under(&report, "no_straight_liners", &["raters", "consensus_strict_rate"]), json!([1, 0.0]));
}

#[test]
fn results_are_broken_down_by_cohort_and_by_tag() {
    let mut fixture = Fixture::new(3);
    fixture.0.cohorts.push(ObservedCohort {
        name: "paid".into(),
        kind: CohortKind::People,
        exclude_after: None,
        adaptive: None,
        panel: None,
        recruitment: Default::default(),
    });
    fixture.0.raters[2].cohort = 1;
    for (number, context) in fixture.0.contexts.iter_mut().enumerate() {
        let dataset = if number == 0 { "news" } else { "tales" };
        context.tags = [("dataset".into(), dataset.into()), ("row".into(), number.to_string())].into();
    }
    fixture.item("classification", ("a", 0), F, &[F, F, D]).item("classification", ("a", 1), F, &[D, D, D]);
    let expected = json!([
        ["cohort", "open", 0.5],
        ["cohort", "paid", 0.0],
        ["dataset", "news", 1.0],
        ["dataset", "tales", 0.0]
    ]);
    assert_eq!(pick(&json(&fixture)["breakdowns"], &["by", "group", "mha"]), expected);
}

#[test]
fn sources_are_paired_on_their_contexts_and_told_apart_only_if_they_differ() {
    let report = json(&Fixture::classified(5, 0, [0.9, 0.0]));
    let difference = &report["differences"][0];
    let results = &report["results"];
    assert_eq!(pick(&report["differences"], &["paired_by", "shared"]), json!([["contexts", 40]]));
    assert_eq!(
        difference["mha_difference"],
        results[0]["mha"].as_f64().unwrap() - results[1]["mha"].as_f64().unwrap()
    );
    let findings = report["findings"].to_string();
    for claim in ["The data put a ahead of b", "That beats always answering", "do not show that this beats"] {
        assert!(findings.contains(claim), "{findings}");
    }
    assert!(!report["warnings"].to_string().contains("Small sample"));
    assert!(
        json(&Fixture::classified(5, 0, [0.7, 0.7]))["findings"]
            .to_string()
            .contains("do not tell a and b apart")
    );
}

#[test]
fn harsh_respondents_form_their_own_cluster_and_each_model_lands_by_its_like() {
    let report = json(&Fixture::classified(16, 4, [0.8, 0.8]));
    let found = &report["clusters"][0];
    assert_eq!(pick(&found["clusters"], &["size"]), json!([[12], [4]]));
    assert!(found["clusters"][1]["profile"][2].as_f64().unwrap() > 0.8);
    assert_eq!(pick(&found["models"], &["source", "nearest_cluster"]), json!([["a", 1], ["b", 1]]));
    for rater in report["rater_reliability"].as_array().unwrap() {
        let is_harsh = ["p0", "p1", "p2", "p3"].contains(&rater["rater"].as_str().unwrap());
        assert_eq!(rater["reliability"].as_f64().unwrap() < 0.5, is_harsh, "{rater}");
    }
}

#[test]
fn additions_are_counted_once_each_and_matched_to_discarded_triplets() {
    let mut fixture = Fixture::new(3);
    let extraction = json!({"id": "c0", "text": "Text 0.", "triplets": [
        {"id": 1, "triplet": ["Ana", "owns", "cat"], "status": "explicit"},
        {"id": 2, "triplet": ["Ana", "wants", "rest"], "status": "validated", "inference": "intent"},
        {"id": 3, "triplet": ["Ana", "livesIn", "Rome"], "status": "discarded", "reason": "", "correction": "none_possible"},
    ]});
    fixture.0.runs[0].contexts.push(serde_json::from_value(extraction).unwrap());
    fixture.item(
        "additions",
        ("a", 0),
        "",
        &["(ana, lives in, rome)\n(cat, is, old)", "Cat, is, OLD", "no idea"],
    );
    let outputs = &json(&fixture)["outputs"];
    let keys =
        ["triplets_median", "additions_median", "unreadable_additions", "additions_matching_discarded"];
    assert_eq!(pick(outputs, &keys), json!([[2.0, 2.0, 1, 0.5]]));
    assert_eq!(outputs[0]["inferences"]["intent"], 1);
}

#[test]
fn the_clearest_rejection_of_the_model_is_listed_first() {
    let mut fixture = Fixture::new(4);
    for answers in [&[W][..], &[F, F], &[D, D, D, D], &[D, D, F]] {
        fixture.item("classification", ("a", 0), F, answers);
    }
    assert_eq!(pick(&json(&fixture)["disagreements"], &["item"]), json!([["i2"], ["i0"], ["i3"]]));
}

#[test]
fn a_small_study_that_loses_to_a_constant_answer_is_warned_of_both() {
    let mut fixture = Fixture::new(3);
    for (context, model) in [F, D, D].into_iter().enumerate() {
        fixture.item("classification", ("a", context), model, &[F, F, F]);
    }
    fixture.item("attention", ("a", 0), W, &[W, W, W]);
    let report = json(&fixture);
    let warnings = report["warnings"].to_string();
    assert!(warnings.contains("3 contexts"), "{warnings}");
    assert!(warnings.contains("would score higher"), "{warnings}");
    let methods = report["methods"].as_str().unwrap();
    for stated in
        ["model mock:a, prompt set", "200 resamples of contexts", "seed 0", "at least 1 attention check"]
    {
        assert!(methods.contains(stated), "{methods}");
    }
}

#[test]
fn the_warnings_cover_breakdowns_that_are_thinner_than_the_whole() {
    let mut fixture = Fixture::new(1);
    for context in 0..40 {
        let dataset = if context < 3 { "news" } else { "tales" };
        fixture.0.contexts[context].tags = [("dataset".into(), dataset.into())].into();
        fixture.item("classification", ("a", context), if context < 20 { F } else { D }, &[F]);
    }
    let report = json(&fixture);
    let warnings = report["warnings"].to_string();
    for words in ["breakdowns rest on as few as 3 contexts", "There is one rater"] {
        assert!(warnings.contains(words), "{warnings}");
    }
    assert_eq!(report["findings"][0], "The results rest on the answers of 1 participant.");
}
