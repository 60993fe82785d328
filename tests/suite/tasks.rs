//! Studies of a user's table, from the file to the report.

mod asking;

use serde_json::{Value, json};
use tacit_harness::console_client::ConsoleClient;
use tacit_harness::server::TestServer;
use tacit_harness::tacit::Tacit;
use tacit_harness::visitor::HttpClient;

use crate::participant::rows;
use crate::questionnaires::{assert_no_triplets, open_link, take_part};
use crate::sit::sitter::sitter;

const ANSWERS: &str = include_str!("../../examples/answers.csv");

async fn with_examples() -> Tacit {
    let tacit = Tacit::new().await;
    tacit.write("examples/answers.csv", ANSWERS);
    tacit.write("examples/pairs.csv", include_str!("../../examples/pairs.csv"));
    tacit.write("examples/marking.toml", include_str!("../../examples/marking.toml"));
    tacit
}

/// Publishes `NAME.toml`, and gives a server with the study's link on it.
pub fn opened(tacit: &Tacit, name: &str) -> (TestServer, String) {
    let published = tacit.json(&["study", "publish", &format!("{name}.toml"), "--yes"]).to_string();
    let server = TestServer::start(tacit, &["serve"]);
    let link = published.split('"').find(|part| part.starts_with("http")).unwrap();
    let link = format!("{}/{}", server.url(), link.splitn(4, '/').last().unwrap());
    (server, link)
}

fn each(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|entry| entry[key].clone()).collect()
}

#[tokio::test]
async fn the_manuals_commands_lead_from_the_file_to_the_figure() {
    let tacit = Tacit::new().await;
    for line in include_str!("../../docs/tutorials/check-a-judge.md")
        .lines()
        .filter_map(|line| line.strip_prefix("tacit "))
    {
        let parts = line.split('"').enumerate();
        let words = parts
            .flat_map(|(at, part)| if at % 2 == 1 { vec![part] } else { part.split_whitespace().collect() });
        tacit.ok(&words.collect::<Vec<_>>());
    }
    assert!(tacit.folder().join("report/figures/mha.pdf").is_file());
    assert!(tacit.read("report/report.html").contains("Example items and simulated participants"));
    let report = tacit.json(&["report", "judges", "--cohort", "open-rehearsal"]);
    assert_eq!(each(&report["results"], "source"), json!(["lenient_judge", "strict_judge"]));
    assert_eq!(each(&report["results"], "items"), json!([48, 48]), "gold rows are in no figure");
    assert_eq!(each(&report["results"], "clusters"), json!([24, 24]));
    assert_eq!(each(&report["differences"], "paired_by"), json!(["items"]));
    assert_eq!(each(&report["breakdowns"], "items"), json!([16, 16, 16, 16, 16, 16]));

    std::fs::remove_dir_all(tacit.folder().join("examples")).unwrap();
    tacit.ok(&["bundle", "judges", "--cohort", "open-rehearsal", "--out", "b.zip"]);
    assert_eq!(tacit.json(&["study", "publish", "judges.toml", "--yes"])["new_version"], false);
    tacit.ok(&["reproduce", "b.zip"]);
}

#[tokio::test]
async fn an_uploaded_scale_is_rated_and_a_model_added_later_meets_the_same_answers() {
    let tacit = Tacit::new().await;
    let server = TestServer::start(&tacit, &["serve"]);
    let console = ConsoleClient::set_up(&server).await;
    assert!(console.get("/studies/new").await.says("Your table"));
    let csv = "Review;Score;Gold\r\nWorth 1;1,0;\r\n\"Worth 2\r\n<b>really</b>\";3;\r\nWorth 3;3;\r\nSurely 1;1;1\r\n";
    let check = console.upload("/studies/table", &[], "My reviews.csv", csv.as_bytes()).await;
    let refused = console.visitor.submit(&check, &[("task", "scale"), ("labels", "2\n3")]).await;
    assert!(refused.says("line 6: the gold answer 1"), "{:?}", refused.texts("main"));
    assert!(console.visitor.submit(&refused, &[("labels", "")]).await.redirected);
    let publish = async || console.change("/study/my-reviews/publish", &[("reviewed", "yes")]).await;
    publish().await;

    let link = open_link(&console, "my-reviews").await;
    let as_told = |text: &str, _: &[String]| text.chars().filter(char::is_ascii_digit).collect();
    let pages = take_part(&link, "", as_told).await;
    assert_eq!(pages.len(), 4, "consent, instructions, one page of rows, thanks");
    assert!(pages[2].body.contains("Worth 2\n&lt;b&gt;really"));
    assert!(!pages[1].says("Part 1"), "a form of one part counts no parts");
    assert!(!pages[2].says("Part 1"), "a form of one part counts no parts");
    take_part(&link, "", as_told).await;
    take_part(&link, "", |_, _| "3".to_owned()).await;
    let report = tacit.json(&["report", "my-reviews"]);
    let result = &report["results"][0];
    assert_eq!([&result["raters"], &result["mha"]], [&json!(2), &json!(2.0 / 3.0)]);
    // Squared distances: 1/3 observed, and 5/3 by chance.
    assert!((result["weighted_kappa"].as_f64().unwrap() - 0.8).abs() < 1e-9);
    assert_eq!(result["krippendorff_alpha_ordinal"], 1.0);
    assert_no_triplets(&tacit, &console, "my-reviews").await;
    assert!(console.get("/study/my-reviews/items/table/4").await.says("it is an attention check"));

    let csv = "Review,Score,Gold,New\nWorth 1,1,,1\n\"Worth 2\n<b>really</b>\",3,,2\nWorth 3,3,,3\nSurely 1,1,1,1\n";
    let check = console.upload("/study/my-reviews/table/file", &[], "more.csv", csv.as_bytes()).await;
    assert!(console.visitor.submit(&check, &[("column-3", "models")]).await.redirected);
    publish().await;
    let results = &tacit.json(&["report", "my-reviews"])["results"];
    assert_eq!(
        [each(results, "source"), each(results, "mha")],
        [json!(["New", "Score"]), json!([1.0, 2.0 / 3.0])]
    );
}

