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
    let unused = |field: &str, test: &str, why: &str| {
        let message = format!("would have no effect, since {why}; remove it");
        json!({"rule": format!("!has(self.{field}){test}"), "fieldPath": format!(".{field}"), "message": message, "reason": "FieldValueForbidden"})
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
        {
            "rule": format!("!has(self.secretRef) || (self.secretRef.__namespace__ == '{CLUSTER_NAMESPACE}' && self.secretRef.name != '')"),
            "fieldPath": ".secretRef",
            "message": format!("the agent reads Secrets only in {CLUSTER_NAMESPACE}; put the Secret there, and name it"),
        },
        unused("resourceModels", " || size(self.resourceModels) == 0", "Pennant fits replicas on the real nodes"),
        unused("proxyHeader", " || size(self.proxyHeader) == 0", "Pennant sends no headers to a proxy yet"),
        unused("impersonatorSecretRef", "", "Pennant does not serve clusters/proxy yet"),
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
