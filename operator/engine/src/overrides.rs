//! What each cluster's copy of a template looks like.

mod containers;
mod guard;
mod image;
mod patches;
mod rule;
mod variables;

use std::cmp::Reverse;
use std::sync::Arc;

use pennant_crds::policy::{OverrideSpec, ResourceSelector, RuleWithCluster};
use serde_json::Value;
pub use variables::{VariableError, check_variables};

use crate::labels::Labels;
use crate::matching::{PolicyKey, Selecting, SelectorIndex, Subject, group_of};
use crate::placement::{Cluster, admits};

/// An OverridePolicy or ClusterOverridePolicy.
#[derive(Clone, Debug, PartialEq)]
pub struct Override {
    pub key: PolicyKey,
    pub spec: OverrideSpec,
}

impl Selecting for Override {
    fn key(&self) -> &PolicyKey {
        &self.key
    }

    fn selectors(&self) -> &[ResourceSelector] {
        &self.spec.resource_selectors
    }
}

/// Why a cluster's copy cannot be rendered. It never quotes a value, of the object or of the override.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{}OverridePolicy {policy}: {field}: {problem}", if policy.namespace.is_none() { "Cluster" } else { "" })]
pub struct OverrideError {
    pub policy: PolicyKey,
    /// Where in the policy, such as `spec.overrideRules[0].overriders.plaintext[1]`.
    pub field: String,
    pub problem: Problem,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Problem {
    #[error("{path:?} is not a JSON pointer; start it with /, and write ~ as ~0 and a / within a key as ~1")]
    BadPointer { path: String },
    #[error("nothing is at {path}; correct the path, or narrow resourceSelectors to objects that have it")]
    Missing { path: String },
    #[error("cannot add {path}, as there is no map or list position to hold it; add its parent first")]
    NoParent { path: String },
    #[error("{path} is not {expected}")]
    WrongType { path: String, expected: &'static str },
    #[error("in the document at {path}: {problem}")]
    Embedded { path: String, problem: Box<Problem> },
    #[error("the variables give neither a valid tag nor a digest for the image at {path}")]
    BadTag { path: String },
    #[error(transparent)]
    Variable(#[from] VariableError),
    #[error("no override may change {path}")]
    Protected { path: String },
    #[error("only a ClusterOverridePolicy may change RBAC objects; use one, or narrow resourceSelectors")]
    Rbac,
}

/// Every override policy, indexed by what it selects.
#[derive(Debug, Default)]
pub struct OverrideIndex {
    policies: SelectorIndex<Override>,
}

impl OverrideIndex {
    /// Returns the policy that this one replaces.
    pub fn insert(&mut self, key: PolicyKey, spec: OverrideSpec) -> Option<Arc<Override>> {
        self.policies.insert(Override { key, spec })
    }

    pub fn remove(&mut self, key: &PolicyKey) -> Option<Arc<Override>> {
        self.policies.remove(key)
    }

    pub fn get(&self, key: &PolicyKey) -> Option<&Arc<Override>> {
        self.policies.get(key)
    }

    /// Every policy, in no order.
    pub fn iter(&self) -> impl Iterator<Item = &Arc<Override>> {
        self.policies.iter()
    }

    pub fn contains(&self, key: &PolicyKey) -> bool {
        self.get(key).is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.policies.iter().len() == 0
    }

    /// If false, [`apply`](Self::apply) leaves this object alone for every cluster.
    pub fn may_apply(&self, object: &Value) -> bool {
        !self.is_empty() && self.policies.matches(&subject(object, &labels_of(object))).next().is_some()
    }

    /// Turns `object` into `cluster`'s copy, and returns the policies that had a rule for it, in the order applied.
    /// After an error the object is half changed, and must be dropped.
    pub fn apply(&self, object: &mut Value, cluster: &Cluster) -> Result<Vec<PolicyKey>, OverrideError> {
        let mut applied = Vec::new();
        // Namespaced policies select from the object as the cluster policies left it.
        for namespaced in [false, true] {
            for policy in self.in_order(object, namespaced) {
                if apply_policy(policy, object, cluster)? {
                    applied.push(policy.key.clone());
                }
            }
        }
        Ok(applied)
    }

    /// Looser selectors first, then by name: the last write wins.
    fn in_order(&self, object: &Value, namespaced: bool) -> Vec<&Override> {
        let mut found: Vec<(&Override, _)> = (self.policies.matches(&subject(object, &labels_of(object))))
            .filter(|found| found.policy.key.namespace.is_some() == namespaced)
            .map(|found| (&**found.policy, found.closeness))
            .collect();
        found.sort_by_key(|&(policy, closeness)| (&policy.key, Reverse(closeness)));
        found.dedup_by_key(|&mut (policy, _)| &policy.key);
        found.sort_by_key(|&(_, closeness)| closeness);
        found.into_iter().map(|(policy, _)| policy).collect()
    }
}

/// Tells whether any rule was for this cluster.
fn apply_policy(policy: &Override, object: &mut Value, cluster: &Cluster) -> Result<bool, OverrideError> {
    let Override { key, spec } = policy;
    let top_level =
        (spec.override_rules.is_empty() && spec.overriders != Default::default()).then(|| RuleWithCluster {
            target_cluster: spec.target_cluster.clone(),
            overriders: spec.overriders.clone(),
            expand_variables: false,
        });
    let mut applied = false;
    for (position, rule) in spec.override_rules.iter().chain(&top_level).enumerate() {
        if rule.target_cluster.as_ref().is_some_and(|affinity| admits(affinity, cluster).is_err()) {
            continue;
        }
        let error = |within: &str, problem| {
            let rule = if top_level.is_some() { String::new() } else { format!(".overrideRules[{position}]") };
            OverrideError { policy: key.clone(), field: format!("spec{rule}.overriders{within}"), problem }
        };
        let guard = guard::Guard::enter(object, key);
        rule::apply(rule, object, cluster).map_err(|(overrider, problem)| error(&overrider, problem))?;
        guard.leave(object).map_err(|problem| error("", problem))?;
        applied = true;
    }
    Ok(applied)
}

fn labels_of(object: &Value) -> Labels {
    let labels = object["metadata"]["labels"].as_object().into_iter().flatten();
    labels.filter_map(|(key, value)| Some((key.clone(), value.as_str()?.to_owned()))).collect()
}

fn subject<'a>(object: &'a Value, labels: &'a Labels) -> Subject<'a> {
    let text = |value: &'a Value| value.as_str().unwrap_or_default();
    Subject {
        group: group_of(text(&object["apiVersion"])),
        kind: text(&object["kind"]),
        namespace: object["metadata"]["namespace"].as_str().filter(|namespace| !namespace.is_empty()),
        name: text(&object["metadata"]["name"]),
        labels,
    }
}
