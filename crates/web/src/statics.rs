//! The style sheets and scripts in `templates/static/`.

use std::collections::BTreeMap;

use actix_web::http::header;
use actix_web::web::Bytes;
use actix_web::{HttpResponse, Responder, web};
use tacit_base::digest;
use tacit_base::error::{Error, Result};

use crate::failure::HttpResult;
use crate::{AppState, TEMPLATES};

const FOLDER: &str = "static/";

pub struct StaticFiles {
    files: BTreeMap<String, Bytes>,
    /// Part of every file's address, so that browsers may keep a file for ever and still get new ones.
    pub version: String,
}

impl StaticFiles {
    pub fn new() -> Result<Self> {
        let texts = TEMPLATES.texts(FOLDER)?;
        let version = digest::sha256_hex(&texts.iter().map(|(_, text)| text.as_str()).collect::<String>())
            [..8]
            .to_owned();
        let files = texts
            .into_iter()
            .map(|(path, text)| (path[FOLDER.len()..].to_owned(), Bytes::from(text)))
            .collect();
        Ok(Self { files, version })
    }
}

pub fn routes(config: &mut web::ServiceConfig) {
    config.route("/static/{version}/{name:.*}", web::get().to(file));
}

async fn file(server: web::Data<AppState>, path: web::Path<(String, String)>) -> HttpResult<impl Responder> {
    let (version, name) = path.into_inner();
    let content =
        server.statics.files.get(&name).ok_or_else(|| Error::not_found("There is no such file."))?;
    let media_type = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    let caching =
        if version == server.statics.version { "public, max-age=31536000, immutable" } else { "no-cache" };
    Ok(HttpResponse::Ok()
        .content_type(media_type)
        .insert_header((header::CACHE_CONTROL, caching))
        .body(content.clone()))
}
