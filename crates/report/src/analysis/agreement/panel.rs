//! The votes on one set of items under one measure, with the models' answers to the same items.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::Serialize;
use tacit_forms::plan::AnalysisPlan;
use tacit_items::extraction::Context;
use tacit_stats::{Bootstrap, KeptDraws, Label, Ratings};

use super::scale::Scale;
use super::stopped::StoppedVotes;

#[derive(Clone, Debug)]
pub struct Panel {
    pub scale: Arc<Scale>,
    /// Empty for a table of ratings.
    pub source: String,
    /// The part of the study that the votes are limited to.
    pub group: Option<ItemGroup>,
    pub items: Arc<PanelItems>,
    pub ratings: Ratings,
    pub adaptive: Arc<StoppedVotes>,
    /// Nobody knows who gave which vote, and a rater's number is only a vote's place.
    pub is_anonymous: bool,
}

/// What is known of each item besides its votes. Panels that differ only in their votes share it.
#[derive(Clone, Debug, Default)]
pub struct PanelItems {
    pub ids: Vec<String>,
    /// Empty if the items have no wording.
    pub texts: Vec<String>,
    /// The unit of resampling: the item's context, or a number of its own if it has none.
    pub clusters: Vec<u32>,
    /// The text or name of each cluster that is a context. Empty if there are no contexts.
    pub contexts: Arc<[String]>,
    /// The tags of each context. Empty for a table of ratings.
    pub tags: Arc<[BTreeMap<String, String>]>,
    pub models: Vec<ModelLabels>,
    /// They were drawn from a larger table, and most get one vote by design.
    pub is_sample: bool,
}

#[derive(Clone, Debug)]
pub struct ModelLabels {
    pub name: String,
    pub labels: Vec<Option<Label>>,
    /// In place of labels, if it gives numbers that are none of people's labels.
    pub own_scores: Option<Vec<Option<f64>>>,
    /// The items for which it was asked, and gave no label.
    pub failed: Vec<usize>,
}

/// What an interval takes to be samples: the items' clusters, and the people if they are known.
pub struct Sampling<'a> {
    pub settings: AnalysisSettings,
    pub clusters: &'a [u32],
    pub people: Option<&'a Ratings>,
    /// Each label's score, if the polarity rule gives the consensus.
    pub polarity: Option<Vec<f64>>,
    /// Where many models are to be resampled alike.
    pub draws: Option<&'a KeptDraws>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ItemGroup {
    /// `cohort`, or a context tag.
    pub by: String,
    #[serde(rename = "group")]
    pub value: String,
}

/// What the plan or the command line chose for every panel.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct AnalysisSettings {
    pub resamples: usize,
    pub seed: u64,
    pub epsilon: f64,
}

impl Panel {
    /// The same items with only the votes whose (item, rater) `keep` accepts.
    pub fn only(&self, keep: impl Fn(usize, u32) -> bool) -> Self {
        self.with_ratings(self.ratings.only(keep))
    }

    /// The same items with other votes.
    pub fn with_ratings(&self, ratings: Ratings) -> Self {
        Self {
            scale: Arc::clone(&self.scale),
            source: self.source.clone(),
            group: self.group.clone(),
            items: Arc::clone(&self.items),
            ratings,
            adaptive: Arc::clone(&self.adaptive),
            is_anonymous: self.is_anonymous,
        }
    }

