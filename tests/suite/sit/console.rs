//! The console's page of models, without JavaScript.

use std::time::Duration;

use tacit_harness::console_client::ConsoleClient;
use tacit_harness::server::TestServer;
use tacit_harness::tacit::Tacit;
use tacit_harness::visitor::HtmlPage;

use super::sitter::{entrant, rehearsed, reply, sitter};
use crate::participant::rows;
use crate::pipeline::mock::ModelServer;

const HOME: &str = "/study/pilot/models";

async fn served(model: &ModelServer) -> (Tacit, TestServer, ConsoleClient) {
    let tacit = rehearsed(model).await;
    tacit.write("tacit-data/tacit.toml", "format = 1\n[[models]]\nmodel = 'openai:first'");
    let server = TestServer::start(&tacit, &["serve"]);
    let console = ConsoleClient::set_up(&server).await;
    (tacit, server, console)
}

async fn start(console: &ConsoleClient, more: &[(&str, &str)]) -> HtmlPage {
    console.post(HOME, &[&[("model", "openai:first"), ("samples", "1")], more].concat()).await
}

#[tokio::test]
async fn an_organiser_estimates_meets_the_budget_raises_it_and_finds_the_model_in_the_report() {
    let model = sitter().await;
    let (tacit, _server, console) = served(&model).await;
    assert_eq!(console.post(HOME, &[("model", "openai:unlisted"), ("samples", "1")]).await.status, 422);
    assert!(start(&console, &[("max_cost", "1")]).await.says("has no prices"));
    assert!(start(&console, &[("do", "estimate")]).await.says("Estimate: about"));
    assert!(model.requests().is_empty());

    start(&console, &[("max_calls", "2")]).await;
    assert!(console.at_rest(HOME).await.says("Budget spent"));
    assert!(model.requests().len() == 2);
    start(&console, &[("max_calls", "3")]).await;
    assert!(console.at_rest(HOME).await.says("Budget spent"));
    assert!(model.requests().len() == 3);
    console.post(&format!("{HOME}/first/resume"), &[("lift", "yes")]).await;
    assert!(console.at_rest(HOME).await.says("1 of 1 sitting"));
    assert_eq!(entrant(&super::report(&tacit), "first")["calls"], model.requests().len());
    assert!(!console.post(&format!("{HOME}/first/delete"), &[]).await.says("1 of 1 sitting"));
}

#[tokio::test]
async fn a_models_answers_can_be_downloaded_alone_or_beside_others() {
    let model = sitter().await;
    let (tacit, server, console) = served(&model).await;
    start(&console, &[]).await;
    let link = console.at_rest(HOME).await.attributes("a[href*='/data/export']", "href").remove(0);
    let alone = console.visitor.get(format!("{}{link}", server.url())).await.body;
    assert_eq!(alone, tacit.ok(&["export", "pilot", "--cohort", "first"]));
    assert!(alone.lines().count() > 1);
    assert!(rows(&alone).iter().all(|row| row["model"] == "openai:first"));

    let boxes = console.get("/study/pilot/data").await.attributes("[type=checkbox][name^=cohort-]", "name");
    let ticked: String = boxes.iter().map(|name| format!("&{name}=yes")).collect();
    let all = console.get(&format!("/study/pilot/data/export?format=csv{ticked}")).await.body;
    assert!(all.len() > alone.len());
    assert!(all == tacit.ok(&["export", "pilot"]));
}

#[tokio::test]
async fn a_model_at_work_can_be_stopped_and_resumed_but_not_deleted() {
    let delay = |number| Duration::from_secs(if number == 2 { 600 } else { 0 });
    let model = ModelServer::answering(move |number, body| reply(body).set_delay(delay(number))).await;
    let (tacit, _server, console) = served(&model).await;
    assert!(start(&console, &[]).await.says("has started"));
    while model.requests().len() < 2 {
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    assert!(tacit.fails(&["sit", "pilot", "delete", "first"]).contains("Stop it first"));
    console.post(&format!("{HOME}/first/stop"), &[]).await;
    assert!(console.at_rest(HOME).await.says("Cancelled"));
    console.post(&format!("{HOME}/first/resume"), &[]).await;
    assert!(console.at_rest(HOME).await.says("Finished"));
}
