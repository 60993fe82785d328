//! The results without flagged people, and the share of copied votes that would overturn them.

use tacit_base::text::words::sentence_case;
use tacit_forms::definition::CohortKind;
use tacit_stats::Undefined;

use super::{ReportBlock, ReportSection, title_of};
use crate::analysis::model_votes::{FigureSubject, Finding, MOST_PERCENT, Tipping, TippingOutcome};
use crate::analysis::{NumberFormat, Results, StudyResults};
use crate::render::table::{ColumnStyle, ReportCell, ReportTable};

pub const SECTION: ReportSection = ReportSection {
    name: "model_votes",
    title: "What if people used a model?",
    introduction: "Someone who lets a model answer for them makes that model look better. The report cannot tell who did, \
                   so it shows how much it would matter.",
    without_answers: false,
    blocks,
};

const NOTHING_COUNTED: &str = "Nobody's copying or leaving the tab was counted, which needs a consent text that says so. \
                               That nobody is flagged therefore tells nothing about what people did.";
const LIMITS_OF_FLAGS: &str = "Many honest people copy text or switch tabs, and nobody knows how many of those who use a model are flagged.";
const ROWS_SHOWN: usize = 24;

fn blocks(results: &Results) -> Vec<ReportBlock> {
    let Some(study) = &results.study else { return Vec::new() };
    if study.participants.cohorts.iter().any(|cohort| cohort.kind == CohortKind::Model) {
        return Vec::new();
    }
    let flags =
        study.flags_in_words().map_or(NOTHING_COUNTED.to_owned(), |it| format!("{it} {LIMITS_OF_FLAGS}"));
    vec![ReportBlock::Remark(flags), without_flagged(results, study).into(), tipping(results, study).into()]
}

fn without_flagged(results: &Results, study: &StudyResults) -> ReportTable {
    ReportTable::builder("without-flagged", "With and without flagged people", &study.without_flagged.figures)
        .text("Measure", ColumnStyle::Group, |row| title_of(results, &row.measure))
        .text("Figure", ColumnStyle::Group, |row| row.title.clone())
        .text("Of", ColumnStyle::Name, |row| match row.subject {
            FigureSubject::Table => "The whole table".to_owned(),
            FigureSubject::Model | FigureSubject::System => row.name.clone(),
        })
        .column("As reported", ColumnStyle::Number, |row| ReportCell::Number {
            value: Ok(row.reported),
            interval: row.reported_interval,
            format: row.format,
        })
        .column("Without flagged", ColumnStyle::Number, |row| {
            ReportCell::number(row.without_flagged.ok_or(Undefined::NoData), row.format)
        })
        .first(ROWS_SHOWN)
        .note("With fewer votes an item, agreement tends to be a little lower whoever is left out.")
}

fn tipping(results: &Results, study: &StudyResults) -> ReportTable {
    let mut note = format!(
        "Suppose that a share of the votes are copies of this very model's answers, and take them out. The table gives \
         the least whole percent, up to {MOST_PERCENT}%, at which the finding goes, and at which its margin is 0. Copies of \
         another model would flatter this one less. A margin is in points of agreement, or in rank correlation."
    );
    let is_tested = |measure: &str, model: &str| {
        study.tipping.iter().any(|it| it.measure == measure && it.source == model)
    };
    if results
        .comparisons()
        .any(|(it, model)| model.compared_clusters > 0 && !is_tested(&it.measure().name, &model.model))
    {
        note += " Left out are models behind the leading ones, and those with no such finding to test.";
    }
    if results.sample.is_some() {
        note += " No share is worked out for the estimate of the whole table.";
    }

    ReportTable::builder(
        "tipping-shares",
        "The share of copied votes that would overturn a finding",
        &study.tipping,
    )
    .text("Measure", ColumnStyle::Group, |row| title_of(results, &row.measure))
    .text("Model", ColumnStyle::Group, |row| row.source.clone())
    .text("Finding", ColumnStyle::Prose, |row| finding(row))
    .column("Margin", ColumnStyle::Number, |row| {
        ReportCell::number(Ok(row.margin), row.reading.difference().format())
    })
    .column("Tipping share", ColumnStyle::Number, |row| {
        ReportCell::optional(row.share, NumberFormat::Percent)
    })
    .column("Share to zero", ColumnStyle::Number, |row| {
        ReportCell::optional(row.share_to_zero, NumberFormat::Percent)
    })
    .text("Remark", ColumnStyle::Prose, |row| remark(row))
    .first(ROWS_SHOWN)
    .note(&note)
}

/// A model's name keeps its spelling.
fn finding(row: &Tipping) -> String {
    let words = row.finding_in_words();
    let (verb, rest) = words.split_once(' ').unwrap_or((&words, ""));
    format!("{} {rest}", sentence_case(verb))
}

fn remark(row: &Tipping) -> String {
    let is_level = row.finding == Finding::NotBelowCeiling;
    match row.outcome {
        TippingOutcome::Tips if row.share_to_zero.is_none() && !is_level => {
            format!("To zero: over {MOST_PERCENT}%")
        }
        TippingOutcome::Tips => String::new(),
        TippingOutcome::HoldsToLimit => format!("Over {MOST_PERCENT}%"),
        TippingOutcome::NotFound if is_level => "It is below, which copies cannot have caused".to_owned(),
        TippingOutcome::NotFound => "Not shown by the data, so nothing to overturn".to_owned(),
        TippingOutcome::NoInterval => "Not worked out: there is no interval".to_owned(),
        TippingOutcome::OwnScale => "Not worked out: the model has a scale of its own".to_owned(),
        TippingOutcome::Review => {
            "Not worked out: people rate the model's decision, and have no answer to copy".to_owned()
        }
    }
}
