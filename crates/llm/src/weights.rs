//! A model's weights, which are one safetensors file or several shards with an index.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use tacit_base::disk::in_file;
use tacit_base::error::{Error, Result};

pub const CONFIG: &str = "config.json";
pub const TOKENIZER: &str = "tokenizer.json";
pub const WEIGHTS: &str = "model.safetensors";
pub const INDEX: &str = "model.safetensors.index.json";

#[derive(Deserialize)]
struct ShardIndex {
    /// From each tensor to its file.
    weight_map: BTreeMap<String, String>,
}

/// The files of weights in a user's folder, which must hold all that a model needs.
pub fn in_folder(folder: &Path) -> Result<Vec<PathBuf>> {
    let index = folder.join(INDEX);
    let is_sharded = index.is_file() && !folder.join(WEIGHTS).is_file();
    let weights = if is_sharded { shard_names(&index)? } else { vec![WEIGHTS.to_owned()] };

    let mut needed = [CONFIG, TOKENIZER].into_iter().chain(weights.iter().map(String::as_str));
    if let Some(file) = needed.find(|file| !folder.join(file).is_file()) {
        return Err(Error::invalid(format!(
            "{} has no {file}. A model's folder holds {CONFIG}, {TOKENIZER}, and {WEIGHTS} or its shards with \
             {INDEX}.",
            folder.display()
        )));
    }
    Ok(weights.iter().map(|name| folder.join(name)).collect())
}

/// They are beside the index, and a name that leads elsewhere is refused.
pub fn shard_names(index: &Path) -> Result<Vec<String>> {
    let refuse =
        |problem: String| Error::invalid(format!("{}: {problem}. Fetch the model again.", index.display()));
    let read: ShardIndex =
        serde_json::from_slice(&in_file::read_file(index)?).map_err(|error| refuse(error.to_string()))?;
    let names: BTreeSet<String> = read.weight_map.into_values().collect();

    let is_plain = |name: &str| {
        name.ends_with(".safetensors") && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    match names.iter().find(|name| !is_plain(name)) {
        Some(name) => Err(refuse(format!("\"{name:.80}\" is not the name of a shard"))),
        None if names.is_empty() => Err(refuse("it lists no shard".to_owned())),
        None => Ok(names.into_iter().collect()),
    }
}

/// All the tensors at once, for a model that is small enough.
#[cfg(feature = "embedded")]
pub fn load(files: &[PathBuf]) -> candle_core::Result<candle_nn::VarBuilder<'static>> {
    use candle_core::{DType, Device, safetensors};

    let mut tensors = std::collections::HashMap::new();
    for file in files {
        tensors.extend(safetensors::load(file, &Device::Cpu)?);
    }
    Ok(candle_nn::VarBuilder::from_tensors(tensors, DType::F32, &Device::Cpu))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(index: &str, shards: &[&str]) -> Result<Vec<String>, String> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(INDEX), index).unwrap();
        for file in [CONFIG, TOKENIZER].iter().chain(shards) {
            std::fs::write(folder.path().join(file), "").unwrap();
        }
        let files = in_folder(folder.path()).map_err(|error| error.to_string())?;
        Ok(files.iter().map(|file| file.file_name().unwrap().display().to_string()).collect())
    }

    #[test]
    fn every_shard_of_the_index_must_be_beside_it() {
        let index = r#"{"weight_map": {"a": "2.safetensors", "b": "1.safetensors", "c": "2.safetensors"}}"#;
        let both = ["1.safetensors", "2.safetensors"];
        assert_eq!(found(index, &both).unwrap(), both);
        assert!(found(index, &both[..1]).unwrap_err().contains("has no 2.safetensors"));

        let elsewhere = r#"{"weight_map": {"a": "../1.safetensors"}}"#;
        assert!(found(elsewhere, &[]).unwrap_err().contains("is not the name of a shard"));
    }
}
