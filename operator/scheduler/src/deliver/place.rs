//! Which clusters get a template.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::Timestamp;
use pennant_crds::work::{GracefulEvictionTask, TargetCluster};
use pennant_engine::placement::{self, Decision, Failure, Request};
use pennant_runtime::conditions::Verdict;
use pennant_runtime::object::ObjectId;

use super::plan::{Facts, Plan};
use crate::metrics;
use crate::model::work::Work;
use crate::state::{State, reservation_owner};

/// A cluster that is to hold a copy.
pub struct Target {
    pub cluster: Arc<placement::Cluster>,
    /// `None` where the copy is only a dependency.
    pub replicas: Option<i32>,
    pub suspended: bool,
    /// The copy's eviction, if it only waits for its replacement.
    pub evicted: Option<Box<GracefulEvictionTask>>,
    /// Changes with what an override can see of the cluster.
    pub revision: u64,
    pub work: Option<Arc<Work>>,
}

impl Target {
    /// The share in the cluster's present Work, if it has one.
    fn held(&self) -> Option<i32> {
        self.work.as_ref().filter(|work| work.terms.withdrawal.is_none()).map(|work| work.source.replicas.unwrap_or(0))
    }

    pub fn grows(&self) -> bool {
        self.held().is_none_or(|held| self.replicas.unwrap_or(0) > held)
    }

    pub fn shrinks(&self) -> bool {
        self.held().is_some_and(|held| self.replicas.unwrap_or(0) < held)
    }
}

impl State {
    /// Has the engine decide, if that is this scheduler's job. A failure leaves the clusters as they are.
    pub(super) fn place(
        &mut self,
        facts: &Facts,
        plan: &mut Plan,
        understood: Result<(), pennant_interpreter::Error>,
        now: Timestamp,
    ) {
        let id = &facts.id;
        self.failover.watched.remove(id);
        if let Err(error) = understood {
            plan.follows_template = false;
            plan.record.decision = plan.previous.as_ref().map(|it| it.decision.clone()).unwrap_or_default();
            plan.scheduled = Some(Verdict::no("SchedulerError", error.to_string()));
        } else if plan.schedules {
            plan.scheduled = self.schedule_and_evict(facts, plan, now);
        }
        self.settle_evictions(facts, plan, now);
        match plan.scheduled.as_ref().filter(|verdict| verdict.holds == Some(false)) {
            Some(failure) => self.unscheduled.insert(id.clone(), failure.reason),
            None => self.unscheduled.remove(id),
        };
    }

