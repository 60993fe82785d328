//! Stores raters as sittings. What was imported before is added to, and never changed.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::Timestamp;
use tacit_base::error::{Error, Result};
use tacit_base::id::FormId;
use tacit_base::text::words::counted;
use tacit_base::{digest, secret};
use tacit_forms::definition::EntryMethod;
use tacit_forms::form::{SelectedPage, Selection, Sheet};
use tacit_forms::sitting::Sitting;
use tacit_store::fieldwork::imports::ResponseFingerprint;
use tacit_store::studies::Study;
use tacit_store::studies::cohorts::StoredCohort;
use tacit_store::studies::forms::originals;
use tacit_store::{Db, Store};

use super::deduplication::{ImportedRater, RatingDeduplicator, fingerprint};
use super::questions::StudyQuestions;
use super::{RatingsImportReport, RatingsImportRequest, TOOL};
use crate::accounts::Actor;
use crate::studies::fieldwork::entry::new_sitting;
use crate::studies::fieldwork::recruitment;
use crate::studies::importing::batches;
use crate::studies::importing::batches::ImportWriter;
use crate::studies::importing::saving::{create_cohort, existing_cohort, lock};

pub struct RatingsImport<'a> {
    pub study: &'a Study,
    pub questions: &'a StudyQuestions,
    pub request: &'a RatingsImportRequest<'a>,
    pub now: Timestamp,
}

/// A rater's answers as they are stored.
struct FilledForm<'a> {
    rater: ImportedRater<'a>,
    selection: Selection,
    /// The same for raters of the same items, who share a form.
    shape: String,
    pages: usize,
    sheet: Sheet,
    fingerprint: String,
}

