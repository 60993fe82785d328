//! A report as a folder of files.

use std::path::Path;

use serde::Serialize;
use tacit_base::disk::out_file;
use tacit_base::error::{Error, Result};
use tacit_base::parallel::in_parallel;

use super::sections::{Figure, ReportBlock};
use super::{Report, csv, latex, page};
use crate::plot;
use crate::plot::Medium;

/// Lists the files of the report in a folder.
pub const CONTENTS: &str = "contents.txt";

pub fn files(report: &Report, data: &impl Serialize) -> Result<Vec<(String, Vec<u8>)>> {
    let json = serde_json::to_string_pretty(data).map_err(Error::internal)?;
    let methods: Vec<&str> = report.stamp.into_iter().chain([report.methods]).collect();
    let mut files = vec![
        ("report.html".to_owned(), page::render(report)?.into_bytes()),
        ("report.json".to_owned(), format!("{json}\n").into_bytes()),
        ("methods.txt".to_owned(), format!("{}\n", methods.join("\n\n")).into_bytes()),
    ];

    let overview = report.overview.iter().flat_map(|overview| &overview.blocks);
    let blocks = Vec::from_iter(overview.chain(report.sections.iter().flat_map(|section| &section.blocks)));
    let stamp = report.stamp;
    for of_block in in_parallel(&blocks, |block| block_files(block, stamp)) {
        files.extend(of_block?);
    }
    Ok(files)
}

fn block_files(block: &ReportBlock, stamp: Option<&str>) -> Result<Vec<(String, Vec<u8>)>> {
    match block {
        ReportBlock::Table(table) => {
            let mut files = vec![(format!("tables/{}.csv", table.name), csv::write(table, stamp)?)];
            if table.shown() > 0 {
                files.push((format!("tables/{}.tex", table.name), latex::write(table, stamp).into_bytes()));
            }
            Ok(files)
        }
        ReportBlock::Figure(figure) => Ok(figure_files(figure, stamp)?.into()),
        ReportBlock::Remark(_) => Ok(Vec::new()),
    }
}

/// Tables and figures that an earlier report left in `dir` are removed, so that none is taken for part
/// of this one. Other files stay.
pub fn write(files: &[(String, Vec<u8>)], dir: &Path) -> Result<()> {
    out_file::create_folder(dir)?;
    let list = dir.join(CONTENTS);

    let is_ours = |name: &&str| {
        name.split_once('/').is_some_and(|(folder, file)| {
            ["tables", "figures"].contains(&folder) && !file.contains(['/', '\\'])
        })
    };
    for earlier in std::fs::read_to_string(&list).unwrap_or_default().lines().filter(is_ours) {
        std::fs::remove_file(dir.join(earlier)).ok();
    }

    for (name, bytes) in files {
        let path = dir.join(name);
        let folder = path.parent().unwrap_or(dir);
        out_file::create_folder(folder)?;
        out_file::write(&path, bytes)?;
    }

    let names: String = files.iter().map(|(name, _)| format!("{name}\n")).collect();
    out_file::write(&list, names)
}

fn figure_files(figure: &Figure, stamp: Option<&str>) -> Result<[(String, Vec<u8>); 3]> {
    let svg = figure.svg(stamp, Medium::Paper)?;
    let (png, pdf) = plot::png_and_pdf(&svg)?;
    let formats = [("svg", svg.into_bytes()), ("png", png), ("pdf", pdf)];
    Ok(formats.map(|(extension, bytes)| (format!("figures/{}.{extension}", figure.name), bytes)))
}
