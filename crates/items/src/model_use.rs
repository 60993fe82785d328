//! How a model is to be asked, and how it really was.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::{AddAssign, RangeInclusive};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use tacit_base::text::words::{grouped, listed};

const TEMPERATURES: RangeInclusive<f64> = 0.0..=2.0;
/// A gateway may pass requests to several models, and a faulty one may name each reply anew.
const MAX_SERVED_NAMES: usize = 8;

/// The settings that change what a model answers. `None` leaves each to Tacit or the server.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sampling {
    /// For every request.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub temperature: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reasoning_effort: Option<ReasoningEffort>,
}

/// Providers share these words, though no model takes them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ReasoningEffort {
    None,
    Minimal,
    Low,
    Medium,
    High,
    XHigh,
    Max,
}

/// What the replies behind some results were really asked with.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ModelUse {
    /// The server's own names for the model, which often give its version.
    pub served_by: BTreeSet<String>,
    /// How many replies came at each temperature. Those for which it was refused are in none.
    pub temperatures: BTreeMap<String, usize>,
    /// If one was set, and taken.
    pub reasoning_effort: Option<ReasoningEffort>,
    /// Parameters that the server would not take.
    pub refused: BTreeSet<String>,
}

impl Sampling {
    pub fn or(self, other: Self) -> Self {
        Self {
            temperature: self.temperature.or(other.temperature),
            reasoning_effort: self.reasoning_effort.or(other.reasoning_effort),
        }
    }

    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }

    pub fn check_temperature(temperature: f64) -> Result<f64, &'static str> {
        if TEMPERATURES.contains(&temperature) {
            Ok(temperature.abs())
        } else {
            Err("a temperature is a number from 0 to 2, such as 0.7")
        }
    }
}

impl ReasoningEffort {
    pub const ALL: [Self; 7] =
        [Self::None, Self::Minimal, Self::Low, Self::Medium, Self::High, Self::XHigh, Self::Max];

    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Minimal => "minimal",
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
            Self::XHigh => "xhigh",
            Self::Max => "max",
        }
    }
}

impl FromStr for ReasoningEffort {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let named = Self::ALL.into_iter().find(|effort| effort.name().eq_ignore_ascii_case(text.trim()));
        named.ok_or_else(|| format!("a reasoning effort is one of {}", Self::ALL.map(Self::name).join(", ")))
    }
}

impl ModelUse {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// All that a report repeats of it.
    pub(crate) fn names(&self) -> impl Iterator<Item = &String> {
        self.served_by.iter().chain(self.temperatures.keys()).chain(&self.refused)
    }

    /// To follow the model's name in a list: ", served as m-1, temperature 0". Empty if nothing is known.
    pub fn after_name(&self) -> String {
        if self.is_empty() { String::new() } else { format!(", {self}") }
    }

    fn temperature(&self) -> Option<String> {
        let with_count = |(temperature, &count): (&String, &usize)| {
            format!("{temperature} for {} {}", grouped(count), if count == 1 { "reply" } else { "replies" })
        };
        match self.temperatures.len() {
            0 => None,
            1 => Some(format!("temperature {}", listed(self.temperatures.keys()))),
            _ => Some(format!("temperature {}", listed(self.temperatures.iter().map(with_count)))),
        }
    }
}

impl AddAssign<&Self> for ModelUse {
    fn add_assign(&mut self, other: &Self) {
        self.served_by.extend(other.served_by.iter().cloned());
        while self.served_by.len() > MAX_SERVED_NAMES {
            self.served_by.pop_last();
        }
        for (temperature, count) in &other.temperatures {
            let total = self.temperatures.entry(temperature.clone()).or_default();
            *total = total.saturating_add(*count);
        }
        self.reasoning_effort = self.reasoning_effort.or(other.reasoning_effort);
        self.refused.extend(other.refused.iter().cloned());
    }
}

impl fmt::Display for ModelUse {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = Vec::new();
        if !self.served_by.is_empty() {
            parts.push(format!("served as {}", listed(&self.served_by)));
        }
        parts.extend(self.temperature());
        parts.extend(self.reasoning_effort.map(|effort| format!("reasoning effort {}", effort.name())));
        if !self.refused.is_empty() {
            parts.push(format!("{} refused by the server", listed(&self.refused)));
        }
        out.write_str(&parts.join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(temperature: &str, replies: usize) -> ModelUse {
        ModelUse { temperatures: [(temperature.to_owned(), replies)].into(), ..ModelUse::default() }
    }

    #[test]
    fn what_was_used_reads_as_part_of_a_sentence() {
        let mut used = ModelUse { served_by: ["m-1".to_owned()].into(), ..at("0", 400) };
        assert_eq!(used.to_string(), "served as m-1, temperature 0");

        used += &at("0", 12);
        used += &ModelUse { reasoning_effort: Some(ReasoningEffort::Low), ..at("0.7", 1) };
        assert_eq!(
            used.to_string(),
            "served as m-1, temperature 0 for 412 replies and 0.7 for 1 reply, reasoning effort low"
        );
    }

    #[test]
    fn a_refused_temperature_is_not_claimed() {
        let used = ModelUse { refused: ["temperature".to_owned()].into(), ..ModelUse::default() };
        assert_eq!(used.to_string(), "temperature refused by the server");
    }
}
