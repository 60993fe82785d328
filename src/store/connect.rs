//! Finding and opening the database.

use std::path::{Path, PathBuf};
use std::time::Duration;

use sqlx::any::AnyPoolOptions;
use sqlx::{AnyPool, Executor};

use super::{Backend, Store, migrations};
use crate::error::{Error, Result};

const SQLITE_FILE: &str = "tacit.sqlite";
const SQLITE_SETTINGS: &str = "PRAGMA busy_timeout = 10000; PRAGMA journal_mode = WAL; \
    PRAGMA synchronous = FULL; PRAGMA secure_delete = ON";

#[derive(Clone)]
pub enum Location {
    /// The folder that holds an SQLite database.
    Folder(PathBuf),
    Postgres {
        url: String,
    },
}

impl Store {
    /// Opens the database, creating it and bringing its tables up to date as needed.
    pub async fn open(location: &Location) -> Result<Self> {
        sqlx::any::install_default_drivers();
        let store = match location {
            Location::Folder(folder) => open_sqlite(folder).await?,
            Location::Postgres { url } => open_postgres(url).await?,
        };
        migrations::apply(&store).await?;
        Ok(store)
    }

    /// As [`Store::open`], for commands that only read: a mistyped folder is not created.
    pub async fn open_existing(location: &Location) -> Result<Self> {
        match location {
            Location::Folder(folder) if !folder.join(SQLITE_FILE).exists() => Err(Error::NotFound(format!(
                "{} holds no Tacit database. Name the right folder with --data, or start with `tacit demo`.",
                folder.display()
            ))),
            _ => Self::open(location).await,
        }
    }
}

async fn open_sqlite(folder: &Path) -> Result<Store> {
    create_private_folder(folder).map_err(Error::at(folder))?;
    let file = std::path::absolute(folder.join(SQLITE_FILE)).map_err(Error::at(folder))?;
    let file = file.to_str().ok_or_else(|| {
        Error::Invalid(format!(
            "{} is not valid Unicode. Choose another folder with --data.",
            folder.display()
        ))
    })?;
    let url = format!("sqlite:{}?mode=rwc", percent_encoded(file));
    let writers = sqlite_pool(&url, 1).await?;
    let readers = sqlite_pool(&url, 4).await?;
    Ok(Store { backend: Backend::Sqlite, readers, writers, forms: Default::default() })
}

async fn sqlite_pool(url: &str, connections: u32) -> Result<AnyPool> {
    let options = pool_options(connections).test_before_acquire(false).after_connect(|connection, _| {
        Box::pin(async move { connection.execute(SQLITE_SETTINGS).await.map(drop) })
    });
    Ok(options.connect(url).await?)
}

async fn open_postgres(url: &str) -> Result<Store> {
    // The URL may hold a password, so no message repeats it.
    if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
        return Err(Error::invalid("--database-url must start with postgres://. For SQLite, use --data."));
    }
    let connect = || async {
        pool_options(8).connect(url).await.map_err(|error| {
            Error::Invalid(format!("cannot reach PostgreSQL ({error}). Check --database-url and the server."))
        })
    };
    Ok(Store {
        backend: Backend::Postgres,
        readers: connect().await?,
        writers: connect().await?,
        forms: Default::default(),
    })
}

fn pool_options(connections: u32) -> AnyPoolOptions {
    AnyPoolOptions::new().max_connections(connections).acquire_timeout(Duration::from_secs(15))
}

/// The folder holds answers and recruitment ids, so other users of the machine may not read it.
fn create_private_folder(folder: &Path) -> std::io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

fn percent_encoded(path: &str) -> String {
    let encode = |byte: u8| match byte {
        b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    path.bytes().map(encode).collect()
}
