//! The embedded model: SmolLM2 or another Llama-shaped chat model, on the CPU, held to a grammar.

mod encoder;
mod engine;
mod quantise;
mod vocabulary;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use async_trait::async_trait;
pub use encoder::Encoder;
use engine::Engine;
use quantise::ModelShape;
use tacit_base::digest;
use tacit_base::error::{Error, Result};
use vocabulary::TokenVocabulary;

use crate::hub::Repository;
use crate::weights::{CONFIG, TOKENIZER};
use crate::{ChatReply, ChatRequest, Model, ModelError, hub, weights};

/// The number changes whenever [`quantise`] would write something else.
const QUANTISED: &str = "quantised-1.gguf";

/// The errors of candle, tokenizers and llguidance, which are only ever shown.
type Fallible<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

pub struct LocalModel(Arc<Mutex<Engine>>);

pub enum WeightsSource {
    Folder(PathBuf),
    Hub(Repository),
}

impl LocalModel {
    /// Whether [`Self::load`] has nothing to download or compress.
    pub fn is_prepared(name: &str) -> bool {
        WeightsSource::find(name)
            .and_then(|source| source.cache_folder())
            .is_ok_and(|cache| cache.join(QUANTISED).exists())
    }

    pub async fn load(name: &str) -> Result<Self> {
        let unusable =
            |error| Error::invalid(format!("cannot run {name}: {error}. See docs/reference/models.md."));
        let source = WeightsSource::find(name)?;
        let cache = source.cache_folder()?;
        let lock = hub::lock(&cache).await?;

        // Both are read before the long download, which a model of another family would waste.
        let shape = ModelShape::read(&source.file(CONFIG, &lock).await?).map_err(unusable)?;
        let tokenizer = source.file(TOKENIZER, &lock).await?;
        let vocabulary = off_thread(move |_| TokenVocabulary::read(&tokenizer)).await.map_err(unusable)?;

        let quantised = cache.join(QUANTISED);
        if !quantised.exists() {
            let downloads = source.weights(&lock).await?;
            let (weights, target) = (downloads.clone(), quantised.clone());
            eprintln!("Compressing {name} into {}, once. This takes a minute or two.", cache.display());
            off_thread(move |stop| quantise::convert(shape, &weights, &target, stop))
                .await
                .map_err(unusable)?;
            if let WeightsSource::Hub(_) = source {
                downloads.iter().try_for_each(std::fs::remove_file).map_err(Error::at(&cache))?;
            }
        }

        let engine = off_thread(move |_| Engine::load(&quantised, shape, vocabulary)).await;
        let damaged = |error| {
            Error::invalid(format!("cannot load {name}: {error}. Delete {} and try again.", cache.display()))
        };
        Ok(Self(Arc::new(Mutex::new(engine.map_err(damaged)?))))
    }
}

#[async_trait]
impl Model for LocalModel {
    async fn reply(&self, request: &ChatRequest) -> Result<ChatReply, ModelError> {
        let engine = Arc::clone(&self.0);
        let dropped = request.reasoning_effort.iter().map(|_| "reasoning_effort".to_owned()).collect();
        let request = request.clone();
        let work = move |stop: &CancelOnDrop| {
            engine.lock().unwrap_or_else(PoisonError::into_inner).reply(&request, stop)
        };
        let failed = |error| ModelError::Failed(format!("the embedded model failed: {error}."));
        Ok(ChatReply { dropped, ..off_thread(work).await.map_err(failed)? })
    }
}

impl WeightsSource {
    pub fn find(name: &str) -> Result<Self> {
        let folder = Path::new(name);
        if !folder.is_dir() {
            return Repository::named(name, &hub::cache_folder()?).map(Self::Hub).ok_or_else(|| {
                Error::invalid(format!(
                    "{name} is neither a folder nor a hub name such as HuggingFaceTB/SmolLM2-360M-Instruct."
                ))
            });
        }
        weights::in_folder(folder).map(|_| Self::Folder(folder.to_owned()))
    }

    /// The user's folder is never written to, and new weights in it get a new cache.
    pub fn cache_folder(&self) -> Result<PathBuf> {
        match self {
            Self::Hub(repository) => Ok(repository.folder().to_owned()),
            Self::Folder(folder) => {
                let mut files = String::new();
                for path in weights::in_folder(folder)? {
                    let path = path.canonicalize().map_err(Error::at(folder))?;
                    let file = path.metadata().map_err(Error::at(&path))?;
                    files += &format!("{path:?} {} {:?}", file.len(), file.modified().ok());
                }
                let identity = digest::sha256_hex(&files);
                Ok(hub::cache_folder()?.join(format!("folder-{identity:.16}")))
            }
        }
    }

    async fn weights(&self, lock: &hub::Lock) -> Result<Vec<PathBuf>> {
        match self {
            Self::Hub(repository) => repository.fetch_weights(lock).await,
            Self::Folder(folder) => weights::in_folder(folder),
        }
    }

    async fn file(&self, name: &str, lock: &hub::Lock) -> Result<PathBuf> {
        match self {
            Self::Hub(repository) => repository.fetch(name, lock).await,
            Self::Folder(folder) => Ok(folder.join(name)),
        }
    }
}

/// Tells long work that nobody waits for it any more. Dropping any clone gives the signal.
#[derive(Clone, Default)]
struct CancelOnDrop(Arc<AtomicBool>);

impl CancelOnDrop {
    fn check(&self) -> Fallible<()> {
        if self.0.load(Ordering::Relaxed) { Err("cancelled".into()) } else { Ok(()) }
    }
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Runs `work` away from the async threads, and asks it to stop if this future is dropped.
async fn off_thread<T: Send + 'static>(
    work: impl FnOnce(&CancelOnDrop) -> Fallible<T> + Send + 'static,
) -> Fallible<T> {
    let ours = CancelOnDrop::default();
    let theirs = ours.clone();
    tokio::task::spawn_blocking(move || work(&theirs)).await?
}
