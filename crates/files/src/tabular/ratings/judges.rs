//! Models' labels and the true ones, from their own files or from columns beside the ratings.

mod choosing;
mod facts;
mod matching;
mod unknown_labels;
mod whole;

use std::collections::HashSet;

use tacit_base::error::{Error, Message, Remedy, Result};
use tacit_base::parallel::in_parallel;
use tacit_base::text::words::{counted, first_few, quoted};
use tacit_items::item_table::ItemTable;
use tacit_items::table_interpretation::TableInterpretation;

use self::choosing::JudgeKind;
pub use self::facts::{ItemColumn, ItemFacts, lengths, text_lengths};
use self::matching::MatchedRows;
use self::whole::RowColumns;
pub use self::whole::WholeTable;
use super::labels::models;
use super::labels::models::ModelCell;
use super::labels::people::respelled;
use super::tools::RowFilter;
use super::{InputFile, ParsedRatings, RatingSources, RatingsOptions, votes};
use crate::tabular::frame::DataFrame;
use crate::tabular::{WithNotes, file_stem};

pub(super) const MAX_MODELS: usize = 100;

/// People's ratings, with what they are compared with.
pub struct RatingsWithJudges {
    pub ratings: ParsedRatings,
    /// How many of the labels people used. Those that only a model gave come after them.
    pub used_by_raters: usize,
    pub models: Vec<JudgeLabels>,
    pub gold: Option<JudgeLabels>,
    pub facts: ItemFacts,
}

/// People's ratings of some of a table's rows.
pub struct SampledRatings {
    pub ratings: ParsedRatings,
    /// The names of the table's.
    pub models: Vec<String>,
    pub table: WholeTable,
}

/// A table of a model's labels, or of true ones.
#[derive(Clone, Copy)]
pub enum JudgeSource<'a> {
    File(InputFile<'a>),
    /// One that was read before.
    Stored(&'a ItemTable),
}

impl<'a> JudgeSource<'a> {
    pub(super) fn open(self, options: &RatingsOptions, notes: &mut Vec<Message>) -> Result<DataFrame> {
        match self {
            Self::File(file) => matching::open(file, options, notes),
            Self::Stored(table) => matching::prepare(DataFrame::of_item_table(table), options),
        }
    }

    /// What its model is called.
    pub(super) fn stem(self) -> String {
        match self {
            Self::File(file) => file_stem(file.name).into_owned(),
            Self::Stored(table) => file_stem(&table.file).into_owned(),
        }
    }

    fn file(self) -> Option<InputFile<'a>> {
        match self {
            Self::File(file) => Some(file),
            Self::Stored(_) => None,
        }
    }
}

pub struct JudgeLabels {
    pub name: String,
    /// For each item, its label if there is one.
    pub labels: Vec<Option<u32>>,
    /// The items that have a row, and no label in it.
    pub failed: Vec<usize>,
}

pub fn read(
    people: WithNotes<RatingSources>,
    against: &[JudgeSource],
    gold: Option<JudgeSource>,
    options: &RatingsOptions,
) -> Result<WithNotes<RatingsWithJudges>> {
    read_into(people, against, gold, options, None)
}

/// As [`read`], but the rows that nobody rated are kept.
pub fn read_sampled(
    people: WithNotes<RatingSources>,
    against: &[JudgeSource],
    options: &RatingsOptions,
) -> Result<WithNotes<SampledRatings>> {
    if against.is_empty() {
        return Err(Error::invalid(
            "an estimate needs the whole table. Add the models' file, with every item.",
        ));
    }
    let mut table = WholeTable::default();
    let WithNotes { value: read, mut notes } = read_into(people, against, None, options, Some(&mut table))?;
    table.finish(&read.ratings, read.facts, options, &mut notes)?;
    let models = read.models.into_iter().map(|model| model.name).collect();
    Ok(WithNotes { value: SampledRatings { ratings: read.ratings, models, table }, notes })
}

