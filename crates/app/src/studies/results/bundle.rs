//! A study in one file, from which anyone can make its report again and replay its models, offline.
//! `docs/guides/bundles.md` lists what is in it.

mod archive;
mod packing;
mod releasing;
mod sittings;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use serde::Serialize;
use tacit_base::digest;
use tacit_base::error::{Error, Result};
use tacit_base::text::names;
use tacit_forms::definition::SourceKind;
use tacit_forms::model_cohort::ModelCohort;
use tacit_forms::observations::Observations;
use tacit_forms::plan::AnalysisPlan;
use tacit_report::{analysis, render};
use tacit_store::Store;
use tacit_store::runs::AnyRun;

use self::archive::Archive;
pub use self::packing::{PackOptions, Packed, export, pack};
use crate::pipelines;
use crate::pipelines::recording;
use crate::studies::results::logic_changes;

const OBSERVATIONS: &str = "observations.json";
const PLAN: &str = "study/analysis.toml";
const FORMS: &str = "study/forms.json";

/// A bundle whose files are all as its manifest says.
pub struct Bundle {
    archive: Archive,
    observations: Observations,
    runs: Vec<AnyRun>,
}

/// What became of one run, or of one model's sittings.
#[derive(Debug, Serialize)]
pub struct BundleReplay {
    pub name: String,
    #[serde(flatten)]
    pub outcome: ReplayOutcome,
}

#[derive(Debug, Serialize)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub enum ReplayOutcome {
    /// So many recorded replies led to the very results that the report rests on.
    Replayed {
        calls: usize,
    },
    /// It was imported, or its recording was left out, so its results are taken as they are.
    Unrecorded,
    Failed {
        why: String,
    },
}

impl Bundle {
    /// `file_name` is for messages.
    pub fn open(file_name: &str, bytes: &[u8]) -> Result<Self> {
        let archive = Archive::read(file_name, bytes)?;
        let mut observations: Observations = archive.json(OBSERVATIONS)?;
        let mut runs = Vec::new();
        for source in observations.sources.iter().filter(|source| source.kind.is_run()) {
            let path = run_path(&source.name, "run");
            runs.push(pipelines::read_any_run(&format!("{file_name}: {path}"), archive.file(&path)?)?);
            match (source.kind, runs.last()) {
                (SourceKind::Iie, Some(AnyRun::Iie(run))) => observations.runs.push(run.clone()),
                (_, Some(AnyRun::Relations(run))) => logic_changes::tag(&mut observations.items, run)?,
                _ => {}
            }
        }
        let sound = names::check("study", &observations.study).and_then(|()| observations.check());
        sound.map_err(|fault| archive.damaged(&format!("in {OBSERVATIONS}, {fault}")))?;
        Ok(Self { archive, observations, runs })
    }

    pub fn study(&self) -> &str {
        &self.observations.study
    }

    /// The release of Tacit that made it.
    pub fn made_by(&self) -> &str {
        &self.archive.manifest.tacit
    }

    /// The report's files, computed afresh from the answers.
    pub fn report(&self) -> Result<Vec<(String, Vec<u8>)>> {
        let plan = AnalysisPlan::parse(PLAN, &String::from_utf8_lossy(self.archive.file(PLAN)?))?;
        render::files(&analysis::analyse(&self.observations, &plan))
    }

    /// The names of the report's files that are missing from `files`, new in them, or not the very same.
    pub fn differences(&self, files: &[(String, Vec<u8>)]) -> Vec<String> {
        let recorded = self.archive.manifest.report.iter().map(|(name, digest)| (name, digest.clone()));
        let made = files.iter().map(|(name, bytes)| (name, digest::sha256_hex_bytes(bytes)));
        let (recorded, made): (BTreeSet<_>, BTreeSet<_>) = (recorded.collect(), made.collect());
        let names: BTreeSet<_> =
            recorded.symmetric_difference(&made).map(|&(name, _)| name.clone()).collect();
        names.into_iter().collect()
    }

    /// Makes each run again from its recording, and leaves it in `store`.
    pub async fn replay_runs(&self, store: &Store) -> Result<Vec<BundleReplay>> {
        let mut replays = Vec::new();
        for run in &self.runs {
            replays.push(BundleReplay::new(run.name(), self.replay_run(store, run).await)?);
        }
        Ok(replays)
    }

    /// Has each model on the leaderboard fill in its forms again, from its recording.
    pub async fn replay_models(&self) -> Result<Vec<BundleReplay>> {
        let forms = self.archive.json(FORMS)?;
        let mut replays = Vec::new();
        for cohort in &self.observations.model_cohorts {
            replays.push(BundleReplay::new(&cohort.name, self.replay_model(&forms, cohort).await)?);
        }
        Ok(replays)
    }

    async fn replay_model(
        &self,
        forms: &sittings::BundledForms,
        cohort: &ModelCohort,
    ) -> Result<ReplayOutcome> {
        let path = model_path(&cohort.name);
        if self.archive.file(&path).is_err() {
            return Ok(ReplayOutcome::Unrecorded);
        }
        let record: sittings::BundledCohort = self.archive.json(&path)?;
        Ok(ReplayOutcome::Replayed { calls: record.replay(forms, cohort, &self.observations.items).await? })
    }

    async fn replay_run(&self, store: &Store, run: &AnyRun) -> Result<ReplayOutcome> {
        let path = run_path(run.name(), "recording");
        let Ok(bytes) = self.archive.file(&path) else {
            return pipelines::import(store, run.clone()).await.map(|()| ReplayOutcome::Unrecorded);
        };
        let recording = recording::read(&path, bytes)?;
        let calls = recording.calls.len();
        recording::replay(store, recording).await?;
        if store.read().await?.any_finished_run(run.name()).await? != *run {
            return Err(Error::invalid("its recording leads to other results than those in the bundle."));
        }
        Ok(ReplayOutcome::Replayed { calls })
    }
}

impl BundleReplay {
    /// One that fails does not keep the others from being tried.
    fn new(name: &str, outcome: Result<ReplayOutcome>) -> Result<Self> {
        let outcome = match outcome {
            Err(error) if error.is_refusal() => ReplayOutcome::Failed { why: error.to_string() },
            other => other?,
        };
        Ok(Self { name: name.to_owned(), outcome })
    }
}

fn run_path(run: &str, file: &str) -> String {
    format!("runs/{run}/{file}.json")
}

fn model_path(cohort: &str) -> String {
    format!("models/{cohort}/recording.json")
}
