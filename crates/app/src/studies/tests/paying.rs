//! A cohort from Prolific, against a stand-in that counts what it pays to whom.

use std::collections::BTreeMap;

use futures_util::future::join_all;
use tacit_base::error::Result;
use tacit_base::seeded::Seeded;
use tacit_files::tabular::InputFile;
use tacit_forms::definition::{EntryMethod, StudyState};
use tacit_forms::observations::Standing;

use super::*;
use crate::studies::erasure::erasing;
use crate::studies::fieldwork::closing::UnderWay;
use crate::studies::fieldwork::payments::lists::PaymentList;
use crate::studies::fieldwork::payments::submissions::ImportedSubmissions;
use crate::studies::fieldwork::payments::{bonuses, submissions};
use crate::studies::fieldwork::simulation::{self, SimulatedCrowd};
use crate::studies::participants::review::ReviewDecision;
use crate::studies::results::observing;

const PAY: i64 = 200;
const BONUS: i64 = 50;

/// By id: each submission's status, and when it began and was handed in. `paid` has cents.
#[derive(Default)]
struct Prolific {
    submissions: BTreeMap<String, (&'static str, Timestamp, Option<Timestamp>)>,
    paid: BTreeMap<String, i64>,
}

fn id(name: &str) -> String {
    format!("{name:0>24}")
}

impl Prolific {
    async fn send(&mut self, field: &StudyFixture, name: &str) -> String {
        self.submissions.insert(id(name), ("ACTIVE", field.now, None));
        field.enter("main", &id(name)).await.unwrap()
    }

    fn set(&mut self, name: &str, status: &'static str, now: Timestamp) {
        let submission = self.submissions.entry(id(name)).or_insert((status, now, None));
        submission.0 = status;
        submission.2 = submission.2.or((status == "AWAITING REVIEW").then_some(now));
    }

    fn export(&self) -> String {
        let line = |(id, (status, started, completed)): (&String, &(&str, Timestamp, Option<Timestamp>))| {
            let (completed, code) = completed.map_or((String::new(), ""), |at| (at.to_string(), "DONE"));
            format!("s{id},{id},{status},{started},{completed},{code}\n")
        };
        let lines: String = self.submissions.iter().map(line).collect();
        format!("Submission id,Participant id,Status,Started at,Completed at,Completion code\n{lines}")
    }

    /// It is stricter than the real one: each id on the list must be waiting for its pay.
    fn approve(&mut self, list: &str) {
        for id in list.lines() {
            let (status, ..) = self.submissions.get_mut(id).unwrap();
            assert!(["AWAITING REVIEW", "TIMED-OUT"].contains(status), "{id} is {status}");
            *status = "APPROVED";
            *self.paid.entry(id.to_owned()).or_default() += PAY;
        }
    }

    /// Each time that a list is pasted. One id that it does not know fails it whole.
    fn pay_bonuses(&mut self, list: &str) -> bool {
        let lines: Vec<(&str, &str)> = list.lines().map(|line| line.split_once(',').unwrap()).collect();
        let is_sound = lines.iter().all(|(id, _)| self.submissions.contains_key(*id));
        for (id, amount) in lines.into_iter().filter(|_| is_sound) {
            *self.paid.entry(id.to_owned()).or_default() += amount.replace('.', "").parse::<i64>().unwrap();
        }
        is_sound
    }