fn read_into(
    people: WithNotes<RatingSources>,
    against: &[JudgeSource],
    gold: Option<JudgeSource>,
    options: &RatingsOptions,
    whole: Option<&mut WholeTable>,
) -> Result<WithNotes<RatingsWithJudges>> {
    if against.len().max(1) * options.against.len().max(1) > MAX_MODELS {
        return Err(Error::invalid(format!("at most {MAX_MODELS} models are compared at once."))
            .with_remedy(Remedy::CompareInBatches));
    }

    let WithNotes { value: RatingSources { frame, options: mut own }, mut notes } = people;
    let sources = Vec::from_iter(against.iter().chain(&gold));
    let open = |source: &&JudgeSource| {
        let mut notes = Vec::new();
        source.open(options, &mut notes).map(|value| WithNotes { value, notes })
    };
    let mut tables = Vec::new();
    for opened in in_parallel(&sources, open) {
        let opened = opened?;
        tables.push(opened.value);
        notes.extend(opened.notes);
    }
    let gold_table = gold.and_then(|_| tables.pop());

    // A column is looked for in the models' files first.
    let is_elsewhere = |name: &str| tables.iter().any(|table| table.find(name).is_some());
    own.against.retain(|name| !is_elsewhere(name));
    if gold.is_some() {
        own.gold = None;
    }
    for fact in
        [&mut own.by, &mut own.system, &mut own.length].into_iter().filter(|_| options.criteria.is_empty())
    {
        fact.take_if(|name| frame.find(name).is_none() && is_elsewhere(name));
    }
    let is_for_models = |it: RowFilter| frame.find(it.column).is_none() && is_elsewhere(it.column);
    own.conditions.retain(|condition| !RowFilter::parse(condition).is_ok_and(is_for_models));
    if let (Some(name), Some(table)) =
        (own.against.iter().find(|name| whole.is_some() || frame.find(name).is_none()), tables.first())
    {
        table.require(name)?;
    }
    if whole.is_some() {
        own.cluster.take_if(|name| frame.find(name).is_none() && is_elsewhere(name));
        let mut facts = [&own.by, &own.system].into_iter().flatten().filter(|_| options.criteria.is_empty());
        if let (Some(name), Some(table)) = (facts.find(|name| frame.find(name).is_none()), tables.first()) {
            table.require(name)?;
        }
        notes.extend(whole::unapplied_conditions(&tables, options));
    }

    let WithNotes { value: ratings, notes: more } = super::of_frame(frame, &own)?;
    let first_note = notes.len();
    notes.extend(more);
    let mut reader = JudgeReader {
        used_by_raters: ratings.labels.len(),
        ratings,
        options,
        notes,
        models: Vec::new(),
        whole,
    };

    let mut facts = ItemFacts::beside(&reader.ratings, &own)?;
    for (source, table) in against.iter().zip(tables) {
        let stem = source.stem();
        let matched = matching::rows(source.file(), table, &reader.ratings, options)?;
        facts.add_missing(&matched.frame, &matched.row_of_item, options);
        let described = reader.add_rows(&matched)?;
        let columns = choosing::columns(&matched, &reader, JudgeKind::Model, &described)?;
        reader.note_roles(&matched, &columns, &described);
        let is_by_column = match reader.whole {
            Some(_) => columns.len() > 1 || !options.against.is_empty(),
            None => options.against.len() > 1,
        };
        for column in columns {
            let name = match (is_by_column, &matched.frame.columns[column].name) {
                (true, column) if against.len() > 1 => format!("{stem}.{column}"),
                (true, column) => column.clone(),
                (false, _) => stem.clone(),
            };
            reader.add_model(name, &matched, column)?;
        }
    }
    for name in &own.against {
        let matched = matching::beside(&reader.ratings, name)?;
        reader.add_model(matched.frame.columns[0].name.clone(), &matched, 0)?;
    }

    let gold = match (gold.zip(gold_table), &own.gold) {
        (Some((source, table)), _) => {
            let matched = matching::rows(source.file(), table, &reader.ratings, options)?;
            Some(reader.add_gold(&matched, choosing::columns(&matched, &reader, JudgeKind::Gold, &[])?[0])?)
        }
        (None, Some(name)) => Some(reader.add_gold(&matching::beside(&reader.ratings, name)?, 0)?),
        (None, None) => None,
    };

    let JudgeReader { mut ratings, used_by_raters, mut notes, models, .. } = reader;
    refuse_twins(models.iter().map(|model| &model.name))?;
    let [by, system, length] = own.facts().map(|name| Vec::from_iter(name.map(str::to_owned)));
    let gold_column = Vec::from_iter(own.gold);
    for (role, names) in
        [("models", own.against), ("gold", gold_column), ("by", by), ("system", system), ("length", length)]
    {
        let found: Vec<String> = names
            .iter()
            .filter_map(|name| Some(ratings.frame.columns[ratings.frame.find(name)?].name.clone()))
            .collect();
        ratings.reading.ignored.retain(|name| !found.contains(name));
        if !found.is_empty() {
            ratings.reading.columns.push((role, found));
        }
    }

    notes[first_note] = ratings.reading.note().into();
    Ok(WithNotes { value: RatingsWithJudges { ratings, used_by_raters, models, gold, facts }, notes })
}

