//! The templates, forms, prompts, plans, examples and migrations compiled into the binary.

use std::borrow::Cow;

use rust_embed::{Embed, EmbeddedFile};

use crate::error::{Error, Result};

/// One folder of the repository, as it was at compile time.
#[derive(Clone, Copy)]
pub struct Folder {
    get: fn(&str) -> Option<EmbeddedFile>,
    list: fn() -> Vec<String>,
}

macro_rules! folder {
    ($name:ident, $path:literal) => {
        pub const $name: Folder = {
            #[derive(Embed)]
            #[folder = $path]
            struct Files;
            Folder { get: Files::get, list: || Files::iter().map(Cow::into_owned).collect() }
        };
    };
}

folder!(ANALYSIS, "analysis");
folder!(EXAMPLES, "examples");
folder!(FORMS, "forms");
folder!(MIGRATIONS, "migrations");
folder!(PROMPTS, "prompts");
folder!(TEMPLATES, "templates");

impl Folder {
    /// The text of the file at `path` within the folder.
    pub fn text(self, path: &str) -> Result<String> {
        let file = (self.get)(path).ok_or_else(|| Error::NotFound(format!("{path} is not built in")))?;
        String::from_utf8(file.data.into_owned()).map_err(Error::internal)
    }

    /// The path and text of every file whose path starts with `prefix`, sorted by path.
    pub fn texts(self, prefix: &str) -> Result<Vec<(String, String)>> {
        let mut paths = (self.list)();
        paths.retain(|path| path.starts_with(prefix));
        paths.sort();
        paths.into_iter().map(|path| Ok((path.clone(), self.text(&path)?))).collect()
    }
}
