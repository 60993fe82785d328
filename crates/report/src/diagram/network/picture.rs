//! Where the names, the lines and the lines' labels go. No label covers a name or another label.

use tacit_items::graph::Graph;

use super::edges::{NetworkEdge, network_edges};
use super::geometry::{Point, Rectangle, between, distance};
use super::layout::spread;
use super::{Size, name_box};
use crate::diagram::text;

pub struct NetworkPicture<'a> {
    pub names: Vec<NameBox<'a>>,
    pub lines: Vec<EdgeLine>,
    pub frame: Rectangle,
}

pub struct NameBox<'a> {
    pub whole: &'a str,
    pub lines: Vec<String>,
    pub place: Rectangle,
}

pub struct EdgeLine {
    pub edge: NetworkEdge,
    pub from: Point,
    pub to: Point,
    /// `None` if there is no room, and then the edge is listed under the drawing.
    pub label: Option<Rectangle>,
}

pub const ROW_HEIGHT: i32 = 14;
/// Before each row of a label.
pub const ARROW_WIDTH: i32 = 18;
/// An edge with more relations than this is listed instead.
const MAX_ROWS: usize = 6;
/// The drawing grows by these steps until its labels fit.
const SCALES: [f64; 4] = [1.0, 1.3, 1.7, 2.2];
/// With more lines than this they never all fit, and trying is slow.
const MAX_TO_RETRY: usize = 250;

impl<'a> NetworkPicture<'a> {
    pub fn from_graph(graph: &'a Graph) -> Self {
        let mut picture = Self::at_scale(graph, SCALES[0]);
        let larger = if picture.lines.len() > MAX_TO_RETRY { &SCALES[2..3] } else { &SCALES[1..] };
        for &scale in larger {
            if picture.lines.iter().any(|line| line.label.is_none() && label_size(&line.edge).is_some()) {
                picture = Self::at_scale(graph, scale);
            }
        }
        picture
    }

    fn at_scale(graph: &'a Graph, scale: f64) -> Self {
        let edges = network_edges(graph);

        let (lines, sizes): (Vec<_>, Vec<Size>) =
            graph.characters.iter().map(|character| name_box(&character.name)).unzip();
        let centres = spread(&sizes, &edges.iter().map(|edge| edge.ends).collect::<Vec<_>>(), scale).centres;
        let places =
            centres.into_iter().zip(sizes).map(|((x, y), size)| Rectangle::new((x.into(), y.into()), size));
        let names = graph.characters.iter().zip(lines).zip(places);
        let names: Vec<NameBox> = names
            .map(|((character, lines), place)| NameBox { whole: &character.name, lines, place })
            .collect();

        let line = |edge: NetworkEdge| {
            let a = names[edge.ends.0].place;
            let b = names[edge.ends.1].place;
            EdgeLine { from: a.exit_towards(b.centre), to: b.exit_towards(a.centre), label: None, edge }
        };
        let mut lines: Vec<EdgeLine> = edges.into_iter().map(line).collect();

        let taken = place_labels(&mut lines, names.iter().map(|name| name.place.grown(3.0)).collect());
        Self { names, lines, frame: Rectangle::around(taken) }
    }
}

/// Short lines choose first, since they have the least choice. Each takes the free place that hides the
/// fewest other lines, nearest its middle. Gives all the places now taken.
fn place_labels(lines: &mut [EdgeLine], mut taken: Vec<Rectangle>) -> Vec<Rectangle> {
    let mut order: Vec<usize> = (0..lines.len()).collect();
    order.sort_by_key(|&index| distance(lines[index].from, lines[index].to) as i64);
    let rivals = if lines.len() > MAX_TO_RETRY { 0 } else { lines.len() };
    for index in order {
        let EdgeLine { from, to, ref edge, .. } = lines[index];
        let Some(size) = label_size(edge) else { continue };

        let shares = (0..=10).flat_map(|step| [-step, step]).skip(1).map(|step| 0.5 + 0.04 * f64::from(step));
        let places = shares.map(|share| Rectangle::new(between(from, to, share), size));
        let free = places.filter(|place| !taken.iter().any(|other| other.overlaps(place.grown(2.0))));
        let hidden = |place: &Rectangle| {
            lines[..rivals].iter().filter(|line| place.is_crossed_by(line.from, line.to)).count()
        };
        lines[index].label = free.min_by_key(hidden);
        taken.extend(lines[index].label);
    }
    taken
}

/// `None` for an edge that no line could carry.
fn label_size(edge: &NetworkEdge) -> Option<Size> {
    let widest = edge.relations.iter().map(|relation| small_width(&relation.text())).max()?;
    let fits = edge.ends.0 != edge.ends.1 && edge.relations.len() <= MAX_ROWS;
    fits.then(|| (ARROW_WIDTH + widest + 4, ROW_HEIGHT * edge.relations.len() as i32 + 4))
}

/// At 11 px.
pub fn small_width(words: &str) -> i32 {
    text::width(words) * 11 / 14
}
