//! Webster's method: each replica goes to the bid with the largest `weight / (2 × share + 1)`.
//!
//! Unlike rounding, it never takes a replica from anyone when the total grows.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

/// One cluster's part in a division. Lists of bids are sorted by cluster name.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bid {
    pub weight: i64,
    pub min: i64,
    pub max: i64,
    /// The share it has now, which wins ties.
    pub held: i64,
}

/// Which end of the alphabet wins the last ties. It varies by template, so that no cluster gets every odd replica.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum TieBreak {
    FirstName,
    LastName,
}

impl TieBreak {
    /// By the parity of the UID's FNV-1a hash, as in Karmada, so that a migration moves nothing.
    pub fn of(uid: &str) -> Self {
        let hash = crate::fnv1a(uid);
        if uid.is_empty() || hash.is_multiple_of(2) { Self::FirstName } else { Self::LastName }
    }
}

/// Shares out `total`, or as much as the maxima allow. If the minima exceed it, it is shared within them.
///
/// The cost depends on the number of bids, not on `total`.
pub(super) fn apportion(total: i64, bids: &[Bid], tie_break: TieBreak) -> Vec<i64> {
    let short = bids.iter().map(|bid| bid.min.min(bid.max)).sum::<i64>() > total;
    let bounded = |bid: &Bid| {
        let min = bid.min.min(bid.max);
        let max = if short || bid.weight <= 0 { min } else { bid.max };
        Bid { min: if short { 0 } else { min }, max, weight: bid.weight.max(1), held: bid.held }
    };
    let bids: Vec<Bid> = bids.iter().map(bounded).collect();
    let mut shares = head_start(total, &bids);
    let rank = |position: usize| if tie_break == TieBreak::FirstName { bids.len() - position } else { position };
    let mut queue: BinaryHeap<Turn> = (bids.iter().zip(&shares).enumerate())
        .filter(|(_, (bid, share))| **share < bid.max)
        .map(|(position, (bid, share))| Turn {
            weight: bid.weight,
            share: *share,
            held: bid.held,
            rank: rank(position),
            position,
        })
        .collect();
    for _ in shares.iter().sum::<i64>()..total {
        let Some(mut next) = queue.peek_mut() else { break };
        next.share += 1;
        shares[next.position] = next.share;
        if next.share == bids[next.position].max {
            PeekMut::pop(next);
        }
    }
    shares
}

/// Shares that dealing one by one is sure to reach, within a few replicas a bid of the end.
fn head_start(total: i64, bids: &[Bid]) -> Vec<i64> {
    // At a rate of replicas per weight, dealing has given each bid its product rounded down, or one more.
    let at = |rate: f64, extra: i64| {
        bids.iter().map(move |bid| ((bid.weight as f64 * rate) as i64).saturating_add(extra).clamp(bid.min, bid.max))
    };
    let slack = bids.len() as i64;
    if total <= 2 * slack {
        return at(0.0, 0).collect();
    }
    let (mut low, mut high) = (0.0, total as f64);
    let mut rate = (total - slack) as f64 / bids.iter().map(|bid| bid.weight as f64).sum::<f64>();
    for _ in 0..128 {
        let left = total - at(rate, 1).sum::<i64>();
        *(if left < 0 { &mut high } else { &mut low }) = rate;
        if (0..=slack).contains(&left) {
            break;
        }
        rate = f64::midpoint(low, high);
    }
    at(low, 0).collect()
}

/// A bid's claim to the next replica. The greatest gets it.
#[derive(PartialEq, Eq)]
struct Turn {
    weight: i64,
    share: i64,
    held: i64,
    rank: usize,
    position: usize,
}

impl Ord for Turn {
    fn cmp(&self, other: &Self) -> Ordering {
        let scaled = |a: &Self, b: &Self| i128::from(a.weight) * i128::from(2 * b.share + 1);
        let ties = |turn: &Self| (turn.share < turn.held, -turn.share, turn.rank);
        scaled(self, other).cmp(&scaled(other, self)).then_with(|| ties(self).cmp(&ties(other)))
    }
}

impl PartialOrd for Turn {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn the_head_start_changes_nothing(
            bids in prop::collection::vec((prop_oneof![1..6i64, 1..i64::MAX], 0..4i64, 4..150i64), 1..6),
            total in 20..400i64,
        ) {
            let bids: Vec<_> = bids.into_iter().map(|(weight, min, max)| Bid { weight, min, max, held: 0 }).collect();
            let mut want: Vec<i64> = bids.iter().map(|bid| bid.min).collect();
            for _ in want.iter().sum::<i64>()..total {
                let turn = |i: usize| Turn { weight: bids[i].weight, share: want[i], held: 0, rank: i, position: i };
                if let Some(next) = (0..bids.len()).filter(|&i| want[i] < bids[i].max).map(turn).max() {
                    want[next.position] += 1;
                }
            }
            prop_assert_eq!(apportion(total, &bids, TieBreak::LastName), want);
        }
    }
}
