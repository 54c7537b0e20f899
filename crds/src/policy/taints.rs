//! ClusterTaintPolicy.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ClusterAffinity, zero_as_none};

/// Which conditions of a Cluster put taints on it, and which take them off.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(group = "policy.karmada.io", version = "v1alpha1", kind = "ClusterTaintPolicy", plural = "clustertaintpolicies")]
#[kube(doc = "Taints clusters by their conditions. Deleting it leaves the taints that it has set.")]
#[kube(derive = "PartialEq")]
#[serde(rename_all = "camelCase")]
pub struct ClusterTaintPolicySpec {
    /// The clusters that it applies to. Without it, all of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_clusters: Option<ClusterAffinity>,

    /// The taints are added while all of these hold. An empty list never does.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 64))]
    pub add_on_conditions: Vec<MatchCondition>,

    /// The taints are removed while all of these hold, even if addOnConditions hold too. An empty list never does.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 64))]
    pub remove_on_conditions: Vec<MatchCondition>,

    /// The taints, each known by its key and effect.
    #[schemars(length(min = 1, max = 32), extend("x-kubernetes-validations" = [
        {
            "rule": "self.all(a, self.exists_one(b, a.key == b.key && a.effect == b.effect))",
            "message": "two taints have the same key and effect; keep one",
        },
    ]))]
    pub taints: Vec<PolicyTaint>,
}

/// A test on one of a Cluster's conditions. It fails if the Cluster lacks that condition.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MatchCondition {
    /// The condition's type, such as Ready.
    pub condition_type: String,

    /// Whether its status must be among statusValues, or must not.
    pub operator: super::FieldOperator,

    /// The statuses to compare with. Quote them in YAML: "True", "False", "Unknown".
    #[schemars(length(min = 1, max = 3), inner(pattern("^(True|False|Unknown)$")))]
    pub status_values: Vec<String>,
}

/// A taint without its time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PolicyTaint {
    /// Its key, in the syntax of a label's.
    #[schemars(length(max = 317))]
    pub key: String,

    /// NoSchedule keeps new workloads away. NoExecute also evicts those that run.
    #[schemars(length(max = 16), extend("enum" = ["NoSchedule", "NoExecute"]))]
    pub effect: String,

    /// Its value, in the syntax of a label's.
    #[serde(default, deserialize_with = "zero_as_none", skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
}
