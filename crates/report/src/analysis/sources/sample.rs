//! The estimates of a study whose items were drawn from a larger table.

use std::collections::HashMap;

use tacit_forms::observations::{Observations, ObservedSample, Rater};
use tacit_forms::plan::{AnalysisPlan, MeasureKind};

use crate::analysis::estimation::{Detail, Estimator, Question, SampleOrigin, SampleResults, SampleVote};
use crate::analysis::questions::MeasureData;

const NEARLY_ALL: f64 = 0.95;

/// Of each closed measure that is about the table's rows, from the included raters whom `keep` accepts.
pub fn estimates(
    observations: &Observations,
    plan: &AnalysisPlan,
    measure_data: &[MeasureData],
    keep: impl Fn(&Rater) -> bool,
) -> Option<SampleResults> {
    let ObservedSample { settings, population, has_imports } = observations.sample.as_ref()?;
    let mut rows: HashMap<&str, Option<usize>> =
        observations.items.iter().map(|it| (&*it.id, None)).collect();
    for (row, id) in population.ids.iter().enumerate() {
        rows.get_mut(id.as_str()).into_iter().for_each(|slot| *slot = Some(row));
    }
    let row = |item: usize| rows[observations.items[item].id.as_str()];

    let estimate = |data: &MeasureData| {
        let question =
            Question::of_study(&data.scale.measure.name, plan, &observations.scales, &observations.shapes);
        let kept = data.counted(observations).filter(|it| keep(&observations.raters[it.rater as usize]));
        let votes = kept.filter_map(|rating| {
            Some(SampleVote { row: row(rating.item as usize)?, rater: rating.rater, answer: &rating.value })
        });
        Estimator::new(population, question).estimate(votes, Detail::Everything)
    };
    let drawn = |data: &MeasureData| data.items.iter().filter(|&&item| row(item).is_some()).count();
    let closed = MeasureData::of_kind(measure_data, MeasureKind::Choice).filter(|data| drawn(data) > 0);
    let (measures, drawn): (Vec<_>, Vec<usize>) = closed.map(|data| (estimate(data), drawn(data))).unzip();
    let is_partial =
        measures.iter().zip(drawn).any(|(it, all)| (it.whole.rated_rows as f64) < NEARLY_ALL * all as f64);
    Some(SampleResults {
        origin: SampleOrigin::Drawn {
            settings: settings.clone(),
            is_partly_imported: *has_imports && is_partial,
        },
        unit: if population.context_count() < population.rows() { "cluster" } else { "item" },
        measures,
    })
}
