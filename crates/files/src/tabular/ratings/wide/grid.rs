//! The first rows of some columns, with one number for all the ways to write a label.

use tacit_base::text::spelling;
use tacit_base::text::spelling::{is_missing, key};

use crate::tabular::Interner;
use crate::tabular::ratings::columns::{RatingColumns, SAMPLED_ROWS};

pub struct SampleGrid {
    /// By column and row.
    pub labels: Vec<Vec<Option<u32>>>,
    /// By label, its number. Yes is 1 and no is 0.
    pub numbers: Vec<Option<f64>>,
}

impl SampleGrid {
    pub fn from_columns(columns: &RatingColumns, chosen: &[usize]) -> Self {
        let mut keys = Interner::default();
        let column = |&at: &usize| {
            let by_code =
                columns.at(at).by_code(|cell| (!is_missing(cell, false)).then(|| keys.intern(&key(cell))));
            columns.at(at).codes().iter().take(SAMPLED_ROWS).map(|&code| by_code[code as usize]).collect()
        };
        let labels = chosen.iter().map(column).collect();
        let number = |key: &str| match key {
            "yes" | "y" | "true" => Some(1.0),
            "no" | "n" | "false" => Some(0.0),
            _ => spelling::value(key),
        };
        Self { labels, numbers: keys.iter().map(number).collect() }
    }

    /// For each row, the labels in these columns, sorted.
    pub fn votes(&self, columns: &[usize]) -> Vec<Vec<u32>> {
        let of_row = |row: usize| {
            let mut votes: Vec<u32> = columns.iter().filter_map(|&at| self.labels[at][row]).collect();
            votes.sort_unstable();
            votes
        };
        (0..self.labels[0].len()).map(of_row).collect()
    }

    /// Cohen's kappa of one column with the others, pooled.
    pub fn agreement(&self, column: usize, others: &[usize]) -> f64 {
        let mut own = vec![0.0; self.numbers.len()];
        let mut theirs = vec![0.0; self.numbers.len()];
        let mut pairs = 0.0;
        let mut equal = 0.0;
        for &other in others.iter().filter(|&&other| other != column) {
            for (a, b) in self.labels[column].iter().zip(&self.labels[other]).filter_map(|(a, b)| a.zip(*b)) {
                own[a as usize] += 1.0;
                theirs[b as usize] += 1.0;
                pairs += 1.0;
                equal += f64::from(a == b);
            }
        }

        let chance = own.iter().zip(theirs).map(|(a, b)| a * b).sum::<f64>() / (pairs * pairs);
        (equal / pairs - chance) / (1.0 - chance)
    }
}
