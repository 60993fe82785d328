//! How one figure goes with another, with a target and the point that meets it.

use plotters::style::WHITE;

use super::axis::{Axis, draw_plane};
use super::canvas::{INK, MARGIN, MarkerShape, SHAPES, SMALL, colour};
use super::{Canvas, Chart};

pub struct Curves {
    /// The titles of the horizontal and the vertical axis. The first starts at 0, and the second is in percent.
    pub axes: [String; 2],
    /// Each with its name, and its points from left to right.
    pub curves: Vec<(String, Vec<[f64; 2]>)>,
    /// A dashed level.
    pub level: (String, f64),
    pub star: (String, [f64; 2]),
}

const HEIGHT: i32 = 280;
const LEFT: i32 = 74;
const MARKERS: usize = 8;

impl Curves {
    fn range(&self, axis: usize, start: f64) -> (f64, f64) {
        let points = self.curves.iter().flat_map(|(_, points)| points).chain([&self.star.1]);
        points.fold((start, start), |(low, high), at| (low.min(at[axis]), high.max(at[axis])))
    }
}

impl Chart for Curves {
    fn draw(&self, canvas: &mut Canvas) {
        let right = canvas.width - MARGIN - 20;
        let shape = |curve: usize| SHAPES[curve % SHAPES.len()];
        let curves = self.curves.iter().enumerate();
        let mut key: Vec<_> =
            curves.clone().map(|(curve, (name, _))| (shape(curve), colour(curve), &**name)).collect();
        key.push((MarkerShape::Star, INK, &self.star.0));
        canvas.legend(LEFT, &key);

        let (top, bottom) = (canvas.y + 14, canvas.y + HEIGHT);
        let across = Axis::new(self.range(0, 0.0), 1.0, (LEFT, right));
        let up = Axis::new(self.range(1, self.level.1), 0.005, (bottom, top));
        let ticks = [&across.ticks(false)[..], &up.ticks(true)[..]];
        draw_plane(canvas, (LEFT, right), (top, bottom), ticks, &self.axes);

        let level = up.at(self.level.1);
        for x in (LEFT..right - 6).step_by(10) {
            canvas.line((x, level), (x + 6, level), INK, 1);
        }
        let place = |&[x, y]: &[f64; 2]| (across.at(x), up.at(y));
        for (curve, (_, points)) in curves {
            let places: Vec<_> = points.iter().map(place).collect();
            places.windows(2).for_each(|ends| canvas.line(ends[0], ends[1], colour(curve), 2));
            for &at in places.iter().step_by((places.len() / MARKERS).max(1)) {
                canvas.marker(shape(curve), at, 4, colour(curve).into());
            }
        }
        canvas.text(&self.level.0, (right, level - 10), SMALL.coloured(INK).right());
        canvas.marker(MarkerShape::Star, place(&self.star.1), 12, WHITE.into());
        canvas.marker(MarkerShape::Star, place(&self.star.1), 9, INK.into());
    }
}
