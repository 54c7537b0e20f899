//! The metrics that all components share. Everything goes in the `prometheus` crate's default registry.

use std::sync::LazyLock;
use std::time::Duration;

use prometheus::core::Collector;
use prometheus::{GaugeVec, HistogramOpts, HistogramVec, IntCounterVec, IntGaugeVec, Opts, TextEncoder};

const SECONDS: [f64; 13] = [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0, 30.0, 120.0];

static RECONCILES: LazyLock<IntCounterVec> =
    LazyLock::new(|| counter("pennant_reconciles_total", "Reconciles that ended.", &["controller", "result"]));
static RECONCILE_SECONDS: LazyLock<HistogramVec> =
    LazyLock::new(|| histogram("pennant_reconcile_duration_seconds", "How long a reconcile took.", &["controller"]));
pub(crate) static QUEUE_DEPTH: LazyLock<IntGaugeVec> =
    LazyLock::new(|| int_gauge("pennant_queue_depth", "Jobs that are due and not yet started.", &["controller"]));
pub(crate) static QUEUE_SECONDS: LazyLock<HistogramVec> = LazyLock::new(|| {
    histogram("pennant_queue_wait_seconds", "How old a job was when it left the queue.", &["controller"])
});
pub(crate) static API_WRITES: LazyLock<IntCounterVec> = LazyLock::new(|| {
    counter("pennant_api_writes_total", "Writes sent to API servers, leases aside.", &["server", "method", "code"])
});
pub(crate) static WATCH_ERRORS: LazyLock<IntCounterVec> =
    LazyLock::new(|| counter("pennant_watch_errors_total", "Lists and watches that failed.", &["server"]));
pub(crate) static LEADER: LazyLock<IntGaugeVec> =
    LazyLock::new(|| int_gauge("pennant_leader", "1 while this process holds its component's lease.", &[]));

/// Records one finished reconcile.
pub fn observe_reconcile(controller: &str, took: Duration, succeeded: bool) {
    RECONCILES.with_label_values(&[controller, result_label(succeeded)]).inc();
    RECONCILE_SECONDS.with_label_values(&[controller]).observe(took.as_secs_f64());
}

/// The value of a `result` label.
pub fn result_label(succeeded: bool) -> &'static str {
    if succeeded { "success" } else { "error" }
}

/// Registers a counter.
pub fn counter(name: &str, help: &str, labels: &[&str]) -> IntCounterVec {
    register(IntCounterVec::new(Opts::new(name, help), labels))
}

/// Registers a gauge.
pub fn gauge(name: &str, help: &str, labels: &[&str]) -> GaugeVec {
    register(GaugeVec::new(Opts::new(name, help), labels))
}

/// Registers a gauge of whole numbers.
pub fn int_gauge(name: &str, help: &str, labels: &[&str]) -> IntGaugeVec {
    register(IntGaugeVec::new(Opts::new(name, help), labels))
}

/// Registers a histogram of seconds.
pub fn histogram(name: &str, help: &str, labels: &[&str]) -> HistogramVec {
    register(HistogramVec::new(HistogramOpts::new(name, help).buckets(SECONDS.to_vec()), labels))
}

fn register<C: Collector + Clone + 'static>(metric: prometheus::Result<C>) -> C {
    let metric = metric.expect("metric names are valid");
    prometheus::register(Box::new(metric.clone())).expect("each metric is registered once");
    metric
}

pub(crate) fn describe_build(component: &str) {
    int_gauge("pennant_build_info", "Always 1.", &["component", "version"])
        .with_label_values(&[component, env!("CARGO_PKG_VERSION")])
        .set(1);
}

pub(crate) fn render() -> String {
    TextEncoder::new().encode_to_string(&prometheus::gather()).unwrap_or_default()
}
