//! Looking an installation over: its database, its models and its public address.

mod address;

pub use address::{has_challenge, public_url};
use serde::Serialize;
use tacit_base::error::{Message, Result};
use tacit_base::text::words::{counted, listed};
use tacit_llm::config::{Config, ModelConfig};
use tacit_store::database::disk::{DISK_IS_FULL, WriteCheck, is_disk_full};
use tacit_store::database::health;
use tacit_store::{DatabaseLocation, Store};

use crate::model_calls;
use crate::server::backup;

#[derive(Debug, Serialize)]
pub struct CheckResult {
    pub subject: String,
    pub verdict: CheckStatus,
    /// What was found and, unless all is well, the remedy.
    pub detail: Message,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckStatus {
    Ok,
    Warning,
    Problem,
}

/// With whether the database can be opened without changing it.
pub async fn database(location: &DatabaseLocation) -> (Vec<CheckResult>, bool) {
    let examining = async {
        if let DatabaseLocation::Folder(folder) = location {
            backup::refuse_if_moved(folder)?;
        }
        health::examine(location).await
    };
    if location.is_on_full_disk() {
        return (vec![full_disk()], false);
    }
    let found = match examining.await {
        Ok(found) => found,
        Err(error) if is_disk_full(&error) => return (vec![full_disk()], false),
        Err(error) => return (vec![CheckStatus::Problem.on("Database", error)], false),
    };

    let engine = &found.engine;
    let mut findings = vec![match (found.applied_migrations, found.missing_migrations) {
        (_, 0) => CheckStatus::Ok.on("Database", format!("{engine}, up to date.")),
        (0, _) => CheckStatus::Warning.on(
            "Database",
            format!("{engine}, without tables. `tacit serve` makes them; `tacit restore` and `tacit move` need it so."),
        ),
        (_, missing) => CheckStatus::Warning.on(
            "Database",
            format!("{engine}, {} behind. Run `tacit backup`; the next start migrates it.", counted(missing, "migration")),
        ),
    }];
    if !found.unsafe_settings.is_empty() {
        let settings = listed(&found.unsafe_settings);
        let detail = format!("a crash can lose saved answers. Turn on {settings} in postgresql.conf.");
        findings.push(CheckStatus::Warning.on("Durability", detail));
    }
    findings.extend(open_folder(location));

    let is_current = found.missing_migrations == 0;
    let unwritable = if is_current { unwritable(location).await } else { None };
    let is_in_order = is_current && unwritable.is_none();
    findings.extend(unwritable);
    (findings, is_in_order)
}

/// Fails if the database does not answer, or a newer Tacit has migrated it.
pub async fn check_usable(store: &Store) -> Result<()> {
    store.read().await?.check_usable().await
}

async fn unwritable(location: &DatabaseLocation) -> Option<CheckResult> {
    let writing = match Store::open_existing(location).await {
        Ok(store) => store.try_writing().await,
        Err(error) => WriteCheck::after(error),
    };
    match writing {
        WriteCheck::Works | WriteCheck::Unknown => None,
        WriteCheck::DiskFull => Some(full_disk()),
        WriteCheck::Refused(error) => Some(CheckStatus::Problem.on("Writing", error)),
    }
}

fn full_disk() -> CheckResult {
    let remedy = "Free some space or raise the quota. A running server then carries on by itself.";
    CheckStatus::Problem.on("Disk", format!("{DISK_IS_FULL}, so no answer can be saved. {remedy}"))
}

/// No provider is contacted unless `call` is set.
pub async fn models(config: Result<Config>, call: bool) -> Vec<CheckResult> {
    match config {
        Err(error) => vec![CheckStatus::Problem.on("Models", error)],
        Ok(config) if config.models.is_empty() => {
            let detail = "the console can start no run. List a model in tacit.toml, in the data folder.";
            vec![CheckStatus::Warning.on("Models", detail)]
        }
        Ok(config) => {
            futures_util::future::join_all(config.models.iter().map(|entry| model(entry, call))).await
        }
    }
}

async fn model(config: &ModelConfig, call: bool) -> CheckResult {
    let name = config.model.to_string();
    if let Err(error) = config.check() {
        return CheckStatus::Problem.on(&name, error);
    }
    if config.awaits_download() {
        let detail =
            format!("its first job must download or prepare it. `tacit models check {name}` does that now.");
        return CheckStatus::Warning.on(&name, detail);
    }
    match call {
        false if config.is_embedded() => CheckStatus::Ok.on(&name, "downloaded."),
        false => CheckStatus::Ok.on(&name, "nothing is missing from its settings. It was not called."),
        true => match model_calls::make_test_call(config).await {
            Ok(trial) => CheckStatus::Ok.on(&name, format!("answered in {:.1} s.", trial.seconds)),
            Err(error) => CheckStatus::Problem.on(&name, error),
        },
    }
}

#[cfg(unix)]
fn open_folder(location: &DatabaseLocation) -> Option<CheckResult> {
    let DatabaseLocation::Folder(folder) = location else { return None };
    let mode = std::os::unix::fs::MetadataExt::mode(&folder.metadata().ok()?);
    if mode & 0o001 == 0 {
        return None;
    }
    let detail = format!("other users of this machine can enter it. Run `chmod 700 {}`.", folder.display());
    Some(CheckStatus::Warning.on("Data folder", detail))
}

#[cfg(not(unix))]
fn open_folder(_: &DatabaseLocation) -> Option<CheckResult> {
    None
}

impl CheckStatus {
    pub fn on(self, subject: &str, detail: impl Into<Message>) -> CheckResult {
        CheckResult { subject: subject.to_owned(), verdict: self, detail: detail.into() }
    }
}
