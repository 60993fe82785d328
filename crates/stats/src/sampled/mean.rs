//! A mean over a table's rows, with and without the models' help, and the intervals of both.

use std::collections::HashSet;

use super::spread::Spread;
use super::variance::{Term, variances};
use crate::descriptive::ROUNDING;
use crate::{Estimate, Interval, SHARE, Undefined, Variance};

/// An interval allows for this many unseen rows at either bound. Without that, a sample in which the model happens
/// to make no error would claim that it makes none.
const UNSEEN_ROWS: f64 = 2.0;

/// What is averaged.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    /// A value from 0 to 1.
    Share,
    /// A score between two bounds, which may be infinite.
    Score(f64, f64),
}

/// A figure and its 95% interval, or why there is none.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Measured {
    /// The figure.
    pub value: Estimate,
    /// It never has no width.
    pub interval: Result<Interval, Undefined>,
}

/// What people would say of a table or of a part of it, or the difference between two parts.
#[derive(Clone, Debug)]
pub struct TableMean {
    outcome: Outcome,
    people_only: Side,
    corrected: Side,
    terms: Vec<Term>,
    /// For a difference, those of the part that has fewer.
    contexts: usize,
    rated_share: f64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Side {
    value: f64,
    variance: Variance,
    /// How far the interval reaches down and up, however little the sample varies.
    least_reach: (f64, f64),
    /// The variance that the models' unseen errors would add.
    unseen_errors: f64,
}

impl Outcome {
    fn bounds(self) -> (f64, f64) {
        match self {
            Self::Share => SHARE,
            Self::Score(low, high) => (low, high),
        }
    }
}

impl TableMean {
    /// The models move the `people`'s mean by `correction`.
    pub(super) fn new(
        outcome: Outcome,
        people: f64,
        correction: f64,
        mut terms: Vec<Term>,
        rows: usize,
        rated_share: f64,
    ) -> Self {
        let contexts = Term::contexts(&mut terms);
        let [mut alone, mut helped] = blended(&terms, contexts, rated_share);
        let varies = alone.total().sqrt() > ROUNDING * people.abs().max(ROUNDING);
        if !varies {
            terms.iter_mut().for_each(|term| (term.deviation, term.residual) = (0.0, 0.0));
            (alone, helped) = Default::default();
        }

        let (low, high) = outcome.bounds();
        let unseen = if varies {
            UNSEEN_ROWS / (rows as f64 + UNSEEN_ROWS)
        } else {
            Interval::wilson(0.0, contexts.max(1) as f64).high
        };
        let side = |value: f64, variance| {
            let value = value.max(low).min(high);
            let reach = |bound: f64| if bound.is_finite() { unseen * (bound - value).abs() } else { 0.0 };
            Side { value, variance, least_reach: (reach(low), reach(high)), unseen_errors: 0.0 }
        };
        let mut corrected = side(if varies { people + correction } else { people }, helped);
        if outcome == Outcome::Share {
            corrected.unseen_errors = (1.0 - rated_share) * unseen_errors(rows as f64);
        }
        Self { outcome, people_only: side(people, alone), corrected, terms, contexts, rated_share }
    }

    /// Scales the shares of labels that exclude each other so that they add to 1. Each was fitted alone.
    pub fn make_whole(shares: &mut [Self]) {
        let total: f64 = shares.iter().map(|share| share.corrected.value).sum();
        for share in shares.iter_mut().filter(|_| total > 0.0) {
            share.corrected.value /= total;
        }
    }

