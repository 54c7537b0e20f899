use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Operation;

/// A kind, and the scripts for it.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(group = "config.karmada.io", version = "v1alpha1", kind = "ResourceInterpreterCustomization")]
#[kube(doc = "Lua scripts that say what one kind means. Each replaces every other rule for its operation.")]
#[kube(shortname = "ric", category = "karmada-io")]
#[kube(
    printcolumn = r#"{"name":"TARGET-API-VERSION","type":"string","jsonPath":".spec.target.apiVersion"}"#,
    printcolumn = r#"{"name":"TARGET-KIND","type":"string","jsonPath":".spec.target.kind"}"#,
    printcolumn = r#"{"name":"AGE","type":"date","jsonPath":".metadata.creationTimestamp"}"#
)]
pub struct CustomizationSpec {
    /// The kind that the scripts are for.
    pub target: CustomizationTarget,
    /// The scripts. Another customization of this target may have other ones, and may repeat dependencyInterpretation.
    pub customizations: Scripts,
}

/// A kind in one version.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CustomizationTarget {
    /// The version that policies select, written as in a manifest: v1, apps/v1.
    #[schemars(regex(pattern = r"^([^/\s]+/)?[^/\s]+$"))]
    pub api_version: String,
    /// The kind, written as in a manifest.
    #[schemars(length(min = 1))]
    pub kind: String,
}

/// At most one script for each operation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Scripts {
    /// `Retain(desired, observed)` returns the update of a member's copy, with the fields that the member owns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retention: Option<Script>,
    /// `GetReplicas(object)` returns the number of replicas, and what each needs or nil.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replica_resource: Option<Script>,
    /// `GetComponents(object)` returns the name, replicas and needs of each pod template. Several are placed together.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub component_resource: Option<Script>,
    /// `ReviseReplica(object, replicas)` returns the object with one cluster's share.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replica_revision: Option<Script>,
    /// `ReflectStatus(observed)` returns what the hub is to know of a copy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status_reflection: Option<Script>,
    /// `AggregateStatus(object, items)` returns the template with its new status.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status_aggregation: Option<Script>,
    /// `InterpretHealth(observed)` returns true or false.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub health_interpretation: Option<Script>,
    /// `GetDependencies(object)` returns the objects of its namespace that it needs, by name or by label.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dependency_interpretation: Option<Script>,
}

/// One script.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Script {
    /// Lua that defines the operation's function. Empty text counts as no script.
    #[schemars(length(max = 262144))]
    pub lua_script: String,
}

impl Scripts {
    /// The text of each script that is not empty.
    pub fn iter(&self) -> impl Iterator<Item = (Operation, &str)> {
        Operation::ALL.into_iter().filter_map(|operation| {
            let script = match operation {
                Operation::Retain => &self.retention,
                Operation::InterpretReplica => &self.replica_resource,
                Operation::InterpretComponent => &self.component_resource,
                Operation::ReviseReplica => &self.replica_revision,
                Operation::InterpretStatus => &self.status_reflection,
                Operation::AggregateStatus => &self.status_aggregation,
                Operation::InterpretHealth => &self.health_interpretation,
                Operation::InterpretDependency => &self.dependency_interpretation,
            };
            Some((operation, script.as_ref()?.lua_script.as_str())).filter(|(_, text)| !text.is_empty())
        })
    }
}
