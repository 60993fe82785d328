//! Keeps an adaptive or a sampled cohort's tally up with its sittings, and draws the next form from it.
//!
//! Saving a page, reviewing and importing know nothing of the tally. Whoever needs it next takes in the
//! sittings that have changed since, with the study locked, so the work follows the changes and not the study's size.

use jiff::{SignedDuration, Timestamp};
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
use super::sampled;
use super::tally_group::TallyGroup;
use super::weighing;
use crate::studies::design::{drafting, sampling};
use crate::studies::versions::history::History;

/// Of the stored tally.
const FORMAT: u32 = 1;
/// Sittings that are taken in at a time.
const BATCH: usize = 500;
/// Every click is saved, so someone who is silent for this long may well have left.
const LONG_SILENCE: SignedDuration = SignedDuration::from_mins(5);

/// How long the cohort's forms are drawn. `None` if they are fixed, or if there is no item to settle.
pub(crate) fn length(cohort: &StoredCohort, longest: &PublishedForm) -> Option<FormLength> {
    if !cohort.has_drawn_forms() {
        return None;
    }
    let items = cohort.settings.adaptive.and_then(|adaptive| adaptive.items_per_form);
    FormLength::estimate(&longest.form, &longest.key, items)
}

/// Brings the tally up to date, if the cohort has one. Writes only if something has changed.
pub async fn refresh(store: &Store, cohort: &StoredCohort, now: Timestamp) -> Result<()> {
    if !cohort.has_drawn_forms() || is_up_to_date(&mut store.read().await?, cohort, now).await? {
        return Ok(());
    }
    let mut db = store.write().await?;
    db.lock_study(cohort.study).await?;
    update_tally(&mut db, cohort.id, now).await?;
    db.commit().await
}

async fn is_up_to_date(db: &mut Db, cohort: &StoredCohort, now: Timestamp) -> Result<bool> {
    let group = TallyGroup::load(db, cohort).await?;
    for cohort in &group.cohorts {
        if !db.due_sittings((group.id(), cohort), now, 1).await?.is_empty() {
            return Ok(false);
        }
    }
    Ok(db.tally_terms(group.id()).await? == Some(tally_key(&group)))
}

/// Why nobody new is needed, if so.
pub(crate) async fn refusal(
    store: &Store,
    cohort: &StoredCohort,
    places_held: i64,
    now: Timestamp,
) -> Result<Option<EntryRefusal>> {
    refresh(store, cohort, now).await?;
    let mut db = store.read().await?;
    let group = TallyGroup::load(&mut db, cohort).await?;
    Ok(match next_source(&mut db, &group).await? {
        Ok(_) => None,
        Err(refusal) => take_over(&mut db, cohort, places_held, refusal, now).await?.err(),
    })
}

/// A service refills a place at once, and does not say who left. So its newcomer gets the form of whoever has been idle
/// longest: after a long silence, or at once if all places look taken.
async fn take_over(
    db: &mut Db,
    cohort: &StoredCohort,
    places_held: i64,
    refusal: EntryRefusal,
    now: Timestamp,
) -> Result<Result<FormId, EntryRefusal>> {
    if refusal != EntryRefusal::Awaited || !cohort.settings.entry.counts_places() {
        return Ok(Err(refusal));
    }
    let looks_full = cohort.settings.quota.is_some_and(|quota| places_held >= quota.into());
    let seen_by = if looks_full { Timestamp::MAX } else { now.checked_sub(LONG_SILENCE).unwrap_or(now) };
    Ok(db.idlest_form(cohort, seen_by, now).await?.ok_or(refusal))
}

/// Stores a form for one new sitting, and gives its id. The study must be locked.
pub(crate) async fn draw(
    db: &mut Db,
    cohort: &StoredCohort,
    length: FormLength,
    places_held: i64,
    now: Timestamp,
) -> Result<Result<FormId, EntryRefusal>> {
    let group = update_tally(db, cohort.id, now).await?;
    let source = match next_source(db, &group).await? {
        Ok(source) => source,
        Err(refusal) => return take_over(db, cohort, places_held, refusal, now).await,
    };
    let waiting = db.waiting_items(group.id(), &source, length.items).await?;
    let ids = waiting.iter().flat_map(|(_, item)| item.forms.clone()).collect();
    let forms = db.published_forms(ids).await?;
    let state: String = waiting.iter().map(|(turn, item)| format!("{} {turn} ", item.key.0)).collect();
    let drawn = adaptive::draw(&waiting, &originals(&forms), length, &mut Seeded::new(0, &state));
    let (selection, seconds) = drawn.ok_or_else(|| Error::internal("the tally does not fit the forms"))?;
    db.insert_drawn_form(cohort.study, group.first().study_version, &selection, seconds).await.map(Ok)
}

