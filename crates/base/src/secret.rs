//! Unguessable values, from the operating system.

use crate::error::{Error, Result};

/// No letter that looks like a digit, and no vowel, so that no word turns up.
const ALPHABET: &[u8; 28] = b"23456789bcdfghjkmnpqrstvwxyz";
const TOKEN_CHARS: usize = 27;

/// Over 128 bits, safe in an address.
pub fn token() -> Result<String> {
    letters(TOKEN_CHARS)
}

pub fn is_token(text: &str) -> bool {
    text.len() == TOKEN_CHARS && text.bytes().all(|byte| ALPHABET.contains(&byte))
}

pub fn letters(count: usize) -> Result<String> {
    let letter = |_| {
        let draw = getrandom::u64().map_err(Error::internal)?;
        Ok(char::from(ALPHABET[(draw % ALPHABET.len() as u64) as usize]))
    };
    (0..count).map(letter).collect()
}
