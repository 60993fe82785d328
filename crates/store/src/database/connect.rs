//! Opening the database.

use tacit_base::disk::sqlite_files;
use tacit_base::error::{Error, Result};

use crate::database::direct::DirectConnection;
use crate::database::location::DatabaseLocation;
use crate::database::pools::Pools;
use crate::database::{migrations, postgres};
use crate::{Backend, Store};

impl Store {
    /// Opens the database, creating it and bringing its tables up to date as needed.
    pub async fn open(location: &DatabaseLocation) -> Result<Self> {
        let (backend, pools) = match location {
            DatabaseLocation::Folder(folder) => {
                sqlite_files::create(folder).map_err(Error::at(folder))?;
                sqlite_files::restrict(folder);
                migrations::apply(DirectConnection::open(location).await?).await?;
                (Backend::Sqlite, Pools::sqlite(folder).await?)
            }
            DatabaseLocation::Postgres { url } => {
                let (connection, server) = postgres::reach(url).await?;
                migrations::apply(DirectConnection::postgres(connection)).await?;
                (Backend::Postgres, Pools::postgres(server))
            }
        };
        let home = tokio::runtime::Handle::current();
        Ok(Self { backend, pools, forms: Default::default(), page_batcher: Default::default(), home })
    }

    /// As [`Store::open`], for commands that only read: a mistyped folder is not created.
    pub async fn open_existing(location: &DatabaseLocation) -> Result<Self> {
        location.check_exists()?;
        Self::open(location).await
    }
}
