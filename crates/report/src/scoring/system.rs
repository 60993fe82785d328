//! The scores of one model and method.

use std::collections::BTreeMap;

use serde::Serialize;
use tacit_items::model_use::ModelUse;
use tacit_stats::{Bootstrap, Difference, Estimate, Undefined};

use super::corpus::{DocumentStats, Genre};
use super::counts::{Pooled, f1};
use super::{GraphComparison, GraphSource, MatchCounts, MatchCriterion, PrecisionRecall, ScoringSettings};
use crate::analysis::{BootstrapBatch, Estimates, Metric};

#[derive(Clone, Debug, Serialize)]
pub struct SystemScores {
    /// Of its run, file or folder.
    pub name: String,
    pub model: Option<String>,
    pub model_use: ModelUse,
    pub method: Option<String>,
    #[serde(flatten)]
    pub overall: Breakdown<PrecisionRecall>,
    /// Its F1 minus the first system's, on the same resamples.
    pub against_first: Option<Breakdown<Estimates>>,
    pub genres: Vec<GenreScores>,
    pub documents: Vec<DocumentScores>,
    /// Matched strictly. The commonest in the gold come first.
    pub by_relation: Vec<RelationScores>,
    /// One for each gold document.
    #[serde(skip)]
    pub comparisons: Vec<GraphComparison>,
}

/// Something about the characters, and about the relations under each [`MatchCriterion`].
#[derive(Clone, Debug, Serialize)]
pub struct Breakdown<T> {
    pub characters: T,
    pub strict: T,
    pub hierarchy: T,
    pub entailed: T,
}

#[derive(Clone, Debug, Serialize)]
pub struct GenreScores {
    pub genre: String,
    #[serde(flatten)]
    pub scores: Breakdown<PrecisionRecall>,
    /// Between a document's strict F1 and its gold graph's small-world index.
    pub small_world: Estimates,
}

#[derive(Clone, Debug, Serialize)]
pub struct DocumentScores {
    pub id: String,
    #[serde(flatten)]
    pub scores: Breakdown<PrecisionRecall>,
}

#[derive(Clone, Debug, Serialize)]
pub struct RelationScores {
    pub relation: String,
    #[serde(flatten)]
    pub scores: PrecisionRecall,
}

const NO_INTERVALS: Bootstrap = Bootstrap::new(&[], 0, 0);

impl SystemScores {
    pub(super) fn compute(
        source: &GraphSource,
        comparisons: Vec<GraphComparison>,
        first: Option<&Self>,
        (documents, genres): (&[DocumentStats], &[Genre]),
        ScoringSettings { resamples, seed }: ScoringSettings,
    ) -> Self {
        let numbers: Vec<u32> = (0..).take(documents.len()).collect();
        let over = |count: usize| Bootstrap::new(&numbers[..count], resamples, seed);
        let scores = |members: &[&GraphComparison]| {
            Breakdown::each(|part| {
                PrecisionRecall::compute(&counts(members.iter().copied(), part), over(members.len()))
            })
        };

        let difference = |first: &Self, part| {
            let own = counts(&comparisons, part);
            let theirs = counts(&first.comparisons, part);
            let mut batch = BootstrapBatch::default();
            batch.add(Metric::F1Difference, Difference(Pooled(&own, f1), Pooled(&theirs, f1)));
            batch.estimate(over(own.len()))
        };

        let in_genre = |Genre { genre, members, .. }: &Genre| {
            let mut small_world = Estimates::default();
            for (rho, index) in [
                (Metric::SpearmanByFormula, Metric::SmallWorld),
                (Metric::SpearmanSimulated, Metric::SmallWorldSimulated),
            ] {
                small_world.set(rho, spearman(&points(&comparisons, documents, members, index)));
            }
            let own: Vec<&GraphComparison> = members.iter().map(|&index| &comparisons[index]).collect();
            GenreScores { genre: genre.clone(), scores: scores(&own), small_world }
        };

        let in_document = |(document, comparison): (&DocumentStats, _)| DocumentScores {
            id: document.id.clone(),
            scores: scores(&[comparison]),
        };

        Self {
            name: source.name.clone(),
            model: source.model.clone(),
            model_use: source.model_use.clone(),
            method: source.method.clone(),
            overall: scores(&comparisons.iter().collect::<Vec<_>>()),
            against_first: first.map(|first| Breakdown::each(|part| difference(first, part))),
            genres: genres.iter().map(in_genre).collect(),
            documents: documents.iter().zip(&comparisons).map(in_document).collect(),
            by_relation: by_relation(&comparisons),
            comparisons,
        }
    }

