//! Schemas and CEL rules. The host has no webhook, so the CRD refuses what it can by itself.

use std::borrow::Cow;
use std::collections::BTreeMap;

use kube::core::Rule;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value, json};

pub type Labels = BTreeMap<String, String>;
pub type Annotations = BTreeMap<String, String>;

/// A piece of a Kubernetes type. Its schema would make the CRD too large for `kubectl apply`, so the operator checks it.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(transparent)]
pub struct Schemaless(pub Map<String, Value>);

impl JsonSchema for Schemaless {
    fn schema_name() -> Cow<'static, str> {
        "Schemaless".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "object", "x-kubernetes-preserve-unknown-fields": true})
    }
}

/// `host_crd` says why a map can be null.
pub fn null_as_empty<'de, D: Deserializer<'de>>(map: D) -> Result<BTreeMap<String, String>, D::Error> {
    Ok(Option::deserialize(map)?.unwrap_or_default())
}

pub const HTTPS_ORIGIN: &str = r"^https://([A-Za-z0-9][-A-Za-z0-9.]*|\[[0-9A-Fa-f:]+\])(:[0-9]{1,5})?$";
pub const LABEL_VALUE: &str = r"^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$";
const KEY: &str = r"^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$";

/// Bounds the estimated cost of the rules, which the API server limits.
const MAX_KEYS: u32 = 64;

fn rule(rule: impl Into<String>, message: &str) -> Value {
    json!({"rule": rule.into(), "message": message})
}

fn field_rule(field: &str, rule: impl Into<String>, message: &str) -> Value {
    json!({"rule": rule.into(), "message": message, "fieldPath": field})
}

/// Requires `test` of every key `k`, and names the first key that fails it.
fn each_key(test: &str, complaint: &str) -> Value {
    json!({
        "rule": format!("self.all(k, {test})"),
        "message": format!("a key {complaint}"),
        "messageExpression": format!("'%s {complaint}'.format([self.filter(k, !({test}))[0]])"),
    })
}

/// Spelled out with `has`, because the API server cannot bound the cost of comparing optional strings.
fn unchanged(path: &str, default: &str) -> String {
    let value = |root: &str| {
        let parents = path.match_indices('.').map(|(end, _)| &path[..end]);
        let present: Vec<_> = parents.chain([path]).map(|field| format!("has({root}.{field})")).collect();
        format!("({} ? {root}.{path} : {default})", present.join(" && "))
    };
    format!("{} == {}", value("self"), value("oldSelf"))
}

fn string_map(values: Value, rules: &[Value]) -> Schema {
    json_schema!({
        "type": "object", "maxProperties": MAX_KEYS, "additionalProperties": values, "x-kubernetes-validations": rules,
    })
}

fn valid_keys() -> Value {
    each_key(
        &format!("k.matches('{KEY}') && k.indexOf('/') < 254"),
        "is not a valid key: use up to 63 letters, digits, dashes, dots and underscores, after an optional DNS name and a slash",
    )
}

fn no_operator_keys() -> Value {
    each_key("!k.startsWith('operator.pennant.dev/')", "belongs to the operator: use another prefix")
}

fn label_values() -> Value {
    let valid = rule(
        format!("self.matches('{LABEL_VALUE}')"),
        "is not a valid label value: use letters, digits, dashes, dots and underscores, with a letter or digit at each end",
    );
    json!({"type": "string", "maxLength": 63, "x-kubernetes-validations": [valid]})
}

pub fn labels(_: &mut SchemaGenerator) -> Schema {
    string_map(label_values(), &[valid_keys()])
}

pub fn workload_labels(_: &mut SchemaGenerator) -> Schema {
    let no_selector_keys = each_key(
        "!(k in ['app.kubernetes.io/name', 'app.kubernetes.io/instance', 'app.kubernetes.io/component'])",
        "is part of the selector, which never changes: use another key",
    );
    string_map(label_values(), &[valid_keys(), no_selector_keys, no_operator_keys()])
}

pub fn annotations(_: &mut SchemaGenerator) -> Schema {
    string_map(json!({"type": "string"}), &[valid_keys(), no_operator_keys()])
}

