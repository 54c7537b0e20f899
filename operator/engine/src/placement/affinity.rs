//! Whether a cluster affinity admits a cluster.

use pennant_crds::policy::{ClusterAffinity, ClusterField, FieldOperator, FieldSelectorRequirement, ZoneMatchBehavior};

use super::{Cluster, Unfit};
use crate::labels;

/// Every part of the affinity must agree; an empty part admits all.
pub fn admits<'a>(affinity: &'a ClusterAffinity, cluster: &Cluster) -> Result<(), Unfit<'a>> {
    if !affinity.cluster_names.is_empty() && !affinity.cluster_names.contains(&cluster.name) {
        return Err(Unfit::NotNamed);
    }
    admits_named(affinity, cluster)
}

/// Calls `visit` with the position of each admitted cluster, perhaps more than once. `clusters` is sorted by name, so
/// an affinity that lists names costs those names, not the fleet.
pub(super) fn for_each_admitted<T>(
    affinity: &ClusterAffinity,
    clusters: &[T],
    cluster_of: impl Fn(&T) -> &Cluster,
    mut visit: impl FnMut(usize),
) {
    let check = |position: usize| {
        if admits_named(affinity, cluster_of(&clusters[position])).is_ok() {
            visit(position);
        }
    };
    if affinity.cluster_names.is_empty() {
        (0..clusters.len()).for_each(check);
    } else {
        let find = |name: &String| clusters.binary_search_by(|other| cluster_of(other).name.cmp(name)).ok();
        affinity.cluster_names.iter().filter_map(find).for_each(check);
    }
}

fn admits_named<'a>(affinity: &'a ClusterAffinity, cluster: &Cluster) -> Result<(), Unfit<'a>> {
    if affinity.exclude_clusters.contains(&cluster.name) {
        return Err(Unfit::Excluded);
    }
    if let Some(key) = affinity.label_selector.as_ref().and_then(|wanted| labels::first_unmet(wanted, &cluster.labels))
    {
        return Err(Unfit::Label { key });
    }
    let mut requirements = affinity.field_selector.iter().flat_map(|selector| &selector.match_expressions);
    requirements.try_for_each(|requirement| meets(requirement, affinity.zone_match_behavior, cluster))
}

fn meets<'a>(
    requirement: &'a FieldSelectorRequirement,
    zone_match: ZoneMatchBehavior,
    cluster: &Cluster,
) -> Result<(), Unfit<'a>> {
    let (field, own) = match requirement.key {
        ClusterField::Provider => ("provider", cluster.provider.as_slice()),
        ClusterField::Region => ("region", cluster.region.as_slice()),
        ClusterField::Zone => ("zone", cluster.zones.as_slice()),
    };
    let values = requirement.values.as_slice();
    let listed = own.iter().filter(|value| values.contains(value)).count();
    match requirement.operator {
        FieldOperator::In if listed == 0 => Err(Unfit::NotIn { field, values }),
        // A pod may land in any of the cluster's zones.
        FieldOperator::In if listed < own.len() && zone_match == ZoneMatchBehavior::Exactly => {
            Err(Unfit::ZonesBeyond { values })
        }
        FieldOperator::NotIn if listed > 0 => Err(Unfit::In { field, values }),
        FieldOperator::In | FieldOperator::NotIn => Ok(()),
    }
}
