//! Stores responses as sittings.

use std::collections::HashSet;

use jiff::Timestamp;
use tacit_base::error::{Error, Result};
use tacit_base::id::FormId;
use tacit_base::secret;
use tacit_base::text::names;
use tacit_base::text::words::counted;
use tacit_files::survey::{ResponseState, Survey};
use tacit_forms::definition;
use tacit_forms::definition::{Cohort, CohortKind};
use tacit_forms::form::Sheet;
use tacit_forms::sitting::Sitting;
use tacit_store::studies::Study;
use tacit_store::studies::cohorts::StoredCohort;
use tacit_store::studies::forms::PublishedForm;
use tacit_store::{Db, Store};

use super::batches::ImportWriter;
use super::deduplication::{Destination, ResponseStatus};
use super::entries::{ParsedResponse, ResponseReader};
use super::report::SurveyImportReport;
use super::{batches, deduplication};
use crate::accounts::Actor;
use crate::studies::design::editing;
use crate::studies::fieldwork::entry::new_sitting;

/// One file's responses to one form.
pub struct SurveyImport<'a> {
    pub study: &'a Study,
    pub survey: &'a Survey,
    pub form: &'a PublishedForm,
    pub form_id: FormId,
    pub reader: &'a ResponseReader<'a>,
    pub entries: &'a [ParsedResponse<'a>],
    pub now: Timestamp,
}

impl SurveyImport<'_> {
    /// Adds to the report what becomes of each response and, if the report says they are stored, stores them.
    pub async fn run(&self, store: &Store, actor: Actor<'_>, report: &mut SurveyImportReport) -> Result<()> {
        let answers = self.survey.columns.len();
        let is_small = batches::is_small(self.entries.iter().map(|_| answers));
        let mut writer = ImportWriter::open(store, self.study, report.stored && is_small).await?;

        let db = writer.db()?;
        let has_cohort = existing_cohort(db, self.study, &report.cohort).await?.is_some();
        let known = db.imported(self.study.id, self.survey.tool.name()).await?;
        let people = self.known_people(db).await?;
        let destination =
            Destination { tool: self.survey.tool, form: &self.form.name, cohort: &report.cohort };
        let statuses = deduplication::classify_responses(self.entries, &known, &destination, people);
        report.add_responses(self.survey, self.entries, &statuses);
        report.new_cohort = !has_cohort && report.responses.new > 0;
        report.stored &= report.problems.is_empty();
        if !report.stored {
            return Ok(());
        }

        let count = counted(report.responses.changes(), "response");
        let work = format!("{count} from {} into {}", self.survey.tool.name(), report.cohort);
        // Each with the stored response that it brings up to date, if any.
        let changes = self.entries.iter().zip(statuses).filter_map(|(entry, status)| match status {
            ResponseStatus::New => Some((entry, None)),
            ResponseStatus::Completed(known) | ResponseStatus::RejectedSince(known) => {
                Some((entry, Some(known)))
            }
            _ => None,
        });
        let mut changes = Vec::from_iter(changes).into_iter();
        while changes.len() > 0 {
            let batch = writer.take(&mut changes, |_| answers);
            let sheets: Vec<Sheet> = batch.iter().map(|(entry, _)| self.reader.sheet_of(entry)).collect();

            let mut db = writer.begin().await?;
            let mut cohort = existing_cohort(&mut db, self.study, &report.cohort).await?;
            for (&(entry, known), sheet) in batch.iter().zip(&sheets) {
                let sitting = match known {
                    Some(known) => lock(&mut db, self.study, &known.pseudonym).await?,
                    None if self.has_taken_part(&mut db, entry).await? => return Err(writer.overtaken()),
                    None => {
                        let cohort = match &cohort {
                            Some(cohort) => cohort,
                            None => cohort.insert(create_cohort(&mut db, self.study, &report.cohort).await?),
                        };
                        self.insert(&mut db, cohort, entry).await?
                    }
                };
                self.save(&mut db, sitting, (entry, sheet)).await?;
            }
            writer.commit(db, (batch.len(), changes.len() == 0), (actor, &work), self.now).await?;
        }
        Ok(())
    }

    async fn has_taken_part(&self, db: &mut Db, entry: &ParsedResponse<'_>) -> Result<bool> {
        let Some(recruit) = &entry.recruit else { return Ok(false) };
        Ok(db.sitting_of_person(self.study.id, &recruit.person).await?.is_some())
    }

    async fn known_people(&self, db: &mut Db) -> Result<HashSet<String>> {
        let mut people = HashSet::new();
        for entry in self.entries {
            if self.has_taken_part(db, entry).await? {
                people.extend(entry.recruit.as_ref().map(|recruit| recruit.person.clone()));
            }
        }
        Ok(people)
    }

    async fn insert(
        &self,
        db: &mut Db,
        cohort: &StoredCohort,
        entry: &ParsedResponse<'_>,
    ) -> Result<Sitting> {
        // Consent was given in the other tool, to a text that is not known here.
        let mut sitting = new_sitting(cohort, self.form_id, String::new(), entry.started())?;
        sitting.id = db.insert_sitting(&sitting, &secret::token()?).await?;
        if let Some(recruit) = &entry.recruit {
            db.insert_recruit(self.study.id, sitting.id, recruit).await?;
        }
        Ok(sitting)
    }

    async fn save(
        &self,
        db: &mut Db,
        mut sitting: Sitting,
        (entry, sheet): (&ParsedResponse<'_>, &Sheet),
    ) -> Result<()> {
        let tool = self.survey.tool.name();
        if sitting.finished_at.is_none() && sitting.withdrawn_at.is_none() {
            (sitting.form, sitting.extras) = (self.form_id, self.reader.extras.clone());
            entry.apply_to(&mut sitting, self.form);
            db.restart_sitting(&sitting).await?;
            db.save_sitting(&sitting, sheet).await?;
            db.save_trace(self.study.id, sitting.id, tool, &entry.trace, self.now).await?;
        }

        let review = &mut sitting.review;
        match entry.response.state {
            ResponseState::Approved => review.approve = review.approve.or(Some(true)),
            ResponseState::Rejected if review.include.is_none() => {
                (review.include, review.approve) = (Some(false), Some(false));
                review.reason = format!("Rejected on {tool}");
            }
            _ => return Ok(()),
        }
        db.save_review(&sitting).await
    }
}

