//! The one error type of workflows and adapters.

pub mod ambiguity;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::ambiguity::Ambiguity;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// It can be cloned, as many may wait for one outcome.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The user can put this right. The message names the place and the remedy, and may be shown on a page.
    #[error("{0}")]
    Invalid(String),
    /// A table has several readings, and the user must choose one.
    #[error("{0}")]
    Doubt(Arc<Ambiguity>),
    #[error("{0}")]
    NotFound(String),
    #[error("{}: {source}", path.display())]
    File { path: PathBuf, source: Arc<std::io::Error> },
    #[error("the database failed: {0}")]
    Database(Arc<dyn std::error::Error + Send + Sync>),
    /// A fault of ours or of the machine. Pages do not show the message.
    #[error("{0}")]
    Internal(String),
}

impl Error {
    pub fn invalid(message: impl ToString) -> Self {
        Self::Invalid(message.to_string())
    }

    pub fn internal(message: impl ToString) -> Self {
        Self::Internal(message.to_string())
    }

    /// A database that is locked, overloaded or cut off may give no error of its own.
    pub fn database_timeout() -> Self {
        Self::Database(Arc::new(std::io::Error::new(std::io::ErrorKind::TimedOut, "no answer in time")))
    }

    /// For `map_err`: ties an I/O error to the file it concerns.
    pub fn at(path: &Path) -> impl FnOnce(std::io::Error) -> Self + '_ {
        move |source| Self::File { path: path.to_owned(), source: Arc::new(source) }
    }
}

impl From<Ambiguity> for Error {
    fn from(doubt: Ambiguity) -> Self {
        Self::Doubt(Arc::new(doubt))
    }
}
