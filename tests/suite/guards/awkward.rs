//! One awkward text, as every title, name, label, reply and answer of whole studies.

use serde_json::{Value, json};
use tacit_harness::console_client::{ConsoleClient, PASSWORD, submit_in_new_browser};
use tacit_harness::server::TestServer;
use tacit_harness::tacit::Tacit;
use tacit_harness::visitor::{HtmlPage, HttpClient};

use super::inspector::{AWKWARD, ESCAPES, EscapingChecker};
use crate::annotation::STORY;
use crate::participant::{NO_CHANGES, PilotFixture, answers};
use crate::pipeline::mock::{ModelServer, completion};

fn prose() -> String {
    format!("{AWKWARD} {ESCAPES}")
}

/// An organiser's Markdown.
fn with_links() -> String {
    format!(
        "{AWKWARD}\n\n[Ethics](https://uni.example) <https://uni.example> [a](javascript:b) ![c](https://ads.example)"
    )
}

/// The JSON file at `path`, with `text` in place of each of `words`.
fn with_text(path: &str, words: &[&str], text: &str) -> Value {
    let quoted = json!(text).to_string();
    let replace = |json: String, word: &&str| json.replace(word, &quoted[1..quoted.len() - 1]);
    serde_json::from_str(&words.iter().fold(std::fs::read_to_string(path).unwrap(), replace)).unwrap()
}

fn study(tacit: &Tacit, run: &str, cohort: &str) {
    let (text, consent) = (json!(AWKWARD), json!(with_links()));
    let head = format!("format = 1\nname = 'pilot'\ntitle = {text}\ncontact = {text}\nconsent = {consent}");
    tacit.write("pilot.toml", format!("{head}\nruns = ['{run}']\n[[cohort]]\nname = 'main'\n{cohort}"));
}

async fn console_client(server: &TestServer) -> ConsoleClient {
    let fields = [("name", AWKWARD), ("email", "a@example.org"), ("password", PASSWORD)];
    ConsoleClient::arrive(
        server,
        submit_in_new_browser(server.announced["set_up_link"].as_str().unwrap(), &fields).await,
    )
    .await
}

fn unlinked() -> [String; 3] {
    ["report", "export?format=csv", "release"].map(|path| format!("/study/pilot/data/{path}"))
}

/// Gives the last page.
async fn take_part(inspector: &mut EscapingChecker, link: &str) -> HtmlPage {
    let visitor = HttpClient::new();
    let mut page = visitor.get(link).await;
    loop {
        inspector.page(&page);
        if page.completion_code().is_some() || page.attributes("form[method=post]", "action").is_empty() {
            return page;
        }
        let next = visitor.submit(&page, &answers(&page, &prose())).await;
        assert!(next.redirected, "{:?}", next.texts("main"));
        if !page.texts("textarea").is_empty() {
            inspector.page(&visitor.get(&page.url).await);
        }
        page = next;
    }
}

