//! A form that came after its sign-in had ended, or from a page of an earlier one.
//!
//! Nothing of it is stored or done. It travels in hidden fields through the sign-in page to a page that offers
//! to send it again, with a fresh CSRF token. Only a form from one of the console's own pages gets that offer,
//! or another site could have a form of its own confirmed.

use std::collections::BTreeMap;

use actix_web::HttpResponse;
use actix_web::http::header;
use serde::Serialize;
use serde_json::json;
use tacit_base::error::Result;

use super::form::FormState;
use crate::console::request::{Anyone, ConsoleRequest};

const TO: &str = "unsent_to";
const ENCODING: &str = "unsent_encoding";
const FIELD_PREFIX: &str = "unsent-";

#[derive(Serialize)]
pub struct UnsentForm {
    /// The path within the console, with its query.
    to: String,
    encoding: FormEncoding,
    fields: BTreeMap<String, String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FormEncoding {
    Plain,
    Multipart,
    /// A page cannot hand a file back, so it must be chosen again.
    MultipartWithFile,
}

impl UnsentForm {
    /// `None` if there is nothing to keep. A password is never sent back.
    pub fn capture(
        request: &ConsoleRequest<Anyone>,
        form: &FormState,
        encoding: FormEncoding,
    ) -> Option<Self> {
        let fields = fields(form, "");
        let is_worth_keeping = !fields.is_empty() || encoding == FormEncoding::MultipartWithFile;
        if !is_worth_keeping || fields.contains_key("password") {
            return None;
        }

        let query = request.http().uri().query().map(|query| format!("?{query}")).unwrap_or_default();
        let to = format!("{}{query}", request.path_in_console());
        Some(Self { to, encoding, fields })
    }

    /// The one that the sign-in page's `form` carries, if any.
    pub fn carried_by(form: &FormState) -> Option<Self> {
        let to = form.optional(TO).filter(|to| to.starts_with('/'))?;
        Some(Self { to, encoding: form.choice(ENCODING).ok()?, fields: fields(form, FIELD_PREFIX) })
    }

    /// Asks to sign in or, once that is done, to send the form again.
    pub fn page(&self, request: &ConsoleRequest<Anyone>) -> Result<HttpResponse> {
        let template = if request.signed_in().is_some() { "unsent" } else { "sign_in" };
        request.refusal_of_own_form(template, json!({ "unsent": self }))
    }
}

/// Whether the browser says that one of this server's pages sent the request. No page can forge these headers.
pub fn is_from_own_page(request: &ConsoleRequest<Anyone>) -> bool {
    let header = |name: &str| request.http().headers().get(name)?.to_str().ok();
    match (header("sec-fetch-site"), header(header::ORIGIN.as_str())) {
        (Some(site), _) => site == "same-origin",
        // Over plain HTTP, browsers send only this one.
        (None, Some(origin)) => {
            let host = origin.strip_prefix("http://").filter(|_| !request.site().is_https());
            origin == request.site().origin()
                || host.is_some_and(|host| Some(host) == header(header::HOST.as_str()))
        }
        (None, None) => false,
    }
}

fn fields(form: &FormState, prefix: &str) -> BTreeMap<String, String> {
    form.starting_with(prefix).map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}
