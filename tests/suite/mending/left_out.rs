//! A row that is left out stays so when the rows get other ids.

use serde_json::json;
use tacit_harness::console_client::{ADMINISTRATOR, ConsoleClient};

use super::{PUBLISH, ReviewsFixture, ferries};
use crate::api::client::Client;

/// Each row has the id of the next.
fn renumbered() -> String {
    (1..=12).rev().fold(ferries(), |csv, id| csv.replace(&format!("\n{id},"), &format!("\n{},", id + 1)))
}

fn left_out(study: &ReviewsFixture) -> serde_json::Value {
    study.tacit.json(&["study", "show", "s"])["drop"].take()
}

#[tokio::test]
async fn a_file_is_told_the_new_id_and_the_api_follows_it() {
    let study = ReviewsFixture::from_csv(&ferries()).await;
    study.edit("s.toml", "drop = []", "drop = ['3']");
    study.publish(&[]);
    study.tacit.write("t.csv", renumbered());
    assert!(study.tacit.fails(&PUBLISH).contains("the row that was left out is now `4`"));

    ConsoleClient::set_up(&study.server).await;
    let token = study.tacit.ok(&["token", "create", ADMINISTRATOR, "script"]);
    let client = Client::new(study.server.url(), &token).await;
    client.ok("PATCH /studies/s", json!({ "files": { "table": renumbered() } })).await;
    assert_eq!(left_out(&study), json!(["4"]));
}

#[tokio::test]
async fn a_page_from_before_leaves_out_the_text_that_it_showed() {
    let study = ReviewsFixture::from_csv(&ferries()).await;
    let console = ConsoleClient::set_up(&study.server).await;
    let stale = console.get("/study/s/items/table/3").await;
    study.tacit.write("t.csv", renumbered());
    study.publish(&[]);

    console.visitor.submit(&stale, &[("keep", "")]).await;
    assert_eq!(left_out(&study), json!(["4"]));
}
