//! Where the database is.

use std::path::{Path, PathBuf};

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use tacit_base::disk::sqlite_files::SQLITE_FILE;
use tacit_base::error::{Error, Remedy, Result};

#[derive(Clone)]
pub enum DatabaseLocation {
    /// The folder that holds an SQLite database.
    Folder(PathBuf),
    Postgres {
        url: String,
    },
}

impl DatabaseLocation {
    /// Refuses a folder without a database, so that a mistyped one is not created.
    pub(crate) fn check_exists(&self) -> Result<()> {
        match self {
            Self::Folder(folder) if !folder.join(SQLITE_FILE).exists() => {
                Err(Error::not_found(format!("{} holds no Tacit database.", folder.display()))
                    .with_remedy(Remedy::FindDataFolder))
            }
            _ => Ok(()),
        }
    }
}

pub(crate) fn sqlite_url(file: &Path) -> Result<String> {
    let absolute = std::path::absolute(file).map_err(Error::at(file))?;
    let path = absolute.to_str().ok_or_else(|| {
        Error::invalid(format!("{} is not valid Unicode.", file.display()))
            .with_remedy(Remedy::ChooseDataFolder)
    })?;
    Ok(format!("sqlite:{}?mode=rwc", utf8_percent_encode(path, NON_ALPHANUMERIC)))
}
