//! The analysis of anyone's table of ratings.

mod estimating;
mod panels;
mod scales;

use tacit_base::error::{Error, Result};
use tacit_files::tabular::ratings::{RatingsLayout, RatingsOptions, RatingsWithJudges};
use tacit_forms::plan::Consensus;
use tacit_stats::stopping::{Replay, WeightedReplay, WeightedRule};
use tacit_stats::{Label, Pairs};

pub use self::estimating::estimate;
pub use self::panels::{TablePanel, whole};
use super::agreement::disagreements;
pub use super::agreement::panel::AnalysisSettings;
use super::estimates::BootstrapBatch;
use super::results::{Prose, StoppingReplays};
use super::{Assessment, Metric, Results, Systems};

/// What the user chose, besides how the table is read.
#[derive(Clone, Debug)]
pub struct TableRequest {
    /// Says which files these are.
    pub subject: String,
    /// The report's own.
    pub title: Option<String>,
    pub settings: AnalysisSettings,
    /// Without it, the plurality, unless the table tells that its raters were weighed.
    pub consensus: Option<Consensus>,
    pub strict_label: Option<String>,
    /// The votes were stopped, and are in the order in which they came.
    pub was_stopped: bool,
    /// Find what stopping would have saved.
    pub replays_stopping: bool,
    /// How the files were read.
    pub notes: Vec<String>,
}

impl TableRequest {
    pub fn new(subject: String, settings: AnalysisSettings) -> Self {
        Self {
            subject,
            title: None,
            settings,
            consensus: None,
            strict_label: None,
            was_stopped: false,
            replays_stopping: false,
            notes: Vec::new(),
        }
    }

    fn weighs_raters(&self) -> bool {
        matches!(self.consensus, Some(Consensus::DawidSkene | Consensus::Weighted))
    }
}

pub fn analyse(
    mut table: RatingsWithJudges,
    options: &RatingsOptions,
    mut request: TableRequest,
) -> Result<Results> {
    let settings = request.settings;
    drop(std::mem::take(&mut table.ratings.frame));
    let mut parts = vec![whole(&mut table, options, &request)?];
    check(&table, &parts[0], &request)?;
    parts.extend(panels::groups(&table, options, &request)?);

    let raters: Vec<String> = table.ratings.raters.iter().map(str::to_owned).collect();
    let reading = std::mem::take(&mut table.ratings.reading);
    drop(table);

    let stopping = request.replays_stopping.then(|| replay(&parts[0], &mut request));
    let mut systems = Vec::new();
    let mut assessments = Vec::new();
    for TablePanel { panel, outputs, gold } in parts {
        systems.extend(outputs.and_then(|outputs| Systems::of_panel(&panel, &outputs, settings)));
        let mut assessment = Assessment::compute(panel, settings);
        if let Some(Err(reason)) = assessment.dawid_skene {
            return Err(Error::invalid(format!(
                "Dawid-Skene cannot be used: {reason}. Use the majority as the consensus."
            )));
        }
        if let Some(gold) = gold {
            add_gold(&mut assessment, &gold, settings);
        }
        assessments.push(assessment);
    }

    let raters: Vec<&str> = raters.iter().map(String::as_str).collect();
    let mut results = Results::new(&request.subject, settings, assessments, &raters);
    results.disagreements = results.assessments.chunks(1).flat_map(disagreements::sharpest).collect();
    results.systems = systems;
    results.stopping = stopping;
    results.reading = Some(reading);
    results.prose = Prose { notes: request.notes, ..Prose::from_results(&results, request.title) };
    Ok(results)
}

fn replay(TablePanel { panel, gold, .. }: &TablePanel, request: &mut TableRequest) -> StoppingReplays {
    let (ratings, gold, seed) = (&panel.ratings, gold.as_deref().unwrap_or_default(), request.settings.seed);
    let mut weighted = None;
    if request.weighs_raters() && ratings.labels() > WeightedRule::MAX_LABELS {
        let most = WeightedRule::MAX_LABELS;
        request
            .notes
            .push(format!("Stopping that weighs raters was not replayed: it takes at most {most} labels."));
    } else if request.weighs_raters() {
        match WeightedReplay::of(ratings, gold, seed) {
            Ok(replay) => weighted = Some(replay),
            Err(reason) => {
                request.notes.push(format!("Stopping that weighs raters was not replayed: {reason}."))
            }
        }
    }
    StoppingReplays { unweighted: Replay::of(ratings, gold, seed), weighted }
}

fn check(table: &RatingsWithJudges, whole: &TablePanel, request: &TableRequest) -> Result<()> {
    let needs_labels = request.weighs_raters() || request.replays_stopping || whole.gold.is_some();
    let problem = if request.was_stopped && table.ratings.roles.layout == RatingsLayout::Counts {
        "the first four votes cannot be told in a table of counts, which lacks their order."
    } else if request.weighs_raters() && table.ratings.is_anonymous() {
        "Dawid-Skene weighs raters, and this table names none. Use the majority as the consensus."
    } else if needs_labels && !whole.panel.scale.has_labels() {
        "these are continuous scores, which have no consensus. Leave out Dawid-Skene, stopping and gold labels."
    } else {
        return Ok(());
    };
    Err(Error::invalid(problem))
}

fn add_gold(assessment: &mut Assessment, gold: &[Option<Label>], settings: AnalysisSettings) {
    let panel = &assessment.panel;
    let pairs = Pairs::new(panel.ratings.labels(), gold, &assessment.consensus);
    let mut batch = BootstrapBatch::default();
    batch.add(Metric::GoldAccuracy, pairs.agreement());
    let mut accuracy = batch.estimate(panel.sampling(&panel.first_votes(), settings).bootstrap());
    accuracy.set(Metric::GoldCompared, Ok(pairs.compared() as f64));
    assessment.people = assessment.people.and(&accuracy);
}
