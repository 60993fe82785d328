//! Goes through a study's answers a few sittings at a time, so that memory stays flat.

use std::collections::BTreeMap;
use std::sync::Arc;

use tacit_base::error::Result;
use tacit_base::id::{FormId, SittingId, StudyId};
use tacit_forms::form::{Route, Sheet};
use tacit_forms::observations::Standing;
use tacit_forms::sitting::Sitting;
use tacit_store::studies::cohorts::StoredCohort;
use tacit_store::studies::forms::PublishedForm;
use tacit_store::{Db, Store};

pub(crate) type Forms = BTreeMap<FormId, Arc<PublishedForm>>;

pub(crate) struct AnsweredSitting<'a> {
    pub cohort: &'a StoredCohort,
    pub sitting: &'a Sitting,
    pub sheet: &'a Sheet,
    pub form: &'a PublishedForm,
}

/// Visits every sitting of `cohorts`, cohort by cohort and oldest first.
pub(crate) async fn each(
    store: &Store,
    cohorts: &[StoredCohort],
    mut callback: impl FnMut(AnsweredSitting<'_>) -> Result<()>,
) -> Result<()> {
    for cohort in cohorts {
        let mut after = SittingId::default();
        loop {
            // The connection goes back between batches, since participants' pages need one too.
            let mut db = store.read().await?;
            let batch = db.sheets_after(cohort.id, after).await?;
            let mut forms = Vec::new();
            for (sitting, _) in &batch {
                forms.push(db.form(sitting.form).await?);
            }
            drop(db);
            for ((sitting, sheet), form) in batch.iter().zip(&forms) {
                callback(AnsweredSitting { cohort, sitting, sheet, form })?;
            }
            let Some((last, _)) = batch.last() else { break };
            after = last.id;
        }
    }
    Ok(())
}

/// As [`each`], but in the order of the names that `name` gives, which takes a query for each sitting.
pub(crate) async fn each_by_name(
    store: &Store,
    cohorts: &[StoredCohort],
    name: impl Fn(&Sitting) -> String,
    mut callback: impl FnMut(&str, AnsweredSitting<'_>) -> Result<()>,
) -> Result<()> {
    let mut named = BTreeMap::new();
    for cohort in cohorts {
        let sittings = store.read().await?.sittings(cohort.id).await?;
        named.extend(sittings.into_iter().map(|sitting| (name(&sitting), (cohort, sitting.pseudonym))));
    }
    for (name, (cohort, pseudonym)) in named {
        let mut db = store.read().await?;
        let (sitting, sheet) = db.sitting_by_pseudonym(cohort.study, &pseudonym).await?;
        let form = db.form(sitting.form).await?;
        drop(db);
        callback(&name, AnsweredSitting { cohort, sitting: &sitting, sheet: &sheet, form: &form })?;
    }
    Ok(())
}

/// The cohorts called `names`, or with no names all those of the study that `by_default` accepts.
pub(crate) async fn cohorts(
    store: &Store,
    study: StudyId,
    names: &[String],
    by_default: impl Fn(&StoredCohort) -> bool,
) -> Result<Vec<StoredCohort>> {
    let mut db = store.read().await?;
    for name in names {
        db.cohort_named(study, name).await?;
    }
    let mut cohorts = db.cohorts(study).await?;
    cohorts.retain(
        |cohort| if names.is_empty() { by_default(cohort) } else { names.contains(&cohort.settings.name) },
    );
    Ok(cohorts)
}

/// The forms of the study's versions up to the `last`, by id.
pub(crate) async fn forms(db: &mut Db, study: StudyId, last: i64) -> Result<Forms> {
    let mut forms = Forms::new();
    for entry in db.forms(study).await?.into_iter().filter(|entry| entry.version <= last) {
        forms.insert(entry.id, db.form(entry.id).await?);
    }
    Ok(forms)
}

impl<'a> AnsweredSitting<'a> {
    pub fn standing(&self) -> Standing {
        self.sitting.standing(&self.cohort.settings)
    }

    pub fn route(&self) -> Route<'a> {
        Route::new(&self.form.form, self.sheet, &self.sitting.extras)
    }
}
