//! Finds each rated item's row in a table of labels.

use tacit_base::error::ambiguity::TableSetting;
use tacit_base::error::{Error, Message, Result};
use tacit_base::text::words::{first_few, quoted};

use crate::tabular::frame::{DataFrame, FrameColumn};
use crate::tabular::ratings::columns::{ITEM, is_prose};
use crate::tabular::ratings::ids::{RowIds, canonical, loose};
use crate::tabular::ratings::long::tells_raters;
use crate::tabular::ratings::tools::RowFilter;
use crate::tabular::ratings::{InputFile, ParsedRatings, RatingsLayout, RatingsOptions, sources, tools};
use crate::tabular::{Dialect, Interner, Table};

const MAX_COLUMNS: usize = 1000;

pub struct MatchedRows {
    pub frame: DataFrame,
    /// The columns that name the item.
    pub item: Vec<usize>,
    pub row_of_item: Vec<Option<usize>>,
    pub unrated: Vec<String>,
}

/// How the ratings were written says little of a model's file, so a dialect is used only where it is needed.
pub fn open(file: InputFile, options: &RatingsOptions, notes: &mut Vec<Message>) -> Result<DataFrame> {
    match read(file, Dialect::default(), options, notes) {
        Err(_) if options.dialect.no_quotes => {
            read(file, Dialect { no_header: false, no_quotes: true }, options, notes)
        }
        read => read,
    }
}

fn read(
    file: InputFile,
    dialect: Dialect,
    options: &RatingsOptions,
    notes: &mut Vec<Message>,
) -> Result<DataFrame> {
    let usual = RatingsOptions {
        item: options.item.clone(),
        label: options.label.clone(),
        raters: options.against.clone(),
        ..RatingsOptions::default()
    };
    let mut read = DataFrame::read_sheets(file.name, file.bytes, dialect, &sources::wanted(&usual))?;
    if read.value.len() > 1 {
        let sheets = read.value.iter().filter_map(|(name, _)| name.as_deref());
        return Err(Table::several_sheets_error(file.name, sheets));
    }

    notes.append(&mut read.notes);
    prepare(read.value.swap_remove(0).1, options)
}

/// Makes a model's table flat, and keeps the rows that count.
pub fn prepare(mut frame: DataFrame, options: &RatingsOptions) -> Result<DataFrame> {
    frame.unnest(MAX_COLUMNS);
    if options.criteria.iter().any(|name| frame.find(name).is_some()) {
        tools::stack_criteria(&mut frame, options)?;
    }

    // Of the conditions, those apply whose column it has.
    let applies = |text: &&String| RowFilter::parse(text).is_ok_and(|it| frame.find(it.column).is_some());
    let conditions: Vec<String> = options.conditions.iter().filter(applies).cloned().collect();
    tools::choose_rows(&mut frame, &conditions)?;
    Ok(frame)
}

/// `file` is what the frame was read from, if that is still to hand.
pub fn rows(
    file: Option<InputFile>,
    mut frame: DataFrame,
    ratings: &ParsedRatings,
    options: &RatingsOptions,
) -> Result<MatchedRows> {
    let rated = NamedItems::new(&ratings.items);
    let is_data = |column: &FrameColumn| {
        ratings.labels.find(&column.name).is_some() || rated.find(&canonical(&column.name)).is_some()
    };
    if let Some(file) = file
        && frame.columns.iter().all(|column| ITEM.rank(&column.name).is_none())
        && frame.columns.iter().take(2).all(is_data)
    {
        frame = read(file, Dialect { no_header: true, ..options.dialect }, options, &mut Vec::new())?;
    }

    tools::respell_groups(&mut frame, Some(&ratings.frame), options);
    let item = item_columns(&frame, ratings, &rated)?;
    let ids = RowIds::from_columns(&frame, &item);
    let item_of_id: Vec<Option<u32>> = ids.names.iter().map(|id| rated.find(id)).collect();
    let mut row_of_item = vec![None; ratings.items.len()];
    let mut unrated = Vec::new();
    for (row, &id) in ids.of_row.iter().enumerate() {
        let Some(index) = item_of_id[id as usize] else {
            unrated.push(ids.names.name(id).to_owned());
            continue;
        };
        if let Some(earlier) = row_of_item[index as usize].replace(row) {
            return Err(twice(&frame, &ids, earlier, row));
        }
    }

    if row_of_item.iter().all(Option::is_none) {
        return Err(no_rated_item(&frame, &ratings.items));
    }
    Ok(MatchedRows { frame, item, row_of_item, unrated })
}

