use serde_json::{Value, json};
use tacit_forms::observations::fixture::Fixture;

use super::*;
use crate::analysis::fixture::Analysed;
use crate::render;

/// Context, the model's label, the two votes, and the probabilities of entailment and neutral.
const ITEMS: [(usize, &str, [&str; 2], f64, f64); 7] = [
    (0, "factual", ["factual", "factual"], 0.9, 0.1),
    (0, "factual", ["factual", "factual"], 0.7, 0.2),
    (1, "deducible", ["factual", "factual"], 0.2, 0.7),
    (1, "wrong", ["deducible", "deducible"], 0.4, 0.3),
    (2, "deducible", ["wrong", "wrong"], 0.1, 0.1),
    (2, "wrong", ["wrong", "wrong"], 0.3, 0.6),
    (3, "wrong", ["factual", "wrong"], 0.5, 0.5),
];

/// With scripted scores for [`ITEMS`], and one more item that has none.
fn fixture() -> Fixture {
    let mut fixture = Fixture::new(2);
    for (context, model, votes, ..) in ITEMS {
        fixture.item("classification", ("a", context), model, &votes);
    }
    fixture.item("classification", ("a", 3), "factual", &["factual", "factual"]);
    for (number, item) in fixture.0.items.iter_mut().enumerate() {
        item.text = format!("(Ana, countsTo, {number})");
    }
    let scores = ITEMS.iter().enumerate().map(|(number, &(context, _, _, entailment, neutral))| {
        let pair =
            Pair { premise: format!("Text {context}."), hypothesis: format!("Ana counts to {number}") };
        (
            pair,
            Score { entailment, neutral, contradiction: 1.0 - entailment - neutral, truncated: number == 0 },
        )
    });
    fixture.0.entailment.insert("scripted/nli".into(), scores.collect());
    fixture
}

fn probe(fixture: &Fixture) -> Value {
    serde_json::to_value(fixture.results()).unwrap()["probes"][0].take()
}

#[test]
fn the_three_checks_average_the_scores_under_each_label() {
    // The tied item has no consensus, and its even split between two outcomes is not an entailment.
    let expected = [
        ("by_consensus", "factual", 3, [1.8 / 3.0, 1.0 / 3.0, 0.2 / 3.0, 2.0 / 3.0]),
        ("by_consensus", "deducible", 1, [0.4, 0.3, 0.3, 1.0]),
        ("by_consensus", "wrong", 2, [0.2, 0.35, 0.45, 0.0]),
        ("by_model", "factual", 2, [0.8, 0.15, 0.05, 1.0]),
        ("by_model", "deducible", 2, [0.15, 0.4, 0.45, 0.0]),
        ("by_model", "wrong", 3, [1.2 / 3.0, 1.4 / 3.0, 0.4 / 3.0, 1.0 / 3.0]),
        ("disagreement", "A", 1, [0.4, 0.3, 0.3, 1.0]),
        ("disagreement", "B", 1, [0.1, 0.1, 0.8, 0.0]),
    ];
    let probe = probe(&fixture());
    assert_eq!(json!([probe["unscored"], probe["truncated"]]), json!([1, 1]));
    let rows = probe["checks"].as_array().unwrap();
    assert_eq!(rows.len(), expected.len());
    for (row, (check, label, items, means)) in rows.iter().zip(expected) {
        assert_eq!(json!([row["check"], row["label"], row["items"]]), json!([check, label, items]));
        let keys = ["mean_entailment", "mean_neutral", "mean_contradiction", "entail_rate"];
        for (key, mean) in keys.into_iter().zip(means) {
            assert!((row[key].as_f64().unwrap() - mean).abs() < 1e-12, "{key} of {row}");
        }
    }
}

#[test]
fn intervals_resample_contexts_and_not_items() {
    let rows = &probe(&fixture())["checks"];
    // One context has the mean 0.8 and the other 0.2. Two so far apart tell next to nothing, whatever their items.
    let [low, high] = [0, 1].map(|end| rows[0]["intervals"]["mean_entailment"][end].as_f64().unwrap());
    assert!((0.0..0.05).contains(&low), "{low}");
    assert!((0.95..=1.0).contains(&high), "{high}");
    assert_eq!(json!([rows[3]["items"], rows[3]["contexts"], rows[3]["intervals"]]), json!([2, 1, {}]));
}

#[test]
fn a_tag_divides_each_check() {
    let mut fixture = fixture();
    for (number, context) in fixture.0.contexts.iter_mut().enumerate() {
        let dataset = if number == 1 { "second" } else { "rest" };
        context.tags.insert("dataset".into(), dataset.into());
    }
    let probe = probe(&fixture);
    let second = probe["checks"].as_array().unwrap().iter().filter(|row| row["group"] == "second");
    let second: Vec<Value> = second.map(|row| json!([row["label"], row["mean_entailment"]])).collect();
    let expected =
        json!([["factual", 0.2], ["deducible", 0.4], ["deducible", 0.2], ["wrong", 0.4], ["A", 0.4]]);
    assert_eq!(json!(second), expected);
}

#[test]
fn the_report_names_the_model_and_what_is_missing_or_else_says_how_to_get_scores() {
    let mut fixture = fixture();
    let results = fixture.results();
    assert!(results.prose.methods.contains("inference with scripted/nli."));
    let page = render::html(&results).unwrap();
    for expected in
        ["A: wrong to the model only", "1 triplet without a score", "1 triplet cut", "deberta-large-mnli"]
    {
        assert!(page.contains(expected), "{expected}");
    }

    fixture.0.entailment.clear();
    let results = fixture.results();
    assert!(!results.prose.methods.contains("language inference"));
    assert!(render::html(&results).unwrap().contains("tacit probe test"));
}
