//! Is majority agreement higher than random voting would give?

use statrs::distribution::{Continuous, ContinuousCDF, Normal};

use crate::{Estimate, Ratings, TTest, Undefined, mean};

/// Each item's top share, set against its expected top share under uniform voting.
///
/// That expectation depends on the number of votes and is above 1/k: of two votes between two options,
/// the top label gets three quarters on average.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct AgainstChance {
    /// The mean of the expected top shares.
    pub chance: Estimate,
    /// One-sided, over items.
    pub test: Result<TTest, Undefined>,
}

/// With more votes than this, the expected top share comes from the normal approximation.
const EXACT_UP_TO: usize = 100;

impl AgainstChance {
    /// `options` is how many labels a rater could choose from.
    pub fn new(ratings: &Ratings, options: usize) -> Self {
        let options = options.max(1);
        let rated = || ratings.tallies().filter(|tally| tally.total > 0);
        let most = rated().map(|tally| tally.total as usize).filter(|&votes| votes <= EXACT_UP_TO).max();
        let exact = expected_top_counts(most.unwrap_or(0), options);
        let lead = expected_normal_maximum(options);
        let expected = |votes: u32| {
            let even = f64::from(votes) / options as f64;
            exact.get(votes as usize).copied().unwrap_or(even + lead * even.sqrt()) / f64::from(votes)
        };
        let excess: Vec<f64> = rated().map(|tally| tally.top_share() - expected(tally.total)).collect();
        let test = if !excess.is_empty() && rated().all(|tally| tally.total < 2) {
            Err(Undefined::NoItemRatedTwice)
        } else {
            TTest::above_zero(&excess)
        };
        Self { chance: mean(rated().map(|tally| expected(tally.total))), test }
    }
}

/// The expected top count for each number of votes up to `most`, as the sum over m of P(top > m).
/// P(top <= m) for n votes is n! times the nth coefficient of (sum of (x/k)^j / j! for j <= m)^k.
fn expected_top_counts(most: usize, options: usize) -> Vec<f64> {
    let mut expected = vec![0.0; most + 1];
    let mut one_option = vec![0.0; most + 1];
    let mut term = 1.0;
    for cap in 0..most {
        one_option[cap] = term;
        term /= (options * (cap + 1)) as f64;
        let mut factorial = 1.0;
        for (votes, coefficient) in power(&one_option, options).into_iter().enumerate().skip(1) {
            factorial *= votes as f64;
            if votes > cap {
                expected[votes] += 1.0 - factorial * coefficient;
            }
        }
    }
    expected
}

/// A polynomial to a power of at least 1, cut to its own length.
fn power(polynomial: &[f64], exponent: usize) -> Vec<f64> {
    let times = |a: &[f64], b: &[f64]| -> Vec<f64> {
        (0..a.len()).map(|degree| (0..=degree).map(|part| a[part] * b[degree - part]).sum()).collect()
    };
    if exponent <= 1 {
        return polynomial.to_vec();
    }
    let half = power(polynomial, exponent / 2);
    let even = times(&half, &half);
    if exponent.is_multiple_of(2) { even } else { times(&even, polynomial) }
}

fn expected_normal_maximum(count: usize) -> f64 {
    const STEP: f64 = 0.05;
    let normal = Normal::standard();
    let density = |z: f64| count as f64 * normal.pdf(z) * normal.cdf(z).powi(count as i32 - 1);
    (-160..=160).map(|step| f64::from(step) * STEP).map(|z| z * density(z) * STEP).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chance(votes: usize, options: usize) -> f64 {
        AgainstChance::new(&Ratings::from_rows(options, &[vec![0; votes]]), options).chance.unwrap()
    }

    #[test]
    fn chance_is_the_mean_top_share_over_every_way_of_voting() {
        for (votes, options) in [(1, 3), (2, 2), (3, 3), (6, 2), (5, 4), (4, 7)] {
            let ways = usize::pow(options, votes);
            let top = |way: usize| {
                let count =
                    |label| (0..votes).filter(|&vote| way / options.pow(vote) % options == label).count();
                (0..options).map(count).max().unwrap()
            };
            let expected = (0..ways).map(top).sum::<usize>() as f64 / ways as f64 / f64::from(votes);
            assert!((chance(votes as usize, options) - expected).abs() < 1e-12, "{votes} votes of {options}");
        }
    }

    #[test]
    fn the_approximation_carries_on_where_the_exact_sum_stops() {
        for options in [2, 3, 5] {
            assert!((chance(EXACT_UP_TO, options) - chance(EXACT_UP_TO + 1, options)).abs() < 0.002);
        }
    }
}
