//! `join`: registers a Push member, or gives one that is registered a new token.

mod vacancy;

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, ensure};
use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::Secret;
use kube::api::{ApiResource, Patch, PostParams};
use kube::runtime::wait::await_condition;
use kube::{Config, Resource, ResourceExt};
use pennant_crds::cluster::{Cluster, ClusterSpec, LocalSecretReference, SyncMode};
use pennant_crds::keys;
use pennant_runtime::description::{self, Description};
use pennant_runtime::member::{self, token::Grant};
use pennant_runtime::object::{ObjectKey, Raw};
use pennant_runtime::server::Server;
use pennant_runtime::watch::{self, Scope};
use serde_json::{Value, json};

use super::account::{Account, MemberAccess, Reached};
use super::{api, check_name, duration, edit, find};
use crate::access::Access;
use crate::output::{say, warn};

#[derive(Clone, Debug, clap::Args)]
pub struct Options {
    /// The name of the Cluster
    name: String,
    #[command(flatten)]
    member: MemberAccess,
    #[command(flatten)]
    description: description::Flags,
    /// The URL at which the hub reaches the member [default: the Cluster's, or else the kubeconfig's]
    #[arg(long, value_name = "URL")]
    api_endpoint: Option<String>,
    /// An http, https or socks5 proxy in between, or "" for none [default: the Cluster's, or else the kubeconfig's]
    #[arg(long, value_name = "URL")]
    proxy_url: Option<String>,
    /// How long to wait for the Cluster to be Ready; 0s does not wait
    #[arg(long, value_name = "DURATION", default_value = "60s", value_parser = duration)]
    wait: Duration,
    /// Make every check, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub async fn run(options: Options, access: &Access) -> anyhow::Result<ExitCode> {
    let name = &options.name;
    check_name(name)?;
    let hub = access.hub().await?;
    let reached = options.member.reach(name, access).await?;
    let member = reached.context("say which cluster joins, with --cluster-kubeconfig or --cluster-context")?;
    let clusters = watch::list(&hub, &ApiResource::erase::<Cluster>(&()), Scope::default()).await;
    let clusters = clusters.context("cannot list Clusters; check that --kubeconfig is the hub's")?;
    let clusters = clusters.iter().map(without_status).collect::<anyhow::Result<Vec<_>>>()?;
    ensure!(member::id(&hub).await? != member.id, "that kubeconfig is the hub's own; give the member's");

    let wanted = options.new_cluster(&member)?;
    let existing = vacancy::check(&wanted, &clusters)?;
    let account = Account::of(&hub, name).await?;
    // What the hub will refuse should leave nothing behind in the member.
    let planned = options.register(&hub, &wanted, existing, true).await?;
    let keeps_authority =
        existing.is_some() && options.api_endpoint.is_none() && takes_another_way(&planned.spec, &wanted.spec);
    if keeps_authority {
        let kept = planned.spec.api_endpoint.as_deref().unwrap_or_default();
        warn(format_args!("the Cluster keeps its endpoint {kept} and its authority; --api-endpoint replaces both"));
    }
    if planned.spec.proxy_url.as_ref().is_some_and(|url| url.contains('@')) {
        warn("warning: anyone who may read the Cluster sees the proxy's login, in spec.proxyURL");
    }
    if planned.spec.insecure_skip_tls_verification {
        warn("warning: the hub will not verify the member's certificate, as spec.insecureSkipTLSVerification is set");
    }
    if options.dry_run {
        say(format_args!("cluster/{name} joined, as the ServiceAccount {} (dry run)", account.0));
        return Ok(ExitCode::SUCCESS);
    }

    let grant = account.grant(&member.server).await?;
    let expires = grant.expires;
    // The Cluster goes first: of two members that ask for one name, only the winner may write the Secret.
    let cluster = options.register(&hub, &wanted, existing, false).await?;
    store(&hub, &cluster, grant, &member.config, keeps_authority).await?;
    say(format_args!("cluster/{name} joined; the agent renews its token, which lasts until {expires}"));
    if !options.wait.is_zero() {
        until_ready(&hub, name, options.wait).await?;
        say(format_args!("cluster/{name} is Ready"));
    }
    Ok(ExitCode::SUCCESS)
}

/// An agent writes the status, and one that cannot be read must keep no other cluster out.
fn without_status(raw: &Raw) -> anyhow::Result<Cluster> {
    let kube::api::Object::<ClusterSpec, Value> { metadata, spec, .. } = raw.parse()?;
    Ok(Cluster { metadata, spec, status: None })
}

