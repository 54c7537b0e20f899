//! What placement and overrides know of a member.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use k8s_openapi::api::core::v1::Taint;
use pennant_crds::capacity::UnschedulableWorkload;
use pennant_crds::work::TargetCluster;

use super::nodes::Nodes;
use crate::labels::Labels;

/// A compact view of a Cluster.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cluster {
    pub name: String,
    /// Not a filter: taints keep new templates off a cluster that is not ready.
    pub ready: bool,
    pub terminating: bool,
    pub(crate) labels: Labels,
    pub(crate) annotations: Labels,
    pub(crate) provider: Option<String>,
    pub(crate) region: Option<String>,
    /// Sorted and distinct.
    pub(crate) zones: Vec<String>,
    pub(crate) taints: Vec<Taint>,
    /// The sorted [`api_hash`]es of what it serves: a few hundred words instead of as many pairs of strings.
    apis: Vec<u64>,
    pub(super) nodes: Nodes,
    unschedulable: Vec<UnschedulableWorkload>,
}

impl From<&pennant_crds::cluster::Cluster> for Cluster {
    fn from(cluster: &pennant_crds::cluster::Cluster) -> Self {
        let (metadata, spec, status) = (&cluster.metadata, &cluster.spec, cluster.status.as_ref());
        let given = |field: &Option<String>| field.clone().filter(|value| !value.is_empty());
        let mut zones: Vec<String> = spec.zones.iter().cloned().chain(given(&spec.zone)).collect();
        zones.sort();
        zones.dedup();
        let mut apis: Vec<u64> = status
            .iter()
            .flat_map(|status| &status.api_enablements)
            .flat_map(|api| api.resources.iter().map(|resource| api_hash(&api.group_version, &resource.kind)))
            .collect();
        apis.sort_unstable();
        // It changes as the member proxy is used, which is no reason to render the cluster's templates again.
        let mut annotations = metadata.annotations.clone().unwrap_or_default();
        annotations.remove(pennant_crds::keys::TUNNEL_TICKET);
        let summary = status.and_then(|status| status.resource_summary.as_ref());
        Self {
            name: metadata.name.clone().unwrap_or_default(),
            ready: cluster.is_ready(),
            terminating: metadata.deletion_timestamp.is_some(),
            labels: metadata.labels.clone().unwrap_or_default(),
            annotations,
            provider: given(&spec.provider),
            region: given(&spec.region),
            zones,
            taints: spec.taints.clone(),
            apis,
            nodes: summary.map(Nodes::from).unwrap_or_default(),
            unschedulable: summary.map(|summary| summary.unschedulable.clone()).unwrap_or_default(),
        }
    }
}

impl Cluster {
    pub fn serves(&self, api_version: &str, kind: &str) -> bool {
        self.serves_hash(api_hash(api_version, kind))
    }

    pub(super) fn serves_hash(&self, api: u64) -> bool {
        self.apis.binary_search(&api).is_ok()
    }

    pub fn evicting_taints(&self) -> impl Iterator<Item = &Taint> {
        self.taints.iter().filter(|taint| taint.effect == "NoExecute")
    }

    pub(super) fn has_reported_apis(&self) -> bool {
        !self.apis.is_empty()
    }

    /// Whether selectors, tolerations and override variables see the same cluster in both.
    pub fn same_identity(&self, other: &Self) -> bool {
        (&self.name, self.terminating, &self.labels, &self.annotations, &self.taints)
            == (&other.name, other.terminating, &other.labels, &other.annotations, &other.taints)
            && (&self.provider, &self.region, &self.zones) == (&other.provider, &other.region, &other.zones)
    }

    pub fn same_apis(&self, other: &Self) -> bool {
        self.apis == other.apis
    }

    pub fn same_capacity(&self, other: &Self) -> bool {
        self.nodes == other.nodes && self.unschedulable == other.unschedulable
    }

    /// The namespace and name of each Deployment that has unschedulable pods here, or had them lately.
    pub fn stuck_workloads(&self) -> impl Iterator<Item = (&str, &str)> {
        self.unschedulable.iter().map(|report| (report.namespace.as_str(), report.name.as_str()))
    }

    fn report(&self, namespace: &str, name: &str) -> Option<&UnschedulableWorkload> {
        self.unschedulable.iter().find(|report| report.namespace == namespace && report.name == name)
    }
}

/// How many of a Deployment's `current` replicas should leave each cluster that reports trouble with it.
///
/// The count is what the share exceeds the pods that are fine by, so it falls to 0 as soon as the share has shrunk,
/// however long the report takes to follow.
pub fn stuck_replicas<'a>(
    clusters: impl IntoIterator<Item = &'a Arc<Cluster>>,
    namespace: &str,
    name: &str,
    current: &[TargetCluster],
) -> BTreeMap<String, i32> {
    let stuck = clusters.into_iter().filter_map(|cluster| {
        let report = cluster.report(namespace, name)?;
        let share = current.iter().find(|target| target.name == cluster.name).map_or(0, |target| target.replicas);
        let excess = if report.pods > 0 { share.saturating_sub(report.other_pods.max(0)).max(0) } else { 0 };
        Some((cluster.name.clone(), excess))
    });
    stuck.collect()
}

pub(super) fn api_hash(api_version: &str, kind: &str) -> u64 {
    let (api_version, kind) = crate::inert::member_type((api_version, kind));
    let mut hasher = DefaultHasher::new();
    (api_version, kind).hash(&mut hasher);
    hasher.finish()
}
