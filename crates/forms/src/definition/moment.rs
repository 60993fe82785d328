//! When a cohort opens or closes.

use std::fmt;
use std::str::FromStr;

use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A whole day or an instant. Both are in UTC unless written with an offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DateOrTime {
    start: Timestamp,
    whole_day: bool,
}

impl DateOrTime {
    pub fn start(self) -> Timestamp {
        self.start
    }

    /// A cohort that closes on a day is open throughout that day.
    pub fn end(self) -> Timestamp {
        let length = SignedDuration::from_hours(if self.whole_day { 24 } else { 0 });
        self.start.checked_add(length).unwrap_or(Timestamp::MAX)
    }
}

impl FromStr for DateOrTime {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let start = text.parse().or_else(|_| Offset::UTC.to_timestamp(text.parse::<DateTime>()?));
        let start = start.map_err(|_: jiff::Error| {
            format!("`{text}` is not a date. Write 2027-03-01, or 2027-03-01T09:00:00+01:00 with a time.")
        })?;
        Ok(Self { start, whole_day: !text.contains(['T', 't', ' ']) })
    }
}

impl fmt::Display for DateOrTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.whole_day {
            Date::from(Offset::UTC.to_datetime(self.start)).fmt(f)
        } else {
            self.start.fmt(f)
        }
    }
}

impl Serialize for DateOrTime {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for DateOrTime {
    /// TOML has dates of its own, and people write them with quotes and without.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = match toml::Value::deserialize(deserializer)? {
            toml::Value::String(text) => text,
            other => other.to_string(),
        };
        text.parse().map_err(D::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(value: &str) -> Result<DateOrTime, toml::de::Error> {
        toml::from_str::<std::collections::BTreeMap<String, DateOrTime>>(&format!("at = {value}"))
            .map(|map| map["at"])
    }

    #[test]
    fn a_day_lasts_until_its_end_with_quotes_or_without() {
        for written in ["2027-03-01", "'2027-03-01'"] {
            let day = read(written).unwrap();
            assert_eq!(day.start().to_string(), "2027-03-01T00:00:00Z");
            assert_eq!(day.end().to_string(), "2027-03-02T00:00:00Z");
            assert_eq!(day.to_string(), "2027-03-01");
        }
    }

    #[test]
    fn a_time_is_in_utc_unless_it_has_an_offset() {
        for written in ["2027-03-01T09:00:00+01:00", "'2027-03-01 08:00'", "2027-03-01T08:00:00Z"] {
            assert_eq!(read(written).unwrap().end().to_string(), "2027-03-01T08:00:00Z");
        }
    }

    #[test]
    fn an_ambiguous_date_is_refused() {
        assert!(read("'01/03/2027'").unwrap_err().message().contains("Write 2027-03-01"));
    }
}
