//! Password hashes: Argon2id in the PHC format, one at a time, in memory that is given back afterwards.

use std::time::Duration;

use argon2::password_hash::phc::{Output, ParamsString, PasswordHash, Salt};
use argon2::{Algorithm, Argon2, Block, Params, Version};
use tacit_base::error::{Error, Result};
use tacit_base::process::background;
use tokio::sync::Semaphore;

/// A hash takes 19 MiB and a core, and participants need the rest of the machine.
static HASHING: Semaphore = Semaphore::const_new(1);
const LONGEST_WAIT: Duration = Duration::from_secs(10);
/// Over 32 MiB, glibc maps an allocation by itself and unmaps it when it is freed. A bare 19 MiB would stay
/// in the heap, once more for each sign-in. The part that is never touched takes no memory.
const RESERVED_BLOCKS: usize = (33 << 20) / Block::SIZE;

pub async fn hash(password: String) -> Result<String> {
    in_turn(move || {
        let mut salt = [0; 16];
        getrandom::fill(&mut salt).map_err(Error::internal)?;

        let params = Params::default();
        let hash = PasswordHash {
            algorithm: Algorithm::Argon2id.ident(),
            version: Some(Version::V0x13.into()),
            params: ParamsString::try_from(&params).map_err(Error::internal)?,
            salt: Some(Salt::new(&salt).map_err(Error::internal)?),
            hash: Some(derive(&password, &salt, params)?),
        };
        Ok(hash.to_string())
    })
    .await
}

pub async fn matches(password: String, stored: String) -> Result<bool> {
    in_turn(move || {
        let stored = PasswordHash::new(&stored).map_err(Error::internal)?;
        let params = Params::try_from(&stored).map_err(Error::internal)?;
        let salt = stored.salt.ok_or_else(|| Error::internal("a password's hash has no salt"))?;
        // Outputs are compared in constant time.
        Ok(stored.hash == Some(derive(&password, &salt, params)?))
    })
    .await
}

fn derive(password: &str, salt: &[u8], params: Params) -> Result<Output> {
    let mut blocks = Vec::with_capacity(RESERVED_BLOCKS);
    blocks.resize(params.block_count(), Block::new());

    let mut output = [0; Params::DEFAULT_OUTPUT_LEN];
    let argon2 = Argon2::new(Algorithm::Argon2id, Version::V0x13, params);
    argon2
        .hash_password_into_with_memory(password.as_bytes(), salt, &mut output, blocks)
        .map_err(Error::internal)?;
    Output::new(&output).map_err(Error::internal)
}

async fn in_turn<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let busy = |_| Error::invalid("too many people are signing in at once. Try again in a minute.");
    let turn = tokio::time::timeout(LONGEST_WAIT, HASHING.acquire()).await.map_err(busy)?;
    // The turn goes with the work, which runs on even if the visitor leaves.
    background::run(async move || {
        let _turn = turn.map_err(Error::internal)?;
        work()
    })
    .await
}

#[cfg(test)]
mod tests {
    use argon2::password_hash::{PasswordHasher, PasswordVerifier};

    use super::*;

    #[tokio::test]
    async fn our_hashes_and_the_librarys_own_verify_each_other() {
        let theirs = Argon2::default().hash_password(b"four plain words").unwrap().to_string();
        assert!(matches("four plain words".into(), theirs.clone()).await.unwrap());
        assert!(!matches("four plain wordz".into(), theirs).await.unwrap());
        let ours = PasswordHash::new(&hash("four plain words".into()).await.unwrap()).unwrap();
        assert!(Argon2::default().verify_password(b"four plain words", &ours).is_ok());
    }
}
