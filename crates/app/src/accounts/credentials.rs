//! Emails, names and passwords, checked as they come in.

use tacit_base::error::{Error, Result};
use unicode_normalization::UnicodeNormalization;

use super::hashing;

const MAX_EMAIL_BYTES: usize = 254;
const MAX_NAME_CHARS: usize = 100;
const MIN_PASSWORD_CHARS: usize = 12;
const MAX_PASSWORD_CHARS: usize = 256;
const MIN_DISTINCT_CHARS: usize = 5;

/// In small letters.
#[derive(Clone, Debug)]
pub struct Email(String);

#[derive(Clone, Debug)]
pub struct AccountName(String);

/// Good enough to be set. It is not `Debug`, so that no log can hold it.
#[derive(Clone)]
pub struct Password(String);

#[derive(Clone)]
pub struct NewAccount {
    pub email: Email,
    pub name: AccountName,
    pub password: Password,
}

impl Email {
    pub fn parse(typed: &str) -> Result<Self> {
        let email = typed.trim().to_lowercase();
        let has_halves =
            email.split_once('@').is_some_and(|(user, host)| !user.is_empty() && !host.is_empty());
        let is_one_word = !email.contains(|c: char| c.is_whitespace() || c.is_control());
        if has_halves && is_one_word && email.len() <= MAX_EMAIL_BYTES {
            return Ok(Self(email));
        }
        Err(Error::invalid("enter an email address, such as name@example.org."))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl AccountName {
    pub fn parse(typed: &str) -> Result<Self> {
        let name = typed.trim();
        if (1..=MAX_NAME_CHARS).contains(&name.chars().count()) && !name.contains(char::is_control) {
            return Ok(Self(name.to_owned()));
        }
        Err(Error::invalid(format!("enter a name of up to {MAX_NAME_CHARS} characters, on one line.")))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Password {
    pub fn parse(typed: &str) -> Result<Self> {
        if !(MIN_PASSWORD_CHARS..=MAX_PASSWORD_CHARS).contains(&typed.chars().count()) {
            return Err(Error::invalid(format!(
                "choose a password of {MIN_PASSWORD_CHARS} to {MAX_PASSWORD_CHARS} characters. \
                 A few unrelated words do well."
            )));
        }
        if typed.chars().collect::<std::collections::BTreeSet<_>>().len() < MIN_DISTINCT_CHARS {
            return Err(Error::invalid("that password repeats itself. A few unrelated words do well."));
        }
        Ok(Self(normalised(typed)))
    }

    pub(super) async fn hash(&self) -> Result<String> {
        hashing::hash(self.0.clone()).await
    }
}

/// Without a stored hash it does the same work, so that its speed does not tell which accounts exist.
pub(super) async fn verify(typed: &str, stored: Option<String>) -> Result<bool> {
    let password = normalised(&typed.chars().take(MAX_PASSWORD_CHARS + 1).collect::<String>());
    match stored {
        None => hashing::hash(password).await.map(|_| false),
        Some(stored) => hashing::matches(password, stored).await,
    }
}

/// Keyboards differ on whether `é` is one code point or two.
fn normalised(typed: &str) -> String {
    typed.nfc().collect()
}
