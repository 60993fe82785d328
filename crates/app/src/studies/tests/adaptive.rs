//! Adaptive cohorts: what is asked next, as people start, finish, time out and are excluded.

use std::collections::HashMap;

use tacit_base::seeded::Seeded;
use tacit_forms::adaptive::is_for_reliability;
use tacit_forms::definition::{AdaptiveSettings, Cohort};
use tacit_forms::form::QuestionSubject;
use tacit_report::analysis::Metric;
use tacit_stats::{FleissKappa, Statistic, WeightedConsensus};

use super::{StudyFixture, carefully, carelessly};
use crate::accounts::Actor;
use crate::studies::design::drafting;
use crate::studies::fieldwork::admission::{Admission, EntryRefusal};
use crate::studies::fieldwork::dashboard::AdaptiveProgress;
use crate::studies::fieldwork::{answering, entry};
use crate::studies::participants::review::ReviewDecision;
use crate::studies::results::observing;
use crate::studies::versions::change_impact::ChangeChoices;
use crate::studies::versions::{change_impact, publishing};

fn adaptive(max_votes: u32, items_per_form: u32) -> Cohort {
    let adaptive =
        AdaptiveSettings { max_votes, items_per_form: Some(items_per_form), ..AdaptiveSettings::default() };
    Cohort { adaptive: Some(adaptive), ..Cohort::named("main") }
}

/// Everyone gets every unsettled item.
async fn whole(max_votes: u32) -> StudyFixture {
    StudyFixture::new(vec![adaptive(max_votes, 1000)]).await
}

impl StudyFixture {
    async fn start(&self) -> String {
        self.enter("main", "").await.unwrap()
    }

    /// Gives the token and the pseudonym.
    async fn take_part(&self, answer: impl Fn(&QuestionSubject) -> String) -> (String, String) {
        let token = self.start().await;
        let pseudonym = self.finish(&token, answer).await;
        (token, pseudonym)
    }

    async fn turned_away(&self) -> Option<EntryRefusal> {
        match entry::check_admission(&self.store, &self.entry_point("main").await, None, self.now)
            .await
            .unwrap()
        {
            Admission::Refused(refusal) => Some(refusal),
            _ => None,
        }
    }

    async fn shown(&self, token: &str) -> Vec<String> {
        let form = answering::open(&self.store, token).await.unwrap().form;
        let subjects = form.subjects().filter(|(_, subject)| subject.measure == "classification");
        subjects.map(|(_, subject)| subject.item.clone()).collect()
    }

    async fn settling(&self) -> AdaptiveProgress {
        self.progress().await.adaptive.unwrap()
    }
}

fn exclusion(include: Option<bool>) -> ReviewDecision {
    ReviewDecision::Include { include, reason: "A test".to_owned() }
}

#[tokio::test]
async fn only_a_disputed_item_is_asked_again_and_the_door_then_says_that_nothing_is_left() {
    let field = whole(20).await;
    let disputed = "example-a/4/t1";
    field.take_part(|it| if it.item == disputed { "wrong".to_owned() } else { carefully(it) }).await;
    for _ in 0..3 {
        field.take_part(carefully).await;
    }
    for _ in 0..3 {
        let (token, _) = field.take_part(carefully).await;
        assert_eq!(field.shown(&token).await, [disputed]);
    }
    assert_eq!(field.turned_away().await, Some(EntryRefusal::Settled));
    assert_eq!(field.enter("main", "").await, Err(EntryRefusal::Settled));
    let AdaptiveProgress { items, settled, judgments, judgments_saved, .. } = field.settling().await;
    assert_eq!((settled, judgments, judgments_saved), (items, 4 * items + 3, 16 * items - 3));
}

#[tokio::test]
async fn votes_in_flight_are_not_asked_for_again_until_their_lease_ends() {
    let mut field = whole(20).await;
    let tokens = futures_util::future::join_all((0..6).map(|_| field.enter("main", ""))).await;
    assert_eq!(tokens.iter().filter(|entered| **entered == Err(EntryRefusal::Awaited)).count(), 2);
    let tokens: Vec<String> = tokens.into_iter().flatten().collect();
    field.wait(59);
    for token in &tokens[..3] {
        field.finish(token, carefully).await;
    }
    assert_eq!(field.turned_away().await, Some(EntryRefusal::Awaited));

    field.wait(1);
    assert_eq!(field.turned_away().await, None);
    assert_eq!(field.progress().await.dropouts[0].people, 1);
    field.finish(&tokens[3], carefully).await;
    assert_eq!(field.turned_away().await, Some(EntryRefusal::Settled));
    assert_eq!(field.progress().await.dropouts, []);
}

