//! `promote`: an object that runs in a member becomes a template on the hub, and is adopted where it is.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use kube::api::ApiResource;
use pennant_crds::cluster::Cluster;
use pennant_crds::keys;
use pennant_crds::policy::{ClusterOverridePolicy, OverridePolicy};
use pennant_engine::overrides::OverrideIndex;
use pennant_engine::{inert, placement};
use pennant_interpreter::Interpreter;
use pennant_runtime::client;
use pennant_runtime::discovery::Apis;
use pennant_runtime::object::{GroupKind, ObjectKey};
use pennant_runtime::server::Server;
use serde_json::{Value, json};

use crate::access::Access;
use crate::apply::endpoint::{Address, Endpoint, explain, has_code, key_of};
use crate::apply::flags::{self, DryRun, Rehearsal};
use crate::apply::plan::{self, Home, Item, Support};
use crate::apply::policy::{self, Generated, Policies};
use crate::apply::print::Printing;
use crate::apply::record;
use crate::apply::write::{self, Done, OWN_MANAGER};
use crate::delete::{discover, resolve};
use crate::get::kinds::{self, Wanted};

#[derive(Clone, Debug, clap::Args)]
#[command(mut_args = flags::with_value)]
pub struct Options {
    /// TYPE NAME, or TYPE/NAME
    #[arg(value_name = "OBJECT", required = true)]
    what: Vec<String>,
    /// The member that runs it
    #[arg(long, short = 'C', value_name = "NAME")]
    cluster: String,
    /// Also what it refers to, such as its ConfigMaps, Secrets and ServiceAccount
    #[arg(long, short)]
    dependencies: bool,
    /// Give it a policy for that member
    #[arg(long, default_value = "true")]
    auto_create_policy: bool,
    /// A name for that policy, which then counts as your own
    #[arg(long, value_name = "NAME")]
    policy_name: Option<String>,
    /// Read the member with this kubeconfig, and not through the hub
    #[arg(long, value_name = "FILE")]
    cluster_kubeconfig: Option<PathBuf>,
    /// Read the member with this context, and not through the hub
    #[arg(long, value_name = "NAME")]
    cluster_context: Option<String>,
    #[command(flatten)]
    rehearsal: Rehearsal,
    #[command(flatten)]
    printing: Printing,
}

pub async fn run(options: Options, access: &Access) -> anyhow::Result<ExitCode> {
    // As with karmadactl, --output is for looking at the objects first.
    let dry_run = if options.printing.output.is_some() { DryRun::Client } else { options.rehearsal.dry_run };
    let hub = Endpoint::new(access.hub().await?, dry_run);
    let cluster =
        hub.get(&Address::new(ApiResource::erase::<Cluster>(&()), ObjectKey::new("", &options.cluster))).await;
    let cluster = cluster.map_err(explain)?.with_context(|| format!("cluster {:?} does not exist", options.cluster))?;
    let member = options.member(access).await?;
    let found = options.collect(&member, &hub).await.with_context(|| options.cluster.clone())?;

    let (apis, home) = (Apis::read(&hub.server).await?, Home { namespace: hub.namespace(), enforced: false });
    let documents = found.iter().map(|object| (options.cluster.clone(), template(object))).collect();
    let mut items = plan::items(documents, &apis, &home)?;
    for item in &mut items {
        if item.support != Support::Served {
            return Err(item.unknown_kind());
        }
        item.look_up(&hub, &apis, true).await.map_err(explain)?;
        let is_same = |stored| record::content(&template(stored)) == record::content(&item.object);
        ensure!(
            item.stored.as_ref().is_none_or(is_same),
            "the hub already has another {}, which would replace the member's; delete one of the two",
            item.address
        );
    }
    check_overrides(&hub, &items, &(&serde_json::from_value::<Cluster>(cluster)?).into()).await?;
    let (main, dependencies) = items.split_last().context("there is nothing to promote")?;
    let generated = options.policy(&hub, main, dependencies).await?;

    let mut results = Vec::new();
    let outcome = store(&hub, main, dependencies, generated.as_ref(), &mut results).await;
    options.printing.all(&results.iter().collect::<Vec<_>>()).await?;
    outcome.map(|()| ExitCode::SUCCESS)
}

impl Options {
    async fn member(&self, access: &Access) -> anyhow::Result<Endpoint> {
        let config = if self.cluster_kubeconfig.is_some() || self.cluster_context.is_some() {
            let kubeconfig = self.cluster_kubeconfig.as_deref().or(access.kubeconfig.as_deref());
            client::config(kubeconfig, self.cluster_context.as_deref()).await?
        } else {
            let mut config = access.config().await?;
            let hub = config.cluster_url.to_string();
            config.cluster_url =
                format!("{}{}", hub.trim_end_matches('/'), pennant_proxy::member_path(&self.cluster)).parse()?;
            // Retries would hide that the member is down.
            config.default_retry = false;
            config
        };
        Ok(Endpoint::new(Server::new(&self.cluster, client::from_config(config, &self.cluster)?), DryRun::None))
    }

