//! A TCP relay on loopback in front of the tests' PostgreSQL, which can be cut.

use std::sync::Arc;

use reqwest::Url;
use tokio::io::{AsyncRead, AsyncWrite, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream, UnixStream};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::watch;

#[derive(Clone, Copy, PartialEq)]
pub enum ConnectionState {
    Up,
    /// Every connection is closed, as by a restart.
    Down,
    /// Nothing arrives and nothing is closed, as when a network fails. Those connections never work again.
    Silent,
}

pub struct FaultProxy {
    /// The database's URL, by way of the relay.
    pub url: String,
    line: Arc<watch::Sender<ConnectionState>>,
    /// Of its own, since a test blocks while it waits for a command.
    runtime: Option<Runtime>,
}

impl FaultProxy {
    pub fn before(database: &str) -> Self {
        let mut url = Url::parse(database).unwrap();
        let (hosts, others): (Vec<_>, Vec<_>) =
            url.query_pairs().into_owned().partition(|(key, _)| key == "host");
        let host = hosts.first().map_or_else(|| url.host_str().unwrap(), |(_, host)| host);
        let joint = if host.starts_with('/') { "/.s.PGSQL." } else { ":" };
        let target = format!("{host}{joint}{}", url.port().unwrap_or(5432));
        url.query_pairs_mut().clear().extend_pairs(others);
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        url.set_host(Some("127.0.0.1")).unwrap();
        url.set_port(Some(listener.local_addr().unwrap().port())).unwrap();
        let line = Arc::new(watch::Sender::new(ConnectionState::Up));
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let watched = Arc::clone(&line);
        runtime.spawn(async move {
            let listener = TcpListener::from_std(listener).unwrap();
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(connect(client, target.clone(), watched.subscribe()));
            }
        });
        Self { url: url.into(), line, runtime: Some(runtime) }
    }

    pub fn set(&self, line: ConnectionState) {
        self.line.send_replace(line);
    }
}

/// `target` is a socket's path, or a host and port.
async fn connect(client: TcpStream, target: String, line: watch::Receiver<ConnectionState>) {
    client.set_nodelay(true).ok();
    if target.starts_with('/') {
        return carry(client, UnixStream::connect(target).await.unwrap(), line).await;
    }
    let server = TcpStream::connect(target).await.unwrap();
    server.set_nodelay(true).ok();
    carry(client, server, line).await;
}

async fn carry(
    mut client: TcpStream,
    mut server: impl AsyncRead + AsyncWrite + Unpin,
    mut line: watch::Receiver<ConnectionState>,
) {
    let is_silent = tokio::select! {
        biased;
        cut = line.wait_for(|line| *line != ConnectionState::Up) => cut.is_ok_and(|line| *line == ConnectionState::Silent),
        _ = copy_bidirectional(&mut client, &mut server) => false,
    };
    drop(server);
    if is_silent {
        std::future::pending::<()>().await;
    }
}

impl Drop for FaultProxy {
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}
