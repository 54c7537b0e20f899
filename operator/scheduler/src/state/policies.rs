//! Propagation policies, override policies and priority classes.

use std::collections::HashMap;

use kube::api::ObjectMeta;
use kube::runtime::watcher::Event;
use pennant_crds::keys;
use pennant_crds::policy::{OverrideSpec, PropagationSpec, ResourceSelector};
use pennant_engine::inert;
use pennant_engine::matching::{Policy, PolicyKey};
use pennant_runtime::cache::Cache;
use pennant_runtime::object::{GroupKind, ObjectId, ObjectKey, Raw};
use serde::Deserialize;

use super::State;
use crate::model::template::Template;

/// Tracks which policies exist. The policies themselves are in the engine's indexes.
#[derive(Default)]
pub struct Sources {
    /// By whether the kind is namespaced.
    propagation: [Cache<()>; 2],
    overrides: [Cache<()>; 2],
    /// The resource version at which each propagation policy got its present spec.
    written: HashMap<PolicyKey, u64>,
}

impl Sources {
    pub fn are_synced(&self) -> bool {
        self.propagation.iter().chain(&self.overrides).all(Cache::is_synced)
    }
}

#[derive(Deserialize)]
struct Stored<S> {
    metadata: ObjectMeta,
    spec: S,
}

/// A policy that is deleted, or being deleted, has no value. One that does not parse gives no change, so it stays in
/// force as it was.
fn changes<S: serde::de::DeserializeOwned>(
    cache: &mut Cache<()>,
    event: Event<Raw>,
) -> Vec<(PolicyKey, Option<Stored<S>>)> {
    let mut parsed = None;
    let changes = cache.observe(event, |raw| {
        parsed = raw.parse_or_skip::<Stored<S>>("policy");
        Some(())
    });
    let changes = changes.into_iter().filter_map(|change| {
        let key = PolicyKey { namespace: change.key.namespace().map(Into::into), name: change.key.name.to_string() };
        let stored = if change.new.is_some() { Some(parsed.take()?) } else { None };
        Some((key, stored.filter(|stored| stored.metadata.deletion_timestamp.is_none())))
    });
    changes.collect()
}

impl State {
    pub fn on_policy_event(&mut self, namespaced: bool, event: Event<Raw>) {
        for (key, stored) in changes::<PropagationSpec>(&mut self.sources.propagation[usize::from(namespaced)], event) {
            let old = match stored {
                Some(Stored { metadata, spec }) => {
                    let label = if namespaced { keys::POLICY_ID } else { keys::CLUSTER_POLICY_ID };
                    let id = metadata.labels.and_then(|mut labels| labels.remove(label)).or(metadata.uid);
                    let policy = Policy { key: key.clone(), id: id.unwrap_or_default(), spec };
                    if self.policies.get(&key).is_some_and(|old| **old == policy) {
                        continue;
                    }
                    for ResourceSelector { api_version, kind, .. } in &policy.spec.resource_selectors {
                        if !self.policies.skips_api(api_version, kind) {
                            self.kinds.want(&GroupKind::new(api_version, kind), api_version);
                        }
                    }
                    let version = metadata.resource_version.and_then(|version| version.parse().ok());
                    self.sources.written.insert(key.clone(), version.unwrap_or(u64::MAX));
                    self.policies.insert(policy)
                }
                None => {
                    self.sources.written.remove(&key);
                    self.policies.remove(&key)
                }
            };
            old.iter().chain(self.policies.get(&key)).for_each(|policy| self.queue_claimed_by(policy));
        }
    }

