//! Whether the database has room, and takes writes.

use std::path::{Path, PathBuf};

use sqlx::Executor;
use tacit_base::error::{Error, Result};

use crate::database::failure;
use crate::database::failure::db_error;
use crate::database::failure::is_busy;
use crate::{Backend, DatabaseLocation, Store};

pub const DISK_IS_FULL: &str = "the database's disk is full";

/// Less than a few pages of answers need. A disk seldom fills to its last byte.
const LEAST_FREE_BYTES: u64 = 256 << 10;

/// Once committed it has gone to the disk, and changed nothing.
const TRIAL_WRITE: &str = "INSERT INTO challenges (token, made_at) VALUES ('', 0);
    DELETE FROM challenges WHERE token = ''";

/// What came of trying to write.
#[derive(Clone)]
pub enum WriteCheck {
    Works,
    /// Another process held the lock, which says nothing about the disk.
    Unknown,
    DiskFull,
    Refused(Error),
}

/// False where the system does not tell.
#[cfg(unix)]
fn is_on_full_disk(path: &Path) -> bool {
    let disk = rustix::fs::statvfs(path).ok().filter(|disk| disk.f_blocks > 0);
    disk.is_some_and(|disk| disk.f_bavail.saturating_mul(disk.f_frsize) < LEAST_FREE_BYTES)
}

#[cfg(not(unix))]
fn is_on_full_disk(_: &Path) -> bool {
    false
}

impl DatabaseLocation {
    /// Tells without opening the database, which itself takes room.
    pub fn is_on_full_disk(&self) -> bool {
        matches!(self, Self::Folder(folder) if is_on_full_disk(folder))
    }
}

impl Store {
    /// The free space is looked at too, as SQLite can go on for a while in the room that its log already has.
    pub async fn try_writing(&self) -> WriteCheck {
        let trial = async {
            if self.sqlite_file().await?.is_some_and(|file| is_on_full_disk(&file)) {
                return Ok(WriteCheck::DiskFull);
            }
            let mut db = self.write().await?;
            db.connection().execute(TRIAL_WRITE).await.map_err(db_error)?;
            db.commit().await.map(|()| WriteCheck::Works)
        };
        trial.await.unwrap_or_else(WriteCheck::after)
    }

    pub async fn sqlite_file(&self) -> Result<Option<PathBuf>> {
        if self.backend != Backend::Sqlite {
            return Ok(None);
        }
        let select = sqlx::query_scalar("SELECT file FROM pragma_database_list WHERE name = 'main'");
        let file: String = select.fetch_one(self.read().await?.connection()).await.map_err(db_error)?;
        Ok(Some(file.into()))
    }
}

impl WriteCheck {
    pub fn after(error: Error) -> Self {
        match error {
            _ if is_busy(&error) => Self::Unknown,
            _ if is_disk_full(&error) => Self::DiskFull,
            _ => Self::Refused(error),
        }
    }
}

/// SQLite gives a used-up quota or limit on a file's size as a failed write, and a full disk as itself.
pub fn is_disk_full(error: &Error) -> bool {
    const SQLITE_FULL: &str = "13";
    const SQLITE_IOERR_WRITE: &str = "778";
    const SQLITE_IOERR_SHMOPEN: &str = "4618";
    const SQLITE_IOERR_SHMSIZE: &str = "4874";
    const POSTGRES_DISK_FULL: &str = "53100";
    matches!(
        failure::code(error).as_deref(),
        Some(
            SQLITE_FULL
                | SQLITE_IOERR_WRITE
                | SQLITE_IOERR_SHMOPEN
                | SQLITE_IOERR_SHMSIZE
                | POSTGRES_DISK_FULL
        )
    )
}
