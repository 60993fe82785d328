//! A form that comes with a file.

use actix_multipart::Multipart;
use actix_web::error::PayloadError;
use actix_web::{HttpRequest, web};
use futures_util::{TryStreamExt, stream};
use tacit_base::error::{Error, Result};
use tacit_files::tabular::InputFile;

use crate::body;
use crate::failure::HttpError;
use crate::fields::{FormFields, as_typed};

const MAX_PARTS: usize = 100;
const MAX_FILE_NAME_CHARS: usize = 120;

pub struct UploadedFile {
    /// As the browser gave it, for messages and for its extension. Never a path to write to.
    pub name: String,
    pub bytes: web::Bytes,
}

impl UploadedFile {
    /// For a form that is of no use without its file.
    pub fn required(file: Option<Self>) -> Result<Self> {
        file.ok_or_else(|| Error::invalid("choose a file first."))
    }

    pub fn as_input(&self) -> InputFile<'_> {
        InputFile { name: &self.name, bytes: &self.bytes }
    }
}

/// The text fields, and the file if one was chosen.
pub async fn read(
    request: &HttpRequest,
    payload: web::Payload,
    max_mebibytes: usize,
) -> actix_web::Result<(FormFields, Option<UploadedFile>)> {
    let body =
        body::read(request.headers(), payload, max_mebibytes, "Go back and choose a smaller file.").await?;
    // The parser is fed in pieces, since it bounds what it will buffer.
    let pieces: Vec<Result<_, PayloadError>> =
        body.chunks(1 << 15).map(|piece| Ok(body.slice_ref(piece))).collect();
    Ok(parts(Multipart::new(request.headers(), stream::iter(pieces)), body.len()).await.map_err(HttpError)?)
}

async fn parts(mut multipart: Multipart, limit: usize) -> Result<(FormFields, Option<UploadedFile>)> {
    let broken = || Error::invalid("the upload did not arrive whole. Go back and send it again.");

    let mut fields = FormFields::default();
    let mut file = None;
    for _ in 0..MAX_PARTS {
        let Some(mut part) = multipart.try_next().await.map_err(|_| broken())? else {
            return Ok((fields, file));
        };
        let bytes = part.bytes(limit).await.map_err(|_| broken())?.map_err(|_| broken())?;
        match part.content_disposition().and_then(|disposition| disposition.get_filename()) {
            Some("") => {}
            Some(name) => file = Some(UploadedFile { name: plain_name(name), bytes }),
            None => {
                let text = std::str::from_utf8(&bytes).map_err(|_| broken())?;
                fields.0.insert(part.name().unwrap_or_default().to_owned(), as_typed(text));
            }
        }
    }

    Err(Error::invalid(format!(
        "an upload has fewer than {MAX_PARTS} fields. Reload the page and send it again."
    )))
}

/// Keeps the end of a long name, where the extension is.
fn plain_name(sent: &str) -> String {
    let name = sent.rsplit(['/', '\\']).next().unwrap_or_default();
    let extra = name.chars().count().saturating_sub(MAX_FILE_NAME_CHARS);
    name.chars().skip(extra).filter(|c| !c.is_control()).collect()
}
