//! Reaching PostgreSQL, directly or through a pooler such as PgBouncer.
//!
//! A pooler may give each transaction another session. So nothing is set or locked for longer than a
//! transaction, and behind a pooler no statement stays prepared. There every query also needs a transaction
//! around it, as sqlx prepares a statement in one exchange and runs it in the next.

use std::time::Duration;

use sqlx::postgres::PgConnectOptions;
use sqlx::{ConnectOptions, Executor, PgConnection, Row};
use tacit_base::error::{Error, Remedy, Result};
use tacit_base::secret;

use crate::database::postgres_url;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const OPTIONS_REMEDY: &str = "A pooler does not pass on the URL's `options`, or PGOPTIONS. Leave them out, and \
    set them for the user instead, as in ALTER ROLE tacit SET search_path = tacit.";

/// How further connections are to be opened.
pub(crate) struct PostgresServer {
    pub options: PgConnectOptions,
    pub is_pooler: bool,
}

/// Opens a first connection, which keeps no statement prepared, and finds out what is at the other end.
pub(crate) async fn reach(url: &str) -> Result<(PgConnection, PostgresServer)> {
    // PgBouncer refuses this parameter. Numbers travel in binary, so it changes none.
    let options = postgres_url::parse(url)?.extra_float_digits(None);
    let name = format!("{} {}", options.get_application_name().unwrap_or("tacit"), secret::letters(8)?);
    // Reading a whole table is meant to take long, and needs no warning.
    let first =
        options.clone().application_name(&name).statement_cache_capacity(0).disable_statement_logging();
    let asking = async {
        let mut connection = first.connect().await?;
        // Only a session that was opened for this very connection began under its name.
        let began_as =
            connection.fetch_one("SELECT reset_val FROM pg_settings WHERE name = 'application_name'");
        let is_pooler = began_as.await?.try_get::<&str, _>(0)? != name;
        Ok::<_, sqlx::Error>((connection, is_pooler))
    };
    let answered = tokio::time::timeout(CONNECT_TIMEOUT, asking).await;
    let answered = answered.map_err(|_| unreachable("no answer in 15 seconds"))?;
    let (connection, is_pooler) = answered.map_err(|error| unreachable(&error.to_string()))?;

    // A pooler that ignored it would put the tables in another schema.
    if is_pooler && options.get_options().is_some_and(|options| options.contains("search_path")) {
        return Err(Error::invalid(format!("cannot choose a schema through a pooler. {OPTIONS_REMEDY}")));
    }
    let options = if is_pooler { options.statement_cache_capacity(0) } else { options };
    Ok((connection, PostgresServer { options, is_pooler }))
}

/// Neither a TLS error nor PgBouncer's has a code, so their words choose the remedy.
fn unreachable(cause: &str) -> Error {
    let problem = format!("cannot reach PostgreSQL ({cause}).");
    if cause.contains("UnknownIssuer") {
        Error::invalid(format!(
            "{problem} No authority that this machine trusts has signed its certificate. Add the authority's \
             certificate to the system's store, or name its file in the URL with sslrootcert=FILE."
        ))
    } else if cause.contains("unsupported startup parameter") {
        Error::invalid(format!("{problem} {OPTIONS_REMEDY}"))
    } else {
        Error::invalid(problem).with_remedy(Remedy::CheckDatabaseUrl)
    }
}
