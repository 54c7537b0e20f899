//! Beginning and ending a template's evictions.
//!
//! An eviction begins in the write that records its replacement, so one that has nowhere to go never begins.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use pennant_crds::policy::PurgeMode;
use pennant_crds::work::{GracefulEvictionTask, Health, ResourceBindingSpec, TargetCluster};
use pennant_engine::failover::{self, Cause, DISPLACED, Progress, TAINT_UNTOLERATED};
use pennant_engine::placement;
use pennant_runtime::conditions::{Verdict, whole_seconds};
use pennant_runtime::object::ObjectId;
use pennant_runtime::queue::Job;
use tokio::time::Instant;

use super::plan::{Facts, Plan};
use crate::model::binding::Record;
use crate::model::work::Work;
use crate::state::State;

/// A far-off deadline is looked at again now and then, as the clock may be set meanwhile.
const LONGEST_SLEEP: Duration = Duration::from_secs(3600);

impl State {
    /// The clusters that the template may not enter: those that would evict it at once, or where it has just failed.
    pub(super) fn evicted_from(&self, spec: &ResourceBindingSpec, now: Timestamp) -> BTreeSet<String> {
        let tolerations = spec.placement.as_ref().map_or(&[][..], |placement| &placement.cluster_tolerations);
        let expired = (self.failover.tainted.iter())
            .filter(|cluster| failover::taint_deadline(cluster, tolerations).is_some_and(|(at, _)| at <= now));
        let failed =
            spec.graceful_eviction_tasks.iter().filter(|it| ![TAINT_UNTOLERATED, DISPLACED].contains(&&*it.reason));
        expired.map(|cluster| cluster.name.clone()).chain(failed.map(|task| task.from_cluster.clone())).collect()
    }

    /// Schedules the template, without the clusters that it is due to leave if the others can take it.
    pub(super) fn schedule_and_evict(&mut self, facts: &Facts, plan: &mut Plan, now: Timestamp) -> Option<Verdict> {
        let (id, due) = (&facts.id, self.due(facts, plan, now));
        if due.is_empty() {
            self.failover.pace.give_up(id);
            return self.schedule(id, plan, now);
        }
        let names = due.iter().map(|(from, _)| from.name.as_str()).collect::<Vec<_>>().join(", ");
        let obstacle = match self.without(facts, plan, &due, now) {
            Ok(trial) => {
                let is_load = self.outputs.works(id).iter().any(|work| work.is_workload());
                if let Some(Err(turn)) = is_load.then(|| self.failover.pace.take(id, Instant::now())) {
                    self.signals.templates.schedule(id, Job::Deliver, turn);
                    return self.schedule(id, plan, now);
                }
                *plan = trial;
                return self.schedule(id, plan, now);
            }
            Err(obstacle) => obstacle,
        };
        self.failover.pace.give_up(id);
        let verdict = self.schedule(id, plan, now);
        let stays = due.iter().any(|(from, _)| plan.record.spec.clusters.iter().any(|it| it.name == from.name));
        if stays { Some(Verdict::no("EvictionBlocked", format!("it stays in {names}: {obstacle}"))) } else { verdict }
    }

