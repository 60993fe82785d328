//! Results as a terminal summary, a web page, and a folder of tables and figures.
//!
//! A report is a list of sections, each of which turns results into tables and charts without knowing
//! how they will be written out. See [`sections`] to add one.

pub mod annotation;
mod csv;
mod folder;
pub mod judges;
mod latex;
mod page;
pub mod rule_tasks;
#[cfg(test)]
mod sample_tests;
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
use self::sections::{FilledSection, ReportBlock};
pub use self::terminal::{probe_summary, summary};
use crate::analysis::Results;

/// Any report, ready to be written out.
struct Report<'a> {
    /// Above the title: what sort of report it is, or what it is of.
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
    /// With one, the page opens with it, and all the rest is a folded appendix.
    overview: Option<Overview<'a>>,
    sections: Vec<FilledSection>,
}

/// What a reader needs first.
struct Overview<'a> {
    /// What the results rest on.
    basis: &'a str,
    summary: &'a [String],
    caveats: &'a [String],
    /// A table, and a figure if there is one.
    blocks: Vec<ReportBlock>,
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
        let prose = &results.prose;
        let (blocks, sections) = sections::fill(results)?;
        let basis = prose.findings.first().filter(|&basis| !prose.summary.contains(basis));
        let overview = Overview {
            basis: basis.map_or("", String::as_str),
            summary: &prose.summary,
            caveats: &prose.caveats,
            blocks,
        };

        Ok(Self {
            kind: &results.title,
            title: &prose.heading,
            stamp: results.stamp(),
            findings: &results.prose.findings,
            warnings: &results.prose.warnings,
            notes: &results.prose.notes,
            methods: &results.prose.methods,
            is_empty: !results.has_answers(),
            overview: Some(overview),
            sections,
        })
    }
}
