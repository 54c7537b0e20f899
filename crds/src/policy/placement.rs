//! Where templates go, and how their replicas are shared out.

use k8s_openapi::api::core::v1::Toleration;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ClusterAffinity, ClusterAffinityTerm, zero_as_none};

/// The rules that choose clusters and divide replicas among them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    {
        "rule": "!has(self.clusterAffinity) || size(self.?clusterAffinities.orValue([])) == 0",
        "fieldPath": ".clusterAffinities",
        "message": "cannot be combined with clusterAffinity; make that one a named entry of this list",
    },
    {
        "rule": "!has(self.clusterAffinities) \
                 || self.clusterAffinities.all(t, size(t.?overflowAffinities.orValue([])) == 0) \
                 || (self.?replicaScheduling.replicaSchedulingType.orValue('') == 'Divided' \
                 && (self.replicaScheduling.?replicaDivisionPreference.orValue('') == 'Aggregated' \
                 || self.replicaScheduling.?weightPreference.dynamicWeight.hasValue()))",
        "fieldPath": ".replicaScheduling",
        "message": "overflowAffinities need a division that looks at capacity; use Divided with \
                    replicaDivisionPreference: Aggregated or with weightPreference.dynamicWeight: AvailableReplicas",
    },
]))]
pub struct Placement {
    /// The clusters to choose from. With neither this nor clusterAffinities, all of them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cluster_affinity: Option<ClusterAffinity>,

    /// Groups of clusters in order of preference: one is used, and the next only when it does not fit. Not together
    /// with clusterAffinity.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 64), extend("x-kubernetes-validations" = [{
        "rule": "self.all(a, self.exists_one(b, b.affinityName == a.affinityName))",
        "message": "an affinityName is repeated; give each group a name of its own",
    }]))]
    pub cluster_affinities: Vec<ClusterAffinityTerm>,

    /// Cluster taints that do not keep these templates away. The operator is Equal or Exists.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 128), extend("x-kubernetes-validations" = [{
        "rule": "self.all(t, t.?operator.orValue('') in ['', 'Equal', 'Exists'])",
        "message": "a toleration's operator must be Equal or Exists",
    }]))]
    pub cluster_tolerations: Vec<Toleration>,

    /// Bounds on how many clusters, regions, zones, providers or values of a label the chosen clusters cover. All of
    /// them hold at once.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 8), extend("x-kubernetes-validations" = [{
        "rule": "self.all(a, has(a.spreadByField) \
                 ? self.exists_one(b, has(b.spreadByField) && b.spreadByField == a.spreadByField) \
                 : !has(a.spreadByLabel) || self.exists_one(b, has(b.spreadByLabel) && b.spreadByLabel == a.spreadByLabel))",
        "message": "two constraints spread by the same field or label; merge them into one",
    }]))]
    pub spread_constraints: Vec<SpreadConstraint>,

    /// How a workload's replicas are shared among the chosen clusters. Without it, each gets the full count.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replica_scheduling: Option<ReplicaSchedulingStrategy>,

    /// Keeps workloads of one namespace together or apart, by a label on their templates.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workload_affinity: Option<WorkloadAffinity>,
}

/// Bounds on the number of groups that the chosen clusters fall into.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    {
        "rule": "!has(self.spreadByField) || self.?spreadByLabel.orValue('') == ''",
        "fieldPath": ".spreadByLabel",
        "message": "cannot be combined with spreadByField; write one constraint for each",
    },
    {
        "rule": "self.?maxGroups.orValue(0) == 0 || self.maxGroups >= self.minGroups",
        "fieldPath": ".maxGroups",
        "message": "is below minGroups; raise it, or leave it out for no upper bound",
    },
]))]
pub struct SpreadConstraint {
    /// Group clusters by this field; those that lack it are not chosen. Defaults to cluster, one group for each,
    /// unless spreadByLabel is set.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spread_by_field: Option<SpreadFieldValue>,

    /// Group clusters by their value for this label; those that lack it are not chosen. Not together with
    /// spreadByField.
    #[serde(default, deserialize_with = "zero_as_none", skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 317))]
    pub spread_by_label: Option<String>,

    /// Use at most this many groups. Absent or 0 means no bound.
    #[serde(default, deserialize_with = "zero_as_none", skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0))]
    pub max_groups: Option<i32>,

