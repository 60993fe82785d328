//! The estimates of one measure, and their JSON.

use serde::Serialize;
use serde::ser::{SerializeMap, Serializer};
use tacit_forms::definition::WatchedFigures;
use tacit_stats::Estimate;
use tacit_stats::sampled::{Measured, Spread};

use crate::analysis::{Metric, NumberFormat, OrderedMap};

#[derive(Clone, Debug, Serialize)]
pub struct TableEstimates {
    pub measure: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub title: String,
    /// Of the whole table.
    pub contexts: usize,
    pub raters: usize,
    /// How many they would be if all did as much work as the busier ones: Kish's effective number.
    #[serde(skip)]
    pub effective_raters: f64,
    pub models: Vec<String>,
    /// Their raw figures cannot be set against people's.
    pub models_with_own_scale: Vec<String>,
    /// Their answers to the rated rows differ from their answers to the table by more than chance.
    pub models_unlike_table: Vec<String>,
    /// They have too many values to estimate one by one.
    pub columns_left_out: Vec<String>,
    #[serde(flatten)]
    pub whole: PartEstimates,
    /// The best first, if they have a mean or a win rate.
    #[serde(skip_serializing_if = "OrderedMap::is_empty")]
    pub systems: OrderedMap<String, PartEstimates>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub differences: Vec<Contrast>,
    /// By tag and value.
    #[serde(skip_serializing_if = "OrderedMap::is_empty")]
    pub tags: OrderedMap<String, OrderedMap<String, PartEstimates>>,
}

/// Of the whole table, a system or a tag's value.
#[derive(Clone, Debug, Serialize)]
pub struct PartEstimates {
    pub rows: usize,
    pub rated_rows: usize,
    pub rated_contexts: usize,
    pub judgments: usize,
    #[serde(flatten)]
    pub figures: Figures,
}

/// The first system's figures minus the second's.
#[derive(Clone, Debug, Serialize)]
pub struct Contrast {
    pub first: String,
    pub second: String,
    #[serde(flatten)]
    pub figures: Figures,
}

/// In JSON: `shares` by label, `mean` and `win_rate`, where they apply.
#[derive(Clone, Debug, Default)]
pub struct Figures(pub Vec<Figure>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    Share,
    Mean,
    /// A tie counts as half.
    WinRate,
}

#[derive(Clone, Debug)]
pub struct Figure {
    pub quantity: Quantity,
    /// The label's code, and how readers see it. Empty unless this is a share.
    pub label: String,
    pub wording: String,
    pub estimate: Measured,
    pub people_only: Measured,
    /// How many times the judgments people alone would need.
    pub gain: Estimate,
    /// Whether it varies more with the choice of people than with that of contexts.
    pub is_limited_by_people: bool,
    pub spread: Spread,
    /// How many judgments it rests on.
    pub judgments: usize,
    /// Each model's own figure, over all the rows that it answered.
    pub models: OrderedMap<String, Estimate>,
}

impl TableEstimates {
    /// The widest 95% interval among the watched figures. `None` if one has no interval yet, or there are none.
    pub fn width(&self, watched: WatchedFigures) -> Option<f64> {
        let widths: Option<Vec<f64>> = self.watched(watched).into_iter().map(Figure::width).collect();
        widths?.into_iter().reduce(f64::max)
    }

    pub fn watched(&self, watched: WatchedFigures) -> Vec<&Figure> {
        match watched {
            WatchedFigures::Table => self.whole.figures.0.iter().collect(),
            WatchedFigures::Groups => self.groups().flat_map(|(_, part)| &part.figures.0).collect(),
            WatchedFigures::Differences => self.differences.iter().flat_map(|it| &it.figures.0).collect(),
        }
    }

    /// The systems, then each tag's values.
    pub fn groups(&self) -> impl Iterator<Item = &(String, PartEstimates)> {
        self.systems.0.iter().chain(self.tag_values().flat_map(|values| &values.0))
    }

