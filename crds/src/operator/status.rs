//! What the operator reports about an install.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::KubeconfigRef;

/// What the operator last saw.
// The default tells `helm --wait` and GitOps tools that a new resource has not been looked at yet.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[schemars(extend("default" = {"observedGeneration": -1}))]
#[serde(rename_all = "camelCase")]
pub struct PennantStatus {
    /// The generation of the spec that this status describes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
    /// Ready is true when the spec is applied, every component has rolled out and the hub admits policies.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(schema_with = "super::schema::conditions")]
    pub conditions: Vec<Condition>,
    /// The state of each deployed component.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub components: Vec<ComponentStatus>,
    /// The URL of the hub.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub endpoint: Option<String>,
    /// The administrator's kubeconfig for a managed hub.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub admin_kubeconfig_secret_ref: Option<KubeconfigRef>,
    /// The certificates in use, with their authorities.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub certificates: Vec<CertificateStatus>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ComponentStatus {
    /// The component, as in its app.kubernetes.io/component label.
    pub name: String,
    /// Whether every wanted pod is up to date and ready.
    pub ready: bool,
    /// How many pods are wanted.
    pub replicas: i64,
    /// How many pods are ready.
    pub ready_replicas: i64,
    /// Why the component is not ready.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CertificateStatus {
    /// What the certificate is for.
    pub name: String,
    /// When it expires.
    pub not_after: Time,
    /// When the operator replaces it. Absent for one that the operator does not renew.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub renew_at: Option<Time>,
}
