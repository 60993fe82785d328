//! Writing to the terminal.

use std::io::{BufWriter, ErrorKind, IsTerminal, Stdout, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use tacit_base::disk::out_file;
use tacit_base::error::{Error, Message, Result};

use super::remedies;

pub fn json(value: &impl Serialize) -> Result<()> {
    line(&serde_json::to_string_pretty(value).map_err(Error::internal)?)
}

pub fn text(text: &str) -> Result<()> {
    line(printable(text).trim_end())
}

/// A file's content, by way of [`screen`]. If the reader has gone, as `head` does, the command still does
/// the rest of its work and gives its true status.
pub fn bytes(content: &[u8]) -> Result<()> {
    let written = screen().write_all(content).map_err(failed);
    written.or_else(|error| if is_closed_pipe(&error) { Ok(()) } else { Err(error) })
}

/// The reply in small letters, or `None` without a terminal.
pub fn ask(question: &str) -> Result<Option<String>> {
    if !std::io::stdin().is_terminal() {
        return Ok(None);
    }
    eprint!("{question} ");
    let mut reply = String::new();
    std::io::stdin().read_line(&mut reply).map_err(Error::internal)?;
    Ok(Some(reply.trim().to_lowercase()))
}

/// For a result too large to hold twice.
pub fn stream(write: impl FnOnce(&mut BufWriter<TerminalWriter>) -> Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, screen());
    write(&mut out)?;
    out.flush().map_err(failed)
}

/// Standard output. A file or a pipe gets every byte as it is, and a terminal gets no command.
pub fn screen() -> TerminalWriter {
    let out = std::io::stdout();
    TerminalWriter { is_terminal: out.is_terminal(), out, previous: 0 }
}

pub struct TerminalWriter<W = Stdout> {
    out: W,
    is_terminal: bool,
    /// A character may come in two writes.
    previous: u8,
}

impl<W: Write> Write for TerminalWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        if !self.is_terminal {
            return self.out.write(bytes);
        }
        let harmless = |&byte: &u8| match (std::mem::replace(&mut self.previous, byte), byte) {
            (_, b'\n' | b'\t') => byte,
            (_, b'\r') => b' ',
            (_, ..b' ' | 0x7f) => b'?',
            // U+0080 to U+009F are commands too, and become U+00BF, the inverted question mark.
            (0xc2, 0x80..=0x9f) => 0xbf,
            _ => byte,
        };
        let shown: Vec<u8> = bytes.iter().map(harmless).collect();
        self.out.write_all(&shown).map(|()| bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.out.flush()
    }
}

pub fn minute(time: jiff::Timestamp) -> String {
    time.strftime("%Y-%m-%d %H:%M UTC").to_string()
}

/// For `map_err`, on writing the result.
pub fn failed(source: std::io::Error) -> Error {
    Error::at(Path::new("standard output"))(source)
}

/// Writes named contents into `folder`, and gives their paths.
pub fn files(folder: &Path, files: &[(String, Vec<u8>)]) -> Result<Vec<PathBuf>> {
    out_file::create_folder(folder)?;
    let write = |(name, content): &(String, Vec<u8>)| {
        let path = folder.join(name);
        out_file::write(&path, content)?;
        Ok(path)
    };
    files.iter().map(write).collect()
}

/// Progress and warnings go to standard error, which leaves standard output to the result.
pub fn note(text: &str) {
    eprintln!("{}", printable(text));
}

/// What a reader of files had to say.
pub fn notes(notes: &[Message]) {
    notes.iter().for_each(|message| note(&remedies::worded(message)));
}

/// Texts and replies come from outside, and must not send commands to the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}")
}

/// Rows under a header, in aligned columns. A cell stays on its line, and a very long one widens no other.
pub fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    const WIDEST: usize = 200;
    let header = header.iter().map(|&title| title.to_owned()).collect();
    let rows: Vec<Vec<String>> = std::iter::once(header).chain(rows).collect();
    let width =
        |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max();
    let widths: Vec<usize> = (0..).map_while(width).collect();
    let aligned = |row: &Vec<String>| {
        let cells: Vec<String> = row
            .iter()
            .zip(&widths)
            .map(|(cell, &width)| format!("{:1$}", cell.replace(['\n', '\t'], " "), width.min(WIDEST)))
            .collect();
        format!("{}\n", cells.join("  ").trim_end())
    };
    rows.iter().map(aligned).collect()
}

/// `tacit export … | head` is not a failure.
pub fn is_closed_pipe(error: &Error) -> bool {
    error.cause::<std::io::Error>().is_some_and(|cause| cause.kind() == ErrorKind::BrokenPipe)
}

fn line(text: &str) -> Result<()> {
    bytes(format!("{text}\n").as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_terminal_gets_no_command_and_a_pipe_gets_every_byte() {
        let text = "é\u{1b}[2J\u{9b}31m\u{7}\tß\n";
        let written = |is_terminal| {
            let mut screen = TerminalWriter { out: Vec::new(), is_terminal, previous: 0 };
            text.bytes().for_each(|byte| screen.write_all(&[byte]).unwrap());
            String::from_utf8(screen.out).unwrap()
        };
        assert_eq!([written(true), written(false)], ["é?[2J¿31m?\tß\n", text]);
    }

    #[test]
    fn a_vast_cell_or_one_of_several_lines_stays_one_row() {
        let rows = [vec!["x".repeat(70_000), "1".into()], vec!["two\nlines".into(), "2".into()]];
        let printed = table(&["Text", "N"], rows);
        assert_eq!(printed.lines().count(), 3);
        assert!(printed.len() < 71_000);
    }
}
