//! One model against one panel's consensus.

use serde::Serialize;
use tacit_base::parallel::both;
use tacit_files::tabular::ratings::MAX_LABELS;
use tacit_forms::plan::ExtraStatistic;
use tacit_stats::{
    AltTest, ChiSquared, CohenKappa, Confusion, Difference, HeldOut, Kinds, Label, Pairs, Ratings, Statistic,
    Strictness, Undefined, WeightedKappa,
};

use super::classes::ClassResult;
use super::panel::{ModelLabels, Panel, Sampling};
use super::scale::Reading;
use super::{classes, scores};
use crate::analysis::Metric;
use crate::analysis::estimates::{BootstrapBatch, Estimates, OrderedMap};

#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    #[serde(skip)]
    pub model: String,
    /// The items that have both a model label and a consensus.
    pub compared: usize,
    /// On a scale, the items that have both a model's score and people's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scored: Option<usize>,
    pub compared_clusters: usize,
    /// Rated items for which the model gave no label but an error or the like. They are not compared.
    pub failures: usize,
    #[serde(flatten)]
    pub estimates: Estimates,
    pub kappa_band: Option<&'static str>,
    #[serde(skip_serializing_if = "is_too_large_to_write")]
    pub confusion: Confusion,
    pub classes: OrderedMap<String, ClassResult>,
    /// By distance if the labels are known to be scores.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alt_test: Option<AltOutcome>,
    /// Beside the other, if they may be scores.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alt_test_by_distance: Option<AltOutcome>,
    /// Its scores seem to be on another scale than people's.
    #[serde(skip)]
    pub is_off_scale: bool,
}

/// With more, a confusion matrix and a list of classes for each part of a breakdown would be huge and nearly empty.
const MOST_LABELS_IN_PARTS: usize = 50;

#[derive(Clone, Debug, Serialize)]
pub struct AltOutcome {
    pub passes: Option<bool>,
    #[serde(flatten)]
    pub estimates: Estimates,
}

impl Comparison {
    /// `votes` and `reliability_votes` are the panel's first votes, and its reliability votes. `kinds` are its
    /// assessment's.
    pub fn compute(
        panel: &Panel,
        votes: &Ratings,
        reliability_votes: &Ratings,
        model: &ModelLabels,
        consensus: &[Option<Label>],
        kinds: &Kinds,
        sampling: &Sampling,
    ) -> Self {
        let scale = &*panel.scale;
        let pairs = Pairs::new(scale.codes.len(), &model.labels, consensus);
        let scores = scale.has_scores().then(|| model.scores(scale));
        let is_scored = |item: usize| {
            scores.as_ref().is_some_and(|scores| scores[item].is_some()) && panel.is_rated(item)
        };
        let is_compared = |item: usize| {
            if scale.is_read_as(Reading::Labels) { pairs.as_slice()[item].is_some() } else { is_scored(item) }
        };

        let is_off_scale = scores.as_ref().is_some_and(|scores| scores::is_on_another_scale(votes, scores));
        let alt_test = |reading: &Reading| {
            let test = match (reading, &scores) {
                _ if panel.is_anonymous => Err(Undefined::NoRaters),
                (Reading::Scores, _) if is_off_scale => Err(Undefined::AnotherScale),
                (Reading::Scores, Some(scores)) => {
                    AltTest::by_distance(reliability_votes, scores, sampling.settings.epsilon)
                }
                _ => AltTest::new(reliability_votes, &model.labels, sampling.settings.epsilon),
            };
            AltOutcome::from(test)
        };
        let is_tested = scale.measure.has(ExtraStatistic::AlternativeAnnotator);
        let mut alt_tests = scale.readings().iter().filter(|_| is_tested).map(alt_test);

        let mut comparison = Self {
            model: model.name.clone(),
            compared: pairs.compared(),
            scored: scores.as_ref().map(|_| (0..votes.items()).filter(|&item| is_scored(item)).count()),
            compared_clusters: panel.items.clusters_of(is_compared).len(),
            failures: model.failed.iter().filter(|&&item| panel.is_rated(item)).count(),
            estimates: Estimates::default(),
            kappa_band: None,
            confusion: Confusion::NONE,
            classes: OrderedMap(Vec::new()),
            alt_test: alt_tests.next(),
            alt_test_by_distance: alt_tests.next(),
            is_off_scale,
        };

        if model.own_scores.is_none() {
            let kinds = kinds.and_labels(&model.labels);
            comparison.add_label_figures(panel, reliability_votes, &model.labels, &pairs, &kinds, sampling);
        } else if scale.has_labels() {
            comparison.estimates.set(Metric::Mha, Err(Undefined::ContinuousModel));
        }
        if let Some(scores) = &scores {
            comparison.estimates =
                comparison.estimates.and(&scores::of_model(scale, votes, scores, sampling));
        }
        comparison
    }

    /// The items behind the figures of one reading.
    pub fn items(&self, reading: Reading) -> usize {
        reading.either(self.compared, self.scored.unwrap_or(0))
    }

