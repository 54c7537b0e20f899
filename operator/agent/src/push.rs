//! Serves this replica's part of the Push members, each with the credentials that its Cluster names.

mod connection;
mod identity;
mod renewal;

use std::collections::{BTreeMap, BTreeSet};
use std::future::{pending, ready};
use std::sync::Arc;

use k8s_openapi::api::core::v1::Secret;
use kube::api::ApiResource;
use kube::runtime::watcher::Event;
use parking_lot::Mutex;
use pennant_crds::keys;
use pennant_runtime::cache::Cache;
use pennant_runtime::object::Raw;
use pennant_runtime::watch::{self, Scope};
use pennant_runtime::{Process, lease};
use tokio::sync::watch::Sender;

use crate::member::Member;
use crate::{Agent, health};
use connection::{Connection, Registration, Stored};

const LEASE: &str = "pennant-agent";

struct Push {
    agent: Arc<Agent>,
    secret_resource: ApiResource,
    /// Pull members too, since one of them may be the same cluster as a Push member.
    clusters: Mutex<Cache<Registration>>,
    secrets: Mutex<Cache<Stored>>,
    /// By Push member. `None` until both kinds have been listed.
    connections: Sender<Option<BTreeMap<String, Connection>>>,
    names: Sender<BTreeSet<String>>,
}

/// Ends when the process is told to stop.
pub async fn run(agent: Arc<Agent>, process: &Process) {
    let push = Arc::new(Push {
        agent,
        secret_resource: ApiResource::erase::<Secret>(&()),
        clusters: Mutex::default(),
        secrets: Mutex::default(),
        connections: Sender::default(),
        names: Sender::default(),
    });
    let share = async {
        let listed = async { push.connections.subscribe().wait_for(Option::is_some).await.is_ok() };
        if process.shutdown().run_until_cancelled(listed).await.is_some() {
            let (hub, names) = (push.agent.hub.client(), push.names.subscribe());
            lease::share(hub, keys::SYSTEM_NAMESPACE, LEASE, process, names, |name| push.clone().serve(name)).await;
        }
    };
    tokio::select! {
        () = push.follow() => {}
        () = share => {}
    }
}

impl Push {
    /// Never ends.
    async fn follow(&self) {
        let Agent { hub, clusters, .. } = &*self.agent;
        let own = Scope { namespace: Some(keys::CLUSTER_NAMESPACE), ..Scope::default() };
        tokio::join!(
            watch::follow(hub, clusters, Scope::default(), |it| self.observe(&self.clusters, it, Registration::digest)),
            watch::follow(hub, &self.secret_resource, own, |it| self.observe(&self.secrets, it, Stored::digest)),
        );
    }

    fn observe<T: PartialEq>(&self, cache: &Mutex<Cache<T>>, event: Event<Raw>, digest: fn(&Raw) -> Option<T>) {
        let listed = matches!(event, Event::InitDone);
        let changed = cache.lock().observe(event, digest).iter().any(|change| change.old != change.new);
        let (clusters, secrets) = (self.clusters.lock(), self.secrets.lock());
        if (changed || listed) && clusters.is_synced() && secrets.is_synced() {
            let connections = connection::all(&clusters, &secrets);
            self.names.send_replace(connections.keys().cloned().collect());
            self.connections.send_replace(Some(connections));
        }
    }

    /// Starts afresh whenever the member's connection changes. Never ends.
    async fn serve(self: Arc<Self>, name: String) {
        let mut connections = self.connections.subscribe();
        loop {
            let current = connections.borrow().as_ref().and_then(|all| all.get(&name)).cloned();
            let differs = |all: &Option<BTreeMap<String, Connection>>| {
                all.as_ref().and_then(|all| all.get(&name)) != current.as_ref()
            };
            let work = async {
                match &current {
                    Some(connection) => self.serve_through(&name, connection).await,
                    None => pending().await,
                }
            };
            tokio::select! {
                biased;
                () = async { drop(connections.wait_for(differs).await) } => {}
                () = work => {}
            }
        }
    }

    /// Never ends.
    async fn serve_through(&self, name: &str, connection: &Connection) {
        let _gauges = renewal::Gauges::publish(name, connection);
        let member = match connection.open(name) {
            Ok(member) => member,
            Err(error) => {
                let verdict = health::unreachable(&format!("{error:#}"));
                return health::until_usable(&self.agent, name, || ready(Err(verdict.clone()))).await;
            }
        };
        loop {
            health::until_usable(&self.agent, name, || self.verify(&member, connection)).await;
            tracing::info!(member = name, "serving");
            tokio::select! {
                () = Member::serve(self.agent.clone(), member.clone()) => {}
                () = self.renew(&member, connection) => {}
                () = identity::until_replaced(&member, connection) => {}
            }
        }
    }
}
