//! Tables and texts as people really save them.
//!
//! Readers take a file's name and bytes, so that uploads and paths are read alike. Each gives the
//! same value for a file however it was saved, or an error that names the place and the remedy.
//! `docs/reference/files.md` states the formats and limits.

mod chat;
pub mod column;
pub mod contexts;
mod delimited;
mod document;
mod evaluation;
pub mod frame;
pub mod heading;
mod interner;
pub mod items;
mod json;
mod parquet;
pub mod ratings;
mod records;
mod row;
mod table;
mod workbook;
pub mod write;

use std::borrow::Cow;
use std::path::Path;

pub use tacit_base::text::encoding::WithNotes;
use tacit_base::text::encoding::line_ends;

pub use self::document::{Dialect, TabularFile, TabularSheet};
pub use self::heading::{ColumnSpec, plain_name};
pub use self::interner::Interner;
pub use self::row::{Row, without_point_zero};
pub use self::table::Table;

/// Of a table of items.
const MAX_CELL_CHARS: usize = 50_000;

/// What a user gave, and what messages call it.
#[derive(Clone, Copy)]
pub struct InputFile<'a> {
    pub name: &'a str,
    pub bytes: &'a [u8],
}

/// The first line of `text`, and what follows its line end.
fn split_line(text: &str) -> (&str, &str) {
    match text.bytes().position(|byte| matches!(byte, b'\n' | b'\r')) {
        Some(end) if text[end..].starts_with("\r\n") => (&text[..end], &text[end + 2..]),
        Some(end) => (&text[..end], &text[end + 1..]),
        None => (text, ""),
    }
}

fn is_too_long(cell: &str) -> bool {
    cell.len() > MAX_CELL_CHARS && cell.chars().nth(MAX_CELL_CHARS).is_some()
}

/// With LF for each CRLF and CR.
fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// A file's name without its folders and its extension.
pub(crate) fn file_stem(file_name: &str) -> Cow<'_, str> {
    Path::new(file_name).file_stem().unwrap_or_default().to_string_lossy()
}

fn has_extension(file_name: &str, extensions: &[&str]) -> bool {
    let extension = Path::new(file_name).extension().unwrap_or_default();
    extensions.iter().any(|one| extension.eq_ignore_ascii_case(one))
}
