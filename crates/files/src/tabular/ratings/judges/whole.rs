//! Every row of the models' tables, rated or not, for an estimate of the whole.

use tacit_base::error::ambiguity::TableSetting;
use tacit_base::error::{Error, Message, Result};
use tacit_base::text::spelling;
use tacit_base::text::words::{counted, first_few, grouped, quoted};
use tacit_items::item_table::verdict;

use super::facts::{ItemColumn, ItemFacts};
use super::matching;
use super::matching::{MatchedRows, NamedItems};
use crate::tabular::Interner;
use crate::tabular::frame::{DataFrame, FrameColumn};
use crate::tabular::items::MAX_ROWS;
use crate::tabular::ratings::columns::{CLUSTER, SIDES};
use crate::tabular::ratings::ids::RowIds;
use crate::tabular::ratings::labels::models::ModelCell;
use crate::tabular::ratings::tools::RowFilter;
use crate::tabular::ratings::{FEW_LABELS, LabelSet, ParsedRatings, RatingsOptions};

/// Of a label that no rater gave, unless that is over one row in a hundred.
const FEWEST_USES: usize = 5;

/// Its rows are the items of all the models' files together.
#[derive(Default)]
pub struct WholeTable {
    pub ids: Interner,
    /// For each rated item, its row if it has one.
    pub row_of_item: Vec<Option<usize>>,
    /// By row, numbered from 0.
    pub contexts: Vec<u32>,
    pub has_clusters: bool,
    pub facts: ItemFacts,
    /// If the rows are comparisons: the systems behind their two answers.
    pub sides: Option<[ItemColumn; 2]>,
    /// By model and row, one of the ratings' labels.
    pub models: Vec<Vec<Option<u32>>>,
    /// The models that gave numbers, such as probabilities, where people gave words. Each has its name.
    pub scorers: Vec<(String, Vec<Option<f64>>)>,
    /// By row, from the first file that has them all.
    clusters: Option<Vec<u32>>,
    /// By row, the line of the file that was added last.
    lines: Vec<Option<usize>>,
}

/// The columns of a models' file that describe its rows, besides those that `options` name as facts.
pub(super) struct RowColumns {
    pub cluster: Option<usize>,
    pub sides: Option<[usize; 2]>,
}

impl RowColumns {
    pub fn find(matched: &MatchedRows, ratings: &ParsedRatings, options: &RatingsOptions) -> Result<Self> {
        let frame = &matched.frame;
        let is_free = |at: &usize| options.against.iter().all(|name| frame.find(name) != Some(*at));
        let as_in_ratings = ratings.roles.cluster.and_then(|at| frame.find(&ratings.frame.columns[at].name));
        let usual = CLUSTER.best_of(frame, (0..frame.columns.len()).filter(is_free));
        let cluster = match (&options.cluster, as_in_ratings, &usual[..]) {
            (Some(name), ..) => frame.find(name).filter(|_| !name.is_empty()),
            (None, Some(same), _) => Some(same),
            (None, None, [] | [_]) => usual.first().copied(),
            (None, None, several) => {
                let doubt = format!("any of {} could be the cluster.", frame.names(several.iter().copied()));
                let names = several.iter().map(|&at| frame.columns[at].name.as_str());
                let readings = names.fold(frame.ambiguity(doubt), |doubt, name| {
                    doubt.or(format!("{} is", quoted(name)), TableSetting::ClusterColumn, [name])
                });
                return Err(readings.into());
            }
        };

        // A column called `model_a` may as well hold a model's labels.
        let names_systems =
            |&at: &usize| frame.columns[at].values().all(|it| ratings.labels.find(it).is_none());
        let side =
            |side: usize| SIDES[side].names.iter().find_map(|name| frame.find(name)).filter(names_systems);
        let are_verdicts = ratings.labels.iter().all(|label| verdict(label).is_some());
        let sides = side(0).zip(side(1)).filter(|_| are_verdicts).map(<[usize; 2]>::from);
        Ok(Self { cluster: cluster.filter(|&at| frame.columns[at].distinct() > 0), sides })
    }

