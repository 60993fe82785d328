//! A table of results, before it is written as HTML, CSV, LaTeX or text.

use tacit_base::text::words::grouped;
use tacit_stats::{Estimate, Interval, Undefined};

use crate::analysis::{Estimates, Metric, MetricEstimate, NumberFormat};

pub struct ReportTable {
    /// The stem of its files.
    pub name: String,
    pub title: String,
    pub note: String,
    pub columns: Vec<ReportColumn>,
    /// How many rows a reader is shown. The CSV has them all.
    limit: usize,
}

pub struct ReportColumn {
    pub title: String,
    /// Its name in CSV.
    pub key: String,
    pub style: ColumnStyle,
    pub cells: Vec<ReportCell>,
}

#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ColumnStyle {
    /// Text that is shown only where it changes.
    Group,
    Name,
    /// Text that may run to several lines.
    Prose,
    Number,
}

#[derive(Clone, PartialEq)]
pub enum ReportCell {
    Empty,
    Text(String),
    Count(usize),
    Number { value: Estimate, interval: Option<Interval>, format: NumberFormat },
}

/// A cell as a reader sees it.
#[derive(Default, serde::Serialize)]
pub struct FormattedCell {
    pub text: String,
    pub interval: Option<String>,
    /// The letter of the footnote that says why a figure is undefined.
    pub footnote: Option<char>,
}

/// Builds a table a column at a time from a list of rows. A column with nothing in it is left out.
pub struct TableBuilder<R> {
    rows: Vec<R>,
    table: ReportTable,
}

impl ReportTable {
    pub fn builder<R>(name: &str, title: &str, rows: impl IntoIterator<Item = R>) -> TableBuilder<R> {
        let name = name.to_owned();
        let title = title.to_owned();
        let table = Self { name, title, note: String::new(), columns: Vec::new(), limit: usize::MAX };
        TableBuilder { rows: rows.into_iter().collect(), table }
    }

    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.cells.len())
    }

    pub fn shown(&self) -> usize {
        self.rows().min(self.limit)
    }

    /// The rows that a reader is shown, and the footnotes that they refer to.
    pub fn show(&self) -> (Vec<Vec<FormattedCell>>, Vec<(char, String)>) {
        let mut reasons: Vec<Undefined> = Vec::new();
        let mut letter = |reason| {
            if !reasons.contains(&reason) {
                reasons.push(reason);
            }
            ('a'..='z').zip(&reasons).find(|(_, known)| **known == reason).map(|(letter, _)| letter)
        };

        let mut rows = Vec::new();
        for row in 0..self.shown() {
            let repeats = |column: &&ReportColumn| {
                column.style == ColumnStyle::Group && row > 0 && column.cells[row - 1] == column.cells[row]
            };
            let repeated = self.columns.iter().take_while(repeats).count();
            let cells = self.columns[repeated..].iter().map(|column| column.cells[row].show(&mut letter));
            rows.push(std::iter::repeat_with(FormattedCell::default).take(repeated).chain(cells).collect());
        }

        let footnotes =
            ('a'..='z').zip(reasons).map(|(letter, reason)| (letter, format!("Not defined: {reason}.")));
        (rows, footnotes.collect())
    }

    /// The note, with what the brackets mean and where any further rows are.
    pub fn full_note(&self) -> String {
        let mut sentences = vec![self.note.clone()];
        if self.columns.iter().any(ReportColumn::has_intervals) {
            sentences.push("Brackets hold 95% intervals.".to_owned());
        }
        if self.shown() < self.rows() {
            let shown = self.shown();
            let rows = grouped(self.rows());
            sentences.push(format!(
                "The first {shown} of {rows} rows; the report's folder has them all in tables/{}.csv.",
                self.name
            ));
        }
        sentences.join(" ").trim().to_owned()
    }
}

impl ReportColumn {
    pub fn has_intervals(&self) -> bool {
        self.cells.iter().any(|cell| matches!(cell, ReportCell::Number { interval: Some(_), .. }))
    }
}

impl ReportCell {
    pub fn text(text: impl ToString) -> Self {
        Some(text.to_string()).filter(|text| !text.is_empty()).map_or(Self::Empty, Self::Text)
    }

    pub fn number(value: Estimate, format: NumberFormat) -> Self {
        Self::Number { value, interval: None, format }
    }

    /// Empty where there is no count.
    pub fn count(count: Option<usize>) -> Self {
        count.map_or(Self::Empty, Self::Count)
    }

