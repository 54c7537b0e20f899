//! The reasons behind one template's delivery.

use std::collections::BTreeMap;

use jiff::Timestamp;
use pennant_crds::policy::DEFAULT_SCHEDULER;
use pennant_crds::work::{DriftedField, Health, Work};
use pennant_engine::matching::PolicyKey;
use pennant_engine::placement;
use pennant_runtime::object::ObjectId;
use serde::Serialize;
use serde_json::Value;

use crate::Scheduler;
use crate::model::binding::Record;
use crate::outlet::Rehearsal;
use crate::state::State;

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    pub template: String,
    /// The policy that holds it.
    pub policy: Option<String>,
    pub losers: Vec<Loser>,
    /// The workloads that it follows as a dependency.
    pub required_by: Vec<String>,
    /// The entry of `clusterAffinities` in use.
    pub term: Option<String>,
    pub replicas: Option<i32>,
    pub divided: bool,
    /// Every cluster of the fleet, by name.
    pub clusters: Vec<Seat>,
    /// What keeps it from being delivered as written.
    pub blocking: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Loser {
    pub policy: String,
    pub reason: String,
}

/// One cluster's part in it.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Seat {
    pub name: String,
    pub ready: bool,
    /// It has a copy, or is to get one.
    pub holds: bool,
    pub reason: String,
    pub replicas: Option<i32>,
    /// In the order applied.
    pub overrides: Vec<String>,
    pub applied: bool,
    pub health: Health,
    /// Its copy is on the way out.
    pub leaving: bool,
    /// The part of the copy's status that the hub has.
    pub status: Value,
    pub drift: Vec<DriftedField>,
}

fn title(key: &PolicyKey, family: &str) -> String {
    format!("{}{family}Policy {key}", if key.namespace.is_some() { "" } else { "Cluster" })
}

pub(super) fn of(scheduler: &Scheduler, id: &ObjectId, rehearsal: &Rehearsal) -> Explanation {
    let state = &mut *scheduler.state.lock();
    let record = state.outputs.binding(id).map(|it| Record::read(it.object.unpack())).unwrap_or_default();
    let objections = state.objections(id, &scheduler.identity.server, Timestamp::now());
    let template = state.any_template(id);
    let claim = template.and_then(|template| state.claim_for(id, template)).map(|claim| claim.policy.key.clone());
    let losers = template.zip(claim.as_ref()).map(|(it, winner)| state.policies.losers(&it.subject(id), winner));
    let loser = |(key, reason)| Loser { policy: title(&key, "Propagation"), reason };
    let seats = state.fleet.views.iter().map(|cluster| seat(state, id, &record, cluster, &objections, rehearsal));
    let mut blocking = blocking(state, id, &record, claim.is_some());
    if !rehearsal.written.is_empty() {
        blocking.push("the scheduler has not written all of this yet, or it waits for its turn to evict; if that lasts, look at its log".to_owned());
    }
    Explanation {
        template: id.to_string(),
        policy: claim.map(|key| title(&key, "Propagation")),
        losers: losers.into_iter().flatten().map(loser).collect(),
        required_by: state.dependencies.parents(id).map(|(parent, _)| parent.to_string()).collect(),
        term: record.decision.term.clone(),
        replicas: record.spec.replicas,
        divided: record.spec.components.len() < 2 && record.spec.placement.as_ref().is_some_and(placement::is_divided),
        clusters: seats.collect(),
        blocking,
    }
}

