//! Ranking passages: by their words (BM25), by their embeddings, or by both.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::chunking;
use super::words::{WordIndex, folded};
use crate::graph::{Character, Span};

/// BM25's usual constants, but for length, which counts for less: long sentences tend to explain.
const SATURATION: f64 = 1.2;
const LENGTH_WEIGHT: f64 = 0.3;
/// Someone named in the sentence before or after may be this one's "he" or "she".
const NEARBY: f64 = 0.3;
/// The usual constant of reciprocal rank fusion.
const RANK_DAMPING: f64 = 60.0;
const FUNCTION_WORDS: [&str; 9] = ["a", "an", "the", "is", "of", "in", "to", "by", "with"];

/// A text's sentences, indexed once for many queries.
pub struct PassageIndex {
    spans: Vec<Span>,
    mean_length: f64,
    words: WordIndex,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PassageQuery {
    /// Each by all their names.
    people: Vec<Vec<String>>,
    words: BTreeSet<String>,
}

/// The passages whose embeddings are nearest to a query's, of those offered so far.
pub struct NearestPassages {
    query: Vec<f32>,
    most: usize,
    best: Vec<(f32, Span)>,
}

impl PassageQuery {
    /// `words` says what is sought, such as "father" or "father daughter".
    pub fn about(people: &[&Character], words: &str) -> Self {
        Self {
            people: people.iter().map(|person| person.names().map(str::to_owned).collect()).collect(),
            words: folded(words).filter(|word| !FUNCTION_WORDS.contains(&word.as_str())).collect(),
        }
    }
}

impl PassageIndex {
    pub fn new(text: &str) -> Self {
        let spans = chunking::passages(text);
        let length: usize = spans.iter().map(|span| span.end - span.start).sum();
        Self { mean_length: length as f64 / spans.len().max(1) as f64, spans, words: WordIndex::new(text) }
    }

    pub fn spans(&self) -> &[Span] {
        &self.spans
    }

    pub fn mentions(&self, name: &str) -> Vec<Span> {
        self.words.find(name)
    }

    /// Each character's mentions, in order. Where names overlap the longer counts, so that "Mrs. Bennet"
    /// is no mention of "Bennet".
    pub fn cast_mentions(&self, cast: &[Character]) -> Vec<Vec<Span>> {
        let mut found = BTreeSet::new();
        for (index, character) in cast.iter().enumerate() {
            let spans = character.names().flat_map(|name| self.mentions(name));
            found.extend(spans.map(|span| (span.start, Reverse(span.end), index)));
        }

        let mut mentions = vec![Vec::new(); cast.len()];
        let mut reached = 0;
        for (start, Reverse(end), index) in found {
            if end > reached {
                mentions[index].push(Span { start, end });
                reached = end;
            }
        }
        mentions
    }

    /// The `most` best passages, the best first. None that has nothing of the query.
    pub fn rank(&self, query: &PassageQuery, most: usize) -> Vec<Span> {
        let people = query.people.iter().map(|names| self.around(names));
        let words = query.words.iter().map(|word| {
            let plural = format!("{word}s");
            self.counts(self.words.starts(word).chain(self.words.starts(&plural)))
        });

        // For each passage: its score, how many of the people it names, and whether it has any of the words.
        let mut found = BTreeMap::<usize, (f64, f64, f64)>::new();
        for (term, counts) in people.chain(words).enumerate() {
            let holders = counts.values().filter(|&&count| count >= 1.0).count() as f64;
            let rarity = (1.0 + (self.spans.len() as f64 - holders + 0.5) / (holders + 0.5)).ln();
            for (passage, count) in counts {
                let (score, named, worded) = found.entry(passage).or_default();
                *score += rarity * self.saturated(count, passage);
                if term < query.people.len() {
                    *named += count.min(1.0);
                } else {
                    *worded = 1.0;
                }
            }
        }

        // A rare word alone, about other people, is worth less than a passage with all parts of the claim.
        let scores = found
            .into_iter()
            .map(|(passage, (score, named, worded))| (self.spans[passage], score * (named + worded).powi(2)));
        best(scores.collect(), most)
    }

    /// `spans` in the order of the text, each with the passage before it, and joined where they touch.
    pub fn in_context(&self, spans: &[Span]) -> Vec<Span> {
        let chosen = spans.iter().filter_map(|span| self.holding(span.start));
        let chosen: BTreeSet<usize> =
            chosen.flat_map(|passage| [passage.saturating_sub(1), passage]).collect();
        let chosen: Vec<usize> = chosen.into_iter().collect();
        let joined =
            |run: &[usize]| Span { start: self.spans[run[0]].start, end: self.spans[run[run.len() - 1]].end };
        chosen.chunk_by(|a, b| a + 1 == *b).map(joined).collect()
    }

    fn around(&self, names: &[String]) -> BTreeMap<usize, f64> {
        let mut counts =
            self.counts(names.iter().flat_map(|name| self.mentions(name)).map(|span| span.start));
        let neighbours = counts.keys().flat_map(|&at| [at.saturating_sub(1), at + 1]);
        for neighbour in neighbours.filter(|&at| at < self.spans.len()).collect::<Vec<_>>() {
            counts.entry(neighbour).or_insert(NEARBY);
        }
        counts
    }

    fn counts(&self, starts: impl Iterator<Item = usize>) -> BTreeMap<usize, f64> {
        let mut counts = BTreeMap::new();
        for passage in starts.filter_map(|start| self.holding(start)) {
            *counts.entry(passage).or_default() += 1.0;
        }
        counts
    }

    fn holding(&self, point: usize) -> Option<usize> {
        self.spans.partition_point(|span| span.start <= point).checked_sub(1)
    }

    fn saturated(&self, count: f64, passage: usize) -> f64 {
        let Span { start, end } = self.spans[passage];
        let length = 1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * (end - start) as f64 / self.mean_length;
        count * (SATURATION + 1.0) / (count + SATURATION * length)
    }
}

impl NearestPassages {
    pub fn to(query: Vec<f32>, most: usize) -> Self {
        Self { query, most, best: Vec::new() }
    }

    /// Embeddings have unit length, so their product is their cosine.
    pub fn offer(&mut self, passage: Span, embedding: &[f32]) {
        let cosine: f32 = self.query.iter().zip(embedding).map(|(a, b)| a * b).sum();
        self.best.insert(self.best.partition_point(|&(other, _)| other >= cosine), (cosine, passage));
        self.best.truncate(self.most);
    }

    pub fn ranking(&self) -> Vec<Span> {
        self.best.iter().map(|&(_, passage)| passage).collect()
    }
}

/// One ranking from several. Embeddings find a paraphrase and confuse names; words do the opposite.
pub fn fuse(rankings: &[Vec<Span>], most: usize) -> Vec<Span> {
    let mut scores = BTreeMap::new();
    for (rank, passage) in rankings.iter().flat_map(|ranking| ranking.iter().enumerate()) {
        *scores.entry(*passage).or_default() += 1.0 / (RANK_DAMPING + rank as f64);
    }
    best(scores.into_iter().collect(), most)
}

/// Of equals, the earliest.
fn best(mut scores: Vec<(Span, f64)>, most: usize) -> Vec<Span> {
    scores.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    scores.into_iter().take(most).map(|(passage, _)| passage).collect()
}
