//! Which part of a member's object is Pennant's. Pure.
//!
//! All of it is, but for the status and for what others add to the metadata of the object and of its pod template.
//! The object lists the keys that Pennant set, so a key that leaves the template goes, and anyone else's stays.

use pennant_crds::keys;
use pennant_runtime::hash::Hash;
use pennant_runtime::object::ObjectId;
use serde_json::{Map, Value};

/// A map of labels or annotations, and the annotation that lists Pennant's keys in it.
struct Shared {
    /// A JSON pointer to the object that has the `metadata`.
    holder: &'static str,
    map: &'static str,
    list: &'static str,
}

/// The object's own annotations come last, since they hold all four lists.
fn shared_maps(object: &Value) -> Vec<Shared> {
    let pods = ObjectId::of(object).and_then(|id| pennant_interpreter::pod_template(&id.kind.group, &id.kind.kind));
    let lists = [
        (pods, keys::MANAGED_POD_LABELS, keys::MANAGED_POD_ANNOTATIONS),
        (Some(""), keys::MANAGED_LABELS, keys::MANAGED_ANNOTATIONS),
    ];
    let both = |(holder, labels, annotations): (Option<_>, _, _)| {
        holder.map(|holder| {
            [("labels", labels), ("annotations", annotations)].map(|(map, list)| Shared { holder, map, list })
        })
    };
    lists.into_iter().filter_map(both).flatten().collect()
}

impl Shared {
    fn entries<'a>(&self, object: &'a Value) -> impl Iterator<Item = (&'a String, &'a Value)> + use<'a> {
        object.pointer(self.holder).and_then(|holder| holder["metadata"][self.map].as_object()).into_iter().flatten()
    }

    /// The entries that the object lists as Pennant's, or those that it does not.
    fn select(&self, object: &Value, managed: bool) -> Map<String, Value> {
        let mut listed: Vec<_> =
            object["metadata"]["annotations"][self.list].as_str().unwrap_or_default().split(',').collect();
        listed.sort_unstable();
        let chosen = self.entries(object).filter(|(key, _)| listed.binary_search(&key.as_str()).is_ok() == managed);
        chosen.map(|(key, value)| (key.clone(), value.clone())).collect()
    }

    /// Makes the map if need be. `None` if something else is in its place.
    fn open<'a>(&self, object: &'a mut Value) -> Option<&'a mut Map<String, Value>> {
        let child = |parent: &'a mut Map<String, Value>, key: &str| {
            let child = parent.entry(key).or_insert(Value::Null);
            if child.is_null() {
                *child = Map::new().into();
            }
            child.as_object_mut()
        };
        child(child(object.pointer_mut(self.holder)?.as_object_mut()?, "metadata")?, self.map)
    }
}

/// What a member's object says about where it came from.
#[derive(serde::Serialize)]
pub struct Origin<'a> {
    pub hub_id: &'a str,
    pub work_namespace: &'a str,
    pub work_name: &'a str,
    pub work_id: Option<&'a str>,
}

/// Turns a manifest into the object to create.
pub fn stamp(mut object: Value, origin: &Origin<'_>) -> Value {
    let metadata = &mut object["metadata"];
    metadata["labels"][keys::MANAGED] = "true".into();
    metadata["labels"][keys::HUB] = origin.hub_id.into();
    origin.work_id.into_iter().for_each(|id| metadata["labels"][keys::WORK_ID] = id.into());
    metadata["annotations"][keys::WORK_NAMESPACE] = origin.work_namespace.into();
    metadata["annotations"][keys::WORK_NAME] = origin.work_name.into();
    metadata["annotations"][keys::MANAGED_ANNOTATIONS] = "".into();
    for shared in shared_maps(&object) {
        let listed: Vec<_> = shared.entries(&object).map(|(key, _)| key.as_str()).collect();
        if !listed.is_empty() {
            object["metadata"]["annotations"][shared.list] = listed.join(",").into();
        }
    }
    object
}

