//! Every measure that was asked, and people's free text.

use tacit_forms::plan::Kind;

use super::{Block, Section, title_of};
use crate::analysis::Results;
use crate::render::table::{Role, Table};

pub const SECTION: Section = Section {
    name: "questions",
    title: "Everything that was asked",
    introduction: "Each measure on the study's forms, and what this report does with it.",
    without_answers: true,
    blocks,
};

fn blocks(results: &Results) -> Vec<Block> {
    let Some(study) = &results.study else { return Vec::new() };
    let questions = Table::of("questions", "Measures and their answers", &study.questions)
        .text("Measure", Role::Name, |question| question.title.clone())
        .text("Used for", Role::Name, |question| match question.kind {
            Kind::Choice => "agreement",
            Kind::Check => "exclusion only",
            Kind::Text => "listed as typed",
            Kind::Triplets => "counted as additions",
            Kind::List => "counted line by line",
            Kind::Opinion => "opinions",
            Kind::Background => "describing participants",
            Kind::Ignored => "nothing",
        })
        .count("Items", |question| question.items)
        .count("Unanswered items", |question| question.unanswered_items)
        .count("Answers", |question| question.answers)
        .note("Answers are those of included participants.");
    let texts = Table::of("free-text", "Free-text answers", &study.texts)
        .text("Measure", Role::Group, |answer| title_of(results, &answer.measure))
        .text("Source", Role::Name, |answer| answer.source.clone())
        .text("About", Role::Prose, |answer| answer.item.clone())
        .text("Answer", Role::Prose, |answer| answer.text.clone())
        .text("Participant", Role::Name, |answer| answer.participant.clone())
        .first(10)
        .note("As typed. Screen these for personal details before you share the report.");
    vec![questions.into(), texts.into()]
}
