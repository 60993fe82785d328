//! Keeps an adaptive cohort's tally up with its sittings, and draws the next form from it.
//!
//! Saving a page, reviewing and importing know nothing of the tally. Whoever needs it next takes in the
//! sittings that have changed since, with the study locked, so the work follows the changes and not the study's size.

use jiff::Timestamp;
use tacit_base::error::{Error, Result};
use tacit_base::id::{CohortId, FormId};
use tacit_base::seeded::Seeded;
use tacit_forms::adaptive;
use tacit_forms::adaptive::{CappedStoppingRule, FormLength, ItemTally, SPARE_TURNS, SittingVotes};
use tacit_forms::definition::AdaptiveSettings;
use tacit_forms::lineage::Lineage;
use tacit_forms::observations::Standing;
use tacit_store::fieldwork::tallies::StaleSitting;
use tacit_store::studies::cohorts::StoredCohort;
use tacit_store::studies::forms::{PublishedForm, originals};
use tacit_store::{Db, Store};

use super::admission::EntryRefusal;
use super::weighing;
use crate::studies::design::drafting;
use crate::studies::versions::history::History;

/// Of the stored tally.
const FORMAT: u32 = 1;
/// Sittings that are taken in at a time.
const BATCH: usize = 500;

/// How long the cohort's forms are drawn. `None` if it is not adaptive, or if there is no item to settle.
pub(crate) fn length(cohort: &StoredCohort, longest: &PublishedForm) -> Option<FormLength> {
    FormLength::estimate(&longest.form, &longest.key, cohort.settings.adaptive?.items_per_form)
}

/// Brings the tally up to date, if the cohort has one. Writes only if something has changed.
pub async fn refresh(store: &Store, cohort: &StoredCohort, now: Timestamp) -> Result<()> {
    let Some(adaptive) = cohort.settings.adaptive else { return Ok(()) };
    let mut db = store.read().await?;
    if db.tally_terms(cohort.id).await? == Some(tally_key(cohort, adaptive))
        && db.due_sittings(cohort, now, 1).await?.is_empty()
    {
        return Ok(());
    }
    drop(db);
    let mut db = store.write().await?;
    db.lock_study(cohort.study).await?;
    update_tally(&mut db, cohort.id, now).await?;
    db.commit().await
}

/// Why nobody new is needed, if so.
pub(crate) async fn refusal(
    store: &Store,
    cohort: &StoredCohort,
    now: Timestamp,
) -> Result<Option<EntryRefusal>> {
    refresh(store, cohort, now).await?;
    Ok(next_source(&mut store.read().await?, cohort.id).await?.err())
}

/// Stores a form for one new sitting, and gives its id. The study must be locked.
pub(crate) async fn draw(
    db: &mut Db,
    cohort: &StoredCohort,
    length: FormLength,
    now: Timestamp,
) -> Result<Result<FormId, EntryRefusal>> {
    let cohort = update_tally(db, cohort.id, now).await?;
    let source = match next_source(db, cohort.id).await? {
        Ok(source) => source,
        Err(refusal) => return Ok(Err(refusal)),
    };
    let waiting = db.waiting_items(cohort.id, &source, length.items).await?;
    let ids = waiting.iter().flat_map(|(_, item)| item.forms.clone()).collect();
    let forms = db.published_forms(ids).await?;
    let state: String = waiting.iter().map(|(turn, item)| format!("{} {turn} ", item.key.0)).collect();
    let drawn = adaptive::draw(&waiting, &originals(&forms), length, &mut Seeded::new(0, &state));
    let (selection, seconds) = drawn.ok_or_else(|| Error::internal("the tally does not fit the forms"))?;
    db.insert_drawn_form(cohort.study, cohort.study_version, &selection, seconds).await.map(Ok)
}

