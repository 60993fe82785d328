//! The backup file, which has one JSON value to a line:
//!
//! ```text
//! {"tacit_backup":1,"tacit":"0.1.0","made_at":"…","migrations":[1,2]}
//! {"table":{"name":"runs","columns":[["id","integer"],["name","text"]]}}
//! [1,"pilot"]
//! {"table_end":{"rows":1,"digest":"…","last_id":1}}
//! {"end":{"sha256":"…"}}
//! ```
//!
//! The last line has the digest of every byte before it.

use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tacit_base::error::{Error, Result};
use tacit_base::{digest, format_version};
use tacit_store::database::transfer::{TableSchema, TransferRow};

use super::fingerprint::Fingerprint;

const FORMAT: u32 = 1;
const OPENING: &[u8] = b"{\"tacit_backup\":";
const MAX_LINE_MEBIBYTES: usize = 256;
const BUFFER_BYTES: usize = 1 << 16;

#[derive(Debug, Serialize, Deserialize)]
pub struct BackupHeader {
    tacit_backup: u32,
    /// The version that made it.
    pub tacit: String,
    pub made_at: Timestamp,
    pub migrations: Vec<i64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableEnd {
    pub rows: usize,
    digest: String,
    /// The highest id that the table had ever given out.
    pub last_id: Option<i64>,
}

/// A line that is neither the header nor a row.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum MarkerLine {
    Table(TableSchema),
    TableEnd(TableEnd),
    End { sha256: String },
}

pub enum TableLine<'a> {
    Row(&'a [u8]),
    End(TableEnd),
}

pub struct BackupWriter<'a> {
    output: BufWriter<&'a File>,
    path: &'a Path,
    whole: Sha256,
    table: Fingerprint,
}

/// It checks each table at its end, and the whole at the file's.
pub struct BackupReader<'a> {
    input: BufReader<&'a File>,
    path: &'a Path,
    /// Of the lines before `line`.
    whole: Sha256,
    line: Vec<u8>,
    number: usize,
    table: (String, Fingerprint),
}

impl BackupHeader {
    pub fn new(migrations: Vec<i64>, made_at: Timestamp) -> Self {
        Self { tacit_backup: FORMAT, tacit: env!("CARGO_PKG_VERSION").to_owned(), made_at, migrations }
    }
}

impl TableEnd {
    pub fn matches(&self, found: &Fingerprint) -> bool {
        self.rows == found.rows && self.digest == found.digest()
    }
}

impl<'a> BackupWriter<'a> {
    pub fn begin(file: &'a File, path: &'a Path, header: &BackupHeader) -> Result<Self> {
        let output = BufWriter::with_capacity(BUFFER_BYTES, file);
        let mut writer = Self { output, path, whole: Sha256::new(), table: Fingerprint::default() };
        writer.put(&line(header)?).map(|()| writer)
    }

    pub fn begin_table(&mut self, table: &TableSchema) -> Result<()> {
        self.put(&line(&MarkerLine::Table(table.clone()))?)
    }

    pub fn row(&mut self, row: &TransferRow) -> Result<()> {
        let line = line(row)?;
        if line.len() > MAX_LINE_MEBIBYTES << 20 {
            return Err(Error::invalid(format!(
                "a row takes over {MAX_LINE_MEBIBYTES} MiB, the most for a backup. Use the database's own tools."
            )));
        }
        self.table.add(&line);
        self.put(&line)
    }

    pub fn end_table(&mut self, last_id: Option<i64>) -> Result<TableEnd> {
        let table = std::mem::take(&mut self.table);
        let end = TableEnd { rows: table.rows, digest: table.digest(), last_id };
        self.put(&line(&MarkerLine::TableEnd(end.clone()))?).map(|()| end)
    }

    pub fn end(mut self) -> Result<()> {
        self.put(&last_line(&self.whole)?)?;
        self.output.flush().map_err(Error::at(self.path))
    }

    fn put(&mut self, line: &[u8]) -> Result<()> {
        self.whole.update(line);
        self.output.write_all(line).map_err(Error::at(self.path))
    }
}

