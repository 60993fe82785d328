//! Tells new responses from those that are stored, and a person's second response from their first.

use std::collections::{HashMap, HashSet};

use tacit_files::survey::{ResponseState, SurveyTool, could_be_one_moment};
use tacit_store::fieldwork::imports::{ImportedResponse, ResponseFingerprint};

use super::entries::ParsedResponse;

/// So many rows in a row are not like stored ones by chance.
const MIN_REPEATED_ROWS: usize = 3;

#[derive(Clone, Copy, Debug)]
pub enum ResponseStatus<'a> {
    New,
    Known,
    /// Higher up in the file.
    Copy,
    /// Stored when it was unfinished.
    Completed(&'a ImportedResponse),
    /// Stored before it was rejected.
    RejectedSince(&'a ImportedResponse),
    /// Stored, or higher up in the file, with other answers.
    Changed,
    /// Its person has taken part already.
    Repeat,
}

/// Where the responses are going.
pub struct Destination<'a> {
    pub tool: SurveyTool,
    pub form: &'a str,
    pub cohort: &'a str,
}

/// `people` are those who have a sitting in the study.
pub fn classify_responses<'a>(
    entries: &[ParsedResponse],
    stored: &'a [ImportedResponse],
    to: &Destination,
    mut people: HashSet<String>,
) -> Vec<ResponseStatus<'a>> {
    let mut statuses = copies(entries);
    let mut shelf = StoredResponses::new(stored, to);
    let mut found: Vec<Option<&ImportedResponse>> = vec![None; entries.len()];
    // Exact likenesses go first, so that a looser one cannot take their place. So does the cohort's own.
    for likeness in [DuplicateMatch::Whole, DuplicateMatch::Answers, DuplicateMatch::Identity] {
        for is_own in [true, false] {
            for row in (0..entries.len()).filter(|&row| matches!(statuses[row], ResponseStatus::New)) {
                found[row] = found[row].or_else(|| shelf.take(&entries[row], likeness, is_own));
            }
        }
    }

    forget_coincidences(entries, &mut found, stored, to);
    for ((entry, status), known) in entries.iter().zip(&mut statuses).zip(found) {
        let Some(known) = known else { continue };
        *status = compared(entry, known);
        // Their id may have been erased or purged, and their other responses are still repeats.
        people.extend(entry.recruit.as_ref().map(|recruit| recruit.person.clone()));
    }

    // Of one person's responses, the first that can count is kept.
    let mut order: Vec<usize> =
        (0..entries.len()).filter(|&index| matches!(statuses[index], ResponseStatus::New)).collect();
    order.sort_by_key(|&index| {
        (!entries[index].finished, entries[index].response.state == ResponseState::Rejected)
    });
    for index in order {
        if entries[index].recruit.as_ref().is_some_and(|recruit| !people.insert(recruit.person.clone())) {
            statuses[index] = ResponseStatus::Repeat;
        }
    }
    statuses
}

/// In a class of a hundred, some will have the answers of someone in another class, at the same time or some hours
/// apart. So a likeness in another cohort or time zone counts only if the file as a whole repeats what is stored.
fn forget_coincidences(
    entries: &[ParsedResponse],
    found: &mut [Option<&ImportedResponse>],
    stored: &[ImportedResponse],
    to: &Destination,
) {
    for cohort in stored.iter().map(|known| &known.cohort).collect::<HashSet<_>>() {
        let pairs = found.iter().enumerate().filter_map(|(row, known)| Some((row, (*known)?)));
        let pairs: Vec<(usize, &ImportedResponse)> =
            pairs.filter(|(_, known)| known.cohort == *cohort).collect();
        let Some(((first, _), (last, _))) = pairs.first().zip(pairs.last()) else { continue };

        let in_cohort = stored.iter().filter(|known| known.cohort == *cohort).count();
        let is_nearly_all_of = |count: usize| 10 * pairs.len() >= 9 * count;
        let is_long = pairs.len() >= MIN_REPEATED_ROWS;
        if is_long && (is_nearly_all_of(in_cohort) || is_nearly_all_of(last - first + 1)) {
            continue;
        }
        for &(row, known) in &pairs {
            let entry = &entries[row];
            let is_own = *cohort == to.cohort;
            let stamps = entry.trace.stamp.as_ref().zip(known.trace.stamp.as_ref());
            let is_same_time = stamps.is_none_or(|(one, other)| minute(one) == minute(other));
            let is_credible = match pairs.len() == in_cohort {
                true => is_own || is_same_time,
                false => is_own && is_same_time,
            };
            if !is_credible && !share_an_id(entry, known) {
                found[row] = None;
            }
        }
    }
}

fn share_an_id(entry: &ParsedResponse, known: &ImportedResponse) -> bool {
    let person = entry.recruit.as_ref().map(|recruit| &recruit.person);
    (entry.trace.response_id.is_some() && entry.trace.response_id == known.trace.response_id)
        || (person.is_some() && person == known.person.as_ref())
}

