//! Cohen's kappa between a model and the consensus, plain and weighted.

use crate::statistic::{COEFFICIENT, ratio};
use crate::{Confusion, Estimate, Label, LeftOut, Pairs, Statistic, Undefined};

/// Cohen's kappa: agreement beyond what each side's label frequencies would give by chance.
#[derive(Clone, Copy, Debug)]
pub struct CohenKappa<'a>(pub &'a Pairs);

/// Cohen's kappa with quadratic weights, for labels numbered in the order of their scale. Levels that
/// nobody used still count towards distances.
#[derive(Clone, Copy, Debug)]
pub struct WeightedKappa<'a>(pub &'a Pairs);

impl Statistic for CohenKappa<'_> {
    fn items(&self) -> usize {
        self.0.as_slice().len()
    }

    /// The disagreement, then each label's count for the model, then for the consensus.
    fn width(&self) -> usize {
        1 + 2 * self.0.labels()
    }

    fn add(&self, item: usize, sums: &mut [f64]) {
        add(self.0, self.0.whole(item), sums, differ);
    }

    fn bounds(&self) -> (f64, f64) {
        COEFFICIENT
    }

    fn add_without(&self, vote: &LeftOut, sums: &mut [f64]) {
        add(self.0, self.0.without(vote), sums, differ);
    }

    fn value(&self, sums: &[f64]) -> Estimate {
        kappa(sums, |items, model, human| {
            items * items - model.iter().zip(human).map(|(a, b)| a * b).sum::<f64>()
        })
    }
}

impl Statistic for WeightedKappa<'_> {
    fn items(&self) -> usize {
        CohenKappa(self.0).items()
    }

    fn width(&self) -> usize {
        CohenKappa(self.0).width()
    }

    fn add(&self, item: usize, sums: &mut [f64]) {
        add(self.0, self.0.whole(item), sums, squared);
    }

    fn bounds(&self) -> (f64, f64) {
        COEFFICIENT
    }

    fn add_without(&self, vote: &LeftOut, sums: &mut [f64]) {
        add(self.0, self.0.without(vote), sums, squared);
    }

    fn value(&self, sums: &[f64]) -> Estimate {
        kappa(sums, |_, model, human| {
            let from = |level: usize| -> f64 {
                human
                    .iter()
                    .enumerate()
                    .map(|(other, count)| count * (level.abs_diff(other) as f64).powi(2))
                    .sum()
            };
            model.iter().enumerate().map(|(level, count)| count * from(level)).sum()
        })
    }
}

fn differ(apart: Label) -> f64 {
    f64::from(apart > 0)
}

fn squared(apart: Label) -> f64 {
    f64::from(apart).powi(2)
}

fn add(
    pairs: &Pairs,
    weighted: impl Iterator<Item = (Label, Label, f64)>,
    sums: &mut [f64],
    distance: impl Fn(Label) -> f64,
) {
    for (model, human, weight) in weighted {
        sums[0] += weight * distance(model.abs_diff(human));
        sums[1 + usize::from(model)] += weight;
        sums[1 + pairs.labels() + usize::from(human)] += weight;
    }
}

/// `by_chance` sums the distance between every model label and every consensus label.
fn kappa(sums: &[f64], by_chance: impl Fn(f64, &[f64], &[f64]) -> f64) -> Estimate {
    let (model, human) = sums[1..].split_at(sums.len() / 2);
    let items: f64 = model.iter().sum();
    if items == 0.0 {
        return Err(Undefined::NothingCompared);
    }
    Ok(1.0 - ratio(items * sums[0], by_chance(items, model, human), Undefined::OneLabel)?)
}

/// The large-sample standard error of [`CohenKappa`] (Fleiss, Cohen and Everitt 1969). It takes items
/// to be independent.
#[doc(hidden)]
pub fn kappa_standard_error(confusion: &Confusion) -> Estimate {
    let items = confusion.require_items()?;
    let shares =
        |totals: Vec<usize>| totals.into_iter().map(|total| total as f64 / items).collect::<Vec<_>>();
    let model = shares(confusion.model_totals());
    let human = shares(confusion.consensus_totals());
    let chance: f64 = model.iter().zip(&human).map(|(a, b)| a * b).sum();
    let agreed: usize = confusion.rows().iter().enumerate().map(|(label, row)| row[label]).sum();
    let shortfall = ratio(1.0 - agreed as f64 / items, 1.0 - chance, Undefined::OneLabel)?;

    // The variance of each item's influence on kappa, which unlike the usual expansion cannot go below 0.
    let centre = 1.0 - shortfall - chance * shortfall;
    let mut variance = 0.0;
    for (row, counts) in confusion.rows().iter().enumerate() {
        for (column, &count) in counts.iter().enumerate() {
            let influence = f64::from(row == column) - (human[row] + model[column]) * shortfall;
            variance += count as f64 / items * (influence - centre).powi(2);
        }
    }
    Ok((variance / items).sqrt() / (1.0 - chance))
}

/// McHugh's (2012) word for a kappa, which is read to two decimals as her bands are.
#[doc(hidden)]
pub fn kappa_band(kappa: f64) -> &'static str {
    match (kappa * 100.0).round() as i32 {
        ..=20 => "none",
        21..=39 => "minimal",
        40..=59 => "weak",
        60..=79 => "moderate",
        80..=90 => "strong",
        91.. => "almost perfect",
    }
}
