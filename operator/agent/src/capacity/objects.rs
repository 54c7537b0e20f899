//! Nodes and Pods, cut down while they are parsed to the few fields that capacity depends on.

use std::collections::BTreeMap;

use jiff::Timestamp;
use k8s_openapi::api::core::v1 as core;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, OwnerReference, Time};
use pennant_crds::capacity::{PodResources, ResourceList};
use serde::{Deserialize, Deserializer};

use super::stuck::Revision;

#[derive(Clone, Debug, Default, Deserialize, kube::Resource)]
#[resource(inherit = core::Node)]
#[serde(default)]
pub struct Node {
    #[serde(deserialize_with = "slim_metadata")]
    pub metadata: ObjectMeta,
    pub spec: NodeSpec,
    pub status: Status,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct NodeSpec {
    pub unschedulable: bool,
    taints: Vec<core::Taint>,
}

#[derive(Clone, Debug, Default, Deserialize, kube::Resource)]
#[resource(inherit = core::Pod)]
#[serde(default)]
pub struct Pod {
    #[serde(deserialize_with = "slim_metadata")]
    pub metadata: ObjectMeta,
    pub spec: PodSpec,
    status: Status,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodSpec {
    pub node_name: Option<String>,
    #[serde(flatten)]
    pub resources: PodResources,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Status {
    pub allocatable: ResourceList,
    conditions: Vec<Condition>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Condition {
    r#type: String,
    status: String,
    reason: Option<String>,
    last_transition_time: Option<Time>,
}

impl Status {
    fn condition(&self, name: &str, status: &str) -> Option<&Condition> {
        self.conditions.iter().find(|condition| condition.r#type == name && condition.status == status)
    }
}

impl Node {
    pub fn is_ready(&self) -> bool {
        self.status.condition("Ready", "True").is_some()
    }

    /// The taints that keep pods off, in a fixed order. Those that only trail the Ready condition are left to it.
    pub fn barring_taints(&self) -> Vec<core::Taint> {
        let barring = self.spec.taints.iter().filter(|taint| {
            taint.effect != "PreferNoSchedule"
                && !matches!(taint.key.as_str(), "node.kubernetes.io/not-ready" | "node.kubernetes.io/unreachable")
        });
        let mut taints: Vec<_> = barring.map(|taint| core::Taint { time_added: None, ..taint.clone() }).collect();
        taints.sort_by(|a, b| (&a.key, &a.effect).cmp(&(&b.key, &b.effect)));
        taints
    }
}

impl Pod {
    /// What this is a live replica of, read from its ReplicaSet's name.
    pub fn revision(&self) -> Option<Revision> {
        let ObjectMeta { namespace, labels, owner_references, deletion_timestamp, .. } = &self.metadata;
        let mut owners = owner_references.iter().flatten().filter(|_| deletion_timestamp.is_none());
        let owner = owners.find(|owner| owner.controller == Some(true) && owner.kind == "ReplicaSet")?;
        let hash = labels.as_ref()?.get("pod-template-hash")?;
        let name = owner.name.strip_suffix(hash)?.strip_suffix('-')?;
        Some(Revision { deployment: (namespace.clone()?, name.to_owned()), template_hash: hash.clone() })
    }

    pub fn unschedulable_since(&self) -> Option<Timestamp> {
        let refused = self.status.condition("PodScheduled", "False")?;
        let since = refused.last_transition_time.as_ref()?;
        (refused.reason.as_deref() == Some("Unschedulable") && self.spec.node_name.is_none()).then_some(since.0)
    }
}

/// Skips annotations and managed fields, which are most of an object's metadata.
fn slim_metadata<'de, D: Deserializer<'de>>(deserializer: D) -> Result<ObjectMeta, D::Error> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Slim {
        name: Option<String>,
        namespace: Option<String>,
        resource_version: Option<String>,
        deletion_timestamp: Option<Time>,
        labels: Option<BTreeMap<String, String>>,
        owner_references: Option<Vec<OwnerReference>>,
    }
    let Slim { name, namespace, resource_version, deletion_timestamp, labels, owner_references } =
        Slim::deserialize(deserializer)?;
    Ok(ObjectMeta {
        name,
        namespace,
        resource_version,
        deletion_timestamp,
        labels,
        owner_references,
        ..ObjectMeta::default()
    })
}
