//! Writing the files that a command is asked for. None takes the place of a database, and all are private.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use crate::disk::partial_file::PartialFile;
use crate::disk::{private_file, sqlite_files};
use crate::error::{Error, Result};

pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    refuse_database(path)?;
    open(path)?.write_all(content.as_ref()).map_err(Error::at(path))
}

/// A failure leaves an earlier file as it was. A link, a pipe or a device is written through instead, since
/// renaming would put a file in its place.
pub async fn write_whole<T>(path: &Path, write: impl AsyncFnOnce(File) -> Result<T>) -> Result<()> {
    refuse_database(path)?;
    let earlier = path.symlink_metadata().ok();
    if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
        return write(open(path)?).await.map(drop);
    }
    let (partial, file) = PartialFile::create(path)?;
    if let Some(earlier) = earlier {
        // Some file systems have no permissions to set.
        file.set_permissions(earlier.permissions()).ok();
        private_file::restrict_if_public(&file);
    }
    write(file.try_clone().map_err(Error::at(path))?).await?;
    file.sync_all().map_err(Error::at(path))?;
    partial.replace()
}

pub fn create_folder(folder: &Path) -> Result<()> {
    folder.ancestors().try_for_each(refuse_database)?;
    private_file::create_folder(folder).map_err(Error::at(folder))
}

/// The functions above ask this themselves. It is for files that hold nothing private, and for asking early.
pub fn refuse_database(path: &Path) -> Result<()> {
    if !sqlite_files::is_part_of_a_database(path) {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "{} belongs to a database, and Tacit never overwrites one. Name another file.",
        path.display()
    )))
}

fn open(path: &Path) -> Result<File> {
    let file = private_file::options().write(true).create(true).truncate(true).open(path);
    file.inspect(private_file::restrict_if_public).map_err(Error::at(path))
}
