//! Every measure that was asked, and people's free text.

use tacit_forms::plan::MeasureKind;

use super::{ReportBlock, ReportSection, title_of};
use crate::analysis::Results;
use crate::render::table::{ColumnStyle, ReportTable};

pub const SECTION: ReportSection = ReportSection {
    name: "questions",
    title: "Everything that was asked",
    introduction: "Each measure on the study's forms, and what this report does with it.",
    without_answers: true,
    blocks,
};

fn blocks(results: &Results) -> Vec<ReportBlock> {
    let Some(study) = &results.study else { return Vec::new() };
    let questions = ReportTable::builder("questions", "Measures and their answers", &study.questions)
        .text("Measure", ColumnStyle::Name, |question| question.title.clone())
        .text("Used for", ColumnStyle::Name, |question| match question.kind {
            MeasureKind::Choice => "agreement",
            MeasureKind::Check => "exclusion only",
            MeasureKind::Text => "listed as typed",
            MeasureKind::Triplets => "counted as additions",
            MeasureKind::List => "counted line by line",
            MeasureKind::Opinion => "opinions",
            MeasureKind::Background => "describing participants",
            MeasureKind::Ignored => "nothing",
        })
        .count("Items", |question| question.items)
        .count("Unanswered items", |question| question.unanswered_items)
        .count("Answers", |question| question.answers)
        .note("Answers are those of included participants.");

    let texts = ReportTable::builder("free-text", "Free-text answers", &study.texts)
        .text("Measure", ColumnStyle::Group, |answer| title_of(results, &answer.measure))
        .text("Source", ColumnStyle::Name, |answer| answer.source.clone())
        .text("About", ColumnStyle::Prose, |answer| answer.item.clone())
        .text("Answer", ColumnStyle::Prose, |answer| answer.text.clone())
        .text("Participant", ColumnStyle::Name, |answer| answer.participant.clone())
        .first(10)
        .note("As typed. Screen these for personal details before you share the report.");

    vec![questions.into(), texts.into()]
}
