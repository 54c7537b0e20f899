//! `register`: gets a cluster its certificate with a bootstrap token, and deploys its Pull agent.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, ensure};
use jiff::SignedDuration;
use kube::api::{Patch, PatchParams};
use pennant_crds::keys;
use pennant_crds::operator::PodOptions;
use pennant_enrollment::authority::{CaHash, HubUrl};
use pennant_enrollment::token::Token;
use pennant_enrollment::{DEFAULT_LIFETIME, Enrollment, identity, parse_lifetime};
use pennant_install::standalone::Site;
use pennant_runtime::description::{self, Description};
use pennant_runtime::hub::Identity;
use pennant_runtime::server::Server;
use pennant_runtime::{client, member};
use serde_json::json;

use super::account::MemberAccess;
use super::{api, duration, find};
use crate::access::Access;
use crate::output::say;

/// The agent's namespace in the member, unless `--namespace` names another.
pub fn namespace(access: &Access) -> anyhow::Result<&str> {
    let namespace = access.namespace.as_deref().unwrap_or("pennant-member");
    ensure!(namespace.chars().all(|it| it.is_ascii_alphanumeric() || it == '-'), "--namespace is not a valid name");
    Ok(namespace)
}

#[derive(Clone, Debug, clap::Args)]
#[command(after_help = "This command has no kubeconfig for the hub: --kubeconfig and --context name the member here. \
                        The agent runs in --namespace [default: pennant-member].")]
pub struct Options {
    /// Where both this command and the agent reach the hub, such as https://hub.example.com:6443
    hub: HubUrl,
    /// From `pennantctl token create`. A cluster that is registered needs none
    #[arg(long, env = "PENNANT_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// From `pennantctl token hash`
    #[arg(long, value_name = "HASH", visible_alias = "ca-cert-hash")]
    discovery_token_ca_cert_hash: CaHash,
    /// The name of the Cluster
    #[arg(long, value_name = "NAME", value_parser = identity::parse_name)]
    cluster_name: String,
    #[command(flatten)]
    description: description::Flags,
    #[command(flatten)]
    member: MemberAccess,
    /// Pennant's image, as REPOSITORY:TAG
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    image: String,
    /// A Secret in the agent's namespace with which to pull it; repeat the flag for more
    #[arg(long, value_name = "NAME")]
    image_pull_secret: Vec<String>,
    /// How many agents run. One leads
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(i32).range(1..))]
    replicas: i32,
    /// How long a certificate is to last; it is renewed after a third of that [default: 2160h]
    #[arg(long, value_name = "DURATION", value_parser = parse_lifetime)]
    certificate_lifetime: Option<SignedDuration>,
    /// How long to wait for the Cluster to be Ready; 0s does not wait
    #[arg(long, value_name = "DURATION", default_value = "3m", value_parser = duration)]
    wait: Duration,
}

pub async fn run(options: Options, access: &Access) -> anyhow::Result<ExitCode> {
    let name = &options.cluster_name;
    let token = options.token.as_deref().map(Token::parse).transpose().context("--token")?;
    let member = match options.member.reach(name, access).await? {
        Some(reached) => reached.server,
        None => Server::new(name, client::from_config(access.config().await?, name)?),
    };
    let id = member::id(&member).await.context("cannot read the member's kube-system namespace")?;
    ensure!(Identity::read(&member).await?.is_none(), "that kubeconfig is a hub's own; give the member's");
    let site = Site::open(&member, namespace(access)?).await?;
    site.provide_namespace().await?;

    let enrollment = Enrollment {
        cluster: name.clone(),
        hub: options.hub.clone(),
        ca_hash: options.discovery_token_ca_cert_hash.clone(),
        store: site.store(),
        lifetime: options.certificate_lifetime.unwrap_or(DEFAULT_LIFETIME),
    };
    let description = Description::from(options.description.clone());
    let mut is_new = false;
    let take_token = |_: Option<&_>| {
        is_new = true;
        token.context("this cluster has no certificate that the hub accepts; give a --token")
    };
    let credentials = enrollment.ensure(&id, &description, take_token).await?;
    let hub = credentials.connect(&enrollment.hub).await?;
    if !is_new {
        try_description(&hub, name, &id, &description).await?;
    }
    say(format_args!("cluster/{name} {}", if is_new { "registered" } else { "is already registered" }));

    site.deploy(&enrollment, description, &options.image, options.pod_options(&credentials.registration.id)?).await?;
    say(format_args!("its agent is the Deployment {}", site.deployment()));
    if !options.wait.is_zero() {
        tokio::time::timeout(options.wait, ready(&hub, name)).await.ok().with_context(|| {
            format!("Cluster {name} is not Ready yet; look at the pods of {} in the member", site.deployment())
        })?;
        say(format_args!("cluster/{name} is Ready"));
    }
    Ok(ExitCode::SUCCESS)
}

impl Options {
    fn pod_options(&self, registration: &str) -> serde_json::Result<PodOptions> {
        let lifetime = self.certificate_lifetime.map(|lifetime| ("certificate-lifetime", format!("{lifetime:#}")));
        serde_json::from_value(json!({
            "replicas": self.replicas,
            "imagePullSecrets": Vec::from_iter(self.image_pull_secret.iter().map(|name| json!({"name": name}))),
            "extraArgs": serde_json::Value::from_iter(lifetime),
            // A new registration restarts the agent, since it may come with a new Cluster.
            "podAnnotations": {keys::REGISTRATION: registration},
        }))
    }
}

/// The agent could only log a refusal, so it is asked for here, where someone reads it.
async fn try_description(hub: &Server, name: &str, id: &str, description: &Description) -> anyhow::Result<()> {
    let cluster = find(hub, name).await?.with_context(|| format!("Cluster {name} has just gone; try again"))?;
    ensure!(
        cluster.metadata.deletion_timestamp.is_none(),
        "Cluster {name} is being removed; finish that with unregister, and then register again"
    );
    ensure!(
        cluster.spec.id.as_deref().is_none_or(|known| known == id),
        "Cluster {name} is another member, as its spec.id is not {id}; if this one was rebuilt, clear spec.id"
    );
    let Some(patch) = description.patch(&cluster, id) else { return Ok(()) };
    match hub.call(api(hub).patch(name, &PatchParams::default().dry_run(), &Patch::Merge(patch))).await {
        Err(error) if !error.is_conflict() => Err(error).context("the hub refuses the --cluster-* flags"),
        _ => Ok(()),
    }
}

/// Errors are waited out, as the hub's API servers may need a moment to honour the new rights.
async fn ready(hub: &Server, name: &str) {
    while !find(hub, name).await.is_ok_and(|found| found.is_some_and(|cluster| cluster.is_ready())) {
        tokio::time::sleep(Duration::from_millis(500)).await;
    }
}
