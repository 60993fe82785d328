use std::collections::BTreeSet;

use proptest::prelude::*;
use tacit_items::graph::{Claim, ConflictAnswer};

use super::*;
use crate::model_calls::{CallPolicy, Caller};

const REVERSED: &str = "Cy | father of | Bo\nBo | father of | Cy";

/// It chooses the first option that lacks `words`.
fn doubting(model: ScriptedModel, words: &'static str) -> ScriptedModel {
    model.answers("conflict", "", move |request| {
        let options = question(request).split_once("Options:\n").unwrap().1;
        Ok(saying(&options.lines().find(|option| !option.contains(words)).unwrap()[..1]))
    })
}

fn marked(graph: &Graph) -> usize {
    graph.relations.iter().filter(|edge| !edge.conflicts_with.is_empty()).count()
}

#[tokio::test]
async fn the_answer_decides_wherever_its_option_stands() {
    let mut places = BTreeSet::new();
    for seed in 0..10 {
        let model = doubting(model(REVERSED), "Bo is the father");
        let graph = graph_of(&model, TEXT, RelationsOptions { seed, ..RelationsOptions::default() }).await;
        assert_eq!(
            (edges(&graph, EdgeOrigin::Rejected), marked(&graph)),
            (vec!["Bo father Cy".to_owned()], 0)
        );
        assert_eq!(edges(&graph, EdgeOrigin::Inferred), ["Bo child Cy"]);
        let asked = question(&model.requests("conflict")[0]).to_owned();
        assert!(asked.contains("Bo asked his father Cy"), "{asked}");
        assert!(asked.ends_with("3. Neither."), "{asked}");
        assert_eq!(
            graph.questions[0].conflict,
            "Bo is the father of Cy, and Cy is the father of Bo, which cannot both be true."
        );
        let ConflictAnswer::Option(place) = graph.questions[0].answer else { panic!() };
        places.insert(place);
    }
    assert_eq!(places, [0, 1].into());
}

#[tokio::test]
async fn neither_gives_up_both_and_whatever_says_the_same() {
    let model =
        model("Cy | parent of | Bo\nBo | parent of | Cy\nCy | child of | Bo").says("conflict", "", "3");
    let graph = graph_of(&model, TEXT, RelationsOptions::default()).await;
    assert_eq!((graph.questions.len(), graph.questions[0].rejected.len(), graph.held().count()), (1, 3, 0));
}

#[tokio::test]
async fn a_loop_of_parents_loses_only_the_link_that_the_model_leaves_out() {
    let model =
        doubting(model("Cy | parent of | Bo\nBo | parent of | Di\nDi | parent of | Cy"), "Di is a parent");
    let graph = graph_of(&model, TEXT, RelationsOptions::default()).await;
    assert_eq!(
        (edges(&graph, EdgeOrigin::Rejected), graph.questions[0].options.len()),
        (vec!["Di parent Cy".to_owned()], 3)
    );
    assert_eq!(edge(&graph, "Cy grandparent Di").origin, EdgeOrigin::Inferred);
}

#[tokio::test]
async fn a_conflict_stays_marked_past_the_bound_or_without_a_readable_answer() {
    let twice = format!("{REVERSED}\nAnn | mother of | Di\nDi | mother of | Ann");
    let bounded = RelationsOptions { max_questions: Some(1), ..RelationsOptions::default() };
    let graph = graph_of(&model(&twice).says("conflict", "", "1"), TEXT, bounded).await;
    assert_eq!((graph.questions.len(), edges(&graph, EdgeOrigin::Rejected).len(), marked(&graph)), (1, 1, 2));

    let unsure = model(REVERSED).says("conflict", "", "1 or 2, perhaps.");
    let graph = graph_of(&unsure, TEXT, RelationsOptions::default()).await;
    assert_eq!(
        (unsure.requests("conflict").len(), graph.questions[0].answer, marked(&graph)),
        (3, ConflictAnswer::Unreadable, 2)
    );
}

#[tokio::test]
async fn one_conflict_can_be_put_to_the_model_outside_a_run() {
    let (store, _scratch) = Store::for_test().await;
    let instructions = prompts(None).unwrap().sources()["conflict"].parse::<toml::Table>().unwrap();
    let instructions = instructions["instructions"].as_str().unwrap().to_owned().leak();
    let model = ScriptedModel::new().says(instructions, "his father Cy", "Neither.");
    let claim = |subject: &str, object: &str| Claim {
        subject: subject.into(),
        relation: "father".into(),
        object: object.into(),
    };
    let claims = [claim("Cy", "Bo"), claim("Bo", "Cy")];
    let disagreement = StandaloneConflict {
        document: &Context { id: "tale".into(), text: TEXT.into(), tags: [].into() },
        cast: &[],
        rules: Rules::built_in(),
        why: "A loop.",
        claims: &claims,
    };
    let asked =
        ask_about_conflict(&Caller::new(&store, &model.model_config(), CallPolicy::default()), disagreement)
            .await
            .unwrap();
    assert_eq!((asked.answer, asked.rejected.len()), (ConflictAnswer::Neither, 2));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, ..tacit_test_support::property_config() })]
    #[test]
    fn whatever_is_claimed_and_answered_no_conflict_is_left_and_every_loss_is_on_record(
        claims in prop::collection::vec((0..4usize, 0..6usize, 1..4usize), 1..12),
        answer in 1..=3u32,
    ) {
        let (people, relations) = (["Ann", "Bo", "Cy", "Di"], ["father", "mother", "son", "wife", "elder sister", "parent"]);
        let line = |&(who, is, step): &(usize, usize, usize)| format!("{} | {} | {}\n", people[who], relations[is], people[(who + step) % 4]);
        let model = model(&claims.iter().map(line).collect::<String>()).says("conflict", "", &answer.to_string());
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let graph = runtime.block_on(graph_of(&model, TEXT, RelationsOptions { samples: Some(1), ..RelationsOptions::default() }));
        prop_assert_eq!(marked(&graph), 0);
        let on_record: BTreeSet<_> = graph.questions.iter().flat_map(|it| &it.rejected).collect();
        let rejected = graph.relations.iter().filter(|edge| edge.origin == EdgeOrigin::Rejected).map(|edge| &edge.claim);
        prop_assert_eq!(on_record, rejected.collect::<BTreeSet<_>>());
    }
}
