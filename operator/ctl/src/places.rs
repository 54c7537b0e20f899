//! Where a command looks: the hub, and members through the hub's proxy.

use std::time::Duration;

use anyhow::{Context, bail, ensure};
use http::Request;
use http::header::ACCEPT;
use kube::api::ApiResource;
use kube::{Client, Config};
use pennant_crds::cluster::Cluster;
use pennant_runtime::server::{Error, Server, describe};
use serde::de::DeserializeOwned;

use crate::access::Access;

/// In a CLUSTER column. No Cluster can have this name.
const HUB: &str = "Hub";
/// A little longer than the proxy waits for an agent, so that its reason is heard.
const DEADLINE: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Scope {
    #[value(alias = "karmada")]
    Hub,
    Members,
    All,
}

#[derive(Clone, Debug, clap::Args)]
pub struct Selection {
    /// Where to look; --clusters alone means members
    #[arg(long, short = 's', value_name = "SCOPE")]
    operation_scope: Option<Scope>,
    /// Only these members
    #[arg(long, short = 'C', visible_alias = "cluster", value_delimiter = ',', value_name = "NAMES")]
    clusters: Vec<String>,
}

impl Selection {
    pub async fn places(&self, access: &Access, default: Scope) -> anyhow::Result<Vec<Place>> {
        let scope = self.operation_scope.unwrap_or(if self.clusters.is_empty() { default } else { Scope::Members });
        ensure!(
            scope != Scope::Hub || self.clusters.is_empty(),
            "--clusters: the scope is the hub; use -s members or all"
        );
        let hub = Place::hub(access.config().await?)?;
        let mut names = self.clusters.clone();
        if scope != Scope::Hub && names.is_empty() {
            let (server, clusters) = (Server::new("hub", hub.client.clone()), ApiResource::erase::<Cluster>(&()));
            let listed = server.list_metadata(&clusters, None).await.context("cannot list the hub's Clusters")?;
            names.extend(listed.into_iter().filter_map(|metadata| metadata.name));
            ensure!(scope == Scope::All || !names.is_empty(), "the hub has no members");
        }
        names.sort();
        names.dedup();
        let members = names.into_iter().map(|name| hub.member(name));
        (scope != Scope::Members).then(|| Ok(hub.clone())).into_iter().chain(members).collect()
    }
}

/// One API server. All share the hub's client, so a credential plugin runs once.
#[derive(Clone)]
pub struct Place {
    pub name: String,
    /// Goes before every path.
    pub root: String,
    pub client: Client,
}

impl Place {
    pub fn hub(mut config: Config) -> anyhow::Result<Self> {
        // Retries would hide for minutes that a member or the proxy is down.
        config.default_retry = false;
        Ok(Self { name: HUB.into(), root: String::new(), client: config.try_into()? })
    }

    fn member(&self, name: String) -> anyhow::Result<Self> {
        if !pennant_proxy::is_cluster_name(&name) {
            bail!("--clusters: {name:?} is no cluster's name; `pennantctl get clusters` lists them");
        }
        Ok(Self { root: pennant_proxy::member_path(&name), name, client: self.client.clone() })
    }

    pub fn is_member(&self) -> bool {
        !self.root.is_empty()
    }

    pub fn request(&self, path: &str, accept: &str) -> Result<Request<Vec<u8>>, Error> {
        let request = Request::get(format!("{}{path}", self.root)).header(ACCEPT, accept).body(Vec::new());
        Ok(request.map_err(kube::core::request::Error::BuildRequest)?)
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str, accept: &str) -> Result<T, Error> {
        self.in_time(self.client.request(self.request(path, accept)?)).await
    }

    pub async fn in_time<T>(&self, call: impl Future<Output = kube::Result<T>>) -> Result<T, Error> {
        match tokio::time::timeout(DEADLINE, call).await {
            Ok(Ok(answer)) => Ok(answer),
            Ok(Err(kube::Error::Api(status))) => Err(Error::Refused(status)),
            Ok(Err(error)) => Err(Error::Unreachable(describe(&error))),
            Err(_) => Err(Error::Unreachable(format!("no answer in {} s", DEADLINE.as_secs()))),
        }
    }

    /// `problem` with this place's name, which the proxy's own messages already have.
    pub fn blame(&self, problem: impl std::fmt::Display) -> String {
        let (problem, name) = (problem.to_string(), &self.name);
        let problem = problem.trim().trim_start_matches(&format!("cluster {name}: "));
        let problem = match problem {
            "404 page not found" | "service unavailable" if self.is_member() => {
                "the hub does not serve the member proxy at present; check its webhook"
            }
            other => other,
        };
        format!("{name}: {}", crate::columns::printable(problem))
    }
}