/// Takes in every sitting that is due, and gives the cohort as it now is. The study must be locked.
pub(crate) async fn update_tally(db: &mut Db, cohort: CohortId, now: Timestamp) -> Result<StoredCohort> {
    // Another server may have changed the settings since the caller read them.
    let cohort = db.cohort(cohort).await?;
    let Some(adaptive) = cohort.settings.adaptive else { return Ok(cohort) };

    let tally_key = tally_key(&cohort, adaptive);
    let rule = CappedStoppingRule::new(adaptive);
    if db.tally_terms(cohort.id).await?.as_ref() != Some(&tally_key) {
        let items = items(db, &cohort).await?;
        db.forget_tally(cohort.id).await?;
        db.insert_tally(cohort.id, &tally_key).await?;
        db.save_item_tallies(cohort.id, &items, &rule).await?;
    }

    let mut lineage = None;
    loop {
        let due = db.due_sittings(&cohort, now, BATCH).await?;
        let mut changes = Vec::new();
        for due in &due {
            changes.push(recount(db, &cohort, due, &mut lineage, now).await?);
        }

        let touched = changes.iter().flat_map(|(old, new)| old.items().chain(new.items())).collect();
        let mut tallies = db.item_tallies(cohort.id, &touched).await?;
        for (old, new) in &changes {
            old.count(&mut tallies, -1);
            new.count(&mut tallies, 1);
        }
        let tallies: Vec<ItemTally> = tallies.into_values().collect();
        db.save_item_tallies(cohort.id, &tallies, &rule).await?;

        if due.len() < BATCH {
            if adaptive.weigh_raters {
                weighing::refit_if_due(db, cohort.id, &rule).await?;
            }
            return Ok(cohort);
        }
    }
}

/// All that the tally depends on, besides the sittings.
fn tally_key(
    cohort: &StoredCohort,
    AdaptiveSettings { max_votes, keep_ties, .. }: AdaptiveSettings,
) -> String {
    let weighing =
        cohort.settings.weighing().map(|it| format!(" weighed {}", it.reliability_share)).unwrap_or_default();
    format!(
        "{FORMAT} {} {} {max_votes} {keep_ties}{weighing}",
        cohort.study_version, cohort.settings.exclude_after
    )
}

/// The source of the next item that is sure to need another vote.
async fn next_source(db: &mut Db, cohort: CohortId) -> Result<Result<String, EntryRefusal>> {
    Ok(match db.next_turn(cohort).await? {
        Some((turn, source)) if turn < SPARE_TURNS => Ok(source),
        Some(_) => Err(EntryRefusal::Awaited),
        None => {
            let totals = db.tally_totals(cohort).await?;
            Err(if totals.settled < totals.items { EntryRefusal::Awaited } else { EntryRefusal::Settled })
        }
    })
}

async fn items(db: &mut Db, cohort: &StoredCohort) -> Result<Vec<ItemTally>> {
    let Some(published) = db.publications(cohort.study).await?.pop() else { return Ok(Vec::new()) };
    let entries = db.forms(cohort.study).await?;
    let ids =
        entries.iter().filter(|form| form.version == cohort.study_version).map(|form| form.id).collect();
    let forms = db.published_forms(ids).await?;
    let (forms, plan) = (originals(&forms), drafting::plan(&published.draft)?);
    let mut items = ItemTally::all(&forms, &plan);
    if let Some(settings) = cohort.settings.weighing() {
        adaptive::mark_weighed(&mut items, &forms, &plan, settings);
    }
    Ok(items)
}

/// Stores the sitting's votes as they now are. Gives the old ones and the new. Only a sitting of an earlier
/// version needs `lineage`, which takes every form to work out.
async fn recount(
    db: &mut Db,
    cohort: &StoredCohort,
    due: &StaleSitting,
    lineage: &mut Option<Lineage>,
    now: Timestamp,
) -> Result<(SittingVotes, SittingVotes)> {
    let Some((sitting, sheet)) = db.sitting_by_token(&due.token).await? else {
        return Ok(Default::default());
    };

    let published = db.form(sitting.form).await?;
    let settings = &cohort.settings;
    let PublishedForm { form, key, .. } = &*published;
    let (mut votes, stopped_at) = match sitting.standing(settings) {
        Standing::Unfinished if sitting.holds_place(settings, now) => {
            (SittingVotes::awaited(form, key), None)
        }
        Standing::Unfinished => {
            let section = form.pages.get(sitting.page).and_then(|page| form.sections.get(page.section));
            (SittingVotes::default(), section.map(|section| section.title.as_str()))
        }
        _ => (SittingVotes::cast(form, key, &sitting, &sheet, settings), None),
    };

    if published.version < cohort.study_version {
        let lineage = match lineage {
            Some(lineage) => lineage,
            None => lineage.insert(History::load(db, cohort.study).await?.lineage()),
        };
        votes = votes.restated(key, |question| published.meaning(sitting.form, question, lineage));
    }
    Ok((db.replace_ballot(due, (cohort.id, sitting.id), &votes, stopped_at).await?, votes))
}
