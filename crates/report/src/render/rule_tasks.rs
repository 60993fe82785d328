//! The report of `tacit rules test`.

use std::path::Path;

use serde::Serialize;
use tacit_base::error::Result;
use tacit_base::text::words::{counted, grouped};

use super::sections::{FilledSection, ReportBlock, figure};
use super::table::{ColumnStyle, ReportCell, ReportTable};
use super::{Report, folder, terminal};
use crate::analysis::{Estimates, Metric};
use crate::plot::{IntervalPoint, Intervals, RowLabel};
use crate::scoring::logic::LogicScores;
use crate::scoring::{METRICS, ScoringSettings};

const FORMAT: u32 = 1;
const WHAT_IS_RIGHT: &str = "The rule base decides what is right, so a model is marked down for knowing what the \
                             rules leave out.";

#[derive(Serialize)]
pub struct RuleTestReport {
    format: u32,
    /// The name of the rule base.
    rules: String,
    #[serde(flatten)]
    settings: ScoringSettings,
    models: Vec<LogicScores>,
}

impl RuleTestReport {
    pub fn new(rules: String, settings: ScoringSettings, models: Vec<LogicScores>) -> Self {
        Self { format: FORMAT, rules, settings, models }
    }

    pub fn summary(&self) -> String {
        self.with_report(Vec::new(), |report| terminal::brief(report, &[self.add(), self.remove()]))
    }

    pub fn write(&self, dir: &Path) -> Result<()> {
        let section = FilledSection {
            name: "tasks",
            title: "Add and Remove",
            introduction: "Add asks what follows from one or two facts, and Remove whether two facts conflict.",
            blocks: vec![self.add().into(), self.remove().into(), self.chart(), self.answers().into()],
        };
        folder::write(&self.with_report(vec![section], |report| folder::files(report, self))?, dir)
    }

    fn with_report<T>(&self, sections: Vec<FilledSection>, then: impl Fn(&Report) -> T) -> T {
        let right = |scores: &LogicScores| {
            let right = grouped(scores.answers.iter().filter(|answer| answer.right).count());
            format!(
                "{} answered {right} of {} in full.",
                scores.model,
                counted(scores.answers.len(), "question")
            )
        };
        let unreadable = self.models.iter().filter(|scores| scores.unreadable > 0).map(|scores| {
            format!(
                "{} gave no readable reply to {}, marked as wrong.",
                scores.model,
                counted(scores.unreadable, "question")
            )
        });

        then(&Report {
            kind: "Logic of relationships",
            title: &format!("Add and Remove, against {}", self.rules),
            stamp: None,
            findings: &self.models.iter().map(right).collect::<Vec<_>>(),
            warnings: &unreadable.chain([WHAT_IS_RIGHT.to_owned()]).collect::<Vec<_>>(),
            notes: &[],
            methods: &self.methods(),
            is_empty: false,
            overview: None,
            sections,
        })
    }

    fn methods(&self) -> String {
        let ScoringSettings { resamples, seed } = self.settings;
        let intervals = (resamples > 0).then(|| {
            format!(
                " Intervals are 95% percentile intervals from {} resamples of questions.",
                grouped(resamples)
            )
        });
        let asked =
            |it: &LogicScores| format!(" They were put to {}{}.", it.model, it.model_use.after_name());
        let models: String = self.models.iter().map(asked).collect();
        format!(
            "Questions were drawn at random from {} (seed {seed}), and asked one at a time.{models} Add questions were about \
             inverses and compositions in turn. A relation named was correct if it followed by the strict rules, and was \
             passed over if it followed by a usual one; recall counted the most specific relations that followed. Remove \
             questions were balanced, as far as the rules allowed, between pairs that conflict (yes), pairs that do not \
             (no) and pairs that draw a warning (unsure); macro F1 is the mean over those that occurred.{}",
            self.rules,
            intervals.unwrap_or_default()
        )
    }

    fn add(&self) -> ReportTable {
        ReportTable::builder("add", "Add: what follows?", &self.models)
            .text("Model", ColumnStyle::Name, |scores| scores.model.clone())
            .count("Questions", |scores| asked(scores, "add"))
            .metrics(&METRICS, |scores| &scores.add.estimates)
            .note("")
    }

    fn remove(&self) -> ReportTable {
        ReportTable::builder("remove", "Remove: do they conflict?", &self.models)
            .text("Model", ColumnStyle::Name, |scores| scores.model.clone())
            .count("Questions", |scores| asked(scores, "remove"))
            .metrics(&[Metric::Accuracy, Metric::MacroF1, Metric::ConstantBaseline], |scores| &scores.remove)
            .note("The constant baseline is the accuracy of always giving the commonest right answer.")
    }

    fn chart(&self) -> ReportBlock {
        let point = |group: &str, scores: &LogicScores, estimates: &Estimates, metric| IntervalPoint {
            label: RowLabel { group: group.to_owned(), name: scores.model.clone(), note: String::new() },
            value: estimates.value(metric),
            interval: estimates.interval(metric),
            references: Vec::from_iter(estimates.value(Metric::ConstantBaseline)),
            ..IntervalPoint::default()
        };
        let add =
            self.models.iter().map(|scores| point("Add: F1", scores, &scores.add.estimates, Metric::F1));
        let remove = self
            .models
            .iter()
            .map(|scores| point("Remove: accuracy", scores, &scores.remove, Metric::Accuracy));
        let chart = Intervals {
            axis: "Score".to_owned(),
            reference: "Constant baseline",
            points: add.chain(remove).collect(),
            ..Intervals::default()
        };
        figure("tasks", "Each model's score on the two tasks.", chart)
    }

    fn answers(&self) -> ReportTable {
        let rows =
            self.models.iter().flat_map(|scores| scores.answers.iter().map(move |answer| (scores, answer)));
        ReportTable::builder("answers", "Answers", rows)
            .text("Model", ColumnStyle::Group, |(scores, _)| scores.model.clone())
            .text("Task", ColumnStyle::Name, |(_, answer)| answer.task)
            .text("Question", ColumnStyle::Prose, |(_, answer)| answer.question.clone())
            .text("Expected", ColumnStyle::Prose, |(_, answer)| answer.expected.join("; "))
            .column("Given", ColumnStyle::Prose, |(_, answer)| match answer.given.as_deref() {
                None => ReportCell::text("(unreadable)"),
                Some([]) => ReportCell::text("none"),
                Some(names) => ReportCell::text(names.join("; ")),
            })
            .text("Right", ColumnStyle::Name, |(_, answer)| if answer.right { "yes" } else { "no" })
            .first(20)
            .note("")
    }
}

fn asked(scores: &LogicScores, task: &str) -> usize {
    scores.answers.iter().filter(|answer| answer.task == task).count()
}
