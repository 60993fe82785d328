//! A form that is not published yet, kept small. Forms repeat themselves, so a large study's take little memory.

use tacit_base::error::{Error, Result};
use tacit_forms::compose::{ComposedForm, FormOutline};
use tacit_forms::form::FormLandmarks;

use crate::{from_json, to_json};

const QUICKEST_LEVEL: i32 = 1;

pub struct PackedForm {
    pub outline: FormOutline,
    /// Without the extras.
    pub estimated_seconds: f64,
    /// As JSON.
    pub(super) landmarks: String,
    /// The form's JSON and then the key's, compressed.
    packed: Box<[u8]>,
    form_bytes: usize,
    all_bytes: usize,
}

impl PackedForm {
    pub fn new(composed: &ComposedForm) -> Result<Self> {
        let form = to_json(&composed.form)?;
        let form_bytes = form.len();
        let both = form + &to_json(&composed.key)?;
        Ok(Self {
            outline: composed.outline(),
            estimated_seconds: composed.form.estimated_seconds(&[]),
            landmarks: to_json(&FormLandmarks::new(&composed.form, &composed.key))?,
            packed: zstd::bulk::compress(both.as_bytes(), QUICKEST_LEVEL).map_err(Error::internal)?[..]
                .into(),
            form_bytes,
            all_bytes: both.len(),
        })
    }

    /// Of the form and of its key, as they are stored.
    pub fn json(&self) -> Result<(String, String)> {
        let both = zstd::bulk::decompress(&self.packed, self.all_bytes).map_err(Error::internal)?;
        let mut form = String::from_utf8(both).map_err(Error::internal)?;
        let key = form.split_off(self.form_bytes);
        Ok((form, key))
    }

    pub fn unpack(&self) -> Result<ComposedForm> {
        let (form, key) = self.json()?;
        Ok(ComposedForm { name: self.outline.name.clone(), form: from_json(&form)?, key: from_json(&key)? })
    }
}
