//! Consensus that weighs each rater by how they err (Dawid and Skene 1979).

mod weighted;

use std::ops::Range;

use tacit_base::parallel::in_parallel;

pub use self::weighted::WeightedConsensus;
use crate::consensus::sole_leader;
use crate::{Estimate, Label, Ratings, Tally, Undefined, Vote};

/// Each item has a true label and each rater a confusion matrix. Expectation-maximisation fits both,
/// starting from the vote shares.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DawidSkene {
    /// The likeliest label of each item; none if it has no votes or two are equally likely.
    pub consensus: Vec<Option<Label>>,
    /// For each rater, the expected share of their votes that name the true label.
    pub reliability: Vec<Estimate>,
    /// Whether the likelihood settled within the limit on rounds.
    pub converged: bool,
}

/// The fit has converged when a round adds less than this to the log-likelihood of the average vote.
const TOLERANCE: f64 = 1e-9;
const MAX_ROUNDS: usize = 2000;
const MAX_PARAMETERS: usize = 20_000_000;
/// Keeps an error that a rater has not yet made from being impossible.
const FLOOR: f64 = 1e-10;
/// Enough work to be worth a thread.
const POSTERIORS_IN_PART: usize = 16_384;
const PARTS_AT_ONCE: usize = 64;
/// For a number of labels that is not known at compile time.
const ANY_LABELS: usize = 0;

/// Expected counts, or their logarithms once normalised.
#[derive(Clone)]
struct Parameters {
    /// By true label.
    priors: Vec<f64>,
    /// By rater, then label given, then true label.
    errors: Vec<f64>,
}

impl DawidSkene {
    /// Undefined if there are no votes, or too many raters and labels to hold in memory.
    pub fn fit(ratings: &Ratings) -> Result<Self, Undefined> {
        let labels = ratings.labels();
        if ratings.all_votes().is_empty() {
            return Err(Undefined::NoData);
        }
        if ratings.raters().saturating_mul(labels * labels) > MAX_PARAMETERS {
            return Err(Undefined::TooManyParameters);
        }

        let mut counts = Parameters::zero(ratings);
        let mut posterior = vec![0.0; labels];
        for (item, tally) in ratings.tallies().enumerate() {
            vote_shares(tally, &mut posterior);
            counts.add(ratings.votes(item), &posterior);
        }

        let mut previous = f64::NEG_INFINITY;
        let mut rounds = 0;
        let (logs, converged) = loop {
            let logs = std::mem::replace(&mut counts, Parameters::zero(ratings)).into_logarithms();
            // A length known at compile time unrolls the inner loops, for the commonest scales.
            let likelihood = match labels {
                2 => logs.round::<2>(ratings, &mut counts),
                3 => logs.round::<3>(ratings, &mut counts),
                4 => logs.round::<4>(ratings, &mut counts),
                5 => logs.round::<5>(ratings, &mut counts),
                _ => logs.round::<ANY_LABELS>(ratings, &mut counts),
            };
            let converged = likelihood - previous < TOLERANCE * ratings.all_votes().len() as f64;
            (previous, rounds) = (likelihood, rounds + 1);
            if converged || rounds == MAX_ROUNDS {
                break (logs, converged);
            }
        };

        let label_of = |item| {
            logs.infer(Some(ratings.votes(item)).filter(|votes| !votes.is_empty())?, &mut posterior);
            likeliest(&posterior)
        };
        let consensus = (0..ratings.items()).map(label_of).collect();
        Ok(Self { consensus, reliability: counts.reliability(), converged })
    }
}

impl Parameters {
    fn zero(ratings: &Ratings) -> Self {
        let labels = ratings.labels();
        Self { priors: vec![0.0; labels], errors: vec![0.0; ratings.raters() * labels * labels] }
    }

    /// Adds every item's expected counts to `counts`, and returns the log-likelihood of all votes.
    fn round<const LABELS: usize>(&self, ratings: &Ratings, counts: &mut Self) -> f64 {
        let labels = || if LABELS == ANY_LABELS { self.priors.len() } else { LABELS };
        let rated = |items: &Range<usize>| {
            items.clone().map(|item| ratings.votes(item)).filter(|votes| !votes.is_empty())
        };
        let infer = |items: &Range<usize>| {
            let mut posteriors = vec![0.0; items.len() * labels()];
            let each = rated(items).zip(posteriors.chunks_exact_mut(labels()));
            let likelihood: f64 = each.map(|(votes, posterior)| self.infer(votes, posterior)).sum();
            (posteriors, likelihood)
        };

        // The parts are the same on every machine, and are added in order, so that the cores change no digit.
        let size = POSTERIORS_IN_PART.div_ceil(labels());
        let part = |start: usize| start..ratings.items().min(start + size);
        let parts = Vec::from_iter((0..ratings.items()).step_by(size).map(part));
        let mut likelihood = 0.0;
        for parts in parts.chunks(PARTS_AT_ONCE) {
            for (items, (posteriors, own)) in parts.iter().zip(in_parallel(parts, infer)) {
                let each = rated(items).zip(posteriors.chunks_exact(labels()));
                each.for_each(|(votes, posterior)| counts.add(votes, posterior));
                likelihood += own;
            }
        }
        likelihood
    }

