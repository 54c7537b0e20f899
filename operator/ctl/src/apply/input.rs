//! What `apply` and `diff` share: the objects, the clusters that they are for, and their way to the hub.

use anyhow::{Context, ensure};
use kube::api::ApiResource;
use pennant_crds::cluster::Cluster;
use pennant_runtime::discovery::Apis;
use serde_json::Value;

use super::batch::{self, Entry};
use super::endpoint::{self, Address, Endpoint, explain, together};
use super::flags::{Deletion, DryRun};
use super::plan::{self, Home, Stage};
use super::policy::Policies;
use super::write::{Kubectl, Merging};
use crate::access::Access;
use crate::manifest::{Selector, Sources};
use crate::output;

#[derive(Clone, Debug, clap::Args)]
pub struct Input {
    #[command(flatten)]
    sources: Sources,
    /// Only the objects with these labels, such as app=web,tier!=db
    #[arg(long, short = 'l', value_name = "LABELS", default_value = "", hide_default_value = true)]
    pub selector: Selector,
    /// Give each object a policy that sends it to every cluster, present and future
    #[arg(long)]
    all_clusters: bool,
    /// Give each object a policy that sends it to these clusters
    #[arg(long = "cluster", short = 'C', visible_alias = "to-clusters", value_name = "NAMES", value_delimiter = ',')]
    clusters: Vec<String>,
    /// Keep webhooks, admission policies and APIServices from acting on the hub, for policies of your own to send on
    #[arg(long)]
    for_members: bool,
    #[command(flatten)]
    pub merging: Merging,
}

/// The input, parsed and checked, with nothing written yet.
pub struct Read {
    pub hub: Endpoint,
    pub apis: Apis,
    pub home: Home,
    pub entries: Vec<Entry>,
    /// The clusters to wait for.
    pub reachable: Vec<String>,
}

impl Input {
    pub async fn read(&self, access: &Access, dry_run: DryRun, waits: bool) -> anyhow::Result<Read> {
        ensure!(!self.all_clusters || self.clusters.is_empty(), "--all-clusters and --cluster cannot be used together");
        let documents = self.sources.select(&self.selector).await?;
        ensure!(!documents.is_empty(), "no objects passed to apply");
        let mut hub = Endpoint::new(access.hub().await?, dry_run);
        hub.validation = self.merging.validate;
        let home = Home { namespace: hub.namespace(), enforced: access.namespace.is_some() };
        let apis = Apis::read(&hub.server).await?;
        let reachable = self.reachable_clusters(&hub, waits).await?;
        let entries = plan::items(documents, &apis, &home)?.into_iter().map(Entry::new).collect();
        Ok(Read { hub, apis, home, entries, reachable })
    }

    /// Leaves each object's outcome in its entry.
    pub async fn send(
        &self,
        Read { hub, apis, entries, .. }: &mut Read,
        access: &Access,
        deletion: &Deletion,
        waits: bool,
    ) -> anyhow::Result<Policies> {
        let (hub, apis, for_members) = (&*hub, &*apis, self.for_members || self.propagates());
        together(entries.iter_mut().filter(|entry| entry.failure.is_none()).map(async |entry| {
            entry.failure = entry.item.look_up(hub, apis, for_members).await.err().map(explain);
        }))
        .await;
        let policies = self.plan_policies(hub, entries, waits).await?;
        batch::send(entries, &Kubectl { access, hub, merging: &self.merging, deletion }).await;
        Ok(policies)
    }

    fn propagates(&self) -> bool {
        self.all_clusters || !self.clusters.is_empty()
    }

    /// Sorted and distinct.
    fn named(&self) -> Vec<String> {
        std::collections::BTreeSet::from_iter(&self.clusters).into_iter().cloned().collect()
    }

    /// Checks that the named clusters exist, and returns those to wait for.
    async fn reachable_clusters(&self, hub: &Endpoint, waits: bool) -> anyhow::Result<Vec<String>> {
        if self.clusters.is_empty() && !(self.all_clusters && waits) {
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
            return Ok(self.named());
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

    async fn plan_policies(&self, hub: &Endpoint, entries: &mut [Entry], waits: bool) -> anyhow::Result<Policies> {
        if !self.propagates() && !waits {
            return Ok(Policies::default());
        }
        let named = self.named();
        let mut policies = Policies::read(hub, entries.iter().map(|entry| &entry.item.address.id)).await?;
        entries.iter().for_each(|entry| policies.add_input(&entry.item.object));
        for Entry { item, policy, contested, failure, .. } in
            entries.iter_mut().filter(|it| self.propagates() && it.failure.is_none())
        {
            *contested = policies.might_claim(&item.object);
            match policies.generate(&item.object, item.stored.as_ref(), &named) {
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
}

/// The policy that holds the object in place of the generated one.
pub fn rival(Entry { item, policy, .. }: &Entry, policies: &Policies) -> Option<Address> {
    let ours = &policy.as_ref()?.address;
    policies.claimant(&item.object, item.stored.as_ref()).filter(|claimant| claimant.id != ours.id)
}

/// Says what went wrong, and tells whether nothing did.
pub fn report(entries: &[Entry], policies: &Policies) -> bool {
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
