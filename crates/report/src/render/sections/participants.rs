//! Who took part, and who was left out.

use tacit_base::text::words::counted;
use tacit_forms::definition::CohortKind;
use tacit_forms::observations::Standing;
use tacit_stats::share;

use super::{ReportBlock, ReportSection, title_of};
use crate::analysis::{CohortCounts, Metric, NumberFormat, Results, StudyResults};
use crate::render::table::{ColumnStyle, ReportCell, ReportTable};

pub const SECTION: ReportSection = ReportSection {
    name: "participants",
    title: "Participants",
    introduction: "Only included participants enter an agreement figure. Everyone's answers stay in the export.",
    without_answers: true,
    blocks,
};

const FLAGS: &str = "Flagged people pasted, copied or often left the tab, and stay included. The cell is empty for a \
                     cohort in which nobody pasted and nothing else was counted.";

fn blocks(results: &Results) -> Vec<ReportBlock> {
    let Some(study) = &results.study else { return Vec::new() };
    let has_returned = study.participants.total(|c| c.returned) > 0;
    let cohorts =
        ReportTable::builder("participants", "From start to inclusion", &study.participants.cohorts)
            .text("Cohort", ColumnStyle::Name, |c| match c.kind {
                CohortKind::Simulated if c.cohort != "simulated" => format!("{} (simulated)", c.cohort),
                _ => c.cohort.clone(),
            })
            .count("Started", |c| c.started)
            .count("Unfinished", |c| c.unfinished)
            .count("Withdrawn", |c| c.withdrawn)
            .column("Returned", ColumnStyle::Number, |c| {
                ReportCell::count(has_returned.then_some(c.returned))
            })
            .count("Failed checks", |c| c.failed_checks)
            .count("Excluded by organiser", |c| c.excluded_by_organiser)
            .count("Included", |c| c.included)
            .count("Straight-liners included", |c| c.straight_liners)
            .column("Flagged included", ColumnStyle::Number, |c| flagged(c))
            .metrics(if results.has_ratings() { &[Metric::MedianMinutes] } else { &[] }, |c| &c.estimates)
            .note(if study.flags_in_words().is_some() { FLAGS } else { "" });

    let background = ReportTable::builder(
        "background",
        "Included participants' answers about themselves",
        &study.participants.background,
    )
    .text("Question", ColumnStyle::Group, |row| title_of(results, &row.measure))
    .text("Cohort", ColumnStyle::Group, |row| row.cohort.clone())
    .text("Answer", ColumnStyle::Name, |row| row.answer.replace('_', " "))
    .count("People", |row| row.count)
    .column("Share", ColumnStyle::Number, |row| {
        ReportCell::number(share(row.count, row.answered), NumberFormat::Percent)
    })
    .note("Shares are of those who answered the question.");

    vec![cohorts.into(), background.into(), exceptions(study).into(), checks(study).into()]
}

/// A 0 would be read as "nobody did it" where nobody looked.
fn flagged(cohort: &CohortCounts) -> ReportCell {
    ReportCell::count((cohort.activity_counted > 0 || cohort.flagged > 0).then_some(cohort.flagged))
}

fn exceptions(study: &StudyResults) -> ReportTable {
    let mut exceptions: Vec<_> = study.participants.exceptions.iter().collect();
    exceptions.sort_by_key(|exception| !exception.standing.has_finished());
    ReportTable::builder("exclusions", "Who was left out or overruled, and why", exceptions)
        .text("Participant", ColumnStyle::Name, |exception| exception.participant.clone())
        .text("Cohort", ColumnStyle::Name, |exception| exception.cohort.clone())
        .text("Reason", ColumnStyle::Prose, |exception| match &exception.standing {
            Standing::Included => "Included".to_owned(),
            Standing::IncludedByOrganiser { reason } => format!("Included by the organiser: {reason}"),
            Standing::Unfinished => "Did not finish".to_owned(),
            Standing::FailedChecks => {
                format!("Failed {}", counted(exception.failed_checks as usize, "attention check"))
            }
            Standing::ExcludedByOrganiser { reason } => format!("Excluded by the organiser: {reason}"),
            Standing::Withdrawn => "Withdrew".to_owned(),
            Standing::Returned => "Returned the submission".to_owned(),
        })
        .first(15)
        .note("")
}

fn checks(study: &StudyResults) -> ReportTable {
    ReportTable::builder("checks", "The attention checks that most people failed", study.checks.iter().filter(|check| check.answered > 0))
        .text("Check", ColumnStyle::Prose, |check| check.text.clone())
        .text("Source", ColumnStyle::Name, |check| check.source.clone())
        .count("Answered", |check| check.answered)
        .count("Failed", |check| check.failed)
        .column("Failure rate", ColumnStyle::Number, |check| ReportCell::number(share(check.failed, check.answered), NumberFormat::Percent))
        .first(5)
        .note("Over everyone who answered. A check that fails far more people than the others may not be plainly false.")
}
