//! Chooses clusters so that every spread constraint holds.
//!
//! A constraint other than by cluster sorts the candidates into groups. A search picks *seeds*, clusters that between
//! them open enough groups and not too many; other clusters of the open groups then fill the set up. Several
//! constraints at once make this a covering problem, so the search is greedy, backtracks within a budget, and is tried
//! in a few orders.

mod groups;

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use groups::{Dimension, Groups, Open};
use pennant_crds::policy::SpreadConstraint;

use super::filter::Candidate;
use super::{Cluster, Failure, Unfit};

/// The steps that one search may take, for each candidate.
const BUDGET: usize = 600;

/// What the chosen clusters must hold.
#[derive(Clone, Copy, Debug)]
pub(super) enum Load {
    /// Each a whole copy; clusters with room for this many replicas are preferred.
    Each(i64),
    /// This many replicas between them.
    Shared(i64),
}

/// Rejects a cluster that lacks something to be spread by.
pub(super) fn has_topology<'a>(constraints: &'a [SpreadConstraint], cluster: &Cluster) -> Result<(), Unfit<'a>> {
    match constraints.iter().filter_map(Dimension::of).find(|dimension| dimension.values(cluster).is_empty()) {
        Some(Dimension::Label(key)) => Err(Unfit::NoSpreadLabel { key }),
        Some(dimension) => Err(Unfit::NoSpreadField { field: dimension.name() }),
        None => Ok(()),
    }
}

/// The chosen candidates. Those that the minima rest on get a floor of one replica, so that division keeps the spread.
pub(super) fn select<'a>(
    constraints: &[SpreadConstraint],
    candidates: &[Candidate<'a>],
    load: Load,
) -> Result<Vec<Candidate<'a>>, Failure> {
    let problem = Problem::new(constraints, candidates, load);
    let mut chosen = problem.solve()?;
    let anchors = problem.anchors(&chosen);
    let mut candidates = candidates.to_vec();
    if anchors.len() > 1 || !problem.groups.rules.is_empty() {
        for anchor in anchors {
            let anchor = &mut candidates[anchor];
            anchor.floor = anchor.floor.max(anchor.available().min(1));
        }
    }
    chosen.sort_unstable();
    Ok(chosen.into_iter().map(|position| candidates[position]).collect())
}

/// Clusters are known by their position in `candidates`.
struct Problem<'a> {
    candidates: &'a [Candidate<'a>],
    /// Every position, best first.
    preferred: Vec<usize>,
    groups: Groups<'a>,
    min_clusters: usize,
    max_clusters: usize,
    load: Load,
}

