//! The verbs that add, remove and taint a Cluster. Each can be run again after an interruption.

mod account;
pub mod join;
pub mod register;
pub mod removal;
pub mod taint;
pub mod unjoin;
pub mod unregister;

use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use kube::Api;
use kube::api::{Patch, PatchParams};
use pennant_crds::cluster::Cluster;
use pennant_enrollment::identity::parse_name;
use pennant_runtime::object::ObjectKey;
use pennant_runtime::queue::backoff;
use pennant_runtime::server::Server;
use serde_json::{Value, json};

const MOST_CONFLICTS: u32 = 10;

fn api(hub: &Server) -> Api<Cluster> {
    Api::all(hub.client())
}

/// The name goes into URLs and into the names of other objects.
fn check_name(name: &str) -> anyhow::Result<()> {
    parse_name(name).map(drop).map_err(|rule| anyhow!("{name:?} is no cluster name; {rule}"))
}

pub async fn find(hub: &Server, name: &str) -> anyhow::Result<Option<Cluster>> {
    check_name(name)?;
    match hub.call(api(hub).get(name)).await {
        Err(error) if error.is_missing(&ObjectKey::new("", name)) => Ok(None),
        found => found.map(Some).context("cannot read Clusters; check that the kubeconfig is the hub's"),
    }
}

/// Applies the merge patch that `change` gives for the Cluster as it is now. Returns the result if there was one.
async fn edit(
    hub: &Server,
    name: &str,
    dry_run: bool,
    change: impl Fn(&Cluster) -> anyhow::Result<Option<Value>>,
) -> anyhow::Result<Option<Cluster>> {
    let params = PatchParams { dry_run, ..PatchParams::default() };
    for conflicts in 0..MOST_CONFLICTS {
        let cluster = find(hub, name).await?.with_context(|| format!("the hub has no Cluster {name}"))?;
        let Some(mut patch) = change(&cluster)? else { return Ok(None) };
        patch["metadata"]["resourceVersion"] = json!(cluster.metadata.resource_version);
        match hub.call(api(hub).patch(name, &params, &Patch::Merge(patch))).await {
            Err(error) if error.is_conflict() => tokio::time::sleep(backoff(conflicts, Duration::from_secs(1))).await,
            written => return Ok(Some(written?)),
        }
    }
    bail!("Cluster {name} keeps changing; try again")
}

/// For `--wait`.
pub fn duration(text: &str) -> Result<Duration, &'static str> {
    let duration = if text == "0" { Some(jiff::SignedDuration::ZERO) } else { text.parse().ok() };
    duration.and_then(|duration| duration.try_into().ok()).ok_or("write it like 90s or 5m")
}

fn dry_run_note(dry_run: bool) -> &'static str {
    if dry_run { " (dry run)" } else { "" }
}
