use proptest::prelude::*;
use serde_json::json;
use tacit_test_support::property_config;

use super::*;

fn run(name: &str, contexts: Value) -> Run {
    serde_json::from_value(json!({ "format": 1, "name": name, "model": "m", "contexts": contexts })).unwrap()
}

fn graphs(name: &str, characters: Value, relations: &[[&str; 4]]) -> GraphRun {
    let edge = |&[subject, relation, object, origin]: &[&str; 4]| json!({ "subject": subject, "relation": relation, "object": object, "origin": origin });
    let relations: Vec<Value> = relations.iter().map(edge).collect();
    let document = json!({ "id": "1", "text": "A tale.", "characters": characters, "relations": relations });
    serde_json::from_value(json!({ "format": 1, "name": name, "model": "m", "documents": [document] }))
        .unwrap()
}

fn between(first: &Run, second: &Run) -> RunDiff {
    RunDiff::of_triplets([first, second], [&PromptSources::new(); 2])
}

#[test]
fn a_prompt_whose_line_is_one_that_it_has_elsewhere_shows_that_line() {
    let texts = ["a\nyes\nb\nno\nc\nyes\n", "a\nno\nb\nno\nc\nyes\n"];
    let [first, second] = texts.map(|text| PromptSources::from([("judge".to_owned(), text.to_owned())]));
    let mut changes = between(&run("a", json!([])), &run("b", json!([])));
    changes.note_prompts([&first, &second], [&first, &second]);
    let lines: Vec<_> = changes.prompts[0].lines.iter().map(|it| (it.change, it.number, &*it.text)).collect();
    assert_eq!(
        lines,
        [(line_changes::LineChange::Removed, 2, "yes"), (line_changes::LineChange::Added, 2, "no")]
    );
}

fn listed(changes: &RunDiff) -> Vec<(&str, Option<&str>, Option<&str>)> {
    let all = changes.contexts.iter().flat_map(|context| &context.changes);
    all.map(|change| (&*change.what, change.first.as_deref(), change.second.as_deref())).collect()
}

#[test]
fn texts_and_triplets_are_paired_by_their_words_and_not_their_numbers() {
    let first = run(
        "a",
        json!([
            { "id": "1", "text": "Only here." },
            { "id": "2", "text": "Bo ran and fell.", "triplets": [
                { "id": 1, "triplet": ["Bo", "runs", null], "status": "explicit" },
                { "id": 2, "triplet": ["Bo", "fallsOver", null], "status": "explicit" },
                { "id": 3, "triplet": ["Bo", "is", "hurt"], "status": "validated" },
            ], "temporal": [{ "first": 1, "second": 2, "forward": "before", "backward": "after" }] },
        ]),
    );
    let second = run(
        "b",
        json!([
            { "id": "1", "text": "Bo ran and fell.", "triplets": [
                { "id": 1, "triplet": ["bo", "falls over", null], "status": "explicit" },
                { "id": 2, "triplet": ["Bo", "runs", null], "status": "explicit" },
                { "id": 3, "triplet": ["Bo", "is", "hurt"], "status": "discarded", "reason": "", "correction": "not_asked" },
                { "id": 4, "triplet": ["Bo", "is", "late"], "status": "validated" },
                { "id": 5, "triplet": ["Bo", "jogs", null], "status": "duplicate" },
            ], "temporal": [{ "first": 1, "second": 2, "forward": "after", "backward": "before" }] },
        ]),
    );
    let changes = between(&first, &second);
    assert_eq!(
        listed(&changes),
        [
            ("(Bo, is, hurt)", Some("validated"), Some("discarded")),
            ("(Bo, is, late)", None, Some("validated"))
        ]
    );
    let DiffSummary { held_by_both, held_by_first_only, held_by_second_only, .. } = changes.summary;
    assert_eq!([held_by_both, held_by_first_only, held_by_second_only], [2, 1, 1]);
    assert_eq!(changes.only_in_first, ["1"]);
}

#[test]
fn a_failure_is_one_change_and_not_the_loss_of_every_triplet() {
    let triplets = json!([{ "id": 1, "triplet": ["Bo", "runs", null], "status": "explicit" }]);
    let first = run("a", json!([{ "id": "1", "text": "Bo ran.", "triplets": triplets }]));
    let changes = between(&first, &run("b", json!([{ "id": "1", "text": "Bo ran.", "failure": "refused" }])));
    assert_eq!(
        (listed(&changes), changes.summary.held_by_first_only),
        (vec![("", None, Some("refused"))], 0)
    );
}

#[test]
fn a_character_under_another_of_their_names_keeps_their_relations() {
    let first = graphs(
        "a",
        json!([{ "name": "Elizabeth", "aliases": ["Liz"] }, { "name": "Tom" }]),
        &[["Elizabeth", "sister", "Tom", "extracted"], ["Tom", "brother", "Elizabeth", "inferred"]],
    );
    let second = graphs(
        "b",
        json!([{ "name": "Liz", "aliases": ["Elizabeth"] }, { "name": "Tom" }]),
        &[["Liz", "sister", "Tom", "extracted"], ["Tom", "brother", "Liz", "rejected"]],
    );
    let changes = RunDiff::of_graphs([&first, &second], [&PromptSources::new(); 2]);
    assert_eq!(listed(&changes), [("(Tom, brother, Elizabeth)", Some("inferred"), Some("rejected"))]);

    let split = graphs("c", json!([{ "name": "Elizabeth" }, { "name": "Liz" }, { "name": "Tom" }]), &[]);
    let changes = RunDiff::of_graphs([&first, &split], [&PromptSources::new(); 2]);
    assert!(listed(&changes).contains(&("Liz", None, Some(""))), "{changes:?}");
}

proptest! {
    #![proptest_config(property_config())]
    #[test]
    fn comparing_the_other_way_round_mirrors_every_change(
        sides in prop::array::uniform2(prop::collection::vec(("[a-c]", any::<bool>()), 0..6)),
    ) {
        let [first, second] = sides.map(|triplets| {
            let statement = |(id, (object, kept)): (u32, &(String, bool))| {
                json!({ "id": id, "triplet": ["Bo", "has", object], "status": if *kept { "validated" } else { "unjudged" } })
            };
            let triplets: Vec<Value> = (1..).zip(&triplets).map(statement).collect();
            run("r", json!([{ "id": "1", "text": "Bo.", "triplets": triplets }]))
        });
        let there = between(&first, &second);
        let back = between(&second, &first);
        let mirrored: Vec<_> = listed(&back).into_iter().map(|(what, ours, theirs)| (what, theirs, ours)).collect();
        prop_assert_eq!(listed(&there), mirrored);
        prop_assert_eq!(there.summary.held_by_first_only, back.summary.held_by_second_only);
        prop_assert!(between(&first, &first).contexts.is_empty());
    }
}
