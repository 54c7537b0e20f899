//! Everything that the scheduler knows, indexed by the questions that it asks.
//!
//! One lock guards it, and is never held across a request. Each module below takes in the changes of some kinds, and
//! queues the templates that a change can affect.

mod dependencies;
mod failover;
mod fleet;
mod outputs;
mod peers;
mod policies;
mod selections;
mod templates;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use pennant_crds::policy::Placement;
use pennant_crds::rebalancer::WorkloadRebalancer;
use pennant_engine::matching::{PolicyIndex, Skips};
use pennant_engine::overrides::OverrideIndex;
use pennant_engine::placement::Reservations;
use pennant_runtime::cache::Cache;
use pennant_runtime::conditions::Verdict;
use pennant_runtime::hash::Hash;
use pennant_runtime::kinds::Kinds;
use pennant_runtime::object::{GroupKind, ObjectId, ObjectKey};
use pennant_runtime::queue::{Queue, Urgency};
use tokio::sync::Notify;

use crate::metrics;
use crate::model::claim::Mirror;
use crate::model::template::Template;
use crate::report::hold::Holds;
pub use dependencies::{Dependencies, Parent};
pub use fleet::Fleet;
pub use outputs::Outputs;
pub use templates::{Deletion, Lookup, namespace_kind};

const TEMPLATES_AT_ONCE: usize = 16;
const CLUSTERS_AT_ONCE: usize = 4;

/// How the state wakes the rest of the scheduler.
pub struct Signals {
    pub templates: Queue<ObjectId>,
    pub clusters: Queue<Arc<str>>,
    pub conditions: Queue<Arc<str>>,
    pub rebalancers: Queue<ObjectKey>,
    /// Every cache that a decision rests on has been filled.
    pub synced: Notify,
}

impl Default for Signals {
    fn default() -> Self {
        Self {
            templates: Queue::new("scheduler", "hub", TEMPLATES_AT_ONCE),
            clusters: Queue::new("clusters", "hub", CLUSTERS_AT_ONCE),
            conditions: Queue::new("conditions", "hub", CLUSTERS_AT_ONCE),
            rebalancers: Queue::new("rebalancers", "hub", 1),
            synced: Notify::new(),
        }
    }
}

/// What a template's last delivery came to, for its report.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    pub template_uid: String,
    pub api_version: String,
    pub mirror: Mirror,
    /// `None` when scheduling is not this scheduler's to do.
    pub scheduled: Option<Verdict>,
    pub targets: Vec<String>,
    /// By cluster, why its Work could not be written.
    pub failures: BTreeMap<String, String>,
    /// Sorted. One for each Work that is known to follow from its inputs.
    pub proofs: Vec<Hash>,
}

impl Outcome {
    /// Why the template is not placed, or a cluster's Work not written.
    pub fn problems(&self) -> Vec<String> {
        let unscheduled = self.scheduled.iter().filter(|verdict| verdict.holds == Some(false));
        let failures = self.failures.iter().map(|(cluster, why)| format!("{cluster}: {why}"));
        unscheduled.map(|verdict| format!("{}: {}", verdict.reason, verdict.message)).chain(failures).collect()
    }
}

pub struct State {
    pub signals: Arc<Signals>,
    synced: bool,
    pub kinds: Kinds<Template>,
    /// Deletions that a watch has shown, until their Works are withdrawn.
    pub deletions: HashMap<ObjectId, Deletion>,
    sources: policies::Sources,
    pub policies: PolicyIndex,
    pub overrides: OverrideIndex,
    /// Counts the changes to `overrides`.
    pub overrides_revision: u64,
    pub priorities: Cache<i32>,
    pub fleet: Fleet,
    pub outputs: Outputs,
    pub dependencies: Dependencies,
    pub selections: selections::Selections,
    pub peers: peers::Peers,
    pub reservations: Reservations,
    pub outcomes: HashMap<ObjectId, Arc<Outcome>>,
    /// Templates that wait for room, a peer or an override, with the reason in their condition.
    pub unscheduled: HashMap<ObjectId, &'static str>,
    /// Changes of cluster that no event has told of yet, each with that event's reason.
    pub moves: HashMap<ObjectId, (&'static str, String)>,
    pub holds: Holds,
    pub failover: failover::Failover,
    pub condition_rules: crate::conditions::Rules,
    pub rebalancers: Cache<WorkloadRebalancer>,
}

impl State {
    pub fn new(skips: Skips, eviction_interval: Duration, signals: Arc<Signals>) -> Self {
        let mut state = Self {
            signals,
            synced: false,
            kinds: Kinds::default(),
            deletions: HashMap::new(),
            sources: policies::Sources::default(),
            policies: PolicyIndex::new(skips),
            overrides: OverrideIndex::default(),
            overrides_revision: 0,
            priorities: Cache::default(),
            fleet: Fleet::default(),
            outputs: Outputs::default(),
            dependencies: Dependencies::default(),
            selections: selections::Selections::default(),
            peers: peers::Peers::default(),
            reservations: Reservations::default(),
            outcomes: HashMap::new(),
            unscheduled: HashMap::new(),
            moves: HashMap::new(),
            holds: Holds::default(),
            failover: failover::Failover::default(),
            condition_rules: crate::conditions::Rules::default(),
            rebalancers: Cache::default(),
        };
        state.failover.pace = failover::Pace::every(eviction_interval);
        state.kinds.want(&namespace_kind(), "v1");
        state
    }

