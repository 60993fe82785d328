//! Labels with other words: the organiser says which is which.

use serde_json::json;
use tacit_harness::console_client::ConsoleClient;

use super::{MHA, PUBLISH, ReviewsFixture, expected_figures, ferries};

/// The labels are renamed in another order, and one is added.
async fn renamed() -> ReviewsFixture {
    let study = ReviewsFixture::from_csv(&ferries()).await;
    study.tacit.write("t.csv", ferries().replace("positive", "happy").replace("negative", "sad"));
    study.edit("s.toml", "\"negative\", \"positive\"", "'happy', 'sad', 'unsure'");
    study
}

#[tokio::test]
async fn answers_are_kept_only_once_each_label_is_placed_and_that_can_be_corrected() {
    let study = renamed().await;
    let refusal = |options: &[&str]| study.tacit.fails(&[&PUBLISH, options].concat());
    assert!(refusal(&["--keep", "all"]).contains("what has become of `negative` and `positive`"));
    assert!(refusal(&["--keep", "all", "--read", "positive=glad"]).contains("none of the new labels"));
    assert!(refusal(&["--keep", "all", "--read", "nice=happy"]).contains("`nice`"));

    let wrongly = study.publish(&["--keep", "all", "--read", "positive=sad", "--read", "negative=happy"]);
    assert_eq!(wrongly["participants"]["excluded"], 3);
    let id = wrongly["changes"][0]["id"].as_str().unwrap();
    let rightly = ["--keep", id, "--read", "positive=happy", "--read", "negative=sad"];
    study.tacit.ok(&[&["study", "versions", "s"], &rightly[..]].concat());
    assert_eq!(study.figures(), expected_figures(3, 12, MHA));
}

#[tokio::test]
async fn the_console_has_a_list_for_each_earlier_label() {
    let study = ReviewsFixture::from_csv(&ferries()).await;
    let console = ConsoleClient::set_up(&study.server).await;
    console.change("/study/s/table", &[("labels", "good = positive\nbad = negative\nunsure")]).await;
    let page = console.get("/study/s/publish").await;
    let (change, lists) = (page.attributes("input[value=keep]", "name"), page.attributes("select", "name"));
    let keep = [(change[0].as_str(), "keep"), ("reviewed", "yes")];
    assert!(console.visitor.submit(&page, &keep).await.says("say what this label is now"));

    let [negative, positive] =
        [json!(["negative", "bad"]), json!(["positive", "good"])].map(|it| it.to_string());
    let placed = [(lists[0].as_str(), negative.as_str()), (lists[1].as_str(), positive.as_str())];
    assert!(console.visitor.submit(&page, &[keep, placed].concat()).await.says("Version 2 is published"));
    assert_eq!(study.figures(), expected_figures(3, 12, MHA));

    let versions = console.get("/study/s/versions").await;
    assert_eq!(versions.attributes("option[selected]", "value"), [negative.as_str(), positive.as_str()]);
    let unsure = json!(["negative", "unsure"]).to_string();
    console.visitor.submit(&versions, &[(lists[0].as_str(), unsure.as_str())]).await;
    assert_eq!(study.export().iter().filter(|row| row["answer"] == "unsure").count(), 18);
}
