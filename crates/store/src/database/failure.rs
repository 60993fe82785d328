//! The database's errors as Tacit's, and what they mean.

use tacit_base::error::Error;

/// For `map_err`.
pub(crate) fn db_error(error: sqlx::Error) -> Error {
    Error::database(error)
}

/// SQLite's result code, or PostgreSQL's SQLSTATE.
pub(crate) fn code(error: &Error) -> Option<String> {
    let code = error.cause::<sqlx::Error>()?.as_database_error()?.code()?;
    Some(code.into_owned())
}