impl RatingsImport<'_> {
    /// Adds to the report what becomes of the ratings and, if the request is confirmed, stores them.
    pub async fn run(
        &self,
        store: &Store,
        actor: Actor<'_>,
        raters: Vec<ImportedRater<'_>>,
        report: &mut RatingsImportReport,
    ) -> Result<()> {
        let Self { study, questions, request, .. } = *self;
        // Votes with no rater that are said to be new could not be told from those of an import that had stopped.
        let cannot_resume =
            request.ratings.is_anonymous() && request.options.overlap.as_deref() == Some("new");
        let is_whole = cannot_resume || batches::is_small(raters.iter().map(|rater| rater.answers.len()));
        let mut writer = ImportWriter::open(store, study, request.confirmed && is_whole).await?;

        let db = writer.db()?;
        let cohort = existing_cohort(db, study, request.cohort).await?;
        if cohort.as_ref().is_some_and(|cohort| cohort.settings.adaptive.is_some()) {
            let problem = "asks each item until people agree, and these ratings were not collected so";
            return Err(Error::invalid(format!(
                "`{}` {problem}. Import into another cohort.",
                request.cohort
            )));
        }

        let additions =
            RatingDeduplicator { db, study, questions, request, report }.additions(raters).await?;
        report.new_cohort = cohort.is_none() && !additions.is_empty();
        if !request.confirmed {
            return Ok(());
        }

        let work = format!("{} into {}", counted(report.ratings.new, "rating"), request.cohort);
        let mut forms = HashMap::new();
        let mut additions = additions.into_iter();
        while additions.len() > 0 {
            let batch = writer.take(&mut additions, |rater| rater.answers.len());
            let batch = batch.into_iter().map(|rater| self.fill(rater)).collect::<Result<Vec<_>>>()?;
            let (count, is_last) = (batch.len(), additions.len() == 0);

            let mut db = writer.begin().await?;
            let cohort = match existing_cohort(&mut db, study, request.cohort).await? {
                Some(cohort) => cohort,
                None => create_cohort(&mut db, study, request.cohort).await?,
            };
            for filled in batch {
                if !self.is_as_compared(&mut db, &filled.rater).await? {
                    return Err(writer.overtaken());
                }
                self.save(&mut db, &cohort, filled, &mut forms).await?;
            }
            if is_last && report.responses.extended > 0 {
                db.delete_unused_drawn_forms(study.id).await?;
            }
            writer.commit(db, (count, is_last), (actor, &work), self.now).await?;
        }
        Ok(())
    }

    /// Locks the sitting that the rater has, and tells whether they have neither withdrawn nor been added to since.
    async fn is_as_compared(&self, db: &mut Db, rater: &ImportedRater<'_>) -> Result<bool> {
        let Some(compared) = &rater.sitting else { return Ok(true) };
        let sitting = lock(db, self.study, &compared.pseudonym).await?;
        Ok(sitting.withdrawn_at.is_none() && sitting.form == compared.form)
    }

    /// Each answer stays with the version that it was given in.
    fn fill<'r>(&self, rater: ImportedRater<'r>) -> Result<FilledForm<'r>> {
        let mut pages = BTreeMap::<_, Vec<String>>::new();
        let mut codes = HashMap::new();
        for answer in rater.answers.values() {
            let (form, question) = &answer.origin;
            pages.entry((*form, self.questions.page(*form, question)?)).or_default().push(question.clone());
            codes.insert(&answer.origin, &answer.code);
        }

        let pages = pages.into_iter().map(|((form, page), questions)| SelectedPage { form, page, questions });
        let selection = Selection::imported(pages.collect());
        let used = selection
            .forms()
            .into_iter()
            .filter_map(|id| Some((id, self.questions.forms.get(&id)?.clone())))
            .collect();
        let spliced = selection
            .splice(&originals(&used))
            .ok_or_else(|| Error::internal("the ratings do not fit the forms"))?;

        let answers = spliced
            .origins
            .iter()
            .filter_map(|(id, origin)| Some((id.clone(), (*codes.get(origin)?).clone())))
            .collect();
        let pages = spliced.form.pages.len();
        Ok(FilledForm {
            shape: digest::sha256_hex(&format!("{selection:?}")),
            selection,
            pages,
            sheet: Sheet::imported(
                &spliced.form,
                TOOL,
                BTreeSet::new(),
                &answers,
                pages,
                self.now.as_millisecond(),
            ),
            fingerprint: fingerprint(&rater.answers),
            rater,
        })
    }

    /// `forms` are those stored so far, by shape.
    async fn save(
        &self,
        db: &mut Db,
        cohort: &StoredCohort,
        FilledForm { rater, selection, shape, pages, sheet, fingerprint }: FilledForm<'_>,
        forms: &mut HashMap<String, FormId>,
    ) -> Result<()> {
        let form = match forms.get(&shape) {
            Some(&form) => form,
            None => db.insert_drawn_form(self.study.id, self.study.version, &selection, 0.0).await?,
        };
        forms.insert(shape, form);

        let mut sitting = match rater.sitting {
            Some(sitting) => sitting,
            None => self.insert(db, cohort, form, rater.name).await?,
        };
        (sitting.form, sitting.page, sitting.extras) = (form, pages, Vec::new());
        sitting.finished_at = Some(sitting.started_at);
        db.restart_sitting(&sitting).await?;
        db.save_sitting(&sitting, &sheet).await?;

        let trace = ResponseFingerprint { response_id: rater.id, fingerprint, stamp: None };
        db.save_trace(self.study.id, sitting.id, TOOL, &trace, self.now).await
    }

    async fn insert(
        &self,
        db: &mut Db,
        cohort: &StoredCohort,
        form: FormId,
        name: Option<&str>,
    ) -> Result<Sitting> {
        let mut sitting = new_sitting(cohort, form, String::new(), self.now)?;
        sitting.id = db.insert_sitting(&sitting, &secret::token()?).await?;
        // The name is kept as a recruitment id is: apart from the answers, and in no export.
        if let Some(recruit) = name.and_then(|name| recruitment::recruit(EntryMethod::WorkerId, name, None))
            && db.sitting_of_person(self.study.id, &recruit.person).await?.is_none()
        {
            db.insert_recruit(self.study.id, sitting.id, &recruit).await?;
        }
        Ok(sitting)
    }
}
