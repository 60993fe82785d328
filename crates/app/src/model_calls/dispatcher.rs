//! A request's way to its reply: another's call, the cache, or the model, as often as it takes.

use std::collections::HashMap;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared, WeakShared};
use jiff::Timestamp;
use tacit_base::error::{Error, Result};
use tacit_base::id::RunId;
use tacit_llm::{
    CallTally, ChatReply, ChatRequest, FinishReason, Model, ModelConfig, ModelError, TransientError, Usage,
    estimate_prompt_tokens,
};
use tacit_store::Store;
use tacit_store::write_queue::WriteQueue;
use tokio::sync::{OnceCell, Semaphore};
use tokio::task::JoinSet;

use super::meter::BudgetMeter;
use super::{CachePolicy, CallPolicy, MAX_FAILURES_IN_A_ROW, StopReason, fingerprint};

const RETRIES: u32 = 5;
/// A server that is down, or too slow, seldom mends while we wait.
const NETWORK_RETRIES: u32 = 2;
/// Its waits add up to over a minute, which is what most limits count by.
const RATE_LIMIT_RETRIES: u32 = 7;
const FIRST_WAIT: Duration = Duration::from_millis(500);
/// The database's other readers are left to pages.
const LOOKUPS_AT_ONCE: usize = 2;

type PendingCall = BoxFuture<'static, Result<ChatReply, StopReason>>;

pub struct Dispatcher {
    store: Store,
    scribe: WriteQueue,
    offer: ModelConfig,
    reuse: CachePolicy,
    run: Option<RunId>,
    identity: OnceLock<Result<String>>,
    model: OnceCell<Arc<dyn Model>>,
    meter: BudgetMeter,
    lookups: Semaphore,
    /// By digest.
    under_way: Mutex<HashMap<String, WeakShared<PendingCall>>>,
    given_up_in_a_row: AtomicUsize,
    /// Why no further request is sent.
    ended: OnceLock<Error>,
}

impl Dispatcher {
    pub fn new(store: &Store, scribe: WriteQueue, offer: &ModelConfig, terms: CallPolicy) -> Self {
        Self {
            store: store.clone(),
            scribe,
            offer: offer.clone(),
            reuse: terms.reuse,
            run: None,
            identity: OnceLock::new(),
            model: OnceCell::new(),
            meter: BudgetMeter::new(terms.budget, offer.prices, terms.spent),
            lookups: Semaphore::new(LOOKUPS_AT_ONCE),
            under_way: Mutex::default(),
            given_up_in_a_row: AtomicUsize::new(0),
            ended: OnceLock::new(),
        }
    }

    pub fn of_run(self, run: RunId) -> Self {
        Self { run: Some(run), ..self }
    }

    pub fn most_in_flight(&self) -> usize {
        self.offer.limiter().limits().most_in_flight()
    }

    pub fn tally(&self) -> CallTally {
        self.meter.count(|_| {}, CallTally::clone)
    }

    pub async fn reply(self: &Arc<Self>, request: ChatRequest) -> Result<ChatReply, StopReason> {
        let identity = self.identity.get_or_init(|| self.offer.identity());
        let digest = fingerprint(identity.as_ref().map_err(Error::clone)?, &request)?;
        let (call, is_anothers) = self.join_or_start(digest, request);
        let reply = call.await?;
        if is_anothers {
            self.meter.count(|tally| tally.add_reuse(&reply), |_| ());
        }
        Ok(reply)
    }

    /// No further request is sent.
    pub fn close(&self) {
        self.ended.get_or_init(|| Error::invalid("the work was broken off."));
    }

    fn join_or_start(self: &Arc<Self>, digest: String, request: ChatRequest) -> (Shared<PendingCall>, bool) {
        let mut under_way = self.under_way();
        if let Some(call) = under_way.get(&digest).and_then(WeakShared::upgrade) {
            return (call, true);
        }
        // Dropping the set ends its task.
        let (mut task, line, key) = (JoinSet::new(), Arc::clone(self), digest.clone());
        task.spawn(async move {
            let outcome = line.fetch(&key, &request).await;
            line.under_way().remove(&key);
            outcome
        });
        let ended = async move {
            let outcome = task.join_next().await.and_then(Result::ok);
            outcome.unwrap_or_else(|| Err(Error::internal("a call to the model was broken off").into()))
        };
        let call = ended.boxed().shared();
        under_way.extend(call.downgrade().map(|call| (digest, call)));
        (call, false)
    }

    async fn fetch(&self, digest: &str, request: &ChatRequest) -> Result<ChatReply, StopReason> {
        if let Some(reply) = self.cached(digest).await? {
            self.meter.count(|tally| tally.add_reuse(&reply), |_| ());
            return Ok(reply);
        }
        // Both are held until the reply is stored, which bounds what a crash can lose.
        let _slot = self.offer.limiter().slot().await;
        let prompt_tokens = estimate_prompt_tokens(&request.messages);
        let most = Usage { prompt_tokens, completion_tokens: request.max_tokens.into() };
        let _reservation = self.meter.reserve(most).await?;
        let reply = self.call_with_retries(request, most).await.inspect_err(|halt| {
            if let StopReason::Run(error) = halt {
                self.ended.get_or_init(|| error.clone());
            }
        })?;
        let store = |tally: &CallTally| self.store_reply(digest, &reply, tally);
        self.meter.count(|tally| tally.add_call(request, &reply), store).await?;
        Ok(reply)
    }

