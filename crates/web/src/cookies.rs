//! Cookies, each of which holds one secret key that no script can read.

use actix_web::http::header;
use actix_web::http::header::HeaderValue;
use actix_web::{HttpRequest, HttpResponse};
use jiff::SignedDuration;
use tacit_base::error::{Error, Result};
use tacit_base::secret;

use crate::Site;

pub struct Cookie<'a> {
    pub name: &'a str,
    pub key: &'a str,
    /// It is sent only to this path and those below it.
    pub path: &'a str,
    pub lifetime: SignedDuration,
}

pub fn read(request: &HttpRequest, name: &str) -> Option<String> {
    let headers = request.headers().get_all(header::COOKIE);
    let pairs = headers.flat_map(|header| header.as_bytes().split(|&byte| byte == b';'));
    pairs
        .filter_map(|pair| std::str::from_utf8(pair).ok()?.trim().split_once('='))
        .find(|(sent, key)| *sent == name && secret::is_token(key))
        .map(|(_, key)| key.to_owned())
}

impl Cookie<'_> {
    pub fn set(&self, mut response: HttpResponse, site: &Site) -> Result<HttpResponse> {
        let Self { name, key, path, lifetime } = self;
        let seconds = lifetime.as_secs();
        let secure = if site.is_https() { "; Secure" } else { "" };
        let cookie = format!("{name}={key}; Path={path}; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}");
        let cookie = HeaderValue::try_from(cookie).map_err(Error::internal)?;
        response.headers_mut().insert(header::SET_COOKIE, cookie);
        Ok(response)
    }
}
