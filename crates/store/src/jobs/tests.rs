use super::*;
use crate::Store;
use crate::runs::{NewRun, RunRecipe};

async fn wanted_run(store: &Store) -> JobSubject {
    let recipe = RunRecipe::Imported { format: 1, digests: Default::default() };
    let new =
        NewRun { name: "a".into(), model: "openai:m".into(), example: false, recipe, contexts: Vec::new() };
    let mut db = store.write().await.unwrap();
    let subject = JobSubject::Run(db.insert_run(&new).await.unwrap().unwrap());
    assert!(enqueue(&mut db, subject).await);
    db.commit().await.unwrap();
    subject
}

async fn enqueue(db: &mut Db, subject: JobSubject) -> bool {
    let job = db.lock_job(subject, "openai:m").await.unwrap();
    db.enqueue_job(&job, false).await.unwrap()
}

async fn the_job(db: &mut Db) -> Job {
    db.jobs().await.unwrap().remove(0)
}

async fn claim(db: &mut Db, claimant: Claimant) -> Option<JobClaim> {
    let job = the_job(db).await;
    db.claim_job(&job, claimant).await.unwrap()
}

#[tokio::test]
async fn of_many_that_see_a_job_one_gets_it() {
    let (store, _scratch) = Store::for_test().await;
    wanted_run(&store).await;
    let job = the_job(&mut store.read().await.unwrap()).await;
    let attempts = [Claimant::Worker, Claimant::Foreground].repeat(4).into_iter().map(async |claimant| {
        let mut db = store.write().await.unwrap();
        let claim = db.claim_job(&job, claimant).await.unwrap();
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
    let first = claim(db, Claimant::Worker).await.unwrap();
    assert_eq!(claim(db, Claimant::Worker).await, None);

    db.let_claims_lapse().await.unwrap();
    assert_eq!(the_job(db).await.holder, ClaimHolder::Vanished);
    let second = claim(db, Claimant::Worker).await.unwrap();
    assert!(!db.renew_claim(first).await.unwrap());
    assert_eq!(db.claimed_policy(first).await.unwrap(), None);
    db.save_tally(first, &CallTally { calls: 9, ..CallTally::default() }).await.unwrap();
    assert!(!db.release_claim(first, Some(&Err(Error::invalid("no")))).await.unwrap());

    let job = the_job(db).await;
    assert_eq!((job.state, job.holder), (JobState::Wanted, ClaimHolder::Alive));
    assert_eq!(job.worked.unwrap().as_secs(), 60);
    assert_eq!(job.tally.calls, 0);
    assert!(db.renew_claim(second).await.unwrap());
}

#[tokio::test]
async fn no_worker_takes_over_from_a_terminal() {
    let (store, _scratch) = Store::for_test().await;
    let subject = wanted_run(&store).await;
    let db = &mut store.write().await.unwrap();
    claim(db, Claimant::Foreground).await.unwrap();
    assert!(!enqueue(db, subject).await);

    db.let_claims_lapse().await.unwrap();
    assert_eq!(claim(db, Claimant::Worker).await, None);
    assert!(claim(db, Claimant::Foreground).await.is_some());
}

#[tokio::test]
async fn a_job_cancelled_and_wanted_again_waits_for_its_holder_to_let_go() {
    let (store, _scratch) = Store::for_test().await;
    let subject = wanted_run(&store).await;
    let db = &mut store.write().await.unwrap();
    let held = claim(db, Claimant::Worker).await.unwrap();
    assert!(!enqueue(db, subject).await);
    assert!(db.cancel_job(subject).await.unwrap());
    assert!(!db.renew_claim(held).await.unwrap());

    assert!(enqueue(db, subject).await);
    assert_eq!(claim(db, Claimant::Worker).await, None);
    db.release_claim(held, None).await.unwrap();
    assert!(claim(db, Claimant::Worker).await.is_some());
}

#[tokio::test]
async fn holders_that_vanish_are_counted_until_one_gets_further() {
    let (store, _scratch) = Store::for_test().await;
    wanted_run(&store).await;
    let db = &mut store.write().await.unwrap();
    for (vanished, calls) in [(0, 0), (1, 0), (2, 5), (0, 5), (1, 5)] {
        let held = claim(db, Claimant::Worker).await.unwrap();
        assert_eq!(held.vanished, vanished);
        db.save_tally(held, &CallTally { calls, ..CallTally::default() }).await.unwrap();
        db.let_claims_lapse().await.unwrap();
    }
}
