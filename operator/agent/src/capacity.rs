//! Follows a member's Nodes and Pods, and sums up what it has room for.

mod classes;
mod ledger;
mod objects;
mod rooms;
mod stuck;

use std::time::Duration;

use jiff::Timestamp;
use kube::Api;
use ledger::Ledger;
use parking_lot::Mutex;
use pennant_crds::capacity::{NodeSummary, ResourceSummary};
use pennant_runtime::server::Server;
use pennant_runtime::watch::{Scope, follow_api};

/// The fields of a Cluster's status that describe its nodes.
#[derive(Clone, Debug, PartialEq)]
pub struct Capacity {
    pub nodes: NodeSummary,
    pub resources: ResourceSummary,
}

/// An event only updates one entry; the sums are made when someone asks.
pub struct Tracker(Mutex<Ledger>);

impl Tracker {
    /// A pod counts as stuck once it has been unschedulable for `patience`.
    pub fn new(patience: Duration) -> Self {
        Self(Mutex::new(Ledger::new(patience)))
    }

    /// Never returns.
    pub async fn follow(&self, member: &Server) {
        let unfinished = Scope { fields: Some("status.phase!=Succeeded,status.phase!=Failed"), ..Scope::default() };
        tokio::join!(
            follow_api(member.name(), Api::all(member.client()), Scope::default(), |event| self
                .0
                .lock()
                .on_node(event)),
            follow_api(member.name(), Api::all(member.client()), unfinished, |event| self.0.lock().on_pod(event)),
        );
    }

    /// None until both kinds have been listed in full.
    pub fn capacity(&self, now: Timestamp) -> Option<Capacity> {
        self.0.lock().capacity(now)
    }
}