    pub fn note(&self, frame: &DataFrame) -> Message {
        let cluster = self.cluster.map(|at| format!("{} as the cluster", frame.names([at])));
        let sides =
            self.sides.map(|sides| format!("{} as the systems that are compared", frame.names(sides)));
        let roles = [counted(frame.rows(), "item")].into_iter().chain(cluster).chain(sides);
        format!("{}: read {}.", frame.file_name, Vec::from_iter(roles).join("; ")).into()
    }

    pub fn all(&self) -> Vec<usize> {
        self.cluster.into_iter().chain(self.sides.into_iter().flatten()).collect()
    }
}

impl WholeTable {
    pub fn rows(&self) -> usize {
        self.ids.len()
    }

    /// Adds the rows that are new, and what the file tells of them.
    pub(super) fn add_file(
        &mut self,
        matched: &MatchedRows,
        columns: &RowColumns,
        options: &RatingsOptions,
    ) -> Result<()> {
        let frame = &matched.frame;
        let ids = RowIds::from_columns(frame, &matched.item);
        let earlier = NamedItems::new(&self.ids);
        let known: Vec<Option<u32>> = ids.names.iter().map(|id| earlier.find(id)).collect();

        let mut rows = Vec::new();
        self.lines = vec![None; self.rows() + frame.rows()];
        for (line, &id) in ids.of_row.iter().enumerate() {
            if id == RowIds::NONE {
                return Err(frame.row_error(line, "the row names no item. Name it, or remove the row."));
            }
            let row = known[id as usize].unwrap_or_else(|| self.ids.intern(ids.names.name(id))) as usize;
            if let Some(first) = self.lines[row].replace(line) {
                return Err(matching::twice(frame, &ids, first, line));
            }
            rows.push(row);
        }
        self.lines.truncate(self.rows());
        if self.rows() > MAX_ROWS {
            let most = grouped(MAX_ROWS);
            return Err(frame.error(format!("an estimate is of at most {most} items. Estimate it in parts.")));
        }

        self.row_of_item.resize(matched.row_of_item.len(), None);
        for (row, line) in self.row_of_item.iter_mut().zip(&matched.row_of_item) {
            *row = row.or(line.map(|line| rows[line]));
        }
        self.facts.add_missing(frame, &self.lines, options);
        if let (None, Some(sides)) = (&self.sides, columns.sides) {
            self.sides = Some(sides.map(|at| ItemColumn::new(&frame.columns[at], &self.lines)));
        }
        let has_all =
            |clusters: &Vec<u32>| clusters.len() == self.rows() && !clusters.contains(&RowIds::NONE);
        if let Some(at) = columns.cluster.filter(|_| !self.clusters.as_ref().is_some_and(has_all)) {
            self.clusters = Some(self.clusters_in(frame, at)?);
        }
        Ok(())
    }

    fn clusters_in(&self, frame: &DataFrame, column: usize) -> Result<Vec<u32>> {
        let clusters = RowIds::from_columns(frame, &[column]).of_row;
        if let Some(line) = clusters.iter().position(|&cluster| cluster == RowIds::NONE) {
            let name = frame.names([column]);
            return Err(frame.row_error(line, format!("{name} is empty. Give every item its cluster.")));
        }
        Ok(self.lines.iter().map(|line| line.map_or(RowIds::NONE, |line| clusters[line])).collect())
    }

    /// Whether the column of the file that was added last is mostly numbers, and so was taken.
    pub(super) fn add_scorer(&mut self, name: &str, column: &FrameColumn) -> bool {
        let numbers = column.by_code(|cell| spelling::value(&spelling::key(cell)));
        let scores = Vec::from_iter(self.lines.iter().map(|&line| numbers[column.codes()[line?] as usize]));
        let is_scorer = scores.iter().flatten().count() * 2 > column.filled();
        self.scorers.extend(is_scorer.then(|| (name.to_owned(), scores)));
        is_scorer
    }

