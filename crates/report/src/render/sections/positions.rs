//! Position bias in comparisons of two answers.

use super::{ReportBlock, ReportSection};
use crate::analysis::{Metric, Results};
use crate::render::table::{ColumnStyle, ReportTable};

pub const SECTION: ReportSection = ReportSection {
    name: "positions",
    title: "Does the order matter?",
    introduction: "Each pair was shown in both orders. If its place makes no difference, the answer shown first gets \
                   half of the votes.",
    without_answers: false,
    blocks,
};

fn blocks(results: &Results) -> Vec<ReportBlock> {
    let rows = results.study.iter().flat_map(|study| &study.position_bias);
    let table = ReportTable::builder("position-bias", "People's position bias", rows)
        .text("Measure", ColumnStyle::Name, |bias| bias.title.clone())
        .count("Items", |bias| bias.items)
        .count("Votes", |bias| bias.votes)
        .metrics(&[Metric::FirstShare], |bias| &bias.estimates)
        .note("Ties are left out. An item's two orders weigh the same, however many people saw each.");
    vec![table.into()]
}
