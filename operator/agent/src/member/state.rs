//! What the agent knows of one member's Works and objects, and which Works each change queues.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use kube::runtime::watcher::Event;
use pennant_crds::work::Receipt;
use pennant_runtime::cache::{Cache, Cause, Change};
use pennant_runtime::conditions::Verdict;
use pennant_runtime::discovery::{Apis, Served};
use pennant_runtime::kinds::Kinds;
use pennant_runtime::object::{GroupKind, ObjectId, ObjectKey, Raw};
use pennant_runtime::queue::{Job, Queue, Urgency};
use tokio::time::Instant;

use super::WorkName;
use super::live::Live;
use super::order::Order;
use crate::drift::Ledger;

/// A member's controllers react to a write within this time, so one report covers both.
const SETTLE: Duration = Duration::from_millis(20);

/// How far a Work has got.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    /// The generation that `verdict` is about.
    pub generation: Option<i64>,
    /// `Applied`, or `Withdrawn` for a withdrawn Work. `None` when suspension holds a change back.
    pub verdict: Option<Verdict>,
    /// The member had a foreign object of this name, so the next try reads before it writes.
    pub conflicted: bool,
    /// Repairs of drift in a row, and the earliest time for the next.
    pub repairs: Option<(u32, Instant)>,
    /// Since when it has waited for something else in the member.
    pub waiting_since: Option<Instant>,
}

/// From an object to the Works that name it, sorted.
#[derive(Default)]
struct Index(HashMap<ObjectId, Vec<WorkName>>);

impl Index {
    fn get(&self, id: &ObjectId) -> &[WorkName] {
        self.0.get(id).map_or(&[], Vec::as_slice)
    }

    fn add(&mut self, id: &ObjectId, name: &WorkName) {
        let names = self.0.entry(id.clone()).or_insert_with(|| Vec::with_capacity(1));
        if let Err(at) = names.binary_search(name) {
            names.insert(at, name.clone());
        }
    }

    fn remove(&mut self, id: &ObjectId, name: &WorkName) {
        let Some(names) = self.0.get_mut(id) else { return };
        if let Ok(at) = names.binary_search(name) {
            names.remove(at);
        }
        if names.is_empty() {
            self.0.remove(id);
        }
    }
}

pub struct State {
    queue: Arc<Queue<WorkName>>,
    namespace: Arc<str>,
    works: Cache<Order>,
    carriers: Index,
    users: Index,
    /// Works that are to be looked at again once another object's Work has been tried.
    waiting: Index,
    pub kinds: Kinds<Live>,
    /// Kept by object, so that they outlast a Work that is deleted by hand and rebuilt.
    pub receipts: HashMap<ObjectId, Receipt>,
    pub drift: Ledger,
    progress: HashMap<WorkName, Progress>,
}

impl State {
    pub fn new(queue: Arc<Queue<WorkName>>, member: &str) -> Self {
        Self {
            queue,
            namespace: Arc::default(),
            works: Cache::default(),
            carriers: Index::default(),
            users: Index::default(),
            waiting: Index::default(),
            kinds: Kinds::default(),
            receipts: HashMap::new(),
            drift: Ledger::new(member),
            progress: HashMap::new(),
        }
    }

    pub fn order(&self, name: &WorkName) -> Option<&Arc<Order>> {
        self.works.get(&ObjectKey { namespace: self.namespace.clone(), name: name.clone() })
    }

    /// The Work that decides about an object: of those that carry it and are not withdrawn, the first by name.
    pub fn carrier(&self, id: &ObjectId) -> Option<&Arc<Order>> {
        self.carriers.get(id).iter().filter_map(|name| self.order(name)).find(|order| order.withdrawal.is_none())
    }

    /// The Works that carry an object of this kind.
    pub fn works_of<'a>(&'a self, kind: &'a GroupKind) -> impl Iterator<Item = &'a WorkName> {
        self.carriers.0.iter().filter(move |(id, _)| id.kind == *kind).flat_map(|(_, names)| names)
    }

    /// A Work whose object needs this one.
    pub fn user(&self, id: &ObjectId) -> Option<&Arc<Order>> {
        self.users.get(id).iter().find_map(|name| self.order(name))
    }

    pub fn live(&self, id: &ObjectId, api_version: &str) -> Option<&Arc<Live>> {
        self.kinds.listed(&id.kind, api_version)?.get(&id.key)
    }

