//! The tipping share: how many of the votes would have to be copies of a model's labels to overturn a finding.

use std::collections::BTreeMap;

use serde::Serialize;
use tacit_base::parallel::in_parallel;
use tacit_forms::definition::{CohortKind, SourceKind};
use tacit_forms::observations::Observations;
use tacit_stats::{Copies, Ratings, consensus, mean};

use super::claims::{self, Claim, Finding};
use crate::analysis::{Assessment, Reading, Results};

/// The search goes in whole percents, up to this.
pub const MOST_PERCENT: u32 = 50;

/// A panel is drawn from until about this many votes have been seen, since a small one's draws differ more.
const VOTES_DRAWN: usize = 20_000;
const MOST_DRAWS: usize = 20;
/// Only a measure's best models are tested, and with many votes only the leader.
const MOST_MODELS: usize = 8;
const MOST_VOTES_OF_ALL_MODELS: usize = 100_000;

#[derive(Clone, Debug, Serialize)]
pub struct Tipping {
    pub measure: String,
    pub source: String,
    pub finding: Finding,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runner_up: Option<String>,
    /// The figure that the margin is in: `mha` or `spearman`.
    pub figure: &'static str,
    #[serde(skip)]
    pub reading: Reading,
    pub margin: f64,
    pub outcome: TippingOutcome,
    /// The least share at which the report would no longer make the finding.
    pub share: Option<f64>,
    /// The least at which nothing is left of a margin that was clearly above 0, if that is within the limit.
    pub share_to_zero: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TippingOutcome {
    Tips,
    HoldsToLimit,
    /// The report does not make the finding, so copies cannot have made it.
    NotFound,
    NoInterval,
    OwnScale,
    /// People rate the model's decision, so it has no answer that they could copy.
    Review,
}

impl Tipping {
    /// By measure, the leading model's first. Empty unless people's votes are set against a model.
    pub fn all(observations: &Observations, results: &Results) -> Vec<Self> {
        let is_by_model = observations.cohorts.iter().any(|cohort| cohort.kind == CohortKind::Model);
        if is_by_model || observations.sources.iter().any(|source| source.kind == SourceKind::Rules) {
            return Vec::new();
        }
        let of_measure = |same| claims::of_measure(same, &results.differences, models_tested(same));
        let claims: Vec<Claim> = results.by_measure().flat_map(of_measure).collect();
        in_parallel(&claims, |claim| Self::of_claim(claim, results.settings.seed))
    }

    fn of_claim(claim: &Claim, seed: u64) -> Self {
        let (mut share, mut share_to_zero) = (None, None);
        let outcome = match claim.slack() {
            _ if claim.interval.is_none() => TippingOutcome::NoInterval,
            None => TippingOutcome::NotFound,
            _ if claim.assessment.measure().is_review() => TippingOutcome::Review,
            _ if claim.has_own_scale => TippingOutcome::OwnScale,
            Some(slack) => {
                let mut search = Search::new(claim, seed);
                share = search.least_share_that_costs(slack);
                if share.is_some() && claim.finding != Finding::NotBelowCeiling {
                    share_to_zero = search.least_share_that_costs(claim.margin);
                }
                if share.is_some() { TippingOutcome::Tips } else { TippingOutcome::HoldsToLimit }
            }
        };
        Self {
            measure: claim.assessment.measure().name.clone(),
            source: claim.model.name.clone(),
            finding: claim.finding,
            runner_up: claim.runner_up.map(str::to_owned),
            figure: claim.reading.headline().key(),
            reading: claim.reading,
            margin: claim.margin,
            outcome,
            share,
            share_to_zero,
        }
    }

    pub fn finding_in_words(&self) -> String {
        self.finding.in_words(self.runner_up.as_deref())
    }
}

fn models_tested(same_measure: &[Assessment]) -> usize {
    let votes = same_measure.iter().map(|it| it.counts.ratings).max().unwrap_or(0);
    (MOST_VOTES_OF_ALL_MODELS / votes.max(1)).clamp(1, MOST_MODELS)
}

struct Search<'a> {
    claim: &'a Claim<'a>,
    seed: u64,
    with_all_votes: Option<f64>,
    /// By percent of copies, how much of the margin they account for.
    costs: BTreeMap<u32, f64>,
}

impl<'a> Search<'a> {
    fn new(claim: &'a Claim<'a>, seed: u64) -> Self {
        let with_all_votes = margin(claim, claim.assessment.panel.ratings.clone());
        Self { claim, seed, with_all_votes, costs: BTreeMap::new() }
    }

    /// By bisection.
    fn least_share_that_costs(&mut self, loss: f64) -> Option<f64> {
        if self.cost(MOST_PERCENT) < loss {
            return None;
        }
        let (mut holds, mut falls) = (0, MOST_PERCENT);
        while falls - holds > 1 {
            let middle = holds.midpoint(falls);
            if self.cost(middle) < loss {
                holds = middle;
            } else {
                falls = middle;
            }
        }
        Some(f64::from(falls) / 100.0)
    }

    /// Where too few votes are left to give a margin, all of it is lost.
    fn cost(&mut self, percent: u32) -> f64 {
        let Self { claim, seed, with_all_votes, .. } = *self;
        *self.costs.entry(percent).or_insert_with(|| {
            let ratings = &claim.assessment.panel.ratings;
            let copies = Copies::new(ratings, &claim.model.labels, f64::from(percent) / 100.0);
            let draws = (VOTES_DRAWN / ratings.all_votes().len().max(1)).clamp(1, MOST_DRAWS);
            let seeds = (0..draws as u64).map(|draw| seed.wrapping_add(draw));
            let left = mean(seeds.filter_map(|seed| margin(claim, copies.taken_out(seed))));
            with_all_votes.zip(left.ok()).map_or(f64::INFINITY, |(all, left)| all - left)
        })
    }
}

/// By plurality, even where the measure weighs raters: only the fall counts, and a fit for each draw is slow.
fn margin(claim: &Claim, ratings: Ratings) -> Option<f64> {
    let consensus = consensus::plurality(&ratings);
    claim.margin_on(&claim.assessment.panel.with_ratings(ratings), &consensus)
}
