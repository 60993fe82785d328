//! Setting a study up, and who may.

use serde_json::json;
use tacit_harness::console_client::ConsoleClient;
use tacit_harness::server::TestServer;
use tacit_harness::tacit::Tacit;

use super::{AnnotationFixture, faults};

const TEXTS: &str = "Id;Genre;Text\r\none;History ;Ann met Bo.\r\ntwo;;Cy saw <b>Di</b>.\r\n";

#[tokio::test]
async fn a_study_is_made_filled_and_assigned_in_the_console() {
    let tacit = Tacit::new().await;
    let server = TestServer::start(&tacit, &["serve"]);
    let console = ConsoleClient::set_up(&server).await;
    let refused = console
        .change("/annotations/new", &[("name", "A b"), ("per_document", "0"), ("consent", "Mine.")])
        .await;
    assert!(faults(&refused).contains("from 1 to 20"));
    assert_eq!(refused.texts("#consent"), ["Mine."]);
    console.visitor.submit(&refused, &[("per_document", "2")]).await;

    let upload = async |name, text: &str| {
        console.upload("/annotation/a-b/documents", &[("genre", "Novel")], name, text.as_bytes()).await
    };
    assert!(upload("texts.csv", TEXTS).await.says("Added 2 documents."));
    assert!(upload("texts.csv", TEXTS).await.says("The study already had 2."));
    assert!(faults(&upload("one.txt", "Another text.").await).contains("would be called \"one\""));
    assert!(!faults(&upload("empty.txt", " ").await).is_empty());
    let listed = upload("three.txt", "Ed ran.").await;
    assert_eq!(listed.attributes(".plain-list [name=genre]", "value"), ["history", "novel", "novel"]);

    let people = [("people", "Doe, J.\n\nb@example.org\nB@example.org\nc")];
    let invited = console.upload("/annotation/a-b/annotators", &people, "", b"").await;
    assert!(invited.says("Added 3 annotators. 1 already had a link."));
    assert!(console.post("/annotation/a-b/assign", &[]).await.says("Assigned 6 tasks."));
    assert_eq!(console.get("/annotation/a-b/links").await.body.matches("/annotate/").count(), 3);
    assert!(
        console
            .post("/annotation/a-b/documents/3", &[("remove", "yes")])
            .await
            .says("The document is removed.")
    );
    let status = tacit.json(&["annotation", "status", "a-b"]);
    assert_eq!([&status["tasks"], &status["annotators"][0]["id"]], [&json!(4), &json!("Doe, J.")]);
    assert!(console.get("/annotation/a-b/results").await.says("Nobody has handed in"));
    assert!(console.get("/annotation/a-b/document/2/text").await.says("<b>Di</b>"));
}

#[tokio::test]
async fn a_study_that_holds_work_is_deleted_only_once_closed() {
    let tales = AnnotationFixture::handed_in().await;
    assert!(tales.tacit.fails(&["annotation", "delete", "tales"]).contains("Close the study first"));
    tales.json("close");
    let console = ConsoleClient::set_up(&tales.server).await;
    assert!(console.post("/annotation/tales/delete", &[]).await.says("The study is deleted."));
    assert_eq!(tales.tacit.json(&["annotation", "list"]), json!([]));
    assert_eq!(tales.manual.home().await.status, 404);
}

#[tokio::test]
async fn genres_are_one_whatever_their_case_and_spacing() {
    let tacit = Tacit::new().await;
    tacit.ok(&["annotation", "create", "tales"]);
    for (file, genre) in [("one.txt", "Short  Story "), ("two.txt", "short\u{a0}story")] {
        tacit.write(file, "Ann met Bo.");
        tacit.ok(&["annotation", "add", "tales", file, "--genre", genre]);
    }
    let status = tacit.json(&["annotation", "status", "tales"]);
    assert_eq!([0, 1].map(|place| status["documents"][place]["genre"].as_str()), [Some("short story"); 2]);
}

#[tokio::test]
async fn another_researcher_adjudicates_but_sees_no_address_or_link() {
    let tales = AnnotationFixture::handed_in().await;
    let administrator = ConsoleClient::set_up(&tales.server).await;
    let invited = administrator.change("/people", &[("invitee", "colleague"), ("rank", "researcher")]).await;
    let console =
        ConsoleClient::register(&tales.server, &invited.attributes("#link", "value")[0], "r@example.org")
            .await;
    for path in ["", "/results", "/results/results.json", "/document/1"] {
        let page = console.get(&format!("/annotation/tales{path}")).await;
        assert!(page.status == 200, "{path}");
        assert!(!page.body.contains("first@"), "{path}");
        assert!(!page.body.contains("/annotate/"), "{path}");
    }
    for path in ["annotators", "annotator/A1", "annotator/A1/graphs", "links", "documents", "settings"] {
        assert_eq!(console.get(&format!("/annotation/tales/{path}")).await.status, 403, "{path}");
        assert_eq!(administrator.get(&format!("/annotation/tales/{path}")).await.status, 200, "{path}");
    }
    for path in ["assign", "state", "settings", "questionnaire", "delete", "annotator/A1", "documents/1"] {
        assert_eq!(console.post(&format!("/annotation/tales/{path}"), &[]).await.status, 403, "{path}");
    }
    assert!(console.post("/annotation/tales/document/1", &[("wish", "rest")]).await.says("Nothing is open"));
    let removal = administrator.post("/annotation/tales/documents/1", &[("remove", "yes")]).await;
    assert!(removal.says("so it stays in the study"));
}

#[tokio::test]
async fn stale_settings_are_refused_and_keep_both_what_was_typed_and_the_newer_consent() {
    let tales = AnnotationFixture::new().await;
    let console = ConsoleClient::set_up(&tales.server).await;
    let stale = console.get("/annotation/tales/settings").await;
    tales.tacit.write("consent.md", "Approved wording.");
    tales.json("set|--consent|consent.md|--contact|theirs@example.org");

    let refused =
        console.visitor.submit(&stale, &[("title", "My title"), ("contact", "mine@example.org")]).await;
    assert_eq!(refused.status, 422);
    assert!(faults(&refused).contains("theirs@example.org"), "{}", faults(&refused));
    assert!(!tales.manual.home().await.says("My title"));

    // The second is the other half of a double click.
    for _ in 0..2 {
        assert!(console.visitor.submit(&refused, super::NO_FIELDS).await.says("The settings are saved"));
    }
    let consent = tales.manual.home().await;
    for words in ["My title", "mine@example.org", "Approved wording."] {
        assert!(consent.says(words), "{words}");
    }
}
