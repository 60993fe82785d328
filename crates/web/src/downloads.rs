//! Files for a visitor to save, for the console and the API alike.

use std::fs::File;
use std::io;
use std::io::{Cursor, Read, Seek, Write};

use actix_web::HttpResponse;
use actix_web::body::SizedStream;
use actix_web::http::header;
use actix_web::web::Bytes;
use futures_util::stream;
use tacit_app::studies::results::export::{Delivery, ExportOptions};
use tacit_app::studies::results::reporting::ReportRequest;
use tacit_app::studies::results::{export, reporting};
use tacit_base::disk::in_file::temporary_file;
use tacit_base::error::{Error, Result};
use tacit_files::tabular::write::TableFormat;
use tacit_report::analysis::Results;
use tacit_report::render;
use tacit_store::studies::Study;
use tokio::io::AsyncReadExt;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::offload;
use crate::requester::Requester;

const CHUNK_BYTES: usize = 256 << 10;

/// Marks a response as a file, with what the audit log calls it.
struct Download(String);

/// What the audit log is to call `response`, if it is a file that is not in the log yet.
pub fn name_to_log(response: &HttpResponse) -> Option<String> {
    response.extensions().get().map(|Download(name)| name.clone())
}

/// For a file whose use case has made the audit entry.
pub fn already_logged(mut file: HttpResponse) -> HttpResponse {
    file.extensions_mut().remove::<Download>();
    file
}

/// Has the audit log call `file` by `words`, and not by its name.
pub fn logged_as(words: &str, mut file: HttpResponse) -> HttpResponse {
    file.extensions_mut().insert(Download(words.to_owned()));
    file
}

/// A file to save. Its name is made safe for a header.
pub fn download(name: &str, content: impl Into<Bytes>) -> HttpResponse {
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c), "_");
    let media_type = match name.rsplit('.').next() {
        Some(ending) if let Some(format) = TableFormat::from_extension(ending) => format.media_type(),
        Some("txt" | "toml") => "text/plain; charset=utf-8",
        Some("json") => "application/json",
        Some("zip") => "application/zip",
        _ => "application/octet-stream",
    };
    let file = HttpResponse::Ok()
        .content_type(media_type)
        .insert_header((header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\"")))
        .body(content.into());
    logged_as(&name, file)
}

/// Offers what `write` puts into the file that it is given, in constant memory.
///
/// The content goes to a nameless temporary file first, and from there to the visitor. So a failure on the
/// way is an error page and not a short file, the length is known, which exposes a broken connection even
/// behind a proxy, and a slow reader holds up no other export.
pub async fn spooled(
    name: &str,
    write: impl AsyncFnOnce(File) -> Result<File> + Send + 'static,
) -> Result<HttpResponse> {
    let mut file = offload::queue(async move || write(temporary_file()?).await).await?;
    let length = file.rewind().and_then(|()| file.metadata()).map_err(Error::internal)?.len();
    let body = SizedStream::new(length, stream::try_unfold(tokio::fs::File::from_std(file), next_chunk));
    Ok(download(name, Bytes::new()).set_body(body).map_into_boxed_body())
}

pub async fn answers(requester: Requester, study: &Study, options: ExportOptions) -> Result<HttpResponse> {
    let shape = if options.wide { "wide" } else { "long" };
    let name = format!("{}-{shape}.{}", study.name, options.format.extension());

    let study = study.clone();
    let write = async move |file| {
        export::answers(
            &requester.store,
            requester.actor(),
            &study,
            &options,
            file,
            Delivery::Whole,
            requester.now,
        )
        .await
    };
    spooled(&name, write).await.map(already_logged)
}

/// The report's page, tables and figures, as one archive.
pub async fn report(requester: Requester, study: &Study, request: ReportRequest) -> Result<HttpResponse> {
    let archive = from_results(requester, study, request, report_archive);
    Ok(already_logged(download(&format!("{}-report.zip", study.name), archive.await?)))
}

pub fn report_archive(results: Results) -> Result<Vec<u8>> {
    let files = render::files(&results)?.into_iter().map(|(name, content)| (name, Cursor::new(content)));
    zipped(files, Cursor::new(Vec::new())).map(Cursor::into_inner)
}

/// Analyses the study, and makes something of the results, both in the background.
pub async fn from_results<T: Send + 'static>(
    requester: Requester,
    study: &Study,
    request: ReportRequest,
    make: fn(Results) -> Result<T>,
) -> Result<T> {
    let study = study.clone();
    requester
        .queue(async move |store, actor, now| {
            make(reporting::report(store, actor, &study, &request, now).await?)
        })
        .await
}

pub fn zipped<W: Write + Seek>(files: impl IntoIterator<Item = (String, impl Read)>, out: W) -> Result<W> {
    let mut archive = ZipWriter::new(out);
    for (name, mut content) in files {
        archive.start_file(name, SimpleFileOptions::default()).map_err(Error::internal)?;
        io::copy(&mut content, &mut archive).map_err(Error::internal)?;
    }
    archive.finish().map_err(Error::internal)
}

async fn next_chunk(mut file: tokio::fs::File) -> io::Result<Option<(Bytes, tokio::fs::File)>> {
    let mut chunk = Vec::with_capacity(CHUNK_BYTES);
    Ok((file.read_buf(&mut chunk).await? > 0).then(|| (chunk.into(), file)))
}
