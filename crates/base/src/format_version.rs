//! The one check that a stored value or a file is not from a later release.

use std::fmt::Display;

use crate::error::{Error, Result};

/// `what` begins the message, as a file's name or "this workbench" does.
pub fn check(what: impl Display, format: impl Into<u64>, newest: u32) -> Result<()> {
    let format = format.into();
    if format <= newest.into() {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "{what} comes from a newer Tacit: it has format {format}, and this Tacit reads up to {newest}. Upgrade Tacit."
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_later_format_is_refused() {
        assert_eq!(check("run.json", 1u32, 2), Ok(()));
        assert_eq!(check("run.json", 2u32, 2), Ok(()));
        let refusal = check("run.json", 3u32, 2).unwrap_err().to_string();
        assert!(refusal.starts_with("run.json comes from a newer Tacit: it has format 3"), "{refusal}");
    }
}
