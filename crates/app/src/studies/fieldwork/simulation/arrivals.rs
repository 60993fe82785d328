//! When made-up participants come, and whether they find a place. Their fieldwork lies in the last few days.

use jiff::{SignedDuration, Timestamp};
use tacit_base::error::{Error, Result};
use tacit_forms::sitting::Sitting;
use tacit_store::Db;
use tacit_store::studies::cohorts::StoredCohort;

use crate::studies::fieldwork::form_loads::FormLoads;

/// Between two arrivals, on average, unless that would take more than a day in all.
const USUAL_GAP_SECONDS: f64 = 120.0;
const DAY_SECONDS: f64 = 86_400.0;
const LONGEST_SITTING: SignedDuration = SignedDuration::from_hours(4);
/// How often there is time to wait for the places of those who left.
const WAITS: i32 = 8;
/// Places are counted afresh after so many arrivals, or after this fraction of those so far if that is more.
const MIN_BETWEEN_COUNTS: usize = 25;
const FRACTION_BETWEEN_COUNTS: usize = 40;

pub(super) struct Arrivals {
    cohort: StoredCohort,
    /// How many have come so far.
    pub started: usize,
    clock: Timestamp,
    /// Whoever starts by this time has finished or timed out by `now`.
    last_call: Timestamp,
    now: Timestamp,
    gap_seconds: f64,
    /// Counting them for every arrival would take time in the square of the cohort's size.
    pub loads: FormLoads,
    count_again_at: usize,
}

impl Arrivals {
    /// Of those who come after the cohort's stored participants, until it has `participants`.
    pub async fn load(
        db: &mut Db,
        cohort: &StoredCohort,
        participants: usize,
        now: Timestamp,
    ) -> Result<Self> {
        let (started, last_start) = db.starts(cohort.id).await?;
        let last_call = now.checked_sub(time_to_leave(cohort)).map_err(Error::internal)?;
        let fieldwork = SignedDuration::from_hours(36) + time_to_leave(cohort) * WAITS;
        let clock =
            last_start.map_or_else(|| last_call.checked_sub(fieldwork), Ok).map_err(Error::internal)?;
        Ok(Self {
            cohort: cohort.clone(),
            started,
            clock,
            last_call,
            now,
            gap_seconds: USUAL_GAP_SECONDS.min(DAY_SECONDS / participants as f64),
            loads: loads(db, cohort, clock).await?,
            count_again_at: started + MIN_BETWEEN_COUNTS.max(started / FRACTION_BETWEEN_COUNTS),
        })
    }

    /// Whether it can go on without being loaded again.
    pub fn is_fresh(&self, cohort: &StoredCohort) -> bool {
        self.started < self.count_again_at
            && self.cohort.study_version == cohort.study_version
            && self.cohort.settings == cohort.settings
    }

    /// When the next one starts, who comes `delay` usual gaps after the last. `None` once the quota is met.
    pub async fn next(&mut self, db: &mut Db, delay: f64) -> Result<Option<Timestamp>> {
        self.wait(SignedDuration::from_secs_f64(delay * self.gap_seconds))?;
        if self.is_full() {
            self.loads = loads(db, &self.cohort, self.clock).await?;
        }
        if self.is_full() {
            self.wait(time_to_leave(&self.cohort))?;
            self.loads = loads(db, &self.cohort, self.now).await?;
        }
        Ok((!self.is_full()).then_some(self.clock))
    }

    /// Takes in the latest sitting.
    pub fn count(&mut self, sitting: &Sitting) {
        self.started += 1;
        if sitting.holds_place(&self.cohort.settings, self.clock) {
            self.loads.hold(sitting.finished_at.is_some());
        }
    }

    fn is_full(&self) -> bool {
        self.cohort.settings.quota.is_some_and(|quota| self.loads.held >= i64::from(quota))
    }

    fn wait(&mut self, time: SignedDuration) -> Result<()> {
        self.clock = self.clock.checked_add(time).map_err(Error::internal)?.min(self.last_call);
        Ok(())
    }
}

async fn loads(db: &mut Db, cohort: &StoredCohort, time: Timestamp) -> Result<FormLoads> {
    let places = db.places(cohort, time).await?;
    FormLoads::new(db, cohort, &places).await
}

/// After this long, a sitting is finished or has lost its place.
fn time_to_leave(cohort: &StoredCohort) -> SignedDuration {
    LONGEST_SITTING + SignedDuration::from_mins(cohort.settings.lease_minutes.into())
}
