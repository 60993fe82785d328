//! Accounts and the console, as a browser without JavaScript meets them. That every route refuses those
//! it should is tested beside the table of routes, in `src/web/console/tests.rs`.

mod accounts;
mod deciding;
mod downloads;
mod drafting;
mod exporting;
mod fieldwork;
mod large_study;
mod rating_files;
mod team;
mod unsent;

use tacit_harness::console_client::ConsoleClient;
use tacit_harness::visitor::HtmlPage;

use crate::participant::PilotFixture;

/// The study `pilot` with its administrator signed in.
async fn pilot(cohort_settings: &str) -> (PilotFixture, ConsoleClient) {
    let pilot = PilotFixture::new(cohort_settings).await;
    let console = ConsoleClient::set_up(&pilot.server).await;
    (pilot, console)
}

/// A link by which someone joins `pilot` in `role`.
async fn invitation(owner: &ConsoleClient, role: &str) -> String {
    shown_link(
        &owner.post("/study/pilot/members/invitations", &[("invitee", role), ("invited_as", role)]).await,
    )
}

fn shown_link(page: &HtmlPage) -> String {
    page.attributes("#link", "value").remove(0)
}

fn faults(page: &HtmlPage) -> Vec<String> {
    page.texts(".error-summary li")
}

fn value(page: &HtmlPage, field: &str) -> String {
    page.attributes(&format!("[name={field}]"), "value").concat()
}
