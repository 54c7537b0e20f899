//! PropagationPolicy and ClusterPropagationPolicy.

use std::ops::Deref;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{DriftPolicy, FailoverBehavior, Placement, is_default, zero_as_none};

/// The `schedulerName` that Pennant's own scheduler answers to.
pub const DEFAULT_SCHEDULER: &str = "default-scheduler";

/// Which templates the policy claims, and where they go.
#[derive(CustomResource, Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "policy.karmada.io",
    version = "v1alpha1",
    kind = "PropagationPolicy",
    plural = "propagationpolicies",
    namespaced,
    shortname = "pp",
    category = "karmada-io",
    derive = "PartialEq",
    doc = "Sends objects of its own namespace to member clusters. Deleting it releases them: the copies keep running.",
    printcolumn(name = "Conflict-Resolution", type_ = "string", json_path = ".spec.conflictResolution"),
    printcolumn(name = "Priority", type_ = "integer", json_path = ".spec.priority"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp"),
    printcolumn(
        name = "Replicas",
        type_ = "string",
        json_path = ".spec.placement.replicaScheduling.replicaSchedulingType",
        priority = 1
    ),
    printcolumn(
        name = "Clusters",
        type_ = "string",
        json_path = ".spec.placement.clusterAffinity.clusterNames",
        priority = 1
    ),
    printcolumn(name = "Suspension", type_ = "string", json_path = ".spec.suspension", priority = 1)
)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    {
        "rule": "self.preemption != 'Always' || self.resourceSelectors.all(s, has(s.name) && s.name != '')",
        "fieldPath": ".resourceSelectors",
        "message": "a policy that preempts must name what it takes; give every selector a name, or set preemption to Never",
    },
    {
        "rule": "!has(self.failover) || !has(self.failover.application) || self.?propagateDeps.orValue(false)",
        "fieldPath": ".failover.application",
        "message": "a workload that moves needs its ConfigMaps and Secrets to follow; set propagateDeps to true",
    },
]))]
pub struct PropagationSpec {
    /// The templates to claim: those that match any entry. At least one entry is needed, so that nothing (a Secret,
    /// say) leaves the hub by omission.
    #[schemars(length(min = 1, max = 5000))]
    pub resource_selectors: Vec<ResourceSelector>,

    /// Deprecated and without effect, as in Karmada. Use propagateDeps.
    #[serde(default, skip_serializing_if = "is_default")]
    pub association: bool,

    /// Also send what a template refers to, such as its ConfigMaps, Secrets, ServiceAccount and claims, wherever the
    /// template goes. They arrive first and leave last.
    #[serde(default, skip_serializing_if = "is_default")]
    pub propagate_deps: bool,

    /// Which clusters get the templates, and how many replicas each. Without it, every cluster gets a full copy.
    #[serde(default, skip_serializing_if = "is_default")]
    pub placement: Placement,

    /// Decides between policies that match an unclaimed template: the highest wins, then the closest selector (name,
    /// labels, kind alone), then the first name. Any PropagationPolicy beats every ClusterPropagationPolicy.
    #[serde(default)]
    pub priority: i32,

    /// With Never, a template stays with the policy that claimed it first. With Always, this policy takes it from
    /// one that ranks lower; every selector must then have a name.
    #[serde(default)]
    pub preemption: PreemptionBehavior,

    /// Override policies that must exist before anything is sent: OverridePolicies of the same namespace for a
    /// PropagationPolicy, ClusterOverridePolicies for a ClusterPropagationPolicy. Others that match apply too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 1000))]
    pub dependent_overrides: Vec<String>,

    /// The scheduler that picks the clusters. Pennant's is default-scheduler; under any other name the bindings wait
    /// for that scheduler. Cannot be changed.
    #[serde(default = "default_scheduler")]
    #[schemars(length(max = 253), extend("x-kubernetes-validations" = [{
        "rule": "self == oldSelf",
        "message": "cannot be changed; delete the policy and create it again, which leaves the copies running",
    }]))]
    pub scheduler_name: String,

    /// How workloads leave a cluster that has a NoExecute taint, and whether they leave one where they are unhealthy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failover: Option<FailoverBehavior>,

    /// What to do when a member already has an object of that name which this hub did not put there: Abort leaves it
    /// and reports the conflict, Overwrite takes it over. The template's annotation
    /// work.karmada.io/conflict-resolution outranks this field.
    #[serde(default)]
    pub conflict_resolution: ConflictResolution,

    /// With Lazy, creating or editing this policy changes nothing for a template until that template is next edited.
    /// Without it, changes take effect at once.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub activation_preference: Option<ActivationPreference>,

    /// Pauses writes to all or some clusters. Status is still collected.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suspension: Option<Suspension>,

    /// Leave the members' copies running, released, when they would otherwise be deleted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub preserve_resources_on_deletion: Option<bool>,

    /// Fields that each member owns once it has its copy, such as spec.replicas or
    /// spec.template.spec.containers[name=app].resources. Neither an edit nor a repair touches them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 64), inner(length(min = 1, max = 512)))]
    pub retain_fields: Vec<String>,

    /// With Repair, the default, a copy that is edited or deleted in a member is put right. With Report it stays as
    /// it is until its manifest next changes. Either way the Work's status says what changed, who did it and when.
    #[serde(default, skip_serializing_if = "is_default")]
    pub drift_policy: DriftPolicy,

    /// Which templates are scheduled first when several wait. It evicts nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub schedule_priority: Option<SchedulePriority>,
}

