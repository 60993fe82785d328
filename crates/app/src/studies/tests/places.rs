//! Who gets a place, and on which form.

use crate::studies::fieldwork::answering;
use crate::studies::fieldwork::dashboard;
use crate::studies::fieldwork::entry;
use crate::studies::fieldwork::simulation;
use crate::studies::participants::review;
use crate::studies::results::observing;
use crate::studies::versions::publishing;
use futures_util::future::join_all;
use tacit_base::seeded::Seeded;
use tacit_forms::definition::{CohortKind, EntryMethod, StudyState};

use super::*;
use crate::studies::fieldwork::admission::Admission;

fn with_quota(quota: u32) -> Cohort {
    Cohort { quota: Some(quota), ..Cohort::named("main") }
}

fn by_worker_id(name: &str) -> Cohort {
    Cohort { entry: EntryMethod::WorkerId, ..Cohort::named(name) }
}

#[tokio::test(flavor = "multi_thread")]
async fn one_id_is_one_participant_at_once_later_and_in_any_cohort() {
    let field = StudyFixture::new(vec![by_worker_id("main"), by_worker_id("other")]).await;
    let racing = join_all((0..8).map(|try_| field.enter(["main", "other"][try_ % 2], "A1B2"))).await;
    assert_eq!(racing.iter().filter(|outcome| outcome.is_ok()).count(), 1);
    assert_eq!(field.enter("other", " a1b2 ").await, Err(EntryRefusal::AlreadyStarted));
    assert!(field.enter("other", "A1B3").await.is_ok());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_rush_fills_the_quota_exactly_and_evenly() {
    let field = StudyFixture::new(vec![with_quota(10)]).await;
    let rush = join_all((0..25).map(|_| field.enter("main", ""))).await;
    assert_eq!(rush.iter().filter(|outcome| **outcome == Err(EntryRefusal::Full)).count(), 15);
    assert!(field.progress().await.forms.iter().all(|form| form.headcount.started == 2));
}

#[tokio::test]
async fn with_uneven_dropout_every_form_ends_at_its_target() {
    let mut field = StudyFixture::new(vec![with_quota(20)]).await;
    let mut luck = Seeded::new(3, "dropout");
    let mut left = Vec::new();
    while field.progress().await.total.included < 20 {
        for token in join_all((0..6).map(|_| field.enter("main", ""))).await.into_iter().flatten() {
            let form = answering::open(&field.store, &token).await.unwrap().form.name.clone();
            if luck.chance(if form.ends_with(['1', '2']) { 0.6 } else { 0.1 }) {
                field.answer(&token, 1, carefully).await;
                left.push(token);
            } else {
                field.finish(&token, carefully).await;
            }
        }
        field.wait(25);
    }
    field.wait(60);
    let progress = field.progress().await;
    assert!(left.len() >= 6, "only {} left", left.len());
    assert_eq!(progress.forms.iter().map(|form| form.headcount.included).collect::<Vec<_>>(), [4; 5]);
    assert_eq!(
        progress.dropouts,
        [dashboard::Dropout { page: "Labels (text 2 of 2)".to_owned(), people: left.len() }]
    );

    // Someone who comes back may finish what they began, and is the only way above the target.
    field.finish(&left[0], carefully).await;
    assert_eq!(field.progress().await.total.included, 21);
    assert_eq!(field.enter("main", "").await, Err(EntryRefusal::Full));
}

#[tokio::test]
async fn a_place_is_freed_once_however_many_reasons_there_are() {
    let mut field = StudyFixture::new(vec![with_quota(1)]).await;
    let takes_the_only_place = async |field: &StudyFixture| {
        let token = field.enter("main", "").await.unwrap();
        assert_eq!(field.enter("main", "").await, Err(EntryRefusal::Full));
        token
    };
    let idle = takes_the_only_place(&field).await;
    field.wait(59);
    assert_eq!(field.enter("main", "").await, Err(EntryRefusal::Full));
    field.wait(1);
    let careless = takes_the_only_place(&field).await;
    answering::withdraw(&field.store, &idle, field.now).await.unwrap();
    assert_eq!(field.enter("main", "").await, Err(EntryRefusal::Full));

    let exclude = review::ReviewDecision::Include { include: Some(false), reason: "a test".to_owned() };
    field.decide(&field.finish(&careless, carelessly).await, exclude.clone()).await;
    let careful = takes_the_only_place(&field).await;
    field.decide(&field.finish(&careful, carefully).await, exclude).await;
    let leaving = takes_the_only_place(&field).await;
    answering::withdraw(&field.store, &leaving, field.now).await.unwrap();
    takes_the_only_place(&field).await;
    let total = field.progress().await.total;
    assert_eq!((total.started, total.active, total.excluded, total.withdrawn), (5, 1, 2, 2));
}

#[tokio::test]
async fn dates_and_pauses_stop_entries_but_only_closing_at_once_stops_those_under_way() {
    let dated = Cohort {
        opens: "2027-03-02".parse().ok(),
        closes: "2027-03-02".parse().ok(),
        ..Cohort::named("main")
    };
    let mut field = StudyFixture::new(vec![dated]).await;
    assert_eq!(field.enter("main", "").await, Err(EntryRefusal::NotOpen));
    field.wait(35 * 60);
    let token = field.enter("main", "").await.unwrap();
    field.set_state(StudyState::Paused, UnderWay::AreCutOff).await;
    assert_eq!(field.enter("main", "").await, Err(EntryRefusal::NotOpen));
    field.wait(60);
    assert_eq!(field.enter("main", "").await, Err(EntryRefusal::Closed));
    field.answer(&token, 1, carefully).await;
    field.set_state(StudyState::Closed, UnderWay::AreCutOff).await;
    assert_eq!(
        answering::open(&field.store, &token).await.unwrap().stage(field.now),
        answering::SittingStage::TooLate
    );
}

#[tokio::test]
async fn looking_previewing_and_simulating_touch_no_quota_and_no_real_report() {
    let field = StudyFixture::new(vec![
        with_quota(1),
        Cohort { kind: CohortKind::Simulated, ..Cohort::named("made-up") },
    ])
    .await;
    let study = field.study().await;
    publishing::compose(&field.store, &field.draft).await.unwrap();
    let crowd = simulation::SimulatedCrowd::usual(1);
    simulation::fill(&field.store, study.id, "made-up", 5, &crowd, field.now).await.unwrap();
    assert!(simulation::fill(&field.store, study.id, "main", 5, &crowd, field.now).await.is_err());
    let entry_point = field.entry_point("main").await;
    assert_eq!(
        entry::check_admission(&field.store, &entry_point, None, field.now).await.unwrap(),
        Admission::Welcome
    );
    assert_eq!(field.progress().await.total.started, 0);

    let observe = async |names: &[&str]| {
        let names: Vec<String> = names.iter().map(|&name| name.to_owned()).collect();
        observing::observe(&field.store, &study, &names).await.map(|observations| observations.raters.len())
    };
    assert_eq!((observe(&[]).await.unwrap(), observe(&["made-up"]).await.unwrap()), (0, 5));
    assert!(observe(&["main", "made-up"]).await.unwrap_err().to_string().contains("never pooled"));
}

#[tokio::test]
async fn a_new_version_leaves_sittings_and_links_as_they_are_and_keeps_the_balance() {
    let mut field = StudyFixture::new(vec![Cohort::named("main")]).await;
    let link = field.entry_point("main").await.cohort.link;
    let early = field.enter("main", "").await.unwrap();
    assert_eq!(field.publish().await, publishing::PublishResult { version: 1, new_version: false });
    (field.draft.definition.consent, field.draft.definition.count_activity) =
        ("Other words.".to_owned(), false);
    assert_eq!(field.publish().await, publishing::PublishResult { version: 2, new_version: true });
    let late = field.enter("main", "").await.unwrap();
    let early = answering::open(&field.store, &early).await.unwrap();
    let late = answering::open(&field.store, &late).await.unwrap();
    assert_eq!((early.form.version, late.form.version), (1, 2));
    assert_eq!((early.form.name.as_str(), late.form.name.as_str()), ("example-a-1", "example-a-2"));
    assert_eq!(late.sitting.consent_version, entry::consent_version("Other words."));
    assert_ne!(early.sitting.consent_version, late.sitting.consent_version);
    assert_eq!(field.entry_point("main").await.cohort.link, link);

    field.draft.definition.cohorts.clear();
    let refused = publishing::publish_unasked(&field.store, &field.draft, field.now).await.unwrap_err();
    assert!(refused.to_string().contains("`main` has participants"));
}
