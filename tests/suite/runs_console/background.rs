//! A run goes on without its page, and without its process.

use std::collections::BTreeSet;

use tacit_harness::visitor::HtmlPage;
use wiremock::ResponseTemplate;

use super::{RUN, RunsFixture, eventually, figure, serve};
use crate::pipeline::mock::{KEY, ModelServer};

/// A request of the second context.
const STALL: usize = 15;

async fn stalled() -> (ModelServer, RunsFixture) {
    let model = ModelServer::stalling_at(STALL).await;
    let lab = RunsFixture::running(&model, 3).await;
    eventually("the stall", async || (model.requests().len() >= STALL).then_some(())).await;
    (model, lab)
}

fn repeats(model: &ModelServer) -> usize {
    let requests = model.requests();
    requests.len() - requests.iter().collect::<BTreeSet<_>>().len()
}

#[tokio::test]
async fn a_run_shows_its_progress_and_is_cancelled_and_resumed() {
    let (model, lab) = stalled().await;
    let is_caught_up = |page: &HtmlPage| figure(page, "Model calls") == "14";
    let page =
        eventually("14 calls", async || Some(lab.at_stage(RUN, "Running").await).filter(is_caught_up)).await;
    assert_eq!(figure(&page, "Contexts done"), "1 of 3");
    assert_eq!(page.texts("[data-live]").len(), 1);
    assert!(lab.console.get(&format!("{RUN}/context/2")).await.says("not finished this context yet"));
    assert!(lab.console.post(&format!("{RUN}/delete"), &[]).await.says("Cancel it first"));

    lab.console.visitor.submit(&page, &[("", ""); 0]).await;
    let page = lab.at_stage(RUN, "Cancelled").await;
    assert_eq!((model.requests().len(), page.texts("[data-live]").len()), (STALL, 0));

    lab.console.visitor.submit(&page, &[("", ""); 0]).await;
    let page = lab.at_stage(RUN, "Finished").await;
    assert_eq!(repeats(&model), 1, "only the call that was in flight");
    assert_eq!(figure(&page, "Validated inferences"), "3");
    assert!(page.attributes("a", "href").contains(&"/console/studies/new?run=kites-mock".to_owned()));
    assert_eq!(
        lab.console.get(&format!("{RUN}/download")).await.body,
        lab.tacit.ok(&["run", "export", "kites-mock"])
    );
    assert!(lab.console.post(&format!("{RUN}/cancel"), &[]).await.says("has already finished"));
    assert!(lab.console.post(&format!("{RUN}/delete"), &[]).await.says("Nothing was deleted"));
}

#[tokio::test]
async fn after_a_kill_the_restarted_server_finishes_the_run_unasked() {
    let (model, RunsFixture { server, console, tacit }) = stalled().await;
    let port = server.port().to_owned();
    drop(server);
    let lab = RunsFixture { server: serve(&tacit, &port), console, tacit };
    eventually("the takeover", async || (model.requests().len() > STALL).then_some(())).await;
    let page = lab.at_stage(RUN, "Finished").await;
    assert_eq!(repeats(&model), 1, "only the call that was in flight");
    assert_eq!(figure(&page, "Model calls"), (model.requests().len() - 1).to_string());
}

#[tokio::test]
async fn a_second_server_leaves_a_held_run_alone_and_takes_it_over_from_the_dead() {
    let (model, lab) = stalled().await;
    let _second = serve(&lab.tacit, "0");
    // By its own clock the first server outlasts a lease, which only its heartbeat makes possible.
    let seconds =
        async || figure(&lab.console.get(RUN).await, "Time so far").trim_end_matches(" s").parse::<u32>();
    eventually("a lease's length", async || seconds().await.map_or(true, |time| time > 10).then_some(()))
        .await;
    assert_eq!(model.requests().len(), STALL);

    drop(lab.server);
    let is_finished = || lab.tacit.json(&["run", "list"])[0]["finished"] == true;
    eventually("the takeover", async || is_finished().then_some(())).await;
    assert_eq!(repeats(&model), 1);
}

#[tokio::test]
async fn a_refused_key_stops_the_run_with_the_remedy_and_the_run_can_be_deleted() {
    let model =
        ModelServer::always(ResponseTemplate::new(401).set_body_string(format!("<b>bad</b> {KEY}"))).await;
    let lab = RunsFixture::running(&model, 2).await;
    let page = lab.at_stage(RUN, "Failed").await;
    assert!(page.says("OPENAI_API_KEY"), "{:?}", page.texts(".stopped"));
    assert!(!page.body.contains(KEY), "{:?}", page.texts(".stopped"));
    assert!(page.texts("main b").is_empty());
    assert_eq!(model.requests().len(), 1);

    let page = lab.console.post(&format!("{RUN}/delete"), &[]).await;
    assert!(page.says("There are no runs yet"));
    assert_eq!(lab.console.get(RUN).await.status, 404);
}

#[tokio::test]
async fn a_run_whose_contexts_keep_failing_can_be_finished_without_them() {
    let model = ModelServer::always(ResponseTemplate::new(400).set_body_string("no")).await;
    let lab = RunsFixture::running(&model, 2).await;
    assert_eq!(
        lab.at_stage(RUN, "Failed").await.attributes(".stopped input[name=skip_failed]", "value"),
        ["yes"]
    );
    lab.console.post(&format!("{RUN}/resume"), &[("skip_failed", "yes")]).await;
    let page = lab.at_stage(RUN, "Finished").await;
    assert!(page.says("Every context failed"));
    assert!(!page.says("Build a study"));
    assert!(lab.console.get(&format!("{RUN}/context/1")).await.says("This context failed"));
}
