//! What a figure's variance owes to the people who happened to be asked.
//!
//! Each vote is left out in turn, to see how far it moves the figure. If one person's votes move it the same way in
//! context after context, another person would have given another figure. That covariance across contexts is the
//! people's part. What happens within a context is left to the resampling of contexts, so nothing counts twice.

mod jackknife;

pub(crate) use self::jackknife::Linearised;
use crate::{Kinds, Ratings};

/// The raters of some votes, as a sample.
#[derive(Clone, Debug)]
pub(crate) struct People<'a> {
    pub ratings: &'a Ratings,
    /// By rater, the jackknife's factor: one less than the size of their panel, over that size.
    pub weights: Vec<f64>,
    pub freedom: f64,
}

impl<'a> People<'a> {
    pub fn new(ratings: &'a Ratings) -> Self {
        let panel_of = ratings.panels();
        let mut sizes = vec![0.0; ratings.raters()];
        panel_of.iter().for_each(|&panel| sizes[panel] += 1.0);
        let weights: Vec<f64> = panel_of.iter().map(|&panel| 1.0 - 1.0 / sizes[panel]).collect();

        // With equal shares of the work, this is the people less the panels. A few busy people make it smaller.
        let work = ratings.rater_totals().into_iter().map(|votes| (votes as f64).powi(2)).zip(&weights);
        let total: f64 = work.clone().map(|(work, weight)| weight * work).sum();
        let squares: f64 = work.map(|(work, weight)| weight * work * work).sum();
        Self { ratings, freedom: if squares > 0.0 { total * total / squares } else { 0.0 }, weights }
    }

    /// What stands for leaving out an item's only vote: its whole `influence` on the figure, taken away. It is
    /// measured from everyone's mean, which needs the jackknife's factor upside down.
    pub fn of_only_vote(&self, rater: u32, influence: f64) -> f64 {
        let weight = self.weights[rater as usize];
        if weight > 0.0 { -influence / weight } else { 0.0 }
    }
}

/// The people's part of a figure's variance, times the number of people behind it: what one person adds.
#[doc(hidden)]
pub fn variance_of_one_person(ratings: &Ratings, clusters: &[u32], statistic: &dyn crate::Statistic) -> f64 {
    let people = People::new(ratings);
    let by_cluster = crate::clusters::Clusters::new(clusters);
    let sums = crate::clusters::ClusterSums::new(&by_cluster, Kinds::NONE, &[statistic]);
    let variance =
        people.variances(&by_cluster, Kinds::NONE, &[Linearised::new(statistic, &sums, 0)], None)[0];

    let work = ratings.rater_totals().into_iter().map(|votes| (votes as f64).powi(2)).sum::<f64>();
    variance * (ratings.all_votes().len() as f64).powi(2) / work.max(1.0)
}
