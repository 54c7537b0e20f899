//! `unregister`: removes a Pull member, which ends its access to the hub, and then its agent.

use std::process::ExitCode;

use anyhow::ensure;
use k8s_openapi::api::core::v1::Secret;
use pennant_crds::cluster::{Cluster, SyncMode};
use pennant_enrollment::Credentials;
use pennant_enrollment::authority::{self, CaHash};
use pennant_install::standalone::Site;
use pennant_runtime::server::Server;

use super::account::Reached;
use super::{find, register, removal, unjoin};
use crate::access::Access;
use crate::output::{say, warn};

#[derive(Clone, Debug, clap::Args)]
#[group(skip)]
#[command(after_help = "The agent is looked for in --namespace [default: pennant-member].")]
pub struct Options {
    #[command(flatten)]
    leaving: unjoin::Options,
}

pub async fn run(Options { leaving }: Options, access: &Access) -> anyhow::Result<ExitCode> {
    let unjoin::Options { name, removal, dry_run, .. } = &leaving;
    let (hub, namespace) = (access.hub().await?, register::namespace(access)?);
    let cluster = find(&hub, name).await?;
    ensure!(
        cluster.as_ref().is_none_or(|cluster| cluster.spec.sync_mode == SyncMode::Pull),
        "Cluster {name} is in Push mode; use unjoin"
    );
    let member = leaving.reach(access).await?;
    let agent = match &member {
        Some(member) => find_agent(&hub, name, cluster.as_ref(), member, namespace).await?,
        None => None,
    };
    if *dry_run {
        removal::preview(&hub, name, removal).await?;
        return Ok(ExitCode::SUCCESS);
    }

    // The agent runs until it has released or deleted the last object.
    removal::remove(&hub, name, removal).await?;
    let Some((site, secret)) = agent else {
        let advice = match member {
            Some(_) => format!("register has deployed no agent in the member's namespace {namespace}"),
            None => "to delete an agent that register deployed, run this again with --cluster-kubeconfig".to_owned(),
        };
        warn(format_args!("{advice}; if Helm installed one, uninstall that release"));
        return Ok(ExitCode::SUCCESS);
    };
    // The Secret goes last, since it tells the next run whose agent this is.
    site.remove().await?;
    if let Some(secret) = secret {
        site.store().delete(&secret).await?;
    }
    say(format_args!("the agent {} and its certificate are deleted from the member", site.deployment()));
    Ok(ExitCode::SUCCESS)
}

/// What `register` has left in the member, with the Secret. An error if that is not this hub's agent of this name.
async fn find_agent(
    hub: &Server,
    name: &str,
    cluster: Option<&Cluster>,
    member: &Reached,
    namespace: &str,
) -> anyhow::Result<Option<(Site, Option<Secret>)>> {
    let known_id = cluster.and_then(|cluster| cluster.spec.id.as_ref());
    ensure!(
        known_id.is_none_or(|id| *id == member.id),
        "that kubeconfig is for another cluster than {name}; give the member's, or none"
    );
    let site = Site::open(&member.server, namespace).await?;
    let secret = site.store().load().await?;
    let Some(stored) = secret.as_ref().and_then(Credentials::read) else {
        // With no certificate to go by, only the Cluster's id shows that an agent here is the one meant.
        let is_meant = if site.is_deployed { known_id.is_some() } else { secret.is_some() };
        return Ok(is_meant.then_some((site, secret)));
    };
    let (agent, registered) = (site.deployment(), &stored.registration.cluster);
    ensure!(registered == name, "the agent {agent} in that cluster is registered as {registered}, not as {name}");
    let is_this_hubs =
        CaHash::each(&authority::published(hub).await?).any(|(hash, _)| hash.pick(&stored.authority).is_some());
    ensure!(is_this_hubs, "the agent {agent} in that cluster serves another hub; check --kubeconfig and --namespace");
    Ok(Some((site, secret)))
}
