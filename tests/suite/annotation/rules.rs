//! Editing, keeping and adopting rule bases.

use serde_json::json;
use tacit_harness::console_client::ConsoleClient;
use tacit_harness::server::TestServer;
use tacit_harness::tacit::Tacit;
use tacit_harness::visitor::HtmlPage;

use super::{STORY, faults};

const GRANDPARENTS: &str = "  \"parent + parent = grandparent\",\n";

async fn with_workbench() -> (Tacit, String) {
    let tacit = Tacit::new().await;
    tacit.ok(&["workbench", "new", STORY, "--name", "story"]);
    let rules = tacit.ok(&["rules", "show"]);
    (tacit, rules)
}

/// Nobody can be the rival of their employee.
fn with_clash(rules: &str) -> String {
    rules.replacen("impossible = [\n", "impossible = [\n  [\"rival\", \"employer\"],\n", 1)
}

fn typed(page: &HtmlPage) -> String {
    page.each("#text", |text| text.text().collect::<String>()).concat()
}

#[tokio::test]
async fn rules_are_saved_compared_previewed_adopted_and_restored_by_command() {
    let (tacit, built_in) = with_workbench().await;
    tacit.ok(&["workbench", "confirm", "story", "Captain Harrow", "employer", "Eleanor Quill"]);
    let first = with_clash(&built_in);
    tacit.write("own.toml", format!("\u{feff}{}", first.replace('\n', "\r\n")));
    for _ in 0..2 {
        assert_eq!(tacit.json(&["rules", "save", "own", "own.toml"])["number"], 1);
    }
    let effect = tacit.json(&["rules", "adopt", "own", "--workbench", "story"]);
    assert!(effect["conflicts"]["gained"][0].as_str().unwrap().contains("rival"), "{effect:#}");
    assert_eq!(effect["facts"], json!({ "gained": [], "lost": [] }));

    tacit.write("own.toml", built_in.replace(GRANDPARENTS, ""));
    let effect = tacit.json(&["rules", "preview", "--file", "own.toml", "--workbench", "story"]);
    assert_eq!(effect["conflicts"]["lost"].as_array().unwrap().len(), 1, "{effect:#}");
    assert!(
        effect["facts"]["lost"].to_string().contains("Tobias Wren is a grandfather of Ada."),
        "{effect:#}"
    );
    assert!(tacit.fails(&["rules", "save", "own", "own.toml", "--after", "7"]).contains("saved meanwhile"));
    tacit.ok(&["rules", "save", "own", "own.toml", "--after", "1", "--note", "No grandparents"]);
    assert!(tacit.ok(&["rules", "diff", "own"]).contains(&format!("- {GRANDPARENTS}")));
    assert_eq!(tacit.json(&["rules", "restore", "own@1"])["number"], 3);
    assert_eq!(tacit.ok(&["rules", "export", "own"]), first);
    assert_eq!(tacit.json(&["rules", "list", "own"])[1]["note"], "No grandparents");
    assert!(tacit.fails(&["rules", "export", "own@4"]).contains("from 1 to 3"));
    assert!(tacit.fails(&["rules", "save", "built-in", "own.toml"]).contains("cannot be changed"));
}

#[tokio::test]
async fn a_refused_or_overtaken_save_keeps_the_text_and_says_why() {
    let (tacit, built_in) = with_workbench().await;
    let server = TestServer::start(&tacit, &["serve"]);
    let console = ConsoleClient::set_up(&server).await;
    let save = async |rules: &str, text: &str, more: &[(&str, &str)]| {
        let fields = [&[("text", text), ("name", "own"), ("after", "0"), ("wish", "save")], more].concat();
        console.upload(&format!("/rules/{rules}/edit?workbench=story"), &fields, "", b"").await
    };
    let line = built_in.lines().position(|line| line == GRANDPARENTS.trim_end()).unwrap() + 1;
    let misspelt = built_in.replace(GRANDPARENTS, "  \"parent + parnet = grandparent\", # </textarea>\n");
    let refused = save("built-in", &misspelt, &[]).await;
    assert!(faults(&refused).contains(&format!("line {line}")), "{}", faults(&refused));
    assert_eq!((refused.status, typed(&refused)), (422, misspelt));

    let absurd = built_in.replace(GRANDPARENTS, "  \"parent + parent = sibling\",\n");
    let refused = save("built-in", &absurd, &[]).await;
    assert!(refused.says("the generations do not add up"));
    assert_eq!(typed(&refused), absurd);
    assert!(save("built-in", &absurd, &[("despite", "yes")]).await.says("Version 1 of 1"));
    assert!(faults(&save("built-in", &built_in, &[]).await).contains("already called"));

    let (theirs, mine) = (with_clash(&built_in), built_in.replace(GRANDPARENTS, ""));
    save("own@1", &theirs, &[("after", "1")]).await;
    let overtaken = save("own@1", &mine, &[("after", "1")]).await;
    assert!(faults(&overtaken).contains("saved version 2"));
    assert!(overtaken.says("[\"rival\", \"employer\"]"));
    assert_eq!(
        (typed(&overtaken), overtaken.attributes("[name=after]", "value")),
        (mine.clone(), vec!["2".into()])
    );

    let preview = save("own@1", &mine, &[("wish", "check")]).await;
    assert!(preview.says("Facts lost"));
    assert!(preview.says("Not saved yet"));
    let adopted = save("own@1", &mine, &[("after", "2"), ("wish", "adopt")]).await;
    assert!(adopted.says("now reasons by own, version 3"));
    assert!(adopted.url.path().ends_with("/workbench/story"));
    assert!(console.get("/rules/built-in?workbench=story").await.says("Facts gained"));
    assert_eq!(console.get("/rules/own@2/file").await.body, theirs);
    let uploaded =
        console.upload("/rules/own/edit", &[("wish", "check")], "own.toml", theirs.as_bytes()).await;
    assert_eq!(typed(&uploaded), theirs);
}

#[tokio::test]
async fn the_preview_lists_a_fact_that_becomes_a_suggestion() {
    let (tacit, built_in) = with_workbench().await;
    tacit.write("own.toml", built_in.replace(GRANDPARENTS, ""));
    let effect = tacit.json(&["rules", "preview", "--file", "own.toml", "--workbench", "story"]);
    assert_eq!(effect["suggestions"]["gained"], json!(["Tobias Wren is a grandfather of Ada."]));
}

#[tokio::test]
async fn the_page_of_an_old_version_overwrites_no_newer_one_unseen() {
    let (tacit, built_in) = with_workbench().await;
    let server = TestServer::start(&tacit, &["serve"]);
    let console = ConsoleClient::set_up(&server).await;
    let save = |text: &str| {
        tacit.write("own.toml", text);
        tacit.ok(&["rules", "save", "own", "own.toml"]);
    };
    save(&built_in);
    save(&built_in.replace(GRANDPARENTS, ""));
    let known =
        console.get("/rules/own@1").await.attributes("[action$=restore] [name=after]", "value").remove(0);
    save(&with_clash(&built_in));

    assert!(console.post("/rules/own@1/restore", &[("after", &known)]).await.says("saved a newer version"));
    let after = console.get("/rules/own@2/edit").await.attributes("[name=after]", "value").remove(0);
    let fields = [("text", &*built_in), ("after", &after), ("wish", "save")];
    assert!(faults(&console.upload("/rules/own@2/edit", &fields, "", b"").await).contains("saved version 3"));
    assert_eq!(tacit.json(&["rules", "list"])[0]["number"], 3);
}
