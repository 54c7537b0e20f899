//! `token`: bootstrap tokens, with which a cluster registers itself in Pull mode.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, ensure};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Secret;
use kube::Api;
use kube::api::{ApiResource, ListParams};
use pennant_crds::cluster::SyncMode;
use pennant_crds::keys;
use pennant_enrollment::authority::{self, CaHash};
use pennant_enrollment::limits;
use pennant_enrollment::token::{self, Terms, Token};
use pennant_runtime::object::ObjectKey;
use pennant_runtime::server::Server;

use crate::access::Access;
use crate::cluster::{duration, find};
use crate::columns::Columns;
use crate::output::{say, warn};

#[derive(Clone, Debug, clap::Args)]
pub struct Options {
    #[command(subcommand)]
    verb: Verb,
}

#[derive(Clone, Debug, clap::Subcommand)]
enum Verb {
    /// Make a token, and print it
    Create(Box<Create>),
    /// List the tokens, without their secret halves
    List,
    /// Delete tokens. The clusters that they registered are not affected
    Delete {
        /// A token, or its id
        #[arg(required = true, value_name = "TOKEN")]
        tokens: Vec<String>,
    },
    /// Print the hash by which a member verifies the hub
    Hash,
}

/// In a pattern, a `*` at the end stands for any text. An empty list allows nothing.
#[derive(Clone, Debug, clap::Args)]
struct Create {
    /// How long the token lasts; 0 is for ever
    #[arg(long, value_name = "DURATION", default_value = "24h", value_parser = duration)]
    ttl: Duration,
    /// A note for `token list`
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// The names that its holder may take, such as shop-*,edge-1 [default: any that is free]
    #[arg(long, value_name = "PATTERNS", value_parser = patterns)]
    allow_names: Option<String>,
    /// The labels that those clusters may ever give themselves, such as env=edge,site=* [default: any]
    #[arg(long, value_name = "PATTERNS", value_parser = label_patterns)]
    allow_labels: Option<String>,
    /// The same for their provider
    #[arg(long, value_name = "PATTERNS", value_parser = patterns)]
    allow_providers: Option<String>,
    /// The same for their region
    #[arg(long, value_name = "PATTERNS", value_parser = patterns)]
    allow_regions: Option<String>,
    /// The same for their zones
    #[arg(long, value_name = "PATTERNS", value_parser = patterns)]
    allow_zones: Option<String>,
    /// Let this Pull member register again, once. It keeps its Cluster, and its earlier certificates stop working
    #[arg(long, value_name = "NAME", conflicts_with = "allow_names")]
    replace: Option<String>,
    /// Print the command to run on the member, in place of the token
    #[arg(long)]
    print_register_command: bool,
}

fn patterns(text: &str) -> Result<String, &'static str> {
    let all: Vec<_> = text.split(',').map(str::trim).filter(|pattern| !pattern.is_empty()).collect();
    let is_valid = |pattern: &&str| {
        let start = pattern.strip_suffix('*').unwrap_or(pattern);
        start.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_./=".contains(letter))
    };
    all.iter().all(is_valid).then(|| all.join(",")).ok_or("separate values by commas; a * may only end one")
}

fn label_patterns(text: &str) -> Result<String, &'static str> {
    let all = patterns(text)?;
    let is_valid = all.split_terminator(',').all(|pattern| pattern.contains('=') || pattern.ends_with('*'));
    is_valid.then_some(all).ok_or("write each as KEY=VALUE, or as KEY=* for any value")
}

pub async fn run(Options { verb }: Options, access: &Access) -> anyhow::Result<ExitCode> {
    let hub = access.hub().await?;
    match verb {
        Verb::Create(options) => create(&hub, *options, access).await?,
        Verb::List => list(&hub).await?,
        Verb::Delete { tokens } => delete(&hub, &tokens).await?,
        Verb::Hash => say(hash(&hub).await?),
    }
    Ok(ExitCode::SUCCESS)
}

