//! `tacit serve` and `tacit demo`.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};

use jiff::Timestamp;
use serde_json::json;

use super::{Global, output};
use crate::error::{Error, Result};
use crate::study::demo;
use crate::web::{self, Server, Site};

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

/// Set up an example study, or continue it, and serve it
#[derive(clap::Args)]
#[command(about = "Set up an example study, or continue it, and serve it")]
pub struct DemoArguments {
    #[command(flatten)]
    serving: Arguments,
}

pub async fn run(arguments: Arguments, global: &Global) -> Result<()> {
    let (listener, site) = arguments.listen(global)?;
    let server = Server::new(global.store().await?, site.clone())?;
    global
        .print(&json!({ "url": site.url("") }), || format!("Serving at {}\nCtrl-C stops.", site.url("")))?;
    server.run(listener).await
}

pub async fn demo(arguments: DemoArguments, global: &Global) -> Result<()> {
    let (listener, site) = arguments.serving.listen(global)?;
    let store = global.store().await?;
    let runs = demo::import_examples(&store).await?;
    let cohort = demo::set_up(&store, &runs, Timestamp::now()).await?;
    let (link, server) = (site.join_link(&cohort.link), Server::new(store, site.clone())?);
    global.print(&json!({ "url": site.url(""), "participant_link": link }), || {
        format!("Participant link: {link}")
    })?;
    output::note(&format!(
        "For a report on simulated participants: tacit report {} --cohort {}",
        demo::NAME,
        demo::SIMULATED
    ));
    server.run(listener).await
}

impl Arguments {
    fn listen(&self, global: &Global) -> Result<(TcpListener, Site)> {
        let listener = web::listen(SocketAddr::new(self.host, self.port))?;
        let site = global.site(Some(listener.local_addr().map_err(Error::internal)?))?;
        Ok((listener, site))
    }
}