    pub fn progress(&self, order: &Order) -> Option<&Progress> {
        self.progress.get(&order.key.name)
    }

    /// Does nothing for a Work that has gone meanwhile.
    pub fn edit_progress(&mut self, order: &Order, edit: impl FnOnce(&mut Progress)) {
        if self.order(&order.key.name).is_some_and(|current| current.uid == order.uid) {
            edit(self.progress.entry(order.key.name.clone()).or_default());
        }
    }

    /// Since when the Work has waited. The first call starts the clock.
    pub fn waiting_since(&mut self, order: &Order, now: Instant) -> Instant {
        let mut since = now;
        self.edit_progress(order, |progress| since = *progress.waiting_since.get_or_insert(now));
        since
    }

    /// Whether the Work's present spec has been tried, with or without success.
    pub fn is_tried(&self, order: &Order) -> bool {
        self.progress(order).is_some_and(|progress| progress.generation == order.generation)
    }

    /// Records how a try ended, and wakes those that waited for it.
    pub fn conclude(&mut self, order: &Order, verdict: Option<Verdict>) {
        self.edit_progress(order, |progress| (progress.generation, progress.verdict) = (order.generation, verdict));
        self.queue.schedule(&order.key.name, Job::Report, Instant::now() + SETTLE);
        order.manifests.iter().for_each(|manifest| self.wake_waiting(&manifest.id));
    }

    pub fn wait_for(&mut self, id: &ObjectId, waiter: &Order) {
        self.waiting.add(id, &waiter.key.name);
    }

    fn wake_waiting(&mut self, id: &ObjectId) {
        self.waiting.0.remove(id).iter().flatten().for_each(|name| self.queue.deliver(name, Urgency::BULK));
    }

    /// Stops watching kinds that no Work carries, and drops what is remembered of objects that none does.
    pub fn tidy(&mut self) {
        let manifests = self.works.iter(None).flat_map(|(_, order)| &order.manifests);
        let carried: HashSet<_> =
            manifests.map(|manifest| (&manifest.id.kind, manifest.api_version.as_str())).collect();
        self.kinds.retain(|kind, version| carried.contains(&(kind, version)));
        let uncarried = self.receipts.extract_if(|id, _| self.carriers.get(id).is_empty());
        uncarried.for_each(|(id, _)| self.drift.forget(&id));
    }

    pub fn on_apis(&mut self, apis: Arc<Apis>) {
        if self.kinds.apis().is_none() {
            self.works.iter(None).for_each(|(key, _)| self.queue.deliver(&key.name, Urgency::Resync));
        }
        self.kinds.set_apis(apis);
        self.queue.retry_now();
    }

    /// Tells whether the Works have been listed.
    pub fn on_work_event(&mut self, event: Event<Raw>, digest: impl FnOnce(&Raw) -> Option<Order>) -> bool {
        self.works.observe(event, digest).into_iter().for_each(|change| self.on_work(change));
        self.works.is_synced()
    }

    pub fn remember_work(&mut self, reply: &Raw, digest: impl FnOnce(&Raw) -> Option<Order>) {
        self.works.remember(reply, digest).into_iter().for_each(|change| self.on_work(change));
    }

    pub fn forget_work(&mut self, order: &Order) {
        self.works.forget(&order.key, |held| held.uid == order.uid).into_iter().for_each(|change| self.on_work(change));
    }

