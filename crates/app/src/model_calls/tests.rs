mod thinking;

use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use futures_util::future::join_all;
use tacit_llm::{
    ChatReply, FinishReason, MessageRole, Model, ModelError, Prices, RateLimits, TransientError, Usage,
};
use tokio::sync::Barrier;

use super::*;

type Script = Box<dyn Fn(usize) -> Result<FinishReason, ModelError> + Send + Sync>;

/// Replies with the number of each request, counted from 0, at 100 tokens in and 10 out.
struct CountingModel {
    script: Script,
    arrivals: Mutex<Vec<Instant>>,
    /// Holds requests until so many are in flight together.
    gathering: Barrier,
    in_flight: AtomicUsize,
    most_in_flight: AtomicUsize,
}

impl CountingModel {
    fn new(
        together: usize,
        script: impl Fn(usize) -> Result<FinishReason, ModelError> + Send + Sync + 'static,
    ) -> Arc<Self> {
        Arc::new(Self {
            script: Box::new(script),
            arrivals: Mutex::default(),
            gathering: Barrier::new(together),
            in_flight: 0.into(),
            most_in_flight: 0.into(),
        })
    }

    fn sound() -> Arc<Self> {
        Self::new(1, |_| Ok(FinishReason::Complete))
    }

    fn asked(&self) -> usize {
        self.arrivals.lock().unwrap().len()
    }
}

#[async_trait]
impl Model for CountingModel {
    async fn reply(&self, _: &ChatRequest) -> Result<ChatReply, ModelError> {
        let number = self.asked();
        self.arrivals.lock().unwrap().push(Instant::now());
        self.most_in_flight.fetch_max(self.in_flight.fetch_add(1, SeqCst) + 1, SeqCst);
        self.gathering.wait().await;
        tokio::task::yield_now().await;
        self.in_flight.fetch_sub(1, SeqCst);
        let usage = Some(Usage { prompt_tokens: 100, completion_tokens: 10 });
        Ok(ChatReply {
            text: number.to_string(),
            finish: (self.script)(number)?,
            usage,
            ..ChatReply::default()
        })
    }
}

fn passing(cause: TransientError, milliseconds: u64) -> Result<FinishReason, ModelError> {
    Err(ModelError::Passing {
        cause,
        error: Error::invalid("busy."),
        wait: Some(Duration::from_millis(milliseconds)),
    })
}

/// Of about 100 tokens.
fn query(number: usize, sample: u32) -> ModelQuery {
    let messages = vec![Message { role: MessageRole::User, content: format!("{number:384}") }];
    ModelQuery { messages, grammar: String::new(), sample }
}

async fn ask(caller: &Caller, query: ModelQuery) -> Result<String, StopReason> {
    Ok(caller.ask(query, |text| Ok(text.to_owned())).await?.reading.unwrap_or_else(|it| it.problem))
}

async fn ask_many(caller: &Caller, count: usize) -> Result<Vec<Error>> {
    caller.each((0..count).map(|number| async move { ask(caller, query(number, 0)).await.map(drop) })).await
}

#[tokio::test]
async fn a_reply_is_reused_for_the_same_prompt_and_sample_unless_a_fresh_one_is_wanted() {
    let ((store, _scratch), model) = (Store::for_test().await, CountingModel::sound());
    let answer = async |reuse, number, sample| {
        let caller =
            Caller::of_model(&store, model.clone(), 1, CallPolicy { reuse, ..CallPolicy::default() });
        ask(&caller, query(number, sample)).await.unwrap()
    };
    for (number, sample, reply) in
        [(1, 0, "0"), (2, 0, "1"), (1, 1, "2"), (1, 2, "3"), (1, 0, "0"), (1, 1, "2")]
    {
        assert_eq!(answer(CachePolicy::Any, number, sample).await, reply);
    }
    tokio::time::sleep(Duration::from_millis(2)).await;
    let fresh = CachePolicy::Since(Timestamp::now());
    for (reuse, reply) in [(fresh, "4"), (fresh, "4"), (CachePolicy::Never, "5"), (CachePolicy::Any, "4")] {
        assert_eq!(answer(reuse, 1, 0).await, reply);
    }
}

#[tokio::test]
async fn identical_requests_made_together_are_one_call() {
    let ((store, _scratch), model) = (Store::for_test().await, CountingModel::sound());
    let caller = Caller::of_model(&store, model.clone(), 8, CallPolicy::default());
    let answers = join_all((0..8).map(|_| ask(&caller, query(1, 0)))).await;
    assert!(answers.into_iter().all(|answer| answer.unwrap() == "0"));
    assert_eq!((model.asked(), caller.tally().calls, caller.tally().reused), (1, 1, 7));
}

