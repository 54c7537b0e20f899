//! Removes a control plane from the host cluster. Its data stays, unless the namespace is purged.

use std::io::{IsTerminal, stdin};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use k8s_openapi::api::core::v1::{Namespace, Secret};
use kube::api::{ApiResource, DeleteParams, ListParams};
use kube::{Api, ResourceExt};
use pennant_crds::operator::Pennant;
use pennant_runtime::server::Server;

use super::{Release, finish, helm, is_installed, namespace};
use crate::access::Access;
use crate::output::{say, warn};

#[derive(clap::Args)]
#[command(after_help = "--kubeconfig and --context name the host cluster. The namespace is pennant-system by default.")]
pub struct Options {
    #[command(flatten)]
    release: Release,
    /// Do not ask
    #[arg(long, short)]
    force: bool,
    /// Also delete the namespace, and with it etcd's volumes and the hub's keys. This destroys the hub
    #[arg(long)]
    purge_namespace: bool,
    /// Say what would happen, and remove nothing
    #[arg(long)]
    dry_run: bool,
}

pub async fn run(options: Options, access: &Access) -> anyhow::Result<ExitCode> {
    let (name, namespace, config) = (&options.release.name, namespace(access), access.config().await?);
    let host = access.hub().await?;
    let is_installed = is_installed(access, name).await?;
    let outcome = if options.purge_namespace {
        check_purge(&host, namespace, name).await.context("--purge-namespace")?;
        "The namespace is deleted, with etcd's volumes and the hub's keys: the hub is lost for good"
    } else if is_installed {
        "etcd's volumes and the hub's keys stay, and `pennantctl init` resumes the same hub"
    } else {
        say(format_args!("{namespace} has no release {name}; there is nothing to remove"));
        return Ok(ExitCode::SUCCESS);
    };
    say(format_args!("Removing {name} from {namespace} on {}.", config.cluster_url));
    say(format_args!("{outcome}. Members are not touched."));
    if options.dry_run {
        return Ok(ExitCode::SUCCESS);
    }
    if !options.force {
        ensure!(stdin().is_terminal(), "there is no terminal to ask on; add --force");
        warn("Go on? [y/N]");
        let answer = stdin().lines().next().transpose()?.unwrap_or_default();
        ensure!(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()), "nothing was removed");
    }

    if is_installed {
        finish(helm(access).args(["uninstall", "--"]).arg(name)).await?;
        say(format_args!("release {name} uninstalled"));
    }
    if options.purge_namespace {
        host.call(Api::<Namespace>::all(host.client()).delete(namespace, &DeleteParams::default())).await?;
        say(format_args!("namespace/{namespace} deleted"));
    }
    Ok(ExitCode::SUCCESS)
}

/// A slip in `--namespace` or `--context` must not cost a namespace, nor a purge of one hub cost another.
async fn check_purge(host: &Server, namespace: &str, release: &str) -> anyhow::Result<()> {
    ensure!(namespace != "default" && !namespace.starts_with("kube-"), "{namespace} belongs to Kubernetes");
    let secrets = host.list_metadata(&ApiResource::erase::<Secret>(&()), Some(namespace)).await?;
    let owners = secrets.into_iter().filter_map(|secret| secret.labels?.remove("operator.pennant.dev/install"));
    let mut installs: Vec<String> = owners.collect();
    ensure!(
        installs.iter().any(|install| install == release),
        "{namespace} holds no keys of an install named {release}"
    );
    let pennants = host.call(Api::<Pennant>::namespaced(host.client(), namespace).list(&ListParams::default())).await?;
    installs.extend(pennants.iter().map(ResourceExt::name_any));
    match installs.iter().find(|install| *install != release) {
        Some(other) => {
            anyhow::bail!("{namespace} also holds the install {other}; to lose both, delete it with kubectl")
        }
        None => Ok(()),
    }
}
