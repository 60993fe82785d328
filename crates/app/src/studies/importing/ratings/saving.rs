//! Stores raters as sittings, all in one transaction. What was imported before is added to, and never changed.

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
use crate::studies::importing::saving::{create_cohort, existing_cohort};

pub struct RatingBatch<'a> {
    pub study: &'a Study,
    pub questions: &'a StudyQuestions,
    pub request: &'a RatingsImportRequest<'a>,
    pub now: Timestamp,
}

impl RatingBatch<'_> {
    /// Adds to the report what becomes of the ratings and, if the request is confirmed, stores them.
    pub async fn import(
        &self,
        store: &Store,
        actor: Actor<'_>,
        raters: Vec<ImportedRater<'_>>,
        report: &mut RatingsImportReport,
    ) -> Result<()> {
        let Self { study, questions, request, .. } = *self;
        let mut db = if request.confirmed { store.write().await? } else { store.read().await? };
        if request.confirmed {
            db.lock_study(study.id).await?;
        }
        let cohort = existing_cohort(&mut db, study, request.cohort).await?;
        if cohort.as_ref().is_some_and(|cohort| cohort.settings.adaptive.is_some()) {
            let problem = "asks each item until people agree, and these ratings were not collected so";
            return Err(Error::invalid(format!(
                "`{}` {problem}. Import into another cohort.",
                request.cohort
            )));
        }

        let additions =
            RatingDeduplicator { db: &mut db, study, questions, request, report }.additions(raters).await?;
        report.new_cohort = cohort.is_none() && !additions.is_empty();
        if !request.confirmed || additions.is_empty() {
            return Ok(());
        }

        let cohort = match cohort {
            Some(cohort) => cohort,
            None => create_cohort(&mut db, study, request.cohort).await?,
        };
        let mut forms = HashMap::new();
        for rater in additions {
            self.save(&mut db, &cohort, rater, &mut forms).await?;
        }
        db.delete_unused_drawn_forms(study.id).await?;

        if report.ratings.new > 0 {
            let action =
                format!("imported {} into {}", counted(report.ratings.new, "rating"), request.cohort);
            actor.record(&mut db, Some(&study.name), &action, self.now).await?;
        }
        db.commit().await
    }

    /// Each answer stays with the version that it was given in. Raters of the same items share one of `forms`.
    async fn save(
        &self,
        db: &mut Db,
        cohort: &StoredCohort,
        rater: ImportedRater<'_>,
        forms: &mut HashMap<String, FormId>,
    ) -> Result<()> {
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

        let shape = digest::sha256_hex(&format!("{selection:?}"));
        let form = match forms.get(&shape) {
            Some(&form) => form,
            None => db.insert_drawn_form(self.study.id, self.study.version, &selection, 0.0).await?,
        };
        forms.insert(shape, form);

        let mut sitting = match rater.sitting {
            Some(sitting) => sitting,
            None => self.insert(db, cohort, form, rater.name).await?,
        };

        let answers = spliced
            .origins
            .iter()
            .filter_map(|(id, origin)| Some((id.clone(), (*codes.get(origin)?).clone())))
            .collect();
        (sitting.form, sitting.page, sitting.extras) = (form, spliced.form.pages.len(), Vec::new());
        sitting.finished_at = Some(sitting.started_at);
        let sheet = Sheet::imported(
            &spliced.form,
            TOOL,
            BTreeSet::new(),
            &answers,
            sitting.page,
            self.now.as_millisecond(),
        );

        db.restart_sitting(&sitting).await?;
        db.save_sitting(&sitting, &sheet).await?;
        let trace = ResponseFingerprint {
            response_id: rater.id,
            fingerprint: fingerprint(&rater.answers),
            stamp: None,
        };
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
