//! The objects on the hub that put admission in force.

use k8s_openapi::api::admissionregistration::v1::WebhookClientConfig;
use kube::api::ApiResource;
use serde_json::{Value, json};

use crate::{
    customizations, guards,
    kind::Kind,
    server::{DEFAULT_PATH, REVIEW_TIMEOUT, VALIDATE_PATH},
};

pub const ADMISSION_API: &str = "admissionregistration.k8s.io/v1";

/// Few writes to a Cluster have anything to default. The rest, a cordon or a label during an outage, go through
/// while the webhook is down.
const CLUSTER_NEEDS_DEFAULTS: &str = "object.?spec.zone.orValue('') != '' \
    || (type(object.?spec.taints.orValue(null)) == list && object.spec.taints.exists(t, \
    t.?effect.orValue('') == 'NoExecute' && t.?timeAdded.orValue(null) == null))";

/// Every hub object that admission needs, all of them cluster-scoped. `server` is the webhook's base URL or its
/// Service, with the CA that signed its certificate.
pub fn registration(server: WebhookClientConfig) -> Vec<Value> {
    use Kind::*;

    let mut clusters = webhook("default-clusters", &server, DEFAULT_PATH, &[Cluster]);
    clusters["matchConditions"] = json!([{"name": "needs-defaults", "expression": CLUSTER_NEEDS_DEFAULTS}]);
    let policies =
        [PropagationPolicy, ClusterPropagationPolicy, OverridePolicy, ClusterOverridePolicy, ClusterTaintPolicy];

    let mut objects = vec![
        configuration(
            "MutatingWebhookConfiguration",
            &[webhook("default-policies", &server, DEFAULT_PATH, &policies), clusters],
        ),
        configuration(
            "ValidatingWebhookConfiguration",
            &[
                webhook("validate-policies", &server, VALIDATE_PATH, &policies),
                webhook("validate-customizations", &server, customizations::PATH, &[ResourceInterpreterCustomization]),
            ],
        ),
    ];
    objects.extend(guards::objects());
    objects
}

fn configuration(kind: &str, webhooks: &[Value]) -> Value {
    json!({"apiVersion": ADMISSION_API, "kind": kind, "metadata": {"name": "pennant"}, "webhooks": webhooks})
}

fn webhook(name: &str, server: &WebhookClientConfig, path: &str, kinds: &[Kind]) -> Value {
    json!({
        "name": format!("{name}.pennant.dev"),
        "clientConfig": at_path(server.clone(), path),
        "rules": kinds.iter().map(|kind| rule(&kind.resource(), &["CREATE", "UPDATE"])).collect::<Vec<_>>(),
        "admissionReviewVersions": ["v1"],
        "failurePolicy": "Fail",
        "sideEffects": "None",
        "timeoutSeconds": REVIEW_TIMEOUT.as_secs(),
    })
}

/// Matches writes to the resource itself, and so none to its status. The scope is spelled out because the list of
/// rules is atomic: left to the server's default, it would differ from what was applied.
pub fn rule(resource: &ApiResource, operations: &[&str]) -> Value {
    json!({
        "apiGroups": [resource.group],
        "apiVersions": [resource.version],
        "resources": [resource.plural],
        "operations": operations,
        "scope": "*",
    })
}

fn at_path(mut server: WebhookClientConfig, path: &str) -> WebhookClientConfig {
    if let Some(url) = &mut server.url {
        *url = format!("{}{path}", url.trim_end_matches('/'));
    }
    if let Some(service) = &mut server.service {
        service.path = Some(path.to_owned());
    }
    server
}

#[cfg(test)]
mod tests {
    use super::*;

    fn webhooks(server: Value) -> Vec<Value> {
        let objects = registration(serde_json::from_value(server).unwrap());
        objects.iter().filter_map(|object| object["webhooks"].as_array()).flatten().cloned().collect()
    }

    #[test]
    fn paths_are_added_to_a_url_or_a_service() {
        let paths = |server, pointer| -> Vec<Value> {
            webhooks(server).iter().map(|hook| hook["clientConfig"].pointer(pointer).unwrap().clone()).collect()
        };
        assert_eq!(
            paths(json!({"url": "https://hook.test/base/"}), "/url"),
            [
                "https://hook.test/base/default",
                "https://hook.test/base/default",
                "https://hook.test/base/validate",
                "https://hook.test/base/validate-customizations"
            ]
        );
        assert_eq!(
            paths(json!({"service": {"namespace": "a", "name": "b"}}), "/service/path"),
            ["/default", "/default", "/validate", "/validate-customizations"]
        );
    }

    #[test]
    fn no_webhook_is_called_for_works_bindings_or_a_status() {
        for hook in webhooks(json!({"url": "https://hook.test"})) {
            for rule in hook["rules"].as_array().unwrap() {
                assert_ne!(rule["apiGroups"][0], "work.karmada.io");
                assert!(!rule["resources"].to_string().contains(['/', '*']), "{rule}");
            }
        }
    }
}