impl Options {
    fn new_cluster(&self, Reached { config, id, .. }: &Reached) -> anyhow::Result<Cluster> {
        ensure!(
            config.tls_server_name.is_none() || self.api_endpoint.is_some(),
            "a Cluster has no place for the kubeconfig's tls-server-name; give --api-endpoint a URL that the member's \
             certificate names"
        );
        let mut cluster = Description::from(self.description.clone()).new_cluster(&self.name, id);
        let endpoint = self.api_endpoint.clone().unwrap_or_else(|| config.cluster_url.to_string());
        let spec = &mut cluster.spec;
        spec.sync_mode = SyncMode::Push;
        spec.api_endpoint = Some(endpoint.trim_end_matches('/').to_owned());
        spec.proxy_url = self.proxy_url.clone().or_else(|| kubeconfig_proxy(config)).filter(|url| !url.is_empty());
        spec.insecure_skip_tls_verification = config.accept_invalid_certs;
        spec.secret_ref =
            Some(LocalSecretReference { namespace: keys::CLUSTER_NAMESPACE.into(), name: self.name.clone() });
        Ok(cluster)
    }

    async fn register(
        &self,
        hub: &Server,
        wanted: &Cluster,
        existing: Option<&Cluster>,
        dry_run: bool,
    ) -> anyhow::Result<Cluster> {
        let Some(existing) = existing else {
            let params = PostParams { dry_run, ..PostParams::default() };
            return hub.call(api(hub).create(&params, wanted)).await.context("the hub refuses the Cluster");
        };
        let edited = edit(hub, &self.name, dry_run, |current| {
            ensure!(current.uid() == existing.uid(), "Cluster {} has just been replaced; try again", self.name);
            Ok(Some(self.changes(wanted, current)))
        });
        Ok(edited.await?.unwrap_or_else(|| existing.clone()))
    }

    /// Someone who only wants a new token gives no flags, so the way to the member and its description then stay.
    fn changes(&self, wanted: &Cluster, current: &Cluster) -> Value {
        let (spec, described) = (&wanted.spec, self.description != description::Flags::default());
        let id = spec.id.as_deref().unwrap_or_default();
        let patch = described.then(|| Description::from(self.description.clone()).patch(current, id));
        let mut patch = patch.flatten().unwrap_or_default();
        (patch["spec"]["id"], patch["spec"]["secretRef"]) = (json!(id), json!(spec.secret_ref));
        if self.api_endpoint.is_some() || current.spec.api_endpoint.is_none() {
            patch["spec"]["apiEndpoint"] = json!(spec.api_endpoint);
        }
        if self.proxy_url.is_some() {
            patch["spec"]["proxyURL"] = json!(spec.proxy_url);
        }
        patch
    }
}

/// Whether the hub meets certificates that the kubeconfig's authority need not have signed.
fn takes_another_way(hub: &ClusterSpec, kubeconfig: &ClusterSpec) -> bool {
    hub.api_endpoint.as_deref().map(|url| url.trim_end_matches('/')) != kubeconfig.api_endpoint.as_deref()
        || hub.proxy_url.as_ref().is_some_and(|url| url.starts_with("https:"))
}

/// kube falls back on the environment, whose proxy is this machine's and not the hub's.
fn kubeconfig_proxy(config: &Config) -> Option<String> {
    let local = ["HTTPS_PROXY", "https_proxy"].map(|name| std::env::var(name).ok()?.parse::<http::Uri>().ok());
    config.proxy_url.as_ref().filter(|_| !local.contains(&config.proxy_url)).map(ToString::to_string)
}

/// The Secret goes with the Cluster.
async fn store(
    hub: &Server,
    cluster: &Cluster,
    grant: Grant,
    member: &Config,
    keeps_authority: bool,
) -> anyhow::Result<()> {
    let key = ObjectKey::new(keys::CLUSTER_NAMESPACE, &cluster.name_any());
    let mut secret = grant.into_fields();
    secret["metadata"]["name"] = json!(key.name);
    secret["metadata"]["ownerReferences"] = json!([cluster.owner_ref(&())]);
    let token_alone = secret.clone();
    // A kubeconfig that verifies nothing says nothing about the authority.
    if member.root_cert.is_some() || !member.accept_invalid_certs {
        let roots = member.root_cert.iter().flatten().map(|der| pem::encode(&pem::Pem::new("CERTIFICATE", &der[..])));
        secret["data"]["caBundle"] = json!(ByteString(roots.collect::<String>().into()));
    }
    let target = hub.object(&ApiResource::erase::<Secret>(&()), &key);
    let patch = if keeps_authority { token_alone } else { secret.clone() };
    let written = match target.patch(&Patch::Merge(patch)).await {
        Err(error) if error.is_missing(&key) => target.create(&secret).await,
        patched => patched,
    };
    written.map(drop).with_context(|| format!("cannot write the Secret {key}; once that is mended, join again"))
}

async fn until_ready(hub: &Server, name: &str, wait: Duration) -> anyhow::Result<()> {
    let ready = await_condition(api(hub), name, |cluster: Option<&Cluster>| cluster.is_some_and(Cluster::is_ready));
    // However the watch ends, the Cluster says how things stand.
    tokio::time::timeout(wait, ready).await.ok();
    let cluster = find(hub, name).await?.context("the Cluster has been deleted meanwhile")?;
    let why = cluster.ready_condition().map_or("no agent has looked at it; check that one runs", |it| &it.message);
    ensure!(
        cluster.is_ready(),
        "it is not Ready: {why}\nIf the hub reaches it another way, join again with --api-endpoint or --proxy-url."
    );
    Ok(())
}
