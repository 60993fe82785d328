//! Does the model use the labels as often as the consensus does?

use statrs::distribution;
use statrs::distribution::ContinuousCDF;

use crate::{Confusion, Undefined};

/// The outcome of a chi-squared test.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(hidden)]
pub struct ChiSquared {
    pub statistic: f64,
    pub degrees_of_freedom: usize,
    pub p: f64,
}

/// The Stuart-Maxwell test of marginal homogeneity, which respects that both sides labelled the same items.
///
/// Nothing is added to empty cells. Labels that take part in no disagreement drop out, and where the rest
/// fall into groups that are never confused with each other, each group loses one degree of freedom.
#[doc(hidden)]
pub fn stuart_maxwell(confusion: &Confusion) -> Result<ChiSquared, Undefined> {
    confusion.require_items()?;
    let counts = confusion.rows();
    let labels = counts.len();
    let mut excess: Vec<f64> = (confusion.model_totals().iter().zip(confusion.consensus_totals()))
        .map(|(&model, human)| model as f64 - human as f64)
        .collect();
    let mut confused: Vec<Vec<f64>> =
        (0..labels).map(|a| (0..labels).map(|b| (counts[a][b] + counts[b][a]) as f64).collect()).collect();

    // The covariance matrix is the Laplacian of `confused`. Eliminating one label at a time never
    // subtracts, so the last label of each group has a pivot of exactly 0.
    let (mut statistic, mut degrees_of_freedom) = (0.0, 0);
    for label in 0..labels {
        let row = std::mem::take(&mut confused[label]);
        let pivot: f64 = row[label + 1..].iter().sum();
        if pivot == 0.0 {
            continue;
        }
        statistic += excess[label].powi(2) / pivot;
        degrees_of_freedom += 1;
        for later in (label + 1..labels).filter(|&later| row[later] > 0.0) {
            let part = row[later] / pivot;
            excess[later] += part * excess[label];
            for other in later + 1..labels {
                confused[later][other] += part * row[other];
            }
        }
    }
    ChiSquared::new(statistic, degrees_of_freedom).ok_or(Undefined::NoDisagreement)
}

/// Pearson's goodness of fit of the model's label counts to the consensus's. It ignores the pairing and
/// treats the consensus counts as exact, so prefer [`stuart_maxwell`].
#[doc(hidden)]
pub fn goodness_of_fit(confusion: &Confusion) -> Result<ChiSquared, Undefined> {
    confusion.require_items()?;
    let (mut statistic, mut used) = (0.0, 0);
    for (observed, expected) in confusion.model_totals().into_iter().zip(confusion.consensus_totals()) {
        if expected > 0 {
            statistic += (observed as f64 - expected as f64).powi(2) / expected as f64;
            used += 1;
        } else if observed > 0 {
            return Err(Undefined::LabelNeverExpected);
        }
    }
    ChiSquared::new(statistic, used - 1).ok_or(Undefined::OneLabel)
}

impl ChiSquared {
    fn new(statistic: f64, degrees_of_freedom: usize) -> Option<Self> {
        let p = distribution::ChiSquared::new(degrees_of_freedom as f64).ok()?.sf(statistic);
        Some(Self { statistic, degrees_of_freedom, p })
    }
}
