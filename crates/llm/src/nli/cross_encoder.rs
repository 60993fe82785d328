//! A classifier that reads the premise and the hypothesis as one text.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use tacit_base::error::{Error, Result};
use tacit_items::entailment::{Pair, Score};
use tokenizers::{PostProcessor, Tokenizer, TruncationParams, truncate_encodings};

use super::network::{Fallible, Network, NetworkConfig};
use super::{DEFAULT_MODEL, NliModelSource, Scorer};
use crate::hub::Repository;
use crate::weights::{CONFIG, TOKENIZER};
use crate::{hub, weights};

pub struct CrossEncoder(Arc<LoadedCrossEncoder>);

struct LoadedCrossEncoder {
    tokenizer: Tokenizer,
    network: Network,
    /// For the two sentences, once the model's own markers are counted.
    room: usize,
}

impl CrossEncoder {
    pub async fn load(source: &NliModelSource) -> Result<Self> {
        let unusable =
            |error| Error::invalid(format!("cannot run {}: {error}. See docs/guides/probe.md.", source.name));
        // Read before the long download, which a model of another kind would waste.
        let path = file(source, CONFIG).await?;
        let config = NetworkConfig::parse(&std::fs::read_to_string(&path).map_err(Error::at(&path))?)
            .map_err(unusable)?;
        let tokenizer = file(source, TOKENIZER).await?;
        let weights = weight_files(source).await?;
        let loading =
            tokio::task::spawn_blocking(move || LoadedCrossEncoder::read(&config, &tokenizer, &weights));
        Ok(Self(Arc::new(loading.await.map_err(Error::internal)?.map_err(unusable)?)))
    }
}

#[async_trait]
impl Scorer for CrossEncoder {
    async fn score(&self, pair: &Pair) -> Result<Score> {
        let loaded = Arc::clone(&self.0);
        let asked = pair.clone();
        let score =
            tokio::task::spawn_blocking(move || loaded.score(&asked)).await.map_err(Error::internal)?;
        score.map_err(|error| {
            Error::invalid(format!("the NLI model failed on “{}”: {error}.", pair.hypothesis))
        })
    }
}

async fn file(source: &NliModelSource, name: &str) -> Result<PathBuf> {
    if let Some(folder) = &source.folder {
        return Ok(folder.join(name));
    }
    let repository = repository(source)?;
    repository.fetch(name, &hub::lock(repository.folder()).await?).await
}

async fn weight_files(source: &NliModelSource) -> Result<Vec<PathBuf>> {
    if let Some(folder) = &source.folder {
        return weights::in_folder(folder);
    }
    let repository = repository(source)?;
    repository.fetch_weights(&hub::lock(repository.folder()).await?).await
}

fn repository(source: &NliModelSource) -> Result<Repository> {
    Repository::named(&source.name, &hub::cache_folder()?).ok_or_else(|| {
        Error::invalid(format!("{} is neither a folder nor a hub name such as {DEFAULT_MODEL}.", source.name))
    })
}

impl LoadedCrossEncoder {
    fn read(config: &NetworkConfig, tokenizer: &Path, weights: &[PathBuf]) -> Fallible<Self> {
        let mut tokenizer = Tokenizer::from_file(tokenizer)?;
        tokenizer.with_padding(None).with_truncation(None)?;
        // A text that spells out a marker, such as [SEP], is still text.
        tokenizer.set_encode_special_tokens(true);
        let markers = tokenizer.get_post_processor().map_or(0, |processor| processor.added_tokens(true));
        let room = config.most_tokens.saturating_sub(markers);
        Ok(Self { tokenizer, network: Network::load(config, weights)?, room })
    }

    fn score(&self, pair: &Pair) -> Fallible<Score> {
        let premise = self.tokenizer.encode(&*pair.premise, false)?;
        let hypothesis = self.tokenizer.encode(&*pair.hypothesis, false)?;
        let truncated = premise.len() + hypothesis.len() > self.room;
        // The longer of the two loses its end.
        let limit = TruncationParams { max_length: self.room, ..TruncationParams::default() };
        let (premise, hypothesis) = truncate_encodings(premise, Some(hypothesis), &limit)?;
        let input = self.tokenizer.post_process(premise, hypothesis, true)?;
        let [entailment, neutral, contradiction] =
            self.network.probabilities(input.get_ids(), input.get_type_ids())?;
        Ok(Score { entailment, neutral, contradiction, truncated })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    #[ignore = "downloads a model"]
    async fn real_model_tells_entailed_neutral_and_contradicted_apart_and_cuts_long_input() {
        let model =
            NliModelSource::find("cross-encoder/nli-deberta-v3-xsmall").unwrap().load().await.unwrap();
        let score = async |premise: &str, hypothesis: &str| {
            model.score(&Pair { premise: premise.into(), hypothesis: hypothesis.into() }).await.unwrap()
        };
        let premise = "A woman is flying a red kite on the beach. ";

        let entailed = score(premise, "A woman is outdoors").await;
        assert!(entailed.entailment > 0.8, "{entailed:?}");
        assert!(!entailed.truncated, "{entailed:?}");
        let neutral = score(premise, "The kite was a present from her brother").await;
        assert!(neutral.neutral > 0.8, "{neutral:?}");
        let contradicted = score(premise, "The woman is asleep in bed").await;
        assert!(contradicted.contradiction > 0.8, "{contradicted:?}");

        let long = premise.repeat(60);
        let cut = score(&long, "A woman is outdoors").await;
        assert!(cut.truncated);
        assert_eq!(cut, score(&(long + "She goes home."), "A woman is outdoors").await);
    }
}
