//! What annotators meet, by their links.

use std::time::Instant;

use serde_json::json;
use tacit_harness::visitor::HttpClient;

use super::{AnnotationFixture, NO_FIELDS, OpenTask, claim};

#[tokio::test]
async fn nothing_opens_before_consent_to_the_words_that_were_shown() {
    let tales = AnnotationFixture::new().await;
    let (visitor, asking) = (HttpClient::new(), tales.manual.home().await);
    assert!(asking.says("What you will do"));
    assert!(asking.says("Your consent"));
    assert!(visitor.submit(&asking, &[("consent", "no")]).await.says("You are not taking part"));
    tales.tacit.write("consent.md", "We also keep your *shoe size*.");
    tales.json("set|--consent|consent.md");
    let again = visitor.submit(&asking, NO_FIELDS).await;
    assert!(again.says("has changed"));
    assert!(again.says("shoe size"));
    for task in 1..=2 {
        let address = format!("{}/{task}", tales.manual.link);
        assert!(visitor.get(&address).await.says("Your consent"));
        assert_eq!(OpenTask(address).call(json!({ "call": "open" })).await.status, 403);
    }
    assert!(visitor.submit(&again, NO_FIELDS).await.says("0 of 1 handed in"));
}

#[tokio::test]
async fn a_link_opens_only_its_own_tasks_and_a_renewed_one_nothing() {
    let tales = AnnotationFixture::new().await;
    let (theirs, own) = (tales.assisted.begin().await, tales.manual.begin().await);
    let borrowed = OpenTask(theirs.0.replace(&tales.assisted.link, &tales.manual.link));
    assert_eq!(HttpClient::new().get(&borrowed.0).await.status, 404);
    assert_eq!(borrowed.call(json!({ "call": "open" })).await.status, 403);
    let switch = own.try_to(json!({ "kind": "use_rules", "version": null, "label": "other rules" })).await;
    assert_eq!(switch.status, 400, "{}", switch.body);
    let renewed =
        tales.json(&format!("renew|{}|--public-url|{}", tales.manual.pseudonym, tales.server.url()));
    assert_eq!(tales.manual.home().await.status, 404);
    assert!(HttpClient::new().get(renewed["link"].as_str().unwrap()).await.says("Continue"));
}

#[tokio::test]
async fn nothing_of_the_model_or_the_reasoner_reaches_the_manual_condition() {
    let tales = AnnotationFixture::new().await;
    let chain = ["Tobias Wren/father/Eleanor", "Eleanor/mother/Ada", "Ruth/mother/Ada"];
    let mut seen = Vec::new();
    for annotator in [&tales.assisted, &tales.manual] {
        let task = annotator.begin().await;
        if annotator.link == tales.manual.link {
            task.add(&["Tobias Wren", "Eleanor", "Ada", "Ruth"]).await;
        }
        task.confirm(&chain).await;
        let mut sent = vec![task.review().await.body];
        let about = |relation| json!({ "call": "about", "claims": [claim(relation)] });
        for call in [
            json!({ "call": "open" }),
            json!({ "call": "log" }),
            about("Tobias Wren/grandfather/Ada"),
            about(chain[2]),
        ] {
            let mut reply: serde_json::Value = serde_json::from_str(&task.call(call).await.body).unwrap();
            // Everyone is sent the text and the names of the relations.
            reply
                .as_object_mut()
                .into_iter()
                .for_each(|it| it.retain(|key, _| key != "opening" && key != "relations"));
            sent.push(reply.to_string());
        }
        let signs =
            ["Marigold", "example (model-written)", "\"inferred\"", "It is given", "cannot be more than"];
        seen.push(signs.map(|sign| sent.concat().contains(sign)));
    }
    assert_eq!(seen, [[true; 5], [false; 5]]);
}

#[tokio::test]
async fn two_tabs_count_no_more_time_than_has_passed_and_none_after_handing_in() {
    let tales = AnnotationFixture::new().await;
    let (start, task) = (Instant::now(), tales.manual.begin().await);
    let report = || task.call(json!({ "call": "activity", "milliseconds": 600_000 }));
    tokio::time::sleep(std::time::Duration::from_millis(50)).await;
    tokio::join!(report(), report());
    let minutes = || tales.json("status")["minutes"].as_f64().unwrap();
    let counted = minutes();
    assert!(counted > 0.0, "{counted}");
    assert!(counted <= start.elapsed().as_secs_f64() / 60.0, "{counted}");
    task.hand_in().await;
    report().await;
    assert_eq!(minutes(), counted);
}

#[tokio::test]
async fn work_that_is_handed_in_is_fixed_until_it_is_reopened_and_leads_to_the_questionnaire() {
    let tales = AnnotationFixture::new().await;
    tales.json("set|--questionnaire");
    let task = tales.assisted.begin().await;
    assert!(!tales.assisted.home().await.says("How was it?"));
    assert!(task.review().await.says("You have not decided on 9 suggested characters"));
    let list = task.hand_in().await;
    let questionnaire = HttpClient::new().get(&list.attributes("a[href*=join]", "href")[0]).await;
    assert_eq!((questionnaire.status, questionnaire.attributes("[name=consent]", "value").len()), (200, 2));
    let accept = json!({ "kind": "accept", "characters": ["Ada"] });
    assert!(task.try_to(accept.clone()).await.body.contains("handed in"));
    tales.json(&format!("reopen|{}|the-ferry", tales.assisted.pseudonym));
    tales.json("close");
    assert_eq!(task.try_to(accept.clone()).await.status, 403);
    assert!(tales.assisted.home().await.says("The study is closed"));
    tales.json("resume");
    task.decide(accept).await;
}

#[tokio::test]
async fn withdrawing_erases_the_work_and_the_address_and_frees_the_place() {
    let tales = AnnotationFixture::handed_in().await;
    let asking = HttpClient::new().get(format!("{}/withdraw", tales.manual.link)).await;
    assert!(HttpClient::new().submit(&asking, NO_FIELDS).await.says("Your work has been erased"));
    let status = tales.json("status");
    assert_eq!((&status["tasks"], status.to_string().matches("@example.org").count()), (&json!(1), 1));
    assert_eq!(tales.json("assign"), json!({ "tasks": 0, "unfilled": 1 }));
    tales.json("invite|--id|third");
    tales.json("assign");
    let task = &tales.json("status")["documents"][0]["tasks"][1];
    assert_eq!([&task["annotator"], &task["condition"]], ["A3", "manual"]);
}

#[tokio::test]
async fn the_hand_in_page_counts_a_relation_once_however_it_was_stated() {
    let tales = AnnotationFixture::new().await;
    let task = tales.manual.begin().await;
    task.add(&["Martin", "Eleanor", "Ada"]).await;
    task.confirm(&[
        "Martin/husband/Eleanor",
        "Eleanor/wife/Martin",
        "Martin/father/Ada",
        "Ada/daughter/Martin",
    ])
    .await;
    assert_eq!(task.review().await.texts(".figures dd"), ["3", "2"]);
}