    #[inline(always)]
    fn add(&mut self, votes: &[Vote], posterior: &[f64]) {
        add_to(&mut self.priors, posterior);
        for vote in votes {
            add_to(&mut self.errors[row(vote, posterior.len())], posterior);
        }
    }

    fn into_logarithms(mut self) -> Self {
        let labels = self.priors.len();
        let items: f64 = self.priors.iter().sum();
        // No floor here: a label that nobody voted for must never become the consensus.
        self.priors.iter_mut().for_each(|prior| *prior = (*prior / items).ln());
        for matrix in self.errors.chunks_mut(labels * labels) {
            for truth in 0..labels {
                let total: f64 = matrix[truth..].iter().step_by(labels).map(|count| count.max(FLOOR)).sum();
                // With many labels, nearly every count is at the floor.
                let floor = (FLOOR / total).ln();
                for count in matrix[truth..].iter_mut().step_by(labels) {
                    *count = if *count > FLOOR { (*count / total).ln() } else { floor };
                }
            }
        }
        self
    }

    /// Fills in the probability of each true label, and returns the log-likelihood of the votes.
    #[inline(always)]
    fn infer(&self, votes: &[Vote], posterior: &mut [f64]) -> f64 {
        posterior.copy_from_slice(&self.priors);
        for vote in votes {
            add_to(posterior, &self.errors[row(vote, posterior.len())]);
        }
        let top = posterior.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        posterior.iter_mut().for_each(|log| *log = (*log - top).exp());
        let total: f64 = posterior.iter().sum();
        posterior.iter_mut().for_each(|weight| *weight /= total);
        top + total.ln()
    }

    fn reliability(&self) -> Vec<Estimate> {
        let labels = self.priors.len();
        let right = |matrix: &[f64]| matrix.iter().step_by(labels + 1).sum();
        let share =
            |matrix: &[f64]| crate::statistic::ratio(right(matrix), matrix.iter().sum(), Undefined::NoData);
        self.errors.chunks(labels * labels).map(share).collect()
    }
}

fn vote_shares(tally: Tally, shares: &mut [f64]) {
    shares.iter_mut().enumerate().for_each(|(label, share)| *share = tally.share(label as Label));
}

fn likeliest(posterior: &[f64]) -> Option<Label> {
    // Rounded, so that a tie is not broken by the order of a sum.
    sole_leader((0..=Label::MAX).zip(posterior.iter().map(|p| (p * 1e9).round())))
}

/// Where the true labels of this rater's answer lie among the errors.
fn row(vote: &Vote, labels: usize) -> Range<usize> {
    let start = (vote.rater as usize * labels + usize::from(vote.label)) * labels;
    start..start + labels
}

fn add_to(sums: &mut [f64], values: &[f64]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += value;
    }
}

#[cfg(test)]
mod tests {
    use tacit_base::seeded::Seeded;

    use super::*;
    use crate::consensus::plurality;

    #[test]
    fn it_finds_the_careful_raters_and_beats_the_plurality() {
        let skill = [0.95, 0.9, 0.85, 0.5, 0.5, 0.5, 0.2];
        let mut random = Seeded::new(1, "test");
        let truth: Vec<bool> = (0..400).map(|_| random.chance(0.4)).collect();
        let rows: Vec<_> =
            truth.iter().map(|&truth| skill.map(|s| Label::from(truth == random.chance(s)))).collect();
        let ratings = Ratings::from_rows(2, &rows);
        let right = |labels: &[Option<Label>]| {
            labels.iter().zip(&truth).filter(|(l, t)| **l == Some((**t).into())).count()
        };
        let fit = DawidSkene::fit(&ratings).unwrap();
        assert!(fit.converged);
        assert!(right(&fit.consensus) > 380);
        assert!(right(&plurality(&ratings)) < 350);
        for (reliability, skill) in fit.reliability.iter().zip(skill) {
            assert!((reliability.unwrap() - skill).abs() < 0.07, "{reliability:?} for {skill}");
        }
    }

    #[test]
    fn many_copies_of_some_items_are_fitted_as_those_items_are() {
        let mut random = Seeded::new(2, "test");
        let row = |item: usize| {
            let vote = |_| if random.chance(0.7) { item % 3 } else { random.below(3) } as Label;
            Vec::from_iter((0..item % 7).map(vote))
        };
        let rows = Vec::from_iter((0..200).map(row));
        let copies = Vec::from_iter(rows.iter().cycle().take(100 * rows.len()));
        let [few, many] = [Ratings::from_rows(3, &rows), Ratings::from_rows(3, &copies)]
            .map(|ratings| DawidSkene::fit(&ratings).unwrap());
        assert_eq!(many.consensus, few.consensus.repeat(100));
    }

    #[test]
    fn an_unrated_item_or_a_perfect_tie_has_no_consensus() {
        let fit = DawidSkene::fit(&Ratings::from_rows(2, &[vec![], vec![0, 1]])).unwrap();
        assert_eq!(fit.consensus, [None, None]);
    }
}
