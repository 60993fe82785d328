//! What a study's sample must keep to, from one version to the next, for its estimate to stay fair.

use std::collections::HashSet;

use tacit_base::error::{Error, Result};
use tacit_base::text::words::{counted, quoted};
use tacit_forms::compose;
use tacit_forms::compose::Draw;
use tacit_forms::definition::{CohortKind, Draft};
use tacit_store::Store;
use tacit_store::studies::Study;

use crate::studies::design::{drafting, sampling, uploads};

/// Once people have started, has the `draft`'s sample keep the rows of the published one, or refuses it.
pub(super) async fn carry_on(store: &Store, study: &Study, draft: &mut Draft) -> Result<()> {
    draft.drawn_before = None;
    if draft.definition.sample.is_none() || !has_participants(store, study).await? {
        return Ok(());
    }
    let Some(published) = store.read().await?.publications(study.id).await?.pop().map(|it| it.draft) else {
        return Ok(());
    };
    draft.drawn_before = published.drawn_before;
    if sampling::key(draft) == sampling::key(&published) {
        return Ok(());
    }

    draft.definition.validate()?;
    let rows = ids(store, draft).await?;
    refuse_new_rows(&ids(store, &published).await?, &rows)?;
    let Some(earlier) = sampling::draw(store, &published).await? else { return Ok(()) };
    let mut later = sampling::draw(store, draft).await?;
    if later.as_ref().is_some_and(|later| later.contexts() < earlier.contexts()) {
        draft.drawn_before = Some(earlier.contexts());
        later = sampling::draw(store, draft).await?;
    }
    later.map_or(Ok(()), |later| refuse_another_draw(&earlier, &later, &rows))
}

/// They had no chance of being among those that people have judged.
fn refuse_new_rows(earlier: &[String], rows: &[String]) -> Result<()> {
    let earlier: HashSet<&String> = earlier.iter().collect();
    let mut added = rows.iter().filter(|id| !earlier.contains(id));
    let Some(first) = added.next() else { return Ok(()) };
    Err(Error::invalid(format!(
        "the table has {} that the published one lacks, such as {}. What people have judged is no fair sample \
         of those. Keep the rows and their ids as they were, or make a new study of this table.",
        counted(added.count() + 1, "row"),
        quoted(first)
    )))
}

/// `rows` are all that the table still has.
fn refuse_another_draw(earlier: &Draw, later: &Draw, rows: &[String]) -> Result<()> {
    let mut undrawn: HashSet<&String> = earlier.rows.iter().map(|row| &row.id).collect();
    later.rows.iter().for_each(|row| _ = undrawn.remove(&row.id));
    let lost = rows.iter().filter(|id| undrawn.contains(id)).count();
    if lost == 0 {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "people have started, and the sample would now be drawn in another order, without {} that it has. Keep the \
         `seed`, the `strata` and the rows' contexts as they were, or make a new study. To leave out rows, `drop` them.",
        counted(lost, "row")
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