fn default_scheduler() -> String {
    DEFAULT_SCHEDULER.to_owned()
}

impl Default for PropagationSpec {
    fn default() -> Self {
        Self {
            resource_selectors: Vec::new(),
            association: false,
            propagate_deps: false,
            placement: Placement::default(),
            priority: 0,
            preemption: PreemptionBehavior::default(),
            dependent_overrides: Vec::new(),
            scheduler_name: default_scheduler(),
            failover: None,
            conflict_resolution: ConflictResolution::default(),
            activation_preference: None,
            suspension: None,
            preserve_resources_on_deletion: None,
            retain_fields: Vec::new(),
            drift_policy: DriftPolicy::default(),
            schedule_priority: None,
        }
    }
}

/// Which templates the policy claims, and where they go.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "policy.karmada.io",
    version = "v1alpha1",
    kind = "ClusterPropagationPolicy",
    plural = "clusterpropagationpolicies",
    shortname = "cpp",
    category = "karmada-io",
    derive = "PartialEq",
    doc = "Sends cluster-scoped objects, and objects of any namespace, to member clusters. Deleting it releases them: the copies keep running.",
    printcolumn(name = "Conflict-Resolution", type_ = "string", json_path = ".spec.conflictResolution"),
    printcolumn(name = "Priority", type_ = "integer", json_path = ".spec.priority"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp"),
    printcolumn(
        name = "Replicas",
        type_ = "string",
        json_path = ".spec.placement.replicaScheduling.replicaSchedulingType",
        priority = 1
    ),
    printcolumn(
        name = "Clusters",
        type_ = "string",
        json_path = ".spec.placement.clusterAffinity.clusterNames",
        priority = 1
    ),
    printcolumn(name = "Suspension", type_ = "string", json_path = ".spec.suspension", priority = 1)
)]
#[serde(transparent)]
pub struct ClusterPropagationSpec(pub PropagationSpec);

impl Deref for ClusterPropagationSpec {
    type Target = PropagationSpec;

    fn deref(&self) -> &PropagationSpec {
        &self.0
    }
}

impl From<ClusterPropagationSpec> for PropagationSpec {
    fn from(spec: ClusterPropagationSpec) -> Self {
        spec.0
    }
}

/// Picks objects of one kind on the hub.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ResourceSelector {
    /// The objects' group and version, such as apps/v1 or v1. Any version that the hub serves will do.
    pub api_version: String,

    /// The objects' kind, such as Deployment.
    pub kind: String,

    /// In a namespaced policy, always the policy's own namespace. In a cluster-wide one, leave it out to match in
    /// every namespace.
    #[serde(default, deserialize_with = "zero_as_none", skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,

    /// Match only the object of this name. labelSelector is then ignored.
    #[serde(default, deserialize_with = "zero_as_none", skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,

    /// Match only objects with these labels. With neither this nor a name, every object of the kind matches.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label_selector: Option<LabelSelector>,
}

/// Whether a policy takes templates that another has claimed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum PreemptionBehavior {
    Always,
    #[default]
    Never,
}

/// What happens to a member's own object of the same name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum ConflictResolution {
    #[default]
    Abort,
    Overwrite,
}

/// When a change to a policy reaches its templates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum ActivationPreference {
    Lazy,
}

/// A pause in writing to members.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [{
    "rule": "!self.?dispatching.orValue(false) || size(self.?dispatchingOnClusters.clusterNames.orValue([])) == 0",
    "fieldPath": ".dispatchingOnClusters",
    "message": "dispatching: true already suspends every cluster; set only one of the two",
}]))]
pub struct Suspension {
    /// Write nothing to any cluster, withdrawals included, unless the template is deleted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dispatching: Option<bool>,

    /// The same, for the listed clusters only. Not together with dispatching.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dispatching_on_clusters: Option<SuspendClusters>,
}

/// Clusters to which nothing is written.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SuspendClusters {
    /// The clusters' names.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 5000))]
    pub cluster_names: Vec<String>,
}

/// A template's place in the scheduler's queue.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SchedulePriority {
    /// Where the class is defined. KubePriorityClass is a PriorityClass (scheduling.k8s.io/v1) on the hub.
    pub priority_class_source: PriorityClassSource,

    /// The name of the class, whose value is the priority.
    #[schemars(length(min = 1, max = 253))]
    pub priority_class_name: String,
}

/// The kind of object that defines a priority class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum PriorityClassSource {
    #[default]
    KubePriorityClass,
}
