//! A file that gets its name only once it is whole.

use std::fs::File;
use std::path::{Path, PathBuf};

use tempfile::{PathPersistError, TempPath};

use crate::disk::private_file;
use crate::error::{Error, Result};

/// Dropped unfinished, it leaves nothing.
pub struct PartialFile {
    path: TempPath,
    destination: PathBuf,
}

impl PartialFile {
    /// Only its owner may read it.
    pub fn create(destination: &Path) -> Result<(Self, File)> {
        let mut prefix = destination.file_name().unwrap_or_default().to_owned();
        prefix.push(".");
        let mut builder = tempfile::Builder::new();
        builder.prefix(&prefix).suffix(".partial");

        // Opened here, since the library's own error would name the temporary file.
        let create = |path: &Path| private_file::options().read(true).write(true).create_new(true).open(path);
        let (file, path) =
            builder.make_in(folder(destination), create).map_err(Error::at(destination))?.into_parts();
        Ok((Self { path, destination: destination.to_owned() }, file))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Fails if the destination has appeared meanwhile. The content must have been synced.
    pub fn finish(self) -> Result<()> {
        let outcome = self.path.persist_noclobber(&self.destination);
        synced(outcome, &self.destination)
    }

    /// As [`Self::finish`], but in place of what is there.
    pub fn replace(self) -> Result<()> {
        let outcome = self.path.persist(&self.destination);
        synced(outcome, &self.destination)
    }
}

fn synced(outcome: Result<(), PathPersistError>, destination: &Path) -> Result<()> {
    outcome.map_err(|failure| Error::at(destination)(failure.error))?;
    // So that the name survives a power cut, on systems where that takes asking.
    File::open(folder(destination)).and_then(|folder| folder.sync_all()).ok();
    Ok(())
}

fn folder(file: &Path) -> &Path {
    file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}
