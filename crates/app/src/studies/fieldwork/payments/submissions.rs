//! Taking in Prolific's export of submissions.

use std::collections::{BTreeMap, HashMap};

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
    /// Those who have started since the export was made.
    pub since_export: usize,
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
    let read = prolific_export::read(file)?;

    let mut db = store.write().await?;
    db.lock_study(study.id).await?;
    let stored = db.cohort_named(study.id, cohort).await?;
    if stored.settings.entry != EntryMethod::Prolific {
        return Err(Error::invalid(format!(
            "the cohort `{cohort}` is not from Prolific. Name the one that is."
        )));
    }
    let mut sittings = by_person(&mut db, &stored).await?;
    let Some(as_of) = made_after(&read.value, &sittings) else {
        return Err(Error::invalid(format!(
            "nobody in {} started in the cohort `{cohort}`. See whether it is the export of another study.",
            file.name
        )));
    };
    let mut news: BTreeMap<String, Vec<Submission>> = BTreeMap::new();
    for submission in read.value {
        news.entry(submission.person.clone())
            .or_default()
            .push(Submission { as_of: as_of.min(now), ..submission });
    }
    let (submissions, matched) =
        (news.len(), news.keys().filter(|&person| sittings.contains_key(person)).count());

    let mut known = db.submissions(stored.id).await?;
    let mut set_aside = 0;
    for (person, new) in news {
        let sitting = sittings.remove(&person);
        let before = known.remove(&person).unwrap_or_default();
        let mut own = before.clone();
        new.into_iter().for_each(|submission| submission.merge_into(&mut own));
        // Of those who never consented, no more is kept than paying needs.
        own.retain(|submission| sitting.is_some() || submission.status.costs_money());
        if own != before {
            db.save_submissions(stored.id, &person, &own).await?;
        }
        if let Some((sitting, counted)) = sitting.zip(Submission::that_counts(&own)) {
            set_aside += usize::from(follow(&mut db, sitting, &counted).await?);
        }
    }

    let action = format!("imported {} to the cohort {cohort}", counted(submissions, "submission"));
    actor.record(&mut db, Some(&study.name), &action, now).await?;
    let Ledger { actions, since_export, .. } = Ledger::load(&mut db, &stored, now).await?;
    db.commit().await?;
    Ok(ImportedSubmissions { submissions, matched, set_aside, since_export, actions, notes: read.notes })
}

/// The latest moment that the export knows of. `None` if it has nobody who started here.
fn made_after(export: &[Submission], sittings: &HashMap<String, Sitting>) -> Option<Timestamp> {
    let last_start = export.iter().filter_map(|it| Some(sittings.get(&it.person)?.started_at)).max()?;
    export.iter().filter_map(|submission| submission.completed_at).chain([last_start]).max()
}

async fn by_person(db: &mut Db, cohort: &StoredCohort) -> Result<HashMap<String, Sitting>> {
    let ids = db.recruitment_ids(cohort.study).await?;
    let sittings = db.first_sittings(cohort.id).await?.into_iter();
    Ok(sittings.filter_map(|sitting| Some((ids.get(&sitting.id)?.to_lowercase(), sitting))).collect())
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
            0 => "On those, Prolific and Tacit agree.".to_owned(),
            count => format!("{} to look at.", counted(count, "thing")),
        });
        if self.since_export > 0 {
            let people = counted(self.since_export, "participant");
            sentences.push(format!("Not compared, as they started after the export: {people}."));
        }
        sentences.join(" ")
    }
}
