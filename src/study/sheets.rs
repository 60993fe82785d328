//! Goes through a study's answers a few sittings at a time, so that memory stays flat.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::error::Result;
use crate::form::{Route, Sheet};
use crate::observations::Standing;
use crate::sitting::Sitting;
use crate::store::Store;
use crate::store::cohorts::StoredCohort;
use crate::store::forms::PublishedForm;

pub(super) type Forms = BTreeMap<i64, Arc<PublishedForm>>;

pub(super) struct Answered<'a> {
    pub cohort: &'a StoredCohort,
    pub sitting: &'a Sitting,
    pub sheet: &'a Sheet,
    pub form: &'a PublishedForm,
}

/// Visits every sitting of `cohorts`, cohort by cohort and oldest first.
pub(super) async fn each(
    store: &Store,
    cohorts: &[StoredCohort],
    mut visit: impl FnMut(Answered<'_>) -> Result<()>,
) -> Result<()> {
    let mut db = store.read().await?;
    for cohort in cohorts {
        let mut after = 0;
        while let batch @ [.., (last, _)] = db.sheets_after(cohort.id, after).await?.as_slice() {
            for (sitting, sheet) in batch {
                let form = db.form(sitting.form).await?;
                visit(Answered { cohort, sitting, sheet, form: &form })?;
            }
            after = last.id;
        }
    }
    Ok(())
}

/// The cohorts called `names`, or with no names all those of the study that `by_default` accepts.
pub(super) async fn cohorts(
    store: &Store,
    study: i64,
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

/// The forms of every version of the study, by id.
pub(super) async fn forms(store: &Store, study: i64) -> Result<Forms> {
    let (mut db, mut forms) = (store.read().await?, Forms::new());
    for entry in db.forms(study).await? {
        forms.insert(entry.id, db.form(entry.id).await?);
    }
    Ok(forms)
}

impl<'a> Answered<'a> {
    pub fn standing(&self) -> Standing {
        self.sitting.standing(&self.cohort.settings)
    }

    pub fn route(&self) -> Route<'a> {
        Route::new(&self.form.form, self.sheet, &self.sitting.extras)
    }
}
