//! Relationship runs in the console.

use super::{RELATIONS, TALE, start, with};
use crate::runs_console::{MOCK, RunsFixture, figure};

const KIND: (&str, &str) = ("kind", "relations");
const DOCUMENT: &str = "/run/tale-mock/document/1";

#[tokio::test]
async fn an_upload_gives_the_commands_graph_with_its_evidence_questions_and_files() {
    let (_model, tacit) = start().await;
    let lab = RunsFixture::new(tacit).await;
    assert_eq!(
        lab.console.get("/runs/new?kind=relations").await.attributes("[name=method][checked]", "value"),
        ["symbolic"]
    );
    lab.console.upload("/runs/new", &[KIND, MOCK, ("method", "symbolic")], "tale.txt", TALE.as_bytes()).await;
    assert_eq!(figure(&lab.at_stage("/run/tale-mock", "Finished").await, "Documents"), "1");
    assert_eq!(lab.tacit.json(&RELATIONS)["name"], "tale-mock", "the command finds the same run");

    let page = lab.console.get(DOCUMENT).await;
    assert_eq!((figure(&page, "Characters"), figure(&page, "Rejected")), ("3".into(), "1".into()));
    assert!(
        page.texts(".ties .evidence").contains(&"Zoë was the wife of Bo <b>, and tired of it.".to_owned())
    );
    assert_eq!(page.texts(".question .chosen bdi"), ["Cy is the father of Bo"]);
    let filtered = lab.console.get(&format!("{DOCUMENT}?character=Cy&show=extracted")).await;
    assert_eq!(filtered.texts(".ties .said"), ["Cy is the father of Bo"]);

    for (file, media_type) in [
        ("drawing", "image/svg+xml"),
        ("download?format=graphml", "application/graphml+xml"),
        ("calls", "application/json"),
    ] {
        let file = lab.console.get(&format!("{DOCUMENT}/{file}")).await;
        assert_eq!((file.status, file.headers["content-type"].to_str().unwrap()), (200, media_type));
    }
    assert!(lab.console.get("/run/tale-mock/relations").await.body.contains("Cy,father,Bo"));
    assert_eq!(lab.console.get("/run/tale-mock/document/2").await.status, 404);
}

#[tokio::test]
async fn a_faulty_form_keeps_the_pasted_text_and_fields_that_the_method_hides_do_not_count() {
    let (model, tacit) = start().await;
    let lab = RunsFixture::new(tacit).await;
    let fields =
        |method| [KIND, MOCK, ("texts", TALE), ("method", method), ("samples", "3"), ("threshold", "4")];
    let page = lab.paste(&fields("self-consistency")).await;
    assert!(page.says("from 1 to 3"));
    assert!(page.texts("textarea")[0].contains("Bo asked"));
    assert!(model.requests().is_empty());
    lab.tacit.write("few.json", r#"{"relations": ["wife"]}"#);
    lab.tacit.ok(&["rules", "save", "few", "few.json"]);
    assert_eq!(lab.console.get("/runs/new?kind=relations").await.texts("#rules option"), ["Built-in", "few"]);
    lab.paste(&[&fields("direct")[..], &[("rules", "few")]].concat()).await;
    assert_eq!(figure(&lab.at_stage("/run/pasted-text-direct-mock", "Finished").await, "Model calls"), "2");
    let page = lab.console.get("/run/pasted-text-direct-mock/document/1").await;
    assert_eq!(page.texts(".ties .said"), ["Zoë is a wife of Bo"]);
}

#[tokio::test]
async fn one_document_shows_its_progress_in_calls_and_is_resumed_from_its_page() {
    let (model, tacit) = start().await;
    tacit.fails(&with(&["--max-calls", "7", "--concurrency", "1"]));
    let lab = RunsFixture::new(tacit).await;
    assert_eq!(figure(&lab.console.get("/run/tale-mock").await, "Model calls"), "7 of about 10");
    assert!(lab.console.get(DOCUMENT).await.says("not finished this document"));
    lab.console.post("/run/tale-mock/budget", &[("max_calls", "99")]).await;
    lab.at_stage("/run/tale-mock", "Finished").await;
    assert_eq!(model.requests().len(), 11);
}