#[tokio::test]
async fn failed_checks_exclusions_withdrawals_and_new_rules_reopen_items() {
    let mut field = whole(10).await;
    field.take_part(carelessly).await;
    assert_eq!(field.settling().await.judgments, 0);
    let mut people = Vec::new();
    for _ in 0..4 {
        people.push(field.take_part(carefully).await);
    }
    assert_eq!(field.turned_away().await, Some(EntryRefusal::Settled));
    field.decide(&people[0].1, exclusion(Some(false))).await;
    assert_eq!((field.turned_away().await, field.settling().await.settled), (None, 0));
    field.decide(&people[0].1, exclusion(None)).await;
    assert_eq!(field.turned_away().await, Some(EntryRefusal::Settled));

    answering::withdraw(&field.store, &people[1].0, field.now).await.unwrap();
    let cohort = field.entry_point("main").await.cohort;
    let totals = field.store.read().await.unwrap().tally_totals(cohort.id).await.unwrap();
    assert_eq!(totals.votes, 3 * totals.items, "the votes are gone before anyone else comes");

    field.draft.definition.cohorts[0].exclude_after = 0;
    field.draft.definition.drop = ["example-a/1/t1".to_owned()].into();
    field.publish().await;
    let settling = field.settling().await;
    assert_eq!((settling.items, settling.judgments), (totals.items - 1, 4 * (totals.items - 1)));

    field.draft.definition.cohorts[0].adaptive = None;
    let refused = publishing::publish_unasked(&field.store, &field.draft, field.now).await.unwrap_err();
    assert!(refused.to_string().contains("must stay `adaptive`"), "{refused}");
}

#[tokio::test]
async fn a_cohort_that_turns_adaptive_keeps_the_votes_of_its_fixed_forms_and_its_quota() {
    let mut field = StudyFixture::new(vec![Cohort::named("main")]).await;
    let (first, _) = field.take_part(carefully).await;
    field.draft.definition.cohorts[0] = Cohort { quota: Some(2), ..adaptive(10, 12) };
    field.publish().await;
    let before = field.shown(&first).await;
    let after = field.shown(&field.start().await).await;
    assert_eq!((field.settling().await.judgments, after.len()), (before.len(), 12));
    assert!(after.iter().all(|item| !before.contains(item)));
    assert_eq!(field.turned_away().await, Some(EntryRefusal::Full));
}

#[tokio::test]
async fn a_check_that_careful_people_fail_is_pointed_out() {
    let field = whole(10).await;
    for _ in 0..3 {
        let is_unfair = |subject: &QuestionSubject| subject.item.starts_with("example-a/2/check");
        field.take_part(|it| if is_unfair(it) { carelessly(it) } else { carefully(it) }).await;
    }
    let doubtful = field.progress().await.doubtful_checks;
    assert_eq!(doubtful.iter().map(|check| (check.failed, check.careful)).collect::<Vec<_>>(), [(3, 3)]);
}

#[tokio::test]
async fn the_dashboard_and_the_report_agree_and_reliability_is_from_the_first_votes() {
    let field = StudyFixture::new(vec![adaptive(7, 45)]).await;
    let mut number = 0;
    while field.turned_away().await.is_none() {
        number += 1;
        let noisily = |subject: &QuestionSubject| {
            let is_odd =
                Seeded::new(0, &subject.item).chance(0.3) != Seeded::new(number, &subject.item).chance(0.2);
            if is_odd && !subject.is_check() { "deducible".to_owned() } else { carefully(subject) }
        };
        field.take_part(noisily).await;
    }
    let study = field.study().await;
    let settling = field.settling().await;
    let results =
        observing::results(&field.store, &study, &[], drafting::plan(&study.draft).unwrap()).await.unwrap();
    let assessment = &results.assessments[0];
    let headline = &settling.headline[0];
    assert_eq!((assessment.counts.items, assessment.counts.ratings), (settling.settled, settling.judgments));
    let estimates = &assessment.models[0].estimates;
    assert_eq!(estimates.value(Metric::Mha), Some(headline.mha));
    let interval = estimates.interval(Metric::Mha).unwrap();
    let share_of_width = headline.interval_width.unwrap() / (interval.high - interval.low);
    assert!((0.6..1.05).contains(&share_of_width), "{share_of_width}");

    let mut votes: HashMap<usize, usize> = HashMap::new();
    assessment.panel.first_votes().tallies().for_each(|it| *votes.entry(it.total as usize).or_default() += 1);
    assert_eq!(votes, HashMap::from([(4, settling.items)]));
    assert!(settling.judgments > 4 * settling.items);
    assert!(
        results.prose.methods.contains("“main” was adaptive") && results.prose.methods.contains("first four")
    );
}

