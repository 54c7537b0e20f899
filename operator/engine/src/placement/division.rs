//! Shares a workload's replicas among its chosen clusters.

use std::cmp::Reverse;

use pennant_crds::policy::{Placement, ReplicaDivisionPreference, ReplicaSchedulingType, StaticClusterWeight};
use pennant_crds::work::TargetCluster;

use super::Failure;
use super::affinity::for_each_admitted;
use super::filter::Candidate;
use super::webster::{Bid, TieBreak, apportion};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Strategy<'a> {
    Duplicated,
    Static(&'a [StaticClusterWeight]),
    Dynamic,
    Aggregated,
}

impl<'a> Strategy<'a> {
    pub fn of(placement: &'a Placement) -> Self {
        let Some(scheduling) = &placement.replica_scheduling else { return Self::Duplicated };
        if scheduling.replica_scheduling_type == ReplicaSchedulingType::Duplicated {
            return Self::Duplicated;
        }
        match (scheduling.replica_division_preference, &scheduling.weight_preference) {
            (Some(ReplicaDivisionPreference::Aggregated), _) => Self::Aggregated,
            (_, Some(weights)) if weights.dynamic_weight.is_some() => Self::Dynamic,
            (_, Some(weights)) => Self::Static(&weights.static_weight_list),
            (_, None) => Self::Static(&[]),
        }
    }

    pub fn follows_capacity(self) -> bool {
        matches!(self, Self::Dynamic | Self::Aggregated)
    }
}

/// Gives each candidate the weight and bounds of the heaviest entry that matches it, and drops those that none does.
/// If that is all of them, all stay and weigh the same.
pub(super) fn weigh(candidates: &mut Vec<Candidate<'_>>, entries: &[StaticClusterWeight]) {
    let mut heaviest: Vec<Option<&StaticClusterWeight>> = vec![None; candidates.len()];
    for entry in entries {
        for_each_admitted(
            &entry.target_cluster,
            candidates,
            |candidate| candidate.cluster,
            |position| {
                if entry.weight > heaviest[position].map_or(0, |other| other.weight) {
                    heaviest[position] = Some(entry);
                }
            },
        );
    }
    let unlisted = if heaviest.iter().all(Option::is_none) { 1 } else { 0 };
    for (candidate, entry) in candidates.iter_mut().zip(heaviest) {
        let max = entry.and_then(|entry| entry.max_replicas).map_or(Candidate::UNLIMITED, |max| max.max(0).into());
        candidate.weight = entry.map_or(unlisted, |entry| entry.weight);
        candidate.floor = entry.and_then(|entry| entry.min_replicas).unwrap_or(0).max(0).into();
        candidate.room = max - candidate.held;
    }
    candidates.retain(|candidate| candidate.weight > 0);
}

/// Fails unless the candidates can hold `total` between them.
pub(super) fn check_room(strategy: Strategy<'_>, candidates: &[Candidate<'_>], total: i64) -> Result<(), Failure> {
    match candidates.iter().map(Candidate::available).sum() {
        room if room >= total => Ok(()),
        room if strategy.follows_capacity() => Err(Failure::NoRoom { wanted: total, room }),
        allowed => Err(Failure::OverMaxReplicas { wanted: total, allowed }),
    }
}

/// Each candidate's share of `total`, which they must have room for.
pub(super) fn divide(
    strategy: Strategy<'_>,
    candidates: &[Candidate<'_>],
    total: i64,
    fresh: bool,
    uid: &str,
) -> Vec<i64> {
    let tie_break = TieBreak::of(uid);
    if let Strategy::Static(_) = strategy {
        let bid = |c: &Candidate<'_>| Bid { weight: c.weight, min: c.floor, max: c.available(), held: c.held };
        return apportion(total, &candidates.iter().map(bid).collect::<Vec<_>>(), tie_break);
    }
    let mut shares = vec![0; candidates.len()];
    let mut left = total;
    for tier in 0..=candidates.iter().map(|candidate| candidate.tier).max().unwrap_or(0) {
        let positions = || (0..candidates.len()).filter(|&position| candidates[position].tier == tier);
        let members: Vec<_> = positions().map(|position| candidates[position]).collect();
        let floors = |candidates: &[Candidate<'_>], from: usize| -> i64 {
            candidates.iter().filter(|candidate| candidate.tier >= from).map(|candidate| candidate.floor).sum()
        };
        let unpromised = (left - floors(candidates, tier + 1)).max(floors(&members, tier).min(left));
        let amount = unpromised.min(members.iter().map(Candidate::available).sum());
        let divided = by_capacity(&members, amount, fresh, strategy == Strategy::Aggregated, tie_break);
        positions().zip(divided).for_each(|(position, share)| shares[position] = share);
        left -= amount;
    }
    shares
}

/// Unless `fresh`, moves nothing: growth is shared by free room, and shrinking by present shares.
fn by_capacity(candidates: &[Candidate<'_>], total: i64, fresh: bool, packed: bool, tie_break: TieBreak) -> Vec<i64> {
    let kept = |c: &Candidate<'_>| c.held.max(c.floor);
    let growing = !fresh && candidates.iter().map(kept).sum::<i64>() <= total;
    let bid = |c: &Candidate<'_>| {
        if growing {
            return Bid { weight: c.room, min: kept(c) - c.held, max: c.room, held: 0 };
        }
        let weight = if fresh { c.available() } else { kept(c) };
        Bid { weight, min: c.floor, max: weight, held: c.held }
    };
    let base = |c: &Candidate<'_>| if growing { c.held } else { 0 };
    let amount = total - candidates.iter().map(base).sum::<i64>();
    let mut bids: Vec<Bid> = candidates.iter().map(bid).collect();
    if packed {
        // Only the fewest clusters that can hold the amount take part.
        let mut order: Vec<usize> = (0..bids.len()).collect();
        order.sort_unstable_by_key(|&i| (base(&candidates[i]) == 0, Reverse((bids[i].weight, bids[i].held)), i));
        let mut covered = 0;
        for position in order {
            let bid = &mut bids[position];
            if covered >= amount {
                bid.max = 0;
            }
            covered += bid.max;
        }
    }
    apportion(amount, &bids, tie_break).into_iter().zip(candidates).map(|(share, c)| base(c) + share).collect()
}

/// Splits a Divided Job's `completions` in proportion to each cluster's parallelism. `targets` is sorted by name, and
/// so is the result, which has an entry for each of them.
pub fn divide_completions(total: i32, targets: &[TargetCluster], uid: &str) -> Vec<TargetCluster> {
    // A Job paused by a parallelism of 0 still has its completions to do.
    let paused = targets.iter().all(|target| target.replicas <= 0);
    let weight = |target: &TargetCluster| if paused { 1 } else { target.replicas.into() };
    let bid = |target| Bid { weight: weight(target), min: 0, max: Candidate::UNLIMITED, held: 0 };
    let shares = apportion(total.into(), &targets.iter().map(bid).collect::<Vec<_>>(), TieBreak::of(uid));
    let share_of =
        |(target, share): (&TargetCluster, i64)| TargetCluster { name: target.name.clone(), replicas: share as i32 };
    targets.iter().zip(shares).map(share_of).collect()
}