    /// The dependencies that nothing manages yet, and then the object itself.
    async fn collect(&self, member: &Endpoint, hub: &Endpoint) -> anyhow::Result<Vec<Value>> {
        let [Wanted { kind, name: Some(name) }] = &kinds::parse(&self.what)?[..] else {
            bail!("name one object, as TYPE NAME or TYPE/NAME");
        };
        let [address] = &resolve(&discover(member).await?, kind, &hub.namespace(), name)?[..] else {
            bail!("{kind:?} stands for several types; name one");
        };
        let object = member.get(address).await.map_err(explain)?.with_context(|| format!("{address} not found"))?;
        ensure!(!is_managed(&object), "{address} is already managed by a hub");
        ensure!(object["metadata"]["deletionTimestamp"].is_null(), "{address} is being deleted");
        if let Some(owner) = controller(&object) {
            bail!("{address} is controlled by {owner}; promote that instead");
        }
        let mut found = Vec::new();
        if self.dependencies && address.id.key.namespace().is_some() {
            for (address, dependency) in referred_to(&object, member, hub).await? {
                match controller(&dependency) {
                    _ if is_managed(&dependency) => {}
                    Some(owner) => hub.warn(&format!("{address} is left to {owner}, which controls it")),
                    None => found.push(dependency),
                }
            }
        }
        found.push(object);
        Ok(found)
    }

    async fn policy(&self, hub: &Endpoint, main: &Item, dependencies: &[Item]) -> anyhow::Result<Option<Generated>> {
        if !self.auto_create_policy {
            return Ok(None);
        }
        let (mut policies, clusters) =
            (Policies::read(hub, [&main.address.id].into_iter()).await?, [self.cluster.clone()]);
        let mut generated = match &self.policy_name {
            None => {
                let generated = policies.generate(&main.object, main.stored.as_ref(), &clusters)?;
                generated
                    .with_context(|| format!("{} is of a kind or in a namespace that stays on the hub", main.address))?
            }
            Some(name) => {
                let address = policy::address(ObjectKey::new(&main.address.id.key.namespace, name));
                let mut policy = policy::blank(&address.id.key);
                policy::aim(&mut policy, &main.object, &clusters);
                Generated { stored: hub.get(&address).await.map_err(explain)?, address, policy }
            }
        };
        if let Some(stored) = generated.stored.as_ref().filter(|_| main.stored.is_some() && self.policy_name.is_none())
        {
            ensure!(
                stored["spec"]["placement"] == generated.policy["spec"]["placement"],
                "{} sends {} to other clusters, which would lose it; to adopt this member's too, have that policy name \
                 the member and set its conflictResolution: Overwrite",
                generated.address,
                main.address
            );
        }
        let spec = &mut generated.policy["spec"];
        (spec["conflictResolution"], spec["preserveResourcesOnDeletion"]) = ("Overwrite".into(), true.into());
        if self.dependencies {
            spec["propagateDeps"] = true.into();
        }
        if let Some(stored) = generated.stored.as_ref().filter(|_| self.policy_name.is_some()) {
            ensure!(record::covers(stored, &generated.policy), "{} exists; choose another name", generated.address);
            generated.policy = stored.clone();
        }
        policies.add(&generated.policy);
        for item in dependencies.iter().chain([main]) {
            if let Some(rival) =
                policies.claimant(&item.object, item.stored.as_ref()).filter(|it| it.id != generated.address.id)
            {
                bail!(
                    "{rival} would take {}, and overwrite it wherever it sends it; narrow that policy, or accept this \
                     with --auto-create-policy=false",
                    item.address
                );
            }
        }
        Ok(Some(generated))
    }
}

/// The member's objects that the hub's rules for this kind call its dependencies.
async fn referred_to(object: &Value, member: &Endpoint, hub: &Endpoint) -> anyhow::Result<Vec<(Address, Value)>> {
    let interpreter = Interpreter::read(&hub.server).await.context("cannot read the hub's interpreter rules")?;
    let (needs, apis) = (interpreter.dependencies(object).await?, Apis::read(&member.server).await?);
    let resource = |api_version: &str, kind: &str| {
        let served = apis.find(&GroupKind::new(api_version, kind), api_version);
        served.map(|it| it.resource.clone()).with_context(|| format!("it does not serve {api_version} {kind}"))
    };
    let (namespace, mut found) = (key_of(object).namespace, Vec::new());
    for wanted in needs.named {
        let address =
            Address::new(resource(&wanted.api_version, &wanted.kind)?, ObjectKey::new(&namespace, &wanted.name));
        match member.get(&address).await.map_err(explain)? {
            Some(dependency) => found.push((address, dependency)),
            None => hub.warn(&format!("{address} is referred to, but the member does not have it")),
        }
    }
    for wanted in needs.selected {
        let resource = resource(&wanted.api_version, &wanted.kind)?;
        for mut item in
            member.list(&resource, Some(&namespace), &wanted.labels.to_string(), None).await.map_err(explain)?
        {
            (item["apiVersion"], item["kind"]) = (wanted.api_version.as_str().into(), wanted.kind.as_str().into());
            found.push((Address::of(&resource, &item), item));
        }
    }
    Ok(found)
}

