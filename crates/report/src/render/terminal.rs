//! The summary that commands print.

use super::table::{ColumnStyle, FormattedCell, ReportTable};
use super::{Report, sections};
use crate::analysis::Results;

const LINE_WIDTH: usize = 100;

pub fn summary(results: &Results) -> String {
    let mut parts = vec![results.title.clone()];
    parts.extend(results.stamp().map(|stamp| format!("{stamp}.")));
    // The findings are of a table's whole, which says less than its groups do.
    let prose = &results.prose;
    let sentences = if results.has_groups() {
        [&prose.findings[..1], &prose.summary].concat()
    } else {
        prose.findings.clone()
    };
    parts.push(sentences.iter().map(|sentence| wrapped(sentence, "", "")).collect());
    if results.has_answers() {
        parts.extend(sections::headline_tables(results).iter().filter(|table| table.rows() > 0).map(aligned));
    }
    let rankings = results.judges().into_iter().flat_map(|judges| &judges.rankings);
    parts.extend(rankings.map(|ranking| aligned(&sections::judges::table(ranking))));
    let boards = results.study.iter().flat_map(|study| sections::leaderboard::brief(&study.leaderboard));
    parts.extend(boards.filter(|table| table.rows() > 0).map(|table| aligned(&table)));
    joined(parts, &results.prose.warnings)
}

/// The summary of a report that is not of agreement.
pub(super) fn brief(report: &Report, tables: &[ReportTable]) -> String {
    let mut parts = vec![report.title.to_owned()];
    parts.extend(report.stamp.map(|stamp| format!("{stamp}.")));
    parts.extend(tables.iter().filter(|table| table.rows() > 0).map(aligned));
    joined(parts, report.warnings)
}

pub(super) fn joined(mut parts: Vec<String>, warnings: &[String]) -> String {
    if !warnings.is_empty() {
        let warnings: String = warnings.iter().map(|warning| wrapped(warning, "- ", "  ")).collect();
        parts.push(format!("Warnings\n{warnings}"));
    }
    parts.iter().map(|part| format!("{}\n", part.trim_end())).collect::<Vec<_>>().join("\n")
}

/// The checks of the NLI probe.
pub fn probe_summary(results: &Results) -> String {
    let probes = results.study.as_ref().map_or(&[][..], |study| &study.probes);
    let mut parts: Vec<String> = results.stamp().map(|stamp| format!("{stamp}.\n")).into_iter().collect();
    parts.extend(
        sections::probe::checks(results, probes).iter().filter(|table| table.rows() > 0).map(aligned),
    );
    parts.push(wrapped(&sections::probe::note(probes), "", ""));
    parts.join("\n")
}

pub(super) fn aligned(table: &ReportTable) -> String {
    let (rows, footnotes) = table.show();
    let text = |cell: &FormattedCell| {
        let footnote = cell.footnote.map(|letter| format!("({letter})"));
        cell.interval
            .as_ref()
            .or(footnote.as_ref())
            .map_or(cell.text.clone(), |after| format!("{} {after}", cell.text))
    };

    let mut lines = vec![table.columns.iter().map(|column| column.title.clone()).collect::<Vec<_>>()];
    lines.extend(rows.iter().map(|row| row.iter().map(text).collect()));
    for (position, column) in table.columns.iter().enumerate() {
        let width = lines.iter().map(|line| line[position].chars().count()).max().unwrap_or(0);
        // Figures of one format have one width, so they line up from the left when intervals follow.
        let from_right = column.style == ColumnStyle::Number && !column.has_intervals();
        for cell in lines.iter_mut().map(|line| &mut line[position]) {
            *cell = if from_right { format!("{cell:>width$}") } else { format!("{cell:width$}") };
        }
    }

    let lines: String = lines.iter().map(|line| format!("{}\n", line.join("  ").trim_end())).collect();
    let footnotes: String = footnotes.iter().map(|(letter, text)| format!("({letter}) {text}\n")).collect();
    let rest = (table.shown() < table.rows())
        .then(|| format!("The first {} of {} rows.\n", table.shown(), table.rows()));
    format!("{}\n{lines}{footnotes}{}", table.title, rest.unwrap_or_default())
}

pub(super) fn wrapped(text: &str, first: &str, indent: &str) -> String {
    let mut lines = String::new();
    let mut line = first.to_owned();
    for (position, word) in text.split(' ').enumerate() {
        if position > 0 && line.chars().count() + word.chars().count() >= LINE_WIDTH {
            lines += &format!("{line}\n");
            line = indent.to_owned();
        } else if position > 0 {
            line.push(' ');
        }
        line += word;
    }
    format!("{lines}{line}\n")
}
