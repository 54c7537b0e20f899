//! The caches of templates: one for each kind and version that something asks for.

use std::collections::HashSet;
use std::sync::Arc;

use kube::runtime::watcher::Event;
use pennant_crds::keys;
use pennant_engine::matching::Claim;
use pennant_runtime::cache::{Cause, Change};
use pennant_runtime::discovery::Served;
use pennant_runtime::object::{GroupKind, ObjectId, ObjectKey, Raw};
use pennant_runtime::queue::Urgency;

use super::State;
use crate::model::claim;
use crate::model::template::Template;

/// The end of a template, as a watch showed it.
#[derive(Clone, Debug, PartialEq)]
pub struct Deletion {
    pub uid: String,
    pub orphaned: bool,
    pub claim: Option<claim::Claim>,
}

pub enum Lookup {
    Found(Arc<Template>),
    Absent,
    /// The kind has not been listed yet. Its list will queue the template.
    Unknown,
}

pub fn namespace_kind() -> GroupKind {
    GroupKind::new("v1", "Namespace")
}

impl State {
    /// Stops watching what no policy, binding, Work or workload names any more.
    pub fn drop_unwanted_kinds(&mut self) {
        let selectors = self.policies.iter().flat_map(|policy| &policy.spec.resource_selectors);
        let wanted: HashSet<(GroupKind, &str)> = selectors
            .map(|selector| (GroupKind::new(&selector.api_version, &selector.kind), selector.api_version.as_str()))
            .chain(self.outputs.kinds().chain(self.dependencies.kinds()).map(|(kind, version)| (kind.clone(), version)))
            .chain(self.selections.iter().map(|(_, kind, version)| (kind.clone(), version)))
            .chain([(namespace_kind(), "v1")])
            .collect();
        self.kinds.retain(|kind, version| wanted.contains(&(kind.clone(), version)));
        self.outcomes.retain(|id, _| self.kinds.caches(&id.kind).next().is_some());
    }

    pub fn template(&self, id: &ObjectId, api_version: &str) -> Lookup {
        match self.kinds.listed(&id.kind, api_version) {
            Some(cache) => cache.get(&id.key).cloned().map_or(Lookup::Absent, Lookup::Found),
            None => Lookup::Unknown,
        }
    }

    /// The template in any version, which is enough for its metadata.
    pub fn any_template(&self, id: &ObjectId) -> Option<&Arc<Template>> {
        self.kinds.caches(&id.kind).find_map(|cache| cache.get(&id.key))
    }

    pub fn namespace(&self, name: &str) -> Option<&Arc<Template>> {
        self.kinds.listed(&namespace_kind(), "v1")?.get(&ObjectKey::new("", name))
    }

    /// The claim on record: the binding's or, failing that, its mirror on the template.
    pub(super) fn held_by<'a>(&'a self, id: &ObjectId, template: &'a Template) -> Option<&'a claim::Claim> {
        match self.outputs.binding(id).filter(|binding| binding.template_uid.as_ref() == Some(&template.uid)) {
            Some(binding) => binding.claim.as_ref(),
            None => template.mirror.claim.as_ref(),
        }
    }

    /// The policy that holds the template from now on.
    pub fn claim_for(&self, id: &ObjectId, template: &Template) -> Option<Claim> {
        let holder = self.held_by(id, template).map(|claim| &claim.policy);
        let claim = self.policies.claim(&template.subject(id), holder)?;
        self.kinds.served(&id.kind, &claim.api_version).map(|_| claim)
    }

    pub fn on_template_event(&mut self, kind: &GroupKind, served: &Arc<Served>, event: Event<Raw>, salt: &str) {
        let Some(cache) = self.kinds.cache_mut(kind, served) else { return };
        let first_list = matches!(event, Event::InitDone) && !cache.is_synced();
        for change in cache.observe(event, |raw| Template::digest(raw, &served.resource, salt)) {
            self.on_template(kind, change);
        }
        if first_list {
            // Only now does absence mean anything, so those that are absent need a look as well.
            let listed = self.kinds.caches(kind).flat_map(|cache| cache.iter(None));
            let listed = listed.map(|(key, _)| ObjectId { kind: kind.clone(), key: key.clone() });
            let named = self.outputs.templates().filter(|id| id.kind == *kind);
            let selecting = self.selections.iter().filter(|(_, selected, _)| *selected == kind).map(|(id, ..)| id);
            for id in listed.chain(named.chain(self.dependencies.parents_of_kind(kind)).chain(selecting).cloned()) {
                self.signals.templates.deliver(&id, Urgency::Resync);
            }
        }
    }

    /// Takes in the reply to a write of ours, and returns the template as it is now known.
    pub fn remember_template(&mut self, id: &ObjectId, served: &Arc<Served>, reply: &Raw, salt: &str) -> Lookup {
        let digest = |raw: &Raw| Template::digest(raw, &served.resource, salt);
        if let Some(change) = self.kinds.cache_mut(&id.kind, served).and_then(|cache| cache.remember(reply, digest)) {
            self.on_template(&id.kind, change);
        }
        self.template(id, &served.resource.api_version)
    }

    fn on_template(&mut self, kind: &GroupKind, Change { key, old, new, cause }: Change<Template>) {
        let id = ObjectId { kind: kind.clone(), key };
        let ended = match (&old, &new) {
            (_, Some(template)) if template.orphaning => Some(template),
            (Some(template), None) if cause == Cause::Deleted => Some(template),
            _ => None,
        };
        if let Some(template) = ended {
            // The garbage collector takes the finalizer off before the end, if there are others.
            let was_orphaning = self.deletions.get(&id).is_some_and(|seen| seen.uid == template.uid && seen.orphaned);
            let (orphaned, claim) = (was_orphaning || template.orphaning, self.held_by(&id, template).cloned());
            self.deletions.insert(id.clone(), Deletion { uid: template.uid.clone(), orphaned, claim });
        }
        let selecting = self.selections.swayed_by(&id, [old.as_deref(), new.as_deref()]);
        selecting.for_each(|workload| self.queue_among_many(workload));
        if old.is_some() != new.is_some() {
            self.dependencies.parents(&id).for_each(|(parent, _)| self.queue_among_many(parent));
            let cluster = id.key.name.strip_prefix(keys::EXECUTION_NAMESPACE_PREFIX);
            if let Some(cluster) = cluster.filter(|_| kind.is_core("Namespace")) {
                self.signals.clusters.deliver(&cluster.into(), Urgency::Edit);
                self.signals.templates.retry_now();
            }
        }
        let queue = &self.signals.templates;
        let essence = |it: &Template| (it.uid.clone(), it.content, it.terminating, it.orphaning);
        match (old, new) {
            (Some(old), Some(new)) if essence(&old) != essence(&new) => queue.deliver(&id, Urgency::Edit),
            (Some(_), Some(_)) if cause == Cause::Own => {}
            (Some(old), Some(new)) if old.mirror != new.mirror && !self.outcomes.contains_key(&id) => {
                queue.deliver(&id, Urgency::Resync);
            }
            (Some(_), Some(_)) => queue.report(&id),
            (None, Some(_)) if cause == Cause::Listed => queue.deliver(&id, Urgency::Resync),
            _ => self.queue_among_many(&id),
        }
    }
}
