//! `cluster.karmada.io`: the members of the fleet.

mod rules;

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::Taint;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::capacity::{NodeSummary, ResourceSummary};
use crate::keys;
use crate::policy::zero_as_none;

/// How the member is reached, and where it is.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(group = "cluster.karmada.io", version = "v1alpha1", kind = "Cluster", status = "ClusterStatus")]
#[kube(doc = "A member cluster. Deleting it leaves its objects running, no longer managed.")]
#[kube(derive = "PartialEq", derive = "Default", validation = rules::name())]
#[kube(
    printcolumn = r#"{"name":"Version","type":"string","jsonPath":".status.kubernetesVersion"}"#,
    printcolumn = r#"{"name":"Mode","type":"string","jsonPath":".spec.syncMode"}"#,
    printcolumn = r#"{"name":"Ready","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].status"}"#,
    printcolumn = r#"{"name":"Age","type":"date","jsonPath":".metadata.creationTimestamp"}"#,
    printcolumn = r#"{"name":"Zones","type":"string","priority":1,"jsonPath":".spec.zones"}"#,
    printcolumn = r#"{"name":"Region","type":"string","priority":1,"jsonPath":".spec.region"}"#,
    printcolumn = r#"{"name":"Provider","type":"string","priority":1,"jsonPath":".spec.provider"}"#,
    printcolumn = r#"{"name":"API-Endpoint","type":"string","priority":1,"jsonPath":".spec.apiEndpoint"}"#,
    printcolumn = r#"{"name":"Proxy-URL","type":"string","priority":1,"jsonPath":".spec.proxyURL"}"#
)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = rules::spec)]
pub struct ClusterSpec {
    /// The UID of the member's `kube-system` namespace.
    #[serde(default, deserialize_with = "zero_as_none", skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// `Push`: the control plane dials the member. `Pull`: an agent in the member dials the hub.
    pub sync_mode: SyncMode,
    /// The URL of a Push member's API server.
    #[serde(default, deserialize_with = "zero_as_none", skip_serializing_if = "Option::is_none")]
    pub api_endpoint: Option<String>,
    /// The Secret in `karmada-cluster` with a Push member's `token` and `caBundle`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret_ref: Option<LocalSecretReference>,
    /// The Secret in `karmada-cluster` whose `token` the member proxy uses in place of `secretRef`'s.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub impersonator_secret_ref: Option<LocalSecretReference>,
    /// Accept any certificate from the member's API server.
    #[serde(default, rename = "insecureSkipTLSVerification", skip_serializing_if = "std::ops::Not::not")]
    pub insecure_skip_tls_verification: bool,
    /// An http, https or socks5 proxy in front of a Push member.
    #[serde(default, rename = "proxyURL", deserialize_with = "zero_as_none", skip_serializing_if = "Option::is_none")]
    pub proxy_url: Option<String>,
    /// Headers for an http or https proxy's CONNECT request. A comma separates several values.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub proxy_header: BTreeMap<String, String>,
    /// Who hosts the member, for field selectors and spread constraints.
    #[serde(default, deserialize_with = "zero_as_none", skip_serializing_if = "Option::is_none")]
    pub provider: Option<String>,
    /// The member's region, for field selectors and spread constraints.
    #[serde(default, deserialize_with = "zero_as_none", skip_serializing_if = "Option::is_none")]
    pub region: Option<String>,
    /// A single zone. Admission moves it into `zones`.
    #[serde(default, deserialize_with = "zero_as_none", skip_serializing_if = "Option::is_none")]
    pub zone: Option<String>,
    /// Every zone that the member has nodes in.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub zones: Vec<String>,
    /// Taints keep away the policies that do not tolerate them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub taints: Vec<Taint>,
    /// Size classes by which Karmada guesses at room. Kept but not read: Pennant measures the real nodes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resource_models: Vec<ResourceModel>,
}

/// Who dials whom.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum SyncMode {
    #[default]
    Push,
    Pull,
}

/// A Secret on the hub.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LocalSecretReference {
    /// Its namespace.
    pub namespace: String,
    /// Its name.
    pub name: String,
}

/// A size class of nodes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ResourceModel {
    /// The class's rank.
    pub grade: i32,
    /// Its bounds.
    pub ranges: Vec<ResourceModelRange>,
}

/// The bounds of a size class in one resource.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ResourceModelRange {
    /// The resource.
    pub name: String,
    /// The lower bound, included.
    pub min: Quantity,
    /// The upper bound, excluded.
    pub max: Quantity,
}

/// What the agent sees in the member.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = rules::status)]
pub struct ClusterStatus {
    /// The version of the member's API server.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kubernetes_version: Option<String>,
    /// The kinds that the member serves, sorted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub api_enablements: Vec<ApiEnablement>,
    /// `Ready` and `CompleteAPIEnablements`, and any that your own controllers add.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    /// How many nodes it has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node_summary: Option<NodeSummary>,
    /// What those nodes offer and what is taken.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource_summary: Option<ResourceSummary>,
    /// The actions of every Remedy that matches the cluster, sorted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remedy_actions: Vec<String>,
}

/// One API version that a member serves.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ApiEnablement {
    /// For example `apps/v1`.
    pub group_version: String,
    /// Its kinds, without subresources.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resources: Vec<ApiResource>,
}

/// One kind that a member serves.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ApiResource {
    /// Its name in URLs.
    pub name: String,
    /// Its name in manifests.
    pub kind: String,
}

impl Cluster {
    /// The `Ready` condition, once an agent or the scheduler has set it.
    pub fn ready_condition(&self) -> Option<&Condition> {
        self.status.as_ref()?.conditions.iter().find(|condition| condition.type_ == "Ready")
    }

    /// Whether its removal is to delete its objects. The UID keeps a copy of the manifest from carrying the order.
    pub fn is_to_be_purged(&self) -> bool {
        let order = self.metadata.annotations.as_ref().and_then(|annotations| annotations.get(keys::PURGE));
        order.is_some() && order == self.metadata.uid.as_ref()
    }

    /// Whether the member was last seen healthy.
    pub fn is_ready(&self) -> bool {
        self.ready_condition().is_some_and(|condition| condition.status == "True")
    }
}
