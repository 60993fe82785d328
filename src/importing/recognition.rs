//! Tells new responses from those that are stored, and a person's second response from their first.

use std::collections::{HashMap, HashSet};

use super::entries::Entry;
use crate::store::imports::{Imported, Trace};
use crate::survey::{State, Tool, could_be_one_moment};

#[derive(Clone, Copy, Debug)]
pub enum Fate<'a> {
    New,
    /// Stored, or higher up in the file.
    Known,
    /// Stored when it was unfinished.
    Completed(&'a Imported),
    /// Stored before it was rejected.
    RejectedSince(&'a Imported),
    /// Stored, or higher up in the file, with other answers.
    Changed,
    /// Its person has taken part already.
    Repeat,
}

/// Where the responses are going.
pub struct Destination<'a> {
    pub tool: Tool,
    pub form: &'a str,
    pub cohort: &'a str,
}

/// `people` are those who have a sitting in the study.
pub fn fates<'a>(
    entries: &[Entry],
    stored: &'a [Imported],
    to: &Destination,
    mut people: HashSet<String>,
) -> Vec<Fate<'a>> {
    let mut fates = copies(entries);
    let mut shelf = Shelf::new(stored, to);
    // Exact likenesses go first, so that a looser one cannot take their place.
    for likeness in [Likeness::Whole, Likeness::Answers, Likeness::Identity] {
        for (entry, fate) in entries.iter().zip(&mut fates).filter(|(_, fate)| matches!(fate, Fate::New)) {
            if let Some(known) = shelf.take(&entry.trace, likeness) {
                *fate = compared(entry, known);
            }
        }
    }
    // Of one person's responses, the first that can count is kept.
    let mut order: Vec<usize> =
        (0..entries.len()).filter(|&index| matches!(fates[index], Fate::New)).collect();
    order.sort_by_key(|&index| (!entries[index].finished, entries[index].response.state == State::Rejected));
    for index in order {
        if entries[index].recruit.as_ref().is_some_and(|recruit| !people.insert(recruit.person.clone())) {
            fates[index] = Fate::Repeat;
        }
    }
    fates
}

/// Marks rows that stand in the file twice, as when two exports were joined.
fn copies<'a>(entries: &[Entry]) -> Vec<Fate<'a>> {
    let mut seen = HashMap::new();
    let fate = |entry: &Entry| {
        let Trace { response_id, fingerprint, stamp } = &entry.trace;
        let person = entry.recruit.as_ref().map_or("", |recruit| &recruit.person);
        // Two people may well give the same answers in one minute.
        let to_the_second = stamp.as_ref().filter(|stamp| has_seconds(stamp));
        let Some(key) =
            response_id.clone().or(to_the_second.map(|stamp| format!("{stamp} {fingerprint} {person}")))
        else {
            return Fate::New;
        };
        match seen.get(&key) {
            None => {
                seen.insert(key, fingerprint.clone());
                Fate::New
            }
            Some(first) if first == fingerprint => Fate::Known,
            Some(_) => Fate::Changed,
        }
    };
    entries.iter().map(fate).collect()
}

fn compared<'a>(entry: &Entry, known: &'a Imported) -> Fate<'a> {
    if known.withdrawn {
        Fate::Known
    } else if entry.finished && !known.finished {
        Fate::Completed(known)
    } else if entry.response.state == State::Rejected && !known.reviewed {
        Fate::RejectedSince(known)
    } else if entry.trace.fingerprint == known.trace.fingerprint {
        Fate::Known
    } else {
        Fate::Changed
    }
}

#[derive(Clone, Copy)]
enum Likeness {
    Whole,
    /// The same answers, and no id or time that says it is another response.
    Answers,
    /// The same id or, failing one, the same time.
    Identity,
}

/// The stored responses. Each can be taken for one row only.
struct Shelf<'a, 'd> {
    stored: &'a [Imported],
    to: &'d Destination<'d>,
    /// By fingerprint, and by [`identity`].
    index: HashMap<&'a str, Vec<usize>>,
    taken: HashSet<usize>,
}

impl<'a, 'd> Shelf<'a, 'd> {
    fn new(stored: &'a [Imported], to: &'d Destination<'d>) -> Self {
        let mut index: HashMap<&str, Vec<usize>> = HashMap::new();
        for (place, Imported { trace, .. }) in stored.iter().enumerate().rev() {
            for key in identity(trace).into_iter().chain([trace.fingerprint.as_str()]) {
                index.entry(key).or_default().push(place);
            }
        }
        Self { stored, to, index, taken: HashSet::new() }
    }

    fn take(&mut self, trace: &Trace, likeness: Likeness) -> Option<&'a Imported> {
        let key = match likeness {
            Likeness::Whole | Likeness::Answers => &trace.fingerprint,
            Likeness::Identity => identity(trace)?,
        };
        // Rows mostly come in the order in which they were stored, so this keeps the search short.
        while self.index.get_mut(key)?.pop_if(|place| self.taken.contains(place)).is_some() {}
        let mut places = self.index.get(key)?.iter().rev();
        let &place = places.find(|&place| {
            !self.taken.contains(place) && self.is_like(trace, &self.stored[*place], likeness)
        })?;
        self.taken.insert(place);
        Some(&self.stored[place])
    }

    fn is_like(&self, trace: &Trace, known: &Imported, likeness: Likeness) -> bool {
        let ids = trace.response_id.as_ref().zip(known.trace.response_id.as_ref());
        let stamps = trace.stamp.as_ref().zip(known.trace.stamp.as_ref());
        match likeness {
            Likeness::Whole => *trace == known.trace,
            Likeness::Answers => {
                ids.is_none_or(|(one, other)| one == other)
                    && stamps.is_none_or(|(one, other)| could_be_one_moment(one, other))
            }
            Likeness::Identity if ids.is_some() && self.to.tool.has_unique_ids() => true,
            Likeness::Identity => {
                let is_same_time = stamps.is_some_and(|(one, other)| {
                    minute(one) == minute(other) && (one == other || !has_seconds(one) || !has_seconds(other))
                });
                known.form == self.to.form
                    && (is_same_time || (ids.is_some() && known.cohort == self.to.cohort))
            }
        }
    }
}

fn identity(trace: &Trace) -> Option<&str> {
    trace.response_id.as_deref().or(trace.stamp.as_deref().map(minute))
}

fn minute(stamp: &str) -> &str {
    stamp.rsplit_once(':').map_or(stamp, |(minute, _)| minute)
}

/// Spreadsheets often drop them.
fn has_seconds(stamp: &str) -> bool {
    !stamp.ends_with(":00")
}
