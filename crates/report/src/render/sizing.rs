//! The report of `tacit plan`.

pub mod sample;

use serde::Serialize;
use tacit_base::error::Result;
use tacit_base::text::words::{counted, sentence_case};

use super::sections::{FilledSection, ReportBlock, figure};
use super::table::{ColumnStyle, ReportCell, ReportTable};
use super::{Report, folder, page, terminal};
use crate::analysis::NumberFormat;
use crate::plot::Curves;
use crate::sizing::{Goal, SampleDesign, Sizing, in_percent};

/// Points on a curve, less one.
const STEPS: u32 = 24;

/// What every plan shows.
struct PlanReport<'a> {
    title: String,
    notice: Option<&'static str>,
    findings: &'a [String],
    warnings: &'a [String],
    methods: &'a str,
    designs: ReportTable,
}

pub fn summary(sizing: &Sizing) -> String {
    report(sizing).summary()
}

/// The relative path and the bytes of every file.
pub fn files(sizing: &Sizing) -> Result<Vec<(String, Vec<u8>)>> {
    let introduction = "Each number of raters, with the fewest contexts that meet the goal.";
    report(sizing).files(introduction, figures(sizing).into(), sizing)
}

/// The table and the figures, each with its name, as a page shows them.
pub fn view(sizing: &Sizing) -> Result<impl Serialize + use<>> {
    report(sizing).view(figures(sizing).into())
}

fn report(sizing: &Sizing) -> PlanReport<'_> {
    let Sizing { notice, findings, warnings, methods, .. } = sizing;
    PlanReport {
        title: title(sizing),
        notice: *notice,
        findings,
        warnings,
        methods,
        designs: designs(sizing),
    }
}

impl PlanReport<'_> {
    fn summary(&self) -> String {
        let paragraph = |text: &str| terminal::wrapped(text, "", "");
        let mut parts = vec![format!("{}\n", self.title)];
        parts.extend(self.notice.map(|notice| format!("{notice}.\n")));
        parts.extend(self.findings.iter().map(|finding| paragraph(finding)));
        parts.extend([terminal::aligned(&self.designs), paragraph(self.methods)]);
        parts.push(self.warnings.iter().map(|warning| terminal::wrapped(warning, "- ", "  ")).collect());
        parts.join("\n")
    }

    fn files(
        self,
        introduction: &'static str,
        figures: Vec<ReportBlock>,
        json: &impl Serialize,
    ) -> Result<Vec<(String, Vec<u8>)>> {
        let blocks = [self.designs.into()].into_iter().chain(figures).collect();
        let report = Report {
            kind: "Planning",
            title: &self.title,
            stamp: self.notice,
            findings: self.findings,
            warnings: self.warnings,
            notes: &[],
            methods: self.methods,
            is_empty: false,
            overview: None,
            sections: vec![FilledSection { name: "designs", title: "Designs", introduction, blocks }],
        };
        folder::files(&report, json)
    }

    fn view(self, figures: Vec<ReportBlock>) -> Result<impl Serialize + use<>> {
        let mut blocks = vec![(self.designs.name.clone(), page::table_view(&self.designs, 1))];
        for (block, number) in figures.into_iter().zip(1..) {
            if let ReportBlock::Figure(figure) = block {
                blocks.push((figure.name.clone(), page::figure_view(&figure, number, self.notice)?));
            }
        }
        Ok(blocks)
    }
}

fn title(sizing: &Sizing) -> String {
    match sizing.goal {
        Goal::Width { width } => format!("A 95% interval of MHA, {} points wide", in_percent(width)),
        Goal::Difference { difference, power } => {
            format!(
                "Two models {} points apart, at a power of {}%",
                in_percent(difference),
                in_percent(power)
            )
        }
    }
}

fn outcome_name(goal: Goal) -> &'static str {
    match goal {
        Goal::Width { .. } => "Width",
        Goal::Difference { .. } => "Power",
    }
}

fn designs(sizing: &Sizing) -> ReportTable {
    let share = |value: f64| ReportCell::number(Ok(value), NumberFormat::Percent);
    let verdict = |design: &SampleDesign| match (design.flaw, design.raters == sizing.chosen.raters) {
        (None, true) => "Chosen".to_owned(),
        (None, false) => "Sound".to_owned(),
        (Some(flaw), true) => format!("Chosen, but {}", flaw.describe()),
        (Some(flaw), false) => sentence_case(flaw.describe()),
    };
    ReportTable::builder("designs", "Designs that meet the goal", &sizing.designs)
        .count("Raters", |it| it.raters)
        .count("Contexts", |it| it.contexts)
        .count("Judgments", |it| it.spending.judgments)
        .count("Participants", |it| it.spending.participants)
        .count("Minutes", |it| it.spending.minutes.round() as usize)
        .count("Cost", |it| it.spending.cost.ceil() as usize)
        .column(outcome_name(sizing.goal), ColumnStyle::Number, |it| share(it.expected))
        .column("MHA", ColumnStyle::Number, |it| share(it.mha))
        .column("Ties", ColumnStyle::Number, |it| share(it.ties))
        .text("Verdict", ColumnStyle::Name, |it| verdict(it))
        .note("Raters are those who count on each item. Participants, minutes and cost include the excluded.")
}

fn figures(sizing: &Sizing) -> [ReportBlock; 2] {
    let Sizing { goal, chosen, .. } = sizing;

    let curve = |name: &str, design: &SampleDesign| {
        let contexts = (0..=STEPS)
            .map(|step| chosen.contexts as f64 * (0.25 + 1.75 * f64::from(step) / f64::from(STEPS)));
        (
            name.to_owned(),
            contexts.map(|contexts| [contexts, design.expected_with(*goal, contexts)]).collect(),
        )
    };

    let mut curves = vec![curve("Expected", chosen)];
    curves
        .extend(sizing.range.iter().flat_map(|[low, high]| [curve("At best", low), curve("At worst", high)]));
    let by_contexts = Curves {
        axes: ["Contexts".to_owned(), outcome_name(*goal).to_owned()],
        curves,
        level: ("Goal".to_owned(), goal.target()),
        star: ("Chosen".to_owned(), [chosen.contexts as f64, chosen.expected]),
    };

    let mhas = |parity: usize| {
        let designs = sizing.designs.iter().filter(|design| design.raters % 2 == parity);
        designs.map(|design| [design.raters as f64, design.mha]).collect()
    };
    let by_raters = Curves {
        axes: ["Raters for each item".to_owned(), "MHA".to_owned()],
        curves: vec![("Odd".to_owned(), mhas(1)), ("Even, with more ties left out".to_owned(), mhas(0))],
        level: ("A large crowd".to_owned(), sizing.crowd_mha),
        star: ("Chosen".to_owned(), [chosen.raters as f64, chosen.mha]),
    };

    let range = sizing.range.map_or("", |_| " Best and worst are the ends of the pilot's 95% interval.");
    let caption =
        format!("What more contexts bring, with {} for each item.{range}", counted(chosen.raters, "rater"));
    [
        figure("contexts", &caption, by_contexts),
        figure("raters", "The MHA that a study would report, by its number of raters.", by_raters),
    ]
}
