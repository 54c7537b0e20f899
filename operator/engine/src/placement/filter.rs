//! Narrows the fleet to the clusters that a template may go to.

use std::sync::Arc;

use pennant_crds::policy::ClusterAffinity;

use super::affinity::for_each_admitted;
use super::cluster::api_hash;
use super::{Cluster, Failure, Request, Unfit, admits, spread, taints};

/// A cluster that passed the filters. Lists of candidates are sorted by name.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate<'a> {
    pub cluster: &'a Cluster,
    /// 0 for the term's own clusters, then one more for each overflow group.
    pub tier: usize,
    /// Whether it has the template now, and how many replicas.
    pub holder: bool,
    pub held: i64,
    /// How many more replicas it can take.
    pub room: i64,
    /// Its static weight and lower bound, where those apply.
    pub weight: i64,
    pub floor: i64,
}

impl Candidate<'_> {
    /// More room than any workload needs, and still safe to add up.
    pub const UNLIMITED: i64 = i32::MAX as i64;

    pub fn available(&self) -> i64 {
        self.held + self.room
    }
}

/// The clusters that one of `tiers` admits and nothing else rules out. `held` has each cluster's current share.
pub(super) fn candidates<'a>(
    request: &Request<'_>,
    tiers: &[&ClusterAffinity],
    clusters: &'a [Arc<Cluster>],
    held: &[Option<i32>],
) -> Result<Vec<Candidate<'a>>, Failure> {
    let mut tier_of = vec![None; clusters.len()];
    for (tier, affinity) in tiers.iter().enumerate().rev() {
        for_each_admitted(affinity, clusters, |cluster| cluster, |position| tier_of[position] = Some(tier));
    }
    let api = api_hash(request.api_version, request.kind);
    let candidates: Vec<_> = (clusters.iter().zip(held).zip(&tier_of))
        .filter_map(|((cluster, held), tier)| {
            let (tier, holder) = ((*tier)?, held.is_some());
            accepts(request, api, cluster, holder).ok()?;
            let held = held.unwrap_or(0).max(0).into();
            Some(Candidate { cluster, tier, holder, held, room: Candidate::UNLIMITED, weight: 0, floor: 0 })
        })
        .collect();
    if !candidates.is_empty() {
        return Ok(candidates);
    }
    let verdicts = clusters.iter().zip(held).map(|(cluster, held)| verdict(request, tiers, cluster, held.is_some()));
    Err(Failure::tally(verdicts.filter_map(Result::err)))
}

/// Why one cluster is no candidate, if it is none.
pub(super) fn verdict<'a>(
    request: &Request<'a>,
    tiers: &[&'a ClusterAffinity],
    cluster: &'a Cluster,
    holder: bool,
) -> Result<(), Unfit<'a>> {
    if let Some((first, others)) = tiers.split_first()
        && others.iter().all(|tier| admits(tier, cluster).is_err())
    {
        admits(first, cluster)?;
    }
    accepts(request, api_hash(request.api_version, request.kind), cluster, holder)
}

fn accepts<'a>(request: &Request<'a>, api: u64, cluster: &'a Cluster, holder: bool) -> Result<(), Unfit<'a>> {
    if cluster.terminating {
        return Err(Unfit::Terminating);
    }
    spread::has_topology(&request.placement.spread_constraints, cluster)?;
    // The rest bars only newcomers: none of it is a reason to take a running copy away.
    if holder {
        return Ok(());
    }
    if let Some(taint) = taints::first_untolerated(&cluster.taints, &request.placement.cluster_tolerations) {
        Err(Unfit::Untolerated { taint: &taint.key })
    } else if request.evicted_from.contains(&cluster.name) {
        Err(Unfit::Evicted)
    } else if !cluster.has_reported_apis() {
        Err(Unfit::ApisUnknown)
    } else if !cluster.serves_hash(api) {
        Err(Unfit::ApiMissing { api_version: request.api_version, kind: request.kind })
    } else if request.required_clusters.is_some_and(|required| !required.contains(&cluster.name)) {
        Err(Unfit::AwayFromPeers)
    } else if request.barred_clusters.contains(&cluster.name) {
        Err(Unfit::BesidePeer)
    } else {
        Ok(())
    }
}
