//! Changing a study after people have answered it.

mod labels;
mod left_out;
mod stale_files;
mod stale_pages;

use serde_json::{Value, json};
use tacit_harness::console_client::{ADMINISTRATOR, ConsoleClient};
use tacit_harness::server::TestServer;
use tacit_harness::tacit::Tacit;
use tacit_harness::visitor::HttpClient;

use crate::api::client::Client;
use crate::participant::{ExportRow, NO_CHANGES, answers, rows};
use crate::questionnaires::take_part;
use crate::released;

const PUBLISH: [&str; 4] = ["study", "publish", "s.toml", "--yes"];
/// The judge is wrong about two of twelve.
const MHA: f64 = 10.0 / 12.0;

/// The study `s`, which three careful people have answered.
struct ReviewsFixture {
    tacit: Tacit,
    server: TestServer,
    link: String,
}

/// Twelve reviews of `thing`, and a gold row. `lovely` says whether the even ones or the odd ones are.
fn table(thing: &str, lovely: usize, gold: &str) -> String {
    let review = |number: usize| {
        let is_lovely = number % 2 == lovely;
        let judge = if is_lovely == (number > 2) { "positive" } else { "negative" };
        format!(
            "{number},Trip {number} by {thing} was {},{judge},\n",
            if is_lovely { "lovely" } else { "dreadful" }
        )
    };
    format!(
        "id,text,judge,gold\n{}g,The {thing} was plainly lovely,,{gold}\n",
        (1..=12).map(review).collect::<String>()
    )
}

fn ferries() -> String {
    table("ferry", 0, "positive")
}

fn figures(tacit: &Tacit, study: &str, options: &[&str]) -> (Value, Value, Value) {
    let mut report = tacit.json(&[&["report", study], options].concat());
    let result = &mut report["results"][0];
    (result["raters"].take(), result["compared"].take(), result["mha"].take())
}

fn expected_figures(raters: usize, items: usize, mha: f64) -> (Value, Value, Value) {
    (json!(raters), json!(items), json!(mha))
}

impl ReviewsFixture {
    async fn from_csv(csv: &str) -> Self {
        let tacit = Tacit::new().await;
        tacit.write("t.csv", csv);
        tacit.ok(&["study", "create", "s", "--table", "t.csv", "--question", "How good was it?"]);
        let server = TestServer::start(&tacit, &["serve"]);
        let tacit = tacit.with_env("TACIT_PUBLIC_URL", server.url());
        let link = tacit.json(&PUBLISH)["links"]["open"].as_str().unwrap().to_owned();
        let reviews = Self { tacit, server, link };
        for _ in 0..3 {
            reviews.take_part().await;
        }
        reviews
    }

    async fn take_part(&self) {
        take_part(&self.link, "", |text, codes| {
            let is_right = |code: &&String| code.eq_ignore_ascii_case("positive") == text.contains("lovely");
            codes.iter().find(is_right).unwrap().clone()
        })
        .await;
    }

    fn edit(&self, file: &str, old: &str, new: &str) {
        let text = self.tacit.read(file);
        assert!(text.contains(old), "{file} lacks {old}: {text}");
        self.tacit.write(file, text.replace(old, new));
    }

    fn publish(&self, options: &[&str]) -> Value {
        self.tacit.json(&[&PUBLISH, options].concat())
    }

    fn figures(&self) -> (Value, Value, Value) {
        figures(&self.tacit, "s", &[])
    }

    fn prose(&self, part: &str) -> String {
        self.tacit.json(&["report", "s"])[part].to_string()
    }

    fn export(&self) -> Vec<ExportRow> {
        rows(&self.tacit.ok(&["export", "s"])).into_iter().filter(|row| row["measure"] == "label").collect()
    }
}

#[tokio::test]
async fn labels_in_capitals_keep_every_answer_and_the_report_names_both_versions() {
    let study = ReviewsFixture::from_csv(&ferries()).await;
    study.edit("s.toml", "\"positive\"", "\"Positive\"");
    study.edit("s.toml", "\"negative\"", "\"Negative\"");
    let change = study.publish(&[])["changes"][0].take();
    assert_eq!([&change["kind"], &change["answers"]], [&json!("respelled"), &json!(36)]);

    study.take_part().await;
    assert_eq!(study.figures(), expected_figures(4, 12, MHA));
    for part in ["findings", "methods"] {
        assert!(study.prose(part).contains("pool versions 1 (3 participants) and 2 (1 participant)"));
    }
    let export = study.export();
    assert!(export.iter().all(|row| row["answer"].starts_with(['P', 'N']) && row["included"] == "true"));
    assert_eq!(export.iter().filter(|row| row["answer"] == row["model_answer"]).count(), 40);
    assert_eq!(export.iter().filter(|row| row["answer"] != row["answer_as_given"]).count(), 36);
    assert_eq!(rows(&study.tacit.ok(&["export", "s", "--wide"]))[0]["label:2"], "Positive");

    study.tacit.ok(&["bundle", "s", "--out", "s.zip"]);
    study.tacit.ok(&["reproduce", "s.zip"]);
}

