//! An expert's way through their share: a sitting for each form, begun when they ask for it.

pub mod organising;
pub(super) mod shares;

use jiff::Timestamp;
use tacit_base::error::Result;
use tacit_base::id::ExpertId;
use tacit_base::secret;
use tacit_forms::definition::StudyState;
use tacit_forms::panel::FormProgress;
use tacit_forms::sitting::Sitting;
use tacit_store::fieldwork::sittings::LoadedSitting;
use tacit_store::studies::cohorts::StoredCohort;
use tacit_store::{Db, Store};

pub use self::shares::ShareProgress;

/// What lies ahead of an expert who has finished a form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AfterForm {
    Another,
    /// Their share is done, so they get their completion code.
    Finished,
    /// The rest has gone to the others.
    Excused,
    /// The study or the cohort has closed.
    TooLate,
}

/// The sitting that its participant is at, since any of an expert's links leads to their latest.
pub async fn latest(store: &Store, loaded: LoadedSitting) -> Result<LoadedSitting> {
    let Some(expert) = loaded.sitting.expert else { return Ok(loaded) };
    let mut db = store.read().await?;
    let Some(latest) = db.latest_sitting_of(expert).await? else { return Ok(loaded) };
    Ok(db.load_sitting(&latest.token).await?.unwrap_or(loaded))
}

/// Over the expert's whole share, if this is their latest sitting. `None` for anyone who is no expert.
pub async fn progress(store: &Store, loaded: &LoadedSitting) -> Result<Option<ShareProgress>> {
    let Some(expert) = loaded.sitting.expert else { return Ok(None) };
    let on_form = FormProgress::along(&loaded.form.form, &loaded.form.key, &loaded.route());
    Ok(Some(ShareProgress::new(store.read().await?.share_size(expert).await?, on_form)))
}

/// `None` for anyone who is no expert.
pub async fn after_form(store: &Store, loaded: &LoadedSitting, now: Timestamp) -> Result<Option<AfterForm>> {
    let Some(expert) = loaded.sitting.expert else { return Ok(None) };
    shares::refresh(store, &loaded.cohort).await?;

    let mut db = store.read().await?;
    let (_, waiting) = db.share_size(expert).await?;
    Ok(Some(match waiting {
        0 if db.expert(expert).await?.finished_at.is_some() => AfterForm::Finished,
        0 => AfterForm::Excused,
        _ if has_closed(&loaded.cohort, now) => AfterForm::TooLate,
        _ => AfterForm::Another,
    }))
}

/// Begins the expert's next form, unless they have one open or get no more. So asking twice does no harm.
pub async fn go_on(store: &Store, loaded: &LoadedSitting, now: Timestamp) -> Result<()> {
    let Some(expert) = loaded.sitting.expert else { return Ok(()) };
    let mut db = store.write().await?;
    db.lock_study(loaded.cohort.study).await?;
    let cohort = shares::update(&mut db, loaded.cohort.id).await?;
    if !has_closed(&cohort, now) {
        begin_next(&mut db, &cohort, expert, now).await?;
    }
    db.commit().await
}

/// `None` unless their latest form is finished and another is planned. The study must be locked.
pub(super) async fn begin_next(
    db: &mut Db,
    cohort: &StoredCohort,
    expert: ExpertId,
    now: Timestamp,
) -> Result<Option<Sitting>> {
    let latest = db.latest_sitting_of(expert).await?;
    let Some(latest) = latest.filter(|it| it.finished_at.is_some() && it.withdrawn_at.is_none()) else {
        return Ok(None);
    };
    let Some(form) = shares::next_form(db, cohort, expert).await? else { return Ok(None) };

    let mut next = Sitting {
        form,
        part: latest.part + 1,
        token: secret::token()?,
        extras: Vec::new(),
        shown_code: None,
        started_at: now,
        last_seen_at: now,
        finished_at: None,
        page: 0,
        failed_checks: 0,
        failed_instructed: 0,
        failed_questions: Vec::new(),
        ..latest
    };
    next.id = db.insert_sitting(&next, &next.name()).await?;
    db.save_review(&next).await?;
    Ok(Some(next))
}

/// A pause stops nobody who has started.
fn has_closed(cohort: &StoredCohort, now: Timestamp) -> bool {
    cohort.study_state == StudyState::Closed
        || cohort.settings.closes.is_some_and(|closes| closes.end() <= now)
}
