//! A user's object on the hub.

use kube::api::{ApiResource, ObjectMeta};
use pennant_crds::keys;
use pennant_engine::matching::Subject;
use pennant_runtime::hash::Hash;
use pennant_runtime::object::{ObjectId, Packed, Raw};
use serde_json::{Value, json};

use super::claim::Mirror;
use super::{Marks, Strings};

/// It describes the hub's object and not a member's, doubles the size, and repeats a Secret's values.
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

#[derive(Debug)]
pub struct Template {
    pub uid: String,
    pub resource_version: String,
    pub generation: Option<i64>,
    /// The user's own.
    pub labels: Strings,
    pub mirror: Mirror,
    /// Changes with the user's edits, and with none of Pennant's.
    pub content: Hash,
    /// What members get, before replicas and overrides.
    pub manifest: Packed<Value>,
    pub status: Packed<Value>,
    pub terminating: bool,
    /// It is being deleted with `--cascade=orphan`.
    pub orphaning: bool,
}

impl Template {
    pub fn digest(raw: &Raw, resource: &ApiResource, salt: &str) -> Option<Self> {
        let mut object = raw.tree(resource)?;
        object["metadata"]["managedFields"] = raw.managers().unwrap_or_default();
        pennant_interpreter::prune(&mut object);
        let status = object.as_object_mut()?.remove("status").unwrap_or_default();
        let mut metadata = object["metadata"].take();
        metadata.as_object_mut()?.remove("managedFields");
        let mut metadata: ObjectMeta = serde_json::from_value(metadata).ok()?;
        let own = Marks::take(&mut metadata, |key| keys::is_own(key) || key == LAST_APPLIED);
        let labels = metadata.labels.unwrap_or_default();
        object["metadata"] = json!(ObjectMeta {
            name: metadata.name,
            namespace: metadata.namespace,
            labels: Some(labels.clone()).filter(|labels| !labels.is_empty()),
            annotations: metadata.annotations.filter(|annotations| !annotations.is_empty()),
            ..ObjectMeta::default()
        });
        pennant_engine::inert::restore(&mut object);
        let terminating = metadata.deletion_timestamp.is_some();
        Some(Self {
            uid: raw.uid().to_owned(),
            resource_version: raw.resource_version().to_owned(),
            generation: metadata.generation,
            labels,
            mirror: Mirror::read(&own),
            content: Hash::of(&(salt, &object)),
            manifest: Packed::new(&object),
            status: Packed::new(&status),
            terminating,
            orphaning: terminating && metadata.finalizers.iter().flatten().any(|finalizer| finalizer == "orphan"),
        })
    }

    pub fn subject<'a>(&'a self, id: &'a ObjectId) -> Subject<'a> {
        Subject {
            group: &id.kind.group,
            kind: &id.kind.kind,
            namespace: id.key.namespace(),
            name: &id.key.name,
            labels: &self.labels,
        }
    }
}

#[cfg(test)]
pub mod tests {
    use k8s_openapi::api::apps::v1::Deployment;

    use super::*;

    pub fn deployment(edit: impl FnOnce(&mut Value)) -> Template {
        let metadata = json!({"namespace": "shop", "name": "web", "uid": "u", "resourceVersion": "5", "generation": 1});
        let mut object = json!({"metadata": metadata, "spec": {"replicas": 2}});
        edit(&mut object);
        let raw = serde_json::from_str(&object.to_string()).unwrap();
        Template::digest(&raw, &ApiResource::erase::<Deployment>(&()), "salt").unwrap()
    }

    #[test]
    fn only_the_users_edits_change_the_content() {
        let plain = deployment(|_| {}).content;
        for (case, section, field, value, is_edit) in [
            ("status", "status", "replicas", json!(2), false),
            ("generation", "metadata", "generation", json!(2), false),
            ("finalizers", "metadata", "finalizers", json!(["a.test/b"]), false),
            ("the claim's label", "metadata", "labels", json!({keys::POLICY_ID: "1"}), false),
            ("the claim's annotation", "metadata", "annotations", json!({keys::POLICY_NAME: "p"}), false),
            ("kubectl's record", "metadata", "annotations", json!({LAST_APPLIED: "{}"}), false),
            ("a label", "metadata", "labels", json!({"team": "a"}), true),
            ("a setting", "metadata", "annotations", json!({keys::CONFLICT_RESOLUTION: "overwrite"}), true),
            ("the spec", "spec", "replicas", json!(3), true),
        ] {
            assert_eq!(deployment(|object| object[section][field] = value).content != plain, is_edit, "{case}");
        }
    }
}
