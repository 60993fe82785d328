//! Reading PostgreSQL's URL. A slip can put the password in any part of it, so no message repeats any.

use sqlx::ConnectOptions;
use sqlx::postgres::PgConnectOptions;
use sqlx_core::Url;
use tacit_base::error::{Error, Remedy, Result};

/// Those that sqlx reads. It would log any other, with its value.
const PARAMETERS: &str = "application_name dbname host hostaddr options password port ssl-ca ssl-cert ssl-key \
    ssl-mode ssl-root-cert sslcert sslkey sslmode sslrootcert statement-cache-capacity user";

pub(super) fn parse(text: &str) -> Result<PgConnectOptions> {
    if !text.starts_with("postgres://") && !text.starts_with("postgresql://") {
        return Err(Error::invalid("a database's URL must start with postgres://.")
            .with_remedy(Remedy::UseFolderForSqlite));
    }
    // The causes are fixed words, such as "invalid port number".
    let url = Url::parse(text).map_err(|cause| malformed(&cause.to_string()))?;
    // The rest of a password that was cut short at one of these would be taken for a name.
    if url.fragment().is_some()
        || url.path().contains('@')
        || url.query_pairs().any(|(key, _)| key.contains('@'))
    {
        return Err(malformed("a # or @ is out of place"));
    }

    let mut known = url.clone();
    known.set_query(None);
    for (place, (key, value)) in (1..).zip(url.query_pairs()) {
        if key.starts_with("options[") || PARAMETERS.split(' ').any(|name| name == key) {
            known.query_pairs_mut().append_pair(&key, &value);
        } else {
            tracing::warn!(
                "parameter {place} of the database's URL is unknown, and is ignored. Check its spelling"
            );
        }
    }
    let options = PgConnectOptions::from_url(&known)
        .map_err(|_| malformed("a value, such as that of sslmode or port, is not allowed"))?;

    // The server quotes these when it refuses them.
    let quoted = [Some(options.get_username()), options.get_database(), options.get_options()];
    if quoted.iter().flatten().any(|part| part.to_lowercase().contains("password="))
        || url.username().to_lowercase().contains("%3a")
    {
        return Err(malformed("the password has run into another part"));
    }
    Ok(options)
}

fn malformed(cause: &str) -> Error {
    Error::invalid(format!(
        "cannot read the database's URL ({cause}). Write it as postgres://USER:PASSWORD@HOST:PORT/NAME?KEY=VALUE&KEY=VALUE, \
         and percent-encode any of / ? # @ & % in the password, such as %2F for /."
    ))
}