    pub fn tag_values(&self) -> impl Iterator<Item = &OrderedMap<String, PartEstimates>> {
        self.tags.0.iter().map(|(_, values)| values)
    }

    /// Whether the answers may be classes or scores, so that there are shares and a mean.
    pub fn has_both_readings(&self) -> bool {
        [Quantity::Share, Quantity::Mean].iter().all(|&it| self.whole.figures.of(it).next().is_some())
    }
}

impl Figures {
    pub fn of(&self, quantity: Quantity) -> impl Iterator<Item = &Figure> {
        self.0.iter().filter(move |figure| figure.quantity == quantity)
    }

    /// What systems are ordered by.
    pub(super) fn merit(&self) -> Option<f64> {
        self.0.iter().find(|figure| figure.quantity != Quantity::Share)?.estimate.value.ok()
    }
}

impl Quantity {
    pub fn format(self, is_difference: bool) -> NumberFormat {
        match self {
            Self::Mean => NumberFormat::Decimal,
            _ if is_difference => NumberFormat::Points,
            _ => NumberFormat::Percent,
        }
    }

    pub fn key(self) -> &'static str {
        match self {
            Self::Share => "shares",
            Self::Mean => "mean",
            Self::WinRate => "win_rate",
        }
    }
}

impl Figure {
    pub fn title(&self) -> &str {
        match self.quantity {
            Quantity::Share => &self.wording,
            Quantity::Mean => Metric::MeanScore.title(),
            Quantity::WinRate => Metric::WinRate.title(),
        }
    }

    /// Of the estimate's interval, from end to end.
    pub fn width(&self) -> Option<f64> {
        self.estimate.interval.ok().map(|interval| interval.high - interval.low)
    }

    /// How many more judgments people alone would need; 0 if the models did not help.
    pub fn judgments_saved(&self) -> Option<usize> {
        self.gain.ok().map(|gain| ((gain - 1.0) * self.judgments as f64).round() as usize)
    }
}

impl Serialize for Figures {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for figure in self.0.iter().filter(|figure| figure.quantity != Quantity::Share) {
            map.serialize_entry(figure.quantity.key(), figure)?;
        }
        let shares = OrderedMap(self.of(Quantity::Share).map(|figure| (&figure.label, figure)).collect());
        if !shares.is_empty() {
            map.serialize_entry(Quantity::Share.key(), &shares)?;
        }
        map.end()
    }
}

impl Serialize for Figure {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        let (mut intervals, mut undefined) = (Vec::new(), Vec::new());
        for (key, Measured { value, interval, .. }) in
            [("estimate", self.estimate), ("people_only", self.people_only)]
        {
            map.serialize_entry(key, &value.ok())?;
            intervals.extend(interval.ok().map(|interval| (key, interval)));
            undefined.extend(value.err().map(|reason| (key.to_owned(), reason)));
        }
        map.serialize_entry("gain", &self.gain.ok())?;
        map.serialize_entry("judgments_saved", &self.judgments_saved())?;
        let models = self.models.0.iter().map(|(name, raw)| (name, raw.ok()));
        map.serialize_entry("models", &OrderedMap(models.collect()))?;
        map.serialize_entry("intervals", &OrderedMap(intervals))?;

        let others = [
            ("intervals", self.estimate.interval.err()),
            ("gain", self.gain.err()),
            ("judgments_saved", self.gain.err()),
        ];
        undefined.extend(others.into_iter().filter_map(|(key, reason)| Some((key.to_owned(), reason?))));
        undefined.extend(
            self.models.0.iter().filter_map(|(name, raw)| Some((format!("models.{name}"), raw.err()?))),
        );
        let undefined = undefined.into_iter().map(|(key, reason)| (key, reason.to_string()));
        map.serialize_entry("undefined", &OrderedMap(undefined.collect()))?;
        map.end()
    }
}
