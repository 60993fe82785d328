//! Files from the Hugging Face hub, downloaded once.

use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::{HumanBytes, ProgressBar, ProgressStyle};
use reqwest::header::{ETAG, RANGE};
use reqwest::{Response, StatusCode};
use tacit_base::digest;
use tacit_base::error::{Error, ErrorKind, Result};
use tokio::io::AsyncWriteExt;

use crate::http::{cause, client_for};
use crate::provider::{Environment, variable};
use crate::weights::{INDEX, WEIGHTS, shard_names};

/// One model on the hub.
pub struct Repository {
    name: String,
    endpoint: String,
    token: Option<String>,
    folder: PathBuf,
}

/// Keeps other processes out of a cache folder until it is dropped.
pub struct Lock {
    _file: std::fs::File,
}

/// Where downloaded and converted models are kept.
pub(crate) fn cache_folder() -> Result<PathBuf> {
    let folder = home(&variable).map(|home| home.join("tacit"));
    folder.ok_or_else(|| Error::invalid("set HF_HOME to a folder for models."))
}

fn home(variable: Environment) -> Option<PathBuf> {
    variable("HF_HOME").map(PathBuf::from).or_else(|| {
        let cache = variable("XDG_CACHE_HOME").map(PathBuf::from);
        Some(cache.or_else(|| Some(std::env::home_dir()?.join(".cache")))?.join("huggingface"))
    })
}

/// From the environment, or else from where `hf auth login` writes it.
fn token(variable: Environment) -> Option<String> {
    variable("HF_TOKEN").or_else(|| {
        let path =
            variable("HF_TOKEN_PATH").map(PathBuf::from).or_else(|| Some(home(variable)?.join("token")));
        let written = std::fs::read_to_string(path?).ok()?;
        written.split_whitespace().next().map(str::to_owned)
    })
}

