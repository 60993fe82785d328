use tacit_llm::{Budget, ModelConfig, ModelError, Prices};

use super::*;
use crate::accounts::Actor;
use crate::jobs::{Foreground, JobOptions, JobPolicy};
use crate::model_calls::MAX_FAILURES_IN_A_ROW;
use crate::pipelines::scripted::{ScriptedModel, plan};
use crate::pipelines::{RunName, complete, create, estimate_rest, queries, recording};

const TEXTS: [&str; 3] = ["Zoë dropped the kite.", "Bo dropped the kite.", "Cy dropped the kite."];

fn model() -> ScriptedModel {
    ScriptedModel::new().says("implicit", "", "(kite, falls)").says(
        "implicit",
        "Bo",
        "(Bo, sighs)\n(kite, falls)",
    )
}

fn failing(cue: &'static str, error: ModelError) -> ScriptedModel {
    model().answers("premises", cue, move |_| Err(error.clone()))
}

#[tokio::test]
async fn a_stopped_run_resumes_to_the_same_result_and_repeats_no_stored_call() {
    let ((whole, _a), (broken, _b)) = (Store::for_test().await, Store::for_test().await);
    let (unbroken, first, second) = (model(), failing("Bo", ModelError::Fatal("no credit".into())), model());
    let expected = unbroken.run(&whole, &TEXTS, JobOptions::default()).await.unwrap();

    assert_eq!(first.run(&broken, &TEXTS, JobOptions::default()).await.unwrap_err().to_string(), "no credit");
    let unfinished = broken.read().await.unwrap().finished_run("test").await.unwrap_err().to_string();
    assert!(unfinished.contains("1 of 3 contexts"));
    assert!(unfinished.contains("tacit run resume test"));

    assert_eq!(second.run(&broken, &TEXTS, JobOptions::default()).await.unwrap(), expected);
    let again: Vec<_> =
        second.requests("").into_iter().filter(|it| first.requests("").contains(it)).collect();
    assert!(again.iter().all(|request| request.messages[0].content == "premises"), "only what got no reply");
}

#[tokio::test]
async fn a_run_that_is_dropped_at_any_point_still_ends_the_same() {
    let ((whole, _a), (broken, _b)) = (Store::for_test().await, Store::for_test().await);
    let (model, options) = (model().at_once(3), JobOptions::default());
    let expected = model.run(&whole, &TEXTS, JobOptions::default()).await.unwrap();
    for mut polls in 1.. {
        let mut run = std::pin::pin!(model.run(&broken, &TEXTS, options));
        let for_a_while = std::future::poll_fn(|waker| {
            polls -= 1;
            if polls < 0 { std::task::Poll::Ready(None) } else { run.as_mut().poll(waker).map(Some) }
        });
        if let Some(outcome) = for_a_while.await {
            return assert_eq!(outcome.unwrap(), expected);
        }
    }
}

#[tokio::test]
async fn the_result_and_the_recording_are_the_same_at_any_concurrency() {
    let mut outcomes = Vec::new();
    for concurrency in [1, 3, 32] {
        let (store, _scratch) = Store::for_test().await;
        // Steps that are asked together each give a warning, whose order must not be that of the replies.
        let model = model().says("premises", "", "?").says("inference", "", "?").says("fabricate", "", "?");
        let model = model.for_each_line("aspect", |_| "event").says("temporal", "", "?");
        let run = model.at_once(concurrency).run(&store, &TEXTS, JobOptions::default()).await.unwrap();
        assert_eq!(run.contexts[1].warnings.len(), 7);
        outcomes.push((run, recording::load_recording(&store, "test").await.unwrap()));
    }
    assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]));
}

