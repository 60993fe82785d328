//! `tacit worker`, and the metrics that it and a server can offer.

use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;

use serde_json::json;
use tacit_base::error::{Error, Result};
use tacit_base::process::shutdown::ShutdownSignal;
use tacit_base::text::words::listed;
use tacit_web::Monitor;

use super::GlobalArgs;

/// Work on background jobs, and serve no pages
#[derive(clap::Args)]
#[group(skip)]
#[command(
    after_help = "Example:\n  tacit worker --database-url postgres://tacit@db/tacit --config tacit.toml"
)]
pub struct Arguments {
    #[command(flatten)]
    monitoring: MetricsArgs,
}

#[derive(clap::Args)]
pub struct MetricsArgs {
    /// Serve /metrics, /healthz and /readyz at this address, such as 127.0.0.1:9464. It asks for no password
    #[arg(long, env = "TACIT_METRICS", value_name = "IP:PORT")]
    metrics: Option<SocketAddr>,
}

/// Bound, if metrics were asked for.
pub struct MetricsPort(Option<TcpListener>);

pub async fn run(arguments: Arguments, global: &GlobalArgs) -> Result<()> {
    let config = global.config()?;
    let port = arguments.monitoring.listen()?;
    let models: Vec<String> = config.models.iter().map(|listed| listed.model.to_string()).collect();
    if models.is_empty() {
        return Err(Error::invalid(
            "a worker takes only jobs whose model its tacit.toml lists, and this one lists none. Name the \
             servers' file with --config.",
        ));
    }

    global.refuse_moved()?;
    let store = global.existing_store().await?;
    let stop = ShutdownSignal::on_signal()?;
    global.print(&json!({ "models": models, "metrics": port.url() }), || {
        let metrics = port.url().map(|url| format!("Metrics: {url}\n")).unwrap_or_default();
        format!("{metrics}Taking jobs for {}. Ctrl-C hands them back and stops.", listed(&models))
    })?;

    let monitor = Monitor::new(store.clone(), Arc::default());
    tokio::try_join!(
        tacit_app::server::worker::work(store.clone(), config, stop.clone()),
        port.serve(monitor, &stop)
    )?;
    store.close().await;
    Ok(())
}

impl MetricsArgs {
    pub fn listen(&self) -> Result<MetricsPort> {
        let bind = |address| {
            TcpListener::bind(address).map_err(|error| {
                Error::invalid(format!("cannot listen on {address}: {error}. Choose another --metrics."))
            })
        };
        self.metrics.map(bind).transpose().map(MetricsPort)
    }
}

impl MetricsPort {
    pub fn url(&self) -> Option<String> {
        Some(format!("http://{}/metrics", self.0.as_ref()?.local_addr().ok()?))
    }

    pub async fn serve(self, monitor: Monitor, stop: &ShutdownSignal) -> Result<()> {
        match self.0 {
            Some(listener) => monitor.run(listener, stop).await,
            None => Ok(()),
        }
    }
}
