//! Deployments, StatefulSets, ReplicaSets and DaemonSets: summed counts that rollout tools can trust.

use jiff::Timestamp;
use serde_json::Value;

use super::condition::{self, Condition};
use super::scale::Scale;
use super::totals::{Counts, total};
use super::{Member, Status, every, generation, name_those, put};
use crate::fields::count;
use crate::kind::Kind;

/// Added to a report: the member's `spec.replicas`, which division, overrides and autoscalers make its own.
const DESIRED: &str = "desiredReplicas";
/// Added to a report: the replicas that a partition or the OnDelete strategy leaves at their old revision.
const HELD: &str = "heldReplicas";

const TIMED_OUT: &str = "ProgressDeadlineExceeded";

/// Where a kind's report has each count.
pub struct Rollout {
    counts: Counts,
    desired: &'static str,
    existing: &'static str,
    updated: &'static str,
    available: &'static str,
}

pub const DEPLOYMENT: Rollout = Rollout {
    counts: Counts {
        required: &[],
        optional: &["replicas", "updatedReplicas", "readyReplicas", "availableReplicas", "unavailableReplicas"],
    },
    desired: DESIRED,
    existing: "replicas",
    updated: "updatedReplicas",
    available: "availableReplicas",
};

pub const STATEFUL_SET: Rollout = Rollout {
    counts: Counts {
        required: &["replicas", "availableReplicas"],
        optional: &["readyReplicas", "currentReplicas", "updatedReplicas"],
    },
    ..DEPLOYMENT
};

pub const REPLICA_SET: Rollout = Rollout {
    counts: Counts {
        required: &["replicas"],
        optional: &["fullyLabeledReplicas", "readyReplicas", "availableReplicas"],
    },
    updated: "replicas",
    ..DEPLOYMENT
};

pub const DAEMON_SET: Rollout = Rollout {
    counts: Counts {
        required: &["currentNumberScheduled", "desiredNumberScheduled", "numberMisscheduled", "numberReady"],
        optional: &["updatedNumberScheduled", "numberAvailable", "numberUnavailable"],
    },
    desired: "desiredNumberScheduled",
    existing: "currentNumberScheduled",
    updated: "updatedNumberScheduled",
    available: "numberAvailable",
};

impl Rollout {
    pub fn reflect(&self, observed: &Value) -> Value {
        let mut report = self.counts.reflect(&observed["status"]);
        generation::reflect(observed, &mut report);
        if Kind::of(observed) == Kind::Deployment {
            // While it is true, Progressing changes its reason at every step.
            condition::reflect(&observed["status"], &mut report, |condition| {
                condition["type"] == "Available"
                    || condition["type"] == "ReplicaFailure"
                    || condition["reason"] == TIMED_OUT
            });
        }
        if let Some(report) = report.as_object_mut() {
            put(report, DESIRED, count(&observed["spec"]["replicas"]));
            let desired = report.get(self.desired).map_or(0, count);
            put(report, HELD, held(observed, desired));
        }
        report
    }

    pub fn healthy(&self, observed: &Value) -> bool {
        let report = self.reflect(observed);
        generation::is_observed(&report) && self.progress(|field| count(&report[field])).is_serving()
    }

    /// For the kinds that have no conditions of their own. Helm and Flux overlook an `observedGeneration` that has
    /// never been set, but they wait while an object is `Reconciling`.
    pub fn aggregate(&self, template: &Value, members: &[Member], now: Timestamp, status: &mut Status) {
        if self.sum(template, members, status) {
            return condition::clear(status, "Reconciling");
        }
        let waiting =
            name_those(members, |member| !(generation::is_current(member, template) && self.is_complete(member)));
        let (reason, message) = match waiting {
            Some(names) => ("AwaitingClusters", format!("Rolling out in {names}")),
            None => ("NoClusters", "Not placed in any cluster".into()),
        };
        Condition::new("Reconciling", "True", reason, message).write(status, "lastTransitionTime", now);
    }

    /// Returns whether `observedGeneration` has caught up.
    fn sum(&self, template: &Value, members: &[Member], status: &mut Status) -> bool {
        let scale = Scale::of(template, total(members, DESIRED));
        self.counts.sum(members, scale, status);
        // Tools compare the sums with the template's replicas, which one of several full copies can satisfy alone.
        let misleading =
            !every(members, |member| self.is_complete(member)) && self.looks_complete(template, members, scale);
        // They see a missed deadline only in a status that has caught up.
        let trustworthy = !misleading || members.iter().any(has_timed_out);
        let caught_up = trustworthy && every(members, |member| generation::is_current(member, template));
        generation::write(template, caught_up, status);
        caught_up
    }

