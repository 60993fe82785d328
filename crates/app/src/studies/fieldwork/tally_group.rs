//! Which cohorts count their votes together.

use tacit_base::error::Result;
use tacit_base::id::CohortId;
use tacit_forms::definition::CohortKind;
use tacit_store::Db;
use tacit_store::studies::cohorts::StoredCohort;

/// A study has one sample, so its cohorts of people carry on from each other. Any other cohort counts alone.
pub(crate) struct TallyGroup {
    /// Oldest first. The tally is stored under the first.
    pub cohorts: Vec<StoredCohort>,
}

impl TallyGroup {
    pub async fn load(db: &mut Db, cohort: &StoredCohort) -> Result<Self> {
        let shares =
            |cohort: &StoredCohort| cohort.is_sampled() && cohort.settings.kind == CohortKind::People;
        let mut cohorts = if shares(cohort) { db.cohorts(cohort.study).await? } else { Vec::new() };
        cohorts.retain(shares);
        if cohorts.is_empty() {
            cohorts.push(cohort.clone());
        }
        Ok(Self { cohorts })
    }

    pub fn first(&self) -> &StoredCohort {
        &self.cohorts[0]
    }

    pub fn id(&self) -> CohortId {
        self.first().id
    }

    /// Drops the tally, and leaves every sitting due.
    pub async fn forget(&self, db: &mut Db) -> Result<()> {
        // A panel that once took part may still hold the others' ballots.
        let panels =
            db.cohorts(self.first().study).await?.into_iter().filter(|it| it.settings.panel.is_some());
        for cohort in self.cohorts.iter().map(|it| it.id).chain(panels.map(|it| it.id)) {
            db.forget_tally(cohort).await?;
        }
        Ok(())
    }
}
