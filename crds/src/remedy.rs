//! `remedy.karmada.io`: what outside controllers should do about a cluster's conditions.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Which clusters need which actions, and when.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(group = "remedy.karmada.io", version = "v1alpha1", kind = "Remedy", plural = "remedies")]
#[kube(doc = "Lists actions in a Cluster's status.remedyActions, for other controllers to carry out.")]
#[kube(category = "karmada-io", derive = "PartialEq")]
#[serde(rename_all = "camelCase")]
pub struct RemedySpec {
    /// The clusters that it applies to. Without it, all of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cluster_affinity: Option<RemedyClusters>,

    /// The actions are listed while any of these holds. Without any, always.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 64))]
    pub decision_matches: Vec<DecisionMatch>,

    /// The names of the actions, such as TrafficControl.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 32), inner(length(min = 1, max = 63)))]
    pub actions: Vec<String>,
}

/// Clusters by name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RemedyClusters {
    /// Their names. An empty list names none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 5000))]
    pub cluster_names: Vec<String>,
}

/// One reason to act.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DecisionMatch {
    /// A test on one of the Cluster's conditions, which fails if it lacks that condition. Without one, it holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cluster_condition_match: Option<ClusterConditionRequirement>,
}

/// A test on a condition's status.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ClusterConditionRequirement {
    /// The condition's type, such as ServiceDomainNameResolutionReady.
    pub condition_type: String,

    /// Whether its status must be conditionStatus, or must not.
    pub operator: ClusterConditionOperator,

    /// The status to compare with. Quote it in YAML: "True", "False" or "Unknown".
    pub condition_status: String,
}

/// How a status is compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum ClusterConditionOperator {
    Equal,
    NotEqual,
}
