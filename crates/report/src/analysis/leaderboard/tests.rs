use serde_json::{Value, json};
use tacit_forms::model_cohort::{ModelAnswer, ModelCohort, OptionPosition, ReplyUsage};
use tacit_forms::observations::fixture::Fixture;

use crate::analysis::fixture::Analysed;

const F: &str = "factual";
const D: &str = "deducible";
const W: &str = "wrong";

/// Five items of two sources. People's consensus is F, F, D, W, and a tie.
fn crowd() -> Fixture {
    let mut fixture = Fixture::new(3);
    let votes = [[F, F, F], [F, F, D], [D, D, D], [W, W, F], [F, D, W]];
    for (context, votes) in votes.iter().enumerate() {
        fixture.item("classification", (["a", "b"][context % 2], context), W, votes);
    }
    fixture
}

/// A list of answers for each sample: "" where the item was not asked, and "?" where it was unparseable.
fn cohort(name: &str, samples: &[&[&str]]) -> ModelCohort {
    let answers = (1..).zip(samples).flat_map(|(sample, codes)| {
        let asked = (0..).zip(*codes).filter(|(_, code)| !code.is_empty());
        asked.map(move |(item, &code)| ModelAnswer {
            item,
            sample,
            code: (code != "?").then(|| code.into()),
            place: None,
        })
    });
    ModelCohort {
        name: name.into(),
        sittings: samples.len(),
        answers: answers.collect(),
        ..ModelCohort::default()
    }
}

fn report(mut fixture: Fixture, cohorts: Vec<ModelCohort>) -> Value {
    fixture.0.model_cohorts = cohorts;
    serde_json::to_value(fixture.results()).unwrap()
}

#[track_caller]
fn assert_near(figures: &Value, expected: &[(&str, f64)]) {
    for (key, value) in expected {
        assert!((figures[key].as_f64().unwrap() - value).abs() < 1e-12, "{key} is {}", figures[key]);
    }
}

#[test]
fn each_item_counts_once_however_many_of_its_answers_are_readable() {
    let report = report(crowd(), vec![cohort("m", &[&[F, F, W, "?", F], &[F, D, W, W, F]])]);
    let entry = &report["leaderboard"]["measures"][0]["ranking"][0];
    assert_eq!(json!([entry["compared"], entry["asked"], entry["unparseable"]]), json!([4, 10, 1]));
    let chance = (1.5 * 2.0 + 0.5 * 1.0 + 2.0 * 1.0) / 16.0;
    assert_near(
        entry,
        &[
            ("mha", 2.5 / 4.0),
            ("constant_baseline", 0.5),
            ("cohen_kappa", (0.625 - chance) / (1.0 - chance)),
            // Eight votes have fellows who do not tie: three on each unanimous item, and the two dissenters.
            ("human_ceiling", 6.0 / 8.0),
            ("model_held_out", (3.0 + 0.5 + 0.0 + 1.0) / 8.0),
            ("self_consistency", 3.0 / 4.0),
            ("unparseable_share", 0.1),
        ],
    );
    assert!(report["warnings"].to_string().contains("Over 5% of the answers of m were unparseable"));
}

#[test]
fn a_model_that_repeats_a_sources_answers_gets_its_figures_and_moves_no_result() {
    let one_source = || {
        let mut fixture = Fixture::classified(5, 0, [0.8, 0.5]);
        fixture.0.items.truncate(120);
        fixture.0.ratings.retain(|rating| rating.item < 120);
        fixture
    };
    let fixture = one_source();
    let codes: Vec<&str> = fixture.0.items.iter().filter_map(|item| item.model_answer.as_deref()).collect();
    let report = report(one_source(), vec![cohort("echo", &[&codes])]);
    assert_eq!(report["results"], serde_json::to_value(fixture.results()).unwrap()["results"]);
    let entry = &report["leaderboard"]["measures"][0]["ranking"][0];
    let source = &report["results"][0];
    for key in ["mha", "constant_baseline", "cohen_kappa", "human_ceiling", "model_held_out", "ceiling_gap"] {
        assert_near(entry, &[(key, source[key].as_f64().unwrap())]);
    }
    assert_eq!(entry["intervals"]["mha"], source["intervals"]["mha"]);
}

#[test]
fn a_difference_is_paired_on_the_items_that_both_answered() {
    let report = report(crowd(), vec![cohort("all", &[&[F, F, W, D]]), cohort("some", &[&["", D, D, W]])]);
    let board = &report["leaderboard"]["measures"][0];
    assert_eq!(json!([board["ranking"][0]["cohort"], board["same_items"]]), json!(["some", false]));
    assert_near(&board["differences"][0], &[("shared", 3.0), ("mha_difference", 1.0 / 3.0)]);
    assert!(report["warnings"].to_string().contains("did not all answer the same items"));
}

#[test]
fn order_bias_is_the_excess_of_first_options_over_chance() {
    let mut shuffled = cohort("m", &[&[F, F, D, W]]);
    for (answer, (position, options)) in shuffled.answers.iter_mut().zip([(0, 3), (0, 3), (2, 3), (0, 2)]) {
        answer.place = Some(OptionPosition { position, options });
    }
    let report = report(crowd(), vec![shuffled]);
    assert_near(&report["leaderboard"]["measures"][0]["ranking"][0], &[("order_bias", (3.0 - 1.5) / 4.0)]);
}

#[test]
fn what_cannot_be_measured_is_null_with_its_reason() {
    let effort = ReplyUsage { calls: 1, unmetered_calls: 1, ..ReplyUsage::default() };
    let unmetered = ModelCohort { cost: Some(0.0), effort, ..cohort("mute", &[&["?"]]) };
    let report = report(crowd(), vec![unmetered, cohort("m", &[&[F, F]])]);
    let models = &report["leaderboard"]["models"];
    let ranking = &report["leaderboard"]["measures"][0]["ranking"];
    for (figures, key, reason) in [
        (&ranking[0], "self_consistency", "two samples"),
        (&ranking[0], "order_bias", "not shuffled"),
        (&ranking[0], "cohen_kappa", "one label"),
        (&ranking[1], "mha", "no item has both"),
        (&models[0], "cost", "tokens"),
        (&models[1], "cost", "no prices"),
    ] {
        assert_eq!(figures.get(key), Some(&serde_json::Value::Null), "{key} in {figures}");
        assert!(figures["undefined"][key].to_string().contains(reason), "{figures}");
    }
}

#[test]
fn a_rating_in_the_middle_of_a_scale_can_agree_and_an_unparseable_check_is_not_passed() {
    let mut fixture = Fixture::new(3);
    fixture.item("discard", ("a", 0), "fully", &["somewhat", "somewhat", "fully"]);
    for context in 0..3 {
        fixture.item("attention", ("a", context), W, &[W, W, W]);
    }
    let report = report(fixture, vec![cohort("m", &[&["somewhat", W, F, "?"]])]);
    assert_near(&report["leaderboard"]["measures"][0]["ranking"][0], &[("mha", 1.0)]);
    assert_near(&report["leaderboard"]["models"][0], &[("checks", 3.0), ("checks_passed", 1.0)]);
}
