//! `tacit run`.

use super::Global;
use crate::error::{Error, Result};

#[derive(clap::Subcommand)]
pub enum Command {
    List,
}

pub async fn run(_: Command, _: &Global) -> Result<()> {
    Err(Error::internal("not built yet"))
}
