//! Reasons to look at a sitting. No flag excludes anyone or withholds their pay.

use std::collections::HashMap;

use serde::Serialize;
use tacit_base::id::FormId;
use tacit_forms::definition::ExtraSection;
use tacit_forms::form::{Activity, Input, Sheet};
use tacit_store::studies::cohorts::StoredCohort;

use crate::studies::answers::sheets::{AnsweredSitting, Participant};

/// Finishing in less than this share of the form's estimate is flagged.
const FAST_SHARE: f64 = 0.3;
/// Fewer rows than this can well share one answer.
const STRAIGHT_LINE_ROWS: usize = 8;
/// Anyone may be called away once or twice during a form.
const OFTEN_AWAY: u16 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum QualityFlag {
    Fast,
    StraightLining,
    Pasted,
    Copied,
    LeftTab,
}

/// How long each form should take with each choice of extras. Working that out reads its whole text.
#[derive(Default)]
pub(super) struct DurationEstimates(HashMap<(FormId, Vec<ExtraSection>), f64>);

/// One of an expert's many forms may well be quick or uniform, so at least half must be.
pub(super) fn flags(
    cohort: &StoredCohort,
    participant: &Participant,
    estimates: &mut DurationEstimates,
) -> Vec<QualityFlag> {
    let sittings = || participant.sittings(cohort);
    let is_fast = |answered: &AnsweredSitting<'_>| {
        let estimate = estimates.seconds(answered);
        answered.sitting.seconds_on_form().is_some_and(|seconds| seconds < FAST_SHARE * estimate)
    };
    let half = sittings().count().div_ceil(2);
    let raised = [
        (QualityFlag::Fast, sittings().filter(is_fast).count() >= half),
        (QualityFlag::StraightLining, sittings().filter(straight_lined).count() >= half),
    ];
    let raised = raised.into_iter().filter_map(|(flag, raised)| raised.then_some(flag));
    raised.chain(signs_of_help(cohort, participant)).collect()
}

/// The flags that someone who asks a model would raise. Many honest people raise them too.
pub(crate) fn signs_of_help(cohort: &StoredCohort, participant: &Participant) -> Vec<QualityFlag> {
    let sheets = || participant.sittings(cohort).map(|answered| answered.sheet);
    let half = sheets().count().div_ceil(2);
    let raised = [
        (QualityFlag::Pasted, sheets().any(Sheet::has_pasted_text)),
        (QualityFlag::Copied, sheets().any(|sheet| sheet.activity().copied > 0)),
        (
            QualityFlag::LeftTab,
            sheets().filter(|sheet| sheet.activity().left_tab >= OFTEN_AWAY).count() >= half,
        ),
    ];
    raised.into_iter().filter_map(|(flag, raised)| raised.then_some(flag)).collect()
}

/// On all their forms. `None` unless their consent let it be counted.
pub(crate) fn activity(cohort: &StoredCohort, participant: &Participant) -> Option<Activity> {
    // Made-up and imported answers come with no consent, and from no browser.
    let has_consented = !participant.whole.consent_version.is_empty();
    let is_counted = participant.sittings(cohort).any(|it| it.form.form.presentation.counts_activity);
    (has_consented && is_counted).then(|| participant.sittings(cohort).map(|it| it.sheet.activity()).sum())
}

/// Whether every row of every grid in some section got the same answer.
fn straight_lined(answered: &AnsweredSitting<'_>) -> bool {
    let form = &answered.form.form;
    let route = answered.route();
    (0..form.sections.len()).any(|section| {
        let blocks = form.pages.iter().filter(|page| page.section == section).flat_map(|page| &page.blocks);
        let rows = blocks.filter(|block| matches!(block.input, Input::Choice { .. })).flat_map(|block| {
            block.questions.iter().filter(|it| it.row.is_some() || block.criterion_of.is_some())
        });
        let answers: Vec<&str> = rows.filter_map(|question| route.given(&question.id)).collect();
        answers.len() >= STRAIGHT_LINE_ROWS && answers.iter().all(|answer| *answer == answers[0])
    })
}

impl DurationEstimates {
    fn seconds(&mut self, AnsweredSitting { sitting, form, .. }: &AnsweredSitting<'_>) -> f64 {
        let estimate = self.0.entry((sitting.form, sitting.extras.clone()));
        *estimate.or_insert_with(|| form.form.estimated_seconds(&sitting.extras))
    }
}

impl QualityFlag {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Fast => "fast",
            Self::StraightLining => "straight-lining",
            Self::Pasted => "pasted text",
            Self::Copied => "copied text",
            Self::LeftTab => "left the tab",
        }
    }
}
