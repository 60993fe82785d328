//! Natural language inference (NLI) models, run in this process.

#[cfg(feature = "embedded")]
mod cross_encoder;
#[cfg(feature = "embedded")]
mod network;

use std::io::Read;
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use sha2::{Digest, Sha256};
use tacit_base::digest;
use tacit_base::error::{Error, Result};
use tacit_items::entailment::{Pair, Score};

use crate::weights;
use crate::weights::{CONFIG, TOKENIZER};

pub const DEFAULT_MODEL: &str = "cross-encoder/nli-deberta-v3-small";

#[async_trait]
pub trait Scorer: Send + Sync {
    async fn score(&self, pair: &Pair) -> Result<Score>;
}

/// A model that has been named, but neither downloaded nor loaded.
#[derive(Debug)]
pub struct NliModelSource {
    /// What its scores are stored and reported under.
    pub name: String,
    /// `None` for a model on the hub.
    folder: Option<PathBuf>,
}

impl NliModelSource {
    /// `given` is a folder or a name on the hub, with or without the `local:` that language models take.
    pub fn find(given: &str) -> Result<Self> {
        let given = given.strip_prefix("local:").unwrap_or(given);
        if !Path::new(given).is_dir() {
            return Ok(Self { name: given.to_owned(), folder: None });
        }

        let folder = Path::new(given).canonicalize().map_err(Error::at(Path::new(given)))?;
        let mut contents = String::new();
        for path in
            [folder.join(CONFIG), folder.join(TOKENIZER)].into_iter().chain(weights::in_folder(&folder)?)
        {
            contents += &fingerprint(&path).map_err(Error::at(&path))?;
        }

        // A report should show no path, and new weights in the same folder are another model.
        let title = folder.file_name().unwrap_or_default().display();
        Ok(Self { name: format!("{title}@{:.8}", digest::sha256_hex(&contents)), folder: Some(folder) })
    }

    #[cfg(feature = "embedded")]
    pub async fn load(&self) -> Result<Box<dyn Scorer>> {
        Ok(Box::new(cross_encoder::CrossEncoder::load(self).await?))
    }

    #[cfg(not(feature = "embedded"))]
    pub async fn load(&self) -> Result<Box<dyn Scorer>> {
        let model = self.folder.as_ref().map_or_else(|| self.name.clone(), |path| path.display().to_string());
        Err(Error::invalid(format!(
            "this Tacit was built without the `embedded` feature, so it cannot run {model}. Install it with \
             its default features."
        )))
    }
}

fn fingerprint(path: &Path) -> std::io::Result<String> {
    let mut file = std::fs::File::open(path)?;
    let mut hasher = Sha256::new();
    let mut piece = vec![0; 1 << 20];
    loop {
        match file.read(&mut piece)? {
            0 => return Ok(format!("{:x?}", &hasher.finalize()[..])),
            length => hasher.update(&piece[..length]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::weights::WEIGHTS;

    #[test]
    fn a_folder_is_named_by_what_it_holds_and_not_by_where_it_is() {
        let name = |weights: Option<&str>| {
            let parent = tempfile::tempdir().unwrap();
            let folder = parent.path().join("tuned");
            std::fs::create_dir(&folder).unwrap();
            for (file, content) in
                [(CONFIG, "{}"), (TOKENIZER, "{}")].into_iter().chain(Some(WEIGHTS).zip(weights))
            {
                std::fs::write(folder.join(file), content).unwrap();
            }
            NliModelSource::find(folder.to_str().unwrap())
                .map_or_else(|error| error.to_string(), |source| source.name)
        };
        assert!(name(Some("1")).starts_with("tuned@"));
        assert_eq!(name(Some("1")), name(Some("1")));
        assert_ne!(name(Some("1")), name(Some("2")));
        assert!(name(None).contains("has no model.safetensors"));
    }
}
