//! The report of `tacit plan` for a sample.

use serde::Serialize;
use tacit_base::error::Result;
use tacit_base::text::words::{counted, grouped};

use super::PlanReport;
use crate::analysis::NumberFormat;
use crate::render::table::{ColumnStyle, ReportCell, ReportTable};
use crate::sizing::sample::{PlannedSample, SampleGoal, SampleSizing};

pub fn summary(sizing: &SampleSizing) -> String {
    report(sizing).summary()
}

/// The relative path and the bytes of every file.
pub fn files(sizing: &SampleSizing) -> Result<Vec<(String, Vec<u8>)>> {
    report(sizing).files(
        "A sample beside a fixed design, each with and without the models.",
        Vec::new(),
        sizing,
    )
}

/// The table with its name, as a page shows it.
pub fn view(sizing: &SampleSizing) -> Result<impl Serialize + use<>> {
    report(sizing).view(Vec::new())
}

fn report(sizing: &SampleSizing) -> PlanReport<'_> {
    let title = match sizing.goal {
        SampleGoal::Money(money) => format!("A sample for a budget of {money}"),
        SampleGoal::Judgments(judgments) => format!("A sample of {} judgments", grouped(judgments)),
        SampleGoal::Width(width) => format!("A sample for a width of {}", sizing.show(width)),
    };
    let SampleSizing { notice, findings, warnings, methods, .. } = sizing;
    PlanReport { title, notice: *notice, findings, warnings, methods, designs: designs(sizing) }
}

fn designs(sizing: &SampleSizing) -> ReportTable {
    let format = if sizing.is_on_scale { NumberFormat::Decimal } else { NumberFormat::Percent };
    let name = |it: &PlannedSample| {
        let design =
            it.fixed_votes.map_or("Sample".to_owned(), |votes| format!("{} a row", counted(votes, "vote")));
        format!("{design}, {}", if it.uses_models { "with models" } else { "people alone" })
    };
    ReportTable::builder("designs", "The sample, beside a fixed design", &sizing.designs)
        .text("Design", ColumnStyle::Name, |it| name(it))
        .column("Width", ColumnStyle::Number, |it| ReportCell::number(Ok(it.width), format))
        .count("Cost", |it| it.spending.cost.ceil() as usize)
        .count("Contexts", |it| it.contexts)
        .count("Rows", |it| it.rows)
        .count("Judgments", |it| it.spending.judgments)
        .count("Participants", |it| it.spending.participants)
        .note("The width is the expected one of the 95% interval, from end to end. Participants and cost include the excluded.")
}
