//! Capacity that is promised but not yet visible in a cluster's report.

use std::collections::{BTreeMap, HashMap};

use k8s_openapi::jiff::{SignedDuration, Timestamp};
use pennant_crds::work::{ReplicaRequirements, TargetCluster};

use super::nodes::Demand;

/// Replicas that have not turned healthy after this long are in the cluster's report, or are not coming.
const LIFETIME: SignedDuration = SignedDuration::from_mins(5);

/// Keeps a burst of workloads off the same free capacity. Losing it, as at a restart, only loses that protection.
#[derive(Debug, Default)]
pub struct Reservations {
    owners: HashMap<String, Owner>,
    totals: Totals,
}

#[derive(Debug)]
struct Owner {
    demand: Demand,
    /// Replicas, and when they lapse, by cluster.
    holds: BTreeMap<String, (i64, Timestamp)>,
}

/// Replicas by cluster and demand, so that a thousand alike workloads cost an estimate no more than one.
#[derive(Debug, Default)]
struct Totals(HashMap<String, Vec<(Demand, i64)>>);

impl Reservations {
    /// Records a decision: `owner` holds what each cluster gained, and gives back what it lost.
    pub fn reserve(
        &mut self,
        owner: &str,
        requirements: Option<&ReplicaRequirements>,
        before: &[TargetCluster],
        after: &[TargetCluster],
        now: Timestamp,
    ) {
        if before == after {
            return;
        }
        let earlier = self.remove(owner).map(|owner| owner.holds).unwrap_or_default();
        let before: HashMap<&str, i32> = before.iter().map(|target| (target.name.as_str(), target.replicas)).collect();
        let demand = Demand::new(requirements);
        let mut holds = BTreeMap::new();
        for target in after {
            let gain = i64::from(target.replicas) - i64::from(before.get(target.name.as_str()).copied().unwrap_or(0));
            let (held, lapses) = earlier.get(&target.name).copied().unwrap_or((0, now));
            if held + gain > 0 {
                let lapses = if gain > 0 { now.checked_add(LIFETIME).unwrap_or(now) } else { lapses };
                self.totals.add(&target.name, &demand, held + gain);
                holds.insert(target.name.clone(), (held + gain, lapses));
            }
        }
        if !holds.is_empty() {
            self.owners.insert(owner.to_owned(), Owner { demand, holds });
        }
    }

    /// The owner's replicas run in `cluster`, whose own report now counts them. Tells whether any were held.
    pub fn release(&mut self, owner: &str, cluster: &str) -> bool {
        let Some(Owner { demand, holds }) = self.owners.get_mut(owner) else { return false };
        let Some((replicas, _)) = holds.remove(cluster) else { return false };
        self.totals.add(cluster, demand, -replicas);
        if holds.is_empty() {
            self.owners.remove(owner);
        }
        true
    }

    /// The owner is gone. Tells whether it held anything.
    pub fn forget(&mut self, owner: &str) -> bool {
        self.remove(owner).is_some()
    }

    /// Drops what has been held too long, and tells whether that freed anything.
    pub fn expire(&mut self, now: Timestamp) -> bool {
        let mut freed = false;
        self.owners.retain(|_, Owner { demand, holds }| {
            for (cluster, (replicas, _)) in holds.extract_if(.., |_, (_, lapses)| *lapses <= now) {
                self.totals.add(&cluster, demand, -replicas);
                freed = true;
            }
            !holds.is_empty()
        });
        freed
    }

    pub(super) fn promised(&self, cluster: &str) -> &[(Demand, i64)] {
        self.totals.0.get(cluster).map_or(&[], Vec::as_slice)
    }

    fn remove(&mut self, owner: &str) -> Option<Owner> {
        let owner = self.owners.remove(owner)?;
        for (cluster, (replicas, _)) in &owner.holds {
            self.totals.add(cluster, &owner.demand, -replicas);
        }
        Some(owner)
    }
}

impl Totals {
    fn add(&mut self, cluster: &str, demand: &Demand, replicas: i64) {
        let totals = self.0.entry(cluster.to_owned()).or_default();
        match totals.iter_mut().find(|(known, _)| known == demand) {
            Some((_, total)) => *total += replicas,
            None => totals.push((demand.clone(), replicas)),
        }
        totals.retain(|(_, total)| *total > 0);
        if totals.is_empty() {
            self.0.remove(cluster);
        }
    }
}