impl<'a> BackupReader<'a> {
    /// From the start of the file, wherever it stands.
    pub fn begin(mut file: &'a File, path: &'a Path) -> Result<(Self, BackupHeader)> {
        file.rewind().map_err(Error::at(path))?;
        let mut input = BufReader::with_capacity(BUFFER_BYTES, file);
        if !input.fill_buf().map_err(Error::at(path))?.starts_with(OPENING) {
            return Err(Error::invalid(format!(
                "{} is not a file made by `tacit backup`. If it was compressed or encrypted, undo that first.",
                path.display()
            )));
        }

        let mut reader = Self {
            input,
            path,
            whole: Sha256::new(),
            line: Vec::new(),
            number: 0,
            table: Default::default(),
        };
        reader.advance()?;

        // A later format may have another header, but for this one field.
        let format = reader.parsed::<serde_json::Value>()?["tacit_backup"].as_u64().unwrap_or(0);
        format_version::check(path.display(), format, FORMAT)?;
        reader.parsed().map(|header| (reader, header))
    }

    /// `None` after the last, if the file is whole.
    pub fn next_table(&mut self) -> Result<Option<TableSchema>> {
        self.advance()?;
        match self.parsed()? {
            MarkerLine::Table(table) => {
                self.table = (table.name.clone(), Fingerprint::default());
                Ok(Some(table))
            }
            MarkerLine::TableEnd(_) => Err(self.out_of_place()),
            MarkerLine::End { .. } if self.line != last_line(&self.whole)? => {
                Err(damaged(self.path, "it was changed after it was made"))
            }
            MarkerLine::End { .. } => match self.input.fill_buf().map_err(Error::at(self.path))? {
                [] => Ok(None),
                _ => Err(damaged(self.path, "something was added after its end")),
            },
        }
    }

    pub fn next_piece(&mut self) -> Result<TableLine<'_>> {
        self.advance()?;
        if self.line.starts_with(b"[") {
            self.table.1.add(&self.line);
            return Ok(TableLine::Row(&self.line));
        }
        let (name, found) = &self.table;
        match self.parsed()? {
            MarkerLine::TableEnd(end) if end.matches(found) => Ok(TableLine::End(end)),
            MarkerLine::TableEnd(TableEnd { rows, .. }) if rows != found.rows => {
                Err(damaged(self.path, &format!("the table {name:.80} has {} of {rows} rows", found.rows)))
            }
            MarkerLine::TableEnd(_) => {
                Err(damaged(self.path, &format!("a row of the table {name:.80} was changed")))
            }
            _ => Err(self.out_of_place()),
        }
    }

    fn advance(&mut self) -> Result<()> {
        self.whole.update(&self.line);
        self.line.clear();
        self.number += 1;
        let number = self.number;
        let most = MAX_LINE_MEBIBYTES << 20;
        let read = self.input.by_ref().take(most as u64).read_until(b'\n', &mut self.line);
        let fault = match read.map_err(Error::at(self.path))? {
            _ if self.line.ends_with(b"\r\n") => {
                "its line ends were converted, as if it were text".to_owned()
            }
            _ if self.line.ends_with(b"\n") => return Ok(()),
            length if length == most => format!("line {number} is over {MAX_LINE_MEBIBYTES} MiB"),
            _ => format!("it is cut short at line {number}"),
        };
        Err(damaged(self.path, &fault))
    }

    fn parsed<T: serde::de::DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.line).map_err(|_| self.out_of_place())
    }

    fn out_of_place(&self) -> Error {
        damaged(self.path, &format!("line {} is not what it should be", self.number))
    }
}

/// Going by its first bytes.
pub fn is_backup(path: &Path) -> bool {
    let mut start = [0; OPENING.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == OPENING
}

pub fn damaged(path: &Path, fault: &str) -> Error {
    Error::invalid(format!("{} is damaged: {fault}. Copy it again, or use another backup.", path.display()))
}

pub fn newer(path: &Path) -> Error {
    Error::invalid(format!("{} was made by a newer Tacit. Upgrade Tacit to restore it.", path.display()))
}

fn last_line(whole: &Sha256) -> Result<Vec<u8>> {
    line(&MarkerLine::End { sha256: digest::finish_hex(whole.clone()) })
}

pub fn line(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut line = serde_json::to_vec(value).map_err(Error::internal)?;
    line.push(b'\n');
    Ok(line)
}
