//! Dates and times as survey tools and spreadsheets write them.

use jiff::civil::{self, Date, DateTime};
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const ZONES: [(&str, i32); 10] = [
    ("pst", -8),
    ("pdt", -7),
    ("mst", -7),
    ("mdt", -6),
    ("cst", -6),
    ("cdt", -5),
    ("est", -5),
    ("edt", -4),
    ("cet", 1),
    ("cest", 2),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Time {
    /// `None` if the file does not show whether the day or the month comes first.
    pub at: Option<Timestamp>,
    written: Written,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Written {
    year: i16,
    /// The month and the day or, unless `is_ordered`, the day and the month.
    parts: [i8; 2],
    is_ordered: bool,
    clock: civil::Time,
    offset: Option<Offset>,
}

/// The cells of one file, which share an order of day and month. Times with no zone are in `zone`, or UTC.
pub(super) fn read<'a>(cells: impl Iterator<Item = &'a str>, zone: Option<TimeZone>) -> Vec<Option<Time>> {
    let all: Vec<Option<Written>> = cells.map(Written::parse).collect();
    let is_day = |part: usize| all.iter().flatten().any(|one| !one.is_ordered && one.parts[part] > 12);
    let day_first = (is_day(0) != is_day(1)).then(|| is_day(0));
    let zone = zone.unwrap_or(TimeZone::UTC);
    let time = |written: Written| {
        let is_plain = written.is_ordered || written.parts[0] == written.parts[1];
        let local = if is_plain { Some(false) } else { day_first }.and_then(|order| written.local(order));
        let zone = written.offset.map_or_else(|| zone.clone(), TimeZone::fixed);
        Time { at: local.and_then(|local| zone.to_timestamp(local).ok()), written }
    };
    all.iter().map(|written| written.map(time)).collect()
}

/// Whether two of [`Time::stamp`] agree as far as another time zone, or a format without seconds, allows.
pub fn could_be_one_moment(one: &str, other: &str) -> bool {
    let minute = |stamp: &str| Some(stamp.split(':').nth(1)?.parse::<u8>().ok()? % 15);
    minute(one) == minute(other)
}

impl Time {
    pub(super) fn is_in(cell: &str) -> bool {
        Written::parse(cell).is_some()
    }

    /// The same whether the day or the month is written first.
    pub fn stamp(&self) -> String {
        let Written { year, parts: [one, other], clock, .. } = self.written;
        format!("{year} {} {} {clock:.0}", one.min(other), one.max(other))
    }

    pub(super) fn seconds_since(&self, start: &Self) -> Option<u32> {
        let duration = match (start.at, self.at) {
            (Some(start), Some(end)) => end.duration_since(start),
            _ if start.written.parts == self.written.parts => {
                self.written.clock.duration_since(start.written.clock)
            }
            _ => return None,
        };
        duration.as_secs().try_into().ok()
    }
}

impl Written {
    fn parse(cell: &str) -> Option<Self> {
        if cell.len() > 64 {
            return None;
        }
        let cell = cell.to_lowercase();
        let Some((before, after)) = cell.split_once(':') else { return Self::of_serial(&cell) };
        let date = before.trim_end_matches(|c: char| c.is_ascii_digit());
        let rest = after.trim_start_matches(|c: char| c.is_ascii_digit() || c == ':' || c == '.');
        let clock = clock(&cell[date.len()..cell.len() - rest.len()], &cell)?;
        let month = words(date).find_map(|word| MONTHS.iter().position(|month| word.starts_with(month)));
        let (year, parts, is_ordered) = match (month, numbers(date).as_slice()) {
            (Some(month), &[day]) => (*numbers(rest).last()?, [month as i32 + 1, day], true),
            (Some(month), &[day, year]) => (year, [month as i32 + 1, day], true),
            (None, &[year @ 1000..=9999, month, day]) => (year, [month, day], true),
            (None, &[day, month, year]) if date.contains('.') => (year, [month, day], true),
            (None, &[one, other, year]) => (year, [one, other], false),
            _ => return None,
        };
        let year = if year < 100 { year + 2000 } else { year }.try_into().ok()?;
        let parts = [parts[0].try_into().ok()?, parts[1].try_into().ok()?];
        Some(Self { year, parts, is_ordered, clock, offset: offset(rest) })
    }

    /// A spreadsheet's count of days, from a cell that has lost its format.
    fn of_serial(cell: &str) -> Option<Self> {
        let days: f64 =
            cell.replace(',', ".").parse().ok().filter(|days| (36_526.0..73_051.0).contains(days))?;
        let since = SignedDuration::from_secs((days * 86_400.0).round() as i64);
        let local = civil::date(1899, 12, 30).at(0, 0, 0, 0).checked_add(since).ok()?;
        let parts = [local.month(), local.day()];
        Some(Self { year: local.year(), parts, is_ordered: true, clock: local.time(), offset: None })
    }

    fn local(self, day_first: bool) -> Option<DateTime> {
        let [month, day] = if day_first { [self.parts[1], self.parts[0]] } else { self.parts };
        Some(Date::new(self.year, month, day).ok()?.to_datetime(self.clock))
    }
}

fn clock(digits: &str, cell: &str) -> Option<civil::Time> {
    let mut parts = digits.split([':', '.']).map(|part| part.parse::<i8>().ok());
    let (hour, minute, second) = (parts.next()??, parts.next()??, parts.next().flatten().unwrap_or(0));
    let hour = match words(cell).find(|word| ["am", "pm", "a", "p"].contains(word)) {
        Some("am" | "a") => hour % 12,
        Some(_) => hour % 12 + 12,
        None => hour,
    };
    civil::Time::new(hour, minute, second, 0).ok()
}

/// `GMT+5:30`, `-0700`, `Z` or `PDT`.
fn offset(text: &str) -> Option<Offset> {
    let minutes = match text.find(['+', '-']) {
        Some(sign) => {
            let minutes = match *numbers(text[sign..].split(' ').next()?).as_slice() {
                [hours @ 0..24] => hours * 60,
                [joined @ 0..2400] => joined / 100 * 60 + joined % 100,
                [hours @ 0..24, minutes @ 0..60] => hours * 60 + minutes,
                _ => return None,
            };
            if text[sign..].starts_with('-') { -minutes } else { minutes }
        }
        None if words(text).any(|word| ["z", "utc", "gmt"].contains(&word)) => 0,
        None => 60 * ZONES.iter().find(|(name, _)| words(text).any(|word| word == *name))?.1,
    };
    Offset::from_seconds(minutes * 60).ok()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty())
}

fn numbers(text: &str) -> Vec<i32> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}
