//! The figures of a scale: reliability among people, and a model's scores against their mean.

use tacit_files::tabular::ratings::FEW_LABELS;
use tacit_forms::plan::ExtraStatistic;
use tacit_stats::{
    Difference, HeldOutScores, Icc, IccForm, IntervalAlpha, Kendall, OrdinalAlpha, Pearson, Ratings,
    ScorePairs, Spearman, Undefined, extremes,
};

use super::panel::{Panel, Sampling};
use super::scale::Scale;
use crate::analysis::Metric;
use crate::analysis::estimates::{BootstrapBatch, Estimates};

pub fn among_people(panel: &Panel, ratings: &Ratings, sampling: &Sampling) -> Estimates {
    let mut batch = BootstrapBatch::default();
    // The two are equal. The first keeps a sum for each pair of steps, so that a resample can be ranked afresh.
    if (1..=FEW_LABELS).contains(&panel.scale.codes.len()) {
        batch.add(Metric::OrdinalAlpha, OrdinalAlpha(ratings));
    } else {
        batch.add(Metric::OrdinalAlpha, IntervalAlpha::of_ranks(ratings));
    }
    batch.add(Metric::IntervalAlpha, IntervalAlpha::new(ratings));
    batch.add(Metric::Icc1, Icc::new(ratings, IccForm::OneWay));
    batch.add(Metric::Icc1k, Icc::new(ratings, IccForm::OneWayMean));

    let mut unknown = Estimates::default();
    for (metric, form) in [(Metric::Icc2, IccForm::TwoWay), (Metric::Icc2k, IccForm::TwoWayMean)] {
        if panel.is_anonymous {
            unknown.set(metric, Err(Undefined::NoRaters));
        } else {
            batch.add(metric, Icc::new(ratings, form));
        }
    }

    if panel.scale.measure.has(ExtraStatistic::Ceiling) {
        batch.add(Metric::SpearmanCeiling, HeldOutScores::people(ratings, |_| true));
    }
    batch.estimate(sampling.bootstrap()).and(&unknown)
}

/// `model` has a score for each item that the model answered.
pub fn of_model(scale: &Scale, ratings: &Ratings, model: &[Option<f64>], sampling: &Sampling) -> Estimates {
    let pairs = ScorePairs::new(model, ratings);
    let spearman = Spearman::new(&pairs);

    let mut batch = BootstrapBatch::default();
    batch.add(Metric::Pearson, Pearson::new(&pairs));
    batch.add(Metric::Spearman, spearman.clone());
    batch.add(Metric::Kendall, Kendall::beside(spearman));
    batch.add(Metric::Mae, pairs.mean_absolute_error());
    batch.add(Metric::Rmse, pairs.root_mean_squared_error());
    batch.add(Metric::MeanError, pairs.mean_error());

    if scale.measure.has(ExtraStatistic::Ceiling) {
        let people = HeldOutScores::people(ratings, |item| model[item].is_some());
        let model = HeldOutScores::model(ratings, model);
        batch.add(Metric::SpearmanCeiling, people.clone());
        batch.add(Metric::SpearmanHeldOut, model.clone());
        batch.add(Metric::SpearmanGap, Difference(model, people));
    }
    batch.estimate(sampling.bootstrap())
}

/// The first model's figures minus the second's, each given as its scores on the items that count.
pub fn differences(ratings: &Ratings, models: [&[Option<f64>]; 2], sampling: &Sampling) -> Estimates {
    let [first, second] = models.map(|model| ScorePairs::new(model, ratings));
    let mut batch = BootstrapBatch::default();
    batch.add(Metric::SpearmanDifference, Difference(Spearman::new(&first), Spearman::new(&second)));
    batch.add(Metric::PearsonDifference, Difference(Pearson::new(&first), Pearson::new(&second)));
    batch.add(Metric::MaeDifference, Difference(first.mean_absolute_error(), second.mean_absolute_error()));
    batch.estimate(sampling.bootstrap())
}

/// Whether a model seems to use another scale than people, as a metric from 0 to 1 does beside ratings from 1 to 5.
pub fn is_on_another_scale(ratings: &Ratings, model: &[Option<f64>]) -> bool {
    let given = || model.iter().flatten().copied();
    let (Some((low, high)), Some((own_low, own_high))) = (extremes(ratings.all_scores()), extremes(given()))
    else {
        return false;
    };
    let slack = (high - low) / 10.0;
    let outside = given().filter(|score| !(low - slack..=high + slack).contains(score)).count();
    let is_shorter = (own_high <= 1.0 && high > 2.0) || (own_high <= 10.0 && high > 30.0);
    let is_shifted = low < 0.0 && own_low >= 1.0 && own_high > high;
    outside * 4 > given().count() || (own_low < own_high && (is_shorter || is_shifted))
}
