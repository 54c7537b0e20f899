//! The agent's metrics. Those without the `pennant_` prefix mean what they mean in Karmada.

use std::sync::LazyLock;

use pennant_runtime::metrics::{counter, histogram, int_gauge, result_label};
use prometheus::{HistogramVec, IntCounterVec, IntGaugeVec};

use crate::member::order::Manifest;

const WRITE_LABELS: [&str; 4] = ["result", "apiversion", "kind", "member_cluster"];

pub static CREATES: LazyLock<IntCounterVec> =
    LazyLock::new(|| counter("create_resource_to_cluster", "Objects created in members.", &WRITE_LABELS));
pub static UPDATES: LazyLock<IntCounterVec> =
    LazyLock::new(|| counter("update_resource_to_cluster", "Objects updated in members.", &WRITE_LABELS));
pub static DELETES: LazyLock<IntCounterVec> =
    LazyLock::new(|| counter("delete_resource_from_cluster", "Objects deleted from members.", &WRITE_LABELS));
pub static SYNC_SECONDS: LazyLock<HistogramVec> =
    LazyLock::new(|| histogram("work_sync_workload_duration_seconds", "How long applying one Work took.", &["result"]));
pub static DELIVERY_SECONDS: LazyLock<HistogramVec> = LazyLock::new(|| {
    let help = "From the scheduler seeing a change to the member having it, by their two clocks.";
    histogram("pennant_delivery_latency_seconds", help, &["member_cluster"])
});
pub static DRIFTS: LazyLock<IntCounterVec> = LazyLock::new(|| {
    counter("pennant_drift_total", "Fields changed in members, by what became of them.", &["member_cluster", "state"])
});
pub static DRIFTED_FIELDS: LazyLock<IntGaugeVec> = LazyLock::new(|| {
    int_gauge("pennant_drifted_fields", "Fields in which members differ now.", &["member_cluster", "state"])
});
pub static STATUS_SECONDS: LazyLock<HistogramVec> = LazyLock::new(|| {
    histogram(
        "cluster_sync_status_duration_seconds",
        "How long one look at a member's health took.",
        &["member_cluster"],
    )
});

pub fn count(writes: &IntCounterVec, succeeded: bool, manifest: &Manifest, member: &str) {
    writes.with_label_values(&[result_label(succeeded), &manifest.api_version, &manifest.id.kind.kind, member]).inc();
}
