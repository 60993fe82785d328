//! One model against one panel's consensus.

use serde::Serialize;
use tacit_forms::plan::ExtraStatistic;
use tacit_stats::{
    AltTest, ChiSquared, CohenKappa, Confusion, Difference, HeldOut, Label, Pairs, Statistic, Strictness,
    Undefined, WeightedKappa,
};

use super::panel::{AnalysisSettings, ModelLabels, Panel};
use crate::analysis::Metric;
use crate::analysis::estimates::{BootstrapBatch, Estimates};

#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    #[serde(skip)]
    pub model: String,
    /// The items that have both a model label and a consensus.
    pub compared: usize,
    pub compared_clusters: usize,
    /// Rated items for which the model gave no label but an error or the like. They are not compared.
    pub failures: usize,
    #[serde(flatten)]
    pub estimates: Estimates,
    pub kappa_band: Option<&'static str>,
    pub confusion: Confusion,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alt_test: Option<AltOutcome>,
}

#[derive(Clone, Debug, Serialize)]
pub struct AltOutcome {
    pub passes: Option<bool>,
    #[serde(flatten)]
    pub estimates: Estimates,
}

impl Comparison {
    pub fn compute(
        panel: &Panel,
        model: &ModelLabels,
        consensus: &[Option<Label>],
        settings: AnalysisSettings,
    ) -> Self {
        let measure = &panel.scale.measure;
        let pairs = Pairs::new(panel.ratings.labels(), &model.labels, consensus);
        let confusion = pairs.confusion();

        let mut estimates =
            resampled(panel, &model.labels, &pairs).estimate(settings.bootstrap(&panel.items.clusters));
        if measure.is_review() {
            estimates.set(Metric::CohenKappa, Err(Undefined::ConstantModel));
        } else {
            estimates.set(Metric::KappaSe, tacit_stats::kappa_standard_error(&confusion));
        }

        if measure.has(ExtraStatistic::Marginals) {
            let paired = [Metric::StuartMaxwell, Metric::StuartMaxwellDf, Metric::StuartMaxwellP];
            set_test(&mut estimates, paired, tacit_stats::stuart_maxwell(&confusion));
            set_test(
                &mut estimates,
                [Metric::Chi2, Metric::Chi2Df, Metric::Chi2P],
                tacit_stats::goodness_of_fit(&confusion),
            );
        }

        set_strictness(&mut estimates, panel, &pairs);

        let alt_test = if !measure.has(ExtraStatistic::AlternativeAnnotator) {
            None
        } else if panel.is_anonymous {
            Some(Err(Undefined::NoRaters).into())
        } else {
            Some(AltTest::new(&panel.first_votes(), &model.labels, settings.epsilon).into())
        };
        Self {
            model: model.name.clone(),
            compared: pairs.compared(),
            compared_clusters: panel.items.clusters_of(|item| pairs.as_slice()[item].is_some()).len(),
            failures: model.failed.iter().filter(|&&item| panel.is_rated(item)).count(),
            kappa_band: estimates.value(Metric::CohenKappa).map(tacit_stats::kappa_band),
            estimates,
            confusion,
            alt_test,
        }
    }
}

fn resampled<'a>(panel: &Panel, model: &[Option<Label>], pairs: &'a Pairs) -> BootstrapBatch<'a> {
    let measure = &panel.scale.measure;
    let mut batch = BootstrapBatch::default();
    batch.add(Metric::Mha, pairs.agreement());
    batch.add(Metric::ConstantBaseline, pairs.constant_baseline());

    if !measure.is_review() {
        batch.add(Metric::MhaOverBaseline, Difference(pairs.agreement(), pairs.constant_baseline()));
        batch.add(Metric::CohenKappa, CohenKappa(pairs));
        if measure.ordered {
            batch.add(Metric::WeightedKappa, WeightedKappa(pairs));
        }
    }

    if measure.has(ExtraStatistic::Ceiling) {
        let ratings = panel.first_votes();
        let people = HeldOut::people(&ratings, |item| model[item].is_some());
        let model = HeldOut::model(&ratings, model);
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
    estimates.set(Metric::ModelStrictRate, pairs.share_where(|model, _| model == strict).estimate());
    estimates.set(Metric::HumanStrictRate, pairs.share_where(|_, human| human == strict).estimate());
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
