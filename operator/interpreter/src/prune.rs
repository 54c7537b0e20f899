//! Removes from a template what the hub filled in, which would be wrong or refused in a member.

use serde_json::{Value, json};

use crate::fields::{is_unset, items, items_mut, remove};
use crate::kind::{JOB_LABELS, Kind, has_generated_selector, is_aggregated, is_token};

const BOUND_BY_CONTROLLER: &str = "pv.kubernetes.io/bound-by-controller";

/// Call it while the template still has its `managedFields`, which tell a user's choice from the hub's.
/// Status and the metadata that every kind has are left to the caller.
pub fn prune(template: &mut Value) {
    match Kind::of(template) {
        Kind::Deployment => remove_annotations(
            template,
            &["deployment.kubernetes.io/revision", "deployment.kubernetes.io/revision-history"],
        ),
        Kind::DaemonSet => remove_annotations(template, &["deprecated.daemonset.template.generation"]),
        Kind::Job => job(template),
        Kind::Pod => remove_unchosen(template, &["priority", "priorityClassName", "preemptionPolicy", "overhead"]),
        Kind::Service => service(template),
        Kind::Ingress => remove_unchosen(template, &["ingressClassName"]),
        Kind::PersistentVolumeClaim => claim(template),
        Kind::PersistentVolume => volume(template),
        Kind::ServiceAccount => service_account(template),
        Kind::Secret if is_token(template) => {
            remove(template, &["data"]);
            remove_annotations(template, &["kubernetes.io/service-account.uid"]);
            for label in ["kubernetes.io/legacy-token-last-used", "kubernetes.io/legacy-token-invalid-since"] {
                remove(template, &["metadata", "labels", label]);
            }
        }
        Kind::ClusterRole if is_aggregated(template) => _ = remove(template, &["rules"]),
        Kind::Namespace => _ = remove(template, &["spec", "finalizers"]),
        _ => {}
    }
}

fn job(job: &mut Value) {
    // A member that cleaned up its finished Job would be sent it again.
    remove(job, &["spec", "ttlSecondsAfterFinished"]);
    if has_generated_selector(job) {
        for label in JOB_LABELS {
            remove(job, &["spec", "selector", "matchLabels", label]);
            remove(job, &["spec", "template", "metadata", "labels", label]);
            // A Job without labels is given those of its pods.
            remove(job, &["metadata", "labels", label]);
        }
    }
}

fn service(service: &mut Value) {
    // Even an address that the user chose had to come from the hub's range, which is not the member's.
    if service["spec"]["clusterIP"] != "None" {
        remove(service, &["spec", "clusterIP"]);
        remove(service, &["spec", "clusterIPs"]);
    }
    remove_unchosen(service, &["healthCheckNodePort", "ipFamilies", "ipFamilyPolicy"]);

    let chosen: Vec<bool> =
        items(&service["spec"]["ports"]).iter().map(|port| chose_node_port(service, port)).collect();
    for (port, chosen) in items_mut(service, "/spec/ports").iter_mut().zip(chosen) {
        if !chosen {
            remove(port, &["nodePort"]);
        }
    }
}

fn chose_node_port(service: &Value, port: &Value) -> bool {
    let key = format!(r#"k:{{"port":{},"protocol":{}}}"#, port["port"], port.get("protocol").unwrap_or(&json!("TCP")));
    chosen(service, |spec| &spec["f:ports"][&key]["f:nodePort"])
}

fn claim(claim: &mut Value) {
    if bound_by_controller(claim) {
        remove(claim, &["spec", "volumeName"]);
    }
    remove_unchosen(claim, &["storageClassName"]);
    remove_annotations(
        claim,
        &[
            BOUND_BY_CONTROLLER,
            "pv.kubernetes.io/bind-completed",
            "volume.kubernetes.io/selected-node",
            "volume.kubernetes.io/storage-provisioner",
            "volume.beta.kubernetes.io/storage-provisioner",
        ],
    );
}

fn volume(volume: &mut Value) {
    // A member takes a foreign UID for a claim that was deleted, and reclaims the volume.
    remove(volume, &["spec", "claimRef", "uid"]);
    remove(volume, &["spec", "claimRef", "resourceVersion"]);
    remove_annotations(volume, &[BOUND_BY_CONTROLLER]);
}

fn bound_by_controller(object: &Value) -> bool {
    !object["metadata"]["annotations"][BOUND_BY_CONTROLLER].is_null()
}

fn service_account(account: &mut Value) {
    let generated = format!("{}-token-", account["metadata"]["name"].as_str().unwrap_or_default());
    if let Some(secrets) = account.get_mut("secrets").and_then(Value::as_array_mut) {
        secrets.retain(|secret| !secret["name"].as_str().is_some_and(|name| name.starts_with(&generated)));
    }
    if is_unset(&account["secrets"]) {
        remove(account, &["secrets"]);
    }
}

fn remove_annotations(object: &mut Value, keys: &[&str]) {
    for key in keys {
        remove(object, &["metadata", "annotations", key]);
    }
}

fn remove_unchosen(object: &mut Value, spec_fields: &[&str]) {
    for field in spec_fields {
        if !chosen(object, |spec| &spec[format!("f:{field}")]) {
            remove(object, &["spec", field]);
        }
    }
}

/// Whether a client set the field that `find` picks from a manager's part of the spec. What allocation and admission
/// fill in has no manager. With no managers at all nothing is known, and the field counts as chosen.
fn chosen(object: &Value, find: impl Fn(&Value) -> &Value) -> bool {
    let managers = items(&object["metadata"]["managedFields"]);
    managers.is_empty() || managers.iter().any(|manager| !find(&manager["fieldsV1"]["f:spec"]).is_null())
}
