//! Who took part, and who was left out.

use tacit_base::text::words::counted;
use tacit_forms::observations::{CohortKind, Standing};
use tacit_stats::share;

use super::{Block, Section, title_of};
use crate::analysis::{Format, Metric, Results, StudyResults};
use crate::render::table::{Cell, Role, Table};

pub const SECTION: Section = Section {
    name: "participants",
    title: "Participants",
    introduction: "Only included participants enter an agreement figure. Everyone's answers stay in the export.",
    without_answers: true,
    blocks,
};

fn blocks(results: &Results) -> Vec<Block> {
    let Some(study) = &results.study else { return Vec::new() };
    let cohorts = Table::of("participants", "From start to inclusion", &study.participants.cohorts)
        .text("Cohort", Role::Name, |c| match c.kind {
            CohortKind::Simulated if c.cohort != "simulated" => format!("{} (simulated)", c.cohort),
            _ => c.cohort.clone(),
        })
        .count("Started", |c| c.started)
        .count("Unfinished", |c| c.unfinished)
        .count("Withdrawn", |c| c.withdrawn)
        .count("Failed checks", |c| c.failed_checks)
        .count("Excluded by organiser", |c| c.excluded_by_organiser)
        .count("Included", |c| c.included)
        .count("Straight-liners included", |c| c.straight_liners)
        .metrics(if results.has_ratings() { &[Metric::MedianMinutes] } else { &[] }, |c| &c.estimates)
        .note("");
    let background = Table::of(
        "background",
        "Included participants' answers about themselves",
        &study.participants.background,
    )
    .text("Question", Role::Group, |row| title_of(results, &row.measure))
    .text("Cohort", Role::Group, |row| row.cohort.clone())
    .text("Answer", Role::Name, |row| row.answer.replace('_', " "))
    .count("People", |row| row.count)
    .column("Share", Role::Number, |row| Cell::number(share(row.count, row.answered), Format::Percent))
    .note("Shares are of those who answered the question.");
    vec![cohorts.into(), background.into(), exceptions(study).into(), checks(study).into()]
}

fn exceptions(study: &StudyResults) -> Table {
    let mut exceptions: Vec<_> = study.participants.exceptions.iter().collect();
    exceptions.sort_by_key(|exception| !exception.standing.has_finished());
    Table::of("exclusions", "Who was left out or overruled, and why", exceptions)
        .text("Participant", Role::Name, |exception| exception.participant.clone())
        .text("Cohort", Role::Name, |exception| exception.cohort.clone())
        .text("Reason", Role::Prose, |exception| match &exception.standing {
            Standing::Included => "Included".to_owned(),
            Standing::IncludedByOrganiser { reason } => format!("Included by the organiser: {reason}"),
            Standing::Unfinished => "Did not finish".to_owned(),
            Standing::FailedChecks => {
                format!("Failed {}", counted(exception.failed_checks as usize, "attention check"))
            }
            Standing::ExcludedByOrganiser { reason } => format!("Excluded by the organiser: {reason}"),
            Standing::Withdrawn => "Withdrew".to_owned(),
        })
        .first(15)
        .note("")
}

fn checks(study: &StudyResults) -> Table {
    Table::of("checks", "The attention checks that most people failed", study.checks.iter().filter(|check| check.answered > 0))
        .text("Check", Role::Prose, |check| check.text.clone())
        .text("Source", Role::Name, |check| check.source.clone())
        .count("Answered", |check| check.answered)
        .count("Failed", |check| check.failed)
        .column("Failure rate", Role::Number, |check| Cell::number(share(check.failed, check.answered), Format::Percent))
        .first(5)
        .note("Over everyone who answered. A check that fails far more people than the others may not be plainly false.")
}
