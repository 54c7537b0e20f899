//! Finds the policies that select an object without looking at those that cannot.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use pennant_crds::policy::ResourceSelector;

use super::{PolicyKey, Subject};
use crate::labels;

/// A policy of either family. One without selectors selects everything within its reach.
pub(crate) trait Selecting {
    fn key(&self) -> &PolicyKey;
    fn selectors(&self) -> &[ResourceSelector];
}

/// How exactly a selector picks an object: the implicit priority.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Closeness {
    Kind,
    Labels,
    Name,
}

pub(crate) struct Match<'a, P> {
    pub policy: &'a Arc<P>,
    pub selector: Option<&'a ResourceSelector>,
    pub closeness: Closeness,
}

#[derive(Debug)]
pub(crate) struct SelectorIndex<P> {
    policies: HashMap<PolicyKey, Arc<P>>,
    /// Policies, each with the position of one selector, by the [`slot`] of what that selector pins down.
    slots: HashMap<u64, Vec<(Arc<P>, usize)>>,
}

impl<P> Default for SelectorIndex<P> {
    fn default() -> Self {
        Self { policies: HashMap::new(), slots: HashMap::new() }
    }
}

impl<P: Selecting> SelectorIndex<P> {
    pub fn insert(&mut self, policy: P) -> Option<Arc<P>> {
        let replaced = self.remove(policy.key());
        let policy = Arc::new(policy);
        for (position, slot) in slots_of(&*policy).enumerate() {
            self.slots.entry(slot).or_insert_with(|| Vec::with_capacity(1)).push((policy.clone(), position));
        }
        self.policies.insert(policy.key().clone(), policy);
        replaced
    }

    pub fn remove(&mut self, key: &PolicyKey) -> Option<Arc<P>> {
        let policy = self.policies.remove(key)?;
        for slot in slots_of(&*policy) {
            if let Entry::Occupied(mut entry) = self.slots.entry(slot) {
                entry.get_mut().retain(|(other, _)| !Arc::ptr_eq(other, &policy));
                if entry.get().is_empty() {
                    entry.remove();
                }
            }
        }
        Some(policy)
    }

    pub fn get(&self, key: &PolicyKey) -> Option<&Arc<P>> {
        self.policies.get(key)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Arc<P>> {
        self.policies.values()
    }

    /// One item for each selector that picks `subject`.
    pub fn matches<'a>(&'a self, subject: &Subject<'_>) -> impl Iterator<Item = Match<'a, P>> {
        let kind = Some(subject.kind);
        let namespaces = [None].into_iter().chain(subject.namespace.map(Some));
        namespaces
            .flat_map(move |namespace| {
                [slot(namespace, None, None), slot(namespace, kind, None), slot(namespace, kind, Some(subject.name))]
            })
            .filter_map(|slot| self.slots.get(&slot))
            .flatten()
            .filter(|(policy, _)| within(&policy.key().namespace, subject))
            .filter_map(|(policy, position)| {
                let selector = policy.selectors().get(*position);
                let closeness = selector.map_or(Some(Closeness::Kind), |selector| closeness(selector, subject))?;
                Some(Match { policy, selector, closeness })
            })
    }
}

/// A hash spares lookups from building owned keys. A collision only costs a comparison.
fn slot(namespace: Option<&str>, kind: Option<&str>, name: Option<&str>) -> u64 {
    let mut hasher = DefaultHasher::new();
    (namespace, kind, name).hash(&mut hasher);
    hasher.finish()
}

fn slots_of(policy: &impl Selecting) -> impl Iterator<Item = u64> {
    let namespace = policy.key().namespace.as_deref();
    let everything = policy.selectors().is_empty().then(|| slot(namespace, None, None));
    let selected = policy.selectors().iter().map(move |selector| {
        slot(namespace.or(given(&selector.namespace)), Some(&selector.kind), given(&selector.name))
    });
    selected.chain(everything)
}

fn closeness(selector: &ResourceSelector, subject: &Subject<'_>) -> Option<Closeness> {
    let same_kind = selector.kind == subject.kind && group_of(&selector.api_version) == subject.group;
    if !same_kind || !within(&selector.namespace, subject) {
        return None;
    }
    match (given(&selector.name), &selector.label_selector) {
        (Some(name), _) => (name == subject.name).then_some(Closeness::Name),
        (None, Some(wanted)) => labels::first_unmet(wanted, subject.labels).is_none().then_some(Closeness::Labels),
        (None, None) => Some(Closeness::Kind),
    }
}

fn within(namespace: &Option<String>, subject: &Subject<'_>) -> bool {
    given(namespace).is_none_or(|namespace| subject.namespace == Some(namespace))
}

fn given(field: &Option<String>) -> Option<&str> {
    field.as_deref().filter(|value| !value.is_empty())
}

pub(crate) fn group_of(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}
