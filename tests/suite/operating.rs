//! Running an installation: backups, several processes on one database, monitoring and a proxy.
#![cfg(unix)]

mod backups;
mod daemons;
mod doctor;
mod full_disk;
mod monitoring;
mod moving;
mod nginx;
mod passwords;
mod pooler;
mod private_files;
mod servers;
pub mod sql;
mod tls;
mod versions;
mod workers;

use std::time::Duration;

use tacit_harness::tacit::Tacit;
use tacit_harness::visitor::{HtmlPage, HttpClient};

use crate::participant::{NO_CHANGES, answers, write_study};

/// Publishes the study `pilot`, and gives the path of its cohort's link.
fn publish(tacit: &Tacit, cohort_settings: &str) -> String {
    write_study(tacit, cohort_settings);
    tacit.ok(&["study", "publish", "pilot.toml", "--yes"]);
    let link = tacit.json(&["study", "status", "pilot"])["links"]["main"].as_str().unwrap().to_owned();
    reqwest::Url::parse(&link).unwrap().path().to_owned()
}

/// The first page after consenting at `link`.
async fn enter(visitor: &HttpClient, link: &str) -> HtmlPage {
    visitor.submit(&visitor.get(link).await, NO_CHANGES).await
}

/// Types `text` into every box on the way. Gives the last page, and how many were sent.
async fn finish(visitor: &HttpClient, mut page: HtmlPage, text: &str) -> (HtmlPage, usize) {
    let mut sent = 0;
    while page.completion_code().is_none() {
        page = visitor.submit(&page, &answers(&page, text)).await;
        assert_eq!(page.status, 200, "{}", page.body);
        sent += 1;
    }
    (page, sent)
}

fn last_part(path: &str) -> String {
    path.rsplit('/').next().unwrap().to_owned()
}

pub async fn eventually(what: &str, holds: impl AsyncFn() -> bool) {
    for _ in 0..2400 {
        if holds().await {
            return;
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    panic!("never came to pass: {what}");
}
