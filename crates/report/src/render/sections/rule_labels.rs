//! The rules that people labelled.

use tacit_base::text::words::sentence_case;
use tacit_forms::definition::RuleKind;

use super::{ReportBlock, ReportSection};
use crate::analysis::{LabelledRule, MAX_PAIRED, Metric, Results, RuleLabel, RuleLabels};
use crate::render::table::{ColumnStyle, ReportTable};

pub const SECTION: ReportSection = ReportSection {
    name: "rules",
    title: "The rules that people accept",
    introduction: "Each item proposes a rule. The accepted ones make up the rule base that can be exported. In the \
                   sections after this one, the “model” is the rule base that the study was made from.",
    without_answers: false,
    blocks,
};

fn blocks(results: &Results) -> Vec<ReportBlock> {
    let Some(labels) = labels(results) else { return Vec::new() };
    let pairs = ReportTable::builder("labeller-pairs", "Agreement between each two people", &labels.pairs)
        .text("Participants", ColumnStyle::Name, |pair| pair.participants.join(" and "))
        .count("Rules", |pair| pair.shared)
        .count("Differing", |pair| pair.differing)
        .metrics(&[Metric::CohenKappa], |pair| &pair.estimates)
        .note(&format!(
            "Over all kinds of rule. Given for up to {MAX_PAIRED} people; Fleiss' κ below is for any number."
        ));

    let is_overruled =
        |it: &&LabelledRule| it.label == if it.in_source { RuleLabel::No } else { RuleLabel::Yes };
    vec![
        summary(results).into(),
        pairs.into(),
        rules(
            "overruled-rules",
            "Where people agree against the rule base",
            labels.rules.iter().filter(is_overruled),
        ),
        rules("unsure-rules", "Unsure rules", labels.labelled(RuleLabel::Unsure)),
    ]
}

pub fn summary(results: &Results) -> ReportTable {
    let all = labels(results).map_or(&[][..], |labels| &labels.rules);
    let count = |rules: &[LabelledRule], label| rules.iter().filter(|rule| rule.label == label).count();
    ReportTable::builder("rule-labels", "Rules by kind", all.chunk_by(|a, b| a.rule.kind == b.rule.kind))
        .text("Kind", ColumnStyle::Name, |rules| kind(rules[0].rule.kind))
        .count("Proposed", |rules| rules.len())
        .count("Accepted", |rules| count(rules, RuleLabel::Yes))
        .count("Refused", |rules| count(rules, RuleLabel::No))
        .count("Unsure", |rules| count(rules, RuleLabel::Unsure))
        .note(&labels(results).map(|labels| labels.certainty.in_words()).unwrap_or_default())
}

fn rules<'a>(name: &str, title: &str, rules: impl Iterator<Item = &'a LabelledRule>) -> ReportBlock {
    let table = ReportTable::builder(name, title, rules)
        .text("Kind", ColumnStyle::Group, |it| kind(it.rule.kind))
        .text("Given", ColumnStyle::Prose, |it| it.given.clone())
        .text("Proposed", ColumnStyle::Prose, |it| match it.rule.kind {
            RuleKind::Inverse | RuleKind::Compose => format!("It follows that {}.", it.statement),
            _ => format!("It cannot be that {}.", it.statement),
        })
        .count("Yes", |it| it.yes)
        .count("No", |it| it.no)
        .text("Rule base", ColumnStyle::Name, |it| if it.in_source { "yes" } else { "no" })
        .first(15)
        .note("");
    table.into()
}

fn kind(kind: RuleKind) -> String {
    match kind.measure() {
        "conflict" => format!("Conflict: {}", kind.as_str()),
        measure => sentence_case(measure),
    }
}

fn labels(results: &Results) -> Option<&RuleLabels> {
    results.study.as_ref()?.rule_labels.as_ref()
}
