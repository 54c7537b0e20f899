//! Taking a Cluster of either mode off the hub. The scheduler gives the orders; this asks for them, and waits.

mod holdings;

use std::time::Duration;

use anyhow::{Context, bail, ensure};
use kube::ResourceExt;
use kube::api::{DeleteParams, Preconditions};
use kube::runtime::wait::{await_condition, conditions::is_deleted};
use pennant_crds::cluster::Cluster;
use pennant_crds::keys;
use pennant_runtime::object::ObjectKey;
use pennant_runtime::server::Server;
use serde_json::{Value, json};

use super::{api, duration, edit, find};
use crate::output::{say, warn};
use holdings::Holding;

#[derive(Clone, Debug, clap::Args)]
#[group(id = "removal")]
pub struct Options {
    /// List what Pennant put in the member, and delete it. Without this it keeps running, no longer managed
    #[arg(long)]
    pub purge: bool,
    /// Once the wait is over, remove the Cluster whatever blocks it
    #[arg(long)]
    pub force: bool,
    /// How long to wait for the agent
    #[arg(long, value_name = "DURATION", default_value = "60s", value_parser = duration)]
    pub wait: Duration,
}

/// Returns once the Cluster is gone, at once if it was. The error says what blocks it.
pub async fn remove(hub: &Server, name: &str, options: &Options) -> anyhow::Result<()> {
    let Some(cluster) = announce(hub, name, options).await? else { return Ok(()) };
    let uid = cluster.uid().unwrap_or_default();
    let remains = async || anyhow::Ok(find(hub, name).await?.filter(|it| it.metadata.uid == cluster.metadata.uid));
    // One that was already on its way out can go at any moment, which is no failure.
    let edit_metadata = async |field: &str, value: Value| {
        let patch = json!({"metadata": {"uid": uid, field: value}});
        match edit(hub, name, false, |_| Ok(Some(patch.clone()))).await {
            Err(error) if remains().await?.is_some() => Err(error),
            _ => Ok(()),
        }
    };
    // The last command decides, so one without --purge calls off what is left of a purge.
    if options.purge != cluster.is_to_be_purged() {
        edit_metadata("annotations", json!({keys::PURGE: options.purge.then_some(&uid)})).await?;
    }
    let deleted = delete(hub, &cluster, false).await?;
    ensure!(
        deleted.is_none_or(|deleted| deleted.is_to_be_purged() || !options.purge),
        "the order to purge lapsed before the hub took the deletion, so the objects in {name} keep running"
    );

    // However the watch ends, the Cluster says how things stand.
    tokio::time::timeout(options.wait, await_condition(api(hub), name, is_deleted(&uid))).await.ok();
    if let Some(stuck) = remains().await? {
        let blockers = holdings::blockers(&stuck, &holdings::list(hub, name).await?).join("\n  ");
        if !options.force {
            bail!(
                "Cluster {name} is still there:\n  {blockers}\nRun this again to wait on, or add --force to finish now."
            );
        }
        warn(format_args!("not waiting any longer, although:\n  {blockers}"));
        edit_metadata("finalizers", Value::Null).await?;
        warn("what the agent has not dealt with stays in the member, with Pennant's labels");
    }
    say(format_args!("cluster/{name} removed"));
    Ok(())
}

/// Says and checks all that [`remove`] would, and changes nothing.
pub async fn preview(hub: &Server, name: &str, options: &Options) -> anyhow::Result<()> {
    if announce(hub, name, options).await?.is_some() {
        say(format_args!("cluster/{name} removed (dry run)"));
    }
    Ok(())
}

/// Says what becomes of the member's objects. `None` if there is no such Cluster.
async fn announce(hub: &Server, name: &str, options: &Options) -> anyhow::Result<Option<Cluster>> {
    let Some(cluster) = find(hub, name).await? else {
        say(format_args!("the hub has no Cluster {name}"));
        return Ok(None);
    };
    // A Cluster that admission protects must not be left with an order to purge it.
    delete(hub, &cluster, true).await?;
    if options.purge {
        let holdings = holdings::list(hub, name).await?;
        let suspended = Vec::from_iter(holdings.iter().filter(|it| it.is_suspended()).map(|it| it.object.as_str()));
        ensure!(
            suspended.is_empty(),
            "dispatching to {name} is suspended for {}; resume it, or leave out --purge",
            suspended.join(", ")
        );
        holdings.iter().map(Holding::fate).for_each(say);
    } else if cluster.is_ready() {
        say(format_args!("the objects in {name} keep running, no longer managed"));
    } else {
        say(format_args!("{name} is not Ready, so its objects stay as they are, with Pennant's labels"));
    }
    Ok(Some(cluster))
}

/// Returns the Cluster if it is still there.
async fn delete(hub: &Server, cluster: &Cluster, dry_run: bool) -> anyhow::Result<Option<Cluster>> {
    let (name, same) = (cluster.name_any(), Preconditions { uid: cluster.uid(), resource_version: None });
    let params = DeleteParams { dry_run, ..DeleteParams::background().preconditions(same) };
    match hub.call(api(hub).delete(&name, &params)).await {
        Err(error) if error.is_missing(&ObjectKey::new("", &name)) => Ok(None),
        deleted => deleted.map(|reply| reply.left()).with_context(|| format!("cannot delete Cluster {name}")),
    }
}
