//! Real mutating admission for a host cluster, such as a service mesh or a policy engine would install.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::{server::Server, wait::eventually};

/// The label and the annotation that admission adds.
pub const INJECTED: &str = "example.test/injected";

const API: &str = "admissionregistration.k8s.io/v1beta1";

/// Adds [`INJECTED`] to workloads, their pod templates, pods, Services, accounts and Secrets in `namespace`.
///
/// It fires only on CREATE, so a key that the operator loses stays lost. Both objects are named after the namespace.
pub async fn inject_on_create(host: &Server, namespace: &str) -> Result<()> {
    let keys = format!("{{'{INJECTED}': 'yes'}}");
    let metadata = |path: &str| format!("metadata: {path}.metadata{{labels: {keys}, annotations: {keys}}}");
    let template =
        format!("spec: Object.spec{{template: Object.spec.template{{{}}}}}", metadata("Object.spec.template"));
    for (name, group, resources, fields) in [
        ("workloads", "apps", json!(["deployments", "statefulsets"]), format!("{}, {template}", metadata("Object"))),
        ("core", "", json!(["pods", "services", "serviceaccounts", "secrets"]), metadata("Object")),
    ] {
        let name = format!("{namespace}-{name}");
        let policy = json!({
            "matchConstraints": {
                "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}},
                "resourceRules": [{"apiGroups": [group], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": resources}],
            },
            "reinvocationPolicy": "Never",
            "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": format!("Object{{{fields}}}")}}],
        });
        for (kind, plural, spec) in [
            ("MutatingAdmissionPolicy", "mutatingadmissionpolicies", policy),
            ("MutatingAdmissionPolicyBinding", "mutatingadmissionpolicybindings", json!({"policyName": name})),
        ] {
            let object = json!({"apiVersion": API, "kind": kind, "metadata": {"name": name}, "spec": spec});
            host.apply(&format!("/apis/{API}/{plural}/{name}"), &object).await?;
        }
    }
    // The API server loads policies in the background, in the order of their creation.
    let probe = format!("/api/v1/namespaces/{namespace}/secrets?dryRun=All");
    eventually(30, || async {
        let request = http::Request::post(&probe).header("content-type", "application/json");
        let admitted: Value =
            host.client().request(request.body(br#"{"metadata": {"name": "probe"}}"#.to_vec())?).await?;
        ensure!(has_injected_keys(&admitted), "the admission policy is not in force");
        Ok(())
    })
    .await
}

pub fn has_injected_keys(object: &Value) -> bool {
    ["labels", "annotations"].iter().all(|map| object["metadata"][map][INJECTED] == "yes")
}
