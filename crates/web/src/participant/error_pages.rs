//! A failure at a participant's address, told in their language.

use actix_web::body::{BoxBody, MessageBody};
use actix_web::dev::{ServiceRequest, ServiceResponse};
use actix_web::http::StatusCode;
use actix_web::middleware::Next;
use actix_web::{HttpRequest, HttpResponse, web};
use tacit_app::studies::design::translation;
use tacit_base::error::Result;

use super::frame::PageLayout;
use super::notice::Notice;
use super::recent_languages::key_in;
use crate::failure::HttpError;
use crate::{AppState, failure};

/// Errors that have no translation are left to [`failure::render`], whose English says more.
pub async fn translate_errors(
    server: web::Data<AppState>,
    request: ServiceRequest,
    next: Next<impl MessageBody + 'static>,
) -> actix_web::Result<ServiceResponse<BoxBody>> {
    let response = next.call(request).await?.map_into_boxed_body();
    let (status, Some(error)) = (response.status(), response.response().error()) else { return Ok(response) };
    let Some(page) = page(&server, response.request(), status).map_err(HttpError)? else {
        return Ok(response);
    };

    if status.is_server_error() {
        failure::log(response.request(), error);
    }
    Ok(response.into_response(page))
}

fn page(server: &AppState, request: &HttpRequest, status: StatusCode) -> Result<Option<HttpResponse>> {
    if key_in(&server.site, request).is_none() {
        return Ok(None);
    }
    let key = match status {
        _ if status.is_server_error() => "failed",
        StatusCode::NOT_FOUND => "not_found",
        _ => "refused",
    };

    let presentation = server.languages.for_request(&server.site, request)?;
    if translation::for_tag(&presentation.language)?.is_none() && !presentation.wording.contains_key(key) {
        return Ok(None);
    }
    let notice = Notice { key, ..Notice::default() };
    PageLayout::new(&presentation)?.respond(server, status, "notice", notice).map(Some)
}
