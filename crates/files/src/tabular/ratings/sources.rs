//! From files and their sheets to one frame.

use std::collections::HashSet;

use tacit_base::error::ambiguity::{Ambiguity, TableSetting};
use tacit_base::error::{Error, Result};
use tacit_base::text::words::{first_few, quoted};
use tacit_items::item_table::ItemTable;

use super::columns::{CLUSTER, ITEM, LABEL, RATER};
use super::{RatingsLayout, RatingsOptions, long};
use crate::tabular::frame::DataFrame;
use crate::tabular::{ColumnSpec, InputFile, WithNotes, file_stem};

const MAX_FILES: usize = 1000;

/// People's files as one table, which no longer needs their bytes.
pub struct RatingSources {
    pub(super) frame: DataFrame,
    /// The user's, with what the files and sheets imply.
    pub(super) options: RatingsOptions,
}

impl RatingSources {
    /// Of a table that was read before.
    pub fn stored(table: &ItemTable, options: &RatingsOptions) -> WithNotes<Self> {
        let value = Self { frame: DataFrame::of_item_table(table), options: options.clone() };
        WithNotes { value, notes: Vec::new() }
    }
}

pub fn open(files: &[InputFile], options: &RatingsOptions) -> Result<WithNotes<RatingSources>> {
    if files.len() > MAX_FILES {
        return Err(Error::invalid(format!("at most {MAX_FILES} files can be read together. Join some.")));
    }
    let mut parts = Vec::new();
    let mut notes = Vec::new();
    let mut has_sheets = false;
    for (file, name) in files.iter().zip(short_names(files)) {
        let read = DataFrame::read_sheets(file.name, file.bytes, options.dialect, &wanted(options))?;
        notes.extend(read.notes);
        let is_split = read.value.len() > 1;
        has_sheets |= is_split;
        parts.extend(read.value.into_iter().map(|(sheet, frame)| match sheet.filter(|_| is_split) {
            Some(sheet) if files.len() > 1 => (format!("{name} {sheet}"), frame),
            sheet => (sheet.unwrap_or_else(|| name.clone()), frame),
        }));
    }

    let mut options = options.clone();
    let is_said = options.layout == Some(RatingsLayout::SheetPerRater);
    if parts.len() == 1 && !is_said {
        return Ok(WithNotes { value: RatingSources { frame: parts.swap_remove(0).1, options }, notes });
    }

    let heading = if has_sheets { "(sheet)" } else { "(file)" };
    let is_chosen = options.conditions.iter().chain(&options.item).any(|said| said.starts_with(heading));
    if has_sheets && !is_chosen && options.layout.is_none() {
        return Err(several_sheets(&parts).into());
    }

    let frame = DataFrame::stack(parts, heading)?;
    let names_raters =
        options.rater.is_some() || !options.raters.is_empty() || !RATER.best(&frame).is_empty();
    if is_said || (options.layout.is_none() && !names_raters && !is_chosen) {
        if options.rater.is_none() {
            long::refuse_others_among_people(&frame, frame.columns.len() - 1, &options)?;
        }
        options.rater = Some(heading.to_owned());
        options.layout = Some(RatingsLayout::SheetPerRater);
    }
    Ok(WithNotes { value: RatingSources { frame, options }, notes })
}

/// The names by which the header is told from titles above it.
pub fn wanted(options: &RatingsOptions) -> Vec<ColumnSpec<'_>> {
    let named = [&options.rater, &options.label, &options.cluster].into_iter().flatten();
    let chosen = named
        .chain(&options.item)
        .chain(&options.raters)
        .chain(&options.criteria)
        .filter(|name| !name.is_empty());
    let chosen = chosen.map(|name| ColumnSpec { chosen: Some(name), ..ColumnSpec::default() });
    let usual = if options.layout == Some(RatingsLayout::Wide) {
        &[ITEM, CLUSTER][..]
    } else {
        &[ITEM, CLUSTER, RATER, LABEL]
    };
    chosen.chain(usual.iter().map(|role| role.wanted())).collect()
}

fn several_sheets(parts: &[(String, DataFrame)]) -> Ambiguity {
    let sheets = first_few(parts.iter().map(|(name, _)| quoted(name)));
    let (first, frame) = &parts[0];
    frame
        .ambiguity(format!("the sheets {sheets} could each be the table."))
        .or("each sheet is one rater's", TableSetting::Layout, [RatingsLayout::SheetPerRater.name()])
        .or(format!("only {} counts", quoted(first)), TableSetting::Where, [format!("(sheet)={first}")])
        .or(
            "they are parts of one table with a row for each rating",
            TableSetting::Layout,
            [RatingsLayout::Long.name()],
        )
        .or(
            "they are parts of one table with a column for each rater",
            TableSetting::Layout,
            [RatingsLayout::Wide.name()],
        )
}

/// Stems, or whole paths where two stems are alike.
fn short_names(files: &[InputFile]) -> Vec<String> {
    let stem = |file: &InputFile| file_stem(file.name).into_owned();
    let are_different = files.iter().map(stem).collect::<HashSet<_>>().len() == files.len();
    files.iter().map(|file| if are_different { stem(file) } else { file.name.to_owned() }).collect()
}
