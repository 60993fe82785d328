//! A report's headline figures without the people who pasted, copied or often left the tab.

use std::sync::Arc;

use serde::Serialize;
use tacit_forms::observations::Observations;
use tacit_stats::Interval;

use super::claims;
use crate::analysis::agreement::assessment::consensus_of;
use crate::analysis::agreement::panel::{Panel, PanelItems};
use crate::analysis::estimation::{Figures, Quantity, SampleResults, TableEstimates};
use crate::analysis::sources::rows;
use crate::analysis::{Assessment, Metric, NumberFormat, Results, Variant, ranking};

#[derive(Clone, Debug, Default, Serialize)]
pub struct WithoutFlagged {
    /// By measure, with what the report opens with first. Empty if no included person is flagged.
    pub figures: Vec<FlaggedFigure>,
    /// The findings in favour of the first measure's leading model that do not hold without them, in words.
    pub findings_lost: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct FlaggedFigure {
    pub measure: String,
    pub subject: FigureSubject,
    /// Of the model or the system, or the label whose share of the table this is. Empty for the table's mean.
    pub name: String,
    /// Its key elsewhere in the JSON.
    pub figure: &'static str,
    #[serde(skip)]
    pub title: String,
    #[serde(skip)]
    pub format: NumberFormat,
    pub reported: f64,
    pub reported_interval: Option<Interval>,
    /// `None` if the other people's votes do not give it.
    pub without_flagged: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FigureSubject {
    Model,
    System,
    Table,
}

impl WithoutFlagged {
    /// `sample` holds the estimates from the other people's votes.
    pub fn compute(observations: &Observations, results: &Results, sample: Option<&SampleResults>) -> Self {
        let mut figures = Vec::new();
        if let Some((all, rest)) = results.sample.as_ref().zip(sample) {
            figures
                .extend(all.measures.iter().zip(&rest.measures).flat_map(|(all, rest)| of_table(all, rest)));
        }
        for same_measure in results.by_measure() {
            figures.extend(of_models(results, same_measure));
            if sample.is_none() {
                figures.extend(same_measure.iter().flat_map(|it| of_systems(observations, results, it)));
            }
        }
        Self { figures, findings_lost: findings_lost(observations, results) }
    }
}

fn unflagged(observations: &Observations, panel: &Panel) -> Panel {
    panel.only(|_, rater| !observations.raters[rater as usize].is_flagged)
}

fn of_models(results: &Results, same_measure: &[Assessment]) -> Vec<FlaggedFigure> {
    let mut figures = Vec::new();
    for &reading in same_measure[0].panel.scale.readings() {
        let metric = reading.headline();
        for (assessment, model) in ranking::by_reading(same_measure, reading) {
            let Some(reported) = model.estimates.value(metric) else { continue };
            let measure = &assessment.measure().name;
            let variation = (results.sensitivity.iter()).find(|it| {
                it.rule == Variant::NoFlagged && it.measure == *measure && it.source == model.model
            });
            figures.push(FlaggedFigure {
                reported_interval: model.estimates.interval(metric),
                without_flagged: variation.and_then(|it| it.estimates.value(metric)),
                ..FlaggedFigure::new(measure, (FigureSubject::Model, &model.model), metric, reported)
            });
        }
    }
    figures
}

fn of_systems(observations: &Observations, results: &Results, assessment: &Assessment) -> Vec<FlaggedFigure> {
    let Some(all) = results.systems_of(&assessment.measure().name) else { return Vec::new() };
    // How the judges would rank the systems is the slow part, and is not wanted here.
    let items = Arc::new(PanelItems { models: Vec::new(), ..(*assessment.panel.items).clone() });
    let panel = Panel { items, ..unflagged(observations, &assessment.panel) };
    let rest = rows::systems(observations, &panel, results.settings);

    let metric = all.headline();
    let figures = all.ranked.0.iter().filter_map(|(name, standing)| {
        let reported = standing.estimates.value(metric)?;
        let without = rest.iter().flat_map(|rest| &rest.ranked.0).find(|(other, _)| other == name);
        Some(FlaggedFigure {
            reported_interval: standing.estimates.interval(metric),
            without_flagged: without.and_then(|(_, it)| it.estimates.value(metric)),
            ..FlaggedFigure::new(&all.measure, (FigureSubject::System, name), metric, reported)
        })
    });
    figures.collect()
}

fn of_table(all: &TableEstimates, rest: &TableEstimates) -> Vec<FlaggedFigure> {
    let mut figures = Vec::new();
    let mut add = |system: Option<&String>, own: &Figures, without: Option<&Figures>| {
        for figure in own.0.iter().filter(|it| system.is_none() || it.quantity != Quantity::Share) {
            let Ok(reported) = figure.estimate.value else { continue };
            let same = without.and_then(|it| it.of(figure.quantity).find(|it| it.label == figure.label));
            figures.push(FlaggedFigure {
                measure: all.measure.clone(),
                subject: if system.is_some() { FigureSubject::System } else { FigureSubject::Table },
                name: system.unwrap_or(&figure.label).clone(),
                figure: figure.quantity.key(),
                title: match figure.quantity {
                    Quantity::Share => format!("Share of “{}”", figure.wording),
                    _ => figure.title().to_owned(),
                },
                format: figure.quantity.format(false),
                reported,
                reported_interval: figure.estimate.interval.ok(),
                without_flagged: same.and_then(|it| it.estimate.value.ok()),
            });
        }
    };

    add(None, &all.whole.figures, Some(&rest.whole.figures));
    for (name, part) in &all.systems.0 {
        let without = rest.systems.0.iter().find(|(other, _)| other == name);
        add(Some(name), &part.figures, without.map(|(_, part)| &part.figures));
    }
    figures
}

/// An interval moves with its margin and keeps its width, so that no finding is lost only for having fewer votes.
fn findings_lost(observations: &Observations, results: &Results) -> Vec<String> {
    let Some(&leading) = results.leading_measures().first() else { return Vec::new() };
    let lost = claims::of_measure(leading, &results.differences, 1).into_iter().filter_map(|claim| {
        let slack = claim.slack()?;
        let rest = unflagged(observations, &claim.assessment.panel);
        let mut fall = claim.margin_on(&claim.assessment.panel, &claim.assessment.consensus)?
            - claim.margin_on(&rest, &consensus_of(&rest, None))?;
        fall -= fall_of_separate_runner_up(results, &claim).unwrap_or(0.0);
        (fall > slack).then(|| format!("{} {}", claim.model.name, claim.finding.in_words(claim.runner_up)))
    });
    let mut lost: Vec<String> = lost.collect();
    lost.dedup();
    lost
}

/// Of one with items of its own, which [`claims::Claim::margin_on`] leaves out.
fn fall_of_separate_runner_up(results: &Results, claim: &claims::Claim) -> Option<f64> {
    let (name, measure) = (claim.runner_up?, &claim.assessment.measure().name);
    if claim.assessment.models.iter().any(|it| it.model == name) {
        return None;
    }
    let same_measure = results.by_measure().find(|same| same[0].measure().name == *measure)?;
    let figures = of_models(results, same_measure);
    let own = figures.iter().find(|it| it.name == name && it.figure == claim.reading.headline().key())?;
    Some(own.reported - own.without_flagged?)
}

impl FlaggedFigure {
    /// Below this, a change in a share or a correlation is too small to speak of, however narrow its interval.
    const LEAST_CHANGE: f64 = 0.02;
    /// Flagged people who answer unlike the rest widen the interval, so it cannot be the only yardstick.
    const GREAT_CHANGE: f64 = 0.1;

    fn new(measure: &str, (subject, name): (FigureSubject, &str), metric: Metric, reported: f64) -> Self {
        Self {
            measure: measure.to_owned(),
            subject,
            name: name.to_owned(),
            figure: metric.key(),
            title: metric.title().to_owned(),
            format: metric.format(),
            reported,
            reported_interval: None,
            without_flagged: None,
        }
    }

    /// By over a quarter of its interval's width, which is about one standard error.
    pub fn differs_markedly(&self) -> bool {
        let Some(without) = self.without_flagged else { return false };
        let least = match (self.reported_interval, self.has_fixed_range()) {
            (Some(it), true) => ((it.high - it.low) / 4.0).max(Self::LEAST_CHANGE),
            (Some(it), false) => (it.high - it.low) / 4.0,
            (None, true) => Self::LEAST_CHANGE,
            (None, false) => return false,
        };
        (without - self.reported).abs() > least
    }

    /// Whether the reported figure would mislead, if the one without them is right.
    pub fn differs_greatly(&self) -> bool {
        let Some(without) = self.without_flagged else { return false };
        let leaves_interval = self.reported_interval.is_some_and(|it| !(it.low..=it.high).contains(&without));
        leaves_interval || (self.has_fixed_range() && (without - self.reported).abs() > Self::GREAT_CHANGE)
    }

    fn has_fixed_range(&self) -> bool {
        self.subject == FigureSubject::Model || self.format == NumberFormat::Percent
    }
}
