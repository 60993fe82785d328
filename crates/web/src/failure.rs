//! What a visitor sees when a request fails, and what is logged.

use actix_web::body::{BoxBody, MessageBody};
use actix_web::dev::{ServiceRequest, ServiceResponse};
use actix_web::http::StatusCode;
use actix_web::middleware::Next;
use actix_web::{HttpResponse, ResponseError, web};
use tacit_base::error::{Error, ErrorKind, Result};

use crate::AppState;

pub const INTERNAL_ERROR_MESSAGE: &str =
    "The fault is ours, and nothing that was saved is lost. Please try again in a moment.";

/// An [`Error`] as the framework takes it.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct HttpError(#[from] pub Error);

pub type HttpResult<T = HttpResponse> = Result<T, HttpError>;

impl ResponseError for HttpError {
    fn status_code(&self) -> StatusCode {
        status(&self.0)
    }
}

pub fn status(error: &Error) -> StatusCode {
    match error.kind() {
        ErrorKind::Invalid | ErrorKind::BudgetSpent => StatusCode::BAD_REQUEST,
        ErrorKind::Forbidden => StatusCode::FORBIDDEN,
        ErrorKind::NotFound => StatusCode::NOT_FOUND,
        ErrorKind::Database => StatusCode::SERVICE_UNAVAILABLE,
        ErrorKind::File | ErrorKind::Internal => StatusCode::INTERNAL_SERVER_ERROR,
    }
}

pub async fn not_found() -> HttpResult {
    Err(Error::not_found("There is no page at this address. Check that you have the whole link.").into())
}

/// Turns every error, ours or the framework's, into a page.
pub async fn render(
    server: web::Data<AppState>,
    request: ServiceRequest,
    next: Next<impl MessageBody + 'static>,
) -> actix_web::Result<ServiceResponse<BoxBody>> {
    let response = next.call(request).await?;
    let (status, Some(error)) = (response.status(), response.response().error()) else {
        return Ok(response.map_into_boxed_body());
    };
    let (title, message) = match status {
        _ if status.is_server_error() => {
            log(response.request(), error);
            ("Something went wrong", INTERNAL_ERROR_MESSAGE.to_owned())
        }
        StatusCode::NOT_FOUND => ("Not found", error.to_string()),
        _ => ("That did not work", error.to_string()),
    };
    let page = server
        .templates
        .page(status, "failure.html", &serde_json::json!({ "title": title, "message": message }))
        .map_err(HttpError)?;
    Ok(response.into_response(page))
}

/// Logs the route's pattern alone: the address holds a sitting's key, and its query a recruitment id.
pub fn log(request: &actix_web::HttpRequest, error: &dyn std::fmt::Display) {
    tracing::error!("{} {}: {error}", request.method(), request.match_pattern().unwrap_or_default());
}
