//! A folder of the repository, compiled into the binary.
//!
//! Each crate embeds only what it uses, so that an edit to a style sheet rebuilds little.

use std::borrow::Cow;

use rust_embed::{Embed, EmbeddedFile};

use crate::error::{Error, Result};

/// The files of one folder, as they were at compile time.
#[derive(Clone, Copy)]
pub struct Folder {
    get: fn(&str) -> Option<EmbeddedFile>,
    list: fn() -> Vec<String>,
}

/// Declares a [`Folder`]. Its path starts at the crate's manifest, and the crate's `build.rs` must watch it.
#[macro_export]
macro_rules! embed_folder {
    ($name:ident, $path:literal) => {
        pub(crate) const $name: $crate::assets::Folder = {
            #[derive(rust_embed::Embed)]
            #[folder = $path]
            struct Files;
            $crate::assets::Folder::new::<Files>()
        };
    };
}

impl Folder {
    pub const fn new<Files: Embed>() -> Self {
        Self { get: Files::get, list: || Files::iter().map(Cow::into_owned).collect() }
    }

    /// The text of the file at `path` within the folder.
    pub fn text(self, path: &str) -> Result<String> {
        let file = (self.get)(path).ok_or_else(|| Error::not_found(format!("{path} is not built in")))?;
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