    /// From a column of the file that was added last. `by_code` has the labels that it gave to rated items.
    /// Gives a note if some rows have no answer.
    pub(super) fn add_model(
        &mut self,
        (frame, column): (&DataFrame, usize),
        cells: &[ModelCell],
        mut by_code: Vec<Option<u32>>,
        labels: &mut LabelSet,
        options: &RatingsOptions,
    ) -> Result<Option<String>> {
        let column = &frame.columns[column];
        let mut uses = vec![0; cells.len()];
        column.codes().iter().for_each(|&code| uses[code as usize] += 1);

        // A label that the sample happens to lack is still a label. Many such, or a stray one, are a model's ramblings.
        let is_new =
            |(cell, label): &(&ModelCell, &Option<u32>)| matches!(cell, ModelCell::New(_)) && label.is_none();
        let takes_new =
            cells.iter().zip(&by_code).filter(is_new).count() <= FEW_LABELS && options.levels.is_empty();
        for ((cell, slot), uses) in
            cells.iter().zip(&mut by_code).zip(uses).filter(|((_, slot), _)| slot.is_none())
        {
            let is_usual = uses >= FEWEST_USES.min(frame.rows().div_ceil(100));
            *slot = match cell {
                ModelCell::Known(label) => Some(labels.intern(label)?),
                ModelCell::New(label) if takes_new && is_usual => Some(labels.intern(label)?),
                _ => None,
            };
        }

        let label = |line: usize| by_code[column.codes()[line] as usize];
        self.models.push(self.lines.iter().map(|&line| label(line?)).collect());

        let failures = (0..frame.rows()).filter(|&line| label(line).is_none()).count();
        let unusable = (0..).zip(&by_code).filter(|(code, label)| *code > 0 && label.is_none());
        let cells = first_few(unusable.map(|(code, _)| quoted(column.value(code))));
        let cells = if cells.is_empty() { cells } else { format!(": {cells}") };
        let (name, rows) = (quoted(&column.name), counted(failures, "row"));
        Ok((failures > 0)
            .then(|| format!("{name} has no usable answer for {rows}{cells}. Every row still counts.")))
    }

    /// Settles the contexts, once every file is added. `rated_facts` are what the ratings' file tells.
    pub(super) fn finish(
        &mut self,
        ratings: &ParsedRatings,
        rated_facts: ItemFacts,
        options: &RatingsOptions,
        notes: &mut Vec<Message>,
    ) -> Result<()> {
        let absent = ratings.items.iter().zip(&self.row_of_item).filter(|(_, row)| row.is_none());
        let absent: Vec<String> = absent.map(|(item, _)| quoted(item)).collect();
        if !absent.is_empty() {
            let (items, some) = (counted(absent.len(), "rated item"), first_few(absent));
            notes.push(format!("The models' table lacks {items}, left out of the estimate: {some}.").into());
        }

        let rows = self.rows();
        self.models.iter_mut().for_each(|labels| labels.resize(rows, None));
        self.scorers.iter_mut().for_each(|(_, scores)| scores.resize(rows, None));

        let mut item_of_row = vec![None; rows];
        self.row_of_item
            .iter()
            .enumerate()
            .for_each(|(item, row)| row.iter().for_each(|&row| item_of_row[row] = Some(item)));
        self.take_facts(rated_facts, &item_of_row, options)?;
        self.has_clusters = self.clusters.is_some() || ratings.cluster_of_item.is_some();
        let contexts = match (self.clusters.take(), &ratings.cluster_of_item) {
            (Some(clusters), _) => self.checked(clusters, ratings)?,
            (None, Some(of_item)) => {
                let note =
                    "Only the ratings name clusters, so those of the other items are taken to be as large.";
                notes.extend(item_of_row.contains(&None).then(|| note.to_owned().into()));
                like_the_rated(of_item, &item_of_row)
            }
            (None, None) => (0..self.rows() as u32).collect(),
        };

        // Numbered afresh, so that no number is unused.
        let mut numbers = foldhash::HashMap::default();
        let number = |context: u32| {
            let next = numbers.len() as u32;
            *numbers.entry(context).or_insert(next)
        };
        self.contexts = contexts.into_iter().map(number).collect();
        Ok(())
    }

