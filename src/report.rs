//! Results as a terminal summary, a web page, and a folder of tables and figures.
//!
//! A report is a list of sections, each of which turns results into tables and charts without knowing
//! how they will be written out. See [`sections`] to add one.

mod csv;
mod latex;
mod page;
mod sections;
mod table;
mod terminal;
#[cfg(test)]
mod tests;

use std::path::Path;

use self::sections::{Block, Figure, Filled};
pub use self::terminal::{probe_summary, summary};
use crate::analysis::{Plan, Results};
use crate::error::{Error, Result};
use crate::plot;

/// Lists the files of the report in a folder.
const CONTENTS: &str = "contents.txt";

/// One self-contained page, with no scripts. Its styles are in a `<style>` element.
pub fn html(results: &Results) -> Result<String> {
    page::render(results, &sections::fill(results)?)
}

/// The relative path and the bytes of every file. The same results give the same bytes.
pub fn files(results: &Results) -> Result<Vec<(String, Vec<u8>)>> {
    let sections = sections::fill(results)?;
    let json = serde_json::to_string_pretty(results).map_err(Error::internal)?;
    let methods: Vec<&str> = results.stamp().into_iter().chain([&*results.prose.methods]).collect();
    let mut files = vec![
        ("report.html".to_owned(), page::render(results, &sections)?.into_bytes()),
        ("report.json".to_owned(), format!("{json}\n").into_bytes()),
        ("methods.txt".to_owned(), format!("{}\n", methods.join("\n\n")).into_bytes()),
    ];
    for block in sections.iter().flat_map(|Filled { blocks, .. }| blocks) {
        match block {
            Block::Table(table) => {
                files.push((format!("tables/{}.csv", table.name), csv::write(table, results.stamp())?));
                if table.shown() > 0 {
                    files.push((
                        format!("tables/{}.tex", table.name),
                        latex::write(table, results.stamp()).into_bytes(),
                    ));
                }
            }
            Block::Figure(figure) => files.extend(figure_files(figure, results)?),
            Block::Remark(_) => {}
        }
    }
    Ok(files)
}

/// Writes [`files`] into `dir`. Tables and figures that an earlier report left there are removed, so
/// that none is taken for part of this one. Other files stay.
pub fn write(results: &Results, dir: &Path) -> Result<()> {
    let (files, list) = (files(results)?, dir.join(CONTENTS));
    let is_ours = |name: &&str| {
        name.split_once('/').is_some_and(|(folder, file)| {
            ["tables", "figures"].contains(&folder) && !file.contains(['/', '\\'])
        })
    };
    for earlier in std::fs::read_to_string(&list).unwrap_or_default().lines().filter(is_ours) {
        std::fs::remove_file(dir.join(earlier)).ok();
    }
    for (name, bytes) in &files {
        let path = dir.join(name);
        let folder = path.parent().unwrap_or(dir);
        std::fs::create_dir_all(folder).map_err(Error::at(folder))?;
        std::fs::write(&path, bytes).map_err(Error::at(&path))?;
    }
    let names: String = files.iter().map(|(name, _)| format!("{name}\n")).collect();
    std::fs::write(&list, names).map_err(Error::at(&list))
}

/// Finds what in a plan would stop its report.
pub fn check(plan: &Plan) -> Result<()> {
    sections::chosen(plan.sections.as_deref()).map(drop)
}

fn figure_files(figure: &Figure, results: &Results) -> Result<[(String, Vec<u8>); 3]> {
    let svg = figure.svg(results)?;
    let (png, pdf) = plot::png_and_pdf(&svg)?;
    let formats = [("svg", svg.into_bytes()), ("png", png), ("pdf", pdf)];
    Ok(formats.map(|(extension, bytes)| (format!("figures/{}.{extension}", figure.name), bytes)))
}
