use tacit_items::extraction::{
    Aspect, Correction, EntityKind, Extraction, InferenceKind, StatementStatus, Temporal,
};
use tacit_llm::{ChatReply, FinishReason};
use tacit_store::Store;

use crate::jobs::JobOptions;
use crate::pipelines::scripted::{ScriptedModel, question, saying};

async fn extract(model: &ScriptedModel) -> Extraction {
    let (store, _scratch) = Store::for_test().await;
    model
        .run(&store, &["At noon Zoë dropped the kite."], JobOptions::default())
        .await
        .unwrap()
        .contexts
        .remove(0)
}

fn inferring(triplets: &str) -> ScriptedModel {
    ScriptedModel::new().says("implicit", "", triplets)
}

fn statuses(found: &Extraction) -> Vec<StatementStatus> {
    found.triplets[1..].iter().map(|statement| statement.status.clone()).collect()
}

fn discarded(correction: Correction) -> StatementStatus {
    StatementStatus::Discarded { reason: "Unlikely.".into(), correction }
}

fn proposed(triplet: &str) -> StatementStatus {
    discarded(Correction::Proposed(triplet.parse().unwrap()))
}

fn validated() -> StatementStatus {
    StatementStatus::Validated { premises: vec![1], inference: Some(InferenceKind::Fact) }
}

#[track_caller]
fn assert_warns(found: &Extraction, words: &str) {
    assert!(found.warnings.iter().any(|warning| warning.contains(words)), "{:?}", found.warnings);
}

#[tokio::test]
async fn an_inference_is_made_blind_and_then_explained_typed_and_dated() {
    let model = inferring("(wind, takes, kite)").says("aspect", "", "1. event | at noon\n2. state");
    let found = extract(&model).await;
    assert!(!question(&model.requests("implicit")[0]).contains("drops"));
    assert_eq!(statuses(&found), [validated()]);
    let timing: Vec<_> = found.triplets.iter().map(|it| (it.aspect, it.time_reference.as_deref())).collect();
    assert_eq!(timing, [(Some(Aspect::Event), Some("at noon")), (Some(Aspect::State), None)]);
    assert_eq!(found.entities.iter().map(|entity| &entity.name).collect::<Vec<_>>(), ["Zoë", "kite", "wind"]);
    assert_eq!(found.fabricated, ["(kite, eats, Zoë)".parse().unwrap()]);
    assert_eq!(found.warnings, [""; 0]);
}

#[tokio::test]
async fn the_third_discard_in_a_lineage_is_final() {
    let model = inferring("(kite, is, red)")
        .says("challenge", "", "no: Unlikely.")
        .says("correction", "red", "(kite, is, blue)")
        .says("correction", "blue", "(kite, is, green)");
    let found = extract(&model).await;
    let lineage =
        [proposed("(kite, is, blue)"), proposed("(kite, is, green)"), discarded(Correction::NotAsked)];
    assert_eq!(statuses(&found), lineage);
    assert_eq!(
        found.triplets.iter().map(|it| it.corrects).collect::<Vec<_>>(),
        [None, None, Some(2), Some(3)]
    );
    assert_eq!(model.requests("correction").len(), 2);
}

#[tokio::test]
async fn a_correction_enters_again_at_the_duplicate_check() {
    let model = inferring("(kite, is, red)\n(kite, is, torn)")
        .says("challenge", "(kite, is, ", "no: Unlikely.")
        .says("correction", "red", "(kite, falls, <none>)")
        .says("correction", "torn", "(kite, sinks, <none>)")
        .says("duplicate", "Candidate: (kite, sinks", "same as 2");
    let expected = [
        proposed("(kite, falls)"),
        validated(),
        proposed("(kite, sinks)"),
        StatementStatus::Duplicate { of: Some(3) },
    ];
    assert_eq!(statuses(&extract(&model).await), expected);
}

#[tokio::test]
async fn a_correction_equal_to_its_input_is_none_and_an_unreadable_one_is_not() {
    let model = inferring("(kite, is, red)\n(kite, is, torn)")
        .says("challenge", "", "no: Unlikely.")
        .says("correction", "red", "(Kite, is,  RED)")
        .says("correction", "torn", "Hard to say.");
    let expected = [discarded(Correction::NonePossible), discarded(Correction::Unreadable)];
    assert_eq!(statuses(&extract(&model).await), expected);
}

