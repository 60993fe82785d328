//! How often each resample draws each cluster.

use std::sync::{Arc, Mutex, PoisonError};

use tacit_base::seeded::Seeded;

/// Resamples summed side by side, which lets the compiler use vector instructions.
pub(crate) const LANES: usize = 16;

/// Of one cluster, in each of `LANES` resamples.
pub(crate) type TimesDrawn = [u16; LANES];

/// Resamples times clusters. More would take too much memory to keep.
const MOST_KEPT: usize = 10_000_000;
/// Models differ in their number of clusters, where they left some unanswered.
const PLANS_KEPT: usize = 2;

/// All that the draws depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct DrawPlan {
    pub seed: u64,
    pub clusters: usize,
    pub resamples: usize,
}

type Draws = Arc<Vec<Vec<TimesDrawn>>>;

/// The latest draws, kept for the next intervals that need the same. Drawing is most of their work.
#[derive(Debug, Default)]
#[doc(hidden)]
pub struct KeptDraws(Mutex<Vec<(DrawPlan, Draws)>>);

impl DrawPlan {
    /// Visits the draws of `LANES` resamples at a time, by cluster.
    pub fn for_each(self, kept: Option<&KeptDraws>, mut visit: impl FnMut(&[TimesDrawn])) {
        match kept.filter(|_| self.resamples.saturating_mul(self.clusters) <= MOST_KEPT) {
            Some(kept) => kept.get_or_draw(self).iter().for_each(|drawn| visit(drawn)),
            None => self.draw().for_each(|drawn| visit(&drawn)),
        }
    }

    fn draw(self) -> impl Iterator<Item = Vec<TimesDrawn>> {
        let mut random = Seeded::new(self.seed, "bootstrap");
        (0..self.resamples.div_ceil(LANES)).map(move |_| {
            let mut drawn = vec![[0; LANES]; self.clusters];
            let lanes = (0..LANES).flat_map(|lane| std::iter::repeat_n(lane, self.clusters));
            lanes.for_each(|lane| drawn[random.below(self.clusters)][lane] += 1);
            drawn
        })
    }
}

impl KeptDraws {
    fn get_or_draw(&self, plan: DrawPlan) -> Draws {
        let kept = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = kept().iter().find(|(own, _)| *own == plan).map(|(_, draws)| Arc::clone(draws));
        // Not under the lock, or a thread with another plan would wait.
        let draws = known.unwrap_or_else(|| Arc::new(plan.draw().collect()));

        let mut kept = kept();
        kept.retain(|(own, _)| *own != plan);
        kept.truncate(PLANS_KEPT - 1);
        kept.insert(0, (plan, Arc::clone(&draws)));
        draws
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kept_draws_are_those_that_would_be_made_afresh() {
        let kept = KeptDraws::default();
        for (seed, clusters, resamples) in
            [(1, 9, 20), (1, 9, 20), (2, 9, 20), (1, 8, 20), (1, 9, 40), (1, 9, 20)]
        {
            let plan = DrawPlan { seed, clusters, resamples };
            assert_eq!(*kept.get_or_draw(plan), Vec::from_iter(plan.draw()));
        }
    }
}
