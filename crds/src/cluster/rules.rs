//! What the API server demands of a Cluster. All of it is CEL, so a cordon needs no webhook.

use kube::core::Rule;
use schemars::Schema;
use serde_json::{Value, json};

use crate::keys::CLUSTER_NAMESPACE;

const NAME: &str = "[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?";
const DNS_LABEL: &str = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
const NAME_SYNTAX: &str = "write up to 63 letters, digits, '-', '_' and '.', with a letter or digit at each end";

/// The name becomes part of a namespace's.
pub fn name() -> Rule {
    Rule::new(format!("size(self.metadata.name) <= 48 && self.metadata.name.matches('^{DNS_LABEL}$')"))
        .message("metadata.name: write up to 48 lower-case letters, digits and '-', with a letter or digit at each end")
}

pub fn spec(schema: &mut Schema) {
    let secret = |field: &str| {
        json!({
            "rule": format!("!has(self.{field}) || (self.{field}.__namespace__ == '{CLUSTER_NAMESPACE}' && self.{field}.name != '')"),
            "fieldPath": format!(".{field}"),
            "message": format!("Pennant reads Secrets only in {CLUSTER_NAMESPACE}; put the Secret there, and name it"),
        })
    };
    // These stand on the spec because a rule on a string quotes it when it fails, and a URL may hold a password.
    let url = |field: &str, pattern: &str, message: &str| {
        let rule = format!(
            "!has(self.{field}) || self.{field} == '' || (self.{field}.matches('^{pattern}$') && isURL(self.{field}))"
        );
        json!({"rule": rule, "fieldPath": format!(".{field}"), "message": message})
    };
    let rules = json!([
        {
            "rule": "self.?zone.orValue('') == '' || size(self.?zones.orValue([])) == 0",
            "fieldPath": ".zone",
            "message": "cannot be combined with zones; list every zone in zones",
        },
        url(
            "apiEndpoint",
            "https?://[^/?#@:][^/?#@]*(/[^?#]*)?",
            "must be a URL without user, query or fragment; write it like https://api.example.com:6443",
        ),
        url(
            "proxyURL",
            "(https?|socks5)://[^/?#:][^/?#]*/?",
            "must be an http, https or socks5 URL; write it like http://proxy.example.com:3128",
        ),
        secret("secretRef"),
        secret("impersonatorSecretRef"),
        {
            "rule": "!has(self.proxyHeader) || size(self.proxyHeader) == 0 || self.?proxyURL.orValue('').startsWith('http')",
            "fieldPath": ".proxyHeader",
            "message": "only an http or https proxy takes headers; set proxyURL to one, or remove them",
        },
    ]);
    let label_value = || {
        let message = format!("is not a valid label value; {NAME_SYNTAX}");
        json!({"maxLength": 63, "x-kubernetes-validations": [{"rule": format!("self.matches('^({NAME})?$')"), "message": message}]})
    };
    let taint_key = json!({
        "maxLength": 317,
        "x-kubernetes-validations": [{
            "rule": format!("self.matches('^({DNS_LABEL}([.]{DNS_LABEL})*/)?{NAME}$')"),
            "message": format!("is not a valid key; {NAME_SYNTAX}, after an optional prefix such as example.com/"),
        }],
    });
    let taints = json!({
        "maxItems": 64,
        "x-kubernetes-validations": [{
            "rule": "self.all(a, self.exists_one(b, a.key == b.key && a.effect == b.effect))",
            "message": "two taints have the same key and effect; keep one",
        }],
    });

    for (pointer, keywords) in [
        ("", json!({"x-kubernetes-validations": rules})),
        ("/properties/apiEndpoint", json!({"maxLength": 2048})),
        ("/properties/proxyURL", json!({"maxLength": 2048})),
        ("/properties/provider", label_value()),
        ("/properties/region", label_value()),
        ("/properties/zones", json!({"maxItems": 64})),
        ("/properties/zones/items", label_value()),
        ("/properties/taints", taints),
        ("/properties/taints/items/properties/key", taint_key),
        ("/properties/taints/items/properties/value", label_value()),
        ("/properties/taints/items/properties/effect", json!({"enum": ["NoSchedule", "NoExecute"]})),
    ] {
        let (Some(Value::Object(field)), Value::Object(keywords)) = (schema.pointer_mut(pointer), keywords) else {
            unreachable!("ClusterSpec has no field at {pointer}");
        };
        field.extend(keywords);
    }
}

/// `kubectl apply` refuses a field that the schema lacks, even in the status of a Cluster exported from Karmada.
pub fn status(schema: &mut Schema) {
    let Some(Value::Object(summary)) = schema.pointer_mut("/properties/resourceSummary/properties") else {
        unreachable!("ClusterStatus has no resourceSummary");
    };
    let counts = json!({
        "description": "Karmada's count of nodes in each size class. Pennant never writes it.",
        "type": "array",
        "items": {"type": "object", "x-kubernetes-preserve-unknown-fields": true},
    });
    summary.insert("allocatableModelings".to_owned(), counts);
}
