//! The console's one cookie, and the CSRF token that follows from it.
//!
//! Before signing in it holds a random key that only ties a form to its browser. Signing in replaces it.

use actix_web::http::header::{self, HeaderValue};
use actix_web::{HttpRequest, HttpResponse};

use super::ROOT;
use crate::accounts::sign_ins;
use crate::error::{Error, Result};
use crate::web::Site;
use crate::{digest, secret};

pub const NAME: &str = "tacit_console";

pub fn read(request: &HttpRequest) -> Option<String> {
    let headers = request.headers().get_all(header::COOKIE);
    let pairs = headers.flat_map(|header| header.as_bytes().split(|&byte| byte == b';'));
    pairs
        .filter_map(|pair| std::str::from_utf8(pair).ok()?.trim().split_once('='))
        .find(|(name, key)| *name == NAME && secret::is_token(key))
        .map(|(_, key)| key.to_owned())
}

/// Its path keeps it away from participants' pages.
pub fn set(mut response: HttpResponse, site: &Site, key: &str) -> Result<HttpResponse> {
    let (path, seconds) = (site.path(ROOT), sign_ins::LONGEST.as_secs());
    let secure = if site.is_https() { "; Secure" } else { "" };
    let cookie = format!("{NAME}={key}; Path={path}; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}");
    response
        .headers_mut()
        .insert(header::SET_COOKIE, HeaderValue::try_from(cookie).map_err(Error::internal)?);
    Ok(response)
}

pub fn csrf_token(key: &str) -> String {
    digest::of(&format!("csrf {key}"))
}

/// Compares digests, so that the time it takes says nothing of the token.
pub fn is_csrf_token(key: &str, sent: &str) -> bool {
    digest::of(sent) == digest::of(&csrf_token(key))
}
