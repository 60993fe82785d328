//! Estimates with their intervals, one to a row.

use tacit_stats::Interval;

use super::axis::{Axis, RowLayout};
use super::canvas::{GREY, MarkerShape, SMALL, colour};
use super::{Canvas, Chart, RowLabel};

pub struct Intervals {
    pub axis: String,
    pub percent: bool,
    /// What the ticks mark, if any point has one.
    pub reference: &'static str,
    pub points: Vec<IntervalPoint>,
}

pub struct IntervalPoint {
    pub label: RowLabel,
    /// `None` if it is undefined.
    pub value: Option<f64>,
    pub interval: Option<Interval>,
    pub reference: Option<f64>,
}

impl Chart for Intervals {
    fn draw(&self, canvas: &mut Canvas) {
        let labels = self.points.iter().map(|point| &point.label);
        let rows = RowLayout::fit(labels.clone());
        let ends = self.points.iter().flat_map(|point| [point.value, point.interval.map(|i| i.low)]);
        let axis = Axis::new((ends.flatten().fold(0.0, f64::min), 1.0), 0.1, (rows.left, rows.right));
        let (own, other) = (colour(0), colour(5));

        let has_intervals = self.points.iter().any(|point| point.interval.is_some());
        let mut key = vec![(
            MarkerShape::Circle,
            own,
            if has_intervals { "Estimate and 95% interval" } else { "Estimate" },
        )];
        if self.points.iter().any(|point| point.reference.is_some()) {
            key.push((MarkerShape::Tick, other, self.reference));
        }
        canvas.legend(rows.left, &key);

        let middles = rows.draw(canvas, labels, &axis.ticks(self.percent), &self.axis);
        for (point, y) in self.points.iter().zip(middles) {
            if axis.at(0.0) > rows.left {
                canvas.line((axis.at(0.0), y - 12), (axis.at(0.0), y + 12), GREY, 1);
            }
            if let Some(Interval { low, high, .. }) = point.interval {
                canvas.line((axis.at(low), y), (axis.at(high), y), own, 2);
            }
            if let Some(reference) = point.reference {
                canvas.marker(MarkerShape::Tick, (axis.at(reference), y), 5, other.into());
            }
            match point.value {
                Some(value) => canvas.marker(MarkerShape::Circle, (axis.at(value), y), 5, own.into()),
                None => canvas.text("not defined", (axis.at(0.0) + 6, y), SMALL),
            }
        }
    }
}
