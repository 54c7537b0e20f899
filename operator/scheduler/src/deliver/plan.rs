//! Whose settings govern a template now. Pure.

use std::sync::Arc;

use pennant_crds::policy::{
    ActivationPreference, ConflictResolution, DEFAULT_SCHEDULER, DriftPolicy, SuspendClusters, WorkloadAffinityTerm,
};
use pennant_crds::work::{
    BindingSnapshot, ObjectReference, ResourceBindingSpec, SchedulePriority, Suspension, TargetCluster,
    WorkloadAffinityGroups,
};
use pennant_engine::matching::Policy;
use pennant_runtime::conditions::Verdict;
use pennant_runtime::hash::Hash;
use pennant_runtime::object::ObjectId;

use crate::model::binding::{Binding, Decision, Record};
use crate::model::claim::Claim;
use crate::model::template::Template;
use crate::model::work::Work;
use crate::state::{Outcome, Parent};

/// A pull secret can have thousands of workloads, each with a hundred clusters, and its binding must fit etcd.
const LISTED_PARENTS: usize = 50;

/// What the caches say about one template.
pub struct Facts {
    pub id: ObjectId,
    pub api_version: String,
    pub template: Arc<Template>,
    pub binding: Option<Arc<Binding>>,
    pub works: Vec<Arc<Work>>,
    pub policy: Option<Arc<Policy>>,
    pub priority: Option<i32>,
    pub newer_than_policy: bool,
    /// The policy's `dependentOverrides` that do not exist.
    pub missing_overrides: Vec<String>,
    pub parents: Vec<Parent>,
    /// It is a Namespace that goes to every cluster.
    pub everywhere: bool,
    pub overrides_revision: u64,
    pub last_outcome: Option<Arc<Outcome>>,
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub previous: Option<Record>,
    pub record: Record,
    /// The template has a binding, or is to get one.
    pub bound: bool,
    /// Edits reach the members. When false, Works stay as they are, and only a lost one is written.
    pub follows_template: bool,
    /// This scheduler is to choose the clusters.
    pub schedules: bool,
    /// It is a Job with a fixed amount of work.
    pub has_completions: bool,
    /// The clusters in which it has run to its end, and which it therefore never leaves for another.
    pub finished_in: Vec<String>,
    pub scheduled: Option<Verdict>,
    pub awaiting_edit: Option<Hash>,
}

impl Plan {
    /// `server` identifies the hub's API server; `finished` is true of a Job that must not run again.
    pub fn new(facts: &Facts, server: &str, finished: bool) -> Self {
        let Facts { template, policy, parents, .. } = facts;
        let own_binding = facts.binding.as_ref().filter(|it| it.template_uid.as_ref() == Some(&template.uid));
        let previous = own_binding.map(|it| Record::read(it.object.unpack())).or_else(|| recover(facts, server));
        let mut record = previous.clone().unwrap_or_default();

        let governed_before =
            previous.as_ref().filter(|it| it.spec.placement.is_some() || !it.spec.clusters.is_empty());
        let edited = match (governed_before, template.mirror.awaiting_edit) {
            (Some(previous), _) => previous.decision.content != template.content,
            (None, Some(claimed)) => claimed != template.content,
            (None, None) => facts.newer_than_policy,
        };
        let is_lazy = |policy: &Policy| policy.spec.activation_preference == Some(ActivationPreference::Lazy);
        let active = policy.as_deref().filter(|policy| edited || !is_lazy(policy));
        let waits = active.is_some() && !facts.missing_overrides.is_empty();
        record.claim = policy.as_deref().map(Claim::by);
        match active {
            Some(policy) => take_settings(&mut record.spec, policy, facts),
            None if record.spec.placement.is_none() && !parents.is_empty() => {
                inherit_settings(&mut record.spec, parents)
            }
            None => {}
        }
        record.spec.required_by = parents.iter().take(LISTED_PARENTS).map(snapshot).collect();

        let governed = policy.is_some() && record.spec.placement.is_some();
        let follows_template = (governed || facts.everywhere || !parents.is_empty()) && !waits && !finished;
        let is_namespace = facts.id.kind.is_core("Namespace");
        let lost_binding = governed_before.is_some() && !is_namespace;
        identify(&mut record, facts, follows_template);

        let ours = record.spec.scheduler_name.as_deref().is_none_or(|name| name == DEFAULT_SCHEDULER);
        let suspended = record.spec.suspension.as_ref().is_some_and(|suspension| suspension.scheduling);
        let missing = facts.missing_overrides.join(", ");
        Self {
            bound: active.is_some() || own_binding.is_some() || !parents.is_empty() || lost_binding,
            follows_template,
            schedules: governed && follows_template && ours && !suspended,
            scheduled: waits.then(|| {
                Verdict::no("WaitingForOverrides", format!("spec.dependentOverrides: {missing} must exist first"))
            }),
            awaiting_edit: (policy.is_some() && active.is_none() && governed_before.is_none())
                .then_some(template.content),
            has_completions: false,
            finished_in: Vec::new(),
            previous,
            record,
        }
    }
}

