//! A Work: what the scheduler remembers of one, and how it writes one.

use std::sync::Arc;

use jiff::Timestamp;
use kube::api::Patch;
use pennant_crds::keys;
use pennant_crds::policy::DriftPolicy;
use pennant_crds::work::{
    self as api, AggregatedStatusItem, DependencyReference, GracefulEvictionTask, Health, Withdrawal, WorkSpec,
};
use pennant_runtime::conditions;
use pennant_runtime::hash::Hash;
use pennant_runtime::object::{GroupKind, ObjectId, ObjectKey, Packed, Raw};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Marks, no_managers};

const OWN_ANNOTATIONS: [&str; 4] =
    [keys::SOURCE, keys::CONFLICT_RESOLUTION, keys::APPLIED_OVERRIDES, keys::APPLIED_CLUSTER_OVERRIDES];

/// The annotation [`keys::SOURCE`]. Enough to rebuild a lost binding without moving anything.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Source {
    /// The template's UID.
    pub uid: String,
    /// The API server in which that UID has a meaning.
    pub server: String,
    pub content: Hash,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub generation: Option<i64>,
    /// The cluster's share. Absent when the object is there only as a dependency.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replicas: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub term: Option<String>,
    /// The eviction, for a copy that only waits for its replacement.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evicted: Option<Box<GracefulEvictionTask>>,
}

/// The cached form, without the manifest.
#[derive(Debug, Default)]
pub struct Work {
    pub key: ObjectKey,
    pub uid: String,
    pub cluster: Arc<str>,
    pub template: ObjectId,
    pub template_version: String,
    pub source: Source,
    pub binding_id: Option<String>,
    /// Compares with [`Rendered::hash`].
    pub rendered: Hash,
    pub has_labels: bool,
    pub terms: Terms,
    pub overwrite: bool,
    pub retain_fields: Vec<String>,
    pub drift_policy: DriftPolicy,
    pub depends_on: Vec<DependencyReference>,
    pub answer: Answer,
}

/// What a Work lets the agent do, whatever its manifest.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Terms {
    pub withdrawal: Option<Withdrawal>,
    pub suspended: bool,
    pub preserve: bool,
}

impl Terms {
    /// Sets the terms of exactly this Work.
    pub fn patch(self, work: &Work) -> Patch<Value> {
        let spec = json!({
            "withdrawal": self.withdrawal,
            "suspendDispatching": self.suspended.then_some(true),
            "preserveResourcesOnDeletion": self.preserve.then_some(true),
        });
        Patch::Merge(json!({"metadata": {"uid": work.uid, "managedFields": no_managers()}, "spec": spec}))
    }
}

/// What the agent has said.
#[derive(Debug, Default, PartialEq)]
pub struct Answer {
    /// It is about the Work's present spec.
    pub current: bool,
    pub applied: bool,
    pub problem: Option<String>,
    pub health: Health,
    pub status: Option<Packed<Value>>,
}

impl Work {
    /// `None` for a Work that someone else wrote.
    pub fn digest(raw: &Raw) -> Option<Self> {
        let key = raw.key();
        let cluster = key.namespace.strip_prefix(keys::EXECUTION_NAMESPACE_PREFIX)?.into();
        let api::Work { mut metadata, spec, status } = raw.parse_or_skip("Work")?;
        let has_labels = metadata.labels.is_some();
        let marks = Marks::take(&mut metadata, |key| keys::is_own(key) || OWN_ANNOTATIONS.contains(&key));
        let manifest = spec.workload.manifests.first()?;
        let (api_version, kind) = pennant_engine::inert::template_type(manifest);
        Some(Self {
            uid: raw.uid().to_owned(),
            cluster,
            template: ObjectId { kind: GroupKind::new(api_version, kind), ..ObjectId::of(manifest)? },
            template_version: api_version.to_owned(),
            source: serde_json::from_str(marks.annotations.get(keys::SOURCE)?).ok()?,
            binding_id: [keys::BINDING_ID, keys::CLUSTER_BINDING_ID]
                .iter()
                .find_map(|key| marks.labels.get(*key))
                .cloned(),
            has_labels,
            terms: Terms {
                withdrawal: spec.withdrawal,
                suspended: spec.suspend_dispatching,
                preserve: spec.preserve_resources_on_deletion,
            },
            overwrite: marks.annotations.get(keys::CONFLICT_RESOLUTION).is_some_and(|value| value == "overwrite"),
            retain_fields: spec.retain_fields.clone(),
            drift_policy: spec.drift_policy,
            depends_on: spec.depends_on.clone(),
            answer: Answer::read(status.unwrap_or_default(), metadata.generation),
            rendered: Rendered { marks, spec }.hash(),
            key,
        })
    }

    /// Whether it is on its way out for good, and must be gone before another can take its place.
    pub fn is_final(&self) -> bool {
        matches!(self.terms.withdrawal, Some(Withdrawal::TemplateDeleted | Withdrawal::Released))
    }