pub fn flags(_: &mut SchemaGenerator) -> Schema {
    let names = each_key("k.matches('^[A-Za-z0-9][-A-Za-z0-9_.]*$')", "is not the name of a flag: leave out -- and =");
    string_map(json!({"type": "string"}), &[names])
}

pub fn count_or_percent(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"x-kubernetes-int-or-string": true, "pattern": "^(100|[0-9]{1,2})%$", "minimum": 0, "maximum": 100})
}

pub fn conditions(generator: &mut SchemaGenerator) -> Schema {
    json_schema!({
        "type": "array",
        "items": generator.subschema_for::<k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition>(),
        "x-kubernetes-list-type": "map",
        "x-kubernetes-list-map-keys": ["type"],
    })
}

pub fn name_rule() -> Rule {
    Rule::new("self.metadata.name.matches('^[a-z][-a-z0-9]{0,39}$')").message(
        "metadata.name starts the names of Services: use up to 40 lower-case letters, digits and dashes, a letter first",
    )
}

pub fn lifetime_rules() -> Vec<Value> {
    vec![rule(
        "self.matches('^([0-9]{1,5}h)?([0-9]{1,5}m)?([0-9]{1,8}s)?$') && self != '' \
         && duration(self) >= duration('2m') && duration(self) <= duration('87600h')",
        "use a duration from 2m to 87600h, such as 2160h",
    )]
}

pub fn spec_rules() -> Vec<Value> {
    let mut rules = vec![
        field_rule(".member", "!has(self.member) || !has(self.externalHub)", "set member or externalHub, not both"),
        field_rule(".etcd.replicas", "self.?etcd.?replicas.orValue(1) in [1, 3]", "etcd has 1 or 3 members"),
        field_rule(
            ".etcd.strategy",
            "!self.?etcd.?strategy.hasValue()",
            "etcd rolls one member at a time; remove this",
        ),
        field_rule(
            ".etcd.service",
            ["type", "nodePort", "loadBalancerClass", "loadBalancerSourceRanges"]
                .map(|field| format!("!self.?etcd.?service.?{field}.hasValue()"))
                .join(" && "),
            "the Service of etcd is headless and takes only annotations",
        ),
        field_rule(
            ".etcd.replicas",
            unchanged("etcd.replicas", "1"),
            "the number of members is fixed when etcd first starts; to change it, restore a snapshot into a new install",
        ),
        field_rule(
            ".etcd.storage",
            [unchanged("etcd.storage.size", "'10Gi'"), unchanged("etcd.storage.storageClassName", "''")].join(" && "),
            "a StatefulSet's claims cannot be changed; to grow a volume, edit its PersistentVolumeClaim",
        ),
        field_rule(
            ".certificates.authorities",
            ["hub", "etcd", "frontProxy"]
                .map(|authority| unchanged(&format!("certificates.authorities.{authority}.name"), "''"))
                .join(" && "),
            "another authority would lock out every client; delete this resource and create it again to change one",
        ),
    ];
    for (field, is_set) in [
        (".externalHub", "has(SPEC.externalHub)"),
        (".member", "has(SPEC.member)"),
        (".etcd.external", "(has(SPEC.etcd) && has(SPEC.etcd.external))"),
    ] {
        rules.push(field_rule(
            field,
            ["self", "oldSelf"].map(|root| is_set.replace("SPEC", root)).join(" == "),
            "adding or removing this would replace the hub; delete this resource and create it again",
        ));
    }
    for component in ["agent", "scheduler", "controllerManager"] {
        let rule = format!("!self.?{component}.?service.hasValue()");
        rules.push(field_rule(&format!(".{component}.service"), rule, "this component has no Service; remove this"));
    }
    for field in ["apiServer", "controllerManager", "etcd"] {
        let rule = format!("!has(self.externalHub) || !has(self.{field})");
        rules.push(field_rule(
            &format!(".{field}"),
            rule,
            "is not deployed with an externalHub; remove one of the two",
        ));
    }
    for field in ["scheduler", "webhook", "apiServer", "controllerManager", "etcd", "certificates"] {
        let rule = format!("!has(self.member) || !has(self.{field})");
        rules.push(field_rule(&format!(".{field}"), rule, "a member runs only the agent; remove this or member"));
    }
    rules
}
