//! What a response that is not a reply means.

use std::time::Duration;

use reqwest::header::HeaderMap;
use serde_json::Value;
use tacit_base::error::{Error, Remedy};
use tacit_base::text::words::one_line;

use crate::provider::{Endpoint, ProviderKind};
use crate::{ChatReply, FinishReason, ModelError, TransientError};

const WRONG_KEY: &[&str] = &["invalid_api_key", "api_key_invalid", "api key not valid", "valid api key"];
const QUOTA_EXHAUSTED: &[&str] = &[
    "insufficient_quota",
    "billing_hard_limit",
    "spend limit",
    "spend_limit",
    "spending cap",
    "credit balance",
    "credit_balance_exhausted",
    "usage_limit_exceeded",
    "billing_not_active",
    "api usage limits",
    "key limit exceeded",
    "budget limit exceeded",
];
const FILTERED: &[&str] = &["content_filter", "content_policy", "content filtering", "invalid_prompt"];
/// OpenRouter's words for one input that it will not pass on.
const FLAGGED: &[&str] = &["flagged_input", "input was flagged", "moderation"];
/// OpenAI's, when thinking has used up the token limit.
const LIMIT_SPENT: &str = "model output limit was reached";
const TOO_LONG: &[&str] = &[
    "context_length_exceeded",
    "exceed_context_size",
    "exceed context limit",
    "maximum context length",
    "exceeds the context length",
    "exceeds the available context",
    "prompt is too long",
    "input token count",
];
/// How servers count the room that was asked for the reply, after its number of tokens.
const ROOM_FOR_REPLY: [&str; 2] = [" in the completion", " output tokens and "];
/// Some servers count the token limit against a minute's tokens, and refuse a request that alone is over them.
const OVER_A_MINUTE: [&str; 2] = ["request too large", "tokens per min"];
const LONGEST_WAIT: Duration = Duration::from_secs(300);

pub struct ErrorResponse<'a> {
    pub endpoint: &'a Endpoint,
    pub status: u16,
    pub headers: &'a HeaderMap,
    /// With no secret left in it.
    pub body: Value,
}

pub enum NoReply {
    Fault(ModelError),
    /// The request may do with other parameters.
    Rejected(Complaint),
}

pub struct Complaint {
    pub words: String,
    /// The prompt and the token limit do not fit together.
    pub lacks_room: bool,
    /// The same for the user, with the server and its status.
    message: String,
}

impl From<ModelError> for NoReply {
    fn from(error: ModelError) -> Self {
        Self::Fault(error)
    }
}

impl Complaint {
    /// Once no other parameters are left to try. A prompt that does not fit even then is too long.
    pub fn into_outcome(self) -> Result<ChatReply, ModelError> {
        if !self.lacks_room {
            return Err(ModelError::Failed(self.message));
        }
        Ok(ChatReply { text: self.words, finish: FinishReason::TooLong, ..ChatReply::default() })
    }
}

/// A string, if the body is not JSON.
pub fn parse(bytes: &[u8]) -> Value {
    match serde_json::from_slice(bytes) {
        // Gemini wraps an error in an array.
        Ok(Value::Array(bodies)) => bodies.into_iter().next().unwrap_or_default(),
        Ok(body) => body,
        Err(_) => String::from_utf8_lossy(bytes).into(),
    }
}

