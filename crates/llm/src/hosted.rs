//! A model behind HTTP.

mod anthropic;
mod embeddings;
mod ollama;
mod openai;
mod response;
mod secrets;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, RequestBuilder};
use response::ErrorResponse;
use secrets::Secrets;
use serde_json::Value;
use tacit_base::error::{Error, Remedy, Result};
use tacit_base::text::json_text;
use tacit_base::text::words::grouped;

use crate::provider::{Endpoint, ProviderKind};
use crate::{ChatReply, ChatRequest, Model, ModelError, TransientError};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const MAX_BODY_BYTES: usize = 8 << 20;
const MAX_BODY_VALUES: usize = 1_000_000;

pub struct HostedModel {
    client: Client,
    endpoint: Endpoint,
    dialect: Box<dyn ChatDialect>,
    secrets: Secrets,
    model: String,
    /// Parameters that this server has refused.
    refused: Mutex<RejectedParameters>,
}

type RejectedParameters = BTreeSet<&'static str>;

/// One way of writing a chat as JSON.
trait ChatDialect: Send + Sync {
    /// Without the parameters that were `refused`.
    fn body(&self, model: &str, request: &ChatRequest, refused: &RejectedParameters) -> Value;

    /// The top-level parameters that a request can do without.
    fn optional(&self) -> &'static [&'static str];

    /// `None` if `body` is not a reply.
    fn reply(&self, body: &Value) -> Option<ChatReply>;
}

impl HostedModel {
    pub(super) fn new(endpoint: Endpoint, model: &str, context_tokens: usize) -> Result<Self> {
        let mut client = Client::builder()
            .default_headers(headers(&endpoint)?)
            .timeout(endpoint.timeout)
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
            ProviderKind::Ollama => Box::new(ollama::Chat { context_tokens }),
            _ => Box::new(openai::Completions::at(&endpoint)),
        };
        let secrets = Secrets::new(&endpoint, client.post(endpoint.url.clone()).build().ok().as_ref());
        Ok(Self { client, endpoint, dialect, secrets, model: model.to_owned(), refused: Mutex::default() })
    }

    async fn send(&self, post: RequestBuilder) -> Result<ChatReply, ModelError> {
        let mut response = post.send().await.map_err(|error| self.network_fault(error))?;
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| self.network_fault(error))? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > MAX_BODY_BYTES {
                let server = self.endpoint.origin();
                let most = MAX_BODY_BYTES >> 20;
                return Err(ModelError::Failed(format!("{server} sent more than {most} MB in one reply.")));
            }
        }
        if json_text::holds_more_than(MAX_BODY_VALUES, &bytes) {
            let server = self.endpoint.origin();
            let most = grouped(MAX_BODY_VALUES);
            return Err(ModelError::Failed(format!("{server} sent more than {most} values in one reply.")));
        }

        let status = response.status().as_u16();
        let mut body = response::parse(&bytes);
        let is_reply = status == 200 && self.dialect.reply(&body).is_some();
        self.secrets.remove_from(&mut body, is_reply);
        match self.dialect.reply(&body).filter(|_| is_reply) {
            Some(reply) => Ok(reply),
            None => ErrorResponse { endpoint: &self.endpoint, status, headers: response.headers(), body }
                .explain(),
        }
    }

    /// The parameter of `body` that `complaint` names. Unless this prompt alone is why, no later request has it.
    fn give_up_parameter(&self, body: &Value, complaint: &str) -> Option<&'static str> {
        let mut optional = self.dialect.optional().iter().copied();
        let name = optional.find(|&name| body.get(name).is_some() && complaint.contains(name))?;
        if !complaint.ends_with(response::NO_ROOM) && self.refused().insert(name) {
            tracing::warn!("{} refuses the parameter {name}, so it is left out", self.model);
        }
        Some(name)
    }

    fn refused(&self) -> MutexGuard<'_, RejectedParameters> {
        self.refused.lock().unwrap_or_else(PoisonError::into_inner)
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
        let mut refused = self.refused().clone();
        loop {
            let body = self.dialect.body(&self.model, request, &refused);
            match self.send(self.client.post(self.endpoint.url.clone()).json(&body)).await {
                Ok(reply) => {
                    return Ok(ChatReply {
                        dropped: refused.into_iter().map(str::to_owned).collect(),
                        ..reply
                    });
                }
                Err(ModelError::Failed(complaint)) => {
                    let name = self.give_up_parameter(&body, &complaint);
                    refused.insert(name.ok_or(ModelError::Failed(complaint))?);
                }
                Err(error) => return Err(error),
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

/// A text that is there and not empty.
fn text(value: &Value) -> Option<String> {
    value.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
}

/// The innermost cause says most, and holds no address.
pub(super) fn cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}
