//! What a table's columns are called, and what kind of cells each holds.

use std::collections::HashSet;

use tacit_base::error::Result;
use tacit_base::error::ambiguity::{Ambiguity, TableSetting};
use tacit_base::text::reading::fewest_words;
use tacit_base::text::spelling::{is_missing, key, lists, verdicts};
use tacit_base::text::words::quoted;
use tacit_items::item_table::names_family;

use super::RatingsOptions;
use super::labels::{FEW_LABELS, MAX_LABELS};
use crate::tabular::frame::{DataFrame, FrameColumn};
use crate::tabular::heading::{has_word, last_part};
use crate::tabular::{ColumnSpec, plain_name};

/// The usual names of a column: its own and its synonyms, and then vague ones.
#[derive(Clone, Copy)]
pub struct RoleNames {
    pub names: &'static [&'static str],
    pub last_resorts: &'static [&'static str],
}

pub const ITEM: RoleNames = RoleNames {
    names: &["item", "item id", "task", "task id", "unit", "unit id", "instance", "instance id", "hit id"],
    last_resorts: &[
        "id",
        "question",
        "question id",
        "subject",
        "example",
        "example id",
        "sample",
        "stimulus",
        "case",
    ],
};
pub const RATER: RoleNames = RoleNames {
    names: &["rater", "rater id", "worker", "worker id", "annotator", "annotator id", "coder", "coder id"],
    last_resorts: &[
        "judge",
        "participant",
        "participant id",
        "performer",
        "reviewer",
        "respondent",
        "user",
        "user id",
    ],
};
pub const LABEL: RoleNames = RoleNames {
    names: &["label", "answer", "rating", "response", "annotation", "judgement", "judgment", "vote"],
    last_resorts: &["value", "score", "category", "class", "code", "prediction", "verdict"],
};
pub const CLUSTER: RoleNames =
    RoleNames { names: &["cluster", "cluster id", "context id"], last_resorts: &["context"] };

/// The two systems of a comparison.
pub const SIDES: [RoleNames; 2] = [
    RoleNames {
        names: &["model a", "system a", "model 1", "system 1", "generator 1", "player a"],
        last_resorts: &["left", "first", "a"],
    },
    RoleNames {
        names: &["model b", "system b", "model 2", "system 2", "generator 2", "player b"],
        last_resorts: &["right", "second", "b"],
    },
];

/// Words in the name of a column of raters.
pub const PERSON: &str = "rater raters worker workers annotator annotators coder coders judge observer reviewer \
    labeler labeller evaluator participant respondent user";
/// Words in the name of a model's column.
const MODEL: &str = "model llm ai";
/// Words in the name of a column that is a model's, whatever it holds.
pub const PREDICTION: &str = "pred predict predicted prediction predictions";
/// Words in the name of the true labels, or of what the raters came to.
pub const REFERENCE: &str =
    "gold gt truth true reference ref expected target actual majority consensus adjudicated aggregated";
/// Words in the name of a column about a rating, which is not one itself.
const BOOKKEEPING: &str = "time timestamp seconds duration ms rt date created updated confidence order trial \
    position index id uuid status comment comments note notes reason reasoning rationale explanation justification \
    session batch tokens latency cost seed run device browser";
/// So many rows tell what a column is.
pub const SAMPLED_ROWS: usize = 2000;
const MOST_WORDS_IN_LABEL: usize = 5;
const MOST_BYTES_IN_LABEL: usize = 60;
/// A scale may spell out each of this many levels in a sentence.
const MOST_LONG_LABELS: usize = 7;

impl RoleNames {
    pub fn wanted(self) -> ColumnSpec<'static> {
        ColumnSpec { names: self.names, last_resorts: self.last_resorts, ..ColumnSpec::default() }
    }

    /// 0 for the role's own name, 1 for a synonym, 2 for the first vague name and 3 for another.
    pub fn rank(self, name: &str) -> Option<usize> {
        let plain = plain_name(last_part(name));
        let place = |names: &[&str]| names.iter().position(|known| plain_name(known) == plain);
        place(self.names).map(|at| at.min(1)).or_else(|| Some(2 + place(self.last_resorts)?.min(1)))
    }

    /// The columns with the best of the names.
    pub fn best(self, frame: &DataFrame) -> Vec<usize> {
        self.best_of(frame, 0..frame.columns.len())
    }

    /// A whole name is better than the end of a dotted one.
    pub fn best_of(self, frame: &DataFrame, columns: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let rank = |at: usize| {
            let column = &frame.columns[at];
            Some((self.rank(&column.name).filter(|_| !column.is_unnested)?, column.name.contains('.')))
        };
        let ranked: Vec<_> = columns.into_iter().filter_map(|at| Some((rank(at)?, at))).collect();
        let best = ranked.iter().map(|&(rank, _)| rank).min();
        ranked.into_iter().filter(|&(rank, _)| Some(rank) == best).map(|(_, at)| at).collect()
    }
}

/// A frame's columns, with those that the user gave a role.
pub struct RatingColumns<'a> {
    pub frame: &'a DataFrame,
    pub options: &'a RatingsOptions,
    pub item: Vec<usize>,
    pub rater: Option<usize>,
    pub label: Option<usize>,
    pub cluster: Option<usize>,
    pub raters: Vec<usize>,
    /// The group's and the system's, which may tell apart the things that were rated under one id.
    pub divisions: Vec<usize>,
    /// Those with no role yet, and something in them.
    pub free: Vec<usize>,
}

