//! Places for linked boxes, none of which overlap. The same input gives the same places on every machine.

use std::cmp::Reverse;

use serde::Serialize;

use super::geometry::{Point, Rectangle, distance};
use super::{MAX_CHARACTERS, Size, stress};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct NetworkLayout {
    pub width: i32,
    pub height: i32,
    /// Of each box, from the top left.
    pub centres: Vec<(i32, i32)>,
}

/// The least space between two boxes.
const GAP: f64 = 22.0;
/// Around each connected part.
const MARGIN: f64 = 18.0;
/// Names are wider than they are tall.
const STRETCH: f64 = 1.3;
/// Between the places that are tried for a box.
const GRID: f64 = 20.0;
/// Moving boxes off lines takes time in proportion to boxes times links.
const MAX_TO_UNTANGLE: usize = 20_000;

/// `links` are pairs of indices into `sizes`, in either order. Repeats and loops are ignored.
pub fn layout(sizes: &[Size], links: &[(usize, usize)]) -> NetworkLayout {
    spread(sizes, links, 1.0)
}

/// With links `scale` times as long.
pub(super) fn spread(sizes: &[Size], links: &[(usize, usize)], scale: f64) -> NetworkLayout {
    let mut neighbours = vec![Vec::new(); sizes.len()];
    for &(a, b) in links.iter().filter(|&&(a, b)| a != b && a.max(b) < sizes.len()) {
        neighbours[a].push(b);
        neighbours[b].push(a);
    }
    for own in &mut neighbours {
        own.sort_unstable();
        own.dedup();
    }

    let arranged = |members: Vec<usize>| {
        let within = |&node: &usize| {
            neighbours[node].iter().filter_map(|next| members.binary_search(next).ok()).collect()
        };
        let neighbours: Vec<Vec<usize>> = members.iter().map(within).collect();
        let points =
            stress::positions(&neighbours).into_iter().map(|(x, y)| (x * scale * STRETCH, y * scale));
        let boxes = points.zip(&members).map(|(at, &node)| Rectangle::new(at, sizes[node])).collect();
        let mut part = ConnectedComponent { boxes, neighbours };
        part.separate();
        part.untangle();
        members.into_iter().zip(part.boxes).collect()
    };

    pack(components(&neighbours).into_iter().map(arranged).collect())
}

/// The largest first, each in ascending order. One too large to arrange is given as single nodes.
fn components(neighbours: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut components = Vec::new();
    let mut seen = vec![false; neighbours.len()];
    for start in 0..neighbours.len() {
        let mut members = Vec::new();
        let mut waiting = vec![start];
        while let Some(node) = waiting.pop() {
            if !std::mem::replace(&mut seen[node], true) {
                members.push(node);
                waiting.extend(&neighbours[node]);
            }
        }
        members.sort_unstable();
        let size = if members.len() > MAX_CHARACTERS { 1 } else { MAX_CHARACTERS };
        components.extend(members.chunks(size).map(<[usize]>::to_vec));
    }
    components.sort_by_key(|members| Reverse(members.len()));
    components
}

struct ConnectedComponent {
    boxes: Vec<Rectangle>,
    neighbours: Vec<Vec<usize>>,
}

impl ConnectedComponent {
    /// Each box, the busiest first, takes the nearest place that is free.
    fn separate(&mut self) {
        let mut order: Vec<usize> = (0..self.boxes.len()).collect();
        order.sort_by_key(|&node| Reverse(self.neighbours[node].len()));
        let mut settled: Vec<Rectangle> = Vec::new();
        for node in order {
            let wanted = self.boxes[node];
            let mut places = (0..).flat_map(ring).map(|offset| wanted.moved(offset));
            let free = places.find(|place| !settled.iter().any(|other| other.overlaps(place.grown(GAP))));
            self.boxes[node] = free.unwrap_or(wanted);
            settled.push(self.boxes[node]);
        }
    }

