//! Counting and logging requests.
//!
//! A request is known by its route's pattern. Its address would hold a sitting's key, and would let any
//! visitor make new series without end.

use std::time::Instant;

use actix_web::body::MessageBody;
use actix_web::dev::{ServiceRequest, ServiceResponse};
use actix_web::http::Method;
use actix_web::middleware::Next;
use actix_web::web;
use prometheus_client::encoding::EncodeLabelSet;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;

use crate::AppState;

/// The upper bounds of the histogram, in seconds.
const BUCKETS: [f64; 12] = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 5.0, 15.0];

/// Of this process, since it started.
pub struct Metrics {
    requests: Family<RequestLabels, Counter>,
    durations: Family<RequestLabels, Histogram>,
    pages_saved: Counter,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct RequestLabels {
    method: &'static str,
    route: String,
    status: u16,
}

/// Times a request until its response begins.
pub async fn observe<B: MessageBody>(
    server: web::Data<AppState>,
    request: ServiceRequest,
    next: Next<B>,
) -> actix_web::Result<ServiceResponse<B>> {
    let method = method_name(request.method());
    let began = Instant::now();
    let outcome = next.call(request).await;
    let took = began.elapsed();

    let (pattern, status) = match &outcome {
        Ok(response) => (response.request().match_pattern(), response.status().as_u16()),
        Err(error) => (None, error.as_response_error().status_code().as_u16()),
    };
    let route = match pattern {
        Some(pattern) => route_name(&pattern, server.site.prefix()),
        None => "none".to_owned(),
    };
    tracing::info!(method, route, status, ms = took.as_micros() as f64 / 1e3, "request");

    let labels = RequestLabels { method, route, status };
    server.metrics.requests.get_or_create(&labels).inc();
    server.metrics.durations.get_or_create(&labels).observe(took.as_secs_f64());
    outcome
}

impl Metrics {
    pub(crate) fn page_saved(&self) {
        self.pages_saved.inc();
    }

    /// The library ends a counter's name with `_total`, and a description with a full stop.
    pub(super) fn register(&self, registry: &mut Registry) {
        registry.register("pages_saved", "Pages of answers saved", self.pages_saved.clone());
        registry.register("http_requests", "Requests answered", self.requests.clone());
        registry.register(
            "http_request_duration_seconds",
            "Time until the response began",
            self.durations.clone(),
        );
    }
}

impl Default for Metrics {
    fn default() -> Self {
        Self {
            requests: Family::default(),
            durations: Family::new_with_constructor(|| Histogram::new(BUCKETS)),
            pages_saved: Counter::default(),
        }
    }
}

/// `/tacit/s/{token}/{page:[0-9]{1,6}}` as `/s/{token}/{page}`.
fn route_name(pattern: &str, site_prefix: &str) -> String {
    let mut route = String::new();
    let mut depth = 0;
    let mut in_expression = false;
    for c in pattern.strip_prefix(site_prefix).unwrap_or(pattern).chars() {
        depth += i32::from(c == '{') - i32::from(c == '}');
        in_expression = depth > 0 && (in_expression || c == ':');
        if !in_expression {
            route.push(c);
        }
    }
    route
}

/// A visitor can make up any method.
fn method_name(method: &Method) -> &'static str {
    let known = ["GET", "POST", "HEAD", "PUT", "PATCH", "DELETE"];
    known.into_iter().find(|name| *name == method.as_str()).unwrap_or("other")
}
