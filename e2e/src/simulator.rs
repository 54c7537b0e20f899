//! Stands in for the kubelets of one cluster: it keeps Nodes Ready, and runs and ends their Pods on paper.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    path::Path,
    time::Duration,
};

use anyhow::Result;
use futures::TryStreamExt;
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Pod;
use kube::{
    Api, ResourceExt,
    api::{DeleteParams, Patch, PatchParams, Preconditions},
    runtime::{WatchStreamExt, watcher},
};
use serde_json::{Value, json};

use crate::server::Server;

const NODES: u8 = 2;
const HEARTBEAT: Duration = Duration::from_secs(10);

/// Runs until it is killed.
pub async fn simulate(kubeconfig: &Path) -> Result<()> {
    let server = Server::connect(kubeconfig).await?;
    let nodes: Vec<_> = (1..=NODES).map(|number| format!("{}-node{number}", server.name())).collect();
    let started = Timestamp::now();
    tokio::join!(
        repeat(HEARTBEAT, || futures::future::try_join_all(nodes.iter().map(|node| heartbeat(&server, node, started)))),
        // After any error the Pods are listed anew, which retries whatever was left undone.
        repeat(Duration::from_secs(1), || run_pods(&server, &nodes)),
    );
    Ok(())
}

async fn repeat<T, F: Future<Output = Result<T>>>(pause: Duration, job: impl Fn() -> F) {
    loop {
        if let Err(error) = job().await {
            eprintln!("{error:#}");
        }
        tokio::time::sleep(pause).await;
    }
}

async fn heartbeat(server: &Server, name: &str, started: Timestamp) -> Result<()> {
    let size = json!({"cpu": "8", "memory": "32Gi", "ephemeral-storage": "100Gi", "pods": "110"});
    let since = format!("{started:.0}");
    let node = json!({
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": {"kubernetes.io/hostname": name, "kubernetes.io/os": "linux"}},
        "status": {
            "capacity": size,
            "allocatable": size,
            "nodeInfo": {"kubeletVersion": "simulated", "operatingSystem": "linux"},
            "conditions": [{"type": "Ready", "status": "True", "reason": "Simulated", "lastTransitionTime": since}],
        },
    });
    let path = format!("/api/v1/nodes/{name}");
    server.apply(&path, &node).await?;
    server.apply(&format!("{path}/status"), &node).await?;
    let renewed = format!("{:.6}", Timestamp::now());
    let spec = json!({"holderIdentity": name, "leaseDurationSeconds": 40, "renewTime": renewed});
    let lease =
        json!({"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": {"name": name}, "spec": spec});
    server.apply(&format!("/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/{name}"), &lease).await?;
    Ok(())
}

async fn run_pods(server: &Server, nodes: &[String]) -> Result<()> {
    let mut pods = Box::pin(watcher(Api::<Pod>::all(server.client()), Default::default()).applied_objects());
    while let Some(pod) = pods.try_next().await? {
        if !pod.spec.as_ref().and_then(|spec| spec.node_name.as_ref()).is_some_and(|node| nodes.contains(node)) {
            continue;
        }
        let (api, name) =
            (Api::<Pod>::namespaced(server.client(), &pod.namespace().unwrap_or_default()), pod.name_any());
        let outcome = match next_step(&pod) {
            None => continue,
            Some(Step::Remove) => {
                let this_pod = Preconditions { uid: pod.uid(), resource_version: None };
                api.delete(&name, &DeleteParams::default().grace_period(0).preconditions(this_pod)).await.map(drop)
            }
            Some(Step::Enter(phase)) => {
                let patch = Patch::Strategic(json!({"status": status(&pod, phase, Timestamp::now())}));
                api.patch_status(&name, &PatchParams::default(), &patch).await.map(drop)
            }
        };
        match outcome {
            Err(kube::Error::Api(status)) if status.is_not_found() => {}
            outcome => outcome?,
        }
    }
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Phase {
    Running,
    Succeeded,
}

#[derive(Debug, PartialEq)]
enum Step {
    Enter(Phase),
    Remove,
}

/// Every container starts at once. Those that would not be restarted, a Job's for one, then succeed.
fn next_step(pod: &Pod) -> Option<Step> {
    if pod.metadata.deletion_timestamp.is_some() {
        return (pod.metadata.deletion_grace_period_seconds != Some(0)).then_some(Step::Remove);
    }
    let status = pod.status.as_ref()?;
    let ready = status.conditions.iter().flatten().any(|it| it.type_ == "Ready" && it.status == "True");
    let runs_once = pod.spec.as_ref()?.restart_policy.as_deref() != Some("Always");
    match status.phase.as_deref() {
        Some("Succeeded" | "Failed") => None,
        Some("Running") if runs_once => Some(Step::Enter(Phase::Succeeded)),
        Some("Running") if ready => None,
        _ => Some(Step::Enter(Phase::Running)),
    }
}

fn status(pod: &Pod, phase: Phase, now: Timestamp) -> Value {
    let (now, running) = (format!("{now:.0}"), phase == Phase::Running);
    let completed = json!({"terminated": {"exitCode": 0, "reason": "Completed", "finishedAt": now}});
    let state = if running { json!({"running": {"startedAt": now}}) } else { completed.clone() };
    let statuses = |containers: &[k8s_openapi::api::core::v1::Container], state: &Value| -> Vec<Value> {
        let status = |name, image| json!({"name": name, "image": image, "imageID": "", "ready": running, "restartCount": 0, "state": state});
        containers.iter().map(|container| status(&container.name, &container.image)).collect()
    };
    let conditions = [("Initialized", true), ("ContainersReady", running), ("Ready", running)].map(|(kind, holds)| {
        json!({"type": kind, "status": if holds { "True" } else { "False" }, "lastTransitionTime": now})
    });
    let mut hasher = DefaultHasher::new();
    pod.uid().hash(&mut hasher);
    let [second, third, fourth, ..] = hasher.finish().to_le_bytes();
    let spec = pod.spec.clone().unwrap_or_default();
    json!({
        "phase": format!("{phase:?}"),
        "podIP": format!("10.{}.{third}.{fourth}", second | 128),
        "startTime": now,
        "conditions": conditions,
        "initContainerStatuses": statuses(&spec.init_containers.unwrap_or_default(), &completed),
        "containerStatuses": statuses(&spec.containers, &state),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pod_runs_and_ends() {
        let deleted = |grace| json!({"deletionTimestamp": "2027-01-01T00:00:00Z", "deletionGracePeriodSeconds": grace});
        for (case, metadata, restart, phase, ready, want) in [
            ("bound", json!({}), "Always", "Pending", "False", Some(Step::Enter(Phase::Running))),
            ("running", json!({}), "Always", "Running", "True", None),
            (
                "its node was lost for a while",
                json!({}),
                "Always",
                "Running",
                "False",
                Some(Step::Enter(Phase::Running)),
            ),
            ("a job runs", json!({}), "Never", "Running", "True", Some(Step::Enter(Phase::Succeeded))),
            ("a job is done", json!({}), "Never", "Succeeded", "False", None),
            ("deleted", deleted(30), "Always", "Running", "True", Some(Step::Remove)),
            ("held by a finalizer", deleted(0), "Always", "Running", "True", None),
        ] {
            let spec = json!({"containers": [], "restartPolicy": restart});
            let status = json!({"phase": phase, "conditions": [{"type": "Ready", "status": ready}]});
            let pod = serde_json::from_value(json!({"metadata": metadata, "spec": spec, "status": status})).unwrap();
            assert_eq!(next_step(&pod), want, "{case}");
        }
    }
}