    fn is_complete(&self, member: &Member) -> bool {
        self.progress(|field| count(&member.report[field])).is_complete()
    }

    /// Whether `kubectl rollout status`, or a health check like it, would be content with the sums.
    fn looks_complete(&self, template: &Value, members: &[Member], scale: Scale) -> bool {
        let sums = self.progress(|field| scale.total(members, field));
        let replicas = count(&template["spec"]["replicas"]);
        match Kind::of(template) {
            Kind::Deployment => Progress { desired: replicas, ..sums }.is_complete(),
            Kind::StatefulSet => {
                scale.total(members, "readyReplicas") >= replicas && sums.updated >= replicas - held(template, replicas)
            }
            Kind::ReplicaSet => sums.available >= replicas,
            // A DaemonSet's target is itself a sum.
            _ => false,
        }
    }

    fn progress(&self, read: impl Fn(&str) -> i64) -> Progress {
        Progress {
            desired: read(self.desired),
            held: read(HELD),
            existing: read(self.existing),
            updated: read(self.updated),
            available: read(self.available),
        }
    }
}

struct Progress {
    desired: i64,
    held: i64,
    existing: i64,
    updated: i64,
    available: i64,
}

impl Progress {
    fn is_serving(&self) -> bool {
        self.updated.saturating_add(self.held) >= self.desired && self.available >= self.updated.max(self.desired)
    }

    /// The old pods have gone, too.
    fn is_complete(&self) -> bool {
        self.is_serving() && self.existing <= self.updated.saturating_add(self.held)
    }
}

fn held(object: &Value, desired: i64) -> i64 {
    let strategy = &object["spec"]["updateStrategy"];
    if strategy["type"] == "OnDelete" { desired } else { count(&strategy["rollingUpdate"]["partition"]).min(desired) }
}

fn has_timed_out(member: &Member) -> bool {
    condition::find(member.report, "Progressing")["reason"] == TIMED_OUT
}

pub fn aggregate_deployment(template: &Value, members: &[Member], now: Timestamp, status: &mut Status) {
    DEPLOYMENT.sum(template, members, status);
    let current = |member: &Member| generation::is_current(member, template);
    let failure = name_those(members, |member| condition::is_true(member.report, "ReplicaFailure")).map(|names| {
        Condition::new(
            "ReplicaFailure",
            "True",
            "FailedCreate",
            format!("Pods cannot be created or deleted in {names}"),
        )
    });
    if failure.is_none() {
        condition::clear(status, "ReplicaFailure");
    }
    for condition in [available(members, current), progressing(members, current)].into_iter().chain(failure) {
        condition.write(status, "lastUpdateTime", now);
    }
}

fn available(members: &[Member], current: impl Fn(&Member) -> bool) -> Condition {
    let is_available = |member: &Member| match condition::find(member.report, "Available") {
        Value::Null => count(&member.report["availableReplicas"]) >= count(&member.report[DESIRED]),
        condition => condition["status"] == "True",
    };
    let (status, reason, message) = if members.is_empty() {
        ("False", "NoClusters", "Not placed in any cluster".into())
    } else if let Some(names) = name_those(members, |member| current(member) && !is_available(member)) {
        ("False", "MinimumReplicasUnavailable", format!("Too few replicas are available in {names}"))
    } else if let Some(names) = name_those(members, |member| !current(member)) {
        ("Unknown", "AwaitingClusters", format!("No report on this generation yet from {names}"))
    } else {
        ("True", "MinimumReplicasAvailable", "Available in every cluster".into())
    };
    Condition::new("Available", status, reason, message)
}

/// The reasons are those of Kubernetes' own controller, because tools look for them.
fn progressing(members: &[Member], current: impl Fn(&Member) -> bool) -> Condition {
    let (status, reason, message) = if members.is_empty() {
        ("Unknown", "NoClusters", "Not placed in any cluster".into())
    } else if let Some(names) = name_those(members, |member| current(member) && has_timed_out(member)) {
        ("False", TIMED_OUT, format!("The rollout has passed its deadline in {names}"))
    } else if let Some(names) = name_those(members, |member| !(current(member) && DEPLOYMENT.is_complete(member))) {
        ("True", "ReplicaSetUpdated", format!("Rolling out in {names}"))
    } else {
        ("True", "NewReplicaSetAvailable", "Rolled out in every cluster".into())
    };
    Condition::new("Progressing", status, reason, message)
}
