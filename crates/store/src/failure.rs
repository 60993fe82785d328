//! The database's errors as Tacit's, and what they mean.

use std::sync::Arc;

use tacit_base::error::Error;

/// For `map_err`.
pub(crate) fn db_error(error: sqlx::Error) -> Error {
    Error::Database(Arc::new(error))
}

/// SQLite's result code, or PostgreSQL's SQLSTATE.
pub(crate) fn code(error: &Error) -> Option<String> {
    let Error::Database(cause) = error else { return None };
    let code = cause.downcast_ref::<sqlx::Error>()?.as_database_error()?.code()?;
    Some(code.into_owned())
}
