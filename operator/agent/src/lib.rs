//! Everything that touches a member: register, report, apply, retain, repair, collect status.
//!
//! A [`member::Member`] serves one cluster, with its own client, watches and queue, so a slow one holds up no other.
//! [`push`] runs one for each Push cluster; [`pull`] runs one inside the cluster itself.

mod apply;
mod capacity;
mod health;
mod member;
mod merge;
mod metrics;
mod pull;
mod push;
mod registration;
mod report;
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

use crate::member::order::Manifests;

#[derive(Clone, Debug, clap::Args)]
pub struct Options {
    /// The hub's kubeconfig
    #[arg(long, value_name = "FILE")]
    hub_kubeconfig: PathBuf,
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
}

pub async fn run(options: Options, process: Process) -> anyhow::Result<()> {
    let hub = Server::new("hub", client::connect(Some(&options.hub_kubeconfig), "hub").await?);
    let patience = options.unschedulable_after.try_into().context("--unschedulable-after is negative")?;
    match options.cluster_name {
        Some(name) => {
            let member = Server::new(&name, client::connect(options.kubeconfig.as_deref(), &name).await?);
            let Some(agent) = process.shutdown().run_until_cancelled(Agent::join(hub, patience)).await else {
                return Ok(());
            };
            pull::run(agent, member, options.description.into(), &process).await
        }
        None => {
            ensure!(options.description == description::Flags::default(), "the --cluster-* flags need --cluster-name");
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
            hub,
            works: ApiResource::erase::<Work>(&()),
            clusters: ApiResource::erase::<Cluster>(&()),
            interpreter: Interpreter::default(),
            manifests: Manifests::default(),
            unschedulable_after,
        })
    }
}
