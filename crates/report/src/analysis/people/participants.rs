//! Who took part, who was left out, and why.

use serde::Serialize;
use tacit_forms::definition::{AdaptiveSettings, CohortKind, PanelSettings};
use tacit_forms::observations::{Observations, Rater, Recruitment, Standing};
use tacit_forms::plan::MeasureKind;
use tacit_stats::median;

use crate::analysis::questions::MeasureData;
use crate::analysis::{Estimates, Metric};

#[derive(Clone, Debug, Serialize)]
pub struct Participants {
    pub cohorts: Vec<CohortCounts>,
    /// Everyone whose answers do not count, or count only by the organiser's decision.
    pub exceptions: Vec<ParticipantException>,
    /// Included participants' answers about themselves.
    pub background: Vec<BackgroundAnswer>,
}

#[derive(Clone, Debug, Serialize)]
pub struct CohortCounts {
    pub cohort: String,
    pub kind: CohortKind,
    pub exclude_after: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adaptive: Option<AdaptiveSettings>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub panel: Option<PanelSettings>,
    pub recruitment: Recruitment,
    pub started: usize,
    pub unfinished: usize,
    pub withdrawn: usize,
    /// They gave their place back to the recruitment service.
    pub returned: usize,
    pub failed_checks: usize,
    pub excluded_by_organiser: usize,
    pub included: usize,
    /// Among the included.
    pub straight_liners: usize,
    /// Among the included: they pasted, copied or often left the tab.
    pub flagged: usize,
    /// Among the included: their copying and leaving the tab were counted.
    pub activity_counted: usize,
    #[serde(flatten)]
    pub estimates: Estimates,
}

#[derive(Clone, Debug, Serialize)]
pub struct ParticipantException {
    pub participant: String,
    pub cohort: String,
    #[serde(flatten)]
    pub standing: Standing,
    pub failed_checks: u32,
}

#[derive(Clone, Debug, Serialize)]
pub struct BackgroundAnswer {
    pub cohort: String,
    pub measure: String,
    pub answer: String,
    pub count: usize,
    /// Those in the cohort who answered this question.
    pub answered: usize,
}

impl Participants {
    pub fn compute(
        observations: &Observations,
        measure_data: &[MeasureData],
        straight_liners: &[bool],
    ) -> Self {
        let unusual = observations.raters.iter().filter(|rater| rater.standing != Standing::Included);
        let exceptions = unusual.map(|rater| ParticipantException {
            participant: rater.pseudonym.clone(),
            cohort: observations.cohorts[rater.cohort].name.clone(),
            standing: rater.standing.clone(),
            failed_checks: rater.failed_checks,
        });

        let cohorts = 0..observations.cohorts.len();
        let questions = MeasureData::of_kind(measure_data, MeasureKind::Background);
        Self {
            cohorts: cohorts.clone().map(|cohort| count(observations, cohort, straight_liners)).collect(),
            exceptions: exceptions.collect(),
            background: questions
                .flat_map(|q| cohorts.clone().flat_map(|c| background(observations, q, c)))
                .collect(),
        }
    }

    /// The sum of one count over the cohorts.
    pub fn total(&self, count: impl Fn(&CohortCounts) -> usize) -> usize {
        self.cohorts.iter().map(count).sum()
    }
}

fn count(observations: &Observations, cohort: usize, straight_liners: &[bool]) -> CohortCounts {
    let members: Vec<(&Rater, &bool)> =
        observations.raters.iter().zip(straight_liners).filter(|(rater, _)| rater.cohort == cohort).collect();
    let with =
        |test: fn(&Standing) -> bool| members.iter().filter(|(rater, _)| test(&rater.standing)).count();
    let included = || members.iter().filter(|(rater, _)| rater.standing.is_included());

    let mut estimates = Estimates::default();
    estimates
        .set(Metric::MedianMinutes, median(included().filter_map(|(rater, _)| Some(rater.seconds? / 60.0))));
    let cohort = &observations.cohorts[cohort];
    CohortCounts {
        cohort: cohort.name.clone(),
        kind: cohort.kind,
        exclude_after: cohort.exclude_after,
        adaptive: cohort.adaptive,
        panel: cohort.panel,
        recruitment: cohort.recruitment.clone(),
        started: members.len(),
        unfinished: with(|standing| *standing == Standing::Unfinished),
        withdrawn: with(|standing| *standing == Standing::Withdrawn),
        returned: with(|standing| *standing == Standing::Returned),
        failed_checks: with(|standing| *standing == Standing::FailedChecks),
        excluded_by_organiser: with(|standing| matches!(standing, Standing::ExcludedByOrganiser { .. })),
        included: included().count(),
        straight_liners: included().filter(|(_, is_straight_liner)| **is_straight_liner).count(),
        flagged: included().filter(|(rater, _)| rater.is_flagged).count(),
        activity_counted: included().filter(|(rater, _)| rater.is_activity_counted).count(),
        estimates,
    }
}

fn background(
    observations: &Observations,
    measure_data: &MeasureData,
    cohort: usize,
) -> Vec<BackgroundAnswer> {
    let in_cohort =
        measure_data.counted(observations).filter(|r| observations.raters[r.rater as usize].cohort == cohort);
    let answers: Vec<&str> = in_cohort.map(|rating| &*rating.value).collect();
    let rows = measure_data.scale.codes.iter().map(|code| BackgroundAnswer {
        cohort: observations.cohorts[cohort].name.clone(),
        measure: measure_data.scale.measure.name.clone(),
        answer: code.clone(),
        count: answers.iter().filter(|answer| *answer == code).count(),
        answered: answers.len(),
    });
    rows.filter(|row| row.answered > 0).collect()
}
