//! Reaching a test's database behind Tacit's back.

use std::path::PathBuf;

use sqlx::{AnyConnection, Connection};

use crate::tacit::Tacit;

/// `None` on SQLite.
pub fn postgres_url(tacit: &Tacit) -> Option<String> {
    let command = tacit.command(&[]);
    let (_, url) = command.get_envs().find(|(name, _)| *name == "TACIT_DATABASE_URL")?;
    Some(url?.to_str()?.to_owned()).filter(|url| !url.is_empty())
}

pub fn sqlite_file(tacit: &Tacit) -> PathBuf {
    tacit.folder().join("tacit-data/tacit.sqlite")
}

pub async fn connect(tacit: &Tacit) -> AnyConnection {
    sqlx::any::install_default_drivers();
    let url = postgres_url(tacit).unwrap_or_else(|| {
        std::fs::create_dir_all(tacit.folder().join("tacit-data")).unwrap();
        format!("sqlite:{}?mode=rwc", sqlite_file(tacit).display())
    });
    AnyConnection::connect(&url).await.unwrap()
}
