//! Which propagation policy claims a template.

mod selectors;
mod skips;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use pennant_crds::keys;
use pennant_crds::policy::{PreemptionBehavior, PropagationSpec, ResourceSelector};
pub(crate) use selectors::{Closeness, Selecting, SelectorIndex, group_of};
use skips::Reach;
pub use skips::{InvalidSkip, SkippedApi, SkippedNamespace, Skips};

/// What selectors see of an object.
#[derive(Clone, Copy, Debug)]
pub struct Subject<'a> {
    /// Empty for the core group.
    pub group: &'a str,
    pub kind: &'a str,
    pub namespace: Option<&'a str>,
    pub name: &'a str,
    pub labels: &'a BTreeMap<String, String>,
}

/// Names a propagation or override policy. One without a namespace is of the cluster-wide kind.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PolicyKey {
    pub namespace: Option<String>,
    pub name: String,
}

impl fmt::Display for PolicyKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{namespace}/{}", self.name),
            None => f.write_str(&self.name),
        }
    }
}

/// A PropagationPolicy or ClusterPropagationPolicy.
#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    pub key: PolicyKey,
    /// The permanent id.
    pub id: String,
    pub spec: PropagationSpec,
}

impl Policy {
    /// Any namespaced policy stands above every cluster policy.
    fn standing(&self) -> (bool, i32) {
        (self.key.namespace.is_some(), self.spec.priority)
    }
}

impl Selecting for Policy {
    fn key(&self) -> &PolicyKey {
        &self.key
    }

    fn selectors(&self) -> &[ResourceSelector] {
        &self.spec.resource_selectors
    }
}

/// The policy that a template belongs to.
#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    pub policy: Arc<Policy>,
    /// The version that the winning selector names, which is the one that members receive.
    pub api_version: String,
}

/// Every propagation policy, indexed by what it selects.
#[derive(Debug, Default)]
pub struct PolicyIndex {
    policies: SelectorIndex<Policy>,
    skips: Skips,
}

impl PolicyIndex {
    pub fn new(skips: Skips) -> Self {
        Self { policies: SelectorIndex::default(), skips }
    }

    /// Returns the policy that this one replaces.
    pub fn insert(&mut self, policy: Policy) -> Option<Arc<Policy>> {
        self.policies.insert(policy)
    }

    pub fn remove(&mut self, key: &PolicyKey) -> Option<Arc<Policy>> {
        self.policies.remove(key)
    }

    pub fn get(&self, key: &PolicyKey) -> Option<&Arc<Policy>> {
        self.policies.get(key)
    }

    /// Every policy, in no order.
    pub fn iter(&self) -> impl Iterator<Item = &Arc<Policy>> {
        self.policies.iter()
    }

    pub fn skips(&self) -> &Skips {
        &self.skips
    }

    /// Whether a selector for this API selects nothing, so that nobody need watch it.
    pub fn skips_api(&self, api_version: &str, kind: &str) -> bool {
        self.skips.skips_api(api_version, kind)
    }

    /// False for an object that stays on the hub, whatever selects it or depends on it.
    pub fn may_propagate(&self, subject: &Subject<'_>) -> bool {
        self.skips.reach(subject) != Reach::Never && subject.labels.get(keys::CLAIMED_BY).is_none_or(String::is_empty)
    }

    /// The policy that holds `subject` from now on, given the one that held it so far.
    ///
    /// The holder keeps it while it selects it, unless a policy of higher standing preempts. The cost is that of the
    /// selectors for this very name, and of the nameless ones for this kind and namespace.
    pub fn claim(&self, subject: &Subject<'_>, current: Option<&PolicyKey>) -> Option<Claim> {
        let reach = self.skips.reach(subject);
        if !self.may_propagate(subject) {
            return None;
        }
        let mut matches: Vec<_> = self
            .policies
            .matches(subject)
            .filter(|found| reach == Reach::Always || found.closeness == Closeness::Name)
            .filter_map(|found| Some((found.policy, found.closeness, found.selector?)))
            .filter(|(_, _, selector)| !self.skips_api(&selector.api_version, &selector.kind))
            .collect();
        if let Some(&(holder, ..)) = matches.iter().find(|(policy, ..)| Some(&policy.key) == current) {
            matches.retain(|(policy, ..)| {
                let preempts = policy.spec.preemption == PreemptionBehavior::Always;
                policy.key == holder.key || (preempts && policy.standing() > holder.standing())
            });
        }
        let (policy, _, selector) = matches.into_iter().min_by_key(|&(policy, closeness, selector)| {
            (Reverse((policy.standing(), closeness)), &policy.key.name, &selector.api_version)
        })?;
        Some(Claim { policy: policy.clone(), api_version: selector.api_version.clone() })
    }
}
