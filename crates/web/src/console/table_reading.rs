//! What the pages share on which someone checks how their table is read.

use serde::Serialize;
use serde_json::{Value, json};
use tacit_base::error::Error;
use tacit_base::error::ambiguity::TableSetting;
use tacit_base::text::words::{first_few, quoted, shortened};
use tacit_files::tabular::Dialect;
use tacit_files::tabular::frame::DataFrame;
use tacit_files::tabular::ratings::{RatingsLayout, RatingsOptions};

use super::form::FormState;
use super::remedies::sentence;

const FIRST_ROWS: usize = 5;
const SHOWN_CHARS: usize = 90;
const MAX_SHOWN_COLUMNS: usize = 60;
/// How the name of a column's list begins.
const USE: &str = "use-";

/// What the user chose where the table had two readings.
#[derive(Serialize)]
pub struct Choices(Vec<(String, TableSetting, Vec<String>)>);

impl Choices {
    /// Those made before, and the one whose button was just pressed.
    pub fn from_form(form: &FormState) -> Self {
        let mut said: Vec<_> = serde_json::from_str(form.text("said")).unwrap_or_default();
        said.extend(serde_json::from_str(form.text("remedy")).ok());
        if form.is_ticked("forget") {
            said.clear();
        }
        Self(said)
    }

    pub fn reminders(&self) -> Vec<String> {
        let reminder = |(case, setting, values): &(String, TableSetting, Vec<String>)| match setting {
            TableSetting::Layout | TableSetting::Overlap => sentence(&format!("{case}.")),
            _ => sentence(&format!("{case} ({}).", first_few(values.iter().map(|value| quoted(value))))),
        };
        self.0.iter().map(reminder).collect()
    }

    /// With what the form's lists and fields say.
    pub fn options(&self, form: &FormState) -> RatingsOptions {
        let mut options = RatingsOptions { dialect: dialect(form), ..RatingsOptions::default() };
        for (_, setting, values) in &self.0 {
            values.iter().for_each(|value| options.set(*setting, value));
        }
        for (column, role) in form.starting_with(USE) {
            serde_json::from_value(role.into()).into_iter().for_each(|setting| options.set(setting, column));
        }
        options.layout = RatingsLayout::named(form.text("layout")).or(options.layout);
        options.missing.extend(marks(form));
        options
    }
}

/// For a list.
pub fn layouts() -> Vec<[&'static str; 2]> {
    std::iter::once(["", "As it appears to be"])
        .chain(RatingsLayout::ALL.map(|it| [it.name(), it.meaning()]))
        .collect()
}

pub fn dialect(form: &FormState) -> Dialect {
    Dialect { no_header: form.is_ticked("no_header"), no_quotes: form.is_ticked("no_quotes") }
}

/// The cells that the user says mean no label.
pub fn marks(form: &FormState) -> Vec<String> {
    with_commas(form, "missing")
}

/// What was typed into a field with commas between.
pub fn with_commas(form: &FormState, field: &str) -> Vec<String> {
    form.text(field).split(',').map(str::trim).filter(|mark| !mark.is_empty()).map(str::to_owned).collect()
}

/// The beginning of each cell in the first few of `rows`.
pub fn first_rows<'a>(rows: impl Iterator<Item = impl Iterator<Item = &'a str>>) -> Vec<Vec<String>> {
    rows.take(FIRST_ROWS).map(|cells| cells.map(|cell| shortened(cell, SHOWN_CHARS)).collect()).collect()
}

/// The first rows, with the role of each column that `roles` names.
pub fn preview(frame: &DataFrame, roles: &[(&str, Vec<String>)]) -> Value {
    let role = |name: &String| {
        roles.iter().find(|(_, columns)| columns.contains(name)).map(|&(role, _)| role.trim_end_matches('s'))
    };
    let shown = || frame.columns.iter().filter(|column| !column.is_unnested).take(MAX_SHOWN_COLUMNS);
    let columns = shown().map(|column| json!({ "name": column.name, "field": format!("{USE}{}", column.name), "role": role(&column.name) }));
    let rows = first_rows((0..frame.rows()).map(|row| shown().map(move |column| column.cell(row))));
    json!({ "file": frame.file_name, "count": frame.rows(), "columns": columns.collect::<Vec<_>>(), "rows": rows })
}

/// A button for each reading that `error` offers, but for those that need a setting that the page `lacks`.
pub fn buttons(error: &Error, lacks: &[TableSetting]) -> Value {
    // A dialect is chosen with the file.
    let is_offered = |setting| {
        ![TableSetting::NoHeader, TableSetting::NoQuotes].contains(&setting) && !lacks.contains(&setting)
    };
    let remedies = error.table_readings().filter(|it| is_offered(it.setting));
    let buttons = remedies.map(|it| json!({ "label": sentence(&it.case), "value": json!((&it.case, it.setting, &it.values)).to_string() }));
    let needs_file = error.table_readings().any(|it| it.setting == TableSetting::NoHeader);
    json!({ "problem": sentence(error.problem()), "buttons": buttons.collect::<Vec<_>>(), "needs_file": needs_file })
}
