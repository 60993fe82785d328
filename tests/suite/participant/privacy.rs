//! What is not kept, what is erased, and what may be published.

use std::path::Path;

use super::{NO_CHANGES, PilotFixture, rows};

/// Whether any file under `folder`, the SQLite database and the log among them, holds `text`.
pub fn is_on_disk(folder: &Path, text: &str) -> bool {
    std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).any(|path| {
        match std::fs::read(&path) {
            Ok(bytes) => bytes.windows(text.len()).any(|window| window == text.as_bytes()),
            Err(_) => is_on_disk(&path, text),
        }
    })
}

#[tokio::test]
async fn no_address_or_user_agent_is_stored_or_logged_and_pages_load_nothing_from_elsewhere() {
    let pilot = PilotFixture::new("").await;
    let consent = pilot.visitor.get(pilot.link()).await;
    let request = pilot.visitor.client.post(consent.action()).form(&consent.fields());
    let page = pilot
        .visitor
        .send(request.header("User-Agent", "Telltale/1.0").header("X-Forwarded-For", "203.0.113.9"))
        .await;
    assert_eq!(pilot.sittings().len(), 1);
    assert!(
        ["Telltale", "203.0.113.9", "127.0.0.1"].iter().all(|text| !is_on_disk(pilot.tacit.folder(), text))
    );
    assert!(page.headers["content-security-policy"].to_str().unwrap().starts_with("default-src 'none'"));
    assert_eq!(page.headers["referrer-policy"], "same-origin");
    assert!(!page.body.contains("://"));
}

#[tokio::test]
async fn withdrawing_erases_the_answers_and_keeps_the_payment() {
    let pilot = PilotFixture::new("entry = 'worker_id'").await;
    let done =
        pilot.finish(pilot.start_at(&format!("{}?worker_id=W1", pilot.link())).await, "my-own-words").await;
    let id = pilot.tacit.json(&["screen", "pilot"])[0]["id"].as_str().unwrap().to_owned();
    pilot.tacit.ok(&["screen", "pilot", "--redact", &id, "my-own-words, redacted"]);
    let question = pilot.visitor.get(done.url.join(&done.attributes("footer a", "href")[0]).unwrap()).await;
    assert!(!pilot.export(&[]).is_empty(), "asking erases nothing");

    let gone = pilot.visitor.submit(&question, NO_CHANGES).await;
    assert!(gone.says("Your answers have been erased"));
    assert!(gone.completion_code() == done.completion_code());
    assert!(pilot.export(&[]).is_empty());
    assert!(!is_on_disk(pilot.tacit.folder(), "my-own-words"));
    assert_eq!(
        pilot.tacit.ok(&["study", "payments", "pilot", "--cohort", "main", "--list", "approvals"]),
        "W1\n"
    );
}

#[tokio::test]
async fn a_release_has_no_id_no_time_and_only_screened_text() {
    let pilot = PilotFixture::new("entry = 'worker_id'").await;
    for (id, text) in [("WORKER-1", "the tin is empty"), ("WORKER-2", "write to me at jo@lab.example")] {
        pilot.finish(pilot.start_at(&format!("{}?worker_id={id}", pilot.link())).await, text).await;
    }
    let release = || {
        pilot.tacit.ok(&["export", "pilot", "--release"]);
        ["answers.csv", "participants.csv", "items.csv", "codebook.md"]
            .map(|name| pilot.tacit.read(&format!("pilot-release/{name}")))
    };
    assert!(!release().concat().contains("tin is empty"));

    let waiting = pilot.tacit.json(&["screen", "pilot", "--release-unflagged"]);
    assert_eq!(waiting[0]["concerns"][0]["excerpt"], "jo@lab.example");
    pilot.tacit.ok(&[
        "screen",
        "pilot",
        "--redact",
        waiting[0]["id"].as_str().unwrap(),
        "write to me at [email]",
    ]);
    let files = release();
    assert!(files[0].contains("the tin is empty"));
    assert!(files[0].contains("at [email]"));
    let sitting = &pilot.sittings()[0];
    for private in [
        "WORKER",
        "jo@lab",
        sitting["participant"].as_str().unwrap(),
        &sitting["started_at"].as_str().unwrap()[..10],
    ] {
        assert!(!files.concat().contains(private), "{private}");
    }
    let left_out = waiting.as_array().unwrap().len() - 1;
    assert_eq!(rows(&files[0]).len(), pilot.export(&[]).len() - left_out);
    assert!(files[3].contains(&format!("{left_out} not yet screened")));
    assert!(files[3].contains("`deducible` Deducible"));
    for row in files[..3].iter().map(|table| rows(table).remove(0)) {
        assert!(row.keys().all(|column| files[3].contains(&format!("`{column}`"))), "{row:?}");
    }
}
