//! The console's runs, against a mock of an OpenAI-style server.

mod background;
mod reading;
mod spending;
mod starting;

use std::time::Duration;

use tacit_harness::console_client::ConsoleClient;
use tacit_harness::server::TestServer;
use tacit_harness::tacit::Tacit;
use tacit_harness::visitor::HtmlPage;

use crate::pipeline::mock::ModelServer;

const CONFIG: &str = "format = 1\n[[models]]\nlabel = \"Mock\"\nmodel = \"openai:mock\"\nconcurrency = 1\n\
    input_price = 1000\noutput_price = 2000\n";
pub const MOCK: (&str, &str) = ("model", "openai:mock");
const RUN: &str = "/run/kites-mock";

/// A server that offers the mock model, with its administrator signed in.
pub struct RunsFixture {
    server: TestServer,
    pub console: ConsoleClient,
    pub tacit: Tacit,
}

impl RunsFixture {
    pub async fn new(tacit: Tacit) -> Self {
        tacit.write("tacit.toml", CONFIG);
        let server = serve(&tacit, "0");
        Self { console: ConsoleClient::set_up(&server).await, server, tacit }
    }

    /// With a run of so many sentences started.
    async fn running(model: &ModelServer, sentences: usize) -> Self {
        let lab = Self::new(model.tacit(sentences).await).await;
        let page = lab
            .console
            .upload("/runs/new", &[MOCK], "kites.txt", lab.tacit.read("kites.txt").as_bytes())
            .await;
        assert_eq!(page.heading(), "kites-mock", "{:?}", page.texts("main"));
        lab
    }

    pub async fn paste(&self, fields: &[(&str, &str)]) -> HtmlPage {
        self.console.upload("/runs/new", fields, "", b"").await
    }

    /// The run's page, once it shows `stage`.
    pub async fn at_stage(&self, run: &str, stage: &str) -> HtmlPage {
        eventually(stage, async || {
            Some(self.console.get(run).await).filter(|page| page.texts(".stage") == [stage])
        })
        .await
    }
}

fn serve(tacit: &Tacit, port: &str) -> TestServer {
    TestServer::start(tacit, &["serve", "--config", "tacit.toml", "--port", port])
}

async fn eventually<T>(what: &str, look: impl AsyncFn() -> Option<T>) -> T {
    for _ in 0..1200 {
        if let Some(found) = look().await {
            return found;
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    panic!("never came to pass: {what}");
}

pub fn figure(page: &HtmlPage, name: &str) -> String {
    let at = page.texts(".figures dt").iter().position(|found| found == name);
    page.texts(".figures dd").remove(at.unwrap_or_else(|| panic!("no figure {name}")))
}
