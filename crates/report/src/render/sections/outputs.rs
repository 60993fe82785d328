//! What the models extracted, and what people added.

use tacit_base::text::words::sentence_case;

use super::{ReportBlock, ReportSection, figure, n};
use crate::analysis::{Metric, OutputSummary, Results, StudyResults};
use crate::plot::{Bar, Bars, RowLabel};
use crate::render::table::{ColumnStyle, ReportTable};

pub const SECTION: ReportSection = ReportSection {
    name: "outputs",
    title: "What the models extracted",
    introduction: "Agreement covers only what a model produced. What people add shows what it missed.",
    without_answers: true,
    blocks,
};

fn blocks(results: &Results) -> Vec<ReportBlock> {
    use Metric::{AdditionsDiscarded, AdditionsMedian, DiscardedMedian, RemovalRate, TripletsMedian};
    let Some(study) = &results.study else { return Vec::new() };
    let metrics = [TripletsMedian, DiscardedMedian, AdditionsMedian, AdditionsDiscarded, RemovalRate];
    let divided = study.outputs.iter().any(|output| output.group.is_some());
    let whole = if divided { "all" } else { "" };

    let summary = ReportTable::builder("outputs", "Triplets per context", &study.outputs)
        .text("Source", ColumnStyle::Group, |output| output.source.clone())
        .text("Group", ColumnStyle::Name, |output| group(output).unwrap_or_else(|| whole.to_owned()))
        .count("Contexts", |output| output.contexts)
        .metrics(&metrics[..if results.has_ratings() { metrics.len() } else { 2 }], |output| &output.estimates)
        .note(if results.has_ratings() {
            "Additions are counted once for each context, however many people typed them, and so grow with the number \
             of people. “Added and discarded” is the share of them that the model had produced and then given up. \
             Matching is by wording, so paraphrases count as different."
        } else {
            ""
        });

    let mut blocks = vec![summary.into()];
    blocks.extend(inference_types(study));
    blocks.push(additions(study).into());
    blocks
}

fn group(output: &OutputSummary) -> Option<String> {
    output.group.as_ref().map(ToString::to_string)
}

/// Divided by the first tag, if there is one.
fn inference_types(study: &StudyResults) -> Vec<ReportBlock> {
    let tag = |output: &OutputSummary| output.group.as_ref().map(|group| group.by.clone());
    let first_tag = study.outputs.iter().find_map(tag);
    let parts: Vec<&OutputSummary> = study.outputs.iter().filter(|output| tag(output) == first_tag).collect();
    let Some(first) = parts.first() else { return Vec::new() };
    let used = |&kind: &usize| parts.iter().any(|output| output.inferences.0[kind].1 > 0);
    let kinds: Vec<usize> = (0..first.inferences.0.len()).filter(used).collect();
    let name = |kind: usize| sentence_case(&first.inferences.0[kind].0.replace('_', "-"));

    let bars = parts.iter().map(|output| {
        let (group, name) = match &output.group {
            Some(group) => (output.source.clone(), group.value.clone()),
            None => (String::new(), output.source.clone()),
        };
        let inferred = kinds.iter().map(|&kind| output.inferences.0[kind].1);
        let counts = std::iter::once(output.explicit).chain(inferred).collect();
        Bar { label: RowLabel { group, name, note: n(output.explicit + output.validated) }, counts }
    });
    let series = std::iter::once("Explicit".to_owned()).chain(kinds.iter().map(|&kind| name(kind))).collect();
    let chart = Bars { axis: "Triplets".into(), shares: false, series, bars: bars.collect() };
    let caption =
        "The models' final triplets: explicit ones, then inferred ones by the type that the model gave them.";

    let table = ReportTable::builder("triplet-counts", "Triplets by inference type", &study.outputs)
        .text("Source", ColumnStyle::Group, |output| output.source.clone())
        .text("Group", ColumnStyle::Name, |output| {
            group(output).unwrap_or_else(|| first_tag.as_ref().map_or("", |_| "all").into())
        })
        .count("Explicit", |output| output.explicit);

    let table = kinds
        .iter()
        .fold(table, |table, &kind| table.count(&name(kind), |output| output.inferences.0[kind].1));
    vec![
        figure("inference-types", caption, chart),
        table.count("Discarded", |output| output.discarded).note("").into(),
    ]
}

fn additions(study: &StudyResults) -> ReportTable {
    ReportTable::builder("additions", "The triplets that people added most often", &study.additions)
        .text("Triplet", ColumnStyle::Prose, |added| added.text.clone())
        .text("Context", ColumnStyle::Prose, |added| added.context_text.clone())
        .text("Source", ColumnStyle::Name, |added| added.source.clone())
        .count("People", |added| added.people)
        .text("Remark", ColumnStyle::Name, |added| match (&added.triplet, added.matches_discarded) {
            (None, _) => "not a triplet",
            (_, true) => "discarded by the model",
            _ => "",
        })
        .first(10)
        .note("")
}
