//! Each class by itself.

use super::{ReportBlock, ReportSection, by_model, first_votes_note};
use crate::analysis::{Metric, Reading, Results};
use crate::render::table::{ColumnStyle, ReportTable};

pub const SECTION: ReportSection = ReportSection {
    name: "classes",
    title: "Label by label",
    introduction: "A model can agree with people overall and still miss a rare label. Precision is how often people give \
                   a label when the model does, recall how often the model gives it when people do, and F1 their \
                   harmonic mean.",
    without_answers: false,
    blocks,
};

const MOST_SHOWN: usize = 40;

fn blocks(results: &Results) -> Vec<ReportBlock> {
    let models = || results.comparisons().filter(|(_, model)| !model.classes.is_empty());
    // The steps of a scale are hardly classes, so there the tables are only files.
    let has_classes = models().any(|(assessment, _)| assessment.panel.scale.is_read_as(Reading::Labels));
    let shown = if has_classes { MOST_SHOWN } else { 0 };

    let means = by_model("macro-f1", "The mean F1 over labels", models())
        .count("Labels", |(_, model)| model.classes.0.len())
        .metrics(&[Metric::MacroF1], |(_, model)| &model.estimates)
        .first(shown)
        .note("Every label that the model or the consensus gives weighs the same, however rare it is.");

    let rows = models()
        .flat_map(|(assessment, model)| model.classes.0.iter().map(move |class| (assessment, model, class)));
    let classes = ReportTable::builder("classes", "Precision, recall and F1 against the consensus", rows)
        .text("Measure", ColumnStyle::Group, |(assessment, ..)| assessment.measure().title.clone())
        .text("Model", ColumnStyle::Group, |(_, model, _)| model.model.clone())
        .text("Label", ColumnStyle::Name, |(assessment, _, (code, _))| assessment.measure().labels.get(code).unwrap_or(code).clone())
        .count("Items", |(.., (_, class))| class.support)
        .metrics(&[Metric::Precision, Metric::Recall, Metric::F1], |(.., (_, class))| &class.estimates)
        .first(shown)
        .note("Items are those whose consensus is the label. Where answers are sets, each label is a yes or no of its own.");

    let rows = results
        .assessments
        .iter()
        .flat_map(|assessment| assessment.members.0.iter().map(move |it| (assessment, it)));
    let members =
        ReportTable::builder("set-members", "Agreement among people on each label of the sets", rows)
            .text("Measure", ColumnStyle::Group, |(assessment, _)| assessment.measure().title.clone())
            .text("Label", ColumnStyle::Name, |(_, (label, _))| label.clone())
            .metrics(&[Metric::VoteShare, Metric::Alpha], |(_, (_, estimates))| estimates)
            .first(MOST_SHOWN)
            .note(&format!("A vote is a yes if its set has the label.{}", first_votes_note(results)));

    vec![means.into(), classes.into(), members.into()]
}
