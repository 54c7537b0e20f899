//! One cluster's Work: replicas, overrides, then Pennant's own keys.

use std::collections::BTreeMap;

use anyhow::ensure;
use pennant_crds::config::Operation;
use pennant_crds::keys;
use pennant_crds::policy::ConflictResolution;
use pennant_crds::work::{DependencyReference, WorkSpec, WorkloadTemplate};
use pennant_engine::matching::PolicyKey;
use pennant_engine::{failover, placement};
use pennant_runtime::hash::Hash;
use pennant_runtime::object::ObjectKey;
use serde_json::{Value, json};
use tokio::sync::Mutex;
use uuid::Builder;

use super::place::Target;
use super::plan::{Facts, Plan};
use crate::Scheduler;
use crate::model::binding::Record;
use crate::model::work::{Rendered, Source, Work};
use crate::model::{Marks, to_json};

/// etcd takes 1.5 MiB by default. The rest is for the Work's own metadata and status.
const LARGEST_MANIFEST: usize = 1472 * 1024;

pub struct Renderer<'a> {
    scheduler: &'a Scheduler,
    pub facts: &'a Facts,
    pub plan: &'a Plan,
    manifest: Value,
    binding_key: Option<&'a ObjectKey>,
    depends_on: Vec<DependencyReference>,
    /// A hash of all that goes into every cluster's Work.
    inputs: Hash,
    /// By share, so that a hook is asked once for each and not for each cluster.
    revised: Mutex<BTreeMap<i32, Result<Value, pennant_interpreter::Error>>>,
}

impl<'a> Renderer<'a> {
    pub fn new(
        scheduler: &'a Scheduler,
        facts: &'a Facts,
        plan: &'a Plan,
        manifest: Value,
        binding_key: Option<&'a ObjectKey>,
        depends_on: Vec<DependencyReference>,
    ) -> Self {
        let Record { permanent_id, claim, spec, decision, applied_placement, dependencies: _ } = &plan.record;
        let claim = claim.as_ref().map(|claim| (&claim.id, &claim.policy.namespace, &claim.policy.name));
        let recorded = (permanent_id, claim, spec, decision, applied_placement, binding_key.map(|key| &key.name));
        let rule = scheduler.interpreter.revision(&facts.api_version, &facts.id.kind.kind, Operation::ReviseReplica);
        let inputs = Hash::of(&(recorded, facts.template.content, facts.overrides_revision, &depends_on, rule));
        Self { scheduler, facts, plan, manifest, binding_key, depends_on, inputs, revised: Mutex::default() }
    }

    /// Stands for "these inputs give this Work", so that a change to one cluster renders no other's Work again.
    pub fn proof(&self, target: &Target, rendered: Hash) -> Hash {
        Hash::of(&(self.inputs, &target.cluster.name, target.revision, target.replicas, target.suspended, rendered))
    }

    pub fn is_proven(&self, target: &Target, rendered: Hash) -> bool {
        self.facts
            .last_outcome
            .as_ref()
            .is_some_and(|it| it.proofs.binary_search(&self.proof(target, rendered)).is_ok())
    }

    /// False for the Work of an earlier template of this name, which has to go first.
    pub fn may_rewrite(&self, work: &Work) -> bool {
        let Source { uid, server, .. } = &work.source;
        !work.is_final() && (*uid == self.facts.template.uid || *server != self.scheduler.identity.server)
    }

    /// `None` when the cluster's manifest is to stay as it is.
    pub async fn render(&self, target: &Target) -> anyhow::Result<Option<Rendered>> {
        let (record, template) = (&self.plan.record, &self.facts.template);
        let write = match &target.work {
            Some(work) => self.may_rewrite(work) && self.plan.follows_template,
            None => record.decision.content == template.content && self.facts.missing_overrides.is_empty(),
        };
        if !write {
            return Ok(None);
        }
        let size = template.manifest.size();
        ensure!(
            size <= LARGEST_MANIFEST,
            "the template is {size} bytes of JSON, and a Work holds {LARGEST_MANIFEST}; split it"
        );

        let mut manifest = self.with_share(target).await?;
        for (key, value) in failover::preserved_labels(&record.spec, &target.cluster.name).into_iter().flatten() {
            manifest["metadata"]["labels"][key] = value.as_str().into();
        }
        let overrides = self.scheduler.state.lock().overrides.apply(&mut manifest, &target.cluster)?;
        let conflicts = conflict_resolution(&manifest, record.spec.conflict_resolution);
        let mut shared = self.binding_marks();
        shared.annotate(keys::CONFLICT_RESOLUTION, conflicts);
        self.stamp(&mut manifest, shared.clone());

        let mut marks = shared;
        let work_id =
            Builder::from_custom_bytes(Hash::of(&(&record.permanent_id, &target.cluster.name)).bits().to_be_bytes());
        marks.label(keys::WORK_ID, work_id.into_uuid().to_string());
        list_overrides(&overrides, &mut marks);
        let source = Source {
            uid: template.uid.clone(),
            server: self.scheduler.identity.server.clone(),
            content: template.content,
            generation: record.decision.generation,
            replicas: target.replicas,
            term: record.decision.term.clone(),
            evicted: target.evicted.clone(),
        };
        marks.annotate(keys::SOURCE, to_json(&source));
        let spec = WorkSpec {
            workload: WorkloadTemplate { manifests: vec![manifest] },
            suspend_dispatching: target.suspended,
            preserve_resources_on_deletion: record.spec.preserve_resources_on_deletion,
            retain_fields: record.spec.retain_fields.clone(),
            drift_policy: record.spec.drift_policy,
            depends_on: self.depends_on.clone(),
            withdrawal: None,
        };
        Ok(Some(Rendered { marks, spec }))
    }

