//! The pipeline against a scripted model.

mod cast;
mod conflicts;
mod reading;
mod voting;

use tacit_items::extraction::Context;
use tacit_items::graph::{Edge, EdgeOrigin};
use tacit_items::retrieval::excerpts;
use tacit_llm::{ChatReply, FinishReason};
use tacit_store::Store;

use super::*;
use crate::jobs::JobOptions;
use crate::pipelines::scripted::{ScriptedModel, question, saying};
use crate::pipelines::{RunName, RunPlan, create};

const TEXT: &str = "It rained all week in the town. Ann was the wife of Bo, and tired of it.\n\n\
    The harvest came late that year. Bo asked his father Cy for a loan. Di kept out of it altogether.";

/// It names four people and says `relations` of them.
fn model(relations: &str) -> ScriptedModel {
    ScriptedModel::new().says("characters", "", "Ann\nBo\nCy\nDi").says("relations", "", relations)
}

/// Each sample of `step` gives its own reply, and the rest give the last.
fn by_sample(model: ScriptedModel, step: &'static str, replies: &'static [&'static str]) -> ScriptedModel {
    model.answers(step, "", |request| {
        Ok(saying(replies[(request.sample as usize - 1).min(replies.len() - 1)]))
    })
}

async fn graph_of(model: &ScriptedModel, text: &str, choices: RelationsOptions) -> Graph {
    graph_of_document(model, Context { id: "tale".into(), text: text.into(), tags: [].into() }, choices).await
}

/// With the built-in questions, and the step's name for instructions.
async fn graph_of_document(model: &ScriptedModel, document: Context, choices: RelationsOptions) -> Graph {
    let mut sources = prompts(None).unwrap().sources();
    for (step, source) in &mut sources {
        let question = &source.parse::<toml::Table>().unwrap()["question"];
        *source = format!("format = 1\ninstructions = \"{step}\"\nquestion = {question}");
    }
    let plan = RunPlan {
        name: RunName::Chosen("test".into()),
        model: model.model_config().model,
        sampling: Default::default(),
        prompts: Prompts::parse(STEPS, &sources).unwrap(),
        contexts: vec![document],
    };
    let (store, _scratch) = Store::for_test().await;
    let run = create(
        &store,
        plan,
        crate::pipelines::PipelineTask::relations(choices, &model.model_config()).unwrap(),
    )
    .await
    .unwrap();
    model.finish(&store, &run, JobOptions::default()).await.unwrap();
    let mut run = store.read().await.unwrap().finished_graphs("test").await.unwrap();
    assert_eq!(run.check(), Ok(()), "what the pipeline makes can be imported");
    run.documents.remove(0)
}

fn by(method: Method) -> RelationsOptions {
    RelationsOptions { method, ..RelationsOptions::default() }
}

fn said(edge: &Edge) -> String {
    format!("{} {} {}", edge.claim.subject, edge.claim.relation, edge.claim.object)
}

fn edges(graph: &Graph, origin: EdgeOrigin) -> Vec<String> {
    let mut found: Vec<String> =
        graph.relations.iter().filter(|edge| edge.origin == origin).map(said).collect();
    found.sort();
    found
}

fn edge<'a>(graph: &'a Graph, wanted: &str) -> &'a Edge {
    graph.relations.iter().find(|edge| said(edge) == wanted).unwrap_or_else(|| panic!("no edge {wanted}"))
}

#[tokio::test]
async fn claims_get_votes_and_evidence_and_the_rules_add_the_in_laws() {
    let replies = &[
        "Ann | wife of | Bo\nCy | father of | Bo\nDi | spy for | Cy",
        "Ann | wife of | Bo\nCy | father of | Bo",
        "Ann | wife of | Bo",
    ];
    let graph =
        graph_of(&by_sample(model(""), "relations", replies), TEXT, RelationsOptions::default()).await;

    assert_eq!(edges(&graph, EdgeOrigin::Extracted), ["Ann wife Bo", "Cy father Bo"]);
    let father = edge(&graph, "Cy father Bo");
    assert_eq!((edge(&graph, "Ann wife Bo").votes, father.votes), (Some(5), Some(2)));
    assert_eq!(excerpts(TEXT, &father.evidence)[0], "Bo asked his father Cy for a loan.");
    let in_law = edge(&graph, "Ann daughter-in-law Cy");
    assert_eq!((in_law.origin, in_law.because.len()), (EdgeOrigin::Inferred, 2));
    let bo = &graph.characters[0];
    assert_eq!((excerpts(TEXT, &bo.mentions), bo.sex), (vec!["Bo", "Bo"], None));
    assert_eq!(graph.characters[1].sex, Some(tacit_reasoner::Sex::Female));
}

