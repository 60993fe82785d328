//! Being asked to stop, by Ctrl-C or SIGTERM.

use tokio::sync::watch;

use crate::error::{Error, Result};

/// Every clone hears the one request.
#[derive(Clone)]
pub struct ShutdownSignal(watch::Receiver<bool>);

impl ShutdownSignal {
    /// From now on these signals no longer end the process by themselves.
    pub fn on_signal() -> Result<Self> {
        let (signalled, (request, requested)) = (signals().map_err(Error::internal)?, watch::channel(false));
        tokio::spawn(async move {
            signalled.await;
            request.send_replace(true);
        });
        Ok(Self(requested))
    }

    pub fn requested(&self) -> impl Future<Output = ()> + Send + use<> {
        let mut requested = self.0.clone();
        async move { drop(requested.wait_for(|requested| *requested).await) }
    }

    /// Drops `work` if the request comes first. It is for work that changes nothing until it ends.
    pub async fn may_interrupt<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::select! {
            biased;
            () = self.requested() => Err(Error::invalid("interrupted. Nothing was changed.")),
            outcome = work => outcome,
        }
    }
}

#[cfg(unix)]
fn signals() -> std::io::Result<impl Future<Output = ()> + Send> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn signals() -> std::io::Result<impl Future<Output = ()> + Send> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
