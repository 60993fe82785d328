//! Models as participants: a model fills in a study's published forms.
//!
//! Its sittings are first stored empty, and then filled in as a job, as many times as it takes. Each page is
//! stored as it is answered, with the calls behind it.

mod control;
mod enrolment;
mod filling;
#[cfg(test)]
mod fuzz;
mod quiz;
mod reading;
mod status;
#[cfg(test)]
mod tests;

use tacit_base::error::Result;
use tacit_base::id::ModelCohortId;
use tacit_base::text::words::counted;
use tacit_forms::form::{AnswerState, Route};
use tacit_store::Store;
use tacit_store::studies::model_sittings::ModelSitting;

pub use self::control::{calls, complete, delete, enrol, resume, start, stop, wait_until_free};
pub use self::enrolment::{EnrolmentPlan, MAX_SAMPLES, estimate, estimate_rest};
pub use self::filling::{FormFiller, FormSample, prompts};
pub use self::status::{ModelCohortStatus, SittingsOverview};
use crate::jobs::Lease;
use crate::model_calls::{Caller, StopReason};

/// Fills in whatever is left of the cohort whose job `lease` holds. The future may be dropped at any point.
pub(crate) async fn fill_forms(store: &Store, lease: &Lease, cohort: ModelCohortId) -> Result<()> {
    let recipe = store.read().await?.model_cohort_with_id(cohort).await?.recipe;
    let filler = FormFiller::new(&recipe)?;
    let caller = lease.caller();

    // Sittings may be added to the cohort meanwhile.
    loop {
        let mut sittings = store.read().await?.model_sittings(cohort).await?;
        sittings.retain(|sitting| !sitting.is_finished());
        if sittings.is_empty() {
            return Ok(());
        }

        let work = sittings.into_iter().map(|sitting| fill(store, &filler, &caller, sitting));
        let mut failures = caller.each(Vec::from_iter(work)).await?;
        let failed = counted(failures.len(), "sitting");
        if let Some(last) = failures.pop() {
            return Err(last.map_problem(|why| format!("the model gave no reply in {failed}: {why}")));
        }
    }
}

async fn fill(
    store: &Store,
    filler: &FormFiller,
    caller: &Caller,
    mut sitting: ModelSitting,
) -> Result<(), StopReason> {
    let published = store.read().await?.form(sitting.form).await?;
    let filled = FormSample { name: &published.name, form: &published.form, sample: sitting.sample };
    let mut answers = store.read().await?.model_sheet(sitting.id).await?;
    while let Some((page, exchanges)) = filler.answer_next_page(caller, filled, &mut answers).await? {
        let route = Route::new(filled.form, &answers.sheet, &[]);
        sitting.page = route.frontier().unwrap_or(sitting.pages);
        sitting.unparseable =
            route.answers().filter(|(_, _, answer)| *answer == AnswerState::Unparseable).count();

        let mut db = store.write().await?;
        if !db.save_model_sheet(&sitting, &answers, page, &exchanges).await? {
            answers = db.model_sheet(sitting.id).await?;
        }
        db.commit().await?;
    }
    Ok(())
}
