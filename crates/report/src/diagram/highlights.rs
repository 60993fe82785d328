//! A text, cut where the snippets of its explicit triplets begin and end.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::Serialize;
use tacit_items::extraction::{Extraction, StatementId, StatementStatus};
use tacit_items::triplet::folded;
use unicode_normalization::UnicodeNormalization;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct HighlightedText {
    /// Together they are the whole text.
    pub pieces: Vec<TextSegment>,
    /// The triplets whose snippet is not in the text.
    pub unfound: Vec<StatementId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct TextSegment {
    pub text: String,
    /// The triplets whose snippet covers this piece.
    pub within: Vec<StatementId>,
    /// Those of them whose snippet ends with it.
    pub ends: Vec<StatementId>,
}

impl HighlightedText {
    pub fn from_extraction(extraction: &Extraction) -> Self {
        let text = &extraction.context.text;
        let index = WordFinder::new(text);

        let mut found = Vec::new();
        let mut unfound = Vec::new();
        for statement in &extraction.triplets {
            let StatementStatus::Explicit { snippet } = &statement.status else { continue };
            match index.find(snippet) {
                Some(range) => found.push((statement.id, range)),
                None if snippet.trim().is_empty() => {}
                None => unfound.push(statement.id),
            }
        }

        let edges = found.iter().flat_map(|(_, range)| [range.start, range.end]);
        let cuts: Vec<usize> = edges.chain([0, text.len()]).collect::<BTreeSet<_>>().into_iter().collect();
        let piece = |cut: &[usize]| {
            let covering = || found.iter().filter(|(_, range)| range.contains(&cut[0]));
            TextSegment {
                text: text[cut[0]..cut[1]].to_owned(),
                within: covering().map(|(id, _)| *id).collect(),
                ends: covering().filter(|(_, range)| range.end == cut[1]).map(|(id, _)| *id).collect(),
            }
        };
        Self { pieces: cuts.windows(2).map(piece).collect(), unfound }
    }
}

/// Finds words as the pipeline does, whatever their case, spacing and typography.
struct WordFinder<'a> {
    text: &'a str,
    plain: String,
    /// For each byte of `plain`, the character of `text` that it comes from.
    origins: Vec<Range<usize>>,
}

impl<'a> WordFinder<'a> {
    fn new(text: &'a str) -> Self {
        let mut plain = String::new();
        let mut origins = Vec::new();
        for (at, c) in text.char_indices() {
            plain.extend(folded(c.encode_utf8(&mut [0; 4])).nfd());
            origins.resize(plain.len(), at..at + c.len_utf8());
        }
        Self { text, plain, origins }
    }

    /// The first place where `snippet` stands as whole words, or else the first where it stands at all.
    fn find(&self, snippet: &str) -> Option<Range<usize>> {
        let wanted = WordFinder::new(snippet.trim_end_matches(['.', ','])).plain;
        let last = wanted.len().checked_sub(1)?;

        let places = || {
            let starts = self.plain.match_indices(&wanted).map(|(at, _)| at);
            starts.map(|at| self.origins[at].start..self.origins[at + last].end)
        };
        let is_whole = |range: &Range<usize>| {
            !self.text[..range.start].ends_with(char::is_alphanumeric)
                && !self.text[range.end..].starts_with(char::is_alphanumeric)
        };
        places().find(is_whole).or_else(|| places().next())
    }
}
