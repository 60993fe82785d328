//! `tacit serve` and `tacit demo`.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};

use jiff::Timestamp;
use serde_json::json;

use super::Global;
use crate::accounts::links;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::store::Store;
use crate::web::{self, Server};

pub const LOOPBACK: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);
pub const DEFAULT_PORT: u16 = 8080;

/// Serve the published studies and the console
#[derive(clap::Args)]
pub struct Arguments {
    /// 0 takes any free port
    #[arg(long, env = "TACIT_PORT", default_value_t = DEFAULT_PORT)]
    port: u16,
    /// The address to listen on; 0.0.0.0 lets other machines in
    #[arg(long, env = "TACIT_HOST", default_value_t = LOOPBACK)]
    host: IpAddr,
}

/// What can fail before any slow work is done.
pub struct Prepared {
    listener: TcpListener,
    config: Config,
}

/// The links of the demo's open cohorts, and the name of its workbench.
pub struct Examples {
    pub study: String,
    pub story: String,
    pub workbench: String,
}

pub async fn run(arguments: Arguments, global: &Global) -> Result<()> {
    let prepared = arguments.prepare(global)?;
    serve(prepared, global.store().await?, global, None).await
}

/// Says where the server is, and serves.
pub async fn serve(
    prepared: Prepared,
    store: Store,
    global: &Global,
    examples: Option<Examples>,
) -> Result<()> {
    let Prepared { listener, config } = prepared;
    let site = global.site(Some(listener.local_addr().map_err(Error::internal)?))?;
    let set_up = links::set_up(&store, Timestamp::now()).await?.map(|token| site.account_link(&token));
    let server = Server::new(store, site.clone(), config)?;
    let (url, console) = (site.url(""), site.console());
    let workbench = examples.as_ref().map(|examples| site.workbench(&examples.workbench));
    let (link, story) =
        examples.map(|links| (site.join_link(&links.study), site.join_link(&links.story))).unzip();
    let addresses = json!({
        "url": url,
        "console": console,
        "set_up_link": set_up,
        "participant_link": link,
        "story_link": story,
        "workbench": workbench,
    });
    global.print(&addresses, || {
        let lines = [
            link.as_ref().map(|link| format!("Participant link: {link}")),
            story.as_ref().map(|link| format!("Questionnaire on an example story: {link}")),
            workbench
                .as_ref()
                .map(|link| format!("That story in the workbench, once you are signed in: {link}")),
            Some(format!("Console: {console}")),
            set_up.as_ref().map(|link| format!("Make its first account (the link works once): {link}")),
            Some(format!("Serving at {url}. Ctrl-C stops.")),
        ];
        lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
    })?;
    server.run(listener).await
}

impl Arguments {
    pub fn prepare(&self, global: &Global) -> Result<Prepared> {
        let config = global.config()?;
        Ok(Prepared { listener: web::listen(SocketAddr::new(self.host, self.port))?, config })
    }
}