    /// The plan with `due` turned into evictions, or why there can be none.
    fn without(
        &self,
        facts: &Facts,
        plan: &Plan,
        due: &[(TargetCluster, Cause)],
        now: Timestamp,
    ) -> Result<Plan, String> {
        let (spec, mut trial) = (&plan.record.spec, plan.clone());
        if plan.has_completions && spec.clusters.len() > 1 && spec.placement.as_ref().is_some_and(placement::is_divided)
        {
            return Err("each cluster has its part of a Job's completions for good".to_owned());
        }
        for (from, cause) in due {
            let status =
                self.work_in(&facts.id, &from.name).and_then(|work| Some(work.answer.status.as_ref()?.unpack()));
            let mut task =
                failover::task(spec, from, cause, status.as_ref(), whole_seconds(now)).map_err(|it| it.to_string())?;
            if task.is_direct() && self.only_serves_others(&facts.id) {
                task.purge_mode = Some(PurgeMode::Gracefully);
            }
            let spec = &mut trial.record.spec;
            spec.clusters.retain(|target| target.name != from.name);
            spec.graceful_eviction_tasks.retain(|task| task.from_cluster != from.name);
            spec.graceful_eviction_tasks.push(task);
            if *cause == Cause::Unhealthy {
                trial.record.decision.failed_over = Some(whole_seconds(now));
            }
        }
        let Some(decision) = self.decide(&facts.id, &trial, now) else { return Ok(trial) };
        let chosen = decision.map_err(|failure| failure.to_string())?.clusters;
        let Record { spec: next, decision, .. } = &mut trial.record;
        let share = |among: &[TargetCluster], name: &str| among.iter().find(|it| it.name == name).map(|it| it.replicas);
        for displaced in next.clusters.iter().filter(|it| share(&chosen, &it.name).is_none()) {
            let task = failover::task(spec, displaced, &Cause::Displaced, None, whole_seconds(now));
            next.graceful_eviction_tasks.splice(..0, task);
        }
        let grown = chosen.iter().filter(|it| Some(it.replicas) > share(&spec.clusters, &it.name));
        decision.grown = grown.map(|it| it.name.clone()).collect();
        let is_usable = |target: &TargetCluster| {
            let cluster = self.fleet.view(&target.name).filter(|it| it.ready && !plan.record.suspends(&it.name));
            cluster.is_some_and(|it| self.overrides.apply(&mut facts.template.manifest.unpack(), it).is_ok())
        };
        let mut heirs = chosen.iter().filter(|it| decision.grown.is_empty() || decision.grown.contains(&it.name));
        if next.graceful_eviction_tasks.iter().any(GracefulEvictionTask::is_direct) && !heirs.any(is_usable) {
            return Err("its replacement's cluster is not Ready or is suspended, or an override fails there".to_owned());
        }
        Ok(trial)
    }

    /// True of Kubernetes' own kinds that run nothing. Two of those at once do no harm, and none at all would.
    fn only_serves_others(&self, id: &ObjectId) -> bool {
        (!id.kind.group.contains('.') || id.kind.group.ends_with(".k8s.io"))
            && !self.outputs.works(id).iter().any(|work| work.is_workload())
    }

    /// The copies that have to leave now. For those that will have to, it sets a timer.
    fn due(&mut self, facts: &Facts, plan: &Plan, now: Timestamp) -> Vec<(TargetCluster, Cause)> {
        let (id, spec) = (&facts.id, &plan.record.spec);
        let application = spec.failover.as_ref().and_then(|failover| failover.application.as_ref());
        if application.is_none() && self.failover.tainted.is_empty() {
            return Vec::new();
        }
        let tolerations = spec.placement.as_ref().map_or(&[][..], |placement| &placement.cluster_tolerations);
        let status = application.and_then(|_| facts.binding.as_ref()?.object.unpack().status).unwrap_or_default();
        let mut due: Vec<(TargetCluster, Cause)> = Vec::new();
        for target in spec.clusters.iter().filter(|target| !plan.finished_in.contains(&target.name)) {
            let Some(cluster) = self.fleet.view(&target.name).filter(|cluster| !cluster.terminating) else { continue };
            let taint = failover::taint_deadline(cluster, tolerations);
            let is_unhealthy =
                self.work_in(id, &target.name).is_some_and(|work| work.answer.health == Health::Unhealthy);
            let first_to_fail = due.iter().all(|(_, cause)| *cause != Cause::Unhealthy);
            let since = status.unhealthy_since.get(&target.name).filter(|_| cluster.ready && is_unhealthy);
            let last = plan.record.decision.failed_over.as_ref().map(|time| time.0);
            let health = application.zip(since).filter(|_| first_to_fail);
            let deadlines = [
                taint.map(|(at, key)| (at, Cause::Taint { key: key.to_owned() })),
                health.map(|(it, since)| (failover::health_deadline(it, since.0, last), Cause::Unhealthy)),
            ];
            let Some((at, cause)) = deadlines.into_iter().flatten().min_by_key(|(at, _)| *at) else { continue };
            self.failover.watched.insert(id.clone());
            let present = Instant::now();
            match self.failover.allowed_from(&target.name, present) {
                Some(allowed) if allowed <= present && at <= now => due.push((target.clone(), cause)),
                Some(allowed) => self.signals.templates.schedule(id, Job::Deliver, allowed.max(instant(at, now))),
                None => {}
            }
        }
        due
    }

