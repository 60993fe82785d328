//! Whether a database is in order, and whether a server uses this one.

use jiff::{SignedDuration, Timestamp};
use tacit_base::error::{Error, Result};

use crate::database::direct::DirectConnection;
use crate::database::failure::db_error;
use crate::database::migrations;
use crate::database::query::{Execute, Fetch};
use crate::{Backend, DatabaseLocation, Db, searchable};

/// By then the process that made a challenge has gone.
const CHALLENGE_LIFE: SignedDuration = SignedDuration::from_hours(1);

pub struct DatabaseHealth {
    /// Such as "SQLite 3.46.0".
    pub engine: String,
    pub applied_migrations: usize,
    pub missing_migrations: usize,
    /// Settings of PostgreSQL that let a crash lose what was committed.
    pub unsafe_settings: Vec<String>,
}

/// Creates nothing and migrates nothing. A damaged SQLite file is an error.
pub async fn examine(location: &DatabaseLocation) -> Result<DatabaseHealth> {
    let mut direct = DirectConnection::open_existing(location).await?;
    let examination = direct.transaction(DirectConnection::examine).await;
    direct.close().await;
    examination
}

impl DirectConnection {
    async fn examine(&mut self) -> Result<DatabaseHealth> {
        let applied = self.applied().await?.len();
        let (engine, unsafe_settings) = match self.backend {
            Backend::Sqlite => {
                let verdict = self.texts("PRAGMA quick_check(1)").await?.concat();
                if verdict != "ok" {
                    return Err(Error::invalid(format!(
                        "its file is damaged ({verdict}). Restore a backup."
                    )));
                }
                (self.texts("SELECT 'SQLite ' || sqlite_version()").await?, Vec::new())
            }
            Backend::Postgres => {
                let off = "SELECT name FROM pg_settings
                    WHERE name IN ('fsync', 'full_page_writes', 'synchronous_commit') AND setting = 'off'";
                let engine = "SELECT 'PostgreSQL ' || split_part(current_setting('server_version'), ' ', 1)";
                (self.texts(engine).await?, self.texts(off).await?)
            }
        };
        Ok(DatabaseHealth {
            engine: engine.concat(),
            applied_migrations: applied,
            missing_migrations: migrations::known()?.len() - applied,
            unsafe_settings,
        })
    }

    pub(crate) async fn texts(&mut self, select: &'static str) -> Result<Vec<String>> {
        sqlx::query_scalar(select).fetch_all(&mut self.connection).await.map_err(db_error)
    }
}

impl Db {
    /// Fails unless the database answers, and no newer Tacit has migrated it meanwhile.
    pub async fn check_usable(&mut self) -> Result<()> {
        let select = sqlx::query_scalar("SELECT version FROM _sqlx_migrations");
        let (applied, known): (Vec<i64>, _) = (select.all(self).await?, migrations::known()?);
        if applied.iter().all(|version| known.contains(version)) { Ok(()) } else { Err(migrations::newer()) }
    }

    pub async fn insert_challenge(&mut self, token: &str, now: Timestamp) -> Result<()> {
        let insert = sqlx::query("INSERT INTO challenges (token, made_at) VALUES ($1, $2)");
        insert.bind(token).bind(now.as_millisecond()).run(self).await?;
        Ok(())
    }

    pub async fn has_challenge(&mut self, token: &str) -> Result<bool> {
        let select = sqlx::query("SELECT made_at FROM challenges WHERE token = $1").bind(searchable(token));
        Ok(select.optional(self).await?.is_some())
    }

    /// And any that were left behind.
    pub async fn delete_challenge(&mut self, token: &str, now: Timestamp) -> Result<()> {
        let delete = sqlx::query("DELETE FROM challenges WHERE token = $1 OR made_at < $2");
        delete.bind(token).bind((now - CHALLENGE_LIFE).as_millisecond()).run(self).await?;
        Ok(())
    }
}