/// Rebuilds a lost binding from the Works, so that nothing moves.
fn recover(facts: &Facts, server: &str) -> Option<Record> {
    let is_own = |work: &&Arc<Work>| work.source.uid == facts.template.uid || work.source.server != server;
    let works: Vec<_> = facts.works.iter().filter(is_own).filter(|work| work.terms.withdrawal.is_none()).collect();
    // A cluster whose override fails keeps an older Work than the others.
    let newest =
        works.iter().max_by_key(|work| (work.source.content == facts.template.content, work.source.generation))?;
    let target =
        |work: &&Arc<Work>| Some(TargetCluster { name: work.cluster.to_string(), replicas: work.source.replicas? });
    let eviction = |work: &&Arc<Work>| work.source.evicted.as_deref().cloned();
    let source = &newest.source;
    let held = facts.works.iter().filter(is_own).filter(|work| work.terms.suspended);
    let cluster_names: Vec<_> = held.map(|work| work.cluster.to_string()).collect();
    let suspension = (!cluster_names.is_empty()).then(|| Suspension {
        dispatching_on_clusters: Some(SuspendClusters { cluster_names }),
        ..Suspension::default()
    });
    Some(Record {
        permanent_id: newest.binding_id.clone().unwrap_or_default(),
        spec: ResourceBindingSpec {
            clusters: works.iter().filter(|work| work.source.evicted.is_none()).filter_map(target).collect(),
            graceful_eviction_tasks: works.iter().filter_map(eviction).collect(),
            // A dependency's suspension is its workloads', and ends with theirs.
            suspension: suspension.filter(|_| source.replicas.is_some()),
            preserve_resources_on_deletion: newest.terms.preserve,
            retain_fields: newest.retain_fields.clone(),
            drift_policy: newest.drift_policy,
            conflict_resolution: newest.overwrite.then_some(ConflictResolution::Overwrite),
            ..ResourceBindingSpec::default()
        },
        decision: Decision {
            content: source.content,
            generation: source.generation,
            term: source.term.clone(),
            ..Decision::default()
        },
        dependencies: newest.depends_on.clone(),
        ..Record::default()
    })
}

/// Names the template in the record. The version and generation move only with the user's content.
fn identify(record: &mut Record, Facts { id, template, api_version, .. }: &Facts, follows_template: bool) {
    let earlier = &record.spec.resource;
    let restored = earlier.uid.is_none() && record.decision.generation > template.generation;
    let moves = follows_template && (record.decision.content != template.content || restored);
    if moves {
        (record.decision.content, record.decision.generation) = (template.content, template.generation);
    }
    let version = earlier.resource_version.clone().filter(|_| !moves);
    record.spec.resource = ObjectReference {
        api_version: api_version.clone(),
        kind: id.kind.kind.to_string(),
        namespace: id.key.namespace().map(Into::into),
        name: id.key.name.to_string(),
        uid: Some(template.uid.clone()),
        resource_version: version.or_else(|| Some(template.resource_version.clone())),
    };
    if record.permanent_id.is_empty() {
        record.permanent_id.clone_from(&template.uid);
    }
}

fn take_settings(spec: &mut ResourceBindingSpec, Policy { spec: policy, .. }: &Policy, facts: &Facts) {
    let asked = policy.suspension.clone().unwrap_or_default();
    let suspension = Suspension {
        dispatching: asked.dispatching.unwrap_or(false),
        dispatching_on_clusters: asked.dispatching_on_clusters,
        scheduling: spec.suspension.as_ref().is_some_and(|suspension| suspension.scheduling),
    };
    let group = |term: &Option<WorkloadAffinityTerm>| {
        let key = &term.as_ref()?.group_by_label_key;
        Some(format!("{key}={}", facts.template.labels.get(key)?))
    };
    let groups = policy.placement.workload_affinity.as_ref().map(|wanted| WorkloadAffinityGroups {
        affinity_group: group(&wanted.affinity),
        anti_affinity_group: group(&wanted.anti_affinity),
    });
    spec.placement = Some(policy.placement.clone());
    spec.failover.clone_from(&policy.failover);
    spec.propagate_deps = policy.propagate_deps;
    spec.scheduler_name = Some(policy.scheduler_name.clone());
    spec.conflict_resolution = Some(policy.conflict_resolution);
    spec.preserve_resources_on_deletion = policy.preserve_resources_on_deletion.unwrap_or(false);
    (spec.retain_fields, spec.drift_policy) = (policy.retain_fields.clone(), policy.drift_policy);
    spec.suspension = Some(suspension).filter(|suspension| *suspension != Suspension::default());
    spec.schedule_priority = facts.priority.map(|priority| SchedulePriority { priority });
    spec.workload_affinity_groups = groups.filter(|groups| *groups != WorkloadAffinityGroups::default());
}

