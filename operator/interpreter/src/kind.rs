//! The kinds that have built-in rules, and the facts about them that need no object.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde_json::Value;

/// The ConfigMap in which each cluster publishes its own CA to every namespace.
pub const ROOT_CA: &str = "kube-root-ca.crt";

/// The labels that an API server gives a Job's pods, unless `manualSelector` is set.
pub const JOB_LABELS: [&str; 4] =
    ["controller-uid", "batch.kubernetes.io/controller-uid", "job-name", "batch.kubernetes.io/job-name"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    ApiService,
    ClusterRole,
    ConfigMap,
    CronJob,
    CustomResourceDefinition,
    DaemonSet,
    Deployment,
    Event,
    HorizontalPodAutoscaler,
    Ingress,
    Job,
    Namespace,
    PersistentVolume,
    PersistentVolumeClaim,
    Pod,
    PodDisruptionBudget,
    ReplicaSet,
    ReplicationController,
    Secret,
    Service,
    ServiceAccount,
    StatefulSet,
    WebhookConfiguration,
    Other,
}

impl Kind {
    pub fn new(group: &str, kind: &str) -> Self {
        match (group, kind) {
            ("", "ConfigMap") => Self::ConfigMap,
            ("" | "events.k8s.io", "Event") => Self::Event,
            ("", "Namespace") => Self::Namespace,
            ("", "PersistentVolume") => Self::PersistentVolume,
            ("", "PersistentVolumeClaim") => Self::PersistentVolumeClaim,
            ("", "Pod") => Self::Pod,
            ("", "ReplicationController") => Self::ReplicationController,
            ("", "Secret") => Self::Secret,
            ("", "Service") => Self::Service,
            ("", "ServiceAccount") => Self::ServiceAccount,
            ("admissionregistration.k8s.io", "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration") => {
                Self::WebhookConfiguration
            }
            ("apiextensions.k8s.io", "CustomResourceDefinition") => Self::CustomResourceDefinition,
            ("apiregistration.k8s.io", "APIService") => Self::ApiService,
            ("apps", "DaemonSet") => Self::DaemonSet,
            ("apps", "Deployment") => Self::Deployment,
            ("apps", "ReplicaSet") => Self::ReplicaSet,
            ("apps", "StatefulSet") => Self::StatefulSet,
            ("autoscaling", "HorizontalPodAutoscaler") => Self::HorizontalPodAutoscaler,
            ("batch", "CronJob") => Self::CronJob,
            ("batch", "Job") => Self::Job,
            ("networking.k8s.io", "Ingress") => Self::Ingress,
            ("policy", "PodDisruptionBudget") => Self::PodDisruptionBudget,
            ("rbac.authorization.k8s.io", "ClusterRole") => Self::ClusterRole,
            _ => Self::Other,
        }
    }

    pub fn of(object: &Value) -> Self {
        let (Some(api_version), Some(kind)) = (object["apiVersion"].as_str(), object["kind"].as_str()) else {
            return Self::Other;
        };
        Self::new(api_version.split_once('/').map_or("", |(group, _)| group), kind)
    }

    pub fn pod_template(self) -> Option<&'static str> {
        match self {
            Self::DaemonSet
            | Self::Deployment
            | Self::Job
            | Self::ReplicaSet
            | Self::ReplicationController
            | Self::StatefulSet => Some("/spec/template"),
            Self::CronJob => Some("/spec/jobTemplate/spec/template"),
            Self::Pod => Some(""),
            _ => None,
        }
    }
}

/// The JSON pointer to the `metadata` and `spec` of the kind's pods. For a Pod it is empty: the object itself.
pub fn pod_template(group: &str, kind: &str) -> Option<&'static str> {
    Kind::new(group, kind).pod_template()
}

/// Whether deleting an object of this kind can destroy data that the hub cannot restore.
pub fn holds_data(group: &str, kind: &str) -> bool {
    matches!(Kind::new(group, kind), Kind::PersistentVolume | Kind::PersistentVolumeClaim)
}

/// The other objects that go when one is deleted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    /// Everything in the namespace.
    Namespace,
    /// Every instance of the defined kind.
    CustomResources,
}

pub fn contents(group: &str, kind: &str) -> Option<Contents> {
    match Kind::new(group, kind) {
        Kind::Namespace => Some(Contents::Namespace),
        Kind::CustomResourceDefinition => Some(Contents::CustomResources),
        _ => None,
    }
}

/// Whether Kubernetes puts this object into a namespace by itself, so that nobody would miss it.
pub fn made_by_kubernetes(group: &str, kind: &str, metadata: &ObjectMeta) -> bool {
    let name = metadata.name.as_deref().unwrap_or_default();
    match Kind::new(group, kind) {
        Kind::Event => true,
        Kind::ServiceAccount => name == "default",
        Kind::ConfigMap => name == ROOT_CA,
        Kind::Secret => {
            let account = metadata.annotations.as_ref().and_then(|all| all.get("kubernetes.io/service-account.name"));
            name.starts_with("default-token-") && account.is_some_and(|account| account == "default")
        }
        _ => false,
    }
}

pub fn is_token(secret: &Value) -> bool {
    secret["type"] == "kubernetes.io/service-account-token"
}

pub fn is_aggregated(cluster_role: &Value) -> bool {
    !cluster_role["aggregationRule"].is_null()
}

pub fn has_generated_selector(job: &Value) -> bool {
    job["spec"]["manualSelector"] != true
}
