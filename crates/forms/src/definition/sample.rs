//! How a study samples its table. `docs/guides/sampling.md` describes the keys.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use tacit_base::error::{Error, Result};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SampleSettings {
    /// The most judgments to collect, those for reliability included.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub judgments: Option<u32>,
    /// Of the 95% interval, from end to end: as a share, or in a scale's points.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub width: Option<f64>,
    pub width_of: WatchedFigures,
    /// A column, each of whose values gets its share of the sample.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub strata: String,
    /// The share of the drawn contexts that several people judge, for reliability.
    pub repeated_share: f64,
    /// How many people that is.
    pub repeated_votes: u32,
}

/// The figures whose intervals must all be as narrow as is wanted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WatchedFigures {
    /// Those of the whole table.
    #[default]
    Table,
    /// Those of each system and of each tag's values.
    Groups,
    /// The differences between systems.
    Differences,
}

impl WatchedFigures {
    pub const ALL: [Self; 3] = [Self::Table, Self::Groups, Self::Differences];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|watched| watched.as_str() == name)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Table => "table",
            Self::Groups => "groups",
            Self::Differences => "differences",
        }
    }
}

impl Default for SampleSettings {
    fn default() -> Self {
        Self {
            judgments: None,
            width: None,
            width_of: WatchedFigures::Table,
            strata: String::new(),
            repeated_share: 0.1,
            repeated_votes: 3,
        }
    }
}

impl SampleSettings {
    pub const JUDGMENTS: RangeInclusive<u32> = 10..=1_000_000;
    pub const REPEATED_VOTES: RangeInclusive<u32> = 2..=20;

    /// What a drawn row gets on average.
    pub fn votes_per_row(&self) -> f64 {
        1.0 + self.repeated_share * f64::from(self.repeated_votes - 1)
    }

    pub fn validate(&self) -> Result<()> {
        let fault = |field: &str, problem: String| Err(Error::invalid(problem).in_field(field));
        let outside = |field: &str, range: RangeInclusive<u32>| {
            fault(field, format!("`{field}` must be from {} to {}.", range.start(), range.end()))
        };
        if self.judgments.is_none() && self.width.is_none() {
            fault("judgments", "a sample needs `judgments`, `width` or both, to know when to stop.".into())
        } else if self.judgments.is_some_and(|judgments| !Self::JUDGMENTS.contains(&judgments)) {
            outside("judgments", Self::JUDGMENTS)
        } else if self.width.is_some_and(|width| !(width > 0.0 && width.is_finite())) {
            fault("width", "`width` must be above 0, such as 0.1 for a share to within 5 points.".into())
        } else if self.width_of != WatchedFigures::Table && self.judgments.is_none() {
            let problem =
                "one small group can keep a study open for ever, so with `width_of` give `judgments` too.";
            fault("judgments", problem.into())
        } else if !(0.0..=1.0).contains(&self.repeated_share) {
            fault("repeated_share", "`repeated_share` must be from 0 to 1, such as 0.1.".into())
        } else if !Self::REPEATED_VOTES.contains(&self.repeated_votes) {
            outside("repeated_votes", Self::REPEATED_VOTES)
        } else {
            Ok(())
        }
    }
}
