//! Which clusters a template goes to, and with how many replicas.
//!
//! [`schedule`] keeps what is settled. Otherwise, for each affinity term in turn, it filters the fleet, estimates each
//! cluster's room, applies the spread constraints and divides the replicas.

mod affinity;
mod cluster;
mod division;
mod failure;
mod filter;
mod nodes;
mod reservations;
mod spread;
mod taints;
mod trouble;
mod webster;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use affinity::admits;
pub use cluster::{Cluster, stuck_replicas};
use division::Strategy;
pub use division::divide_completions;
pub use failure::{Failure, Unfit};
use filter::Candidate;
use nodes::Demand;
use pennant_crds::policy::{ClusterAffinity, ClusterAffinityTerm, Placement};
use pennant_crds::work::{Component, ReplicaRequirements, TargetCluster};
pub use reservations::Reservations;
use spread::Load;
pub(crate) use taints::tolerates;

/// One template to place.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub api_version: &'a str,
    pub kind: &'a str,
    pub uid: &'a str,
    pub placement: &'a Placement,
    /// None for what is not a workload, and goes whole to every chosen cluster.
    pub replicas: Option<i32>,
    pub requirements: Option<&'a ReplicaRequirements>,
    /// A workload with two or more is never divided.
    pub components: &'a [Component],
    /// The last decision, its term, and the placement that it came from.
    pub current: &'a [TargetCluster],
    pub active_term: Option<&'a str>,
    pub previous_placement: Option<&'a Placement>,
    /// Start again from the first term, and divide from nothing.
    pub fresh: bool,
    /// Workload affinity: newcomers must be among these.
    pub required_clusters: Option<&'a BTreeSet<String>>,
    /// Workload anti-affinity: newcomers must not be among these.
    pub barred_clusters: &'a BTreeSet<String>,
    /// Failover: newcomers must not be among these.
    pub evicted_from: &'a BTreeSet<String>,
    /// How many of the `current` replicas stay unschedulable, from [`stuck_replicas`]. A cluster listed here, even with
    /// 0, gets more only if no other can take them.
    pub stuck: &'a BTreeMap<String, i32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    /// Sorted by name, and never empty.
    pub clusters: Vec<TargetCluster>,
    /// The entry of `clusterAffinities` that was used.
    pub term: Option<String>,
}

/// Whether replicas are shared among clusters, rather than repeated in each.
pub fn is_divided(placement: &Placement) -> bool {
    Strategy::of(placement) != Strategy::Duplicated
}

/// Whether free capacity has a say in where a workload goes.
pub fn uses_capacity(placement: &Placement) -> bool {
    match Strategy::of(placement) {
        Strategy::Dynamic | Strategy::Aggregated => true,
        Strategy::Duplicated => !placement.spread_constraints.is_empty(),
        Strategy::Static(_) => false,
    }
}

/// Decides where a template runs from now on. `clusters` is sorted by name.
///
/// Given its own result as `current`, it returns that result, without estimating any capacity.
pub fn schedule(
    request: &Request<'_>,
    clusters: &[Arc<Cluster>],
    reservations: &Reservations,
) -> Result<Decision, Failure> {
    let attempt = Attempt::new(request, clusters);
    let terms = &request.placement.cluster_affinities;
    let active = terms.iter().position(|term| Some(term.affinity_name.as_str()) == request.active_term);
    let decision = |clusters, term: Option<&ClusterAffinityTerm>| Decision {
        clusters,
        term: term.map(|term| term.affinity_name.clone()),
    };

    let active_term = active.map(|position| &terms[position]);
    if let Some(settled) = attempt.settled(active_term) {
        let relieved = attempt.without_stuck_replicas(active_term, reservations);
        return Ok(decision(relieved.unwrap_or(settled), active_term));
    }
    if terms.is_empty() {
        return Ok(decision(attempt.place(None, reservations)?, None));
    }
    // Earlier terms come last, so a workload returns to one only when asked to, or when no other will do.
    let (earlier, later) = terms.split_at(active.filter(|_| !request.fresh).unwrap_or(0));
    let mut failures = Vec::new();
    for term in later.iter().chain(earlier) {
        match attempt.place(Some(term), reservations) {
            Ok(clusters) => {
                // Reservations are a guess, and no reason to leave a term in which replicas run.
                let stay = later.iter().chain(earlier).take(failures.len()).find_map(|passed| {
                    let clusters = attempt.place(Some(passed), &Reservations::default()).ok()?;
                    (attempt.kept(&clusters) > 0).then_some((clusters, passed))
                });
                let (clusters, term) = stay.unwrap_or((clusters, term));
                return Ok(decision(clusters, Some(term)));
            }
            Err(failure) => failures.push((term.affinity_name.clone(), failure)),
        }
    }
    Err(Failure::EveryTerm(failures))
}

