//! Whether people favour whichever of two answers they are shown first.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;
use tacit_forms::observations::Observations;
use tacit_stats::{ItemMean, mean};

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

        let mut shares = Vec::new();
        let mut votes = 0;
        for (item, id) in panel.items.ids.iter().enumerate() {
            let decisive = || panel.ratings.votes(item).iter().filter(|vote| sides.contains(&vote.label));
            // Weighed by their votes, the orders would pass a better answer off as a better place.
            let by_order = sides.iter().filter_map(|side| {
                let own = decisive().filter(|vote| firsts.get(&(id.as_str(), vote.rater)) == Some(side));
                mean(own.map(|vote| f64::from(vote.label == *side))).ok()
            });
            shares.push(mean(by_order).ok());
            votes += decisive().count();
        }

        if sides.len() != 2 || votes == 0 {
            return None;
        }

        let items = shares.iter().flatten().count();
        let mut batch = BootstrapBatch::default();
        batch.add(Metric::FirstShare, ItemMean::new(shares));
        let estimates = batch.estimate(settings.bootstrap(&panel.items.clusters));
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
