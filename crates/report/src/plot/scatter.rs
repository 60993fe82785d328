//! Groups of points in a plane, with named landmarks among them.

use plotters::style::{Color, WHITE};

use super::axis::{Axis, draw_plane};
use super::canvas::{INK, MARGIN, MarkerShape, PixelPoint, RULE, SHAPES, TEXT, colour};
use super::{Canvas, Chart};

pub struct Scatter {
    /// The titles of the horizontal and the vertical axis.
    pub axes: [String; 2],
    pub groups: Vec<(String, Vec<[f64; 2]>)>,
    pub landmarks: Vec<(String, [f64; 2])>,
}

const HEIGHT: i32 = 340;
const LEFT: i32 = 62;

impl Scatter {
    /// Past this many points, only every second, third or nth is drawn.
    pub(crate) const MAX_POINTS: usize = 1500;

    fn range(&self, axis: usize) -> (f64, f64) {
        let points =
            self.groups.iter().flat_map(|(_, points)| points).chain(self.landmarks.iter().map(|(_, at)| at));
        let (low, high) =
            points.fold((0.0f64, 0.0f64), |(low, high), at| (low.min(at[axis]), high.max(at[axis])));
        let room = ((high - low) * 0.06).max(0.1);
        (low - room, high + room)
    }
}

impl Chart for Scatter {
    fn draw(&self, canvas: &mut Canvas) {
        let right = right_edge(canvas);
        // The star is for landmarks.
        let shape = |group: usize| SHAPES[group % (SHAPES.len() - 1)];
        let groups = self.groups.iter().enumerate();
        let mut key: Vec<_> =
            groups.clone().map(|(group, (name, _))| (shape(group), colour(group), &**name)).collect();
        key.extend(self.landmarks.first().map(|_| (MarkerShape::Star, INK, "Model")));
        canvas.legend(LEFT, &key);

        let (top, bottom) = (canvas.y + 4, canvas.y + HEIGHT);
        let across = Axis::tight(self.range(0), (LEFT, right));
        let up = Axis::tight(self.range(1), (bottom, top));
        for (x, _) in across.ticks(false) {
            canvas.line((x, top), (x, bottom), RULE, 1);
        }
        let ticks = [&across.ticks(false)[..], &up.ticks(false)[..]];
        draw_plane(canvas, (LEFT, right), (top, bottom), ticks, &self.axes);

        let place = |&[x, y]: &[f64; 2]| (across.at(x), up.at(y));
        let total: usize = self.groups.iter().map(|(_, points)| points.len()).sum();
        let size = if total > 400 { 3 } else { 5 };
        let mut drawn = Vec::new();
        for (group, (_, points)) in groups {
            for at in points.iter().step_by(total.div_ceil(Self::MAX_POINTS).max(1)).map(place) {
                canvas.marker(shape(group), at, size, colour(group).mix(0.75));
                drawn.push(at);
            }
        }
        let landmarks: Vec<_> = self.landmarks.iter().map(|(name, at)| (&**name, place(at))).collect();
        draw_landmarks(canvas, &landmarks, drawn, (top, bottom));
    }
}

/// Each name goes at the nearest place that covers the fewest `obstacles`, with a line to its star.
fn draw_landmarks(
    canvas: &mut Canvas,
    landmarks: &[(&str, PixelPoint)],
    mut obstacles: Vec<PixelPoint>,
    (top, bottom): (i32, i32),
) {
    let right = right_edge(canvas);
    obstacles.extend(landmarks.iter().map(|&(_, at)| at));
    for &(name, (x, y)) in landmarks {
        let name = TEXT.bold().fit(name, canvas.width / 3 - 13);
        let width = TEXT.bold().width(&name);
        let rises = (0..=10).flat_map(|step| [-16 * step, 16 * step]);
        let places = rises.flat_map(|rise| [(x + 20, y + rise), (x - 20 - width, y + rise)]);
        let inside = places.filter(|&(left, line)| {
            left > LEFT && left + width < right && (top + 8..bottom - 8).contains(&line)
        });
        let covered = |&(left, line): &PixelPoint| {
            obstacles
                .iter()
                .filter(|(x, y)| (left - 8..left + width + 8).contains(x) && (y - line).abs() < 15)
                .count()
        };

        let (left, line) = inside.min_by_key(covered).unwrap_or((x + 20, y));
        obstacles.extend((left..left + width).step_by(4).map(|x| (x, line)));
        canvas.line((x, y), (if left > x { left - 3 } else { left + width + 3 }, line), INK, 1);
        canvas.text(&name, (left, line), TEXT.bold());
    }

    for &(_, at) in landmarks {
        canvas.marker(MarkerShape::Star, at, 11, WHITE.into());
        canvas.marker(MarkerShape::Star, at, 8, INK.into());
    }
}

fn right_edge(canvas: &Canvas) -> i32 {
    canvas.width - MARGIN - 10
}
