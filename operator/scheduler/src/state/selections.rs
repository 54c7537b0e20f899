//! Dependencies that a hook names by label. A delivery turns them into names, and is queued when those would change.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use kube::core::SelectorExt;
use pennant_crds::work::DependencyReference;
use pennant_interpreter::{Needs, Selection};
use pennant_runtime::object::{GroupKind, ObjectId};

use super::State;
use crate::model::template::Template;

/// By namespace, then by workload.
#[derive(Default)]
pub struct Selections(HashMap<Arc<str>, BTreeMap<ObjectId, Selected>>);

type Selected = Vec<(GroupKind, Selection)>;

impl Selections {
    pub fn set(&mut self, workload: &ObjectId, selections: Selected) {
        let namespace = &workload.key.namespace;
        if !selections.is_empty() {
            self.0.entry(namespace.clone()).or_default().insert(workload.clone(), selections);
        } else if self.0.get_mut(namespace).is_some_and(|all| all.remove(workload).is_some() && all.is_empty()) {
            self.0.remove(namespace);
        }
    }

    /// Each workload with a kind that it selects from, and that kind's API version.
    pub fn iter(&self) -> impl Iterator<Item = (&ObjectId, &GroupKind, &str)> {
        self.0.values().flatten().flat_map(|(workload, selections)| {
            selections.iter().map(move |(kind, selection)| (workload, kind, selection.api_version.as_str()))
        })
    }

    /// The workloads that select one of two versions of an object, and not the other.
    pub fn swayed_by<'a>(
        &'a self,
        id: &'a ObjectId,
        versions: [Option<&'a Template>; 2],
    ) -> impl Iterator<Item = &'a ObjectId> {
        let is_swayed = move |(kind, selection): &(GroupKind, Selection)| {
            let [old, new] = versions.map(|it| it.is_some_and(|it| selection.labels.matches(&it.labels)));
            *kind == id.kind && old != new
        };
        let neighbours = self.0.get(&id.key.namespace).into_iter().flatten();
        neighbours.filter(move |(_, selections)| selections.iter().any(is_swayed)).map(|(workload, _)| workload)
    }
}

impl State {
    /// Sorted and distinct. `None` while a selected kind has not been listed; its list queues the workload again.
    pub fn name_dependencies(&mut self, workload: &ObjectId, needs: Needs) -> Option<Vec<DependencyReference>> {
        let selected = needs.selected.into_iter().filter(|it| !self.policies.skips_api(&it.api_version, &it.kind));
        let selected: Vec<_> = selected.map(|it| (GroupKind::new(&it.api_version, &it.kind), it)).collect();
        selected.iter().for_each(|(kind, selection)| self.kinds.want(kind, &selection.api_version));
        self.selections.set(workload, selected.clone());

        let named = needs.named.into_iter();
        let mut all: Vec<_> =
            named.map(|it| DependencyReference { api_version: it.api_version, kind: it.kind, name: it.name }).collect();
        for (group_kind, Selection { api_version, kind, labels }) in selected {
            if self.kinds.served(&group_kind, &api_version).is_some() {
                let neighbours = self.kinds.listed(&group_kind, &api_version)?.iter(workload.key.namespace());
                let names =
                    neighbours.filter(|(_, it)| labels.matches(&it.labels)).map(|(key, _)| key.name.to_string());
                all.extend(names.map(|name| DependencyReference {
                    api_version: api_version.clone(),
                    kind: kind.clone(),
                    name,
                }));
            }
        }
        all.retain(|it| *it.name != *workload.key.name || GroupKind::new(&it.api_version, &it.kind) != workload.kind);
        all.sort();
        all.dedup();
        Some(all)
    }
}
