//! Stacked horizontal bars, of counts or of shares.

use super::axis::{Axis, RowLayout};
use super::canvas::{MarkerShape, colour};
use super::{Canvas, Chart, RowLabel};

pub struct Bars {
    pub axis: String,
    /// Whether every bar is stretched to 100%.
    pub shares: bool,
    /// The name of each segment, from left to right. Past [`Self::MAX_SERIES`], colours would repeat.
    pub series: Vec<String>,
    pub bars: Vec<Bar>,
}

pub struct Bar {
    pub label: RowLabel,
    pub counts: Vec<usize>,
}

impl Bars {
    pub(crate) const MAX_SERIES: usize = 8;
}

impl Chart for Bars {
    fn draw(&self, canvas: &mut Canvas) {
        let labels = self.bars.iter().map(|bar| &bar.label);
        let rows = RowLayout::fit(canvas, labels.clone());
        let total = |bar: &Bar| bar.counts.iter().sum::<usize>() as f64;
        let (longest, finest) =
            if self.shares { (1.0, 0.1) } else { (self.bars.iter().map(total).fold(1.0, f64::max), 1.0) };
        let axis = Axis::new((0.0, longest), finest, (rows.left, rows.right));
        let key = self
            .series
            .iter()
            .enumerate()
            .map(|(series, name)| (MarkerShape::Swatch, colour(series), &**name));
        canvas.legend(rows.left, &key.collect::<Vec<_>>());

        let middles = rows.draw(canvas, labels, &axis.ticks(self.shares), &self.axis);
        for (bar, y) in self.bars.iter().zip(middles) {
            let mut start = 0.0;
            for (series, &count) in bar.counts.iter().enumerate().filter(|(_, count)| **count > 0) {
                let whole = if self.shares { total(bar) } else { 1.0 };
                let length = count as f64 / whole;
                let left = axis.at(start);
                let right = axis.at(start + length);
                let text = if self.shares { format!("{:.0}%", length * 100.0) } else { count.to_string() };
                canvas.bar_segment((left, right), y, colour(series), &text, start > 0.0);
                start += length;
            }
        }
    }
}
