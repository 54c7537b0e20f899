//! KubeRay. Its operator does not write a status only to raise `observedGeneration`, so that field is left out.

use pennant_crds::work::Component;
use serde_json::Value;

use super::summary::{self, Phases, Summary};
use super::{PLAIN, Rule, Size, component, integer, is_one_of, matches};
use crate::Error;
use crate::fields::text;
use crate::path::{FieldPath, Step};
use crate::status::condition::is_true;

const SUMMARY: Summary = Summary {
    omitted: &["/observedGeneration", "/lastUpdateTime", "/rayClusterStatus/lastUpdateTime"],
    ..summary::PLAIN
};

const RAY: Rule = Rule {
    group: "ray.io",
    size: Size::Components(groups),
    // A RayJob and a RayService each hold a RayCluster's spec.
    pods: &[
        "/spec/headGroupSpec/template/spec",
        "/spec/workerGroupSpecs/*/template/spec",
        "/spec/*/headGroupSpec/template/spec",
        "/spec/*/workerGroupSpecs/*/template/spec",
        "/spec/submitterPodTemplate/spec",
    ],
    ..PLAIN
};

pub const RULES: &[Rule] = &[
    Rule {
        kinds: &["RayCluster"],
        retain: autoscaled_workers,
        healthy: |observed| {
            let holds = |type_| is_true(&observed["status"], type_);
            // Older releases have a state and no conditions.
            let up = match observed["status"]["conditions"] {
                Value::Null => observed["status"]["state"] == "ready",
                _ => holds("HeadPodReady") && holds("RayClusterProvisioned"),
            };
            (up && !holds("ReplicaFailure")) || holds("RayClusterSuspended")
        },
        summary: Summary {
            sums: &[
                "/readyWorkerReplicas",
                "/availableWorkerReplicas",
                "/desiredWorkerReplicas",
                "/minWorkerReplicas",
                "/maxWorkerReplicas",
            ],
            phases: Some(Phases { at: "/state", troubled: &["failed"], done: "ready", waiting: "" }),
            ..SUMMARY
        },
        ..RAY
    },
    Rule {
        kinds: &["RayJob"],
        healthy: |observed| {
            let status = &observed["status"];
            is_one_of(&status["jobDeploymentStatus"], &["Running", "Complete", "Suspended"])
                && !is_one_of(&status["jobStatus"], &["FAILED", "STOPPED"])
        },
        summary: Summary {
            sums: &["/succeeded", "/failed"],
            phases: Some(Phases {
                at: "/jobDeploymentStatus",
                troubled: &["Failed", "ValidationFailed"],
                done: "Complete",
                waiting: "Running",
            }),
            ends: &["Complete", "Failed"],
            span: Some(("startTime", "endTime")),
            also: |_, status| {
                let running = status.get("jobDeploymentStatus").is_some_and(|it| it == "Running");
                if let Some(job) = status.get_mut("jobStatus").filter(|job| running && *job == "SUCCEEDED") {
                    *job = "RUNNING".into();
                }
            },
            ..SUMMARY
        },
        ..RAY
    },
    Rule {
        kinds: &["RayService"],
        healthy: |observed| is_true(&observed["status"], "Ready") || observed["status"]["serviceStatus"] == "Running",
        summary: Summary {
            sums: &["/numServeEndpoints"],
            phases: Some(Phases { at: "/serviceStatus", troubled: &[], done: "Running", waiting: "" }),
            ..SUMMARY
        },
        ..RAY
    },
];

fn groups(object: &Value) -> Result<Vec<Component>, Error> {
    let spec = match object["kind"].as_str() {
        Some("RayJob") => "/spec/rayClusterSpec",
        Some("RayService") => "/spec/rayClusterConfig",
        _ => "/spec",
    };
    let heads = matches(object, &format!("{spec}/headGroupSpec")).into_iter();
    let heads = heads.map(|(pointer, _)| component(object, &pointer, "ray-head".into(), 1));
    let workers = (1..).zip(matches(object, &format!("{spec}/workerGroupSpecs/*"))).map(|(at, (pointer, group))| {
        let number = |field: &str| integer(object, &format!("{pointer}/{field}"));
        let replicas = number("replicas")?.max(number("minReplicas")?).filter(|_| group["suspend"] != true);
        let pods = replicas.unwrap_or(0).saturating_mul(number("numOfHosts")?.unwrap_or(1));
        let name = text(&group["groupName"]).map_or_else(|| format!("worker-{at}"), str::to_owned);
        component(object, &pointer, name, pods)
    });
    heads.chain(workers).collect()
}

/// Ray's autoscaler works by editing its RayCluster.
fn autoscaled_workers(desired: &mut Value, observed: &Value) {
    if desired["spec"]["enableInTreeAutoscaling"] == true {
        let field = |name: &str| Step::Field(name.into());
        for owned in ["replicas", "scaleStrategy"] {
            let path = FieldPath(vec![field("spec"), field("workerGroupSpecs"), Step::EachItem, field(owned)]);
            path.retain(desired, observed);
        }
    }
}
