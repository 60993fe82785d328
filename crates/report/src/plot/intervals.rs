//! Estimates with their intervals: one to a row, or one of each series.

use plotters::style::RGBColor;
use tacit_stats::{Interval, extremes};

use super::axis::{Axis, RowLayout};
use super::canvas::{GREY, INK, MarkerShape, SHAPES, SMALL, colour};
use super::{Canvas, Chart, RowLabel};

#[derive(Default)]
pub struct Intervals {
    pub axis: String,
    pub range: AxisRange,
    /// What the ticks mark, if any point has one.
    pub reference: &'static str,
    /// If there are several, their names. Points that follow each other with the same label share a row.
    pub series: Vec<String>,
    pub points: Vec<IntervalPoint>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum AxisRange {
    /// From 0 to 100%.
    #[default]
    Percent,
    /// From 0, or further down if need be, to 1.
    Coefficient,
    /// As far as the intervals go.
    Fitted,
}

#[derive(Clone, Default)]
pub struct IntervalPoint {
    pub label: RowLabel,
    pub series: usize,
    /// `None` if it is undefined.
    pub value: Option<f64>,
    pub interval: Option<Interval>,
    pub references: Vec<f64>,
    /// What one person achieves.
    pub ceiling: Option<f64>,
}

/// Between the points of one row.
const SERIES_GAP: i32 = 11;

impl Intervals {
    /// Past this many series, colours and shapes would repeat.
    pub const MAX_SERIES: usize = SHAPES.len();

    fn rows(&self) -> impl Iterator<Item = &[IntervalPoint]> + Clone {
        self.points.chunk_by(|a, b| !self.series.is_empty() && a.label == b.label)
    }

    fn axis(&self, rows: &RowLayout) -> Axis {
        let ends = self.points.iter().flat_map(|point| {
            let interval = point.interval.map_or([None; 2], |it| [Some(it.low), Some(it.high)]);
            [point.value, point.ceiling]
                .into_iter()
                .chain(interval)
                .flatten()
                .chain(point.references.iter().copied())
        });
        let (low, high) = extremes(ends).unwrap_or((0.0, 1.0));
        match self.range {
            AxisRange::Fitted => {
                Axis::new((low, high), 1e-3 * high.abs().max(low.abs()).max(1e-6), (rows.left, rows.right))
            }
            _ => Axis::new((low.min(0.0), 1.0), 0.1, (rows.left, rows.right)),
        }
    }

    fn key(&self) -> Vec<(MarkerShape, RGBColor, &str)> {
        let has = |test: fn(&IntervalPoint) -> bool| self.points.iter().any(test);
        let mut key: Vec<_> =
            (0..).zip(&self.series).map(|(at, name)| (SHAPES[at], series_colour(at), &**name)).collect();
        if key.is_empty() {
            let name =
                if has(|point| point.interval.is_some()) { "Estimate and 95% interval" } else { "Estimate" };
            key.push((MarkerShape::Circle, colour(0), name));
        }
        key.extend(has(|point| point.ceiling.is_some()).then_some((MarkerShape::Tick, INK, "Human ceiling")));
        key.extend(has(|point| !point.references.is_empty()).then_some((
            MarkerShape::Ring,
            GREY,
            self.reference,
        )));
        key
    }
}

impl Chart for Intervals {
    fn draw(&self, canvas: &mut Canvas) {
        let labels = self.rows().map(|row| &row[0].label);
        let tallest = self.rows().map(<[_]>::len).max().unwrap_or(1) as i32;
        let rows = RowLayout::fit(canvas, labels.clone()).at_least(tallest * SERIES_GAP + 12);
        let axis = self.axis(&rows);
        canvas.legend(rows.left, &self.key());

        let middles = rows.draw(canvas, labels, &axis.ticks(self.range == AxisRange::Percent), &self.axis);
        for (row, middle) in self.rows().zip(middles) {
            let reach = if self.series.is_empty() { 8 } else { SERIES_GAP / 2 + 1 };
            if self.range != AxisRange::Fitted && axis.at(0.0) > rows.left {
                let half = tallest * SERIES_GAP / 2 + 6;
                canvas.line((axis.at(0.0), middle - half), (axis.at(0.0), middle + half), GREY, 1);
            }

            let first = middle - SERIES_GAP * (row.len() as i32 - 1) / 2;
            for (point, y) in row.iter().zip((first..).step_by(SERIES_GAP as usize)) {
                let own = series_colour(point.series);
                if let Some(Interval { low, high, .. }) = point.interval {
                    canvas.line((axis.at(low), y), (axis.at(high), y), own, 2);
                }
                for &reference in &point.references {
                    canvas.marker(MarkerShape::Ring, (axis.at(reference), y), 4, GREY.into());
                }
                if let Some(ceiling) = point.ceiling {
                    canvas.line((axis.at(ceiling), y - reach), (axis.at(ceiling), y + reach), INK, 3);
                }
                match point.value {
                    Some(value) => {
                        canvas.marker(SHAPES[point.series], (axis.at(value), y), reach.min(7) - 2, own.into())
                    }
                    None if row.len() == 1 => canvas.text("not defined", (rows.left + 6, y), SMALL),
                    None => {}
                }
            }
        }
    }
}

/// Yellow is too faint for a line.
fn series_colour(series: usize) -> RGBColor {
    colour(if series == 6 { 7 } else { series })
}
