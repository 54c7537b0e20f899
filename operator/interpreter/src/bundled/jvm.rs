//! Flink and Spark, which size their pods in terms of their own.

use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use pennant_crds::capacity::{ResourceList, amounts, quantities};
use pennant_crds::work::Component;
use serde_json::Value;

use super::summary::{self, Phases, Summary};
use super::{PLAIN, Rule, Size, integer, is_one_of};
use crate::Error;
use crate::fields::text;
use crate::workload::requirements;

const MEBIBYTE: f64 = 1024.0 * 1024.0;

pub const RULES: &[Rule] = &[
    Rule {
        group: "flink.apache.org",
        kinds: &["FlinkDeployment"],
        size: Size::Components(flink_managers),
        pods: &["/spec/podTemplate/spec", "/spec/*/podTemplate/spec"],
        references: &[("ServiceAccount", "/spec/serviceAccount")],
        healthy: flink_is_healthy,
        summary: Summary {
            omitted: &[
                "/reconciliationStatus/lastReconciledSpec",
                "/reconciliationStatus/lastStableSpec",
                "/jobStatus/updateTime",
            ],
            sums: &["/taskManager/replicas"],
            phases: Some(Phases {
                at: "/lifecycleState",
                troubled: &["FAILED", "ROLLED_BACK", "ROLLING_BACK"],
                done: "STABLE",
                waiting: "DEPLOYED",
            }),
            ..summary::PLAIN
        },
        ..PLAIN
    },
    Rule {
        group: "sparkoperator.k8s.io",
        kinds: &["SparkApplication"],
        size: Size::Components(spark_roles),
        pods: &["/spec", "/spec/driver", "/spec/executor", "/spec/*/template/spec"],
        containers: &["/spec/driver", "/spec/executor", "/spec/*/sidecars/*"],
        references: &[
            ("ConfigMap", "/spec/sparkConfigMap"),
            ("ConfigMap", "/spec/hadoopConfigMap"),
            ("ConfigMap", "/spec/*/configMaps/*"),
            ("Secret", "/spec/imagePullSecrets/*"),
            ("Secret", "/spec/*/secrets/*"),
            ("Secret", "/spec/*/envSecretKeyRefs/*"),
            ("ServiceAccount", "/spec/driver/serviceAccount"),
            ("ServiceAccount", "/spec/executor/serviceAccount"),
        ],
        healthy: |observed| {
            let state = &observed["status"]["applicationState"]["state"];
            state.is_string() && !is_one_of(state, &["FAILED", "SUBMISSION_FAILED"])
        },
        summary: Summary {
            omitted: &["/executorState"],
            sums: &["/executionAttempts", "/submissionAttempts"],
            phases: Some(Phases {
                at: "/applicationState/state",
                troubled: &["FAILED", "SUBMISSION_FAILED", "FAILING", "UNKNOWN"],
                done: "COMPLETED",
                waiting: "RUNNING",
            }),
            // One that has failed runs again when it is edited.
            ends: &["COMPLETED"],
            ..summary::PLAIN
        },
        ..PLAIN
    },
];

/// Ill health moves a job to another cluster, which helps only if it cannot start where it is, for no fault of its own.
fn flink_is_healthy(observed: &Value) -> bool {
    let status = &observed["status"];
    let error = status["error"].as_str().unwrap_or_default();
    match text(&status["jobStatus"]["state"]) {
        None => status["jobManagerDeploymentStatus"] == "READY" && status["lifecycleState"] == "STABLE",
        Some("CREATED" | "INITIALIZING" | "RECONCILING") => {
            ["ErrImagePull", "ImagePullBackOff", "CrashLoopBackOff"].iter().any(|fault| error.contains(fault))
        }
        Some(_) => true,
    }
}

fn flink_managers(object: &Value) -> Result<Vec<Component>, Error> {
    let spec = &object["spec"];
    let configured = |key: &str| {
        let nested = key.split('.').fold(&spec["flinkConfiguration"], |parent, step| &parent[step]);
        decimal(&spec["flinkConfiguration"][key]).or_else(|| decimal(nested)).filter(|number| *number >= 1.0)
    };
    let parallelism = decimal(&spec["job"]["parallelism"]).filter(|number| *number >= 1.0);
    let parallelism = parallelism.or_else(|| configured("parallelism.default")).unwrap_or(1.0);
    let needed = (parallelism / configured("taskmanager.numberOfTaskSlots").unwrap_or(1.0)).ceil() as i32;

    let manager = |(field, unset): (&str, i32)| {
        let (at, own) = (format!("/spec/{field}"), &spec[field]);
        let mut requests = ResourceList::new();
        let memory = bytes(object, &format!("{at}/resource/memory"), 1.0)?;
        ask(&mut requests, [("cpu", &own["resource"]["cpu"]), ("memory", &memory.into())]);
        // Newer releases take Kubernetes' own form.
        for list in ["limits", "requests"] {
            let listed = own["resources"][list].as_object().into_iter().flatten();
            ask(&mut requests, listed.map(|(name, amount)| (name.as_str(), amount)));
        }
        let replicas = integer(object, &format!("{at}/replicas"))?.unwrap_or(unset);
        sized(
            object,
            &field.to_lowercase(),
            replicas,
            &[&format!("{at}/podTemplate/spec"), "/spec/podTemplate/spec"],
            requests,
        )
    };
    [("jobManager", 1), ("taskManager", needed)].into_iter().map(manager).collect()
}

