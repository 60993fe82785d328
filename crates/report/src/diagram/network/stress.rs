//! Points whose distances follow those along the links, by stochastic gradient descent on the stress
//! (Zheng, Pawar and Goodman 2018).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use tacit_base::seeded::Seeded;

use super::geometry::{Point, distance};

const ROUNDS: usize = 30;
/// What is left of the step after each round.
const COOLING: f64 = 0.75;

/// For one connected network, lying along the horizontal.
pub fn positions(neighbours: &[Vec<usize>]) -> Vec<Point> {
    let mut random = Seeded::new(0, "layout");
    let mut pairs: Vec<(usize, usize, f64)> = Vec::new();
    for from in 0..neighbours.len() {
        pairs.extend(
            path_lengths(neighbours, from)
                .into_iter()
                .take(from)
                .enumerate()
                .map(|(to, length)| (from, to, length.into())),
        );
    }

    random.shuffle(&mut pairs);
    let longest = pairs.iter().map(|pair| pair.2).fold(1.0, f64::max);
    let mut points: Vec<Point> =
        neighbours.iter().map(|_| (random.unit() * longest, random.unit() * longest)).collect();

    let mut step = longest * longest;
    for _ in 0..ROUNDS {
        for &(a, b, wanted) in &pairs {
            let actual = distance(points[a], points[b]).max(1e-6);
            let share = (step / (wanted * wanted)).min(1.0) * (actual - wanted) / (2.0 * actual);
            let pull = ((points[b].0 - points[a].0) * share, (points[b].1 - points[a].1) * share);
            points[a] = (points[a].0 + pull.0, points[a].1 + pull.1);
            points[b] = (points[b].0 - pull.0, points[b].1 - pull.1);
        }
        step *= COOLING;
    }

    levelled(points)
}

/// In pixels. A link between busy characters is longer, which makes room around them.
fn path_lengths(neighbours: &[Vec<usize>], from: usize) -> Vec<u32> {
    let mut lengths = vec![u32::MAX; neighbours.len()];
    let mut nearest = BinaryHeap::from([(Reverse(0), from)]);
    lengths[from] = 0;
    while let Some((Reverse(length), node)) = nearest.pop() {
        if length > lengths[node] {
            continue;
        }
        for &next in &neighbours[node] {
            let busyness = ((neighbours[node].len() + neighbours[next].len()) as f64).sqrt();
            let further = length + 90 + (34.0 * busyness) as u32;
            if further < lengths[next] {
                lengths[next] = further;
                nearest.push((Reverse(further), next));
            }
        }
    }
    lengths
}

/// Turned so that the two points furthest apart are level.
fn levelled(points: Vec<Point>) -> Vec<Point> {
    let furthest = |from: Point| {
        points
            .iter()
            .copied()
            .max_by(|&a, &b| distance(from, a).total_cmp(&distance(from, b)))
            .unwrap_or(from)
    };
    let left = furthest(points.first().copied().unwrap_or_default());
    let right = furthest(left);
    let span = distance(left, right).max(1e-6);
    let cosine = (right.0 - left.0) / span;
    let sine = (right.1 - left.1) / span;
    points.iter().map(|&(x, y)| (x * cosine + y * sine, y * cosine - x * sine)).collect()
}