    /// False for what only serves others, such as a Service.
    pub fn is_workload(&self) -> bool {
        let kind = &self.template.kind;
        self.source.replicas > Some(0) || pennant_interpreter::pod_template(&kind.group, &kind.kind).is_some()
    }

    pub fn runs_pods(&self) -> bool {
        let is_active = |status: &Packed<Value>| status.unpack()["active"].as_i64() > Some(0);
        self.terms.withdrawal.is_none()
            && match (&*self.template.kind.group, &*self.template.kind.kind) {
                ("apps", "DaemonSet") => true,
                ("batch", "Job") => self.answer.status.as_ref().is_some_and(is_active),
                _ => self.source.replicas > Some(0),
            }
    }

    pub fn item(&self) -> AggregatedStatusItem {
        AggregatedStatusItem {
            cluster_name: self.cluster.to_string(),
            status: self.answer.status.as_ref().map(Packed::unpack),
            applied: self.answer.applied,
            applied_message: self.answer.problem.clone(),
            health: self.answer.health,
        }
    }
}

impl Answer {
    fn read(status: api::WorkStatus, generation: Option<i64>) -> Self {
        let current =
            |kind| conditions::find(&status.conditions, kind).filter(|it| it.observed_generation == generation);
        let applied = current("Applied").is_some_and(|condition| condition.status == "True");
        let object = status.manifest_statuses.first();
        Self {
            current: current("Dispatching").is_some(),
            applied,
            problem: current("Applied").filter(|_| !applied).map(|condition| condition.message.clone()),
            health: object.map(|object| object.health).unwrap_or_default(),
            status: object.and_then(|object| object.status.as_ref()).map(Packed::new),
        }
    }
}

/// The part of a Work that the scheduler owns.
#[derive(Debug)]
pub struct Rendered {
    pub marks: Marks,
    pub spec: WorkSpec,
}

impl Rendered {
    pub fn hash(&self) -> Hash {
        Hash::of(&(&self.marks, &self.spec))
    }

    pub fn into_object(mut self, key: &ObjectKey, changed_at: Timestamp) -> api::Work {
        self.marks.annotate(keys::CHANGED_AT, changed_at.to_string());
        let mut work = api::Work::new(&key.name, self.spec);
        (work.metadata.labels, work.metadata.annotations) = (Some(self.marks.labels), Some(self.marks.annotations));
        work
    }

    /// A patch, since the agent's status writes would make an update conflict.
    pub fn into_patch(mut self, existing: &Work, changed_at: Timestamp) -> Patch<Value> {
        self.marks.annotate(keys::CHANGED_AT, changed_at.to_string());
        let path = |map: &str, key: &str| format!("/metadata/{map}/{}", key.replace('/', "~1"));
        let add = |path: &str, value: Value| json!({"op": "add", "path": path, "value": value});
        let mut steps = vec![add("/spec", json!(self.spec)), add("/metadata/managedFields", json!(no_managers()))];
        steps.extend((!existing.has_labels).then(|| add("/metadata/labels", json!({}))));
        let optional_labels = [keys::BINDING_ID, keys::CLUSTER_BINDING_ID];
        for (map, set, optional) in [
            ("labels", &self.marks.labels, &optional_labels[..]),
            ("annotations", &self.marks.annotations, &OWN_ANNOTATIONS),
        ] {
            steps.extend(set.iter().map(|(key, value)| add(&path(map, key), json!(value))));
            for key in optional.iter().filter(|key| !set.contains_key(**key)) {
                // Removing a key that is not there would fail.
                steps.extend([add(&path(map, key), json!("")), json!({"op": "remove", "path": path(map, key)})]);
            }
        }
        Patch::Json(serde_json::from_value(steps.into()).expect("the steps are well formed"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_counts_only_for_the_generation_that_it_names() {
        let condition = |kind, holds, generation| {
            json!({"type": kind, "status": holds, "observedGeneration": generation, "reason": "R", "message": kind,
                   "lastTransitionTime": "2027-01-01T00:00:00Z"})
        };
        for (case, applied, dispatching, want) in [
            ("applied", ("True", 2), ("True", 2), (true, true, None)),
            ("stale", ("True", 1), ("True", 1), (false, false, None)),
            ("refused", ("False", 2), ("True", 2), (true, false, Some("Applied"))),
            ("an edit is held", ("True", 1), ("False", 2), (true, false, None)),
            ("suspended and up to date", ("True", 2), ("False", 2), (true, true, None)),
        ] {
            let conditions =
                [condition("Applied", applied.0, applied.1), condition("Dispatching", dispatching.0, dispatching.1)];
            let answer = Answer::read(serde_json::from_value(json!({"conditions": conditions})).unwrap(), Some(2));
            assert_eq!((answer.current, answer.applied, answer.problem.as_deref()), want, "{case}");
        }
    }
}