impl<'a> RatingColumns<'a> {
    pub fn new(frame: &'a DataFrame, options: &'a RatingsOptions) -> Result<Self> {
        let all = |names: &[String]| names.iter().map(|name| frame.require(name)).collect::<Result<Vec<_>>>();
        let one = |name: &Option<String>| {
            name.iter().find(|it| !it.is_empty()).map(|it| frame.require(it)).transpose()
        };
        let item = all(&options.item)?;
        let raters = all(&options.raters)?;
        let rater = one(&options.rater)?;
        let label = one(&options.label)?;
        let cluster = one(&options.cluster)?;

        let mut taken = HashSet::new();
        if let Some(&twice) =
            item.iter().chain(&rater).chain(&label).chain(&raters).find(|&&at| !taken.insert(at))
        {
            let name = frame.names([twice]);
            return Err(frame
                .error(format!("{name} cannot be two of item, rater and label. Name a column for each.")));
        }

        taken.extend(all(&options.ignored)?.into_iter().chain(cluster));
        taken.extend(all(&options.against)?.into_iter().chain(one(&options.gold)?));
        let facts = options.facts().map(|name| name.map(|name| frame.require(name)).transpose());
        let [by, system, length] = facts;
        let divisions: Vec<usize> = by?.into_iter().chain(system?).collect();
        taken.extend(divisions.iter().copied().chain(length?));
        let is_free = |at: &usize| {
            !taken.contains(at) && !frame.columns[*at].is_unnested && frame.columns[*at].distinct() > 0
        };
        let free = (0..frame.columns.len()).filter(is_free).collect();
        Ok(Self { frame, options, item, rater, label, cluster, raters, divisions, free })
    }

    pub fn at(&self, column: usize) -> &'a FrameColumn {
        &self.frame.columns[column]
    }

    pub fn name(&self, column: usize) -> &'a str {
        &self.at(column).name
    }

    pub fn quoted(&self, column: usize) -> String {
        quoted(self.name(column))
    }

    /// The free columns but for `taken`.
    pub fn without(&self, taken: &[usize]) -> Vec<usize> {
        self.free.iter().copied().filter(|at| !taken.contains(at)).collect()
    }

    /// The keys of a column's labels, as far as there can be labels.
    pub fn keys(&self, column: usize) -> HashSet<String> {
        let is_label = |cell: &&str| !is_missing(cell, self.options.keep_na);
        let cells: Vec<&str> = self.at(column).values().filter(is_label).take(MAX_LABELS + 1).collect();
        let members = |cell: &str| lists::members(cell).unwrap_or_else(|| vec![cell.to_owned()]);
        let labels = verdicts::unified(&cells, |_| true).into_iter().flat_map(members);

        let parts = |label: String| match self.options.set_separator.as_deref() {
            None | Some("") => vec![key(&label)],
            Some(separator) => label.split(separator).map(key).collect(),
        };
        let plain = |key: String| match key.as_str() {
            "true" => "1".to_owned(),
            "false" => "0".to_owned(),
            _ => key,
        };
        let missing: Vec<String> = self.options.missing.iter().map(|mark| key(mark)).collect();

        labels.flat_map(parts).filter(|key| !missing.contains(key)).map(plain).collect()
    }

    /// Adds to `ambiguity` that each of `columns` may be the one for `setting`.
    pub fn or_each(
        &self,
        ambiguity: Ambiguity,
        columns: &[usize],
        what: &str,
        setting: TableSetting,
    ) -> Ambiguity {
        let or = |ambiguity: Ambiguity, &at: &usize| {
            ambiguity.or(format!("{} {what}", self.quoted(at)), setting, [self.name(at)])
        };
        columns.iter().fold(ambiguity, or)
    }

    pub fn names(&self, columns: &[usize]) -> Vec<&'a str> {
        columns.iter().map(|&at| self.name(at)).collect()
    }
}

/// Whether its cells are sentences that differ freely, as an item's text or a comment does.
pub fn is_prose(column: &FrameColumn) -> bool {
    let is_long = |cell: &&str| {
        let is_wordy = cell.len() > MOST_BYTES_IN_LABEL || fewest_words(cell) > MOST_WORDS_IN_LABEL;
        (is_wordy || cell.contains('\n')) && lists::members(cell).is_none()
    };
    let cells: Vec<&str> = column.values().take(MAX_LABELS).collect();
    let labels: HashSet<&str> = verdicts::unified(&cells, |_| true).into_iter().collect();
    let varies_freely = labels.len() > MOST_LONG_LABELS || labels.len() * 2 > column.filled();
    varies_freely && labels.iter().copied().filter(is_long).count() * 2 > labels.len()
}

/// Whether it has too many different cells to be labels.
pub fn is_open(column: &FrameColumn) -> bool {
    let is_scattered = column.distinct() > FEW_LABELS && column.distinct() * 10 > column.filled() * 9;
    is_prose(column) || is_scattered || column.distinct() > MAX_LABELS
}

pub fn is_bookkeeping(name: &str) -> bool {
    has_word(last_part(name), BOOKKEEPING)
}

pub fn names_model(name: &str) -> bool {
    has_word(name, MODEL) || has_word(name, PREDICTION) || names_family(name)
}

/// Whether at least half of the first labels are among the second.
pub fn mostly_within(labels: &HashSet<String>, others: &HashSet<String>) -> bool {
    !labels.is_empty() && labels.intersection(others).count() * 2 >= labels.len()
}
