use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{any_object, any_objects, is_false, is_zero};
use crate::policy::DriftPolicy;

/// What one member is to hold.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(group = "work.karmada.io", version = "v1alpha1", kind = "Work", namespaced)]
#[kube(doc = "A finished manifest for one member. It can hold a Secret, so guard it like one.")]
#[kube(status = "WorkStatus", shortname = "wk", category = "karmada-io", derive = "PartialEq")]
#[kube(
    printcolumn = r#"{"name":"Workload-Kind","type":"string","jsonPath":".spec.workload.manifests[*].kind"}"#,
    printcolumn = r#"{"name":"Applied","type":"string","jsonPath":".status.conditions[?(@.type==\"Applied\")].status"}"#,
    printcolumn = r#"{"name":"Age","type":"date","jsonPath":".metadata.creationTimestamp"}"#,
    printcolumn = r#"{"name":"Withdrawal","type":"string","priority":1,"jsonPath":".spec.withdrawal"}"#,
    printcolumn = r#"{"name":"Drift","type":"string","priority":1,"jsonPath":".status.conditions[?(@.type==\"Drifted\")].message"}"#,
    printcolumn = r#"{"name":"Why","type":"string","priority":1,"jsonPath":".status.conditions[?(@.status==\"False\")].message"}"#
)]
#[serde(rename_all = "camelCase")]
pub struct WorkSpec {
    /// The objects to apply.
    #[serde(default)]
    pub workload: WorkloadTemplate,
    /// Nothing is written to the member, unless the template is deleted. Status still flows.
    #[serde(default, skip_serializing_if = "is_false")]
    pub suspend_dispatching: bool,
    /// A withdrawal leaves the objects in the member, no longer managed.
    #[serde(default, skip_serializing_if = "is_false")]
    pub preserve_resources_on_deletion: bool,
    /// The fields that a member owns once it has its copy.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub retain_fields: Vec<String>,
    /// Whether an edit made in a member is undone, or only reported.
    #[serde(default, skip_serializing_if = "DriftPolicy::is_repair")]
    pub drift_policy: DriftPolicy,
    /// Objects in the same namespace that reach the member before these, and leave after them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub depends_on: Vec<DependencyReference>,
    /// The order to take the objects out of the member, after which the agent deletes this Work.
    /// Deleting a Work without it touches nothing in the member.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub withdrawal: Option<Withdrawal>,
}

/// The objects of a Work.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WorkloadTemplate {
    /// Whole Kubernetes objects. The scheduler writes one to a Work.
    #[serde(default)]
    #[schemars(schema_with = "any_objects")]
    pub manifests: Vec<Value>,
}

/// An object that a workload refers to.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DependencyReference {
    /// Its API group and version.
    pub api_version: String,
    /// Its kind.
    pub kind: String,
    /// Its name.
    pub name: String,
}

/// `Rescheduled`: the cluster is no longer a target; volumes, suspended Works and dependencies in use stay.
/// `TemplateDeleted`: the template is gone. `Released`: the objects stay, no longer managed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Withdrawal {
    Rescheduled,
    TemplateDeleted,
    Released,
}

/// The agent's report.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorkStatus {
    /// `Applied` and `Dispatching`; `Drifted` while the member differs, and `Withdrawn` while a withdrawal waits.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    /// One entry for each manifest that the member holds, or whose deletion there is reported.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub manifest_statuses: Vec<ManifestStatus>,
    /// The dependencies of the manifests that were last applied.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub depends_on: Vec<DependencyReference>,
}

/// The state of one object in the member.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ManifestStatus {
    /// The object.
    pub identifier: ResourceIdentifier,
    /// The part of its status that matters on the hub.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "any_object")]
    pub status: Option<Value>,
    /// Whether it does its job.
    #[serde(default)]
    pub health: Health,
    /// The agent's last write, by which it tells drift after a restart.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub receipt: Option<Receipt>,
    /// Up to 20 fields that were changed in the member: those that still differ, then the latest that no longer do.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub drift: Vec<DriftedField>,
}

/// A field that was changed in a member. Its values are never recorded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DriftedField {
    /// The field, written as in `retainFields`. A deletion of the whole object is `.`.
    pub path: String,
    /// What was done to it.
    pub change: FieldChange,
    /// The field manager that did it. Kubernetes records none for a removal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub manager: Option<String>,
    /// When, by the member's record, or else when the agent saw it.
    pub time: Time,
    /// `Reported`: it stays, under `driftPolicy: Report`. `Contested`: it stays, since every repair was undone.
    /// `Repaired`: Pennant wrote over it. `Resolved`: it was put back in the member, or is now retained.
    pub state: DriftState,
    /// How many times in a row Pennant has written over this manager's change.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub repairs: i32,
    /// When it was repaired or resolved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ended_at: Option<Time>,
}

impl DriftedField {
    /// The `path` of an object's deletion.
    pub const WHOLE_OBJECT: &str = ".";

    /// Whether the member still differs here.
    pub fn stands(&self) -> bool {
        matches!(self.state, DriftState::Reported | DriftState::Contested)
    }
}

/// One line, such as `spec.replicas changed by kubectl`.
impl std::fmt::Display for DriftedField {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.change {
            _ if self.path == Self::WHOLE_OBJECT => f.write_str("the object was deleted"),
            FieldChange::Added => write!(f, "{} added", self.path),
            FieldChange::Changed => write!(f, "{} changed", self.path),
            FieldChange::Removed => write!(f, "{} removed", self.path),
        }?;
        self.manager.iter().try_for_each(|manager| write!(f, " by {manager}"))
    }
}

/// What was done to a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum FieldChange {
    Added,
    Changed,
    Removed,
}

/// What became of a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum DriftState {
    Reported,
    Contested,
    Repaired,
    Resolved,
}

/// What was sent to a member, and what the member made of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Receipt {
    /// The object's UID in the member.
    pub uid: String,
    /// A hash of the manifest.
    pub sent: String,
    /// A hash of the managed part of the member's reply.
    pub stored: String,
    /// A hash of the rules that said which fields are the member's. Absent when only built-in ones did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retention: Option<String>,
}

/// An object in a member.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ResourceIdentifier {
    /// Its position in `spec.workload.manifests`.
    pub ordinal: i32,
    /// Its API group. Absent for the core group.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub group: String,
    /// Its API version.
    pub version: String,
    /// Its kind.
    pub kind: String,
    /// The kind's name in URLs.
    pub resource: String,
    /// Its namespace. Absent for a cluster-scoped object.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub namespace: String,
    /// Its name.
    pub name: String,
}

/// Whether an object does its job.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Health {
    Healthy,
    Unhealthy,
    #[default]
    Unknown,
}
