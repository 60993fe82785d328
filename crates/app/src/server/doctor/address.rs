//! Whether the public URL reaches a server on this very database.

use std::time::Duration;

use jiff::Timestamp;
use reqwest::redirect;
use serde::Deserialize;
use tacit_base::error::{Error, Message, Remedy, Result};
use tacit_base::secret;
use tacit_llm::http;
use tacit_store::Store;

use super::{CheckResult, CheckStatus};

const SUBJECT: &str = "Public URL";
const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Deserialize)]
struct ChallengeResponse {
    found: bool,
    /// The public URL as the server has it.
    url: String,
}

/// `url` has no slash at its end. `is_exposed` says that it is plain HTTP beyond this machine.
pub async fn public_url(store: &Store, url: &str, is_exposed: bool) -> CheckResult {
    match challenge(store, url).await {
        Err(error) => CheckStatus::Problem.on(SUBJECT, error),
        Ok(ChallengeResponse { found: false, .. }) => CheckStatus::Problem.on(
            SUBJECT,
            Message::from(format!("{url} reaches a Tacit on another database."))
                .with_remedy(Remedy::ShareDatabase),
        ),
        Ok(ChallengeResponse { url: theirs, .. }) if theirs != url => CheckStatus::Problem.on(
            SUBJECT,
            Message::from(format!("the server hands out links under {theirs:.200}."))
                .with_remedy(Remedy::SetPublicUrl { url: url.to_owned() }),
        ),
        Ok(_) if is_exposed => CheckStatus::Warning.on(
            SUBJECT,
            format!(
                "{url} reaches this installation, but answers and passwords travel unencrypted. Add HTTPS."
            ),
        ),
        Ok(_) => CheckStatus::Ok.on(SUBJECT, format!("{url} reaches this installation.")),
    }
}

/// The server's side of [`public_url`]: whether its own database holds the token that it was asked about.
pub async fn has_challenge(store: &Store, token: &str) -> Result<bool> {
    store.read().await?.has_challenge(token).await
}

async fn challenge(store: &Store, url: &str) -> Result<ChallengeResponse> {
    let token = secret::token()?;
    let mut db = store.write().await?;
    db.insert_challenge(&token, Timestamp::now()).await?;
    db.commit().await?;

    let answer = ask(url, &token).await;

    let mut db = store.write().await?;
    db.delete_challenge(&token, Timestamp::now()).await?;
    db.commit().await?;
    answer
}

async fn ask(url: &str, token: &str) -> Result<ChallengeResponse> {
    let silent = |error: reqwest::Error| {
        let cause = http::cause(error);
        Error::invalid(format!(
            "nothing answers at {url} ({cause}). Check that the server and its proxy run, and the certificate."
        ))
    };
    let client = http::client_for(url)
        .timeout(REQUEST_TIMEOUT)
        .redirect(redirect::Policy::none())
        .build()
        .map_err(silent)?;
    let response = client.get(format!("{url}/readyz/{token}")).send().await.map_err(silent)?;

    let status = response.status();
    let problem = format!("{url} answers {status}, and not as Tacit does.");
    let stranger = || match status.as_u16() {
        300..400 => Error::invalid(format!("{problem} Use the address that it redirects to.")),
        500.. => Error::invalid(format!(
            "{problem} Check that the server runs behind its proxy, and reaches its database."
        )),
        _ => Error::invalid(&problem).with_remedy(Remedy::CheckProxy),
    };
    let is_short = response.content_length().is_none_or(|length| length < 4096);
    if !status.is_success() || !is_short {
        return Err(stranger());
    }
    response.json().await.map_err(|_| stranger())
}