    /// Nudges boxes so that fewer lines pass behind a name that they do not belong to.
    fn untangle(&mut self) {
        let ends = self.neighbours.iter().enumerate().flat_map(|(a, own)| own.iter().map(move |&b| (a, b)));
        let links: Vec<(usize, usize)> = ends.filter(|(a, b)| a < b).collect();
        if links.len() * self.boxes.len() > MAX_TO_UNTANGLE {
            return;
        }

        for node in (0..self.boxes.len()).cycle().take(2 * self.boxes.len()) {
            let here = self.boxes[node];
            if self.tangles(node, here, &links) == 0 {
                continue;
            }
            let is_free = |place: &Rectangle| {
                self.boxes
                    .iter()
                    .enumerate()
                    .all(|(other, taken)| other == node || !taken.overlaps(place.grown(GAP)))
            };
            let places = (0..=3).flat_map(ring).map(|offset| here.moved(offset)).filter(is_free);
            self.boxes[node] = places.min_by_key(|&place| self.tangles(node, place, &links)).unwrap_or(here);
        }
    }

    /// With `node` at `place`: the lines that pass behind it, and the boxes that its own pass behind.
    fn tangles(&self, node: usize, place: Rectangle, links: &[(usize, usize)]) -> usize {
        const CLEARANCE: f64 = 6.0;
        let centre = |node: usize| self.boxes[node].centre;
        let behind_it = links.iter().filter(|&&(a, b)| {
            a != node && b != node && place.grown(CLEARANCE).is_crossed_by(centre(a), centre(b))
        });
        let behind_others = self.neighbours[node].iter().map(|&end| {
            let others = self.boxes.iter().enumerate().filter(|&(other, _)| other != node && other != end);
            others
                .filter(|(_, other)| other.grown(CLEARANCE).is_crossed_by(place.centre, centre(end)))
                .count()
        });
        behind_it.count() + behind_others.sum::<usize>()
    }
}

/// The offsets on the edge of a square `radius` steps from its centre, the nearest first.
fn ring(radius: i32) -> Vec<Point> {
    let square = (-radius..=radius).flat_map(|x| (-radius..=radius).map(move |y| (x, y)));
    let edge = square.filter(|(x, y)| x.abs().max(y.abs()) == radius);
    let mut offsets: Vec<Point> = edge.map(|(x, y)| (f64::from(x) * GRID, f64::from(y) * GRID)).collect();
    offsets.sort_by(|&a, &b| distance((0.0, 0.0), a).total_cmp(&distance((0.0, 0.0), b)));
    offsets
}

/// Sets the parts in rows, on a page about half as wide again as it is tall.
fn pack(parts: Vec<Vec<(usize, Rectangle)>>) -> NetworkLayout {
    let frames: Vec<Rectangle> = parts
        .iter()
        .map(|part| Rectangle::around(part.iter().map(|&(_, place)| place)).grown(MARGIN))
        .collect();
    let area: f64 = frames.iter().map(|frame| 4.0 * frame.half.0 * frame.half.1).sum();
    let widest = frames.iter().map(|frame| frame.size().0).max().unwrap_or(0);
    let limit =
        if widest > 600 { widest.max(area.sqrt() as i32) } else { ((1.5 * area).sqrt() as i32).max(600) };

    let mut layout =
        NetworkLayout { width: 0, height: 0, centres: vec![(0, 0); parts.iter().map(Vec::len).sum()] };
    let (mut left, mut top) = (0, 0);
    for (part, frame) in parts.into_iter().zip(frames) {
        let (width, height) = frame.size();
        let corner = frame.top_left();
        if left + width > limit {
            (left, top) = (0, layout.height);
        }
        for (node, Rectangle { centre: (x, y), .. }) in part {
            layout.centres[node] =
                (left + (x - corner.0).round() as i32, top + (y - corner.1).round() as i32);
        }
        left += width;
        layout.width = layout.width.max(left);
        layout.height = layout.height.max(top + height);
    }
    layout
}
