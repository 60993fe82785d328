//! All that decides how a run's texts become its results, and how that is stored with the run.

use std::collections::BTreeMap;

use tacit_base::error::{Error, Result};
use tacit_items::extraction::{Context, check_contexts};
use tacit_items::graph::{GraphRunSettings, Method, check_documents};
use tacit_llm::{ModelConfig, Sampling};
use tacit_reasoner::Rules;
use tacit_store::runs::RunRecipe;

use super::prompts::Prompts;
use super::relations::RelationsOptions;
use super::{iie, relations};
use crate::model_calls::UsageEstimate;

/// Of a recipe. It rises when the same replies would give other results, so that a recording still replays.
const FORMAT: u32 = 2;
/// A recipe of format 1 does not hold the built-in rules that it was made with.
const RULES_OF_FORMAT_1: &str = include_str!("../../../../rules/released/format-1.toml");

/// Which pipeline a run goes through.
#[derive(Clone)]
pub enum PipelineTask {
    Iie,
    /// Its contexts are documents, and its results character graphs.
    Relations {
        method: Method,
        settings: GraphRunSettings,
    },
}

/// A stored run's recipe, ready to be followed.
pub struct Procedure {
    pub task: PipelineTask,
    pub prompts: Prompts,
    pub sampling: Sampling,
    /// Whether replies are read as in format 1: with any remarks, without sexes, with any check, and with
    /// "none" for a failure.
    pub reads_literally: bool,
}

impl PipelineTask {
    /// With the defaults of `model` where `options` are silent.
    pub fn relations(options: RelationsOptions, model: &ModelConfig) -> Result<Self> {
        Ok(Self::Relations { method: options.method, settings: options.settings(model)? })
    }

    pub fn estimate(&self, prompts: &Prompts, contexts: &[Context]) -> UsageEstimate {
        let estimate = |context| match self {
            Self::Iie => iie::estimate(prompts, context),
            Self::Relations { method, settings } => relations::estimate(prompts, *method, settings, context),
        };
        contexts.iter().map(estimate).sum()
    }

    pub(super) fn check(&self, contexts: &[Context]) -> Result<()> {
        match self {
            Self::Iie => check_contexts(contexts.iter()).map_err(Error::invalid),
            Self::Relations { method, settings } => {
                check_documents(contexts).map_err(Error::invalid)?;
                relations::check(*method, settings, contexts)
            }
        }
    }

    pub(super) fn recipe(self, prompts: &Prompts, sampling: Sampling) -> RunRecipe {
        let (format, prompts, digests) = (FORMAT, prompts.sources(), BTreeMap::new());
        let recipe = match self {
            Self::Iie => RunRecipe::Iie { format, prompts, digests, sampling },
            Self::Relations { method, settings } => {
                let built_in_rules = settings.rules.is_none().then(|| Rules::BUILT_IN.to_owned());
                RunRecipe::Relations { format, prompts, digests, method, settings, sampling, built_in_rules }
            }
        };
        recipe.with_digests()
    }
}

impl Procedure {
    /// `run` is for messages.
    pub(super) fn from_recipe(run: &str, recipe: RunRecipe) -> Result<Self> {
        let sampling = recipe.sampling();
        let (format, task, prompts) = match recipe {
            RunRecipe::Iie { format: format @ 1..=FORMAT, prompts, .. } => {
                (format, PipelineTask::Iie, Prompts::parse(iie::STEPS, &prompts)?)
            }
            RunRecipe::Relations {
                format: format @ 1..=FORMAT,
                prompts,
                method,
                settings,
                built_in_rules,
                ..
            } => {
                let rules = settings.rules.or(built_in_rules).unwrap_or_else(|| RULES_OF_FORMAT_1.to_owned());
                let settings = GraphRunSettings { rules: Some(rules), ..settings };
                (
                    format,
                    PipelineTask::Relations { method, settings },
                    Prompts::parse(relations::STEPS, &prompts)?,
                )
            }
            _ => {
                return Err(Error::invalid(format!(
                    "this release of Tacit cannot carry out the run \"{run}\"."
                )));
            }
        };
        Ok(Self { task, prompts, sampling, reads_literally: format == 1 })
    }
}
