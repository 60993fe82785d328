//! Who is in a document, and how they are related.

use std::path::Path;

use super::asker::{Asker, Halt};
use super::prompts::{Prompts, Step};
use super::runs::Pipeline;
use crate::asking::Estimate;
use crate::error::{Error, Result};
use crate::extraction::Context;
use crate::graph::{Graph, Method, Settings};

pub(super) const STEPS: &[Step] = &[];

/// The built-in prompts, but for those that `folder` replaces.
pub fn prompts(folder: Option<&Path>) -> Result<Prompts> {
    Prompts::load("relations", STEPS, folder)
}

pub(super) fn estimate(_: &Prompts, _: Method, _: &Settings, _: &Context) -> Estimate {
    Estimate::default()
}

pub(super) struct Relations;

impl Relations {
    pub(super) async fn prepare(_: Method, _: Settings, _: &crate::config::Config) -> Result<Self> {
        Err(Error::invalid("relationship runs can only be imported."))
    }
}

impl Pipeline for Relations {
    type Outcome = Graph;

    async fn work(&self, asker: &Asker<'_>) -> Result<Graph, Halt> {
        Ok(Graph::empty(asker.context.clone()))
    }
}
