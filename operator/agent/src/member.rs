//! One member: its watches, its queue of Works, and the two jobs of each Work.

pub mod live;
pub mod order;
pub mod state;

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use pennant_crds::keys;
use pennant_runtime::discovery::{self, Served};
use pennant_runtime::kinds::Watches;
use pennant_runtime::object::GroupKind;
use pennant_runtime::queue::{Queue, Reconciler};
use pennant_runtime::server::{Error, Server};
use pennant_runtime::watch::{self, Scope};
use tokio::sync::Notify;

use crate::{Agent, health};
use order::Order;
use state::State;

const WORKS_AT_ONCE: usize = 16;
const TIDY_EVERY: Duration = Duration::from_secs(60);

/// A Work's name.
pub type WorkName = Arc<str>;

pub struct Member {
    pub agent: Arc<Agent>,
    pub server: Server,
    pub queue: Arc<Queue<WorkName>>,
    pub state: Mutex<State>,
    /// The Cluster's status may be out of date.
    pub news: Notify,
}

impl Member {
    /// Never ends.
    pub async fn serve(agent: Arc<Agent>, server: Server) {
        let queue = Arc::new(Queue::new("agent", server.name(), WORKS_AT_ONCE));
        let state = Mutex::new(State::new(queue.clone(), server.name()));
        let member = Arc::new(Self { agent, server, queue, state, news: Notify::new() });
        let (agent, listed) = (&member.agent, Notify::new());

        let namespace = keys::execution_namespace(member.server.name());
        let own = Scope { namespace: Some(&namespace), ..Scope::default() };
        let works = watch::follow(&agent.hub, &agent.works, own, |event| {
            if member.state.lock().on_work_event(event, |raw| Order::digest(raw, &agent.manifests)) {
                listed.notify_one();
            }
        });
        let apis = discovery::follow(&member.server, |apis| {
            member.state.lock().on_apis(apis);
            member.news.notify_one();
        });
        // Works wait for one another, so none is acted on before all are known.
        let jobs = async {
            listed.notified().await;
            agent.interpreter.loaded().await;
            tokio::join!(member.follow_rules(), member.queue.run(member.clone()));
        };
        tokio::join!(works, apis, member.watch_objects(), jobs, health::report(&member));
    }

    async fn watch_objects(self: &Arc<Self>) {
        let (mut watches, changed) = (Watches::default(), self.state.lock().kinds.changed());
        let mut tidy = tokio::time::interval(TIDY_EVERY);
        loop {
            tokio::select! {
                () = changed.notified() => {}
                _ = tidy.tick() => self.state.lock().tidy(),
            }
            watches.align(&self.state.lock().kinds, |kind, served| self.clone().watch_kind(kind, served));
        }
    }

    async fn watch_kind(self: Arc<Self>, kind: GroupKind, served: Arc<Served>) {
        let ours = format!("{}={}", keys::HUB, self.agent.hub_id);
        let scope = Scope { labels: Some(&ours), ..Scope::default() };
        let handle = |event| self.state.lock().on_object_event(&kind, &served, event);
        watch::follow(&self.server, &served.resource, scope, handle).await;
    }
}

impl Reconciler<WorkName> for Member {
    async fn deliver(self: Arc<Self>, name: &WorkName) -> anyhow::Result<()> {
        let Some(order) = self.state.lock().order(name).cloned() else { return Ok(()) };
        match order.withdrawal {
            Some(reason) => self.withdraw(&order, reason).await,
            None => self.apply(&order).await,
        }
    }

    async fn report(self: Arc<Self>, name: &WorkName) -> anyhow::Result<()> {
        // A hub that hangs must not hold up the repair of drift.
        tokio::select! {
            reported = self.report_work(name) => reported,
            () = self.queue.until_in_the_way(name) => Err(Error::Unreachable("no answer yet".into()).into()),
        }
    }
}
