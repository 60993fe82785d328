//! The pace of requests to one model: how many at once, how many a minute, and pauses that all observe.

#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::Serialize;
use tokio::sync::{Notify, Semaphore, SemaphorePermit};
use tokio::time::{Instant, timeout_at};

pub const MAX_CONCURRENCY: usize = 256;
const MINUTE: Duration = Duration::from_secs(60);

/// `None` leaves a limit as it would otherwise be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct RateLimits {
    /// Requests in flight.
    pub concurrency: Option<usize>,
    pub requests_per_minute: Option<u32>,
    pub tokens_per_minute: Option<u32>,
}

pub struct Limiter {
    limits: RateLimits,
    slots: Semaphore,
    /// Only the request at the head of this queue watches the pace, so none overtakes another.
    queue: tokio::sync::Mutex<()>,
    pace: Mutex<LimiterState>,
    changed: Notify,
}

/// A request on its way. Dropping it makes room for the next.
pub struct RequestPermit<'a> {
    limiter: &'a Limiter,
    number: u64,
}

/// The rules, apart from any clock.
#[derive(Default)]
struct LimiterState {
    limits: RateLimits,
    /// How many may be in flight: halved by a rate limit, and slowly restored by replies.
    allowed: f64,
    in_flight: usize,
    not_before: Option<Instant>,
    /// The requests of the last minute.
    recent: VecDeque<SentRequest>,
    sent: u64,
    /// Requests up to this number left before the last slowing, so their refusals are old news.
    slowed_at: u64,
    replies: u64,
}

struct SentRequest {
    number: u64,
    at: Instant,
    tokens: u64,
}

impl RateLimits {
    pub fn or(self, other: Self) -> Self {
        Self {
            concurrency: self.concurrency.or(other.concurrency),
            requests_per_minute: self.requests_per_minute.or(other.requests_per_minute),
            tokens_per_minute: self.tokens_per_minute.or(other.tokens_per_minute),
        }
    }

    pub fn most_in_flight(self) -> usize {
        self.concurrency.unwrap_or(1).clamp(1, MAX_CONCURRENCY)
    }
}

impl Limiter {
    pub fn new(limits: RateLimits) -> Self {
        Self {
            limits,
            slots: Semaphore::new(limits.most_in_flight()),
            queue: Default::default(),
            pace: Mutex::new(LimiterState::new(limits)),
            changed: Notify::new(),
        }
    }

    pub fn limits(&self) -> RateLimits {
        self.limits
    }

    /// The right to make one call, held through its retries. First come, first served.
    pub async fn slot(&self) -> Option<SemaphorePermit<'_>> {
        self.slots.acquire().await.ok()
    }

    /// Waits until a request of at most so many tokens may leave.
    pub async fn acquire(&self, tokens: u64) -> RequestPermit<'_> {
        let _head = self.queue.lock().await;
        loop {
            let changed = self.changed.notified();
            let departure = self.pace().try_acquire(tokens, Instant::now());
            match departure {
                Ok(number) => return RequestPermit { limiter: self, number },
                Err(later) => drop(timeout_at(later, changed).await),
            }
        }
    }

    /// How many requests have been answered so far.
    pub fn replies(&self) -> u64 {
        self.pace().replies
    }

    fn pace(&self) -> MutexGuard<'_, LimiterState> {
        self.pace.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl RequestPermit<'_> {
    pub fn answered(self, tokens: u64) {
        self.limiter.pace().answered(self.number, tokens);
    }

    /// The server is asked too much: nobody sends anything for `wait`, and then fewer do at once.
    pub fn record_rate_limit(self, wait: Duration) {
        self.limiter.pace().record_rate_limit(self.number, Instant::now() + wait);
    }
}

impl Drop for RequestPermit<'_> {
    fn drop(&mut self) {
        self.limiter.pace().in_flight -= 1;
        self.limiter.changed.notify_waiters();
    }
}

impl LimiterState {
    fn new(limits: RateLimits) -> Self {
        Self { limits, allowed: limits.most_in_flight() as f64, ..Self::default() }
    }

    /// The request's number, or else when to try again if nothing changes before then.
    fn try_acquire(&mut self, tokens: u64, now: Instant) -> Result<u64, Instant> {
        if let Some(later) = self.not_before.filter(|&later| later > now) {
            return Err(later);
        }
        if self.in_flight >= self.allowed as usize {
            return Err(now + MINUTE);
        }
        if let Some(most) = self.limits.tokens_per_minute {
            self.recent.retain(|sent| sent.at + MINUTE > now);
            let used = self.recent.iter().map(|sent| sent.tokens).fold(tokens, u64::saturating_add);
            // A request that is over the limit by itself gets a minute of its own.
            if let Some(oldest) = self.recent.front().filter(|_| used > most.into()) {
                return Err(oldest.at + MINUTE);
            }
            self.recent.push_back(SentRequest { number: self.sent + 1, at: now, tokens });
        }

        // Evenly spread, as providers enforce a minute's limit over shorter spans too.
        self.not_before = self.limits.requests_per_minute.map(|most| now + MINUTE / most.max(1));
        self.in_flight += 1;
        self.sent += 1;
        Ok(self.sent)
    }

    fn answered(&mut self, number: u64, tokens: u64) {
        if let Some(sent) = self.recent.iter_mut().rfind(|sent| sent.number == number) {
            sent.tokens = tokens;
        }
        self.allowed = (self.allowed + 1.0 / self.allowed).min(self.limits.most_in_flight() as f64);
        self.replies += 1;
    }

    fn record_rate_limit(&mut self, number: u64, until: Instant) {
        self.recent.retain(|sent| sent.number != number);
        self.not_before = self.not_before.max(Some(until));
        if number > self.slowed_at {
            (self.allowed, self.slowed_at) = ((self.allowed / 2.0).max(1.0), self.sent);
        }
    }
}
