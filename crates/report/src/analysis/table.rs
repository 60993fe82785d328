//! The analysis of anyone's table of ratings.

use std::sync::Arc;

use tacit_items::table_interpretation::TableInterpretation;
use tacit_stats::stopping::Replay;
use tacit_stats::{Label, Pairs, Ratings};

use super::agreement::panel::Panel;
pub use super::agreement::panel::{AnalysisSettings, ModelLabels, PanelItems};
pub use super::agreement::scale::Scale;
use super::estimates::BootstrapBatch;
use super::results::Prose;
use super::{Assessment, Metric, Results};

/// One measure, with any number of models.
pub struct RatingsTable {
    pub title: String,
    pub scale: Scale,
    pub items: PanelItems,
    pub ratings: Ratings,
    /// Empty if the votes have no raters.
    pub raters: Vec<String>,
    /// By rater, the number of their cohort if it is known to be adaptive. Empty if none is.
    pub adaptive: Vec<Option<usize>>,
    pub reading: TableInterpretation,
    /// Each item's true label, to score the consensus by.
    pub gold: Option<Vec<Option<Label>>>,
    /// How the files were read.
    pub notes: Vec<String>,
}

/// What to do about adaptive collection.
#[derive(Clone, Copy)]
pub struct StoppingOptions {
    /// The votes were stopped, and are in the order in which they came.
    pub was_used: bool,
    /// Find what it would have saved.
    pub replay: bool,
}

pub fn analyse(table: RatingsTable, settings: AnalysisSettings, stopping: StoppingOptions) -> Results {
    let RatingsTable { title, scale, items, ratings, raters, adaptive, reading, gold, notes } = table;
    let replay = stopping.replay.then(|| Replay::of(&ratings, settings.seed));
    let adaptive = if stopping.was_used { vec![Some(0); ratings.raters()] } else { adaptive };

    let panel = Panel {
        scale: Arc::new(scale),
        source: String::new(),
        group: None,
        items: Arc::new(items),
        ratings,
        adaptive: adaptive.into(),
        is_anonymous: raters.is_empty(),
    };

    let mut assessment = Assessment::compute(panel, settings);
    if let Some(gold) = gold {
        let pairs = Pairs::new(assessment.panel.ratings.labels(), &gold, &assessment.consensus);
        let mut batch = BootstrapBatch::default();
        batch.add(Metric::GoldAccuracy, pairs.agreement());
        let mut accuracy = batch.estimate(settings.bootstrap(&assessment.panel.items.clusters));
        accuracy.set(Metric::GoldCompared, Ok(pairs.compared() as f64));
        assessment.people = assessment.people.and(&accuracy);
    }

    let raters: Vec<&str> = raters.iter().map(String::as_str).collect();
    let mut results = Results::new(&title, settings, vec![assessment], &raters);
    results.stopping = replay;
    results.reading = Some(reading);
    results.prose = Prose { notes, ..Prose::from_results(&results) };
    results
}
