//! The text, addressed by code points.

use crate::extraction::Context;
use crate::graph::Span;

/// The byte offset is kept for every so many code points.
const STRIDE: usize = 64;

pub struct Document {
    pub context: Context,
    length: usize,
    offsets: Vec<usize>,
}

impl Document {
    pub fn new(context: Context) -> Self {
        let offsets = context.text.char_indices().step_by(STRIDE).map(|(offset, _)| offset).collect();
        Self { length: context.text.chars().count(), offsets, context }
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
        let text = &self.context.text;
        let mut words = name.split(' ');
        let first = words.next().unwrap_or_default();
        let (mut seen, mut count) = (0, 0);
        let found = text.match_indices(first).filter_map(|(start, _)| {
            let mut rest = &text[start + first.len()..];
            for word in words.clone() {
                rest = rest.strip_prefix(char::is_whitespace)?.trim_start().strip_prefix(word)?;
            }
            if text[..start].ends_with(char::is_alphanumeric) || rest.starts_with(char::is_alphanumeric) {
                return None;
            }
            count += text[seen..start].chars().count();
            seen = start;
            Some(Span { start: count, end: count + text[start..text.len() - rest.len()].chars().count() })
        });
        found.collect()
    }

    fn offset(&self, position: usize) -> usize {
        let text = &self.context.text;
        let Some(&near) = self.offsets.get(position / STRIDE) else { return text.len() };
        text[near..].char_indices().nth(position % STRIDE).map_or(text.len(), |(offset, _)| near + offset)
    }
}

/// With single spaces between its words, and none around them.
pub fn tidy(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}
