//! Reliability on a scale, from how scores vary within items and between them. Items rated once are left out.

use std::borrow::Cow;
use std::sync::Arc;

use super::ranks::Ranks;
use crate::descriptive::centre_and_spread;
use crate::statistic::COEFFICIENT;
use crate::{Estimate, LeftOut, Ratings, Statistic, Undefined};

/// Krippendorff's alpha where two scores are as far apart as the square of their difference.
#[derive(Clone, Debug)]
pub struct IntervalAlpha<'a>(ItemMoments<'a>);

/// An intraclass correlation of Shrout and Fleiss (1979).
#[derive(Clone, Debug)]
pub struct Icc<'a> {
    moments: ItemMoments<'a>,
    form: IccForm,
    is_fully_crossed: bool,
}

/// Which intraclass correlation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum IccForm {
    /// ICC(1,1): of one person's score, where each item may have other raters, and any number of them.
    OneWay,
    /// ICC(1,k): of an item's mean score.
    OneWayMean,
    /// ICC(2,1): of one person's score, where everyone rated every item.
    TwoWay,
    /// ICC(2,k): of an item's mean score.
    TwoWayMean,
}

#[derive(Clone, Debug)]
struct ItemMoments<'a> {
    ratings: Cow<'a, Ratings>,
    /// The centre and the spread by which scores are standardised.
    scale: (f64, f64),
    /// For each item, its mean and the sum of its squared deviations.
    items: Arc<[(f64, f64)]>,
}

/// The sums of squares of a one-way analysis of variance.
struct Anova {
    items: f64,
    votes: f64,
    /// The sum of each item's number of votes, squared.
    squared_votes: f64,
    between: f64,
    within: f64,
    /// Each item's variance, once for each of its votes.
    variances: f64,
}

const MOMENTS: usize = 7;
/// On standardised scores, a mean square below this is rounding error.
const NO_VARIANCE: f64 = 1e-12;

impl<'a> ItemMoments<'a> {
    fn new(ratings: Cow<'a, Ratings>) -> Self {
        let (centre, spread) = centre_and_spread(ratings.all_scores());
        let moments = |item| {
            let scores = ratings.scores(item).map(|score| (score - centre) / spread);
            let mean = crate::mean(scores.clone()).unwrap_or(0.0);
            (mean, scores.map(|score| (score - mean).powi(2)).sum())
        };
        Self { items: (0..ratings.items()).map(moments).collect(), scale: (centre, spread), ratings }
    }

    /// A vote's standardised score, less its item's mean.
    fn deviation(&self, item: usize, position: usize) -> f64 {
        let score = self.ratings.score_of(self.ratings.first_vote(item) + position);
        (score - self.scale.0) / self.scale.1 - self.items[item].0
    }

    fn add(&self, item: usize, sums: &mut [f64]) {
        let votes = self.ratings.votes(item).len() as f64;
        add_moments(votes, votes, self.items[item], sums);
    }

    fn add_without(&self, vote: &LeftOut, sums: &mut [f64]) {
        let votes = self.ratings.votes(vote.item).len();
        if votes > vote.position.max(2) {
            let votes = votes as f64;
            let (mean, squares) = self.items[vote.item];
            let deviation = self.deviation(vote.item, vote.position);
            let rest =
                (mean - deviation / (votes - 1.0), squares - deviation.powi(2) * votes / (votes - 1.0));
            add_moments(votes, votes - 1.0, rest, sums);
        }
    }
}

/// Adds an item of `votes` votes, whose mean and variance are known from `seen` of them.
fn add_moments(votes: f64, seen: f64, (mean, squares): (f64, f64), sums: &mut [f64]) {
    if seen < 2.0 {
        return;
    }
    let variance = squares / (seen - 1.0);
    let squared_mean = mean * mean + variance * (1.0 / votes - 1.0 / seen);
    let terms: [f64; MOMENTS] = [
        1.0,
        votes,
        votes * votes,
        votes * mean,
        votes * squared_mean,
        (votes - 1.0) * variance,
        votes * variance,
    ];
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}

impl Anova {
    fn from_sums(sums: &[f64]) -> Result<Self, Undefined> {
        let [items, votes, squared_votes, total, squares, within, variances] =
            std::array::from_fn(|at| sums[at]);
        if items == 0.0 {
            return Err(Undefined::NoItemRatedTwice);
        }
        let between = squares - total * total / votes;
        if between + within < NO_VARIANCE * votes {
            return Err(Undefined::NoVariation);
        }
        Ok(Self { items, votes, squared_votes, between, within, variances })
    }
}

impl<'a> IntervalAlpha<'a> {
    /// Undefined if no item is rated twice, or the scores do not vary.
    pub fn new(ratings: &'a Ratings) -> Self {
        Self(ItemMoments::new(Cow::Borrowed(ratings)))
    }

