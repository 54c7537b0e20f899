//! Whether a live object already is what the operator wants.

use pennant_runtime::hash::Hash;
use serde_json::Value;

/// Holds a digest of the whole wanted object, which is how a removed field is noticed.
///
/// It is also the key that the operator always owns among the annotations. Server-side apply drops a whole map once
/// its last owned key goes, and with it any key that admission added, because such a key has no owner.
pub const DIGEST_ANNOTATION: &str = "operator.pennant.dev/digest";

pub fn digest(value: &Value) -> String {
    Hash::of(value).to_string()
}

/// The object with its own digest added.
pub fn stamped(mut object: Value) -> Value {
    object["metadata"]["annotations"][DIGEST_ANNOTATION] = digest(&object).into();
    object
}

/// A digest of what an edit can change, so not of the status or the resource version.
pub fn content_digest(live: &Value) -> String {
    let mut content = live.clone();
    content["status"] = Value::Null;
    for volatile in ["resourceVersion", "generation", "managedFields"] {
        content["metadata"][volatile] = Value::Null;
    }
    digest(&content)
}

/// Whether `live` has everything in `wanted`. Defaults and other people's keys make no difference.
pub fn satisfies(live: &Value, wanted: &Value) -> bool {
    match (live, wanted) {
        (_, Value::Null) => true,
        (Value::Object(_), Value::Object(fields)) => fields.iter().all(|(key, field)| match key.as_str() {
            // One more key changes what these select, and the API server treats them as one value.
            "selector" | "nodeSelector" => live[key] == *field,
            _ => satisfies(&live[key], field),
        }),
        (Value::Array(found), Value::Array(items)) => {
            found.len() == items.len() && found.iter().zip(items).all(|(found, item)| satisfies(found, item))
        }
        (Value::Null, Value::Array(items)) => items.is_empty(),
        (Value::Number(found), Value::Number(number)) => found.as_f64() == number.as_f64(),
        _ => live == wanted,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_change_to_a_wanted_field_is_drift() {
        for (case, live, wanted, want) in [
            ("a foreign key", json!({"labels": {"a": "1", "b": "2"}}), json!({"labels": {"a": "1"}}), true),
            ("a default in a list item", json!([{"port": 1, "protocol": "TCP"}]), json!([{"port": 1}]), true),
            ("an omitted empty list", json!({}), json!({"names": []}), true),
            ("a float read back as an integer", json!({"minimum": 0}), json!({"minimum": 0.0}), true),
            ("a changed value", json!({"image": "b"}), json!({"image": "a"}), false),
            ("a removed false", json!({}), json!({"privileged": false}), false),
            ("an added subject", json!(["a", "b"]), json!(["a"]), false),
            ("a narrowed selector", json!({"selector": {"a": "1", "b": "2"}}), json!({"selector": {"a": "1"}}), false),
        ] {
            assert_eq!(satisfies(&live, &wanted), want, "{case}");
        }
    }

    #[test]
    fn a_removed_key_is_noticed_through_the_digest() {
        let before = stamped(json!({"metadata": {"labels": {"a": "1", "b": "2"}}}));
        assert!(!satisfies(&before, &stamped(json!({"metadata": {"labels": {"a": "1"}}}))));
    }
}