/// For each of `clusters`, why the term in use rules it out. One that fits can still lose to others.
pub fn objections(request: &Request<'_>, clusters: &[Arc<Cluster>]) -> Vec<Option<String>> {
    let (attempt, everywhere) = (Attempt::new(request, clusters), ClusterAffinity::default());
    let terms = &request.placement.cluster_affinities;
    let active = terms.iter().find(|term| Some(term.affinity_name.as_str()) == request.active_term);
    let tiers = attempt.tiers(active.or(terms.first()), &everywhere);
    let objection = |(cluster, held): (&Arc<Cluster>, &Option<i32>)| {
        filter::verdict(request, &tiers, cluster, held.is_some()).err().map(|unfit| unfit.to_string())
    };
    clusters.iter().zip(&attempt.held).map(objection).collect()
}

/// What the terms of one request have in common.
struct Attempt<'a> {
    request: &'a Request<'a>,
    clusters: &'a [Arc<Cluster>],
    /// Duplicated for whatever cannot be divided.
    strategy: Strategy<'a>,
    replicas: i64,
    /// The current share of each of `clusters` that has one and is not terminating.
    held: Vec<Option<i32>>,
    /// Only unschedulable replicas may move.
    pinned: bool,
}

impl<'a> Attempt<'a> {
    fn new(request: &'a Request<'a>, clusters: &'a [Arc<Cluster>]) -> Self {
        let replicas = request.replicas.filter(|_| request.components.len() < 2);
        let strategy = replicas.map_or(Strategy::Duplicated, |_| Strategy::of(request.placement));
        let mut held = vec![None; clusters.len()];
        let mut next = 0;
        for target in request.current {
            // A widely spread result lists neighbours in order, so most searches can be skipped.
            let found = match clusters.get(next) {
                Some(cluster) if cluster.name == target.name => Ok(next),
                _ => clusters.binary_search_by(|cluster| cluster.name.cmp(&target.name)),
            };
            if let Ok(position) = found {
                held[position] = Some(target.replicas).filter(|_| !clusters[position].terminating);
                next = position + 1;
            }
        }
        Self { request, clusters, strategy, replicas: replicas.unwrap_or(0).max(0).into(), held, pinned: false }
    }

    /// The current result, if a divided workload has no reason to move. Scaling to 0 is none.
    fn settled(&self, term: Option<&ClusterAffinityTerm>) -> Option<Vec<TargetCluster>> {
        let Request { placement, previous_placement, fresh, .. } = *self.request;
        if self.strategy == Strategy::Duplicated || fresh || !same_in_effect(previous_placement?, placement, term) {
            return None;
        }
        let holders = self.clusters.iter().zip(&self.held).filter_map(|(cluster, held)| Some((cluster, (*held)?)));
        let total: i64 = holders.clone().map(|(_, held)| i64::from(held)).sum();
        let share = |held: i32| if self.replicas == 0 { 0 } else { held.into() };
        let kept = (self.replicas == 0 || total == self.replicas)
            .then(|| holders.map(|(cluster, held)| target(cluster, share(held))).collect::<Vec<_>>());
        kept.filter(|kept| !kept.is_empty())
    }

    /// A settled result with its unschedulable replicas elsewhere, if it has any and no others need move.
    fn without_stuck_replicas(
        self,
        term: Option<&ClusterAffinityTerm>,
        reservations: &Reservations,
    ) -> Option<Vec<TargetCluster>> {
        if !self.strategy.follows_capacity()
            || self.replicas == 0
            || self.request.stuck.values().all(|stuck| *stuck <= 0)
        {
            return None;
        }
        let attempt = Self { pinned: true, ..self };
        attempt.place(term, reservations).ok().filter(|relieved| attempt.keeps_all(relieved))
    }

