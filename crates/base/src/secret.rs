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
    // Of 64 bits each, so that the remainder favours no letter to speak of.
    let mut draws = vec![[0; 8]; count];
    getrandom::fill(draws.as_flattened_mut()).map_err(Error::internal)?;
    let letter = |draw| char::from(ALPHABET[(u64::from_le_bytes(draw) % ALPHABET.len() as u64) as usize]);
    Ok(draws.into_iter().map(letter).collect())
}
