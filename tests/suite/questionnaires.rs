//! The questionnaires on relations, on their logic and on usability, from making a study to its results.

use serde_json::{Value, json};
use tacit_harness::console_client::ConsoleClient;
use tacit_harness::server::TestServer;
use tacit_harness::tacit::Tacit;
use tacit_harness::visitor::{HtmlPage, HttpClient};

/// Takes part, answering each choice by `choose(its text, its codes)`, and gives every page on the way.
pub async fn take_part(link: &str, typed: &str, choose: impl Fn(&str, &[String]) -> String) -> Vec<HtmlPage> {
    let visitor = HttpClient::new();
    let mut pages = vec![visitor.get(link).await];
    while let Some(page) = pages.last().filter(|page| page.completion_code().is_none()) {
        let mut names = page.attributes("input[type=radio]", "name");
        names.dedup();
        let answer = |(name, text): (String, String)| {
            let code = choose(&text, &page.attributes(&format!("[name={name}]"), "value"));
            (name, code)
        };
        let mut answers: Vec<_> = names.into_iter().zip(page.texts("legend")).map(answer).collect();
        answers.extend(page.attributes("textarea", "name").into_iter().map(|name| (name, typed.to_owned())));
        let next = visitor.submit(page, &answers).await;
        assert!(next.redirected, "{:?}", next.texts("main"));
        pages.push(next);
    }
    pages
}

pub async fn open_link(console: &ConsoleClient, study: &str) -> String {
    console.get(&format!("/study/{study}")).await.attributes("#link-open", "value").remove(0)
}

fn assert_silent_on_triplets(text: &str) {
    let place = text.to_lowercase().find("triplet");
    assert!(place.is_none(), "{:?}", place.and_then(|at| text.get(at.saturating_sub(200)..at + 7)));
}

/// In its pages in the console, its report and its release.
pub async fn assert_no_triplets(tacit: &Tacit, console: &ConsoleClient, study: &str) {
    for path in
        ["", "/design", "/items", "/forms", "/wording", "/publish", "/sittings", "/data", "/data/report"]
    {
        let page = console.get(&format!("/study/{study}{path}")).await;
        assert_eq!(page.status, 200, "{path}");
        assert_silent_on_triplets(&page.texts("body").concat());
    }
    tacit.ok(&["export", study, "--release", "--out", "release"]);
    assert_silent_on_triplets(&tacit.read("release/codebook.md"));
    assert_silent_on_triplets(&tacit.ok(&["study", "preview", study]));
}

#[tokio::test]
async fn the_demo_story_is_judged_blind_and_reported_by_origin() {
    let tacit = Tacit::new().await;
    let server = TestServer::start(&tacit, &["demo"]);
    let check = tacit.json(&["study", "check", "demo-story"])["checks"][0]["statement"].clone();
    let choose = |text: &str, _: &[String]| {
        let is_wrong =
            check == text || text.starts_with("Ruth Wren is the mother") || text.contains("grandfather");
        if is_wrong { "wrong" } else { "right" }.to_owned()
    };
    for _ in 0..2 {
        let link = server.announced["story_link"].as_str().unwrap();
        for page in take_part(link, "Nell is Eleanor", choose).await {
            assert!(page.says("Example study"));
            for sign in ["extracted", "inferred", "rejected", "origin=", "attention", "the-ferry"] {
                assert!(!page.body.contains(sign), "{sign} in {}", page.heading());
            }
        }
    }
    let report = tacit.json(&["report", "demo-story"]);
    assert_eq!(
        (&report["results"][0]["compared"], &report["results"][0]["mha"]),
        (&json!(12), &json!(11.0 / 12.0))
    );
    let origins = report["acceptance"][0]["origins"].as_array().unwrap();
    let rates: Vec<Value> =
        origins.iter().map(|it| json!([it["origin"], it["accepted"], it["items"]])).collect();
    assert_eq!(json!(rates), json!([["extracted", 7, 7], ["inferred", 3, 4], ["rejected", 0, 1]]));
    let export = tacit.json(&["export", "demo-story", "--cohort", "open"]);
    let rows =
        |key: &str, value: &str| export.as_array().unwrap().iter().filter(|row| row[key] == value).count();
    assert_eq!((rows("origin", "inferred"), rows("answer", "Nell is Eleanor")), (8, 2));

    let console = ConsoleClient::set_up(&server).await;
    assert!(console.get("/study/demo-story/data/report").await.says("Nell is Eleanor"));
    assert_no_triplets(&tacit, &console, "demo-story").await;
    let made = console.change("/studies/new?run=example-story", &[("name", "mine")]).await;
    assert_eq!(made.url.path(), "/console/study/mine");
    assert_eq!(tacit.json(&["study", "show", "mine"])["form"], "relations");
    assert!(
        tacit
            .fails(&["study", "create", "x", "--run", "example-story", "--form", "iie"])
            .contains("use the form `relations`")
    );
    assert!(
        tacit
            .fails(&["study", "create", "x", "--run", "example-story", "--run", "example-a"])
            .contains("different pipelines")
    );
    assert!(tacit.fails(&["export", "demo-story", "--rules"]).contains("not a study of a rule base"));
}