    /// Each holder's replicas that are not stuck.
    fn running(&self) -> impl Iterator<Item = (&str, i64)> {
        self.clusters.iter().zip(&self.held).filter_map(|(cluster, held)| {
            let running = i64::from((*held)?) - i64::from(*self.request.stuck.get(&cluster.name).unwrap_or(&0));
            Some((cluster.name.as_str(), running.max(0)))
        })
    }

    /// How many running replicas `result` leaves where they are.
    fn kept(&self, result: &[TargetCluster]) -> i64 {
        let share =
            |name| result.binary_search_by_key(&name, |target| target.name.as_str()).map_or(0, |i| result[i].replicas);
        self.running().map(|(name, running)| running.min(share(name).into())).sum()
    }

    fn keeps_all(&self, result: &[TargetCluster]) -> bool {
        self.kept(result) >= self.running().map(|(_, running)| running).sum::<i64>().min(self.replicas)
    }

    /// The result that doubts some room, unless the one that trusts it moves fewer running replicas.
    fn steadier(
        &self,
        doubting: Vec<TargetCluster>,
        trusting: impl FnOnce() -> Result<Vec<TargetCluster>, Failure>,
    ) -> Vec<TargetCluster> {
        if self.request.fresh || self.keeps_all(&doubting) {
            return doubting;
        }
        trusting().ok().filter(|trusting| self.kept(trusting) > self.kept(&doubting)).unwrap_or(doubting)
    }

    fn place(
        &self,
        term: Option<&ClusterAffinityTerm>,
        reservations: &Reservations,
    ) -> Result<Vec<TargetCluster>, Failure> {
        let everywhere = ClusterAffinity::default();
        let tiers = self.tiers(term, &everywhere);
        let mut candidates = filter::candidates(self.request, &tiers, self.clusters, &self.held)?;
        match self.strategy {
            Strategy::Duplicated => self.duplicate(candidates, reservations),
            Strategy::Static(entries) => {
                division::weigh(&mut candidates, entries);
                Ok(self.share(self.choose(candidates)?))
            }
            Strategy::Dynamic | Strategy::Aggregated => {
                let reserved = self.follow_capacity(candidates.clone(), reservations)?;
                Ok(self.steadier(reserved, || self.follow_capacity(candidates, &Reservations::default())))
            }
        }
    }

