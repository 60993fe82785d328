//! The words around a form's questions: built in, and replaceable from the form's file.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use tacit_base::error::Result;
use tacit_base::text::toml_file::TomlFile;

use crate::assets;

pub fn built_in() -> Result<&'static BTreeMap<String, String>> {
    static WORDING: OnceLock<BTreeMap<String, String>> = OnceLock::new();
    if let Some(wording) = WORDING.get() {
        return Ok(wording);
    }
    let wording = TomlFile::new("wording.toml", &assets::FORMS.text("wording.toml")?).deserialize()?;
    Ok(WORDING.get_or_init(|| wording))
}
