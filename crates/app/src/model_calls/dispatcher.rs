//! A request's way to its reply: another's call, the cache, or the model, as often as it takes.

use std::collections::HashMap;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared, WeakShared};
use jiff::Timestamp;
use tacit_base::digest;
use tacit_base::error::{Error, ErrorKind, Result};
use tacit_llm::{
    CallTally, ChatReply, ChatRequest, Exchange, FinishReason, Model, ModelConfig, ModelError, Prices,
    ThinkingRecord, TransientError, Usage, estimate_prompt_tokens,
};
use tacit_store::Store;
use tacit_store::database::write_queue::WriteQueue;
use tokio::sync::{OnceCell, Semaphore};
use tokio::task::JoinSet;

use super::meter::{BudgetMeter, Charge};
use super::reply_room::{ReplyRoom, still_thinking};
use super::{CachePolicy, MAX_FAILURES_IN_A_ROW, StopReason};

const RETRIES: u32 = 5;
/// A server that is down, or too slow, seldom mends while we wait.
const NETWORK_RETRIES: u32 = 2;
/// Its waits add up to over a minute, which is what most limits count by.
const RATE_LIMIT_RETRIES: u32 = 7;
const FIRST_WAIT: Duration = Duration::from_millis(500);
/// The work stops once so many replies have never got beyond thinking, if they are also a large share of all.
const MAX_UNFINISHED: usize = 3;
const ANSWERS_FOR_EACH_UNFINISHED: usize = 10;
/// The database's other readers are left to pages.
const LOOKUPS_AT_ONCE: usize = 2;

type PendingCall = BoxFuture<'static, Result<Exchange, StopReason>>;

pub struct Dispatcher {
    store: Store,
    writes: WriteQueue,
    config: ModelConfig,
    reuse: CachePolicy,
    /// Whether it serves another model than the one whose prices the meter has.
    is_secondary: bool,
    identity: OnceLock<Result<String>>,
    model: OnceCell<Arc<dyn Model>>,
    room: OnceCell<ReplyRoom>,
    meter: Arc<BudgetMeter>,
    lookups: Semaphore,
    /// By digest.
    under_way: Mutex<HashMap<String, WeakShared<PendingCall>>>,
    given_up_in_a_row: AtomicUsize,
    unfinished: AtomicUsize,
    /// Why no further request is sent.
    ended: Arc<OnceLock<Error>>,
}

impl Dispatcher {
    pub fn new(
        store: &Store,
        writes: &WriteQueue,
        config: &ModelConfig,
        reuse: CachePolicy,
        meter: &Arc<BudgetMeter>,
    ) -> Self {
        Self {
            store: store.clone(),
            writes: writes.clone(),
            config: config.clone(),
            reuse,
            is_secondary: false,
            identity: OnceLock::new(),
            model: OnceCell::new(),
            room: OnceCell::new(),
            meter: Arc::clone(meter),
            lookups: Semaphore::new(LOOKUPS_AT_ONCE),
            under_way: Mutex::default(),
            given_up_in_a_row: AtomicUsize::new(0),
            unfinished: AtomicUsize::new(0),
            ended: Arc::default(),
        }
    }

    /// For another model, which shares this one's budget and tally, and ends with it.
    pub fn secondary(&self, config: &ModelConfig) -> Result<Self> {
        let secondary = Self {
            is_secondary: true,
            ended: Arc::clone(&self.ended),
            ..Self::new(&self.store, &self.writes, config, CachePolicy::Any, &self.meter)
        };
        secondary.other_prices().map(|_| secondary)
    }

    /// A served model without prices counts as free only while no limit on cost depends on it.
    fn other_prices(&self) -> Result<Option<Prices>> {
        if !self.is_secondary {
            return Ok(None);
        }
        if self.config.prices.is_none() && !self.config.is_embedded() && self.meter.budget().cost.is_some() {
            let model = &self.config.model;
            return Err(Error::invalid(format!(
                "a budget for cost needs the prices of {model} too. List them in `tacit.toml`."
            )));
        }
        Ok(Some(self.config.prices.unwrap_or(Prices::FREE)))
    }

    pub fn most_in_flight(&self) -> usize {
        self.config.limiter().limits().most_in_flight()
    }

    pub fn tally(&self) -> CallTally {
        self.meter.count(|_| {}, CallTally::clone)
    }

