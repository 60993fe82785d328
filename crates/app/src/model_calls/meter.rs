//! The tally as it grows, and the budget that it must stay within.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use tacit_base::error::{Error, Result};
use tacit_llm::{Budget, CallTally, Prices, Usage};
use tacit_store::Store;
use tacit_store::jobs::{Job, JobClaim};
use tokio::sync::Notify;

/// All the models that work on one job share one.
pub struct BudgetMeter {
    /// Where the budget is kept, unless it is only for this process.
    job: Option<(Store, JobClaim)>,
    state: Mutex<MeterState>,
    /// Calls ask one at a time, so that an older reading of the budget never replaces a newer.
    turn: tokio::sync::Mutex<()>,
    settled: Notify,
}

#[derive(Default)]
struct MeterState {
    budget: Budget,
    prices: Option<Prices>,
    tally: CallTally,
    /// The most that each call under way may use.
    reserved: BTreeMap<u64, Charge>,
    reservations: u64,
    /// The first refusal stands. A shorter prompt might still fit, but the work is ending and would drop its reply.
    refusal: Option<Error>,
    is_revoked: bool,
}

#[derive(Clone, Copy)]
pub struct Charge {
    pub usage: Usage,
    /// Given for a call to another model than the job's own.
    pub other_prices: Option<Prices>,
}

/// A part of the budget, set aside until this is dropped.
pub struct Reservation<'a> {
    meter: &'a BudgetMeter,
    number: u64,
}

impl BudgetMeter {
    pub fn new(budget: Budget, prices: Option<Prices>) -> Self {
        let state = Mutex::new(MeterState { budget, prices, ..MeterState::default() });
        Self { job: None, state, turn: Default::default(), settled: Notify::new() }
    }

    /// It counts on from the job's tally.
    pub fn for_job(store: &Store, claim: JobClaim, job: &Job) -> Self {
        let meter = Self::new(job.policy.budget, job.policy.prices);
        meter.state().tally = job.tally.clone();
        Self { job: Some((store.clone(), claim)), ..meter }
    }

    pub fn claim(&self) -> Option<JobClaim> {
        self.job.as_ref().map(|(_, claim)| *claim)
    }

    pub fn budget(&self) -> Budget {
        self.state().budget
    }

    /// Whether a call was refused because the job is cancelled, deleted or another's.
    pub fn is_revoked(&self) -> bool {
        self.state().is_revoked
    }

    pub fn revocation() -> Error {
        Error::invalid("the work was cancelled, or another process has taken it over.")
    }

    /// A call may start if its prompt fits beside the most that those under way may use. So the budget is
    /// passed by one reply at most, and when it is declared spent every reply is in.
    pub async fn reserve(&self, most: Charge) -> Result<Reservation<'_>> {
        let _turn = self.turn.lock().await;
        loop {
            let settled = self.settled.notified();
            self.read_policy().await?;
            if let Some(reservation) = self.try_reserve(most)? {
                return Ok(reservation);
            }
            settled.await;
        }
    }

    /// `record` gets the changed tally, and no later change is made before it returns.
    pub fn count<T>(&self, change: impl FnOnce(&mut CallTally), record: impl FnOnce(&CallTally) -> T) -> T {
        let state = &mut *self.state();
        change(&mut state.tally);
        state.tally.reprice(state.prices);
        record(&state.tally)
    }

    /// Anyone may change a job's budget at any time.
    async fn read_policy(&self) -> Result<()> {
        let Some((store, claim)) = &self.job else { return Ok(()) };
        let policy = store.read().await?.claimed_policy(*claim).await?;

        let mut state = self.state();
        let Some(policy) = policy else {
            state.is_revoked = true;
            return Err(Self::revocation());
        };
        state.budget = policy.budget;
        state.prices = policy.prices;
        Ok(())
    }

    fn try_reserve(&self, most: Charge) -> Result<Option<Reservation<'_>>> {
        let mut state = self.state();
        state.refusal.clone().map_or(Ok(()), Err)?;
        state.budget.check(state.prices)?;

        let mut projected = state.tally.clone();
        for reserved in state.reserved.values() {
            projected.charge(reserved.usage, reserved.other_prices);
        }
        projected.charge(Usage { completion_tokens: 0, ..most.usage }, most.other_prices);
        projected.reprice(state.prices);

        match state.budget.admit(&projected) {
            Err(refusal) if state.reserved.is_empty() => Err(state.refusal.insert(refusal).clone()),
            Err(_) => Ok(None),
            Ok(()) => {
                state.reservations += 1;
                let number = state.reservations;
                state.reserved.insert(number, most);
                Ok(Some(Reservation { meter: self, number }))
            }
        }
    }

    fn state(&self) -> MutexGuard<'_, MeterState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.meter.state().reserved.remove(&self.number);
        self.meter.settled.notify_waiters();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn once_a_long_prompt_is_refused_no_shorter_one_is_sent() {
        let meter = BudgetMeter::new(Budget { tokens: Some(100), ..Budget::default() }, None);
        let may_send = async |prompt_tokens| {
            let usage = Usage { prompt_tokens, completion_tokens: 0 };
            meter.reserve(Charge { usage, other_prices: None }).await.is_ok()
        };
        assert_eq!([may_send(10).await, may_send(101).await, may_send(10).await], [true, false, false]);
    }
}
