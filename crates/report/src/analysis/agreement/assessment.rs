//! What one panel shows: its consensus, agreement among its people, and each model against them.

use std::borrow::Cow;

use serde::Serialize;
use tacit_base::parallel::{both, in_parallel};
use tacit_forms::plan::{Consensus, ExtraStatistic, Measure};
use tacit_stats::{
    AgainstChance, DawidSkene, FleissKappa, GwetAc1, HeldOut, KeptDraws, Kinds, Label, MasiAlpha,
    NominalAlpha, OrdinalAlpha, Pairs, Ratings, Undefined, WeightedConsensus, consensus,
};

use super::panel::{AnalysisSettings, Panel, Sampling};
use super::{classes, scores};
use crate::analysis::estimates::{BootstrapBatch, Estimates, OrderedMap};
use crate::analysis::{Comparison, Metric};

#[derive(Clone, Debug)]
pub struct Assessment {
    pub panel: Panel,
    pub counts: PanelCounts,
    pub consensus: Vec<Option<Label>>,
    /// Items with the same tallies and consensus. No figure of labels tells them apart, but by a model's answer.
    pub(super) kinds: Kinds,
    /// Fitted only if the plan has a use for it.
    pub dawid_skene: Option<Result<DawidSkene, Undefined>>,
    pub people: Estimates,
    /// If the labels are sets: each member as a yes or no.
    pub members: OrderedMap<String, Estimates>,
    pub models: Vec<Comparison>,
}

/// Only what got a vote is counted.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct PanelCounts {
    pub items: usize,
    /// `None` for votes with no rater.
    pub raters: Option<usize>,
    pub ratings: usize,
    /// Items with no consensus.
    pub ties: usize,
    /// Under the polarity rule, items whose mean score is 0. They are compared, and count against the model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub even_splits: Option<usize>,
    /// What the intervals resample.
    pub clusters: usize,
}

impl Assessment {
    pub fn compute(panel: Panel, settings: AnalysisSettings) -> Self {
        let measure = &panel.scale.measure;
        let rates_raters =
            measure.has(ExtraStatistic::RaterReliability) && panel.group.is_none() && !panel.is_anonymous;

        let wants_fit = measure.consensus == Consensus::DawidSkene || rates_raters;
        let dawid_skene = wants_fit.then(|| DawidSkene::fit(&panel.ratings));
        let consensus = consensus_of(&panel, dawid_skene.as_ref());

        let rated = || (0..consensus.len()).filter(|&item| panel.is_rated(item));
        let scores = panel.scale.scores();
        let is_even = |&item: &usize| panel.ratings.tally(item).mean_score(&scores).abs() <= consensus::EVEN;
        let counts = PanelCounts {
            items: rated().count(),
            raters: panel.raters(),
            ratings: panel.ratings.all_votes().len(),
            ties: rated().filter(|&item| consensus[item].is_none() && panel.scale.has_labels()).count(),
            even_splits: measure.is_review().then(|| rated().filter(is_even).count()),
            clusters: panel.items.clusters_of(|item| panel.is_rated(item)).len(),
        };

        let votes = panel.first_votes();
        let draws = KeptDraws::default();
        let sampling = Sampling { draws: Some(&draws), ..panel.sampling(&votes, settings) };
        let reliability_votes = panel.reliability_votes();
        let mut kinds = Kinds::new(&panel.ratings).and_labels(&consensus);
        for some_votes in [&votes, &reliability_votes] {
            if let Cow::Owned(some_votes) = some_votes {
                kinds = kinds.and_tallies(some_votes);
            }
        }

        let compare = |model| {
            Comparison::compute(&panel, &votes, &reliability_votes, model, &consensus, &kinds, &sampling)
        };
        let (people, models) = both(
            || among_people(&panel, &reliability_votes, &consensus, &kinds, settings),
            || in_parallel(&panel.items.models, compare),
        );
        let members = classes::members_among_people(&panel, &votes, settings);

        drop((votes, reliability_votes));
        Self { panel, counts, consensus, kinds, dawid_skene, people, members, models }
    }

    /// Those of each measure, which stand together.
    pub fn by_measure(assessments: &[Self]) -> impl Iterator<Item = &[Self]> {
        assessments.chunk_by(|a, b| a.measure().name == b.measure().name)
    }

    /// Whether there are votes, but never two on one item.
    pub(crate) fn has_single_votes(&self) -> bool {
        self.counts.items > 0 && self.counts.ratings == self.counts.items
    }

    pub fn measure(&self) -> &Measure {
        &self.panel.scale.measure
    }
}

