//! `unjoin`: removes a Push member, and then the hub's access to it.

use std::process::ExitCode;

use anyhow::{Context, ensure};
use pennant_crds::cluster::SyncMode;

use super::account::{Account, MemberAccess};
use super::{find, removal};
use crate::access::Access;
use crate::output::{say, warn};

#[derive(Clone, Debug, clap::Args)]
#[group(skip)]
pub struct Options {
    /// The name of the Cluster
    name: String,
    #[command(flatten)]
    member: MemberAccess,
    #[command(flatten)]
    removal: removal::Options,
    /// Say what would happen, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub async fn run(Options { name, member, removal, dry_run }: Options, access: &Access) -> anyhow::Result<ExitCode> {
    let hub = access.hub().await?;
    let spec = find(&hub, &name).await?.map(|cluster| cluster.spec).unwrap_or_default();
    ensure!(spec.sync_mode == SyncMode::Push, "Cluster {name} is in Pull mode; use unregister");
    let member = match member.reach(&name, access).await {
        Err(error) if removal.force => {
            warn(format_args!("warning: {error:#}"));
            None
        }
        reached => reached.context("to go on without the member, add --force")?,
    };
    if let Some((member, id)) = member.as_ref().zip(spec.id) {
        ensure!(member.id == id, "that kubeconfig is for another cluster than {name}; give the member's, or none");
    }
    if dry_run {
        removal::preview(&hub, &name, &removal).await?;
        return Ok(ExitCode::SUCCESS);
    }

    // The agent needs its access until it has released or deleted the last object.
    removal::remove(&hub, &name, &removal).await?;
    let account = Account::of(&hub, &name).await?;
    match member {
        Some(member) => {
            if account.revoke(&member.server).await.context("cannot revoke the hub's access; unjoin again")? {
                say(format_args!("the ServiceAccount {} and its binding are deleted from the member", account.0));
            }
        }
        None => warn(format_args!(
            "if join made the ServiceAccount {} in the member, it is still there; unjoin again with \
             --cluster-kubeconfig to delete it",
            account.0
        )),
    }
    Ok(ExitCode::SUCCESS)
}
