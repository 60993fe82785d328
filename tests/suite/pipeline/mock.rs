//! An OpenAI-style server on loopback that answers each built-in prompt in the same way.

use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::Value;
pub use tacit_harness::script::completion;
use tacit_harness::script::scripted;
use tacit_harness::tacit::Tacit;
use wiremock::matchers::path;
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

pub const KEY: &str = "sk-suite-0123456789";

pub struct ModelServer {
    server: MockServer,
    bodies: Arc<Mutex<Vec<String>>>,
}

impl ModelServer {
    pub async fn start() -> Self {
        Self::answering(|_, body| scripted(body)).await
    }

    /// Leaves one request unanswered, counting from 1.
    pub async fn stalling_at(stall: usize) -> Self {
        Self::stalling_during(stall..=stall).await
    }

    pub async fn stalling_during(stall: RangeInclusive<usize>) -> Self {
        let delay = move |number| Duration::from_secs(if stall.contains(&number) { 600 } else { 0 });
        Self::answering(move |number, body| scripted(body).set_delay(delay(number))).await
    }

    pub async fn always(response: ResponseTemplate) -> Self {
        Self::answering(move |_, _| response.clone()).await
    }

    /// A Tacit that uses this server, with so many sentences in `kites.txt`.
    pub async fn tacit(&self, sentences: usize) -> Tacit {
        let tacit =
            Tacit::new().await.with_env("OPENAI_BASE_URL", &self.url()).with_env("OPENAI_API_KEY", KEY);
        tacit.write(
            "kites.txt",
            (1..=sentences).map(|n| format!("Zoë dropped kite {n}.\n")).collect::<String>(),
        );
        tacit
    }

    pub fn url(&self) -> String {
        format!("{}/v1", self.server.uri())
    }

    pub fn requests(&self) -> Vec<String> {
        self.bodies.lock().unwrap().clone()
    }

    pub async fn answering(
        answer: impl Fn(usize, &Value) -> ResponseTemplate + Send + Sync + 'static,
    ) -> Self {
        // Not from wiremock's pool, where a late request could reach the next test.
        let (server, bodies) = (MockServer::builder().start().await, Arc::new(Mutex::new(Vec::new())));
        let seen = Arc::clone(&bodies);
        let respond = move |request: &Request| {
            let (body, mut seen) = (request.body_json::<Value>().unwrap(), seen.lock().unwrap());
            seen.push(body.to_string());
            answer(seen.len(), &body)
        };
        Mock::given(path("/v1/chat/completions")).respond_with(respond).mount(&server).await;
        Self { server, bodies }
    }
}
