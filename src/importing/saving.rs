//! Stores responses as sittings, inside the import's one transaction.

use jiff::Timestamp;

use super::entries::Entry;
use super::recognition::Fate;
use crate::definition::{self, Cohort};
use crate::error::{Error, Result};
use crate::form::Extra;
use crate::observations::CohortKind;
use crate::sitting::Sitting;
use crate::store::Db;
use crate::store::cohorts::StoredCohort;
use crate::store::studies::Study;
use crate::study::entry::new_sitting;
use crate::survey::{State, Tool};
use crate::{names, secret};

/// The cohort, if the study has it already.
pub async fn existing_cohort(db: &mut Db, study: i64, name: &str) -> Result<Option<StoredCohort>> {
    names::check("cohort", name).map_err(Error::Invalid)?;
    match db.cohorts(study).await?.into_iter().find(|cohort| cohort.settings.name == name) {
        Some(cohort) if cohort.settings.kind != CohortKind::People => Err(Error::Invalid(format!(
            "`{name}` is not a cohort of people. Import into another, or name a new one."
        ))),
        cohort => Ok(cohort),
    }
}

/// Nobody is invited to the new cohort, so its link lets nobody in. The study must be locked.
pub async fn create_cohort(db: &mut Db, study: &Study, name: &str) -> Result<StoredCohort> {
    let cohort = Cohort { entry: definition::Entry::Invitation, ..Cohort::named(name) };
    let mut draft = db.study(&study.name).await?.draft;
    draft.definition.cohorts.push(cohort.clone());
    draft.definition.validate()?;
    db.set_draft(study.id, &draft).await?;
    db.save_cohort(study.id, &cohort, &secret::letters(16)?).await?;
    db.cohort_named(study.id, name).await
}

pub struct Saver<'a> {
    pub tool: Tool,
    pub cohort: &'a StoredCohort,
    pub form: i64,
    pub pages: usize,
    pub extras: &'a [Extra],
    pub now: Timestamp,
}

impl Saver<'_> {
    pub async fn save(&self, db: &mut Db, entry: &Entry<'_>, fate: Fate<'_>) -> Result<()> {
        let study = self.cohort.study;
        let mut sitting = match fate {
            Fate::New => self.insert(db, entry).await?,
            Fate::Completed(known) | Fate::RejectedSince(known) => {
                let token = db.sitting_by_pseudonym(study, &known.pseudonym).await?.0.token;
                db.lock_sitting(&token).await?;
                db.sitting_by_pseudonym(study, &known.pseudonym).await?.0
            }
            Fate::Known | Fate::Changed | Fate::Repeat => return Ok(()),
        };
        if sitting.finished_at.is_none() && sitting.withdrawn_at.is_none() {
            (sitting.form, sitting.extras) = (self.form, self.extras.to_vec());
            entry.apply_to(&mut sitting, self.pages);
            db.restart_sitting(&sitting).await?;
            db.save_sitting(&sitting, &entry.sheet).await?;
            db.save_trace(study, sitting.id, self.tool.name(), &entry.trace, self.now).await?;
        }
        let review = &mut sitting.review;
        match entry.response.state {
            State::Approved => review.approve = review.approve.or(Some(true)),
            State::Rejected if review.include.is_none() => {
                (review.include, review.approve) = (Some(false), Some(false));
                review.reason = format!("Rejected on {}", self.tool.name());
            }
            _ => return Ok(()),
        }
        db.save_review(sitting.id, review).await
    }

    async fn insert(&self, db: &mut Db, entry: &Entry<'_>) -> Result<Sitting> {
        // Consent was given in the other tool, to a text that is not known here.
        let mut sitting = new_sitting(self.cohort, self.form, String::new(), entry.started())?;
        sitting.id = db.insert_sitting(&sitting, &secret::token()?).await?;
        if let Some(recruit) = &entry.recruit {
            db.insert_recruit(self.cohort.study, sitting.id, recruit).await?;
        }
        Ok(sitting)
    }
}