    pub fn on_override_event(&mut self, namespaced: bool, event: Event<Raw>) {
        for (key, stored) in changes::<OverrideSpec>(&mut self.sources.overrides[usize::from(namespaced)], event) {
            let old = match stored {
                Some(stored) if self.overrides.get(&key).is_some_and(|old| old.spec == stored.spec) => continue,
                Some(stored) => self.overrides.insert(key.clone(), stored.spec),
                None => self.overrides.remove(&key),
            };
            self.overrides_revision += 1;
            for policy in old.iter().chain(self.overrides.get(&key)).filter(|_| self.synced) {
                let selectors = &policy.spec.resource_selectors;
                if selectors.is_empty() {
                    let inside = |id: &&ObjectId| !namespaced || id.key.namespace() == key.namespace.as_deref();
                    self.outputs.templates().filter(inside).for_each(|id| self.queue_among_many(id));
                }
                let delivered = self.within_reach(&key, selectors).filter(|(id, _)| self.is_propagated(id));
                delivered.for_each(|(id, _)| self.queue_among_many(&id));
            }
            if old.is_none() {
                self.retry_unscheduled();
            }
        }
    }

    pub fn on_priority_event(&mut self, event: Event<Raw>) {
        #[derive(Deserialize)]
        struct PriorityClass {
            #[serde(default)]
            value: i32,
        }
        let digest = |raw: &Raw| raw.parse_or_skip::<PriorityClass>("PriorityClass").map(|class| class.value);
        for change in self.priorities.observe(event, digest) {
            let users = self.policies.iter().filter(|policy| priority_class(policy) == Some(&change.key.name));
            users.for_each(|policy| self.queue_claimed_by(policy));
        }
    }

    pub fn priority_of(&self, policy: &Policy) -> Option<i32> {
        self.priorities.get(&ObjectKey::new("", priority_class(policy)?)).map(|value| **value)
    }

    /// Whether the template was last written after the policy was. One etcd orders the versions of both.
    pub fn is_newer_than(&self, template: &Template, policy: &PolicyKey) -> bool {
        let written = self.sources.written.get(policy);
        template.resource_version.parse::<u64>().is_ok_and(|version| written.is_some_and(|policy| version > *policy))
    }

    /// Queues the templates that the policy holds, or is about to.
    pub(super) fn queue_claimed_by(&self, policy: &Policy) {
        // Before that, every template is queued anyway.
        if !self.synced {
            return;
        }
        for (id, template) in self.within_reach(&policy.key, &policy.spec.resource_selectors) {
            let unrecorded = self.outcomes.get(&id).and_then(|outcome| outcome.mirror.claim.as_ref());
            if self.held_by(&id, template).into_iter().chain(unrecorded).any(|claim| claim.policy == policy.key)
                || self.claim_for(&id, template).is_some_and(|claim| claim.policy.key == policy.key)
                || self.signals.templates.is_running(&id)
            {
                self.queue_among_many(&id);
            }
        }
    }

    /// The templates that the selectors pick by kind, namespace and name.
    fn within_reach<'a>(
        &'a self,
        policy: &'a PolicyKey,
        selectors: &'a [ResourceSelector],
    ) -> impl Iterator<Item = (ObjectId, &'a Template)> {
        let with_types = |selector: &'a ResourceSelector| {
            inert::template_types((&selector.api_version, &selector.kind)).map(move |it| (selector, it))
        };
        selectors.iter().flat_map(with_types).flat_map(move |(selector, (api_version, kind))| {
            let kind = GroupKind::new(api_version, kind);
            let given = |field: &'a Option<String>| field.as_deref().filter(|value| !value.is_empty());
            let (namespace, name) = (given(&policy.namespace).or(given(&selector.namespace)), given(&selector.name));
            let found = self.kinds.caches(&kind).flat_map(|cache| cache.select(namespace, name));
            let found = found.map(|(key, template)| (ObjectId { kind: kind.clone(), key: key.clone() }, &**template));
            found.collect::<Vec<_>>()
        })
    }
}

fn priority_class(policy: &Policy) -> Option<&str> {
    policy.spec.schedule_priority.as_ref().map(|priority| priority.priority_class_name.as_str())
}
