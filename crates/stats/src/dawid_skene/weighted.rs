//! Dawid-Skene for a few votes an item and a few dozen a rater, where the full fit trusts its own guesses.

use super::{MAX_PARAMETERS, Parameters, likeliest};
use crate::{Label, Ratings, Undefined};

/// More steps make the fit surer of its labels, and no more often right.
const STEPS: usize = 5;
/// Each row of a rater's matrix is shrunk to everyone's by this many votes.
const POOLED_VOTES: f64 = 4.0;

/// The consensus that stopping relies on when it weighs raters. It follows from the votes alone, in whatever order
/// they came.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WeightedConsensus {
    /// The likeliest label of each item; none if it has no votes or two are equally likely.
    pub consensus: Vec<Option<Label>>,
    /// For each item, the probability of that label. It is 0 with fewer than two votes.
    pub certainty: Vec<f64>,
}

impl WeightedConsensus {
    /// Undefined if there are too many raters and labels to hold in memory.
    pub fn fit(ratings: &Ratings) -> Result<Self, Undefined> {
        let labels = ratings.labels();
        if ratings.raters().saturating_mul(labels * labels) > MAX_PARAMETERS {
            return Err(Undefined::TooManyParameters);
        }

        // A lone vote agrees with itself, and would make its rater look faultless.
        let compared: Vec<usize> =
            (0..ratings.items()).filter(|&item| ratings.votes(item).len() > 1).collect();
        let is_used: Vec<bool> = ratings.label_totals().iter().map(|&votes| votes > 0).collect();
        let mut posterior = vec![0.0; labels];
        let mut logs: Option<Parameters> = None;
        for _ in 0..STEPS {
            let mut counts = Parameters::zero(ratings);
            for &item in &compared {
                match &logs {
                    Some(logs) => drop(logs.infer(ratings.votes(item), &mut posterior)),
                    None => super::vote_shares(ratings.tally(item), &mut posterior),
                }
                counts.add(ratings.votes(item), &posterior);
            }
            logs = Some(counts.into_shrunk_logarithms(&is_used));
        }

        let mut fit = Self { consensus: vec![None; ratings.items()], certainty: vec![0.0; ratings.items()] };
        for item in 0..ratings.items() {
            match (ratings.votes(item), &logs) {
                ([only], _) => fit.consensus[item] = Some(only.label),
                (votes @ [_, _, ..], Some(logs)) => {
                    logs.infer(votes, &mut posterior);
                    fit.consensus[item] = likeliest(&posterior);
                    fit.certainty[item] = posterior.iter().copied().fold(0.0, f64::max);
                }
                _ => {}
            }
        }
        Ok(fit)
    }
}

impl Parameters {
    /// Labels that nobody gave play no part, so the fit is the same whether or not the scale lists them.
    fn into_shrunk_logarithms(mut self, is_used: &[bool]) -> Self {
        let labels = is_used.len();
        let used = is_used.iter().filter(|&&is_used| is_used).count() as f64;
        for (prior, &is_used) in self.priors.iter_mut().zip(is_used) {
            *prior = if is_used { (*prior + 1.0).ln() } else { f64::NEG_INFINITY };
        }

        // Everyone's rows start from one vote, spread evenly.
        let start = |cell: usize| if is_used[cell / labels] { 1.0 / used } else { 0.0 };
        let mut pooled: Vec<f64> = (0..labels * labels).map(start).collect();
        self.errors.chunks(pooled.len().max(1)).for_each(|matrix| super::add_to(&mut pooled, matrix));
        normalise(&mut pooled, labels);

        for matrix in self.errors.chunks_mut(pooled.len().max(1)) {
            matrix.iter_mut().zip(&pooled).for_each(|(count, share)| *count += POOLED_VOTES * share);
            normalise(matrix, labels);
            matrix.iter_mut().for_each(|share| *share = share.ln());
        }
        self
    }
}

/// Makes the counts under each true label add up to 1.
fn normalise(matrix: &mut [f64], labels: usize) {
    for truth in 0..labels {
        let total: f64 = matrix[truth..].iter().step_by(labels).sum();
        matrix[truth..].iter_mut().step_by(labels).for_each(|count| *count /= total);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rater_who_is_often_outvoted_loses_a_split_vote() {
        let mut rows: Vec<Vec<Label>> =
            (0..40).map(|item| vec![item % 2, item / 2 % 2, item % 2, item % 2]).collect();
        rows.extend([vec![0, 1], vec![1, 0], vec![1], vec![]]);
        let fit = WeightedConsensus::fit(&Ratings::from_rows(2, &rows)).unwrap();
        assert_eq!(fit.consensus[40..], [Some(0), Some(1), Some(1), None]);
        assert!(fit.certainty[40] > 0.95, "{}", fit.certainty[40]);
        assert_eq!(fit.certainty[42..], [0.0, 0.0]);
    }

    #[test]
    fn labels_that_nobody_gave_and_lone_votes_change_nothing() {
        let rows = [vec![0, 0], vec![0, 1], vec![1, 1], vec![1, 1, 0]];
        let fit = WeightedConsensus::fit(&Ratings::from_rows(2, &rows)).unwrap();
        let more = [&rows[..], &[vec![0], vec![0]]].concat();
        let wider = WeightedConsensus::fit(&Ratings::from_rows(5, &more)).unwrap();
        assert_eq!(fit.certainty, wider.certainty[..4]);
    }

    #[test]
    fn no_votes_give_no_consensus() {
        let fit = WeightedConsensus::fit(&Ratings::new(2, 0, std::iter::empty())).unwrap();
        assert_eq!(fit.consensus, [None, None]);
    }
}
