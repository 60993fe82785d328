//! Taking in Prolific's export of submissions.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::Serialize;
use tacit_base::error::{Error, Message, Result};
use tacit_base::text::words::{counted, grouped};
use tacit_files::tabular::InputFile;
use tacit_forms::definition::EntryMethod;
use tacit_forms::sitting::Sitting;
use tacit_forms::submission::{Submission, SubmissionStatus};
use tacit_store::studies::Study;
use tacit_store::studies::cohorts::StoredCohort;
use tacit_store::{Db, Store};

use super::actions::PaymentAction;
use super::{Ledger, prolific_export};
use crate::accounts::{Actor, Role};

#[derive(Debug, Serialize)]
pub struct ImportedSubmissions {
    /// The people in the file.
    pub submissions: usize,
    /// Those of them who started in the cohort.
    pub matched: usize,
    /// Finished sittings that now count nowhere, since they were returned.
    pub set_aside: usize,
    /// All that is now left to do.
    pub actions: Vec<PaymentAction>,
    pub notes: Vec<Message>,
}

/// Adds to what earlier exports said, so that a cohort can serve several of Prolific's studies.
pub async fn import(
    store: &Store,
    actor: Actor<'_>,
    study: &Study,
    cohort: &str,
    file: InputFile<'_>,
    now: Timestamp,
) -> Result<ImportedSubmissions> {
    actor.require_role(store, &study.name, Role::Organiser).await?;
    let read = prolific_export::read(file, now)?;

    let mut db = store.write().await?;
    db.lock_study(study.id).await?;
    let stored = db.cohort_named(study.id, cohort).await?;
    if stored.settings.entry != EntryMethod::Prolific {
        return Err(Error::invalid(format!(
            "the cohort `{cohort}` is not from Prolific. Name the one that is."
        )));
    }
    let mut sittings = by_person(&mut db, &stored).await?;
    let matched = read.value.iter().filter(|it| sittings.contains_key(&it.person)).count();
    if matched == 0 {
        return Err(Error::invalid(format!(
            "nobody in {} started in the cohort `{cohort}`. See whether it is the export of another study.",
            file.name
        )));
    }

    let earlier: HashMap<_, _> =
        db.submissions(stored.id).await?.into_iter().map(|it| (it.person.clone(), it)).collect();
    let mut set_aside = 0;
    for submission in &read.value {
        let sitting = sittings.remove(&submission.person);
        let is_news = match earlier.get(&submission.person) {
            Some(earlier) => submission.replaces(earlier),
            None => sitting.is_some() || may_cost_money(submission),
        };
        if is_news {
            db.save_submission(stored.id, submission).await?;
        }
        if let Some(sitting) = sitting.filter(|_| is_news) {
            set_aside += usize::from(follow(&mut db, sitting, submission).await?);
        }
    }

    let action = format!("imported {} to the cohort {cohort}", counted(read.value.len(), "submission"));
    actor.record(&mut db, Some(&study.name), &action, now).await?;
    let Ledger { actions, .. } = Ledger::load(&mut db, &stored, now).await?;
    db.commit().await?;
    Ok(ImportedSubmissions { submissions: read.value.len(), matched, set_aside, actions, notes: read.notes })
}

async fn by_person(db: &mut Db, cohort: &StoredCohort) -> Result<HashMap<String, Sitting>> {
    let ids = db.recruitment_ids(cohort.study).await?;
    let sittings = db.first_sittings(cohort.id).await?.into_iter();
    Ok(sittings.filter_map(|sitting| Some((ids.get(&sitting.id)?.to_lowercase(), sitting))).collect())
}

/// Of those who never consented, only these are kept.
fn may_cost_money(submission: &Submission) -> bool {
    matches!(submission.status, SubmissionStatus::AwaitingReview | SubmissionStatus::Approved)
}

/// Marks the sitting as returned or not. Tells whether that sets finished answers aside.
async fn follow(db: &mut Db, mut sitting: Sitting, submission: &Submission) -> Result<bool> {
    let is_returned = submission.status == SubmissionStatus::Returned;
    if is_returned == sitting.is_returned {
        return Ok(false);
    }
    db.set_returned(sitting.id, is_returned).await?;
    // The organiser included it without knowing of this.
    if is_returned && sitting.review.include == Some(true) {
        (sitting.review.include, sitting.review.reason) = (None, String::new());
        db.save_review(&sitting).await?;
    }
    Ok(is_returned && sitting.finished_at.is_some() && sitting.withdrawn_at.is_none())
}

impl ImportedSubmissions {
    pub fn in_words(&self) -> String {
        let (all, matched) = (counted(self.submissions, "submission"), grouped(self.matched));
        let mut sentences = vec![format!("Read {all}, {matched} of them by people who started here.")];
        if self.set_aside > 0 {
            sentences.push(format!(
                "Set aside as returned, until you include or erase them: {}.",
                counted(self.set_aside, "finished sitting")
            ));
        }
        sentences.push(match self.actions.len() {
            0 => "Prolific and Tacit agree.".to_owned(),
            count => format!("There is something to look at for {}.", counted(count, "participant")),
        });
        sentences.join(" ")
    }
}