#[tokio::test]
async fn two_people_label_a_list_of_relations_into_a_rule_base() {
    let tacit = Tacit::new().await;
    tacit.write("feudal.json", r#"{ "relations": ["liege", "vassal"] }"#);
    tacit.ok(&["study", "create", "logic", "--rules", "feudal.json", "--relation", "liege"]);
    tacit.ok(&["study", "publish", "logic.toml", "--yes"]);
    assert!(tacit.fails(&["export", "logic", "--rules"]).contains("no included participant"));
    let server = TestServer::start(&tacit, &["serve"]);
    let console = ConsoleClient::set_up(&server).await;
    for doubts in [false, true] {
        let choose = |text: &str, codes: &[String]| {
            let is_conflict = codes[0] == "no";
            let accepts = match text {
                "Sam is a vassal of Alex" | "Alex is a liege of Sam" => !is_conflict,
                "Sam is a liege of Alex" => is_conflict,
                "Alex is a liege of Robin" => !is_conflict && !doubts,
                _ => false,
            };
            if accepts { "yes" } else { "no" }.to_owned()
        };
        take_part(&open_link(&console, "logic").await, "", choose).await;
    }
    tacit.ok(&["export", "logic", "--rules", "--out", "agreed.json"]);
    let base: Value = serde_json::from_str(&tacit.read("agreed.json")).unwrap();
    assert_eq!(
        (&base["inverse"], &base["asymmetric"]),
        (&json!([["liege", "vassal"]]), &json!([["liege", "liege"]]))
    );
    assert_eq!((&base["compose"], &base["notes"]["unsure"][0]["kind"]), (&json!([]), &json!("compose")));
    assert_eq!(console.get("/study/logic/data/rules").await.body, tacit.read("agreed.json"));
    assert_eq!(tacit.json(&["report", "logic"])["rule_labels"]["pairs"][0]["differing"], 1);

    tacit.ok(&["rules", "check", "agreed.json"]);
    tacit.write("facts.csv", "subject,relation,object\nAnn,liege,Bo\n");
    let closure = &tacit.json(&["reason", "facts.csv", "--rules", "agreed.json"])["closure"];
    assert!(closure.as_array().unwrap().contains(&json!(["Bo", "vassal", "Ann"])));
    assert_no_triplets(&tacit, &console, "logic").await;
}

#[tokio::test]
async fn studies_that_need_no_run_are_made_in_the_console() {
    let tacit = Tacit::new().await;
    let server = TestServer::start(&tacit, &["serve"]);
    let console = ConsoleClient::set_up(&server).await;
    let refused =
        console.change("/studies/new?form=relation-logic", &[("relations", "parent, cuosin")]).await;
    assert!(refused.says("no relation cuosin"));
    console.visitor.submit(&refused, &[("relations", "parent; cousin")]).await;
    assert_eq!(
        tacit.json(&["study", "show", "relation-logic"])["rules"]["relations"],
        json!(["parent", "cousin"])
    );
    assert!(
        console
            .get("/study/relation-logic/items?context=built-in-rules/parent.parent")
            .await
            .says("Alex is a grandparent of Robin")
    );

    console.change("/studies/new?form=usability", &[("name", "feedback")]).await;
    assert!(
        console
            .change("/study/feedback/publish", &[("reviewed", "yes")])
            .await
            .says("Version 1 is published")
    );
    for place in [0, 2] {
        take_part(&open_link(&console, "feedback").await, "", |_, codes| codes[place].clone()).await;
    }
    tacit.ok(&["report", "feedback", "--out", "report"]);
    let report: Value = serde_json::from_str(&tacit.read("report/report.json")).unwrap();
    let opinions = report["opinions"].as_array().unwrap();
    let mut topics: Vec<&Value> = opinions.iter().map(|it| &it["topic"]).collect();
    topics.dedup();
    assert_eq!((opinions.len(), topics.len(), &report["warnings"]), (12, 4, &json!([])));
    assert_eq!((&opinions[11]["favourable"], &opinions[11]["unfavourable"]), (&json!(0.5), &json!(0.5)));
    assert!(tacit.read("report/figures/opinions.svg").contains("Would use it again"));
    assert_no_triplets(&tacit, &console, "feedback").await;
}