#[tokio::test]
async fn a_recording_replays_elsewhere_with_its_skipped_contexts_and_is_refused_once_changed() {
    let ((here, _a), (there, _b)) = (Store::for_test().await, Store::for_test().await);
    let model = failing("Bo", ModelError::Failed("overloaded.".into()));
    let run =
        model.run(&here, &TEXTS, JobOptions { skip_failed: true, ..JobOptions::default() }).await.unwrap();
    let json = serde_json::to_string(&recording::load_recording(&here, "test").await.unwrap()).unwrap();
    let replay =
        async |json: &str| recording::replay(&there, recording::read("file", json.as_bytes())?).await;
    for (right, wrong, why) in [
        (r#""text":"fact""#, r#""text":"intent""#, "other results than those recorded"),
        (r#""text":"yes""#, r#""text":"no: Unlikely.""#, "has no reply to"),
        (r#""context":"1""#, r#""context":"9""#, "a context \"9\" that it lacks"),
        (r#"{"format":1,"name""#, r#"{"format":2,"name""#, "Upgrade Tacit"),
    ] {
        let error = replay(&json.replace(right, wrong)).await.unwrap_err().to_string();
        assert!(error.contains(why), "{error}");
        assert_eq!(there.read().await.unwrap().runs().await.unwrap(), []);
    }
    for _ in 0..2 {
        replay(&json).await.unwrap();
    }
    let mut db = there.read().await.unwrap();
    assert_eq!((db.finished_run("test").await.unwrap(), db.count_replies().await.unwrap()), (run, vec![]));
}

#[tokio::test]
async fn a_budget_is_for_the_whole_run_and_holds_until_it_is_raised() {
    let (store, _scratch) = Store::for_test().await;
    let model = model().at_once(8);
    let run = create(&store, plan(RunName::Chosen("test".into()), &TEXTS), PipelineTask::Iie).await.unwrap();
    let whole = estimate_rest(&store, &run, None).await.unwrap();
    let allow = async |calls| {
        let (budget, prices) =
            (Budget { calls, ..Budget::default() }, Some(Prices { input: 1e6, output: 0.0 }));
        let policy = JobPolicy { budget, prices, ..JobPolicy::default() };
        model.finish(&store, &run, JobOptions { policy, ..JobOptions::default() }).await
    };
    for (budget, made) in [(Some(7), 7), (None, 7), (Some(12), 12)] {
        assert_eq!(allow(budget).await.unwrap_err().remedies(), [Remedy::RaiseCallBudget]);
        assert_eq!(model.requests("").len(), made);
        let rest = estimate_rest(&store, &run, None).await.unwrap();
        assert!(rest.calls < whole.calls);
        assert!(rest.usage.total() < whole.usage.total());
    }
    allow(Some(1000)).await.unwrap();
    let progress = queries::progress(&store, "test").await.unwrap();
    let tally = progress.job.tally;
    assert_eq!([tally.calls, progress.run.calls], [model.requests("").len(); 2]);
    assert_eq!(tally.cost, Some(tally.usage.prompt_tokens as f64));
}

#[tokio::test]
async fn one_unreadable_context_is_recorded_and_does_not_end_the_run() {
    let (store, _scratch) = Store::for_test().await;
    let run = model()
        .says("explicit", "Bo", "I would rather not.")
        .run(&store, &TEXTS, JobOptions::default())
        .await;
    let failed: Vec<_> = run.unwrap().contexts.iter().map(|found| found.failure.is_some()).collect();
    assert_eq!(failed, [false, true, false]);
    let mut db = store.read().await.unwrap();
    let summary = db.run("test").await.unwrap();
    assert_eq!(summary.contexts_failed, 1);
    let calls = db.calls(summary.id, 1).await.unwrap();
    assert_eq!(calls.iter().filter(|call| call.reply.text == "I would rather not.").count(), 3);
}

#[tokio::test]
async fn a_context_without_a_reply_waits_for_another_try_unless_it_is_skipped() {
    let (store, _scratch) = Store::for_test().await;
    let model = failing("Bo", ModelError::Failed("overloaded.".into()));
    let error = model.run(&store, &TEXTS, JobOptions::default()).await.unwrap_err();
    assert!(error.problem().contains("overloaded."), "{error}");
    assert_eq!(error.remedies(), [Remedy::SkipFailed { run: "test".into() }]);
    assert_eq!(store.read().await.unwrap().run("test").await.unwrap().contexts_done, 2);

    let run =
        model.run(&store, &TEXTS, JobOptions { skip_failed: true, ..JobOptions::default() }).await.unwrap();
    assert_eq!(run.contexts[1].failure.as_deref(), Some("overloaded."));
}

#[tokio::test]
async fn a_server_that_fails_on_everything_is_not_asked_about_every_context() {
    let (store, _scratch) = Store::for_test().await;
    let model = failing("", ModelError::Failed("down.".into()));
    assert!(model.run(&store, &[TEXTS[0]; 20], JobOptions::default()).await.is_err());
    assert_eq!(store.read().await.unwrap().run("test").await.unwrap().contexts_done, 0);
    assert_eq!(model.requests("premises").len(), MAX_FAILURES_IN_A_ROW);
}

#[tokio::test]
async fn the_same_plan_finds_its_run_and_another_plan_never_does() {
    let (store, _scratch) = Store::for_test().await;
    let named =
        async |name, texts| create(&store, plan(name, texts), PipelineTask::Iie).await.map(|run| run.name);
    let after = || RunName::After("Zoë's  Kites (v1.2).".into());
    for (texts, name) in [(&TEXTS[..], ""), (&TEXTS[1..], "-2"), (&TEXTS[..], ""), (&TEXTS[1..], "-2")] {
        assert_eq!(named(after(), texts).await.unwrap(), format!("zoe-s-kites-v1-2-scripted{name}"));
    }
    named(RunName::Chosen("mine".into()), &TEXTS).await.unwrap();
    let error = named(RunName::Chosen("mine".into()), &TEXTS[1..]).await.unwrap_err();
    assert!(error.to_string().contains("already exists, with other texts"));
}

#[tokio::test]
async fn a_run_can_be_a_background_job_whose_error_is_stored() {
    let (store, _scratch) = Store::for_test().await;
    let run = create(&store, plan(RunName::Chosen("job".into()), &TEXTS), PipelineTask::Iie).await.unwrap();
    let (shared, absent) = (store.clone(), ModelConfig::embedded("local:/no/such/folder".parse().unwrap()));
    let job = tokio::spawn(async move {
        let options = JobOptions::default();
        complete(
            &shared,
            Actor::CommandLine,
            &Config::default(),
            &run,
            &absent,
            options,
            &Foreground::default(),
        )
        .await
    });
    let error = job.await.unwrap().unwrap_err().message();
    assert_eq!(store.read().await.unwrap().run("job").await.unwrap().last_error, Some(error));
}
