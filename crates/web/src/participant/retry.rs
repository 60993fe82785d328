//! While the database fails or keeps silent: a page that holds what was just sent, and sends it again.
//! It needs nothing from the database. Every post that it can repeat is safe to repeat.

use std::time::Duration;

use actix_web::body::{BoxBody, MessageBody};
use actix_web::dev::{HttpServiceFactory, ServiceRequest, ServiceResponse};
use actix_web::http::{Method, StatusCode, header};
use actix_web::middleware::{Next, from_fn};
use actix_web::{HttpMessage, HttpRequest, HttpResponse, Resource, web};
use serde::Serialize;
use tacit_base::error::{Error, ErrorKind, Result};
use tacit_forms::form::Answers;
use tokio::time::timeout;

use super::frame::PageLayout;
use super::notice::Notice;
use crate::failure::HttpError;
use crate::fields::FormFields;
use crate::{AppState, failure};

/// Longer than a save may take, so that there is time left to show its page again.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(8);
/// What an outage's `Retry-After` says.
pub(super) const RETRY_DELAY: Duration = Duration::from_secs(5);

#[derive(Serialize)]
pub(super) struct RetryView<'a> {
    pub heading: &'a str,
    pub message: &'a str,
    /// What to post again. `None` for a page that is only to be loaded again.
    pub fields: Option<&'a Answers>,
    /// For someone who cannot wait.
    pub way_out: Option<Notice<'a>>,
}

/// `resource`, with this page in place of its database errors and long silences.
pub fn with_retry(resource: Resource) -> impl HttpServiceFactory {
    resource.wrap(from_fn(retry_middleware))
}

async fn retry_middleware(
    server: web::Data<AppState>,
    mut request: ServiceRequest,
    next: Next<impl MessageBody + 'static>,
) -> actix_web::Result<ServiceResponse<BoxBody>> {
    // The clock starts once the post has arrived, however slow the phone.
    let mut posted = None;
    if request.method() == Method::POST {
        match request.extract::<FormFields>().await {
            Ok(fields) => drop(request.extensions_mut().insert(FormFields(posted.insert(fields.0).clone()))),
            Err(error) => return Ok(request.error_response(error)),
        }
    }

    let asked = request.request().clone();
    match timeout(REQUEST_TIMEOUT, next.call(request)).await {
        Ok(response) => {
            let response = response?;
            match response.response().error().and_then(|error| error.as_error::<HttpError>()) {
                Some(HttpError(error)) if error.kind() == ErrorKind::Database => failure::log(&asked, error),
                _ => return Ok(response.map_into_boxed_body()),
            }
        }
        Err(_) => failure::log(&asked, &Error::database_timeout()),
    }
    let page = outage(&server, &asked, posted.as_ref()).map_err(HttpError)?;
    Ok(ServiceResponse::new(asked, page))
}

fn outage(server: &AppState, request: &HttpRequest, fields: Option<&Answers>) -> Result<HttpResponse> {
    let presentation = server.languages.for_request(&server.site, request)?;
    let frame = PageLayout::new(&presentation)?;
    let (heading, message) =
        if fields.is_some() { ("unsaved_title", "unsaved") } else { ("unavailable_title", "unavailable") };
    let view = RetryView {
        heading: frame.wording_for(heading),
        message: frame.wording_for(message),
        fields,
        way_out: None,
    };
    Ok(retry_after(RETRY_DELAY, frame.respond(server, StatusCode::SERVICE_UNAVAILABLE, "retry", view)?))
}

pub(super) fn retry_after(wait: Duration, mut response: HttpResponse) -> HttpResponse {
    response.headers_mut().insert(header::RETRY_AFTER, (wait.as_secs_f64().ceil() as u64).into());
    response
}