    /// The exchange has the request as it was sent, with the model's own settings.
    pub async fn reply(self: &Arc<Self>, request: ChatRequest) -> Result<Exchange, StopReason> {
        let request = request.sampled(self.config.sampling);
        let (call, is_anothers) = self.join_or_start(self.cache_key(&request)?, request);
        let exchange = call.await?;
        if is_anothers {
            self.meter.count(|tally| tally.add_reuse(&exchange.reply), |_| ());
        }
        Ok(exchange)
    }

    /// Takes the replies to `requests` out of the cache.
    pub async fn forget(&self, requests: Vec<ChatRequest>) -> Result<()> {
        if self.reuse == CachePolicy::Never {
            return Ok(());
        }
        let key = |request: ChatRequest| self.cache_key(&request.sampled(self.config.sampling));
        let keys: Vec<String> = requests.into_iter().map(key).collect::<Result<_>>()?;
        let forgetting = self.writes.write(move |db| {
            Box::pin(async move {
                for key in &keys {
                    db.forget_reply(key).await?;
                }
                Ok(())
            })
        });
        forgetting.await
    }

    /// It is taken before the token limit is set, since a whole reply is as good under any limit.
    fn cache_key(&self, request: &ChatRequest) -> Result<String> {
        let identity = self.identity.get_or_init(|| self.config.identity()).as_ref().map_err(Error::clone)?;
        Ok(digest::sha256_hex(&serde_json::to_string(&(identity, request)).map_err(Error::internal)?))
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
        let mut task = JoinSet::new();
        let dispatcher = Arc::clone(self);
        let key = digest.clone();
        task.spawn(async move {
            let outcome = dispatcher.fetch(&key, &request).await;
            dispatcher.under_way().remove(&key);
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

    async fn fetch(&self, digest: &str, request: &ChatRequest) -> Result<Exchange, StopReason> {
        let cached = self.cached(digest).await?.map(|reply| Exchange { request: request.clone(), reply });
        if let Some(exchange) = cached.filter(|exchange| !exchange.lacked_room()) {
            self.meter.count(|tally| tally.add_reuse(&exchange.reply), |_| ());
            return Ok(exchange);
        }

        let room = self.room.get_or_try_init(|| self.recall_room()).await?;
        // It is held until the reply is stored, which bounds what a crash can lose.
        let _slot = self.config.limiter().slot().await;
        loop {
            let outcome = self.call_once(digest, room.given_to(request), room).await;
            if let Err(StopReason::Run(error)) = &outcome
                && error.kind() != ErrorKind::BudgetSpent
            {
                self.ended.get_or_init(|| error.clone());
            }
            if let Some(exchange) = outcome? {
                return Ok(exchange);
            }
        }
    }

    /// `None` if the reply was cut off, and there is now more room.
    async fn call_once(
        &self,
        digest: &str,
        request: ChatRequest,
        room: &ReplyRoom,
    ) -> Result<Option<Exchange>, StopReason> {
        let prompt_tokens = estimate_prompt_tokens(&request.messages);
        let most = Usage { prompt_tokens, completion_tokens: request.max_tokens.into() };
        let other_prices = self.other_prices()?;
        let _reservation = self.meter.reserve(Charge { usage: most, other_prices }).await?;

        let likely_most = prompt_tokens + room.likely_most().min(most.completion_tokens);
        let reply = self.call_with_retries(&request, likely_most).await?;
        let exchange = room.learn_from(Exchange { request, reply });

        let count = |tally: &mut CallTally| tally.add_call(&exchange.request, &exchange.reply, other_prices);
        self.meter.count(count, |tally| self.store_reply(digest, &exchange, tally)).await?;
        if exchange.reply.is_unfinished && self.seldom_finishes() {
            return Err(StopReason::Run(still_thinking(&exchange)));
        }
        let is_last = exchange.reply.is_unfinished || !room.has_more_for(&exchange);
        Ok(is_last.then_some(exchange))
    }

    /// Counts one more unfinished reply.
    fn seldom_finishes(&self) -> bool {
        let unfinished = self.unfinished.fetch_add(1, Relaxed) + 1;
        let CallTally { calls, reused, cut, .. } = self.tally();
        unfinished >= MAX_UNFINISHED
            && unfinished * ANSWERS_FOR_EACH_UNFINISHED > (calls + reused).saturating_sub(cut)
    }

    async fn recall_room(&self) -> Result<ReplyRoom> {
        let ModelConfig { model, sampling, .. } = &self.config;
        let known = self.store.read().await?.thinking(&model.to_string(), sampling.reasoning_effort).await?;
        Ok(ReplyRoom::new(&self.config, known))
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
        exchange: &Exchange,
        tally: &CallTally,
    ) -> BoxFuture<'static, Result<()>> {
        // Either may fare better with a larger context or a higher limit.
        let did_not_fit = exchange.reply.finish == FinishReason::TooLong || exchange.lacked_room();
        let is_kept = self.reuse != CachePolicy::Never && !did_not_fit;
        let kept = is_kept.then(|| (digest.to_owned(), exchange.reply.clone()));
        let shown = exchange.request.is_chat().then(|| ThinkingRecord::of_exchange(exchange));
        let counted = self.meter.claim().map(|claim| (claim, tally.clone()));
        let model = self.config.model.to_string();
        let effort = exchange.request.reasoning_effort;

        let written = self.writes.write(move |db| {
            Box::pin(async move {
                // First, so that two processes take their locks in one order.
                if let Some(shown) = shown {
                    db.add_thinking(&model, effort, shown).await?;
                }
                if let Some((digest, reply)) = &kept {
                    db.save_reply(digest, &model, reply, Timestamp::now()).await?;
                }
                if let Some((claim, tally)) = &counted {
                    db.save_tally(*claim, tally).await?;
                }
                Ok(())
            })
        });
        written.boxed()
    }

    /// Tries until a reply comes, or it is plain that none will.
    async fn call_with_retries(&self, request: &ChatRequest, tokens: u64) -> Result<ChatReply, StopReason> {
        let is_open = || self.ended.get().cloned().map_or(Ok(()), Err);
        is_open()?;
        let model = self.model.get_or_try_init(|| self.config.connect()).await?;
        let limiter = self.config.limiter();

        let mut retries = 0;
        let mut replies = limiter.replies();
        loop {
            let flight = limiter.acquire(tokens).await;
            is_open()?;
            let (cause, error, asked) = match model.reply(request).await {
                Ok(reply) => {
                    flight.answered(reply.usage_for(request).total());
                    self.given_up_in_a_row.store(0, Relaxed);
                    return Ok(reply);
                }
                Err(ModelError::Fatal(message)) => {
                    return Err(self.ended.get_or_init(|| Error::invalid(message)).clone().into());
                }
                Err(ModelError::Failed(message)) => return Err(StopReason::Context(Error::invalid(message))),
                Err(ModelError::Passing { cause, error, wait }) => (cause, error, wait),
            };

            self.meter.count(|tally| tally.add_transient_error(cause), |_| ());
            // While others get through, a rate limit is only a queue.
            let replies_before = std::mem::replace(&mut replies, limiter.replies());
            if cause == TransientError::RateLimit && replies > replies_before {
                retries = 0;
            }
            if retries >= most_retries(cause) {
                return Err(self.give_up(cause, error));
            }

            let wait = jittered(next_wait(cause, retries, asked));
            if cause == TransientError::RateLimit || asked.is_some() {
                flight.record_rate_limit(wait);
            } else {
                drop(flight);
                tokio::time::sleep(wait).await;
            }
            retries += 1;
        }
    }

    fn give_up(&self, cause: TransientError, error: Error) -> StopReason {
        let in_a_row = self.given_up_in_a_row.fetch_add(1, Relaxed) + 1;
        if cause == TransientError::Unreachable || in_a_row > MAX_FAILURES_IN_A_ROW + self.most_in_flight() {
            return StopReason::Run(error);
        }
        StopReason::Context(error)
    }

    fn under_way(&self) -> MutexGuard<'_, HashMap<String, WeakShared<PendingCall>>> {
        self.under_way.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn most_retries(cause: TransientError) -> u32 {
    match cause {
        TransientError::RateLimit => RATE_LIMIT_RETRIES,
        TransientError::ServerError => RETRIES,
        TransientError::Timeout | TransientError::Unreachable => NETWORK_RETRIES,
    }
}

/// A wait of nothing, or a short one that has not helped, would use up every try within a second.
fn next_wait(cause: TransientError, retries: u32, asked: Option<Duration>) -> Duration {
    let own = FIRST_WAIT * (1 << retries);
    match asked {
        Some(asked) if cause == TransientError::RateLimit && retries > 0 => asked.max(own),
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