#[tokio::test]
async fn a_reworded_question_is_asked_about_even_under_yes_and_can_be_decided_again() {
    let study = ReviewsFixture::from_csv(&ferries()).await;
    study.edit("s.toml", "How good", "How rude");
    let refusal = study.tacit.fails(&PUBLISH);
    assert!(refusal.contains("How rude"));
    assert!(refusal.contains("36 answers"));
    assert!(refusal.contains("--set-aside"));
    assert!(study.tacit.fails(&[&PUBLISH[..], &["--keep", "abc"]].concat()).contains("the id `abc`"));
    assert_eq!(study.tacit.json(&["study", "status", "s"])["version"], 1);

    let id = study.tacit.json(&["study", "check", "s.toml"])["changes"][0]["id"].take();
    let id = id.as_str().unwrap();
    study.publish(&["--set-aside", id]);
    study.take_part().await;
    assert_eq!(study.figures(), expected_figures(1, 12, MHA));
    assert!(study.prose("findings").contains("all that 3 earlier participants judged"));
    assert_eq!(figures(&study.tacit, "s", &["--as-of", "1"]), expected_figures(3, 12, MHA));
    for row in study.export() {
        let is_old = row["version"] == "1";
        assert_eq!([&row["set_aside"], &row["included"]], [&is_old.to_string(), &(!is_old).to_string()]);
        assert_eq!(row["item"].ends_with("@v1"), is_old);
    }

    study.tacit.ok(&["study", "versions", "s", "--keep", id]);
    assert_eq!(study.figures(), expected_figures(4, 12, MHA));
    assert!(study.prose("methods").contains("kept where version 2 reworded a question (36 answers)"));
}

#[tokio::test]
async fn a_new_table_with_the_same_ids_never_scores_old_answers_against_new_labels() {
    let study = ReviewsFixture::from_csv(&ferries()).await;
    study.tacit.write("t.csv", table("overnight sleeper train across the mountains", 1, "positive"));
    assert!(study.tacit.fails(&PUBLISH).contains("Most of the table is new"));
    study.publish(&["--keep", "all"]);
    assert_eq!(study.figures(), expected_figures(3, 12, MHA));
    study.take_part().await;
    assert_eq!(study.figures(), expected_figures(4, 24, MHA));
}

#[tokio::test]
async fn without_ids_a_deleted_row_takes_only_its_own_answers_with_it() {
    let without_ids: String =
        ferries().lines().map(|line| format!("{}\n", line.split_once(',').unwrap().1)).collect();
    let study = ReviewsFixture::from_csv(&without_ids).await;
    study.edit("t.csv", "Trip 1 by ferry was dreadful,positive,\n", "");
    study.publish(&[]);
    study.take_part().await;
    assert_eq!(study.figures(), expected_figures(4, 11, 10.0 / 11.0));
}

#[tokio::test]
async fn an_item_that_is_left_out_leaves_the_figures_until_it_is_put_back() {
    let study = ReviewsFixture::from_csv(&ferries()).await;
    let file = study.tacit.read("s.toml");
    study.tacit.write("s.toml", file.replace("drop = []", "drop = ['1', '2']"));
    study.publish(&[]);
    assert_eq!(study.figures(), expected_figures(3, 10, 1.0));
    assert!(study.prose("findings").contains("version 2 left items out (6 answers)"));
    assert_eq!(study.export().iter().filter(|row| row["included"] == "false").count(), 6);
    study.tacit.ok(&["export", "s", "--release", "--out", "release"]);
    let released = rows(&study.tacit.read("release/answers.csv"));
    assert_eq!(released.iter().filter(|row| row["set_aside"] == "true").count(), 6);

    study.tacit.write("s.toml", file);
    study.publish(&[]);
    assert_eq!(study.figures(), expected_figures(3, 12, MHA));
}