    fn pay_the_unreviewed(&mut self) {
        let waiting = self.submissions.iter().filter(|(_, (status, ..))| *status == "AWAITING REVIEW");
        self.approve(&waiting.map(|(id, _)| format!("{id}\n")).collect::<String>());
    }
}

async fn on_prolific(places: u32) -> StudyFixture {
    let cohort = Cohort {
        entry: EntryMethod::Prolific,
        quota: Some(places),
        completion_code: Some("DONE".to_owned()),
        pay: Some(2.0),
        currency: Some("GBP".to_owned()),
        bonus: Some(0.5),
        ..Cohort::named("main")
    };
    let mut field = StudyFixture::new(Vec::new()).await;
    field.draft.definition.cohorts = vec![cohort];
    field.draft.definition.contact = "lab@uni.example".to_owned();
    field.draft.definition.instructed_checks = Some(2);
    field.publish().await;
    field
}

/// Reads the instructed checks, and not the items.
fn hastily(subject: &QuestionSubject) -> String {
    if subject.is_instructed_check() { carefully(subject) } else { carelessly(subject) }
}

fn blindly(subject: &QuestionSubject) -> String {
    match subject.expected.as_deref().filter(|_| subject.is_instructed_check()) {
        Some("1") => "2".to_owned(),
        Some(_) => "1".to_owned(),
        None => carelessly(subject),
    }
}

impl StudyFixture {
    async fn import(&self, export: &str) -> Result<ImportedSubmissions> {
        let file = InputFile { name: "export.csv", bytes: export.as_bytes() };
        submissions::import(&self.store, Actor::CommandLine, &self.study().await, "main", file, self.now)
            .await
    }

    /// The list of a new round. Empty if nothing is owed.
    async fn bonus_round(&self) -> String {
        let round =
            bonuses::record_round(&self.store, Actor::CommandLine, &self.study().await, "main", self.now)
                .await;
        round.unwrap().map(|round| round.list).unwrap_or_default()
    }

    async fn cases(&self) -> Vec<(String, &'static str)> {
        let actions = self.ledger().await.actions.into_iter();
        actions.map(|it| (it.id.trim_start_matches('0').to_owned(), it.case)).collect()
    }

