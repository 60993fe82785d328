//! Models that think before they answer, and replies that cannot be read.

use tacit_base::error::Remedy;
use tacit_llm::{ReasoningEffort, Sampling};

use super::*;

/// Thinks for as many tokens as the number in its question, and then says "yes".
#[derive(Default)]
struct Thinker {
    requests: Mutex<Vec<ChatRequest>>,
}

#[async_trait]
impl Model for Thinker {
    async fn reply(&self, request: &ChatRequest) -> Result<ChatReply, ModelError> {
        self.requests.lock().unwrap().push(request.clone());
        let needs: u64 = request.messages[0].content.trim().parse().unwrap();
        let limit = u64::from(request.max_tokens);
        let (text, finish) =
            if needs < limit { ("yes", FinishReason::Complete) } else { ("", FinishReason::Cut) };
        let usage = Some(Usage { prompt_tokens: 100, completion_tokens: limit.min(needs + 1) });
        Ok(ChatReply { text: text.into(), finish, usage, ..ChatReply::default() })
    }
}

impl Thinker {
    fn limits(&self) -> Vec<u32> {
        self.requests.lock().unwrap().iter().map(|request| request.max_tokens).collect()
    }
}

fn caller_of(store: &Store, model: &Arc<Thinker>, sampling: Sampling, reply_tokens: Option<u32>) -> Caller {
    let config = ModelConfig::of_model(model.clone(), 1).replying(sampling, reply_tokens);
    Caller::new(store, &config, CallPolicy::default())
}

fn usual_caller(store: &Store, model: &Arc<Thinker>) -> Caller {
    caller_of(store, model, Sampling::default(), None)
}

#[tokio::test]
async fn a_raised_limit_is_remembered_and_a_cut_reply_keeps_its_temperature() {
    let ((store, _scratch), model) = (Store::for_test().await, Arc::<Thinker>::default());
    let caller = usual_caller(&store, &model);
    for needs in [6000, 6001] {
        assert_eq!(ask(&caller, query(needs, 0)).await.unwrap(), "yes");
    }
    assert_eq!(ask(&usual_caller(&store, &model), query(30_000, 0)).await.unwrap(), "yes");

    assert_eq!(model.limits(), [1800, 25_000, 25_000, 25_000, 64_000]);
    assert!(model.requests.lock().unwrap().iter().all(|request| request.temperature == 0.0));
    assert_eq!((caller.tally().calls, caller.tally().cut), (3, 1));
}

#[tokio::test]
async fn a_little_thinking_makes_room_for_more_before_any_reply_is_cut() {
    let ((store, _scratch), model) = (Store::for_test().await, Arc::<Thinker>::default());
    let caller = usual_caller(&store, &model);
    for needs in [0, 300, 9000] {
        ask(&caller, query(needs, 0)).await.unwrap();
    }
    assert_eq!(model.limits(), [1800, 1800, 25_000]);
}

#[tokio::test]
async fn a_reply_that_took_a_higher_limit_is_reused_without_a_call() {
    let ((store, _scratch), model) = (Store::for_test().await, Arc::<Thinker>::default());
    ask(&usual_caller(&store, &model), query(6000, 0)).await.unwrap();
    assert_eq!(
        ask(&caller_of(&store, &model, Sampling::default(), Some(100)), query(6000, 0)).await.unwrap(),
        "yes"
    );
    assert_eq!(model.limits().len(), 2);
}

#[tokio::test]
async fn a_model_that_never_finishes_stops_the_work_early_and_a_higher_limit_mends_that() {
    let ((store, _scratch), model) = (Store::for_test().await, Arc::<Thinker>::default());
    let work = async |caller: Caller| {
        let caller = &caller;
        caller
            .each((70_000..70_100).map(|needs| async move { ask(caller, query(needs, 0)).await.map(drop) }))
            .await
    };
    let error = work(usual_caller(&store, &model)).await.unwrap_err();
    assert_eq!(error.remedies(), [Remedy::AllowLongerReplies]);
    assert_eq!(model.limits(), [1800, 25_000, 64_000, 64_000, 64_000]);

    assert_eq!(work(caller_of(&store, &model, Sampling::default(), Some(80_000))).await.unwrap(), []);
}

#[test]
fn a_higher_limit_is_not_advised_where_the_servers_own_has_cut_the_thinking() {
    let request = ChatRequest { max_tokens: 25_000, ..ChatRequest::new(Vec::new(), String::new()) };
    let usage = Some(Usage { prompt_tokens: 100, completion_tokens: 8092 });
    let reply = ChatReply { finish: FinishReason::Cut, usage, ..ChatReply::default() };
    let error = reply_room::still_thinking(&Exchange { request, reply });
    assert!(error.problem().contains("after 8,092 tokens. Give it a larger context"));
    assert_eq!(error.remedies(), []);
}

#[tokio::test]
async fn a_few_endless_questions_among_many_wait_and_the_rest_are_answered() {
    let ((store, _scratch), model) = (Store::for_test().await, Arc::<Thinker>::default());
    let caller = &usual_caller(&store, &model);
    let needs = (1..=100).map(|number| if number % 25 == 0 { 70_000 + number } else { number });
    let work = needs.map(|needs| async move { ask(caller, query(needs, 0)).await.map(drop) });
    assert_eq!(caller.each(work).await.unwrap().len(), 4);
}

#[tokio::test]
async fn the_users_settings_hold_for_every_request_and_part_the_cache() {
    let ((store, _scratch), model) = (Store::for_test().await, Arc::<Thinker>::default());
    let set = Sampling { temperature: Some(0.3), reasoning_effort: Some(ReasoningEffort::Low) };
    ask(&usual_caller(&store, &model), query(5, 0)).await.unwrap();
    for sample in [0, 1] {
        ask(&caller_of(&store, &model, set, Some(900)), query(5, sample)).await.unwrap();
    }
    let requests = model.requests.lock().unwrap();
    let sent: Vec<_> =
        requests.iter().map(|it| (it.temperature, it.reasoning_effort, it.max_tokens)).collect();
    assert_eq!(sent, [(0.0, None, 1800), (0.3, set.reasoning_effort, 900), (0.3, set.reasoning_effort, 900)]);
}

#[tokio::test]
async fn an_estimate_goes_by_the_thinking_that_was_measured_at_that_effort() {
    let ((store, _scratch), model) = (Store::for_test().await, Arc::<Thinker>::default());
    let caller = usual_caller(&store, &model);
    for needs in 400..411 {
        ask(&caller, query(needs, 0)).await.unwrap();
    }
    let allowed = async |reasoning_effort| {
        let sampling = Sampling { temperature: None, reasoning_effort };
        thinking_allowance(Some(&store), &"openai:scripted".parse().unwrap(), sampling)
            .await
            .unwrap()
            .tokens_per_call
    };
    assert_eq!([allowed(None).await, allowed(Some(ReasoningEffort::High)).await], [404, 3000]);
}

#[tokio::test]
async fn a_question_that_got_no_readable_reply_is_asked_again_but_one_that_did_is_not() {
    let ((store, _scratch), model) = (Store::for_test().await, CountingModel::sound());
    let caller = Caller::of_model(&store, model.clone(), 1, CallPolicy::default());
    let read = |text: &str| if text == "4" { Ok(()) } else { unreadable("no good") };
    let mut outcomes = Vec::new();
    for _ in 0..3 {
        let is_read = caller.ask(query(1, 0), read).await.unwrap().reading.is_ok();
        outcomes.push((is_read, model.asked()));
    }
    assert_eq!(outcomes, [(false, 3), (true, 5), (true, 5)]);
}
