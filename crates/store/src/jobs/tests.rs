use super::*;
use crate::Store;
use crate::runs::{NewRun, RunRecipe};

async fn wanted_run(store: &Store) -> RunSummary {
    let recipe = RunRecipe::Imported { format: 1, digests: Default::default() };
    let new =
        NewRun { name: "a".into(), model: "openai:m".into(), example: false, recipe, contexts: Vec::new() };
    let mut db = store.write().await.unwrap();
    db.insert_run(&new).await.unwrap();
    let run = db.run("a").await.unwrap();
    assert!(db.enqueue_run(&run, false).await.unwrap());
    db.commit().await.unwrap();
    run
}

async fn the_job(db: &mut Db) -> Job {
    db.jobs().await.unwrap().remove(0)
}

async fn claim(db: &mut Db, progress: usize) -> Option<JobClaim> {
    let job = the_job(db).await;
    db.claim_job(&job, progress).await.unwrap()
}

/// As if the holder had worked for a minute, and vanished a minute ago.
async fn let_lapse(db: &mut Db) {
    let update = "UPDATE jobs SET claimed_at = heartbeat_at - 120000, heartbeat_at = heartbeat_at - 60000";
    sqlx::query(update).execute(db.connection()).await.unwrap();
}

#[tokio::test]
async fn of_many_workers_that_see_a_job_one_gets_it() {
    let (store, _scratch) = Store::for_test().await;
    wanted_run(&store).await;
    let job = the_job(&mut store.read().await.unwrap()).await;
    let attempts = (0..8).map(|_| async {
        let mut db = store.write().await.unwrap();
        let claim = db.claim_job(&job, 0).await.unwrap();
        db.commit().await.unwrap();
        claim
    });
    assert_eq!(futures_util::future::join_all(attempts).await.iter().flatten().count(), 1);
}

#[tokio::test]
async fn a_lapsed_claim_passes_to_another_and_its_holder_loses_all_say() {
    let (store, _scratch) = Store::for_test().await;
    wanted_run(&store).await;
    let db = &mut store.write().await.unwrap();
    let first = claim(db, 0).await.unwrap();
    assert_eq!(claim(db, 0).await, None);

    let_lapse(db).await;
    assert_eq!(the_job(db).await.holder, ClaimHolder::Vanished);
    let second = claim(db, 0).await.unwrap();
    assert!(!db.renew_claim(first).await.unwrap());
    assert!(!db.release_claim(first, Some(JobState::Failed)).await.unwrap());
    let job = the_job(db).await;
    assert_eq!((job.state, job.holder, job.worked.as_secs()), (JobState::Wanted, ClaimHolder::Alive, 60));
    assert!(db.renew_claim(second).await.unwrap());
}

#[tokio::test]
async fn a_job_cancelled_and_wanted_again_waits_for_its_holder_to_let_go() {
    let (store, _scratch) = Store::for_test().await;
    let run = wanted_run(&store).await;
    let db = &mut store.write().await.unwrap();
    let held = claim(db, 0).await.unwrap();
    assert!(!db.enqueue_run(&run, true).await.unwrap());
    assert!(db.cancel_job(held.job).await.unwrap() && !db.renew_claim(held).await.unwrap());
    assert!(db.enqueue_run(&run, true).await.unwrap());
    assert_eq!(claim(db, 0).await, None);
    db.release_claim(held, None).await.unwrap();
    assert!(claim(db, 0).await.is_some());
}

#[tokio::test]
async fn holders_that_vanish_are_counted_until_one_gets_further() {
    let (store, _scratch) = Store::for_test().await;
    wanted_run(&store).await;
    let db = &mut store.write().await.unwrap();
    for (progress, vanished) in [(0, 0), (0, 1), (0, 2), (5, 0), (5, 1)] {
        assert_eq!(claim(db, progress).await.unwrap().vanished, vanished);
        let_lapse(db).await;
    }
}
