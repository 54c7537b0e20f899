//! `delete`: kubectl's, against the hub. The policies that were generated for the objects go with them.

pub mod removal;

use std::process::ExitCode;

use anyhow::{Context, ensure};
use kube::api::ApiResource;
use kube::core::GroupVersionKind;
use kube::core::discovery::v2::APIGroupDiscovery;
use pennant_runtime::discovery::{self, Apis};
use pennant_runtime::object::ObjectKey;
use tokio::time::Instant;

use self::removal::{Doomed, Removal};
use crate::access::Access;
use crate::apply::endpoint::{Address, Endpoint, METADATA, explain, qualified, together};
use crate::apply::flags::{self, Deletion, DryRun, Rehearsal};
use crate::apply::plan::{self, Home, Item, envelope_of, has_envelope};
use crate::apply::policy::Policies;
use crate::get::kinds::{self, Wanted};
use crate::manifest::{Selector, Sources};
use crate::output;

#[derive(Clone, Debug, clap::Args)]
#[command(mut_args = flags::with_value)]
pub struct Options {
    /// In place of -f and -k: TYPE NAME..., TYPE/NAME..., or TYPE with --selector or --all
    #[arg(value_name = "OBJECTS")]
    what: Vec<String>,
    #[command(flatten)]
    sources: Sources,
    /// Only the objects with these labels
    #[arg(long, short = 'l', value_name = "LABELS", default_value = "", hide_default_value = true)]
    selector: Selector,
    /// Every object of the types, in the namespace
    #[arg(long)]
    all: bool,
    /// Do not fail for an object that is not there
    #[arg(long)]
    ignore_not_found: bool,
    /// Wait until the hub no longer has the objects
    #[arg(long, default_value = "true")]
    wait: bool,
    /// The same as --grace-period=0
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    rehearsal: Rehearsal,
    #[command(flatten)]
    deletion: Deletion,
    /// Print only the names
    #[arg(long, short, value_name = "FORMAT", value_parser = ["name"])]
    output: Option<String>,
}

