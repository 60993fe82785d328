//! Whether people favour whichever of two answers they are shown first.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;
use tacit_forms::observations::Observations;
use tacit_stats::{ItemMean, Label, Tally, mean, share};

use crate::analysis::agreement::panel::AnalysisSettings;
use crate::analysis::estimates::BootstrapBatch;
use crate::analysis::{Assessment, Estimates, Metric};

#[derive(Clone, Debug, Serialize)]
pub struct PositionBias {
    pub measure: String,
    #[serde(skip)]
    pub title: String,
    /// Those for one side or the other.
    pub votes: usize,
    pub items: usize,
    #[serde(flatten)]
    pub estimates: Estimates,
}

const TOOK_NO_SIDE: Label = 4;

impl PositionBias {
    pub(crate) const METHOD: &str = "Each pair of answers was shown in both orders, to different participants. Position bias \
        is the share of votes other than ties that went to the answer shown first, with an item's two orders weighed \
        equally.";

    pub(crate) fn all(
        observations: &Observations,
        assessments: &[Assessment],
        settings: AnalysisSettings,
    ) -> Vec<Self> {
        assessments
            .iter()
            .filter_map(|assessment| Self::compute(observations, assessment, settings))
            .collect()
    }

    fn compute(
        observations: &Observations,
        assessment: &Assessment,
        settings: AnalysisSettings,
    ) -> Option<Self> {
        let panel = &assessment.panel;
        let measure = assessment.measure();

        let firsts = observations.shown_first.iter().filter_map(|shown| {
            let item =
                observations.items.get(shown.item as usize).filter(|item| item.measure == measure.name)?;
            Some(((item.id.as_str(), shown.rater), panel.scale.label(&shown.value)?))
        });
        let firsts: HashMap<_, _> = firsts.collect();
        let sides = Vec::from_iter(firsts.values().copied().collect::<BTreeSet<_>>());

        let &[first_side, second_side] = &sides[..] else { return None };

        // A vote's label becomes the order that it was given in, and whether it went to the answer shown first.
        let recoded = panel.ratings.relabelled(usize::from(TOOK_NO_SIDE) + 1, |item, vote| {
            let shown_first = firsts.get(&(panel.items.ids[item].as_str(), vote.rater));
            match shown_first.filter(|_| [first_side, second_side].contains(&vote.label)) {
                Some(&first) => 2 * Label::from(first == second_side) + Label::from(vote.label == first),
                None => TOOK_NO_SIDE,
            }
        });
        let shares: Vec<Option<f64>> = recoded.tallies().map(first_share).collect();
        let items = shares.iter().flatten().count();
        let votes = panel.ratings.all_votes().iter().filter(|vote| sides.contains(&vote.label)).count();
        if votes == 0 {
            return None;
        }

        let mut batch = BootstrapBatch::default();
        batch.add(Metric::FirstShare, ItemMean::new(shares).recounted(|vote| first_share(vote.rest)));
        let estimates = batch.estimate(panel.sampling(&recoded, settings).bootstrap());
        Some(Self { measure: measure.name.clone(), title: measure.title.clone(), votes, items, estimates })
    }

    pub(crate) fn finding(&self) -> Option<String> {
        let reading = match self.estimates.interval(Metric::FirstShare) {
            Some(interval) if interval.low > 0.5 => " They lean towards it.",
            Some(interval) if interval.high < 0.5 => " They lean towards the second.",
            Some(_) => " The data show no position bias.",
            None => "",
        };
        let share = self.estimates.show(Metric::FirstShare)?;
        Some(format!(
            "Where participants took a side on “{}”, the answer shown first got {share}.{reading}",
            self.title
        ))
    }
}

/// Weighed by their votes, the two orders would pass a better answer off as a better place.
fn first_share(recoded: Tally) -> Option<f64> {
    let of_order = |order: Label| {
        let (for_second, for_first) = (recoded.count(2 * order), recoded.count(2 * order + 1));
        share(for_first as usize, (for_first + for_second) as usize)
    };
    mean([0, 1].into_iter().flat_map(of_order)).ok()
}
