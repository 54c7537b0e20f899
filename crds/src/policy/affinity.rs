//! Ways of naming a set of clusters.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::is_default;

/// The clusters that pass every test given. With no test, all of them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ClusterAffinity {
    /// Only clusters with these labels.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label_selector: Option<LabelSelector>,

    /// Only clusters with this provider, region or zones.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field_selector: Option<FieldSelector>,

    /// Only clusters with one of these names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 5000))]
    pub cluster_names: Vec<String>,

    /// Never clusters with one of these names.
    #[serde(default, rename = "exclude", skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 5000))]
    pub exclude_clusters: Vec<String>,

    /// How "zone In" in fieldSelector treats a cluster that spans several zones. Exactly, the default, needs all of
    /// the cluster's zones to be listed, since a pod might land in any of them. Any needs just one, as in Karmada.
    #[serde(default, skip_serializing_if = "is_default")]
    pub zone_match_behavior: ZoneMatchBehavior,
}

/// How a list of zones is compared with a cluster's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum ZoneMatchBehavior {
    #[default]
    Exactly,
    Any,
}

/// Tests on where a cluster runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FieldSelector {
    /// A cluster must pass all of these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 32))]
    pub match_expressions: Vec<FieldSelectorRequirement>,
}

/// One test on a field of the Cluster's spec.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FieldSelectorRequirement {
    /// The field to test.
    pub key: ClusterField,

    /// Whether its value must be among the values, or must not. A cluster without the field fails In and passes NotIn.
    pub operator: FieldOperator,

    /// The values to compare with.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 1000))]
    pub values: Vec<String>,
}

/// A field of a Cluster that a selector can test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ClusterField {
    Provider,
    Region,
    Zone,
}

/// How a field is compared with a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum FieldOperator {
    In,
    NotIn,
}

/// A named group of clusters, one of several to try in order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    {
        "rule": "size(self.?overflowAffinities.orValue([])) == 0 || has(self.labelSelector) || has(self.fieldSelector) \
                 || size(self.?clusterNames.orValue([])) > 0 || size(self.?exclude.orValue([])) > 0",
        "fieldPath": ".overflowAffinities",
        "message": "this group already holds every cluster, so none is left to overflow into; narrow it with \
                    clusterNames, labelSelector, fieldSelector or exclude",
    },
    {
        "rule": "!has(self.overflowAffinities) || self.overflowAffinities.all(a, a.affinityName != self.affinityName \
                 && self.overflowAffinities.exists_one(b, b.affinityName == a.affinityName))",
        "fieldPath": ".overflowAffinities",
        "message": "an affinityName is repeated; give the group and each of its overflow groups a name of its own",
    },
]))]
pub struct ClusterAffinityTerm {
    /// The group's name, shown in the binding's status while it is in use. Unique in the policy.
    #[schemars(length(min = 1, max = 32))]
    pub affinity_name: String,

    #[serde(flatten)]
    pub affinity: ClusterAffinity,

    /// Further groups that take, in order, the replicas for which this one has no room, and give them up in reverse.
    /// A cluster belongs to the first group that matches it. Needs dynamic weights or Aggregated division.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 32))]
    pub overflow_affinities: Vec<OverflowClusterAffinity>,
}

/// A named group of clusters that takes what the groups before it cannot hold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct OverflowClusterAffinity {
    /// The group's name, which differs from that of the group it extends and of the other overflow groups.
    #[schemars(length(min = 1, max = 32))]
    pub affinity_name: String,

    #[serde(flatten)]
    pub affinity: ClusterAffinity,
}
