//! What one context is expected to add to a study's counts, and how that varies.

use std::iter::Sum;

use tacit_stats::Label;

use super::Goal;

/// Sums over items. Items may be weighted, so these need not be whole.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ItemSums {
    items: f64,
    untied: f64,
    /// The first model's matches and compared items, then the second's.
    pub scores: [f64; 4],
    /// The first model against a large crowd.
    crowd: Hits,
    /// Where the models differ: labels that a large crowd would give, and labels that it would not.
    right: Hits,
    wrong: Hits,
}

#[derive(Clone, Copy, Debug, Default)]
struct Hits {
    matched: f64,
    of: f64,
}

/// Sums over contexts.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Moments {
    contexts: f64,
    counts: ItemSums,
    /// Of each of a context's scores with each.
    products: [[f64; 4]; 4],
    /// How many of the contexts were observed, and so used up in estimating their own mean.
    observed: f64,
}

impl ItemSums {
    /// `consensus` is that of the study's raters, and `crowd` that of very many.
    pub fn add_item(
        &mut self,
        models: [Option<Label>; 2],
        consensus: Option<Label>,
        crowd: Option<Label>,
        weight: f64,
    ) {
        let when = |holds: bool| if holds { weight } else { 0.0 };
        self.items += weight;
        self.untied += when(consensus.is_some());
        if models[0].is_some() && crowd.is_some() {
            self.crowd.add(Hits { matched: when(models[0] == crowd), of: weight }, 1.0);
        }
        for (model, label) in models.into_iter().enumerate().filter(|(_, label)| label.is_some()) {
            let matched = when(label == consensus);
            self.scores[2 * model] += matched;
            self.scores[2 * model + 1] += when(consensus.is_some());
            if models[0] != models[1] && crowd.is_some() {
                let hits = if label == crowd { &mut self.right } else { &mut self.wrong };
                hits.add(Hits { matched, of: weight }, 1.0);
            }
        }
    }

    pub fn add(&mut self, other: &Self, weight: f64) {
        self.items += weight * other.items;
        self.untied += weight * other.untied;
        self.scores.iter_mut().zip(other.scores).for_each(|(own, other)| *own += weight * other);
        self.crowd.add(other.crowd, weight);
        self.right.add(other.right, weight);
        self.wrong.add(other.wrong, weight);
    }
}

impl Hits {
    fn add(&mut self, other: Self, weight: f64) {
        self.matched += weight * other.matched;
        self.of += weight * other.of;
    }

    fn share(self) -> f64 {
        self.matched / self.of
    }
}

impl Moments {
    /// One of a pilot's contexts, before its counts are added.
    pub fn observed() -> Self {
        Self { observed: 1.0, ..Self::default() }
    }

    /// Adds `weight` contexts with these `counts`. Their products are added apart.
    pub fn add_context(&mut self, counts: &ItemSums, weight: f64) {
        self.contexts += weight;
        self.counts.add(counts, weight);
    }

    pub fn add_products(&mut self, scores: [f64; 4], weight: f64) {
        for (row, score) in self.products.iter_mut().zip(scores).filter(|(_, score)| *score != 0.0) {
            row.iter_mut().zip(scores).for_each(|(product, other)| *product += weight * score * other);
        }
    }

    pub fn items_per_context(&self) -> f64 {
        self.counts.items / self.contexts
    }

    pub fn mha(&self) -> f64 {
        self.counts.scores[0] / self.counts.scores[1]
    }

    pub fn crowd_mha(&self) -> f64 {
        self.counts.crowd.share()
    }

    pub fn ties(&self) -> f64 {
        (1.0 - self.counts.untied / self.counts.items).max(0.0)
    }

    /// The first model's MHA, or its lead over the second.
    pub fn figure(&self, goal: Goal) -> f64 {
        let [.., matched, compared] = self.counts.scores;
        self.mha() - if goal.models() == 2 { matched / compared } else { 0.0 }
    }

    /// What a standard error of the goal's figure is, in the terms of a large crowd's.
    pub fn against_crowd(&self, goal: Goal, error: f64) -> f64 {
        if goal.models() == 2 { error / self.attenuation() } else { error }
    }

    /// The standard error of the goal's figure in a study of one context. `None` if nothing varies.
    pub fn deviation(&self, goal: Goal) -> Option<f64> {
        let signs = if goal.models() == 2 { [1.0, -1.0] } else { [1.0, 0.0] };
        let deviation = self.against_crowd(goal, self.variance(signs).sqrt());
        (deviation.is_finite() && deviation > 1e-6).then_some(deviation)
    }

    /// The correlation within contexts that would explain the variance of MHA. `None` if items stand alone.
    pub fn correlation(&self) -> Option<f64> {
        let compared = self.counts.scores[1];
        let mha = self.mha();
        let design_effect = self.variance([1.0, 0.0]) * (compared / self.contexts) / (mha * (1.0 - mha));
        let companions = self.products[1][1] / compared - 1.0;
        Some((design_effect - 1.0) / companions).filter(|it| companions > 0.01 && it.is_finite())
    }

    /// Of the models' MHAs, summed with `signs`. Each is a ratio of sums over contexts, so to first order a
    /// context moves it by (matches - MHA x compared) / mean compared.
    fn variance(&self, signs: [f64; 2]) -> f64 {
        let mut slopes = [0.0; 4];
        for (model, sign) in signs.into_iter().enumerate().filter(|(_, sign)| *sign != 0.0) {
            let matched = self.counts.scores[2 * model];
            let compared = self.counts.scores[2 * model + 1];
            slopes[2 * model] = sign * self.contexts / compared;
            slopes[2 * model + 1] = -slopes[2 * model] * matched / compared;
        }
        let weighed = |values: [f64; 4]| values.iter().zip(slopes).map(|(value, slope)| value * slope).sum();
        let squares: f64 = weighed(self.products.map(weighed));
        squares / (self.contexts - self.observed.min(1.0))
    }

    /// The share of a true difference that is left when a noisy consensus is the judge.
    fn attenuation(&self) -> f64 {
        (self.counts.right.share() - self.counts.wrong.share()) / (1.0 - self.ties())
    }
}

impl<'a> Sum<&'a Self> for Moments {
    fn sum<I: Iterator<Item = &'a Self>>(parts: I) -> Self {
        let mut total = Self::default();
        for part in parts {
            total.contexts += part.contexts;
            total.observed += part.observed;
            total.counts.add(&part.counts, 1.0);
            let products = total.products.as_flattened_mut().iter_mut();
            products.zip(part.products.as_flattened()).for_each(|(own, other)| *own += other);
        }
        total
    }
}