    /// On the scores' ranks. That is ordinal alpha, for any number of different scores.
    pub fn of_ranks(ratings: &Ratings) -> Self {
        let pairable = |item: &usize| ratings.votes(*item).len() >= 2;
        let ranks = Ranks::new((0..ratings.items()).filter(pairable).flat_map(|item| ratings.scores(item)));
        let scores = ranks.level_of.iter().map(|&level| ranks.centred(level)).collect();
        Self(ItemMoments::new(Cow::Owned(ratings.only(|item, _| pairable(&item)).with_vote_scores(scores))))
    }
}

impl Statistic for IntervalAlpha<'_> {
    fn items(&self) -> usize {
        self.0.items.len()
    }

    fn width(&self) -> usize {
        MOMENTS
    }

    fn add(&self, item: usize, sums: &mut [f64]) {
        self.0.add(item, sums);
    }

    fn value(&self, sums: &[f64]) -> Estimate {
        let Anova { votes, between, within, variances, .. } = Anova::from_sums(sums)?;
        Ok(1.0 - (variances / votes) / ((between + within) / (votes - 1.0)))
    }

    fn bounds(&self) -> (f64, f64) {
        COEFFICIENT
    }

    fn add_without(&self, vote: &LeftOut, sums: &mut [f64]) {
        self.0.add_without(vote, sums);
    }
}

impl<'a> Icc<'a> {
    /// With unequal numbers of votes, the one-way forms use the usual adjusted mean number.
    pub fn new(ratings: &'a Ratings, form: IccForm) -> Self {
        let raters = ratings.rater_totals().iter().filter(|&&votes| votes > 0).count();
        let is_fully_crossed =
            (0..ratings.items()).all(|item| [0, raters].contains(&ratings.votes(item).len()));
        Self { moments: ItemMoments::new(Cow::Borrowed(ratings)), form, is_fully_crossed }
    }

    fn is_two_way(&self) -> bool {
        matches!(self.form, IccForm::TwoWay | IccForm::TwoWayMean)
    }

    fn add_leniencies(&self, item: usize, sums: &mut [f64]) {
        if sums.len() > MOMENTS {
            for (position, vote) in self.moments.ratings.votes(item).iter().enumerate() {
                sums[MOMENTS + vote.rater as usize] += self.moments.deviation(item, position);
            }
        }
    }
}

impl Statistic for Icc<'_> {
    fn items(&self) -> usize {
        self.moments.items.len()
    }

    /// The moments, and for a two-way form each rater's deviations from the items' means.
    fn width(&self) -> usize {
        MOMENTS + if self.is_two_way() && self.is_fully_crossed { self.moments.ratings.raters() } else { 0 }
    }

    fn add(&self, item: usize, sums: &mut [f64]) {
        self.moments.add(item, sums);
        self.add_leniencies(item, sums);
    }

    fn value(&self, sums: &[f64]) -> Estimate {
        let Anova { items, votes, squared_votes, between, within, .. } = Anova::from_sums(sums)?;
        if self.is_two_way() && !self.is_fully_crossed {
            return Err(Undefined::NotFullyCrossed);
        }
        if items < 2.0 {
            return Err(Undefined::NoVariation);
        }

        let raters = (votes - squared_votes / votes) / (items - 1.0);
        let of_items = between / (items - 1.0);
        let (of_error, by_raters) = if self.is_two_way() {
            let squares = sums[MOMENTS..].iter().map(|sum| sum * sum).sum::<f64>() / items;
            let of_error = (within - squares) / ((items - 1.0) * (raters - 1.0));
            (of_error, (squares / (raters - 1.0) - of_error) / items)
        } else {
            (within / (votes - items), 0.0)
        };

        let whole = match self.form {
            IccForm::OneWay | IccForm::TwoWay => of_items + (raters - 1.0) * of_error + raters * by_raters,
            IccForm::OneWayMean | IccForm::TwoWayMean => of_items + by_raters,
        };
        if whole > NO_VARIANCE { Ok((of_items - of_error) / whole) } else { Err(Undefined::NoVariation) }
    }

    fn bounds(&self) -> (f64, f64) {
        match self.form {
            IccForm::OneWay | IccForm::TwoWay => COEFFICIENT,
            IccForm::OneWayMean | IccForm::TwoWayMean => (f64::NEG_INFINITY, 1.0),
        }
    }

    /// The raters' leniencies stay as they are: what a rater adds to them shows in the item's variance.
    fn add_without(&self, vote: &LeftOut, sums: &mut [f64]) {
        if vote.rest.total >= 2 {
            self.moments.add_without(vote, sums);
            self.add_leniencies(vote.item, sums);
        }
    }
}
