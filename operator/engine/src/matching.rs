//! Which propagation policy claims a template.

mod selectors;
mod skips;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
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
        let mut bids = self.bids(subject);
        if let Some(holder) = bids.iter().map(|bid| bid.policy).find(|policy| Some(&policy.key) == current) {
            bids.retain(|Bid { policy, .. }| {
                let preempts = policy.spec.preemption == PreemptionBehavior::Always;
                policy.key == holder.key || (preempts && policy.standing() > holder.standing())
            });
        }
        let best = bids.into_iter().min_by_key(Bid::rank)?;
        Some(Claim { policy: best.policy.clone(), api_version: best.selector.api_version.clone() })
    }

    /// The other policies that select `subject`, best first, each with why it has lost to `winner`.
    pub fn losers(&self, subject: &Subject<'_>, winner: &PolicyKey) -> Vec<(PolicyKey, String)> {
        let mut bids = self.bids(subject);
        bids.sort_by_key(Bid::rank);
        let Some(won) = bids.iter().find(|bid| bid.policy.key == *winner) else { return Vec::new() };
        let mut seen = BTreeSet::from([winner]);
        let others = bids.iter().filter(|bid| seen.insert(&bid.policy.key));
        others.map(|bid| (bid.policy.key.clone(), bid.shortfall(won))).collect()
    }

    fn bids(&self, subject: &Subject<'_>) -> Vec<Bid<'_>> {
        if !self.may_propagate(subject) {
            return Vec::new();
        }
        let reach = self.skips.reach(subject);
        self.policies
            .matches(subject)
            .filter(|found| reach == Reach::Always || found.closeness == Closeness::Name)
            .filter_map(|found| {
                Some(Bid { policy: found.policy, closeness: found.closeness, selector: found.selector? })
            })
            .filter(|bid| !self.skips_api(&bid.selector.api_version, &bid.selector.kind))
            .collect()
    }
}

/// One selector that picks a template.
struct Bid<'a> {
    policy: &'a Arc<Policy>,
    closeness: Closeness,
    selector: &'a ResourceSelector,
}

impl<'a> Bid<'a> {
    /// The lowest wins.
    fn rank(&self) -> impl Ord + use<'a> {
        (Reverse((self.policy.standing(), self.closeness)), &self.policy.key.name, &self.selector.api_version)
    }

    fn shortfall(&self, winner: &Self) -> String {
        let ((namespaced, priority), (winner_namespaced, winner_priority)) =
            (self.policy.standing(), winner.policy.standing());
        if self.rank() < winner.rank() {
            "the winner claimed it first; only preemption: Always with a higher priority takes it over".to_owned()
        } else if namespaced != winner_namespaced {
            "any PropagationPolicy beats a ClusterPropagationPolicy".to_owned()
        } else if priority != winner_priority {
            format!("its priority, {priority}, is below {winner_priority}")
        } else if self.closeness != winner.closeness {
            "its selector is less exact: a name beats labels, and labels beat a kind alone".to_owned()
        } else {
            "they are equal, and the winner's name sorts first".to_owned()
        }
    }
}