fn is_managed(object: &Value) -> bool {
    object["metadata"]["labels"][keys::MANAGED] == "true"
}

fn controller(object: &Value) -> Option<String> {
    let owner = object["metadata"]["ownerReferences"].as_array()?.iter().find(|owner| owner["controller"] == true)?;
    Some(format!("{} {}", owner["kind"].as_str()?, owner["name"].as_str()?))
}

fn template(object: &Value) -> Value {
    let mut template = record::content(object);
    let annotations = &mut template["metadata"]["annotations"];
    annotations[keys::CONFLICT_RESOLUTION] = "overwrite".into();
    // With it, the file that was applied to the member can be applied to the hub from now on.
    record::of(object).into_iter().for_each(|record| annotations[record::LAST_APPLIED] = record.into());
    template
}

/// An override that changed the object as it is adopted would restart its pods.
async fn check_overrides(hub: &Endpoint, items: &[Item], cluster: &placement::Cluster) -> anyhow::Result<()> {
    let mut overrides = OverrideIndex::default();
    let namespace = items.last().and_then(|item| item.address.id.key.namespace());
    let namespaced = namespace.map(|_| (ApiResource::erase::<OverridePolicy>(&()), namespace));
    for (resource, namespace) in
        namespaced.into_iter().chain([(ApiResource::erase::<ClusterOverridePolicy>(&()), None)])
    {
        match hub.list(&resource, namespace, "", None).await {
            Err(error) if has_code(&error, 403) => {
                hub.warn(&format!("you may not list {}, which could change it", resource.plural))
            }
            listed => {
                for mut policy in listed.map_err(explain)? {
                    let spec = serde_json::from_value(policy["spec"].take())
                        .ok()
                        .context("an override policy is malformed")?;
                    overrides.insert(policy::policy_key(&key_of(&policy)), spec);
                }
            }
        }
    }
    for Item { address, object, .. } in items {
        let mut original = object.clone();
        inert::restore(&mut original);
        let mut copy = original.clone();
        let applied: Vec<_> = overrides.apply(&mut copy, cluster)?.iter().map(ToString::to_string).collect();
        copy["metadata"] = original["metadata"].clone();
        ensure!(
            copy == original,
            "the override policies {} would change {address}; leave it out of them first",
            applied.join(", ")
        );
    }
    Ok(())
}

/// The object itself goes last, so that nothing is adopted until all else is in place.
async fn store(
    hub: &Endpoint,
    main: &Item,
    dependencies: &[Item],
    generated: Option<&Generated>,
    results: &mut Vec<Done>,
) -> anyhow::Result<()> {
    let mut hub = hub.clone();
    if let Some(name) = main.address.id.key.namespace() {
        let address =
            Address::new(ApiResource::erase::<k8s_openapi::api::core::v1::Namespace>(&()), ObjectKey::new("", name));
        if matches!(hub.get(&address).await, Ok(None)) {
            let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}});
            results.push(create(&hub, &address, &namespace, None).await?);
            // Nothing can be rehearsed in a namespace that is not there.
            if hub.dry_run == DryRun::Server {
                hub.dry_run = DryRun::Client;
            }
        }
    }
    for Item { address, object, stored, .. } in dependencies {
        results.push(create(&hub, address, object, stored.as_ref()).await?);
    }
    if let Some(generated) = generated {
        results.push(write::policy(&hub, generated).await?);
    }
    let created = create(&hub, &main.address, &main.object, main.stored.as_ref()).await;
    if let Some(policy) = results.last().filter(|_| generated.is_some() && created.is_err())
        && write::take_back(&hub, policy).await
    {
        results.pop();
    }
    results.push(created?);
    Ok(())
}

async fn create(hub: &Endpoint, address: &Address, object: &Value, stored: Option<&Value>) -> anyhow::Result<Done> {
    let (verb, object) = match stored {
        Some(stored) => ("unchanged", stored.clone()),
        None => {
            ("promoted", hub.create(address, object, OWN_MANAGER).await.map_err(explain).context(address.to_string())?)
        }
    };
    Ok(Done { address: address.clone(), verb, dry_run: hub.dry_run, object })
}
