//! Finding things in a document: where a name stands, and which passages bear on a claim.

mod chunking;
pub mod names;
mod ranking;
#[cfg(test)]
mod tests;
mod words;

pub use chunking::{passages, pieces};
pub use ranking::{NearestPassages, PassageIndex, PassageQuery, fuse};
pub(crate) use words::SHORT_TITLES;
pub use words::folded;

use crate::graph::Span;

/// Where `name` stands in `text`. For many names, ask one [`PassageIndex`].
pub fn mentions(text: &str, name: &str) -> Vec<Span> {
    words::WordIndex::new(text).find(name)
}

/// The text of each span, found in one pass. What lies past the end of `text` is left off.
pub fn excerpts<'a>(text: &'a str, spans: &[Span]) -> Vec<&'a str> {
    let mut points: Vec<usize> = spans.iter().flat_map(|span| [span.start, span.end]).collect();
    points.sort_unstable();
    points.dedup();

    let mut rest = text.chars();
    let mut passed = 0;
    let mut byte_of = |point: usize| {
        if point > passed {
            rest.nth(point - passed - 1);
        }
        passed = point;
        text.len() - rest.as_str().len()
    };

    let bytes: Vec<usize> = points.iter().map(|&point| byte_of(point)).collect();
    let byte = |point| bytes[points.partition_point(|&other| other < point)];
    spans.iter().map(|span| &text[byte(span.start.min(span.end))..byte(span.end)]).collect()
}