    /// The ratings' own columns serve only if every row is rated.
    fn take_facts(
        &mut self,
        rated: ItemFacts,
        item_of_row: &[Option<usize>],
        options: &RatingsOptions,
    ) -> Result<()> {
        let own = [&mut self.facts.groups, &mut self.facts.systems];
        for ((fact, rated), name) in own.into_iter().zip([rated.groups, rated.systems]).zip(options.facts()) {
            let (None, Some(name)) = (&fact, name) else { continue };
            let Some(rated) = rated.filter(|_| !item_of_row.contains(&None)) else {
                return Err(Error::invalid(format!(
                    "the models' table has no column {}. Add it there: an estimate needs it for the unrated items too.",
                    quoted(name)
                )));
            };
            let of_item = item_of_row.iter().map(|&item| rated.of_item[item?]).collect();
            *fact = Some(ItemColumn { of_item, ..rated });
        }
        Ok(())
    }

    /// The table's clusters may be named otherwise than the ratings', or be larger, but must not split one.
    fn checked(&self, mut clusters: Vec<u32>, ratings: &ParsedRatings) -> Result<Vec<u32>> {
        clusters.resize(self.rows(), RowIds::NONE);
        if let Some(row) = clusters.iter().position(|&cluster| cluster == RowIds::NONE) {
            let item = quoted(self.ids.name(row as u32));
            return Err(Error::invalid(format!(
                "item {item} is not in the models' file that names the clusters. Give that file every item."
            )));
        }

        let mut first_rows = vec![None; ratings.clusters.len()];
        let rated = ratings.cluster_of_item.iter().flatten().zip(&self.row_of_item);
        for (cluster, row) in rated.filter_map(|(&cluster, &row)| Some((cluster, row?))) {
            let first = *first_rows[cluster as usize].get_or_insert(row);
            if clusters[first] != clusters[row] {
                let [one, other] = [first, row].map(|row| quoted(self.ids.name(row as u32)));
                return Err(ratings.frame.error(format!(
                    "items {one} and {other} are both in cluster {} here, but not in one cluster in the models' table. \
                     Make the two agree, or leave the column out of one file.",
                    quoted(ratings.clusters.name(cluster))
                )));
            }
        }
        Ok(clusters)
    }
}

/// Only the number of unrated clusters matters, and not which rows they have.
fn like_the_rated(cluster_of_item: &[u32], item_of_row: &[Option<usize>]) -> Vec<u32> {
    let clusters = cluster_of_item.iter().max().map_or(0, |&last| last as usize + 1);
    let mut unrated = 0;
    let cluster = |item: &Option<usize>| {
        unrated += usize::from(item.is_none());
        let made_up = || clusters + (unrated - 1) * clusters / cluster_of_item.len();
        item.map_or_else(|| made_up() as u32, |item| cluster_of_item[item])
    };
    item_of_row.iter().map(cluster).collect()
}

/// For each condition that chooses among the ratings, and cannot choose among the rows of `tables`.
pub(super) fn unapplied_conditions(tables: &[DataFrame], options: &RatingsOptions) -> Vec<Message> {
    let columns = options.conditions.iter().filter_map(|text| Some(RowFilter::parse(text).ok()?.column));
    let lacking = columns.filter(|name| tables.iter().all(|table| table.find(name).is_none()));
    let note = |name: &str| {
        format!(
            "The models' table has no column {} to choose by, so the estimate is of all its rows.",
            quoted(name)
        )
    };
    lacking.map(|name| note(name).into()).collect()
}
