//! Steers replicas away from clusters that are not ready, or that cannot schedule the workload's pods.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::filter::Candidate;
use super::webster::{Bid, TieBreak, apportion};

/// Whether the room that a cluster reports is not to be believed.
pub(super) fn is_troubled(candidate: &Candidate<'_>, stuck: &BTreeMap<String, i32>) -> bool {
    !candidate.cluster.ready || stuck.contains_key(&candidate.cluster.name)
}

/// Leaves troubled clusters only the room that the others lack, and takes the unschedulable replicas off them as far
/// as others have room. Floors stand.
pub(super) fn relieve(candidates: &mut [Candidate<'_>], stuck: &BTreeMap<String, i32>, total: i64) {
    let mut lacking = total - candidates.iter().map(Candidate::available).sum::<i64>();
    let mut troubled: Vec<_> = candidates.iter_mut().filter(|candidate| is_troubled(candidate, stuck)).collect();
    let doubted = |candidate: &Candidate<'_>| candidate.room - (candidate.floor - candidate.held).max(0);
    lacking += troubled.iter().map(|candidate| doubted(candidate)).sum::<i64>();
    let mut spare = (-lacking).max(0);
    troubled.sort_by_key(|c| (!c.cluster.ready, c.tier, !c.holder, Reverse(c.room)));
    for candidate in troubled {
        let granted = lacking.min(doubted(candidate)).max(0);
        candidate.room -= doubted(candidate) - granted;
        lacking -= granted;

        let stuck = stuck.get(&candidate.cluster.name).map_or(0, |stuck| i64::from(*stuck));
        let leaving = stuck.min(candidate.held - candidate.floor).min(spare).max(0);
        candidate.held -= leaving;
        spare -= leaving;
    }
}

/// Takes a scale-down from the clusters that are not ready, as far as their floors allow.
pub(super) fn shrink_unready(candidates: &mut [Candidate<'_>], total: i64, uid: &str) {
    let live: i64 = candidates.iter().filter(|c| c.cluster.ready).map(|c| c.held.max(c.floor)).sum();
    let unready: Vec<_> = candidates.iter_mut().filter(|candidate| !candidate.cluster.ready).collect();
    let bids = Vec::from_iter(unready.iter().map(|c| Bid { weight: c.held, min: c.floor, max: c.held, held: c.held }));
    let floors = bids.iter().map(|bid| bid.min.min(bid.max)).sum();
    for (candidate, share) in unready.into_iter().zip(apportion((total - live).max(floors), &bids, TieBreak::of(uid))) {
        candidate.held = share;
    }
}
