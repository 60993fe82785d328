//! One request to the API: who makes it, what they sent, and the ways to answer it.

use actix_web::http::header::HeaderName;
use actix_web::http::{Method, StatusCode, header};
use actix_web::{HttpRequest, HttpResponse, web};
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tacit_app::accounts::api_tokens::ApiToken;
use tacit_app::accounts::{Account, Actor, Role, api_tokens};
use tacit_base::error::{Error, Result};
use tacit_base::text::words::grouped;
use tacit_base::text::{encoding, json_text};
use tacit_store::Store;

use crate::requester::Requester;
use crate::{AppState, body, failure, offload};

const MAX_BODY_MEBIBYTES: usize = 32;
const MAX_BODY_VALUES: usize = 1_000_000;

pub type ApiResult = Result<HttpResponse, ApiError>;

pub struct ApiRequest {
    pub account: Account,
    pub token: ApiToken,
    /// In the study that the path names.
    pub role: Option<Role>,
    pub now: Timestamp,
    pub server: web::Data<AppState>,
    request: HttpRequest,
    payload: Option<web::Payload>,
}

/// Any answer but a good one.
#[derive(Debug)]
pub struct ApiError {
    status: StatusCode,
    message: String,
    /// The key at fault, if one is.
    field: Option<String>,
}

impl ApiRequest {
    /// Only a token lets anyone in. A cookie does not, so no other site can make a browser call.
    pub(super) async fn begin(
        server: web::Data<AppState>,
        request: HttpRequest,
        payload: web::Payload,
    ) -> Result<Self, ApiError> {
        let unknown = |message| ApiError::new(StatusCode::UNAUTHORIZED, message);
        let sent = bearer(&request).ok_or_else(|| {
            unknown("send `Authorization: Bearer TOKEN`. Your account's page in the console makes tokens.")
        })?;

        let now = Timestamp::now();
        let (token, account) = (api_tokens::recognise(&server.store, sent, now).await?).ok_or_else(|| {
            unknown("that token is unknown or revoked. Make another on your account's page.")
        })?;
        if token.read_only && request.method() != Method::GET {
            return Err(ApiError::forbidden(
                "this token can only read. Make one that may also change things.",
            ));
        }
        Ok(Self { account, token, role: None, now, server, request, payload: Some(payload) })
    }

    pub fn store(&self) -> &Store {
        &self.server.store
    }

    pub fn actor(&self) -> Actor<'_> {
        Actor::Token { account: &self.account, name: &self.token.name }
    }

    /// For a use case that runs in the background.
    pub fn requester(&self) -> Requester {
        Requester {
            store: self.store().clone(),
            account: self.account.clone(),
            token: Some(self.token.name.clone()),
            now: self.now,
        }
    }

    /// What stood for `{name}` in the route's path.
    pub fn part(&self, name: &str) -> &str {
        self.request.match_info().get(name).unwrap_or_default()
    }

    pub fn query<T: DeserializeOwned>(&self) -> Result<T> {
        let query = web::Query::from_query(self.request.query_string());
        query.map(web::Query::into_inner).map_err(|error| {
            let fault = std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string);
            Error::invalid(format!("the query: {fault:.500}."))
        })
    }

    /// An empty body is an empty object.
    pub async fn body<T: DeserializeOwned + Send + 'static>(&mut self) -> Result<T, ApiError> {
        let payload = self.payload.take().ok_or_else(|| Error::internal("a body was read twice"))?;
        let bytes =
            body::read(self.request.headers(), payload, MAX_BODY_MEBIBYTES, "Send it in parts.").await;
        let bytes = bytes
            .map_err(|error| ApiError::new(error.as_response_error().status_code(), error.to_string()))?;

        let parse = async move || {
            let text = if bytes.trim_ascii().is_empty() { b"{}".as_slice() } else { &bytes };
            if json_text::holds_more_than(MAX_BODY_VALUES, text) {
                let limit = grouped(MAX_BODY_VALUES);
                return Err(Error::invalid(format!(
                    "the body holds more than {limit} values. Send it in parts."
                )));
            }
            let not_json =
                |error| Error::invalid(format!("the body is not JSON: {}.", json_text::explained(&error)));
            typed(serde_json::from_str(&encoding::decode("the body", text)?.value).map_err(not_json)?)
        };
        Ok(offload::run(parse).await?)
    }
}

pub fn reply(value: impl Serialize) -> ApiResult {
    Ok(HttpResponse::Ok().json(value))
}

/// For a value that takes long to write: [`encoded`] does so in the background, and this sends it.
pub fn reply_encoded(json: Vec<u8>) -> ApiResult {
    Ok(HttpResponse::Ok().content_type("application/json").body(json))
}

pub fn encoded(value: impl Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(&value).map_err(Error::internal)
}

pub fn created(value: impl Serialize) -> ApiResult {
    Ok(HttpResponse::Created().json(value))
}

/// Reads `value` as a `T`. A fault is given with the key where it lies.
pub fn typed<T: DeserializeOwned>(value: Value) -> Result<T> {
    // Serde would take a list for a struct's fields in order.
    if !value.is_object() {
        return Err(Error::invalid("the body must be a JSON object."));
    }
    serde_path_to_error::deserialize(value).map_err(|error| {
        let place = error.path().to_string();
        let fault = error.inner().to_string();
        let place = if place == "." { "the body".to_owned() } else { format!("`{place:.200}`") };
        Error::invalid(format!("{place}: {fault:.1000}."))
    })
}

fn bearer(request: &HttpRequest) -> Option<&str> {
    let (scheme, token) = request.headers().get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

impl ApiError {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into(), field: None }
    }

    pub fn forbidden(message: impl Into<String>) -> Self {
        Self::new(StatusCode::FORBIDDEN, message)
    }

    /// A fault of ours goes to the log, and the caller learns only that there was one.
    pub(super) fn logged(self, request: &HttpRequest) -> Self {
        if !self.status.is_server_error() {
            return self;
        }
        failure::log(request, &self.message);
        Self::new(self.status, failure::INTERNAL_ERROR_MESSAGE)
    }

    pub(super) fn into_response(self) -> HttpResponse {
        match self.status {
            StatusCode::UNAUTHORIZED => self.into_response_with((header::WWW_AUTHENTICATE, "Bearer".into())),
            status => HttpResponse::build(status).json(self.body()),
        }
    }

    pub(super) fn into_response_with(self, header: (HeaderName, String)) -> HttpResponse {
        HttpResponse::build(self.status).insert_header(header).json(self.body())
    }

    fn body(&self) -> Value {
        let mut body = json!({ "error": self.message });
        if let Some(field) = &self.field {
            body["field"] = json!(field);
        }
        body
    }
}

impl From<Error> for ApiError {
    fn from(error: Error) -> Self {
        let field = error.field().map(str::to_owned);
        Self { field, ..Self::new(crate::failure::status(&error), error.to_string()) }
    }
}
