//! Fingerprints of texts.

use sha2::{Digest, Sha256};

/// The SHA-256 of `text`, in hexadecimal.
pub fn of(text: &str) -> String {
    of_bytes(text.as_bytes())
}

pub fn of_bytes(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
