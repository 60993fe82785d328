//! Passages as vectors, from a model in this process or a provider's embeddings endpoint.

use tacit_base::error::{Error, Result};
use tacit_llm::config::Config;
use tacit_llm::{ChatRequest, ModelConfig, ModelSpec, vectors};

use crate::model_calls::{Caller, StopReason, UsageEstimate};

/// The name for ranking by words alone, with no model.
pub const LEXICAL: &str = "lexical";
pub const MINI_LM: &str = "local:sentence-transformers/all-MiniLM-L6-v2";
/// What every provider takes in one request.
const TEXTS_AT_ONCE: usize = 32;

/// It loads or connects only when a vector is not in the cache.
pub struct Embedder {
    caller: Caller,
    name: String,
}

/// As a run stores it, so that a new default changes no run.
pub fn full_name(written: &str) -> Result<String> {
    match written.trim().to_lowercase().as_str() {
        LEXICAL => Ok(LEXICAL.to_owned()),
        "local" => Ok(MINI_LM.to_owned()),
        _ => written.parse::<ModelSpec>().map(|model| model.to_string()).map_err(|_| {
            Error::invalid("passages are ranked by lexical, local, or PROVIDER:NAME, as in openai:text-embedding-3-small.")
        }),
    }
}

/// `None` for [`LEXICAL`].
pub fn model_config(full_name: &str, config: &Config) -> Result<Option<ModelConfig>> {
    if full_name == LEXICAL {
        return Ok(None);
    }
    config.resolve(&full_name.parse()?)?.for_embeddings().map(Some)
}

pub fn estimate(texts: &[String]) -> UsageEstimate {
    let call =
        |batch: &[String]| UsageEstimate::for_call(&ChatRequest::from_texts(batch.to_vec()).messages, 0);
    texts.chunks(TEXTS_AT_ONCE).map(call).sum()
}

impl Embedder {
    /// Its calls count against the budget of `caller`.
    pub fn new(caller: &Caller, model: &ModelConfig) -> Result<Self> {
        Ok(Self { caller: caller.for_other_model(model)?, name: model.model.to_string() })
    }

    /// A vector of unit length for each text.
    pub async fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, StopReason> {
        let batches = texts.chunks(TEXTS_AT_ONCE).map(|batch| self.embed_batch(batch)).collect();
        Ok(self.caller.all(batches).await?.concat())
    }

    async fn embed_batch(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, StopReason> {
        let reply = self.caller.reply(ChatRequest::from_texts(texts.to_vec())).await?.reply;
        let lacking = || {
            Error::invalid(format!(
                "{} gave no vector for some passage. Is it an embedding model?",
                self.name
            ))
        };
        Ok(vectors::read(&reply).filter(|vectors| vectors.len() == texts.len()).ok_or_else(lacking)?)
    }
}