impl ErrorResponse<'_> {
    /// A prompt that is filtered or too long counts as a reply, since asking again would change nothing.
    pub fn explain(&self) -> Result<ChatReply, NoReply> {
        // Gateways report a provider's error inside a 200.
        let inner = self.body["error"]["code"].as_u64().filter(|_| self.status == 200);
        let status = inner.unwrap_or(self.status.into());
        let whole = self.body.to_string().to_lowercase();
        let mentions = |words: &[&str]| words.iter().any(|word| whole.contains(word));
        let asks_room = |words: &str| whole.contains(words) && !whole.contains(&format!(" 0{words}"));
        let names_limit = mentions(&["max_tokens", "max_completion_tokens"]);

        let declined = |finish| Ok(ChatReply { text: self.complaint(), finish, ..ChatReply::default() });
        let server = self.endpoint.origin();
        let key = &self.endpoint.key_setting;
        let answered = format!("{server} answered {status}: {}", self.complaint());
        let rejected = |lacks_room| {
            NoReply::Rejected(Complaint { words: self.complaint(), lacks_room, message: answered.clone() })
        };

        Err(NoReply::Fault(match status {
            // It comes first, as it quotes the input, which may hold any words.
            403 if mentions(FLAGGED) => return declined(FinishReason::Filtered),
            400 if mentions(&[LIMIT_SPENT]) => {
                return Ok(ChatReply { finish: FinishReason::Cut, ..ChatReply::default() });
            }
            413 | 429 if OVER_A_MINUTE.iter().all(|words| whole.contains(words)) => {
                return Err(rejected(true));
            }
            // The complaint is left out, because it often quotes part of the key.
            _ if status == 401 || mentions(WRONG_KEY) => ModelError::Fatal(format!(
                "{server} refused the key. Set {key} to a valid key for this server."
            )),
            _ if status == 402 || mentions(QUOTA_EXHAUSTED) => ModelError::Fatal(format!(
                "{server} says that the quota is spent. Add credit, or raise the account's limit."
            )),
            // Gemini names the quota, and asks for a short wait even when it is the day's.
            429 if mentions(&["perday"]) => ModelError::Fatal(format!(
                "{server} says that today's quota is spent. Go on tomorrow, or raise the account's limit."
            )),
            400 | 403 | 422 if mentions(FILTERED) => return declined(FinishReason::Filtered),
            // Where the room asked for the reply is what does not fit, the limit can be left out.
            400 if mentions(TOO_LONG) && (ROOM_FOR_REPLY.into_iter().any(asks_room) || names_limit) => {
                return Err(rejected(true));
            }
            400 | 422 | 500 if mentions(TOO_LONG) && !names_limit => return declined(FinishReason::TooLong),
            413 => return declined(FinishReason::TooLong),
            403 => ModelError::Fatal(format!("{answered} Check that the key in {key} may use this model.")),
            300..=399 | 404 | 405 => ModelError::Fatal(format!("{answered} {}", self.what_to_check())),
            400 if mentions(&["invalid_model", "model_not_found"]) => {
                ModelError::Fatal(format!("{answered} Check the model's name."))
            }
            200..=299 if self.body.get("error").or(self.body.get("choices")).is_none() => ModelError::Failed(
                format!("{server} sent something other than a model's reply. {}", self.what_to_check()),
            ),
            429 => self.passing(TransientError::RateLimit, answered),
            408 | 504 => self.passing(TransientError::Timeout, answered),
            200 | 409 | 500..=599 => self.passing(TransientError::ServerError, answered),
            _ => return Err(rejected(false)),
        }))
    }

    fn passing(&self, cause: TransientError, message: String) -> ModelError {
        match self.asked_wait() {
            Some(wait) if wait > LONGEST_WAIT => {
                ModelError::Fatal(format!("{message} It asks for a wait of {} minutes.", wait.as_secs() / 60))
            }
            wait if cause == TransientError::RateLimit => ModelError::Passing {
                cause,
                error: Error::invalid(message).with_remedy(Remedy::SlowDown),
                wait,
            },
            wait => ModelError::Passing { cause, error: Error::invalid(message), wait },
        }
    }

    fn what_to_check(&self) -> String {
        let address = &self.endpoint.url_setting;
        match self.endpoint.kind {
            ProviderKind::OpenAi => {
                format!("Check the model's name, and {address}, which usually ends in /v1.")
            }
            ProviderKind::Azure => {
                format!("Check {address}, and that the model's name is that of a deployment.")
            }
            ProviderKind::Ollama => {
                format!("Fetch the model with `ollama pull`, or check its name and {address}.")
            }
            _ => format!("Check the model's name, and {address}."),
        }
    }

    /// The server's own words, as one short sentence.
    fn complaint(&self) -> String {
        let body = &self.body;
        let error = &self.body["error"];
        let said = [&error["message"], error, &body["message"], &body["detail"]]
            .into_iter()
            .find(|said| !said.is_null());
        let said = said.unwrap_or(body);
        let said = said.as_str().map_or_else(|| said.to_string(), str::to_owned);
        let said = one_line(&said);
        let parameter = error["param"].as_str().filter(|name| !said.contains(name));
        let parameter = parameter.map(|name| format!(" ({name:.40})")).unwrap_or_default();
        format!(
            "{:.400}{parameter}.",
            if said.is_empty() { "no reason given" } else { said.trim_end_matches('.') }
        )
    }

    fn asked_wait(&self) -> Option<Duration> {
        let header = |name| self.headers.get(name)?.to_str().ok();
        let seconds = |text: &str| Duration::try_from_secs_f64(text.trim().parse().ok()?).ok();
        let until = |date| {
            let date = jiff::fmt::rfc2822::parse(date).ok()?.timestamp();
            Some(date.duration_since(jiff::Timestamp::now()).try_into().unwrap_or_default())
        };
        let in_body = || {
            let details = self.body["error"]["details"].as_array()?;
            details.iter().find_map(|detail| seconds(detail["retryDelay"].as_str()?.strip_suffix('s')?))
        };
        (header("retry-after-ms").and_then(seconds).map(|wait| wait / 1000))
            .or_else(|| header("retry-after").and_then(|text| seconds(text).or_else(|| until(text))))
            .or_else(in_body)
    }
}
