//! Makes a table flat, and keeps the rows that count. Knows what some tools' exports mean.

mod label_studio;
pub mod own;

use std::collections::HashMap;

use tacit_base::error::ambiguity::TableSetting;
use tacit_base::error::{Message, Result};
use tacit_base::text::spelling::key;
use tacit_base::text::words::{counted, first_few, quoted};

use super::columns::{CLUSTER, ITEM, LABEL, PERSON, RATER};
use super::options::sides;
use super::{RatingsLayout, RatingsOptions};
use crate::tabular::frame::{DataFrame, FrameColumn};
use crate::tabular::heading::{has_word, plain_name};

const MAX_COLUMNS: usize = 16_384;
/// Words in the name of a list of ratings.
const RATINGS: &str =
    "annotation annotations rating ratings vote votes judgment judgments judgement judgements labels";

/// The column that the cells of several criteria go into.
const STACKED: &str = "(rating)";

pub struct PreparedFrame {
    pub frame: DataFrame,
    pub is_own_export: bool,
}

/// What a tool's export implies is added to `options`, where the user has not said otherwise.
pub fn prepare(
    mut frame: DataFrame,
    options: &mut RatingsOptions,
    notes: &mut Vec<Message>,
) -> Result<PreparedFrame> {
    if own::fits(&frame)? {
        choose_rows(&mut frame, &options.conditions)?;
        own::keep_counted(&mut frame, options, notes)?;
        return Ok(PreparedFrame { frame, is_own_export: true });
    }

    if let Some(annotations) = label_studio::annotations(&frame) {
        frame = label_studio::flatten(&frame, annotations, options, notes)?;
    } else if let Some(list) = list_of_ratings(&frame, options)? {
        if options.item.is_empty()
            && !frame.columns.iter().any(|it| ITEM.rank(&it.name).is_some() || has_word(&it.name, "id"))
        {
            frame
                .columns
                .push(FrameColumn::from_cells("(row)", (1..=frame.rows()).map(|number| number.to_string())));
            options.item.push("(row)".to_owned());
        }
        frame = frame.explode(list)?;
        options.layout = options.layout.filter(|&layout| layout != RatingsLayout::VoteLists);
    }

    frame.unnest(MAX_COLUMNS);
    if stack_criteria(&mut frame, options)? {
        options.label = Some(STACKED.to_owned());
    }
    choose_rows(&mut frame, &options.conditions)?;
    mechanical_turk(&mut frame, options, notes)?;
    respell_groups(&mut frame, None, options);
    Ok(PreparedFrame { frame, is_own_export: false })
}

/// Gives each criterion rows of its own, if the table has a column for each. Says whether it did.
pub fn stack_criteria(frame: &mut DataFrame, options: &RatingsOptions) -> Result<bool> {
    let [Some(heading), ..] = options.facts() else { return Ok(false) };
    if options.criteria.is_empty() || frame.find(heading).is_some() {
        return Ok(false);
    }
    let columns = options.criteria.iter().map(|name| frame.require(name)).collect::<Result<Vec<_>>>()?;
    *frame = frame.melted(&columns, heading, STACKED)?;
    Ok(true)
}

/// Spells each group in one way, which is that of `people` if they have it. A group may be part of an item's name,
/// where case matters.
pub fn respell_groups(frame: &mut DataFrame, people: Option<&DataFrame>, options: &RatingsOptions) {
    let [Some(heading), ..] = options.facts() else { return };
    let Some(at) = frame.find(heading) else { return };
    let column = &frame.columns[at];

    let theirs = people.and_then(|people| Some(people.columns[people.find(heading)?].values()));
    let mut spellings = HashMap::new();
    for name in theirs.into_iter().flatten().chain(column.values()) {
        spellings.entry(key(name)).or_insert(name);
    }
    let usual = column.by_code(|name| spellings.get(&key(name)).copied().unwrap_or_default());
    frame.columns[at] =
        FrameColumn::from_cells(&column.name, column.codes().iter().map(|&code| usual[code as usize]));
}

pub struct RowFilter<'a> {
    pub column: &'a str,
    value: &'a str,
    is_negated: bool,
}

impl<'a> RowFilter<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let (column, value) = sides(text, TableSetting::Where, "system=A")?;
        Ok(Self { column: column.trim_end_matches('!').trim(), value, is_negated: column.ends_with('!') })
    }
}

