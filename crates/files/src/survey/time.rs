//! Dates and times as survey tools and spreadsheets write them.

use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, civil};

use super::tokens::{numbers, words};
use super::zone;
use super::zone::Zone;

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const BEFORE_NOON: [&str; 12] = ["am", "a", "vorm", "fm", "ap", "öö", "sa", "π", "ص", "午前", "上午", "오전"];
/// Greek has "μ" in both, so it is a mark of the afternoon only without "π".
const AFTER_NOON: [&str; 12] = ["pm", "p", "nachm", "em", "ip", "ös", "ch", "μ", "م", "午後", "下午", "오후"];
/// The end of "p.m.", and words for "o'clock".
const AFTER_CLOCK: [&str; 5] = ["m", "h", "hrs", "uhr", "uur"];
/// Between two time zones. A whole day is far more likely another date.
const WIDEST_OFFSET: SignedDuration = SignedDuration::from_hours(23);

#[derive(Clone, Debug, PartialEq)]
pub struct Time {
    /// `None` if the file does not show whether the day or the month comes first, or which half of the day it is.
    pub at: Option<Timestamp>,
    /// The zone as it was written, if it is not understood and none was given in its place.
    pub(super) unknown_zone: Option<String>,
    raw: RawTime,
}

#[derive(Clone, Debug, PartialEq)]
struct RawTime {
    year: i16,
    /// The month and the day or, unless `is_ordered`, the day and the month.
    parts: [i8; 2],
    is_ordered: bool,
    clock: civil::Time,
    /// An unknown word follows the clock, and may mean the afternoon.
    is_clock_unsure: bool,
    zone: Zone,
}

/// The cells of one file, which share an order of day and month. A time is in its own zone, or else in
/// `of_file`. Where neither is stated or understood it is in `given`, and with no zone anywhere in UTC.
pub(super) fn read<'a>(
    cells: impl Iterator<Item = &'a str>,
    of_file: &Zone,
    given: Option<&TimeZone>,
) -> Vec<Option<Time>> {
    let all: Vec<Option<RawTime>> = cells.map(RawTime::parse).collect();
    let is_day = |part: usize| all.iter().flatten().any(|one| !one.is_ordered && one.parts[part] > 12);
    let day_first = (is_day(0) != is_day(1)).then(|| is_day(0));

    let time = |raw: RawTime| {
        let is_plain = raw.is_ordered || raw.parts[0] == raw.parts[1];
        let order = if is_plain { Some(false) } else { day_first };
        let local = if raw.is_clock_unsure { None } else { order.and_then(|order| raw.local(order)) };

        let stated = if raw.zone == Zone::Unstated { of_file } else { &raw.zone };
        let (zone, unknown_zone) = match (stated, given) {
            (Zone::Known(zone), _) | (_, Some(zone)) => (Some(zone.clone()), None),
            (Zone::Unstated, None) => (Some(TimeZone::UTC), None),
            (Zone::Unknown(name), None) => (None, Some(name.clone())),
        };
        let at = local.zip(zone).and_then(|(local, zone)| zone.to_timestamp(local).ok());
        Time { at, unknown_zone, raw }
    };
    all.into_iter().map(|raw| raw.map(time)).collect()
}

/// As [`read`], for a file that states no zone. `None` for a cell that is no time, or could be two.
pub fn read_in_utc<'a>(cells: impl Iterator<Item = &'a str>) -> Vec<Option<Timestamp>> {
    read(cells, &Zone::Unstated, None).into_iter().map(|time| time?.at).collect()
}

/// Whether two of [`Time::stamp`] agree as far as another time zone, or a format without seconds, allows.
pub fn could_be_one_moment(one: &str, other: &str) -> bool {
    let agree = |one: DateTime, other: DateTime| {
        // A spreadsheet may round the second that the tool cut off.
        let seconds_agree =
            one.second() == 0 || other.second() == 0 || one.second().abs_diff(other.second()) <= 1;
        seconds_agree
            && one.minute() % 15 == other.minute() % 15
            && one.duration_since(other).abs() <= WIDEST_OFFSET
    };
    one == other || readings(one).any(|one| readings(other).any(|other| agree(one, other)))
}

/// What a stamp stands for, with the month first and with the day first.
fn readings(stamp: &str) -> impl Iterator<Item = DateTime> {
    ["%Y %m %d %T", "%Y %d %m %T"].into_iter().filter_map(move |order| DateTime::strptime(order, stamp).ok())
}

impl Time {
    pub(super) fn is_in(cell: &str) -> bool {
        RawTime::parse(cell).is_some()
    }