    /// Empty where there is no value.
    pub fn optional(value: Option<f64>, format: NumberFormat) -> Self {
        value.map_or(Self::Empty, |value| Self::number(Ok(value), format))
    }

    /// As [`Self::metric`], without the interval.
    pub fn bare_metric(estimates: &Estimates, metric: Metric) -> Self {
        estimates.get(metric).map_or(Self::Empty, |estimate| Self::number(estimate.value, metric.format()))
    }

    pub fn metric(estimates: &Estimates, metric: Metric) -> Self {
        let cell = |MetricEstimate { value, interval, .. }| Self::Number {
            value,
            interval,
            format: metric.format(),
        };
        estimates.get(metric).map_or(Self::Empty, cell)
    }

    fn show(&self, footnote: &mut impl FnMut(Undefined) -> Option<char>) -> FormattedCell {
        let plain = |text| FormattedCell { text, ..FormattedCell::default() };
        match *self {
            Self::Empty => FormattedCell::default(),
            Self::Text(ref text) => plain(text.clone()),
            Self::Count(count) => plain(grouped(count)),
            Self::Number { value: Err(reason), .. } => {
                FormattedCell { footnote: footnote(reason), ..plain("n/a".into()) }
            }
            Self::Number { value: Ok(value), interval, format } => {
                let bound = |value| format.show_bound(value).replace('%', "");
                let interval =
                    interval.map(|Interval { low, high, .. }| format!("[{}, {}]", bound(low), bound(high)));
                FormattedCell { interval, ..plain(format.show(value)) }
            }
        }
    }
}

impl<R> TableBuilder<R> {
    pub fn column(self, title: &str, style: ColumnStyle, cell: impl Fn(&R) -> ReportCell) -> Self {
        self.keyed(title, &slug(title, '_'), style, cell)
    }

    /// A column named from the data, which keeps its name in CSV: as slugs, "-1" and "1" would be alike.
    pub fn named(self, name: &str, style: ColumnStyle, cell: impl Fn(&R) -> ReportCell) -> Self {
        self.keyed(name, name, style, cell)
    }

    pub fn text<S: ToString>(self, title: &str, style: ColumnStyle, text: impl Fn(&R) -> S) -> Self {
        self.column(title, style, |row| ReportCell::text(text(row)))
    }

    pub fn count(self, title: &str, count: impl Fn(&R) -> usize) -> Self {
        self.column(title, ColumnStyle::Number, |row| ReportCell::Count(count(row)))
    }

    /// A column for each metric that some row has.
    pub fn metrics(self, metrics: &[Metric], estimates: impl Fn(&R) -> &Estimates) -> Self {
        let add =
            |table: Self, &metric| table.metric(metric, |row| ReportCell::metric(estimates(row), metric));
        metrics.iter().fold(self, add)
    }

    /// A column with a metric's title and key, whose cells are made some other way.
    pub fn metric(self, metric: Metric, cell: impl Fn(&R) -> ReportCell) -> Self {
        self.keyed(metric.title(), metric.key(), ColumnStyle::Number, cell)
    }

    /// Shows a reader only the first rows; with 0, the table is only a CSV file.
    pub fn first(mut self, rows: usize) -> Self {
        self.table.limit = rows;
        self
    }

    /// Ends the table with the note that goes beneath it.
    pub fn note(self, note: &str) -> ReportTable {
        ReportTable { note: note.to_owned(), ..self.table }
    }

    /// A column with one name for readers and another in CSV.
    pub fn keyed(
        mut self,
        title: &str,
        key: &str,
        style: ColumnStyle,
        cell: impl Fn(&R) -> ReportCell,
    ) -> Self {
        let cells: Vec<ReportCell> = self.rows.iter().map(cell).collect();
        if cells.iter().any(|cell| *cell != ReportCell::Empty) {
            let key = unique(key, '_', |key| self.table.columns.iter().any(|column| column.key == key));
            self.table.columns.push(ReportColumn { title: title.to_owned(), key, style, cells });
        }
        self
    }
}

/// Lower-case letters and digits, with `separator` for whatever was between them.
pub fn slug(text: &str, separator: char) -> String {
    const MAX_SLUG_CHARS: usize = 50;
    let text: String =
        text.to_lowercase().chars().filter(|&letter| letter != '\'').take(MAX_SLUG_CHARS).collect();
    let words: Vec<&str> =
        text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join(&separator.to_string())
}

/// `name`, with a number after it if it is taken.
pub fn unique(name: &str, separator: char, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{name}{separator}{number}"));
    std::iter::once(name.to_owned()).chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}