async fn create(hub: &Server, options: Create, access: &Access) -> anyhow::Result<()> {
    // This also keeps a token from being left in a cluster that is no hub.
    let hash = hash(hub).await?;
    let Create { allow_names, allow_labels, allow_providers, allow_regions, allow_zones, .. } = options;
    let given = [allow_names, allow_labels, allow_providers, allow_regions, allow_zones];
    let limits = limits::KINDS.into_iter().zip(given).filter_map(|((key, _), list)| Some((key.to_owned(), list?)));
    let expires = (!options.ttl.is_zero()).then(|| Timestamp::now().checked_add(options.ttl));
    let expires = expires.transpose().ok().context("--ttl is too long; 0 is for ever")?;
    let mut terms = Terms { expires, description: options.description, annotations: limits.collect() };
    if let Some(name) = &options.replace {
        let cluster = find(hub, name).await?.with_context(|| format!("--replace: the hub has no Cluster {name}"))?;
        ensure!(cluster.spec.sync_mode == SyncMode::Pull, "--replace: Cluster {name} is in Push mode; join it again");
        terms.allow_replacing(&cluster.metadata);
    }
    let token = Token::generate();
    hub.object(&secrets(), &key(&token.id)).create(&token.secret(&terms)).await.context("cannot store the token")?;
    if !options.print_register_command {
        say(token.expose());
        return Ok(());
    }
    let url = access.config().await?.cluster_url.to_string();
    say(format_args!(
        "pennantctl register {} --token {} --discovery-token-ca-cert-hash {hash} --cluster-name {} --image IMAGE",
        url.trim_end_matches('/'),
        token.expose(),
        options.replace.as_deref().unwrap_or("NAME"),
    ));
    warn("run that on the member, with the words in capitals filled in and a URL at which it reaches the hub");
    Ok(())
}

async fn hash(hub: &Server) -> anyhow::Result<CaHash> {
    let advice = "check that the kubeconfig is the hub's, and that the operator's has certificate-authority-data";
    let bundle = authority::published(hub).await.context(advice)?;
    CaHash::each(&bundle).next().map(|(hash, _)| hash).context("the hub publishes no certificate as its authority")
}

async fn list(hub: &Server) -> anyhow::Result<()> {
    let by_type = ListParams::default().fields(&format!("type={}", token::SECRET_TYPE));
    let secrets = hub.call(Api::<Secret>::namespaced(hub.client(), token::NAMESPACE).list(&by_type)).await?;
    let row = |(id, terms): (String, Terms)| {
        let expires = match terms.expires {
            _ if terms.has_expired(Timestamp::now()) => "expired".to_owned(),
            Some(time) => time.to_string(),
            None => "never".to_owned(),
        };
        let limit = |(key, kind): &(&str, &str)| Some(format!("{kind}s=[{}]", terms.annotations.get(*key)?));
        let replaces = terms.annotations.contains_key(keys::REPLACES).then(|| "replaces".to_owned());
        let limits: Vec<_> = replaces.into_iter().chain(limits::KINDS.iter().filter_map(limit)).collect();
        let limits = if limits.is_empty() { "none".to_owned() } else { limits.join(" ") };
        vec![id, expires, limits, terms.description.unwrap_or_default()]
    };
    let header = ["ID", "EXPIRES", "LIMITS", "DESCRIPTION"].map(str::to_owned).to_vec();
    let rows = secrets.iter().filter_map(Terms::read).map(row);
    Columns::default().print(&Vec::from_iter([header].into_iter().chain(rows)));
    Ok(())
}

async fn delete(hub: &Server, tokens: &[String]) -> anyhow::Result<()> {
    let ids: Vec<_> = tokens.iter().map(|token| token.split('.').next().unwrap_or_default()).collect();
    ensure!(ids.iter().all(|id| token::is_id(id)), "a token's id is 6 letters or digits; see `pennantctl token list`");
    for id in ids {
        let key = key(id);
        let target = hub.object(&secrets(), &key);
        let Some(found) = target.get().await? else {
            say(format_args!("the hub has no token {id}"));
            continue;
        };
        ensure!(Terms::read(&found.parse()?).is_some(), "the token {id} is not for joining a hub, so it is left alone");
        target.delete(found.uid(), None).await?;
        say(format_args!("token {id} deleted"));
    }
    Ok(())
}

fn secrets() -> ApiResource {
    ApiResource::erase::<Secret>(&())
}

fn key(id: &str) -> ObjectKey {
    ObjectKey::new(token::NAMESPACE, &token::secret_name(id))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_that_could_never_match_is_refused() {
        for (text, want) in [
            ("env=edge, site=*,", Some("env=edge,site=*")),
            ("example.com/*", Some("example.com/*")),
            ("", Some("")),
            ("env", None),
            ("*=edge", None),
            ("a=b c=d", None),
        ] {
            assert_eq!(label_patterns(text).ok().as_deref(), want, "{text}");
        }
    }
}
