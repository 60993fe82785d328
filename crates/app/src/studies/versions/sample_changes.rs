//! What a study's sample must keep to, from one version to the next, for its estimate to stay fair.

use std::collections::HashSet;

use tacit_base::error::{Error, Result};
use tacit_base::text::words::{counted, quoted};
use tacit_forms::compose;
use tacit_forms::definition::{CohortKind, Draft};
use tacit_store::Store;
use tacit_store::studies::Study;

use crate::studies::design::{drafting, sampling, uploads};

/// Refuses to sample rows that had no chance of being among those that people have judged.
pub(super) async fn check(store: &Store, study: &Study, draft: &Draft) -> Result<()> {
    let Some(published) = store.read().await?.publications(study.id).await?.pop().map(|it| it.draft) else {
        return Ok(());
    };
    let is_same_table = published.table == draft.table;
    if draft.definition.sample.is_none() || is_same_table || !has_participants(store, study).await? {
        return Ok(());
    }

    let earlier: HashSet<String> = HashSet::from_iter(ids(store, &published).await?);
    let ids = ids(store, draft).await?;
    let mut added = ids.iter().filter(|id| !earlier.contains(*id));
    let Some(first) = added.next() else { return Ok(()) };
    Err(Error::invalid(format!(
        "the table has {} that the published one lacks, such as {}. What people have judged is no fair sample \
         of those. Keep the rows and their ids as they were, or make a new study of this table.",
        counted(added.count() + 1, "row"),
        quoted(first)
    )))
}

pub(super) fn panel_warnings(draft: &Draft, rows: usize) -> impl Iterator<Item = String> {
    draft.definition.cohorts.iter().filter_map(move |cohort| {
        Some(format!(
            "The panel `{}` shares out all {} of the sample, and stops at no `judgments` or `width`: {}.",
            cohort.name,
            counted(rows, "row"),
            cohort.panel?.in_words()
        ))
    })
}

async fn has_participants(store: &Store, study: &Study) -> Result<bool> {
    let mut db = store.read().await?;
    for cohort in db.cohorts(study.id).await?.iter().filter(|it| it.settings.kind == CohortKind::People) {
        let (started, _) = db.starts(cohort.id).await?;
        if started > 0 {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Of the rows that people could be asked about.
async fn ids(store: &Store, draft: &Draft) -> Result<Vec<String>> {
    if let Some(population) = sampling::population(store, draft).await? {
        return Ok(population.ids);
    }
    if draft.table.is_none() {
        return Ok(Vec::new());
    }
    let table = uploads::load_table(store, draft).await?.table;
    Ok(compose::identities(&draft.definition, &drafting::template(draft)?, &table)?.0)
}
