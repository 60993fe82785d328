//! Looking an installation over: its database, its models and its public address.

mod address;

pub use address::public_url;
use serde::Serialize;
use tacit_base::error::Result;
use tacit_base::text::words::{counted, listed};
use tacit_llm::config::{Config, Offer};
use tacit_store::disk::{DISK_IS_FULL, Writing, is_for_lack_of_room};
use tacit_store::{Location, Store, health};

use crate::model_calls;
use crate::server::backup;

#[derive(Debug, Serialize)]
pub struct Finding {
    pub subject: String,
    pub verdict: Verdict,
    /// What was found and, unless all is well, the remedy.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Ok,
    Warning,
    Problem,
}

/// With whether the database can be opened without changing it.
pub async fn database(location: &Location) -> (Vec<Finding>, bool) {
    let examining = async {
        if let Location::Folder(folder) = location {
            backup::refuse_if_moved(folder)?;
        }
        health::examine(location).await
    };
    if location.is_on_full_disk() {
        return (vec![full_disk()], false);
    }
    let found = match examining.await {
        Ok(found) => found,
        Err(error) if is_for_lack_of_room(&error) => return (vec![full_disk()], false),
        Err(error) => return (vec![Verdict::Problem.on("Database", error)], false),
    };
    let engine = &found.engine;
    let mut findings = vec![match (found.applied_migrations, found.missing_migrations) {
        (_, 0) => Verdict::Ok.on("Database", format!("{engine}, up to date.")),
        (0, _) => Verdict::Warning.on(
            "Database",
            format!("{engine}, without tables. `tacit serve` makes them; `tacit restore` and `tacit move` need it so."),
        ),
        (_, missing) => Verdict::Warning.on(
            "Database",
            format!("{engine}, {} behind. Run `tacit backup`; the next start migrates it.", counted(missing, "migration")),
        ),
    }];
    if !found.unsafe_settings.is_empty() {
        let settings = listed(&found.unsafe_settings);
        let detail = format!("a crash can lose saved answers. Turn on {settings} in postgresql.conf.");
        findings.push(Verdict::Warning.on("Durability", detail));
    }
    findings.extend(open_folder(location));
    let is_current = found.missing_migrations == 0;
    let unwritable = if is_current { unwritable(location).await } else { None };
    let is_in_order = is_current && unwritable.is_none();
    findings.extend(unwritable);
    (findings, is_in_order)
}

async fn unwritable(location: &Location) -> Option<Finding> {
    let writing = match Store::open_existing(location).await {
        Ok(store) => store.try_writing().await,
        Err(error) => Writing::after(error),
    };
    match writing {
        Writing::Works | Writing::Unknown => None,
        Writing::DiskFull => Some(full_disk()),
        Writing::Refused(error) => Some(Verdict::Problem.on("Writing", error)),
    }
}

fn full_disk() -> Finding {
    let remedy = "Free some space or raise the quota. A running server then carries on by itself.";
    Verdict::Problem.on("Disk", format!("{DISK_IS_FULL}, so no answer can be saved. {remedy}"))
}

/// No provider is contacted unless `call` is set.
pub async fn models(config: Result<Config>, call: bool) -> Vec<Finding> {
    match config {
        Err(error) => vec![Verdict::Problem.on("Models", error)],
        Ok(config) if config.models.is_empty() => {
            let detail = "the console can start no run. List a model in tacit.toml, in the data folder.";
            vec![Verdict::Warning.on("Models", detail)]
        }
        Ok(config) => {
            futures_util::future::join_all(config.models.iter().map(|offer| model(offer, call))).await
        }
    }
}

async fn model(offer: &Offer, call: bool) -> Finding {
    let name = offer.model.to_string();
    if let Err(error) = offer.check() {
        return Verdict::Problem.on(&name, error);
    }
    if offer.awaits_download() {
        let detail =
            format!("its first job must download or prepare it. `tacit models check {name}` does that now.");
        return Verdict::Warning.on(&name, detail);
    }
    match call {
        false if offer.is_embedded() => Verdict::Ok.on(&name, "downloaded."),
        false => Verdict::Ok.on(&name, "nothing is missing from its settings. It was not called."),
        true => match model_calls::try_out(offer).await {
            Ok(trial) => Verdict::Ok.on(&name, format!("answered in {:.1} s.", trial.seconds)),
            Err(error) => Verdict::Problem.on(&name, error),
        },
    }
}

#[cfg(unix)]
fn open_folder(location: &Location) -> Option<Finding> {
    let Location::Folder(folder) = location else { return None };
    let mode = std::os::unix::fs::MetadataExt::mode(&folder.metadata().ok()?);
    let detail = format!("other users of this machine can enter it. Run `chmod 700 {}`.", folder.display());
    (mode & 0o001 != 0).then(|| Verdict::Warning.on("Data folder", detail))
}

#[cfg(not(unix))]
fn open_folder(_: &Location) -> Option<Finding> {
    None
}

impl Verdict {
    pub fn on(self, subject: &str, detail: impl ToString) -> Finding {
        Finding { subject: subject.to_owned(), verdict: self, detail: detail.to_string() }
    }
}
