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

use tacit_base::error::{Error, Remedy, Result};
use tacit_base::id::ModelCohortId;
use tacit_base::text::words::counted;
use tacit_forms::form::{AnswerState, Form, Route};
use tacit_forms::model_cohort::ModelSheet;
use tacit_store::Store;
use tacit_store::studies::model_sittings::ModelSitting;

pub use self::control::{calls, complete, delete, enrol, resume, start, stop, wait_until_free};
pub use self::enrolment::{EnrolmentPlan, MAX_SAMPLES, estimate, estimate_rest};
pub use self::filling::{FormFiller, FormSample, prompts};
pub use self::status::{ModelCohortStatus, SittingsOverview};
use crate::jobs::Lease;
use crate::model_calls::{Caller, StopReason};

/// Fills in whatever is left of the cohort whose job `lease` holds. If nothing is, the questions that got no
/// readable answer are asked again. The future may be dropped at any point.
pub(crate) async fn fill_forms(
    store: &Store,
    lease: &Lease,
    cohort: ModelCohortId,
    skip_failed: bool,
) -> Result<()> {
    let recipe = store.read().await?.model_cohort_with_id(cohort).await?.recipe;
    let filler = &FormFiller::new(&recipe)?;
    let caller = &lease.caller(recipe.sampling).taking_unfinished(skip_failed);

    let sittings = store.read().await?.model_sittings(cohort).await?;
    if sittings.iter().all(ModelSitting::is_finished) {
        let unreadable = sittings.into_iter().filter(|sitting| sitting.unparseable > 0);
        let work = unreadable.map(|sitting| retake(store, filler, caller, sitting));
        refuse_failures(caller.each(Vec::from_iter(work)).await?)?;
    }

    // Sittings may be added to the cohort meanwhile.
    loop {
        let mut sittings = store.read().await?.model_sittings(cohort).await?;
        sittings.retain(|sitting| !sitting.is_finished());
        if sittings.is_empty() {
            return Ok(());
        }
        let work = sittings.into_iter().map(|sitting| fill(store, filler, caller, sitting));
        refuse_failures(caller.each(Vec::from_iter(work)).await?)?;
    }
}

fn refuse_failures(mut failures: Vec<Error>) -> Result<()> {
    let failed = counted(failures.len(), "sitting");
    let Some(last) = failures.pop() else { return Ok(()) };
    let error = last.map_problem(|why| format!("the model gave no reply in {failed}: {why}"));
    let was_thinking = error.remedies().contains(&Remedy::AllowLongerReplies);
    Err(if was_thinking { error.with_remedy(Remedy::SkipUnfinished) } else { error })
}

async fn fill(
    store: &Store,
    filler: &FormFiller,
    caller: &Caller,
    sitting: ModelSitting,
) -> Result<(), StopReason> {
    let published = store.read().await?.form(sitting.form).await?;
    let filled = FormSample { name: &published.name, form: &published.form, sample: sitting.sample };
    let mut answers = store.read().await?.model_sheet(sitting.id).await?;
    while let Some((page, exchanges)) = filler.answer_next_page(caller, filled, &mut answers).await? {
        let sitting = standing_after(sitting, filled.form, &answers);
        let mut db = store.write().await?;
        if !db.save_model_sheet(&sitting, &answers, page, &exchanges).await? {
            answers = db.model_sheet(sitting.id).await?;
        }
        db.commit().await?;
    }
    Ok(())
}

/// The pages that were readable come from the cache. The earlier sheet stands until a better one is whole.
async fn retake(
    store: &Store,
    filler: &FormFiller,
    caller: &Caller,
    earlier: ModelSitting,
) -> Result<(), StopReason> {
    let published = store.read().await?.form(earlier.form).await?;
    let filled = FormSample { name: &published.name, form: &published.form, sample: earlier.sample };
    let mut answers = ModelSheet { is_retaken: true, ..ModelSheet::default() };
    let mut pages = Vec::new();
    while let Some((page, exchanges)) = filler.answer_next_page(caller, filled, &mut answers).await? {
        pages.push((standing_after(earlier, filled.form, &answers), page, exchanges));
    }
    if standing_after(earlier, filled.form, &answers).unparseable >= earlier.unparseable {
        return Ok(());
    }

    let mut db = store.write().await?;
    db.clear_model_sitting(earlier.id).await?;
    for (sitting, page, exchanges) in pages {
        db.save_model_sheet(&sitting, &answers, page, &exchanges).await?;
    }
    Ok(db.commit().await?)
}

fn standing_after(sitting: ModelSitting, form: &Form, answers: &ModelSheet) -> ModelSitting {
    let route = Route::new(form, &answers.sheet, &[]);
    let unparseable = route.answers().filter(|(_, _, answer)| *answer == AnswerState::Unparseable).count();
    ModelSitting { page: route.frontier().unwrap_or(sitting.pages), unparseable, ..sitting }
}
