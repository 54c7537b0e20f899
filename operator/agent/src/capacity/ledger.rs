//! A few words for each Node and Pod, with everything that repeats held once.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use k8s_openapi::api::core::v1::Taint;
use kube::Resource;
use kube::runtime::watcher::Event;
use pennant_crds::capacity::{Amounts, NodeSummary, PODS, ResourceSummary, amounts, quantities};
use pennant_runtime::hash::Hash as Digest;

use super::classes::{self, Label, OpenNode};
use super::stuck::{Revision, Stuck};
use super::{Capacity, objects};

struct Node {
    name: Arc<String>,
    ready: bool,
    cordoned: bool,
    /// Sorted by key.
    labels: Vec<Arc<Label>>,
    taints: Vec<Taint>,
    allocatable: Arc<Amounts>,
}

struct Pod {
    node: Option<Arc<String>>,
    requests: Arc<Amounts>,
    revision: Option<Arc<Revision>>,
    unschedulable_since: Option<Timestamp>,
}

pub struct Ledger {
    nodes: Table<Node>,
    pods: Table<Pod>,
    names: Shared<String>,
    labels: Shared<Label>,
    amounts: Shared<Amounts>,
    revisions: Shared<Revision>,
    stuck: Stuck,
    /// The sums, while no entry has changed.
    summed: Option<Capacity>,
}

impl Ledger {
    pub fn new(patience: Duration) -> Self {
        Self {
            nodes: Table::default(),
            pods: Table::default(),
            names: Shared::default(),
            labels: Shared::default(),
            amounts: Shared::default(),
            revisions: Shared::default(),
            stuck: Stuck::new(patience),
            summed: None,
        }
    }

    pub fn on_node(&mut self, event: Event<objects::Node>) {
        self.summed = None;
        self.nodes.apply(event, |node| Node {
            ready: node.is_ready(),
            cordoned: node.spec.unschedulable,
            taints: node.barring_taints(),
            allocatable: self.amounts.share(amounts(&node.status.allocatable)),
            name: self.names.share(node.metadata.name.unwrap_or_default()),
            labels: node.metadata.labels.into_iter().flatten().map(|label| self.labels.share(label)).collect(),
        });
    }

    pub fn on_pod(&mut self, event: Event<objects::Pod>) {
        self.summed = None;
        self.pods.apply(event, |pod| {
            let mut requests = pod.spec.resources.requests();
            requests.insert(PODS.to_owned(), 1);
            Pod {
                requests: self.amounts.share(requests),
                revision: pod.revision().map(|revision| self.revisions.share(revision)),
                unschedulable_since: pod.unschedulable_since(),
                node: pod.spec.node_name.map(|name| self.names.share(name)),
            }
        });
    }

    pub fn capacity(&mut self, now: Timestamp) -> Option<Capacity> {
        if !self.nodes.listed || !self.pods.listed {
            return None;
        }
        let mut capacity = self.summed.take().unwrap_or_else(|| self.sum());
        let replicas = self.pods.values().filter_map(|pod| Some((pod.revision.as_deref()?, pod.unschedulable_since)));
        capacity.resources.unschedulable = self.stuck.report(replicas, now);
        Some(self.summed.insert(capacity).clone())
    }

    fn sum(&mut self) -> Capacity {
        self.names.prune();
        self.labels.prune();
        self.amounts.prune();
        self.revisions.prune();

        let [mut allocatable, mut allocated, mut allocating] = <[Amounts; 3]>::default();
        let mut open = HashMap::new();
        for node in self.nodes.values() {
            add(&mut allocatable, &node.allocatable);
            if node.ready && !node.cordoned {
                let free = Amounts::clone(&node.allocatable);
                open.insert(node.name.as_str(), OpenNode { labels: &node.labels, taints: &node.taints, free });
            }
        }
        for pod in self.pods.values() {
            add(if pod.node.is_some() { &mut allocated } else { &mut allocating }, &pod.requests);
            if let Some(node) = pod.node.as_ref().and_then(|name| open.get_mut(name.as_str())) {
                for (name, free) in &mut node.free {
                    *free = (*free - pod.requests.get(name).unwrap_or(&0)).max(0);
                }
            }
        }
        let resources = ResourceSummary {
            allocatable: quantities(&allocatable),
            allocated: quantities(&allocated),
            allocating: quantities(&allocating),
            ..classes::summarize(open.into_values().collect())
        };
        let ready_num = self.nodes.values().filter(|node| node.ready).count() as i32;
        Capacity { nodes: NodeSummary { total_num: self.nodes.entries.len() as i32, ready_num }, resources }
    }
}

fn add(total: &mut Amounts, amounts: &Amounts) {
    for (name, amount) in amounts {
        match total.get_mut(name) {
            Some(sum) => *sum = sum.saturating_add(*amount),
            None => drop(total.insert(name.clone(), *amount)),
        }
    }
}

/// One kind's entries, by a hash of namespace and name. A relist marks and sweeps, so it needs no second copy.
struct Table<T> {
    /// Each with whether the list in progress has shown it.
    entries: HashMap<u64, (T, bool)>,
    listed: bool,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { entries: HashMap::new(), listed: false }
    }
}

