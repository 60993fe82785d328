//! The files that make up an SQLite database: keeping them private, and knowing them under any name.

use std::fs::File;
use std::io;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::disk::private_file;

/// The database in a data folder.
pub const SQLITE_FILE: &str = "tacit.sqlite";
/// Of the logs and the index that SQLite keeps beside a database. It gives them the database's permissions.
const SIDE_ENDINGS: [&str; 3] = ["-wal", "-shm", "-journal"];
const HEADER: &[u8; 16] = b"SQLite format 3\0";
/// As many as the system follows.
const MAX_LINKS: usize = 40;

/// Makes the folder and an empty database, if they are missing.
pub fn create(folder: &Path) -> io::Result<()> {
    private_file::create_folder(folder)?;
    // If this fails, opening the database says why.
    private_file::options().write(true).create_new(true).open(folder.join(SQLITE_FILE)).ok();
    Ok(())
}

/// For a database that an earlier Tacit made, or that was copied in. A folder that holds other things too, such
/// as a home folder, is not Tacit's to close.
pub fn restrict(folder: &Path) {
    // SQLite follows a link, and keeps its other files beside the database itself.
    let Ok(database) = folder.join(SQLITE_FILE).canonicalize() else { return };
    for ending in [""].into_iter().chain(SIDE_ENDINGS) {
        let mut path = database.clone().into_os_string();
        path.push(ending);
        private_file::restrict(Path::new(&path));
    }
    let is_ours = |name: &str| name.starts_with(SQLITE_FILE) || ["tacit.toml", ".gitignore"].contains(&name);
    let holds_only_ours = folder
        .read_dir()
        .is_ok_and(|entries| entries.flatten().all(|entry| entry.file_name().to_str().is_some_and(is_ours)));
    if holds_only_ours {
        private_file::restrict(folder);
    }
}

/// Whether writing to `path` would damage a database, of this data folder or any other.
pub(crate) fn is_part_of_a_database(path: &Path) -> bool {
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let names = std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS);
    let databases: Vec<PathBuf> = names.map(without_side_ending).collect();
    let has_our_name =
        |path: &PathBuf| path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(SQLITE_FILE));
    // Names go first: closing a file drops every lock that this process holds on it.
    databases.iter().any(has_our_name) || databases.iter().any(|path| has_header(path))
}

fn without_side_ending(path: PathBuf) -> PathBuf {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let stem = SIDE_ENDINGS.iter().find_map(|ending| name.strip_suffix(ending));
    stem.map(|stem| path.with_file_name(stem)).unwrap_or(path)
}

fn has_header(path: &Path) -> bool {
    let mut start = [0; HEADER.len()];
    // Reading a pipe would wait.
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == *HEADER
}