#[tokio::test]
async fn each_baseline_asks_as_often_as_it_should_and_infers_nothing() {
    for (method, calls, kept) in [
        (Method::Direct, 2, "Bo father Cy"),
        (Method::SelfConsistency, 10, "Bo father Cy"),
        (Method::SelfReflection, 3, "Cy father Bo"),
    ] {
        let model =
            model("Bo | father of | Cy").says("review", "Draft:\nBo | father of | Cy", "Cy | father of | Bo");
        let graph = graph_of(&model, TEXT, by(method)).await;
        assert_eq!(
            (model.requests("").len(), graph.relations.iter().map(said).collect()),
            (calls, vec![kept.to_owned()])
        );
        let settings = by(method).settings(&model.model_config()).unwrap();
        assert_eq!(estimate(&prompts(None).unwrap(), method, &settings, &graph.context).calls, calls);
        assert_eq!(expected_calls(method, &settings, &graph.context), calls);
    }
}

#[tokio::test]
async fn a_long_text_is_read_in_pieces_each_with_its_own_cast_and_halved_if_it_does_not_fit() {
    let filler = "Nothing at all happened for a good long while. ".repeat(40);
    let text = format!("Ann was the wife of Bo. {filler}\n\n{filler}Bo asked his father Cy for a loan.");
    let model = ScriptedModel::new()
        .answers("characters", "", |request| {
            let names: Vec<_> =
                ["Ann", "Bo", "Cy"].into_iter().filter(|it| question(request).contains(it)).collect();
            Ok(match question(request).len() {
                1200.. => ChatReply { finish: FinishReason::TooLong, ..ChatReply::default() },
                _ if names.is_empty() => saying("none"),
                _ => saying(&names.join("\n")),
            })
        })
        .says("relations", "wife", "Ann | wife of | Bo")
        .says("relations", "father", "Cy | father of | Bo");
    let choices = || RelationsOptions { piece_tokens: Some(600), ..RelationsOptions::default() };
    let graph = graph_of(&model, &text, choices()).await;

    assert_eq!(
        (edge(&graph, "Cy father-in-law Ann").origin, &graph.warnings[..]),
        (EdgeOrigin::Inferred, &[][..])
    );
    assert!(question(&model.requests("relations")[0]).ends_with("Characters:\nBo\nAnn"));
    assert_eq!(graph_of(&model.at_once(16), &text, choices()).await, graph);
}

#[tokio::test]
async fn unreadable_replies_are_asked_for_again_and_then_told() {
    let some = by_sample(
        model(""),
        "relations",
        &["It is hard to say.", "Ann | wife of | Bo\nAnn | owner of | Rex"],
    );
    let graph = graph_of(&some, TEXT, RelationsOptions::default()).await;
    assert_eq!((some.requests("relations").len(), edge(&graph, "Ann wife Bo").votes), (7, Some(4)));
    assert!(
        graph.warnings[0].starts_with("1 of 5 lists of relations could not be read"),
        "{:?}",
        graph.warnings
    );
    assert!(graph.warnings[1].contains("\"Ann | owner of | Rex\""));

    let graph = graph_of(&model("It is hard to say."), TEXT, RelationsOptions::default()).await;
    assert!(graph.failure.unwrap().starts_with("no list of relations could be read"));
    assert_eq!(graph.characters.len(), 4, "what was found is kept");

    let graph =
        graph_of(&model("Ann | wife of | Bo").says("review", "", "Fine."), TEXT, by(Method::SelfReflection))
            .await;
    assert!(graph.warnings[0].contains("the first answer stands"));
    assert!(graph.relations.len() == 1);
}

#[tokio::test]
async fn a_given_cast_and_given_rules_are_used_as_they_are() {
    let rules = r#"{"relations": ["owes", "is_owed_by"], "inverse": [["owes", "is_owed_by"]]}"#;
    let person = |name: &str, alias: &str| tacit_items::graph::Character {
        name: name.into(),
        aliases: vec![alias.into()],
        ..Default::default()
    };
    let casts = [("tale".to_owned(), vec![person("Boris", "Bo"), person("Cyril", "Cy")])].into();
    let model = model("Bo | owes of | Cyril");
    let graph = graph_of(
        &model,
        TEXT,
        RelationsOptions { casts, rules: Some(rules.into()), ..RelationsOptions::default() },
    )
    .await;
    assert_eq!(
        graph.relations.iter().map(said).collect::<Vec<_>>(),
        ["Boris owes Cyril", "Cyril is_owed_by Boris"]
    );
    assert_eq!((model.requests("characters").len(), graph.characters[0].mentions.len()), (0, 2));
}

#[test]
fn settings_that_make_no_sense_are_refused() {
    let refusal = |choices: RelationsOptions| {
        choices.settings(&ScriptedModel::new().model_config()).err().unwrap().to_string()
    };
    assert!(
        refusal(RelationsOptions { samples: Some(3), threshold: Some(4), ..by(Method::Symbolic) })
            .contains("which is 3")
    );
    assert!(refusal(RelationsOptions { samples: Some(0), ..by(Method::Symbolic) }).contains("1 to 50"));
    assert!(
        refusal(RelationsOptions { samples: Some(3), ..by(Method::Direct) }).contains("takes one sample")
    );
    assert!(
        refusal(RelationsOptions { max_questions: Some(3), ..by(Method::Direct) }).contains("no conflicts")
    );
    assert!(
        refusal(RelationsOptions { retrieval: Some("faiss".into()), ..by(Method::Direct) })
            .contains("lexical, local")
    );
}