/// Creates `folder`, and waits until no other process is filling it.
pub async fn lock(folder: &Path) -> Result<Lock> {
    std::fs::create_dir_all(folder).map_err(Error::at(folder))?;
    let file = std::fs::File::create(folder.join("lock")).map_err(Error::at(folder))?;
    let is_held = || matches!(file.try_lock(), Err(std::fs::TryLockError::WouldBlock));
    if is_held() {
        eprintln!("Waiting for another process that is preparing {}.", folder.display());
        while is_held() {
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
    }
    Ok(Lock { _file: file })
}

impl Repository {
    /// `None` unless `name` has the form `OWNER/MODEL`.
    pub fn named(name: &str, cache: &Path) -> Option<Self> {
        let is_plain = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        let (owner, model) =
            name.split_once('/').filter(|(owner, model)| is_plain(owner) && is_plain(model))?;
        Some(Self {
            name: name.to_owned(),
            endpoint: variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned()),
            token: token(&variable),
            folder: cache.join(format!("{owner}--{model}")),
        })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The paths of its weights: one file, or else the shards.
    pub async fn fetch_weights(&self, lock: &Lock) -> Result<Vec<PathBuf>> {
        let mut index = self.folder.join(INDEX);
        if !index.exists() {
            index = match self.fetch(WEIGHTS, lock).await {
                Err(absent) if absent.kind() == ErrorKind::NotFound => {
                    self.fetch(INDEX, lock).await.map_err(|_| absent)?
                }
                whole => return Ok(vec![whole?]),
            };
        }

        let mut shards = Vec::new();
        for name in shard_names(&index)? {
            shards.push(self.fetch(&name, lock).await?);
        }
        Ok(shards)
    }

    /// The path of `file`, which is downloaded unless it is there. A broken download continues.
    pub async fn fetch(&self, file: &str, _: &Lock) -> Result<PathBuf> {
        let path = self.folder.join(file);
        if path.exists() {
            return Ok(path);
        }
        let mut response = self.get(file, 0).await?;
        // The name holds the version, so that parts of two versions are never joined.
        let version = response.headers().get(ETAG).and_then(|tag| tag.to_str().ok()).map(digest::sha256_hex);
        let partial = self.folder.join(format!("{file}.{:.12}.part", version.as_deref().unwrap_or("new")));
        let size = response.content_length();
        let present = std::fs::metadata(&partial).map_or(0, |partial| partial.len());
        if version.is_some() && (1..size.unwrap_or(0)).contains(&present) {
            response = self.get(file, present).await?;
        }
        let start = if response.status() == StatusCode::PARTIAL_CONTENT { present } else { 0 };
        self.save(response, &partial, start, self.progress_bar(file, size)).await?;
        std::fs::rename(&partial, &path).map_err(Error::at(&path))?;
        Ok(path)
    }

    async fn get(&self, file: &str, start: u64) -> Result<Response> {
        let mut response = self.send(file, start, self.token.as_deref()).await?;
        // A token that has expired must not close a public model.
        if response.status() == StatusCode::UNAUTHORIZED && self.token.is_some() {
            response = self.send(file, start, None).await?;
        }
        match response.status().as_u16() {
            401 | 403 | 404 => Err(Error::not_found(format!(
                "there is no folder {0}, and the hub gives no {file} for {0}. Check the name; \
                 a private or gated model needs HF_TOKEN, or `hf auth login`.",
                self.name
            ))),
            _ => response.error_for_status().map_err(|error| self.broken(error)),
        }
    }

    async fn send(&self, file: &str, start: u64, token: Option<&str>) -> Result<Response> {
        let url = format!("{}/{}/resolve/main/{file}", self.endpoint.trim_end_matches('/'), self.name);
        let patience = Duration::from_secs(120);
        let client = client_for(&url).connect_timeout(patience).read_timeout(patience).build();
        let mut request = client.map_err(|error| self.broken(error))?.get(url);
        if let Some(token) = token {
            request = request.bearer_auth(token);
        }
        if start > 0 {
            request = request.header(RANGE, format!("bytes={start}-"));
        }
        request.send().await.map_err(|error| self.broken(error))
    }

    async fn save(&self, mut response: Response, path: &Path, start: u64, bar: ProgressBar) -> Result<()> {
        let mut options = tokio::fs::File::options();
        let opened = options.create(true).write(true).append(start > 0).truncate(start == 0).open(path).await;
        let mut file = opened.map_err(Error::at(path))?;
        bar.set_position(start);
        bar.reset_eta();
        while let Some(chunk) = response.chunk().await.map_err(|error| self.broken(error))? {
            file.write_all(&chunk).await.map_err(Error::at(path))?;
            bar.inc(chunk.len() as u64);
        }
        file.flush().await.map_err(Error::at(path))?;
        file.sync_all().await.map_err(Error::at(path))
    }

    /// Small files come without a word.
    fn progress_bar(&self, file: &str, size: Option<u64>) -> ProgressBar {
        let Some(size) = size.filter(|&size| size > 20 << 20) else { return ProgressBar::hidden() };
        eprintln!("Downloading {file} of {} ({}), once.", self.name, HumanBytes(size));
        let style = ProgressStyle::with_template("{bar:30} {bytes} of {total_bytes}, {eta} left");
        ProgressBar::new(size).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
    }

    fn broken(&self, error: reqwest::Error) -> Error {
        Error::invalid(format!(
            "cannot download {} ({}). Check the network and try again: the download continues where it \
             stopped. Or name a folder that holds the model, as local:FOLDER.",
            self.name,
            cause(error)
        ))
    }
}

#[cfg(test)]
mod tests {
    use wiremock::matchers::{header, path};
    use wiremock::{Mock, MockServer, ResponseTemplate};

    use super::*;

    #[tokio::test]
    async fn a_broken_download_continues_and_a_whole_one_is_not_repeated() {
        let (server, cache) = (MockServer::start().await, tempfile::tempdir().unwrap());
        let whole = ResponseTemplate::new(200).insert_header("etag", "v1").set_body_string("......");
        let rest = ResponseTemplate::new(206).set_body_string("ef");
        Mock::given(header("range", "bytes=4-")).respond_with(rest).expect(1).mount(&server).await;
        Mock::given(path("/o/m/resolve/main/w")).respond_with(whole).expect(1).mount(&server).await;
        let repository = Repository {
            endpoint: server.uri(),
            token: None,
            ..Repository::named("o/m", cache.path()).unwrap()
        };
        let lock = lock(repository.folder()).await.unwrap();
        std::fs::write(repository.folder().join(format!("w.{:.12}.part", digest::sha256_hex("v1"))), "abcd")
            .unwrap();

        for _ in 0..2 {
            assert_eq!(std::fs::read(repository.fetch("w", &lock).await.unwrap()).unwrap(), b"abcdef");
        }
        assert!(repository.fetch("other", &lock).await.unwrap_err().to_string().contains("Check the name"));
        assert!(Repository::named("../m", cache.path()).is_none());
    }

    #[tokio::test]
    async fn shards_are_fetched_where_there_is_no_single_file_even_if_the_token_has_expired() {
        let (server, cache) = (MockServer::start().await, tempfile::tempdir().unwrap());
        Mock::given(header("authorization", "Bearer old"))
            .respond_with(ResponseTemplate::new(401))
            .mount(&server)
            .await;
        let index = r#"{"weight_map": {"a": "1.safetensors", "b": "2.safetensors"}}"#;
        for (file, body) in [(INDEX, index), ("1.safetensors", "one"), ("2.safetensors", "two")] {
            let found = ResponseTemplate::new(200).set_body_string(body);
            Mock::given(path(format!("/o/m/resolve/main/{file}")))
                .respond_with(found)
                .expect(1)
                .mount(&server)
                .await;
        }
        let named = Repository::named("o/m", cache.path()).unwrap();
        let repository = Repository { endpoint: server.uri(), token: Some("old".into()), ..named };
        let lock = lock(repository.folder()).await.unwrap();

        for _ in 0..2 {
            let shards = repository.fetch_weights(&lock).await.unwrap();
            let read: Vec<String> =
                shards.iter().map(|shard| std::fs::read_to_string(shard).unwrap()).collect();
            assert_eq!(read, ["one", "two"]);
        }
    }

    #[test]
    fn the_token_is_the_environments_or_else_the_one_that_logging_in_wrote() {
        let home = tempfile::tempdir().unwrap();
        let at = |file: &str| home.path().join(file).display().to_string();
        std::fs::write(at("token"), "usual\n").unwrap();
        std::fs::write(at("other"), "moved").unwrap();
        let with = |set: &str, value: String| {
            token(&|name| if name == "HF_HOME" { Some(at("")) } else { (name == set).then(|| value.clone()) })
        };
        assert_eq!(with("", String::new()).unwrap(), "usual");
        assert_eq!(with("HF_TOKEN_PATH", at("other")).unwrap(), "moved");
        assert_eq!(with("HF_TOKEN", "given".into()).unwrap(), "given");
    }
}
