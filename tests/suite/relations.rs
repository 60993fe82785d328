//! `tacit relations`, against a scripted server on loopback.

mod pages;

use serde_json::{Value, json};
use tacit_harness::tacit::Tacit;
use wiremock::matchers::path;
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

use crate::pipeline::mock::{ModelServer, completion};

const TALE: &str = "It rained all week in the town. Zoë was the wife of Bo <b>, and tired of it.\n\n\
    The harvest came late that year. Bo asked his father Cy for a loan.\n\n\
    Much else happened after that. The two had been wed in a hurry.\n";
const RELATIONS: [&str; 4] = ["relations", "tale.txt", "--model", "openai:mock"];

/// It takes Bo for Cy's father too, until it is asked which is right.
fn scripted(body: &Value) -> ResponseTemplate {
    let messages = body["messages"].as_array().unwrap();
    let [instructions, question] =
        [&messages[0], messages.last().unwrap()].map(|it| it["content"].as_str().unwrap());
    completion(match question.lines().find(|line| line.ends_with("Cy is the father of Bo.")) {
        Some(option) => &option[..1],
        None if instructions.starts_with("List the characters") => "Zoë\nBo\nCy",
        None => "Zoë | wife of | Bo\nCy | father of | Bo\nBo | father of | Cy",
    })
}

async fn start() -> (ModelServer, Tacit) {
    let model = ModelServer::answering(|_, body| scripted(body)).await;
    let tacit = model.tacit(0).await;
    tacit.write("tale.txt", TALE);
    (model, tacit)
}

fn with(more: &[&'static str]) -> Vec<&'static str> {
    [&RELATIONS, more].concat()
}

fn edge<'a>(run: &'a Value, [subject, relation, object]: [&str; 3]) -> &'a Value {
    let mut edges = run["documents"][0]["relations"].as_array().unwrap().iter();
    edges.find(|it| it["subject"] == subject && it["relation"] == relation && it["object"] == object).unwrap()
}

#[tokio::test]
async fn a_text_becomes_a_graph_that_is_written_in_four_formats_and_imports_again() {
    let (model, tacit) = start().await;
    let printed = tacit.ok(&with(&["--genre", "fiction", "--out", "tale.json"]));
    assert!(printed.contains("The model gave up (Bo, father, Cy)."), "{printed}");
    assert!(printed.contains("3 characters, 2 relations read"), "{printed}");
    let run: Value = serde_json::from_str(&tacit.read("tale.json")).unwrap();
    assert_eq!(edge(&run, ["Zoë", "daughter-in-law", "Cy"])["origin"], "inferred");
    assert_eq!((&run["documents"][0]["tags"]["genre"], model.requests().len()), (&json!("fiction"), 11));

    for (file, holds) in [("a.csv", "Cy,father,Bo"), ("a.graphml", "<graphml"), ("a.SVG", ">Zoë<")] {
        tacit.ok(&["run", "export", "tale-mock", "--out", file]);
        assert!(tacit.read(file).contains(holds), "{}", tacit.read(file));
    }
    let elsewhere = Tacit::new().await;
    elsewhere.write("tale.json", tacit.read("tale.json"));
    elsewhere.ok(&["run", "import", "tale.json"]);
    assert_eq!(elsewhere.json(&["run", "show", "tale-mock"]), run);
}

#[tokio::test]
async fn a_run_is_estimated_stopped_by_its_budget_and_resumed_to_the_same_graph_at_any_concurrency() {
    let ((_first, whole), (model, broken)) = (start().await, start().await);
    assert_eq!(broken.json(&with(&["--estimate"]))["calls"], 10);
    assert!(broken.fails(&with(&["--max-calls", "7", "--concurrency", "16"])).contains("tacit run resume"));
    let resumed = broken.json(&["run", "resume", "tale-mock", "--max-calls", "99"]);
    assert_eq!((resumed, model.requests().len()), (whole.json(&with(&["--concurrency", "1"])), 11));
}

#[tokio::test]
async fn a_table_of_documents_gets_a_file_each_and_a_cast_can_be_given() {
    let (model, tacit) = start().await;
    tacit.write(
        "two.csv",
        "ID;Genre;Text\r\nle conte;Fiction;\"Zoë, Bo.\r\n\r\nCy.\"\r\nb;fiction;Bo and Cy and Zoë.\r\n",
    );
    let run = tacit.json(&[
        "relations",
        "two.csv",
        "--model",
        "openai:mock",
        "--method",
        "direct",
        "--out",
        "g.svg",
    ]);
    assert_eq!((&run["name"], &run["documents"][0]["id"]), (&json!("two-direct-mock"), &json!("le conte")));
    assert_eq!(edge(&run, ["Bo", "father", "Cy"])["conflicts_with"][0]["subject"], "Cy");
    assert!(tacit.read("g-2.svg").starts_with("<svg"));

    tacit.write("gold.csv", "subject,relation,object\nCy,father,Bo\n");
    let (before, run) =
        (model.requests().len(), tacit.json(&with(&["--cast", "gold.csv", "--method", "direct"])));
    assert_eq!(
        (run["documents"][0]["characters"].as_array().unwrap().len(), model.requests().len()),
        (2, before + 1)
    );
}

