//! The difference between two models, with an interval that keeps whatever they share paired.

use serde::Serialize;
use tacit_stats::{CohenKappa, Difference, Label, Pairs};

use super::panel::AnalysisSettings;
use crate::analysis::estimates::{BootstrapBatch, Estimates};
use crate::analysis::{Assessment, Metric};

/// The first model's figures minus the second's.
#[derive(Clone, Debug, Serialize)]
pub struct ModelDifference {
    pub measure: String,
    #[serde(skip)]
    pub title: String,
    pub first: String,
    pub second: String,
    pub paired_by: Pairing,
    /// How many items or contexts they share.
    pub shared: usize,
    /// The items compared for each.
    pub compared: [usize; 2],
    #[serde(flatten)]
    pub estimates: Estimates,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Pairing {
    Items,
    Contexts,
    Nothing,
}

/// Beyond this many models the pairs are too many to read, so each is set against the first.
pub(crate) const EVERY_PAIR_UP_TO: usize = 8;

/// An assessment, and the position of a model in it.
type AssessedModel<'a> = (&'a Assessment, usize);

pub fn between_models(assessments: &[Assessment], settings: AnalysisSettings) -> Vec<ModelDifference> {
    let mut differences = Vec::new();
    for same_measure in Assessment::by_measure(assessments) {
        let models = same_measure.iter().flat_map(|a| (0..a.models.len()).map(move |model| (a, model)));
        let models: Vec<AssessedModel> = models.filter(|&(a, model)| a.models[model].compared > 0).collect();
        let firsts = if models.len() <= EVERY_PAIR_UP_TO { models.len() } else { 1 };
        for (position, &first) in models.iter().enumerate().take(firsts) {
            differences
                .extend(models[position + 1..].iter().map(|&second| difference(first, second, settings)));
        }
    }
    differences
}

fn difference(first: AssessedModel, second: AssessedModel, settings: AnalysisSettings) -> ModelDifference {
    let (own, other) = (first.0, second.0);
    let mut ours = labels(first).to_vec();
    let mut theirs = labels(second).to_vec();
    let mut consensus = own.consensus.clone();
    let mut clusters = own.panel.items.clusters.clone();

    let in_both = |item: usize| ours[item].and(theirs[item]).and(consensus[item]).is_some();
    let same_panel = std::ptr::eq(own, other);
    let common = if same_panel { (0..ours.len()).filter(|&item| in_both(item)).count() } else { 0 };
    let (paired_by, shared) = match (common, shared_clusters(first, second)) {
        (0, 0) => (Pairing::Nothing, 0),
        (0, contexts) => (Pairing::Contexts, contexts),
        (items, _) => (Pairing::Items, items),
    };

    if paired_by == Pairing::Items {
        consensus = (0..ours.len()).map(|item| consensus[item].filter(|_| in_both(item))).collect();
    } else if !same_panel {
        // One list of both panels' items, so that drawing a context draws its items in each.
        theirs.splice(0..0, vec![None; ours.len()]);
        ours.resize(theirs.len(), None);
        consensus.extend(&other.consensus);
        clusters.extend(&other.panel.items.clusters);
    }

    let [ours, theirs] =
        [ours, theirs].map(|model| Pairs::new(own.panel.ratings.labels(), &model, &consensus));
    let mut batch = BootstrapBatch::default();
    batch.add(Metric::MhaDifference, Difference(ours.agreement(), theirs.agreement()));
    if !own.measure().is_review() {
        batch.add(Metric::KappaDifference, Difference(CohenKappa(&ours), CohenKappa(&theirs)));
    }

    ModelDifference {
        measure: own.measure().name.clone(),
        title: own.measure().title.clone(),
        first: own.models[first.1].model.clone(),
        second: other.models[second.1].model.clone(),
        paired_by,
        shared,
        compared: [ours.compared(), theirs.compared()],
        estimates: batch.estimate(settings.bootstrap(&clusters)),
    }
}

fn labels((assessment, model): AssessedModel<'_>) -> &[Option<Label>] {
    &assessment.panel.items.models[model].labels
}

fn shared_clusters(first: AssessedModel, second: AssessedModel) -> usize {
    let compared = |side: AssessedModel| {
        side.0.panel.items.clusters_of(|item| labels(side)[item].and(side.0.consensus[item]).is_some())
    };
    let theirs = compared(second);
    compared(first).iter().filter(|cluster| theirs.binary_search(cluster).is_ok()).count()
}