    /// The votes that stopping had no say in. Every figure that counts single votes is made from these.
    pub fn first_votes(&self) -> Cow<'_, Ratings> {
        if self.adaptive.is_empty() {
            return Cow::Borrowed(&self.ratings);
        }
        Cow::Owned(self.adaptive.first_votes(&self.ratings))
    }

    /// Those of the first votes that agreement among people is measured on. In a sample these are the votes on items
    /// that several people judged, since one vote always agrees with itself. Where raters were weighed, they are those of
    /// the random part.
    pub fn reliability_votes(&self) -> Cow<'_, Ratings> {
        if self.adaptive.weighs_raters() {
            return Cow::Owned(self.adaptive.reliability_votes(&self.ratings));
        }
        let votes = self.first_votes();
        if self.items.is_sample {
            Cow::Owned(votes.only(|item, _| votes.votes(item).len() > 1))
        } else {
            votes
        }
    }

    /// `first_votes` are this panel's.
    pub fn sampling<'a>(&'a self, first_votes: &'a Ratings, settings: AnalysisSettings) -> Sampling<'a> {
        Sampling {
            settings,
            clusters: &self.items.clusters,
            people: (!self.is_anonymous).then_some(first_votes),
            polarity: self.scale.measure.is_review().then(|| self.scale.scores()),
            draws: None,
        }
    }

    /// How many items have such votes.
    pub(crate) fn reliability_items(&self) -> usize {
        let votes = self.reliability_votes();
        (0..votes.items()).filter(|&item| !votes.votes(item).is_empty()).count()
    }

    pub(crate) fn is_rated(&self, item: usize) -> bool {
        !self.ratings.votes(item).is_empty()
    }

    /// How many people gave a vote, if that is known.
    pub fn raters(&self) -> Option<usize> {
        (!self.is_anonymous).then(|| self.ratings.rater_totals().iter().filter(|&&votes| votes > 0).count())
    }
}

impl PanelItems {
    pub fn text(&self, item: usize) -> &str {
        self.texts.get(item).map_or("", String::as_str)
    }

    pub fn context(&self, item: usize) -> &str {
        self.contexts.get(self.clusters[item] as usize).map_or("", String::as_str)
    }

    /// The value of a tag of the item's context; empty if it has none.
    pub fn tag(&self, item: usize, name: &str) -> &str {
        self.tags.get(self.clusters[item] as usize).and_then(|tags| tags.get(name)).map_or("", String::as_str)
    }

    /// The different clusters of the items that `counts` accepts, in ascending order.
    pub(crate) fn clusters_of(&self, counts: impl Fn(usize) -> bool) -> Vec<u32> {
        let mut is_counted = vec![false; self.clusters.iter().max().map_or(0, |&last| last as usize + 1)];
        for (item, &cluster) in self.clusters.iter().enumerate() {
            is_counted[cluster as usize] |= counts(item);
        }
        (0..).zip(is_counted).filter_map(|(cluster, is_counted)| is_counted.then_some(cluster)).collect()
    }
}

impl ModelLabels {
    /// Its label's code or its score; empty if it gave none.
    pub fn answer(&self, scale: &Scale, item: usize) -> String {
        match &self.own_scores {
            Some(scores) => scores[item].map(|score| score.to_string()).unwrap_or_default(),
            None => self.labels[item].map_or("", |label| scale.code(label)).to_owned(),
        }
    }

    /// For each item, on a scale.
    pub fn scores(&self, scale: &Scale) -> Cow<'_, [Option<f64>]> {
        let of_label = |label: &Option<Label>| scale.values.get(usize::from((*label)?)).copied();
        self.own_scores.as_deref().map_or_else(|| self.labels.iter().map(of_label).collect(), Cow::Borrowed)
    }
}

impl Sampling<'_> {
    pub fn bootstrap(&self) -> Bootstrap<'_> {
        let bootstrap = self.settings.bootstrap(self.clusters);
        let bootstrap = self.people.map_or(bootstrap, |people| bootstrap.with_people(people));
        let bootstrap = self.draws.map_or(bootstrap, |draws| bootstrap.with_draws(draws));
        self.polarity.as_ref().map_or(bootstrap, |scores| bootstrap.with_polarity(scores))
    }
}

impl ItemGroup {
    pub fn holds(&self, context: &Context) -> bool {
        context.tags.get(&self.by) == Some(&self.value)
    }
}

impl fmt::Display for ItemGroup {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: {}", self.by, self.value)
    }
}

impl AnalysisSettings {
    /// For a table, which has no plan.
    pub const USUAL: Self =
        Self { resamples: AnalysisPlan::DEFAULT_RESAMPLES, seed: 1, epsilon: AnalysisPlan::DEFAULT_EPSILON };

    /// For a figure that no choice of people bears on.
    pub fn bootstrap(self, clusters: &[u32]) -> Bootstrap<'_> {
        Bootstrap::new(clusters, self.resamples, self.seed)
    }
}
