//! Named figures with their intervals.

use serde::ser::{Serialize, SerializeMap, Serializer};
use tacit_stats::{Bootstrap, Estimate, Interval, Statistic};

use super::Metric;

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
        let show = |value| metric.format().show_bound(value);
        let interval =
            self.interval(metric).map(|i| format!(" (95% interval {} to {})", show(i.low), show(i.high)));
        Some(metric.format().show(self.value(metric)?) + &interval.unwrap_or_default())
    }

    /// Adds a figure that has no interval.
    pub fn set(&mut self, metric: Metric, value: Estimate) {
        self.0.push(MetricEstimate { metric, value, interval: None });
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
        self.0.push((metric, Box::new(statistic)));
    }

    pub fn estimate(self, bootstrap: Bootstrap) -> Estimates {
        let statistics: Vec<&dyn Statistic> = self.0.iter().map(|(_, statistic)| &**statistic).collect();
        let estimate =
            self.0.iter().zip(bootstrap.intervals(&statistics)).map(|((metric, statistic), interval)| {
                MetricEstimate { metric: *metric, value: statistic.estimate(), interval }
            });
        Estimates(estimate.collect())
    }
}

impl Serialize for Estimates {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;

        let mut intervals = Vec::new();
        let mut undefined = Vec::new();
        for MetricEstimate { metric, value, interval } in &self.0 {
            match value {
                Ok(count) if metric.format() == super::NumberFormat::Whole => {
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

impl<K: Serialize, V: Serialize> Serialize for OrderedMap<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}
