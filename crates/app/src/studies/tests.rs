//! Fieldwork with a clock of the test's own. `tests/suite/` covers the pages and commands.

mod adaptive;
mod census;
mod crowds;
mod paying;
mod permissions;
mod places;
mod relation_forms;
mod rule_forms;
mod services;
mod standing;

use crate::studies::design::drafting;
use crate::studies::fieldwork::answering;
use crate::studies::fieldwork::dashboard;
use crate::studies::fieldwork::entry;
use crate::studies::fieldwork::recruitment;
use crate::studies::participants::review;
use crate::studies::versions::publishing;
use jiff::{SignedDuration, Timestamp};
use tacit_base::secret;
use tacit_forms::definition::{Cohort, Draft, StudyState};
use tacit_forms::form::{Answers, Input, PostedPage, QuestionSubject, SubmitOutcome};
use tacit_harness::test_database::TestDatabase;
use tacit_store::Store;
use tacit_store::studies::Study;

use super::fieldwork::admission::EntryRefusal;
use super::fieldwork::closing::{self, Grace, UnderWay};
use super::fieldwork::dashboard::CohortProgress;
use super::fieldwork::payments::lists::PaymentList;
use super::fieldwork::payments::{self, Ledger};
use super::*;
use crate::accounts::Actor;
use crate::{assets, pipelines};

/// One grid for each context and then a comment, so that a sitting is a few pages.
const SHORT_FORM: &str = r#"format = 1
language = "en"
scale.truth = [{ code = "factual", label = "F" }, { code = "deducible", label = "D" }, { code = "wrong", label = "W" }]
[[section]]
id = "classification"
title = "Labels"
repeat = "context"
items = "judged"
block = [{ input = "choice", measure = "classification", scale = "truth", rows = "triplet", checks = true, prompt = "?" }]
[[section]]
id = "last"
title = "Last"
block = [{ input = "text", measure = "comment", optional = true, prompt = "?" }]
"#;

/// A published study of five forms with two contexts each.
struct StudyFixture {
    store: Store,
    draft: Draft,
    now: Timestamp,
    _scratch: TestDatabase,
}

/// The model's answer, which is also the right one for a check.
fn carefully(subject: &QuestionSubject) -> String {
    subject.expected.clone().unwrap_or_default()
}

fn carelessly(_: &QuestionSubject) -> String {
    "factual".to_owned()
}

impl StudyFixture {
    async fn new(cohorts: Vec<Cohort>) -> Self {
        let (store, _scratch) = Store::for_test().await;
        let example = assets::EXAMPLES.text("example-a.json").unwrap();
        pipelines::import(&store, pipelines::read_run("example", example.as_bytes()).unwrap()).await.unwrap();
        let mut draft = drafting::starter(&store, "field", &["example-a".to_owned()], None).await.unwrap();
        (draft.definition.cohorts, draft.definition.contexts_per_form) = (cohorts, 2);
        draft.template = Some(SHORT_FORM.to_owned());
        let field = Self { store, draft, now: "2027-03-01T12:00:00Z".parse().unwrap(), _scratch };
        field.publish().await;
        field
    }

    async fn publish(&self) -> publishing::PublishResult {
        publishing::publish_unasked(&self.store, &self.draft, self.now).await.unwrap()
    }

    fn wait(&mut self, minutes: i64) {
        self.now += SignedDuration::from_mins(minutes);
    }

    async fn study(&self) -> Study {
        self.store.read().await.unwrap().study("field").await.unwrap()
    }

    async fn entry_point(&self, cohort: &str) -> entry::EntryPoint {
        let study = self.study().await.id;
        let link = self.store.read().await.unwrap().cohort_named(study, cohort).await.unwrap().link;
        entry::find_entry_point(&self.store, &link).await.unwrap()
    }

    /// Gives the sitting's token. `id` is ignored in an open cohort.
    async fn enter(&self, cohort: &str, id: &str) -> Result<String, EntryRefusal> {
        let entry_point = self.entry_point(cohort).await;
        let recruit = recruitment::recruit(entry_point.cohort.settings.entry, id, None);
        entry::enter(&self.store, &entry_point, recruit.as_ref(), &secret::token().unwrap(), self.now)
            .await
            .unwrap()
    }

    /// Answers up to `pages` more pages, and gives the participant's pseudonym.
    async fn answer(&self, token: &str, pages: usize, answer: impl Fn(&QuestionSubject) -> String) -> String {
        let mut loaded = answering::open(&self.store, token).await.unwrap();
        for _ in 0..pages {
            let Some(page) = loaded.route().frontier() else { break };
            let blocks = loaded.route().blocks(page);
            let questions = blocks.iter().flat_map(|block| &block.questions);
            let fields: Answers = questions
                .map(|question| (question.id.clone(), answer(&loaded.form.key.subjects[&question.id])))
                .collect();
            let pasted = blocks.iter().any(|block| block.input == Input::Text)
                && fields.values().any(|text| text.contains("pasted"));
            let submitted;
            (loaded, submitted) = answering::submit(
                &self.store,
                token,
                &PostedPage { page, revision: 0, fields, pasted, ..PostedPage::default() },
                self.now,
            )
            .await
            .unwrap();
            assert_eq!(submitted, SubmitOutcome::Saved);
        }
        loaded.sitting.pseudonym
    }

    async fn finish(&self, token: &str, answer: impl Fn(&QuestionSubject) -> String) -> String {
        self.answer(token, usize::MAX, answer).await
    }

    /// Of the first cohort.
    async fn progress(&self) -> CohortProgress {
        dashboard::progress(&self.store, &self.study().await, self.now).await.unwrap().remove(0)
    }

    async fn set_state(&self, state: StudyState, under_way: UnderWay) -> Option<Grace> {
        closing::set_state(&self.store, Actor::CommandLine, "field", (state, under_way), self.now)
            .await
            .unwrap()
    }

    /// Of the cohort `main`.
    async fn ledger(&self) -> Ledger {
        let study = self.study().await;
        payments::download(&self.store, Actor::CommandLine, &study, "main", PaymentList::All, self.now)
            .await
            .unwrap()
    }

    async fn list(&self, list: PaymentList) -> String {
        String::from_utf8(list.write(&self.ledger().await).unwrap()).unwrap()
    }

    async fn decide(&self, pseudonym: &str, decision: review::ReviewDecision) {
        let study = self.study().await;
        review::decide(&self.store, Actor::CommandLine, &study, pseudonym, vec![decision], self.now)
            .await
            .unwrap();
    }
}
