//! Tacit's own export of answers, of which the rows count that a report counts.

use tacit_base::error::ambiguity::{Ambiguity, TableSetting};
use tacit_base::error::{Message, Remedy, Result};
use tacit_base::text::spelling::key;
use tacit_base::text::words::{among, counted, first_few, quoted};
use tacit_items::stamps;

use crate::tabular::Interner;
use crate::tabular::frame::DataFrame;
use crate::tabular::ratings::{ParsedRatings, RatingsLayout, RatingsOptions, weighing_column};

const LONG: [&str; 7] = ["participant", "cohort", "source", "measure", "item", "answer", "included"];
const WIDE: [&str; 5] = ["participant", "cohort", "included", "standing", "failed_checks"];
/// The measures of the built-in plan where people rate the model's decision.
const BY_POLARITY: &str = "discard reason correction removal";

pub fn fits(frame: &DataFrame) -> Result<bool> {
    let has = |names: &[&str]| names.iter().all(|name| frame.find(name).is_some());
    if has(&WIDE) && !has(&LONG) {
        return Err(frame.error("this is Tacit's wide export.").with_remedy(Remedy::ExportLong));
    }
    Ok(has(&LONG))
}

pub fn keep_counted(
    frame: &mut DataFrame,
    options: &mut RatingsOptions,
    notes: &mut Vec<Message>,
) -> Result<()> {
    let mut left_out = Vec::new();
    let mut leave = |frame: &mut DataFrame, why: &str, goes: &dyn Fn(&DataFrame, usize) -> bool| {
        let before = frame.rows();
        frame.retain(|frame, row| !goes(frame, row))?;
        if frame.rows() < before {
            left_out.push(format!("{} {why}", counted(before - frame.rows(), "row")));
        }
        Result::<()>::Ok(())
    };

    leave(frame, "of people who are not included", &|frame, row| !is_true(cell(frame, "included", row)))?;
    leave(frame, "of checks, comments and questions about people", &|frame, row| {
        let measure = cell(frame, "measure", row);
        ["attention", "comment"].contains(&measure)
            || measure.ends_with("_on_checks")
            || cell(frame, "source", row).is_empty()
    })?;

    // As in a report, made-up cohorts count only when named.
    let is_named =
        options.conditions.iter().any(|it| it.starts_with("cohort=") || it.starts_with("simulated="));
    if !is_named && frame.rows() > 0 {
        if (0..frame.rows()).all(|row| is_made_up(frame, row)) {
            let ambiguity = frame.ambiguity(
                "all the included answers are of simulated participants or of models, and none of people.",
            );
            return Err(each_value(frame, ambiguity, "cohort")?.into());
        }
        leave(frame, "of simulated participants and of models", &is_made_up)?;
    }

    if frame.rows() == 0 {
        return Err(frame.error("this export has no answer of an included participant."));
    }

    for name in ["measure", "source"] {
        let column = &frame.columns[frame.require(name)?];
        if column.distinct() > 1 && options.by.as_deref() != Some(name) {
            let values = first_few(column.values().map(quoted));
            let ambiguity = frame.ambiguity(format!(
                "this export has several of {name}, which a report keeps apart: {values}."
            ));
            return Err(each_value(frame, ambiguity, name)?.into());
        }
    }

    if !left_out.is_empty() {
        notes.push(
            format!(
                "{} is an export of Tacit. Left out, as in a report: {}.",
                frame.file_name,
                left_out.join("; ")
            )
            .into(),
        );
    }

    if among(BY_POLARITY, cell(frame, "measure", 0)) {
        notes.push(
            format!(
                "{}: the built-in report settles this measure by polarity, and here it goes by plurality.",
                frame.file_name
            )
            .into(),
        );
    }

    if options.item.is_empty() {
        options.item.push("item".to_owned());
    }
    options.layout.get_or_insert(RatingsLayout::Long);
    options.rater.get_or_insert_with(|| "participant".to_owned());
    options.label.get_or_insert_with(|| "answer".to_owned());
    // The answers are a form's codes, so each is a label.
    options.keep_na = true;
    options.set_separator.get_or_insert_default();
    options.kept.extend(frame.columns[frame.require("answer")?].values().map(str::to_owned));
    Ok(())
}

/// Adds what the other columns tell of the raters.
pub fn annotate(ratings: &mut ParsedRatings) {
    let frame = &ratings.frame;
    let mut cohorts = Interner::default();
    let weighing = |row: usize| weighing_column::read(cell(frame, weighing_column::NAME, row));
    for row in
        (0..frame.rows()).filter(|&row| cell(frame, "form", row) == "adaptive" || weighing(row).is_some())
    {
        let Some(rater) = ratings.raters.find(cell(frame, "participant", row)) else { continue };
        ratings.adaptive.resize(ratings.raters.len(), None);
        ratings.adaptive[rater as usize] = Some(cohorts.intern(cell(frame, "cohort", row)) as usize);
    }

    for ((&item, &rater), &row) in ratings.item.iter().zip(&ratings.rater).zip(&ratings.row) {
        if let Some(&Some(cohort)) = ratings.adaptive.get(rater as usize) {
            ratings.weighed.extend(weighing(row as usize).map(|it| ((item as usize, cohort), it)));
        }
    }

    let any = |test: &dyn Fn(usize) -> bool| (0..frame.rows()).any(test);
    ratings.reading.is_made_up = any(&|row| is_made_up(frame, row));
    ratings.reading.stamp = if any(&|row| is_true(cell(frame, "simulated", row))) {
        Some(stamps::SIMULATED)
    } else if ratings.reading.is_made_up {
        Some(stamps::MODEL_FOR_PEOPLE)
    } else {
        any(&|row| is_true(cell(frame, "example", row))).then_some(stamps::EXAMPLE_ITEMS)
    };
}

fn each_value(frame: &DataFrame, ambiguity: Ambiguity, name: &str) -> Result<Ambiguity> {
    let values = frame.columns[frame.require(name)?].values();
    Ok(values.fold(ambiguity, |ambiguity, value| {
        ambiguity.or(format!("you want {}", quoted(value)), TableSetting::Where, [format!("{name}={value}")])
    }))
}

fn is_made_up(frame: &DataFrame, row: usize) -> bool {
    is_true(cell(frame, "simulated", row)) || !cell(frame, "model", row).is_empty()
}

fn cell<'a>(frame: &'a DataFrame, name: &str, row: usize) -> &'a str {
    let at = frame.columns.iter().position(|column| column.name.eq_ignore_ascii_case(name));
    at.map_or("", |at| frame.columns[at].cell(row))
}

/// A spreadsheet may have saved it in between.
fn is_true(cell: &str) -> bool {
    cell == "true" || (cell != "false" && ["true", "1"].contains(&key(cell).as_str()))
}
