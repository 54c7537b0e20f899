//! kubectl's record of what was last applied, and what follows from it. Pure.

use base64::prelude::{BASE64_STANDARD, Engine};
use pennant_crds::keys;
use serde_json::{Value, json};

pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
/// For all of an object's annotations, less room for the claim that the scheduler adds.
const LARGEST_ANNOTATIONS: usize = 255 << 10;

pub fn of(stored: &Value) -> Option<&str> {
    stored["metadata"]["annotations"][LAST_APPLIED].as_str()
}

/// The object with its record, byte for byte as kubectl writes it, or `None` if that would not fit.
pub fn attach(object: &Value) -> Option<Value> {
    let mut object = object.clone();
    let mut annotations = object["metadata"]["annotations"].as_object().cloned().unwrap_or_default();
    annotations.remove(LAST_APPLIED);
    annotations.values_mut().filter(|value| value.is_null()).for_each(|value| *value = "".into());
    let others: usize = annotations.iter().map(|(key, value)| key.len() + value.as_str().map_or(0, str::len)).sum();
    object["metadata"]["annotations"] = annotations.into();
    let escape = |text: String, special: char| text.replace(special, &format!("\\u{:04x}", u32::from(special)));
    let record = ['<', '>', '&', '\u{2028}', '\u{2029}'].into_iter().fold(format!("{object}\n"), escape);
    let fits = others + record.len() <= LARGEST_ANNOTATIONS;
    object["metadata"]["annotations"][LAST_APPLIED] = record.into();
    fits.then_some(object)
}

/// What is sent to create an object. In an update a null removes its field, so here it is left out.
pub fn for_creation(mut object: Value) -> Value {
    fn drop_nulls(value: &mut Value) {
        match value {
            Value::Object(fields) => {
                fields.retain(|_, field| !field.is_null());
                fields.values_mut().for_each(drop_nulls);
            }
            Value::Array(items) => items.iter_mut().for_each(drop_nulls),
            _ => {}
        }
    }
    object["metadata"]["resourceVersion"] = Value::Null;
    drop_nulls(&mut object);
    object
}

/// True only if a merge would change nothing. `recorded` is the result of [`attach`].
pub fn is_current(recorded: &Value, stored: &Value, manager: &str) -> bool {
    // What another has added inside a list may or may not survive a merge.
    let is_foreign = |entry: &Value| {
        let mut sections = entry["fieldsV1"].as_object().into_iter().flatten().map(|(section, _)| section);
        entry["manager"] != manager && sections.any(|section| section != "f:metadata" && section != "f:status")
    };
    !managers(stored).iter().any(is_foreign) && covers(stored, &as_stored(recorded))
}

/// Whether `manager` has applied this object on the server's side.
pub fn is_applied_by(stored: &Value, manager: &str) -> bool {
    let applies = |entry: &Value| entry["operation"] == "Apply" && entry["subresource"].is_null();
    managers(stored).iter().any(|entry| entry["manager"] == manager && applies(entry))
}

fn managers(stored: &Value) -> &[Value] {
    stored["metadata"]["managedFields"].as_array().map(Vec::as_slice).unwrap_or_default()
}

/// Anticipates what every API server does to a manifest.
fn as_stored(object: &Value) -> Value {
    let mut object = object.clone();
    if let Some(metadata) = object["metadata"].as_object_mut() {
        metadata.retain(|field, value| field != "creationTimestamp" && *value != json!({}));
    }
    if let Some(fields) = object.as_object_mut() {
        fields.remove("status");
    }
    let is_secret = object["apiVersion"] == "v1" && object["kind"] == "Secret";
    if is_secret && (object["data"].is_null() || object["data"].is_object()) {
        let texts = object["stringData"].take();
        for (key, text) in texts.as_object().into_iter().flatten() {
            object["data"][key] = json!(text.as_str().map(|text| BASE64_STANDARD.encode(text)));
        }
    }
    object
}

/// Whether `stored` has all that `wanted` has.
pub fn covers(stored: &Value, wanted: &Value) -> bool {
    match (stored, wanted) {
        (Value::Object(_), Value::Object(wanted)) => wanted.iter().all(|(field, value)| covers(&stored[field], value)),
        (Value::Array(stored), Value::Array(wanted)) => {
            stored.len() == wanted.len() && stored.iter().zip(wanted).all(|(stored, wanted)| covers(stored, wanted))
        }
        // A quantity.
        (Value::String(stored), Value::Number(wanted)) => *stored == wanted.to_string(),
        _ => stored == wanted,
    }
}

/// The part of a server's object that is the user's and reaches members.
pub fn content(stored: &Value) -> Value {
    let mut object = stored.clone();
    pennant_interpreter::prune(&mut object);
    let Some(fields) = object.as_object_mut() else { return object };
    fields.remove("status");
    if let Some(metadata) = fields.get_mut("metadata").and_then(Value::as_object_mut) {
        metadata.retain(|field, value| match (field.as_str(), value) {
            ("labels" | "annotations", Value::Object(entries)) => {
                entries.retain(|key, _| !keys::is_own(key) && key != LAST_APPLIED);
                !entries.is_empty()
            }
            (field, _) => field == "name" || field == "namespace",
        });
    }
    object
}

#[cfg(test)]
mod tests {
    use super::*;

    fn role(rule: Value) -> Value {
        json!({"apiVersion": "v1", "kind": "Role", "metadata": {"name": "a", "labels": {}}, "rules": [rule]})
    }

    #[test]
    fn only_an_object_that_no_merge_would_change_is_current() {
        let recorded = attach(&role(json!({"verbs": ["get"], "gone": null}))).unwrap();
        let edit_by = |manager, section: &str| json!([{"manager": manager, "fieldsV1": {section: {}}}]);
        for (case, pointer, value, current) in [
            ("a default", "/rules/0", json!({"verbs": ["get"], "scope": "*"}), true),
            ("a claim", "/metadata/managedFields", edit_by("pennant", "f:metadata"), true),
            ("another's edit", "/metadata/managedFields", edit_by("kubectl-edit", "f:rules"), false),
            ("a removed field", "/rules/0", json!({}), false),
            ("a field that is to go", "/rules/0", json!({"verbs": ["get"], "gone": 1}), false),
            ("a longer list", "/rules/0/verbs", json!(["get", "list"]), false),
            ("another record", "/metadata/annotations", json!({LAST_APPLIED: "{}"}), false),
        ] {
            let mut stored = for_creation(recorded.clone());
            stored["metadata"]["managedFields"] = edit_by("ours", "f:rules");
            *stored.pointer_mut(pointer).unwrap() = value;
            assert_eq!(is_current(&recorded, &stored, "ours"), current, "{case}");
        }
    }

    #[test]
    fn a_record_that_would_not_fit_is_not_attached() {
        assert!(attach(&role(json!("a".repeat(250 << 10)))).is_some());
        assert!(attach(&role(json!("<".repeat(50 << 10)))).is_none());
    }
}
