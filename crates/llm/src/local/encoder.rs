//! The embedding model in this process: MiniLM, or another BERT whose sentence is the mean of its tokens.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use candle_core::{Device, Tensor};
use candle_transformers::models::bert::{BertModel, Config};
use tacit_base::error::{Error, Result};
use tokenizers::{Tokenizer, TruncationParams};

use super::{CancelOnDrop, Fallible, WeightsSource, off_thread};
use crate::weights::{CONFIG, TOKENIZER};
use crate::{ChatReply, ChatRequest, Model, ModelError, Usage, hub, vectors, weights};

/// MiniLM was trained on no more.
const MAX_TOKENS: usize = 256;

pub struct Encoder(Arc<LoadedEncoder>);

struct LoadedEncoder {
    tokenizer: Tokenizer,
    network: BertModel,
}

impl Encoder {
    pub async fn load(name: &str) -> Result<Self> {
        let unusable = |error| {
            Error::invalid(format!("cannot embed with {name}: {error}. See docs/reference/relations.md."))
        };
        let source = WeightsSource::find(name)?;
        let lock = hub::lock(&source.cache_folder()?).await?;
        // Read before the long download, which a model of another kind would waste.
        let config = read_config(&source.file(CONFIG, &lock).await?).map_err(unusable)?;
        let tokenizer = source.file(TOKENIZER, &lock).await?;
        let weights = source.weights(&lock).await?;
        let loaded = off_thread(move |_| LoadedEncoder::read(&config, &tokenizer, &weights)).await;
        Ok(Self(Arc::new(loaded.map_err(unusable)?)))
    }
}

#[async_trait]
impl Model for Encoder {
    async fn reply(&self, request: &ChatRequest) -> Result<ChatReply, ModelError> {
        let loaded = Arc::clone(&self.0);
        let messages = request.messages.clone();
        let work = move |stop: &CancelOnDrop| {
            messages.iter().map(|it| stop.check().and_then(|()| loaded.embed(&it.content))).collect()
        };
        let found: Vec<Vec<f32>> = off_thread(work)
            .await
            .map_err(|error| ModelError::Failed(format!("the embedding model failed: {error}.")))?;
        Ok(ChatReply { usage: Some(Usage::default()), ..vectors::reply(&found) })
    }
}

impl LoadedEncoder {
    fn read(config: &Config, tokenizer: &Path, files: &[PathBuf]) -> Fallible<Self> {
        let mut tokenizer = Tokenizer::from_file(tokenizer)?;
        let max_length = MAX_TOKENS.min(config.max_position_embeddings);
        tokenizer
            .with_padding(None)
            .with_truncation(Some(TruncationParams { max_length, ..Default::default() }))?;
        // A text that spells out a marker, such as [SEP], is still text.
        tokenizer.set_encode_special_tokens(true);
        Ok(Self { tokenizer, network: BertModel::load(weights::load(files)?, config)? })
    }

    fn embed(&self, text: &str) -> Fallible<Vec<f32>> {
        let tokens = Tensor::new(self.tokenizer.encode(text, true)?.get_ids(), &Device::Cpu)?.unsqueeze(0)?;
        Ok(self.network.forward(&tokens, &tokens.zeros_like()?, None)?.mean(1)?.squeeze(0)?.to_vec1()?)
    }
}

fn read_config(path: &Path) -> Fallible<Config> {
    let config: serde_json::Value = serde_json::from_slice(&std::fs::read(path)?)?;
    if config["model_type"] != "bert" {
        return Err("it is not a BERT".into());
    }
    Ok(serde_json::from_value(config)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    #[ignore = "downloads a model"]
    async fn real_model_puts_a_paraphrase_nearer_than_a_sentence_with_the_same_words() {
        let encoder = Encoder::load("sentence-transformers/all-MiniLM-L6-v2").await.unwrap();
        let long = "And so on. ".repeat(200);
        let texts = [
            "She is his wife.",
            "The two of them got married in June.",
            "His is the car she scratched.",
            &long,
        ];
        let reply = encoder.reply(&ChatRequest::from_texts(texts.map(str::to_owned))).await.unwrap();
        let found = vectors::read(&reply).unwrap();
        let cosine = |other: usize| found[0].iter().zip(&found[other]).map(|(a, b)| a * b).sum::<f32>();
        assert_eq!((found.len(), found[0].len()), (4, 384));
        assert!(cosine(1) > cosine(2), "{:?}", [1, 2, 3].map(cosine));
        assert!(cosine(2) > cosine(3), "{:?}", [1, 2, 3].map(cosine));
    }
}
