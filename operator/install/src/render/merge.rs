//! Strategic merge patch for pod templates, as `kubectl patch` does it.
//!
//! k8s-openapi's `DeepMerge` cannot remove anything, and people need to: `runAsUser` on OpenShift, for one.

use serde_json::{Map, Value};

/// The field that identifies an item, for lists that merge. Any other list is replaced.
fn merge_key(list: &str) -> Option<&'static str> {
    match list {
        "containers" | "initContainers" | "sidecars" | "env" | "volumes" | "imagePullSecrets" | "resourceClaims"
        | "schedulingGates" => Some("name"),
        "volumeMounts" => Some("mountPath"),
        "volumeDevices" => Some("devicePath"),
        "ports" => Some("containerPort"),
        "hostAliases" => Some("ip"),
        "topologySpreadConstraints" => Some("topologyKey"),
        _ => None,
    }
}

/// `null` and `$patch: delete` remove a field or an item; `$patch: replace` does not merge a map or an item.
pub fn merge(base: &mut Value, patch: &Value) {
    let Value::Object(fields) = patch else {
        *base = patch.clone();
        return;
    };
    let mut merged = match base.take() {
        Value::Object(existing) if patch["$patch"] != "replace" => existing,
        _ => Map::new(),
    };
    for (key, value) in fields {
        match (value, merge_key(key)) {
            (Value::String(directive), _) if key == "$patch" && directive == "replace" => {}
            _ if value.is_null() || value["$patch"] == "delete" => drop(merged.remove(key)),
            (Value::Array(items), Some(id)) => {
                let list = merged.entry(key).or_insert(Value::Null);
                // A variable has a value or a source, and a volume has one source, so two never combine.
                *list = merge_list(list.take(), items, id, matches!(key.as_str(), "env" | "volumes"));
            }
            _ => merge(merged.entry(key).or_insert(Value::Null), value),
        }
    }
    *base = Value::Object(merged);
}

fn merge_list(base: Value, items: &[Value], id: &str, replace_items: bool) -> Value {
    let mut list = if let Value::Array(list) = base { list } else { Vec::new() };
    let mut added = Vec::new();
    for item in items {
        match list.iter().position(|existing| existing[id] == item[id]) {
            found if item["$patch"] == "delete" => drop(found.map(|index| list.remove(index))),
            Some(index) if replace_items => list[index] = merged(Value::Null, item),
            Some(index) => merge(&mut list[index], item),
            None => added.push(merged(Value::Null, item)),
        }
    }
    list.into_iter().chain(added).collect()
}

pub fn merged(mut base: Value, patch: &Value) -> Value {
    merge(&mut base, patch);
    base
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn patches_merge_as_kubectl_merges_them() {
        for (case, base, patch, want) in [
            ("maps by key", json!({"a": {"b": 1}}), json!({"a": {"c": 2}}), json!({"a": {"b": 1, "c": 2}})),
            ("null removes", json!({"a": 1, "b": 2}), json!({"a": null}), json!({"b": 2})),
            ("delete removes", json!({"a": {"b": 1}}), json!({"a": {"$patch": "delete"}}), json!({})),
            ("replace", json!({"a": {"b": 1}}), json!({"a": {"$patch": "replace", "c": 2}}), json!({"a": {"c": 2}})),
            ("a plain list", json!({"args": ["a"]}), json!({"args": ["b"]}), json!({"args": ["b"]})),
            (
                "containers by name, new ones last",
                json!({"containers": [{"name": "a", "image": "1"}]}),
                json!({"containers": [{"name": "b"}, {"name": "a", "tty": true}]}),
                json!({"containers": [{"name": "a", "image": "1", "tty": true}, {"name": "b"}]}),
            ),
            (
                "a variable keeps one source",
                json!({"env": [{"name": "A", "valueFrom": {}}]}),
                json!({"env": [{"name": "A", "value": "1"}]}),
                json!({"env": [{"name": "A", "value": "1"}]}),
            ),
            (
                "an item is deleted",
                json!({"volumes": [{"name": "a"}, {"name": "b"}]}),
                json!({"volumes": [{"name": "a", "$patch": "delete"}, {"name": "c", "$patch": "delete"}]}),
                json!({"volumes": [{"name": "b"}]}),
            ),
        ] {
            assert_eq!(merged(base, &patch), want, "{case}");
        }
    }
}
