//! Models as participants: a model fills in a study's published forms.
//!
//! Its sittings are first stored empty ([`enrol`]), and then filled in ([`fill_forms`]), as many times as it
//! takes. Each page is stored as it is answered, with the calls behind it.

pub mod background;
mod enrolment;
mod filling;
#[cfg(test)]
mod fuzz;
mod quiz;
mod reading;
mod status;
#[cfg(test)]
mod tests;

use tacit_base::error::{Error, Result};
use tacit_base::id::{ModelCohortId, StudyId};
use tacit_base::text::words::counted;
use tacit_forms::form::{AnswerState, Route};
use tacit_llm::{Exchange, ModelConfig, RateLimits};
use tacit_store::Store;
use tacit_store::model_sittings::{ModelSitting, StoredModelCohort};
use tacit_store::run_usage::RunPolicy;
use tacit_store::runs::RunCall;

pub use self::enrolment::{EnrolmentPlan, MAX_SAMPLES, enrol, estimate, estimate_rest};
pub use self::filling::{FormFiller, FormSample, prompts};
pub use self::status::ModelCohortStatus;
use crate::model_calls::{CachePolicy, CallPolicy, Caller, StopReason};

/// Fills in whatever is left of the cohort's forms, on its terms. The future may be dropped at any point.
pub async fn fill_forms(store: &Store, cohort: &StoredModelCohort, offer: &ModelConfig) -> Result<()> {
    let offer = offer.clone().with(RateLimits::default(), cohort.terms.context_tokens, cohort.terms.prices);
    let reuse = cohort.terms.fresh_since.map_or(CachePolicy::Any, CachePolicy::Since);
    let terms = CallPolicy { budget: cohort.terms.budget, reuse, spent: cohort.tally.clone() };
    let caller = Caller::new(store, &offer, terms);
    let outcome = fill_all(store, cohort, &caller).await;
    let noted = async {
        let mut db = store.write().await?;
        db.set_model_cohort_tally(cohort.id, &caller.tally()).await?;
        db.set_model_cohort_error(cohort.id, outcome.as_ref().err().map(Error::to_string).as_deref()).await?;
        db.commit().await
    };
    // If the database is what failed, the first error says more than a second would.
    let noted = noted.await;
    outcome.and(noted)
}

/// Puts what is `given` in place of the cohort's terms, with the prices of `offer`, and forgets its last error.
pub async fn update_policy(
    store: &Store,
    cohort: &mut StoredModelCohort,
    offer: &ModelConfig,
    given: RunPolicy,
) -> Result<()> {
    cohort.terms = given.over(cohort.terms);
    cohort.terms.prices = cohort.terms.prices.or(offer.prices);
    cohort.terms.budget.check(cohort.terms.prices).map_err(Error::invalid)?;
    cohort.tally.cost = cohort.terms.prices.map(|prices| prices.cost(cohort.tally.usage));
    let mut db = store.write().await?;
    db.set_model_cohort_policy(cohort.id, &cohort.terms).await?;
    db.set_model_cohort_tally(cohort.id, &cohort.tally).await?;
    db.set_model_cohort_error(cohort.id, None).await?;
    db.commit().await
}

/// Takes the cohort off the leaderboard. Its replies stay in the cache.
pub async fn delete(store: &Store, study: StudyId, name: &str) -> Result<()> {
    let cohort = background::idle(store, study, name).await?;
    let mut db = store.write().await?;
    db.delete_model_cohort(cohort.id).await?;
    db.commit().await
}

/// Sitting by sitting, in the order they were made. A call's context is its form, and its step the page.
pub async fn calls(store: &Store, cohort: &StoredModelCohort) -> Result<Vec<RunCall>> {
    let (mut db, mut calls) = (store.read().await?, Vec::new());
    for sitting in db.model_sittings(cohort.id).await? {
        let published = db.form(sitting.form).await?;
        for (page, Exchange { request, reply }) in db.model_sitting_calls(sitting.id).await? {
            calls.push(RunCall {
                context: published.name.clone(),
                step: published.form.page_name(page),
                request,
                reply,
            });
        }
    }
    Ok(calls)
}

async fn fill_all(store: &Store, cohort: &StoredModelCohort, caller: &Caller) -> Result<()> {
    let examiner = FormFiller::new(&cohort.recipe)?;
    let mut sittings = store.read().await?.model_sittings(cohort.id).await?;
    sittings.retain(|sitting| !sitting.is_finished());
    let work = sittings.into_iter().map(|sitting| fill(store, cohort.id, &examiner, caller, sitting));
    let failures = caller.each(Vec::from_iter(work)).await?;
    failures.last().map_or(Ok(()), |why| {
        Err(Error::invalid(format!(
            "the model gave no reply in {}: {why}",
            counted(failures.len(), "sitting")
        )))
    })
}

async fn fill(
    store: &Store,
    cohort: ModelCohortId,
    examiner: &FormFiller,
    caller: &Caller,
    mut sitting: ModelSitting,
) -> Result<(), StopReason> {
    let published = store.read().await?.form(sitting.form).await?;
    let go = FormSample { name: &published.name, form: &published.form, sample: sitting.sample };
    let mut paper = store.read().await?.model_sheet(sitting.id).await?;
    while let Some((page, exchanges)) = examiner.answer_next_page(caller, go, &mut paper).await? {
        let route = Route::new(go.form, &paper.sheet, &[]);
        sitting.page = route.frontier().unwrap_or(sitting.pages);
        sitting.unparseable =
            route.answers().filter(|(_, _, answer)| *answer == AnswerState::Unparseable).count();
        let mut db = store.write().await?;
        // The cohort before its sitting, as in deleting it, so that the two cannot deadlock.
        db.set_model_cohort_tally(cohort, &caller.tally()).await?;
        if !db.save_model_sheet(&sitting, &paper, page, &exchanges).await? {
            paper = db.model_sheet(sitting.id).await?;
        }
        db.commit().await?;
    }
    Ok(())
}
