//! What a model made of a text, laid out for the eye: its snippets, its two graphs and its timeline.
//!
//! These are geometry and plain text, which templates turn into HTML and SVG, and escape. A [`network`] of
//! characters is also drawn here, because it is a file of its own.

mod drawing;
mod highlights;
pub mod network;
mod relational;
mod temporal;
#[cfg(test)]
mod tests;
mod text;
mod timeline;

pub use highlights::HighlightedText;
pub use relational::relational;
pub use temporal::temporal;
pub use timeline::Timeline;
