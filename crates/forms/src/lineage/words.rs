//! What participants read of an item, and whether it could be a mended copy of another.

use std::collections::HashSet;

use tacit_base::text::words::one_line;
use unicode_normalization::UnicodeNormalization;

/// Runs of characters serve every script, with spaces between its words or without.
const RUN_CHARS: usize = 4;
/// Dice's coefficient, from which two texts are alike.
const SIMILARITY_THRESHOLD: f64 = 0.5;

/// An item's texts, such as a question and its two answers, in the order shown.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ItemTexts(Vec<String>);

/// For each of an item's texts, the runs of characters that it has.
pub struct Shingles(Vec<HashSet<[char; RUN_CHARS]>>);

impl ItemTexts {
    pub fn new(parts: &[String]) -> Self {
        Self(parts.iter().map(|part| as_read(part)).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn joined(&self) -> String {
        self.0.join("\n")
    }

    pub fn shingles(&self) -> Shingles {
        let runs = |part: &String| {
            let letters: Vec<char> = format!(" {} ", one_line(part).to_lowercase()).chars().collect();
            letters.array_windows().copied().collect()
        };
        Shingles(self.0.iter().map(runs).collect())
    }
}

/// Line breaks and indentation stay, since in code or verse they are part of the meaning.
fn as_read(text: &str) -> String {
    let line = |line: &str| match one_line(line) {
        words if words.is_empty() => words,
        words => format!("{}{words}", &line[..line.len() - line.trim_start().len()]),
    };
    text.trim().lines().map(line).collect::<Vec<_>>().join("\n").nfc().collect()
}

impl Shingles {
    /// Up to 1, if they are alike at all.
    pub fn similarity(&self, other: &Self) -> Option<f64> {
        Some(self.score(other)).filter(|&score| score >= SIMILARITY_THRESHOLD)
    }

    /// The least alike of the texts decides, or a long context would hide that the answer is a new one.
    pub fn score(&self, other: &Self) -> f64 {
        if self.0.len() != other.0.len() {
            let whole = |parts: &Self| parts.0.iter().flatten().copied().collect();
            return dice(&whole(self), &whole(other));
        }
        self.0.iter().zip(&other.0).map(|(own, theirs)| dice(own, theirs)).reduce(f64::min).unwrap_or(0.0)
    }
}

fn dice(first: &HashSet<[char; RUN_CHARS]>, second: &HashSet<[char; RUN_CHARS]>) -> f64 {
    match first.len() + second.len() {
        // Both are too short to have a run.
        0 => 1.0,
        runs => 2.0 * first.intersection(second).count() as f64 / runs as f64,
    }
}
