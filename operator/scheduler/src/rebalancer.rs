//! Carries out WorkloadRebalancers.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use futures::{StreamExt, TryStreamExt, stream};
use jiff::{SignedDuration, Timestamp};
use kube::ResourceExt;
use kube::api::{ApiResource, Patch};
use kube::runtime::watcher::Event;
use pennant_crds::rebalancer::{
    ObservedWorkload, RebalanceResult, WorkloadRebalancer, WorkloadRebalancerStatus, WorkloadReference,
};
use pennant_runtime::conditions::whole_seconds;
use pennant_runtime::object::{ObjectId, ObjectKey, Raw};
use pennant_runtime::queue::{Job, Reconciler, Urgency};
use serde_json::json;
use tokio::time::Instant;

use crate::Scheduler;
use crate::state::State;

const BINDINGS_AT_ONCE: usize = 8;

fn digest(raw: &Raw) -> Option<WorkloadRebalancer> {
    raw.parse_or_skip("WorkloadRebalancer")
}

impl State {
    pub fn on_rebalancer_event(&mut self, event: Event<Raw>) {
        for change in self.rebalancers.observe(event, digest) {
            self.signals.rebalancers.deliver(&change.key, Urgency::BULK);
        }
    }
}

pub struct Rebalancers(pub Arc<Scheduler>);

impl Reconciler<ObjectKey> for Rebalancers {
    async fn deliver(self: Arc<Self>, key: &ObjectKey) -> anyhow::Result<()> {
        let Scheduler { hub, state, signals, .. } = &*self.0;
        let Some(cached) = state.lock().rebalancers.get(key).cloned() else { return Ok(()) };
        let (resource, now) = (ApiResource::erase::<WorkloadRebalancer>(&()), Timestamp::now());
        let (target, status) = (hub.object(&resource, key), cached.status.clone().unwrap_or_default());
        if status.observed_generation != cached.metadata.generation || status.finish_time.is_none() {
            let status = Some(self.rebalance(&cached, status, now).await?);
            let reply = target.replace_status(&WorkloadRebalancer { status, ..(*cached).clone() }).await?;
            state.lock().rebalancers.remember(&reply, digest);
            signals.rebalancers.deliver(key, Urgency::BULK);
        } else if let Some((finished, seconds)) = status.finish_time.zip(cached.spec.ttl_seconds_after_finished) {
            match Duration::try_from(SignedDuration::from_secs(seconds.into()) - now.duration_since(finished.0)) {
                Ok(left) => signals.rebalancers.schedule(key, Job::Deliver, Instant::now() + left),
                Err(_) => {
                    drop(target.delete(&cached.uid().unwrap_or_default(), cached.resource_version().as_deref()).await?)
                }
            }
        }
        Ok(())
    }
}

impl Rebalancers {
    /// A workload that has been moved stays on record, and is not moved again.
    async fn rebalance(
        &self,
        rebalancer: &WorkloadRebalancer,
        before: WorkloadRebalancerStatus,
        now: Timestamp,
    ) -> anyhow::Result<WorkloadRebalancerStatus> {
        let mut observed = before.observed_workloads;
        observed.retain(|it| it.result == Some(RebalanceResult::Successful));
        let mut left: BTreeSet<_> = rebalancer.spec.workloads.iter().cloned().collect();
        observed.iter().for_each(|done| _ = left.remove(&done.workload));
        let requests: Vec<_> = left.into_iter().map(|workload| self.trigger(workload, now)).collect();
        let results: Vec<_> = stream::iter(requests).buffer_unordered(BINDINGS_AT_ONCE).try_collect().await?;
        let finish_time = before.finish_time.filter(|_| results.is_empty()).or(Some(whole_seconds(now)));
        observed.extend(results);
        observed.sort_by(|a, b| a.workload.cmp(&b.workload));
        let observed_generation = rebalancer.metadata.generation;
        Ok(WorkloadRebalancerStatus { observed_workloads: observed, observed_generation, finish_time })
    }

    async fn trigger(&self, workload: WorkloadReference, now: Timestamp) -> anyhow::Result<ObservedWorkload> {
        let Scheduler { hub, resources, state, .. } = &*self.0;
        let namespace = workload.namespace.as_deref().unwrap_or_default();
        let id = ObjectId::new(&workload.api_version, &workload.kind, namespace, &workload.name);
        let Some(binding) = state.lock().outputs.binding(&id).cloned() else {
            let reason = Some("ReferencedBindingNotFound".to_owned());
            return Ok(ObservedWorkload { workload, result: Some(RebalanceResult::Failed), reason });
        };
        // Only a later time counts, and times are whole seconds.
        let last = binding.object.unpack().spec.reschedule_triggered_at;
        let next = last.and_then(|last| last.0.checked_add(SignedDuration::from_secs(1)).ok());
        let patch = json!({"spec": {"rescheduleTriggeredAt": whole_seconds(next.map_or(now, |next| next.max(now)))}});
        // The reply is left to the watch, which takes it for the edit that it is.
        hub.object(resources.binding_at(&binding.key), &binding.key).patch(&Patch::Merge(patch)).await?;
        Ok(ObservedWorkload { workload, result: Some(RebalanceResult::Successful), reason: None })
    }
}