#[tokio::test]
async fn it_stays_text_from_a_run_through_a_study_to_its_report() {
    let reply = format!("no: {}\n({AWKWARD:?}, is, {AWKWARD:?}) | {AWKWARD}\nZoë: person", prose());
    let model = ModelServer::always(completion(&reply)).await;
    let (tacit, mut inspector) = (model.tacit(0).await, EscapingChecker::default());
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/example-a.json");
    let mut run = with_text(example, &["lemon cake", "social", "The plums are a gift"], AWKWARD);
    run["contexts"].as_array_mut().unwrap().truncate(2);
    (run["model"], run["contexts"][0]["text"]) = (AWKWARD.into(), prose().into());
    tacit.write("run.json", run.to_string());
    tacit.write("texts.jsonl", json!({ "text": AWKWARD, "kind": AWKWARD }).to_string());
    study(&tacit, "example-a", "entry = 'sona'\ncredit_url = 'https://sona.example/credit?survey_code=XXXX'");
    for command in
        ["run import run.json", "iie texts.jsonl --name mock --model openai:mock", "study check pilot.toml"]
    {
        inspector.command(&tacit, command);
    }
    let pilot = PilotFixture::publish(tacit);
    for code in 1001..1003 {
        let end = take_part(&mut inspector, &format!("{}?survey_code={code}", pilot.link())).await;
        assert_eq!(end.texts("a[href^='https://sona.example']").len(), 1, "{:?}", end.texts("main"));
    }
    let (tacit, sitting) = (&pilot.tacit, pilot.sittings()[0]["participant"].as_str().unwrap().to_owned());
    for command in [
        "run list",
        "run show mock",
        "run show example-a",
        "compare example-a example-a",
        "study list",
        "study preview pilot --out out/preview",
        &format!("sitting show pilot {sitting}"),
        "screen pilot",
        "screen pilot --release-unflagged",
        "code pilot export --out out/codes.xlsx",
        "export pilot --out out/long.xlsx",
        "export pilot --release --out out/release",
        "export pilot --wide --out out/wide.csv",
    ] {
        inspector.command(tacit, command);
    }
    inspector.folder(&tacit.folder().join("out"));
    let console = console_client(&pilot.server).await;
    inspector.crawl(&console, &unlinked()).await;
    for path in ["/elsewhere", "/s/%3Codd%3E/1", "/static/1/none", "/console/study/%3Codd%3E", "/s/a/1/draft"]
    {
        inspector.page(&console.visitor.get(format!("{}{path}", pilot.server.url())).await);
    }
    inspector.page(&console.post("/studies/new", &[("name", AWKWARD), ("title", AWKWARD)]).await);
    inspector.page(&console.upload("/runs/import", &[], "<odd>.json", AWKWARD.as_bytes()).await);
    inspector.assert_met(&[
        "/join/",
        "/s/",
        "/run/mock/context/",
        "/items/",
        "/sittings/",
        "/screening",
        "/coding/context/",
        "/report ",
        ".tex",
        ".svg",
        "answers.csv",
        "pilot-long.csv",
        "wide.csv",
        "long.xlsx",
        "codes.xlsx",
        "tacit sitting show",
        "tacit screen",
    ]);
}

#[tokio::test]
async fn it_stays_text_from_a_story_through_annotation_to_graphs_and_scores() {
    let (tacit, mut inspector) = (Tacit::new().await, EscapingChecker::default());
    let mut story = with_text(STORY, &["Martin Quill"], AWKWARD);
    (story["model"], story["documents"][0]["tags"]) =
        (AWKWARD.into(), json!({ "genre": AWKWARD, "title": AWKWARD }));
    tacit.write("story.json", story.to_string());
    tacit.write("words.md", with_links());
    tacit.write("out/.keep", "");
    let create = ["annotation", "create", "tales", "--instructions", "words.md", "--consent", "words.md"];
    tacit.ok(&[&create[..], &["--title", AWKWARD, "--contact", AWKWARD]].concat());
    for command in [
        "run import story.json",
        "run show example-story",
        "annotation add tales story.json",
        "workbench new --run example-story --name story",
        "graph story.json --out out/a.svg --out out/a.graphml --out out/a.csv",
        "score example-story --gold out/a.csv --resamples 100 --out out/scores",
        "reason out/a.csv",
    ] {
        inspector.command(&tacit, command);
    }
    study(&tacit, "example-story", "");
    let pilot = PilotFixture::publish(tacit);
    let (tacit, visitor) = (&pilot.tacit, &pilot.visitor);
    take_part(&mut inspector, &pilot.link()).await;
    let links = tacit.json(&["annotation", "invite", "tales", "--id", AWKWARD, "--id", "second"]);
    tacit.ok(&["annotation", "assign", "tales"]);
    for (link, child) in links.as_array().unwrap().iter().zip(["Ada", "Jory Pask"]) {
        let consent = visitor.get(link["link"].as_str().unwrap()).await;
        let list = visitor.submit(&consent, NO_CHANGES).await;
        let task = visitor.get(list.url.join(&list.attributes("ol a.button", "href")[0]).unwrap()).await;
        // Each can do only what their condition allows.
        let decisions = [
            json!({ "kind": "accept", "characters": [AWKWARD, child] }),
            json!({ "kind": "add", "name": AWKWARD }),
            json!({ "kind": "add", "name": child }),
            json!({ "kind": "judge", "confirm": [{ "subject": AWKWARD, "relation": "father", "object": child }] }),
        ];
        let mut statuses = Vec::new();
        for (key, decision) in decisions.iter().enumerate() {
            let call = json!({ "call": "edit", "key": key.to_string(), "action": { "decide": decision } });
            statuses.push(visitor.post(&task.url, &[("call".to_owned(), call.to_string())]).await.status);
        }
        assert_eq!(statuses.last(), Some(&200));
        let review = visitor.get(format!("{}/hand-in", task.url)).await;
        let end = visitor.submit(&review, NO_CHANGES).await;
        [consent, list, task, review, end].iter().for_each(|page| inspector.page(page));
    }
    inspector.command(tacit, "annotation report tales --out out/annotation");
    inspector.folder(&tacit.folder().join("out"));
    let console = console_client(&pilot.server).await;
    inspector.crawl(&console, &[]).await;
    inspector.assert_met(&[
        "/annotate/",
        "/s/",
        "/run/example-story/document/",
        "/drawing",
        "/annotation/tales/document/",
        "/annotation/tales/links",
        "a.svg",
        "a.graphml",
        "a.csv",
        ".tex",
        "tacit reason",
    ]);
}

