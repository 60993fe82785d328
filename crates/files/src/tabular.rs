//! Tables and texts as people really save them.
//!
//! Readers take a file's name and bytes, so that uploads and paths are read alike. Each gives the
//! same value for a file however it was saved, or an error that names the place and the remedy.
//! `docs/files.md` states the formats and limits.

pub mod column;
pub mod contexts;
mod delimited;
mod document;
mod encoding;
pub mod frame;
pub mod heading;
pub mod items;
mod json;
mod names;
pub mod ratings;
mod row;
mod table;
mod workbook;
pub mod write;

use std::fs;
use std::io::{ErrorKind, Read as _};
use std::path::Path;

pub use self::document::{Dialect, Document, Sheet};
pub use self::encoding::decode;
pub use self::heading::{Wanted, plain_name};
pub use self::names::Names;
pub use self::row::{Row, without_point_zero};
pub use self::table::Table;
use crate::error::{Error, Result};
pub use crate::words::quoted;

const MEGABYTE: u64 = 1 << 20;
const MAX_FILE_MEBIBYTES: usize = 512;

/// What a file holds, and what its owner should be told about how it was read.
#[derive(Clone, Debug, PartialEq)]
pub struct Read<T> {
    pub value: T,
    /// Whole sentences, each beginning with the file's name.
    pub notes: Vec<String>,
}

/// What a user gave, and what messages call it.
#[derive(Clone, Copy)]
pub struct File<'a> {
    pub name: &'a str,
    pub bytes: &'a [u8],
}

/// The bytes of a file or pipe that the user named.
pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    read_file_within(path, MAX_FILE_MEBIBYTES)
}

/// As [`read_file`], for a kind of file that has a lower limit.
pub fn read_file_within(path: &Path, max_mebibytes: usize) -> Result<Vec<u8>> {
    let (name, limit) = (path.display(), max_mebibytes as u64 * MEGABYTE);
    if path.is_dir() {
        return Err(Error::Invalid(format!("{name} is a folder. Name a file in it.")));
    }
    let file = fs::File::open(path).map_err(|error| match error.kind() {
        ErrorKind::NotFound => {
            Error::Invalid(format!("{name}: there is no such file. Check its name and folder."))
        }
        _ => Error::at(path)(error),
    })?;
    let within_limit = |size| match size <= limit {
        true => Ok(()),
        false => Err(Error::Invalid(format!(
            "{name} is over the limit of {max_mebibytes} MiB. Check that it is the right file, and split or shorten it."
        ))),
    };
    let size = file.metadata().map_err(Error::at(path))?.len();
    within_limit(size)?;
    // A pipe does not know its size, so the limit is applied to what was read as well.
    let mut bytes = Vec::with_capacity(size as usize);
    within_limit(file.take(limit + 1).read_to_end(&mut bytes).map_err(Error::at(path))? as u64)?;
    Ok(bytes)
}

/// A file with no name, which only this process can read, and which is gone once it is closed.
pub fn temporary_file() -> Result<fs::File> {
    tempfile::tempfile().map_err(Error::at(&std::env::temp_dir()))
}

/// The number of line ends in `text`, be they LF, CR LF or CR.
fn line_ends(text: &[u8]) -> usize {
    let ends_line = |at: usize| text[at] == b'\n' || (text[at] == b'\r' && text.get(at + 1) != Some(&b'\n'));
    (0..text.len()).filter(|&at| ends_line(at)).count()
}

/// The first line of `text`, and what follows its line end.
fn split_line(text: &str) -> (&str, &str) {
    match text.bytes().position(|byte| matches!(byte, b'\n' | b'\r')) {
        Some(end) => (&text[..end], &text[end + if text[end..].starts_with("\r\n") { 2 } else { 1 }..]),
        None => (text, ""),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_file_a_folder_and_a_huge_file_are_each_named() {
        let folder = tempfile::tempdir().unwrap();
        let refusal = |path: &Path| read_file(path).unwrap_err().to_string();
        assert!(refusal(&folder.path().join("gone.csv")).contains("gone.csv: there is no such file"));
        assert!(refusal(folder.path()).contains("is a folder"));
        let huge = folder.path().join("huge.csv");
        fs::File::create(&huge).unwrap().set_len(512 * MEGABYTE + 1).unwrap();
        assert!(refusal(&huge).contains("over the limit of 512 MiB"));
    }
}
