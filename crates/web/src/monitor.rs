//! What load balancers and Prometheus ask: is the process alive, can it work, and what has it done?

use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use actix_web::{App, HttpResponse, HttpServer, web};
use prometheus_client::encoding::prometheus_text;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::registry::{Metric, Registry};
use serde_json::json;
use tacit_app::jobs;
use tacit_app::jobs::JobCounts;
use tacit_app::server::doctor;
use tacit_base::error::{Error, Result};
use tacit_base::process::shutdown::ShutdownSignal;
use tacit_store::Store;
use tacit_store::database::disk::{DISK_IS_FULL, WriteCheck};
use tokio::sync::Mutex;
use tokio::time::timeout;

use crate::AppState;
use crate::failure::HttpResult;
use crate::metrics::Metrics;

/// Whoever asks wants an answer sooner than a query gives up.
const HEALTH_CHECK_TIMEOUT: Duration = Duration::from_secs(2);
/// Anyone may ask, so a trial write is made no more often than this, and waited for no longer.
const TRIAL_WRITE_INTERVAL: Duration = Duration::from_secs(1);

pub struct Monitor {
    store: Store,
    metrics: Arc<Metrics>,
    /// So that an outage is logged once.
    was_ready: AtomicBool,
    last_trial: Mutex<Option<(Instant, WriteCheck)>>,
}

impl Monitor {
    pub fn new(store: Store, metrics: Arc<Metrics>) -> Self {
        Self { store, metrics, was_ready: AtomicBool::new(true), last_trial: Mutex::default() }
    }

    /// Serves the metrics too, which is why it has a listener that the public is not meant to reach.
    pub async fn run(self, listener: TcpListener, stop: &ShutdownSignal) -> Result<()> {
        let monitor = web::Data::new(self);
        let app = move || {
            App::new().app_data(monitor.clone()).configure(probes).route("/metrics", web::get().to(metrics))
        };
        let serving = HttpServer::new(app).workers(1).shutdown_timeout(1).shutdown_signal(stop.requested());
        serving.listen(listener).map_err(Error::internal)?.run().await.map_err(Error::internal)
    }

    /// Fails with what anyone may be told, and what is logged.
    async fn readiness(&self) -> Result<(), (&'static str, String)> {
        let unusable = |error: Error| ("the database cannot be used", error.to_string());
        promptly(doctor::check_usable(&self.store)).await.map_err(unusable)?;
        match self.recent_trial().await {
            WriteCheck::Works | WriteCheck::Unknown => Ok(()),
            WriteCheck::DiskFull => Err((DISK_IS_FULL, DISK_IS_FULL.to_owned())),
            WriteCheck::Refused(error) => Err(unusable(error)),
        }
    }

    async fn recent_trial(&self) -> WriteCheck {
        let mut last = self.last_trial.lock().await;
        if let Some((_, outcome)) = last.as_ref().filter(|(at, _)| at.elapsed() < TRIAL_WRITE_INTERVAL) {
            return outcome.clone();
        }
        let outcome =
            timeout(TRIAL_WRITE_INTERVAL, self.store.try_writing()).await.unwrap_or(WriteCheck::Unknown);
        last.insert((Instant::now(), outcome)).1.clone()
    }

    /// `jobs` is `None` if the database did not answer.
    fn exposition(&self, jobs: Option<JobCounts>) -> Result<String> {
        let mut registry = Registry::with_prefix("tacit");
        let version = labelled_gauges("version", [(env!("CARGO_PKG_VERSION"), 1)]);
        registry.register("build_info", "The version that runs", version);

        let is_up = ConstGauge::new(i64::from(jobs.is_some()));
        registry.register("database_up", "Whether the database answered", is_up);

        let jobs = labelled_gauges("state", jobs.into_iter().flatten());
        registry.register("jobs", "Jobs in the database, whichever process has them", jobs);
        self.metrics.register(&mut registry);

        let mut text = String::new();
        prometheus_text::encode(&mut text, &registry).map_err(Error::internal)?;
        Ok(text)
    }
}

/// A gauge for each value of `label`.
fn labelled_gauges(
    label: &'static str,
    counts: impl IntoIterator<Item = (&'static str, usize)>,
) -> impl Metric {
    let gauges = Family::<_, Gauge>::default();
    for (value, count) in counts {
        gauges.get_or_create(&[(label, value)]).set(count as i64);
    }
    gauges
}

pub fn probes(config: &mut web::ServiceConfig) {
    let alive = || async { plain(HttpResponse::Ok(), "alive") };
    config
        .service(web::resource("/healthz").get(alive).head(alive))
        .service(web::resource("/readyz").get(ready).head(ready));
}

/// The probes, and the question that `tacit doctor` puts.
pub fn routes(config: &mut web::ServiceConfig) {
    config.configure(probes).route("/readyz/{challenge}", web::get().to(answer));
}

async fn ready(monitor: web::Data<Monitor>) -> HttpResponse {
    let outcome = monitor.readiness().await;
    match (&outcome, monitor.was_ready.swap(outcome.is_ok(), Ordering::Relaxed)) {
        (Err((_, cause)), true) => tracing::warn!("not ready: {cause}"),
        (Ok(()), false) => tracing::info!("ready again"),
        _ => {}
    }
    match outcome {
        Ok(()) => plain(HttpResponse::Ok(), "ready"),
        Err((why, _)) => plain(HttpResponse::ServiceUnavailable(), &format!("not ready: {why}")),
    }
}

async fn answer(server: web::Data<AppState>, challenge: web::Path<String>) -> HttpResult {
    let found = doctor::has_challenge(&server.store, &challenge).await?;
    Ok(HttpResponse::Ok().json(json!({ "found": found, "url": server.site.url("") })))
}

async fn metrics(monitor: web::Data<Monitor>) -> HttpResult {
    let jobs = promptly(jobs::count_jobs(&monitor.store)).await.ok();
    let text = monitor.exposition(jobs)?;
    Ok(HttpResponse::Ok().content_type(prometheus_text::CONTENT_TYPE).body(text))
}

async fn promptly<T>(query: impl Future<Output = Result<T>>) -> Result<T> {
    let silent = |_| Err(Error::internal("the database does not answer"));
    timeout(HEALTH_CHECK_TIMEOUT, query).await.unwrap_or_else(silent)
}

fn plain(mut response: actix_web::HttpResponseBuilder, line: &str) -> HttpResponse {
    response.content_type("text/plain; charset=utf-8").body(format!("{line}\n"))
}