#[tokio::test]
async fn it_stays_text_as_the_items_raters_and_labels_of_a_table() {
    let (tacit, mut inspector) = (Tacit::new().await, EscapingChecker::default());
    let named = |number: usize| format!("{AWKWARD}{number}");
    let rating = |at: usize| {
        let (item, rater) = (at / 3, at % 3);
        format!(
            "{}\n",
            json!({ "item": named(item), "rater": named(rater), "label": named((item + at / 7) % 2) })
        )
    };
    tacit.write("ratings.jsonl", (0..60).map(rating).collect::<String>());
    let label = |item: usize| format!("{}\n", json!({ "item": named(item), "label": named(item % 2) }));
    tacit.write("=1+1<odd>5%_$.jsonl", (0..20).map(label).collect::<String>());
    inspector.command(&tacit, "agree ratings.jsonl --against =1+1<odd>5%_$.jsonl --resamples 100 --out out");
    inspector.folder(&tacit.folder().join("out"));
    inspector.assert_met(&["report.html", ".tex", ".csv", ".svg", "tacit agree"]);
}

#[tokio::test]
async fn it_stays_text_as_the_texts_labels_and_models_of_a_studys_table() {
    let (tacit, mut inspector) = (Tacit::new().await, EscapingChecker::default());
    let (label, model) = ("=1+1 <odd> \" odd=\"5%_$", "=1+1 <odd> judge");
    let row = |at: usize| {
        let (text, verdict) = (format!("{AWKWARD} {at}"), [label, "no"][at % 2]);
        format!("{}\n", json!({ "prompt": AWKWARD, "text": text, "topic": AWKWARD, model: verdict }))
    };
    tacit.write("rows.jsonl", (0..4).map(row).collect::<String>());
    tacit.ok(&["study", "create", "pilot", "--table", "rows.jsonl", "--model", model, "--question", AWKWARD]);
    let pilot = PilotFixture::publish(tacit);
    let status = pilot.tacit.json(&["study", "status", "pilot"]);
    for _ in 0..2 {
        take_part(&mut inspector, status["links"]["open"].as_str().unwrap()).await;
    }
    inspector.command(&pilot.tacit, "study preview pilot");
    inspector.crawl(&console_client(&pilot.server).await, &unlinked()).await;
    inspector.assert_met(&["/s/", "/items", "/sittings/", "/report ", ".tex", ".svg", "pilot-long.csv"]);
}
