//! OpenKruise's workloads.

use serde_json::Value;

use super::summary::{self, Phases, Summary, is_observed};
use super::{PLAIN, Rule, Size, matches};
use crate::fields::count;
use crate::retain::{fill, keep_additions};
use crate::status::totals::aggregate_cron_job;

const KRUISE: Rule = Rule { group: "apps.kruise.io", pods: &["/spec/template/spec"], ..PLAIN };

pub const RULES: &[Rule] = &[
    Rule {
        kinds: &["CloneSet", "StatefulSet", "UnitedDeployment"],
        size: Size::Replicas("replicas"),
        // A UnitedDeployment holds the template of another workload.
        pods: &["/spec/template/spec", "/spec/template/*/spec/template/spec"],
        retain: |desired, observed| {
            fill(desired, observed, &["spec", "scaleStrategy", "podsToDelete"]);
            fill(desired, observed, &["spec", "reserveOrdinals"]);
        },
        healthy: |observed| {
            let status = &observed["status"];
            let serving = status.get("availableReplicas").unwrap_or(&status["readyReplicas"]);
            let wanted = observed["spec"]["replicas"].as_i64().unwrap_or_else(|| count(&status["replicas"]));
            has_rolled_out(observed, wanted, &status["updatedReplicas"], serving)
        },
        summary: Summary {
            sums: &[
                "/replicas",
                "/readyReplicas",
                "/availableReplicas",
                "/currentReplicas",
                "/updatedReplicas",
                "/updatedReadyReplicas",
                "/updatedAvailableReplicas",
                "/expectedUpdatedReplicas",
                "/subsetReplicas/*",
            ],
            ..summary::PLAIN
        },
        ..KRUISE
    },
    Rule {
        kinds: &["DaemonSet"],
        healthy: |observed| {
            let status = &observed["status"];
            let wanted = count(&status["desiredNumberScheduled"]);
            has_rolled_out(observed, wanted, &status["updatedNumberScheduled"], &status["numberAvailable"])
        },
        summary: Summary {
            sums: &[
                "/currentNumberScheduled",
                "/desiredNumberScheduled",
                "/updatedNumberScheduled",
                "/numberMisscheduled",
                "/numberReady",
                "/numberAvailable",
                "/numberUnavailable",
            ],
            ..summary::PLAIN
        },
        ..KRUISE
    },
    Rule {
        kinds: &["SidecarSet"],
        pods: &[],
        // Whether the pods are ready is their own workloads' matter.
        healthy: |observed| {
            let status = &observed["status"];
            has_rolled_out(observed, count(&status["matchedPods"]), &status["updatedPods"], &status["matchedPods"])
        },
        summary: Summary {
            sums: &["/matchedPods", "/updatedPods", "/readyPods", "/updatedReadyPods"],
            ..summary::PLAIN
        },
        ..KRUISE
    },
    Rule {
        kinds: &["BroadcastJob"],
        size: Size::Replicas("parallelism"),
        // The controller labels the pod template, and pauses the job if its failure policy says so.
        retain: |desired, observed| {
            keep_additions(desired, observed, &["spec", "template"]);
            fill(desired, observed, &["spec", "paused"]);
        },
        healthy: |observed| {
            let any = |fields: &[&str]| fields.iter().any(|field| count(&observed["status"][field]) > 0);
            any(&["active", "succeeded"]) && !any(&["failed"])
        },
        summary: Summary {
            sums: &["/active", "/succeeded", "/failed", "/desired"],
            phases: Some(Phases {
                at: "/phase",
                troubled: &["failed", "paused"],
                done: "completed",
                waiting: "running",
            }),
            ends: &["completed", "failed"],
            span: Some(("startTime", "completionTime")),
            ..summary::PLAIN
        },
        ..KRUISE
    },
    Rule {
        kinds: &["AdvancedCronJob"],
        pods: &["/spec/template/*/spec/template/spec"],
        summary: Summary { also: aggregate_cron_job, ..summary::PLAIN },
        ..KRUISE
    },
];

fn has_rolled_out(observed: &Value, wanted: i64, updated: &Value, serving: &Value) -> bool {
    is_observed(observed) && count(updated).saturating_add(held(observed, wanted)) >= wanted && count(serving) >= wanted
}

/// The pods that the update strategy leaves at their old revision.
fn held(object: &Value, wanted: i64) -> i64 {
    let strategy = &object["spec"]["updateStrategy"];
    let is_unbounded = |it: &Value| it["paused"] == true || it["selector"].is_object();
    if matches!(strategy["type"].as_str(), Some("OnDelete" | "NotUpdate"))
        || [strategy, &strategy["rollingUpdate"]].into_iter().any(is_unbounded)
    {
        return wanted;
    }
    let pods = |partition: &Value| match partition.as_str().and_then(|text| text.strip_suffix('%')) {
        Some(percent) => wanted.saturating_mul(percent.parse().unwrap_or(0)).saturating_add(99) / 100,
        None => count(partition),
    };
    let partitions = ["/partition", "/rollingUpdate/partition", "/manualUpdate/partitions/*"];
    partitions.iter().flat_map(|it| matches(strategy, it)).map(|(_, it)| pods(it)).fold(0, i64::saturating_add)
}
