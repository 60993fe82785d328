//! The analysis of anyone's table of ratings.

use std::sync::Arc;

use super::estimates::Batch;
use super::panel::Panel;
pub use super::panel::{Items, ModelLabels, Settings};
use super::prose::Prose;
pub use super::scale::Scale;
use super::{Assessment, Metric, Results};
use crate::stats::{Label, Pairs, Ratings};

/// One measure, with any number of models.
pub struct RatingsTable {
    pub title: String,
    pub scale: Scale,
    pub items: Items,
    pub ratings: Ratings,
    pub raters: Vec<String>,
    /// Each item's true label, to score the consensus by.
    pub gold: Option<Vec<Option<Label>>>,
    /// How the files were read.
    pub notes: Vec<String>,
}

pub fn analyse(table: RatingsTable, settings: Settings) -> Results {
    let RatingsTable { title, scale, items, ratings, raters, gold, notes } = table;
    let panel =
        Panel { scale: Arc::new(scale), source: String::new(), group: None, items: Arc::new(items), ratings };
    let mut assessment = Assessment::of(panel, settings);
    if let Some(gold) = gold {
        let pairs = Pairs::new(assessment.panel.ratings.labels(), &gold, &assessment.consensus);
        let mut batch = Batch::default();
        batch.add(Metric::GoldAccuracy, pairs.agreement());
        let mut accuracy = batch.estimate(settings.bootstrap(&assessment.panel.items.clusters));
        accuracy.set(Metric::GoldCompared, Ok(pairs.compared() as f64));
        assessment.people = assessment.people.and(&accuracy);
    }
    let raters: Vec<&str> = raters.iter().map(String::as_str).collect();
    let mut results = Results::new(&title, settings, vec![assessment], &raters);
    results.prose = Prose { notes, ..Prose::of(&results) };
    results
}
