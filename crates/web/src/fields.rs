//! The fields of a posted form or a query string.

use std::borrow::Cow;
use std::collections::BTreeMap;

use actix_web::dev::Payload;
use actix_web::{FromRequest, HttpMessage, HttpRequest};
use futures_util::future::LocalBoxFuture;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode, utf8_percent_encode};
use tacit_base::error::{Error, Result};
use tacit_base::text::words::grouped;

use crate::body;
use crate::failure::HttpError;

/// Room for several full text boxes in any script.
pub const MAX_MEBIBYTES: usize = 1;
const MAX_FIELDS: usize = 20_000;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

#[derive(Debug, Default)]
pub struct FormFields(pub BTreeMap<String, String>);

impl FormFields {
    /// Refuses a field that comes twice with different values, and text that is not Unicode.
    pub fn parse(encoded: &[u8]) -> Result<Self> {
        let mut fields = BTreeMap::new();
        for pair in encoded.split(|&byte| byte == b'&').filter(|pair| !pair.is_empty()) {
            let mut halves = pair.splitn(2, |&byte| byte == b'=').map(decode);
            let name = halves.next().flatten().ok_or_else(|| broken("a field's name"))?;
            let value = halves.next().unwrap_or(Some(String::new())).ok_or_else(|| broken(&name))?;
            let value = as_typed(&value);

            if fields.get(&name).is_some_and(|earlier| *earlier != value) {
                return Err(Error::invalid(format!(
                    "The page sent two values for {name:.60}. Go back, reload it and send it again."
                )));
            }
            fields.insert(name, value);
            if fields.len() > MAX_FIELDS {
                return Err(Error::invalid(format!(
                    "The page sent more than {} fields. Go back, reload it and send it again.",
                    grouped(MAX_FIELDS)
                )));
            }
        }
        Ok(Self(fields))
    }

    pub fn take(&mut self, name: &str) -> Option<String> {
        self.0.remove(name)
    }

    /// Recruitment services and people differ on the case of a parameter's name.
    pub fn get_any_case(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }
}

impl FromRequest for FormFields {
    type Error = actix_web::Error;
    type Future = LocalBoxFuture<'static, actix_web::Result<Self>>;

    fn from_request(request: &HttpRequest, payload: &mut Payload) -> Self::Future {
        // A body can be read once, and a middleware may have done so.
        if let Some(fields) = request.extensions_mut().remove::<Self>() {
            return Box::pin(async { Ok(fields) });
        }

        let request = request.clone();
        let payload = payload.take();
        Box::pin(async move {
            let remedy = "Go back and shorten the text.";
            let body = body::read(request.headers(), payload, MAX_MEBIBYTES, remedy).await?;
            Ok(Self::parse(&body).map_err(HttpError)?)
        })
    }
}

/// Browsers send every line end as CR LF, whatever was typed. Nobody types NUL, and PostgreSQL cannot hold it.
pub fn as_typed(sent: &str) -> String {
    let text = sent.replace("\r\n", "\n");
    if text.contains('\0') { text.replace('\0', "\u{fffd}") } else { text }
}

/// `text` as it may stand in a query string.
pub fn encode(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED).to_string()
}

/// `None` if it is not Unicode, which `form_urlencoded` would replace without a word.
fn decode(encoded: &[u8]) -> Option<String> {
    let spaced: Vec<u8> = encoded.iter().map(|&byte| if byte == b'+' { b' ' } else { byte }).collect();
    percent_decode(&spaced).decode_utf8().ok().map(Cow::into_owned)
}

fn broken(place: &str) -> Error {
    Error::invalid(format!("The text in {place:.60} is not valid Unicode. Go back and type it again."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_are_decoded_as_browsers_encode_them() {
        let fields = FormFields::parse(
            b"q1=Zo%C3%AB+%F0%9F%8D%B5%0D%0A100%25&empty&odd=5%&q1=Zo%C3%AB+%F0%9F%8D%B5%0A100%25",
        )
        .unwrap();
        let expected = [("empty", ""), ("odd", "5%"), ("q1", "Zoë 🍵\n100%")];
        assert_eq!(fields.0, expected.map(|(name, value)| (name.to_owned(), value.to_owned())).into());
    }

    #[test]
    fn a_nul_is_replaced_and_endless_fields_are_refused() {
        assert_eq!(FormFields::parse(b"id=a%00b").unwrap().0["id"], "a\u{fffd}b");
        let endless: String = (0..=MAX_FIELDS).map(|number| format!("{number}&")).collect();
        assert!(FormFields::parse(endless.as_bytes()).unwrap_err().to_string().contains("20,000 fields"));
    }

    #[test]
    fn broken_unicode_and_two_values_are_refused_with_the_field() {
        assert!(FormFields::parse(b"q7=caf%E9").unwrap_err().to_string().contains("q7 is not valid Unicode"));
        assert!(
            FormFields::parse(b"q7=factual&q7=wrong").unwrap_err().to_string().contains("two values for q7")
        );
    }
}