#[tokio::test]
async fn votes_stay_with_a_mended_question_and_leave_with_a_changed_one() {
    let mut field = whole(10).await;
    for _ in 0..2 {
        field.take_part(carefully).await;
    }
    let votes = field.settling().await.judgments;
    assert!(votes > 0);

    field.draft.template =
        field.draft.template.map(|form| form.replacen("prompt = \"?\"", "prompt = \"Why?\"", 1));
    let set_aside =
        ChangeChoices { set_aside: vec![change_impact::ALL.to_owned()], ..ChangeChoices::default() };
    let prepared =
        publishing::prepare(&field.store, field.draft.clone(), Some(field.study().await), &set_aside);
    let mut prepared = prepared.await.unwrap();
    prepared.publish(&field.store, Actor::CommandLine, None, field.now).await.unwrap();
    assert_eq!(field.settling().await.judgments, 0);

    let keep =
        ChangeChoices { keep: vec![prepared.impact.changes[0].id.clone()], ..ChangeChoices::default() };
    change_impact::decide(&field.store, Actor::CommandLine, &field.study().await, &keep, field.now)
        .await
        .unwrap();
    assert_eq!(field.settling().await.judgments, votes);
}

fn weighing(cohort: Cohort) -> Cohort {
    let adaptive =
        cohort.adaptive.map(|it| AdaptiveSettings { weigh_raters: true, reliability_share: 0.25, ..it });
    Cohort { adaptive, ..cohort }
}

/// Every third person answers the classification at random.
async fn settle_with_unequal_raters(field: &StudyFixture) -> Vec<String> {
    let mut people = Vec::new();
    while field.turned_away().await.is_none() {
        let number = people.len() as u64;
        let answer = |subject: &QuestionSubject| {
            let slips = Seeded::new(number, &subject.item).chance(if number % 3 == 1 { 0.5 } else { 0.03 });
            let is_odd = Seeded::new(0, &subject.item).chance(0.4) != slips;
            if is_odd && !subject.is_check() { "deducible".to_owned() } else { carefully(subject) }
        };
        people.push(field.take_part(answer).await.1);
    }
    people
}

#[tokio::test]
async fn where_raters_are_weighed_the_report_has_the_consensus_that_stopping_relied_on() {
    let field = StudyFixture::new(vec![weighing(adaptive(7, 45))]).await;
    settle_with_unequal_raters(&field).await;
    assert_eq!(field.turned_away().await, Some(EntryRefusal::Settled));
    let settling = field.settling().await;
    assert!(settling.judgments < 4 * settling.items, "{settling:?}");
    assert_eq!(settling.weighed_measures.as_deref(), Some(&["classification".to_owned()][..]));

    let study = field.study().await;
    let results =
        observing::results(&field.store, &study, &[], drafting::plan(&study.draft).unwrap()).await.unwrap();
    let assessment = &results.assessments[0];
    let panel = &assessment.panel;
    assert_eq!(assessment.models[0].estimates.value(Metric::Mha), Some(settling.headline[0].mha));
    let fit = WeightedConsensus::fit(&panel.ratings).unwrap();
    assert_eq!(assessment.consensus, fit.consensus);

    let settings = field.draft.definition.cohorts[0].adaptive.unwrap();
    let reliability_votes = panel.reliability_votes();
    for (item, id) in panel.items.ids.iter().enumerate() {
        assert!(fit.certainty[item] >= 0.95 || panel.ratings.votes(item).len() >= 7, "{id}");
        assert_eq!(reliability_votes.votes(item).len(), if is_for_reliability(id, settings) { 4 } else { 0 });
    }
    assert_eq!(assessment.people.value(Metric::FleissKappa), FleissKappa(&reliability_votes).estimate().ok());
    assert!(results.prose.methods.contains("weighed its raters"), "{}", results.prose.methods);
}

#[tokio::test]
async fn weighed_items_reopen_with_an_exclusion_and_the_cohort_must_go_on_weighing() {
    let mut field = StudyFixture::new(vec![weighing(adaptive(5, 1000))]).await;
    let people = settle_with_unequal_raters(&field).await;
    field.decide(&people[0], exclusion(Some(false))).await;
    assert_eq!(field.turned_away().await, None);
    field.decide(&people[0], exclusion(None)).await;
    assert_eq!(field.turned_away().await, Some(EntryRefusal::Settled));

    field.draft.definition.cohorts[0] = adaptive(5, 1000);
    let refused = publishing::publish_unasked(&field.store, &field.draft, field.now).await.unwrap_err();
    assert!(refused.to_string().contains("must keep `weigh_raters`"), "{refused}");
}
