//! Which of a cohort's fixed forms the next person gets.

use std::collections::{BTreeSet, HashMap};

use tacit_base::error::{Error, Result};
use tacit_base::id::FormId;
use tacit_store::Db;
use tacit_store::studies::cohorts::{PlaceCounts, StoredCohort};

/// The current forms, the emptiest first.
pub(crate) struct FormLoads {
    queue: BTreeSet<(Load, FormId)>,
    /// The places that are held on any form.
    pub held: i64,
}

/// Among equals, the form whose holder is likeliest to have left comes first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Load {
    held: i64,
    finished: i64,
    idle_since: Option<i64>,
}

impl FormLoads {
    pub async fn new(db: &mut Db, cohort: &StoredCohort, places: &[PlaceCounts]) -> Result<Self> {
        let load = |&PlaceCounts { held, finished, idle_since, .. }| Load { held, finished, idle_since };
        let by_name: HashMap<&String, Load> = places.iter().map(|on| (&on.form, load(on))).collect();
        let forms = db.forms_of_version(cohort.study, cohort.study_version).await?;
        let queue = forms.iter().map(|form| (by_name.get(&form.name).copied().unwrap_or_default(), form.id));
        Ok(Self { queue: queue.collect(), held: PlaceCounts::all_held(places) })
    }

    pub fn emptiest(&self) -> Result<FormId> {
        let form = self.queue.first().map(|&(_, form)| form);
        form.ok_or_else(|| Error::invalid("the study is not published. Publish it first."))
    }

    /// Counts one more place, on the emptiest form.
    pub fn hold(&mut self, is_finished: bool) {
        self.held += 1;
        if let Some((mut load, form)) = self.queue.pop_first() {
            load.held += 1;
            load.finished += i64::from(is_finished);
            self.queue.insert((load, form));
        }
    }
}
