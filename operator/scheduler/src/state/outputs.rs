//! Bindings and Works, by template.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use jiff::Timestamp;
use kube::runtime::watcher::Event;
use pennant_crds::keys;
use pennant_crds::work::Health;
use pennant_runtime::cache::{Cache, Cause, Change};
use pennant_runtime::object::{GroupKind, ObjectId, ObjectKey, Raw};
use pennant_runtime::queue::Urgency;
use tokio::time::Instant;

use super::{State, reservation_owner};
use crate::metrics;
use crate::model::binding::{Binding, Record};
use crate::model::work::Work;

#[derive(Default)]
pub struct Outputs {
    /// By whether the kind is namespaced.
    bindings: [Cache<Binding>; 2],
    works: Cache<Work>,
    by_template: HashMap<ObjectId, Owned>,
}

#[derive(Default)]
struct Owned {
    /// Sorted by name. There is one, unless someone has made another.
    bindings: Vec<Arc<Binding>>,
    /// Sorted by cluster.
    works: Vec<Arc<Work>>,
}

impl Outputs {
    pub fn are_synced(&self) -> bool {
        self.works.is_synced() && self.bindings.iter().all(Cache::is_synced)
    }

    pub fn binding(&self, id: &ObjectId) -> Option<&Arc<Binding>> {
        self.by_template.get(id)?.bindings.first()
    }

    pub fn works(&self, id: &ObjectId) -> &[Arc<Work>] {
        self.by_template.get(id).map_or(&[], |owned| &owned.works)
    }

    pub fn works_in(&self, cluster: &str) -> Vec<Arc<Work>> {
        self.works.iter(Some(&keys::execution_namespace(cluster))).map(|(_, work)| work.clone()).collect()
    }

    pub fn is_binding_name_free(&self, namespace: &str, name: &str) -> bool {
        !self.bindings[usize::from(!namespace.is_empty())].contains(&ObjectKey::new(namespace, name))
    }

    pub fn is_work_name_free(&self, namespace: &str, name: &str) -> bool {
        !self.works.contains(&ObjectKey::new(namespace, name))
    }

    /// Every template that has a binding or a Work.
    pub fn templates(&self) -> impl Iterator<Item = &ObjectId> {
        self.by_template.keys()
    }

    pub fn kinds(&self) -> impl Iterator<Item = (&GroupKind, &str)> {
        let kinds = self.by_template.iter().flat_map(|(id, owned)| {
            let bindings = owned.bindings.iter().map(|binding| binding.template_version.as_str());
            bindings.chain(owned.works.iter().map(|work| &*work.template_version)).map(|version| (&id.kind, version))
        });
        kinds.collect::<HashSet<_>>().into_iter()
    }

    fn edit(&mut self, id: &ObjectId, change: impl FnOnce(&mut Owned)) {
        let owned = self.by_template.entry(id.clone()).or_default();
        change(owned);
        if owned.bindings.is_empty() && owned.works.is_empty() {
            self.by_template.remove(id);
        }
    }
}

impl State {
    pub fn on_binding_event(&mut self, namespaced: bool, event: Event<Raw>) {
        let changes = self.outputs.bindings[usize::from(namespaced)].observe(event, Binding::digest);
        changes.into_iter().for_each(|change| self.on_binding(change));
    }

    pub fn remember_binding(&mut self, reply: &Raw) {
        let cache = &mut self.outputs.bindings[usize::from(reply.key().namespace().is_some())];
        cache.remember(reply, Binding::digest).into_iter().for_each(|change| self.on_binding(change));
    }

    fn on_binding(&mut self, Change { key, old, new, cause }: Change<Binding>) {
        if let Some(old) = &old {
            metrics::BINDINGS.with_label_values(&[old.state]).dec();
            self.outputs.edit(&old.template, |owned| owned.bindings.retain(|binding| binding.key != key));
        }
        if let Some(new) = &new {
            metrics::BINDINGS.with_label_values(&[new.state]).inc();
            self.outputs.edit(&new.template, |owned| {
                owned.bindings.insert(owned.bindings.partition_point(|binding| binding.key < key), new.clone());
            });
            self.kinds.want(&new.template.kind, &new.template_version);
        }
        let same_intent = old.as_ref().zip(new.as_ref()).is_some_and(|(old, new)| old.intent == new.intent);
        // A binding that vanishes keeps its influence, since it will be rebuilt unless its template is gone.
        if let Some(new) = new.as_ref().filter(|_| !same_intent) {
            self.set_influence(&new.template, new.influence.as_ref().map(|record| (&key, record)));
        }
        for binding in old.iter().chain(&new).filter(|_| cause != Cause::Own) {
            match same_intent {
                true => self.signals.templates.report(&binding.template),
                false => self.signals.templates.deliver(&binding.template, Urgency::Resync),
            }
        }
    }

    /// Records what a binding means for other templates, and queues those that it changes something for.
    pub(super) fn set_influence(&mut self, id: &ObjectId, binding: Option<(&ObjectKey, &Arc<Record>)>) {
        for (dependency, api_version) in self.dependencies.set(id, binding) {
            self.kinds.want(&dependency.kind, &api_version);
            self.signals.templates.deliver(&dependency, Urgency::Edit);
        }
        self.place_among_peers(id, binding.map(|(_, record)| &record.spec));
    }

    pub fn on_work_event(&mut self, event: Event<Raw>) {
        self.outputs.works.observe(event, Work::digest).into_iter().for_each(|change| self.on_work(change));
    }

    pub fn remember_work(&mut self, reply: &Raw) {
        self.outputs.works.remember(reply, Work::digest).into_iter().for_each(|change| self.on_work(change));
    }

    fn on_work(&mut self, Change { key, old, new, cause }: Change<Work>) {
        if let Some(old) = &old {
            self.outputs.edit(&old.template, |owned| owned.works.retain(|work| work.key != key));
        }
        if let Some(new) = &new {
            self.outputs.edit(&new.template, |owned| {
                owned.works.insert(owned.works.partition_point(|work| work.key < key), new.clone());
            });
            self.kinds.want(&new.template.kind, &new.template_version);
        }
        self.failover_sees_work(old.as_deref(), new.as_deref());
        let Some(work) = new.as_ref().or(old.as_ref()) else { return };
        if self.fleet.get(&work.cluster).is_some_and(|member| member.view.terminating) {
            self.signals.clusters.deliver(&work.cluster, Urgency::BULK);
        }
        let answered = old.as_ref().zip(new.as_ref()).filter(|(old, new)| old.answer != new.answer);
        if answered.is_some_and(|(old, new)| new.answer.current || !old.answer.current) {
            self.holds.hear(&work.template, &work.cluster, Instant::now());
            self.signals.templates.report(&work.template);
            let running = work.answer.applied && work.answer.health == Health::Healthy;
            if running {
                self.reservations.release(&reservation_owner(&work.template), &work.cluster, Timestamp::now());
            }
        }
        let rewritten = old.as_ref().map(|old| old.rendered) != new.as_ref().map(|new| new.rendered);
        for work in old.iter().chain(&new).filter(|_| rewritten && cause != Cause::Own) {
            self.signals.templates.deliver(&work.template, Urgency::Resync);
        }
    }
}
