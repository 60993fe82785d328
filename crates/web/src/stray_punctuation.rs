//! A link that stood in a sentence often arrives with the full stop, bracket or slash that followed it.

use actix_web::body::{BoxBody, MessageBody};
use actix_web::dev::{ServiceRequest, ServiceResponse};
use actix_web::http::{Method, StatusCode};
use actix_web::middleware::Next;
use actix_web::web;

use crate::templates::see_other;
use crate::{AppState, api};

/// Leads from an address that has no page to the same without such an ending. Programs get their 404.
pub async fn redirect(
    server: web::Data<AppState>,
    request: ServiceRequest,
    next: Next<impl MessageBody + 'static>,
) -> actix_web::Result<ServiceResponse<BoxBody>> {
    let response = next.call(request).await?.map_into_boxed_body();
    let request = response.request();
    let is_missing_page = response.status() == StatusCode::NOT_FOUND
        && [Method::GET, Method::HEAD].contains(request.method())
        && !request.path().starts_with(&server.site.path(api::ROOT));
    let (true, Some(path)) = (is_missing_page, trimmed(request.path())) else { return Ok(response) };

    let address = match request.query_string() {
        "" => path.to_owned(),
        query => format!("{path}?{query}"),
    };
    Ok(response.into_response(see_other(&address)))
}

/// `None` if there is nothing to trim, or if a browser could take the rest for another site's address.
fn trimmed(path: &str) -> Option<&str> {
    let mut rest = path.as_bytes();
    loop {
        rest = match rest {
            // No name or key of ours has a character that needs escaping.
            [before @ .., b'%', _, _] => before,
            [before @ .., last] if !last.is_ascii_alphanumeric() && !b"-_".contains(last) => before,
            _ => break,
        };
    }
    let is_own = matches!(rest, [b'/', second, ..] if second.is_ascii_alphanumeric());
    if is_own && rest.len() < path.len() { path.get(..rest.len()) } else { None }
}