#[tokio::test]
async fn embeddings_find_a_paraphrase_and_a_replay_needs_neither_model() {
    let (_model, tacit) = start().await;
    let server = MockServer::builder().start().await;
    let embed = |request: &Request| {
        let texts: Vec<String> =
            serde_json::from_value(request.body_json::<Value>().unwrap()["input"].take()).unwrap();
        let vector = |text: &str| {
            if text.contains("wife") || text.contains(" wed ") { [1.0, 0.0] } else { [0.0, 1.0] }
        };
        let data = texts
            .iter()
            .enumerate()
            .rev()
            .map(|(index, text)| json!({ "index": index, "embedding": vector(text) }));
        ResponseTemplate::new(200).set_body_json(json!({ "data": data.collect::<Vec<_>>() }))
    };
    Mock::given(path("/v1/embeddings")).respond_with(embed).mount(&server).await;
    tacit.write(
        "tacit.toml",
        format!("format = 1\n[providers.lab]\nkind = \"openai\"\nurl = \"{}/v1\"\n", server.uri()),
    );
    let start = TALE.chars().count() - "The two had been wed in a hurry.\n".len();
    let has_paraphrase = |run: &Value| {
        edge(run, ["Zoë", "wife", "Bo"])["evidence"].as_array().unwrap().iter().any(|it| it["start"] == start)
    };

    assert!(!has_paraphrase(&tacit.json(&RELATIONS)));
    let run = tacit.json(&with(&["--retrieval", "lab:vectors", "--config", "tacit.toml", "--name", "dense"]));
    assert!(has_paraphrase(&run), "{run}");
    let elsewhere = Tacit::new().await;
    elsewhere.write("dense.json", tacit.ok(&["run", "record", "dense"]));
    elsewhere.ok(&["run", "replay", "dense.json"]);
    assert_eq!(elsewhere.json(&["run", "show", "dense"]), run);
}

#[tokio::test]
async fn embeddings_are_in_the_runs_estimate_budget_and_tally_at_their_own_prices() {
    let (model, tacit) = start().await;
    let server = MockServer::builder().start().await;
    let embed = |request: &Request| {
        let count = request.body_json::<Value>().unwrap()["input"].as_array().unwrap().len();
        let data = vec![json!({ "embedding": [1.0, 0.0] }); count];
        ResponseTemplate::new(200)
            .set_body_json(json!({ "data": data, "usage": { "prompt_tokens": 1_000_000 } }))
    };
    Mock::given(path("/v1/embeddings")).respond_with(embed).mount(&server).await;
    let embedded = async || server.received_requests().await.unwrap().len();
    let provider = format!("format = 1\n[providers.lab]\nkind = 'openai'\nurl = '{}/v1'\n", server.uri());
    tacit.write("tacit-data/tacit.toml", &provider);
    let dense = |more: &[&'static str]| {
        with(&[&["--retrieval", "lab:vectors", "--input-price", "0", "--output-price", "0"], more].concat())
    };

    assert_eq!(tacit.json(&with(&["--estimate"]))["calls"], 10);
    assert_eq!(tacit.json(&dense(&["--estimate"]))["calls"], 12);
    assert!(tacit.fails(&dense(&["--max-cost", "9"])).contains("needs the prices of lab:vectors too"));
    assert_eq!(model.requests().len(), 0);

    let priced = "[[models]]\nmodel = 'lab:vectors'\ninput_price = 2\noutput_price = 0";
    tacit.write("tacit-data/tacit.toml", provider + priced);
    assert!(tacit.fails(&dense(&["--max-calls", "11"])).contains("the budget of 11 calls"));
    assert_eq!([model.requests().len(), embedded().await], [10, 1]);

    tacit.ok(&dense(&["--max-calls", "99"]));
    let usage = tacit.json(&["run", "usage", "tale-mock"])["usage"].take();
    assert_eq!([model.requests().len(), embedded().await], [11, 2]);
    assert_eq!(usage["calls"], 13);
    assert_eq!(usage["cost"], 4.0);
}

#[tokio::test]
async fn what_is_wrong_is_said_before_any_call() {
    let (model, tacit) = start().await;
    tacit.write("rules.toml", "format = 1\nstrict = [\"a + b = c\"]\n");
    tacit.write("empty.txt", " \n");
    for (more, says) in [
        (&["--rules", "rules.toml"][..], "rules.toml"),
        (&["--out", "graph.docx"], ".graphml"),
        (&["--threshold", "6"], "which is 5"),
        (&["--retrieval", "mistral:mistral-embed"], "MISTRAL_API_KEY"),
        (&["empty.txt"], "empty.txt"),
        (&["tale.txt"], "two documents have the id \"tale\""),
    ] {
        let error = tacit.fails(&with(more));
        assert!(error.contains(says), "{error}");
    }
    assert_eq!(model.requests().len(), 0);
}
