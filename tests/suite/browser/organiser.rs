//! The organiser's whole path, from the set-up link to the payment list, with every page accessible.

use serde_json::json;
use tacit_harness::console_client::{ADMINISTRATOR, PASSWORD};
use tacit_harness::server::TestServer;
use tacit_harness::visitor::HttpClient;

use super::chromium::{Chromium, DESKTOP, PHONE};
use crate::participant::{NO_CHANGES, answers};
use crate::pipeline::mock::ModelServer;

const PROLIFIC_ID: &str = "5f1a2b3c4d5e6f7a8b9c0d1e";

/// Gets about only by what the pages offer, and checks each page on arriving.
struct Organiser(Chromium);

impl Organiser {
    /// Follows each link or button with these words in turn.
    async fn choose(&self, labels: &[&str]) {
        for label in labels {
            self.0.leave_by(self.press(label)).await;
            self.0.assert_accessible().await;
        }
    }

    async fn press(&self, label: &str) {
        let controls = "[...document.querySelectorAll('a, button')]";
        let control = format!("{controls}.find((it) => it.textContent.trim().startsWith({}))", json!(label));
        self.0.until(&control).await;
        self.0.eval("document.querySelector('[data-next]')?.removeAttribute('data-next')").await;
        self.0.eval(&format!("{control}.setAttribute('data-next', '')")).await;
        self.0.click("[data-next]").await;
    }

    async fn fill(&self, fields: &[(&str, &str)]) {
        for (name, text) in fields {
            self.0.type_into(&format!("#{name}"), text).await;
        }
    }

    async fn is_shown(&self, id: &str) -> bool {
        self.0.eval(&format!("document.getElementById('{id}').checkVisibility()")).await == true
    }

    async fn set_up_and_run(&self, link: &str, texts: &str) {
        self.0.open(link).await;
        self.fill(&[("name", "Test"), ("email", ADMINISTRATOR), ("password", PASSWORD)]).await;
        self.0.assert_accessible().await;
        self.choose(&["Create the account", "Upload texts"]).await;
        self.fill(&[("file", texts), ("name", "kites")]).await;
        self.choose(&["Start the run", "Build a study", "Make the study"]).await;
    }

    /// Gives the link of a new cohort.
    async fn draft_and_publish(&self) -> String {
        self.choose(&["Check the wording"]).await;
        self.fill(&[("contact", ADMINISTRATOR)]).await;
        self.choose(&["Save the wording", "Design", "Items", "kites/1"]).await;
        self.0.click(".statement input").await;
        self.choose(&["Save and go", "Forms", "Preview", "Leave the preview", "Cohorts", "Add a cohort"])
            .await;
        assert!(!self.is_shown("no_consent_code").await);
        self.0.click("[value=prolific]").await;
        assert!(self.is_shown("no_consent_code").await);
        assert!(!self.is_shown("credit_url").await);
        self.fill(&[("name", "crowd"), ("quota", "20")]).await;
        self.choose(&["Add the cohort"]).await;
        self.0.until("document.activeElement.matches('.error-summary')").await;
        self.fill(&[("completion_code", "ABC123")]).await;
        self.choose(&["Add the cohort", "Overview", "Review and publish"]).await;
        self.0.click("#reviewed").await;
        self.choose(&["Publish"]).await;
        self.0.eval("document.getElementById('link-crowd').value").await.as_str().unwrap().to_owned()
    }

    /// Gives the approval list.
    async fn follow_and_pay(&self) -> serde_json::Value {
        self.0.until_it_says("1 of 20").await;
        self.press("Pause updates").await;
        self.0.until_it_says("Resume updates").await;
        self.0.assert_accessible().await;
        self.choose(&["Sittings", "p-", "Save the payment", "Results", "Screen free text", "Save"]).await;
        self.choose(&["Results", "Read the report", "Back to the study", "Cohorts", "crowd"]).await;
        self.press("Copy").await;
        self.0.until("document.querySelector('[data-copy]').textContent !== 'Copy'").await;
        self.0
            .eval("fetch(document.querySelector('[href$=approvals]').href).then((list) => list.text())")
            .await
    }

    async fn visit_the_rest(&self) {
        self.choose(&["Overview", "Duplicate", "Team"]).await;
        self.fill(&[("invitee", "An analyst")]).await;
        self.choose(&[
            "Make a link",
            "Done",
            "Log of changes",
            "Studies",
            "People",
            "Test",
            "Account",
            "Sign out",
        ])
        .await;
        self.0.until_it_says("Forgotten your password?").await;
    }
}

async fn take_part(link: &str) {
    let visitor = HttpClient::new();
    let consent = visitor.get(link.replace("{{%PROLIFIC_PID%}}", PROLIFIC_ID)).await;
    let mut page = visitor.submit(&consent, NO_CHANGES).await;
    while page.completion_code().is_none() {
        page = visitor.submit(&page, &answers(&page, "Write to someone@example.org")).await;
        assert_eq!(page.status, 200);
    }
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn an_organiser_goes_from_a_file_of_sentences_to_a_payment_list_on_a_phone_and_a_desktop() {
    for width in [PHONE, DESKTOP] {
        let model = ModelServer::start().await;
        let tacit = model.tacit(2).await;
        tacit.write("tacit.toml", "format = 1\n[[models]]\nmodel = 'openai:mock'\n");
        let server = TestServer::start(&tacit, &["serve", "--config", "tacit.toml"]);
        let (organiser, texts) = (Organiser(Chromium::start(width).await), tacit.folder().join("kites.txt"));
        organiser
            .set_up_and_run(server.announced["set_up_link"].as_str().unwrap(), texts.to_str().unwrap())
            .await;
        take_part(&organiser.draft_and_publish().await).await;
        assert_eq!(organiser.follow_and_pay().await, format!("{PROLIFIC_ID}\n"));
        organiser.visit_the_rest().await;
    }
}
