use k8s_openapi::ByteString;
use kube::CustomResource;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use super::Operation;

/// The kind has no `spec`: these fields stand at the top of an object, so this type reads a whole one. The derived
/// `WebhookConfigurationKind` serves only to name the kind.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(group = "config.karmada.io", version = "v1alpha1", kind = "ResourceInterpreterWebhookConfiguration")]
#[kube(doc = "HTTPS servers that say what kinds mean, wherever no script does.")]
#[kube(root = "WebhookConfigurationKind", category = "karmada-io")]
pub struct WebhookConfiguration {
    /// Of all webhooks that match, only the first by `<configuration>/<name>` is called.
    #[schemars(length(max = 100))]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["name"]))]
    pub webhooks: Vec<InterpreterWebhook>,
}

/// One server, and the questions that it answers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct InterpreterWebhook {
    /// A domain of at least three parts, such as workloads.example.com.
    #[schemars(
        length(max = 253),
        regex(pattern = r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?){2,}$")
    )]
    pub name: String,
    /// How the scheduler and every agent reach it.
    pub client_config: WebhookAddress,
    /// It is called if any of these matches.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 1000))]
    pub rules: Vec<WebhookRule>,
    /// How long a call may take. The default is 10.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = 30))]
    pub timeout_seconds: Option<i32>,
    /// The versions of ResourceInterpreterContext that it reads.
    #[schemars(length(max = 20), inner(length(max = 63)))]
    #[schemars(extend("x-kubernetes-validations" = [
        {"rule": "'v1alpha1' in self", "message": "must include v1alpha1, the only version that is sent"},
    ]))]
    pub interpreter_context_versions: Vec<String>,
}

/// Where a webhook is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    {"rule": "has(self.url) != has(self.service)", "message": "needs exactly one of url and service"},
]))]
pub struct WebhookAddress {
    /// An https URL with no user, query or fragment.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 2000), regex(pattern = r"^https://[^/?#@\s]+(/[^?#\s]*)?$"))]
    pub url: Option<String>,
    /// A Service, which each caller reaches as `<name>.<namespace>.svc` in the cluster where it runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub service: Option<WebhookService>,
    /// The PEM certificates that its own is checked against. The default is the public authorities.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>", extend("format" = "byte"))]
    pub ca_bundle: Option<ByteString>,
}

/// A Service in front of a webhook.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WebhookService {
    /// Its namespace.
    #[schemars(length(max = 63), regex(pattern = r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"))]
    pub namespace: String,
    /// Its name.
    #[schemars(length(max = 63), regex(pattern = r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"))]
    pub name: String,
    /// The path of requests.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 2000), regex(pattern = r"^(/[^?#\s]*)?$"))]
    pub path: Option<String>,
    /// Its port. The default is 443.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = 65535))]
    pub port: Option<i32>,
}

/// Operations on kinds. In each list, `*` matches everything.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WebhookRule {
    /// The operations.
    #[schemars(schema_with = "operations")]
    pub operations: Vec<String>,
    /// The API groups. The core group is "".
    #[schemars(length(min = 1))]
    pub api_groups: Vec<String>,
    /// The versions, without their group.
    #[schemars(length(min = 1))]
    pub api_versions: Vec<String>,
    /// The kinds.
    #[schemars(length(min = 1))]
    pub kinds: Vec<String>,
}

fn operations(_: &mut SchemaGenerator) -> Schema {
    let names: Vec<_> = Operation::ALL.into_iter().map(Operation::name).chain(["*"]).collect();
    json_schema!({"type": "array", "minItems": 1, "items": {"type": "string", "enum": names}})
}
