//! Boxes and straight lines.

use super::Size;

pub type Point = (f64, f64);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rectangle {
    pub centre: Point,
    /// Half the width and half the height.
    pub half: Point,
}

impl Rectangle {
    pub fn new(centre: Point, (width, height): Size) -> Self {
        Self { centre, half: (f64::from(width) / 2.0, f64::from(height) / 2.0) }
    }

    pub fn grown(self, by: f64) -> Self {
        Self { half: (self.half.0 + by, self.half.1 + by), ..self }
    }

    pub fn moved(self, (across, down): Point) -> Self {
        Self { centre: (self.centre.0 + across, self.centre.1 + down), ..self }
    }

    /// The smallest that holds all of `parts`.
    pub fn around(parts: impl IntoIterator<Item = Self>) -> Self {
        let corners = parts.into_iter().map(|part| (part.top_left(), part.moved(part.half).centre));
        let (low, high) = corners
            .reduce(|(a, b), (c, d)| ((a.0.min(c.0), a.1.min(c.1)), (b.0.max(d.0), b.1.max(d.1))))
            .unwrap_or_default();
        Self { centre: between(low, high, 0.5), half: ((high.0 - low.0) / 2.0, (high.1 - low.1) / 2.0) }
    }

    pub fn top_left(self) -> Point {
        (self.centre.0 - self.half.0, self.centre.1 - self.half.1)
    }

    pub fn size(self) -> Size {
        ((2.0 * self.half.0).ceil() as i32, (2.0 * self.half.1).ceil() as i32)
    }

    pub fn overlaps(self, other: Self) -> bool {
        (self.centre.0 - other.centre.0).abs() < self.half.0 + other.half.0
            && (self.centre.1 - other.centre.1).abs() < self.half.1 + other.half.1
    }

    pub fn is_crossed_by(self, from: Point, to: Point) -> bool {
        let reach = ((to.0 - from.0) / 2.0, (to.1 - from.1) / 2.0);
        let gap = (from.0 + reach.0 - self.centre.0, from.1 + reach.1 - self.centre.1);
        gap.0.abs() < self.half.0 + reach.0.abs()
            && gap.1.abs() < self.half.1 + reach.1.abs()
            && (reach.0 * gap.1 - reach.1 * gap.0).abs()
                <= self.half.0 * reach.1.abs() + self.half.1 * reach.0.abs()
    }

    /// Where the line from its centre to `outside` leaves it.
    pub fn exit_towards(self, outside: Point) -> Point {
        let across = (outside.0 - self.centre.0).abs();
        let down = (outside.1 - self.centre.1).abs();
        between(self.centre, outside, (self.half.0 / across).min(self.half.1 / down).min(1.0))
    }
}

pub fn between(from: Point, to: Point, share: f64) -> Point {
    (from.0 + (to.0 - from.0) * share, from.1 + (to.1 - from.1) * share)
}

/// Unlike `hypot`, this gives the same bits on every machine.
pub fn distance(from: Point, to: Point) -> f64 {
    let (across, down) = (to.0 - from.0, to.1 - from.1);
    (across * across + down * down).sqrt()
}
