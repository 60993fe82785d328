//! Models in order of their headline figure.

use std::cmp::Ordering;

use tacit_stats::mean;

use super::scale::Reading;
use crate::analysis::{Assessment, Comparison, Estimates};

pub type RankedModel<'a> = (&'a Assessment, &'a Comparison);

/// The models of one measure, best first by one reading. Those without its figure come last.
pub fn by_reading(same_measure: &[Assessment], reading: Reading) -> Vec<RankedModel<'_>> {
    let mut models: Vec<_> =
        same_measure.iter().flat_map(|a| a.models.iter().map(move |model| (a, model))).collect();
    // Another reading settles a tie, so that two readings differ only where one model is ahead on each.
    let readings = || [reading].into_iter().chain(same_measure[0].panel.scale.readings().iter().copied());
    models.sort_by(|a, b| best_first(&a.1.estimates, &b.1.estimates, readings()));
    models
}

/// The models' names, best first, or `None` if that depends on a scale that was not stated.
pub fn agreed(same_measure: &[Assessment]) -> Option<Vec<&str>> {
    let names =
        |&reading| Vec::from_iter(by_reading(same_measure, reading).into_iter().map(|(_, it)| &*it.model));
    let mut orders = same_measure[0].panel.scale.readings().iter().map(names);
    let first = orders.next()?;
    orders.all(|other| other == first).then_some(first)
}

/// The same for the groups of a table, by each model's mean figure over them. Pooling their items would reward a
/// model for knowing which criterion gets the higher scores.
pub fn over_groups(groups: &[Assessment]) -> Option<Vec<&str>> {
    let names = |reading: Reading| {
        let figure = |model: usize| {
            let reading_of = |group: &Assessment| match group.panel.scale.readings() {
                &[only] => only,
                _ => reading,
            };
            let figures = groups.iter().map(|it| it.models[model].estimates.value(reading_of(it).headline()));
            mean(figures.map(|figure| figure.unwrap_or(0.0))).unwrap_or(0.0)
        };
        let mut order = Vec::from_iter(0..groups[0].models.len());
        order.sort_by(|&a, &b| figure(b).total_cmp(&figure(a)));
        Vec::from_iter(order.into_iter().map(|model| &*groups[0].models[model].model))
    };
    Some(names(Reading::Scores)).filter(|as_scores| *as_scores == names(Reading::Labels))
}

pub fn best_first(
    one: &Estimates,
    other: &Estimates,
    readings: impl IntoIterator<Item = Reading>,
) -> Ordering {
    let figure =
        |estimates: &Estimates, reading: Reading| estimates.value(reading.headline()).unwrap_or(f64::MIN);
    let orders = readings.into_iter().map(|reading| figure(other, reading).total_cmp(&figure(one, reading)));
    orders.fold(Ordering::Equal, Ordering::then)
}
