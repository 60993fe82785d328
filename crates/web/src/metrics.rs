//! Counting and logging requests, and writing the counts for Prometheus.
//!
//! A request is known by its route's pattern. Its address would hold a sitting's key, and would let any
//! visitor make new series without end.

use std::collections::BTreeMap;
use std::fmt;
use std::fmt::Write;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use actix_web::body::MessageBody;
use actix_web::dev::{ServiceRequest, ServiceResponse};
use actix_web::http::Method;
use actix_web::middleware::Next;
use actix_web::web;

use crate::AppState;

/// The upper bounds of the histogram, in seconds.
const BUCKETS: [f64; 12] = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 5.0, 15.0];

/// Of this process, since it started.
#[derive(Default)]
pub struct Metrics {
    /// Of the site, and no part of a route's name.
    prefix: String,
    requests: Mutex<foldhash::HashMap<RequestLabels, Durations>>,
    pages_saved: AtomicU64,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct RequestLabels {
    method: &'static str,
    pattern: Option<String>,
    status: u16,
}

#[derive(Clone, Default)]
struct Durations {
    /// How many fell in each bucket, and in no earlier one. The last has no bound.
    counts: [u64; BUCKETS.len() + 1],
    total: Duration,
}

/// Times a request until its response begins.
pub async fn observe<B: MessageBody>(
    server: web::Data<AppState>,
    request: ServiceRequest,
    next: Next<B>,
) -> actix_web::Result<ServiceResponse<B>> {
    let (began, method) = (Instant::now(), method_name(request.method()));
    let outcome = next.call(request).await;
    let (pattern, status) = match &outcome {
        Ok(response) => (response.request().match_pattern(), response.status().as_u16()),
        Err(error) => (None, error.as_response_error().status_code().as_u16()),
    };
    let (kind, took) = (RequestLabels { method, pattern, status }, began.elapsed());
    tracing::info!(
        method,
        route = server.metrics.route(&kind),
        status,
        ms = took.as_micros() as f64 / 1e3,
        "request"
    );
    server.metrics.record(kind, took);
    outcome
}

impl Metrics {
    pub fn new(prefix: &str) -> Self {
        Self { prefix: prefix.to_owned(), ..Self::default() }
    }

    pub fn page_saved(&self) {
        self.pages_saved.fetch_add(1, Ordering::Relaxed);
    }

    fn record(&self, kind: RequestLabels, took: Duration) {
        let bucket = BUCKETS.partition_point(|&bound| bound < took.as_secs_f64());
        let mut requests = self.requests();
        let durations = requests.entry(kind).or_default();
        durations.counts[bucket] += 1;
        durations.total += took;
    }

    pub(super) fn write(&self, out: &mut String) -> fmt::Result {
        let requests = self.requests().clone();
        let labelled = |(kind, durations): (RequestLabels, Durations)| {
            let route = self.route(&kind);
            (format!("method=\"{}\",route=\"{route}\",status=\"{}\"", kind.method, kind.status), durations)
        };
        let series: BTreeMap<String, Durations> = requests.into_iter().map(labelled).collect();

        describe(out, "tacit_pages_saved_total", "counter", "Pages of answers saved.")?;
        writeln!(out, "tacit_pages_saved_total {}", self.pages_saved.load(Ordering::Relaxed))?;
        describe(out, "tacit_http_requests_total", "counter", "Requests answered.")?;
        for (labels, durations) in &series {
            writeln!(out, "tacit_http_requests_total{{{labels}}} {}", durations.counts.iter().sum::<u64>())?;
        }
        let name = "tacit_http_request_duration_seconds";
        describe(out, name, "histogram", "Time until the response began.")?;
        for (labels, durations) in &series {
            let mut so_far = 0;
            let bounds = BUCKETS.iter().map(f64::to_string).chain(["+Inf".to_owned()]);
            for (bound, count) in bounds.zip(durations.counts) {
                so_far += count;
                writeln!(out, "{name}_bucket{{{labels},le=\"{bound}\"}} {so_far}")?;
            }
            writeln!(out, "{name}_sum{{{labels}}} {}", durations.total.as_secs_f64())?;
            writeln!(out, "{name}_count{{{labels}}} {so_far}")?;
        }
        Ok(())
    }

    /// `/tacit/s/{token}/{page:[0-9]{1,6}}` as `/s/{token}/{page}`.
    fn route(&self, kind: &RequestLabels) -> String {
        let Some(pattern) = &kind.pattern else { return "none".to_owned() };
        let (mut route, mut depth, mut in_expression) = (String::new(), 0, false);
        for c in pattern.strip_prefix(&self.prefix).unwrap_or(pattern).chars() {
            depth += i32::from(c == '{') - i32::from(c == '}');
            in_expression = depth > 0 && (in_expression || c == ':');
            route.extend((!in_expression).then_some(c));
        }
        route
    }

    fn requests(&self) -> MutexGuard<'_, foldhash::HashMap<RequestLabels, Durations>> {
        self.requests.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn describe(out: &mut String, name: &str, kind: &str, help: &str) -> fmt::Result {
    writeln!(out, "# HELP {name} {help}\n# TYPE {name} {kind}")
}

/// A visitor can make up any method.
fn method_name(method: &Method) -> &'static str {
    let known = ["GET", "POST", "HEAD", "PUT", "PATCH", "DELETE"];
    known.into_iter().find(|name| *name == method.as_str()).unwrap_or("other")
}