    /// The term's own affinity, and then those that it overflows into.
    fn tiers<'t>(
        &'t self,
        term: Option<&'t ClusterAffinityTerm>,
        everywhere: &'t ClusterAffinity,
    ) -> Vec<&'t ClusterAffinity> {
        let own = term.map(|term| &term.affinity).or(self.request.placement.cluster_affinity.as_ref());
        let mut tiers = vec![own.unwrap_or(everywhere)];
        if self.strategy.follows_capacity() {
            tiers.extend(term.iter().flat_map(|term| &term.overflow_affinities).map(|overflow| &overflow.affinity));
        }
        tiers
    }

    fn follow_capacity(
        &self,
        mut candidates: Vec<Candidate<'a>>,
        reservations: &Reservations,
    ) -> Result<Vec<TargetCluster>, Failure> {
        let Request { stuck, uid, .. } = *self.request;
        self.estimate(&mut candidates, reservations);
        if !candidates.iter().any(|candidate| trouble::is_troubled(candidate, stuck)) {
            return Ok(self.share(self.choose(candidates)?));
        }
        let relieve = |mut candidates: Vec<Candidate<'a>>| {
            trouble::relieve(&mut candidates, stuck, self.replicas);
            candidates
        };
        let share = |mut chosen: Vec<Candidate<'a>>| {
            trouble::shrink_unready(&mut chosen, self.replicas, uid);
            self.share(chosen)
        };
        // Trouble has a say in the choice of clusters if that does no harm, and otherwise only in their shares.
        let doubting = self.choose(relieve(candidates.clone())).map(share);
        let trusting = || self.choose(candidates).map(relieve).map(share);
        match doubting {
            Ok(doubting) => Ok(self.steadier(doubting, trusting)),
            Err(_) => trusting(),
        }
    }

    fn duplicate(
        &self,
        mut candidates: Vec<Candidate<'a>>,
        reservations: &Reservations,
    ) -> Result<Vec<TargetCluster>, Failure> {
        let Request { placement, components, replicas, current, .. } = *self.request;
        let constraints = &placement.spread_constraints;
        if !constraints.is_empty() {
            let load = Load::Each(if components.len() > 1 { 1 } else { self.replicas });
            let is_workload = replicas.is_some() || !components.is_empty();
            // Capacity only ranks newcomers, so it is not worked out while the holders are the whole choice.
            let unchanged = (!current.is_empty())
                .then(|| spread::select(constraints, &candidates, load).ok())
                .flatten()
                .filter(|chosen| chosen.len() == current.len() && chosen.iter().all(|candidate| candidate.holder));
            if unchanged.is_none() && is_workload {
                self.estimate(&mut candidates, reservations);
            }
            candidates = unchanged.map_or_else(|| spread::select(constraints, &candidates, load), Ok)?;
        }
        Ok(candidates.iter().map(|candidate| target(candidate.cluster, self.replicas)).collect())
    }

    /// The candidates that a divided workload may use, with their floors.
    fn choose(&self, mut candidates: Vec<Candidate<'a>>) -> Result<Vec<Candidate<'a>>, Failure> {
        let placement = self.request.placement;
        division::check_room(self.strategy, &candidates, self.replicas)?;
        if !placement.spread_constraints.is_empty() {
            candidates = spread::select(&placement.spread_constraints, &candidates, Load::Shared(self.replicas))?;
        }
        if self.strategy == Strategy::Aggregated {
            // Spread says which clusters it may use; using few of them is its whole purpose.
            candidates.iter_mut().for_each(|candidate| candidate.floor = 0);
        }
        Ok(candidates)
    }

    fn share(&self, mut candidates: Vec<Candidate<'a>>) -> Vec<TargetCluster> {
        let Request { fresh, uid, .. } = *self.request;
        if self.pinned {
            candidates.iter_mut().for_each(|candidate| candidate.floor = candidate.floor.max(candidate.held));
        }
        if self.replicas == 0 {
            // With nothing to share, the object still arrives wherever its first replicas might.
            let first_tier = candidates.iter().map(|candidate| candidate.tier).min();
            candidates.retain(|candidate| candidate.floor > 0 || Some(candidate.tier) == first_tier);
            return candidates.iter().map(|candidate| target(candidate.cluster, 0)).collect();
        }
        let shares = division::divide(self.strategy, &candidates, self.replicas, fresh, uid);
        let used = candidates.iter().zip(shares).filter(|(_, share)| *share > 0);
        used.map(|(candidate, share)| target(candidate.cluster, share)).collect()
    }

    /// Sets each candidate's room: in replicas, or in whole sets of components.
    fn estimate(&self, candidates: &mut [Candidate<'a>], reservations: &Reservations) {
        let unit = Demand::unit(self.request.requirements, self.request.components);
        for Candidate { cluster, room, .. } in candidates {
            *room = cluster.nodes.room(&unit, reservations.promised(&cluster.name));
        }
    }
}

/// Whether two placements ask the same of a workload that runs under `term`. Other terms do not count.
fn same_in_effect(old: &Placement, new: &Placement, term: Option<&ClusterAffinityTerm>) -> bool {
    let Placement {
        cluster_affinity,
        cluster_affinities,
        cluster_tolerations,
        spread_constraints,
        replica_scheduling,
        workload_affinity,
    } = old;
    let same_term = match term {
        Some(term) => cluster_affinities.contains(term),
        None => cluster_affinities.is_empty() && new.cluster_affinities.is_empty(),
    };
    same_term
        && *cluster_affinity == new.cluster_affinity
        && *cluster_tolerations == new.cluster_tolerations
        && *spread_constraints == new.spread_constraints
        && *replica_scheduling == new.replica_scheduling
        && *workload_affinity == new.workload_affinity
}

/// No share exceeds the workload's own count, which is an `i32`.
fn target(cluster: &Cluster, replicas: i64) -> TargetCluster {
    TargetCluster { name: cluster.name.clone(), replicas: replicas as i32 }
}
