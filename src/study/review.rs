//! The organiser's decisions on a sitting. Inclusion and payment are separate, and neither touches an answer.

use crate::definition::MAX_BONUS;
use crate::error::{Error, Result};
use crate::store::Store;

const MAX_REASON_CHARS: usize = 1_000;

/// In each, `None` hands the decision back to the cohort's rule.
#[derive(Clone, Debug, PartialEq)]
pub enum Decision {
    Include { include: Option<bool>, reason: String },
    Approve(Option<bool>),
    Bonus(Option<f64>),
}

pub async fn decide(store: &Store, study: i64, pseudonym: &str, decision: Decision) -> Result<()> {
    let mut db = store.write().await?;
    db.lock_study(study).await?;
    let (sitting, _) = db.sitting_by_pseudonym(study, pseudonym).await?;
    let mut review = sitting.review;
    match decision {
        Decision::Include { include: None, .. } => (review.include, review.reason) = (None, String::new()),
        Decision::Include { include: Some(true), .. }
            if sitting.finished_at.is_none() || sitting.withdrawn_at.is_some() =>
        {
            return Err(Error::invalid("only a finished sitting that was not withdrawn can be included."));
        }
        Decision::Include { include, reason } => {
            if !(1..=MAX_REASON_CHARS).contains(&reason.trim().chars().count()) {
                return Err(Error::Invalid(format!(
                    "give a reason of up to {MAX_REASON_CHARS} characters. The report quotes it."
                )));
            }
            (review.include, review.reason) = (include, reason.trim().to_owned());
        }
        Decision::Approve(approve) => review.approve = approve,
        Decision::Bonus(Some(bonus)) if !(0.0..=MAX_BONUS).contains(&bonus) => {
            return Err(Error::Invalid(format!(
                "a bonus must be from 0 to {MAX_BONUS}, in currency units such as 1.50."
            )));
        }
        Decision::Bonus(bonus) => review.bonus = bonus,
    }
    db.save_review(sitting.id, &review).await?;
    db.commit().await
}

impl Decision {
    /// For the audit log.
    pub fn describe(&self, pseudonym: &str) -> String {
        match self {
            Self::Include { include: Some(true), reason } => format!("included {pseudonym}: {reason}"),
            Self::Include { include: Some(false), reason } => format!("excluded {pseudonym}: {reason}"),
            Self::Include { include: None, .. } => {
                format!("left the inclusion of {pseudonym} to the cohort's rule")
            }
            Self::Approve(Some(true)) => format!("approved {pseudonym}"),
            Self::Approve(Some(false)) => format!("withheld approval from {pseudonym}"),
            Self::Approve(None) => format!("left the approval of {pseudonym} to the cohort's rule"),
            Self::Bonus(Some(bonus)) => format!("set the bonus of {pseudonym} to {bonus:.2}"),
            Self::Bonus(None) => format!("left the bonus of {pseudonym} to the cohort's rule"),
        }
    }
}
