//! `tacit serve` and `tacit demo`.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};

use jiff::Timestamp;
use serde_json::json;
use tacit_app::accounts::links;
use tacit_base::error::{Error, Result};
use tacit_base::process::shutdown::ShutdownSignal;
use tacit_llm::config::Config;
use tacit_store::Store;
use tacit_web::AppState;

use super::GlobalArgs;
use super::trusted_proxy::TrustedProxy;
use super::worker::{MetricsArgs, MetricsPort};

pub const LOOPBACK: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);
pub const DEFAULT_PORT: u16 = 8080;

/// Serve the published studies and the console
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
        tacit serve\n  \
        tacit serve --public-url https://example.org/tacit --trusted-proxy 127.0.0.1")]
pub struct Arguments {
    /// 0 takes any free port
    #[arg(long, env = "TACIT_PORT", default_value_t = DEFAULT_PORT)]
    port: u16,
    /// The address to listen on; 0.0.0.0 lets other machines in
    #[arg(long, env = "TACIT_HOST", default_value_t = LOOPBACK)]
    host: IpAddr,
    /// A reverse proxy whose X-Forwarded-For tells visitors apart, for the limit on entries. In a container,
    /// `gateway` stands for the address from which the host's requests come
    #[arg(long, env = "TACIT_TRUSTED_PROXY", value_name = "IP", value_delimiter = ',')]
    trusted_proxy: Vec<TrustedProxy>,
    /// Leave background jobs to `tacit worker` or to other servers
    #[arg(long, env = "TACIT_NO_JOBS", value_parser = clap::builder::FalseyValueParser::new())]
    no_jobs: bool,
    #[command(flatten)]
    monitoring: MetricsArgs,
}

/// What can fail before any slow work is done.
pub struct PreparedServer {
    listener: TcpListener,
    metrics: MetricsPort,
    config: Config,
    does_jobs: bool,
    proxies: Vec<IpAddr>,
}

/// The links of the demo's open cohorts, and the name of its workbench.
pub struct DemoLinks {
    pub study: String,
    pub story: String,
    pub chat: Option<String>,
    pub workbench: String,
}

pub async fn run(arguments: Arguments, global: &GlobalArgs) -> Result<()> {
    let prepared = arguments.prepare(global)?;
    serve(prepared, global.store().await?, global, None).await
}

/// Says where the server is, and serves.
pub async fn serve(
    prepared: PreparedServer,
    store: Store,
    global: &GlobalArgs,
    examples: Option<DemoLinks>,
) -> Result<()> {
    let PreparedServer { listener, metrics, config, does_jobs, proxies } = prepared;
    let listening = listener.local_addr().map_err(Error::internal)?;
    let site = global.site(Some(listening))?;
    let set_up = links::set_up(&store, Timestamp::now()).await?.map(|token| site.account_link(&token));
    let server = AppState::new(store.clone(), site.clone(), config.clone())?.behind(proxies);
    let stop = ShutdownSignal::on_signal()?;

    let url = site.url("");
    let console = site.console();
    let workbench = examples.as_ref().map(|examples| site.workbench(&examples.workbench));
    let link = examples.as_ref().map(|examples| site.join_link(&examples.study));
    let story = examples.as_ref().map(|examples| site.join_link(&examples.story));
    let chat = examples.as_ref().and_then(|examples| Some(site.join_link(examples.chat.as_ref()?)));
    let addresses = json!({
        "url": url,
        "listening": listening,
        "metrics": metrics.url(),
        "console": console,
        "set_up_link": set_up,
        "participant_link": link,
        "story_link": story,
        "chat_link": chat,
        "workbench": workbench,
    });

    global.print(&addresses, || {
        let lines = [
            link.as_ref().map(|link| format!("Participant link: {link}")),
            story.as_ref().map(|link| format!("Questionnaire on an example story: {link}")),
            chat.as_ref().map(|link| format!("Comparison of example conversations: {link}")),
            workbench
                .as_ref()
                .map(|link| format!("That story in the workbench, once you are signed in: {link}")),
            Some(format!("Console: {console}")),
            set_up.as_ref().map(|link| format!("Make its first account (the link works once): {link}")),
            metrics.url().map(|url| format!("Metrics: {url}")),
            Some(format!("Serving at {url}. Ctrl-C stops.")),
        ];
        lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
    })?;

    let working = async {
        if does_jobs {
            tacit_app::server::worker::work(store.clone(), config, stop.clone()).await
        } else {
            Ok(())
        }
    };
    let monitoring = metrics.serve(server.monitor(), &stop);
    tokio::try_join!(server.run(listener, &stop), working, monitoring)?;
    store.close().await;
    Ok(())
}

impl Arguments {
    pub fn prepare(&self, global: &GlobalArgs) -> Result<PreparedServer> {
        let config = global.config()?;
        let listener = tacit_web::listen(SocketAddr::new(self.host, self.port))?;
        Ok(PreparedServer {
            listener,
            metrics: self.monitoring.listen()?,
            config,
            does_jobs: !self.no_jobs,
            proxies: self.trusted_proxy.iter().filter_map(TrustedProxy::address).collect(),
        })
    }
}
