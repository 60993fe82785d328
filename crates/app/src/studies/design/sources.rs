//! Fetches what a study asks about.

use std::path::Path;

use tacit_base::error::{Error, Result};
use tacit_base::text::names;
use tacit_forms::compose::ItemSource;
use tacit_forms::definition::{BUILT_IN_RULES, Definition, Draft, SourceKind};
use tacit_reasoner::Rules;
use tacit_store::Store;
use tacit_store::runs::{RunKind, RunSummary};

use super::uploads;

/// At least one, and all of one kind.
pub async fn load(store: &Store, draft: &Draft) -> Result<Vec<ItemSource>> {
    let mut sources = Vec::new();
    match kind(store, &draft.definition).await? {
        SourceKind::Iie => {
            for name in &draft.definition.runs {
                sources.push(store.read().await?.finished_run(name).await?.into());
            }
        }
        SourceKind::Relations => {
            for name in &draft.definition.runs {
                sources.push(ItemSource::of_graphs(store.read().await?.finished_graphs(name).await?)?);
            }
        }
        SourceKind::Rules => sources.push(rules(draft)?),
        SourceKind::Table => {
            let table = uploads::load_table(store, draft).await?.table;
            sources.push(ItemSource::of_table(table, draft.definition.is_example()));
        }
        SourceKind::None => sources.push(ItemSource::none()),
    }
    Ok(sources)
}

/// Whether making the draft's forms takes longer than a page should.
pub async fn is_large(store: &Store, draft: &Draft) -> Result<bool> {
    const LARGE_CONTEXTS: usize = 100;
    const LARGE_TABLE_BYTES: usize = 512 << 10;

    let mut db = store.read().await?;
    if let Some(digest) = &draft.table {
        return Ok(db.item_table_bytes(digest).await? > LARGE_TABLE_BYTES);
    }
    let runs = db.runs().await?.into_iter().filter(|run| draft.definition.runs.contains(&run.name));
    Ok(runs.map(|run| run.contexts).sum::<usize>() > LARGE_CONTEXTS)
}

pub async fn kind(store: &Store, definition: &Definition) -> Result<SourceKind> {
    match definition.own_source() {
        Some(kind) => Ok(kind),
        None => kind_of_runs(store, &definition.runs).await,
    }
}

pub async fn kind_of_runs(store: &Store, names: &[String]) -> Result<SourceKind> {
    let mut db = store.read().await?;
    let mut runs = Vec::new();
    for name in names {
        runs.push(db.run(name).await?);
    }
    let Some(first) = runs.first() else { return Ok(SourceKind::None) };
    match runs.iter().find(|run| kind_of(run) != kind_of(first)) {
        Some(other) => Err(Error::invalid(format!(
            "`{}` and `{}` are runs of different pipelines, which no one form asks about. Make a study of each.",
            first.name, other.name
        ))),
        None => Ok(kind_of(first)),
    }
}

/// [`kind`], for a caller that has all the `runs` at hand.
pub(crate) fn kind_among(definition: &Definition, runs: &[RunSummary]) -> SourceKind {
    let run = runs.iter().find(|run| definition.runs.contains(&run.name));
    definition.own_source().or(run.map(kind_of)).unwrap_or_default()
}

pub fn kind_of(run: &RunSummary) -> SourceKind {
    match run.kind {
        RunKind::Iie => SourceKind::Iie,
        RunKind::Relations => SourceKind::Relations,
    }
}

/// Refuses a study that has no triplets for `work`, such as "Coding", to be done on.
pub(crate) async fn require_triplets(store: &Store, definition: &Definition, work: &str) -> Result<()> {
    match kind(store, definition).await? {
        SourceKind::Iie => Ok(()),
        other => Err(Error::invalid(format!(
            "{work} is for the triplets of implicit-information runs, and `{}` is a study of {}.",
            definition.name,
            other.noun()
        ))),
    }
}

pub fn rules_text(draft: &Draft) -> &str {
    draft.rules.as_deref().unwrap_or(Rules::BUILT_IN)
}

/// The rule base of a study of rules. An own one is called after its file.
pub fn rules(draft: &Draft) -> Result<ItemSource> {
    let (Some(choice), Some(text)) = (&draft.definition.rules, &draft.rules) else {
        return Ok(ItemSource::of_rules(format!("{BUILT_IN_RULES}-rules"), Rules::built_in().clone()));
    };
    let stem = Path::new(&choice.base).file_stem().unwrap_or_default().to_string_lossy();
    let name = stem.to_lowercase().replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
    let name = if names::check("source", &name).is_ok() { name } else { "rules".to_owned() };
    Ok(ItemSource::of_rules(name, Rules::parse(&choice.base, text).map_err(Error::invalid)?))
}
