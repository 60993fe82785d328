//! Turns a model's safetensors into the quantised GGUF file that candle runs.

use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use candle_core::quantized::gguf_file::Value;
use candle_core::quantized::{GgmlDType, QTensor, gguf_file};
use candle_core::safetensors::BufferedSafetensors;
use candle_core::{DType, Device, Tensor};
use indicatif::ProgressBar;
use serde::Deserialize;

use super::{CancelOnDrop, Fallible};

/// What matters of `config.json`.
#[derive(Clone, Copy, Deserialize)]
pub struct ModelShape {
    hidden_size: u32,
    num_hidden_layers: u32,
    num_attention_heads: u32,
    num_key_value_heads: u32,
    rms_norm_eps: f32,
    rope_theta: f32,
    pub max_position_embeddings: usize,
}

/// A model without it uses its embeddings again.
const OWN_OUTPUT: &str = "lm_head";
/// A layer's tensors, as the hub and GGUF name them.
const LAYER: [(&str, &str); 9] = [
    ("self_attn.q_proj", "attn_q"),
    ("self_attn.k_proj", "attn_k"),
    ("self_attn.v_proj", "attn_v"),
    ("self_attn.o_proj", "attn_output"),
    ("mlp.gate_proj", "ffn_gate"),
    ("mlp.up_proj", "ffn_up"),
    ("mlp.down_proj", "ffn_down"),
    ("input_layernorm", "attn_norm"),
    ("post_attention_layernorm", "ffn_norm"),
];

impl ModelShape {
    pub fn read(config: &Path) -> Fallible<Self> {
        let mut config: serde_json::Value = serde_json::from_slice(&std::fs::read(config)?)?;
        // Newer releases of Transformers gather the rotation's settings under one key.
        let rope = config["rope_parameters"].clone();
        let is_scaled = !config["rope_scaling"].is_null()
            || rope["rope_type"].as_str().is_some_and(|kind| kind != "default");
        if config["model_type"] != "llama" || is_scaled || config["attention_bias"] == true {
            return Err("it is not of the SmolLM2 family".into());
        }
        if rope["rope_theta"].is_number() {
            config["rope_theta"] = rope["rope_theta"].clone();
        }
        let shape: Self = serde_json::from_value(config).map_err(|error| format!("config.json: {error}"))?;
        if shape.num_attention_heads == 0 || shape.num_key_value_heads == 0 {
            return Err("config.json gives it no attention heads".into());
        }
        Ok(shape)
    }

    /// The size of one token's keys and values, as 32-bit numbers.
    pub fn cache_bytes_per_token(self) -> usize {
        8 * (self.num_hidden_layers * self.num_key_value_heads * self.head_size()) as usize
    }

    fn head_size(self) -> u32 {
        self.hidden_size / self.num_attention_heads
    }

