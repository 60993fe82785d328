//! Keeps a panel's shares up with its experts, its settings and the study's versions.
//!
//! Inviting, excluding and publishing know nothing of the shares. Whoever needs them next sees that their terms have
//! changed, and deals out afresh all that nobody has been given yet.

use std::collections::BTreeMap;

use serde::Serialize;
use tacit_base::digest;
use tacit_base::error::{Error, Result};
use tacit_base::id::{CohortId, ExpertId, FormId};
use tacit_forms::definition::{PanelSettings, StudyState};
use tacit_forms::form::Route;
use tacit_forms::lineage::Lineage;
use tacit_forms::panel;
use tacit_forms::panel::{Catalogue, ExpertRecord, FormProgress};
use tacit_store::fieldwork::experts::Expert;
use tacit_store::studies::cohorts::StoredCohort;
use tacit_store::studies::forms::originals;
use tacit_store::{Db, Store};

use crate::studies::versions::history::History;

/// Of the stored shares.
const FORMAT: u32 = 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct ShareProgress {
    pub done: usize,
    pub items: usize,
}

impl ShareProgress {
    /// From the share's size, how much of that is on forms still to come, and the latest form.
    pub(super) fn new((items, waiting): (usize, usize), on_form: FormProgress) -> Self {
        Self { done: items.saturating_sub(waiting + on_form.items - on_form.done), items }
    }
}

/// Brings the shares up to date, if the cohort is a panel. Writes only if something has changed.
pub async fn refresh(store: &Store, cohort: &StoredCohort) -> Result<()> {
    // A closed study's shares stay as they ended.
    let is_running = matches!(cohort.study_state, StudyState::Open | StudyState::Paused);
    let Some(settings) = cohort.settings.panel.filter(|_| is_running) else { return Ok(()) };
    let mut db = store.read().await?;
    let experts = db.experts(cohort).await?;
    if are_dealt(&experts, &terms(cohort, settings, &experts)) && !db.has_new_invitations(cohort.id).await? {
        return Ok(());
    }
    // Forms are better read while nobody waits for the lock. While they are held, none is read again.
    let _held = History::load(&mut db, cohort.study).await?;
    drop(db);

    let mut db = store.write().await?;
    db.lock_study(cohort.study).await?;
    update(&mut db, cohort.id).await?;
    db.commit().await
}

/// As [`refresh`], and gives the cohort as it now is. The study must be locked.
pub async fn update(db: &mut Db, cohort: CohortId) -> Result<StoredCohort> {
    // Another server may have changed the settings since the caller read them.
    let cohort = db.cohort(cohort).await?;
    let Some(settings) = cohort.settings.panel else { return Ok(cohort) };
    db.add_invited_experts(cohort.id).await?;
    let experts = db.experts(&cohort).await?;
    let terms = terms(&cohort, settings, &experts);
    if are_dealt(&experts, &terms) {
        return Ok(cohort);
    }

    let history = History::load(db, cohort.study).await?;
    let lineage = history.lineage();
    let mut records = Vec::new();
    for expert in &experts {
        records.push(record(db, expert, &lineage).await?);
    }
    let shares = with_catalogue(&history, &lineage, |catalogue| panel::deal(catalogue, settings, records));
    for (expert, share) in experts.iter().zip(&shares) {
        db.save_share(expert, &terms, share).await?;
    }
    Ok(cohort)
}

/// Stores the next form of the expert's share, and gives its id. The study must be locked, and the shares up to date.
pub async fn next_form(db: &mut Db, cohort: &StoredCohort, expert: ExpertId) -> Result<Option<FormId>> {
    let Some(planned) = db.take_planned_form(expert).await? else { return Ok(None) };
    let published = db.form(planned.form).await?;
    let selection = planned.selection(&published.form, &published.key);
    let spliced = selection.splice(&BTreeMap::from([(planned.form, (&published.form, &published.key))]));
    let spliced = spliced.ok_or_else(|| Error::internal("a share does not fit the forms"))?;
    let seconds = spliced.form.estimated_seconds(&[]);
    db.insert_drawn_form(cohort.study, published.version, &selection, seconds).await.map(Some)
}

pub(super) async fn record(db: &mut Db, expert: &Expert, lineage: &Lineage) -> Result<ExpertRecord> {
    let mut record = ExpertRecord::new(expert.state, expert.is_done);
    for (sitting, sheet) in db.sheets_of(expert.id).await? {
        let published = db.form(sitting.form).await?;
        let route = Route::new(&published.form, &sheet, &sitting.extras);
        let meaning = |question: &str| published.meaning(sitting.form, question, lineage);
        record.add_sitting(&published.form, &published.key, &route, meaning);
    }
    Ok(record)
}

pub(super) fn with_catalogue<T>(
    history: &History,
    lineage: &Lineage,
    work: impl FnOnce(&Catalogue<'_>) -> T,
) -> T {
    let mut latest = originals(&history.forms);
    latest.retain(|id, _| history.forms[id].version == history.version());
    work(&Catalogue::new(&latest, lineage))
}

fn are_dealt(experts: &[Expert], terms: &str) -> bool {
    experts.iter().all(|expert| expert.terms == terms)
}

/// All that the shares depend on, besides what each expert has been given.
fn terms(cohort: &StoredCohort, settings: PanelSettings, experts: &[Expert]) -> String {
    let experts: Vec<_> = experts.iter().map(|expert| (expert.id, expert.state)).collect();
    digest::sha256_hex(&serde_json::json!([FORMAT, cohort.study_version, settings, experts]).to_string())
}
