//! What failover remembers between deliveries. Whatever must outlast a restart is in bindings and Clusters.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use pennant_engine::failover::is_hub_suspect;
use pennant_engine::placement::Cluster;
use pennant_runtime::object::ObjectId;
use tokio::time::Instant;

use super::State;
use crate::metrics;
use crate::model::work::Work;

/// Clusters that fail together are not seen to at the same moment.
const AFTER_FAILURE: Duration = Duration::from_secs(15);
/// Nor do they return at the same moment.
const AFTER_SUSPICION: Duration = Duration::from_secs(60);
/// A policy's taint goes a moment after the cluster is ready again.
const AFTER_RECOVERY: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Failover {
    /// The templates for which a change of health or readiness can begin or end an eviction.
    pub watched: HashSet<ObjectId>,
    /// The clusters that have a NoExecute taint, by name. Nearly always none.
    pub tainted: Vec<Arc<Cluster>>,
    pub pace: Pace,
    suspect: bool,
    /// A preview looks ahead, and waits for nothing.
    pub impatient: bool,
    /// Whether each cluster is ready, and from when that is to be acted on.
    believed: HashMap<String, (bool, Instant)>,
    /// How many Works that run pods a cluster has, by namespace and, under the empty one, in all.
    workloads: HashMap<(Arc<str>, Arc<str>), usize>,
}

impl Failover {
    /// From when anything may be evicted from the cluster. `None` while the hub is suspect.
    pub fn allowed_from(&self, cluster: &str, now: Instant) -> Option<Instant> {
        (!self.suspect)
            .then(|| self.believed.get(cluster).filter(|_| !self.impatient).map_or(now, |(_, at)| now.max(*at)))
    }

    pub fn is_hub_suspect(&self) -> bool {
        self.suspect
    }

    /// Whether a workload runs in the cluster that could need an object of this namespace.
    pub fn has_workloads(&self, cluster: &str, namespace: &Arc<str>) -> bool {
        self.workloads.contains_key(&(cluster.into(), namespace.clone()))
    }

    /// Tells whether the readiness of any cluster has changed.
    fn observe(&mut self, clusters: &[Arc<Cluster>], now: Instant) -> bool {
        self.tainted = clusters.iter().filter(|cluster| cluster.evicting_taints().next().is_some()).cloned().collect();
        let before = std::mem::take(&mut self.believed);
        let suspect = is_hub_suspect(clusters.iter().map(|cluster| &**cluster));
        let believed = |cluster: &Arc<Cluster>| match before.get(&cluster.name) {
            _ if self.suspect && !suspect && !cluster.ready => now + AFTER_SUSPICION,
            Some((was_ready, at)) if *was_ready == cluster.ready => *at,
            _ => now + if cluster.ready { AFTER_RECOVERY } else { AFTER_FAILURE },
        };
        self.believed = clusters.iter().map(|it| (it.name.clone(), (it.ready, believed(it)))).collect();
        std::mem::replace(&mut self.suspect, suspect) != suspect || before != self.believed
    }

    /// Tells whether the cluster has lost its last workload of some namespace.
    fn count(&mut self, work: &Work, by: isize) -> bool {
        let own = Some(work.template.key.namespace.clone()).filter(|namespace| !namespace.is_empty());
        let mut emptied = false;
        for namespace in own.into_iter().chain(["".into()]) {
            let key = (work.cluster.clone(), namespace);
            let count = self.workloads.entry(key.clone()).or_default();
            *count = count.saturating_add_signed(by);
            emptied |= *count == 0 && self.workloads.remove(&key).is_some();
        }
        emptied
    }
}

impl State {
    pub(super) fn failover_sees_clusters(&mut self) {
        let was_suspect = self.failover.suspect;
        if self.failover.observe(&self.fleet.views, Instant::now()) {
            self.failover.watched.iter().for_each(|id| self.queue_among_many(id));
        }
        metrics::HUB_SUSPECT.with_label_values::<&str>(&[]).set(self.failover.suspect.into());
        if self.failover.suspect && !was_suspect {
            tracing::warn!("more than half of the clusters are not Ready; nothing is evicted meanwhile");
        }
    }

