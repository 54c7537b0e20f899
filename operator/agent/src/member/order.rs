//! A Work, as the agent holds it.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use jiff::Timestamp;
use kube::ResourceExt;
use parking_lot::Mutex;
use pennant_crds::keys;
use pennant_crds::policy::DriftPolicy;
use pennant_crds::work::{DependencyReference, Withdrawal, Work, WorkStatus};
use pennant_runtime::conditions;
use pennant_runtime::hash::Hash;
use pennant_runtime::object::{ObjectId, ObjectKey, Packed, Raw};
use serde_json::Value;

#[derive(Debug)]
pub struct Manifest {
    pub id: ObjectId,
    pub api_version: String,
    pub hash: Hash,
    pub body: Packed<Value>,
}

/// Holds a manifest once, however many clusters' Works carry it.
#[derive(Default)]
pub struct Manifests(Mutex<HashMap<Hash, Weak<Manifest>>>);

impl Manifests {
    fn intern(&self, body: &Value) -> Option<Arc<Manifest>> {
        let (hash, mut known) = (Hash::of(body), self.0.lock());
        if let Some(manifest) = known.get(&hash).and_then(Weak::upgrade) {
            return Some(manifest);
        }
        if known.len() == known.capacity() {
            known.retain(|_, manifest| manifest.strong_count() > 0);
            let kept = known.len();
            known.reserve(kept);
        }
        let well_formed = |map| matches!(body["metadata"][map], Value::Null | Value::Object(_));
        let id = ObjectId::of(body).filter(|_| well_formed("labels") && well_formed("annotations"))?;
        let api_version = body["apiVersion"].as_str()?.to_owned();
        let manifest = Arc::new(Manifest { id, api_version, hash, body: Packed::new(body) });
        known.insert(hash, Arc::downgrade(&manifest));
        Some(manifest)
    }
}

#[derive(Debug)]
pub struct Order {
    pub key: ObjectKey,
    pub uid: String,
    pub resource_version: String,
    pub generation: Option<i64>,
    pub permanent_id: Option<String>,
    pub manifests: Vec<Arc<Manifest>>,
    /// The position of the first manifest that is not an object with a name.
    pub malformed: Option<usize>,
    pub overwrite: bool,
    pub suspended: bool,
    pub preserve: bool,
    pub retain_fields: Vec<String>,
    pub drift_policy: DriftPolicy,
    pub withdrawal: Option<Withdrawal>,
    pub depends_on: Vec<DependencyReference>,
    /// Those, and the dependencies of what the member still runs.
    pub in_use: Vec<ObjectId>,
    pub changed_at: Option<Timestamp>,
    pub status: Packed<WorkStatus>,
}

impl Order {
    pub fn digest(raw: &Raw, pool: &Manifests) -> Option<Self> {
        let work: Work = raw.parse_or_skip("Work")?;
        let interned: Vec<_> = work.spec.workload.manifests.iter().map(|body| pool.intern(body)).collect();
        let annotation = |key| work.annotations().get(key).map(String::as_str);
        let mut order = Self {
            key: raw.key(),
            uid: raw.uid().to_owned(),
            resource_version: raw.resource_version().to_owned(),
            generation: work.metadata.generation,
            permanent_id: work.labels().get(keys::WORK_ID).cloned(),
            malformed: interned.iter().position(Option::is_none),
            manifests: interned.into_iter().flatten().collect(),
            overwrite: annotation(keys::CONFLICT_RESOLUTION) == Some("overwrite"),
            suspended: work.spec.suspend_dispatching,
            preserve: work.spec.preserve_resources_on_deletion,
            retain_fields: work.spec.retain_fields.clone(),
            drift_policy: work.spec.drift_policy,
            withdrawal: work.spec.withdrawal,
            depends_on: work.spec.depends_on.clone(),
            in_use: Vec::new(),
            changed_at: annotation(keys::CHANGED_AT).and_then(|time| time.parse().ok()),
            status: Packed::new(&work.status.clone().unwrap_or_default()),
        };
        let applied = work.status.iter().flat_map(|status| &status.depends_on);
        order.in_use = order.depends_on.iter().chain(applied).map(|reference| order.locate(reference)).collect();
        order.in_use.sort();
        order.in_use.dedup();
        Some(order)
    }

    /// A dependency is in the namespace of the object that needs it.
    pub fn locate(&self, DependencyReference { api_version, kind, name }: &DependencyReference) -> ObjectId {
        let namespace = self.manifests.first().map_or("", |manifest| &manifest.id.key.namespace);
        ObjectId::new(api_version, kind, namespace, name)
    }

    /// Whether the status says that the member got the present spec.
    pub fn was_applied(&self) -> bool {
        conditions::find(&self.status.unpack().conditions, "Applied")
            .is_some_and(|applied| applied.status == "True" && applied.observed_generation == self.generation)
    }

    pub fn carries_secret(&self) -> bool {
        self.manifests.iter().any(|manifest| manifest.id.kind.is_core("Secret"))
    }

    /// Whether the two ask the same of the member.
    pub fn asks_as(&self, other: &Self) -> bool {
        (&self.uid, self.generation, self.overwrite, &self.permanent_id)
            == (&other.uid, other.generation, other.overwrite, &other.permanent_id)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn equal_manifests_are_held_once_and_dropped_ones_not_for_ever() {
        let pool = Manifests::default();
        let body = |n: usize| json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": n.to_string()}});
        let first = pool.intern(&body(0)).unwrap();
        (1..1000).for_each(|n| drop(pool.intern(&body(n))));
        assert!(Arc::ptr_eq(&first, &pool.intern(&body(0)).unwrap()));
        assert!(pool.0.lock().len() < 10);
    }

    #[test]
    fn a_manifest_without_a_sound_identity_is_not_taken() {
        for metadata in [json!({}), json!("text"), json!({"name": "a", "labels": ["x"]})] {
            let body = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata});
            assert!(Manifests::default().intern(&body).is_none(), "{body}");
        }
    }
}
