//! When a copy must leave a cluster, and when what it leaves behind may go.

mod conditions;
mod state;

use std::collections::BTreeMap;

pub use conditions::{is_automatic_taint, remedy_actions, taints_by_policy};
use k8s_openapi::api::core::v1::Toleration;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::{SignedDuration, Timestamp};
use pennant_crds::policy::{ApplicationFailoverBehavior, FailoverBehavior, PurgeMode};
use pennant_crds::work::{GracefulEvictionTask, ResourceBindingSpec, TargetCluster};
use serde_json::Value;
pub use state::{StateError, check_state_path};

use crate::placement::{Cluster, tolerates};

pub const TAINT_UNTOLERATED: &str = "TaintUntolerated";
pub const APPLICATION_FAILURE: &str = "ApplicationFailure";
/// A healthy copy that the new placement leaves out. It waits for its replacement like the one that failed.
pub const DISPLACED: &str = "Displaced";
pub const DEFAULT_TOLERATION_SECONDS: i32 = 300;
pub const DEFAULT_GRACE_SECONDS: i32 = 600;
/// A copy that is only starting is unhealthy too, and must not be moved round and round.
const LEAST_SECONDS_BETWEEN_FAILOVERS: i32 = 60;

/// Why a copy has to leave.
#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    Taint { key: String },
    Unhealthy,
    Displaced,
}

/// When the cluster's NoExecute taints stop being tolerated, and the key of the first that does.
pub fn taint_deadline<'a>(cluster: &'a Cluster, tolerations: &[Toleration]) -> Option<(Timestamp, &'a str)> {
    let deadlines = cluster.evicting_taints().filter_map(|taint| {
        let covering: Vec<_> = tolerations.iter().filter(|toleration| tolerates(toleration, taint)).collect();
        if covering.is_empty() {
            return Some((Timestamp::MIN, taint.key.as_str()));
        }
        // As in Kubernetes, the shortest of several tolerations counts.
        let seconds = covering.iter().filter_map(|toleration| toleration.toleration_seconds).min()?;
        Some((after(taint.time_added.as_ref()?.0, seconds), taint.key.as_str()))
    });
    deadlines.min()
}

/// When a copy that has been unhealthy `since` has to leave. A workload gives up one cluster in each period, so
/// that a fault which follows it does not take it out of all of them at once.
pub fn health_deadline(
    behavior: &ApplicationFailoverBehavior,
    since: Timestamp,
    last_failover: Option<Timestamp>,
) -> Timestamp {
    let seconds = behavior.decision_conditions.toleration_seconds.unwrap_or(DEFAULT_TOLERATION_SECONDS);
    let rested = last_failover.map(|last| after(last, seconds.max(LEAST_SECONDS_BETWEEN_FAILOVERS).into()));
    after(since, seconds.into()).max(rested.unwrap_or(Timestamp::MIN))
}

/// More than half of the clusters seldom die together. It is likelier that the hub cannot see them.
pub fn is_hub_suspect<'a>(clusters: impl Iterator<Item = &'a Cluster>) -> bool {
    let balance = clusters.filter(|cluster| !cluster.terminating).map(|cluster| if cluster.ready { -1 } else { 1 });
    balance.sum::<i64>() > 0
}

