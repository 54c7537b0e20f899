//! A ResourceBinding or ClusterResourceBinding, which record a claim and the decision made under it.

use std::sync::Arc;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{OwnerReference, Time};
use kube::api::{ApiResource, ObjectMeta};
use pennant_crds::keys;
use pennant_crds::policy::Placement;
use pennant_crds::work::{DependencyReference, ResourceBindingSpec, ResourceBindingStatus};
use pennant_runtime::conditions;
use pennant_runtime::hash::Hash;
use pennant_runtime::object::{ObjectId, ObjectKey, Packed, Raw};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::claim::Claim;
use super::{Marks, to_json};

const DEPENDENCIES: &str = "resourcebinding.karmada.io/dependencies";

/// Either kind, whole.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BindingObject {
    pub api_version: String,
    pub kind: String,
    pub metadata: ObjectMeta,
    pub spec: ResourceBindingSpec,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<ResourceBindingStatus>,
}

/// The annotation [`keys::DECISION`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Decision {
    /// The template's content.
    pub content: Hash,
    /// The template's generation when it got that content. Claims raise the live one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub generation: Option<i64>,
    /// The affinity term in use.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub term: Option<String>,
    /// The last `rescheduleTriggeredAt` that was acted on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rescheduled: Option<Time>,
    /// When it last left a cluster for being unhealthy there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failed_over: Option<Time>,
    /// While evictions last, the clusters that have taken over replicas.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub grown: Vec<String>,
}

/// All that a binding records about its template.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    pub permanent_id: String,
    pub claim: Option<Claim>,
    pub spec: ResourceBindingSpec,
    pub decision: Decision,
    /// The placement that `spec.clusters` came from.
    pub applied_placement: Option<Placement>,
    /// Whether or not the hub has them.
    pub dependencies: Vec<DependencyReference>,
}

impl Record {
    pub fn read(mut object: BindingObject) -> Self {
        let marks = Marks::take(&mut object.metadata, is_recorded);
        let id = [keys::BINDING_ID, keys::CLUSTER_BINDING_ID].iter().find_map(|key| marks.labels.get(*key));
        Self {
            permanent_id: id.cloned().unwrap_or_default(),
            claim: Claim::read(&marks),
            spec: object.spec,
            decision: annotation(&marks, keys::DECISION).unwrap_or_default(),
            applied_placement: annotation(&marks, keys::APPLIED_PLACEMENT),
            dependencies: annotation(&marks, DEPENDENCIES).unwrap_or_default(),
        }
    }

    /// The binding that holds this record, with whatever others have put on the `existing` one.
    pub fn object(&self, resource: &ApiResource, key: &ObjectKey, existing: Option<&BindingObject>) -> BindingObject {
        let mut marks = Marks::default();
        marks.label(
            if key.namespace().is_some() { keys::BINDING_ID } else { keys::CLUSTER_BINDING_ID },
            &self.permanent_id,
        );
        marks.annotate(keys::DECISION, to_json(&self.decision));
        self.claim.iter().for_each(|claim| claim.stamp(&mut marks));
        self.applied_placement.iter().for_each(|placement| marks.annotate(keys::APPLIED_PLACEMENT, to_json(placement)));
        if !self.dependencies.is_empty() {
            marks.annotate(DEPENDENCIES, to_json(&self.dependencies));
        }

        let mut object = existing.cloned().unwrap_or_default();
        (object.api_version, object.kind) = (resource.api_version.clone(), resource.kind.clone());
        let (metadata, template) = (&mut object.metadata, &self.spec.resource);
        (metadata.namespace, metadata.name) = (key.namespace().map(Into::into), Some(key.name.to_string()));
        Marks::take(metadata, is_recorded);
        metadata.labels.get_or_insert_default().extend(marks.labels);
        metadata.annotations.get_or_insert_default().extend(marks.annotations);
        let owners = metadata.owner_references.get_or_insert_default();
        owners.retain(|owner| owner.controller != Some(true));
        owners.push(OwnerReference {
            api_version: template.api_version.clone(),
            kind: template.kind.clone(),
            name: template.name.clone(),
            uid: template.uid.clone().unwrap_or_default(),
            controller: Some(true),
            block_owner_deletion: None,
        });
        object.spec = self.spec.clone();
        object
    }

    pub fn suspends(&self, cluster: &str) -> bool {
        self.spec.suspension.as_ref().is_some_and(|suspension| {
            let mut named = suspension.dispatching_on_clusters.iter().flat_map(|clusters| &clusters.cluster_names);
            suspension.dispatching || named.any(|name| name == cluster)
        })
    }

