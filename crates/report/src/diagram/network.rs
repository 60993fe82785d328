//! A network of characters: where each goes, and the whole drawn as a stand-alone SVG.

mod edges;
mod geometry;
mod layout;
mod picture;
mod stress;
mod svg;
#[cfg(test)]
mod tests;

use tacit_items::graph::Graph;

pub use self::layout::layout;
use super::drawing::LINE_HEIGHT;
use super::text;

/// Past these, a drawing would be slow to make and useless to look at.
pub const MAX_CHARACTERS: usize = 1000;
pub const MAX_RELATIONS: usize = 50_000;

/// Width and height in pixels.
pub type Size = (i32, i32);

/// A `stamp` is printed across the top, so that it stays with the drawing wherever that is pasted.
pub fn svg(graph: &Graph, stamp: Option<&str>) -> String {
    svg::draw(&picture::NetworkPicture::from_graph(graph), &graph.context.id, stamp)
}

/// The lines of a name at 14 px, and the size of a box around them.
pub fn name_box(name: &str) -> (Vec<String>, Size) {
    let lines = text::wrap(&shortened(name, 60), 150);
    let width = lines.iter().map(|line| text::width(line)).max().unwrap_or(0);
    let height = LINE_HEIGHT * lines.len().max(1) as i32;
    (lines, (width + 20, height + 12))
}

fn shortened(text: &str, letters: usize) -> String {
    match text.chars().nth(letters) {
        Some(_) => text.chars().take(letters - 1).chain(['…']).collect(),
        None => text.to_owned(),
    }
}