    /// The difference between two groups of one regression. Contexts and people that they share cancel.
    pub fn minus(&self, other: &Self) -> Self {
        let signed = |term: &Term, sign: f64| Term {
            weight: term.weight / 2.0,
            deviation: sign * term.deviation,
            residual: sign * term.residual,
            ..*term
        };
        let (own, others) = (self.terms.iter(), other.terms.iter());
        let terms: Vec<Term> =
            own.map(|it| signed(it, 1.0)).chain(others.map(|it| signed(it, -1.0))).collect();
        let contexts = self.contexts.min(other.contexts);
        let [alone, helped] = blended(&terms, contexts, self.rated_share);

        // An error on a row where two systems meet moves both, in opposite ways.
        let rows: HashSet<usize> = self.terms.iter().map(|term| term.row).collect();
        let reach = if other.terms.iter().any(|term| rows.contains(&term.row)) { 4.0 } else { 1.0 };

        let side = |first: Side, second: Side, variance| {
            let ((down, up), (other_down, other_up)) = (first.least_reach, second.least_reach);
            let least_reach = (down.max(other_up), up.max(other_down));
            let unseen_errors = reach * first.unseen_errors.max(second.unseen_errors);
            Side { value: first.value - second.value, variance, least_reach, unseen_errors }
        };
        let (low, high) = self.outcome.bounds();
        Self {
            outcome: Outcome::Score(low - high, high - low),
            people_only: side(self.people_only, other.people_only, alone),
            corrected: side(self.corrected, other.corrected, helped),
            terms,
            contexts,
            rated_share: self.rated_share,
        }
    }

    /// The estimate, from people's votes and the models' answers together.
    pub fn corrected(&self) -> Measured {
        self.measured(self.corrected)
    }

    /// The estimate from people's votes alone.
    pub fn people_only(&self) -> Measured {
        self.measured(self.people_only)
    }

    /// How many times the judgments people alone would need for as small a variance.
    pub fn gain(&self) -> Estimate {
        self.corrected().interval?;
        let [alone, helped] = [self.people_only, self.corrected].map(|side| side.variance.total());
        if alone > 0.0 && helped > 0.0 { Ok(alone / helped) } else { Err(Undefined::NoVariation) }
    }

    /// Whether the estimate varies more with the choice of people than with that of contexts.
    pub fn is_limited_by_people(&self) -> bool {
        self.corrected.variance.people.0 > self.corrected.variance.contexts.0
    }

    /// For planning another sample.
    #[doc(hidden)]
    pub fn spread(&self) -> Spread {
        Spread::of(&self.terms)
    }

    fn measured(&self, side: Side) -> Measured {
        match self.contexts {
            0 => Measured { value: Err(Undefined::NoData), interval: Err(Undefined::NoData) },
            1 => Measured { value: Ok(side.value), interval: Err(Undefined::OneContext) },
            _ => Measured { value: Ok(side.value), interval: self.interval(side) },
        }
    }

    fn interval(
        &self,
        Side { value, mut variance, least_reach: (down, up), unseen_errors }: Side,
    ) -> Result<Interval, Undefined> {
        let gained = self.people_only.variance.total() - variance.total();
        variance.contexts.0 += unseen_errors.min(gained).max(0.0);
        let margin = variance.margin();
        // A share that the models move to near 0 would otherwise stand for a sample of almost no rows.
        let spread = |share: f64| share * (1.0 - share);
        let spread = spread(value).max(spread(self.people_only.value) / 2.0);
        let usual = if self.outcome == Outcome::Share && spread > 0.0 {
            Interval::wilson_at(value, margin * margin / spread)
        } else {
            Interval::new(value - margin, value + margin)
        };

        let interval = Interval::new(usual.low.min(value - down), usual.high.max(value + up));
        let interval = interval.holding(value, self.outcome.bounds());
        let has_width = interval.high - interval.low > ROUNDING * value.abs().max(ROUNDING);
        if has_width { Ok(interval) } else { Err(Undefined::NoVariation) }
    }
}

/// What a share's variance allows for, with so many rated rows. A good model's errors are few and may all go one
/// way, so a sample that has too few of them is also too sure.
#[doc(hidden)]
pub fn unseen_errors(rows: f64) -> f64 {
    UNSEEN_ROWS / rows.max(1.0).powi(2)
}

/// The variances without the models and with them. The more of the table is rated, the less they can add.
fn blended(terms: &[Term], contexts: usize, rated_share: f64) -> [Variance; 2] {
    let [alone, residual] = variances(terms, contexts as f64 - 1.0);
    let blend = |(alone, freedom): (f64, f64), (residual, _): (f64, f64)| {
        (rated_share * alone + (1.0 - rated_share) * residual, freedom)
    };
    let contexts = blend(alone.contexts, residual.contexts);
    [alone, Variance { contexts, people: blend(alone.people, residual.people) }]
}
