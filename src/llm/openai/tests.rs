use wiremock::matchers::{any, body_string_contains, header, path};
use wiremock::{Mock, MockServer, ResponseTemplate};

use super::*;
use crate::llm::{Finish, Message, Role, Usage};

const KEY: &str = "sk-test/0123456789";

fn completion(choice: Value) -> ResponseTemplate {
    let usage = json!({ "prompt_tokens": 9, "completion_tokens": 1, "total_tokens": 10 });
    ResponseTemplate::new(200).set_body_json(json!({ "model": "m-1", "choices": [choice], "usage": usage }))
}

fn yes() -> ResponseTemplate {
    completion(json!({ "message": { "content": "yes" }, "finish_reason": "stop" }))
}

fn error(status: u16, error: Value) -> ResponseTemplate {
    ResponseTemplate::new(status)
        .insert_header("retry-after-ms", "1")
        .set_body_json(json!({ "error": error }))
}

fn client(server: &MockServer, timeout: Duration) -> OpenAi {
    OpenAi::new(&format!("{}/v1/", server.uri()), Some(KEY.into()), "m", timeout).unwrap()
}

fn request() -> Request {
    let messages = vec![Message { role: Role::User, content: "Well?".into() }];
    Request { messages, grammar: String::new(), max_tokens: 50, temperature: 0.0, sample: 0, attempt: 0 }
}

/// What comes of a server that gives `responses` in turn, the last for ever, and how often it was asked.
async fn outcome(responses: &[ResponseTemplate]) -> (Result<Reply, ModelError>, usize) {
    let server = MockServer::start().await;
    for (number, response) in (1..).zip(responses) {
        let times = if number < responses.len() { 1 } else { u64::MAX };
        Mock::given(any()).respond_with(response.clone()).up_to_n_times(times).mount(&server).await;
    }
    let outcome = client(&server, DEFAULT_TIMEOUT).reply(&request()).await;
    assert!(!format!("{outcome:?}").contains(KEY));
    (outcome, server.received_requests().await.unwrap().len())
}

#[tokio::test]
async fn a_request_holds_only_fields_that_every_server_knows() {
    let server = MockServer::start().await;
    let key = header("authorization", format!("Bearer {KEY}"));
    Mock::given(path("/v1/chat/completions")).and(key).respond_with(yes()).mount(&server).await;
    let reply = client(&server, DEFAULT_TIMEOUT).reply(&request()).await.unwrap();
    assert_eq!(
        (reply.answer(), reply.usage),
        ("yes", Some(Usage { prompt_tokens: 9, completion_tokens: 1 }))
    );
    let sent: Value = server.received_requests().await.unwrap()[0].body_json().unwrap();
    let messages = json!([{ "role": "user", "content": "Well?" }]);
    assert_eq!(sent, json!({ "model": "m", "messages": messages, "temperature": 0.0, "max_tokens": 50 }));
}

#[tokio::test]
async fn passing_faults_are_retried_a_bounded_number_of_times() {
    let faults = [408, 409, 429, 500, 529].map(|status| error(status, json!("busy")));
    assert!(matches!(outcome(&[&faults[..], &[yes()]].concat()).await, (Ok(_), 6)));
    assert!(matches!(outcome(&[error(200, json!({ "code": 502 })), yes()]).await, (Ok(_), 2)));
    let echo = error(503, json!({ "message": format!("no room for {KEY}") }));
    assert!(
        matches!(outcome(&[echo]).await, (Err(ModelError::Failed(why)), 6) if why.contains("no room for [key]"))
    );
}

#[tokio::test]
async fn what_no_retry_can_mend_stops_at_once_with_the_remedy() {
    let later = |value| ResponseTemplate::new(429).insert_header("retry-after", value);
    let delay = json!([{ "error": { "details": [{ "retryDelay": "3600s" }] } }]);
    for (response, remedy) in [
        (error(401, json!({ "message": KEY })), "OPENAI_API_KEY"),
        (error(402, json!("pay")), "Add credit"),
        (error(429, json!({ "code": "insufficient_quota" })), "Add credit"),
        (error(404, json!("no such model")), "model's name"),
        (ResponseTemplate::new(307).insert_header("location", "/elsewhere"), "OPENAI_BASE_URL"),
        (later("3600"), "wait of 60 minutes"),
        (later("Fri, 01 Jan 2100 00:00:00 GMT"), "asks for a wait"),
        (ResponseTemplate::new(429).set_body_json(delay), "wait of 60 minutes"),
    ] {
        let outcome = outcome(&[response]).await;
        assert!(matches!(&outcome, (Err(ModelError::Fatal(why)), 1) if why.contains(remedy)), "{outcome:?}");
    }
}

#[tokio::test]
async fn a_page_that_is_no_completion_is_a_failure_and_not_an_empty_reply() {
    let page = ResponseTemplate::new(200).set_body_string("<html>Welcome</html>");
    assert!(matches!(outcome(&[page]).await, (Err(ModelError::Failed(why)), 1) if why.contains("/v1")));
}

#[tokio::test]
async fn a_refused_parameter_is_dropped_for_good_and_recorded() {
    let server = MockServer::start().await;
    for (name, complaint) in [
        ("temperature", json!({ "message": "Only the default is supported.", "param": "temperature" })),
        ("max_tokens", json!({ "message": "Use max_completion_tokens instead of max_tokens." })),
    ] {
        Mock::given(body_string_contains(name))
            .respond_with(error(400, complaint))
            .expect(1)
            .mount(&server)
            .await;
    }
    Mock::given(body_string_contains("max_completion_tokens")).respond_with(yes()).mount(&server).await;
    let client = client(&server, DEFAULT_TIMEOUT);
    for _ in 0..2 {
        assert_eq!(client.reply(&request()).await.unwrap().dropped, ["max_tokens", "temperature"]);
    }
}

#[tokio::test]
async fn a_reply_that_is_not_whole_says_why() {
    let ended = |reason| completion(json!({ "message": { "content": "ye" }, "finish_reason": reason }));
    for (response, finish) in [
        (ended("length"), Finish::Cut),
        (ended("model_length"), Finish::Cut),
        (ended("content_filter"), Finish::Filtered),
        (completion(json!({ "message": { "content": null, "refusal": "No." } })), Finish::Refused),
        (error(400, json!({ "code": "content_filter" })), Finish::Filtered),
        (error(400, json!({ "code": "context_length_exceeded" })), Finish::TooLong),
    ] {
        assert_eq!(outcome(&[response]).await.0.unwrap().finish, finish);
    }
}

#[tokio::test]
async fn reasoning_is_kept_apart_from_the_answer() {
    let thought = json!({ "type": "thinking", "thinking": [{ "type": "text", "text": KEY }] });
    for message in [
        json!({ "content": "no", "reasoning_content": KEY }),
        json!({ "content": [thought, { "type": "text", "text": "no" }] }),
    ] {
        let reply = outcome(&[completion(json!({ "message": message }))]).await.0.unwrap();
        assert_eq!((reply.answer(), reply.reasoning.as_deref()), ("no", Some("[key]")));
    }
}

#[tokio::test]
async fn a_server_that_never_answers_is_given_up() {
    let server = MockServer::start().await;
    Mock::given(any()).respond_with(yes().set_delay(DEFAULT_TIMEOUT)).mount(&server).await;
    let outcome = client(&server, Duration::from_millis(100)).reply(&request()).await;
    assert!(matches!(outcome, Err(ModelError::Failed(why)) if why.contains("TACIT_MODEL_TIMEOUT")));
}
