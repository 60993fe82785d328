//! The estimates of a study whose items were drawn from a larger table.

use std::collections::HashMap;

use tacit_forms::observations::{Observations, ObservedSample};
use tacit_forms::plan::{AnalysisPlan, MeasureKind};

use crate::analysis::estimation::{Detail, Estimator, Question, SampleOrigin, SampleResults, SampleVote};
use crate::analysis::questions::MeasureData;

/// Of each closed measure that is about the table's rows.
pub fn estimates(
    observations: &Observations,
    plan: &AnalysisPlan,
    measure_data: &[MeasureData],
) -> Option<SampleResults> {
    let ObservedSample { settings, population, .. } = observations.sample.as_ref()?;
    let mut rows: HashMap<&str, Option<usize>> =
        observations.items.iter().map(|it| (&*it.id, None)).collect();
    for (row, id) in population.ids.iter().enumerate() {
        rows.get_mut(id.as_str()).into_iter().for_each(|slot| *slot = Some(row));
    }
    let row = |item: usize| rows[observations.items[item].id.as_str()];

    let estimate = |data: &MeasureData| {
        let question =
            Question::of_study(&data.scale.measure.name, plan, &observations.scales, &observations.shapes);
        let votes = data.counted(observations).filter_map(|rating| {
            Some(SampleVote { row: row(rating.item as usize)?, rater: rating.rater, answer: &rating.value })
        });
        Estimator::new(population, question).estimate(votes, Detail::Everything)
    };
    let closed = MeasureData::of_kind(measure_data, MeasureKind::Choice);
    Some(SampleResults {
        origin: SampleOrigin::Drawn(settings.clone()),
        unit: if population.context_count() < population.rows() { "cluster" } else { "item" },
        measures: closed
            .filter(|data| data.items.iter().any(|&item| row(item).is_some()))
            .map(estimate)
            .collect(),
    })
}
