//! Kubeflow's training jobs and notebooks, and Volcano's jobs.

use pennant_crds::work::Component;
use serde_json::Value;

use super::summary::{self, Phases, Summary};
use super::{PLAIN, Rule, Size, component, integer, matches};
use crate::Error;
use crate::fields::{items, text};
use crate::retain::{fill, keep_additions};
use crate::status::condition::is_true;

pub const RULES: &[Rule] = &[
    Rule {
        group: "kubeflow.org",
        kinds: &["MPIJob", "PyTorchJob", "TFJob"],
        size: Size::Components(roles),
        pods: &[
            "/spec/mpiReplicaSpecs/*/template/spec",
            "/spec/pytorchReplicaSpecs/*/template/spec",
            "/spec/tfReplicaSpecs/*/template/spec",
        ],
        healthy: |observed| {
            !items(&observed["status"]["conditions"]).is_empty() && !is_true(&observed["status"], "Failed")
        },
        summary: Summary {
            omitted: &["/lastReconcileTime"],
            sums: &["/replicaStatuses/*/active", "/replicaStatuses/*/succeeded", "/replicaStatuses/*/failed"],
            ends: &["Succeeded", "Failed"],
            span: Some(("startTime", "completionTime")),
            ..summary::PLAIN
        },
        ..PLAIN
    },
    Rule {
        group: "kubeflow.org",
        kinds: &["Notebook"],
        size: Size::One,
        pods: &["/spec/template/spec"],
        healthy: notebook_is_healthy,
        summary: Summary { sums: &["/readyReplicas"], ..summary::PLAIN },
        ..PLAIN
    },
    Rule {
        group: "batch.volcano.sh",
        kinds: &["Job"],
        size: Size::Components(tasks),
        pods: &["/spec/tasks/*/template/spec"],
        references: &[("PersistentVolumeClaim", "/spec/volumes/*/volumeClaimName")],
        // The controller writes the names of the claims that it makes into the spec, and most of a spec cannot change.
        retain: |desired, observed| {
            ["volumes", "tasks"].iter().for_each(|field| keep_additions(desired, observed, &["spec", field]));
            ["queue", "schedulerName", "maxRetry"].iter().for_each(|field| fill(desired, observed, &["spec", field]));
        },
        healthy: |observed| {
            let phase = &observed["status"]["state"]["phase"];
            text(phase).is_some_and(|phase| phase != "Failed")
        },
        summary: Summary {
            sums: &[
                "/minAvailable",
                "/pending",
                "/running",
                "/succeeded",
                "/failed",
                "/terminating",
                "/unknown",
                "/retryCount",
                "/taskStatusCount/*/phase/*",
            ],
            phases: Some(Phases {
                at: "/state/phase",
                troubled: &["Failed", "Terminated", "Terminating", "Aborted", "Aborting", "Restarting", "Pending"],
                done: "Completed",
                waiting: "Running",
            }),
            ends: &["Completed", "Failed", "Terminated"],
            ..summary::PLAIN
        },
        ..PLAIN
    },
];

fn roles(job: &Value) -> Result<Vec<Component>, Error> {
    let maps = ["mpi", "pytorch", "tf"].map(|framework| matches(job, &format!("/spec/{framework}ReplicaSpecs/*")));
    let role = |(pointer, _): (String, _)| {
        let name = pointer.rsplit('/').next().unwrap_or_default().to_lowercase();
        let unset = i32::from(job["kind"] != "MPIJob" || name != "worker");
        component(job, &pointer, name, integer(job, &format!("{pointer}/replicas"))?.unwrap_or(unset))
    };
    maps.into_iter().flatten().map(role).collect()
}

/// A task counts with the pods that it needs to start.
fn tasks(job: &Value) -> Result<Vec<Component>, Error> {
    let task = |(at, (pointer, task)): (usize, (String, &Value))| {
        let name = text(&task["name"]).map_or_else(|| format!("task-{at}"), str::to_owned);
        let field = if task["minAvailable"].is_null() { "replicas" } else { "minAvailable" };
        component(job, &pointer, name, integer(job, &format!("{pointer}/{field}"))?.unwrap_or(0))
    };
    matches(job, "/spec/tasks/*").into_iter().enumerate().map(task).collect()
}

fn notebook_is_healthy(observed: &Value) -> bool {
    let state = &observed["status"]["containerState"];
    let stopped = observed["metadata"]["annotations"]["kubeflow-resource-stopped"].is_string();
    let exited =
        state["terminated"]["exitCode"] == 0 && text(&state["terminated"]["reason"]).is_none_or(|it| it == "Completed");
    stopped || exited || state["running"].is_object() || state["waiting"]["reason"] == "ContainerCreating"
}
