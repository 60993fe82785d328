//! When made-up participants come, and whether they find a place. Their fieldwork lies in the last few days.

use jiff::{SignedDuration, Timestamp};
use tacit_base::error::{Error, Result};
use tacit_forms::sitting::Sitting;
use tacit_store::Db;
use tacit_store::studies::cohorts::{PlaceCounts, StoredCohort};

/// Between two arrivals, on average, unless that would take more than a day in all.
const USUAL_GAP_SECONDS: f64 = 120.0;
const DAY_SECONDS: f64 = 86_400.0;
const LONGEST_SITTING: SignedDuration = SignedDuration::from_hours(4);
/// How often there is time to wait for the places of those who left.
const WAITS: i32 = 8;

pub(super) struct Arrivals<'a> {
    cohort: &'a StoredCohort,
    clock: Timestamp,
    /// Whoever starts by this time has finished or timed out by `now`.
    last_call: Timestamp,
    now: Timestamp,
    gap_seconds: f64,
    /// Counting them for every arrival would take time in the square of the cohort's size.
    places: Vec<PlaceCounts>,
}

impl<'a> Arrivals<'a> {
    pub async fn after(
        db: &mut Db,
        cohort: &'a StoredCohort,
        last_start: Option<Timestamp>,
        participants: usize,
        now: Timestamp,
    ) -> Result<Self> {
        let last_call = now.checked_sub(time_to_leave(cohort)).map_err(Error::internal)?;
        let fieldwork = SignedDuration::from_hours(36) + time_to_leave(cohort) * WAITS;
        let clock =
            last_start.map_or_else(|| last_call.checked_sub(fieldwork), Ok).map_err(Error::internal)?;
        let gap_seconds = USUAL_GAP_SECONDS.min(DAY_SECONDS / participants as f64);
        Ok(Self { cohort, clock, last_call, now, gap_seconds, places: db.places(cohort, clock).await? })
    }

    /// When the next one starts, who comes `delay` usual gaps after the last. `None` once the quota is met.
    pub async fn next(&mut self, db: &mut Db, delay: f64) -> Result<Option<Timestamp>> {
        self.wait(SignedDuration::from_secs_f64(delay * self.gap_seconds))?;
        if self.is_full() {
            self.places = db.places(self.cohort, self.clock).await?;
        }
        if self.is_full() {
            self.wait(time_to_leave(self.cohort))?;
            self.places = db.places(self.cohort, self.now).await?;
        }
        Ok((!self.is_full()).then_some(self.clock))
    }

    pub fn places(&self) -> &[PlaceCounts] {
        &self.places
    }

    /// Takes in the latest sitting, which is on the form called `form`.
    pub fn count(&mut self, sitting: &Sitting, form: &str) {
        if !sitting.holds_place(&self.cohort.settings, self.clock) {
            return;
        }
        let finished = i64::from(sitting.finished_at.is_some());
        match self.places.iter_mut().find(|places| places.form == form) {
            Some(places) => (places.held, places.finished) = (places.held + 1, places.finished + finished),
            None => {
                self.places.push(PlaceCounts { form: form.to_owned(), held: 1, finished, idle_since: None })
            }
        }
    }

    fn is_full(&self) -> bool {
        let held = PlaceCounts::all_held(&self.places);
        self.cohort.settings.quota.is_some_and(|quota| held >= i64::from(quota))
    }

    fn wait(&mut self, time: SignedDuration) -> Result<()> {
        self.clock = self.clock.checked_add(time).map_err(Error::internal)?.min(self.last_call);
        Ok(())
    }
}

/// After this long, a sitting is finished or has lost its place.
fn time_to_leave(cohort: &StoredCohort) -> SignedDuration {
    LONGEST_SITTING + SignedDuration::from_mins(cohort.settings.lease_minutes.into())
}
