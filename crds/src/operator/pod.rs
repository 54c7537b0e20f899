//! The options that `common` and every component share.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::schema::{self, Annotations, Labels, Schemaless};

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PodOptions {
    /// Labels of the Deployment or StatefulSet.
    #[serde(default, deserialize_with = "schema::null_as_empty", skip_serializing_if = "Labels::is_empty")]
    #[schemars(schema_with = "schema::workload_labels")]
    pub labels: Labels,
    /// Annotations of the Deployment or StatefulSet.
    #[serde(default, deserialize_with = "schema::null_as_empty", skip_serializing_if = "Annotations::is_empty")]
    #[schemars(schema_with = "schema::annotations")]
    pub annotations: Annotations,
    /// Labels of the pods.
    #[serde(default, deserialize_with = "schema::null_as_empty", skip_serializing_if = "Labels::is_empty")]
    #[schemars(schema_with = "schema::workload_labels")]
    pub pod_labels: Labels,
    /// Annotations of the pods.
    #[serde(default, deserialize_with = "schema::null_as_empty", skip_serializing_if = "Annotations::is_empty")]
    #[schemars(schema_with = "schema::annotations")]
    pub pod_annotations: Annotations,
    /// How many pods. Default: 1, or what an autoscaler has set. etcd takes 1 or 3, and not from common.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = 100))]
    pub replicas: Option<i32>,
    /// The image. From common, etcd and the Kubernetes components take only registry and pullPolicy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<Image>,
    /// Secrets to pull images with, as in a pod. They add to those of common.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image_pull_secrets: Option<Vec<Schemaless>>,
    /// Requests and limits of the component's container. They replace the default requests.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resources: Option<Schemaless>,
    /// Environment variables of the component's container. They merge with those of common by name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub env: Option<Vec<Schemaless>>,
    /// Flags, by name without the dashes. They replace the operator's flag of that name, and an empty value gives a
    /// bare flag. Those of common reach only the agent, scheduler and webhook.
    #[serde(default, deserialize_with = "schema::null_as_empty", skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(schema_with = "schema::flags")]
    pub extra_args: BTreeMap<String, String>,
    /// More volumes, as in a pod. They merge with those of common by name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub volumes: Option<Vec<Schemaless>>,
    /// More mounts in the component's container. They merge with those of common by path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub volume_mounts: Option<Vec<Schemaless>>,
    /// More containers, as in a pod. They merge with those of common by name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sidecars: Option<Vec<Schemaless>>,
    /// Labels that a node must have.
    #[serde(default, deserialize_with = "schema::null_as_empty", skip_serializing_if = "Labels::is_empty")]
    #[schemars(schema_with = "schema::labels")]
    pub node_selector: Labels,
    /// Tolerations, as in a pod. They replace those of common.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tolerations: Option<Vec<Schemaless>>,
    /// Affinity, as in a pod. By default a component's pods prefer different nodes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub affinity: Option<Schemaless>,
    /// Spread constraints, as in a pod. One without a labelSelector selects the component's own pods.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topology_spread_constraints: Option<Vec<Schemaless>>,
    /// The priority class of the pods.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub priority_class_name: Option<String>,
    /// The security context of the pods, merged over defaults that pass the restricted level.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pod_security_context: Option<Schemaless>,
    /// The security context of the component's container, merged over defaults that pass the restricted level.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub security_context: Option<Schemaless>,
    /// Annotations of the component's ServiceAccount.
    #[serde(default, deserialize_with = "schema::null_as_empty", skip_serializing_if = "Annotations::is_empty")]
    #[schemars(schema_with = "schema::annotations")]
    pub service_account_annotations: Annotations,
    /// The strategy of the Deployment. By default a new pod is ready before an old one stops. Not for etcd.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strategy: Option<Schemaless>,
    /// The PodDisruptionBudget. By default a component with several replicas may lose one at a time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disruption_budget: Option<DisruptionBudget>,
    /// The Service of the API server, the webhook or etcd. That of etcd takes only annotations.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub service: Option<ServiceOptions>,
    /// How much the component logs. Default: info.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log_level: Option<LogLevel>,
    /// A strategic merge patch for the pod template, applied last. The component's container is named as in its
    /// app.kubernetes.io/component label.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pod_template: Option<Schemaless>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Image {
    /// Replaces the registry of the image, such as registry.example.com/mirror.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(regex(pattern = r"^[^\s@]*[^\s@/]$"))]
    pub registry: Option<String>,
    /// The name of the image, without a tag.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(regex(pattern = r"^([^\s@/]+/)*[^\s@/:]+$"))]
    pub repository: Option<String>,
    /// The tag.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(regex(pattern = r"^[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}$"))]
    pub tag: Option<String>,
    /// The digest, such as sha256:...
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(regex(pattern = r"^[a-z0-9]+:[a-f0-9]{32,}$"))]
    pub digest: Option<String>,
    /// When to pull. Default: IfNotPresent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pull_policy: Option<PullPolicy>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[schemars(extend("x-kubernetes-validations" = [
    {"rule": "!has(self.minAvailable) || !has(self.maxUnavailable)", "message": "set minAvailable or maxUnavailable, not both"}
]))]
#[serde(rename_all = "camelCase")]
pub struct DisruptionBudget {
    /// Whether there is a budget. Default: when a bound is given or there are several replicas.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enabled: Option<bool>,
    /// How many pods, or what percentage, must stay.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "schema::count_or_percent")]
    pub min_available: Option<IntOrString>,
    /// How many pods, or what percentage, may be down.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "schema::count_or_percent")]
    pub max_unavailable: Option<IntOrString>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ServiceOptions {
    /// How the Service is exposed. Default: ClusterIP.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub r#type: Option<ServiceType>,
    /// Annotations of the Service.
    #[serde(default, deserialize_with = "schema::null_as_empty", skip_serializing_if = "Annotations::is_empty")]
    #[schemars(schema_with = "schema::annotations")]
    pub annotations: Annotations,
    /// A fixed node port, for the types NodePort and LoadBalancer.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = 65535))]
    pub node_port: Option<i32>,
    /// The load balancer implementation, for the type LoadBalancer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub load_balancer_class: Option<String>,
    /// The client networks that the load balancer admits, for the type LoadBalancer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub load_balancer_source_ranges: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
pub enum PullPolicy {
    Always,
    #[default]
    IfNotPresent,
    Never,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
pub enum ServiceType {
    #[default]
    ClusterIP,
    NodePort,
    LoadBalancer,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LogLevel {
    Error,
    Warn,
    #[default]
    Info,
    Debug,
}
