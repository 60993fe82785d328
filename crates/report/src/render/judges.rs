//! Judges' figures and rows, for a terminal or a page of the console.

use serde::Serialize;
use tacit_base::text::words::{counted, one_line, shortened};

use super::sections::judges::table;
use super::terminal::{aligned, joined, wrapped};
use crate::analysis::judges::{JudgeRanking, JudgeResults, JudgeReview, ReviewedRow, RowOutcome};

/// Of a text or a reply, at a terminal.
const SHOWN_CHARS: usize = 600;

/// A ranking as the report has it, in words and rounded figures.
#[derive(Serialize)]
pub struct RankingTable {
    title: String,
    columns: Vec<String>,
    /// Each cell's text, and its interval if it has one.
    rows: Vec<Vec<(String, Option<String>)>>,
    notes: Vec<String>,
    warnings: Vec<String>,
}

impl From<&JudgeRanking> for RankingTable {
    fn from(ranking: &JudgeRanking) -> Self {
        let table = table(ranking);
        let (rows, footnotes) = table.show();
        let cells = rows.into_iter().map(|row| {
            let cells = row.into_iter();
            cells
                .map(|cell| (cell.text, cell.interval.or(cell.footnote.map(|it| format!("({it})")))))
                .collect()
        });
        let footnotes = footnotes.into_iter().map(|(letter, text)| format!("({letter}) {text}"));
        Self {
            columns: table.columns.iter().map(|column| column.title.clone()).collect(),
            rows: cells.collect(),
            notes: [table.full_note()].into_iter().chain(footnotes).collect(),
            warnings: ranking.warnings.clone(),
            title: table.title,
        }
    }
}

pub fn summary(results: &JudgeResults) -> String {
    let mut parts = Vec::from_iter(results.rankings.iter().map(|ranking| aligned(&table(ranking))));
    parts.push(results.hidden_use.in_words());
    joined(parts, &results.all_warnings())
}

/// Of so many `judges`, with at most so many `rows` of each outcome. `closing` follows the figures.
pub fn review(review: &JudgeReview, judges: usize, rows: usize, closing: &str) -> String {
    let mut parts = vec![aligned(&table(&review.figures))];
    parts.extend(review.conclusion().map(|sentence| wrapped(&sentence, "", "")));
    parts.push(wrapped(closing, "", ""));
    for &outcome in RowOutcome::all(judges).iter().filter(|_| !review.listed_rows.is_empty()) {
        let count = review.with(outcome).count();
        let shown =
            if (1..count).contains(&rows) { format!(", of which the first {rows}") } else { String::new() };
        parts.push(format!("{}: {}{shown}", outcome.title(), counted(count, "row")));
        parts.extend(review.with(outcome).take(rows).map(row));
    }
    joined(parts, &review.figures.warnings)
}

fn row(row: &ReviewedRow) -> String {
    let line = |indent: &str, text: &str| wrapped(&shortened(&one_line(text), SHOWN_CHARS), indent, indent);
    let mut lines = line("  ", &row.id);
    for text in [&row.context, &row.text].into_iter().filter(|text| !text.is_empty()) {
        lines += &line("    ", text);
    }
    lines += &line("    ", &format!("People: {}", row.people_in_words()));
    for verdict in &row.verdicts {
        let answer = verdict.verdict.as_deref().unwrap_or("no verdict");
        lines += &line("    ", &format!("{}: {answer}", verdict.judge));
        lines.extend(verdict.reasons.iter().map(|reply| line("      | ", reply)));
    }
    lines
}