/// Marks rows that stand in the file twice, as when two exports were joined.
///
/// Two people may well give the same answers in one second. A tool writes its rows in the order of time, so
/// theirs stand together, and a row without an id is a copy only if its second has come and gone before.
fn copies<'a>(entries: &[ParsedResponse]) -> Vec<ResponseStatus<'a>> {
    let mut by_id = HashMap::new();
    let mut most_together = HashMap::new();
    let mut statuses = Vec::new();
    for one_second in entries.chunk_by(|one, next| one.trace.stamp == next.trace.stamp) {
        let mut together: HashMap<_, usize> = HashMap::new();
        for entry in one_second {
            let ResponseFingerprint { response_id, fingerprint, stamp } = &entry.trace;
            let status = match (response_id, stamp.as_ref().filter(|stamp| has_seconds(stamp))) {
                (Some(id), _) => match by_id.get(id) {
                    None => {
                        by_id.insert(id, fingerprint);
                        ResponseStatus::New
                    }
                    Some(&first) if first == fingerprint => ResponseStatus::Copy,
                    Some(_) => ResponseStatus::Changed,
                },
                (None, Some(stamp)) => {
                    let row = (stamp, &entry.response.cells);
                    let count = together.entry(row).or_default();
                    let most = most_together.entry(row).or_insert(0);
                    *count += 1;
                    let is_copy = *count <= *most;
                    *most = (*count).max(*most);
                    if is_copy { ResponseStatus::Copy } else { ResponseStatus::New }
                }
                (None, None) => ResponseStatus::New,
            };
            statuses.push(status);
        }
    }
    statuses
}

fn compared<'a>(entry: &ParsedResponse, known: &'a ImportedResponse) -> ResponseStatus<'a> {
    if known.withdrawn {
        ResponseStatus::Known
    } else if entry.finished && !known.finished {
        ResponseStatus::Completed(known)
    } else if entry.response.state == ResponseState::Rejected && !known.reviewed {
        ResponseStatus::RejectedSince(known)
    } else if entry.trace.fingerprint == known.trace.fingerprint {
        ResponseStatus::Known
    } else {
        ResponseStatus::Changed
    }
}

#[derive(Clone, Copy)]
enum DuplicateMatch {
    Whole,
    /// The same answers, and no id or time that says it is another response.
    Answers,
    /// The same id or, failing one, the same time.
    Identity,
}

/// The stored responses. Each can be taken for one row only.
struct StoredResponses<'a, 'd> {
    stored: &'a [ImportedResponse],
    to: &'d Destination<'d>,
    /// By fingerprint, and by [`identity`].
    index: HashMap<&'a str, Vec<usize>>,
    taken: HashSet<usize>,
}

impl<'a, 'd> StoredResponses<'a, 'd> {
    fn new(stored: &'a [ImportedResponse], to: &'d Destination<'d>) -> Self {
        let mut index: HashMap<&str, Vec<usize>> = HashMap::new();
        for (place, ImportedResponse { trace, .. }) in stored.iter().enumerate().rev() {
            for key in identity(trace).into_iter().chain([trace.fingerprint.as_str()]) {
                index.entry(key).or_default().push(place);
            }
        }
        Self { stored, to, index, taken: HashSet::new() }
    }

    /// From the cohort that the file is going to if `is_own`, and otherwise from another.
    fn take(
        &mut self,
        entry: &ParsedResponse,
        likeness: DuplicateMatch,
        is_own: bool,
    ) -> Option<&'a ImportedResponse> {
        let trace = &entry.trace;
        let key = match likeness {
            DuplicateMatch::Whole | DuplicateMatch::Answers => &trace.fingerprint,
            DuplicateMatch::Identity => identity(trace)?,
        };
        // Rows mostly come in the order in which they were stored, so this keeps the search short.
        while self.index.get_mut(key)?.pop_if(|place| self.taken.contains(place)).is_some() {}
        let mut places = self.index.get(key)?.iter().rev();
        let &place = places.find(|&place| {
            let known = &self.stored[*place];
            !self.taken.contains(place)
                && (known.cohort == self.to.cohort) == is_own
                && self.is_like(trace, known, likeness)
                && !are_two_people(entry, known)
        })?;
        self.taken.insert(place);
        Some(&self.stored[place])
    }

    fn is_like(
        &self,
        trace: &ResponseFingerprint,
        known: &ImportedResponse,
        likeness: DuplicateMatch,
    ) -> bool {
        let ids = trace.response_id.as_ref().zip(known.trace.response_id.as_ref());
        let stamps = trace.stamp.as_ref().zip(known.trace.stamp.as_ref());
        match likeness {
            DuplicateMatch::Whole => *trace == known.trace,
            DuplicateMatch::Answers => {
                ids.is_none_or(|(one, other)| one == other)
                    && stamps.is_none_or(|(one, other)| could_be_one_moment(one, other))
            }
            DuplicateMatch::Identity if ids.is_some() && self.to.tool.has_unique_ids() => true,
            DuplicateMatch::Identity => {
                let is_same_time = stamps.is_some_and(|(one, other)| {
                    minute(one) == minute(other) && (one == other || !has_seconds(one) || !has_seconds(other))
                });
                known.form == self.to.form
                    && (is_same_time || (ids.is_some() && known.cohort == self.to.cohort))
            }
        }
    }
}

/// An email and a worker id may be one person's, and a tool's own id says more than either.
fn are_two_people(entry: &ParsedResponse, known: &ImportedResponse) -> bool {
    let people = entry.recruit.as_ref().map(|recruit| &recruit.person).zip(known.person.as_ref());
    entry.trace.response_id.is_none()
        && people.is_some_and(|(one, other)| one != other && one.contains('@') == other.contains('@'))
}

fn identity(trace: &ResponseFingerprint) -> Option<&str> {
    trace.response_id.as_deref().or(trace.stamp.as_deref().map(minute))
}

fn minute(stamp: &str) -> &str {
    stamp.rsplit_once(':').map_or(stamp, |(minute, _)| minute)
}

/// Spreadsheets often drop them.
fn has_seconds(stamp: &str) -> bool {
    !stamp.ends_with(":00")
}