impl<T> Table<T> {
    fn apply<K: Resource>(&mut self, event: Event<K>, compact: impl FnOnce(K) -> T) {
        let key = |object: &K| Digest::of(&(&object.meta().namespace, &object.meta().name)).bits() as u64;
        match event {
            Event::Init => self.entries.values_mut().for_each(|(_, seen)| *seen = false),
            Event::InitApply(object) | Event::Apply(object) => {
                drop(self.entries.insert(key(&object), (compact(object), true)))
            }
            Event::Delete(object) => drop(self.entries.remove(&key(&object))),
            Event::InitDone => {
                self.entries.retain(|_, (_, seen)| *seen);
                self.listed = true;
            }
        }
    }

    fn values(&self) -> impl Iterator<Item = &T> + Clone {
        self.entries.values().map(|(entry, _)| entry)
    }
}

/// One copy of each distinct value.
#[derive(Default)]
struct Shared<T>(HashSet<Arc<T>>);

impl<T: Hash + Eq> Shared<T> {
    fn share(&mut self, value: T) -> Arc<T> {
        self.0.get(&value).cloned().unwrap_or_else(|| {
            let shared = Arc::new(value);
            self.0.insert(shared.clone());
            shared
        })
    }

    fn prune(&mut self) {
        self.0.retain(|value| Arc::strong_count(value) > 1);
    }
}

#[cfg(test)]
mod tests {
    use serde::de::DeserializeOwned;
    use serde_json::{Value, json};

    use super::*;

    fn list<K: DeserializeOwned>(objects: &[Value]) -> impl Iterator<Item = Event<K>> {
        let listed = objects.iter().map(|object| Event::InitApply(serde_json::from_value(object.clone()).unwrap()));
        [Event::Init].into_iter().chain(listed).chain([Event::InitDone])
    }

    fn node(name: &str, ready: &str, spec: Value) -> Value {
        let status =
            json!({"allocatable": {"cpu": "4", "pods": "10"}, "conditions": [{"type": "Ready", "status": ready}]});
        json!({"metadata": {"name": name}, "spec": spec, "status": status})
    }

    fn pod(name: &str, node: Option<&str>, cpu: &str) -> Value {
        json!({"metadata": {"name": name}, "spec": {"nodeName": node, "containers": [{"resources": {"requests": {"cpu": cpu}}}]}})
    }

    #[test]
    fn only_open_nodes_have_room_and_a_relist_drops_what_went_unseen() {
        let mut ledger = Ledger::new(Duration::ZERO);
        let trailing = json!({"taints": [{"key": "node.kubernetes.io/not-ready", "effect": "NoSchedule"}]});
        let nodes = [
            node("open", "True", trailing),
            node("down", "False", json!({})),
            node("cordoned", "True", json!({"unschedulable": true})),
        ];
        list(&nodes).for_each(|event| ledger.on_node(event));
        assert_eq!(ledger.capacity(Timestamp::UNIX_EPOCH), None, "without pods, all would look free");

        let pods = [pod("a", Some("open"), "1500m"), pod("b", Some("down"), "1"), pod("c", None, "9")];
        list(&pods).for_each(|event| ledger.on_pod(event));
        let capacity = ledger.capacity(Timestamp::UNIX_EPOCH).unwrap();
        assert_eq!(capacity.nodes, NodeSummary { total_num: 3, ready_num: 2 });
        let want = json!({
            "allocatable": {"cpu": "12", "pods": "30"},
            "allocated": {"cpu": "2500m", "pods": "2"},
            "allocating": {"cpu": "9", "pods": "1"},
            "nodeClasses": [{"room": [{"nodes": 1, "free": {"cpu": "2500m", "pods": "9"}}]}],
        });
        assert_eq!(json!(capacity.resources), want);

        list(&pods[1..]).for_each(|event| ledger.on_pod(event));
        let resources = ledger.capacity(Timestamp::UNIX_EPOCH).unwrap().resources;
        assert_eq!(resources.node_classes[0].room[0].free["cpu"].0, "4");
    }

    #[test]
    fn a_stalled_rollout_gives_up_no_replicas() {
        let replica = |name: &str, hash: &str, node: Option<&str>| {
            let mut pod = pod(name, node, "1");
            let owner = json!({"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": format!("web-{hash}"), "uid": hash, "controller": true});
            pod["metadata"] = json!({"namespace": "ns", "name": name, "labels": {"pod-template-hash": hash}, "ownerReferences": [owner]});
            pod["status"] = json!({"conditions": [{"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "lastTransitionTime": Timestamp::UNIX_EPOCH}]});
            pod
        };
        let mut leaving = replica("other", "old", Some("n"));
        leaving["metadata"]["deletionTimestamp"] = json!(Timestamp::UNIX_EPOCH);
        for (case, other, want) in [
            ("one revision", replica("other", "new", Some("n")), 1),
            ("an old pod runs", replica("other", "old", Some("n")), 0),
            ("an old pod is stuck too", replica("other", "old", None), 0),
            ("the last old pod is leaving", leaving, 1),
        ] {
            let mut ledger = Ledger::new(Duration::ZERO);
            list(&[]).for_each(|event| ledger.on_node(event));
            list(&[replica("stuck", "new", None), other]).for_each(|event| ledger.on_pod(event));
            let listed = ledger.capacity(Timestamp::UNIX_EPOCH).unwrap().resources.unschedulable;
            assert_eq!(Vec::from_iter(listed.iter().map(|workload| workload.pods)), [want], "{case}");
        }
    }
}
