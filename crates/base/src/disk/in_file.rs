//! Reading a file or a pipe whole, within a limit.

use std::fs;
use std::io::{ErrorKind, Read};
use std::path::Path;

use crate::error::{Error, Result};

pub const MEBIBYTE: u64 = 1 << 20;
const MAX_FILE_MEBIBYTES: usize = 512;

/// The bytes of a file or pipe that the user named.
pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    read_file_within(path, MAX_FILE_MEBIBYTES)
}

/// As [`read_file`], for a kind of file that has a lower limit.
pub fn read_file_within(path: &Path, max_mebibytes: usize) -> Result<Vec<u8>> {
    let name = path.display();
    let limit = max_mebibytes as u64 * MEBIBYTE;
    if path.is_dir() {
        return Err(Error::invalid(format!("{name} is a folder. Name a file in it.")));
    }

    let file = fs::File::open(path).map_err(|error| match error.kind() {
        ErrorKind::NotFound => {
            Error::invalid(format!("{name}: there is no such file. Check its name and folder."))
        }
        _ => Error::at(path)(error),
    })?;
    let within_limit = |size| match size <= limit {
        true => Ok(()),
        false => Err(Error::invalid(format!(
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
        fs::File::create(&huge).unwrap().set_len(512 * MEBIBYTE + 1).unwrap();
        assert!(refusal(&huge).contains("over the limit of 512 MiB"));
    }
}
