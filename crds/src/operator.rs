//! `operator.pennant.dev`: the one resource that describes an install.

mod pod;
mod schema;
mod status;

use kube::{CustomResource, KubeSchema};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use pod::*;
pub use schema::{Annotations, Labels, Schemaless};
pub use status::*;

/// What to run. An empty spec is a complete control plane with its own hub.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Deserialize, Serialize, KubeSchema)]
#[kube(
    group = "operator.pennant.dev",
    version = "v1alpha1",
    kind = "Pennant",
    namespaced,
    status = "PennantStatus",
    derive = "PartialEq",
    doc = "An install of Pennant: a control plane, or the Pull agent of one member cluster.",
    validation = schema::name_rule(),
    printcolumn = r#"{"name":"Ready","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].status"}"#,
    printcolumn = r#"{"name":"Reason","type":"string","jsonPath":".status.conditions[?(@.type==\"Ready\")].reason"}"#,
    printcolumn = r#"{"name":"Endpoint","type":"string","jsonPath":".status.endpoint"}"#,
    printcolumn = r#"{"name":"Message","type":"string","priority":1,"jsonPath":".status.conditions[?(@.type==\"Ready\")].message"}"#,
    printcolumn = r#"{"name":"Age","type":"date","jsonPath":".metadata.creationTimestamp"}"#
)]
#[schemars(extend("default" = {}, "x-kubernetes-validations" = schema::spec_rules()))]
#[serde(rename_all = "camelCase")]
pub struct PennantSpec {
    /// Options for every component. A component's own value wins, and maps merge by key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub common: Option<PodOptions>,
    /// The agent, which writes to member clusters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<PodOptions>,
    /// The scheduler, which turns templates and policies into Works.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scheduler: Option<PodOptions>,
    /// The admission webhook of the hub.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub webhook: Option<PodOptions>,
    /// The kube-apiserver of a managed hub.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub api_server: Option<ApiServer>,
    /// The kube-controller-manager of a managed hub.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub controller_manager: Option<PodOptions>,
    /// The etcd of a managed hub.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub etcd: Option<Etcd>,
    /// Use an API server that already runs as the hub. No etcd, API server or controller manager is deployed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub external_hub: Option<ExternalHub>,
    /// Make this cluster a Pull member of a hub elsewhere. Only the agent is deployed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub member: Option<Member>,
    /// How the operator issues certificates.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub certificates: Option<Certificates>,
    /// The PodMonitor and alert rules, which are added when the cluster serves those kinds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub monitoring: Option<Monitoring>,
    /// Stop changing anything, repairs and certificate renewals included. What runs keeps running.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suspend: Option<bool>,
}

/// A Secret in the namespace of the Pennant resource.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
pub struct SecretRef {
    /// The name of the Secret.
    #[schemars(length(max = 253), regex(pattern = r"^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"))]
    pub name: String,
}