/// By the measure's rule, using `fitted` if Dawid-Skene has been run on these votes already.
pub fn consensus_of(panel: &Panel, fitted: Option<&Result<DawidSkene, Undefined>>) -> Vec<Option<Label>> {
    let ratings = &panel.ratings;
    match panel.scale.measure.consensus {
        _ if !panel.scale.has_labels() => vec![None; ratings.items()],
        Consensus::Plurality => consensus::plurality(ratings),
        Consensus::Polarity => consensus::polarity(ratings, &panel.scale.scores()),
        Consensus::DawidSkene => (fitted.cloned().unwrap_or_else(|| DawidSkene::fit(ratings)))
            .map_or_else(|_| vec![None; ratings.items()], |fit| fit.consensus),
        Consensus::Weighted => match &panel.adaptive.consensus_of_whole {
            Some(whole) => {
                (0..).zip(whole).map(|(item, label)| label.filter(|_| panel.is_rated(item))).collect()
            }
            None => WeightedConsensus::fit(ratings)
                .map_or_else(|_| vec![None; ratings.items()], |fit| fit.consensus),
        },
    }
}

fn among_people(
    panel: &Panel,
    ratings: &Ratings,
    consensus: &[Option<Label>],
    kinds: &Kinds,
    settings: AnalysisSettings,
) -> Estimates {
    let (scale, sampling) = (&*panel.scale, &panel.sampling(ratings, settings));
    let on_scale = if scale.has_scores() {
        scores::among_people(panel, ratings, sampling)
    } else {
        Estimates::default()
    };
    if !scale.has_labels() {
        return on_scale;
    }

    let mut batch = BootstrapBatch::default();
    batch.add(Metric::MajorityAgreement, ratings.mean_over_items(|tally| tally.top_share()));
    batch.add(Metric::FleissKappa, FleissKappa(ratings));
    batch.add(Metric::Alpha, NominalAlpha(ratings));
    if scale.measure.ordered && !scale.has_scores() {
        batch.add(Metric::OrdinalAlpha, OrdinalAlpha(ratings));
    }
    if let Some(sets) = &scale.sets {
        batch.add(Metric::MasiAlpha, MasiAlpha::new(ratings, &sets.of_label));
    }

    batch.add(Metric::GwetAc1, GwetAc1::new(ratings));
    if scale.measure.has(ExtraStatistic::Ceiling) {
        batch.add(Metric::HumanCeiling, HeldOut::people(ratings, |_| true));
    }

    add_review(&mut batch, panel, ratings, consensus);
    let mut estimates = batch.estimate(sampling.bootstrap().with_kinds(kinds)).and(&on_scale);

    let AgainstChance { chance, test } = AgainstChance::new(ratings, panel.scale.options);
    estimates.set(Metric::MajorityChance, chance);
    estimates.set(Metric::MajorityT, test.map(|test| test.t));
    estimates.set(Metric::MajorityDf, test.map(|test| test.degrees_of_freedom as f64));
    estimates.set(Metric::MajorityP, test.map(|test| test.p));
    estimates
}

/// The figures of a measure on which people rate the model's decision.
fn add_review(batch: &mut BootstrapBatch, panel: &Panel, ratings: &Ratings, consensus: &[Option<Label>]) {
    let measure = &panel.scale.measure;
    let scores = panel.scale.scores();
    let Some((against, in_favour)) = consensus::poles(&scores) else { return };
    let share_of = |label| ratings.mean_over_items(|tally| tally.share(label));
    if measure.has(ExtraStatistic::Polarity) {
        let majority_for = |label| ratings.mean_over_items(|tally| f64::from(tally.share(label) > 0.5));
        batch.add(
            Metric::Polarity,
            ratings.mean_over_items(|tally| tally.mean_score(&scores)).within((-1.0, 1.0)),
        );
        batch.add(
            Metric::PolarityShare,
            ratings.mean_over_items(|tally| (tally.mean_score(&scores) + 1.0) / 2.0),
        );
        batch.add(Metric::AgreeMajority, majority_for(in_favour));
        batch.add(Metric::DisagreeMajority, majority_for(against));
        batch.add(Metric::AgreeShare, share_of(in_favour));
        batch.add(Metric::DisagreeShare, share_of(against));
    }

    if measure.has(ExtraStatistic::RemovalRate) {
        let removals = Pairs::new(ratings.labels(), &vec![Some(against); ratings.items()], consensus);
        batch.add(Metric::RemovalRate, removals.agreement().or(Undefined::NoData));
        batch.add(Metric::RemovalShare, share_of(against));
    }
}
