//! What load balancers and Prometheus ask: is the process alive, can it work, and what has it done?

use std::fmt;
use std::fmt::Write;
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use actix_web::{App, HttpResponse, HttpServer, web};
use serde_json::json;
use tacit_app::jobs;
use tacit_app::jobs::JobCounts;
use tacit_base::error::{Error, Result};
use tacit_base::process::shutdown::ShutdownSignal;
use tacit_store::Store;
use tacit_store::disk::{DISK_IS_FULL, WriteCheck};
use tokio::sync::Mutex;
use tokio::time::timeout;

use crate::AppState;
use crate::failure::HttpResult;
use crate::metrics::{Metrics, describe};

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
        promptly(async { self.store.read().await?.check_usable().await }).await.map_err(unusable)?;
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

    fn exposition(&self, jobs: Option<JobCounts>) -> Result<String, fmt::Error> {
        let mut out = String::new();
        describe(&mut out, "tacit_build_info", "gauge", "The version that runs.")?;
        writeln!(out, "tacit_build_info{{version=\"{}\"}} 1", env!("CARGO_PKG_VERSION"))?;
        describe(&mut out, "tacit_database_up", "gauge", "Whether the database answered.")?;
        writeln!(out, "tacit_database_up {}", u8::from(jobs.is_some()))?;
        describe(&mut out, "tacit_jobs", "gauge", "Jobs in the database, whichever process has them.")?;
        for (state, count) in jobs.into_iter().flatten() {
            writeln!(out, "tacit_jobs{{state=\"{state}\"}} {count}")?;
        }
        self.metrics.write(&mut out).map(|()| out)
    }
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
    let found = server.store.read().await?.has_challenge(&challenge).await?;
    Ok(HttpResponse::Ok().json(json!({ "found": found, "url": server.site.url("") })))
}

async fn metrics(monitor: web::Data<Monitor>) -> HttpResult {
    let jobs = promptly(jobs::count_jobs(&monitor.store)).await.ok();
    let text = monitor.exposition(jobs).map_err(Error::internal)?;
    Ok(HttpResponse::Ok().content_type("text/plain; version=0.0.4; charset=utf-8").body(text))
}

async fn promptly<T>(query: impl Future<Output = Result<T>>) -> Result<T> {
    let silent = |_| Err(Error::internal("the database does not answer"));
    timeout(HEALTH_CHECK_TIMEOUT, query).await.unwrap_or_else(silent)
}

fn plain(mut response: actix_web::HttpResponseBuilder, line: &str) -> HttpResponse {
    response.content_type("text/plain; charset=utf-8").body(format!("{line}\n"))
}