    /// The same whether the day or the month is written first.
    pub fn stamp(&self) -> String {
        let RawTime { year, parts: [one, other], clock, .. } = self.raw;
        format!("{year} {} {} {clock:.0}", one.min(other), one.max(other))
    }

    pub(super) fn seconds_since(&self, start: &Self) -> Option<u32> {
        let duration = match (start.at, self.at) {
            (Some(start), Some(end)) => end.duration_since(start),
            _ if start.raw.parts == self.raw.parts => self.raw.clock.duration_since(start.raw.clock),
            _ => return None,
        };
        duration.as_secs().try_into().ok()
    }
}

impl RawTime {
    fn parse(cell: &str) -> Option<Self> {
        if cell.len() > 64 {
            return None;
        }
        let as_written = cell;
        let cell = cell.to_ascii_lowercase();
        let Some((before, after)) = cell.split_once(':') else { return Self::of_serial(&cell) };

        let date = before.trim_end_matches(|c: char| c.is_ascii_digit());
        let rest = after.trim_start_matches(|c: char| c.is_ascii_digit() || c == ':' || c == '.');
        let clock = clock(&cell[date.len()..cell.len() - rest.len()], date, rest)?;

        let month = words(date).find_map(|word| MONTHS.iter().position(|month| word.starts_with(month)));
        let (year, parts, is_ordered) = match (month, numbers(date).as_slice()) {
            (Some(month), &[day]) => (*numbers(rest).last()?, [month as i32 + 1, day], true),
            (Some(month), &[day, year]) => (year, [month as i32 + 1, day], true),
            (None, &[year @ 1000..=9999, month, day]) => (year, [month, day], true),
            (None, &[day, month, year]) if date.contains('.') => (year, [month, day], true),
            (None, &[one, other, year]) => (year, [one, other], false),
            _ => return None,
        };
        let year = if year < 100 { year + 2000 } else { year };
        let year = year.try_into().ok()?;
        let parts = [parts[0].try_into().ok()?, parts[1].try_into().ok()?];

        let is_clock_word =
            |word: &str| [&BEFORE_NOON[..], &AFTER_NOON, &AFTER_CLOCK].concat().contains(&word);
        let after_clock = &as_written[cell.len() - rest.len()..];
        let zone = Zone::in_text(after_clock, is_clock_word);
        let is_unknown = |word: &str| !is_clock_word(&word.to_lowercase()) && !zone::is_abbreviation(word);
        let is_clock_unsure = (1..=12).contains(&clock.hour())
            && after_clock.split_whitespace().count() > 1
            && after_clock.split_whitespace().next().is_some_and(|first| words(first).any(is_unknown))
            && words(after_clock).last().is_some_and(zone::is_abbreviation);

        Some(Self { year, parts, is_ordered, clock, is_clock_unsure, zone })
    }

    /// A spreadsheet's count of days, from a cell that has lost its format.
    fn of_serial(cell: &str) -> Option<Self> {
        let days: f64 =
            cell.replace(',', ".").parse().ok().filter(|days| (36_526.0..73_051.0).contains(days))?;
        let since = SignedDuration::from_secs((days * 86_400.0).round() as i64);
        let local = civil::date(1899, 12, 30).at(0, 0, 0, 0).checked_add(since).ok()?;
        let parts = [local.month(), local.day()];
        Some(Self {
            year: local.year(),
            parts,
            is_ordered: true,
            clock: local.time(),
            is_clock_unsure: false,
            zone: Zone::Unstated,
        })
    }

    fn local(&self, day_first: bool) -> Option<DateTime> {
        let [month, day] = if day_first { [self.parts[1], self.parts[0]] } else { self.parts };
        Some(Date::new(self.year, month, day).ok()?.to_datetime(self.clock))
    }
}

fn clock(digits: &str, before: &str, after: &str) -> Option<civil::Time> {
    let mut parts = digits.split([':', '.']).map(|part| part.parse::<i8>().ok());
    let hour = parts.next()??;
    let minute = parts.next()??;
    let second = parts.next().flatten().unwrap_or(0);

    // Only East Asian marks stand before the clock. There, "Sa" is a weekday.
    let beside = || words(before).filter(|word| !word.is_ascii()).chain(words(after));
    let says = |marks: &[&str]| beside().any(|word| marks.contains(&word.to_lowercase().as_str()));
    let hour = match (says(&BEFORE_NOON), says(&AFTER_NOON)) {
        _ if hour > 12 => hour,
        (_, true) if !says(&["π"]) => hour % 12 + 12,
        (true, _) => hour % 12,
        _ => hour,
    };
    civil::Time::new(hour, minute, second, 0).ok()
}
