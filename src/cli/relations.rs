//! `tacit relations`.

pub(super) mod results;

use super::Global;
use crate::error::Result;

#[derive(clap::Subcommand)]
pub enum Command {}

pub async fn run(command: Command, _: &Global) -> Result<()> {
    match command {}
}
