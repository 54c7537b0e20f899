//! Objects that would act on the hub although they are meant for members, where alone their pods run.
//!
//! [`disarm`] gives the form in which the hub stores one, and [`restore`] turns that back into what members get.

use pennant_crds::keys;
use serde_json::{Map, Value, json};

/// An API version and a kind.
pub type Type<'a> = (&'a str, &'a str);

pub const API_SERVICE: Type<'static> = ("apiregistration.k8s.io/v1", "APIService");
/// An APIService of any content would break the hub's discovery, so it is stored as this kind.
pub const ENVELOPE: Type<'static> = ("work.pennant.dev/v1alpha1", "MemberAPIService");
const CRD: Type<'static> = ("apiextensions.k8s.io/v1", "CustomResourceDefinition");
/// With no webhook to convert them, custom resources would lose the fields that the storage version's schema lacks.
/// The hub stores them in this version, which is not served and keeps every field.
const WHOLE_VERSION: &str = "pennant-whole";

fn type_of(object: &Value) -> Type<'_> {
    (object["apiVersion"].as_str().unwrap_or_default(), object["kind"].as_str().unwrap_or_default())
}

fn set_type(object: &mut Value, (api_version, kind): Type<'_>) {
    (object["apiVersion"], object["kind"]) = (api_version.into(), kind.into());
}

