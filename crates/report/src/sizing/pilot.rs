//! A small study, as a guide to a larger one like it.

use std::collections::BTreeMap;

use serde::Serialize;
use tacit_base::error::{Error, Result};
use tacit_base::seeded::Seeded;
use tacit_base::text::words::counted;
use tacit_files::tabular::ratings::{RatingsOptions, RatingsWithJudges};
use tacit_stats::{Difference, Label, Pairs, Ratings, Statistic, consensus, median, variance_of_one_person};

use super::moments::{ItemSums, Moments};
use super::urn::{LARGE_CROWD_VOTES, PilotItem, PolyaUrn};
use super::{Goal, ParticipantEffort};
use crate::analysis::table;
use crate::analysis::table::TableRequest;

const LEAST_CONTEXTS: usize = 5;
/// More would sharpen the plan by little, so a sample of this many is used.
const MAX_CONTEXTS: usize = 5_000;
/// The pilot's items are given new votes over and over, until about this many have had them.
const DRAWS: usize = 20_000;

/// A model's labels, with people's votes on the same items.
#[derive(Clone, Copy)]
pub struct PilotModel<'a> {
    pub model: &'a str,
    pub labels: &'a [Option<Label>],
    pub ratings: &'a Ratings,
    /// The context of each item.
    pub clusters: &'a [u32],
}

pub struct Pilot {
    contexts: Vec<Vec<PilotItem>>,
    models: Vec<String>,
    mhas: Vec<Option<f64>>,
    /// The standard deviation of the first model's MHA, or of the two models' difference, that one person would bring.
    pub(super) per_person: f64,
    /// Says where it comes from.
    title: String,
    /// What its participants did, if that is known.
    pub effort: ParticipantEffort,
    /// Says that its data are not real.
    pub notice: Option<&'static str>,
}

#[derive(Clone, Debug, Serialize)]
pub struct PilotSummary {
    pub title: String,
    pub models: Vec<String>,
    /// Of each model, on all that it labelled.
    pub mha: Vec<Option<f64>>,
    pub contexts: usize,
    pub items: usize,
    /// The median for an item.
    pub votes: usize,
}

impl Pilot {
    /// Ends the title of a pilot whose votes were stopped.
    pub const ON_FIRST_VOTES: &str = ", on each item's first four adaptive votes";

    /// Two models that labelled the same items are compared on those alone, as in the report. Otherwise they
    /// are paired by context.
    pub fn new(title: &str, first: PilotModel, second: Option<PilotModel>) -> Result<Self> {
        let on_same_items = second.filter(|second| std::ptr::eq(first.ratings, second.ratings));
        let in_both = |other: &PilotModel| {
            first.items(|item| first.labels[item].zip(other.labels[item]).map(|(a, b)| [Some(a), Some(b)]))
        };
        let mut items = on_same_items.as_ref().map(in_both).unwrap_or_default();
        if items.is_empty() {
            items = first.items(|item| Some([Some(first.labels[item]?), None]));
            items.extend(second.iter().flat_map(|it| it.items(|item| Some([None, Some(it.labels[item]?)]))));
        }

        if items.iter().all(|(_, item)| item.votes.len() < 2) {
            return Err(Error::invalid(
                "the pilot has no item with a model's label and two people's, so it cannot show how far raters \
                 agree. Collect more answers, work from assumptions, or size a sample.",
            ));
        }

        let mut contexts: BTreeMap<u32, Vec<PilotItem>> = BTreeMap::new();
        for (cluster, item) in items {
            contexts.entry(cluster).or_default().push(item);
        }
        if contexts.len() < LEAST_CONTEXTS {
            return Err(Error::invalid(format!(
                "the pilot has {}, and it takes {LEAST_CONTEXTS} to see how they differ. Add some, or work from \
                 assumptions.",
                counted(contexts.len(), "context")
            )));
        }

        let sides = || [first].into_iter().chain(second);
        Ok(Self {
            contexts: Seeded::new(1, "pilot sample").sample(contexts.into_values().collect(), MAX_CONTEXTS),
            models: sides().map(|side| side.model.to_owned()).collect(),
            mhas: sides().map(PilotModel::mha).collect(),
            per_person: per_person(first, second),
            title: title.to_owned(),
            effort: ParticipantEffort::default(),
            notice: None,
        })
    }

