//! Tables of ratings, into a study and out of it again.

use serde_json::{Value, json};
use tacit_harness::console_client::ConsoleClient;
use tacit_harness::server::TestServer;
use tacit_harness::tacit::Tacit;

const ROWS: usize = 30;
const FIGURES: [&str; 5] = ["items", "raters", "ratings", "krippendorff_alpha", "ties"];

fn vote(item: usize, rater: usize) -> &'static str {
    ["yes", "no"][usize::from(item.is_multiple_of(3) != (item + rater).is_multiple_of(7))]
}

fn rows(header: &str, row: impl Fn(usize) -> String) -> String {
    format!("{header}\n{}", (0..ROWS).map(|item| row(item) + "\n").collect::<String>())
}

/// A published study `s` of several forms, whose judge failed on one row, and three people's labels in `wide.csv`.
async fn with_study() -> Tacit {
    let tacit = Tacit::new().await;
    let judge = |item: usize| if item == 4 { "ERROR" } else { vote(item, 5) };
    let table =
        rows("id,text,judge,topic,gold", |n| format!("q{n},Text number {n},{},t{},", judge(n), n % 2));
    tacit.write("t.csv", format!("{table}g,Plainly so,yes,t0,yes\n"));
    tacit.ok(&["study", "create", "s", "--table", "t.csv"]);
    tacit.write("s.toml", tacit.read("s.toml").replace("contexts_per_form = 40", "contexts_per_form = 8"));
    tacit.ok(&["study", "publish", "s.toml", "--yes"]);
    tacit.write(
        "wide.csv",
        rows("id,Ana,Bo,Cy", |n| format!("q{n},{},{},{}", vote(n, 0), vote(n, 1), vote(n, 2))),
    );
    tacit
}

fn import(tacit: &Tacit, file: &str, more: &[&str]) -> Value {
    tacit.json(&[&["import", "s", file, "--cohort", "old"], more].concat())
}

fn figures(result: &Value) -> [Value; 5] {
    FIGURES.map(|key| result[key].clone())
}

#[tokio::test]
async fn more_raters_than_one_transaction_takes_are_stored_and_added_to() {
    let tacit = with_study().await;
    let table = |items: usize| {
        let votes = (0..120).flat_map(|rater| (0..items).map(move |item| (item, rater)));
        let rows: String =
            votes.map(|(item, rater)| format!("q{item},r{rater},{}\n", vote(item, rater))).collect();
        format!("item,rater,label\n{rows}")
    };
    tacit.write("first.csv", table(3));
    tacit.write("all.csv", table(5));
    assert_eq!(import(&tacit, "first.csv", &["--yes"])["responses"]["new"], 120);
    assert_eq!(import(&tacit, "all.csv", &["--yes"])["responses"]["extended"], 120);

    let direct = tacit.json(&["agree", "all.csv"]);
    assert_eq!(figures(&tacit.json(&["report", "s"])["results"][0]), figures(&direct));
}

#[tokio::test]
async fn a_report_on_imported_ratings_and_agree_on_its_export_give_what_agree_gives() {
    let tacit = with_study().await;
    let direct = tacit.json(&["agree", "wide.csv", "--against", "t.csv", "--against-column", "judge"]);
    assert_eq!(import(&tacit, "wide.csv", &[])["stored"], false);
    assert_eq!(import(&tacit, "wide.csv", &["--yes"])["responses"]["new"], 3);

    let report = tacit.json(&["report", "s"]);
    let result = &report["results"][0];
    assert_eq!(figures(result), figures(&direct));
    assert_eq!([&result["mha"], &result["failures"]], [&direct["models"]["t"]["mha"], &json!(1)]);
    assert_eq!(report["breakdowns"].as_array().unwrap().iter().filter(|it| it["by"] == "topic").count(), 2);

    tacit.ok(&["simulate", "s", "--participants", "5"]);
    tacit.ok(&["export", "s", "--out", "answers.csv"]);
    assert!(!tacit.read("answers.csv").contains("Ana"));
    let exported = tacit.json(&["agree", "answers.csv", "--against-column", "model_answer"]);
    assert_eq!(figures(&exported), figures(&direct));
    assert_eq!(exported["models"]["model_answer"]["mha"], result["mha"]);
    let made_up = ["import", "s", "answers.csv", "--cohort", "x", "--where", "simulated=true", "--yes"];
    assert!(tacit.fails(&made_up).contains("only people's ratings"));
    assert!(
        tacit.fails(&["import", "s", "answers.csv", "--cohort", "x"]).contains("the study's own answers")
    );
}

