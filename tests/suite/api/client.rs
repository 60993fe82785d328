//! A script that calls the API, and holds every reply to the API's own description.

use reqwest::Method;
use serde_json::Value;
use tacit_harness::visitor::HttpClient;

pub struct Client {
    pub root: String,
    pub token: String,
    pub description: Value,
}

impl Client {
    pub async fn new(server: &str, token: &str) -> Self {
        let root = format!("{}/api/v1", server.trim_end_matches('/'));
        let description = HttpClient::new().get(format!("{root}/openapi.json")).await.body.parse().unwrap();
        Self { root, token: token.trim().to_owned(), description }
    }

    /// `request` is such as `GET /runs`.
    pub async fn send(&self, request: &str, body: impl ToString) -> reqwest::Response {
        let (method, path) = request.split_once(' ').unwrap();
        let method: Method = method.parse().unwrap();
        let body = if method == Method::GET { String::new() } else { body.to_string() };
        let request = HttpClient::new().client.request(method, format!("{}{path}", self.root));
        request.bearer_auth(&self.token).body(body).send().await.unwrap()
    }

    pub async fn call(&self, request: &str, body: impl ToString) -> (u16, Value) {
        let response = self.send(request, body).await;
        let status = response.status().as_u16();
        let value = response.json().await.unwrap_or_default();
        let responses = &self.operation(request)["responses"];
        let described = if status < 400 { &responses[status.to_string()] } else { &responses["default"] };
        assert!(!described.is_null(), "{request} is not said to give {status}");
        self.check(&self.resolve(described)["content"]["application/json"]["schema"], &value, request)
            .unwrap();
        (status, value)
    }

    pub async fn ok(&self, request: &str, body: impl ToString) -> Value {
        let (status, value) = self.call(request, body).await;
        assert!(status < 300, "{request}: {status} {value}");
        value
    }

    pub async fn get(&self, path: &str) -> Value {
        self.ok(&format!("GET {path}"), "").await
    }

    pub async fn refused(&self, request: &str, body: impl ToString, status: u16, words: &str) {
        let (given, value) = self.call(request, body).await;
        assert!(
            given == status && value["error"].as_str().unwrap().contains(words),
            "{request}: {given} {value}"
        );
    }

    fn operation(&self, request: &str) -> &Value {
        let (method, path) = request.split_once(' ').unwrap();
        let steps: Vec<&str> = path.split('?').next().unwrap().split('/').collect();
        let fits = |pattern: &str| {
            pattern.split('/').count() == steps.len()
                && pattern
                    .split('/')
                    .zip(&steps)
                    .all(|(wanted, step)| wanted.starts_with('{') || wanted == *step)
        };
        let mut paths = self.description["paths"].as_object().unwrap().iter();
        &paths.find(|(pattern, _)| fits(pattern)).unwrap().1[method.to_lowercase()]
    }

    fn resolve<'a>(&'a self, value: &'a Value) -> &'a Value {
        value["$ref"].as_str().map_or(value, |pointer| self.description.pointer(&pointer[1..]).unwrap())
    }

    /// The part of JSON Schema that the description uses for replies.
    fn check(&self, schema: &Value, value: &Value, place: &str) -> Result<(), String> {
        let list = |key: &str| match &schema[key] {
            Value::Null => Vec::new(),
            Value::Array(several) => several.iter().collect(),
            one => vec![one],
        };
        let one_of =
            |key, holds: &dyn Fn(&Value) -> bool| list(key).is_empty() || list(key).into_iter().any(holds);
        if !(one_of("type", &|kind| is_of_type(value, kind))
            && one_of("enum", &|option| option == value)
            && one_of("anyOf", &|option| self.check(option, value, place).is_ok())
            && list("required").iter().all(|key| value.get(key.as_str().unwrap()).is_some()))
        {
            return Err(format!("{place}: {value} does not fit {schema}"));
        }
        if schema["$ref"].is_string() {
            self.check(self.resolve(schema), value, place)?;
        }
        for (key, inner) in value.as_object().into_iter().flatten() {
            self.check(&schema["properties"][key], inner, &format!("{place}.{key}"))?;
        }
        value.as_array().into_iter().flatten().try_for_each(|item| self.check(&schema["items"], item, place))
    }
}

fn is_of_type(value: &Value, kind: &Value) -> bool {
    match kind.as_str().unwrap() {
        "object" => value.is_object(),
        "array" => value.is_array(),
        "string" => value.is_string(),
        "integer" => value.is_i64(),
        "number" => value.is_number(),
        "boolean" => value.is_boolean(),
        _ => value.is_null(),
    }
}