fn spark_roles(object: &Value) -> Result<Vec<Component>, Error> {
    let spec = &object["spec"];
    let mut executors = integer(object, "/spec/executor/instances")?;
    if spec["dynamicAllocation"]["enabled"] == true {
        for field in ["initialExecutors", "minExecutors"] {
            executors = executors.max(integer(object, &format!("/spec/dynamicAllocation/{field}"))?);
        }
    }
    let on_jvm = spec["type"].as_str().is_none_or(|it| ["java", "scala"].contains(&it.to_lowercase().as_str()));
    let factor = decimal(&spec["memoryOverheadFactor"]).unwrap_or(if on_jvm { 0.1 } else { 0.4 });

    let role = |(name, replicas): (&str, i32)| {
        let (at, own) = (format!("/spec/{name}"), &spec[name]);
        let heap = bytes(object, &format!("{at}/memory"), MEBIBYTE)?.unwrap_or(1024.0 * MEBIBYTE);
        let usual = (heap * factor / MEBIBYTE).floor().max(384.0) * MEBIBYTE;
        let memory = heap + bytes(object, &format!("{at}/memoryOverhead"), MEBIBYTE)?.unwrap_or(usual);
        let mut requests = ResourceList::new();
        ask(&mut requests, [("cpu", &1.into()), ("cpu", &own["cores"]), ("cpu", &own["coreRequest"])]);
        ask(&mut requests, [("memory", &memory.into())]);
        ask(&mut requests, text(&own["gpu"]["name"]).map(|name| (name, &own["gpu"]["quantity"])));
        sized(object, name, replicas, &[&at, &format!("{at}/template/spec"), "/spec"], requests)
    };
    [("driver", 1), ("executor", executors.unwrap_or(1))].into_iter().map(role).collect()
}

/// A later amount replaces an earlier one.
fn ask<'a>(requests: &mut ResourceList, wanted: impl IntoIterator<Item = (&'a str, &'a Value)>) {
    for (name, amount) in wanted.into_iter().filter(|(_, amount)| !amount.is_null()) {
        requests.insert(name.into(), Quantity(amount.as_str().map_or_else(|| amount.to_string(), str::to_owned)));
    }
}

/// A component with these requests, on the nodes that the first of `pods` to name any allows.
fn sized(object: &Value, name: &str, replicas: i32, pods: &[&str], requests: ResourceList) -> Result<Component, Error> {
    let found = pods.iter().map(|pod| requirements(object, pod)).collect::<Result<Vec<_>, _>>()?;
    let mut needs = found.into_iter().flatten().min_by_key(|it| it.node_claim.is_none()).unwrap_or_default();
    needs.resource_request.extend(quantities(&amounts(&requests)));
    needs.namespace = text(&object["metadata"]["namespace"]).map(str::to_owned);
    let priority = |pod: &&str| text(object.pointer(&format!("{pod}/priorityClassName"))?).map(str::to_owned);
    needs.priority_class_name = pods.iter().find_map(priority);
    Ok(Component { name: name.into(), replicas, replica_requirements: Some(needs) })
}

fn decimal(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number| number.is_finite())
}

/// Reads a size such as `512m`, `2 GB` or `2Gi`, in which every unit is binary. A bare number counts in `unit`.
fn bytes(object: &Value, pointer: &str, unit: f64) -> Result<Option<f64>, Error> {
    let Some(size) = object.pointer(pointer).and_then(text).map(str::to_lowercase) else { return Ok(None) };
    let (number, suffix) = size.split_at(size.find(|it: char| it.is_ascii_alphabetic()).unwrap_or(size.len()));
    let power = |first: char| "bkmgtp".find(first).map(|power| 1024_f64.powi(power as i32));
    let size = suffix.chars().next().map_or(Some(unit), power).zip(decimal(&number.into()));
    let malformed =
        || Error::Malformed { field: pointer[1..].replace('/', "."), expected: "a size such as 512m or 2g" };
    size.map(|(unit, number)| Some(number * unit)).ok_or_else(malformed)
}
