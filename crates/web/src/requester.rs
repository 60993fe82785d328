//! Who made a request, in a form that can go with its work to another thread.

use jiff::Timestamp;
use tacit_app::accounts::{Account, Actor};
use tacit_base::error::Result;
use tacit_store::Store;

use crate::offload;

/// It owns what a use case borrows.
pub struct Requester {
    pub store: Store,
    pub account: Account,
    /// The name of the API token that the request came with.
    pub token: Option<String>,
    pub now: Timestamp,
}

impl Requester {
    pub fn actor(&self) -> Actor<'_> {
        match &self.token {
            Some(name) => Actor::Token { account: &self.account, name },
            None => Actor::Account(&self.account),
        }
    }

    /// Runs a use case by [`offload::run`].
    pub async fn run<T: Send + 'static>(
        self,
        work: impl AsyncFnOnce(&Store, Actor<'_>, Timestamp) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        offload::run(async move || work(&self.store, self.actor(), self.now).await).await
    }

    /// Runs a use case by [`offload::queue`].
    pub async fn queue<T: Send + 'static>(
        self,
        work: impl AsyncFnOnce(&Store, Actor<'_>, Timestamp) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        offload::queue(async move || work(&self.store, self.actor(), self.now).await).await
    }
}