/// A dependency without a policy overwrites, is preserved or keeps its drift if any of its workloads does.
fn inherit_settings(spec: &mut ResourceBindingSpec, parents: &[Parent]) {
    let mut specs = parents.iter().map(|parent| &parent.record.spec);
    spec.preserve_resources_on_deletion = specs.clone().any(|parent| parent.preserve_resources_on_deletion);
    let reports = specs.clone().any(|parent| parent.drift_policy == DriftPolicy::Report);
    spec.drift_policy = if reports { DriftPolicy::Report } else { DriftPolicy::Repair };
    spec.conflict_resolution =
        specs.find_map(|parent| parent.conflict_resolution.filter(|it| *it == ConflictResolution::Overwrite));
}

fn snapshot(Parent { binding, record }: &Parent) -> BindingSnapshot {
    BindingSnapshot {
        namespace: binding.namespace().map(Into::into),
        name: binding.name.to_string(),
        clusters: record.spec.clusters.clone(),
    }
}

#[cfg(test)]
mod tests {
    use pennant_crds::policy::PropagationSpec;
    use pennant_engine::matching::PolicyKey;
    use serde_json::json;

    use super::*;
    use crate::model::template::tests::deployment;
    use crate::model::work::Source;

    fn facts(lazy: Option<bool>, template: Template, delivered: Option<(&str, &str)>) -> Facts {
        let policy = lazy.map(|lazy| {
            let activation_preference = lazy.then_some(ActivationPreference::Lazy);
            let spec = PropagationSpec { activation_preference, ..PropagationSpec::default() };
            Arc::new(Policy { key: PolicyKey { namespace: None, name: "p".into() }, id: "1".into(), spec })
        });
        let work = delivered.map(|(uid, server)| {
            let content = deployment(|_| {}).content;
            let source =
                Source { uid: uid.into(), server: server.into(), content, replicas: Some(2), ..Source::default() };
            Arc::new(Work { cluster: "one".into(), source, ..Work::default() })
        });
        Facts {
            id: ObjectId::new("apps/v1", "Deployment", "shop", "web"),
            api_version: "apps/v1".into(),
            template: Arc::new(template),
            binding: None,
            works: work.into_iter().collect(),
            policy,
            priority: None,
            newer_than_policy: false,
            missing_overrides: Vec::new(),
            parents: Vec::new(),
            everywhere: false,
            overrides_revision: 0,
            last_outcome: None,
        }
    }

    #[test]
    fn who_governs_a_template() {
        let (plain, edited) = (|| deployment(|_| {}), || deployment(|it| it["spec"]["replicas"] = json!(3)));
        let (eager, lazy, running) = (Some(false), Some(true), Some(("u", "hub")));
        let waiting = Facts { missing_overrides: vec!["o".into()], ..facts(eager, plain(), None) };
        // (bound, follows the template, schedules, awaits an edit, clusters)
        for (case, facts, want) in [
            ("no policy", facts(None, plain(), None), (false, false, false, false, 0)),
            ("a policy", facts(eager, plain(), None), (true, true, true, false, 0)),
            ("a lost binding", facts(eager, plain(), running), (true, true, true, false, 1)),
            ("released", facts(None, edited(), running), (true, false, false, false, 1)),
            ("lazy", facts(lazy, plain(), None), (false, false, false, true, 0)),
            (
                "lazy and older",
                Facts { newer_than_policy: true, ..facts(lazy, plain(), None) },
                (true, true, true, false, 0),
            ),
            ("lazy and running", facts(lazy, plain(), running), (true, false, false, false, 1)),
            ("lazy and edited", facts(lazy, edited(), running), (true, true, true, false, 1)),
            ("a predecessor's Works", facts(eager, plain(), Some(("old", "hub"))), (true, true, true, false, 0)),
            ("restored Works", facts(eager, plain(), Some(("old", "lost hub"))), (true, true, true, false, 1)),
            ("a missing override", waiting, (true, false, false, false, 0)),
        ] {
            let Plan { bound, follows_template, schedules, awaiting_edit, record, .. } =
                Plan::new(&facts, "hub", false);
            assert_eq!(
                (bound, follows_template, schedules, awaiting_edit.is_some(), record.spec.clusters.len()),
                want,
                "{case}"
            );
        }
    }

    #[test]
    fn a_rebuilt_binding_keeps_the_terms_of_its_works() {
        let mut facts = facts(None, deployment(|_| {}), Some(("u", "hub")));
        let work = Arc::get_mut(&mut facts.works[0]).unwrap();
        (work.terms.suspended, work.terms.preserve) = (true, true);
        let record = Plan::new(&facts, "hub", false).record;
        assert!(record.suspends("one") && record.spec.preserve_resources_on_deletion);
    }

    #[test]
    fn a_finished_job_goes_nowhere_new() {
        let plan = Plan::new(&facts(Some(false), deployment(|_| {}), Some(("u", "hub"))), "hub", true);
        assert!(!plan.schedules && !plan.follows_template);
    }
}