    /// Of a table with one model or two.
    pub fn of_table(
        table: &mut RatingsWithJudges,
        options: &RatingsOptions,
        request: &TableRequest,
    ) -> Result<Self> {
        let panel = table::whole(table, options, request)?.panel;
        let models = &panel.items.models;
        if models.iter().any(|model| model.own_scores.is_some()) {
            return Err(Error::invalid(
                "a size is worked out for agreement on labels, and needs a model that gives people's labels.",
            ));
        }

        let (ratings, clusters) = (&*panel.first_votes(), &panel.items.clusters);
        let mut sides =
            models.iter().map(|it| PilotModel { model: &it.name, labels: &it.labels, ratings, clusters });
        let which = if panel.adaptive.is_empty() { "" } else { Self::ON_FIRST_VOTES };
        let first = sides.next().ok_or_else(|| Error::internal("a pilot of no model"))?;
        Self::new(&format!("{}{which}", request.subject), first, sides.next())
    }

    pub(super) fn summary(&self) -> PilotSummary {
        PilotSummary {
            title: self.title.clone(),
            models: self.models.clone(),
            mha: self.mhas.clone(),
            contexts: self.contexts.len(),
            items: self.items().count(),
            votes: median(self.items().map(|item| item.votes.len() as f64)).unwrap_or_default() as usize,
        }
    }

    /// For each number of raters, those of each context.
    pub(super) fn moments(&self, goal: Goal, raters: &[usize]) -> Result<Vec<Vec<Moments>>> {
        self.check(goal)?;

        let urn = PolyaUrn::fit(self.items());
        let rounds = DRAWS.div_ceil(self.items().count());
        let mut random = Seeded::new(1, "pilot votes");
        let weight = 1.0 / rounds as f64;
        let mut moments = vec![vec![Moments::observed(); self.contexts.len()]; raters.len()];
        for (number, items) in self.contexts.iter().enumerate() {
            for _ in 0..rounds {
                let mut counts = vec![ItemSums::default(); raters.len()];
                for item in items {
                    let after = urn.consensuses(item, &mut random);
                    for (counts, &raters) in counts.iter_mut().zip(raters) {
                        counts.add_item(item.models, after[raters], after[LARGE_CROWD_VOTES], 1.0);
                    }
                }
                for (contexts, counts) in moments.iter_mut().zip(&counts) {
                    contexts[number].add_context(counts, weight);
                    contexts[number].add_products(counts.scores, weight);
                }
            }
        }
        Ok(moments)
    }

    fn check(&self, goal: Goal) -> Result<()> {
        let Goal::Difference { difference, .. } = goal else { return Ok(()) };
        if self.models.len() < 2 {
            return Err(Error::invalid("telling two models apart takes a pilot of both, or assumptions."));
        }
        let differing = self.items().filter(|item| item.models[0] != item.models[1]).count();
        let share = differing as f64 / self.items().count() as f64;
        if difference > share {
            return Err(Error::invalid(format!(
                "the models give different labels to {:.1}% of the pilot's items, so their agreement with \
                 people cannot differ by more. Choose a smaller difference.",
                100.0 * share
            )));
        }
        Ok(())
    }

    fn items(&self) -> impl Iterator<Item = &PilotItem> + Clone {
        self.contexts.iter().flatten()
    }
}

/// As the report would count the pilot's own people.
fn per_person(first: PilotModel, second: Option<PilotModel>) -> f64 {
    let agreement = |labels: &[Option<Label>], ratings: &Ratings| {
        Pairs::new(ratings.labels(), labels, &consensus::plurality(ratings)).agreement()
    };
    let variance = match second {
        None => {
            variance_of_one_person(first.ratings, first.clusters, &agreement(first.labels, first.ratings))
        }
        Some(second) => {
            // Each model's items follow the other's. A context or a person that they share is still one.
            let ratings = Ratings::joined(&[first.ratings, second.ratings]);
            let ours = [first.labels, &vec![None; second.labels.len()]].concat();
            let theirs = [&vec![None; first.labels.len()], second.labels].concat();
            let lead = Difference(agreement(&ours, &ratings), agreement(&theirs, &ratings));
            variance_of_one_person(&ratings, &[first.clusters, second.clusters].concat(), &lead)
        }
    };
    variance.sqrt()
}

impl PilotModel<'_> {
    /// The rated items for which `models` gives labels, each with its context.
    fn items(&self, models: impl Fn(usize) -> Option<[Option<Label>; 2]>) -> Vec<(u32, PilotItem)> {
        let item = |item: usize| {
            let models = models(item)?;
            let votes = self.ratings.votes(item);
            let votes: Vec<Label> = votes.iter().map(|vote| vote.label).collect();
            (!votes.is_empty()).then(|| (self.clusters[item], PilotItem { models, votes }))
        };
        (0..self.labels.len()).filter_map(item).collect()
    }

    fn mha(self) -> Option<f64> {
        let consensus = consensus::plurality(self.ratings);
        Pairs::new(self.ratings.labels(), self.labels, &consensus).agreement().estimate().ok()
    }
}