    async fn cached(&self, digest: &str) -> Result<Option<ChatReply>> {
        let since = match self.reuse {
            CachePolicy::Any => Timestamp::UNIX_EPOCH,
            CachePolicy::Since(since) => since,
            CachePolicy::Never => return Ok(None),
        };
        let _turn = self.lookups.acquire().await;
        self.store.read().await?.reply(digest, since).await
    }

    fn store_reply(
        &self,
        digest: &str,
        reply: &ChatReply,
        tally: &CallTally,
    ) -> BoxFuture<'static, Result<()>> {
        // A prompt that is too long costs nothing to try again, perhaps with a larger context.
        let is_kept = self.reuse != CachePolicy::Never && reply.finish != FinishReason::TooLong;
        let kept = is_kept.then(|| (digest.to_owned(), self.offer.model.to_string(), reply.clone()));
        let ledger = self.run.map(|run| (run, tally.clone()));
        if kept.is_none() && ledger.is_none() {
            return async { Ok(()) }.boxed();
        }
        let written = self.scribe.write(move |db| {
            Box::pin(async move {
                if let Some((digest, model, reply)) = &kept {
                    db.save_reply(digest, model, reply, Timestamp::now()).await?;
                }
                if let Some((run, tally)) = &ledger {
                    db.save_tally(*run, tally).await?;
                }
                Ok(())
            })
        });
        written.boxed()
    }

    /// Tries until a reply comes, or it is plain that none will.
    async fn call_with_retries(&self, request: &ChatRequest, most: Usage) -> Result<ChatReply, StopReason> {
        let is_open = || self.ended.get().cloned().map_or(Ok(()), Err);
        is_open()?;
        let (model, limiter) =
            (self.model.get_or_try_init(|| self.offer.connect()).await?, self.offer.limiter());
        let (mut retries, mut replies) = (0, limiter.replies());
        loop {
            let flight = limiter.acquire(most.total()).await;
            is_open()?;
            let (setback, message, asked) = match model.reply(request).await {
                Ok(reply) => {
                    flight.answered(reply.usage_for(request).total());
                    self.given_up_in_a_row.store(0, Relaxed);
                    return Ok(reply);
                }
                Err(ModelError::Fatal(message)) => {
                    return Err(self.ended.get_or_init(|| Error::invalid(message)).clone().into());
                }
                Err(ModelError::Failed(message)) => return Err(StopReason::Context(message)),
                Err(ModelError::Passing { setback, message, wait }) => (setback, message, wait),
            };
            self.meter.count(|tally| tally.add_transient_error(setback), |_| ());
            // While others get through, a rate limit is only a queue.
            let replies_before = std::mem::replace(&mut replies, limiter.replies());
            if setback == TransientError::RateLimit && replies > replies_before {
                retries = 0;
            }
            if retries >= most_retries(setback) {
                return Err(self.give_up(setback, message));
            }
            let wait = jittered(next_wait(setback, retries, asked));
            if setback == TransientError::RateLimit || asked.is_some() {
                flight.record_rate_limit(wait);
            } else {
                drop(flight);
                tokio::time::sleep(wait).await;
            }
            retries += 1;
        }
    }

    fn give_up(&self, setback: TransientError, message: String) -> StopReason {
        let in_a_row = self.given_up_in_a_row.fetch_add(1, Relaxed) + 1;
        if setback == TransientError::Unreachable || in_a_row > MAX_FAILURES_IN_A_ROW + self.most_in_flight()
        {
            return StopReason::Run(Error::invalid(message));
        }
        StopReason::Context(message)
    }

    fn under_way(&self) -> MutexGuard<'_, HashMap<String, WeakShared<PendingCall>>> {
        self.under_way.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn most_retries(setback: TransientError) -> u32 {
    match setback {
        TransientError::RateLimit => RATE_LIMIT_RETRIES,
        TransientError::ServerError => RETRIES,
        TransientError::Timeout | TransientError::Unreachable => NETWORK_RETRIES,
    }
}

/// A wait of nothing, or a short one that has not helped, would use up every try within a second.
fn next_wait(setback: TransientError, retries: u32, asked: Option<Duration>) -> Duration {
    let own = FIRST_WAIT * (1 << retries);
    match asked {
        Some(asked) if setback == TransientError::RateLimit && retries > 0 => asked.max(own),
        Some(asked) if !asked.is_zero() => asked,
        _ => own,
    }
}

/// Up to a quarter longer, so that those who failed together do not all return together.
fn jittered(wait: Duration) -> Duration {
    wait.mul_f64(1.0 + f64::from(getrandom::u32().unwrap_or(0) % 256) / 1024.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_limit_is_waited_out_for_a_minute_however_short_a_wait_the_server_asks_for() {
        for asked in [None, Some(Duration::ZERO), Some(Duration::from_millis(6))] {
            let waits =
                (0..RATE_LIMIT_RETRIES).map(|retries| next_wait(TransientError::RateLimit, retries, asked));
            assert!(waits.sum::<Duration>() > Duration::from_secs(60), "{asked:?}");
        }
        let long = Duration::from_secs(20);
        assert_eq!(next_wait(TransientError::RateLimit, 1, Some(long)), long);
        assert_eq!(next_wait(TransientError::ServerError, 0, Some(Duration::ZERO)), FIRST_WAIT);
    }
}