pub async fn run(mut options: Options, access: &Access) -> anyhow::Result<ExitCode> {
    ensure!(options.what.is_empty() != options.sources.is_empty(), "name the objects either with -f or -k, or by type");
    ensure!(!options.all || options.selector.is_empty(), "--all and --selector cannot be used together");
    if options.force && options.deletion.grace_period < 0 {
        options.deletion.grace_period = 0;
    }
    let documents = match options.what.is_empty() {
        true => Some(options.sources.select(&options.selector).await?),
        false => None,
    };
    let hub = Endpoint::new(access.hub().await?, options.rehearsal.dry_run);
    let (mut doomed, items) = match documents {
        Some(documents) => {
            let home = Home { namespace: hub.namespace(), enforced: access.namespace.is_some() };
            let apis = Apis::read(&hub.server).await?;
            let items = plan::items(documents, &apis, &home)?;
            (items.iter().map(|item| from_input(item, &apis)).collect::<anyhow::Result<_>>()?, items)
        }
        None => (options.by_type(&hub).await?, Vec::new()),
    };
    if doomed.is_empty() {
        output::say("No resources found");
        return Ok(ExitCode::SUCCESS);
    }
    for Doomed { address, .. } in doomed.iter_mut().filter(|it| it.uid.is_none()) {
        if let Some(envelope) = envelope_of(address)
            && (has_envelope(&hub, &envelope).await? || hub.get(address).await?.is_none())
        {
            *address = envelope;
        }
    }
    let mut policies = Policies::read(&hub, doomed.iter().map(|it| &it.address.id)).await?;
    items.iter().for_each(|item| policies.add_input(&item.object));

    let removals = removal::remove(&hub, doomed, &policies, &options.deletion).await;
    let mut failures = removals.iter().filter(|removal| !options.report(removal)).count();
    if options.wait && hub.dry_run == DryRun::None {
        let began = Instant::now();
        let waits = removals.iter().map(async |Removal { address, outcome }| {
            let (uid, patience) = (outcome.as_ref().ok()?.as_ref()?, options.deletion.patience());
            let error =
                removal::until_gone(&hub, address, uid, patience.saturating_sub(began.elapsed())).await.err()?;
            output::warn(format_args!("error: {address}: {error:#}"));
            Some(())
        });
        failures += together(waits).await.into_iter().flatten().count();
    }
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn from_input(item: &Item, apis: &Apis) -> anyhow::Result<Doomed> {
    let (readable, api_version) = (item.readable_at(apis), &item.address.resource.api_version);
    ensure!(readable.is_some() || !apis.failing().contains(api_version), "the hub's {api_version} does not answer");
    Ok(Doomed { is_served: readable.is_some(), address: readable.unwrap_or_else(|| item.address.clone()), uid: None })
}

impl Options {
    async fn by_type(&self, hub: &Endpoint) -> anyhow::Result<Vec<Doomed>> {
        let (groups, mut doomed) = (discover(hub).await?, Vec::new());
        for Wanted { kind, name } in kinds::parse(&self.what)? {
            ensure!(
                name.is_some() != (self.all || !self.selector.is_empty()),
                "give either names, or one of --selector and --all"
            );
            for address in resolve(&groups, &kind, &hub.namespace(), name.as_deref().unwrap_or_default())? {
                if name.is_some() {
                    doomed.push(Doomed { address, uid: None, is_served: true });
                    continue;
                }
                for Address { resource, id } in envelope_of(&address).into_iter().chain([address]) {
                    let listed = hub.list(&resource, id.key.namespace(), &self.selector.text(), Some(METADATA)).await;
                    let listed = listed.map_err(explain).with_context(|| format!("cannot list {}", resource.plural))?;
                    doomed.extend(listed.iter().map(|object| Doomed::listed(Address::of(&resource, object), object)));
                }
            }
        }
        Ok(doomed)
    }

    /// Prints the line, and tells whether it is a success.
    fn report(&self, Removal { address, outcome }: &Removal) -> bool {
        let (named, key) = (format!("{} {:?}", qualified(&address.id.kind), address.id.key.name), &address.id.key);
        let may_be_absent = self.ignore_not_found || self.all || !self.selector.is_empty();
        match outcome {
            Ok(Some(_)) if self.output.is_some() => output::say(address),
            Ok(Some(_)) => {
                let place = key.namespace().map(|namespace| format!(" from {namespace} namespace")).unwrap_or_default();
                output::say(format_args!("{named} deleted{place}{}", self.rehearsal.dry_run.suffix()));
            }
            Ok(None) if may_be_absent => {}
            Ok(None) => output::warn(format_args!("error: {named} not found (NotFound)")),
            Err(error) => output::warn(format_args!("error: {address}: {error:#}")),
        }
        outcome.as_ref().is_ok_and(|deleted| deleted.is_some() || may_be_absent)
    }
}

pub async fn discover(endpoint: &Endpoint) -> anyhow::Result<Vec<APIGroupDiscovery>> {
    Ok(endpoint.server.call(discovery::groups(&endpoint.server.client(), "")).await?)
}

/// The objects of this name for a type as people type it. A category gives several.
pub fn resolve(groups: &[APIGroupDiscovery], typed: &str, namespace: &str, name: &str) -> anyhow::Result<Vec<Address>> {
    let address = |kind: kinds::Kind| {
        let gvk = GroupVersionKind::gvk(&kind.group, &kind.version, &kind.kind);
        let key = ObjectKey::new(if kind.namespaced { namespace } else { "" }, name);
        Address::new(ApiResource::from_gvk_with_plural(&gvk, &kind.plural), key)
    };
    let addresses: Vec<_> = kinds::resolve(groups, typed).into_iter().map(address).collect();
    ensure!(!addresses.is_empty(), "the server doesn't have a resource type {typed:?}");
    Ok(addresses)
}
