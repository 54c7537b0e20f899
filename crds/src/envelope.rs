//! `work.pennant.dev`: stand-ins for objects that cannot be on the hub without acting on it.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The spec that the members' APIService gets.
#[derive(CustomResource, Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(group = "work.pennant.dev", version = "v1alpha1", kind = "MemberAPIService")]
#[kube(doc = "Does nothing on the hub. Members get it as the APIService of the same name.")]
#[kube(
    printcolumn(name = "Service", type_ = "string", json_path = ".spec.service.name"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
#[serde(rename_all = "camelCase")]
pub struct MemberAPIServiceSpec {
    /// The API group to serve.
    pub group: Option<String>,
    /// The version to serve.
    pub version: Option<String>,
    /// Where the member forwards requests to.
    pub service: Option<ServiceAddress>,
    /// The authorities that the member trusts for the Service, as PEM in base64.
    pub ca_bundle: Option<String>,
    /// The member takes any certificate from the Service.
    #[serde(rename = "insecureSkipTLSVerify")]
    pub insecure_skip_tls_verify: Option<bool>,
    /// The group's rank in discovery: higher comes first.
    pub group_priority_minimum: i32,
    /// The version's rank within its group: higher comes first.
    pub version_priority: i32,
}

/// A Service in the member.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ServiceAddress {
    /// Its namespace.
    pub namespace: String,
    /// Its name.
    pub name: String,
    /// Its port; 443 if left out.
    pub port: Option<i32>,
}