    /// Lets the queues start once nothing that a decision needs is missing.
    pub fn check_synced(&mut self) {
        if !self.synced
            && self.sources.are_synced()
            && self.priorities.is_synced()
            && self.fleet.is_synced()
            && self.outputs.are_synced()
            && self.kinds.listed(&namespace_kind(), "v1").is_some()
        {
            self.synced = true;
            self.failover_sees_clusters();
            self.signals.synced.notify_one();
        }
    }

    /// Gives the templates that fit nowhere another try.
    pub fn retry_unscheduled(&self) {
        self.unscheduled.keys().for_each(|id| self.queue_among_many(id));
    }

    /// The same for those that more room could help, and only if `helps` says so of their placement.
    pub fn retry_short_of_room(&self, helps: impl Fn(&Placement) -> bool) {
        let short =
            self.unscheduled.iter().filter(|(_, reason)| !["NoClusterFit", "WaitingForOverrides"].contains(reason));
        for (id, _) in short {
            let claim = self.any_template(id).and_then(|template| self.claim_for(id, template));
            // A Lazy policy's placement may not be the one in force.
            if claim
                .is_some_and(|it| it.policy.spec.activation_preference.is_some() || helps(&it.policy.spec.placement))
            {
                self.queue_among_many(id);
            }
        }
    }

    /// Whether the template goes anywhere, or is just being looked at.
    fn is_propagated(&self, id: &ObjectId) -> bool {
        self.outcomes.contains_key(id)
            || !self.outputs.works(id).is_empty()
            || self.outputs.binding(id).is_some()
            || self.signals.templates.is_running(id)
    }

    /// Queues each template of a kind that goes anywhere.
    pub fn queue_propagated(&self, kind: &GroupKind) {
        let keys = self.kinds.caches(kind).flat_map(|cache| cache.iter(None));
        let ids = keys.map(|(key, _)| ObjectId { kind: kind.clone(), key: key.clone() });
        ids.filter(|id| self.is_propagated(id)).for_each(|id| self.queue_among_many(&id));
    }

    /// Queues a template as one of many, in the order of its policy's `schedulePriority`.
    fn queue_among_many(&self, id: &ObjectId) {
        let wanted = |claim: pennant_engine::matching::Claim| self.priority_of(&claim.policy);
        let priority = self.any_template(id).and_then(|template| self.claim_for(id, template)).and_then(wanted);
        self.signals.templates.deliver(id, Urgency::Bulk { priority: priority.unwrap_or(0) });
    }

    /// Drops all that is remembered about a template that is gone.
    pub fn forget(&mut self, id: &ObjectId) {
        self.outcomes.remove(id);
        self.unscheduled.remove(id);
        self.moves.remove(id);
        self.holds.end(id);
        self.failover.watched.remove(id);
        self.failover.pace.give_up(id);
        self.selections.set(id, Vec::new());
        self.set_influence(id, None);
        if self.reservations.forget(&reservation_owner(id)) {
            self.retry_short_of_room(|_| true);
        }
    }
}

pub fn reservation_owner(id: &ObjectId) -> String {
    format!("{} {id}", id.kind.group)
}

impl Drop for State {
    fn drop(&mut self) {
        metrics::clear_gauges();
    }
}