/// The record of an eviction from `from`. `status` is what that copy last reported.
pub fn task(
    spec: &ResourceBindingSpec,
    from: &TargetCluster,
    cause: &Cause,
    status: Option<&Value>,
    now: Time,
) -> Result<GracefulEvictionTask, StateError> {
    let FailoverBehavior { application, cluster } = spec.failover.clone().unwrap_or_default();
    let (reason, producer, message, mode, grace, state) = match cause {
        Cause::Taint { key } => {
            let it = cluster.unwrap_or_default();
            let message = format!("its taint {key} is not tolerated");
            (TAINT_UNTOLERATED, "TaintManager", message, it.purge_mode, None, it.state_preservation)
        }
        Cause::Unhealthy => {
            let (it, producer) = (application.unwrap_or_default(), "resource-binding-application-failover-controller");
            let message = "the copy stayed unhealthy there".to_owned();
            (APPLICATION_FAILURE, producer, message, it.purge_mode, it.grace_period_seconds, it.state_preservation)
        }
        Cause::Displaced => (DISPLACED, "pennant", "the workload is moving as a whole".to_owned(), None, None, None),
    };
    let mode = mode.unwrap_or(PurgeMode::Gracefully);
    // The state of a copy that goes on running would be out of date on arrival.
    let rules = state.filter(|_| mode.is_direct()).map(|state| state.rules).unwrap_or_default();
    Ok(GracefulEvictionTask {
        from_cluster: from.name.clone(),
        purge_mode: Some(mode),
        // A whole copy has no share, and stays whole.
        replicas: spec.replicas.filter(|_| spec.components.len() < 2).map(|_| from.replicas),
        reason: reason.to_owned(),
        message: Some(message),
        producer: producer.to_owned(),
        grace_period_seconds: grace,
        suppress_deletion: (mode == PurgeMode::Never).then_some(true),
        preserved_label_state: state::read(&rules, status)?,
        creation_timestamp: Some(now),
        clusters_before_failover: spec.clusters.iter().map(|target| target.name.clone()).collect(),
    })
}

/// What is to become of an eviction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Progress {
    Over,
    /// Until something changes, or at most until this time.
    Waiting(Option<Timestamp>),
}

/// `targets` are the chosen clusters, each with whether it runs its present share in good health. `grown` are those
/// that have taken over replicas. `remains` tells whether the old copy is still there.
pub fn progress(
    task: &GracefulEvictionTask,
    targets: &[(&str, bool)],
    grown: &[String],
    remains: bool,
    now: Timestamp,
) -> Progress {
    if targets.iter().any(|(name, _)| *name == task.from_cluster) || task.suppress_deletion == Some(false) {
        return Progress::Over;
    }
    if task.suppress_deletion == Some(true) || targets.is_empty() || (task.is_direct() && remains) {
        return Progress::Waiting(None);
    }
    let nothing_to_hand_over = task.is_direct() && task.preserved_label_state.is_empty();
    if nothing_to_hand_over && task.reason == TAINT_UNTOLERATED || targets.iter().all(|(_, healthy)| *healthy) {
        return Progress::Over;
    }
    let began = task.creation_timestamp.as_ref().map_or(now, |time| time.0);
    let deadline = after(began, task.grace_period_seconds.unwrap_or(DEFAULT_GRACE_SECONDS).into());
    if now < deadline {
        return Progress::Waiting(Some(deadline));
    }
    let has_grown = |name: &str| grown.iter().any(|grown| grown == name);
    let any_has_grown = targets.iter().any(|(name, _)| has_grown(name));
    let replaced = targets.iter().any(|(name, healthy)| *healthy && (has_grown(name) || !any_has_grown));
    if replaced || nothing_to_hand_over { Progress::Over } else { Progress::Waiting(None) }
}

/// The labels that carry an evicted copy's state to `cluster`: only to the one new home of a copy that has stopped.
pub fn preserved_labels<'a>(spec: &'a ResourceBindingSpec, cluster: &str) -> Option<&'a BTreeMap<String, String>> {
    let task = spec.graceful_eviction_tasks.last().filter(|task| task.is_direct())?;
    let is_heir = matches!(&spec.clusters[..], [only] if only.name == cluster)
        && task.clusters_before_failover.iter().all(|before| before != cluster);
    is_heir.then_some(&task.preserved_label_state)
}

fn after(start: Timestamp, seconds: i64) -> Timestamp {
    start.checked_add(SignedDuration::from_secs(seconds.max(0))).unwrap_or(Timestamp::MAX)
}
