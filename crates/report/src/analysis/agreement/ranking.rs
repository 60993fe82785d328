//! Models in order of their headline figure.

use std::cmp::Ordering;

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