/// The column called `name` among the ratings, as the only one of a table.
pub fn beside(ratings: &ParsedRatings, name: &str) -> Result<MatchedRows> {
    let frame = &ratings.frame;
    let at = ratings.frame.require(name)?;
    if ratings.roles.layout == RatingsLayout::RatersInRows {
        return Err(frame.error("with a row for each rater, a model's labels need a file of their own."));
    }

    let ids = RowIds::from_columns(frame, &ratings.roles.item);
    let column = &frame.columns[at];
    if let Some((earlier, row)) = ids.difference_in(column) {
        let name = quoted(name);
        let cell = quoted(column.cell(earlier));
        let line = frame.line_name(earlier);
        return Err(
            frame.row_error(row, format!("{name} has {cell} for this item on {line}. Give each item one."))
        );
    }

    // A spreadsheet may give it in only one of an item's rows.
    let mut filled = vec![None; ids.names.len()];
    for row in (0..frame.rows()).filter(|&row| !column.cell(row).is_empty()) {
        filled[ids.of_row[row] as usize] = Some(row);
    }
    let row = |&first: &u32| Some(filled[ids.of_row[first as usize] as usize].unwrap_or(first as usize));
    let row_of_item = ratings.row_of_item.iter().map(row).collect();
    Ok(MatchedRows { frame: frame.only(at), item: Vec::new(), row_of_item, unrated: Vec::new() })
}

/// Finds an item by its name, however that is padded.
pub struct NamedItems<'a> {
    names: &'a Interner,
    /// Without leading zeros, for as many as have some.
    loose: foldhash::HashMap<String, u32>,
}

impl<'a> NamedItems<'a> {
    pub fn new(names: &'a Interner) -> Self {
        let padded = names.iter().zip(0..).filter(|&(name, _)| loose(name) != name);
        Self { names, loose: padded.map(|(name, index)| (loose(name).into_owned(), index)).collect() }
    }

    pub fn find(&self, id: &str) -> Option<u32> {
        self.names
            .find(id)
            .or_else(|| self.loose.get(&*loose(id)).copied())
            .or_else(|| self.names.find(&loose(id)))
    }
}

fn item_columns(frame: &DataFrame, ratings: &ParsedRatings, rated: &NamedItems) -> Result<Vec<usize>> {
    let names: Vec<&str> =
        ratings.roles.item.iter().map(|&at| ratings.frame.columns[at].name.as_str()).collect();
    if names.len() > 1 {
        let joined = || {
            ITEM.best(frame)
                .into_iter()
                .find(|&at| frame.columns[at].values().any(|id| rated.find(id).is_some()))
        };
        let same: Result<Vec<usize>> = names.iter().map(|name| frame.require(name)).collect();
        return same.or_else(|error| joined().map(|at| vec![at]).ok_or(error));
    }

    let hits =
        |at: usize| frame.columns[at].values().filter(|cell| rated.find(&canonical(cell)).is_some()).count();
    // The name that the ratings use comes first, unless that is as vague as `id` and the file has a better one.
    let mut named = ITEM.best(frame);
    let same = names.first().and_then(|name| frame.find(name));
    let is_vague = names.first().is_some_and(|name| ITEM.rank(name) > Some(1));
    named.insert(if is_vague { named.len() } else { 0 }, same.unwrap_or(usize::MAX));
    named.retain(|&at| at < frame.columns.len());
    named.dedup();
    let has_hit = |&at: &usize| frame.columns[at].values().any(|cell| rated.find(&canonical(cell)).is_some());
    let mut found = Vec::from_iter(named.iter().copied().filter(has_hit));
    // A lone column's hits are not counted.
    found.sort_by_cached_key(|&at| std::cmp::Reverse(hits(at)));
    if let Some(&found) = found.first() {
        return Ok(vec![found]);
    }

    if names.is_empty()
        && ratings.roles.layout != RatingsLayout::RatersInRows
        && frame.rows() == ratings.frame.rows()
    {
        return Ok(Vec::new());
    }

    let is_unique = |&at: &usize| {
        frame.columns[at].distinct() == frame.rows() && hits(at) * 2 > frame.rows().min(rated.names.len())
    };
    match ((0..frame.columns.len()).filter(is_unique).collect::<Vec<_>>().as_slice(), named.first()) {
        (&[only], _) | (_, Some(&only)) => Ok(vec![only]),
        _ => Err(frame.error(format!(
            "there is no column \"item\" among {}. Give one that name in a header row.",
            frame.names(0..frame.columns.len())
        ))),
    }
}

pub fn no_rated_item(frame: &DataFrame, items: &Interner) -> Error {
    let rated = first_few(items.iter().map(quoted));
    frame.error(format!("no rated item has a label here. The rated items are {rated}."))
}

pub fn twice(frame: &DataFrame, ids: &RowIds, earlier: usize, row: usize) -> Error {
    let item = quoted(ids.names.name(ids.of_row[row]));
    let line = frame.line_name(earlier);
    let mut ambiguity =
        frame.row_ambiguity(row, format!("item {item} is also on {line}. Keep one of the two."));
    let divides = |column: &&FrameColumn| {
        column.distinct() < frame.rows() && !is_prose(column) && tells_raters(column, ids)
    };
    if let Some(column) = frame.columns.iter().filter(divides).min_by_key(|column| column.distinct()) {
        for cell in column.values().take(4) {
            ambiguity = ambiguity.or(
                format!("only the rows with {} count", quoted(cell)),
                TableSetting::Where,
                [format!("{}={cell}", column.name)],
            );
        }
    }
    ambiguity.into()
}
