//! A file that gets its name only once it is whole.

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::disk::private_file;
use crate::error::{Error, Result};
use crate::secret;

/// Dropped unfinished, it leaves nothing.
pub struct PartialFile {
    path: PathBuf,
    destination: PathBuf,
}

impl PartialFile {
    /// Only its owner may read it.
    pub fn create(destination: &Path) -> Result<(Self, File)> {
        let path = destination.with_added_extension(format!("{}.partial", secret::letters(6)?));
        let file = private_file::options().read(true).write(true).create_new(true).open(&path);
        Ok((Self { path, destination: destination.to_owned() }, file.map_err(Error::at(destination))?))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Fails if the destination has appeared meanwhile. The content must have been synced.
    pub fn finish(self) -> Result<()> {
        match std::fs::hard_link(&self.path, &self.destination) {
            Ok(()) => self.sync_folder(),
            // Not every file system has links.
            Err(error) if error.kind() != ErrorKind::AlreadyExists && !self.destination.exists() => {
                return self.replace();
            }
            Err(error) => return Err(Error::at(&self.destination)(error)),
        }
        Ok(())
    }

    /// As [`Self::finish`], but in place of what is there.
    pub fn replace(self) -> Result<()> {
        std::fs::rename(&self.path, &self.destination).map_err(Error::at(&self.destination))?;
        self.sync_folder();
        Ok(())
    }

    /// So that the name survives a power cut, on systems where that takes asking.
    fn sync_folder(&self) {
        let folder = self.destination.parent().filter(|folder| *folder != Path::new(""));
        File::open(folder.unwrap_or(Path::new("."))).and_then(|folder| folder.sync_all()).ok();
    }
}

impl Drop for PartialFile {
    fn drop(&mut self) {
        std::fs::remove_file(&self.path).ok();
    }
}
