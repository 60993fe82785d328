//! Participants' pages, without JavaScript and without cookies.

mod accounting;
mod answering;
mod crowding;
mod endings;
mod entering;
mod links;
mod paying;
pub mod privacy;
mod refusals;
mod returning;

use std::collections::HashMap;

use tacit_harness::server::TestServer;
use tacit_harness::tacit::Tacit;
use tacit_harness::visitor::{HtmlPage, HttpClient, PostedFields};

pub const NO_CHANGES: &[(&str, &str)] = &[];
pub type ExportRow = HashMap<String, String>;

/// A served study `pilot` of one form about two texts.
pub struct PilotFixture {
    pub tacit: Tacit,
    pub server: TestServer,
    pub visitor: HttpClient,
}

/// Writes `pilot.toml`, whose cohort `main` has `settings`, and imports its run.
pub fn write_study(tacit: &Tacit, settings: &str) {
    tacit.ok(&["run", "import", concat!(env!("CARGO_MANIFEST_DIR"), "/examples/example-a.json")]);
    let dropped: Vec<String> = (3..=10).map(|context| format!("example-a/{context}")).collect();
    let study =
        "format = 1\nname = 'pilot'\ntitle = 'Pilot'\nconsent = 'You may **stop**.'\nruns = ['example-a']";
    tacit
        .write("pilot.toml", format!("{study}\ndrop = {dropped:?}\n[[cohort]]\nname = 'main'\n{settings}\n"));
}

pub fn rows(csv: &str) -> Vec<ExportRow> {
    csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect()
}

impl PilotFixture {
    pub async fn new(cohort_settings: &str) -> Self {
        let tacit = Tacit::new().await;
        write_study(&tacit, cohort_settings);
        Self::publish(tacit)
    }

    pub fn publish(tacit: Tacit) -> Self {
        tacit.ok(&["study", "publish", "pilot.toml", "--yes"]);
        let server = TestServer::start(&tacit, &["serve"]);
        Self { tacit: tacit.with_env("TACIT_PUBLIC_URL", server.url()), server, visitor: HttpClient::new() }
    }

    /// Without the placeholders of a recruitment service.
    pub fn link(&self) -> String {
        let status = self.tacit.json(&["study", "status", "pilot"]);
        status["links"]["main"].as_str().unwrap().split('?').next().unwrap().to_owned()
    }

    /// The first page after consenting at `link`.
    pub async fn start_at(&self, link: &str) -> HtmlPage {
        self.visitor.submit(&self.visitor.get(link).await, NO_CHANGES).await
    }

    pub async fn start(&self) -> HtmlPage {
        self.start_at(&self.link()).await
    }

    /// Fills in pages until one has an element that matches `selector`.
    pub async fn go_to(&self, mut page: HtmlPage, selector: &str, text: &str) -> HtmlPage {
        while page.texts(selector).is_empty() {
            page = self.visitor.submit(&page, &answers(&page, text)).await;
            assert_eq!(page.status, 200, "{}", page.body);
        }
        page
    }

    /// Types `text` into every box on the way.
    pub async fn finish(&self, page: HtmlPage, text: &str) -> HtmlPage {
        self.go_to(page, "[data-completion-code]", text).await
    }

    /// Fails every attention check.
    pub async fn finish_carelessly(&self, mut page: HtmlPage) -> HtmlPage {
        while page.completion_code().is_none() {
            let mut given = answers(&page, "");
            for (_, value) in &mut given {
                *value = value.replace("wrong", "factual");
            }
            page = self.visitor.submit(&page, &given).await;
        }
        page
    }

    pub fn export(&self, options: &[&str]) -> Vec<ExportRow> {
        rows(&self.tacit.ok(&[&["export", "pilot"], options].concat()))
    }

    pub fn sittings(&self) -> Vec<serde_json::Value> {
        self.tacit.json(&["sitting", "list", "pilot"]).as_array().unwrap().clone()
    }
}

/// "Wrong" wherever it is offered, which passes every check; else the first option, or `text`.
pub fn answers(page: &HtmlPage, text: &str) -> PostedFields {
    let pair = |input: scraper::ElementRef<'_>| {
        (input.attr("name").unwrap().to_owned(), input.attr("value").unwrap_or(text).to_owned())
    };
    let mut fields = page.each("input[value=wrong], textarea", pair);
    for first in page.each("fieldset label:first-child input", pair) {
        if fields.iter().all(|(name, _)| *name != first.0) {
            fields.push(first);
        }
    }
    fields
}
