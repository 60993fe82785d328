use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use tacit_items::graph::EdgeOrigin;
use tacit_reasoner::Rules;
use tacit_stats::Undefined;

use super::fixture::graph;
use super::*;

fn compared(gold: &str, predicted: &str) -> GraphComparison {
    compare(&graph(gold), &graph(predicted), Rules::built_in()).unwrap()
}

/// Found and correct, for each way of matching.
fn matched(gold: &str, predicted: &str) -> [(usize, usize); 3] {
    let comparison = compared(gold, predicted);
    MatchCriterion::ALL
        .map(|matching| comparison.relations(matching))
        .map(|counts| (counts.found, counts.correct))
}

#[test]
fn a_character_is_found_by_any_name_that_is_theirs_alone() {
    let gold = "Zoë Lane=Zo=Miss Lane; Ida Lane=Miss Lane; Mr. Orr; Uma";
    let comparison = compared(gold, "zoe lane; Zo; Miss Lane; The vicar=Mr Orr; They=Uma=Ida Lane");
    assert_eq!(comparison.characters, MatchCounts { gold: 4, found: 2, predicted: 5, correct: 2 });
    assert_eq!(comparison.missed_characters, ["Ida Lane", "Uma"]);
    assert_eq!(comparison.spurious_characters, ["Miss Lane", "They"]);
}

#[test]
fn a_relation_said_under_two_aliases_or_spellings_counts_once() {
    let comparison = compared("Ann=Nan; Ann/mother/Bo", "Ann/Mother of x/Bo; Nan/mother/Bo");
    assert_eq!(
        comparison.relations(MatchCriterion::Strict),
        MatchCounts { gold: 1, found: 1, predicted: 1, correct: 1 }
    );
}

#[test]
fn each_way_of_matching_forgives_something_else() {
    assert_eq!(matched("Al/father/Bo", "Al/parent/Bo"), [(0, 0), (1, 1), (0, 1)]);
    assert_eq!(matched("Al/parent/Bo", "Al/father/Bo"), [(0, 0), (1, 1), (1, 0)]);
    assert_eq!(matched("Al/parent/Bo", "Bo/child/Al"), [(0, 0), (0, 0), (1, 1)]);
    assert_eq!(matched("Al/father/Bo", "Al/mother/Bo; Bo/father/Al"), [(0, 0); 3]);
    assert_eq!(matched("Al/wife/Bo; Bo/child/Cy", "Al/daughter-in-law/Cy"), [(0, 0), (0, 0), (0, 1)]);
}

#[test]
fn a_relation_that_the_rules_lack_matches_only_itself() {
    let gold = "Al/Bell-ringer/Bo";
    let predicted = "Al/bell ringer/Bo; Al/tuner/Bo";
    assert_eq!(matched(gold, predicted), [(1, 1); 3]);
    assert!(compared(gold, predicted).unknown_relations.contains("tuner"));
}

#[test]
fn suggested_and_rejected_edges_are_not_predictions() {
    let gold = graph("Al/friend/Bo");
    let mut predicted = graph("Al/friend/Bo; Al/rival/Bo");
    predicted.relations[0].origin = EdgeOrigin::Suggested;
    predicted.relations[1].origin = EdgeOrigin::Rejected;
    let counts = compare(&gold, &predicted, Rules::built_in()).unwrap().relations(MatchCriterion::Strict);
    assert_eq!(
        (counts.precision(), counts.recall(), counts.f1()),
        (Err(Undefined::NothingPredicted), Ok(0.0), Ok(0.0))
    );
    assert_eq!(MatchCounts::default().f1(), Err(Undefined::NothingToFind));
}

fn facts() -> impl Strategy<Value = Vec<String>> {
    let relation = select(&["father", "parent", "child", "sister", "sibling", "friend", "tuner"][..]);
    vec((0..4, relation, 0..4).prop_map(|(a, relation, b)| format!("P{a}/{relation}/P{b}")), 0..10)
}