    fn on_work(&mut self, Change { key, old, new, cause }: Change<Order>) {
        let ObjectKey { namespace, name } = key;
        self.namespace = namespace;
        if let Some(old) = &old {
            old.manifests.iter().for_each(|manifest| self.carriers.remove(&manifest.id, &name));
            old.in_use.iter().for_each(|id| self.users.remove(id, &name));
            // An object of the same name that comes later starts afresh.
            if old.withdrawal.is_some() && new.as_ref().is_none_or(|new| new.uid != old.uid) {
                for manifest in old.manifests.iter().filter(|manifest| self.carriers.get(&manifest.id).is_empty()) {
                    self.receipts.remove(&manifest.id);
                    self.drift.forget(&manifest.id);
                }
            }
        }
        if let Some(new) = &new {
            for manifest in &new.manifests {
                self.carriers.add(&manifest.id, &name);
                self.kinds.want(&manifest.id.kind, &manifest.api_version);
            }
            new.in_use.iter().for_each(|id| self.users.add(id, &name));
        }
        if old.as_ref().map(|old| &old.uid) != new.as_ref().map(|new| &new.uid) {
            self.progress.remove(&name);
            new.iter().for_each(|new| self.resume(new));
        }
        for unused in old.iter().flat_map(|old| &old.in_use).filter(|id| self.users.get(id).is_empty()) {
            self.queue_carriers(unused, Urgency::BULK);
        }
        if let Some((_, new)) = old.as_ref().zip(new.as_ref()).filter(|(old, new)| old.withdrawal != new.withdrawal) {
            self.edit_progress(new, |progress| progress.waiting_since = None);
        }
        match (old, new) {
            (Some(old), Some(new)) if old.asks_as(&new) && cause == Cause::Own => {}
            (Some(old), Some(new)) if old.asks_as(&new) => self.queue.report(&name),
            (Some(_), Some(new)) if new.withdrawal.is_none() => self.queue.deliver(&name, Urgency::Edit),
            (None, Some(_)) if cause == Cause::Listed => self.queue.deliver(&name, Urgency::Resync),
            (None, Some(_)) => self.queue.deliver(&name, Urgency::BULK),
            (old, _) => {
                for manifest in old.iter().flat_map(|old| &old.manifests) {
                    self.queue_carriers(&manifest.id, Urgency::BULK);
                    self.wake_waiting(&manifest.id);
                }
                self.queue.deliver(&name, Urgency::BULK);
            }
        }
    }

    /// Takes up what an earlier agent left in the Work's status.
    fn resume(&mut self, order: &Order) {
        let status = order.status.unpack();
        for reported in status.manifest_statuses {
            let manifest = usize::try_from(reported.identifier.ordinal).ok().and_then(|at| order.manifests.get(at));
            if let Some((manifest, receipt)) = manifest.zip(reported.receipt) {
                self.receipts.entry(manifest.id.clone()).or_insert(receipt);
                self.drift.resume(&manifest.id, reported.drift);
            }
        }
        if status.conditions.iter().any(|condition| condition.type_ == "Applied" && condition.status == "False") {
            self.edit_progress(order, |progress| progress.conflicted = true);
        }
    }

    fn queue_carriers(&self, id: &ObjectId, urgency: Urgency) {
        self.carriers.get(id).iter().for_each(|name| self.queue.deliver(name, urgency));
    }

    pub fn on_object_event(&mut self, kind: &GroupKind, served: &Arc<Served>, event: Event<Raw>) {
        let Some(cache) = self.kinds.cache_mut(kind, served) else { return };
        let first_list = matches!(event, Event::InitDone) && !cache.is_synced();
        for Change { key, old, new, .. } in cache.observe(event, |raw| Live::digest(raw, &served.resource)) {
            let id = ObjectId { kind: kind.clone(), key };
            let essence = |live: &Arc<Live>| (live.uid.clone(), live.fingerprint, live.terminating);
            if old.as_ref().map(essence) == new.as_ref().map(essence) {
                self.carriers.get(&id).iter().for_each(|name| self.queue.report(name));
                continue;
            }
            if let Some((old, receipt)) = old.as_ref().zip(self.receipts.get(&id)) {
                self.drift.observe(&id, receipt, old, new.is_none());
            }
            self.queue_carriers(&id, Urgency::BULK);
        }
        for id in self.carriers.0.keys().take_while(|_| first_list).filter(|id| id.kind == *kind) {
            self.queue_carriers(id, Urgency::Resync);
        }
    }

    /// Takes in the reply to a write to the member.
    pub fn remember_object(&mut self, id: &ObjectId, served: &Arc<Served>, reply: &Raw, live: Live) {
        self.kinds.cache_mut(&id.kind, served).and_then(|cache| cache.remember(reply, |_| Some(live)));
    }

    /// Drops an object that has been deleted or released.
    pub fn forget_object(&mut self, id: &ObjectId, served: &Arc<Served>, uid: &str) {
        self.kinds.cache_mut(&id.kind, served).and_then(|cache| cache.forget(&id.key, |live| live.uid == uid));
        self.receipts.remove(id);
        self.drift.forget(id);
    }

    /// Takes the member's object as being in order from now on.
    pub fn accept(&mut self, id: &ObjectId, receipt: Receipt, wrote: bool) {
        self.receipts.insert(id.clone(), receipt);
        self.drift.settle(id, wrote);
    }
}
