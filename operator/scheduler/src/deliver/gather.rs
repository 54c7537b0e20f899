//! What the caches say about one template.

use std::collections::BTreeMap;

use pennant_crds::keys;
use pennant_crds::work::DependencyReference;
use pennant_engine::matching::{Policy, PolicyKey};
use pennant_runtime::object::ObjectId;

use super::plan::Facts;
use crate::model::binding::Record;
use crate::state::{Lookup, State};

impl State {
    /// `None` when there is nothing to do, or nothing can be known yet.
    pub(super) fn gather(&mut self, id: &ObjectId) -> Option<Facts> {
        let glimpse = self.any_template(id)?.clone();
        let claim = self.claim_for(id, &glimpse);
        let (binding, works) = (self.outputs.binding(id).cloned(), self.outputs.works(id).to_vec());
        let everywhere = id.kind.is_core("Namespace") && self.syncs_everywhere(&id.key.name, &glimpse.labels);
        let eligible = self.policies.may_propagate(&glimpse.subject(id));
        let versions = [
            claim.as_ref().map(|claim| claim.api_version.as_str()),
            self.dependencies.version(id).filter(|_| eligible),
            binding.as_ref().map(|binding| binding.template_version.as_str()),
            works.first().map(|work| work.template_version.as_str()),
            everywhere.then_some("v1"),
            // A claim that no policy backs is still to be taken off the template.
            glimpse
                .mirror
                .claim
                .as_ref()
                .and(self.kinds.listed_version(&id.kind))
                .map(|it| it.resource.api_version.as_str()),
        ];
        let Some(api_version) = versions.into_iter().flatten().find(|it| self.kinds.served(&id.kind, it).is_some())
        else {
            self.forget(id);
            return None;
        };
        let Lookup::Found(template) = self.template(id, api_version) else { return None };
        // What is on its way out keeps what it has. Its deletion, once it happens, is the order.
        let namespace = id.key.namespace().and_then(|namespace| self.namespace(namespace));
        if template.terminating || namespace.is_some_and(|namespace| namespace.terminating) {
            return None;
        }
        let policy = claim.as_ref().map(|claim| &claim.policy);
        Some(Facts {
            id: id.clone(),
            api_version: api_version.to_owned(),
            priority: policy.and_then(|policy| self.priority_of(policy)),
            newer_than_policy: policy.is_some_and(|policy| self.is_newer_than(&template, &policy.key)),
            missing_overrides: policy.map(|policy| self.missing_overrides(policy)).unwrap_or_default(),
            policy: policy.cloned(),
            parents: self.dependencies.parents(id).filter(|_| eligible).map(|(_, parent)| parent.clone()).collect(),
            everywhere,
            overrides_revision: self.overrides_revision,
            last_outcome: self.outcomes.get(id).cloned(),
            template,
            binding,
            works,
        })
    }

    fn syncs_everywhere(&self, namespace: &str, labels: &BTreeMap<String, String>) -> bool {
        let opted_out = labels.get(keys::SKIP_AUTO_PROPAGATION).is_some_and(|value| value.eq_ignore_ascii_case("true"));
        !(opted_out || namespace == "default" || self.policies.skips().skips_namespace(namespace))
    }

    fn missing_overrides(&self, policy: &Policy) -> Vec<String> {
        let key = |name: &String| PolicyKey { name: name.clone(), ..policy.key.clone() };
        policy.spec.dependent_overrides.iter().filter(|name| !self.overrides.contains(&key(name))).cloned().collect()
    }

    /// The dependencies that the hub has. `None` while one of their kinds has not been listed.
    pub(super) fn present_dependencies(&self, id: &ObjectId, record: &Record) -> Option<Vec<DependencyReference>> {
        let mut present = Vec::new();
        for reference in &record.dependencies {
            let DependencyReference { api_version, kind, name } = reference;
            let dependency = ObjectId::new(api_version, kind, &id.key.namespace, name);
            if self.kinds.served(&dependency.kind, api_version).is_none() || self.policies.skips_api(api_version, kind)
            {
                continue;
            }
            match self.template(&dependency, api_version) {
                Lookup::Found(it) if self.policies.may_propagate(&it.subject(&dependency)) => {
                    present.push(reference.clone())
                }
                Lookup::Found(_) | Lookup::Absent => {}
                Lookup::Unknown => return None,
            }
        }
        Some(present)
    }
}
