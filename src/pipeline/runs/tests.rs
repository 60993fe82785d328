use super::*;
use crate::llm::ModelError;
use crate::pipeline::scripted::{Scripted, plan};

const TEXTS: [&str; 3] = ["Zoë dropped the kite.", "Bo dropped the kite.", "Cy dropped the kite."];

fn model() -> Scripted {
    Scripted::new().says("implicit", "", "(kite, falls)").says("implicit", "Bo", "(Bo, sighs)\n(kite, falls)")
}

fn failing(cue: &'static str, error: ModelError) -> Scripted {
    model().answers("premises", cue, move |_| Err(error.clone()))
}

#[tokio::test]
async fn a_stopped_run_resumes_to_the_same_result_and_repeats_no_stored_call() {
    let ((whole, _a), (broken, _b)) = (Store::for_test().await, Store::for_test().await);
    let (unbroken, first, second) = (model(), failing("Bo", ModelError::Fatal("no credit".into())), model());
    let expected = unbroken.run(&whole, &TEXTS, Options::default()).await.unwrap();

    assert_eq!(first.run(&broken, &TEXTS, Options::default()).await.unwrap_err().to_string(), "no credit");
    let unfinished = broken.read().await.unwrap().finished_run("test").await.unwrap_err().to_string();
    assert!(unfinished.contains("1 of 3 contexts") && unfinished.contains("tacit run resume test"));

    assert_eq!(second.run(&broken, &TEXTS, Options::default()).await.unwrap(), expected);
    let answered = first.requests("").len() - 1;
    assert_eq!(second.requests(""), unbroken.requests("")[answered..]);
}

#[tokio::test]
async fn a_run_that_is_dropped_at_any_point_still_ends_the_same() {
    let ((whole, _a), (broken, _b)) = (Store::for_test().await, Store::for_test().await);
    let (model, options) = (model(), Options { concurrency: Some(3), ..Options::default() });
    let expected = model.run(&whole, &TEXTS, Options::default()).await.unwrap();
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
async fn the_result_is_the_same_at_any_concurrency() {
    let mut runs = Vec::new();
    for concurrency in [1, 8].map(Some) {
        let (store, _scratch) = Store::for_test().await;
        let options = Options { concurrency, ..Options::default() };
        runs.push(model().run(&store, &TEXTS, options).await.unwrap());
    }
    assert_eq!(runs[0], runs[1]);
}

#[tokio::test]
async fn one_unreadable_context_is_recorded_and_does_not_end_the_run() {
    let (store, _scratch) = Store::for_test().await;
    let run =
        model().says("explicit", "Bo", "I would rather not.").run(&store, &TEXTS, Options::default()).await;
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
    let error = model.run(&store, &TEXTS, Options::default()).await.unwrap_err().to_string();
    assert!(error.contains("overloaded.") && error.contains("--skip-failed"), "{error}");
    assert_eq!(store.read().await.unwrap().run("test").await.unwrap().contexts_done, 2);

    let run = model.run(&store, &TEXTS, Options { skip_failed: true, ..Options::default() }).await.unwrap();
    assert_eq!(run.contexts[1].failure.as_deref(), Some("overloaded."));
}

#[tokio::test]
async fn a_server_that_fails_on_everything_is_not_asked_about_every_context() {
    let (store, _scratch) = Store::for_test().await;
    let model = failing("", ModelError::Failed("down.".into()));
    assert!(model.run(&store, &[TEXTS[0]; 20], Options::default()).await.is_err());
    assert_eq!(model.requests("premises").len(), MOST_FAILURES_IN_A_ROW);
}

#[tokio::test]
async fn the_same_plan_finds_its_run_and_another_plan_never_does() {
    let (store, _scratch) = Store::for_test().await;
    let named = async |name, texts| create(&store, plan(name, texts)).await.map(|run| run.name);
    let after = || Name::After("Zoë's  Kites (v1.2).".into());
    for (texts, name) in [(&TEXTS[..], ""), (&TEXTS[1..], "-2"), (&TEXTS[..], ""), (&TEXTS[1..], "-2")] {
        assert_eq!(named(after(), texts).await.unwrap(), format!("zoe-s-kites-v1-2-scripted{name}"));
    }
    named(Name::Chosen("mine".into()), &TEXTS).await.unwrap();
    let error = named(Name::Chosen("mine".into()), &TEXTS[1..]).await.unwrap_err();
    assert!(error.to_string().contains("already exists, with other texts"));
}

#[tokio::test]
async fn only_an_unfinished_run_can_be_deleted() {
    let (store, _scratch) = Store::for_test().await;
    assert!(
        failing("Bo", ModelError::Fatal("stop".into()))
            .run(&store, &TEXTS, Options::default())
            .await
            .is_err()
    );
    delete_unfinished(&store, "test").await.unwrap();
    model().run(&store, &TEXTS[..1], Options::default()).await.unwrap();
    assert!(matches!(delete_unfinished(&store, "test").await, Err(Error::Invalid(_))));
}

#[tokio::test]
async fn a_run_can_be_a_background_job_whose_error_is_stored() {
    let (store, _scratch) = Store::for_test().await;
    let absent = Plan {
        model: ModelSpec::Local("/no/such/folder".into()),
        ..plan(Name::Chosen("job".into()), &TEXTS)
    };
    create(&store, absent).await.unwrap();
    let shared = store.clone();
    let job = tokio::spawn(async move { execute(&shared, "job", Options::default()).await });
    let error = job.await.unwrap().unwrap_err().to_string();
    assert_eq!(store.read().await.unwrap().run("job").await.unwrap().last_error, Some(error));
}