    /// Whether only the template's content differs, so that Works need not wait for the binding.
    pub fn decides_as(&self, other: &Self) -> bool {
        (&self.spec.clusters, &self.spec.graceful_eviction_tasks, &self.claim, &self.dependencies)
            == (&other.spec.clusters, &other.spec.graceful_eviction_tasks, &other.claim, &other.dependencies)
    }
}

fn is_recorded(key: &str) -> bool {
    keys::is_own(key) || [keys::DECISION, keys::APPLIED_PLACEMENT, DEPENDENCIES].contains(&key)
}

fn annotation<T: DeserializeOwned>(marks: &Marks, key: &str) -> Option<T> {
    serde_json::from_str(marks.annotations.get(key)?).ok()
}

/// The cached form.
#[derive(Debug)]
pub struct Binding {
    pub key: ObjectKey,
    pub template: ObjectId,
    pub template_version: String,
    pub template_uid: Option<String>,
    pub claim: Option<Claim>,
    /// It names its template as its owner. A deletion with `--cascade=orphan` ends that.
    pub owned: bool,
    /// A hash of everything but the status.
    pub intent: Hash,
    /// The `state` label of the bindings gauge.
    pub state: &'static str,
    /// Kept unpacked for the few bindings that bear on others, through dependencies or affinity groups.
    pub influence: Option<Arc<Record>>,
    pub object: Packed<BindingObject>,
}

impl Binding {
    /// `None` for a binding that names an object outside its own namespace.
    pub fn digest(raw: &Raw) -> Option<Self> {
        let object: BindingObject = raw.parse_or_skip("binding")?;
        let (key, resource, metadata) = (raw.key(), &object.spec.resource, &object.metadata);
        if resource.namespace.as_deref().filter(|namespace| !namespace.is_empty()) != key.namespace() {
            return None;
        }
        let record = Record::read(BindingObject { status: None, ..object.clone() });
        let owned = metadata.owner_references.as_ref().is_some_and(|owners| !owners.is_empty());
        let influential = !record.dependencies.is_empty() || record.spec.workload_affinity_groups.is_some();
        Some(Self {
            owned,
            template: ObjectId::new(&resource.api_version, &resource.kind, &key.namespace, &resource.name),
            template_version: resource.api_version.clone(),
            template_uid: resource.uid.clone(),
            claim: record.claim.clone(),
            intent: Hash::of(&(&metadata.labels, &metadata.annotations, &metadata.owner_references, &object.spec)),
            state: state(object.status.as_ref()),
            influence: (owned && influential).then(|| Arc::new(record)),
            object: Packed::new(&object),
            key,
        })
    }
}

pub const STATES: [&str; 4] = ["applied", "unapplied", "unscheduled", "pending"];

fn state(status: Option<&ResourceBindingStatus>) -> &'static str {
    let [applied, unapplied, unscheduled, pending] = STATES;
    let holds = |kind| Some(conditions::find(&status?.conditions, kind)?.status == "True");
    match (holds("Scheduled"), holds("FullyApplied")) {
        (Some(false), _) => unscheduled,
        (_, Some(true)) => applied,
        (_, Some(false)) => unapplied,
        (_, None) => pending,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::Resources;

    #[test]
    fn a_record_reads_back_and_leaves_others_keys() {
        let record = Record {
            permanent_id: "1".into(),
            decision: Decision { generation: Some(3), term: Some("backup".into()), ..Decision::default() },
            applied_placement: Some(Placement::default()),
            ..Record::default()
        };
        let mut existing = BindingObject::default();
        existing.metadata.labels = Some([("team".into(), "a".into()), (keys::POLICY_ID.into(), "old".into())].into());
        let object = record.object(&Resources::default().binding, &ObjectKey::new("shop", "b"), Some(&existing));
        assert_eq!(json!(object.metadata.labels), json!({"team": "a", keys::BINDING_ID: "1"}));
        assert_eq!(Record::read(object), record);
    }

    #[test]
    fn a_binding_reaches_nothing_outside_its_namespace() {
        for (own, named, accepted) in
            [("a", "a", true), ("", "", true), ("a", "b", false), ("a", "", false), ("", "b", false)]
        {
            let resource = json!({"apiVersion": "v1", "kind": "Secret", "namespace": named, "name": "s"});
            let metadata = json!({"namespace": own, "name": "b"});
            let object = json!({"apiVersion": "", "kind": "", "metadata": metadata, "spec": {"resource": resource}});
            let raw = serde_json::from_str(&object.to_string()).unwrap();
            assert_eq!(Binding::digest(&raw).is_some(), accepted, "{own:?} naming {named:?}");
        }
    }
}