/// The type in which members get a template of this type.
pub fn member_type(template: Type<'_>) -> Type<'_> {
    if template == ENVELOPE { API_SERVICE } else { template }
}

/// The types of the templates that members get in this type.
pub fn template_types(member: Type<'_>) -> impl Iterator<Item = Type<'_>> {
    std::iter::once(member).chain((member == API_SERVICE).then_some(ENVELOPE))
}

/// The type of the template behind a manifest that [`restore`] has seen.
pub fn template_type(manifest: &Value) -> Type<'_> {
    if manifest["metadata"]["annotations"][keys::ENVELOPE].is_string() { ENVELOPE } else { type_of(manifest) }
}

/// Whether objects of this type can act on the hub.
pub fn concerns(object: &Value) -> bool {
    [API_SERVICE, CRD].contains(&type_of(object)) || type_of(object).0.starts_with("admissionregistration.k8s.io/")
}

/// Whether the hub's object is the result of [`disarm`].
pub fn is_disarmed(stored: &Value) -> bool {
    let mut restored = stored.clone();
    restore(&mut restored);
    restored != *stored
}

/// `stored` is what the hub has of this object so far. Leaves all other kinds alone, and changes nothing a second time.
pub fn disarm(object: &mut Value, stored: Option<&Value>) {
    restore_in_place(object);
    match type_of(object) {
        API_SERVICE => {
            set_type(object, ENVELOPE);
            take(object, "status");
        }
        CRD => disarm_crd(object, stored),
        _ => {
            for matcher in matchers(object) {
                let expressions =
                    child(matcher, "objectSelector", json!({})).and_then(|it| child(it, "matchExpressions", json!([])));
                expressions.and_then(Value::as_array_mut).into_iter().for_each(|all| all.extend(contradiction()));
            }
        }
    }
}

/// Leaves an object alone that is not the result of [`disarm`].
pub fn restore(template: &mut Value) {
    restore_in_place(template);
    if type_of(template) == ENVELOPE {
        set_type(template, API_SERVICE);
        annotate(template, keys::ENVELOPE, ENVELOPE.1.into());
    }
}

fn restore_in_place(object: &mut Value) {
    if type_of(object) == CRD {
        restore_crd(object);
    } else if concerns(object) {
        let mut restored = object.clone();
        if matchers(&mut restored).into_iter().filter_map(restore_matcher).count() > 0 {
            drop_default_match(&mut restored);
            *object = restored;
        }
    }
}

/// No object meets both, so the API server stops before it calls a webhook, runs CEL or looks for parameters.
fn contradiction() -> [Value; 2] {
    ["Exists", "DoesNotExist"].map(|operator| json!({"key": keys::FOR_MEMBERS, "operator": operator}))
}

/// The parts of an admission object that have an `objectSelector`.
fn matchers(object: &mut Value) -> Vec<&mut Value> {
    let (api_version, kind) = type_of(object);
    if !api_version.starts_with("admissionregistration.k8s.io/") {
        return Vec::new();
    }
    if kind.ends_with("WebhookConfiguration") {
        return items(object, "/webhooks").iter_mut().collect();
    }
    let field = if kind.ends_with("Binding") { "matchResources" } else { "matchConstraints" };
    object.get_mut("spec").and_then(|spec| child(spec, field, json!({}))).into_iter().collect()
}

/// `None` if there was nothing to restore.
fn restore_matcher(matcher: &mut Value) -> Option<()> {
    let selector = matcher.get_mut("objectSelector")?;
    let expressions = selector.get_mut("matchExpressions")?.as_array_mut()?;
    let added = expressions.extract_if(.., |it| it["key"] == keys::FOR_MEMBERS).count();
    if expressions.is_empty() {
        take(selector, "matchExpressions");
    }
    (added > 0).then_some(())
}

/// A binding that had no `matchResources` was given them, and the hub has filled in their defaults.
fn drop_default_match(binding: &mut Value) {
    let is_default = |value: &Value| *value == json!({}) || value == "Equivalent";
    if binding["spec"]["matchResources"].as_object().is_some_and(|fields| fields.values().all(is_default)) {
        take(&mut binding["spec"], "matchResources");
    }
}

fn disarm_crd(crd: &mut Value, stored: Option<&Value>) {
    let mut original = Map::new();
    let converts = crd["spec"]["conversion"]["strategy"] == "Webhook";
    if converts {
        original.insert("conversion".into(), crd["spec"]["conversion"].take());
        crd["spec"]["conversion"] = json!({"strategy": "None"});
    }
    // An API server does not let go of a version in which it has stored anything.
    let stored_versions = stored.and_then(|stored| stored["spec"]["versions"].as_array());
    let was_whole = stored_versions.is_some_and(|all| all.iter().any(|version| version["name"] == WHOLE_VERSION));
    if let Some(versions) = crd.pointer_mut("/spec/versions").and_then(Value::as_array_mut)
        && (was_whole || (converts && versions.len() > 1))
        && let Some(storage) = versions.iter_mut().find(|version| version["storage"] == true)
    {
        storage["storage"] = false.into();
        original.insert("storage".into(), storage["name"].clone());
        let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
        versions.push(json!({"name": WHOLE_VERSION, "served": false, "storage": true, "schema": schema}));
    }
    if !original.is_empty() {
        annotate(crd, keys::FOR_MEMBERS, Value::from(original).to_string());
    }
}

fn restore_crd(crd: &mut Value) {
    let text = crd["metadata"]["annotations"][keys::FOR_MEMBERS].as_str().unwrap_or_default();
    let Ok(original) = serde_json::from_str::<Map<String, Value>>(text) else { return };
    take(&mut crd["metadata"]["annotations"], keys::FOR_MEMBERS);
    if crd["metadata"]["annotations"] == json!({}) {
        take(&mut crd["metadata"], "annotations");
    }
    if let Some((conversion, field)) = original.get("conversion").zip(crd.pointer_mut("/spec/conversion")) {
        field.clone_from(conversion);
    }
    if let Some(storage) = original.get("storage")
        && let Some(versions) = crd.pointer_mut("/spec/versions").and_then(Value::as_array_mut)
    {
        versions.retain(|version| version.is_object() && version["name"] != WHOLE_VERSION);
        versions.iter_mut().for_each(|version| version["storage"] = (version["name"] == *storage).into());
    }
}

fn annotate(object: &mut Value, key: &str, value: String) {
    let annotations = child(object, "metadata", json!({})).and_then(|it| child(it, "annotations", json!({})));
    if let Some(annotations) = annotations.and_then(Value::as_object_mut) {
        annotations.insert(key.to_owned(), value.into());
    }
}

/// `None` if `parent` is not a map, which is for the API server to refuse.
fn child<'a>(parent: &'a mut Value, field: &str, empty: Value) -> Option<&'a mut Value> {
    let child = parent.as_object_mut()?.entry(field).or_insert(Value::Null);
    if child.is_null() {
        *child = empty;
    }
    Some(child)
}

