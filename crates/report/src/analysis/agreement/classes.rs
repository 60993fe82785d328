//! Each class by itself: how well a model finds it and, where labels are sets, how far people agree on it.

use serde::Serialize;
use tacit_stats::{
    Bootstrap, ClassMeasure, ClassScore, Label, NominalAlpha, Pairs, Ratings, Statistic, Vote, consensus,
};

use super::panel::{AnalysisSettings, Panel};
use crate::analysis::Metric;
use crate::analysis::estimates::{BootstrapBatch, Estimates, OrderedMap};

#[derive(Clone, Debug, Serialize)]
pub struct ClassResult {
    /// The compared items that people put in the class.
    pub support: usize,
    #[serde(flatten)]
    pub estimates: Estimates,
}

/// By the class's code, and their mean F1.
pub type Classes = (OrderedMap<String, ClassResult>, Estimates);

/// With more classes than this, only their mean has an interval.
const MOST_WITH_INTERVALS: usize = 20;

const MEASURES: [(Metric, ClassMeasure); 3] = [
    (Metric::Precision, ClassMeasure::Precision),
    (Metric::Recall, ClassMeasure::Recall),
    (Metric::F1, ClassMeasure::F1),
];

/// For the labels that the model or the consensus gives.
pub fn of_labels(panel: &Panel, pairs: &Pairs, bootstrap: Bootstrap) -> Classes {
    let confusion = pairs.confusion();
    let (by_model, by_people) = (confusion.model_totals(), confusion.consensus_totals());
    let is_used = |&label: &Label| by_model[usize::from(label)] + by_people[usize::from(label)] > 0;
    let used: Vec<Label> = panel.scale.labels().filter(is_used).collect();

    let mut mean = BootstrapBatch::default();
    mean.add(Metric::MacroF1, ClassScore::macro_f1(pairs));
    let mut batches: Vec<_> =
        std::iter::once(mean).chain(used.iter().map(|&label| batch(pairs, label))).collect();
    let without_intervals =
        batches.split_off(if used.len() > MOST_WITH_INTERVALS { 1 } else { batches.len() });

    let mut estimates = BootstrapBatch::estimate_together(batches, bootstrap);
    estimates.extend(BootstrapBatch::estimate_together(without_intervals, Bootstrap::new(&[], 0, 0)));
    let mean = estimates.remove(0);
    let class = |(&label, estimates): (&Label, Estimates)| {
        (
            panel.scale.code(label).to_owned(),
            ClassResult { support: by_people[usize::from(label)], estimates },
        )
    };
    (OrderedMap(used.iter().zip(estimates).map(class).collect()), mean)
}

/// Where labels are sets, for each member: the model's yes or no against that of most people.
pub fn of_members(panel: &Panel, model: &[Option<Label>], settings: AnalysisSettings) -> Classes {
    let mut classes = Vec::new();
    let mut scores = Vec::new();
    for (member, has_member) in members(panel) {
        let ratings = as_yes_or_no(&panel.ratings, &has_member);
        let model: Vec<_> = model.iter().map(|label| Some(has_member[usize::from((*label)?)])).collect();
        let pairs = Pairs::new(2, &model, &consensus::plurality(&ratings));

        let estimates = batch(&pairs, 1).estimate(panel.sampling(&ratings, settings).bootstrap());
        let support = pairs.confusion().consensus_totals()[1];
        scores.extend(ClassScore::new(&pairs, ClassMeasure::F1, 1).estimate());
        classes.push((member.clone(), ClassResult { support, estimates }));
    }

    let mut mean = Estimates::default();
    mean.set(Metric::MacroF1, tacit_stats::mean(scores));
    (OrderedMap(classes), mean)
}

/// Empty unless the labels are sets.
pub fn members_among_people(
    panel: &Panel,
    votes: &Ratings,
    settings: AnalysisSettings,
) -> OrderedMap<String, Estimates> {
    let of_member = |(member, has_member): (&String, Vec<Label>)| {
        let ratings = as_yes_or_no(votes, &has_member);
        let mut batch = BootstrapBatch::default();
        batch.add(Metric::VoteShare, ratings.mean_over_items(|tally| tally.share(1)));
        batch.add(Metric::Alpha, NominalAlpha(&ratings));
        (member.clone(), batch.estimate(panel.sampling(&ratings, settings).bootstrap()))
    };
    OrderedMap(members(panel).map(of_member).collect())
}

fn batch(pairs: &Pairs, label: Label) -> BootstrapBatch<'_> {
    let mut batch = BootstrapBatch::default();
    MEASURES
        .into_iter()
        .for_each(|(metric, measure)| batch.add(metric, ClassScore::new(pairs, measure, label)));
    batch
}

/// Each member, with 1 for each label whose set has it and 0 for the others.
fn members(panel: &Panel) -> impl Iterator<Item = (&String, Vec<Label>)> {
    panel.scale.sets.iter().flat_map(|sets| {
        let marks =
            |member: usize| sets.of_label.iter().map(|set| Label::from(set.contains(&member))).collect();
        sets.members.iter().enumerate().map(move |(member, name)| (name, marks(member)))
    })
}

fn as_yes_or_no(ratings: &Ratings, has_member: &[Label]) -> Ratings {
    ratings.relabelled(2, |_, Vote { label, .. }| has_member[usize::from(label)])
}
