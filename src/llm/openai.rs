//! Any server that speaks OpenAI's chat completions.

mod response;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use reqwest::{Client, Url};
use serde_json::{Value, json};

use super::{Model, ModelError, Reply, Request};
use crate::error::{Error, Result};
use response::{Fault, Response};

const OPENAI: &str = "https://api.openai.com/v1";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);
const RETRIES: u32 = 5;
/// A server that is down, or too slow, seldom mends while we wait.
const NETWORK_RETRIES: u32 = 2;
const LONGEST_WAIT: Duration = Duration::from_secs(300);
const MAX_BODY_BYTES: usize = 8 << 20;
const OPTIONAL: [&str; 3] = ["temperature", "max_completion_tokens", "max_tokens"];

pub struct OpenAi {
    client: Client,
    url: Url,
    key: Option<String>,
    model: String,
    /// Parameters that this server has refused.
    refused: Mutex<BTreeSet<&'static str>>,
}

impl OpenAi {
    pub fn from_environment(model: &str) -> Result<Self> {
        let variable = |name| {
            std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
        };
        let (base, key) = (variable("OPENAI_BASE_URL"), variable("OPENAI_API_KEY"));
        if base.is_none() && key.is_none() {
            return Err(Error::invalid(
                "set OPENAI_API_KEY to your key, or OPENAI_BASE_URL to a server that needs none.",
            ));
        }
        let timeout = match variable("TACIT_MODEL_TIMEOUT").map(|seconds| seconds.parse::<u32>()) {
            None => DEFAULT_TIMEOUT,
            Some(Ok(seconds @ 1..)) => Duration::from_secs(seconds.into()),
            Some(_) => {
                return Err(Error::invalid(
                    "TACIT_MODEL_TIMEOUT must be a whole number of seconds, such as 600.",
                ));
            }
        };
        Self::new(base.as_deref().unwrap_or(OPENAI), key, model, timeout)
    }

    fn new(base: &str, key: Option<String>, model: &str, timeout: Duration) -> Result<Self> {
        // The address may hold a password, so no message repeats more than its origin.
        let url = Url::parse(base).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
        let mut url = url.ok_or_else(|| {
            Error::invalid("OPENAI_BASE_URL must be an address such as http://127.0.0.1:8080/v1.")
        })?;
        let path = url.path().trim_end_matches('/').trim_end_matches("/chat/completions").to_owned();
        url.set_path(&format!("{path}/chat/completions"));
        if key.as_ref().is_some_and(|key| !key.chars().all(|c| c.is_ascii_graphic())) {
            return Err(Error::invalid(
                "OPENAI_API_KEY holds a space or another character that no key has. Copy it again.",
            ));
        }
        let mut client = Client::builder()
            .timeout(timeout)
            .connect_timeout(Duration::from_secs(15))
            .redirect(reqwest::redirect::Policy::none());
        if url.scheme() == "http" {
            // A server next door must be usable on a machine that has no certificates.
            client = client.tls_certs_only([]);
        }
        let client = client
            .build()
            .map_err(|error| Error::Internal(format!("cannot set up HTTPS: {}", cause(error))))?;
        Ok(Self { client, url, key, model: model.to_owned(), refused: Mutex::default() })
    }

    /// The request's body, and the parameters missing from it.
    fn body(&self, request: &Request) -> (Value, Vec<String>) {
        let refused = self.refused();
        let mut body = json!({ "model": self.model, "messages": request.messages });
        if !refused.contains("temperature") {
            body["temperature"] = json!(request.temperature);
        }
        // Other servers may ignore OpenAI's newer name in silence.
        let mut limits = ["max_tokens", "max_completion_tokens"];
        if self.url.as_str().starts_with(OPENAI) {
            limits.reverse();
        }
        if let Some(limit) = limits.into_iter().find(|limit| !refused.contains(limit)) {
            body[limit] = json!(request.max_tokens);
        }
        (body, refused.iter().map(|&name| name.to_owned()).collect())
    }

    async fn send(&self, body: &Value) -> Result<Reply, Fault> {
        let mut post = self.client.post(self.url.clone()).json(body);
        if let Some(key) = &self.key {
            post = post.bearer_auth(key);
        }
        let mut response = post.send().await.map_err(network_fault)?;
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(network_fault)? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > MAX_BODY_BYTES {
                return Err(Fault::Rejected(format!(
                    "sent more than {} MB in one reply",
                    MAX_BODY_BYTES >> 20
                )));
            }
        }
        Response::new(response.status().as_u16(), response.headers(), &bytes, self.key.as_deref()).read()
    }

    /// Leaves out, from now on, a parameter of `body` that `complaint` names.
    fn drop_parameter(&self, body: &Value, complaint: &str) -> bool {
        let named = OPTIONAL.into_iter().find(|&name| body.get(name).is_some() && complaint.contains(name));
        if let Some(name) = named
            && self.refused().insert(name)
        {
            tracing::warn!("{} refuses the parameter {name}, so it is left out", self.model);
        }
        named.is_some()
    }

    fn refused(&self) -> MutexGuard<'_, BTreeSet<&'static str>> {
        self.refused.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn give_up(&self, fault: Fault) -> ModelError {
        let said = |what: &str| format!("{} {what}", self.url.origin().ascii_serialization());
        match fault {
            Fault::Final(what) => ModelError::Fatal(said(&what)),
            Fault::Unreachable(why) => ModelError::Fatal(said(&format!(
                "cannot be reached ({why}). Check OPENAI_BASE_URL, the network, and that the server is running."
            ))),
            Fault::Timeout => ModelError::Failed(said(
                "did not answer in time. Lower --concurrency, or allow more seconds with TACIT_MODEL_TIMEOUT.",
            )),
            Fault::Passing { what, wait: Some(wait) } if wait > LONGEST_WAIT => ModelError::Fatal(said(
                &format!("{what} It asks for a wait of {} minutes.", wait.as_secs() / 60),
            )),
            Fault::Passing { what, .. } | Fault::Rejected(what) => ModelError::Failed(said(&what)),
        }
    }
}

#[async_trait]
impl Model for OpenAi {
    async fn reply(&self, request: &Request) -> Result<Reply, ModelError> {
        let mut retries = 0;
        loop {
            let (body, dropped) = self.body(request);
            let wait = match self.send(&body).await {
                Ok(reply) => return Ok(Reply { dropped, ..reply }),
                Err(Fault::Rejected(complaint)) if self.drop_parameter(&body, &complaint) => continue,
                Err(Fault::Passing { wait, .. })
                    if retries < RETRIES && wait.is_none_or(|wait| wait <= LONGEST_WAIT) =>
                {
                    wait
                }
                Err(Fault::Timeout | Fault::Unreachable(_)) if retries < NETWORK_RETRIES => None,
                Err(fault) => return Err(self.give_up(fault)),
            };
            let jitter = 1.0 + f64::from(getrandom::u32().unwrap_or(0) % 256) / 1024.0;
            tokio::time::sleep(wait.unwrap_or(Duration::from_millis(500 << retries)).mul_f64(jitter)).await;
            retries += 1;
        }
    }
}

fn network_fault(error: reqwest::Error) -> Fault {
    if error.is_connect() {
        Fault::Unreachable(cause(error))
    } else if error.is_timeout() {
        Fault::Timeout
    } else {
        Fault::Passing { what: format!("broke off the connection ({}).", cause(error)), wait: None }
    }
}

/// The innermost cause says most, and holds no address.
pub(super) fn cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}
