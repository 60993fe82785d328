//! Results as a terminal summary, a web page, and a folder of tables and figures.
//!
//! A report is a list of sections, each of which turns results into tables and charts without knowing
//! how they will be written out. See [`sections`] to add one.

pub mod annotation;
mod csv;
mod folder;
mod latex;
mod page;
pub mod rule_tasks;
pub mod scores;
mod sections;
pub mod sizing;
mod table;
mod terminal;
#[cfg(test)]
mod tests;

use std::path::Path;

use tacit_base::error::Result;
use tacit_forms::plan::AnalysisPlan;

pub use self::folder::write as write_files;
use self::sections::FilledSection;
pub use self::terminal::{probe_summary, summary};
use crate::analysis::Results;

/// Any report, ready to be written out.
struct Report<'a> {
    /// What sort of report it is.
    kind: &'a str,
    title: &'a str,
    /// Says on every table and figure that the data are not real.
    stamp: Option<&'a str>,
    findings: &'a [String],
    warnings: &'a [String],
    /// How the files were read.
    notes: &'a [String],
    methods: &'a str,
    /// Until there is something to report, the page leaves out the methods.
    is_empty: bool,
    sections: Vec<FilledSection>,
}

/// One self-contained page, with no scripts. Its styles are in a `<style>` element.
pub fn html(results: &Results) -> Result<String> {
    page::render(&Report::from_results(results)?)
}

/// The relative path and the bytes of every file. The same results give the same bytes.
pub fn files(results: &Results) -> Result<Vec<(String, Vec<u8>)>> {
    folder::files(&Report::from_results(results)?, results)
}

/// Writes [`files`] into `dir`, in place of any earlier report.
pub fn write(results: &Results, dir: &Path) -> Result<()> {
    folder::write(&files(results)?, dir)
}

/// Finds what in a plan would stop its report.
pub fn check(plan: &AnalysisPlan) -> Result<()> {
    sections::chosen(plan.sections.as_deref()).map(drop)
}

impl<'a> Report<'a> {
    fn from_results(results: &'a Results) -> Result<Self> {
        Ok(Self {
            kind: if results.assessments.is_empty() { "Report" } else { "Agreement report" },
            title: &results.title,
            stamp: results.stamp(),
            findings: &results.prose.findings,
            warnings: &results.prose.warnings,
            notes: &results.prose.notes,
            methods: &results.prose.methods,
            is_empty: !results.has_answers(),
            sections: sections::fill(results)?,
        })
    }
}
