//! The difference between two models, with an interval that keeps whatever they share paired.

use std::borrow::Cow;

use serde::Serialize;
use tacit_base::parallel::in_parallel;
use tacit_stats::{CohenKappa, Difference, KeptDraws, Pairs, Ratings, ScorePairs};

use super::panel::{AnalysisSettings, Sampling};
use super::scale::Reading;
use super::scores;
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

/// Beyond this many models the pairs are too many to read, so each is set against the first and the best.
pub(crate) const EVERY_PAIR_UP_TO: usize = 8;

/// An assessment, and the position of a model in it.
type AssessedModel<'a> = (&'a Assessment, usize);

pub fn between_models(assessments: &[Assessment], settings: AnalysisSettings) -> Vec<ModelDifference> {
    let mut pairs = Vec::new();
    for same_measure in Assessment::by_measure(assessments) {
        let models = same_measure.iter().flat_map(|a| (0..a.models.len()).map(move |model| (a, model)));
        let mut models: Vec<AssessedModel> =
            models.filter(|&(a, model)| a.models[model].compared_clusters > 0).collect();

        let mut firsts = models.len();
        if models.len() > EVERY_PAIR_UP_TO {
            let headline = same_measure[0].panel.scale.readings()[0].headline();
            let figure =
                |&(a, model): &AssessedModel| a.models[model].estimates.value(headline).unwrap_or(f64::MIN);
            let best =
                (0..models.len()).rev().max_by(|&a, &b| figure(&models[a]).total_cmp(&figure(&models[b])));
            // The first model stays first, and the best is set against the rest too.
            firsts = 1 + usize::from(best != Some(0));
            models[1..=best.unwrap_or(0).max(1)].rotate_right(1);
        }
        for (position, &first) in models.iter().enumerate().take(firsts) {
            pairs.extend(models[position + 1..].iter().map(|&second| [first, second]));
        }
    }
    let draws = KeptDraws::default();
    in_parallel(&pairs, |&pair| resampled(pair, settings, Some(&draws)))
}

pub(crate) fn difference(sides: [AssessedModel; 2], settings: AnalysisSettings) -> ModelDifference {
    resampled(sides, settings, None)
}

fn resampled(
    sides: [AssessedModel; 2],
    settings: AnalysisSettings,
    draws: Option<&KeptDraws>,
) -> ModelDifference {
    let [(own, _), (other, _)] = sides;
    let scale = &*own.panel.scale;
    let is_one_panel = std::ptr::eq(own, other);
    let [is_ours, is_theirs] = sides.map(counted_items);

    let common =
        is_ours.iter().zip(&is_theirs).filter(|&(&ours, &theirs)| is_one_panel && ours && theirs).count();
    let (paired_by, shared) = match common {
        0 => match shared_clusters([(own, &is_ours), (other, &is_theirs)]) {
            0 => (Pairing::Nothing, 0),
            contexts => (Pairing::Contexts, contexts),
        },
        items => (Pairing::Items, items),
    };
    let layout = match paired_by {
        Pairing::Items => Layout::SharedItems,
        _ if is_one_panel => Layout::OwnItems,
        _ => Layout::EndToEnd,
    };

    let mut votes = own.panel.first_votes();
    let mut consensus = Cow::from(&own.consensus);
    let mut clusters = Cow::from(&own.panel.items.clusters);
    if !is_one_panel {
        votes = Cow::Owned(Ratings::joined(&[&votes, &other.panel.first_votes()]));
        consensus.to_mut().extend(&other.consensus);
        clusters.to_mut().extend(&other.panel.items.clusters);
    }
    let sampling = Sampling { clusters: &clusters, draws, ..own.panel.sampling(&votes, settings) };

    let models = sides.map(|(assessment, model)| &assessment.panel.items.models[model]);
    let [ours, theirs] = layout.arrange(models.map(|model| model.labels.clone()));
    let [ours, theirs] = [ours, theirs].map(|model| Pairs::new(scale.codes.len(), &model, &consensus));
    let mut batch = BootstrapBatch::default();
    if models.iter().all(|model| model.own_scores.is_none()) {
        batch.add(Metric::MhaDifference, Difference(ours.agreement(), theirs.agreement()));
        if !own.measure().is_review() {
            batch.add(Metric::KappaDifference, Difference(CohenKappa(&ours), CohenKappa(&theirs)));
        }
    }

    let mut compared = [ours.compared(), theirs.compared()];
    let kinds = is_one_panel.then(|| own.kinds.and_labels(&models[0].labels).and_labels(&models[1].labels));
    let bootstrap = sampling.bootstrap();
    let mut estimates = batch.estimate(kinds.as_ref().map_or(bootstrap, |kinds| bootstrap.with_kinds(kinds)));
    if scale.has_scores() {
        let [ours, theirs] = layout.arrange(models.map(|model| model.scores(scale).into_owned()));
        estimates = estimates.and(&scores::differences(&votes, [&ours, &theirs], &sampling));
        if !scale.is_read_as(Reading::Labels) {
            compared = [ours, theirs].map(|model| ScorePairs::new(&model, &votes).compared());
        }
    }

    ModelDifference {
        measure: own.measure().name.clone(),
        title: own.measure().title.clone(),
        first: models[0].name.clone(),
        second: models[1].name.clone(),
        paired_by,
        shared,
        compared,
        estimates,
    }
}

/// How two models' answers are laid along one list of items.
#[derive(Clone, Copy)]
enum Layout {
    /// Only where both answered.
    SharedItems,
    OwnItems,
    /// One panel's items after the other's, so that drawing a context draws its items in each.
    EndToEnd,
}

impl Layout {
    fn arrange<T: Copy>(self, [mut ours, mut theirs]: [Vec<Option<T>>; 2]) -> [Vec<Option<T>>; 2] {
        match self {
            Self::SharedItems => {
                for (ours, theirs) in
                    ours.iter_mut().zip(&mut theirs).filter(|(a, b)| a.is_none() || b.is_none())
                {
                    (*ours, *theirs) = (None, None);
                }
            }
            Self::OwnItems => {}
            Self::EndToEnd => {
                theirs.splice(0..0, vec![None; ours.len()]);
                ours.resize(theirs.len(), None);
            }
        }
        [ours, theirs]
    }
}

/// For each item, whether it is in the model's headline figure.
fn counted_items((assessment, model): AssessedModel) -> Vec<bool> {
    let Assessment { panel, consensus, .. } = assessment;
    let model = &panel.items.models[model];
    if panel.scale.is_read_as(Reading::Labels) {
        return model
            .labels
            .iter()
            .zip(consensus)
            .map(|(label, consensus)| label.and(*consensus).is_some())
            .collect();
    }
    model
        .scores(&panel.scale)
        .iter()
        .enumerate()
        .map(|(item, score)| score.is_some() && panel.is_rated(item))
        .collect()
}

fn shared_clusters(sides: [(&Assessment, &[bool]); 2]) -> usize {
    let [ours, theirs] =
        sides.map(|(assessment, counts)| assessment.panel.items.clusters_of(|item| counts[item]));
    ours.iter().filter(|cluster| theirs.binary_search(cluster).is_ok()).count()
}
