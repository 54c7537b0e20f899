//! Status in three steps: an agent reflects and judges its member's object, and the scheduler adds up the reports.

pub mod condition;
pub mod generation;
mod job;
mod load_balancer;
mod phase;
mod rollout;
mod scale;
pub mod totals;

use jiff::Timestamp;
use pennant_crds::work::{AggregatedStatusItem, Health};
use serde_json::{Map, Value};

use crate::fields::{count, is_unset, pick};
use crate::kind::Kind;

pub fn reflect(observed: &Value) -> Option<Value> {
    let status = &observed["status"];
    let report = match Kind::of(observed) {
        Kind::Deployment => rollout::DEPLOYMENT.reflect(observed),
        Kind::StatefulSet => rollout::STATEFUL_SET.reflect(observed),
        Kind::ReplicaSet => rollout::REPLICA_SET.reflect(observed),
        Kind::DaemonSet => rollout::DAEMON_SET.reflect(observed),
        Kind::Job => job::reflect(status),
        Kind::CronJob => totals::reflect_cron_job(status),
        Kind::HorizontalPodAutoscaler => totals::AUTOSCALER.reflect(status),
        Kind::PodDisruptionBudget => totals::reflect_budget(observed),
        Kind::Service | Kind::Ingress => load_balancer::reflect(status),
        Kind::Pod => phase::reflect_pod(status),
        Kind::PersistentVolume | Kind::PersistentVolumeClaim => pick(status, &["phase"]),
        _ => status.clone(),
    };
    (!is_unset(&report)).then_some(report)
}

pub fn healthy(observed: &Value) -> bool {
    let status = &observed["status"];
    match Kind::of(observed) {
        Kind::Deployment => rollout::DEPLOYMENT.healthy(observed),
        Kind::StatefulSet => rollout::STATEFUL_SET.healthy(observed),
        Kind::ReplicaSet => rollout::REPLICA_SET.healthy(observed),
        Kind::DaemonSet => rollout::DAEMON_SET.healthy(observed),
        Kind::Pod => status["phase"] == "Succeeded" || phase::pod_is_ready(status),
        Kind::Service if observed["spec"]["type"] != "LoadBalancer" => true,
        Kind::Service | Kind::Ingress => load_balancer::has_address(status),
        Kind::PodDisruptionBudget => count(&status["currentHealthy"]) >= count(&status["desiredHealthy"]),
        Kind::PersistentVolumeClaim => status["phase"] == "Bound",
        _ => true,
    }
}

/// Edits the template's current status, so that what the hub's API server put there stays.
pub fn aggregate(template: &Value, items: &[AggregatedStatusItem], now: Timestamp) -> Option<Value> {
    let members = &Member::sorted(items);
    let mut result = template["status"].as_object().cloned().unwrap_or_default();
    let status = &mut result;

    match Kind::of(template) {
        Kind::Deployment => rollout::aggregate_deployment(template, members, now, status),
        Kind::StatefulSet => rollout::STATEFUL_SET.aggregate(template, members, now, status),
        Kind::ReplicaSet => rollout::REPLICA_SET.aggregate(template, members, now, status),
        Kind::DaemonSet => rollout::DAEMON_SET.aggregate(template, members, now, status),
        Kind::Job if !finished(template) => job::aggregate(members, now, status),
        Kind::CronJob => totals::aggregate_cron_job(members, status),
        Kind::HorizontalPodAutoscaler => totals::AUTOSCALER.sum(members, scale::Scale::SUMS, status),
        Kind::PodDisruptionBudget => totals::aggregate_budget(template, members, status),
        Kind::Service if template["spec"]["type"] == "LoadBalancer" => load_balancer::aggregate(members, status),
        Kind::Ingress => load_balancer::aggregate(members, status),
        Kind::Pod => phase::aggregate_pod(template, members, now, status),
        Kind::PersistentVolume => phase::aggregate(phase::VOLUME, members, status),
        Kind::PersistentVolumeClaim => phase::aggregate(phase::CLAIM, members, status),
        _ => return None,
    }
    Some(result.into())
}

pub fn finished(object: &Value) -> bool {
    Kind::of(object) == Kind::Job && job::finished(&object["status"])
}

/// A template's status while it is being put together.
pub type Status = Map<String, Value>;

/// One target cluster.
pub struct Member<'a> {
    pub name: &'a str,
    pub applied: bool,
    pub health: Health,
    /// What [`reflect`] gave there; null until the cluster has reported.
    pub report: &'a Value,
}

impl<'a> Member<'a> {
    pub fn sorted(items: &'a [AggregatedStatusItem]) -> Vec<Self> {
        let member = |item: &'a AggregatedStatusItem| {
            let report = item.status.as_ref().unwrap_or(&Value::Null);
            Self { name: &item.cluster_name, applied: item.applied, health: item.health, report }
        };
        let mut members: Vec<_> = items.iter().map(member).collect();
        members.sort_by_key(|member| member.name);
        members
    }
}

/// Like `all`, except that having no members is never success.
pub fn every(members: &[Member], test: impl Fn(&Member) -> bool) -> bool {
    !members.is_empty() && members.iter().all(test)
}

/// Names the members that pass `test`, if any do, in a phrase that stays short in a large fleet.
pub fn name_those(members: &[Member], test: impl Fn(&Member) -> bool) -> Option<String> {
    const SHOWN: usize = 5;
    let names: Vec<&str> = members.iter().filter(|member| test(member)).map(|member| member.name).collect();
    match names.len() {
        0 => None,
        1..=SHOWN => Some(names.join(", ")),
        all => Some(format!("{} and {} more", names[..SHOWN].join(", "), all - SHOWN)),
    }
}

/// Sets a field, or omits it as the API server would if it is empty or zero.
pub fn put(status: &mut Status, field: &str, value: impl Into<Value>) {
    let value = value.into();
    if is_unset(&value) || value == 0 {
        status.remove(field);
    } else {
        status.insert(field.into(), value);
    }
}