/// A kubeconfig in a Secret in the namespace of the Pennant resource.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
pub struct KubeconfigRef {
    /// The name of the Secret.
    #[schemars(length(max = 253), regex(pattern = r"^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"))]
    pub name: String,
    /// The key that holds the kubeconfig. Default: kubeconfig.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
pub struct ApiServer {
    #[serde(flatten)]
    pub pod: PodOptions,
    /// Where people and Pull members reach the hub, such as https://hub.example.com. It goes into the serving
    /// certificate, the administrator's kubeconfig and status.endpoint. Default: the Service's name in this cluster.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 300), regex(pattern = schema::HTTPS_ORIGIN))]
    pub url: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
pub struct Etcd {
    #[serde(flatten)]
    pub pod: PodOptions,
    /// The volume claim of each member. It cannot be changed later.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub storage: Option<Storage>,
    /// Use an etcd that already runs. None is deployed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub external: Option<ExternalEtcd>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Storage {
    /// The size of each claim. Default: 10Gi.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 16), regex(pattern = r"^[1-9][0-9]*(Mi|Gi|Ti|M|G|T)$"))]
    pub size: Option<String>,
    /// The class of each claim. Default: the cluster's default class.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 253))]
    pub storage_class_name: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExternalEtcd {
    /// Client URLs, such as https://etcd-0.example.com:2379.
    #[schemars(length(min = 1, max = 9), inner(regex(pattern = schema::HTTPS_ORIGIN)))]
    pub endpoints: Vec<String>,
    /// A Secret with the keys ca.crt, tls.crt and tls.key, which the API server uses as a client of etcd.
    pub secret_ref: SecretRef,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExternalHub {
    /// An administrator's kubeconfig for the hub, with its credentials inline: no exec, auth provider or file path.
    pub kubeconfig_secret_ref: KubeconfigRef,
    /// Where the hub's API server reaches the webhook's Service, such as https://10.0.0.7:30443. TLS must pass through.
    /// Default: the Service's name in this cluster, which suits a hub that runs as pods here.
    #[serde(rename = "webhookURL", skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 300), regex(pattern = schema::HTTPS_ORIGIN))]
    pub webhook_url: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
pub struct Member {
    /// How the agent reaches the hub.
    pub hub: MemberHub,
    /// What the agent declares on its Cluster object.
    pub cluster: MemberCluster,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    {"rule": "has(self.bootstrap) != has(self.kubeconfigSecretRef)", "message": "set either bootstrap or kubeconfigSecretRef"}
]))]
pub struct MemberHub {
    /// Register with a bootstrap token. The agent gets a certificate of its own, and renews it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bootstrap: Option<Bootstrap>,
    /// A kubeconfig for the hub that you provide and renew, with its credentials inline: no exec, auth provider or
    /// file path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kubeconfig_secret_ref: Option<KubeconfigRef>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Bootstrap {
    /// Where the agent reaches the hub, such as https://hub.example.com.
    #[schemars(length(max = 300), regex(pattern = schema::HTTPS_ORIGIN))]
    pub url: String,
    /// The hash of the hub's certificate authority, as `pennantctl token hash` prints it.
    #[schemars(length(max = 71), regex(pattern = r"^sha256:[0-9a-f]{64}$"))]
    pub ca_cert_hash: String,
    /// A Secret with the token under the key `token`. It may be deleted once the cluster is registered.
    pub token_secret_ref: SecretRef,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
pub struct MemberCluster {
    /// The name of this cluster on the hub. It cannot be changed.
    #[schemars(length(max = 48), regex(pattern = r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"))]
    #[schemars(extend("x-kubernetes-validations" = [
        {"rule": "self == oldSelf", "message": "a cluster keeps its name; to rename it, create another Pennant resource"}
    ]))]
    pub name: String,
    /// Labels, which policies select clusters by.
    #[serde(default, deserialize_with = "schema::null_as_empty", skip_serializing_if = "Labels::is_empty")]
    #[schemars(schema_with = "schema::labels")]
    pub labels: Labels,
    /// Annotations.
    #[serde(default, deserialize_with = "schema::null_as_empty", skip_serializing_if = "Annotations::is_empty")]
    #[schemars(schema_with = "schema::annotations")]
    pub annotations: Annotations,
    /// The cloud provider.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 63), regex(pattern = schema::LABEL_VALUE))]
    pub provider: Option<String>,
    /// The region.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 63), regex(pattern = schema::LABEL_VALUE))]
    pub region: Option<String>,
    /// The zones that the cluster's nodes are in.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 64), inner(length(min = 1, max = 63), regex(pattern = schema::LABEL_VALUE)))]
    pub zones: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Certificates {
    /// How long a certificate is valid, in hours, minutes and seconds. It is renewed after two thirds. Default: 8760h.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 20), extend("x-kubernetes-validations" = schema::lifetime_rules()))]
    pub lifetime: Option<String>,
    /// More DNS names and IP addresses for the serving certificates of the API server and the webhook.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 64), inner(length(max = 253), regex(pattern = r"^(\*\.)?[A-Za-z0-9:][-A-Za-z0-9.:]*$")))]
    pub extra_names: Vec<String>,
    /// Your own certificate authorities, in place of generated ones. They cannot be changed later.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub authorities: Option<Authorities>,
}

/// Each names a Secret with tls.crt and, in PKCS #8 form, tls.key.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Authorities {
    /// Signs the hub's clients, its API server and the webhook. A Secret with tls.crt and tls.key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hub: Option<SecretRef>,
    /// Signs etcd's members and its client. A Secret with tls.crt and tls.key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub etcd: Option<SecretRef>,
    /// Signs the API server as a client of aggregated APIs. A Secret with tls.crt and tls.key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub front_proxy: Option<SecretRef>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
pub struct Monitoring {
    /// Set to false to add neither. Default: true.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enabled: Option<bool>,
    /// Labels for both objects, for a Prometheus that selects them by label.
    #[serde(default, deserialize_with = "schema::null_as_empty", skip_serializing_if = "Labels::is_empty")]
    #[schemars(schema_with = "schema::workload_labels")]
    pub labels: Labels,
}