    fn add_label_figures(
        &mut self,
        panel: &Panel,
        votes: &Ratings,
        model: &[Option<Label>],
        pairs: &Pairs,
        kinds: &Kinds,
        sampling: &Sampling,
    ) {
        let measure = &panel.scale.measure;
        let confusion = pairs.confusion();

        let bootstrap = sampling.bootstrap().with_kinds(kinds);
        let is_part_of_study = panel.group.is_some() && !panel.source.is_empty();
        let is_detailed = !is_part_of_study || pairs.labels() <= MOST_LABELS_IN_PARTS;
        let classes = || match panel.scale.sets {
            _ if measure.is_review() || !is_detailed => None,
            Some(_) => Some(classes::of_members(panel, model, sampling.settings)),
            None => Some(classes::of_labels(panel, pairs, bootstrap)),
        };
        let (classes, mut estimates) =
            both(classes, || resampled(panel, votes, model, pairs).estimate(bootstrap));
        if measure.is_review() {
            estimates.set(Metric::CohenKappa, Err(Undefined::ConstantModel));
        } else {
            estimates.set(Metric::KappaSe, tacit_stats::kappa_standard_error(&confusion));
        }

        if measure.has(ExtraStatistic::Marginals) {
            let paired = [Metric::StuartMaxwell, Metric::StuartMaxwellDf, Metric::StuartMaxwellP];
            set_test(&mut estimates, paired, tacit_stats::stuart_maxwell(&confusion));
            let unpaired = [Metric::Chi2, Metric::Chi2Df, Metric::Chi2P];
            set_test(&mut estimates, unpaired, tacit_stats::goodness_of_fit(&confusion));
        }
        set_strictness(&mut estimates, panel, pairs);
        self.kappa_band = estimates.value(Metric::CohenKappa).map(tacit_stats::kappa_band);
        self.estimates = estimates;

        if is_detailed {
            self.confusion = confusion;
        }
        if let Some((classes, mean)) = classes {
            self.classes = classes;
            self.estimates = self.estimates.and(&mean);
        }
    }
}

/// Only the sets of a study's labels can be so many, and their matrix would take hundreds of megabytes.
fn is_too_large_to_write(confusion: &Confusion) -> bool {
    confusion.rows().len() > MAX_LABELS
}

fn resampled<'a>(
    panel: &Panel,
    votes: &Ratings,
    model: &[Option<Label>],
    pairs: &'a Pairs,
) -> BootstrapBatch<'a> {
    let measure = &panel.scale.measure;
    let mut batch = BootstrapBatch::default();
    let (agreement, baseline) = (pairs.agreement(), pairs.constant_baseline());
    batch.add(Metric::Mha, agreement.clone());
    batch.add(Metric::ConstantBaseline, baseline.clone());

    if !measure.is_review() {
        batch.add(Metric::MhaOverBaseline, Difference(agreement, baseline));
        batch.add(Metric::CohenKappa, CohenKappa(pairs));
        if panel.scale.has_even_steps() {
            batch.add(Metric::WeightedKappa, WeightedKappa(pairs));
        }
    }

    if measure.has(ExtraStatistic::Ceiling) {
        let people = HeldOut::people(votes, |item| model[item].is_some());
        let model = HeldOut::model(votes, model);
        batch.add(Metric::HumanCeiling, people.clone());
        batch.add(Metric::ModelHeldOut, model.clone());
        batch.add(Metric::CeilingGap, Difference(model, people));
    }
    batch
}

fn set_test(
    estimates: &mut Estimates,
    [statistic, freedom, p]: [Metric; 3],
    test: Result<ChiSquared, Undefined>,
) {
    estimates.set(statistic, test.map(|test| test.statistic));
    estimates.set(freedom, test.map(|test| test.degrees_of_freedom as f64));
    estimates.set(p, test.map(|test| test.p));
}

/// Does nothing unless the measure has a strict label.
pub fn set_strictness(estimates: &mut Estimates, panel: &Panel, pairs: &Pairs) {
    let Some(strict) = panel.scale.strict() else { return };
    let strictness = Strictness::new(pairs, strict);
    estimates.set(Metric::ModelStrictRate, pairs.share_where(move |model, _| model == strict).estimate());
    estimates.set(Metric::HumanStrictRate, pairs.share_where(move |_, human| human == strict).estimate());
    estimates.set(Metric::McNemarP, strictness.mcnemar_p());
    estimates.set(Metric::BinomialP, strictness.binomial_p());
}

impl From<Result<AltTest, Undefined>> for AltOutcome {
    fn from(test: Result<AltTest, Undefined>) -> Self {
        let mut estimates = Estimates::default();
        estimates.set(Metric::RatersTested, Ok(test.map_or(0, |test| test.raters) as f64));
        estimates.set(Metric::WinningRate, test.map(|test| test.winning_rate));
        estimates.set(Metric::AdvantageProbability, test.map(|test| test.advantage_probability));
        Self { passes: test.ok().map(AltTest::passes), estimates }
    }
}
