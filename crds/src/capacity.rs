//! What a member has room for, as its agent reports it in the Cluster's status.

mod requests;

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::Taint;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
pub use requests::{Amounts, PODS, PodResources, amounts, pod_requests, quantities};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Quantities by resource name.
pub type ResourceList = BTreeMap<String, Quantity>;

/// How many nodes the cluster has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NodeSummary {
    /// All nodes.
    #[serde(default)]
    pub total_num: i32,

    /// Nodes whose Ready condition is true.
    #[serde(default)]
    pub ready_num: i32,
}

/// The cluster's resources: totals for people, and room by node for the scheduler.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ResourceSummary {
    /// The sum over all nodes, ready or not.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub allocatable: ResourceList,

    /// Requested by pods that wait for a node.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub allocating: ResourceList,

    /// Requested by unfinished pods that have a node.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub allocated: ResourceList,

    /// The nodes that are ready and not cordoned, grouped by labels and taints. Placement counts only these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub node_classes: Vec<NodeClass>,

    /// Labels that all of those nodes have, which the classes do not repeat.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub common_node_labels: BTreeMap<String, String>,

    /// Node label keys left out to keep this summary small. A node selector on one is taken to match. `*` stands for
    /// every key that the summary does not show.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub omitted_node_labels: Vec<String>,

    /// Deployments whose pods have found no node for some time, now or lately.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unschedulable: Vec<UnschedulableWorkload>,
}

/// Nodes that a pod's selectors and tolerations cannot tell apart.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NodeClass {
    /// Their labels, beyond the common ones.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: BTreeMap<String, String>,

    /// Their NoSchedule and NoExecute taints.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub taints: Vec<Taint>,

    /// What is free on them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub room: Vec<NodeRoom>,
}

/// Nodes with about the same amounts free.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NodeRoom {
    /// How many nodes.
    pub nodes: i32,

    /// What each of them has free, on average.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub free: ResourceList,
}

/// A Deployment that the cluster has no nodes for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UnschedulableWorkload {
    /// The Deployment's namespace.
    pub namespace: String,

    /// The Deployment's name.
    pub name: String,

    /// Its pods that stay unschedulable. The entry remains for a while with 0, so that replicas do not come straight
    /// back.
    pub pods: i32,

    /// Its other pods: the share that the cluster keeps.
    pub other_pods: i32,
}