    pub(super) fn failover_sees_work(&mut self, old: Option<&Work>, new: Option<&Work>) {
        let is_workload = |work: &&Work| work.runs_pods();
        let emptied = match (old.filter(is_workload), new.filter(is_workload)) {
            (Some(gone), None) => self.failover.count(gone, -1).then_some(gone),
            (None, Some(come)) => self.failover.count(come, 1).then_some(come),
            _ => None,
        };
        if let Some(work) = emptied {
            let is_affected = |id: &&ObjectId| id.key.namespace().is_none_or(|it| *it == *work.template.key.namespace);
            self.failover.watched.iter().filter(is_affected).for_each(|id| self.queue_among_many(id));
        }
        let condition = |work: &Work| (work.answer.applied, work.answer.health);
        // The state to hand over may have turned up.
        let may_unblock = |old: &Work, new: &Work| {
            old.answer.status != new.answer.status && self.unscheduled.contains_key(&new.template)
        };
        if let Some(work) = new.filter(|new| self.failover.watched.contains(&new.template))
            && old.is_none_or(|old| condition(old) != condition(work) || may_unblock(old, work))
        {
            self.queue_among_many(&work.template);
        }
    }
}

/// Hands out turns, so that evictions reach the remaining clusters one by one and can still be called off.
#[derive(Default)]
pub struct Pace {
    interval: Duration,
    turns: HashMap<ObjectId, Instant>,
    /// The last turn that was handed out, and the last that was used.
    given: Option<Instant>,
    used: Option<Instant>,
}

impl Pace {
    pub fn every(interval: Duration) -> Self {
        Self { interval, ..Self::default() }
    }

    /// Takes the template's turn, or tells when that is.
    pub fn take(&mut self, id: &ObjectId, now: Instant) -> Result<(), Instant> {
        let last = if self.turns.is_empty() { self.used } else { self.given };
        let turn = *self
            .turns
            .entry(id.clone())
            .or_insert_with(|| *self.given.insert(last.map_or(now, |last| now.max(last + self.interval))));
        if now >= turn {
            self.used = Some(now);
            self.turns.remove(id);
        }
        self.publish();
        if now >= turn { Ok(()) } else { Err(turn) }
    }

    pub fn give_up(&mut self, id: &ObjectId) {
        if self.turns.remove(id).is_some() {
            self.publish();
        }
    }

    fn publish(&self) {
        metrics::EVICTIONS_WAITING.with_label_values::<&str>(&[]).set(self.turns.len() as i64);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn turns_are_spaced_and_a_cancelled_line_delays_no_later_one() {
        let (start, mut pace) = (Instant::now(), Pace::every(Duration::from_secs(2)));
        let (at, id) = (|second| start + Duration::from_secs(second), |name| ObjectId::new("v1", "Pod", "n", name));
        for (name, now, want) in
            [("a", 0, Ok(())), ("b", 0, Err(2)), ("c", 1, Err(4)), ("b", 1, Err(2)), ("d", 1, Err(6)), ("b", 2, Ok(()))]
        {
            assert_eq!(pace.take(&id(name), at(now)), want.map_err(at), "{name} at {now} s");
        }
        ["c", "d"].into_iter().for_each(|name| pace.give_up(&id(name)));
        assert_eq!(pace.take(&id("e"), at(3)), Err(at(4)));
    }

    #[test]
    fn a_dead_cluster_is_believed_only_once_the_others_have_had_time_to_follow() {
        let (start, mut failover) = (Instant::now(), Failover::default());
        let at = |second| start + Duration::from_secs(second);
        for (now, ready, want) in [
            (0, [true, true, true], Some(3)),
            (10, [false, true, true], Some(25)),
            (12, [false, true, true], Some(25)),
            (20, [false, false, true], None),
            (100, [false, true, true], Some(160)),
            (110, [true, true, true], Some(113)),
            (120, [true, true, false], Some(120)),
        ] {
            let cluster = |(name, ready): (&str, bool)| {
                let mut cluster = Cluster::default();
                (cluster.name, cluster.ready) = (name.into(), ready);
                Arc::new(cluster)
            };
            failover.observe(&["a", "b", "c"].into_iter().zip(ready).map(cluster).collect::<Vec<_>>(), at(now));
            assert_eq!(failover.allowed_from("a", at(now)), want.map(at), "at {now} s");
        }
    }
}