    /// Use at least this many groups, or do not schedule.
    #[serde(default = "one")]
    #[schemars(range(min = 0))]
    pub min_groups: i32,
}

fn one() -> i32 {
    1
}

impl Default for SpreadConstraint {
    fn default() -> Self {
        Self { spread_by_field: None, spread_by_label: None, max_groups: None, min_groups: one() }
    }
}

/// A field by which clusters can be grouped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SpreadFieldValue {
    #[default]
    Cluster,
    Region,
    Zone,
    Provider,
}

/// How replicas are shared among clusters.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [{
    "rule": "(self.replicaSchedulingType == 'Divided' && self.?replicaDivisionPreference.orValue('') != 'Aggregated' \
             && !self.?weightPreference.dynamicWeight.hasValue()) \
             || !self.?weightPreference.staticWeightList.hasValue() \
             || self.weightPreference.staticWeightList.all(w, !has(w.minReplicas) && !has(w.maxReplicas))",
    "fieldPath": ".weightPreference.staticWeightList",
    "message": "minReplicas and maxReplicas only bound static weights; use Divided and Weighted without \
                dynamicWeight, or remove them",
}]))]
pub struct ReplicaSchedulingStrategy {
    /// Duplicated gives each cluster the template's full count. Divided splits the count among them.
    #[serde(default)]
    pub replica_scheduling_type: ReplicaSchedulingType,

    /// How Divided splits: Weighted, the default, follows weightPreference; Aggregated fills as few clusters as have
    /// room.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replica_division_preference: Option<ReplicaDivisionPreference>,

    /// The weights for Weighted division. Without it, all clusters weigh the same.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weight_preference: Option<ClusterPreferences>,
}

/// Whether replicas are copied or split.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum ReplicaSchedulingType {
    Duplicated,
    #[default]
    Divided,
}

/// How replicas are split.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum ReplicaDivisionPreference {
    Aggregated,
    #[default]
    Weighted,
}

/// The weight of each cluster.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ClusterPreferences {
    /// Fixed weights, which take no account of capacity. A cluster has the largest weight among the entries that match
    /// it, and gets nothing if none does. If no entry matches any cluster, all weigh the same.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 5000))]
    pub static_weight_list: Vec<StaticClusterWeight>,

    /// AvailableReplicas weighs each cluster by the replicas it has room for. staticWeightList is then ignored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dynamic_weight: Option<DynamicWeightFactor>,
}

/// A fixed weight for some clusters.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [{
    "rule": "!has(self.minReplicas) || !has(self.maxReplicas) || self.minReplicas <= self.maxReplicas",
    "fieldPath": ".maxReplicas",
    "message": "is below minReplicas; raise it, or leave it out for no upper bound",
}]))]
pub struct StaticClusterWeight {
    /// The clusters that the entry is for.
    pub target_cluster: ClusterAffinity,

    /// The weight of each of them. To give a cluster nothing, leave it out of the list.
    #[schemars(range(min = 1))]
    pub weight: i64,

    /// Each of these clusters gets at least this many replicas, whatever its weight.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0))]
    pub min_replicas: Option<i32>,

    /// Each of these clusters gets at most this many replicas, whatever its weight.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0))]
    pub max_replicas: Option<i32>,
}

/// What a dynamic weight is taken from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum DynamicWeightFactor {
    AvailableReplicas,
}

/// Rules between workloads. A group is the templates of one namespace that have the same value for a label.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [{
    "rule": "!has(self.affinity) || !has(self.antiAffinity) \
             || self.affinity.groupByLabelKey != self.antiAffinity.groupByLabelKey",
    "fieldPath": ".antiAffinity.groupByLabelKey",
    "message": "one group cannot be both together and apart; use a different label than affinity does",
}]))]
pub struct WorkloadAffinity {
    /// Go only where the rest of the group already is. The first of a group may go anywhere.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub affinity: Option<WorkloadAffinityTerm>,

    /// Go only where no other of the group is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub anti_affinity: Option<WorkloadAffinityTerm>,
}

/// What makes workloads a group.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorkloadAffinityTerm {
    /// The label on the templates whose value names their group. A template without it belongs to none.
    #[schemars(length(max = 317))]
    pub group_by_label_key: String,
}
