//! `apply`: kubectl's, against the hub, with a policy for each object if clusters are named.

mod batch;
pub mod endpoint;
pub mod flags;
pub mod input;
pub mod plan;
pub mod policy;
pub mod print;
mod prune;
pub mod record;
pub mod wait;
pub mod write;

use std::process::ExitCode;

use anyhow::ensure;
use pennant_runtime::discovery::Served;
use serde_json::{Value, json};

use self::batch::Entry;
use self::endpoint::Endpoint;
use self::flags::{Deletion, DryRun, Rehearsal};
use self::input::{Input, Read, report, rival};
use self::plan::{Home, Support};
use self::policy::Policies;
use self::print::Printing;
use self::wait::{Awaited, Goal};
use self::write::{Done, Merging};
use crate::access::Access;
use crate::delete::removal;
use crate::output;

#[derive(Clone, Debug, clap::Args)]
#[command(mut_args = flags::with_value)]
pub struct Options {
    #[command(flatten)]
    input: Input,
    /// Wait for the members
    #[arg(long, value_name = "UNTIL", default_value = "false", hide_default_value = true)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "ready")]
    wait: Goal,
    #[command(flatten)]
    rehearsal: Rehearsal,
    /// Delete what was applied before and is no longer in the input; needs --selector or --all
    #[arg(long)]
    prune: bool,
    /// With --prune, whatever its labels
    #[arg(long)]
    all: bool,
    /// The kinds to prune, in place of kubectl's usual ones; can be repeated
    #[arg(long, value_name = "GROUP/VERSION/KIND")]
    prune_allowlist: Vec<String>,
    #[command(flatten)]
    deletion: Deletion,
    #[command(flatten)]
    printing: Printing,
}

pub async fn run(options: Options, access: &Access) -> anyhow::Result<ExitCode> {
    options.check()?;
    let mut input = options.input.read(access, options.rehearsal.dry_run, options.waits()).await?;
    let promised = input.entries.iter().filter(|it| it.item.support == Support::Promised).map(|it| &it.item.address);
    let prunable = prune::kinds(&options.prune_allowlist, &input.apis, &promised.collect::<Vec<_>>(), &input.home)?;
    let policies = options.input.send(&mut input, access, &options.deletion, options.waits()).await?;
    let Read { hub, home, entries, reachable, .. } = input;

    let results: Vec<_> = entries.iter().flat_map(|entry| entry.done.iter().chain(&entry.policy_done)).collect();
    let printed = options.printing.all(&results).await;
    let mut succeeded = report(&entries, &policies);
    printed?;
    if succeeded && options.prune {
        succeeded = options.prune(&hub, &prunable, &results, &home).await?;
    }
    if succeeded && options.waits() {
        let awaited: Vec<_> = entries.iter().filter_map(|entry| awaited(entry, &policies, &reachable)).collect();
        if awaited.is_empty() {
            hub.warn("no policy selects any of these objects, so there is nothing to wait for");
        }
        succeeded = wait::until(options.wait, &awaited, &hub, options.deletion.patience()).await?;
    }
    Ok(if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Options {
    fn waits(&self) -> bool {
        self.wait != Goal::Nothing && self.rehearsal.dry_run == DryRun::None
    }

    fn check(&self) -> anyhow::Result<()> {
        let (Merging { server_side, force_conflicts, force, .. }, dry_run) =
            (self.input.merging.clone(), self.rehearsal.dry_run);
        let has_selector = !self.input.selector.is_empty();
        for (is_wrong, message) in [
            (force_conflicts && !server_side, "--force-conflicts only works with --server-side"),
            (
                server_side && dry_run == DryRun::Client,
                "--dry-run=client cannot be used with --server-side; use server",
            ),
            (force && server_side, "--force cannot be used with --server-side"),
            (force && dry_run == DryRun::Server, "--force cannot be used with --dry-run=server"),
            (force && self.prune, "--force cannot be used with --prune"),
            (server_side && self.prune, "--prune cannot be used with --server-side"),
            (self.all && has_selector, "--all and --selector cannot be used together"),
            (self.prune && !self.all && !has_selector, "--prune needs --selector, or --all for every applied object"),
        ] {
            ensure!(!is_wrong, message);
        }
        Ok(())
    }

    async fn prune(&self, hub: &Endpoint, kinds: &[Served], applied: &[&Done], home: &Home) -> anyhow::Result<bool> {
        let kept: Vec<_> = applied.iter().map(|done| &done.address).collect();
        let mut doomed = prune::find(hub, kinds, &self.input.selector.text(), &kept, home).await?;
        let mut policies = Policies::read(hub, doomed.iter().map(|it| &it.address.id)).await?;
        applied.iter().for_each(|done| policies.add_input(&done.object));
        // karmadactl's policies look applied, and go only with their objects.
        doomed.retain(|it| !policies.is_generated(&it.address));
        let mut succeeded = true;
        for removal::Removal { address, outcome } in removal::remove(hub, doomed, &policies, &self.deletion).await {
            match outcome {
                Ok(None) => {}
                Ok(Some(_)) => {
                    self.printing.line(&Done { address, verb: "pruned", dry_run: hub.dry_run, object: Value::Null })
                }
                Err(error) => {
                    output::warn(format_args!("error: cannot prune {address}: {error:#}"));
                    succeeded = false;
                }
            }
        }
        Ok(succeeded)
    }
}

fn awaited(entry: &Entry, policies: &Policies, reachable: &[String]) -> Option<Awaited> {
    let (stored, object) = (entry.item.stored.as_ref(), &entry.done.as_ref()?.object);
    policies.claimant(object, stored)?;
    let is_edited = stored.is_some_and(|stored| record::content(stored) != record::content(object));
    let version = object["metadata"]["resourceVersion"].as_str().and_then(|version| version.parse().ok());
    // A user may have added to the placement, and then the scheduler's choice counts.
    let is_plain = entry.policy.as_ref().is_some_and(|generated| {
        let placement = &generated.policy["spec"]["placement"];
        [json!({}), json!({"clusterNames": reachable})].iter().any(|it| *placement == json!({"clusterAffinity": it}))
    });
    Some(Awaited {
        address: entry.item.address.clone(),
        uid: object["metadata"]["uid"].as_str()?.to_owned(),
        edited_at: version.filter(|_| is_edited).unwrap_or(0),
        clusters: if is_plain { reachable.to_vec() } else { Vec::new() },
        rival: rival(entry, policies),
    })
}
