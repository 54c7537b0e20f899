//! The scheduler's metrics. Those without the `pennant_` prefix mean what they mean in Karmada.

use std::sync::LazyLock;

use pennant_crds::capacity::{ResourceList, amounts};
use pennant_crds::cluster::Cluster;
use pennant_runtime::metrics::{counter, gauge, histogram, int_gauge};
use prometheus::{GaugeVec, HistogramVec, IntCounterVec, IntGaugeVec};

use crate::model::binding::STATES;

pub static BINDINGS: LazyLock<IntGaugeVec> = LazyLock::new(|| {
    let bindings = int_gauge("pennant_bindings", "Bindings, by what their conditions say.", &["state"]);
    STATES.iter().for_each(|state| bindings.with_label_values(&[state]).set(0));
    bindings
});
pub static SCHEDULE_ATTEMPTS: LazyLock<IntCounterVec> = LazyLock::new(|| {
    let help = "Placements that changed a binding's clusters, or failed.";
    counter("karmada_scheduler_schedule_attempts_total", help, &["result", "schedule_type"])
});
pub static EVICTIONS: LazyLock<IntCounterVec> = LazyLock::new(|| {
    counter("pennant_evictions_total", "Copies that began to leave a cluster.", &["member_cluster", "reason"])
});
pub static EVICTIONS_WAITING: LazyLock<IntGaugeVec> =
    LazyLock::new(|| int_gauge("pennant_evictions_waiting", "Workloads that wait for their turn to be evicted.", &[]));
pub static HUB_SUSPECT: LazyLock<IntGaugeVec> = LazyLock::new(|| {
    int_gauge("pennant_evictions_paused", "1 while more than half of the clusters are not Ready.", &[])
});
pub static SYNC_WORK_SECONDS: LazyLock<HistogramVec> = LazyLock::new(|| {
    histogram("binding_sync_work_duration_seconds", "How long writing one binding's Works took.", &["result"])
});

type Reading = fn(&Cluster) -> f64;

static CLUSTERS: LazyLock<Vec<(GaugeVec, Reading)>> = LazyLock::new(|| {
    let readings: [(&str, &str, Reading); 9] = [
        ("cluster_ready_state", "1 if the cluster is Ready.", |it| u8::from(it.is_ready()).into()),
        ("cluster_node_number", "The cluster's nodes.", |it| nodes(it).0),
        ("cluster_ready_node_number", "The cluster's Ready nodes.", |it| nodes(it).1),
        ("cluster_cpu_allocatable_number", "Cores that nodes offer.", |it| resource(it, "cpu").0 / 1000.0),
        ("cluster_cpu_allocated_number", "Cores that pods request.", |it| resource(it, "cpu").1 / 1000.0),
        ("cluster_memory_allocatable_bytes", "Memory that nodes offer.", |it| resource(it, "memory").0),
        ("cluster_memory_allocated_bytes", "Memory that pods request.", |it| resource(it, "memory").1),
        ("cluster_pod_allocatable_number", "Pod slots that nodes offer.", |it| resource(it, "pods").0),
        ("cluster_pod_allocated_number", "Pod slots in use.", |it| resource(it, "pods").1),
    ];
    readings.into_iter().map(|(name, help, read)| (gauge(name, help, &["member_cluster"]), read)).collect()
});

/// All nodes, and the Ready ones.
fn nodes(cluster: &Cluster) -> (f64, f64) {
    let summary = cluster.status.as_ref().and_then(|status| status.node_summary.as_ref());
    summary.map_or((0.0, 0.0), |summary| (summary.total_num.into(), summary.ready_num.into()))
}

/// The allocatable amount, and the allocated one.
fn resource(cluster: &Cluster, name: &str) -> (f64, f64) {
    let amount = |list: &ResourceList| amounts(list).get(name).map_or(0.0, |amount| *amount as f64);
    let summary = cluster.status.as_ref().and_then(|status| status.resource_summary.as_ref());
    summary.map_or((0.0, 0.0), |summary| (amount(&summary.allocatable), amount(&summary.allocated)))
}

pub fn observe_cluster(cluster: &Cluster) {
    let name = cluster.metadata.name.as_deref().unwrap_or_default();
    CLUSTERS.iter().for_each(|(gauge, read)| gauge.with_label_values(&[name]).set(read(cluster)));
}

pub fn forget_cluster(name: &str) {
    for (gauge, _) in CLUSTERS.iter() {
        gauge.remove_label_values(&[name]).ok();
    }
}

/// A standby must not go on showing what it knew as a leader.
pub fn clear_gauges() {
    STATES.iter().for_each(|state| BINDINGS.with_label_values(&[state]).set(0));
    CLUSTERS.iter().for_each(|(gauge, _)| gauge.reset());
    [&EVICTIONS_WAITING, &HUB_SUSPECT].iter().for_each(|gauge| gauge.reset());
}
