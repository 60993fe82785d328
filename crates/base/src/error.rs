//! The one error type: a kind, what is wrong, the field at fault, and remedies that each front end words.
//!
//! Code decides by the kind, the field or a remedy, and never by the words.

pub mod ambiguity;
mod message;
mod remedy;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use self::ambiguity::{Ambiguity, TableReading};
pub use self::message::Message;
pub use self::remedy::Remedy;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// It can be cloned, as many may wait for one outcome, and stored, as a job's is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Error {
    kind: ErrorKind,
    problem: String,
    field: Option<String>,
    remedies: Vec<Remedy>,
    #[serde(skip)]
    cause: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    /// The user can put this right.
    Invalid,
    NotFound,
    /// The actor's rank or role is too low.
    Forbidden,
    /// A model's next call would pass the budget.
    BudgetSpent,
    File,
    Database,
    /// A fault of ours or of the machine.
    Internal,
}

impl Error {
    /// `problem` is whole sentences that name the place. It starts with a small letter, to follow "error:".
    pub fn new(kind: ErrorKind, problem: impl ToString) -> Self {
        Self { kind, problem: problem.to_string(), field: None, remedies: Vec::new(), cause: None }
    }

    pub fn invalid(problem: impl ToString) -> Self {
        Self::new(ErrorKind::Invalid, problem)
    }

    pub fn not_found(problem: impl ToString) -> Self {
        Self::new(ErrorKind::NotFound, problem)
    }

    pub fn forbidden(problem: impl ToString) -> Self {
        Self::new(ErrorKind::Forbidden, problem)
    }

    pub fn internal(problem: impl ToString) -> Self {
        Self::new(ErrorKind::Internal, problem)
    }

    pub fn database(cause: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self::new(ErrorKind::Database, format!("the database failed: {cause}")).caused_by(cause)
    }

    /// A database that is locked, overloaded or cut off may give no error of its own.
    pub fn database_timeout() -> Self {
        Self::database(std::io::Error::new(std::io::ErrorKind::TimedOut, "no answer in time"))
    }

    /// For `map_err`: ties an I/O error to the file it concerns.
    pub fn at(path: &Path) -> impl FnOnce(std::io::Error) -> Self + '_ {
        move |cause| Self::new(ErrorKind::File, format!("{}: {cause}", path.display())).caused_by(cause)
    }

    /// Names the setting at fault, by its key in a study's file and in the API.
    pub fn in_field(self, field: impl ToString) -> Self {
        Self { field: Some(field.to_string()), ..self }
    }

    pub fn with_remedy(mut self, remedy: Remedy) -> Self {
        self.remedies.push(remedy);
        self
    }

    /// Says more about the problem. Unlike a new error made from this one's text, it keeps all the rest.
    pub fn map_problem(self, reword: impl FnOnce(&str) -> String) -> Self {
        Self { problem: reword(&self.problem), ..self }
    }

    fn caused_by(self, cause: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self { cause: Some(Arc::new(cause)), ..self }
    }

    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Whether the user can put it right. Only then may a page show its words.
    pub fn is_refusal(&self) -> bool {
        !matches!(self.kind, ErrorKind::File | ErrorKind::Database | ErrorKind::Internal)
    }

    pub fn problem(&self) -> &str {
        &self.problem
    }

    pub fn field(&self) -> Option<&str> {
        self.field.as_deref()
    }

    pub fn remedies(&self) -> &[Remedy] {
        &self.remedies
    }

    /// The readings that a table has, if that is what is wrong.
    pub fn table_readings(&self) -> impl Iterator<Item = &TableReading> {
        self.remedies.iter().filter_map(|remedy| match remedy {
            Remedy::ReadTableAs(reading) => Some(reading),
            _ => None,
        })
    }

    /// The library's or the system's own error, if it is a `T`.
    pub fn cause<T: std::error::Error + 'static>(&self) -> Option<&T> {
        self.cause.as_ref()?.downcast_ref()
    }

    pub fn message(&self) -> Message {
        Message { text: self.problem.clone(), remedies: self.remedies.clone() }
    }
}

impl From<Ambiguity> for Error {
    fn from(ambiguity: Ambiguity) -> Self {
        let remedies = ambiguity.readings.into_iter().map(Remedy::ReadTableAs);
        remedies.fold(Self::invalid(ambiguity.problem), Self::with_remedy)
    }
}

/// In words that suit any front end.
impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.message().fmt(out)
    }
}

impl std::error::Error for Error {}

impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        (self.kind, &self.field, self.message()) == (other.kind, &other.field, other.message())
    }
}