#[tokio::test]
async fn a_second_import_adds_only_what_is_new_and_changes_nothing() {
    let tacit = with_study().await;
    tacit.write("first.csv", "item,rater,label\nq1,Ana,no\nq20,Ana,yes\ng,Ana,no\nq99,Bo,no\n");
    let first = import(&tacit, "first.csv", &["--yes"]);
    assert_eq!(
        first["ratings"],
        json!({ "new": 2, "known": 0, "changed": 0, "left_out": 2, "withdrawn": 0 })
    );
    let second = import(&tacit, "wide.csv", &["--yes"]);
    assert_eq!(second["responses"], json!({ "new": 2, "extended": 1, "known": 0 }));
    assert_eq!(
        second["ratings"],
        json!({ "new": 88, "known": 1, "changed": 1, "left_out": 0, "withdrawn": 0 })
    );
    assert_eq!(import(&tacit, "wide.csv", &["--yes"])["ratings"]["new"], 0);
    let result = &tacit.json(&["report", "s"])["results"][0];
    assert_eq!([&result["raters"], &result["ratings"]], [3, 90]);
}

fn totals(tacit: &Tacit) -> [Value; 2] {
    let result = &tacit.json(&["report", "s"])["results"][0];
    [result["raters"].clone(), result["ratings"].clone()]
}

#[tokio::test]
async fn a_rater_stays_one_participant_through_a_new_version_with_other_ids() {
    let tacit = with_study().await;
    tacit.write(
        "first.csv",
        rows("id,rater,label", |n| format!("q{n},Ana,{}", if n < 10 { vote(n, 0) } else { "" })),
    );
    import(&tacit, "first.csv", &["--yes"]);
    for file in ["t.csv", "wide.csv"] {
        tacit.write(file, tacit.read(file).replace("\nq", "\nitem").replace("Ana", "ana"));
    }
    tacit.write("s.toml", tacit.ok(&["study", "show", "s"]));
    tacit.ok(&["study", "publish", "s.toml", "--yes"]);
    let second = import(&tacit, "wide.csv", &["--yes"]);
    assert_eq!([&second["responses"]["extended"], &second["ratings"]["known"]], [1, 10]);
    assert_eq!(totals(&tacit), [3, 90]);
    assert_eq!(import(&tacit, "wide.csv", &[])["ratings"]["new"], 0);
    tacit.ok(&["export", "s", "--out", "answers.csv"]);
    assert_eq!(figures(&tacit.json(&["agree", "answers.csv"])), figures(&tacit.json(&["agree", "wide.csv"])));
}

#[tokio::test]
async fn ratings_that_may_be_stored_already_are_asked_about() {
    let tacit = with_study().await;
    let stop = |file: &str| tacit.fails(&["import", "s", file, "--cohort", "old", "--yes"]);
    tacit.write("part.csv", format!("id,rater,label\nq1,Ana,{}\n", vote(1, 0)));
    tacit.ok(&["import", "s", "part.csv", "--cohort", "pilot", "--yes"]);
    assert!(stop("wide.csv").contains("\"Ana\" has the same 1 rating in the cohort `pilot`"));
    assert_eq!(import(&tacit, "wide.csv", &["--overlap", "same", "--yes"])["ratings"]["new"], 89);

    tacit.write("votes.csv", "id,label\nq1,yes\nq1,no\nq2,no\n");
    tacit.write("shuffled.csv", "id,label\nq2,no\nq1,no\nq1,yes\n");
    tacit.write("more.csv", "id,label\nq1,no\nq1,no\nq2,yes\n");
    import(&tacit, "votes.csv", &["--yes"]);
    assert_eq!(tacit.json(&["import", "s", "shuffled.csv", "--cohort", "x", "--yes"])["ratings"]["new"], 0);
    assert!(stop("more.csv").contains("--overlap new"));
    assert_eq!(import(&tacit, "more.csv", &["--overlap", "same"])["ratings"]["new"], 2);
    assert_eq!(import(&tacit, "more.csv", &["--overlap", "new", "--yes"])["ratings"]["new"], 3);
    assert_eq!(totals(&tacit)[1], 96);
}

#[tokio::test]
async fn an_erased_rater_does_not_come_back() {
    let tacit = with_study().await;
    import(&tacit, "wide.csv", &["--yes"]);
    tacit.ok(&["sitting", "erase", "s", "Ana", "--yes"]);
    let again = import(&tacit, "wide.csv", &["--yes"]);
    assert_eq!([&again["ratings"]["withdrawn"], &again["ratings"]["new"]], [30, 0]);
}

#[tokio::test]
async fn items_are_found_by_their_text_where_a_tool_numbered_them_afresh() {
    let tacit = with_study().await;
    tacit.write(
        "r.csv",
        rows("id,text,annotator,label", |n| format!("q{},Text number {n},1,{}", (n + 1) % ROWS, vote(n, 5))),
    );
    assert_eq!(import(&tacit, "r.csv", &["--yes"])["matched_by"][0], "\"text\"");
    assert_eq!(tacit.json(&["report", "s"])["results"][0]["mha"], 1.0);
    tacit.write("r.csv", rows("id,text,annotator,label", |n| format!("q{n},Quite another {n},2,yes")));
    assert!(tacit.fails(&["import", "s", "r.csv", "--cohort", "old"]).contains("does not have the text"));
    assert_eq!(import(&tacit, "r.csv", &["--ignore-column", "text"])["ratings"]["new"], ROWS);
    tacit.write("r.csv", "item,rater,label\nq1,a,maybe\n");
    assert!(tacit.fails(&["import", "s", "r.csv", "--cohort", "old"]).contains("--read maybe=yes"));
}

