//! Participants beside each other, and beside heavy work.

use crate::studies::fieldwork::answering;
use futures_util::future::join_all;
use tacit_base::process::background;
use tokio::sync::oneshot;

use super::*;

#[tokio::test]
async fn of_two_tabs_that_send_different_answers_at_once_one_is_saved_and_the_other_told() {
    let field = StudyFixture::new(vec![Cohort::named("main")]).await;
    let token = field.enter("main", "").await.unwrap();
    field.answer(&token, 1, carefully).await;
    let loaded = answering::open(&field.store, &token).await.unwrap();
    let page = loaded.route().frontier().unwrap();
    let posts = ["factual", "wrong"].map(|answer| {
        let questions = loaded.route().blocks(page).into_iter().flat_map(|block| &block.questions);
        let fields = questions.map(|question| (question.id.clone(), answer.to_owned())).collect();
        PostedPage { page, fields, ..PostedPage::default() }
    });
    let sent =
        join_all(posts.iter().map(|post| answering::submit(&field.store, &token, post, field.now))).await;
    let outcomes: Vec<_> = sent.into_iter().map(|sent| sent.unwrap().1).collect();
    assert_eq!(outcomes, [SubmitOutcome::Saved, SubmitOutcome::Stale]);
    let loaded = answering::open(&field.store, &token).await.unwrap();
    assert_eq!(loaded.sheet.latest(&loaded.form.form.screen(page)).as_ref(), Some(&posts[0].fields));
}

#[tokio::test]
async fn a_participant_finishes_while_heavy_work_blocks_its_thread_and_holds_every_reader_it_can_get() {
    let field = StudyFixture::new(vec![Cohort::named("main")]).await;
    let (store, (busy, is_busy), (done, is_done)) =
        (field.store.clone(), oneshot::channel(), std::sync::mpsc::channel());
    let heavy = background::run(async move || {
        let mut held = Vec::new();
        while let Ok(db) = tokio::time::timeout(std::time::Duration::from_millis(500), store.read()).await {
            held.push(db?);
        }
        busy.send(()).unwrap();
        let () = is_done.recv().unwrap();
        Ok(held.len())
    });
    let participant = async {
        is_busy.await.unwrap();
        field.finish(&field.enter("main", "").await.unwrap(), carefully).await;
        done.send(()).unwrap();
    };
    assert!(tokio::join!(heavy, participant).0.unwrap() <= 4);
}