/// Turns a stamped object into the update of `observed`.
pub fn keep_foreign(mut desired: Value, observed: &Value) -> Value {
    for shared in shared_maps(&desired) {
        let foreign = shared.select(observed, false);
        if let Some(map) = (!foreign.is_empty()).then(|| shared.open(&mut desired)).flatten() {
            foreign.into_iter().for_each(|(key, value)| _ = map.entry(key).or_insert(value));
        }
    }
    for field in ["uid", "resourceVersion", "finalizers", "ownerReferences"] {
        if let Some(value) = observed["metadata"].get(field) {
            desired["metadata"][field] = value.clone();
        }
    }
    // A kind with no status subresource would lose its status to the update.
    if let Some(status) = observed.get("status") {
        desired["status"] = status.clone();
    }
    desired
}

/// A hash of Pennant's part of an object.
pub fn fingerprint(mut object: Value) -> Hash {
    let maps = shared_maps(&object);
    let managed: Vec<_> = maps.iter().map(|shared| shared.select(&object, true)).collect();
    for shared in &maps {
        shared.open(&mut object).into_iter().for_each(Map::clear);
    }
    if let Some(fields) = object.as_object_mut() {
        fields.remove("metadata");
        fields.remove("status");
    }
    Hash::of(&(managed, object))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    const MAPS: [&str; 4] = [
        "/metadata/labels",
        "/metadata/annotations",
        "/spec/template/metadata/labels",
        "/spec/template/metadata/annotations",
    ];

    fn deployment(keys: &impl serde::Serialize) -> Value {
        let metadata = json!({"name": "web", "labels": keys, "annotations": keys});
        let spec = json!({"replicas": 2, "template": {"metadata": metadata}});
        let origin = Origin { hub_id: "hub", work_namespace: "es", work_name: "w", work_id: None };
        stamp(json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": spec}), &origin)
    }

    #[test]
    fn what_counts_as_drift() {
        let plain = deployment(&json!({"app": "web"}));
        let mut cases = vec![
            ("", "status", json!({"replicas": 1}), false),
            ("/metadata", "finalizers", json!(["a.test/b"]), false),
            ("/metadata", "generation", json!(7), false),
            ("/spec", "replicas", json!(3), true),
            ("/spec", "paused", json!(true), true),
            ("/metadata/labels", keys::MANAGED, json!("false"), true),
            ("/metadata/annotations", keys::MANAGED_LABELS, json!(""), true),
        ];
        cases.extend(MAPS.iter().flat_map(|map| [(*map, "local", json!("x"), false), (*map, "app", json!("x"), true)]));
        for (parent, key, value, drifted) in cases {
            let mut edited = plain.clone();
            edited.pointer_mut(parent).unwrap()[key] = value;
            assert_eq!(fingerprint(edited) != fingerprint(plain.clone()), drifted, "{parent}/{key}");
        }
    }

    #[test]
    fn a_pod_template_of_the_wrong_shape_is_left_for_the_member_to_refuse() {
        let observed = deployment(&json!({}));
        for template in [json!("text"), json!({"metadata": 1}), json!({"metadata": {"labels": []}})] {
            let mut desired = observed.clone();
            desired["spec"]["template"] = template.clone();
            assert_ne!(fingerprint(desired.clone()), fingerprint(observed.clone()));
            assert_eq!(keep_foreign(desired, &observed)["spec"]["template"], template);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn set_keys_arrive_removed_keys_go_and_foreign_keys_stay(
            edits in prop::collection::vec(prop::collection::btree_map("[a-d]", "[0-2]", 0..4), 1..5),
            foreign in prop::collection::btree_map("[w-z]", "[0-2]", 0..3),
        ) {
            let mut live = deployment(&json!({}));
            for (map, (key, value)) in MAPS.iter().flat_map(|map| foreign.iter().map(move |entry| (map, entry))) {
                live.pointer_mut(map).unwrap()[key] = json!(value);
            }
            for declared in edits {
                live = keep_foreign(deployment(&declared), &live);
                let want: BTreeMap<_, _> = declared.iter().chain(&foreign).collect();
                for map in MAPS {
                    let mut seen = live.pointer(map).unwrap().as_object().unwrap().clone();
                    seen.retain(|key, _| !keys::is_own(key));
                    prop_assert_eq!(json!(seen), json!(want));
                }
                prop_assert_eq!(fingerprint(live.clone()), fingerprint(deployment(&declared)));
            }
        }
    }
}
