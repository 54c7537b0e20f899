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

mod clusters;
mod conditions;
mod deliver;
mod identity;
mod metrics;
mod model;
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
use pennant_engine::matching::{SkippedApi, SkippedNamespace, Skips};
use pennant_interpreter::Interpreter;
use pennant_runtime::object::ObjectId;
use pennant_runtime::queue::Reconciler;
use pennant_runtime::server::Server;
use pennant_runtime::{Process, client, lease};

use crate::identity::HubIdentity;
use crate::model::Resources;
use crate::state::{Signals, State};

#[derive(Clone, Debug, clap::Args)]
pub struct Options {
    /// The hub's kubeconfig
    #[arg(long, value_name = "FILE")]
    hub_kubeconfig: PathBuf,
    /// APIs that no policy propagates, separated by semicolons: group, group/version, group/version/Kind,Kind or v1/Kind
    #[arg(long, value_name = "APIS", value_delimiter = ';')]
    skipped_propagating_apis: Vec<SkippedApi>,
    /// Namespaces that are never propagated, nor anything in them, as regular expressions separated by commas
    #[arg(long, value_name = "PATTERNS", value_delimiter = ',')]
    skipped_propagating_namespaces: Vec<SkippedNamespace>,
    /// How many workloads may begin to leave failed clusters in a second
    #[arg(long = "resource-eviction-rate", value_name = "RATE", default_value = "2", value_parser = interval)]
    eviction_interval: Duration,
}

fn interval(rate: &str) -> Result<Duration, &'static str> {
    let rate = rate.parse().ok().filter(|rate: &f64| *rate >= 0.001);
    rate.map(|rate| Duration::from_secs_f64(rate.recip())).ok_or("write a number of at least 0.001")
}

pub async fn run(options: Options, process: Process) -> anyhow::Result<()> {
    let skips = Skips { apis: options.skipped_propagating_apis, namespaces: options.skipped_propagating_namespaces };
    let hub = Server::new("hub", client::connect(Some(&options.hub_kubeconfig), "hub").await?);
    let lead = || Scheduler::run(hub.clone(), skips.clone(), options.eviction_interval, &process);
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
}

impl Scheduler {
    async fn run(hub: Server, skips: Skips, eviction_interval: Duration, process: &Process) -> anyhow::Result<()> {
        let reporter = Reporter { controller: "pennant-scheduler".into(), instance: Some(process.identity().into()) };
        let signals = Arc::new(Signals::default());
        let scheduler = Arc::new(Self {
            identity: HubIdentity::establish(&hub).await,
            resources: Resources::default(),
            interpreter: Interpreter::default(),
            events: Recorder::new(hub.client(), reporter),
            state: Mutex::new(State::new(skips, eviction_interval, signals.clone())),
            signals,
            hub,
        });
        let work = async {
            scheduler.signals.synced.notified().await;
            tracing::info!("caches are filled; scheduling");
            tokio::join!(
                scheduler.signals.templates.run(scheduler.clone()),
                scheduler.signals.clusters.run(Arc::new(clusters::Lifecycle(scheduler.clone()))),
                scheduler.signals.conditions.run(Arc::new(conditions::Conditions(scheduler.clone()))),
                scheduler.signals.rebalancers.run(Arc::new(rebalancer::Rebalancers(scheduler.clone()))),
            )
        };
        tokio::join!(scheduler.watch(), work);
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