fn items<'a>(object: &'a mut Value, pointer: &str) -> &'a mut [Value] {
    object.pointer_mut(pointer).and_then(Value::as_array_mut).map(Vec::as_mut_slice).unwrap_or_default()
}

fn take(parent: &mut Value, field: &str) {
    parent.as_object_mut().and_then(|fields| fields.remove(field));
}

#[cfg(test)]
mod tests {
    use super::*;

    fn object((api_version, kind): Type<'_>, field: &str, value: Value) -> Value {
        json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "a"}, field: value})
    }

    fn admission(kind: &str, field: &str, value: Value) -> Value {
        object(("admissionregistration.k8s.io/v1", kind), field, value)
    }

    fn crd(strategy: &str) -> Value {
        let versions = json!([{"name": "v1", "storage": false}, {"name": "v2", "storage": true}]);
        object(CRD, "spec", json!({"conversion": {"strategy": strategy}, "versions": versions}))
    }

    fn disarmed(object: &Value, stored: Option<&Value>) -> Value {
        let mut object = object.clone();
        disarm(&mut object, stored);
        object
    }

    fn restored(mut object: Value) -> Value {
        restore(&mut object);
        object
    }

    #[test]
    fn what_is_disarmed_comes_back_as_it_was() {
        let own = json!({"matchExpressions": [{"key": "team", "operator": "Exists"}]});
        for original in [
            admission(
                "MutatingWebhookConfiguration",
                "webhooks",
                json!([{"objectSelector": {}}, {"objectSelector": own}]),
            ),
            admission("ValidatingAdmissionPolicy", "spec", json!({"matchConstraints": {"objectSelector": {}}})),
            admission("ValidatingAdmissionPolicyBinding", "spec", json!({"policyName": "a"})),
            admission("MutatingAdmissionPolicyBinding", "spec", json!({"matchResources": {"objectSelector": own}})),
            crd("Webhook"),
        ] {
            let stored = disarmed(&original, None);
            assert!(is_disarmed(&stored) && !is_disarmed(&original), "{stored}");
            assert_eq!(disarmed(&stored, Some(&stored)), stored);
            assert_eq!(restored(stored), original);
        }
    }

    #[test]
    fn an_api_service_travels_in_an_envelope() {
        let original = object(API_SERVICE, "spec", json!({"group": "a.test"}));
        let stored = disarmed(&original, None);
        let manifest = restored(stored.clone());
        assert_eq!((type_of(&stored), type_of(&manifest)), (ENVELOPE, API_SERVICE));
        assert_eq!((template_type(&manifest), template_type(&original)), (ENVELOPE, API_SERVICE));
        assert_eq!(manifest["spec"], original["spec"]);
    }

    #[test]
    fn a_crd_that_drops_its_webhook_keeps_the_version_that_the_hub_has_stored() {
        assert_eq!(disarmed(&crd("None"), None), crd("None"));
        let stored = disarmed(&crd("None"), Some(&disarmed(&crd("Webhook"), None)));
        assert_eq!(stored["spec"]["versions"][2]["name"], WHOLE_VERSION);
        assert_eq!(restored(stored), crd("None"));
    }

    #[test]
    fn a_malformed_object_is_left_for_the_api_server_to_refuse() {
        for malformed in [
            admission("ValidatingWebhookConfiguration", "webhooks", json!(["a", {"objectSelector": 1}])),
            admission("ValidatingAdmissionPolicy", "spec", json!([])),
            object(CRD, "spec", json!({"conversion": [], "versions": [1]})),
        ] {
            assert_eq!(disarmed(&malformed, None), malformed);
        }
    }
}
