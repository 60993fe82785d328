//! Writing to the terminal.

use std::io::{BufWriter, ErrorKind, StdoutLock, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::error::{Error, Result};

pub fn json(value: &impl Serialize) -> Result<()> {
    line(&serde_json::to_string_pretty(value).map_err(Error::internal)?)
}

pub fn text(text: &str) -> Result<()> {
    line(printable(text).trim_end())
}

/// A file's content, exactly as it is. If the reader has gone, as `head` does, the command still does
/// the rest of its work and gives its true status.
pub fn bytes(content: &[u8]) -> Result<()> {
    let written = std::io::stdout().lock().write_all(content).map_err(failed);
    written.or_else(|error| if is_closed_pipe(&error) { Ok(()) } else { Err(error) })
}

/// For a result too large to hold twice.
pub fn stream(write: impl FnOnce(&mut BufWriter<StdoutLock>) -> Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, std::io::stdout().lock());
    write(&mut out)?;
    out.flush().map_err(failed)
}

/// For `map_err`, on writing the result.
pub fn failed(source: std::io::Error) -> Error {
    Error::at(Path::new("standard output"))(source)
}

/// Writes named contents into `folder`, and gives their paths.
pub fn files(folder: &Path, files: &[(String, Vec<u8>)]) -> Result<Vec<PathBuf>> {
    std::fs::create_dir_all(folder).map_err(Error::at(folder))?;
    let write = |(name, content): &(String, Vec<u8>)| {
        let path = folder.join(name);
        std::fs::write(&path, content).map_err(Error::at(&path))?;
        Ok(path)
    };
    files.iter().map(write).collect()
}

/// Progress and warnings go to standard error, which leaves standard output to the result.
pub fn note(text: &str) {
    eprintln!("{}", printable(text));
}

/// Texts and replies come from outside, and must not send commands to the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}")
}

/// Rows under a header, in aligned columns.
pub fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let header = header.iter().map(|&title| title.to_owned()).collect();
    let rows: Vec<Vec<String>> = std::iter::once(header).chain(rows).collect();
    let width =
        |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max();
    let widths: Vec<usize> = (0..).map_while(width).collect();
    let aligned = |row: &Vec<String>| {
        let cells: Vec<String> =
            row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}")).collect();
        format!("{}\n", cells.join("  ").trim_end())
    };
    rows.iter().map(aligned).collect()
}

/// `tacit export … | head` is not a failure.
pub fn is_closed_pipe(error: &Error) -> bool {
    matches!(error, Error::File { source, .. } if source.kind() == ErrorKind::BrokenPipe)
}

fn line(text: &str) -> Result<()> {
    bytes(format!("{text}\n").as_bytes())
}
