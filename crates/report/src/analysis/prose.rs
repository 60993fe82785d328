//! The results in sentences.

mod findings;
mod methods;
mod stopping;
mod versions;
mod warnings;

use super::results::Prose;
use super::{Assessment, Comparison, Results};

impl Prose {
    pub(super) fn from_results(results: &Results) -> Self {
        Self {
            findings: findings::describe_findings(results)
                .into_iter()
                .chain(stopping::finding(results))
                .collect(),
            warnings: warnings::collect_warnings(results),
            notes: Vec::new(),
            methods: methods::describe_methods(results),
        }
    }
}

/// The comparisons that pass `test`, as "Timing (a and b)", or by model alone if there is one measure.
fn places(results: &Results, test: impl Fn(&Assessment, &Comparison) -> bool) -> Option<String> {
    let measures = results.by_measure().filter_map(|same_measure| {
        let models = same_measure.iter().flat_map(|a| a.models.iter().map(move |model| (a, model)));
        let names: Vec<&str> =
            models.filter(|(a, model)| test(a, model)).map(|(_, model)| &*model.model).collect();
        let models = Some(tacit_base::text::words::listed(names)).filter(|names| !names.is_empty())?;
        Some(if results.study.is_some() {
            format!("{} ({models})", same_measure[0].measure().title)
        } else {
            models
        })
    });
    Some(tacit_base::text::words::listed(measures)).filter(|places| !places.is_empty())
}
