//! The results in sentences.

mod estimate;
mod findings;
mod methods;
pub(super) mod model_votes;
mod stopping;
mod summary;
mod systems;
mod versions;
mod warnings;

use std::cmp::Ordering;

use super::results::Prose;
use super::{Assessment, Comparison, ModelDifference, Reading, Results};

impl Prose {
    /// `title` is in place of the heading that the results suggest.
    pub(super) fn from_results(results: &Results, title: Option<String>) -> Self {
        let mut findings: Vec<String> =
            findings::describe_findings(results).into_iter().chain(stopping::findings(results)).collect();
        let of_sample = results.sample.as_ref().and_then(estimate::heading);
        let summary = match &results.sample {
            Some(sample) if of_sample.is_some() => estimate::sentences(sample),
            _ => summary::sentences(results, &findings),
        };
        findings.extend(results.judges().iter().flat_map(|judges| judges.findings()));
        let warnings = warnings::collect_warnings(results);
        Self {
            heading: title.or(of_sample).unwrap_or_else(|| summary::heading(results)),
            summary,
            caveats: warnings.iter().filter(|it| it.is_decisive).map(|it| it.text.clone()).collect(),
            findings,
            warnings: warnings.into_iter().map(|it| it.text).collect(),
            notes: Vec::new(),
            methods: methods::describe_methods(results),
        }
    }
}

fn on_measure(results: &Results, assessment: &Assessment) -> String {
    on_named(results, &assessment.measure().name)
}

/// " on “Timing”", or nothing where there is only one measure.
fn on_named(results: &Results, measure: &str) -> String {
    let found = results
        .assessments
        .iter()
        .find(|it| it.measure().name == measure)
        .filter(|_| results.names_measures());
    match found {
        None => String::new(),
        Some(whole) if results.has_groups() && whole.panel.group.is_none() => {
            " in all groups together".to_owned()
        }
        Some(assessment) => format!(" on “{}”", assessment.measure().title),
    }
}

/// Whether the first of two models is clearly ahead of the second, behind it, or neither.
fn order_of(
    results: &Results,
    assessment: &Assessment,
    reading: Reading,
    models: [&str; 2],
) -> Option<Ordering> {
    let found = difference_of(results, assessment, models)?;
    let order = found.estimates.direction(reading.difference())?;
    Some(if found.first == models[0] { order } else { order.reverse() })
}

fn difference_of<'a>(
    results: &'a Results,
    assessment: &Assessment,
    models: [&str; 2],
) -> Option<&'a ModelDifference> {
    let mut of_measure = results.differences.iter().filter(|it| it.measure == assessment.measure().name);
    of_measure.find(|it| models.contains(&&*it.first) && models.contains(&&*it.second))
}

/// The comparisons that pass `test`, as "Timing (a and b)", or by model alone if there is one measure.
fn places(results: &Results, test: impl Fn(&Assessment, &Comparison) -> bool) -> Option<String> {
    let measures = results.by_measure().filter_map(|same_measure| {
        let models = same_measure.iter().flat_map(|a| a.models.iter().map(move |model| (a, model)));
        let names: Vec<&str> =
            models.filter(|(a, model)| test(a, model)).map(|(_, model)| &*model.model).collect();
        let models = Some(tacit_base::text::words::listed(names)).filter(|names| !names.is_empty())?;
        Some(if results.names_measures() {
            format!("{} ({models})", same_measure[0].measure().title)
        } else {
            models
        })
    });
    Some(tacit_base::text::words::listed(measures)).filter(|places| !places.is_empty())
}
