//! Standard scores, and the first two principal components.

use crate::mean;

/// Gives every coordinate a mean of 0 and a standard deviation of 1, or makes it 0 if it never varies.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Standardiser {
    /// The mean and standard deviation of each coordinate.
    moments: Vec<(f64, f64)>,
}

/// The plane through the origin along which centred points vary most.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Plane {
    /// Two unit vectors, each with its largest element positive. One along which nothing varies is 0.
    pub axes: [Vec<f64>; 2],
    /// The share of the variance that lies along each.
    pub explained: [f64; 2],
}

const NEGLIGIBLE: f64 = 1e-9;
const POWER_ROUNDS: usize = 500;

impl Standardiser {
    pub fn fit(points: &[Vec<f64>]) -> Self {
        let moments = |axis: usize| {
            let values = || points.iter().map(|point| point[axis]);
            let centre = mean(values()).unwrap_or(0.0);
            (centre, mean(values().map(|value| (value - centre).powi(2))).unwrap_or(0.0).sqrt())
        };
        Self { moments: (0..dimensions(points)).map(moments).collect() }
    }

    pub fn apply(&self, point: &[f64]) -> Vec<f64> {
        let score = |(value, &(centre, spread)): (&f64, &(f64, f64))| {
            if spread > NEGLIGIBLE { (value - centre) / spread } else { 0.0 }
        };
        point.iter().zip(&self.moments).map(score).collect()
    }
}

impl Plane {
    /// By power iteration on the covariance matrix of points whose mean is 0.
    pub fn fit(points: &[Vec<f64>]) -> Self {
        let size = dimensions(points);
        let product =
            |a: usize, b: usize| mean(points.iter().map(|point| point[a] * point[b])).unwrap_or(0.0);
        let mut covariance: Vec<Vec<f64>> =
            (0..size).map(|a| (0..size).map(|b| product(a, b)).collect()).collect();
        let total: f64 = (0..size).map(|axis| covariance[axis][axis]).sum();
        let [first, second] = [(); 2].map(|()| take_component(&mut covariance));
        let explained = [first.1, second.1].map(|variance| variance / total.max(NEGLIGIBLE));
        Self { axes: [first.0, second.0], explained }
    }

    pub fn project(&self, point: &[f64]) -> [f64; 2] {
        [dot(&self.axes[0], point), dot(&self.axes[1], point)]
    }
}

/// The leading eigenvector and its variance, which is then removed from `covariance`.
fn take_component(covariance: &mut [Vec<f64>]) -> (Vec<f64>, f64) {
    // An irregular start is unlikely to be at right angles to the answer.
    let mut axis: Vec<f64> = (0..covariance.len()).map(|index| (index as f64 + 2.0).sqrt().recip()).collect();
    let mut variance = 0.0;
    for _ in 0..POWER_ROUNDS {
        let next: Vec<f64> = covariance.iter().map(|row| dot(row, &axis)).collect();
        variance = dot(&next, &next).sqrt();
        if variance < NEGLIGIBLE {
            return (vec![0.0; axis.len()], 0.0);
        }
        let largest = next.iter().copied().max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(1.0);
        axis = next.iter().map(|value| value / variance * largest.signum()).collect();
    }
    for (row, a) in covariance.iter_mut().zip(&axis) {
        row.iter_mut().zip(&axis).for_each(|(cell, b)| *cell -= variance * a * b);
    }
    (axis, variance)
}

fn dimensions(points: &[Vec<f64>]) -> usize {
    points.iter().map(Vec::len).min().unwrap_or(0)
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn coordinates_that_move_together_share_the_first_component() {
        let corners = [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)];
        let raw: Vec<_> = corners.iter().map(|&(a, b)| vec![a, 10.0 * a + 3.0, b, 7.0]).collect();
        let standardiser = Standardiser::fit(&raw);
        let points: Vec<_> = raw.iter().map(|point| standardiser.apply(point)).collect();
        let plane = Plane::fit(&points);
        let [x, y] = plane.project(&points[1]);
        let found = [plane.explained[0], plane.explained[1], x, y];
        let expected = [2.0 / 3.0, 1.0 / 3.0, 2f64.sqrt(), -1.0];
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9), "{found:?}");
    }
}