    fn metadata(self) -> [(&'static str, Value); 8] {
        [
            ("general.architecture", Value::String("llama".into())),
            ("llama.block_count", Value::U32(self.num_hidden_layers)),
            ("llama.embedding_length", Value::U32(self.hidden_size)),
            ("llama.attention.head_count", Value::U32(self.num_attention_heads)),
            ("llama.attention.head_count_kv", Value::U32(self.num_key_value_heads)),
            ("llama.attention.layer_norm_rms_epsilon", Value::F32(self.rms_norm_eps)),
            ("llama.rope.dimension_count", Value::U32(self.head_size())),
            ("llama.rope.freq_base", Value::F32(self.rope_theta)),
        ]
    }

    fn quantised(self, name: &str, tensor: Tensor) -> Fallible<QTensor> {
        let tensor = match name.rsplit('.').next() {
            Some("attn_q") => interleaved(&tensor, self.num_attention_heads as usize)?,
            Some("attn_k") => interleaved(&tensor, self.num_key_value_heads as usize)?,
            _ => tensor,
        };
        // Four bits need rows in blocks of 256, which the smallest models lack, and they need the precision.
        let kind = match tensor.dims() {
            [_] => GgmlDType::F32,
            [_, columns] if columns.is_multiple_of(256) && self.hidden_size.is_multiple_of(256) => {
                if name.starts_with("blk") { GgmlDType::Q4K } else { GgmlDType::Q6K }
            }
            _ => GgmlDType::Q8_0,
        };
        Ok(QTensor::quantize(&tensor, kind)?)
    }
}

/// `target` appears only once it is whole.
pub fn convert(shape: ModelShape, weights: &[PathBuf], target: &Path, stop: &CancelOnDrop) -> Fallible<()> {
    let ends = [("model.embed_tokens", "token_embd"), ("model.norm", "output_norm"), (OWN_OUTPUT, "output")];
    let mut names: Vec<_> = ends.into_iter().map(|(from, to)| (from.to_owned(), to.to_owned())).collect();
    for layer in 0..shape.num_hidden_layers {
        names.extend(
            LAYER.map(|(from, to)| (format!("model.layers.{layer}.{from}"), format!("blk.{layer}.{to}"))),
        );
    }

    // One shard at a time is in memory.
    let bar = ProgressBar::new(names.len() as u64);
    let mut tensors = Vec::new();
    for shard in weights {
        let shard = BufferedSafetensors::new(std::fs::read(shard)?)?;
        for (from, to) in names.extract_if(.., |(from, _)| shard.get(&format!("{from}.weight")).is_ok()) {
            stop.check()?;
            let tensor = shard.load(&format!("{from}.weight"), &Device::Cpu)?.to_dtype(DType::F32)?;
            tensors.push((format!("{to}.weight"), shape.quantised(&to, tensor)?));
            bar.inc(1);
        }
    }
    if let Some((lacking, _)) = names.iter().find(|(from, _)| from != OWN_OUTPUT) {
        return Err(format!("its weights lack {lacking}").into());
    }

    let metadata = shape.metadata();
    let metadata: Vec<_> = metadata.iter().map(|(key, value)| (*key, value)).collect();
    let tensors: Vec<_> = tensors.iter().map(|(name, tensor)| (name.as_str(), tensor)).collect();

    let partial = target.with_extension("part");
    let mut file = BufWriter::new(File::create(&partial)?);
    gguf_file::write(&mut file, &metadata, &tensors)?;
    file.into_inner()?.sync_all()?;
    Ok(std::fs::rename(partial, target)?)
}

/// The hub keeps the two halves of each rotated pair apart, and GGUF side by side.
fn interleaved(projection: &Tensor, heads: usize) -> candle_core::Result<Tensor> {
    let (rows, columns) = projection.dims2()?;
    projection.reshape((heads, 2, rows / heads / 2, columns))?.transpose(1, 2)?.reshape((rows, columns))
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, HashMap};

    use super::*;

    /// Each tensor's values, once a tiny model in so many shards has been converted without `left_out`.
    fn converted(shards: usize, left_out: &str) -> Fallible<BTreeMap<String, Vec<f32>>> {
        let shape: ModelShape = serde_json::from_str(
            r#"{"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "num_key_value_heads": 2,
                "rms_norm_eps": 0.1, "rope_theta": 1, "max_position_embeddings": 8}"#,
        )?;
        let layer = LAYER.map(|(name, _)| format!("model.layers.0.{name}"));
        let names = layer.into_iter().chain(["model.embed_tokens", "model.norm"].map(str::to_owned));
        let mut parts = vec![HashMap::new(); shards];
        for (place, name) in names.filter(|name| name != left_out).enumerate() {
            let values = Tensor::arange(place as f32, place as f32 + 1024.0, &Device::Cpu)?;
            parts[place % shards].insert(format!("{name}.weight"), values.reshape((32, 32))?);
        }

        let folder = tempfile::tempdir()?;
        let files: Vec<PathBuf> = (0..shards).map(|shard| folder.path().join(shard.to_string())).collect();
        for (part, file) in parts.iter().zip(&files) {
            candle_core::safetensors::save(part, file)?;
        }
        let target = folder.path().join("model.gguf");
        convert(shape, &files, &target, &CancelOnDrop::default())?;

        let mut file = File::open(target)?;
        let content = gguf_file::Content::read(&mut file)?;
        let mut values = |name: &String| {
            let tensor = content.tensor(&mut file, name, &Device::Cpu)?.dequantize(&Device::Cpu)?;
            Ok((name.clone(), tensor.flatten_all()?.to_vec1()?))
        };
        content.tensor_infos.keys().map(&mut values).collect()
    }

    #[test]
    fn shards_give_the_same_model_as_one_file_and_a_missing_tensor_is_named() {
        let whole = converted(1, "").unwrap();
        assert_eq!(whole.len(), 11);
        assert_eq!(converted(3, "").unwrap(), whole);
        assert_eq!(converted(3, "model.norm").unwrap_err().to_string(), "its weights lack model.norm");
    }
}
