//! Capacity that is promised but not yet visible in a cluster's report.

use std::collections::{BTreeMap, HashMap};

use k8s_openapi::jiff::{SignedDuration, Timestamp};
use pennant_crds::work::{Component, ReplicaRequirements, TargetCluster};

use super::nodes::Demand;

/// Replicas that have not turned healthy after this long are in the cluster's report, or are not coming.
const LIFETIME: SignedDuration = SignedDuration::from_mins(5);
/// How far a cluster's report may trail its pods.
const REPORT_LAG: SignedDuration = SignedDuration::from_secs(10);

/// Keeps a burst of workloads off the same free capacity. Losing it, as at a restart, only loses that protection.
#[derive(Debug, Default)]
pub struct Reservations {
    owners: HashMap<String, Owner>,
    totals: Totals,
}

#[derive(Debug)]
struct Owner {
    /// The pods of one unit: a replica, or a set of components.
    unit: Vec<(Demand, i64)>,
    holds: BTreeMap<String, Hold>,
}

#[derive(Clone, Copy, Debug)]
struct Hold {
    units: i64,
    lapses: Timestamp,
    /// The pods run, so the cluster's next report counts them.
    running: bool,
}

/// Pods by cluster and demand, so that a thousand alike workloads cost an estimate no more than one.
#[derive(Debug, Default)]
struct Totals(HashMap<String, Vec<(Demand, i64)>>);

impl Reservations {
    /// Records a decision: `owner` holds what each cluster gained, and gives back what it lost.
    pub fn reserve(
        &mut self,
        owner: &str,
        requirements: Option<&ReplicaRequirements>,
        components: &[Component],
        before: &[TargetCluster],
        after: &[TargetCluster],
        now: Timestamp,
    ) {
        let unit = Demand::unit(requirements, components);
        let units = |target: &TargetCluster| if unit.len() > 1 { 1 } else { i64::from(target.replicas) };
        let before: HashMap<&str, i64> = before.iter().map(|target| (target.name.as_str(), units(target))).collect();
        let earlier = self.remove(owner).map(|owner| owner.holds).unwrap_or_default();
        let mut holds = BTreeMap::new();
        for target in after {
            let gain = units(target) - before.get(target.name.as_str()).unwrap_or(&0);
            let mut hold = earlier.get(&target.name).copied().unwrap_or(Hold { units: 0, lapses: now, running: false });
            hold.units += gain;
            if gain > 0 {
                (hold.lapses, hold.running) = (now.checked_add(LIFETIME).unwrap_or(now), false);
            }
            if hold.units > 0 {
                self.totals.add(&target.name, &unit, hold.units);
                holds.insert(target.name.clone(), hold);
            }
        }
        if !holds.is_empty() {
            self.owners.insert(owner.to_owned(), Owner { unit, holds });
        }
    }

    /// The owner's pods are healthy in `cluster`. They can be so before its report shows them, so the hold ends with
    /// the next report, or when that is overdue.
    pub fn release(&mut self, owner: &str, cluster: &str, now: Timestamp) {
        if let Some(hold) = self.owners.get_mut(owner).and_then(|owner| owner.holds.get_mut(cluster)) {
            (hold.lapses, hold.running) = (hold.lapses.min(now.checked_add(REPORT_LAG).unwrap_or(now)), true);
        }
    }

    /// `cluster` has reported other capacity than before.
    pub fn observe_report(&mut self, cluster: &str) {
        if self.totals.0.contains_key(cluster) {
            self.end(|name, hold| hold.running && name == cluster);
        }
    }

    /// The owner is gone. Tells whether it held anything.
    pub fn forget(&mut self, owner: &str) -> bool {
        self.remove(owner).is_some()
    }

    /// Drops what has been held too long, and tells whether that freed anything.
    pub fn expire(&mut self, now: Timestamp) -> bool {
        self.end(|_, hold| hold.lapses <= now)
    }

    pub(super) fn promised(&self, cluster: &str) -> &[(Demand, i64)] {
        self.totals.0.get(cluster).map_or(&[], Vec::as_slice)
    }

    fn end(&mut self, is_over: impl Fn(&str, &Hold) -> bool) -> bool {
        let mut freed = false;
        self.owners.retain(|_, Owner { unit, holds }| {
            for (cluster, hold) in holds.extract_if(.., |cluster, hold| is_over(cluster, hold)) {
                self.totals.add(&cluster, unit, -hold.units);
                freed = true;
            }
            !holds.is_empty()
        });
        freed
    }

    fn remove(&mut self, owner: &str) -> Option<Owner> {
        let owner = self.owners.remove(owner)?;
        for (cluster, hold) in &owner.holds {
            self.totals.add(cluster, &owner.unit, -hold.units);
        }
        Some(owner)
    }
}

impl Totals {
    fn add(&mut self, cluster: &str, unit: &[(Demand, i64)], units: i64) {
        let totals = self.0.entry(cluster.to_owned()).or_default();
        for (demand, pods) in unit {
            match totals.iter_mut().find(|(known, _)| known == demand) {
                Some((_, total)) => *total += pods * units,
                None => totals.push((demand.clone(), pods * units)),
            }
        }
        totals.retain(|(_, total)| *total > 0);
        if totals.is_empty() {
            self.0.remove(cluster);
        }
    }
}
