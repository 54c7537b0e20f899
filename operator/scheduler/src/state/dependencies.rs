//! Which workloads need which objects.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use pennant_runtime::object::{GroupKind, ObjectId, ObjectKey};

use crate::model::binding::Record;

/// A workload that has dependencies, as its binding has it.
#[derive(Clone, Debug, PartialEq)]
pub struct Parent {
    pub binding: ObjectKey,
    pub record: Arc<Record>,
}

impl Parent {
    /// A dependency is always in its workload's namespace.
    fn needs(&self) -> impl Iterator<Item = (ObjectId, &str)> {
        self.record.dependencies.iter().map(|it| {
            (ObjectId::new(&it.api_version, &it.kind, &self.binding.namespace, &it.name), it.api_version.as_str())
        })
    }

    /// Where the workload runs, or is still leaving.
    pub fn clusters(&self) -> impl Iterator<Item = &str> {
        let spec = &self.record.spec;
        let leaving = spec.graceful_eviction_tasks.iter().map(|task| task.from_cluster.as_str());
        spec.clusters.iter().map(|target| target.name.as_str()).chain(leaving)
    }

    /// Whether its dependencies go to the same places on the same terms as under `other`.
    fn asks_as(&self, other: &Self) -> bool {
        fn terms(Parent { binding, record }: &Parent) -> impl PartialEq {
            let spec = &record.spec;
            let settings = (&spec.suspension, &spec.conflict_resolution, spec.preserve_resources_on_deletion);
            (binding, &record.dependencies, &spec.clusters, &spec.graceful_eviction_tasks, settings, spec.drift_policy)
        }
        terms(self) == terms(other)
    }
}

#[derive(Default)]
pub struct Dependencies {
    parents: HashMap<ObjectId, Parent>,
    needed_by: HashMap<ObjectId, (String, BTreeSet<ObjectId>)>,
}

impl Dependencies {
    /// Replaces what a workload needs. Returns the objects whose targets may have changed, with their API versions.
    pub fn set(&mut self, id: &ObjectId, binding: Option<(&ObjectKey, &Arc<Record>)>) -> Vec<(ObjectId, String)> {
        let new = binding
            .filter(|(_, record)| !record.dependencies.is_empty())
            .map(|(key, record)| Parent { binding: key.clone(), record: record.clone() });
        if self.parents.get(id).zip(new.as_ref()).is_some_and(|(old, new)| old.asks_as(new)) {
            return Vec::new();
        }
        let old = self.parents.remove(id);
        for (dependency, _) in old.iter().flat_map(Parent::needs) {
            if self.needed_by.get_mut(&dependency).is_some_and(|(_, parents)| parents.remove(id) && parents.is_empty())
            {
                self.needed_by.remove(&dependency);
            }
        }
        for (dependency, version) in new.iter().flat_map(Parent::needs) {
            self.needed_by
                .entry(dependency)
                .or_insert_with(|| (version.to_owned(), BTreeSet::new()))
                .1
                .insert(id.clone());
        }
        let affected = old.iter().chain(&new).flat_map(Parent::needs).map(|(id, version)| (id, version.to_owned()));
        let affected = affected.collect();
        self.parents.extend(new.map(|parent| (id.clone(), parent)));
        affected
    }

    /// The workloads that need an object, in a fixed order.
    pub fn parents(&self, dependency: &ObjectId) -> impl Iterator<Item = (&ObjectId, &Parent)> {
        let parents = self.needed_by.get(dependency).into_iter().flat_map(|(_, parents)| parents);
        parents.filter_map(|id| self.parents.get_key_value(id))
    }

    /// The API version in which workloads need an object.
    pub fn version(&self, dependency: &ObjectId) -> Option<&str> {
        self.needed_by.get(dependency).map(|(version, _)| version.as_str())
    }

    /// The workloads that need any object of this kind.
    pub fn parents_of_kind<'a>(&'a self, kind: &'a GroupKind) -> impl Iterator<Item = &'a ObjectId> {
        self.needed_by.iter().filter(move |(id, _)| id.kind == *kind).flat_map(|(_, (_, parents))| parents)
    }

    pub fn kinds_needed_by(&self, workload: &ObjectId) -> impl Iterator<Item = GroupKind> {
        self.parents.get(workload).into_iter().flat_map(Parent::needs).map(|(id, _)| id.kind)
    }

    pub fn kinds(&self) -> impl Iterator<Item = (&GroupKind, &str)> {
        self.needed_by.iter().map(|(id, (version, _))| (&id.kind, version.as_str()))
    }
}

#[cfg(test)]
mod tests {
    use pennant_crds::work::DependencyReference;

    use super::*;

    fn needing(names: &[&str]) -> Arc<Record> {
        let reference =
            |name: &&str| DependencyReference { api_version: "v1".into(), kind: "Secret".into(), name: (*name).into() };
        Arc::new(Record { dependencies: names.iter().map(reference).collect(), ..Record::default() })
    }

    #[test]
    fn a_shared_dependency_is_needed_until_its_last_parent_goes() {
        let workload = |name| ObjectId::new("apps/v1", "Deployment", "shop", name);
        let (binding, shared) = (ObjectKey::new("shop", "b"), ObjectId::new("v1", "Secret", "shop", "shared"));
        let mut index = Dependencies::default();
        for (parent, needs, affected, parents) in [
            ("a", &["shared"][..], 1, 1),
            ("b", &["shared", "own"], 2, 2),
            ("b", &["shared", "own"], 0, 2),
            ("a", &[], 1, 1),
            ("b", &[], 2, 0),
        ] {
            assert_eq!(index.set(&workload(parent), Some((&binding, &needing(needs)))).len(), affected);
            assert_eq!(index.parents(&shared).count(), parents);
        }
        assert_eq!(index.kinds().count(), 0);
    }
}
