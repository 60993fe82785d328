//! The tally as it grows, and the budget that it must stay within.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use tacit_base::error::{Error, Result};
use tacit_llm::{Budget, CallTally, Prices, Usage};
use tokio::sync::Notify;

const BUDGET_EXHAUSTED: &str = "allows no further call";

pub struct BudgetMeter {
    budget: Budget,
    prices: Option<Prices>,
    books: Mutex<MeterState>,
    settled: Notify,
}

#[derive(Default)]
struct MeterState {
    tally: CallTally,
    /// The most that each call under way may use.
    reserved: BTreeMap<u64, Usage>,
    reservations: u64,
    /// The first refusal stands. A shorter prompt might still fit, but the work is ending and would drop its reply.
    refusal: Option<Error>,
}

/// A part of the budget, set aside until this is dropped.
pub struct Reservation<'a> {
    meter: &'a BudgetMeter,
    number: u64,
}

/// Whether a stored error says that work stopped at its budget.
pub fn is_about_budget(error: &str) -> bool {
    error.contains(BUDGET_EXHAUSTED)
}

impl BudgetMeter {
    pub fn new(budget: Budget, prices: Option<Prices>, spent: CallTally) -> Self {
        let books = Mutex::new(MeterState { tally: spent, ..MeterState::default() });
        Self { budget, prices, books, settled: Notify::new() }
    }

    /// A call may start if its prompt fits beside the most that those under way may use. So the budget is
    /// passed by one reply at most, and when it is declared spent every reply is in.
    pub async fn reserve(&self, most: Usage) -> Result<Reservation<'_>> {
        self.budget.check(self.prices).map_err(Error::invalid)?;
        loop {
            let settled = self.settled.notified();
            if let Some(reservation) = self.try_reserve(most)? {
                return Ok(reservation);
            }
            settled.await;
        }
    }

    /// `record` gets the changed tally, and no later change is made before it returns.
    pub fn count<T>(&self, change: impl FnOnce(&mut CallTally), record: impl FnOnce(&CallTally) -> T) -> T {
        let tally = &mut self.books().tally;
        change(tally);
        tally.cost = self.prices.map(|prices| prices.cost(tally.usage));
        record(tally)
    }

    fn try_reserve(&self, most: Usage) -> Result<Option<Reservation<'_>>> {
        let mut books = self.books();
        books.refusal.clone().map_or(Ok(()), Err)?;
        let prompt = Usage { completion_tokens: 0, ..most };
        let usage = books.tally.usage + books.reserved.values().copied().sum() + prompt;
        match self.budget.passed_by(books.tally.calls + books.reserved.len() + 1, usage, self.prices) {
            Some((limit, option)) if books.reserved.is_empty() => {
                let refusal = format!("the budget of {limit} {BUDGET_EXHAUSTED}. Raise it with {option}.");
                Err(books.refusal.insert(Error::invalid(refusal)).clone())
            }
            Some(_) => Ok(None),
            None => {
                books.reservations += 1;
                let number = books.reservations;
                books.reserved.insert(number, most);
                Ok(Some(Reservation { meter: self, number }))
            }
        }
    }

    fn books(&self) -> MutexGuard<'_, MeterState> {
        self.books.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.meter.books().reserved.remove(&self.number);
        self.meter.settled.notify_waiters();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn once_a_long_prompt_is_refused_no_shorter_one_is_sent() {
        let meter =
            BudgetMeter::new(Budget { tokens: Some(100), ..Budget::default() }, None, CallTally::default());
        let may_send =
            async |prompt_tokens| meter.reserve(Usage { prompt_tokens, completion_tokens: 0 }).await.is_ok();
        assert_eq!([may_send(10).await, may_send(101).await, may_send(10).await], [true, false, false]);
    }
}