#[tokio::test]
async fn exact_repeats_cost_no_call_and_no_duplicate_is_challenged() {
    let model = inferring("(ZOË, drops, kite)\n(Zoë, loses, kite)\n(Zoë, loses, kite)").says(
        "duplicate",
        "",
        "same as 1",
    );
    assert_eq!(statuses(&extract(&model).await), vec![StatementStatus::Duplicate { of: Some(1) }; 2]);
    assert_eq!(model.requests("duplicate").len(), 1);
    assert!(model.requests("challenge").iter().all(|request| question(request).contains("eats")));
}

#[tokio::test]
async fn a_nested_triplet_is_not_asserted_unless_it_is_inferred_by_itself() {
    let model = ScriptedModel::new().says("explicit", "", "(Zoë, denies, (Zoë, tears, kite)) | Zoë");
    let found = extract(&model).await;
    assert_eq!(found.triplets.iter().map(|it| &it.triplet.relation).collect::<Vec<_>>(), ["denies"]);
    let found = extract(&model.says("implicit", "", "(Zoë, tears, kite)")).await;
    assert_eq!(statuses(&found), [validated()], "it is judged, and is no duplicate of what encloses it");
}

#[tokio::test]
async fn an_unreadable_verdict_is_asked_again_and_never_taken_as_yes() {
    let model = inferring("(kite, is, red)\n(kite, is, torn)").says("challenge", "red", "Perhaps.").answers(
        "challenge",
        "torn",
        |request| Ok(saying(["no", "no: Unlikely."][request.attempt as usize])),
    );
    let found = extract(&model).await;
    assert_eq!(statuses(&found), [StatementStatus::Unjudged, discarded(Correction::NonePossible)]);
    assert_warns(&found, "challenge of (kite, is, red): no readable reply");
    let asked = model.requests("challenge");
    assert_eq!(asked.iter().map(|request| request.attempt).collect::<Vec<_>>(), [0, 1, 2, 0, 1, 0]);
    assert!(question(&asked[4]).contains("must be followed by the reason"));
}

#[tokio::test]
async fn a_cut_reply_gets_more_room_and_only_its_whole_lines_are_kept() {
    let cut = |text| move |_: &_| Ok(ChatReply { finish: FinishReason::Cut, ..saying(text) });
    let model = ScriptedModel::new().answers("implicit", "", cut("(kite, is, red)\n(kite, is, to")).answers(
        "challenge",
        "red",
        cut("yes"),
    );
    let found = extract(&model).await;
    assert_eq!(statuses(&found), [StatementStatus::Unjudged]);
    assert_warns(&found, "only part of the reply was readable (the reply was cut off");
    let asked: Vec<_> = model.requests("implicit").iter().map(|it| (it.max_tokens, it.temperature)).collect();
    assert_eq!(asked[..4], [(1800, 0.0), (25_000, 0.0), (64_000, 0.0), (64_000, 0.0)]);
}

#[tokio::test]
async fn drafts_in_thinking_that_has_no_opening_mark_are_never_taken_for_triplets() {
    let model = ScriptedModel::new().answers("implicit", "", |request| {
        let musing: String = (0..request.max_tokens / 2).map(|step| format!("hm{step} ")).collect();
        Ok(ChatReply { finish: FinishReason::Cut, ..saying(&format!("(kite, is, red)\n{musing}")) })
    });
    let (store, _scratch) = Store::for_test().await;
    let error = model.run(&store, &["Zoë dropped the kite."], JobOptions::default()).await.unwrap_err();
    assert!(error.problem().contains("still thinking at the limit of 64,000"), "{error}");
}

#[tokio::test]
async fn a_reply_that_loops_gets_no_more_room() {
    let looping = ChatReply { finish: FinishReason::Cut, ..saying(&"(kite, is, red)\n".repeat(300)) };
    let model = ScriptedModel::new().answers("implicit", "", move |_| Ok(looping.clone()));
    assert_eq!(statuses(&extract(&model).await), [validated()]);
    assert!(model.requests("implicit").is_sorted_by(|a, b| a.max_tokens == b.max_tokens));
}