    /// Hands `ask` the engine's request, and whether the clusters are pinned. `None` without a placement.
    fn with_request<T>(
        &self,
        id: &ObjectId,
        Plan { record, has_completions, .. }: &Plan,
        now: Timestamp,
        ask: impl FnOnce(&Request<'_>, bool) -> T,
    ) -> Option<T> {
        let (spec, placement) = (&record.spec, record.spec.placement.as_ref()?);
        let evicted_from = self.evicted_from(spec, now);
        let (mut required, barred) = self.peers.constraints(id, spec, &evicted_from);
        // Each cluster has its part of a Job's completions for good, so a change of parallelism moves none.
        let pinned = *has_completions
            && !spec.clusters.is_empty()
            && placement::is_divided(placement)
            && record.applied_placement.as_ref() == Some(placement)
            && spec.clusters.iter().all(|target| self.fleet.view(&target.name).is_some_and(|it| !it.terminating));
        if pinned {
            required = Some(spec.clusters.iter().map(|target| target.name.clone()).collect::<BTreeSet<_>>());
        }
        let stuck = match (&*id.kind.group, &*id.kind.kind) {
            ("apps", "Deployment") => {
                placement::stuck_replicas(&self.fleet.views, &id.key.namespace, &id.key.name, &spec.clusters)
            }
            _ => BTreeMap::new(),
        };
        let request = Request {
            api_version: &spec.resource.api_version,
            kind: &spec.resource.kind,
            uid: &record.permanent_id,
            placement,
            replicas: spec.replicas,
            requirements: spec.replica_requirements.as_ref(),
            components: &spec.components,
            current: &spec.clusters,
            active_term: record.decision.term.as_deref(),
            previous_placement: record.applied_placement.as_ref().or(Some(placement)),
            fresh: spec.reschedule_triggered_at > record.decision.rescheduled,
            required_clusters: required.as_ref(),
            barred_clusters: &barred,
            evicted_from: &evicted_from,
            stuck: &stuck,
        };
        Some(ask(&request, pinned))
    }

    /// By cluster, why the template's placement rules it out.
    pub fn objections(&mut self, id: &ObjectId, server: &str, now: Timestamp) -> BTreeMap<String, String> {
        let plan = self.gather(id).map(|facts| Plan::new(&facts, server, false));
        let ask = |request: &Request<'_>, _| placement::objections(request, &self.fleet.views);
        let objections = plan.and_then(|plan| self.with_request(id, &plan, now, ask)).unwrap_or_default();
        self.fleet.views.iter().zip(objections).filter_map(|(it, why)| Some((it.name.clone(), why?))).collect()
    }

    /// What the engine would choose.
    pub(super) fn decide(&self, id: &ObjectId, plan: &Plan, now: Timestamp) -> Option<Result<Decision, Failure>> {
        self.with_request(id, plan, now, |request, pinned| {
            let mut decision = placement::schedule(request, &self.fleet.views, &self.reservations)?;
            if pinned {
                let share = |name: &str| decision.clusters.iter().find(|it| it.name == name).map(|it| it.replicas);
                let least = request.replicas.unwrap_or(0).min(1);
                let keep = |it: &TargetCluster| TargetCluster {
                    name: it.name.clone(),
                    replicas: share(&it.name).unwrap_or(least),
                };
                decision.clusters = request.current.iter().map(keep).collect();
            }
            Ok(decision)
        })
    }

    /// Puts the engine's choice in the plan.
    pub(super) fn schedule(&mut self, id: &ObjectId, plan: &mut Plan, now: Timestamp) -> Option<Verdict> {
        let decided = self.decide(id, plan, now)?;
        let (record, previous) = (&mut plan.record, plan.previous.as_ref().map(|previous| &previous.spec));
        let (spec, placement) = (&record.spec, record.spec.placement.as_ref()?);
        let rescaled = previous.is_some_and(|it| it.replicas != spec.replicas);
        let count = |result| {
            let kind = if rescaled { "ScaleSchedule" } else { "ReconcileSchedule" };
            metrics::SCHEDULE_ATTEMPTS.with_label_values(&[result, kind]).inc();
        };
        let decision = match decided {
            Ok(decision) => decision,
            Err(failure) => {
                count("error");
                return Some(Verdict::no(failure.reason(), failure.to_string()));
            }
        };
        if decision.clusters != spec.clusters {
            count("scheduled");
            if placement::uses_capacity(placement) {
                let (owner, needs) = (reservation_owner(id), spec.replica_requirements.as_ref());
                self.reservations.reserve(&owner, needs, &spec.components, &spec.clusters, &decision.clusters, now);
            }
        }
        if let Some(before) = previous
            && let Some(text) = describe_move(&before.clusters, &decision.clusters)
        {
            let is_new = |task: &&GracefulEvictionTask| !before.graceful_eviction_tasks.contains(task);
            let mut event = ("ScheduleBindingSucceed", text);
            for task in spec.graceful_eviction_tasks.iter().filter(is_new) {
                metrics::EVICTIONS.with_label_values(&[&task.from_cluster, &task.reason]).inc();
                let why = task.message.as_deref().unwrap_or_default();
                event = ("EvictWorkloadFromClusterSucceed", format!("{}; {}: {why}", event.1, task.from_cluster));
            }
            self.moves.insert(id.clone(), event);
        }
        record.applied_placement = Some(placement.clone());
        (record.decision.term, record.decision.rescheduled) = (decision.term, spec.reschedule_triggered_at.clone());
        record.spec.clusters = decision.clusters;
        self.place_among_peers(id, Some(&record.spec));
        Some(Verdict::yes("Success", "the clusters are chosen"))
    }

    /// The binding's clusters, those that it is leaving and those of the workloads that need the template. None
    /// of them is leaving the fleet.
    pub(super) fn targets(&self, id: &ObjectId, Plan { record, .. }: &Plan, facts: &Facts) -> Vec<Target> {
        // By cluster: its share, and whether it is suspended.
        let mut wanted = BTreeMap::<&str, (Option<i32>, bool)>::new();
        for parent in &facts.parents {
            for name in parent.clusters() {
                wanted.entry(name).or_insert((None, true)).1 &= parent.record.suspends(name);
            }
        }
        let leaving = || record.spec.graceful_eviction_tasks.iter().filter(|task| !task.is_direct());
        for task in leaving() {
            let total = record.spec.replicas.unwrap_or(0);
            let share = task.replicas.map_or(total, |held| held.min(total));
            wanted.insert(&task.from_cluster, (Some(share), false));
        }
        let everywhere = self.fleet.views.iter().filter(|_| facts.everywhere).map(|view| (view.name.as_str(), 0));
        for (name, replicas) in everywhere.chain(record.spec.clusters.iter().map(|it| (it.name.as_str(), it.replicas)))
        {
            wanted.insert(name, (Some(replicas), false));
        }
        let works: BTreeMap<&str, _> = self.outputs.works(id).iter().rev().map(|work| (&*work.cluster, work)).collect();
        let is_waiting = leaving().any(|task| task.suppress_deletion.is_none());
        let target = |(name, (replicas, parents_suspended)): (&str, (Option<i32>, bool))| {
            let cluster = self.fleet.view(name).filter(|cluster| !cluster.terminating)?.clone();
            let suspended = parents_suspended || record.suspends(name);
            // A survivor gives up no replicas before the replacement runs.
            let held = works
                .get(name)
                .filter(|it| is_waiting && it.terms.withdrawal.is_none())
                .and_then(|it| it.source.replicas);
            let replicas = replicas.map(|share| share.max(held.min(record.spec.replicas).unwrap_or(0)));
            Some(Target {
                cluster,
                replicas,
                suspended,
                evicted: leaving().find(|task| task.from_cluster == name).cloned().map(Box::new),
                revision: self.fleet.revision(name),
                work: works.get(name).map(|work| Arc::clone(work)),
            })
        };
        wanted.into_iter().filter_map(target).collect()
    }
}

/// `None` for a first placement, and for one that only changes shares.
fn describe_move(before: &[TargetCluster], after: &[TargetCluster]) -> Option<String> {
    let only_in = |these: &[TargetCluster], others: &[TargetCluster], verb| {
        let names = these.iter().map(|it| it.name.as_str()).filter(|name| others.iter().all(|it| it.name != *name));
        Some(names.collect::<Vec<_>>().join(", "))
            .filter(|names| !names.is_empty())
            .map(|names| format!("{verb} {names}"))
    };
    let parts: Vec<_> =
        [only_in(before, after, "leaves"), only_in(after, before, "goes to")].into_iter().flatten().collect();
    (!before.is_empty() && !parts.is_empty()).then(|| parts.join("; "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_change_of_clusters_is_a_move() {
        let targets = |names: &str, replicas| -> Vec<_> {
            names.split_whitespace().map(|name| TargetCluster { name: name.into(), replicas }).collect()
        };
        for (before, after, want) in [
            ("", "a", None),
            ("a b", "a b", None),
            ("a", "a b", Some("goes to b")),
            ("a b", "c", Some("leaves a, b; goes to c")),
        ] {
            assert_eq!(describe_move(&targets(before, 1), &targets(after, 2)).as_deref(), want);
        }
    }
}
