//! How a draft came to be, so that publishing a file undoes no edit that the file has not seen.
//!
//! Only digests are kept: a revision must not hold on to a text that its author has since removed.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tacit_base::digest;

use super::{CohortKind, Draft};

const FORMAT: u32 = 1;
const DIGEST_CHARS: usize = 12;
/// Opens the line by which a printed study says which revision it is.
const REVISION_PREFIX: &str = "# revision: ";
const COHORT: &str = "cohort.";
/// Ends the key of a text that lies beside the study's file.
const FILE_KEY_SUFFIX: &str = " (its file)";

/// A draft's values, under keys such as `consent` and `cohort.open.quota`.
type DraftValues = BTreeMap<String, Value>;

/// One edit of a draft.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DraftRevision {
    format: u32,
    /// Of the draft that it left.
    digest: String,
    /// Of the path of the file that it came from. `None` for an edit in the console or through the API.
    file: Option<String>,
    /// Any copy of the study's file is taken to have seen it.
    is_shared: bool,
    /// For each key that it changed, the digest of the value before.
    replaced: BTreeMap<String, String>,
}

/// What is known of the file that a draft was read from.
#[derive(Clone, Debug, Default)]
pub struct FileOrigin {
    path: String,
    /// The digest of the stored draft that it was printed from, if it says so.
    printed_from: Option<String>,
    is_shared: bool,
}

/// A stored value that a file would replace without having seen it. `None` stands for no value.
#[derive(Clone, Debug, PartialEq)]
pub struct Overwrite {
    pub key: String,
    pub stored: Option<Value>,
    pub in_file: Option<Value>,
}

impl DraftRevision {
    /// `None` if there is nothing to record. A file that changes nothing has still seen the draft.
    pub fn between(before: Option<&Draft>, after: &Draft, file: Option<&FileOrigin>) -> Option<Self> {
        let before = before.map(settings).unwrap_or_default();
        let after = settings(after);
        let replaced: BTreeMap<_, _> =
            differing(&before, &after).map(|key| (key.clone(), short(&before.get(key)))).collect();
        let is_shared = file.is_some_and(|origin| origin.is_shared);
        let file = file.map(|origin| origin.path.clone());
        (file.is_some() || !replaced.is_empty()).then(|| Self {
            format: FORMAT,
            digest: short(&after),
            file,
            is_shared,
            replaced,
        })
    }

    pub fn is_from_file(&self) -> bool {
        self.file.is_some()
    }
}

impl FileOrigin {
    /// `path` tells the file from others, and `text` is the file's.
    pub fn new(path: &str, text: &str) -> Self {
        let mark =
            text.lines().find_map(|line| line.strip_prefix(REVISION_PREFIX)?.split_whitespace().next());
        Self { path: short(&path), printed_from: mark.map(str::to_owned), is_shared: false }
    }

    /// For a file from which every copy descends, such as the one that Tacit writes for a new study.
    pub fn shared(self) -> Self {
        Self { is_shared: true, ..self }
    }

    /// The line that a printed copy of `draft` begins with.
    pub(super) fn mark(draft: &Draft) -> String {
        format!(
            "{REVISION_PREFIX}{} (keep this line: publishing tells by it what has changed since)\n",
            short(&settings(draft))
        )
    }

    /// The values of `stored` that `draft`, read from this file, would undo. `revisions` led to `stored`.
    pub fn overwrites(&self, draft: &Draft, stored: &Draft, revisions: &[DraftRevision]) -> Vec<Overwrite> {
        let is_own = |revision: &DraftRevision| revision.file.as_ref() == Some(&self.path);
        let printed = revisions.iter().rposition(|it| Some(&it.digest) == self.printed_from.as_ref());
        let last_seen = revisions.iter().rposition(is_own).max(printed);

        let (in_file, in_store) = (settings(draft), settings(stored));
        let is_overwritten = |key: &&String| {
            let value = short(&in_file.get(*key));
            // Printing a study renews no file beside it.
            let printed = printed.filter(|_| !key.ends_with(FILE_KEY_SUFFIX));
            let undoes = |(place, revision): (usize, &DraftRevision)| {
                let Some(before) = revision.replaced.get(*key) else { return false };
                let is_unseen = last_seen.map_or(!revision.is_shared, |seen| place > seen);
                let is_put_back = *before == value && Some(place) > printed && !is_own(revision);
                is_unseen || (is_put_back && !is_first_setting(place, revision))
            };
            revisions.iter().enumerate().any(undoes)
        };

        let mut overwrites: Vec<Overwrite> = Vec::new();
        for key in differing(&in_store, &in_file).filter(is_overwritten) {
            let overwrite = match cohort_of(key) {
                // Removing a cohort has a safeguard of its own.
                Some(name) if !has_cohort(draft, name) => continue,
                Some(name) if !has_cohort(stored, name) => Overwrite {
                    key: format!("{COHORT}{name}"),
                    stored: None,
                    in_file: Some(json!("a cohort")),
                },
                _ => Overwrite {
                    key: key.clone(),
                    stored: in_store.get(key).cloned(),
                    in_file: in_file.get(key).cloned(),
                },
            };
            overwrites.push(overwrite);
        }
        overwrites.dedup();
        overwrites
    }
}

/// The file that made the study replaced nothing, so leaving out one of its keys puts nothing back.
fn is_first_setting(place: usize, revision: &DraftRevision) -> bool {
    place == 0 && revision.file.is_some()
}

/// Simulated cohorts come and go with rehearsals, and are left out.
fn settings(Draft { definition, template, plan, rules, table, .. }: &Draft) -> DraftValues {
    let mut settings = DraftValues::new();
    for (key, value) in keys(json!(definition)).filter(|(key, _)| key != "cohort") {
        match value {
            Value::Object(_) => {
                settings.extend(keys(value).map(|(inner, it)| (format!("{key}.{inner}"), it)))
            }
            _ => settings.extend([(key, value)]),
        }
    }
    for cohort in definition.cohorts.iter().filter(|cohort| cohort.kind != CohortKind::Simulated) {
        settings.extend(keys(json!(cohort)).map(|(key, it)| (format!("{COHORT}{}.{key}", cohort.name), it)));
    }
    for (key, text) in [("form", template), ("analysis", plan), ("rules", rules), ("table", table)] {
        settings.insert(format!("{key}{FILE_KEY_SUFFIX}"), json!(text.as_ref().map(short)));
    }
    settings.retain(|_, value| !value.is_null());
    settings
}

fn keys(object: Value) -> impl Iterator<Item = (String, Value)> {
    if let Value::Object(keys) = object { keys } else { Default::default() }.into_iter()
}

fn differing<'a>(first: &'a DraftValues, second: &'a DraftValues) -> impl Iterator<Item = &'a String> {
    let keys: BTreeSet<&String> = first.keys().chain(second.keys()).collect();
    keys.into_iter().filter(|&key| first.get(key) != second.get(key))
}

fn cohort_of(key: &str) -> Option<&str> {
    Some(key.strip_prefix(COHORT)?.rsplit_once('.')?.0)
}

fn has_cohort(draft: &Draft, name: &str) -> bool {
    draft.definition.cohorts.iter().any(|cohort| cohort.name == name)
}

fn short(value: &impl Serialize) -> String {
    digest::sha256_hex(&json!(value).to_string())[..DIGEST_CHARS].to_owned()
}

impl Overwrite {
    /// Whether the values are digests, which tell a reader nothing.
    pub fn is_of_other_file(&self) -> bool {
        self.key.ends_with(FILE_KEY_SUFFIX)
    }
}