    async fn with_share(&self, target: &Target) -> anyhow::Result<Value> {
        let (interpreter, record, manifest) = (&self.scheduler.interpreter, &self.plan.record, self.manifest.clone());
        let Some(share) = target.replicas.filter(|_| record.spec.components.len() < 2) else { return Ok(manifest) };
        // A hook may set more than the count, so it is also asked about a share that is the whole.
        let hooked = record.spec.replicas.is_some() && interpreter.hook(&manifest, Operation::ReviseReplica).is_some();
        // Members run the binding's shares, also while scheduling is suspended or fails.
        let mut manifest = match record.spec.replicas.unwrap_or(0) == share && !hooked {
            true => manifest,
            false => self.revise(manifest, share).await?,
        };
        if !record.applied_placement.as_ref().or(record.spec.placement.as_ref()).is_some_and(placement::is_divided) {
            return Ok(manifest);
        }
        pennant_interpreter::keep_volumes_when_shrinking(&mut manifest);
        if let Some(total) = interpreter.completions(&manifest).filter(|_| target.evicted.is_none()) {
            let shares = placement::divide_completions(total, &record.spec.clusters, &record.permanent_id);
            let own = shares.iter().find(|share| share.name == target.cluster.name);
            interpreter.set_completions(&mut manifest, own.map_or(0, |share| share.replicas));
        }
        Ok(manifest)
    }

    async fn revise(&self, manifest: Value, share: i32) -> Result<Value, pennant_interpreter::Error> {
        let mut revised = self.revised.lock().await;
        if let Some(known) = revised.get(&share) {
            return known.clone();
        }
        let answer = self.scheduler.interpreter.revise_replicas(manifest, share).await;
        revised.entry(share).or_insert(answer).clone()
    }

    fn binding_marks(&self) -> Marks {
        let (mut marks, id) = (Marks::default(), &self.plan.record.permanent_id);
        match self.binding_key.map(|key| (key.namespace(), &*key.name)) {
            Some((Some(namespace), name)) => {
                marks.label(keys::BINDING_ID, id);
                marks.annotate(keys::BINDING_NAMESPACE, namespace);
                marks.annotate(keys::BINDING_NAME, name);
            }
            Some((None, name)) => {
                marks.label(keys::CLUSTER_BINDING_ID, id);
                marks.annotate(keys::CLUSTER_BINDING_NAME, name);
            }
            None => {}
        }
        marks
    }

    fn stamp(&self, manifest: &mut Value, mut marks: Marks) {
        let record = &self.plan.record;
        record.claim.iter().for_each(|claim| claim.stamp(&mut marks));
        marks.annotate(keys::TEMPLATE_UID, &self.facts.template.uid);
        record.decision.generation.iter().for_each(|it| marks.annotate(keys::TEMPLATE_GENERATION, it.to_string()));
        for (map, entries) in [("labels", marks.labels), ("annotations", marks.annotations)] {
            entries.into_iter().for_each(|(key, value)| manifest["metadata"][map][key] = value.into());
        }
    }
}

/// The template's own annotation outranks the policy.
fn conflict_resolution(manifest: &Value, policy: Option<ConflictResolution>) -> &'static str {
    match (manifest["metadata"]["annotations"][keys::CONFLICT_RESOLUTION].as_str(), policy) {
        (Some("abort"), _) => "abort",
        (Some("overwrite"), _) | (_, Some(ConflictResolution::Overwrite)) => "overwrite",
        _ => "abort",
    }
}

/// Names only: an override's values can be a Secret's, and would double the Work.
fn list_overrides(applied: &[PolicyKey], marks: &mut Marks) {
    for (key, namespaced) in [(keys::APPLIED_OVERRIDES, true), (keys::APPLIED_CLUSTER_OVERRIDES, false)] {
        let mut names: Vec<_> =
            applied.iter().filter(|it| it.namespace.is_some() == namespaced).map(|it| &it.name).collect();
        names.sort();
        if !names.is_empty() {
            marks.annotate(
                key,
                names.into_iter().map(|name| json!({"policyName": name})).collect::<Value>().to_string(),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_valid_annotation_outranks_the_policy() {
        let overwrite = Some(ConflictResolution::Overwrite);
        for (annotation, policy, want) in [
            (None, None, "abort"),
            (None, overwrite, "overwrite"),
            (Some("abort"), overwrite, "abort"),
            (Some("overwrite"), None, "overwrite"),
            (Some("yes"), None, "abort"),
        ] {
            let manifest = json!({"metadata": {"annotations": {keys::CONFLICT_RESOLUTION: annotation}}});
            assert_eq!(conflict_resolution(&manifest, policy), want, "{annotation:?} {policy:?}");
        }
    }
}
