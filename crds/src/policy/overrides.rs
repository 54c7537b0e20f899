//! OverridePolicy and ClusterOverridePolicy.

use std::ops::Deref;

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ClusterAffinity, Overriders, ResourceSelector, is_default};

/// Which objects to change, and how, for which clusters.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "policy.karmada.io",
    version = "v1alpha1",
    kind = "OverridePolicy",
    plural = "overridepolicies",
    namespaced,
    shortname = "op",
    category = "karmada-io",
    derive = "PartialEq",
    doc = "Changes objects of its own namespace on their way to a cluster, after every ClusterOverridePolicy has. The template stays as it is."
)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [
    {
        "rule": "size(self.?overrideRules.orValue([])) == 0 || !has(self.targetCluster)",
        "fieldPath": ".targetCluster",
        "message": "cannot be combined with overrideRules; move it into the rules that it is meant for",
    },
    {
        "rule": "size(self.?overrideRules.orValue([])) == 0 || !has(self.overriders) || [\
                 size(self.overriders.?plaintext.orValue([])), size(self.overriders.?imageOverrider.orValue([])), \
                 size(self.overriders.?commandOverrider.orValue([])), size(self.overriders.?argsOverrider.orValue([])), \
                 size(self.overriders.?labelsOverrider.orValue([])), size(self.overriders.?fieldOverrider.orValue([])), \
                 size(self.overriders.?annotationsOverrider.orValue([]))].all(n, n == 0)",
        "fieldPath": ".overriders",
        "message": "cannot be combined with overrideRules; make it one more entry of overrideRules",
    },
]))]
pub struct OverrideSpec {
    /// The objects to change: those that match any entry, or all if there is none. Policies with closer selectors
    /// apply later, and so win; among equals, the last name does.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 5000))]
    pub resource_selectors: Vec<ResourceSelector>,

    /// The changes, applied in order. If one fails for a cluster, that cluster keeps its last good copy.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 2000))]
    pub override_rules: Vec<RuleWithCluster>,

    /// Deprecated: use overrideRules. With overriders, it makes up a single rule.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target_cluster: Option<ClusterAffinity>,

    /// Deprecated: use overrideRules. With targetCluster, it makes up a single rule.
    #[serde(default, skip_serializing_if = "is_default")]
    pub overriders: Overriders,
}

/// Which objects to change, and how, for which clusters.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "policy.karmada.io",
    version = "v1alpha1",
    kind = "ClusterOverridePolicy",
    plural = "clusteroverridepolicies",
    shortname = "cop",
    category = "karmada-io",
    derive = "PartialEq",
    doc = "Changes cluster-scoped objects, and objects of any namespace, on their way to a cluster. Only this kind may change RBAC objects."
)]
#[serde(transparent)]
pub struct ClusterOverrideSpec(pub OverrideSpec);

impl Deref for ClusterOverrideSpec {
    type Target = OverrideSpec;

    fn deref(&self) -> &OverrideSpec {
        &self.0
    }
}

impl From<ClusterOverrideSpec> for OverrideSpec {
    fn from(spec: ClusterOverrideSpec) -> Self {
        spec.0
    }
}

/// Changes for some clusters.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RuleWithCluster {
    /// The clusters whose copies change. Without it, all of them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target_cluster: Option<ClusterAffinity>,

    /// The changes. Whatever order they are written in, they run as: image, command, args, labels, annotations, field,
    /// plaintext.
    pub overriders: Overriders,

    /// Replace variables such as ${cluster.name} in this rule's values with facts about each cluster. What is put in
    /// is only ever text, and an unknown variable is an error.
    #[serde(default, skip_serializing_if = "is_default")]
    pub expand_variables: bool,
}