#[tokio::test]
async fn as_many_are_in_flight_as_allowed_and_no_more() {
    let ((store, _scratch), model) =
        (Store::for_test().await, CountingModel::new(6, |_| Ok(FinishReason::Complete)));
    ask_many(&Caller::of_model(&store, model.clone(), 6, CallPolicy::default()), 30).await.unwrap();
    assert_eq!(model.most_in_flight.load(SeqCst), 6);
}

#[tokio::test]
async fn one_rate_limit_holds_everyone_back() {
    let model = CountingModel::new(1, |number| {
        if number == 0 { passing(TransientError::RateLimit, 300) } else { Ok(FinishReason::Complete) }
    });
    let (store, _scratch) = Store::for_test().await;
    let caller = Caller::of_model(&store, model.clone(), 4, CallPolicy::default());
    let latecomer = async {
        while caller.tally().rate_limits == 0 {
            tokio::task::yield_now().await;
        }
        ask(&caller, query(2, 0)).await
    };
    tokio::try_join!(ask(&caller, query(1, 0)), latecomer).unwrap();
    let arrivals = model.arrivals.lock().unwrap();
    assert!(arrivals[1] - arrivals[0] >= Duration::from_millis(300));
    assert!(arrivals.len() == 3);
}

#[tokio::test]
async fn every_fault_is_counted_and_setbacks_are_tried_a_bounded_number_of_times() {
    let model = CountingModel::new(1, |number| match number {
        0 => passing(TransientError::Timeout, 1),
        1 => passing(TransientError::RateLimit, 1),
        2 => Ok(FinishReason::Cut),
        3 => Ok(FinishReason::Refused),
        4 | 5 => Ok(FinishReason::Filtered),
        _ => passing(TransientError::ServerError, 1),
    });
    let (store, _scratch) = Store::for_test().await;
    let caller = Caller::of_model(&store, model, 1, CallPolicy::default());
    assert!(ask(&caller, query(1, 0)).await.unwrap().contains("content filter"));
    assert!(
        matches!(ask(&caller, query(2, 0)).await, Err(StopReason::Context(why)) if why.problem() == "busy.")
    );
    assert_eq!(
        caller.tally().faults().unwrap(),
        "1 timeout, 1 rate limit, 6 server errors, 1 cut reply, 1 refusal and 2 filtered replies"
    );
}

#[tokio::test]
async fn after_a_fatal_fault_nothing_more_is_sent() {
    let model = CountingModel::new(1, |_| Err(ModelError::Fatal("wrong key.".into())));
    let (store, _scratch) = Store::for_test().await;
    let caller = Caller::of_model(&store, model.clone(), 4, CallPolicy::default());
    assert_eq!(ask_many(&caller, 100).await.unwrap_err().to_string(), "wrong key.");
    assert!(matches!(ask(&caller, query(101, 0)).await, Err(StopReason::Run(_))));
    assert!(model.asked() <= 4);
}

#[tokio::test]
async fn a_budget_stops_at_the_same_call_at_any_concurrency_and_loses_no_reply() {
    let none = Budget::default();
    let budgets = [
        Budget { calls: Some(50), ..none },
        Budget { tokens: Some(5500), ..none },
        Budget { cost: Some(6.0), ..none },
    ];
    for (budget, concurrency) in budgets.into_iter().flat_map(|budget| [(budget, 1), (budget, 16)]) {
        let ((store, _scratch), model) = (Store::for_test().await, CountingModel::sound());
        let prices = Some(Prices { input: 1000.0, output: 2000.0 });
        let listed =
            ModelConfig::of_model(model.clone(), concurrency).with(RateLimits::default(), None, prices);
        let caller = Caller::new(&store, &listed, CallPolicy { budget, ..CallPolicy::default() });
        assert!(ask_many(&caller, 100).await.unwrap_err().to_string().contains("the budget of"));
        let cached = store.read().await.unwrap().count_replies().await.unwrap()[0].1;
        assert_eq!((model.asked(), cached, caller.tally().cost), (50, 50, Some(6.0)), "{budget:?}");
    }
}

#[tokio::test]
async fn a_recording_answers_what_it_holds_and_nothing_else() {
    let (store, _scratch) = Store::for_test().await;
    let live = Caller::of_model(&store, CountingModel::sound(), 1, CallPolicy::default());
    let replaying = Caller::replaying(live.ask(query(1, 0), |_| Ok(())).await.unwrap().exchanges);
    assert_eq!(ask(&replaying, query(1, 0)).await.unwrap(), "0");
    assert!(matches!(ask(&replaying, query(1, 1)).await, Err(StopReason::Run(_))));
}
