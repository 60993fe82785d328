//! What adaptive collection would have saved.

use tacit_base::text::words::grouped;

use super::{Block, Section};
use crate::analysis::{Format, Results};
use crate::render::table::{Cell, Role, Table};

pub const SECTION: Section = Section {
    name: "stopping",
    title: "Were all these votes needed?",
    introduction: "An item whose votes agree early on gains little from more of them.",
    without_answers: false,
    blocks: |results| vec![Block::Table(table(results))],
};

pub fn table(results: &Results) -> Table {
    let replay = results.stopping;
    let rules = replay.iter().flat_map(|it| [("Default", it.default), ("Plain, which keeps ties", it.plain)]);
    let share = |share: Option<f64>, format| share.map_or(Cell::Empty, |it| Cell::number(Ok(it), format));
    Table::of("stopping", "Stopping each item once it is settled", rules)
        .text("Rule", Role::Name, |(rule, _)| *rule)
        .column("Votes saved", Role::Number, |(_, it)| share(it.saved, Format::Percent))
        .column("Labels changed", Role::Number, |(_, it)| share(it.changed, Format::Percent))
        .column("Ties decided", Role::Number, |(_, it)| share(it.ties_decided, Format::Percent))
        .note(&format!(
            "Averaged over {} random orders of each item's votes. Labels changed is a share of the untied items, and \
             ties decided of the tied ones, which get a label by the luck of the order.",
            grouped(replay.map_or(0, |it| it.orders))
        ))
}
