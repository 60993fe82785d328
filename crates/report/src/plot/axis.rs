//! Scales, and the labelled rows that bar and interval charts share.

use super::canvas::{Canvas, GREY, MARGIN, RULE, SMALL, TEXT};

/// Maps values to pixels, between round numbers.
pub(super) struct Axis {
    low: f64,
    high: f64,
    step: f64,
    from: i32,
    to: i32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RowLabel {
    /// Rows that follow each other with the same group go under one heading.
    pub group: String,
    pub name: String,
    /// At the right: the row's n.
    pub note: String,
}

/// Where the rows of a chart lie.
pub(super) struct RowLayout {
    pub left: i32,
    pub right: i32,
    /// On a narrow canvas a row's name stands above it, and not beside it.
    is_stacked: bool,
    height: i32,
}

const ROW_HEIGHT: i32 = 24;
const WIDEST_NAME: i32 = 220;
/// An axis is never shorter, for names beside it.
const SHORTEST_AXIS: i32 = 170;
/// The room that a tick's text needs.
const TICK_PIXELS: i32 = 44;

impl Axis {
    /// Covers `low` to `high` in steps of at least `finest`.
    pub fn new((low, high): (f64, f64), finest: f64, (from, to): (i32, i32)) -> Self {
        let steps = ((to - from).abs() / TICK_PIXELS).clamp(2, 6);
        let rough = ((high - low) / f64::from(steps)).max(finest);
        let magnitude = 10f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0]
            .map(|m| m * magnitude)
            .into_iter()
            .find(|&s| s >= rough)
            .unwrap_or(10.0 * magnitude);
        let low = (low / step + 1e-9).floor() * step;
        Self { low, high: ((high / step - 1e-9).ceil() * step).max(low + step), step, from, to }
    }

    /// Ends at `low` and `high` themselves, with round ticks between.
    pub fn tight((low, high): (f64, f64), pixels: (i32, i32)) -> Self {
        Self { low, high, ..Self::new((low / 1.5, high / 1.5), 0.1, pixels) }
    }

    pub fn at(&self, value: f64) -> i32 {
        self.from
            + (f64::from(self.to - self.from) * (value - self.low) / (self.high - self.low)).round() as i32
    }

    /// The pixel and text of each tick.
    pub fn ticks(&self, percent: bool) -> Vec<(i32, String)> {
        let first = (self.low / self.step - 1e-9).ceil() as i64;
        let last = (self.high / self.step + 1e-9).floor() as i64;
        let (scale, suffix) = if percent { (100.0, "%") } else { (1.0, "") };
        let decimals = (-(self.step * scale).log10() - 1e-9).ceil().max(0.0) as usize;
        let values = (first..=last).map(|tick| tick as f64 * self.step);
        values
            .map(|value| (self.at(value), format!("{:.decimals$}{suffix}", value * scale).replace('-', "−")))
            .collect()
    }
}

impl RowLayout {
    pub fn fit<'a>(canvas: &Canvas, labels: impl Iterator<Item = &'a RowLabel> + Clone) -> Self {
        let names = labels.clone().map(|label| indent(label) + TEXT.width(&label.name).min(WIDEST_NAME));
        let notes = labels.map(|label| SMALL.width(&label.note));
        let left = MARGIN + names.max().unwrap_or(0) + 16;
        let right = canvas.width - MARGIN - notes.max().unwrap_or(0) - 18;
        if canvas.is_narrow() && right - left < SHORTEST_AXIS {
            return Self {
                left: 2 * MARGIN,
                right: canvas.width - 2 * MARGIN,
                is_stacked: true,
                height: ROW_HEIGHT,
            };
        }
        Self { left, right, is_stacked: false, height: ROW_HEIGHT }
    }

    /// For rows that hold several marks, one under another.
    pub fn at_least(self, height: i32) -> Self {
        Self { height: height.max(self.height), ..self }
    }

    /// Draws the labels, the grid and the axis, and returns the middle of each row.
    pub fn draw<'a>(
        &self,
        canvas: &mut Canvas,
        labels: impl Iterator<Item = &'a RowLabel>,
        ticks: &[(i32, String)],
        title: &str,
    ) -> Vec<i32> {
        let mut middles = Vec::new();
        let mut group = "";
        for label in labels {
            if label.group != group {
                group = &label.group;
                if !middles.is_empty() {
                    canvas.y += 6;
                }
                let heading = TEXT.bold().fit(group, canvas.width - 2 * MARGIN);
                canvas.text(&heading, (MARGIN, canvas.y + 10), TEXT.bold());
                canvas.y += 21;
            }

            let name_left = MARGIN + indent(label);
            let (line, room) = if self.is_stacked {
                canvas.y += 19;
                (canvas.y - 8, canvas.width - 2 * MARGIN - name_left - SMALL.width(&label.note))
            } else {
                (canvas.y + self.height / 2, WIDEST_NAME)
            };
            canvas.text(&TEXT.fit(&label.name, room), (name_left, line), TEXT);
            canvas.text(&label.note, (canvas.width - MARGIN, line), SMALL.right());

            for &(x, _) in ticks {
                canvas.line((x, canvas.y), (x, canvas.y + self.height), RULE, 1);
            }
            middles.push(canvas.y + self.height / 2);
            canvas.y += self.height;
        }

        canvas.y += 3;
        draw_bottom_axis(canvas, (self.left, self.right), ticks, title);
        middles
    }
}

/// The left and bottom axes of a plane, with a rule across it at each of the left one's ticks.
pub(super) fn draw_plane(
    canvas: &mut Canvas,
    (left, right): (i32, i32),
    (top, bottom): (i32, i32),
    [across, up]: [&[(i32, String)]; 2],
    titles: &[String; 2],
) {
    for (y, text) in up {
        canvas.line((left, *y), (right, *y), RULE, 1);
        canvas.text(text, (left - 7, *y), SMALL.right());
    }
    canvas.line((left, top), (left, bottom), GREY, 1);
    canvas.text(&titles[1], (MARGIN + 6, (top + bottom) / 2), TEXT.centred().upright());
    canvas.y = bottom;
    draw_bottom_axis(canvas, (left, right), across, &titles[0]);
}

pub(super) fn draw_bottom_axis(
    canvas: &mut Canvas,
    (left, right): (i32, i32),
    ticks: &[(i32, String)],
    title: &str,
) {
    let y = canvas.y;
    canvas.line((left, y), (right, y), GREY, 1);
    for (x, text) in ticks {
        canvas.line((*x, y), (*x, y + 4), GREY, 1);
        canvas.text(text, (*x, y + 14), SMALL.centred());
    }
    canvas.y += 25;
    for line in TEXT.wrapped(title, canvas.width - 2 * MARGIN) {
        let reach = MARGIN + TEXT.width(&line) / 2;
        let middle = ((left + right) / 2).min(canvas.width - reach).max(reach);
        canvas.text(&line, (middle, canvas.y + 10), TEXT.centred());
        canvas.y += 17;
    }
}

fn indent(label: &RowLabel) -> i32 {
    if label.group.is_empty() { 0 } else { 12 }
}
