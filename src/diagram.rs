//! What a model made of a text, laid out for the eye: its snippets, its two graphs and its timeline.
//!
//! Everything here is geometry and plain text. Templates turn it into HTML and SVG, and escape it.

mod drawing;
mod marks;
mod relational;
mod temporal;
#[cfg(test)]
mod tests;
mod text;
mod timeline;

pub use marks::Marked;
pub use relational::relational;
pub use temporal::temporal;
pub use timeline::Timeline;
