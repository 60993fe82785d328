//! What a server's response means.

use std::time::Duration;

use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::llm::{Finish, Reply};

/// Each text continues a sentence that begins with the server's name.
pub enum Fault {
    /// Never retried, and ends the run.
    Final(String),
    /// The server will not take this request as it is.
    Rejected(String),
    /// Worth another try.
    Passing {
        what: String,
        wait: Option<Duration>,
    },
    Unreachable(String),
    Timeout,
}

pub struct Response<'a> {
    status: u16,
    headers: &'a HeaderMap,
    /// A string, if the body is not JSON.
    body: Value,
}

const SPENT: [&str; 5] =
    ["insufficient_quota", "billing_hard_limit", "spend limit", "spend_limit", "credit balance"];
const FILTERED: [&str; 3] = ["content_filter", "content_policy", "invalid_prompt"];
const TOO_LONG: [&str; 3] = ["context_length_exceeded", "exceed_context_size", "maximum context length"];
/// Servers that need no key are given words such as `none`, which replies may also hold.
const SHORTEST_REAL_KEY: usize = 12;

impl<'a> Response<'a> {
    /// Servers echo keys, so `key` is removed before anything is read.
    pub fn new(status: u16, headers: &'a HeaderMap, bytes: &[u8], key: Option<&str>) -> Self {
        let mut body = match serde_json::from_slice(bytes) {
            // Gemini wraps an error in an array.
            Ok(Value::Array(bodies)) => bodies.into_iter().next().unwrap_or_default(),
            Ok(body) => body,
            Err(_) => String::from_utf8_lossy(bytes).into(),
        };
        if let Some(key) = key.filter(|key| key.len() >= SHORTEST_REAL_KEY || body.get("choices").is_none()) {
            redact(&mut body, key);
        }
        Self { status, headers, body }
    }

    pub fn read(&self) -> Result<Reply, Fault> {
        if self.status == 200 && self.body["choices"][0]["message"].is_object() {
            return Ok(self.completion());
        }
        // Gateways report a provider's error inside a 200.
        let inner = self.body["error"]["code"].as_u64().filter(|_| self.status == 200);
        let status = inner.unwrap_or(self.status.into());
        let whole = self.body.to_string().to_lowercase();
        let mentions = |words: &[&str]| words.iter().any(|word| whole.contains(word));
        let declined = |finish| Ok(Reply { text: self.complaint(), finish, ..Reply::default() });
        let answered = format!("answered {status}: {}", self.complaint());
        Err(match status {
            // The complaint is left out, because it often quotes part of the key.
            _ if status == 401 || mentions(&["invalid_api_key", "api_key_invalid"]) => {
                Fault::Final("refused the key. Set OPENAI_API_KEY to a valid key for this server.".into())
            }
            _ if status == 402 || mentions(&SPENT) => {
                Fault::Final("says that the quota is spent. Add credit, or raise the account's limit.".into())
            }
            400 | 403 | 422 if mentions(&FILTERED) => return declined(Finish::Filtered),
            // A complaint about the token limit is better met by dropping the limit.
            400 | 413 | 422 if mentions(&TOO_LONG) && !mentions(&["max_tokens", "max_completion_tokens"]) => {
                return declined(Finish::TooLong);
            }
            403 => {
                Fault::Final(format!("{answered} Check that the key in OPENAI_API_KEY may use this model."))
            }
            300..=399 | 404 | 405 => {
                Fault::Final(format!("{answered} Check the model's name, and {ADDRESS}"))
            }
            200..=299 if self.body.get("error").is_none() => {
                Fault::Rejected(format!("sent something other than a chat completion. Check {ADDRESS}"))
            }
            200 | 408 | 409 | 429 | 500..=599 => Fault::Passing { what: answered, wait: self.asked_wait() },
            _ => Fault::Rejected(answered),
        })
    }

    fn completion(&self) -> Reply {
        let choice = &self.body["choices"][0];
        let message = &choice["message"];
        let field = |name| message[name].as_str().filter(|text| !text.is_empty()).map(str::to_owned);
        let finish = match choice["finish_reason"].as_str() {
            _ if field("refusal").is_some() => Finish::Refused,
            Some("length" | "model_length" | "max_tokens") => Finish::Cut,
            Some("content_filter") => Finish::Filtered,
            _ => Finish::Complete,
        };
        let chunks = message["content"].as_array().map_or(&[][..], Vec::as_slice);
        let thoughts = chunks.iter().map(|chunk| text_of(&chunk["thinking"])).collect::<String>();
        Reply {
            text: field("refusal").unwrap_or_else(|| text_of(&message["content"])),
            finish,
            reasoning: field("reasoning")
                .or(field("reasoning_content"))
                .or((!thoughts.is_empty()).then_some(thoughts)),
            usage: serde_json::from_value(self.body["usage"].clone()).ok(),
            served_by: self.body["model"].as_str().map(str::to_owned),
            dropped: Vec::new(),
        }
    }

    /// The server's own words, as one short sentence.
    fn complaint(&self) -> String {
        let (body, error) = (&self.body, &self.body["error"]);
        let said = [&error["message"], error, &body["message"], &body["detail"]]
            .into_iter()
            .find(|said| !said.is_null());
        let said = said.unwrap_or(body);
        let said = said.as_str().map_or_else(|| said.to_string(), str::to_owned);
        let said = said.split_whitespace().collect::<Vec<_>>().join(" ");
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

const ADDRESS: &str = "OPENAI_BASE_URL, which usually ends in /v1.";

/// Content is a string, or a list of chunks.
fn text_of(content: &Value) -> String {
    match content {
        Value::Array(chunks) => chunks.iter().filter_map(|chunk| chunk["text"].as_str()).collect(),
        other => other.as_str().unwrap_or_default().to_owned(),
    }
}

fn redact(value: &mut Value, key: &str) {
    match value {
        Value::String(text) => *text = text.replace(key, "[key]"),
        Value::Array(values) => values.iter_mut().for_each(|value| redact(value, key)),
        Value::Object(fields) => {
            fields.retain(|name, _| key.len() < SHORTEST_REAL_KEY || !name.contains(key));
            fields.values_mut().for_each(|value| redact(value, key));
        }
        _ => {}
    }
}
