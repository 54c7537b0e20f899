//! `apply`: kubectl's, against the hub, with a policy for each object if clusters are named.

mod batch;
pub mod endpoint;
pub mod flags;
pub mod plan;
pub mod policy;
pub mod print;
mod prune;
pub mod record;
pub mod wait;
pub mod write;

use std::process::ExitCode;

use anyhow::{Context, ensure};
use kube::api::ApiResource;
use pennant_crds::cluster::Cluster;
use pennant_runtime::discovery::{Apis, Served};
use serde_json::{Value, json};

use self::batch::Entry;
use self::endpoint::{Address, Endpoint, explain, together};
use self::flags::{Deletion, DryRun, Rehearsal};
use self::plan::{Home, Stage, Support};
use self::policy::Policies;
use self::print::Printing;
use self::wait::{Awaited, Goal};
use self::write::{Done, Kubectl, Merging};
use crate::access::Access;
use crate::delete::removal;
use crate::manifest::{Selector, Sources};
use crate::output;

#[derive(Clone, Debug, clap::Args)]
#[command(mut_args = flags::with_value)]
pub struct Options {
    #[command(flatten)]
    sources: Sources,
    /// Only the objects with these labels, such as app=web,tier!=db
    #[arg(long, short = 'l', value_name = "LABELS", default_value = "", hide_default_value = true)]
    selector: Selector,
    /// Give each object a policy that sends it to every cluster, present and future
    #[arg(long)]
    all_clusters: bool,
    /// Give each object a policy that sends it to these clusters
    #[arg(long = "cluster", short = 'C', visible_alias = "to-clusters", value_name = "NAMES", value_delimiter = ',')]
    clusters: Vec<String>,
    /// Keep webhooks, admission policies and APIServices from acting on the hub, for policies of your own to send on
    #[arg(long)]
    for_members: bool,
    /// Wait for the members
    #[arg(long, value_name = "UNTIL", default_value = "false", hide_default_value = true)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "ready")]
    wait: Goal,
    #[command(flatten)]
    rehearsal: Rehearsal,
    #[command(flatten)]
    merging: Merging,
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

pub async fn run(mut options: Options, access: &Access) -> anyhow::Result<ExitCode> {
    options.check()?;
    options.clusters.sort();
    options.clusters.dedup();
    let documents = options.sources.select(&options.selector).await?;
    ensure!(!documents.is_empty(), "no objects passed to apply");
    let mut hub = Endpoint::new(access.hub().await?, options.rehearsal.dry_run);
    hub.validation = options.merging.validate;
    let home = Home { namespace: hub.namespace(), enforced: access.namespace.is_some() };
    let apis = Apis::read(&hub.server).await?;
    let reachable = options.reachable_clusters(&hub).await?;
    let mut entries: Vec<_> = plan::items(documents, &apis, &home)?.into_iter().map(Entry::new).collect();
    let promised = entries.iter().filter(|it| it.item.support == Support::Promised).map(|it| &it.item.address);
    let prunable = prune::kinds(&options.prune_allowlist, &apis, &promised.collect::<Vec<_>>(), &home)?;

    together(entries.iter_mut().filter(|entry| entry.failure.is_none()).map(async |entry| {
        let for_members = options.for_members || options.propagates();
        entry.failure = entry.item.look_up(&hub, &apis, for_members).await.err().map(explain);
    }))
    .await;
    let policies = options.plan_policies(&hub, &mut entries).await?;
    let kubectl = Kubectl { access, hub: &hub, merging: &options.merging, deletion: &options.deletion };
    batch::send(&mut entries, &kubectl).await;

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
    fn propagates(&self) -> bool {
        self.all_clusters || !self.clusters.is_empty()
    }

    fn waits(&self) -> bool {
        self.wait != Goal::Nothing && self.rehearsal.dry_run == DryRun::None
    }

    fn check(&self) -> anyhow::Result<()> {
        let (Merging { server_side, force_conflicts, force, .. }, dry_run) =
            (self.merging.clone(), self.rehearsal.dry_run);
        let has_selector = !self.selector.is_empty();
        for (is_wrong, message) in [
            (self.all_clusters && !self.clusters.is_empty(), "--all-clusters and --cluster cannot be used together"),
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

    /// Checks that the named clusters exist, and returns those to wait for.
    async fn reachable_clusters(&self, hub: &Endpoint) -> anyhow::Result<Vec<String>> {
        if self.clusters.is_empty() && !(self.all_clusters && self.waits()) {
            return Ok(Vec::new());
        }
        let listed = hub.list(&ApiResource::erase::<Cluster>(&()), None, "", None).await.map_err(explain);
        let listed = listed.context("cannot list the clusters")?;
        let name = |cluster: &Value| endpoint::key_of(cluster).name.to_string();
        let known: Vec<_> = listed.iter().map(name).collect();
        for cluster in &self.clusters {
            ensure!(known.contains(cluster), "cluster {cluster:?} does not exist; the hub has: {}", known.join(", "));
        }
        if !self.all_clusters {
            return Ok(self.clusters.clone());
        }
        let (open, closed): (Vec<_>, Vec<_>) = listed.iter().partition(|cluster| {
            let mut taints = cluster["spec"]["taints"].as_array().into_iter().flatten();
            cluster["metadata"]["deletionTimestamp"].is_null() && taints.all(|it| it["effect"] == "PreferNoSchedule")
        });
        closed
            .into_iter()
            .for_each(|it| hub.warn(&format!("not waiting for {}, which is tainted or leaving", name(it))));
        Ok(open.into_iter().map(name).collect())
    }

    async fn plan_policies(&self, hub: &Endpoint, entries: &mut [Entry]) -> anyhow::Result<Policies> {
        if !self.propagates() && !self.waits() {
            return Ok(Policies::default());
        }
        let mut policies = Policies::read(hub, entries.iter().map(|entry| &entry.item.address.id)).await?;
        entries.iter().for_each(|entry| policies.add_input(&entry.item.object));
        for Entry { item, policy, failure, .. } in
            entries.iter_mut().filter(|it| self.propagates() && it.failure.is_none())
        {
            match policies.generate(&item.object, item.stored.as_ref(), &self.clusters) {
                Ok(None) if Stage::of(&item.address.id.kind) != Stage::Policies => {
                    hub.warn(&format!(
                        "{} gets no policy: it is of a kind or in a namespace that stays on the hub",
                        item.address
                    ));
                }
                Ok(generated) => *policy = generated,
                Err(error) => *failure = Some(error),
            }
        }
        Ok(policies)
    }

    async fn prune(&self, hub: &Endpoint, kinds: &[Served], applied: &[&Done], home: &Home) -> anyhow::Result<bool> {
        let kept: Vec<_> = applied.iter().map(|done| &done.address).collect();
        let mut doomed = prune::find(hub, kinds, &self.selector.text(), &kept, home).await?;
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

/// The policy that holds the object in place of the generated one.
fn rival(Entry { item, policy, .. }: &Entry, policies: &Policies) -> Option<Address> {
    let ours = &policy.as_ref()?.address;
    policies.claimant(&item.object, item.stored.as_ref()).filter(|claimant| claimant.id != ours.id)
}

/// Says what went wrong, and tells whether nothing did.
fn report(entries: &[Entry], policies: &Policies) -> bool {
    for entry in entries {
        let (origin, address) = (&entry.item.origin, &entry.item.address);
        if let Some(error) = &entry.failure {
            output::warn(format_args!("error: {origin}: {address}: {error:#}"));
        } else if let Some(rival) = rival(entry, policies) {
            output::warn(format_args!(
                "Warning: {address} is held by {rival}, which decides where it goes; \
                 its own policy takes over once that one no longer selects it"
            ));
        }
    }
    entries.iter().all(|entry| entry.failure.is_none())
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
