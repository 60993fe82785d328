//! What a form's questions mean. Participants never see this.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tacit_items::extraction::{Context, StatementId};

use super::{AnswerState, NumberRange, Route};
use crate::definition::Provenance;

/// The measure of every attention check.
pub const ATTENTION: &str = "attention";
/// Ends the name of a measure where it is asked about a check, only so that the check looks like any other item.
pub const ON_CHECKS: &str = "_on_checks";
/// Likewise where it is asked for practice.
pub const IN_PRACTICE: &str = "_in_practice";

/// By question id, the right answers that a later version gave a form's checks. `None` withdraws a check.
pub type CorrectedChecks = BTreeMap<String, Option<String>>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FormKey {
    pub source: Provenance,
    pub contexts: Vec<Context>,
    /// The answer codes of each closed measure. One that takes numbers has none.
    pub scales: BTreeMap<String, Vec<String>>,
    /// By question id.
    pub subjects: BTreeMap<String, QuestionSubject>,
}

/// What one question is about.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct QuestionSubject {
    pub measure: String,
    pub item: String,
    /// An index into [`FormKey::contexts`]; `None` for a question that is about no source's item.
    pub context: Option<usize>,
    pub statements: Vec<StatementId>,
    pub text: String,
    /// The model's answer, or an attention check's right one.
    pub expected: Option<String>,
    /// What else the source knows of the item, such as its `origin`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tags: BTreeMap<String, String>,
}

/// An answer together with what it is about.
#[derive(Clone, Copy, Debug)]
pub struct KeyedAnswer<'a> {
    pub page: usize,
    pub question: &'a str,
    pub subject: &'a QuestionSubject,
    pub answer: AnswerState<'a>,
}

impl FormKey {
    /// Every question on `route`, in the form's order.
    pub fn read<'a>(&'a self, route: &'a Route<'a>) -> impl Iterator<Item = KeyedAnswer<'a>> {
        let reading = |(page, question, answer)| {
            Some(KeyedAnswer { page, question, subject: self.subjects.get(question)?, answer })
        };
        route.answers().filter_map(reading)
    }

    /// The ids of the attention checks that were answered wrongly, in the form's order.
    pub fn failed_checks(&self, route: &Route<'_>, corrected: &CorrectedChecks) -> Vec<String> {
        let is_failed = |&(question, check): &(&String, &QuestionSubject)| {
            let right = corrected.get(question).unwrap_or(&check.expected).as_deref();
            route.given(question).zip(right).is_some_and(|(given, right)| !passes_check(given, right))
        };
        let checks = self.subjects.iter().filter(|(_, subject)| subject.is_check());
        let mut failed: Vec<String> =
            checks.filter(is_failed).map(|(question, _)| question.clone()).collect();
        failed.sort_by_key(|question| route.position(question));
        failed
    }

    pub(crate) fn source_of(&self, subject: &QuestionSubject) -> &str {
        if subject.context.is_some() { &self.source.name } else { "" }
    }

    pub fn context_of(&self, subject: &QuestionSubject) -> Option<&Context> {
        self.contexts.get(subject.context?)
    }

    pub fn is_free_text(&self, subject: &QuestionSubject) -> bool {
        !self.scales.contains_key(&subject.measure)
    }
}

/// Whether `given` is a check's `right` answer, or lies within it where that is a range of numbers.
pub fn passes_check(given: &str, right: &str) -> bool {
    let within = NumberRange::bounds(right).zip(given.parse::<f64>().ok());
    given == right || within.is_some_and(|((low, high), number)| (low..=high).contains(&number))
}

impl QuestionSubject {
    pub fn is_check(&self) -> bool {
        self.measure == ATTENTION
    }

    /// Whether it is a check, or asked about a check's text.
    pub fn is_on_check(&self) -> bool {
        self.is_check() || self.measure.ends_with(ON_CHECKS)
    }
}