#[tokio::test]
async fn errors_name_their_items_where_a_page_repeats_its_question() {
    let tacit = Tacit::new().await;
    tacit.write("t.csv", "prompt,answer\nOne?,Good\nTwo?,Bad\n");
    tacit.ok(&["study", "create", "mood", "--table", "t.csv", "--labels", "sad,glad"]);
    let (_server, link) = opened(&tacit, "mood");
    let (visitor, nothing): (_, [(&str, &str); 0]) = (HttpClient::new(), []);
    let mut page = visitor.get(&link).await;
    for _ in ["consent", "instructions", "questions"] {
        page = visitor.submit(&page, &nothing).await;
    }
    let mut items = page.texts(".error-summary bdi");
    items.sort();
    assert_eq!(items, ["One?", "Two?"]);
}

#[tokio::test]
async fn people_who_always_take_the_first_answer_show_as_bias_and_favour_neither_side() {
    let tacit = with_examples().await;
    tacit.ok(&[
        "study",
        "create",
        "pairs",
        "--table",
        "examples/pairs.csv",
        "--gold",
        "",
        "--model",
        "judge",
    ]);
    let (_server, link) = opened(&tacit, "pairs");
    for _ in 0..2 {
        take_part(&link, "", |_, codes| codes[0].clone()).await;
    }
    let answers = rows(&tacit.ok(&["export", "pairs"]));
    assert!(answers.len() == 24 && answers.iter().all(|row| row["answer"] == row["shown_first"]));
    let report = tacit.json(&["report", "pairs"]);
    assert_eq!(
        [&report["position_bias"][0]["first_share"], &report["results"][0]["ties"]],
        [&json!(1.0), &json!(12)]
    );
}

#[tokio::test]
async fn without_labels_people_are_reported_alone_until_a_model_sits_the_form() {
    let models = sitter().await;
    let tacit = models.tacit(0).await;
    tacit.write("t.jsonl", "{\"text\": \"Good\"}\n{\"text\": \"Bad\"}\n{\"text\": \"Awful\"}\n");
    assert!(tacit.fails(&["study", "create", "mood", "--table", "t.jsonl"]).contains("--labels"));
    tacit.ok(&["study", "create", "mood", "--table", "t.jsonl", "--labels", "sad,glad"]);
    let (_server, link) = opened(&tacit, "mood");
    for _ in 0..2 {
        take_part(&link, "", |text, _| if text == "Good" { "glad" } else { "sad" }.to_owned()).await;
    }
    let alone = &tacit.json(&["report", "mood", "--out", "report"])["results"][0];
    assert!(alone["krippendorff_alpha"] == 1.0);
    assert!(alone.get("mha").is_none());
    assert!(!tacit.read("report/report.html").contains("Models against people"));
    tacit.ok(&["sit", "mood", "--model", "openai:first"]);
    assert_eq!(tacit.json(&["report", "mood"])["leaderboard"]["measures"][0]["ranking"][0]["mha"], 2.0 / 3.0);
}

#[tokio::test]
async fn on_a_scale_the_leaderboard_has_a_models_distance_from_peoples_mean() {
    let models = sitter().await;
    let tacit = models.tacit(0).await;
    tacit.write("t.csv", "text\nWorth 1\nWorth 2\nWorth 3\n");
    tacit.ok(&["study", "create", "worth", "--table", "t.csv", "--labels", "1,2,3"]);
    let (_server, link) = opened(&tacit, "worth");
    take_part(&link, "", |text, _| text.chars().filter(char::is_ascii_digit).collect()).await;
    tacit.ok(&["sit", "worth", "--model", "openai:first"]);

    let report = tacit.json(&["report", "worth"]);
    let entry = &report["leaderboard"]["measures"][0]["ranking"][0];
    assert_eq!([&entry["mae"], &entry["mean_error"]], [1.0, -1.0]);
    assert!(entry["undefined"]["spearman"].is_string(), "it always answers 1: {entry}");
}

#[tokio::test]
async fn a_form_written_in_toml_alone_has_its_measures_follow_ups_and_free_text_reported() {
    let tacit = with_examples().await;
    let lines: Vec<&str> = ANSWERS.lines().collect();
    tacit.write("few.csv", [lines[0], lines[1], lines[4], lines[lines.len() - 1]].join("\n"));
    tacit.ok(&["study", "create", "own", "--table", "few.csv", "--form", "examples/marking.toml"]);
    let (_server, link) = opened(&tacit, "own");
    let pages = take_part(&link, "Try again.", |_, codes| codes[1].clone()).await;
    assert_eq!(pages.iter().filter(|page| page.says("Eleven.")).count(), 2, "a check has its follow-up too");
    take_part(&link, "", |_, codes| codes[0].clone()).await;

    let report = tacit.json(&["report", "own", "--out", "report"]);
    let results = &report["results"];
    assert_eq!(each(results, "measure"), json!(["correctness", "correctness", "clarity", "fault"]));
    assert_eq!(each(results, "source"), json!(["lenient", "strict", "table", "table"]));
    assert_eq!(
        each(results, "ratings"),
        json!([2, 2, 2, 2]),
        "who failed the check is out, and so is the check"
    );
    assert!(results[2].get("krippendorff_alpha_ordinal").is_some());
    assert!(!report["warnings"].to_string().contains("plan"));
    assert!(tacit.read("report/report.html").contains("Try again."));
}
