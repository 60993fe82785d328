//! A report's or an appendix's own page, as the console serves it.

use actix_web::HttpResponse;
use actix_web::http::header;
use serde_json::json;
use tacit_base::error::Result;
use tacit_base::secret;

use super::request::ConsoleRequest;

/// The words of the link to a report's archive.
pub const ARCHIVE: &str = "Download the report with its tables and figures";

/// With `links` above it, each as its words and its address.
pub fn respond<Who>(
    request: &ConsoleRequest<Who>,
    html: &str,
    links: &[(&str, String)],
) -> Result<HttpResponse> {
    let links = json!({ "links": links });
    let way_back = request.server.templates.html("console/report_links.html", &links)?;

    // The report is one file, with one style sheet inside it and no script.
    let nonce = secret::token()?;
    let html = html.replacen("<style>", &format!("<style nonce=\"{nonce}\">"), 1);
    let policy = format!(
        "default-src 'none'; style-src 'nonce-{nonce}'; img-src data:; base-uri 'none'; form-action 'none'; \
         frame-ancestors 'none'"
    );
    Ok(HttpResponse::Ok()
        .content_type("text/html; charset=utf-8")
        .insert_header((header::CONTENT_SECURITY_POLICY, policy))
        .body(html.replacen("<header>", &format!("<header>{way_back}"), 1)))
}