pub(super) fn refuse_twins<'a>(mut models: impl Iterator<Item = &'a String>) -> Result<()> {
    let mut names = HashSet::new();
    match models.find(|&name| !names.insert(name)) {
        Some(name) => Err(Error::invalid(format!(
            "two models are called {}. A model is named by its file, so rename one.",
            quoted(name)
        ))),
        None => Ok(()),
    }
}

struct JudgeReader<'a> {
    ratings: ParsedRatings,
    used_by_raters: usize,
    options: &'a RatingsOptions,
    notes: Vec<Message>,
    models: Vec<JudgeLabels>,
    /// If the unrated rows are wanted too.
    whole: Option<&'a mut WholeTable>,
}

impl JudgeReader<'_> {
    /// Gives the file's columns that describe its rows, and so are no model's.
    fn add_rows(&mut self, matched: &MatchedRows) -> Result<Vec<usize>> {
        let Some(whole) = &mut self.whole else { return Ok(Vec::new()) };
        let columns = RowColumns::find(matched, &self.ratings, self.options)?;
        whole.add_file(matched, &columns, self.options)?;
        self.notes.push(columns.note(&matched.frame));
        Ok(columns.all())
    }

    /// For an estimate, says which of the file's columns are taken as `models`', and which are not used.
    fn note_roles(&mut self, matched: &MatchedRows, models: &[usize], described: &[usize]) {
        let frame = &matched.frame;
        let facts = self.options.facts().map(|name| frame.find(name?));
        let is_unused = |at: &usize| {
            ![&matched.item[..], models, described].iter().any(|used| used.contains(at))
                && !facts.contains(&Some(*at))
        };
        let unused = Vec::from_iter((0..frame.columns.len()).filter(is_unused));
        let roles = [("Models", models), ("Not used", &unused)]
            .into_iter()
            .filter(|(_, columns)| !columns.is_empty());
        let roles = Vec::from_iter(
            roles.map(|(role, columns)| format!("{role}: {}.", frame.names(columns.iter().copied()))),
        );
        if self.whole.is_some() && !roles.is_empty() {
            self.notes.push(format!("{}: {}", frame.file_name, roles.join(" ")).into());
        }
    }

    fn add_model(&mut self, name: String, matched: &MatchedRows, column: usize) -> Result<()> {
        let is_word = |label: &str| !label.starts_with(|first: char| first.is_ascii_digit() || first == '-');
        let are_words = self.ratings.labels.iter().take(self.used_by_raters).all(is_word);
        let is_translated =
            || self.model_cells(&matched.frame, column).iter().any(|it| matches!(it, ModelCell::Known(_)));
        if self.whole.is_some()
            && are_words
            && !is_translated()
            && self
                .whole
                .as_mut()
                .is_some_and(|whole| whole.add_scorer(&name, &matched.frame.columns[column]))
        {
            return Ok(());
        }

        let (judged, reading) = self.judged(name, matched, column)?;
        self.ratings.reading.models.push((judged.name.clone(), reading));
        self.models.push(judged);
        Ok(())
    }

    fn add_gold(&mut self, matched: &MatchedRows, column: usize) -> Result<JudgeLabels> {
        let (judged, reading) = self.judged(String::new(), matched, column)?;
        self.ratings.reading.gold = Some(Box::new(reading));
        Ok(judged)
    }

    /// By code, what each cell of the column is.
    fn model_cells(&self, frame: &DataFrame, column: usize) -> Vec<ModelCell> {
        let cells: Vec<&str> = std::iter::once("").chain(frame.columns[column].values()).collect();
        models::read(&self.ratings.labels, self.used_by_raters, &cells, self.options)
    }

    fn judged(
        &mut self,
        name: String,
        matched: &MatchedRows,
        at: usize,
    ) -> Result<(JudgeLabels, TableInterpretation)> {
        let frame = &matched.frame;
        let column = &matched.frame.columns[at];
        let model_cells = self.model_cells(frame, at);
        let rated = || {
            matched.row_of_item.iter().flatten().map(|&row| (row, &model_cells[column.codes()[row] as usize]))
        };
        let people: Vec<&str> = self.ratings.labels.iter().take(self.used_by_raters).collect();
        unknown_labels::refuse(frame, at, &people, rated(), self.options)?;

        let known_before = self.ratings.labels.len();
        let labels = &mut self.ratings.labels;
        let mut by_code = vec![None; model_cells.len()];
        for (row, model_cell) in rated() {
            if let (ModelCell::Known(label) | ModelCell::New(label), slot @ None) =
                (model_cell, &mut by_code[column.codes()[row] as usize])
            {
                *slot = Some(labels.intern(label).map_err(|error| frame.at_row(row, error))?);
            }
        }

        let given: Vec<Option<u32>> =
            matched.row_of_item.iter().map(|&row| by_code[column.codes()[row?] as usize]).collect();
        let mut failed: Vec<&str> = rated()
            .filter(|&(row, _)| by_code[column.codes()[row] as usize].is_none())
            .map(|(row, _)| column.cell(row))
            .collect();
        let failures = failed.len();
        failed.sort_unstable();
        failed.dedup();

        if given.iter().all(Option::is_none) {
            return Err(matching::no_rated_item(frame, &self.ratings.items));
        }

        let roles = [("item", matched.item.clone()), ("label", vec![at])]
            .into_iter()
            .filter(|(_, it)| !it.is_empty());
        let mut reading = TableInterpretation { missing: failures, ..votes::reading(frame, roles.collect()) };
        reading
            .ignored
            .retain(|name| self.options.against.iter().all(|own| frame.find(own) != frame.position(name)));
        labels.describe(given.iter().flatten().copied(), &mut reading);
        let unanswered = |&item: &usize| given[item].is_none() && matched.row_of_item[item].is_some();
        let unanswered = (0..given.len()).filter(unanswered).collect();

        if let Some(whole) = &mut self.whole {
            let note = whole.add_model((frame, at), &model_cells, by_code, labels, self.options)?;
            self.notes.extend(note.map(|note| format!("{}: {note}", frame.file_name).into()));
            return Ok((JudgeLabels { name, failed: unanswered, labels: given }, reading));
        }
        self.notes.push(reading.note().into());
        let new_labels = labels.iter().skip(known_before).filter(|_| reading.scores.is_none());

        let spellings =
            (0..).zip(&by_code).filter_map(|(code, &label)| Some((column.value(code), labels.name(label?))));
        let absent = self
            .ratings
            .items
            .iter()
            .zip(&matched.row_of_item)
            .filter(|(_, row)| row.is_none())
            .map(|(item, _)| item);

        let listed = |names: Vec<&str>, count: Option<usize>, noun: &str, fault: &str| {
            let count = count.unwrap_or(names.len());
            let shown = first_few(names.into_iter().map(quoted));
            (count > 0).then(|| format!("{} {fault}: {shown}.", counted(count, noun)))
        };
        let notes = [
            respelled(spellings),
            listed(failed, Some(failures), "failure", "left out of the comparison"),
            listed(
                matched.unrated.iter().map(String::as_str).collect(),
                None,
                "item",
                "that nobody rated, left out",
            ),
            listed(absent.collect(), None, "rated item", "with no label here"),
            listed(new_labels.collect(), None, "label", "that no rater gave"),
        ];

        self.notes
            .extend(notes.into_iter().flatten().map(|note| format!("{}: {note}", frame.file_name).into()));

        Ok((JudgeLabels { name, failed: unanswered, labels: given }, reading))
    }
}
