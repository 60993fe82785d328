//! What a participant does from their own link. Every change is committed before it is acknowledged.

use std::sync::Arc;

use jiff::Timestamp;

use super::recruitment;
use crate::definition::{Entry, State};
use crate::error::{Error, Result};
use crate::form::{Post, Route, Sheet, Submitted};
use crate::sitting::Sitting;
use crate::store::cohorts::StoredCohort;
use crate::store::forms::PublishedForm;
use crate::store::{Db, Store};

/// A sitting with all that its pages need.
pub struct Desk {
    pub sitting: Sitting,
    pub sheet: Sheet,
    pub form: Arc<PublishedForm>,
    pub cohort: StoredCohort,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// At this page.
    Answering(usize),
    Finished,
    Withdrawn,
    /// The study closed before they finished, or they left off in another tool.
    TooLate,
}

pub async fn open(store: &Store, token: &str) -> Result<Desk> {
    Desk::load(&mut store.read().await?, token).await
}

pub async fn submit(store: &Store, token: &str, post: &Post, now: Timestamp) -> Result<(Desk, Submitted)> {
    let (mut db, mut desk) = lock(store, token).await?;
    if !matches!(desk.stage(), Stage::Answering(_)) {
        return Ok((desk, Submitted::OutOfTurn));
    }
    let submitted = apply(&mut desk.sitting, &mut desk.sheet, &desk.form, post, now);
    if matches!(submitted, Submitted::Saved | Submitted::Repeated) {
        db.save_sitting(&desk.sitting, &desk.sheet).await?;
        db.commit().await?;
    }
    Ok((desk, submitted))
}

/// Keeps a half-filled page and renews the sitting's lease. Tells whether the draft was kept.
pub async fn keep_draft(store: &Store, token: &str, post: &Post, now: Timestamp) -> Result<(Desk, bool)> {
    let (mut db, mut desk) = lock(store, token).await?;
    let kept = matches!(desk.stage(), Stage::Answering(_))
        && desk.sheet.keep_draft(&desk.form.form, &desk.sitting.extras, post);
    if kept {
        desk.sitting.last_seen_at = now;
        db.save_sitting(&desk.sitting, &desk.sheet).await?;
        db.commit().await?;
    }
    Ok((desk, kept))
}

/// Erases the answers. The sitting stays, so that the person is still paid and cannot start again.
pub async fn withdraw(store: &Store, token: &str, now: Timestamp) -> Result<()> {
    let (mut db, Desk { mut sitting, .. }) = lock(store, token).await?;
    sitting.withdrawn_at.get_or_insert(now);
    sitting.failed_questions.clear();
    db.save_sitting(&sitting, &Sheet::default()).await?;
    db.delete_screenings(sitting.id).await?;
    db.delete_codes(sitting.id).await?;
    db.commit().await?;
    store.forget_overwritten().await
}

/// Where the recruitment service wants a finished participant back, if it does.
pub async fn return_url(store: &Store, desk: &Desk) -> Result<Option<String>> {
    let cohort = &desk.cohort.settings;
    let Some(code) = desk.sitting.completion_code(cohort) else { return Ok(None) };
    match cohort.entry {
        Entry::Prolific => Ok(Some(recruitment::prolific_url(code))),
        // The link is the credit, and the organiser can still approve.
        Entry::Sona if !desk.sitting.is_approved(cohort) => Ok(None),
        Entry::Sona => {
            let survey_code = store.read().await?.recruitment_id(desk.sitting.id).await?;
            Ok(survey_code.and_then(|survey_code| recruitment::sona_url(cohort, &survey_code)))
        }
        Entry::Open | Entry::Invitation | Entry::WorkerId => Ok(None),
    }
}

/// Submits a page, and brings the sitting up to date with its sheet.
pub(super) fn apply(
    sitting: &mut Sitting,
    sheet: &mut Sheet,
    form: &PublishedForm,
    post: &Post,
    now: Timestamp,
) -> Submitted {
    let submitted = sheet.submit(&form.form, &sitting.extras, post, now.as_millisecond());
    if submitted == Submitted::Saved {
        let route = Route::new(&form.form, sheet, &sitting.extras);
        let failed = form.key.failed_checks(&route);
        sitting.failed_checks = failed.len() as u32;
        sitting.failed_questions = failed;
        sitting.page = route.frontier().unwrap_or(form.form.pages.len());
        sitting.finished_at = route.frontier().is_none().then_some(now);
        sitting.last_seen_at = now;
    }
    submitted
}

async fn lock(store: &Store, token: &str) -> Result<(Db, Desk)> {
    let mut db = store.write().await?;
    db.lock_sitting(token).await?;
    let desk = Desk::load(&mut db, token).await?;
    Ok((db, desk))
}

impl Desk {
    async fn load(db: &mut Db, token: &str) -> Result<Self> {
        let unknown =
            || Error::NotFound("This link leads to no study. Check that you have all of it.".to_owned());
        let (sitting, sheet) = db.sitting_by_token(token).await?.ok_or_else(unknown)?;
        Ok(Self {
            form: db.form(sitting.form).await?,
            cohort: db.cohort(sitting.cohort).await?,
            sitting,
            sheet,
        })
    }

    pub fn route(&self) -> Route<'_> {
        Route::new(&self.form.form, &self.sheet, &self.sitting.extras)
    }

    pub fn stage(&self) -> Stage {
        if self.sitting.withdrawn_at.is_some() {
            return Stage::Withdrawn;
        }
        if self.sheet.imported_from().is_some() && self.sitting.finished_at.is_none() {
            return Stage::TooLate;
        }
        match self.route().frontier().filter(|_| self.sitting.finished_at.is_none()) {
            None => Stage::Finished,
            Some(_) if self.cohort.study_state == State::Closed => Stage::TooLate,
            Some(page) => Stage::Answering(page),
        }
    }
}