/// Takes in every sitting that is due, and gives the cohort's group as it now is. The study must be locked.
pub(crate) async fn update_tally(db: &mut Db, cohort: CohortId, now: Timestamp) -> Result<TallyGroup> {
    // Another server may have changed the settings since the caller read them.
    let cohort = db.cohort(cohort).await?;
    let group = TallyGroup::load(db, &cohort).await?;
    if !cohort.has_drawn_forms() {
        return Ok(group);
    }

    let tally_key = tally_key(&group);
    let rule = CappedStoppingRule::new(cohort.settings.adaptive.unwrap_or_default());
    if db.tally_terms(group.id()).await?.as_ref() != Some(&tally_key) {
        let items = items(db, &cohort).await?;
        group.forget(db).await?;
        db.insert_tally(group.id(), &tally_key).await?;
        db.save_item_tallies(group.id(), &items, &rule).await?;
    }

    for cohort in &group.cohorts {
        take_in(db, (group.id(), cohort), &rule, now).await?;
    }
    if cohort.settings.weighing().is_some() {
        weighing::refit_if_due(db, group.id(), &rule).await?;
    }
    Ok(group)
}

/// Counts the cohort's sittings that are due, in the tally that is stored under `owner`.
async fn take_in(
    db: &mut Db,
    (owner, cohort): (CohortId, &StoredCohort),
    rule: &CappedStoppingRule,
    now: Timestamp,
) -> Result<()> {
    let mut lineage = None;
    loop {
        let due = db.due_sittings((owner, cohort), now, BATCH).await?;
        let mut changes = Vec::new();
        for due in &due {
            changes.push(recount(db, (owner, cohort), due, &mut lineage, now).await?);
        }

        let touched = changes.iter().flat_map(|(old, new)| old.items().chain(new.items())).collect();
        let mut tallies = db.item_tallies(owner, &touched).await?;
        for (old, new) in &changes {
            old.count(&mut tallies, -1);
            new.count(&mut tallies, 1);
        }
        let tallies: Vec<ItemTally> = tallies.into_values().collect();
        db.save_item_tallies(owner, &tallies, rule).await?;

        if due.len() < BATCH {
            return Ok(());
        }
    }
}

/// All that the tally depends on, besides the sittings.
fn tally_key(group: &TallyGroup) -> String {
    let StoredCohort { settings, study_version, .. } = group.first();
    let terms = match settings.adaptive {
        Some(AdaptiveSettings { max_votes, keep_ties, .. }) if !group.first().is_sampled() => {
            let weighing = settings.weighing().map(|it| format!(" weighed {}", it.reliability_share));
            format!("{} {max_votes} {keep_ties}{}", settings.exclude_after, weighing.unwrap_or_default())
        }
        _ => group.cohorts.iter().map(|it| format!("{}:{} ", it.id, it.settings.exclude_after)).collect(),
    };
    format!("{FORMAT} {study_version} {terms}")
}

/// The source of the next item that is sure to need another vote.
async fn next_source(db: &mut Db, group: &TallyGroup) -> Result<Result<String, EntryRefusal>> {
    if group.first().is_sampled()
        && let Some(refusal) = sampled::refusal(db, group).await?
    {
        return Ok(Err(refusal));
    }
    Ok(match db.next_turn(group.id()).await? {
        Some((turn, source)) if turn < SPARE_TURNS => Ok(source),
        Some(_) => Err(EntryRefusal::Awaited),
        None => {
            let totals = db.tally_totals(group.id()).await?;
            Err(if totals.settled < totals.items { EntryRefusal::Awaited } else { EntryRefusal::Settled })
        }
    })
}

async fn items(db: &mut Db, cohort: &StoredCohort) -> Result<Vec<ItemTally>> {
    let Some(published) = db.publications(cohort.study).await?.pop() else { return Ok(Vec::new()) };
    let entries = db.forms_of_version(cohort.study, cohort.study_version).await?;
    let ids = entries.iter().map(|form| form.id).collect();
    let forms = db.published_forms(ids).await?;
    let (forms, plan) = (originals(&forms), drafting::plan(&published.draft)?);
    let mut items = ItemTally::all(&forms, &plan);
    if let Some(settings) = cohort.settings.weighing() {
        adaptive::mark_weighed(&mut items, &forms, &plan, settings);
    }
    if let Some(draw) = sampling::published(db, &published.draft).await? {
        adaptive::follow_draw(&mut items, &draw);
    }
    Ok(items)
}

/// Stores the sitting's votes as they now are. Gives the old ones and the new. Only a sitting of an earlier
/// version needs `lineage`, which takes every form to work out.
async fn recount(
    db: &mut Db,
    (owner, cohort): (CohortId, &StoredCohort),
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
        Standing::Unfinished | Standing::Returned if sitting.finished_at.is_none() => {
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
    Ok((db.replace_ballot(due, (owner, sitting.id), &votes, stopped_at).await?, votes))
}
