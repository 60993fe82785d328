//! The families of classifier that can be run, and what their `config.json` says.

use std::collections::BTreeMap;
use std::path::PathBuf;

use candle_core::{DType, Device, IndexOp, Module, Tensor};
use candle_nn::Linear;
use candle_transformers::models::{bert, debertav2, xlm_roberta};
use serde::Deserialize;
use serde_json::Value;

/// The errors of candle and tokenizers, which are only ever shown.
pub type Fallible<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

pub struct NetworkConfig {
    family: Family,
    /// Where entailment, neutral and contradiction stand among the outputs. Models differ in this.
    outputs: [usize; 3],
    pub most_tokens: usize,
}

enum Family {
    Deberta(Box<debertav2::Config>),
    Roberta(xlm_roberta::Config),
    Bert(bert::Config),
}

pub struct Network {
    layers: Layers,
    outputs: [usize; 3],
}

enum Layers {
    Deberta(Box<debertav2::DebertaV2SeqClassificationModel>),
    Roberta(xlm_roberta::XLMRobertaForSequenceClassification),
    Bert { encoder: bert::BertModel, pooler: Linear, classifier: Linear },
}

#[derive(Deserialize)]
struct CommonConfig {
    model_type: String,
    #[serde(default)]
    id2label: BTreeMap<usize, String>,
    #[serde(default)]
    max_position_embeddings: usize,
}

/// Fewer leave no room for two sentences.
const FEWEST_TOKENS: usize = 16;

impl NetworkConfig {
    pub fn parse(json: &str) -> Fallible<Self> {
        let mut config: Value = serde_json::from_str(json)?;
        let common = CommonConfig::deserialize(&config)?;
        let mut most_tokens = common.max_position_embeddings;
        let family = match &*common.model_type {
            "deberta-v2" if config["conv_kernel_size"].as_u64().is_some_and(|size| size > 0) => {
                return Err("DeBERTa's convolution layer is not supported; take a DeBERTa-v3 model".into());
            }
            "deberta-v2" => Family::Deberta(serde_json::from_value(config)?),
            "roberta" | "xlm-roberta" => {
                if config["position_embedding_type"].is_null() {
                    config["position_embedding_type"] = "absolute".into();
                }
                let config: xlm_roberta::Config = serde_json::from_value(config)?;
                // Its positions are numbered from after the padding token.
                most_tokens = most_tokens.saturating_sub(config.pad_token_id as usize + 1);
                Family::Roberta(config)
            }
            "bert" => Family::Bert(serde_json::from_value(config)?),
            other => {
                let supported = "deberta-v2 (which includes v3), roberta, xlm-roberta and bert";
                return Err(format!("its type is {other}, and the types that run are {supported}").into());
            }
        };

        if most_tokens < FEWEST_TOKENS {
            return Err(format!("it reads only {most_tokens} tokens").into());
        }
        Ok(Self { family, outputs: outputs(&common.id2label)?, most_tokens })
    }
}

fn outputs(labels: &BTreeMap<usize, String>) -> Fallible<[usize; 3]> {
    let place = |stem| labels.iter().find(|(_, label)| label.to_lowercase().starts_with(stem));
    match ["entail", "neutral", "contradict"].map(place) {
        [Some((&a, _)), Some((&b, _)), Some((&c, _))] if labels.keys().eq(&[0, 1, 2]) => Ok([a, b, c]),
        _ => {
            let found: Vec<&String> = labels.values().take(5).collect();
            Err(format!("its `id2label` must name entailment, neutral and contradiction, but has {found:?}")
                .into())
        }
    }
}

impl Network {
    pub fn load(config: &NetworkConfig, files: &[PathBuf]) -> Fallible<Self> {
        let weights = crate::weights::load(files)?;
        let layers = match &config.family {
            Family::Deberta(config) => Layers::Deberta(Box::new(
                debertav2::DebertaV2SeqClassificationModel::load(weights.pp("deberta"), config, None)?,
            )),
            Family::Roberta(config) => {
                Layers::Roberta(xlm_roberta::XLMRobertaForSequenceClassification::new(3, config, weights)?)
            }
            Family::Bert(config) => {
                let width = config.hidden_size;
                Layers::Bert {
                    encoder: bert::BertModel::load(weights.pp("bert"), config)?,
                    pooler: candle_nn::linear(width, width, weights.pp("bert.pooler.dense"))?,
                    classifier: candle_nn::linear(width, 3, weights.pp("classifier"))?,
                }
            }
        };
        Ok(Self { layers, outputs: config.outputs })
    }

    /// Of entailment, neutral and contradiction. `segments` says which sentence each token is from.
    pub fn probabilities(&self, tokens: &[u32], segments: &[u32]) -> Fallible<[f64; 3]> {
        let row = |values| Tensor::new(values, &Device::Cpu)?.unsqueeze(0);
        let tokens = row(tokens)?;
        let segments = row(segments)?;
        let logits = match &self.layers {
            Layers::Deberta(model) => model.forward(&tokens, Some(segments), None)?,
            Layers::Roberta(model) => model.forward(&tokens, &tokens.ones_like()?, &tokens.zeros_like()?)?,
            Layers::Bert { encoder, pooler, classifier } => {
                let first = encoder.forward(&tokens, &segments, None)?.i((.., 0))?.contiguous()?;
                classifier.forward(&pooler.forward(&first)?.tanh()?)?
            }
        };
        let shares =
            candle_nn::ops::softmax(&logits.to_dtype(DType::F64)?.squeeze(0)?, 0)?.to_vec1::<f64>()?;
        if shares.iter().any(|share| !share.is_finite()) {
            return Err("its output is not a number".into());
        }
        Ok(self.outputs.map(|output| shares[output]))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn parse(model_type: &str, labels: Value) -> Fallible<NetworkConfig> {
        let config = json!({
            "model_type": model_type, "id2label": labels, "max_position_embeddings": 130, "pad_token_id": 1,
            "hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1, "num_hidden_layers": 1,
            "vocab_size": 9, "type_vocab_size": 1, "hidden_act": "gelu", "layer_norm_eps": 1e-5,
            "attention_probs_dropout_prob": 0, "hidden_dropout_prob": 0,
        });
        NetworkConfig::parse(&config.to_string())
    }

    #[test]
    fn the_order_of_the_outputs_is_read_from_the_config() {
        let config =
            parse("roberta", json!({"0": "CONTRADICTION", "1": "NEUTRAL", "2": "ENTAILMENT"})).unwrap();
        assert_eq!((config.outputs, config.most_tokens), ([2, 1, 0], 128));
    }

    #[test]
    fn a_model_of_another_family_or_task_is_refused() {
        let refusal = |model_type, labels| parse(model_type, labels).err().unwrap().to_string();
        assert!(refusal("bart", json!({})).contains("its type is bart"));
        assert!(
            refusal("roberta", json!({"0": "entailment", "1": "not_entailment"})).contains("not_entailment")
        );
        assert!(
            refusal("roberta", json!({"0": "entailment", "1": "neutral", "7": "contradiction"}))
                .contains("id2label")
        );
    }
}
