//! The console's one cookie, and the CSRF token that follows from it.
//!
//! Before signing in it holds a random key that only ties a form to its browser. Signing in replaces it.

use actix_web::{HttpRequest, HttpResponse};
use tacit_app::accounts::sign_ins;
use tacit_base::digest;
use tacit_base::error::Result;

use super::ROOT;
use crate::cookies::Cookie;
use crate::{Site, cookies};

pub const NAME: &str = "tacit_console";

pub fn read(request: &HttpRequest) -> Option<String> {
    cookies::read(request, NAME)
}

/// Its path keeps it away from participants' pages.
pub fn set(response: HttpResponse, site: &Site, key: &str) -> Result<HttpResponse> {
    Cookie { name: NAME, key, path: &site.path(ROOT), lifetime: sign_ins::MAX_LIFETIME }.set(response, site)
}

pub fn csrf_token(key: &str) -> String {
    digest::sha256_hex(&format!("csrf {key}"))
}

/// Compares digests, so that the time it takes says nothing of the token.
pub fn is_csrf_token(key: &str, sent: &str) -> bool {
    digest::sha256_hex(sent) == digest::sha256_hex(&csrf_token(key))
}
