//! CA bundles that a controller in the member injects. Reverting one would break the webhook and start a write loop.

use serde_json::Value;

use super::keep;
use crate::fields::{get, items_mut, namesake, text};

/// Annotations that hand the bundle to an injector, whatever the manifest has in its place.
const INJECTORS: [&str; 4] = [
    "cert-manager.io/inject-ca-from",
    "cert-manager.io/inject-ca-from-secret",
    "cert-manager.io/inject-apiserver-ca",
    "service.beta.openshift.io/inject-cabundle",
];

/// A lone newline, which many manifests ship for an injector to replace.
const PLACEHOLDER: &str = "Cg==";

pub fn webhooks(desired: &mut Value, observed: &Value) {
    let injected = asks_for_injection(desired);
    for webhook in items_mut(desired, "/webhooks") {
        if let Some(observed) = namesake(&observed["webhooks"], webhook) {
            retain(webhook, observed, &["clientConfig", "caBundle"], injected);
        }
    }
}

pub fn conversion(desired: &mut Value, observed: &Value) {
    if desired["spec"]["conversion"]["strategy"] == "Webhook" {
        let injected = asks_for_injection(desired);
        retain(desired, observed, &["spec", "conversion", "webhook", "clientConfig", "caBundle"], injected);
    }
}

pub fn api_service(desired: &mut Value, observed: &Value) {
    // A local or unverified APIService may not have a bundle.
    if !desired["spec"]["service"].is_null() && desired["spec"]["insecureSkipTLSVerify"] != true {
        let injected = asks_for_injection(desired);
        retain(desired, observed, &["spec", "caBundle"], injected);
    }
}

fn asks_for_injection(object: &Value) -> bool {
    INJECTORS.iter().filter_map(|key| text(&object["metadata"]["annotations"][key])).any(|value| value != "false")
}

fn retain(desired: &mut Value, observed: &Value, path: &[&str], injected: bool) {
    if injected || text(get(desired, path)).is_none_or(|bundle| bundle == PLACEHOLDER) {
        keep(desired, observed, path);
    }
}
