//! `tacit agree`.

use super::Global;
use crate::error::{Error, Result};

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: Arguments, _: &Global) -> Result<()> {
    Err(Error::internal("not built yet"))
}
