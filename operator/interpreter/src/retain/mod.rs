//! Keeps, in an update, the fields that a member's API server or controllers own.

mod ca_bundle;
mod pod;
mod service;

use pennant_crds::keys;
use serde_json::Value;

use crate::fields::{get, is_unset, items, namesake, set};
use crate::kind::{JOB_LABELS, Kind, has_generated_selector, is_aggregated, is_token};

pub fn retain(desired: &mut Value, observed: &Value) {
    match Kind::of(desired) {
        Kind::Deployment | Kind::ReplicaSet => replicas(desired, observed),
        Kind::StatefulSet => {
            replicas(desired, observed);
            keep_additions(desired, observed, &["spec", "volumeClaimTemplates"]);
        }
        Kind::Job => job(desired, observed),
        Kind::Pod => pod::retain(desired, observed),
        Kind::Service => {
            service::retain(desired, observed);
            crate::bundled::retain_service_selector(desired, observed);
        }
        // The default class is given only at creation, and an Ingress that loses it is no longer served.
        Kind::Ingress if desired["metadata"]["annotations"]["kubernetes.io/ingress.class"].is_null() => {
            fill(desired, observed, &["spec", "ingressClassName"]);
        }
        Kind::PersistentVolumeClaim => {
            keep(desired, observed, &["spec", "volumeName"]);
            fill(desired, observed, &["spec", "storageClassName"]);
            fill(desired, observed, &["spec", "volumeAttributesClassName"]);
        }
        Kind::PersistentVolume => {
            keep(desired, observed, &["spec", "claimRef"]);
            fill(desired, observed, &["spec", "nodeAffinity"]);
        }
        Kind::ServiceAccount => {
            merge_by_name(desired, observed, "secrets");
            merge_by_name(desired, observed, "imagePullSecrets");
        }
        Kind::Secret if is_token(desired) => keep(desired, observed, &["data"]),
        Kind::ClusterRole if is_aggregated(desired) => keep(desired, observed, &["rules"]),
        Kind::Namespace => keep(desired, observed, &["spec", "finalizers"]),
        Kind::WebhookConfiguration => ca_bundle::webhooks(desired, observed),
        Kind::CustomResourceDefinition => ca_bundle::conversion(desired, observed),
        Kind::ApiService => ca_bundle::api_service(desired, observed),
        _ => {}
    }
}

pub fn replicas(desired: &mut Value, observed: &Value) {
    if desired["metadata"]["labels"][keys::RETAIN_REPLICAS] == "true" {
        keep(desired, observed, &["spec", "replicas"]);
    }
}

fn job(desired: &mut Value, observed: &Value) {
    if has_generated_selector(desired) {
        keep(desired, observed, &["spec", "selector"]);
        for label in JOB_LABELS {
            keep(desired, observed, &["spec", "template", "metadata", "labels", label]);
        }
    }
    // A new parallelism splits the completions anew, but only an Indexed Job's may change, and only to equal it.
    let spec = &desired["spec"];
    if spec["completionMode"] != "Indexed" || spec["completions"] != spec["parallelism"] {
        keep(desired, observed, &["spec", "completions"]);
    }
    fill(desired, observed, &["spec", "managedBy"]);
    pod::retain_job_template(desired, observed);
}

fn merge_by_name(desired: &mut Value, observed: &Value, field: &str) {
    let added = items(&observed[field]).iter().filter(|item| namesake(&desired[field], item).is_none());
    let merged: Vec<Value> = items(&desired[field]).iter().chain(added).cloned().collect();
    if !merged.is_empty() {
        set(desired, &[field], merged.into());
    }
}

/// The member's value wins, if it has one.
pub fn keep(desired: &mut Value, observed: &Value, path: &[&str]) {
    let value = get(observed, path);
    if !value.is_null() {
        set(desired, path, value.clone());
    }
}

/// The member's value stands where the template gives none.
pub fn fill(desired: &mut Value, observed: &Value, path: &[&str]) {
    if get(desired, path).is_null() {
        keep(desired, observed, path);
    }
}

/// For immutable fields: the member's value stands if its admission only added to the template's. A real difference
/// is left in, so that the member refuses it and the user learns that the change did not arrive.
pub fn keep_additions(desired: &mut Value, observed: &Value, path: &[&str]) {
    if extends(get(observed, path), get(desired, path)) {
        keep(desired, observed, path);
    }
}

fn extends(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Object(_), Value::Object(part)) => part.iter().all(|(key, value)| extends(&whole[key], value)),
        (Value::Array(whole), Value::Array(part)) => {
            let mut rest = whole.iter();
            part.iter().all(|wanted| rest.any(|item| extends(item, wanted)))
        }
        _ => part.is_null() || whole == part || (whole.is_null() && is_unset(part)),
    }
}