proptest! {
    #![proptest_config(tacit_test_support::property_config())]
    #[test]
    fn swapping_the_graphs_swaps_precision_and_recall(one in facts(), mut other in facts()) {
        let forward = compared(&one.join("; "), &other.join("; "));
        other.reverse();
        let back = compared(&other.join("; "), &one.join("; "));
        let shared = one.iter().filter(|fact| other.contains(fact)).collect::<std::collections::HashSet<_>>();
        prop_assert_eq!(forward.relations(MatchCriterion::Strict).found, shared.len());
        for matching in MatchCriterion::ALL {
            let forward = forward.relations(matching);
            let back = back.relations(matching);
            prop_assert_eq!((forward.precision().ok(), forward.recall().ok()), (back.recall().ok(), back.precision().ok()));
            prop_assert!(forward.found >= shared.len());
            prop_assert!(forward.correct >= shared.len());
        }
    }
}

fn source(name: &str, documents: &[(&str, &str)]) -> GraphSource {
    let document = |&(id, entries): &(&str, &str)| {
        let mut graph = graph(entries);
        graph.context.id = id.to_owned();
        graph.context.tags.insert("genre".to_owned(), id[..1].to_owned());
        graph
    };
    GraphSource {
        name: name.to_owned(),
        graphs: documents.iter().map(document).collect(),
        ..GraphSource::default()
    }
}

fn evaluated(gold: &GraphSource, sources: &[GraphSource]) -> Result<serde_json::Value, String> {
    let evaluation = evaluate(gold, sources, Rules::built_in(), ScoringSettings { resamples: 200, seed: 1 })?;
    Ok(serde_json::to_value(evaluation).unwrap())
}

#[test]
fn documents_are_pooled_and_a_missing_one_counts_against_its_system() {
    let gold = source("gold", &[("a1", "A/friend/B; A/friend/C; A/friend/D"), ("b1", "A/rival/B")]);
    let partial = source("partial", &[("A1", "A/friend/B; A/friend/C"), ("z9", "A/rival/B")]);
    let json = evaluated(&gold, &[partial, gold.clone()]).unwrap();
    let [partial, whole] = [0, 1].map(|index| &json["systems"][index]);
    assert_eq!((&partial["strict"]["precision"], &partial["strict"]["recall"]), (&1.0.into(), &0.5.into()));
    let ends = [0, 1].map(|end| partial["strict"]["intervals"]["recall"][end].as_f64().unwrap());
    assert!(ends[1] - ends[0] > 0.9, "two documents tell next to nothing: {ends:?}");
    assert_eq!(partial["genres"][1]["strict"]["undefined"]["precision"], "nothing was predicted");
    assert!((whole["against_first"]["strict"]["f1_difference"].as_f64().unwrap() - 1.0 / 3.0).abs() < 1e-12);
    assert_eq!(json["warnings"][0], "partial lacks \"b1\", where everything counts as missed.");
    assert_eq!(json["warnings"][1], "partial is not scored on \"z9\", which the gold lacks.");
    assert_eq!(
        (&json["corpus"][2]["mean_characters"], &json["corpus"][2]["mean_words"]),
        (&3.0.into(), &().into())
    );
}

#[test]
fn documents_that_cannot_be_paired_are_refused() {
    let gold = source("gold", &[("a1", "A"), ("a2", "A")]);
    let refusal = |documents| evaluated(&gold, &[source("run", documents)]).unwrap_err();
    assert!(refusal(&[("b1", "A")]).contains("It has \"b1\", and the gold has \"a1\" and \"a2\""));
    assert!(refusal(&[("a1", "A"), ("A1", "B")]).contains("the document \"A1\" twice"));
}

#[test]
fn tied_values_share_their_rank() {
    let rho = system::spearman(&[[1.0, 1.0], [2.0, 3.0], [2.0, 2.0], [9.0, 4.0]]).unwrap();
    assert!((rho - 0.9f64.sqrt()).abs() < 1e-12);
    assert_eq!(system::spearman(&[[1.0, 1.0], [2.0, 1.0], [3.0, 1.0]]), Err(Undefined::NoVariation));
}
