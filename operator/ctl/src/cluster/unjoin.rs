//! `unjoin`: removes a Push member, and then the hub's access to it.

use std::process::ExitCode;

use anyhow::{Context, ensure};
use pennant_crds::cluster::SyncMode;

use super::account::{Account, MemberAccess, Reached};
use super::{find, removal};
use crate::access::Access;
use crate::output::{say, warn};

#[derive(Clone, Debug, clap::Args)]
#[group(skip)]
pub struct Options {
    /// The name of the Cluster
    pub name: String,
    #[command(flatten)]
    member: MemberAccess,
    #[command(flatten)]
    pub removal: removal::Options,
    /// Say what would happen, and change nothing
    #[arg(long)]
    pub dry_run: bool,
}

impl Options {
    /// The member, if one is named. With `--force`, one that does not answer is left out.
    pub(super) async fn reach(&self, access: &Access) -> anyhow::Result<Option<Reached>> {
        match self.member.reach(&self.name, access).await {
            Err(error) if self.removal.force => {
                warn(format_args!("warning: {error:#}"));
                Ok(None)
            }
            reached => reached.context("to go on without the member, add --force"),
        }
    }
}

pub async fn run(options: Options, access: &Access) -> anyhow::Result<ExitCode> {
    let Options { name, removal, dry_run, .. } = &options;
    let hub = access.hub().await?;
    let spec = find(&hub, name).await?.map(|cluster| cluster.spec).unwrap_or_default();
    ensure!(spec.sync_mode == SyncMode::Push, "Cluster {name} is in Pull mode; use unregister");
    let member = options.reach(access).await?;
    if let Some((member, id)) = member.as_ref().zip(spec.id) {
        ensure!(member.id == id, "that kubeconfig is for another cluster than {name}; give the member's, or none");
    }
    if *dry_run {
        removal::preview(&hub, name, removal).await?;
        return Ok(ExitCode::SUCCESS);
    }

    // The agent needs its access until it has released or deleted the last object.
    removal::remove(&hub, name, removal).await?;
    let account = Account::of(&hub, name).await?;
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