pub async fn existing_cohort(db: &mut Db, study: &Study, name: &str) -> Result<Option<StoredCohort>> {
    names::check("cohort", name).map_err(Error::invalid)?;
    match db.cohorts(study.id).await?.into_iter().find(|cohort| cohort.settings.name == name) {
        Some(cohort) if cohort.settings.kind != CohortKind::People => Err(Error::invalid(format!(
            "`{name}` is not a cohort of people. Import into another, or name a new one."
        ))),
        Some(cohort) if cohort.settings.panel.is_some() => Err(Error::invalid(format!(
            "`{name}` is a panel, whose experts answer in Tacit. Import into another cohort, or name a new one."
        ))),
        cohort => Ok(cohort),
    }
}

/// Nobody is invited to the new cohort, so its link lets nobody in.
pub async fn create_cohort(db: &mut Db, study: &Study, name: &str) -> Result<StoredCohort> {
    let cohort = Cohort { entry: definition::EntryMethod::Invitation, ..Cohort::named(name) };
    // Read again, now that the study is locked.
    let before = db.study(&study.name).await?.draft;
    let mut draft = before.clone();
    draft.definition.cohorts.push(cohort);
    editing::replace(db, study.id, Some(&before), &draft, None).await?;
    db.cohort_named(study.id, name).await
}

/// So that a withdrawal at the same moment is not undone.
pub async fn lock(db: &mut Db, study: &Study, pseudonym: &str) -> Result<Sitting> {
    let token = db.sitting_by_pseudonym(study.id, pseudonym).await?.0.token;
    db.lock_sitting(&token).await?;
    Ok(db.sitting_by_pseudonym(study.id, pseudonym).await?.0)
}
