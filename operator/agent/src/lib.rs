//! Everything that touches a member: register, report, apply, retain, repair, collect status.
//!
//! A [`member::Member`] serves one cluster, with its own client, watches and queue, so a slow one holds up no other.
//! [`push`] runs one for each Push cluster; [`pull`] runs one inside the cluster itself.

mod apply;
mod capacity;
mod certificate;
mod drift;
mod health;
mod interpret;
mod member;
mod merge;
mod metrics;
mod pull;
mod push;
mod registration;
mod report;
mod tunnel;
mod withdraw;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use kube::api::ApiResource;
use pennant_crds::cluster::Cluster;
use pennant_crds::work::Work;
use pennant_interpreter::Interpreter;
use pennant_runtime::hub::{Identity, persist};
use pennant_runtime::server::Server;
use pennant_runtime::{Process, client, description};

use crate::certificate::Keeper;
use crate::member::order::Manifests;

#[derive(Clone, Debug, clap::Args)]
pub struct Options {
    /// The hub's kubeconfig
    #[arg(long, value_name = "FILE", required_unless_present = "hub_url")]
    hub_kubeconfig: Option<PathBuf>,
    /// How long a pod stays unschedulable before its replica may move to another cluster
    #[arg(long, value_name = "DURATION", default_value = "5m")]
    unschedulable_after: jiff::SignedDuration,
    /// Serve this one member, in Pull mode, and register it under this name
    #[arg(long, value_name = "NAME", help_heading = "Pull mode")]
    cluster_name: Option<String>,
    /// The member's kubeconfig [default: the pod's own cluster]
    #[arg(long, value_name = "FILE", requires = "cluster_name", help_heading = "Pull mode")]
    kubeconfig: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Pull mode")]
    description: description::Flags,
    #[command(flatten)]
    bootstrap: certificate::Flags,
}

pub async fn run(options: Options, process: Process) -> anyhow::Result<()> {
    let given_hub =
        async || anyhow::Ok(Server::new("hub", client::connect(options.hub_kubeconfig.as_deref(), "hub").await?));
    let patience = options.unschedulable_after.try_into().context("--unschedulable-after is negative")?;
    match options.cluster_name {
        Some(name) => {
            let member = Server::new(&name, client::connect(options.kubeconfig.as_deref(), &name).await?);
            let description = options.description.into();
            let join = async {
                let keeper = Keeper::start(options.bootstrap, &member, &description).await?;
                let hub = match &keeper {
                    Some(keeper) => keeper.hub(),
                    None => given_hub().await?,
                };
                anyhow::Ok((Agent::join(hub, patience).await, keeper))
            };
            let Some(joined) = process.shutdown().run_until_cancelled(join).await else { return Ok(()) };
            let (agent, keeper) = joined?;
            tunnel::offer(agent.hub.clone(), name, options.kubeconfig.as_deref()).await?;
            pull::run(agent, member, description, keeper, &process).await
        }
        None => {
            ensure!(options.description == description::Flags::default(), "the --cluster-* flags need --cluster-name");
            let hub = given_hub().await?;
            if let Some(agent) = process.shutdown().run_until_cancelled(Agent::join(hub, patience)).await {
                push::run(agent, &process).await;
            }
            Ok(())
        }
    }
}

/// What the members that one process serves have in common.
struct Agent {
    hub: Server,
    hub_id: String,
    works: ApiResource,
    clusters: ApiResource,
    interpreter: Interpreter,
    manifests: Manifests,
    unschedulable_after: Duration,
}

impl Agent {
    async fn join(hub: Server, unschedulable_after: Duration) -> Arc<Self> {
        let read = || async { Identity::read(&hub).await?.context("the scheduler has not created it") };
        Arc::new(Self {
            hub_id: persist("read the hub's identity", read).await.id,
            interpreter: Interpreter::follow(hub.clone()),
            hub,
            works: ApiResource::erase::<Work>(&()),
            clusters: ApiResource::erase::<Cluster>(&()),
            manifests: Manifests::default(),
            unschedulable_after,
        })
    }
}
