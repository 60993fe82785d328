//! A report on an uploaded file, with no study.

use tacit_harness::console_client::ConsoleClient;
use tacit_harness::server::TestServer;
use tacit_harness::tacit::Tacit;
use tacit_harness::visitor::HtmlPage;

const RATINGS: &str = include_str!("../../../examples/ratings.csv");
const JUDGE: &str = include_str!("../../../examples/judge.csv");

async fn signed_in() -> (Tacit, TestServer, ConsoleClient) {
    let tacit = Tacit::new().await;
    let server = TestServer::start(&tacit, &["serve"]);
    let console = ConsoleClient::set_up(&server).await;
    (tacit, server, console)
}

/// The choices that the page carries, as a query.
fn state(page: &HtmlPage) -> String {
    page.attributes("input[name=state]", "value").swap_remove(0)
}

#[tokio::test]
async fn the_page_gives_the_report_of_agree_and_then_forgets_the_files() {
    let (tacit, _server, console) = signed_in().await;
    let check = console.upload("/ratings/file", &[], "ratings.csv", RATINGS.as_bytes()).await;
    assert!(check.says("ratings.csv was read as long"), "{:?}", check.texts("main"));
    let check =
        console.upload("/ratings/judge", &[("state", &state(&check))], "judge.csv", JUDGE.as_bytes()).await;
    let state = state(&check);

    tacit.write("ratings.csv", RATINGS);
    tacit.write("judge.csv", JUDGE);
    let expected = tacit.json(&["agree", "ratings.csv", "--against", "judge.csv"]);
    let report = console.get(&format!("/ratings/report{state}")).await;
    for sentence in expected["summary"].as_array().unwrap() {
        assert!(report.says(sentence.as_str().unwrap()), "{sentence}");
    }
    assert!(console.get(&format!("/ratings/report.zip{state}")).await.body.starts_with("PK"));

    console.post("/ratings/discard", &[("state", &state)]).await;
    assert!(console.get(&format!("/ratings/report{state}")).await.says("Upload it again"));
}

#[tokio::test]
async fn an_estimate_is_offered_where_the_models_file_has_unrated_items() {
    let (_tacit, _server, console) = signed_in().await;
    let table = include_bytes!("../../../examples/labelled.csv");
    let check = console.upload("/ratings/file", &[], "ratings.csv", RATINGS.as_bytes()).await;
    assert!(!check.says("Estimate the whole table"));
    let check = console.upload("/ratings/judge", &[("state", &state(&check))], "labelled.csv", table).await;
    assert!(check.says("Estimate the whole table"));

    let chosen = console.get(&format!("/ratings/check{}&estimate=yes", state(&check))).await;
    let report = console.get(&format!("/ratings/report{}", state(&chosen))).await;
    assert_eq!(report.heading(), "What people would say of all 600 items");
}

#[tokio::test]
async fn pairwise_votes_are_known_by_their_header_and_a_doubt_is_put_as_buttons() {
    let (_tacit, _server, console) = signed_in().await;
    let votes = "model_a,model_b,winner\n<b>x</b>,y,1\n<b>x</b>,y,1\n<b>x</b>,y,0\n";
    let check = console.upload("/ratings/file", &[], "votes.csv", votes.as_bytes()).await;
    assert!(!check.says("Get the report"));

    let remedy = check.attributes("button[name=remedy]", "value").swap_remove(0);
    let address = format!("{}/ratings/check{}", console.console, state(&check));
    let settled =
        console.visitor.get(reqwest::Url::parse_with_params(&address, [("remedy", remedy)]).unwrap()).await;
    let report = console.get(&format!("/ratings/report{}", state(&settled))).await;
    assert!(report.says("put <b>x</b> first"), "{:?}", report.texts("#overview"));
    assert!(!report.body.contains("<b>x"));
}

#[tokio::test]
async fn a_file_that_is_no_table_is_refused_on_the_first_page() {
    let (_tacit, _server, console) = signed_in().await;
    let refused = console.upload("/ratings/file", &[], "empty.csv", b"").await;
    assert_eq!(refused.heading(), "Report on a file of ratings");
    assert_eq!(refused.status, 422);
}
