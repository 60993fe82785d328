//! Named figures with their intervals.

use std::cmp::Ordering;

use serde::ser::{Serialize, SerializeMap, Serializer};
use tacit_stats::{Bootstrap, Estimate, Interval, LeftOut, SHARE, Statistic};

use super::{Metric, NumberFormat};

/// In JSON each figure is a key. One that is undefined is `null`, with its reason under `undefined`;
/// intervals are under `intervals`.
#[derive(Clone, Debug, Default)]
pub struct Estimates(Vec<MetricEstimate>);

#[derive(Clone, Copy, Debug)]
pub struct MetricEstimate {
    pub metric: Metric,
    pub value: Estimate,
    pub interval: Option<Interval>,
}

/// Figures that are to get their intervals from the same resamples.
#[derive(Default)]
pub struct BootstrapBatch<'a>(Vec<(Metric, Box<dyn Statistic + 'a>)>);

impl Estimates {
    pub fn get(&self, metric: Metric) -> Option<MetricEstimate> {
        self.0.iter().find(|estimate| estimate.metric == metric).copied()
    }

    /// The figure, if it was asked for and is defined.
    pub fn value(&self, metric: Metric) -> Option<f64> {
        self.get(metric)?.value.ok()
    }

    pub fn interval(&self, metric: Metric) -> Option<Interval> {
        self.get(metric)?.interval
    }

    /// "66.2% (95% interval 55.0% to 77.1%)", or without the interval if there is none.
    pub fn show(&self, metric: Metric) -> Option<String> {
        Some(metric.format().show_with(self.value(metric)?, self.interval(metric)))
    }

    /// Adds a figure that has no interval.
    pub fn set(&mut self, metric: Metric, value: Estimate) {
        self.0.push(MetricEstimate { metric, value, interval: None });
    }

    /// Adds a figure whose interval was found some other way.
    pub(crate) fn set_with(&mut self, metric: Metric, (value, interval): (Estimate, Option<Interval>)) {
        self.0.push(MetricEstimate { metric, value, interval });
    }

    /// Whether a difference is clearly above 0, clearly below, or neither; `None` without an interval.
    pub(crate) fn direction(&self, metric: Metric) -> Option<Ordering> {
        let interval = self.interval(metric)?;
        Some((interval.low > 0.0).cmp(&(interval.high < 0.0)))
    }

    /// Replaces the interval of a figure that is there.
    pub(crate) fn set_interval(&mut self, metric: Metric, interval: Interval) {
        for estimate in self.0.iter_mut().filter(|estimate| estimate.metric == metric) {
            estimate.interval = Some(interval);
        }
    }

    /// These figures, then those of `others` that are not among them.
    pub fn and(&self, others: &Self) -> Self {
        let new = others.0.iter().filter(|other| self.get(other.metric).is_none());
        Self(self.0.iter().chain(new).copied().collect())
    }
}

impl<'a> BootstrapBatch<'a> {
    pub fn add(&mut self, metric: Metric, statistic: impl Statistic + 'a) {
        let bounds = match metric.format() {
            NumberFormat::Percent => SHARE,
            NumberFormat::Points => (-1.0, 1.0),
            _ => statistic.bounds(),
        };
        self.0.push((metric, Box::new(Bounded { statistic, bounds })));
    }

    pub fn estimate(self, bootstrap: Bootstrap) -> Estimates {
        Self::estimate_together(vec![self], bootstrap).swap_remove(0)
    }

    /// In one pass over the votes.
    pub fn estimate_together(batches: Vec<Self>, bootstrap: Bootstrap) -> Vec<Estimates> {
        let statistics: Vec<&dyn Statistic> =
            batches.iter().flat_map(|batch| &batch.0).map(|(_, statistic)| &**statistic).collect();
        let mut intervals = bootstrap.intervals(&statistics).into_iter();

        let mut estimate = |(metric, statistic): &(Metric, Box<dyn Statistic + 'a>)| MetricEstimate {
            metric: *metric,
            value: bootstrap.estimate(&**statistic),
            // An interval of no width would claim a certainty that no sample gives.
            interval: intervals.next().flatten().filter(|interval| interval.low < interval.high),
        };
        batches.iter().map(|batch| Estimates(batch.0.iter().map(&mut estimate).collect())).collect()
    }
}

/// A statistic with the bounds that its metric's format implies.
struct Bounded<S> {
    statistic: S,
    bounds: (f64, f64),
}

impl<S: Statistic> Statistic for Bounded<S> {
    fn items(&self) -> usize {
        self.statistic.items()
    }

    fn width(&self) -> usize {
        self.statistic.width()
    }

    fn add(&self, item: usize, sums: &mut [f64]) {
        self.statistic.add(item, sums);
    }

    fn value(&self, sums: &[f64]) -> Estimate {
        self.statistic.value(sums)
    }

    fn estimate(&self) -> Estimate {
        self.statistic.estimate()
    }

    fn bounds(&self) -> (f64, f64) {
        self.bounds
    }

    fn add_without(&self, vote: &LeftOut, sums: &mut [f64]) {
        self.statistic.add_without(vote, sums);
    }

    fn tells_raters_apart(&self) -> bool {
        self.statistic.tells_raters_apart()
    }
}

impl Serialize for Estimates {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;

        let mut intervals = Vec::new();
        let mut undefined = Vec::new();
        for MetricEstimate { metric, value, interval } in &self.0 {
            match value {
                Ok(count) if metric.format() == NumberFormat::Whole => {
                    map.serialize_entry(metric.key(), &(*count as u64))?;
                }
                _ => map.serialize_entry(metric.key(), &value.ok())?,
            }
            intervals.extend(interval.map(|interval| (metric.key(), interval)));
            undefined.extend(value.err().map(|reason| (metric.key(), reason.to_string())));
        }

        map.serialize_entry("intervals", &OrderedMap(intervals))?;
        map.serialize_entry("undefined", &OrderedMap(undefined))?;
        map.end()
    }
}

/// A JSON object whose keys keep their order.
#[derive(Clone, Debug, Default)]
pub struct OrderedMap<K, V>(pub Vec<(K, V)>);

impl<K, V> OrderedMap<K, V> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<K: Serialize, V: Serialize> Serialize for OrderedMap<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}
