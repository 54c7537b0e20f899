//! Workload affinity and anti-affinity groups.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use pennant_crds::work::{ResourceBindingSpec, WorkloadAffinityGroups};
use pennant_runtime::object::ObjectId;

use super::State;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Group {
    namespace: Arc<str>,
    repels: bool,
    name: String,
}

fn groups_of(id: &ObjectId, groups: Option<&WorkloadAffinityGroups>) -> Vec<Group> {
    let named = groups.into_iter().flat_map(|it| [(false, &it.affinity_group), (true, &it.anti_affinity_group)]);
    let group = |(repels, name): (bool, &Option<String>)| {
        Some(Group { namespace: id.key.namespace.clone(), repels, name: name.clone()? })
    };
    named.filter_map(group).collect()
}

#[derive(Default)]
pub struct Peers {
    members: HashMap<Group, BTreeSet<ObjectId>>,
    placed: HashMap<ObjectId, (Vec<Group>, BTreeSet<String>)>,
}

impl Peers {
    /// The clusters that a newcomer must be among, if its group is placed, and those that it must avoid. `lost`
    /// are those that it is evicted from.
    pub fn constraints(
        &self,
        id: &ObjectId,
        spec: &ResourceBindingSpec,
        lost: &BTreeSet<String>,
    ) -> (Option<BTreeSet<String>>, BTreeSet<String>) {
        let (mut required, mut barred) = (None::<BTreeSet<String>>, BTreeSet::new());
        for group in groups_of(id, spec.workload_affinity_groups.as_ref()) {
            let others = self.members.get(&group).into_iter().flatten().filter(|peer| *peer != id);
            for (_, clusters) in others.filter_map(|peer| self.placed.get(peer)).filter(|(_, it)| !it.is_empty()) {
                match group.repels {
                    true => barred.extend(clusters.iter().cloned()),
                    // Somebody has to leave first.
                    false if clusters.is_subset(lost) => {}
                    false => required.get_or_insert_with(|| clusters.clone()).retain(|name| clusters.contains(name)),
                }
            }
        }
        (required, barred)
    }

    /// Returns the peers for which this changes something.
    fn set(&mut self, id: &ObjectId, spec: Option<&ResourceBindingSpec>) -> Vec<ObjectId> {
        let new = spec.filter(|spec| spec.workload_affinity_groups.is_some()).map(|spec| {
            let clusters = spec.clusters.iter().map(|target| target.name.clone()).collect();
            (groups_of(id, spec.workload_affinity_groups.as_ref()), clusters)
        });
        if self.placed.get(id) == new.as_ref() {
            return Vec::new();
        }
        let old = self.placed.remove(id);
        for group in old.iter().flat_map(|(groups, _)| groups) {
            if self.members.get_mut(group).is_some_and(|members| members.remove(id) && members.is_empty()) {
                self.members.remove(group);
            }
        }
        let groups = old.iter().chain(&new).flat_map(|(groups, _)| groups);
        let affected = groups.filter_map(|group| self.members.get(group)).flatten().cloned().collect();
        for group in new.iter().flat_map(|(groups, _)| groups) {
            self.members.entry(group.clone()).or_default().insert(id.clone());
        }
        self.placed.extend(new.map(|placed| (id.clone(), placed)));
        affected
    }
}

impl State {
    /// Called as a decision is made, ahead of its write, so that two peers in one burst see each other.
    pub fn place_among_peers(&mut self, id: &ObjectId, spec: Option<&ResourceBindingSpec>) {
        self.peers.set(id, spec).iter().for_each(|peer| self.queue_among_many(peer));
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn spec(field: &str, clusters: &[&str]) -> ResourceBindingSpec {
        let clusters: Vec<_> = clusters.iter().map(|name| json!({"name": name})).collect();
        let resource = json!({"apiVersion": "", "kind": "", "name": ""});
        let spec = json!({"resource": resource, "clusters": clusters, "workloadAffinityGroups": {field: "app=shop"}});
        serde_json::from_value(spec).unwrap()
    }

    #[test]
    fn placed_peers_of_the_same_namespace_constrain_a_newcomer() {
        let id = |namespace, name| ObjectId::new("apps/v1", "Deployment", namespace, name);
        let names = |names: &[&str]| names.iter().map(ToString::to_string).collect::<BTreeSet<_>>();
        for (field, want) in [
            ("affinityGroup", (Some(names(&["b"])), names(&[]))),
            ("antiAffinityGroup", (None, names(&["a", "b", "c"]))),
        ] {
            let mut peers = Peers::default();
            for (peer, clusters) in [
                (id("shop", "one"), &["a", "b"][..]),
                (id("shop", "two"), &["b", "c"]),
                (id("shop", "unplaced"), &[]),
                (id("shop", "self"), &["x"]),
                (id("other", "one"), &["y"]),
            ] {
                peers.set(&peer, Some(&spec(field, clusters)));
            }
            assert_eq!(peers.constraints(&id("shop", "self"), &spec(field, &[]), &names(&[])), want, "{field}");
        }
    }
}
