//! What an estimate's variance is made of, from which that of another sample can be foretold.

use super::variance::{Term, variances};

/// Each variance is that of the sample at hand.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[doc(hidden)]
pub struct Spread {
    /// Over contexts: of people's votes, and of what the models fail to predict.
    pub contexts: [f64; 2],
    /// The same over people.
    pub people: [f64; 2],
    /// The part of either variance over contexts that would be the votes' own noise, if every row had one vote.
    /// `None` if no row has two.
    pub noise: Option<f64>,
    /// How much of that noise the sample has: the mean over rows of one over their votes.
    pub noise_left: f64,
}

impl Spread {
    pub(super) fn of(terms: &[Term]) -> Self {
        let [alone, residual] = variances(terms, 0.0);
        let mut terms = terms.to_vec();
        terms.sort_by_key(|term| (term.context, term.row, term.rater));

        let (mut rows, mut repeated, mut noise, mut noise_left) = (0.0, 0.0, 0.0, 0.0);
        for context in terms.chunk_by(|a, b| a.context == b.context) {
            let mut own: Vec<&[Term]> = context.chunk_by(|a, b| a.row == b.row).collect();
            rows += own.len() as f64;
            noise_left += own.iter().map(|votes| 1.0 / votes.len() as f64).sum::<f64>();
            own.retain(|votes| votes.len() > 1);
            repeated += own.len() as f64;
            noise += noise_of_context(&own);
        }
        Self {
            contexts: [alone.contexts.0, residual.contexts.0],
            people: [alone.people.0, residual.people.0],
            noise: (repeated > 0.0).then(|| noise * rows / repeated),
            noise_left: noise_left / rows.max(1.0),
        }
    }
}

/// How a context's sum varies from each row's first vote to its second and so on. One person's mood in a context counts too.
fn noise_of_context(rows: &[&[Term]]) -> f64 {
    let Some(turns) = rows.iter().map(|votes| votes.len()).min() else { return 0.0 };
    let sum = |turn: usize| rows.iter().map(|votes| votes[turn].deviation * votes.len() as f64).sum();
    let sums: Vec<f64> = (0..turns).map(sum).collect();
    let mean = sums.iter().sum::<f64>() / turns as f64;
    sums.iter().map(|sum| (sum - mean).powi(2)).sum::<f64>() / (turns - 1) as f64
}
