//! The hub pipeline: match, place, override, write Works, gather status.
//!
//! ```text
//! watches -> state -> queue of templates -> deliver: binding, Works
//!                                        -> report:  claim, binding status, template status
//!                  -> queue of clusters  -> execution namespace, taints, silence, removal; taint policies, remedies
//!                  -> queue of rebalancers
//! ```
//!
//! A template is the unit of work. Its two jobs read caches only, and write only what differs.

mod agents;
mod clusters;
mod conditions;
mod deliver;
mod identity;
mod metrics;
mod model;
mod outlet;
pub mod preview;
mod rebalancer;
mod report;
mod state;
mod watches;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use kube::runtime::events::{Recorder, Reporter};
use parking_lot::Mutex;
use pennant_crds::keys;
use pennant_engine::matching::Skips;
use pennant_interpreter::Interpreter;
use pennant_runtime::object::ObjectId;
use pennant_runtime::queue::Reconciler;
use pennant_runtime::server::Server;
use pennant_runtime::{Process, client, lease};

use crate::identity::{HubIdentity, SkipFlags};
use crate::model::Resources;
use crate::state::{Signals, State};

#[derive(Clone, Debug, clap::Args)]
pub struct Options {
    /// The hub's kubeconfig
    #[arg(long, value_name = "FILE")]
    hub_kubeconfig: PathBuf,
    #[command(flatten)]
    skips: SkipFlags,
    /// How many workloads may begin to leave failed clusters in a second
    #[arg(long = "resource-eviction-rate", value_name = "RATE", default_value = "2", value_parser = interval)]
    eviction_interval: Duration,
}

fn interval(rate: &str) -> Result<Duration, &'static str> {
    let rate = rate.parse().ok().filter(|rate: &f64| *rate >= 0.001);
    rate.map(|rate| Duration::from_secs_f64(rate.recip())).ok_or("write a number of at least 0.001")
}

pub async fn run(options: Options, process: Process) -> anyhow::Result<()> {
    let skips = options.skips.parse()?;
    let hub = Server::new("hub", client::connect(Some(&options.hub_kubeconfig), "hub").await?);
    let lead = || async {
        let identity = HubIdentity::establish(&hub, &options.skips).await;
        let scheduler =
            Scheduler::new(hub.clone(), identity, skips.clone(), options.eviction_interval, process.identity());
        Arc::new(Scheduler { interpreter: Interpreter::follow(hub.clone()), ..scheduler }).run().await
    };
    lease::lead(hub.client(), keys::SYSTEM_NAMESPACE, "pennant-scheduler", &process, lead).await
}

/// Lives for one term of leadership.
struct Scheduler {
    hub: Server,
    identity: HubIdentity,
    resources: Resources,
    interpreter: Interpreter,
    events: Recorder,
    signals: Arc<Signals>,
    state: Mutex<State>,
    /// Takes the writes of a preview.
    rehearsal: Option<Mutex<outlet::Rehearsal>>,
}

impl Scheduler {
    fn new(hub: Server, identity: HubIdentity, skips: Skips, eviction_interval: Duration, instance: &str) -> Self {
        let reporter = Reporter { controller: "pennant-scheduler".into(), instance: Some(instance.into()) };
        let signals = Arc::new(Signals::default());
        Self {
            identity,
            resources: Resources::default(),
            interpreter: Interpreter::default(),
            events: Recorder::new(hub.client(), reporter),
            state: Mutex::new(State::new(skips, eviction_interval, signals.clone())),
            rehearsal: None,
            signals,
            hub,
        }
    }

    async fn run(self: Arc<Self>) -> anyhow::Result<()> {
        let work = async {
            self.signals.synced.notified().await;
            self.interpreter.loaded().await;
            tracing::info!("caches are filled; scheduling");
            tokio::join!(
                self.signals.templates.run(self.clone()),
                self.signals.clusters.run(Arc::new(clusters::Lifecycle(self.clone(), Default::default()))),
                self.signals.conditions.run(Arc::new(conditions::Conditions(self.clone()))),
                self.signals.rebalancers.run(Arc::new(rebalancer::Rebalancers(self.clone()))),
            )
        };
        tokio::join!(self.watch(), agents::serve(self.hub.clone()), work);
        Ok(())
    }
}

impl Reconciler<ObjectId> for Scheduler {
    async fn deliver(self: Arc<Self>, id: &ObjectId) -> anyhow::Result<()> {
        self.deliver_template(id).await
    }

    async fn report(self: Arc<Self>, id: &ObjectId) -> anyhow::Result<()> {
        self.report_template(id).await
    }
}
