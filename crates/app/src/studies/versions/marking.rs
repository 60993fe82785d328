//! Marks earlier sittings by the attention checks as they now are.
//!
//! Places, exclusion and payment all read a sitting's stored marks, so those are brought up to date whenever a
//! check changes.

use std::collections::HashMap;

use serde::Serialize;
use tacit_base::error::Result;
use tacit_base::id::{CohortId, FormId, StudyId};
use tacit_base::text::words::{counted, listed};
use tacit_forms::definition::{Cohort, CohortKind};
use tacit_forms::form::{CorrectedChecks, Route, Sheet};
use tacit_forms::lineage::Lineage;
use tacit_forms::sitting::Sitting;
use tacit_store::Db;

use super::history::History;

/// How many people's standing changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct StandingChanges {
    pub included: usize,
    pub excluded: usize,
    /// For payment.
    pub approved: usize,
    pub held_back: usize,
}

/// What [`mark`] would do.
pub(crate) async fn preview_marks(
    db: &mut Db,
    study: StudyId,
    history: &History,
    lineage: &Lineage,
) -> Result<StandingChanges> {
    let cohorts = cohorts(db, study).await?;
    let mut standings = StandingChanges::default();
    for (form, corrected) in corrections(db, study, history, lineage).await? {
        for (before, after, _) in marked_again(db, form, &corrected).await? {
            standings.count(&before, &after, &cohorts);
        }
    }
    Ok(standings)
}

/// The study must be locked.
pub(crate) async fn mark(
    db: &mut Db,
    study: StudyId,
    history: &History,
    lineage: &Lineage,
) -> Result<StandingChanges> {
    let cohorts = cohorts(db, study).await?;
    let mut standings = StandingChanges::default();
    for (form, corrected) in corrections(db, study, history, lineage).await? {
        db.save_corrected_checks(form, &corrected).await?;
        db.lock_sittings_on(form).await?;
        for (before, after, sheet) in marked_again(db, form, &corrected).await? {
            db.save_sitting(&after, &sheet).await?;
            standings.count(&before, &after, &cohorts);
        }
    }
    // Their votes may now be for other items, or count no longer.
    for &cohort in cohorts.keys() {
        db.forget_tally(cohort).await?;
    }
    for (&cohort, _) in cohorts.iter().filter(|(_, cohort)| cohort.panel.is_some()) {
        db.forget_shares(cohort).await?;
    }
    Ok(standings)
}

async fn cohorts(db: &mut Db, study: StudyId) -> Result<HashMap<CohortId, Cohort>> {
    Ok(db.cohorts(study).await?.into_iter().map(|cohort| (cohort.id, cohort.settings)).collect())
}

/// The forms whose checks are to be marked otherwise than is stored.
async fn corrections(
    db: &mut Db,
    study: StudyId,
    history: &History,
    lineage: &Lineage,
) -> Result<Vec<(FormId, CorrectedChecks)>> {
    let mut corrections = outdated(db, history.forms.keys().copied().collect(), lineage).await?;
    // A drawn form has the checks of published ones, and there may be thousands.
    if !corrections.is_empty() {
        let drawn = db.drawn_form_ids(study).await?;
        corrections.extend(outdated(db, drawn, lineage).await?);
    }
    Ok(corrections)
}

async fn outdated(
    db: &mut Db,
    forms: Vec<FormId>,
    lineage: &Lineage,
) -> Result<Vec<(FormId, CorrectedChecks)>> {
    let mut outdated = Vec::new();
    for id in forms {
        let form = db.form(id).await?;
        let corrected = lineage.corrected_checks(&form.key, |question| form.origin(id, question));
        if corrected != db.corrected_checks(id).await? {
            outdated.push((id, corrected));
        }
    }
    Ok(outdated)
}

/// The form's sittings whose marks change, before and after. Those who withdrew have no answers left to mark.
async fn marked_again(
    db: &mut Db,
    form: FormId,
    corrected: &CorrectedChecks,
) -> Result<Vec<(Sitting, Sitting, Sheet)>> {
    let published = db.form(form).await?;
    let mut changed = Vec::new();
    for (before, sheet) in db.sheets_on(form).await? {
        let route = Route::new(&published.form, &sheet, &before.extras);
        let failed = published.key.failed_checks(&route, corrected);
        if before.withdrawn_at.is_none() && failed != before.failed_questions {
            let mut after = before.clone();
            after.mark(&published.key, failed);
            changed.push((before, after, sheet));
        }
    }
    Ok(changed)
}

impl StandingChanges {
    fn count(&mut self, before: &Sitting, after: &Sitting, cohorts: &HashMap<CohortId, Cohort>) {
        let Some(cohort) = cohorts.get(&before.cohort).filter(|it| it.kind == CohortKind::People) else {
            return;
        };
        let [was_in, is_in] = [before, after].map(|sitting| sitting.standing(cohort).is_included());
        let [was_paid, is_paid] = [before, after].map(|sitting| sitting.is_approved(cohort));
        self.included += usize::from(is_in && !was_in);
        self.excluded += usize::from(was_in && !is_in);
        self.approved += usize::from(is_paid && !was_paid);
        self.held_back += usize::from(was_paid && !is_paid);
    }

    /// `None` if nobody's standing changes.
    pub fn in_words(self) -> Option<String> {
        let outcomes = [
            (self.included, "included"),
            (self.excluded, "excluded"),
            (self.approved, "approved for payment"),
            (self.held_back, "held back from payment"),
        ];
        let changed = outcomes.into_iter().filter(|&(people, _)| people > 0);
        let changed = changed.map(|(people, outcome)| {
            format!(
                "{} {} newly {outcome}",
                counted(people, "participant"),
                if people == 1 { "is" } else { "are" }
            )
        });
        (self != Self::default())
            .then(|| format!("By the attention checks as they now are, {}.", listed(changed)))
    }
}