#[tokio::test]
async fn a_chatty_model_gives_the_same_result_as_a_terse_one_with_no_more_calls() {
    let with = |entities: &str, inferred: &str, verdict: &str, aspects: &str| {
        let model = inferring(inferred).says("entities", "", entities);
        model.says("challenge", "red", verdict).says("aspect", "", aspects)
    };
    let terse = with(
        "noon: time\nkite: object",
        "(kite, is, red)\n(kite, falls)",
        "no: Unlikely.",
        "1. event | At noon\n2. state",
    );
    let chatty = with(
        "noon: time\nkite: object\n\nLet me know if you want more",
        "(kite, is, red)\n(kite, falls)\n\nWould you like more (feelings, aims)?",
        "no: Unlikely.\n\nThe text gives no colour, and kites come in many.",
        "1. event (At noon)\n2. state - dropped the kite",
    );
    assert_eq!(extract(&chatty).await, extract(&terse).await);
    assert_eq!(chatty.requests("").len(), terse.requests("").len());
}

#[tokio::test]
async fn a_time_that_is_not_in_the_text_is_not_stored() {
    let found = extract(&ScriptedModel::new().says("aspect", "", "1. event | it happens once")).await;
    assert_eq!(found.triplets[0].time_reference, None);
    assert_warns(&found, "its time \"it happens once\" is not in the text");
}

#[tokio::test]
async fn an_unknown_type_and_an_invented_snippet_are_flagged() {
    let model = ScriptedModel::new().says("entities", "", "kite: toy").says(
        "explicit",
        "",
        "(Zoë, drops, kite) | let it go",
    );
    let found = extract(&model).await;
    assert_eq!(found.entities[0].kind, EntityKind::Miscellaneous);
    assert_warns(&found, "unknown type \"toy\"");
    assert_warns(&found, "snippet \"let it go\" is not in the text");
}

fn with_events(count: usize) -> ScriptedModel {
    let events: String = (2..=count).map(|number| format!("(e{number}, happens)\n")).collect();
    inferring(&format!("{events}(kite, is, light)"))
        .for_each_line("aspect", |line| if line.contains("light") { "state" } else { "event" })
}

#[tokio::test]
async fn a_temporal_relation_stands_only_if_both_orders_agree() {
    let model = with_events(4)
        .says("temporal", "1. A: (Zoë", "1. before\n2. while\n3. before\n4. while\n5. after\n6. after")
        .says("temporal", "1. A: (e2", "1. after\n2. while\n3. before\n4. none\n5. before\n6. soon");
    let found = extract(&model).await;
    let relations: Vec<_> = found.temporal.iter().map(|pair| pair.relation()).collect();
    let agreed =
        [Temporal::Before, Temporal::While, Temporal::None, Temporal::None, Temporal::After].map(Some);
    assert_eq!(relations, [&agreed[..], &[None]].concat());
}

#[tokio::test]
async fn a_cycle_of_events_is_reported_without_those_that_merely_follow_it() {
    let model = with_events(4)
        .says("temporal", "1. A: (Zoë", "1. before\n2. after\n3. before\n4. before\n5. before\n6. before")
        .says("temporal", "1. A: (e2", "1. after\n2. before\n3. after\n4. after\n5. after\n6. after");
    assert_eq!(
        extract(&model).await.warnings,
        ["order of events: triplets 1, 2, 3 form a cycle, each before another"]
    );
}

#[tokio::test]
async fn many_events_are_compared_in_bounded_batches() {
    let model = with_events(22).for_each_line("temporal", |_| "while");
    let found = extract(&model).await;
    assert_eq!(found.temporal.len(), 20 * 19 / 2);
    assert_warns(&found, "only the first 20 of 22");
    assert!(model.requests("temporal").iter().all(|request| !question(request).contains("\n11. ")));
}

#[tokio::test]
async fn an_attention_check_is_never_a_triplet_of_the_text_and_is_flagged_unless_the_model_rejects_it() {
    let repeating = extract(&ScriptedModel::new().says("fabricate", "", "(Zoë, drops, kite)")).await;
    assert_eq!(repeating.fabricated, []);
    assert_warns(&repeating, "attention check: no readable reply");

    assert_eq!(
        extract(&ScriptedModel::new().says("fabricate", "", "(kite, drops, Zoë)")).await.fabricated,
        []
    );

    let tries = ["(Zoë, has, hands)", "(kite, eats, Zoë)"];
    let second = ScriptedModel::new()
        .answers("fabricate", "", move |request| Ok(saying(tries[request.sample as usize])));
    assert_eq!(extract(&second).await.fabricated, [tries[1].parse().unwrap()]);

    assert_warns(
        &extract(&ScriptedModel::new().says("fabricate", "", tries[0])).await,
        "did not reject (Zoë, has, hands)",
    );
}
