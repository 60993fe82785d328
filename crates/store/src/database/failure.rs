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

/// Whether SQLite found the database locked by another connection.
pub(crate) fn is_busy(error: &Error) -> bool {
    let code = code(error).and_then(|code| code.parse::<i32>().ok());
    code.is_some_and(|code| code & 0xff == 5)
}
