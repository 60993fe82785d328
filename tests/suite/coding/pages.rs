//! The console's coding pages, without JavaScript.

use std::time::Duration;

use tacit_harness::console_client::ConsoleClient;

use super::{MODEL, answered, coder, reported, row};

const TEXTS: [&str; 2] = ["Zoë, wants, friends", "Zoë, seeks, <b>company</b>"];
const HOME: &str = "/study/pilot/coding";
const FIRST: &str = "/study/pilot/coding/context/1";

#[tokio::test]
async fn an_analyst_merges_codes_splits_and_moves_on() {
    let (pilot, _) = answered(&coder().await, &TEXTS).await;
    let console = ConsoleClient::set_up(&pilot.server).await;
    let id = |question, words| row(&pilot, question, words)["id"].clone();
    let [first, second] = ["friends", "company"].map(|words| format!("tick-{}", id("group", words)));
    assert!(console.get(FIRST).await.texts("main b").is_empty(), "what was typed stays text");

    assert_eq!(console.change(FIRST, &[(&first, "yes"), ("do", "merge")]).await.status, 422);
    let relation = id("relation", "friends");
    let merged = console
        .change(FIRST, &[(&first, "yes"), (&second, "yes"), (&relation, "new"), ("do", "merge")])
        .await;
    assert_eq!(merged.texts(".merged .triplet").len(), 2);
    assert_eq!(reported(&pilot)["additions"]["new"]["count"], 1);

    console.change(FIRST, &[(&second, "yes"), ("do", "split")]).await;
    assert_eq!(reported(&pilot)["additions"]["new"]["count"], 2);

    let next = console
        .change(FIRST, &[(&id("hallucinated", "bakes"), "yes"), ("rest-sound", "yes"), ("do", "next")])
        .await;
    assert!(next.url.path().ends_with("/context/2"));
    let after = &reported(&pilot)["hallucinated_after_validation"];
    assert!(after["hallucinated"]["count"] == 1);
    assert!(after["hallucinated"]["share"].as_f64().unwrap() < 0.5);
}

#[tokio::test]
async fn two_analysts_keep_each_others_codes_and_are_told_of_a_clash() {
    let (pilot, _) = answered(&coder().await, &TEXTS[..1]).await;
    let console = ConsoleClient::set_up(&pilot.server).await;
    let code = |question| row(&pilot, question, "friends")["code"].clone();
    let [relation, kind, sentiment] =
        ["relation", "type", "sentiment"].map(|it| row(&pilot, it, "friends")["id"].clone());
    let stale = console.get(FIRST).await;
    console.change(FIRST, &[(&relation, "new"), (&kind, "fact")]).await;

    let refused = console.visitor.submit(&stale, &[(&*kind, "intent"), (&*sentiment, "neutral")]).await;
    assert!(refused.status == 422);
    assert!(refused.says("meanwhile coded \"fact\" by admin@example.org"));
    assert_eq!(["type", "sentiment"].map(code), ["fact", ""]);

    console.visitor.submit(&refused, &[("do", "save")]).await;
    assert_eq!(["relation", "type", "sentiment"].map(code), ["new", "intent", "neutral"]);
}

#[tokio::test]
async fn a_listed_model_suggests_in_the_background_and_saving_alone_confirms_nothing() {
    let model = coder().await;
    let (pilot, _) = answered(&model, &TEXTS).await;
    let console = ConsoleClient::set_up(&pilot.server).await;
    let suggest = format!("{HOME}/suggest");
    assert_eq!(console.post(&suggest, &[("model", "openai:unlisted")]).await.status, 422);
    let mut page = console.post(&suggest, &[("model", MODEL)]).await;
    while !page.texts("[data-live]").is_empty() {
        tokio::time::sleep(Duration::from_millis(200)).await;
        page = console.get(HOME).await;
    }
    assert!(page.says("no readable reply"), "{:?}", page.texts("main"));

    assert!(!console.change(FIRST, &[]).await.texts(".suggested").is_empty());
    assert!(!console.change(FIRST, &[("confirm", "yes")]).await.says("odel-labelled"));
    assert_eq!(reported(&pilot)["additions"]["model_labelled"], 1);
    assert!(
        !console.post(&format!("{HOME}/discard"), &[]).await.texts(".standing").concat().contains("model")
    );
}

#[tokio::test]
async fn the_table_goes_out_and_comes_back() {
    let (pilot, _) = answered(&coder().await, &TEXTS).await;
    let (console, table) = (ConsoleClient::set_up(&pilot.server).await, format!("{HOME}/table"));
    let edited = console.get(&table).await.body.replacen("friends)\",,", "friends)\",1,", 1);
    let faulty =
        console.upload(&table, &[], "codes.csv", edited.replacen("\",1,", "\",one,", 1).as_bytes()).await;
    assert!(faulty.status == 422);
    assert!(faulty.says("codes.csv, line 2: \"one\" is no code here"));
    assert!(console.upload(&table, &[], "codes.csv", edited.as_bytes()).await.says("1 code imported"));
    assert_eq!(row(&pilot, "group", "friends")["code"], "1");
}