fn seat(
    state: &State,
    id: &ObjectId,
    Record { spec, .. }: &Record,
    cluster: &placement::Cluster,
    objections: &BTreeMap<String, String>,
    rehearsal: &Rehearsal,
) -> Seat {
    let name = &cluster.name;
    let work = state.outputs.works(id).iter().find(|work| *work.cluster == **name);
    let stored = work.and_then(|work| rehearsal.stored.get(&work.key)?.parse::<Work>().ok()?.status);
    let is_target = state.outcomes.get(id).is_some_and(|outcome| outcome.targets.contains(name));
    let chosen = spec.clusters.iter().find(|target| target.name == *name);
    let eviction = spec.graceful_eviction_tasks.iter().find(|task| task.from_cluster == *name);
    let needed_by = state.dependencies.parents(id).find(|(_, parent)| parent.clusters().any(|it| it == name));
    let reason = match (chosen, eviction, needed_by, objections.get(name)) {
        (Some(_), _, _, None) => "chosen".to_owned(),
        (Some(_), _, _, Some(objection)) => format!("keeps what it runs, though {objection}"),
        (_, Some(task), ..) => format!("being evicted: {}", task.message.as_ref().unwrap_or(&task.reason)),
        (_, _, Some((parent, _)), _) => format!("needed by {parent}"),
        _ if is_target => "every Namespace goes to every cluster".to_owned(),
        (.., Some(objection)) => objection.clone(),
        _ if spec.placement.is_some() => "fits, but spread and division give it nothing".to_owned(),
        _ => "nothing sends it there".to_owned(),
    };
    let holds = is_target || work.is_some();
    let mut manifest = state.any_template(id).filter(|_| holds).map(|template| template.manifest.unpack());
    let overrides = manifest.as_mut().and_then(|manifest| state.overrides.apply(manifest, cluster).ok());
    let withdrawal = stored.iter().flat_map(|it| &it.conditions).find(|condition| condition.type_ == "Withdrawn");
    let report = stored.as_ref().and_then(|status| status.manifest_statuses.first());
    Seat {
        name: name.clone(),
        ready: cluster.ready,
        holds,
        reason: withdrawal.map_or(reason.clone(), |it| format!("{reason}; withdrawn, and {}", it.message)),
        replicas: spec.replicas.and(chosen.map(|target| target.replicas).or(eviction.and_then(|task| task.replicas))),
        overrides: overrides.iter().flatten().map(|key| title(key, "Override")).collect(),
        applied: work.is_some_and(|work| work.answer.applied && !rehearsal.written.contains_key(&work.key)),
        health: work.map(|work| work.answer.health).unwrap_or_default(),
        leaving: holds && !is_target,
        status: report.and_then(|it| it.status.clone()).unwrap_or_default(),
        drift: report.map(|it| it.drift.clone()).unwrap_or_default(),
    }
}

fn blocking(state: &State, id: &ObjectId, record: &Record, claimed: bool) -> Vec<String> {
    let Some(template) = state.any_template(id) else { return Vec::new() };
    let (outcome, spec, works) = (state.outcomes.get(id), &record.spec, state.outputs.works(id));
    let is_sent = outcome.is_some_and(|it| !it.targets.is_empty());
    let is_unclaimed = !claimed && state.dependencies.parents(id).next().is_none();
    let is_lazy = state.claim_for(id, template).is_some_and(|claim| {
        claim.policy.spec.activation_preference.is_some()
            && spec.placement.as_ref() != Some(&claim.policy.spec.placement)
    });
    let is_skipped = !state.policies.may_propagate(&template.subject(id))
        || template.manifest.unpack()["apiVersion"]
            .as_str()
            .is_some_and(|it| state.policies.skips_api(it, &id.kind.kind));
    let is_system = id.key.namespace.starts_with("kube-");
    let general = [
        (template.terminating, "it is being deleted"),
        (is_skipped, "it never leaves the hub: its kind or namespace is skipped, or it has the claimed-by label"),
        (is_unclaimed && !is_skipped && !is_sent, "no policy selects it"),
        (is_unclaimed && !is_skipped && is_system, "in a kube-* namespace, only a selector with its name counts"),
        (is_unclaimed && !spec.clusters.is_empty(), "no policy selects it any more, so its copies get no edits"),
        (
            state.failover.is_hub_suspect() && state.failover.watched.contains(id),
            "no eviction begins while more than half of the clusters are not Ready",
        ),
        (is_lazy, "the policy is Lazy, and takes effect at the template's next edit"),
        (spec.scheduler_name.as_deref().is_some_and(|it| it != DEFAULT_SCHEDULER), "another scheduler is to place it"),
        (spec.suspension.as_ref().is_some_and(|it| it.scheduling), "the binding's scheduling is suspended"),
    ];
    let mut blocking: Vec<_> = general.iter().filter(|(holds, _)| *holds).map(|(_, why)| (*why).to_owned()).collect();
    blocking.extend(outcome.iter().flat_map(|outcome| outcome.problems()));
    for work in works.iter().filter(|work| work.terms.withdrawal.is_none()) {
        let is_down = state.fleet.view(&work.cluster).is_some_and(|cluster| !cluster.ready);
        let problem = match &work.answer.problem {
            _ if work.terms.suspended => "dispatching is suspended",
            _ if is_down => "the cluster is not Ready",
            Some(problem) => problem,
            None if !work.answer.current => "its agent has not answered yet",
            None => continue,
        };
        blocking.push(format!("{}: {problem}", work.cluster));
    }
    blocking
}
