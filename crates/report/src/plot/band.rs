//! An estimate and its interval, as a sample grows.

use plotters::style::RGBColor;
use tacit_stats::{Interval, extremes};

use super::axis::{Axis, draw_plane};
use super::canvas::{INK, MARGIN, MarkerShape, TEXT, colour};
use super::{Canvas, Chart};

#[derive(Debug)]
pub struct Band {
    /// The titles of the horizontal and the vertical axis.
    pub axes: [String; 2],
    pub is_percent: bool,
    /// From left to right.
    pub points: Vec<BandPoint>,
    /// It is marked around the last interval's middle.
    pub wanted_width: Option<f64>,
}

#[derive(Debug)]
pub struct BandPoint {
    pub at: f64,
    pub value: f64,
    pub interval: Interval,
}

const HEIGHT: i32 = 220;
const LEFT: i32 = 74;
const SHADE: RGBColor = RGBColor(204, 227, 240);
/// The band is filled in upright strips of this many pixels.
const STRIP: i32 = 2;

impl Band {
    fn wanted_ends(&self) -> Option<[f64; 2]> {
        let last = self.points.last()?.interval;
        let half = self.wanted_width? / 2.0;
        Some([-half, half].map(|reach| f64::midpoint(last.low, last.high) + reach))
    }
}

impl Chart for Band {
    fn draw(&self, canvas: &mut Canvas) {
        let right = canvas.width - MARGIN - 20;
        let mut key =
            vec![(MarkerShape::Circle, colour(0), "Estimate"), (MarkerShape::Swatch, SHADE, "95% interval")];
        key.extend(self.wanted_width.map(|_| (MarkerShape::Tick, INK, "Wanted width")));
        canvas.legend(LEFT, &key);

        let (top, bottom) = (canvas.y + 14, canvas.y + HEIGHT);
        let ends = self.points.iter().flat_map(|point| [point.interval.low, point.interval.high]);
        let range = extremes(ends.chain(self.wanted_ends().into_iter().flatten())).unwrap_or((0.0, 1.0));
        let across = Axis::new((0.0, self.points.last().map_or(1.0, |last| last.at)), 1.0, (LEFT, right));
        let up = Axis::new(range, 0.001, (bottom, top));

        for pair in self.points.windows(2) {
            let (from, to) = (across.at(pair[0].at), across.at(pair[1].at));
            for x in (from..to).step_by(STRIP as usize) {
                let share = f64::from(x - from) / f64::from(to - from);
                let between = |first: f64, second: f64| up.at(first + share * (second - first));
                let [first, second] = [pair[0].interval, pair[1].interval];
                let corner = ((x + STRIP + 1).min(to + 1), between(first.low, second.low));
                canvas.fill((x, between(first.high, second.high)), corner, SHADE);
            }
        }
        let ticks = [&across.ticks(false)[..], &up.ticks(self.is_percent)[..]];
        let titles = [self.axes[0].clone(), TEXT.fit(&self.axes[1], HEIGHT)];
        draw_plane(canvas, (LEFT, right), (top, bottom), ticks, &titles);

        let places: Vec<_> =
            self.points.iter().map(|point| (across.at(point.at), up.at(point.value))).collect();
        places.windows(2).for_each(|ends| canvas.line(ends[0], ends[1], colour(0), 2));
        if let Some(&(x, y)) = places.last() {
            canvas.marker(MarkerShape::Circle, (x, y), 4, colour(0).into());
            if let Some([low, high]) = self.wanted_ends() {
                canvas.line((x + 10, up.at(low)), (x + 10, up.at(high)), INK, 3);
            }
        }
    }
}
