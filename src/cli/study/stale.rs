//! Stops a study's file from undoing what the console, the API or another file has changed since.

use serde_json::Value;
use tacit_app::studies::design::orphaned_settings::ExcludedRows;
use tacit_app::studies::design::{sources, study_file};
use tacit_base::error::{Error, Result};
use tacit_base::text::words::{one_line, where_they_differ};
use tacit_forms::definition::{CohortKind, Draft, FileOrigin, Overwrite};
use tacit_store::Store;
use tacit_store::studies::Study;

use crate::cli::output;

const QUOTED_CHARS: usize = 70;

pub async fn check_edits(store: &Store, stored: &Study, draft: &Draft, origin: &FileOrigin) -> Result<()> {
    let overwrites = study_file::overwrites(store, stored, draft, origin).await?;
    if overwrites.is_empty() {
        return check_left_out(store, stored, draft).await;
    }
    let name = &stored.name;
    let list = overwrites.iter().map(described).collect::<String>();
    Err(Error::invalid(format!(
        "nothing was published. The stored study has edits that this file would undo:\n{list}Start again from \
         `tacit study show {name}`, or copy those values into the file. To replace them, add --overwrite."
    )))
}

/// An id in `drop` must not pass to another row unseen.
async fn check_left_out(store: &Store, stored: &Study, draft: &Draft) -> Result<()> {
    let left_out = ExcludedRows::load(store, &stored.draft).await?;
    if left_out.is_empty() || draft.table.is_none() {
        return Ok(());
    }
    let moved = left_out.moved(draft, &sources::load(store, draft).await?)?;
    match moved.iter().find(|(_, new)| !draft.definition.drop.contains(new)) {
        None => Ok(()),
        Some((old, new)) => Err(Error::invalid(format!(
            "nothing was published: `drop` names `{old}`, but the row that was left out is now `{new}`. Write \
             that in its place. If you do mean the row that is now `{old}`, add --overwrite."
        ))),
    }
}

pub fn check_cohorts(stored: &Study, draft: &Draft, may_remove: bool) -> Result<()> {
    if stored.version > 0 && stored.draft.definition.consent != draft.definition.consent {
        output::note("This changes the consent text.");
    }
    for cohort in &stored.draft.definition.cohorts {
        let name = &cohort.name;
        let study = &stored.name;
        match draft.definition.cohorts.iter().find(|other| other.name == *name) {
            Some(other) if other != cohort => {
                output::note(&format!("This changes the settings of the cohort `{name}`."))
            }
            None if cohort.kind == CohortKind::Simulated => {
                output::note(&format!("This removes the simulated cohort `{name}`, which the file lacks."))
            }
            None if !may_remove => {
                return Err(Error::invalid(format!(
                    "the file lacks the stored cohort `{name}`, whose link would stop working. Copy it from \
                     `tacit study show {study}`, or add --remove-cohorts."
                )));
            }
            _ => {}
        }
    }
    Ok(())
}

fn described(overwrite: &Overwrite) -> String {
    let Overwrite { key, stored, in_file } = overwrite;
    if overwrite.is_of_other_file() {
        return format!(
            "  {key}\n    The stored one was replaced, and differs from the one beside the file. To keep it, move that \
             one away.\n"
        );
    }

    let [stored, in_file] = [stored, in_file].map(|value| match value {
        Some(Value::String(text)) => one_line(text),
        Some(other) => other.to_string(),
        None => "not set".to_owned(),
    });

    let (stored, in_file) = where_they_differ(&stored, &in_file, QUOTED_CHARS);
    format!(
        "  {key}\n    stored:  {}\n    in file: {}\n",
        output::printable(&stored),
        output::printable(&in_file)
    )
}
