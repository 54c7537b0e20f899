//! A Cluster's life on the hub: its execution namespace, its automatic taints, its silence and its removal.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use k8s_openapi::api::core::v1::Taint;
use kube::api::Patch;
use kube::{Resource, ResourceExt};
use parking_lot::Mutex;
use pennant_crds::cluster::{Cluster, SyncMode};
use pennant_crds::keys;
use pennant_runtime::conditions::{self, Verdict};
use pennant_runtime::lease;
use pennant_runtime::object::ObjectKey;
use pennant_runtime::queue::{Job, Reconciler};
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::Scheduler;

/// A Pull agent renews its lease every 10 s.
const LONGEST_SILENCE: Duration = Duration::from_secs(40);
/// An order to purge is written just before the Cluster is deleted, and lapses if that takes longer than this.
const PURGE_ORDER_LASTS: Duration = Duration::from_secs(10);

/// By Cluster, when an order to purge lapses.
type Lapses = Mutex<HashMap<Arc<str>, Instant>>;

pub struct Lifecycle(pub Arc<Scheduler>, pub Lapses);

impl Reconciler<Arc<str>> for Lifecycle {
    async fn deliver(self: Arc<Self>, name: &Arc<str>) -> anyhow::Result<()> {
        let lapses = self.1.lock().remove(name);
        // The garbage collector takes a deleted Cluster's execution namespace.
        let Some(member) = self.0.state.lock().fleet.get(name).cloned() else { return Ok(()) };
        let cluster = &member.object;
        if self.notice_silence(name, cluster).await? {
            return Ok(());
        }
        if member.view.terminating {
            return self.remove(name, cluster).await;
        }
        // What an interrupted `unjoin --purge` left must not turn a later, plain deletion into a purge.
        if cluster.is_to_be_purged() {
            let lapses = lapses.unwrap_or_else(|| Instant::now() + PURGE_ORDER_LASTS);
            self.1.lock().insert(name.clone(), lapses);
            if lapses <= Instant::now() {
                return self.patch(cluster, json!({"metadata": {"annotations": {keys::PURGE: null}}})).await;
            }
            self.0.signals.clusters.schedule(name, Job::Deliver, lapses);
        }
        self.provide_namespace(cluster).await?;
        let mut finalizers = cluster.finalizers().to_vec();
        if !finalizers.iter().any(|finalizer| finalizer == keys::CLUSTER_FINALIZER) {
            finalizers.push(keys::CLUSTER_FINALIZER.to_owned());
        }
        let taints = taints(cluster);
        if finalizers != cluster.finalizers() || taints != cluster.spec.taints {
            let taints = Some(taints).filter(|taints| !taints.is_empty());
            self.patch(cluster, json!({"metadata": {"finalizers": finalizers}, "spec": {"taints": taints}})).await?;
        }
        Ok(())
    }
}

impl Lifecycle {
    async fn provide_namespace(&self, cluster: &Cluster) -> anyhow::Result<()> {
        let Scheduler { hub, resources, state, .. } = &*self.0;
        let key = ObjectKey::new("", &keys::execution_namespace(&cluster.name_any()));
        if state.lock().namespace(&key.name).is_some() {
            return Ok(());
        }
        let owners = [cluster.owner_ref(&())];
        let metadata = json!({"name": key.name, "labels": {keys::SYSTEM: "true"}, "ownerReferences": owners});
        match hub.object(&resources.namespace, &key).create(&json!({"metadata": metadata})).await {
            Err(error) if !error.is_conflict() => Err(error.into()),
            _ => Ok(()),
        }
    }

