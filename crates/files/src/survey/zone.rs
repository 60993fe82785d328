//! The time zone that stands after a time.

use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::{Offset, TimeZone};

use super::tokens::{numbers, words};

/// Minutes east of UTC. Names that several countries use for different times, such as IST and BST, are not
/// here. The survey tools write AST, CST, CDT and PST for North America alone.
const ABBREVIATIONS: [(i32, &[&str]); 23] = [
    (-600, &["hst"]),
    (-540, &["akst"]),
    (-480, &["pst", "akdt"]),
    (-420, &["pdt", "mst"]),
    (-360, &["mdt", "cst"]),
    (-300, &["cdt", "est"]),
    (-240, &["edt", "ast"]),
    (-180, &["adt", "art", "brt"]),
    (-150, &["ndt"]),
    (0, &["z", "ut", "utc", "gmt", "wet", "wez"]),
    (60, &["cet", "mez", "west", "wesz", "wat"]),
    (120, &["cest", "mesz", "eet", "oez", "cat", "sast"]),
    (180, &["eest", "oesz", "msk", "eat"]),
    (300, &["pkt"]),
    (420, &["ict", "wib"]),
    (480, &["awst", "hkt", "sgt", "wita"]),
    (540, &["jst", "kst", "wit"]),
    (570, &["acst"]),
    (600, &["aest"]),
    (630, &["acdt"]),
    (660, &["aedt"]),
    (720, &["nzst"]),
    (780, &["nzdt"]),
];

#[derive(Clone, Debug, PartialEq)]
pub enum Zone {
    Unstated,
    Known(TimeZone),
    /// As it was written.
    Unknown(String),
}

/// A name such as `Europe/Athens`, or an offset such as `+02:00`.
pub fn parse_time_zone(text: &str) -> Result<TimeZone, &'static str> {
    let remedy = "write a name such as Europe/Athens, or an offset such as +02:00";
    DateTimeParser::new().parse_time_zone(text).map_err(|_| remedy)
}

impl Zone {
    pub fn named(name: &str) -> Self {
        TimeZone::get(name).map_or_else(|_| Self::Unknown(name.to_owned()), Self::Known)
    }

    /// `GMT+5:30`, `-0700`, `Z`, `EET` or `Europe/Athens`. `is_clock_word` tells the words that are no zone.
    pub fn in_text(text: &str, is_clock_word: impl Fn(&str) -> bool) -> Self {
        let text = text.replace(['−', '–'], "-");
        let unknown = || Self::Unknown(text.trim().to_owned());
        let fixed = |minutes: i32| Offset::from_seconds(minutes * 60).ok().map(TimeZone::fixed);

        if let Some(name) = text.split([' ', '[', ']', '(', ')']).find(|part| part.contains('/')) {
            return Self::named(name);
        }
        if let Some(sign) = text.find(['+', '-']) {
            return offset_minutes(&text[sign..]).and_then(fixed).map_or_else(unknown, Self::Known);
        }

        let names: Vec<&str> = words(&text).filter(|word| !is_clock_word(&word.to_lowercase())).collect();
        // Among other words, only capitals make an abbreviation: "West Africa Time" is not WEST.
        let mut abbreviations = names.iter().filter(|name| names.len() == 1 || **name == name.to_uppercase());
        match abbreviations.find_map(|name| abbreviation_minutes(name)).and_then(fixed) {
            Some(zone) => Self::Known(zone),
            None if names.is_empty() => Self::Unstated,
            None => Self::Unknown(names.join(" ")),
        }
    }
}

pub(super) fn is_abbreviation(word: &str) -> bool {
    abbreviation_minutes(word).is_some()
}

fn abbreviation_minutes(name: &str) -> Option<i32> {
    let name = name.to_lowercase();
    ABBREVIATIONS.iter().find(|(_, names)| names.contains(&name.as_str())).map(|&(minutes, _)| minutes)
}

/// `text` starts with the sign.
fn offset_minutes(text: &str) -> Option<i32> {
    let minutes = match *numbers(text.split(' ').next()?).as_slice() {
        [hours @ 0..24] => hours * 60,
        [joined @ 0..2400] => joined / 100 * 60 + joined % 100,
        [hours @ 0..24, minutes @ 0..60] => hours * 60 + minutes,
        _ => return None,
    };
    Some(if text.starts_with('-') { -minutes } else { minutes })
}