/// Several values for one column are alternatives.
pub fn choose_rows(frame: &mut DataFrame, conditions: &[String]) -> Result<()> {
    let conditions = conditions.iter().map(|text| RowFilter::parse(text)).collect::<Result<Vec<_>>>()?;
    for condition in &conditions {
        let at = frame.require(condition.column)?;
        let is_alike = |other: &&RowFilter| {
            frame.find(other.column) == Some(at) && other.is_negated == condition.is_negated
        };

        let values: Vec<String> = conditions.iter().filter(is_alike).map(|alike| key(alike.value)).collect();
        let kept = frame.columns[at].by_code(|cell| values.contains(&key(cell)) != condition.is_negated);
        if !frame.columns[at].codes().iter().any(|&code| kept[code as usize]) {
            let name = quoted(condition.column);
            let found = first_few(frame.columns[at].values().map(quoted));
            return Err(frame.error(format!("no row is left when chosen by {name}, which has {found}.")));
        }
        frame.retain(|frame, row| kept[frame.columns[at].codes()[row] as usize])?;
    }
    Ok(())
}

/// The column whose cells are lists with an object for each rating, if there is one.
fn list_of_ratings(frame: &DataFrame, options: &RatingsOptions) -> Result<Option<usize>> {
    let lists: Vec<(usize, Vec<String>)> =
        (0..frame.columns.len()).filter_map(|at| Some((at, frame.columns[at].keys_in_lists()?))).collect();
    if let Some(label) = &options.label {
        let is_inside = |(at, keys): &&(usize, Vec<String>)| {
            let path = label.strip_prefix(&frame.columns[*at].name).and_then(|rest| rest.strip_prefix('.'));
            path.and_then(|path| path.split('.').next())
                .is_some_and(|first| keys.iter().any(|key| key == first))
        };
        return Ok(lists.iter().find(is_inside).map(|&(at, _)| at));
    }

    let holds_ratings = |(at, keys): &&(usize, Vec<String>)| {
        let name = &frame.columns[*at].name;
        has_word(name, RATINGS) || has_word(name, PERSON) || keys.iter().any(|key| RATER.rank(key).is_some())
    };
    match lists.iter().filter(holds_ratings).collect::<Vec<_>>()[..] {
        [] => Ok(None),
        [(only, _)] => Ok(Some(*only)),
        ref several => {
            let names = frame.names(several.iter().map(|(at, _)| *at));
            let mut ambiguity = frame.ambiguity(format!("each of {names} is a list of ratings."));
            for (at, keys) in several {
                let key = keys.iter().find(|key| LABEL.rank(key).is_some()).or(keys.first());
                let path = format!("{}.{}", frame.columns[*at].name, key.map_or("", String::as_str));
                ambiguity = ambiguity.or(
                    format!("{} holds the labels", quoted(&path)),
                    TableSetting::LabelColumn,
                    [path],
                );
            }
            Err(ambiguity.into())
        }
    }
}

/// In a batch's results, the item is among the `Input.` columns and the label among the `Answer.` ones.
fn mechanical_turk(
    frame: &mut DataFrame,
    options: &mut RatingsOptions,
    notes: &mut Vec<Message>,
) -> Result<()> {
    let Some((hit, worker)) = frame.find("HITId").zip(frame.find("WorkerId")) else { return Ok(()) };

    let with_prefix = |frame: &DataFrame, prefix: &str| -> Vec<usize> {
        (0..frame.columns.len())
            .filter(|&at| frame.columns[at].name.to_lowercase().starts_with(prefix))
            .collect()
    };
    let answers = with_prefix(frame, "answer.");
    if answers.is_empty() {
        return Ok(());
    }

    if let Some(status) = frame.find("AssignmentStatus") {
        let before = frame.rows();
        frame.retain(|frame, row| plain_name(frame.columns[status].cell(row)) != "rejected")?;
        if frame.rows() < before {
            notes.push(
                format!(
                    "{}: {} left out.",
                    frame.file_name,
                    counted(before - frame.rows(), "rejected assignment")
                )
                .into(),
            );
        }
    }

    if options.item.is_empty() {
        let is_as_fine = |&at: &usize| frame.columns[at].codes() == frame.columns[hit].codes();
        let named = ITEM.best_of(frame, with_prefix(frame, "input.").into_iter().filter(is_as_fine));
        options.item.push(frame.columns[named.first().copied().unwrap_or(hit)].name.clone());
    }

    let is_spare = |&at: &usize| {
        at != worker && !answers.contains(&at) && CLUSTER.rank(&frame.columns[at].name).is_none()
    };
    options
        .ignored
        .extend((0..frame.columns.len()).filter(is_spare).map(|at| frame.columns[at].name.clone()));
    Ok(())
}