impl<'a> Problem<'a> {
    fn new(constraints: &'a [SpreadConstraint], candidates: &'a [Candidate<'a>], load: Load) -> Self {
        let by_cluster = constraints.iter().find(|constraint| Dimension::of(constraint).is_none());
        let (min_clusters, max_clusters) = by_cluster.map_or((1, None), groups::bounds);
        let mut preferred: Vec<usize> = (0..candidates.len()).collect();
        preferred.sort_by_key(|&position| {
            let c = &candidates[position];
            (c.tier, Reverse((c.holder, c.weight, c.available(), c.held)))
        });
        let groups = Groups::new(constraints, candidates);
        Self { candidates, preferred, groups, min_clusters, max_clusters: max_clusters.unwrap_or(usize::MAX), load }
    }

    fn need(&self) -> i64 {
        match self.load {
            Load::Each(_) => 0,
            Load::Shared(total) => total,
        }
    }

    fn solve(&self) -> Result<Vec<usize>, Failure> {
        let too_few = |by: &str, wanted, found| Err(Failure::TooFewGroups { by: by.to_owned(), wanted, found });
        if self.candidates.len() < self.min_clusters {
            return too_few("cluster", self.min_clusters, self.candidates.len());
        }
        if let Some(rule) = self.groups.rules.iter().find(|rule| rule.found < rule.min) {
            return too_few(rule.dimension.name(), rule.min, rule.found);
        }
        let chosen =
            if self.groups.rules.is_empty() { self.fill(&[], &self.groups.none_open()) } else { self.search() };
        chosen.ok_or(Failure::NoSpread { candidates: self.candidates.len(), with_room: self.need() > 0 })
    }

    fn search(&self) -> Option<Vec<usize>> {
        let available = |position: usize| self.candidates[position].available();
        let sizes = self.groups.totals(|_| 1);
        let rooms = self.groups.totals(available);
        let mut largest: Vec<i64> = (0..self.candidates.len()).map(available).collect();
        if !self.groups.can_reach(&sizes, self.min_clusters as i64)
            || !self.groups.can_reach(&rooms, self.need())
            || groups::sum_of_largest(&mut largest, self.max_clusters) < self.need()
        {
            return None;
        }

        let scores = match self.load {
            Load::Each(replicas) => self.groups.totals(|position| (available(position) >= replicas).into()),
            Load::Shared(total) => {
                let groups = self.groups.rules.first().map_or(1, |rule| rule.min as i64);
                rooms.iter().map(|room| (*room).min((total + groups - 1) / groups)).collect()
            }
        };
        let by_score = self.leaders(&self.preferred, |position| {
            let candidate = &self.candidates[position];
            (candidate.tier, !candidate.holder, Reverse(self.groups.least(&scores, position)))
        });
        // Starting from all present holders moves nothing that may stay.
        let holders: Vec<usize> = self.preferred.iter().copied().filter(|&i| self.candidates[i].holder).collect();
        let kept = if holders.is_empty() { None } else { self.search_from(&holders, &by_score) };
        kept.or_else(|| self.search_from(&[], &by_score))
            .or_else(|| {
                self.search_from(&[], &self.leaders(&self.preferred, |i| Reverse(self.groups.least(&sizes, i))))
            })
            .or_else(|| {
                let mut roomiest = self.preferred.clone();
                roomiest.sort_by_key(|&position| Reverse(available(position)));
                self.search_from(&[], &self.leaders(&roomiest, |i| Reverse(self.groups.least(&rooms, i))))
                    .or_else(|| self.search_from(&[], &self.leaders(&roomiest, |_| ())))
            })
    }

    /// The first cluster in `order` of each combination of groups, sorted by `key`. The rest would open the same ones.
    fn leaders<K: Ord>(&self, order: &[usize], key: impl Fn(usize) -> K) -> Vec<usize> {
        let mut seen = HashSet::with_capacity(order.len());
        let mut leaders: Vec<usize> = order.iter().copied().filter(|&i| seen.insert(self.groups.of(i))).collect();
        leaders.sort_by_cached_key(|&position| key(position));
        leaders
    }

    /// Depth first, with the path in `seeds` rather than on the stack.
    fn search_from(&self, given: &[usize], leaders: &[usize]) -> Option<Vec<usize>> {
        let mut open = self.groups.none_open();
        for &position in given {
            open.allows(position).then(|| open.add(position))?;
        }
        let mut seeds = (given.len() <= self.max_clusters).then(|| given.to_vec())?;
        let mut resume_at = Vec::new();
        let mut budget = BUDGET * self.candidates.len().max(100);
        let (mut next, mut arrived) = (0, true);
        loop {
            let short = open.is_short();
            if arrived && !short {
                if let Some(chosen) = self.fill(&seeds, &open) {
                    return Some(chosen);
                }
                budget = budget.checked_sub(self.candidates.len())?;
            }
            let helps = |i: usize| if short { open.fills_a_gap(i) } else { !open.reaches(i) };
            let rest = if seeds.len() < self.max_clusters { &leaders[next..] } else { &[] };
            let found = rest.iter().position(|&i| helps(i) && open.allows(i));
            budget = budget.checked_sub(1 + found.unwrap_or(rest.len()))?;
            arrived = found.is_some();
            if let Some(offset) = found {
                seeds.push(rest[offset]);
                open.add(rest[offset]);
                resume_at.push(next + offset + 1);
                // Leaders passed over for filling no gap may still widen the reach.
                next = if short && !open.is_short() { 0 } else { next + offset + 1 };
            } else {
                next = resume_at.pop()?;
                open.remove(seeds.pop()?);
            }
        }
    }

    /// The seeds and the best clusters within their reach, if those are enough and have room.
    fn fill(&self, seeds: &[usize], open: &Open<'_>) -> Option<Vec<usize>> {
        let mut seeded = vec![false; self.candidates.len()];
        seeds.iter().for_each(|&position| seeded[position] = true);
        let others = self.preferred.iter().filter(|&&position| !seeded[position] && open.reaches(position));
        let mut chosen: Vec<usize> = seeds.iter().chain(others).copied().collect();
        let mut spare = chosen.split_off(chosen.len().min(self.max_clusters));
        let available = |position: usize| self.candidates[position].available();
        let mut lacking = self.need() - chosen.iter().map(|&position| available(position)).sum::<i64>();
        if lacking > 0 {
            // From the least preferred on, trade clusters for the roomiest that were left out.
            let mut spare: BinaryHeap<_> = spare.drain(..).map(|i| (available(i), Reverse(i))).collect();
            for slot in chosen[seeds.len()..].iter_mut().rev() {
                if let Some(mut best) = spare.peek_mut().filter(|best| lacking > 0 && best.0 > available(*slot)) {
                    lacking -= best.0 - available(*slot);
                    let Reverse(traded) = std::mem::replace(&mut *best, (available(*slot), Reverse(*slot))).1;
                    *slot = traded;
                }
            }
        }
        (lacking <= 0 && chosen.len() >= self.min_clusters).then_some(chosen)
    }

    /// A few of the chosen clusters, the best first, that meet every minimum by themselves.
    fn anchors(&self, chosen: &[usize]) -> Vec<usize> {
        let mut is_chosen = vec![false; self.candidates.len()];
        chosen.iter().for_each(|&position| is_chosen[position] = self.candidates[position].available() > 0);
        let mut open = self.groups.none_open();
        let (mut anchors, others): (Vec<usize>, Vec<usize>) =
            self.preferred.iter().filter(|&&position| is_chosen[position]).partition(|&&position| {
                let needed = open.fills_a_gap(position);
                if needed {
                    open.add(position);
                }
                needed
            });
        anchors.extend(others.into_iter().take(self.min_clusters.saturating_sub(anchors.len())));
        anchors
    }
}
