//! The defaults that a schema cannot give, because they depend on another field, the stored object or the clock.
//!
//! They run before the schema is checked, so an object may have any shape. What is malformed is left as it is, for
//! the schema to refuse with a better message.

use jiff::Timestamp;
use kube::{ResourceExt, core::DynamicObject};
use pennant_crds::policy::DEFAULT_SCHEDULER;
use pennant_engine::failover::{DEFAULT_GRACE_SECONDS, DEFAULT_TOLERATION_SECONDS};
use serde_json::{Map, Value, json};
use uuid::Uuid;

use crate::kind::Kind;

/// Nothing here would ever remove these, so a policy exported from Karmada could not be deleted.
const KARMADA_FINALIZERS: [&str; 2] =
    ["karmada.io/propagation-policy-controller", "karmada.io/cluster-propagation-policy-controller"];

type Object = Map<String, Value>;

pub struct Context<'a> {
    pub namespace: &'a str,
    /// The object that an update replaces.
    pub stored: Option<&'a DynamicObject>,
    pub new_id: Uuid,
    pub now: Timestamp,
}

pub fn apply(kind: Kind, object: &mut DynamicObject, context: &Context<'_>) {
    if let Some(label) = kind.id_label() {
        identify(object, label, context);
        if let Some(finalizers) = &mut object.metadata.finalizers {
            finalizers.retain(|finalizer| !KARMADA_FINALIZERS.contains(&finalizer.as_str()));
        }
    }
    drop_nulls(&mut object.data);
    let Some(spec) = object.data.get_mut("spec").and_then(Value::as_object_mut) else { return };
    match kind {
        Kind::PropagationPolicy => {
            confine_selectors(spec, context.namespace);
            complete_propagation(spec);
        }
        Kind::ClusterPropagationPolicy => complete_propagation(spec),
        Kind::OverridePolicy => confine_selectors(spec, context.namespace),
        Kind::ClusterOverridePolicy | Kind::ClusterTaintPolicy | Kind::ResourceInterpreterCustomization => {}
        Kind::Cluster => {
            let stored = context.stored.map_or(&Value::Null, |cluster| &cluster.data["spec"]);
            move_lone_zone(spec, stored);
            date_taints(spec, stored, context.now);
        }
    }
}

/// Server-side apply leaves null where it empties a map, as from `suspension: {dispatching: true}` to
/// `suspension: {}`, and the schema would refuse that. Inside an overrider's `value`, null is the user's data.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.iter_mut().filter(|(name, _)| *name != "value").for_each(|(_, field)| drop_nulls(field));
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

/// A new policy gets a new id even if it brings one: a copy of another would otherwise share its claims.
fn identify(policy: &mut DynamicObject, label: &str, context: &Context<'_>) {
    let labels = policy.labels_mut();
    if let Some(id) = context.stored.and_then(|stored| stored.labels().get(label)) {
        labels.entry(label.to_owned()).or_insert_with(|| id.clone());
    } else {
        labels.insert(label.to_owned(), context.new_id.to_string());
    }
}

fn confine_selectors(spec: &mut Object, namespace: &str) {
    for selector in objects(spec, "resourceSelectors") {
        fill(selector, "namespace", namespace);
    }
}

fn complete_propagation(spec: &mut Object) {
    fill(spec, "schedulerName", DEFAULT_SCHEDULER);
    if let Some(Value::Object(failover)) = spec.get_mut("failover") {
        complete_failover(failover);
    }
    let Some(Value::Object(placement)) = spec.get_mut("placement") else { return };
    for constraint in objects(placement, "spreadConstraints") {
        if is_unset(constraint, "spreadByLabel") {
            fill(constraint, "spreadByField", "cluster");
        }
        fill(constraint, "minGroups", 1);
    }
    if let Some(Value::Object(scheduling)) = placement.get_mut("replicaScheduling")
        && scheduling.get("replicaSchedulingType").is_none_or(|chosen| chosen == "Divided")
    {
        fill(scheduling, "replicaDivisionPreference", "Weighted");
    }
}

/// Here 0 is a value: a toleration of none, or a grace period that the schema refuses.
fn complete_failover(failover: &mut Object) {
    if let Some(Value::Object(cluster)) = failover.get_mut("cluster") {
        fill(cluster, "purgeMode", "Gracefully");
    }
    let Some(Value::Object(application)) = failover.get_mut("application") else { return };
    if let Some(Value::Object(conditions)) = application.get_mut("decisionConditions") {
        conditions.entry("tolerationSeconds").or_insert(DEFAULT_TOLERATION_SECONDS.into());
    }
    fill(application, "purgeMode", "Gracefully");
    if ["Gracefully", "Graciously"].iter().any(|mode| application["purgeMode"] == *mode) {
        application.entry("gracePeriodSeconds").or_insert(DEFAULT_GRACE_SECONDS.into());
    }
}

fn move_lone_zone(spec: &mut Object, stored: &Value) {
    if is_unset(spec, "zone") {
        return;
    }
    let zones = json!([spec["zone"]]);
    // Applying the same manifest again brings `zone` back, next to the `zones` that it became the first time.
    let is_reapplied = stored["zones"] == zones && spec.get("zones") == Some(&zones);
    if is_unset(spec, "zones") || is_reapplied {
        spec.remove("zone");
        spec.insert("zones".to_owned(), zones);
    }
}

/// A taint that was there before keeps its time, or each `kubectl apply` would start its tolerations anew.
fn date_taints(spec: &mut Object, stored: &Value, now: Timestamp) {
    let now = json!(now.strftime("%FT%TZ").to_string());
    for taint in objects(spec, "taints").filter(|taint| taint.get("effect").is_some_and(|e| e == "NoExecute")) {
        let mut earlier = stored["taints"].as_array().into_iter().flatten();
        let same =
            earlier.find(|old| ["key", "value", "effect"].iter().all(|&field| old.get(field) == taint.get(field)));
        fill(taint, "timeAdded", same.and_then(|old| old.get("timeAdded")).unwrap_or(&now).clone());
    }
}

fn objects<'a>(parent: &'a mut Object, list: &str) -> impl Iterator<Item = &'a mut Object> + use<'a> {
    parent.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten().filter_map(Value::as_object_mut)
}

/// As in Karmada, a zero value is the same as none.
fn is_unset(object: &Object, field: &str) -> bool {
    object.get(field).is_none_or(|value| value == "" || value == 0 || value.as_array().is_some_and(Vec::is_empty))
}

fn fill(object: &mut Object, field: &str, default: impl Into<Value>) {
    if is_unset(object, field) {
        object.insert(field.to_owned(), default.into());
    }
}

#[cfg(test)]
mod tests;
