//! What a participant does from their own link. Every change is committed before it is acknowledged.

use jiff::Timestamp;
use tacit_base::error::{Error, Result};
use tacit_forms::form::{CorrectedChecks, PostedPage, Route, Sheet, SubmitOutcome};
use tacit_forms::sitting::Sitting;
use tacit_store::Store;
pub use tacit_store::fieldwork::sittings::{LoadedSitting, SittingStage};
use tacit_store::studies::forms::PublishedForm;

use super::adaptive;

pub async fn open(store: &Store, token: &str) -> Result<LoadedSitting> {
    store.read().await?.load_sitting(token).await?.ok_or_else(unknown)
}

/// Takes a screen. One that is refused as invalid is kept as a draft.
pub async fn submit(
    store: &Store,
    token: &str,
    post: &PostedPage,
    now: Timestamp,
) -> Result<(LoadedSitting, SubmitOutcome)> {
    let post = post.clone();
    let submit = move |loaded: &mut LoadedSitting| {
        if !matches!(loaded.stage(now), SittingStage::Answering(_)) {
            return SubmitOutcome::OutOfTurn;
        }
        let submitted = loaded.sheet.submit_screen(
            &loaded.form.form,
            &loaded.sitting.extras,
            &post,
            now.as_millisecond(),
        );
        match submitted {
            SubmitOutcome::Saved => follow_sheet(
                &mut loaded.sitting,
                &loaded.sheet,
                (&loaded.form, &loaded.corrected_checks),
                now,
            ),
            SubmitOutcome::Invalid(_) => loaded.sitting.last_seen_at = now,
            _ => {}
        }
        // Stored with the last page, since the participant hands it in elsewhere.
        loaded.sitting.shown_code =
            loaded.sitting.completion_code(&loaded.cohort.settings).map(str::to_owned);
        submitted
    };
    store.update_sheet(token, submit).await?.ok_or_else(unknown)
}

/// Keeps a half-filled page and renews the sitting's lease. Tells whether the draft was kept.
pub async fn keep_draft(
    store: &Store,
    token: &str,
    post: &PostedPage,
    now: Timestamp,
) -> Result<(LoadedSitting, bool)> {
    let post = post.clone();
    let keep = move |loaded: &mut LoadedSitting| {
        let is_answering = matches!(loaded.stage(now), SittingStage::Answering(_));
        if !(is_answering && loaded.sheet.keep_draft(&loaded.form.form, &loaded.sitting.extras, &post)) {
            return SubmitOutcome::OutOfTurn;
        }
        loaded.sitting.last_seen_at = now;
        SubmitOutcome::Saved
    };
    let (loaded, submitted) = store.update_sheet(token, keep).await?.ok_or_else(unknown)?;
    Ok((loaded, submitted.is_kept()))
}

/// Erases the answers, on all of an expert's forms. The sittings stay, so that the person is still paid and cannot
/// start again.
pub async fn withdraw(store: &Store, token: &str, now: Timestamp) -> Result<()> {
    let LoadedSitting { sitting, cohort, .. } = open(store, token).await?;
    let mut db = store.write().await?;
    let tokens = match sitting.expert {
        Some(expert) => {
            // So that no other form is begun meanwhile.
            db.lock_study(cohort.study).await?;
            db.sheets_of(expert).await?.into_iter().map(|(sitting, _)| sitting.token).collect()
        }
        None => vec![sitting.token],
    };
    for token in tokens {
        db.lock_sitting(&token).await?;
        let (mut sitting, _) = db.sitting_by_token(&token).await?.ok_or_else(unknown)?;
        sitting.withdrawn_at.get_or_insert(now);
        sitting.failed_questions.clear();
        db.save_sitting(&sitting, &Sheet::default()).await?;
        db.delete_screenings(sitting.id).await?;
        db.delete_codes(sitting.id).await?;
    }
    let cohort = db.cohort(cohort.id).await?;
    db.commit().await?;
    // A tally has a copy of the votes.
    adaptive::refresh(store, &cohort, now).await?;
    store.forget_overwritten().await;
    Ok(())
}

/// `None` until the participant has finished: an expert, their whole share.
pub async fn completion_code(store: &Store, loaded: &LoadedSitting) -> Result<Option<String>> {
    let mut sitting = loaded.sitting.clone();
    if sitting.expert.is_some() {
        let mut db = store.read().await?;
        let (first, _) = db.sitting_by_pseudonym(loaded.cohort.study, &sitting.pseudonym).await?;
        sitting = db.participant(first).await?;
    }
    Ok(sitting.completion_code(&loaded.cohort.settings).map(str::to_owned))
}

/// What a last page needs besides the sitting.
pub struct Farewell {
    /// Empty if they have none.
    pub recruitment_id: String,
    /// Markdown, as the version that they answered has it. Empty if it has none.
    pub debrief: String,
}

pub async fn farewell(store: &Store, loaded: &LoadedSitting) -> Result<Farewell> {
    let mut db = store.read().await?;
    let first = match loaded.sitting.part {
        1 => loaded.sitting.id,
        _ => db.sitting_by_pseudonym(loaded.cohort.study, &loaded.sitting.pseudonym).await?.0.id,
    };
    Ok(Farewell {
        recruitment_id: db.recruitment_id(first).await?.unwrap_or_default(),
        debrief: db.debrief(loaded.cohort.study, loaded.form.version).await?,
    })
}

/// Submits a single page, and brings the sitting up to date with its sheet.
pub(crate) fn apply(
    sitting: &mut Sitting,
    sheet: &mut Sheet,
    (form, corrected): (&PublishedForm, &CorrectedChecks),
    post: &PostedPage,
    now: Timestamp,
) -> SubmitOutcome {
    let submitted = sheet.submit(&form.form, &sitting.extras, post, now.as_millisecond());
    if submitted == SubmitOutcome::Saved {
        follow_sheet(sitting, sheet, (form, corrected), now);
    }
    submitted
}

/// Brings the sitting up to date with a sheet that was just saved.
fn follow_sheet(
    sitting: &mut Sitting,
    sheet: &Sheet,
    (form, corrected): (&PublishedForm, &CorrectedChecks),
    now: Timestamp,
) {
    let route = Route::new(&form.form, sheet, &sitting.extras);
    let (failed, frontier) = (form.key.failed_checks(&route, corrected), route.frontier());
    sitting.mark(&form.key, failed);
    sitting.page = frontier.unwrap_or(form.form.pages.len());
    sitting.finished_at = frontier.is_none().then_some(now);
    sitting.last_seen_at = now;
}

fn unknown() -> Error {
    Error::not_found("This link leads to no study. Check that you have all of it.")
}
