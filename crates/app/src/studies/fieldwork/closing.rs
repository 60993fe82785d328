//! Opening, pausing and closing a study. Closing leaves those under way the time to finish.

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use tacit_base::error::{Error, Result};
use tacit_base::text::words::counted;
use tacit_forms::definition::{CohortKind, StudyState};
use tacit_store::studies::Study;
use tacit_store::{Db, Store};

use crate::accounts::{Actor, Role};

const LEAST_GRACE: SignedDuration = SignedDuration::from_hours(1);
/// Someone who has only just begun may well take this many times the estimate.
const ESTIMATES_OF_GRACE: f64 = 3.0;

/// What becomes of those who are under way when a study is closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnderWay {
    MayFinish,
    AreCutOff,
}

/// A closed study that some are still finishing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Grace {
    pub people: usize,
    pub until: Timestamp,
}

/// Opens, pauses or closes a published study.
pub async fn set_state(
    store: &Store,
    actor: Actor<'_>,
    name: &str,
    (state, under_way): (StudyState, UnderWay),
    now: Timestamp,
) -> Result<Option<Grace>> {
    actor.require_role(store, name, Role::Organiser).await?;

    let mut db = store.write().await?;
    let id = db.study(name).await?.id;
    // Nobody may start between the count of those under way and the closing.
    db.lock_study(id).await?;
    let study = db.study(name).await?;
    if study.version == 0 || state == StudyState::Draft {
        return Err(Error::invalid(format!("`{name}` is not published. Publish it first.")));
    }

    let answers_until = match (state, study.state, under_way) {
        (StudyState::Closed, StudyState::Closed, UnderWay::MayFinish) => study.answers_until,
        (StudyState::Closed, StudyState::Closed, UnderWay::AreCutOff) => study.answers_until.min(Some(now)),
        (StudyState::Closed, _, UnderWay::MayFinish) if people_under_way(&mut db, &study, now).await? > 0 => {
            Some(end_of_grace(&mut db, &study, now).await?)
        }
        (StudyState::Closed, ..) => Some(now),
        _ => None,
    };
    db.set_state(id, state, answers_until).await?;
    let grace = grace_in(&mut db, &Study { state, answers_until, ..study }, now).await?;

    let insisted =
        if state == StudyState::Closed && under_way == UnderWay::AreCutOff { " at once" } else { "" };
    actor.record(&mut db, Some(name), &format!("set the study to {}{insisted}", state.as_str()), now).await?;
    db.commit().await.map(|()| grace)
}

/// `None` unless the study is closed and someone may yet finish.
pub async fn grace(store: &Store, study: &Study, now: Timestamp) -> Result<Option<Grace>> {
    grace_in(&mut store.read().await?, study, now).await
}

async fn grace_in(db: &mut Db, study: &Study, now: Timestamp) -> Result<Option<Grace>> {
    let until = study.answers_until.filter(|&until| study.state == StudyState::Closed && now < until);
    let Some(until) = until else { return Ok(None) };
    let people = people_under_way(db, study, now).await?;
    Ok((people > 0).then_some(Grace { people, until }))
}

/// For what would take their answers or their pay from those who are finishing.
pub(crate) async fn refuse_during_grace(db: &mut Db, study: &Study, now: Timestamp) -> Result<()> {
    match grace_in(db, study, now).await? {
        Some(grace) => Err(Error::invalid(format!(
            "`{name}` is closed, but {} Wait for them, or cut them off in the console or with \
             `tacit study close {name} --now`.",
            grace.in_words(),
            name = study.name
        ))),
        None => Ok(()),
    }
}

async fn people_under_way(db: &mut Db, study: &Study, now: Timestamp) -> Result<usize> {
    let mut people = 0;
    for cohort in db.cohorts(study.id).await?.iter().filter(|it| it.settings.kind == CohortKind::People) {
        people += db.count_under_way(cohort, now).await?;
    }
    Ok(people)
}

async fn end_of_grace(db: &mut Db, study: &Study, now: Timestamp) -> Result<Timestamp> {
    let forms = db.forms_of_version(study.id, study.version).await?;
    let longest = forms.iter().map(|form| form.estimated_seconds).fold(0.0, f64::max);
    let grace = LEAST_GRACE.max(SignedDuration::from_secs((ESTIMATES_OF_GRACE * longest) as i64));
    now.checked_add(grace).map_err(Error::internal)
}

impl UnderWay {
    pub fn cut_off_if(insists: bool) -> Self {
        if insists { Self::AreCutOff } else { Self::MayFinish }
    }
}

impl Grace {
    pub fn in_words(self) -> String {
        let until = self.until.strftime("%Y-%m-%d %H:%M UTC");
        format!("{} under way can finish until {until}.", counted(self.people, "participant"))
    }
}
