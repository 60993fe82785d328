//! The temporal tier: a column for each step of the timeline, with arrows from earlier to later.
//!
//! An arrow that skips a column gets a lane of its own there, so it never runs behind an event.

use std::collections::{BTreeMap, BTreeSet};

use tacit_items::extraction::{Extraction, StatementId};

use super::drawing::{Drawing, DrawingPoint, DrawnLink, ShapeRole, widest};
use super::timeline::{Event, Moment, MomentKind, Timeline};

const WORDS: i32 = 130;
const COLUMN_GAP: i32 = 48;
const GAP: i32 = 12;
/// Between the frame of a moment and its events.
const INSET: i32 = 8;
const UNORDERED_IN_A_ROW: usize = 4;

/// The events, if there are any.
pub fn temporal(extraction: &Extraction, timeline: &Timeline) -> Option<Drawing> {
    let mut tier = TemporalTier { extraction, drawing: Drawing::default(), top: 0, exits: BTreeMap::new() };
    for (index, step) in timeline.steps.iter().enumerate() {
        let later = timeline.steps[index + 1..].iter().flatten().flat_map(|moment| &moment.events);
        tier.add_column(step, &later.flat_map(|event| &event.after).copied().collect());
    }

    let mut whole = Drawing::default();
    whole.place(0, -tier.top, tier.drawing);

    if !timeline.unordered.is_empty() && whole.height > 0 {
        whole.place(
            0,
            whole.height + 2 * GAP,
            Drawing::words(ShapeRole::Note, "In no known order", 2 * WORDS),
        );
    }
    for moments in timeline.unordered.chunks(UNORDERED_IN_A_ROW) {
        let row =
            Drawing::row(moments.iter().map(|moment| MomentBox::new(extraction, moment, 0).drawing), GAP);
        whole.place(0, if whole.height == 0 { 0 } else { whole.height + INSET }, row);
    }
    (whole.height > 0).then(|| whole.padded(2, 2))
}

struct TemporalTier<'a> {
    extraction: &'a Extraction,
    drawing: Drawing,
    /// Columns are centred on their arrows, so they reach above zero.
    top: i32,
    /// Where the arrows of each event that still has some leave the last column.
    exits: BTreeMap<StatementId, DrawingPoint>,
}

enum ColumnSlot<'a> {
    Moment(&'a Moment, MomentBox),
    Lane(StatementId),
}

impl TemporalTier<'_> {
    /// `awaited` are the events that have an arrow to a column after this one.
    fn add_column(&mut self, step: &[Moment], awaited: &BTreeSet<StatementId>) {
        let x = if self.drawing.width == 0 { 0 } else { self.drawing.width + COLUMN_GAP };
        let block = |moment, width| MomentBox::new(self.extraction, moment, width);
        let width = step.iter().map(|moment| block(moment, 0).drawing.width).max().unwrap_or(0);

        let moments = step
            .iter()
            .map(|moment| (self.level_for(moment), ColumnSlot::Moment(moment, block(moment, width))));
        let passing = self.exits.iter().filter(|(id, _)| awaited.contains(id));
        let slots =
            stacked(moments.chain(passing.map(|(&id, exit)| (exit.y, ColumnSlot::Lane(id)))).collect());

        let entries = std::mem::take(&mut self.exits);
        for (y, slot) in slots {
            self.top = self.top.min(y);
            match slot {
                ColumnSlot::Lane(id) => {
                    let start = DrawingPoint { x, y };
                    let end = DrawingPoint { x: x + width, y };
                    self.link(entries[&id], start, false);
                    self.link(start, end, false);
                    self.exits.insert(id, end);
                    self.drawing.height = self.drawing.height.max(y);
                }
                ColumnSlot::Moment(moment, MomentBox { drawing, middles, inset }) => {
                    self.drawing.place(x, y, drawing);
                    for (event, middle) in moment.events.iter().zip(middles) {
                        let left = DrawingPoint { x, y: y + middle };
                        let right = DrawingPoint { x: x + width, y: y + middle };
                        for &from in event.after.iter().filter_map(|id| entries.get(id)) {
                            self.link(from, left, inset == 0);
                            self.link(left, DrawingPoint { x: x + inset, ..left }, true);
                        }
                        if awaited.contains(&event.id) {
                            self.link(DrawingPoint { x: right.x - inset, ..right }, right, false);
                            self.exits.insert(event.id, right);
                        }
                    }
                }
            }
        }
    }

    /// The mean height of the arrows that lead to `moment`.
    fn level_for(&self, moment: &Moment) -> i32 {
        let earlier = moment.events.iter().flat_map(|event| &event.after);
        let levels: Vec<i32> = earlier.filter_map(|id| Some(self.exits.get(id)?.y)).collect();
        levels.iter().sum::<i32>() / levels.len().max(1) as i32
    }

    fn link(&mut self, from: DrawingPoint, to: DrawingPoint, has_arrow: bool) {
        if from != to {
            self.drawing.links.push(DrawnLink { role: ShapeRole::Before, from, to, has_arrow });
        }
    }
}