#[tokio::test]
async fn a_corrected_gold_answer_includes_the_careful_and_holds_for_someone_under_way() {
    let study = ReviewsFixture::from_csv(&table("ferry", 0, "negative")).await;
    assert_eq!(study.figures().0, 0);
    let visitor = HttpClient::new();
    let mut page = visitor.submit(&visitor.get(&study.link).await, NO_CHANGES).await;

    study.tacit.write("t.csv", ferries());
    assert!(study.tacit.ok(&["study", "check", "s.toml"]).contains("3 participants are newly included"));
    assert_eq!(study.publish(&[])["participants"]["included"], 3);
    assert_eq!(study.figures(), expected_figures(3, 12, MHA));

    while page.completion_code().is_none() {
        let mut fields = answers(&page, "");
        fields
            .iter_mut()
            .filter(|(_, code)| code == "negative")
            .for_each(|(_, code)| *code = "positive".into());
        page = visitor.submit(&page, &fields).await;
    }
    let total = study.tacit.json(&["study", "status", "s"])["cohorts"][0]["total"].take();
    assert_eq!([&total["included"], &total["excluded"]], [4, 0]);
}

#[tokio::test]
async fn the_console_asks_before_it_publishes_and_lets_the_organiser_think_again() {
    let study = ReviewsFixture::from_csv(&ferries()).await;
    let console = ConsoleClient::set_up(&study.server).await;
    console.change("/study/s/table", &[("question", "How <b>good</b> was the trip?")]).await;
    let review = console.get("/study/s/publish").await;
    assert!(review.says("36 earlier answers"));
    assert!(review.says("How <b>good</b> was the trip?"));
    let refused = console.visitor.submit(&review, &[("reviewed", "yes")]).await;
    assert!(refused.says("Say what becomes of the earlier answers"));

    let field = refused.attributes("input[type=radio]", "name").remove(0);
    assert!(console.visitor.submit(&refused, &[(&field, "keep")]).await.says("Version 2 is published"));
    assert!(console.visitor.submit(&refused, &[(&field, "keep")]).await.says("still get version 2"));
    assert_eq!(study.figures(), expected_figures(3, 12, MHA));

    assert!(console.change("/study/s/versions", &[]).await.says("Earlier answers leave the figures"));
    assert_eq!(study.figures().0, 0);
    assert!(console.get("/study/s/data/report?as_of=1").await.says("83.3%"));
    assert!(console.get("/study/s/log").await.says("set aside the answers from before change"));
}

#[tokio::test]
async fn the_api_asks_too() {
    let study = ReviewsFixture::from_csv(&ferries()).await;
    ConsoleClient::set_up(&study.server).await;
    let api =
        Client::new(study.server.url(), &study.tacit.ok(&["token", "create", ADMINISTRATOR, "script"])).await;
    api.ok("PATCH /studies/s", json!({ "files": { "table": ferries().replace("Trip 3 ", "Journey 3 ") } }))
        .await;
    let change = api.get("/studies/s/review").await["changes"][0].take();
    assert_eq!([&change["kind"], &change["about"]], ["text_edited", "3"]);
    api.refused("POST /studies/s/publish", "", 400, change["id"].as_str().unwrap()).await;

    api.ok("POST /studies/s/publish", json!({ "set_aside": ["all"] })).await;
    assert_eq!(api.get("/studies/s/report").await["results"][0]["compared"], 11);
    assert_eq!(api.get("/studies/s/report?as_of=1").await["results"][0]["compared"], 12);
    api.ok("PATCH /studies/s/changes", json!({ "keep": [change["id"]] })).await;
    assert_eq!(api.get("/studies/s/changes").await["changes"][0]["outcome"], "pooled");
    assert_eq!(study.figures(), expected_figures(3, 12, MHA));
}

#[tokio::test]
async fn studies_that_the_release_mixed_up_report_rightly() {
    let tacit = released::restored().await;
    for (study, raters) in [("capitals", 3), ("reused-ids", 3), ("wrong-gold", 3), ("reworded", 1)] {
        assert_eq!(figures(&tacit, study, &[]), expected_figures(raters, 12, MHA), "{study}");
    }
    assert!(tacit.json(&["report", "reworded"])["warnings"][0].as_str().unwrap().contains("Nobody has said"));
    tacit.ok(&["study", "versions", "reworded", "--keep", "all"]);
    assert_eq!(figures(&tacit, "reworded", &[]), expected_figures(4, 12, MHA));

    tacit.write("reworded.toml", tacit.read("reworded.toml").replace("How rude", "How good"));
    assert!(tacit.fails(&["study", "publish", "reworded.toml", "--yes"]).contains("table.question"));
}
