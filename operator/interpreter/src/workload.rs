//! How many replicas an object has, and what each needs from a node.

use pennant_crds::capacity::{PodResources, quantities};
use pennant_crds::work::{Component, NodeClaim, ReplicaRequirements};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::Error;
use crate::fields::{set, text};
use crate::kind::Kind;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Workload {
    pub replicas: i32,
    /// `None` if a replica requests nothing and may run on any node.
    pub requirements: Option<ReplicaRequirements>,
    /// Only for kinds with several pod templates, which no built-in kind has.
    pub components: Vec<Component>,
}

impl Workload {
    pub(crate) fn of_components(components: Vec<Component>) -> Self {
        let replicas = components.iter().map(|component| component.replicas).fold(0, i32::saturating_add);
        Self { replicas, requirements: None, components }
    }
}

pub fn read(object: &Value) -> Result<Option<Workload>, Error> {
    let kind = Kind::of(object);
    let number = |pointer: &str| parse::<i32>(object, pointer, "a 32-bit integer");
    let replicas = match kind {
        Kind::Deployment | Kind::ReplicaSet | Kind::StatefulSet => number("/spec/replicas")?.unwrap_or(1),
        // A Job never runs more pods than it needs completions.
        Kind::Job => number("/spec/parallelism")?.unwrap_or(1).min(number("/spec/completions")?.unwrap_or(i32::MAX)),
        Kind::Pod => 1,
        _ => return Ok(None),
    };
    let requirements = requirements(object, &format!("{}/spec", kind.pod_template().unwrap_or_default()))?;
    Ok(Some(Workload { replicas, requirements, components: Vec::new() }))
}

pub fn requirements(object: &Value, pod_spec: &str) -> Result<Option<ReplicaRequirements>, Error> {
    let at = |field: &str| format!("{pod_spec}/{field}");
    let resources: PodResources = parse(object, pod_spec, "a pod spec with valid resources")?.unwrap_or_default();
    let resource_request = quantities(&resources.requests());
    let affinity = at("affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution");
    let node_claim = NodeClaim {
        hard_node_affinity: parse(object, &affinity, "a node selector")?,
        node_selector: parse(object, &at("nodeSelector"), "a map of strings")?.unwrap_or_default(),
        tolerations: parse(object, &at("tolerations"), "a list of tolerations")?.unwrap_or_default(),
    };
    let node_claim = (node_claim != NodeClaim::default()).then_some(node_claim);
    if node_claim.is_none() && resource_request.is_empty() {
        return Ok(None);
    }
    Ok(Some(ReplicaRequirements {
        node_claim,
        resource_request,
        namespace: text(&object["metadata"]["namespace"]).map(str::to_owned),
        priority_class_name: parse(object, &at("priorityClassName"), "a string")?,
    }))
}

/// Drops serde's own message, which quotes the value.
pub fn parse<T: DeserializeOwned>(object: &Value, pointer: &str, expected: &'static str) -> Result<Option<T>, Error> {
    let value = object.pointer(pointer).filter(|value| !value.is_null());
    let malformed = |_| Error::Malformed { field: pointer.trim_start_matches('/').replace('/', "."), expected };
    value.map(T::deserialize).transpose().map_err(malformed)
}

/// For a workload whose share of replicas can shrink because they move, which must never cost a volume.
pub fn keep_volumes_when_shrinking(object: &mut Value) {
    let path = ["spec", "persistentVolumeClaimRetentionPolicy", "whenScaled"];
    // OpenKruise's has the same field.
    if object["kind"] == "StatefulSet" && object[path[0]][path[1]][path[2]] == "Delete" {
        set(object, &path, "Retain".into());
    }
}

pub fn revise(object: &mut Value, replicas: i32) {
    let field = match Kind::of(object) {
        Kind::Deployment | Kind::ReplicaSet | Kind::StatefulSet => "replicas",
        Kind::Job => "parallelism",
        _ => return,
    };
    set(object, &["spec", field], replicas.into());
}

pub fn completions(object: &Value) -> Option<i32> {
    let completions = object["spec"]["completions"].as_i64().filter(|_| Kind::of(object) == Kind::Job)?;
    completions.try_into().ok()
}

pub fn set_completions(object: &mut Value, share: i32) {
    if completions(object).is_some() {
        set(object, &["spec", "completions"], share.into());
    }
}
