//! Clusters and their heartbeats.

use std::collections::HashMap;
use std::sync::Arc;

use kube::runtime::watcher::Event;
use pennant_crds::cluster::Cluster;
use pennant_crds::policy::Placement;
use pennant_engine::placement::{self, admits};
use pennant_runtime::cache::{Cache, Change};
use pennant_runtime::object::{GroupKind, ObjectId, ObjectKey, Raw};
use pennant_runtime::queue::Urgency;
use tokio::time::Instant;

use super::{State, namespace_kind};
use crate::metrics;

pub struct Member {
    /// Of its status, only the conditions are kept.
    pub object: Cluster,
    pub view: Arc<placement::Cluster>,
}

impl Member {
    fn digest(raw: &Raw) -> Option<Self> {
        let mut object: Cluster = raw.parse_or_skip("Cluster")?;
        metrics::observe_cluster(&object);
        let view = Arc::new(placement::Cluster::from(&object));
        if let Some(status) = &mut object.status {
            (status.api_enablements, status.resource_summary) = (Vec::new(), None);
        }
        Some(Self { object, view })
    }
}

#[derive(Default)]
pub struct Fleet {
    members: Cache<Member>,
    /// Sorted by name, as the engine wants them.
    pub views: Vec<Arc<placement::Cluster>>,
    leases: Cache<()>,
    /// When each member's lease last changed, or the member was first seen.
    heard: HashMap<Arc<str>, Instant>,
    /// By member, the value of `changes` when its labels, annotations, topology or taints last changed.
    revisions: HashMap<Arc<str>, u64>,
    changes: u64,
}

impl Fleet {
    pub fn is_synced(&self) -> bool {
        self.members.is_synced() && self.leases.is_synced()
    }

    pub fn get(&self, name: &str) -> Option<&Arc<Member>> {
        self.members.get(&ObjectKey::new("", name))
    }

    pub fn view(&self, name: &str) -> Option<&Arc<placement::Cluster>> {
        self.views.binary_search_by(|view| view.name.as_str().cmp(name)).ok().map(|at| &self.views[at])
    }

    pub fn revision(&self, name: &str) -> u64 {
        self.revisions.get(name).copied().unwrap_or(0)
    }

    pub fn last_heard(&self, name: &str) -> Option<Instant> {
        self.heard.get(name).copied()
    }
}

impl State {
    pub fn on_cluster_event(&mut self, event: Event<Raw>) {
        self.fleet.members.observe(event, Member::digest).into_iter().for_each(|change| self.on_cluster(change));
    }

    pub fn remember_cluster(&mut self, reply: &Raw) {
        self.fleet.members.remember(reply, Member::digest).into_iter().for_each(|change| self.on_cluster(change));
    }

    pub fn on_heartbeat_event(&mut self, event: Event<Raw>) {
        for change in self.fleet.leases.observe(event, |_| Some(())).iter().filter(|change| change.new.is_some()) {
            self.fleet.heard.entry(change.key.name.clone()).and_modify(|heard| *heard = Instant::now());
        }
    }

    fn on_cluster(&mut self, Change { key, old, new, .. }: Change<Member>) {
        let views = &mut self.fleet.views;
        views.retain(|view| view.name != *key.name);
        match &new {
            Some(new) => {
                views.insert(views.partition_point(|view| view.name < new.view.name), new.view.clone());
                if old.as_ref().is_none_or(|old| !old.view.same_identity(&new.view)) {
                    self.fleet.changes += 1;
                    self.fleet.revisions.insert(key.name.clone(), self.fleet.changes);
                }
                let heard = self.fleet.heard.entry(key.name.clone()).or_insert_with(Instant::now);
                // An agent that reports Ready is alive, even if its lease follows a moment later.
                if new.view.ready && old.as_ref().is_some_and(|old| !old.view.ready) {
                    *heard = Instant::now();
                }
            }
            None => {
                self.fleet.heard.remove(&key.name);
                self.fleet.revisions.remove(&key.name);
                metrics::forget_cluster(&key.name);
            }
        }
        if old.as_ref().zip(new.as_ref()).is_some_and(|(old, new)| !old.view.same_capacity(&new.view)) {
            self.reservations.observe_report(&key.name);
        }
        self.signals.clusters.deliver(&key.name, Urgency::BULK);
        self.signals.conditions.deliver(&key.name, Urgency::BULK);
        if self.synced {
            self.failover_sees_clusters();
            self.queue_affected_by(old.as_ref().map(|old| &*old.view), new.as_ref().map(|new| &*new.view));
        }
    }

    fn queue_affected_by(&self, old: Option<&placement::Cluster>, new: Option<&placement::Cluster>) {
        let sides = || old.into_iter().chain(new);
        let same = |same: fn(&_, &_) -> bool| old.zip(new).is_some_and(|(old, new)| same(old, new));
        let queue_kind = |kind: &GroupKind| {
            for (key, _) in self.kinds.caches(kind).flat_map(|cache| cache.iter(None)) {
                let id = ObjectId { kind: kind.clone(), key: key.clone() };
                if self.is_propagated(&id) {
                    self.queue_among_many(&id);
                }
            }
        };
        if !same(placement::Cluster::same_identity) {
            if old.is_none() {
                queue_kind(&namespace_kind());
            }
            for work in sides().take(1).flat_map(|cluster| self.outputs.works_in(&cluster.name)) {
                self.queue_among_many(&work.template);
            }
            let drawn =
                self.policies.iter().filter(|it| sides().any(|cluster| may_choose(&it.spec.placement, cluster)));
            drawn.for_each(|policy| self.queue_claimed_by(policy));
            self.retry_unscheduled();
        }
        let Some((old, new)) = old.zip(new) else { return };
        for (kind, version) in self.kinds.wanted().filter(|_| !old.same_apis(new)) {
            if old.serves(version, &kind.kind) != new.serves(version, &kind.kind) {
                queue_kind(kind);
            }
        }
        if !old.same_capacity(new) {
            self.retry_short_of_room(|placement| may_choose(placement, new));
            for (namespace, name) in new.stuck_workloads() {
                self.queue_among_many(&ObjectId::new("apps/v1", "Deployment", namespace, name));
            }
        }
    }
}

/// False only if no affinity of the placement admits the cluster.
fn may_choose(placement: &Placement, cluster: &placement::Cluster) -> bool {
    let is_admitted = |affinity| admits(affinity, cluster).is_ok();
    match &placement.cluster_affinities[..] {
        [] => placement.cluster_affinity.as_ref().is_none_or(is_admitted),
        terms => terms.iter().any(|term| is_admitted(&term.affinity) || !term.overflow_affinities.is_empty()),
    }
}
