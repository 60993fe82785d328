//! The stored studies, and the runs that a new one can be made of.

use tacit_base::error::Result;
use tacit_forms::definition::SourceKind;
use tacit_store::Store;
use tacit_store::runs::RunSummary;
use tacit_store::studies::Study;

use super::sources;
use crate::accounts::{Account, Role, members};

/// What a study asks about.
#[derive(Clone, Copy)]
pub struct StudySource {
    pub kind: SourceKind,
    /// Some of its items are model-written examples.
    pub is_example: bool,
}

/// What an account's front page lists.
pub struct MemberStudies {
    /// Oldest first.
    pub studies: Vec<(Study, Role, StudySource)>,
    pub has_finished_run: bool,
}

pub async fn named(store: &Store, name: &str) -> Result<Study> {
    store.read().await?.study(name).await
}

pub async fn find(store: &Store, name: &str) -> Result<Option<Study>> {
    store.read().await?.find_study(name).await
}

/// Oldest first.
pub async fn all(store: &Store) -> Result<Vec<Study>> {
    store.read().await?.studies().await
}

pub async fn of_member(store: &Store, account: &Account) -> Result<MemberStudies> {
    let runs = store.read().await?.runs().await?;
    let with_source = |(study, role): (Study, Role)| {
        let source = source_among(&study, &runs);
        (study, role, source)
    };

    let studies = members::studies(store, account).await?.into_iter().map(with_source).collect();
    Ok(MemberStudies { studies, has_finished_run: runs.iter().any(|run| run.finished) })
}

pub async fn source(store: &Store, study: &Study) -> Result<StudySource> {
    let runs = store.read().await?.runs().await?;
    Ok(source_among(study, &runs))
}

fn source_among(study: &Study, runs: &[RunSummary]) -> StudySource {
    let definition = &study.draft.definition;
    let has_example_run = runs.iter().any(|run| run.example && definition.runs.contains(&run.name));
    StudySource {
        kind: sources::kind_among(definition, runs),
        is_example: definition.is_example() || has_example_run,
    }
}

/// Newest first.
pub async fn finished_runs(store: &Store) -> Result<Vec<RunSummary>> {
    let mut runs = store.read().await?.runs().await?;
    runs.retain(|run| run.finished);
    runs.sort_by_key(|run| std::cmp::Reverse(run.id));
    Ok(runs)
}

/// The runs that a study of this kind can be made of.
pub async fn runs_of_kind(store: &Store, kind: SourceKind) -> Result<Vec<RunSummary>> {
    let mut runs = finished_runs(store).await?;
    runs.retain(|run| sources::kind_of(run) == kind);
    Ok(runs)
}
