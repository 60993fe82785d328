//! A digest of a table's rows that does not depend on their order, on which databases do not agree.

use sha2::{Digest, Sha256};

/// The SHA-256 digests of the rows, added up in two halves. A sum, unlike an exclusive or, tells a row
/// that is there twice from one that is not there.
#[derive(Default)]
pub struct Fingerprint {
    pub rows: usize,
    sums: [u128; 2],
}

impl Fingerprint {
    pub fn add(&mut self, row: &[u8]) {
        let digest = Sha256::digest(row);
        for (sum, half) in self.sums.iter_mut().zip(digest.as_chunks::<16>().0) {
            *sum = sum.wrapping_add(u128::from_be_bytes(*half));
        }
        self.rows += 1;
    }

    pub fn digest(&self) -> String {
        format!("{:032x}{:032x}", self.sums[0], self.sums[1])
    }
}
