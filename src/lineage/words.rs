//! Whether one text could be a mended copy of another.

use std::collections::HashSet;

/// Runs of characters serve every script, with spaces between its words or without.
const RUN_CHARS: usize = 4;
/// Dice's coefficient, from which two texts are alike.
const ALIKE: f64 = 0.5;

/// The runs of characters that a text has.
pub struct Shingles(HashSet<[char; RUN_CHARS]>);

impl Shingles {
    pub fn new(text: &str) -> Self {
        let letters: Vec<char> = format!(" {} ", text.to_lowercase()).chars().collect();
        Self(letters.array_windows().copied().collect())
    }

    /// Up to 1, if they are alike at all.
    pub fn likeness(&self, other: &Self) -> Option<f64> {
        let shared = self.0.intersection(&other.0).count();
        let dice = 2.0 * shared as f64 / (self.0.len() + other.0.len()).max(1) as f64;
        (dice >= ALIKE).then_some(dice)
    }
}