#[tokio::test]
async fn imported_votes_on_pairs_say_nothing_of_position() {
    let tacit = Tacit::new().await;
    tacit.write(
        "t.csv",
        rows("id,prompt,answer_a,answer_b,judge", |n| format!("q{n},Ask {n},One {n},Two {n},a")),
    );
    tacit.ok(&["study", "create", "s", "--table", "t.csv"]);
    tacit.ok(&["study", "publish", "s.toml", "--yes"]);
    tacit.write(
        "r.csv",
        rows("id,winner", |n| format!("q{n},{}", if n < 10 { "model_b" } else { "model_a" })),
    );
    assert_eq!(import(&tacit, "r.csv", &["--yes"])["responses"]["new"], ROWS);
    let report = tacit.json(&["report", "s"]);
    assert!((report["results"][0]["mha"].as_f64().unwrap() - 2.0 / 3.0).abs() < 1e-9);
    assert_eq!(report.get("position_bias"), None);

    let shuffled = |n: usize| match n % 3 {
        0 => format!("q{n},Two {n},One {n},Ana,b"),
        _ => format!("q{n},One {n},Two {n},Ana,a"),
    };
    tacit.write("r.csv", rows("id,left,right,rater,label", shuffled));
    tacit.ok(&["import", "s", "r.csv", "--cohort", "shuffled", "--yes"]);
    assert_eq!(tacit.json(&["report", "s", "--cohort", "shuffled"])["results"][0]["mha"], 1.0);
}

#[tokio::test]
async fn the_console_asks_what_is_meant_and_stores_only_the_reading_that_was_seen() {
    let tacit = with_study().await;
    let server = TestServer::start(&tacit, &["serve"]);
    let console = ConsoleClient::set_up(&server).await;
    let csv = tacit.read("wide.csv").replace("q1,yes", "q1,.").replace("q2,yes", "q2,<b>");
    let asked = console.upload("/study/s/cohorts/ratings/file", &[], "old.csv", csv.as_bytes()).await;
    assert!(
        asked.says("old.csv, line 3: \".\" may mean that no rating was given"),
        "{:?}",
        asked.texts("main")
    );
    let remedy = |page: &tacit_harness::visitor::HtmlPage, at: usize| {
        [("remedy", page.attributes("[name=remedy]", "value").remove(at))]
    };
    let asked = console.visitor.submit(&asked, &remedy(&asked, 0)).await;
    assert!(asked.says("the label \"<b>\" is none of the study's options"));
    let read = console.visitor.submit(&asked, &remedy(&asked, 2)).await;
    assert_eq!(read.texts(".first-rows .tag"), ["item", "rater", "rater", "rater"]);
    assert!(read.says("88 ratings by 3 participants would join"));

    let changed = console.visitor.submit(&read, &[("confirm", "yes"), ("use-Cy", "ignore_column")]).await;
    assert!(changed.says("58 ratings by 2 participants would join"));
    assert!(
        console
            .visitor
            .submit(&changed, &[("confirm", "yes")])
            .await
            .says("58 ratings by 2 participants joined")
    );
    assert!(console.visitor.submit(&changed, &[("confirm", "yes")]).await.says("has been imported"));
    assert_eq!(tacit.json(&["report", "s"])["results"][0]["ratings"], 58);
}

#[tokio::test]
async fn two_presses_of_the_button_import_new_votes_once() {
    let tacit = with_study().await;
    tacit.write("votes.csv", "id,label\nq1,yes\nq1,no\n");
    import(&tacit, "votes.csv", &["--yes"]);
    let server = TestServer::start(&tacit, &["serve"]);
    let console = ConsoleClient::set_up(&server).await;
    let asked =
        console.upload("/study/s/cohorts/ratings/file", &[], "more.csv", b"id,label\nq1,no\nq1,no\n").await;
    let are_new = [("remedy", asked.attributes("[name=remedy]", "value").remove(1))];
    let read = console.visitor.submit(&asked, &are_new).await;
    assert!(read.says("You have said: All its ratings are new."));
    let press = || console.visitor.submit(&read, &[("confirm", "yes")]);
    tokio::join!(press(), press());
    assert_eq!(totals(&tacit)[1], 4);
}

#[tokio::test]
async fn answers_that_differ_only_in_a_sign_are_seen_to_trade_places() {
    let tacit = Tacit::new().await;
    tacit.write(
        "t.csv",
        rows("id,prompt,answer_a,answer_b,judge", |n| format!("q{n},Ask {n},x = 1{n},x = -1{n},a")),
    );
    tacit.ok(&["study", "create", "s", "--table", "t.csv"]);
    tacit.ok(&["study", "publish", "s.toml", "--yes"]);
    tacit.write("r.csv", rows("id,left,right,rater,label", |n| format!("q{n},x = -1{n},x = 1{n},Ana,b")));
    import(&tacit, "r.csv", &["--yes"]);
    assert_eq!(tacit.json(&["report", "s"])["results"][0]["mha"], 1.0);
}
