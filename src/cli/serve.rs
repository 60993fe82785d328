//! `tacit serve` and `tacit demo`.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};

use serde_json::json;

use super::Global;
use crate::error::{Error, Result};
use crate::store::Store;
use crate::web::{self, Server};

pub const LOOPBACK: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);
pub const DEFAULT_PORT: u16 = 8080;

/// Serve the published studies
#[derive(clap::Args)]
pub struct Arguments {
    /// 0 takes any free port
    #[arg(long, env = "TACIT_PORT", default_value_t = DEFAULT_PORT)]
    port: u16,
    /// The address to listen on; 0.0.0.0 lets other machines in
    #[arg(long, env = "TACIT_HOST", default_value_t = LOOPBACK)]
    host: IpAddr,
}

pub async fn run(arguments: Arguments, global: &Global) -> Result<()> {
    let listener = arguments.listen()?;
    serve(listener, global.store().await?, global, None).await
}

/// Says where the server is, and serves. `cohort_link` is that of a cohort to point out.
pub async fn serve(
    listener: TcpListener,
    store: Store,
    global: &Global,
    cohort_link: Option<&str>,
) -> Result<()> {
    let site = global.site(Some(listener.local_addr().map_err(Error::internal)?))?;
    let server = Server::new(store, site.clone())?;
    let (url, link) = (site.url(""), cohort_link.map(|link| site.join_link(link)));
    global.print(&json!({ "url": url, "participant_link": link }), || {
        let link = link.as_ref().map(|link| format!("Participant link: {link}\n")).unwrap_or_default();
        format!("{link}Serving at {url}. Ctrl-C stops.")
    })?;
    server.run(listener).await
}

impl Arguments {
    pub fn listen(&self) -> Result<TcpListener> {
        web::listen(SocketAddr::new(self.host, self.port))
    }
}