    /// Only the agent of a Pull member can report on it, so the hub must notice when it stops. Tells if it has.
    async fn notice_silence(&self, name: &Arc<str>, cluster: &Cluster) -> anyhow::Result<bool> {
        let noticed = cluster.ready_condition().is_some_and(|ready| ready.status == "Unknown");
        // While the hub was out of reach, no agent could be heard.
        let listening_since = lease::authority().await;
        let heard = self.0.state.lock().fleet.last_heard(name).max(listening_since);
        let Some(heard) = heard.filter(|_| cluster.spec.sync_mode == SyncMode::Pull && !noticed) else {
            return Ok(false);
        };
        if Instant::now() < heard + LONGEST_SILENCE {
            self.0.signals.clusters.schedule(name, Job::Deliver, heard + LONGEST_SILENCE);
            return Ok(false);
        }
        let reason =
            if cluster.ready_condition().is_some() { "ClusterStatusUnknown" } else { "ClusterStatusNeverUpdated" };
        let message = format!("no heartbeat for {} s; check the agent in the member", LONGEST_SILENCE.as_secs());
        let mut all = cluster.status.clone().unwrap_or_default().conditions;
        conditions::set(&mut all, "Ready", &Verdict { holds: None, reason, message }, None, Timestamp::now());
        let patch = guarded(cluster, json!({"status": {"conditions": all}}));
        let key = ObjectKey::new("", name);
        let reply = self.0.hub.object(&self.0.resources.cluster, &key).patch_status(&patch).await?;
        self.0.state.lock().remember_cluster(&reply);
        Ok(true)
    }

    /// Has the agent release everything, if it can. A purge deletes instead, and waits even for a dead member.
    async fn remove(&self, name: &str, cluster: &Cluster) -> anyhow::Result<()> {
        let works = self.0.state.lock().outputs.works_in(name);
        if cluster.is_to_be_purged() && !works.is_empty() {
            return self.0.purge(&works).await;
        }
        if cluster.is_ready() && !works.is_empty() {
            return self.0.release(&works).await;
        }
        let others: Vec<_> = cluster.finalizers().iter().filter(|it| *it != keys::CLUSTER_FINALIZER).collect();
        if others.len() < cluster.finalizers().len() {
            self.patch(cluster, json!({"metadata": {"finalizers": others}})).await?;
        }
        Ok(())
    }

    async fn patch(&self, cluster: &Cluster, change: Value) -> anyhow::Result<()> {
        let key = ObjectKey::new("", &cluster.name_any());
        let reply = self.0.hub.object(&self.0.resources.cluster, &key).patch(&guarded(cluster, change)).await?;
        self.0.state.lock().remember_cluster(&reply);
        Ok(())
    }
}

/// A merge patch replaces lists whole, so it must fail if someone else has changed one.
pub fn guarded(cluster: &Cluster, mut change: Value) -> Patch<Value> {
    change["metadata"]["resourceVersion"] = json!(cluster.metadata.resource_version);
    Patch::Merge(change)
}

/// The cluster's taints, with the automatic one that its readiness calls for.
fn taints(cluster: &Cluster) -> Vec<Taint> {
    let wanted = match cluster.ready_condition().map(|ready| ready.status.as_str()) {
        Some("True") => None,
        Some("Unknown") => Some(keys::TAINT_UNREACHABLE),
        _ => Some(keys::TAINT_NOT_READY),
    };
    let is_automatic = |taint: &Taint| pennant_engine::failover::is_automatic_taint(&taint.key, &taint.effect);
    let mut taints = cluster.spec.taints.clone();
    taints.retain(|taint| !is_automatic(taint) || Some(taint.key.as_str()) == wanted);
    if let Some(key) = wanted.filter(|_| !taints.iter().any(is_automatic)) {
        taints.push(Taint { key: key.to_owned(), effect: "NoSchedule".to_owned(), ..Taint::default() });
    }
    taints
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn automatic_taints_follow_readiness_and_leave_the_rest() {
        let (not_ready, unreachable) = (keys::TAINT_NOT_READY, keys::TAINT_UNREACHABLE);
        for (ready, before, after) in [
            (None, &["gpu"][..], &["gpu", not_ready][..]),
            (Some(Some(false)), &[not_ready, "gpu"], &[not_ready, "gpu"]),
            (Some(None), &[not_ready, "gpu"], &["gpu", unreachable]),
            (Some(Some(true)), &[unreachable, "gpu"], &["gpu"]),
        ] {
            let mut cluster = Cluster::default();
            let taint = |key: &&str| Taint { key: (*key).into(), effect: "NoSchedule".into(), ..Taint::default() };
            cluster.spec.taints = before.iter().map(taint).collect();
            if let Some(holds) = ready {
                let (all, verdict) =
                    (cluster.status.get_or_insert_default(), Verdict { holds, ..Verdict::no("R", "") });
                conditions::set(&mut all.conditions, "Ready", &verdict, None, Timestamp::UNIX_EPOCH);
            }
            assert_eq!(taints(&cluster), after.iter().map(taint).collect::<Vec<_>>());
        }
    }
}