/// Turns the level that each slot would like for its middle into a place for its top. Slots that are
/// pushed apart stay, on average, where they would like to be.
fn stacked(mut slots: Vec<(i32, ColumnSlot)>) -> Vec<(i32, ColumnSlot)> {
    slots.sort_by_key(|(level, _)| *level);
    let mut free = i32::MIN;
    let mut pushed = 0;
    for (y, slot) in &mut slots {
        let height = if let ColumnSlot::Moment(_, block) = slot { block.drawing.height } else { 0 };
        let wanted = *y - height / 2;
        *y = wanted.max(free);
        pushed += *y - wanted;
        free = *y + height + GAP;
    }

    let lift = pushed / slots.len().max(1) as i32;
    slots.into_iter().map(|(y, slot)| (y - lift, slot)).collect()
}

/// A moment, drawn.
struct MomentBox {
    drawing: Drawing,
    /// The height of each event's middle.
    middles: Vec<i32>,
    /// How far the events stand from its sides.
    inset: i32,
}

impl MomentBox {
    /// At least `width` wide.
    fn new(extraction: &Extraction, moment: &Moment, width: i32) -> Self {
        let (frame, heading, inset) = match moment.kind {
            MomentKind::Single => (None, "", 0),
            MomentKind::Together => (Some(ShapeRole::Together), "At the same time", INSET),
            MomentKind::Cycle => (Some(ShapeRole::Cycle), "A cycle", INSET),
        };

        let heading = Drawing::words(ShapeRole::Note, heading, 2 * WORDS);
        let (roles, events): (Vec<ShapeRole>, Vec<Drawing>) =
            moment.events.iter().filter_map(|event| describe(extraction, event)).unzip();
        let width = (width - 2 * inset).max(widest(&events)).max(heading.width);

        let mut inside = heading.widened(width);
        let mut middles = Vec::new();
        for (role, event) in roles.into_iter().zip(events) {
            let y = inside.height + inset;
            middles.push(inset + y + event.height / 2);
            inside.place(0, y, event.widened(width).framed(role));
        }
        let drawing = frame.into_iter().fold(inside.padded(inset, inset), Drawing::framed);
        Self { drawing, middles, inset }
    }
}

/// An event's number and triplet, with the relations that no arrow or frame shows.
fn describe(extraction: &Extraction, event: &Event) -> Option<(ShapeRole, Drawing)> {
    let statement = extraction.statement(event.id)?;
    let note = |word: &str, ids: &[StatementId]| {
        let ids: Vec<String> = ids.iter().map(ToString::to_string).collect();
        let words = if ids.is_empty() { String::new() } else { format!("{word} {}", ids.join(", ")) };
        Drawing::words(ShapeRole::Note, &words, WORDS)
    };
    let parts = [
        Drawing::words(ShapeRole::Note, &event.id.to_string(), WORDS),
        Drawing::triplet(&statement.triplet, WORDS),
        note("after", &event.after_in_cycle),
        note("during", &event.during),
    ];
    Some((ShapeRole::from_statement(statement), Drawing::column(parts, 0).padded(10, 6).widened(96)))
}
