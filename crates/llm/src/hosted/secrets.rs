//! Servers echo keys and addresses, so both are removed from a response before it is read.

use std::cmp::Reverse;

use reqwest::header::AUTHORIZATION;
use serde_json::Value;

use crate::provider::Endpoint;

/// Servers that need no key are given words such as `none`, which replies may also hold.
const SHORTEST_REAL_KEY: usize = 12;
/// Removing anything shorter would only garble a message.
const SHORTEST_SECRET: usize = 4;
/// Some gateways take the key as a part of the path.
const SHORTEST_KEY_IN_PATH: usize = 16;

/// The longest first, as one may hold another.
pub struct Secrets(Vec<String>);

impl Secrets {
    /// `request` has the header that the address's user and password become.
    pub fn new(endpoint: &Endpoint, request: Option<&reqwest::Request>) -> Self {
        let url = &endpoint.url;
        let basic =
            request.and_then(|it| it.headers().get(AUTHORIZATION)?.to_str().ok()?.strip_prefix("Basic "));
        let in_query =
            url.query().unwrap_or_default().split('&').filter(|it| !it.starts_with("api-version="));
        let in_query = in_query.map(|pair| pair.split_once('=').map_or(pair, |(_, value)| value));
        let path = url.path().split("/deployments/").next().unwrap_or_default();
        let in_path = path.split('/').filter(|part| part.len() >= SHORTEST_KEY_IN_PATH);
        let mut secrets: Vec<String> = (in_query.chain(in_path))
            .chain([url.password().unwrap_or(url.username())])
            .flat_map(|written| [written.to_owned(), decoded(written)])
            .chain(basic.map(str::to_owned))
            .chain(endpoint.key.clone())
            .filter(|secret| secret.len() >= SHORTEST_SECRET)
            .collect();
        secrets.sort_by_key(|secret| Reverse(secret.len()));
        Self(secrets)
    }

    pub fn remove_from(&self, body: &mut Value, is_reply: bool) {
        for secret in self.0.iter().filter(|secret| !is_reply || secret.len() >= SHORTEST_REAL_KEY) {
            redact(body, secret);
        }
    }
}

fn redact(value: &mut Value, secret: &str) {
    match value {
        Value::String(text) => *text = text.replace(secret, "[key]"),
        Value::Array(values) => values.iter_mut().for_each(|value| redact(value, secret)),
        Value::Object(fields) => {
            fields.retain(|name, _| secret.len() < SHORTEST_REAL_KEY || !name.contains(secret));
            fields.values_mut().for_each(|value| redact(value, secret));
        }
        _ => {}
    }
}

/// Without its percent escapes.
fn decoded(written: &str) -> String {
    percent_encoding::percent_decode_str(written).decode_utf8_lossy().into_owned()
}