    async fn standing_of(&self, pseudonym: &str) -> (Standing, usize) {
        let observed = observing::observe(&self.store, &self.study().await, &[]).await.unwrap();
        let rater = observed.raters.iter().position(|rater| rater.pseudonym == pseudonym).unwrap();
        let ratings = observed.ratings.iter().filter(|rating| rating.rater as usize == rater).count();
        (observed.raters[rater].standing.clone(), ratings)
    }
}

fn cases(expected: &[(&str, &'static str)]) -> Vec<(String, &'static str)> {
    expected.iter().map(|&(name, case)| (name.to_owned(), case)).collect()
}

#[tokio::test]
async fn through_returns_time_outs_replacements_and_two_rounds_of_bonuses_everyone_is_paid_exactly_once() {
    let (mut field, mut prolific) = (on_prolific(5).await, Prolific::default());
    // The organiser tries the link with a made-up id.
    field.finish(&field.enter("main", &id("test")).await.unwrap(), carefully).await;
    field.wait(1);

    // The five places fill.
    let mut tokens = BTreeMap::new();
    for name in ["ana", "bo", "cy", "di", "ed"] {
        tokens.insert(name, prolific.send(&field, name).await);
    }
    field.wait(10);
    field.finish(&tokens["ana"], carefully).await;
    let bo = field.finish(&tokens["bo"], carefully).await;
    field.finish(&tokens["ed"], blindly).await;
    for name in ["ana", "bo", "ed"] {
        prolific.set(name, "AWAITING REVIEW", field.now);
    }
    let deadline = field.now + SignedDuration::from_hours(21 * 24);

    // Bo returns a finished submission and Cy an unfinished one. Their replacements come at once.
    field.answer(&tokens["cy"], 1, carefully).await;
    for (leaves, comes) in [("bo", "fay"), ("cy", "gus")] {
        prolific.set(leaves, "RETURNED", field.now);
        tokens.insert(comes, prolific.send(&field, comes).await);
    }
    field.finish(&tokens["fay"], hastily).await;
    prolific.set("fay", "AWAITING REVIEW", field.now);
    assert_eq!(field.cases().await, cases(&[("ed", "held_back")]));
    assert_eq!(field.ledger().await.actions[0].deadline, Some(deadline));

    // The first list has the made-up id on it, so Prolific refuses it whole.
    assert!(!prolific.pay_bonuses(&field.bonus_round().await));
    let study = field.study().await;
    bonuses::cancel_round(&field.store, Actor::CommandLine, &study, ("main", 1), field.now).await.unwrap();
    assert_eq!(field.import(&prolific.export()).await.unwrap().set_aside, 1);
    assert_eq!(field.standing_of(&bo).await, (Standing::Returned, 0));
    prolific.approve(&field.list(PaymentList::Approvals).await);
    assert!(prolific.pay_bonuses(&field.bonus_round().await));
    assert_eq!(field.bonus_round().await, "");

    // Di times out and finishes all the same, and Gus never does. Hal replaces one; Ivy hands in without starting.
    field.wait(120);
    prolific.set("di", "TIMED-OUT", field.now);
    prolific.set("gus", "TIMED-OUT", field.now);
    field.finish(&prolific.send(&field, "hal").await, carefully).await;
    field.finish(&tokens["di"], carefully).await;
    prolific.set("hal", "AWAITING REVIEW", field.now);
    prolific.set("ivy", "AWAITING REVIEW", field.now);
    field.import(&prolific.export()).await.unwrap();
    assert_eq!(
        field.cases().await,
        cases(&[
            ("ed", "held_back"),
            ("ivy", "not_done"),
            ("test", "not_in_export"),
            ("bo", "returned"),
            ("di", "timed_out")
        ])
    );

    // The organiser does what the list says. Bo had not meant to withdraw.
    prolific.set("ed", "REJECTED", field.now);
    prolific.set("ivy", "RETURNED", field.now);
    erasing::erase(&field.store, Actor::CommandLine, &study, &id("test"), field.now).await.unwrap();
    field
        .decide(
            &bo,
            ReviewDecision::Include { include: Some(true), reason: "Returned by mistake".to_owned() },
        )
        .await;
    // The pay alone would leave them without the bonus that all others get.
    field.decide(&bo, ReviewDecision::Bonus(Some(2.0))).await;
    assert!(
        field
            .ledger()
            .await
            .actions
            .iter()
            .any(|it| it.case == "unpaid" && it.found.ends_with("due 2.50 GBP."))
    );
    field.decide(&bo, ReviewDecision::Bonus(Some(2.5))).await;
    prolific.approve(&field.list(PaymentList::Approvals).await);
    assert!(prolific.pay_bonuses(&field.bonus_round().await));

    field.wait(22 * 24 * 60);
    prolific.pay_the_unreviewed();
    field.import(&prolific.export()).await.unwrap();
    assert_eq!(
        prolific.paid,
        BTreeMap::from(["ana", "bo", "di", "fay", "hal"].map(|name| (id(name), PAY + BONUS)))
    );
    assert_eq!(field.cases().await, []);
    assert_eq!(
        (field.list(PaymentList::Approvals).await, field.bonus_round().await),
        (String::new(), String::new())
    );
    assert!(field.standing_of(&bo).await.1 > 0);
    let total = field.progress().await.total;
    assert_eq!((total.included, total.excluded, total.returned, total.timed_out), (4, 2, 1, 1));
}

#[tokio::test]
async fn whatever_is_decided_between_rounds_nobody_gets_more_than_the_most_they_were_due() {
    let field = on_prolific(4).await;
    let mut prolific = Prolific::default();
    let mut most = BTreeMap::new();
    for name in ["ana", "bo", "cy", "di"] {
        field.finish(&prolific.send(&field, name).await, carefully).await;
        most.insert(id(name), 0);
    }

    let mut luck = Seeded::new(5, "bonuses");
    for _ in 0..25 {
        let who = most.keys().nth(luck.below(most.len())).unwrap().clone();
        field.decide(&who, ReviewDecision::Bonus(Some(luck.below(300) as f64 / 100.0 + 0.001))).await;
        if luck.chance(0.5) {
            // Two organisers press the button at once.
            for list in join_all([field.bonus_round(), field.bonus_round()]).await {
                prolific.pay_bonuses(&list);
            }
            for payment in field.ledger().await.payments {
                let due = (payment.bonus.unwrap() * 100.0).round() as i64;
                most.entry(payment.id).and_modify(|most| *most = due.max(*most));
            }
        }
    }
    assert_eq!(prolific.paid, most);
}

#[tokio::test]
async fn someone_held_back_is_known_to_be_paid_anyway_once_the_deadline_has_passed() {
    let mut field = on_prolific(1).await;
    let token = field.enter("main", &id("ed")).await.unwrap();
    field.wait(8);
    field.finish(&token, blindly).await;
    assert_eq!(field.progress().await.pay_rate.unwrap().hourly, 15.0);
    field.wait(21 * 24 * 60 - 1);
    assert_eq!(field.cases().await, cases(&[("ed", "held_back")]));
    field.wait(1);
    assert_eq!(field.cases().await, cases(&[("ed", "paid_anyway")]));
}

#[tokio::test]
async fn an_older_export_undoes_no_return_and_leaves_out_nobody_who_came_after_it() {
    let (mut field, mut prolific) = (on_prolific(2).await, Prolific::default());
    let bo = field.finish(&prolific.send(&field, "bo").await, carefully).await;
    prolific.set("bo", "AWAITING REVIEW", field.now);
    let older = prolific.export();
    field
        .decide(&bo, ReviewDecision::Include { include: Some(true), reason: "Before the return".to_owned() })
        .await;
    prolific.set("bo", "RETURNED", field.now);
    let newer = prolific.export();
    field.wait(5);
    field.finish(&prolific.send(&field, "late").await, carefully).await;
    field.wait(5);

    field.import(&newer).await.unwrap();
    field.import(&older).await.unwrap();
    assert_eq!(field.standing_of(&bo).await.0, Standing::Returned);
    assert_eq!(field.list(PaymentList::Approvals).await, id("late") + "\n");

    let other = format!("Participant id,Status\n{},APPROVED\n", id("stranger"));
    assert!(field.import(&other).await.unwrap_err().to_string().contains("export of another study"));
}

#[tokio::test]
async fn erasing_and_purging_reach_the_ids_that_only_the_export_had() {
    let (field, mut prolific) = (on_prolific(2).await, Prolific::default());
    let bo = field.finish(&prolific.send(&field, "bo").await, carefully).await;
    for (name, status) in
        [("bo", "RETURNED"), ("ivy", "AWAITING REVIEW"), ("jo", "APPROVED"), ("kim", "RETURNED")]
    {
        prolific.set(name, status, field.now);
    }
    field.import(&prolific.export()).await.unwrap();
    let study = field.study().await;
    let held = async || {
        let mut db = field.store.read().await.unwrap();
        let cohort = db.cohort_named(study.id, "main").await.unwrap().id;
        Vec::from_iter(db.submissions(cohort).await.unwrap().into_keys())
    };
    assert_eq!(held().await, ["bo", "jo", "ivy"].map(id));

    erasing::erase(&field.store, Actor::CommandLine, &study, &id("ivy"), field.now).await.unwrap();
    assert_eq!(held().await, ["bo", "jo"].map(id));
    field.set_state(StudyState::Closed, UnderWay::MayFinish).await;
    erasing::purge_ids(&field.store, Actor::CommandLine, &study, field.now).await.unwrap();
    assert_eq!(held().await, [""; 0]);
    assert_eq!(field.list(PaymentList::Approvals).await + &field.bonus_round().await, "");
    assert_eq!(field.standing_of(&bo).await.0, Standing::Returned);
}

#[tokio::test]
async fn closing_leaves_time_to_finish_and_lists_whoever_it_cuts_off() {
    let mut field = on_prolific(3).await;
    let gone = field.enter("main", &id("gone")).await.unwrap();
    field.wait(61);
    let (quick, slow) =
        (field.enter("main", &id("quick")).await.unwrap(), field.enter("main", &id("slow")).await.unwrap());

    let grace = field.set_state(StudyState::Closed, UnderWay::MayFinish).await.unwrap();
    assert_eq!((grace.people, grace.until), (2, field.now + SignedDuration::from_hours(1)));
    assert_eq!(field.enter("main", &id("late")).await, Err(EntryRefusal::Closed));
    let purging = erasing::purge_ids(&field.store, Actor::CommandLine, &field.study().await, field.now).await;
    assert!(purging.unwrap_err().to_string().contains("2 participants under way can finish"));

    field.wait(59);
    assert_eq!(field.set_state(StudyState::Closed, UnderWay::MayFinish).await.unwrap().until, grace.until);
    field.finish(&quick, carefully).await;
    field.answer(&slow, 1, carefully).await;
    field.wait(1);
    for token in [gone, slow] {
        assert_eq!(
            answering::open(&field.store, &token).await.unwrap().stage(field.now),
            answering::SittingStage::TooLate
        );
    }
    assert_eq!(field.cases().await, cases(&[("slow", "cut_off")]));
}

#[tokio::test]
async fn nobody_whom_prolific_pays_after_all_is_paid_by_a_bonus_too_without_a_word() {
    let (field, mut prolific) = (on_prolific(3).await, Prolific::default());
    let bo = field.finish(&prolific.send(&field, "bo").await, carefully).await;
    field.answer(&prolific.send(&field, "cy").await, 1, carefully).await;
    field.set_state(StudyState::Closed, UnderWay::AreCutOff).await;
    prolific.set("bo", "RETURNED", field.now);
    prolific.set("cy", "AWAITING REVIEW", field.now);
    field.import(&prolific.export()).await.unwrap();
    assert_eq!(field.cases().await, cases(&[("cy", "not_done"), ("bo", "returned")]));

    field.decide(&bo, ReviewDecision::Bonus(Some(2.5))).await;
    field.bonus_round().await;
    field
        .import(&format!("Submission id,Participant id,Status\nanother,{},AWAITING REVIEW", id("bo")))
        .await
        .unwrap();
    assert_eq!(field.cases().await, cases(&[("cy", "not_done"), ("bo", "paid_twice")]));
    assert_eq!(field.list(PaymentList::Approvals).await, "");
}

#[tokio::test]
async fn neither_erasing_nor_a_new_setting_changes_what_was_paid_or_promised() {
    let mut field = on_prolific(2).await;
    field.finish(&field.enter("main", &id("ana")).await.unwrap(), carefully).await;
    field.bonus_round().await;
    erasing::erase(&field.store, Actor::CommandLine, &field.study().await, &id("ana"), field.now)
        .await
        .unwrap();
    field.finish(&field.enter("main", &id("bo")).await.unwrap(), carefully).await;
    field.bonus_round().await;
    let ledger = field.ledger().await;
    assert_eq!((ledger.rounds[1].round, &*ledger.rounds[0].list, ledger.bonuses_paid()), (2, "", 1.0));

    for (pay, currency, is_allowed) in [(1.5, "GBP", false), (2.0, "USD", false), (2.5, "GBP", true)] {
        let cohort = &mut field.draft.definition.cohorts[0];
        (cohort.pay, cohort.currency) = (Some(pay), Some(currency.to_owned()));
        assert_eq!(
            publishing::publish_unasked(&field.store, &field.draft, field.now).await.is_ok(),
            is_allowed
        );
    }
}

#[tokio::test]
async fn a_rehearsal_holds_back_only_whom_prolific_would_let_one_reject() {
    let mut field = on_prolific(20).await;
    field.draft.definition.instructed_checks = None;
    field.publish().await;
    let (store, actor) = (&field.store, Actor::CommandLine);
    let name =
        simulation::cohort_for(store, actor, &field.study().await, Some("main")).await.unwrap().settings.name;
    simulation::rehearse(store, actor, &field.study().await, &name, 60, &SimulatedCrowd::usual(1), field.now)
        .await
        .unwrap();

    let mut db = store.read().await.unwrap();
    let rehearsal = db.cohort_named(field.study().await.id, &name).await.unwrap();
    let mut finished = db.first_sittings(rehearsal.id).await.unwrap();
    finished.retain(|sitting| sitting.finished_at.is_some());
    assert!(finished.iter().any(|sitting| sitting.failed_checks >= 2));
    assert!(finished.iter().all(|sitting| sitting.is_approved(&rehearsal.settings)));
}
