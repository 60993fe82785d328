//! A model behind HTTP.

mod anthropic;
mod embeddings;
mod ollama;
mod openai;
mod refusals;
mod response;
mod secrets;
#[cfg(test)]
mod tests;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use refusals::{Parameter, Refusals, RejectedParameters};
use reqwest::Client;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue};
use response::{ErrorResponse, NoReply};
use secrets::Secrets;
use serde_json::Value;
use tacit_base::error::{Error, Remedy, Result};
use tacit_base::text::json_text;
use tacit_base::text::words::grouped;

use crate::http::{cause, client_for};
use crate::provider::{Endpoint, ProviderKind};
use crate::{ChatReply, ChatRequest, Model, ModelError, ReasoningEffort, TransientError};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const SHORTEST_TIMEOUT: Duration = Duration::from_secs(300);
/// A slow model's pace, by which a higher token limit gets a longer timeout.
const TOKENS_PER_SECOND: u32 = 30;
const MAX_BODY_BYTES: usize = 8 << 20;
const MAX_BODY_VALUES: usize = 1_000_000;

pub struct HostedModel {
    client: Client,
    endpoint: Endpoint,
    dialect: Box<dyn ChatDialect>,
    secrets: Secrets,
    model: String,
    refusals: Mutex<Refusals>,
}

/// For a server that is told with each request how much memory to set aside.
#[derive(Clone, Copy, Default)]
pub struct ContextSize {
    pub tokens: usize,
    /// Whether a token limit that does not fit in it adds to it.
    pub may_grow: bool,
}

/// One way of writing a chat as JSON.
trait ChatDialect: Send + Sync {
    /// Without the parameters that were `refused`.
    fn body(&self, model: &str, request: &ChatRequest, refused: &RejectedParameters) -> Value;

    /// `None` if `body` is not a reply.
    fn reply(&self, body: &Value) -> Option<ChatReply>;
}

impl HostedModel {
    pub(super) fn new(endpoint: Endpoint, model: &str, context: ContextSize) -> Result<Self> {
        let mut client = client_for(endpoint.url.as_str())
            .default_headers(headers(&endpoint)?)
            .connect_timeout(CONNECT_TIMEOUT)
            // A redirect could take the key elsewhere.
            .redirect(reqwest::redirect::Policy::none());
        if endpoint.url.scheme() == "http" {
            // A server next door must be usable on a machine that has no certificates.
            client = client.tls_certs_only([]);
        }
        let client = client
            .build()
            .map_err(|error| Error::internal(format!("cannot set up HTTPS: {}", cause(error))))?;

        let dialect: Box<dyn ChatDialect> = match endpoint.kind {
            ProviderKind::Anthropic => Box::new(anthropic::Messages),
            ProviderKind::Ollama => Box::new(ollama::Chat { context }),
            _ => Box::new(openai::Completions::at(&endpoint)),
        };
        let secrets = Secrets::new(&endpoint, client.post(endpoint.url.clone()).build().ok().as_ref());
        Ok(Self { client, endpoint, dialect, secrets, model: model.to_owned(), refusals: Mutex::default() })
    }

    async fn send(&self, body: &Value, max_tokens: u32) -> Result<ChatReply, NoReply> {
        let usual = SHORTEST_TIMEOUT.max(Duration::from_secs((max_tokens / TOKENS_PER_SECOND).into()));
        let post = self.client.post(self.endpoint.url.clone()).json(body);
        let post = post.timeout(self.endpoint.timeout.unwrap_or(usual));
        let mut response = post.send().await.map_err(|error| self.network_fault(error))?;
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| self.network_fault(error))? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > MAX_BODY_BYTES {
                let server = self.endpoint.origin();
                let most = MAX_BODY_BYTES >> 20;
                return Err(
                    ModelError::Failed(format!("{server} sent more than {most} MB in one reply.")).into()
                );
            }
        }
        if json_text::holds_more_than(MAX_BODY_VALUES, &bytes) {
            let server = self.endpoint.origin();
            let most = grouped(MAX_BODY_VALUES);
            return Err(
                ModelError::Failed(format!("{server} sent more than {most} values in one reply.")).into()
            );
        }

        let status = response.status().as_u16();
        let mut body = response::parse(&bytes);
        let is_reply = status == 200 && self.dialect.reply(&body).is_some();
        self.secrets.remove_from(&mut body, is_reply);
        match self.dialect.reply(&body).filter(|_| is_reply) {
            Some(reply) => Ok(reply.with_reasoning_apart()),
            None => ErrorResponse { endpoint: &self.endpoint, status, headers: response.headers(), body }
                .explain(),
        }
    }

    fn refusals(&self) -> MutexGuard<'_, Refusals> {
        self.refusals.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn network_fault(&self, error: reqwest::Error) -> ModelError {
        let problem = |what: &str| Error::invalid(format!("{} {what}", self.endpoint.origin()));
        let (cause, error) = if error.is_connect() {
            let remedy =
                format!("Check {}, the network, and that the server is running.", self.endpoint.url_setting);
            (TransientError::Unreachable, problem(&format!("cannot be reached ({}). {remedy}", cause(error))))
        } else if error.is_timeout() {
            (TransientError::Timeout, problem("did not answer in time.").with_remedy(Remedy::AllowMoreTime))
        } else {
            (TransientError::ServerError, problem(&format!("broke off the connection ({}).", cause(error))))
        };
        ModelError::Passing { cause, error, wait: None }
    }
}

#[async_trait]
impl Model for HostedModel {
    async fn reply(&self, request: &ChatRequest) -> Result<ChatReply, ModelError> {
        loop {
            let tried = self.refusals().applied_to(request);
            let body = self.dialect.body(&self.model, &tried.request, &tried.refused);
            let complaint = match self.send(&body, tried.request.max_tokens).await {
                Ok(reply) => return Ok(ChatReply { dropped: tried.names_of_refused(), ..reply }),
                Err(NoReply::Fault(error)) => return Err(error),
                Err(NoReply::Rejected(complaint)) => complaint,
            };

            let is_sent = |parameter: Parameter| {
                let without = tried.refused.iter().copied().chain([parameter]).collect();
                self.dialect.body(&self.model, &tried.request, &without) != body
            };
            if !self.refusals().learn(&self.model, &tried.request, &complaint, is_sent) {
                return complaint.into_outcome();
            }
        }
    }
}

impl Endpoint {
    fn origin(&self) -> String {
        self.url.origin().ascii_serialization()
    }
}

fn headers(endpoint: &Endpoint) -> Result<HeaderMap> {
    let mut headers = HeaderMap::new();
    if endpoint.kind == ProviderKind::Anthropic {
        headers.insert("anthropic-version", HeaderValue::from_static(anthropic::VERSION));
    }
    if let Some(key) = &endpoint.key {
        let (name, value) = match endpoint.kind {
            ProviderKind::Azure => (HeaderName::from_static("api-key"), key.clone()),
            ProviderKind::Anthropic => (HeaderName::from_static("x-api-key"), key.clone()),
            _ => (AUTHORIZATION, format!("Bearer {key}")),
        };
        let mut value = HeaderValue::try_from(value).map_err(Error::internal)?;
        value.set_sensitive(true);
        headers.insert(name, value);
    }
    Ok(headers)
}

fn effort_to_send(request: &ChatRequest, refused: &RejectedParameters) -> Option<ReasoningEffort> {
    request.reasoning_effort.filter(|_| !refused.contains(&Parameter::ReasoningEffort))
}

/// A text that is there and not empty.
fn text(value: &Value) -> Option<String> {
    value.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
}