    /// The `index` and the strict F1 of each document of `genre` that has both.
    pub fn points(&self, documents: &[DocumentStats], genre: &Genre, index: Metric) -> Vec<[f64; 2]> {
        points(&self.comparisons, documents, &genre.members, index)
    }
}

impl<T> Breakdown<T> {
    /// `None` stands for the characters.
    pub fn get(&self, part: Option<MatchCriterion>) -> &T {
        match part {
            None => &self.characters,
            Some(MatchCriterion::Strict) => &self.strict,
            Some(MatchCriterion::Hierarchy) => &self.hierarchy,
            Some(MatchCriterion::Entailed) => &self.entailed,
        }
    }

    fn each(make: impl Fn(Option<MatchCriterion>) -> T) -> Self {
        let [strict, hierarchy, entailed] = MatchCriterion::ALL.map(|criterion| make(Some(criterion)));
        Self { characters: make(None), strict, hierarchy, entailed }
    }
}

fn counts<'a>(
    comparisons: impl IntoIterator<Item = &'a GraphComparison>,
    part: Option<MatchCriterion>,
) -> Vec<MatchCounts> {
    comparisons
        .into_iter()
        .map(|one| part.map_or(one.characters, |criterion| one.relations(criterion)))
        .collect()
}

fn points(
    comparisons: &[GraphComparison],
    documents: &[DocumentStats],
    members: &[usize],
    index: Metric,
) -> Vec<[f64; 2]> {
    let point = |&at: &usize| {
        Some([
            documents[at].small_world.estimates.value(index)?,
            comparisons[at].relations(MatchCriterion::Strict).f1().ok()?,
        ])
    };
    members.iter().filter_map(point).collect()
}

fn by_relation(comparisons: &[GraphComparison]) -> Vec<RelationScores> {
    let mut totals: BTreeMap<&str, MatchCounts> = BTreeMap::new();
    for matched in comparisons.iter().flat_map(|comparison| &comparison.gold) {
        let counts = totals.entry(&matched.claim.relation).or_default();
        counts.gold += 1;
        counts.found += usize::from(matched.is_matched(MatchCriterion::Strict));
    }
    for matched in comparisons.iter().flat_map(|comparison| &comparison.predicted) {
        let counts = totals.entry(&matched.claim.relation).or_default();
        counts.predicted += 1;
        counts.correct += usize::from(matched.is_matched(MatchCriterion::Strict));
    }

    let scored = |(name, counts): (&str, _)| RelationScores {
        relation: name.to_owned(),
        scores: PrecisionRecall::compute(&[counts], NO_INTERVALS),
    };
    let mut relations: Vec<RelationScores> = totals.into_iter().map(scored).collect();
    relations.sort_by_key(|relation| std::cmp::Reverse(relation.scores.counts.gold));
    relations
}

/// Tied values share the mean of their ranks.
pub(super) fn spearman(points: &[[f64; 2]]) -> Estimate {
    if points.len() < 3 {
        return Err(Undefined::TooFewDocuments);
    }
    let [xs, ys] = [0, 1].map(|axis| {
        let mut sorted: Vec<f64> = points.iter().map(|point| point[axis]).collect();
        sorted.sort_by(f64::total_cmp);
        // Twice the rank's distance from the middle, which is a whole number.
        let centred = |value: f64| {
            let below = sorted.partition_point(|&x| x < value);
            let up_to = sorted.partition_point(|&x| x <= value);
            (below + up_to) as f64 - points.len() as f64
        };
        points.iter().map(|point| centred(point[axis])).collect::<Vec<_>>()
    });

    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let spread = (dot(&xs, &xs) * dot(&ys, &ys)).sqrt();
    if spread > 0.0 { Ok(dot(&xs, &ys) / spread) } else { Err(Undefined::NoVariation) }
}
