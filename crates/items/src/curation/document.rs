//! The text, addressed by code points.

use std::sync::OnceLock;

use tacit_base::text::same_name::tidy;

use crate::extraction::Context;
use crate::graph::Span;
use crate::retrieval::PassageIndex;

/// The byte offset is kept for every so many code points.
const STRIDE: usize = 64;

pub struct CurationDocument {
    pub context: Context,
    length: usize,
    offsets: Vec<usize>,
    passages: OnceLock<PassageIndex>,
}

impl CurationDocument {
    pub fn new(context: Context) -> Self {
        let offsets = context.text.char_indices().step_by(STRIDE).map(|(offset, _)| offset).collect();
        Self { length: context.text.chars().count(), offsets, context, passages: OnceLock::new() }
    }

    pub fn length(&self) -> usize {
        self.length
    }

    pub fn contains(&self, span: Span) -> bool {
        span.start < span.end && span.end <= self.length
    }

    /// The words of `span`, on one line.
    pub fn words(&self, span: Span) -> String {
        tidy(self.context.text.get(self.offset(span.start)..self.offset(span.end)).unwrap_or_default())
    }

    pub fn find(&self, name: &str) -> Vec<Span> {
        self.passages().mentions(name)
    }

    pub fn passages(&self) -> &PassageIndex {
        self.passages.get_or_init(|| PassageIndex::new(&self.context.text))
    }

    fn offset(&self, position: usize) -> usize {
        let text = &self.context.text;
        let Some(&near) = self.offsets.get(position / STRIDE) else { return text.len() };
        text[near..].char_indices().nth(position % STRIDE).map_or(text.len(), |(offset, _)| near + offset)
    }
}
