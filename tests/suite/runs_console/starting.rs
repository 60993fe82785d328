//! The form for a new run.

use tacit_harness::tacit::Tacit;
use wiremock::ResponseTemplate;

use super::{MOCK, RUN, RunsFixture, figure};
use crate::pipeline::mock::ModelServer;

const TEXTS: (&str, &str) = ("texts", "Zoë dropped a kite.\nZoë dropped a kite.\nZoë dropped <b>two</b>.");

#[tokio::test]
async fn pasted_texts_start_one_run_however_often_they_are_sent() {
    let model = ModelServer::start().await;
    let lab = RunsFixture::new(model.tacit(0).await).await;
    assert_eq!(
        lab.console.get("/runs/new").await.attributes("input[name=model][checked]", "value"),
        [MOCK.1]
    );
    let page = lab.paste(&[MOCK, TEXTS]).await;
    assert!(
        page.says("The run has started. Pasted texts"),
        "the repeat is noted: {:?}",
        page.texts(".flash")
    );
    assert_eq!(figure(&lab.at_stage("/run/pasted-texts-mock", "Finished").await, "Contexts"), "2");

    let calls = model.requests().len();
    assert!(lab.paste(&[MOCK, TEXTS]).await.says("already have a run"));
    assert_eq!((lab.console.get("/runs").await.texts("tbody tr").len(), model.requests().len()), (1, calls));
}

#[tokio::test]
async fn a_column_and_a_sample_pick_the_same_texts_as_the_command() {
    let model = ModelServer::start().await;
    let lab = RunsFixture::new(model.tacit(0).await).await;
    let table: String = (1..=9).map(|n| format!("Kite {n} fell.;Zoë dropped kite {n}.\r\n")).collect();
    let table = format!("Effect;Story\r\n{table}");
    let page = lab.console.upload("/runs/new", &[MOCK], "kites.csv", table.as_bytes()).await;
    assert!(page.says("the Column field"), "{:?}", page.texts("main"));
    assert!(page.says("Choose kites.csv again"), "{:?}", page.texts("main"));

    let fields = [MOCK, ("column", "story"), ("sample", "2"), ("name", "new")];
    lab.console.upload("/runs/new", &fields, "kites.csv", table.as_bytes()).await;
    lab.at_stage("/run/new", "Finished").await;
    lab.tacit.write("kites.csv", table);
    let by_command =
        lab.tacit.json(&["iie", "kites.csv", "--model", MOCK.1, "--column", "story", "--sample", "2"]);
    assert_eq!(lab.tacit.json(&["run", "show", "new"])["contexts"], by_command["contexts"]);
}

#[tokio::test]
async fn every_fault_is_listed_and_what_was_typed_is_kept() {
    let model = ModelServer::start().await;
    let lab = RunsFixture::new(model.tacit(0).await).await;
    let page = lab.paste(&[MOCK, TEXTS, ("sample", "0"), ("name", "My Run")]).await;
    assert_eq!(page.status, 422);
    assert_eq!(page.attributes(".error-summary a", "href"), ["#sample", "#name"]);
    for (name, typed) in [MOCK, TEXTS, ("sample", "0"), ("name", "My Run")] {
        assert!(page.fields().contains(&(name.to_owned(), typed.to_owned())), "{name}");
    }
    assert!(lab.paste(&[MOCK]).await.says("Choose a file, or paste some texts"));
    assert!(lab.console.upload("/runs/new", &[MOCK, TEXTS], "a.txt", b"A text.").await.says("but not both"));
    assert!(lab.console.get("/runs").await.says("There are no runs yet"));
}

#[tokio::test]
async fn a_model_that_is_not_configured_is_neither_started_nor_resumed() {
    let model = ModelServer::always(ResponseTemplate::new(401)).await;
    let lab = RunsFixture::new(model.tacit(1).await).await;
    for other in ["openai:costly", "local", "Mock"] {
        let page = lab.paste(&[("model", other), TEXTS]).await;
        assert!(page.status == 422, "{other}");
        assert!(page.says("does not offer the model"), "{other}");
    }
    assert!(model.requests().is_empty());
    assert!(lab.console.get("/runs").await.says("There are no runs yet"));

    lab.tacit.fails(&["iie", "kites.txt", "--model", "openai:costly", "--name", "kites-mock"]);
    assert!(lab.console.get(RUN).await.says("This server cannot carry on with the run"));
    assert_eq!(lab.console.post(&format!("{RUN}/resume"), &[]).await.status, 400);
    assert_eq!(model.requests().len(), 1);
}

#[tokio::test]
async fn a_model_without_a_key_is_shown_with_the_remedy() {
    let lab = RunsFixture::new(Tacit::new().await).await;
    let page = lab.console.get("/runs/new").await;
    assert!(page.says("Not ready"));
    assert!(page.says("Set OPENAI_API_KEY"));
    assert_eq!(page.attributes("input[name=model][disabled]", "value"), [MOCK.1]);
    assert_eq!(lab.paste(&[MOCK, TEXTS]).await.attributes(".error-summary a", "href"), ["#model"]);
}