    /// Drops the evictions that are over, after which their old copies are leftovers like any other.
    pub(super) fn settle_evictions(&mut self, facts: &Facts, plan: &mut Plan, now: Timestamp) {
        let (id, record) = (&facts.id, &mut plan.record);
        let mut tasks = std::mem::take(&mut record.spec.graceful_eviction_tasks);
        if !tasks.is_empty() {
            let is_healthy = |target: &TargetCluster| {
                let current = self.work_in(id, &target.name).filter(|work| {
                    work.terms.withdrawal.is_none()
                        && work.source.replicas >= Some(target.replicas)
                        && work.source.content == record.decision.content
                });
                current.is_some_and(|work| work.answer.applied && work.answer.health == Health::Healthy)
                    && self.fleet.view(&target.name).is_some_and(|cluster| cluster.ready)
            };
            let targets: Vec<_> = record.spec.clusters.iter().map(|it| (it.name.as_str(), is_healthy(it))).collect();
            tasks.retain(|task| self.goes_on(facts, task, &targets, &record.decision.grown, now));
        }
        if tasks.is_empty() {
            record.decision.grown.clear();
        }
        if !tasks.is_empty() || record.spec.failover.as_ref().is_some_and(|failover| failover.application.is_some()) {
            self.failover.watched.insert(id.clone());
        }
        record.spec.graceful_eviction_tasks = tasks;
    }

    fn goes_on(
        &self,
        facts: &Facts,
        task: &GracefulEvictionTask,
        targets: &[(&str, bool)],
        grown: &[String],
        now: Timestamp,
    ) -> bool {
        let (id, from) = (&facts.id, &task.from_cluster);
        if self.fleet.view(from).is_none_or(|cluster| cluster.terminating) {
            return false;
        }
        // A Service or a ConfigMap leaves last, since the workloads that are still there may need it.
        let may_be_needed = self.work_in(id, from).is_some_and(|work| !work.is_workload())
            && !task.is_direct()
            && task.suppress_deletion.is_none()
            && self.failover.has_workloads(from, &id.key.namespace)
            && targets.iter().all(|(name, _)| name != from);
        match failover::progress(task, targets, grown, remains(facts, task), now) {
            Progress::Over => may_be_needed,
            Progress::Waiting(until) => {
                until.into_iter().for_each(|at| self.signals.templates.schedule(id, Job::Deliver, instant(at, now)));
                true
            }
        }
    }

    fn work_in(&self, id: &ObjectId, cluster: &str) -> Option<&Arc<Work>> {
        self.outputs.works(id).iter().find(|work| *work.cluster == *cluster && !work.is_final())
    }
}

/// Whether the old copy is yet to go. One that holds data, or that a workload needs, stays and so holds up nothing.
pub fn remains(Facts { id, works, parents, .. }: &Facts, task: &GracefulEvictionTask) -> bool {
    works.iter().any(|work| *work.cluster == *task.from_cluster)
        && !pennant_interpreter::holds_data(&id.kind.group, &id.kind.kind)
        && parents.iter().flat_map(|parent| parent.clusters()).all(|name| name != task.from_cluster)
}

fn instant(at: Timestamp, now: Timestamp) -> Instant {
    Instant::now() + Duration::try_from(at.duration_since(now)).unwrap_or_default().min(LONGEST_SLEEP)
}
