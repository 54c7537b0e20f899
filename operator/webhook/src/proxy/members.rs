//! The way into each member that is in use. Nothing is watched, and nothing is kept of a member that is not.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use axum::http::StatusCode;
use k8s_openapi::api::core::v1::Secret;
use kube::{Api, Client, ResourceExt};
use parking_lot::Mutex;
use pennant_crds::cluster::{Cluster, ClusterSpec, LocalSecretReference, SyncMode};
use pennant_crds::keys::CLUSTER_NAMESPACE;
use pennant_enrollment::identity::Registration;
use pennant_proxy::Failure;
use pennant_proxy::tunnel::Tunnel;
use pennant_runtime::member::{self, Credentials};
use pennant_runtime::server::{Error, Server};
use tokio::sync::OnceCell;

use super::identity;
use super::summons::Summons;

/// How long a link takes new requests. It bounds how long an agent's tunnel outlives its rights.
const LINK_LASTS: Duration = Duration::from_mins(10);
const TUNNEL_DEADLINE: Duration = Duration::from_secs(10);

pub struct Members {
    pub hub: Server,
    pub summons: Summons,
    links: Mutex<HashMap<String, Weak<Link>>>,
}

/// All that a link is made from. It is read for each request, so a change has its effect at once.
#[derive(PartialEq)]
struct Route {
    uid: Option<String>,
    /// The tunnel of an agent that has been replaced must get no further request.
    registration: Option<Registration>,
    spec: ClusterSpec,
    own: Option<Credentials>,
    impersonator: Option<Credentials>,
}

impl Route {
    fn new(cluster: &Cluster, own: Option<Credentials>, impersonator: Option<Credentials>) -> Self {
        let spec = ClusterSpec { taints: Vec::new(), ..cluster.spec.clone() };
        Self { uid: cluster.uid(), registration: Registration::of(&cluster.metadata), spec, own, impersonator }
    }
}

struct Link {
    route: Route,
    clients: OnceCell<Clients>,
    has_administrators: OnceCell<()>,
}

struct Clients {
    /// With all of Pennant's rights.
    own: Server,
    impersonator: Client,
    tunnel: Option<Tunnel>,
}

impl Members {
    pub fn new(hub: Server) -> Self {
        Self { hub, summons: Summons::new(), links: Mutex::default() }
    }

    /// A client that may impersonate in the member.
    pub async fn client(&self, name: &str, for_administrator: bool) -> Result<Client, Failure> {
        let cluster = self.hub.call(Api::<Cluster>::all(self.hub.client()).get_opt(name)).await.map_err(hub_failure)?;
        let cluster = cluster.ok_or_else(|| Failure::new(StatusCode::NOT_FOUND, "the hub has no such Cluster"))?;
        let link = self.link(name, self.route(&cluster).await?);
        let connect = link.clients.get_or_try_init(|| self.connect(&cluster, &link.route));
        let silent = |_| Failure::unreachable("its agent has opened no tunnel; check that it runs, and is up to date");
        let clients = tokio::time::timeout(TUNNEL_DEADLINE, connect).await.map_err(silent)??;
        if for_administrator {
            match link.has_administrators.get_or_try_init(|| identity::admit_administrators(&clients.own)).await {
                Ok(()) => {}
                Err(error @ Error::Unreachable(_)) => return Err(Failure::unreachable(error.to_string())),
                // The member's owner may have admitted the caller by other means.
                Err(error) => tracing::warn!(member = name, %error, "cannot admit the hub's administrators"),
            }
        }
        Ok(clients.impersonator.clone())
    }

    async fn route(&self, cluster: &Cluster) -> Result<Route, Failure> {
        let own = self.credentials(cluster.spec.secret_ref.as_ref()).await?;
        let impersonator = self.credentials(cluster.spec.impersonator_secret_ref.as_ref()).await?;
        Ok(Route::new(cluster, own, impersonator))
    }

    async fn credentials(&self, reference: Option<&LocalSecretReference>) -> Result<Option<Credentials>, Failure> {
        let Some(reference) = reference.filter(|it| it.namespace == CLUSTER_NAMESPACE) else { return Ok(None) };
        let secrets = Api::<Secret>::namespaced(self.hub.client(), CLUSTER_NAMESPACE);
        Ok(self.hub.call(secrets.get_opt(&reference.name)).await.map_err(hub_failure)?.map(Credentials::from))
    }

    fn link(&self, name: &str, route: Route) -> Arc<Link> {
        let mut links = self.links.lock();
        let is_broken =
            |link: &Link| link.clients.get().and_then(|it| it.tunnel.as_ref()).is_some_and(Tunnel::is_closed);
        if let Some(link) = links.get(name).and_then(Weak::upgrade).filter(|it| it.route == route && !is_broken(it)) {
            return link;
        }
        let link = Arc::new(Link { route, clients: OnceCell::new(), has_administrators: OnceCell::new() });
        links.retain(|_, link| link.strong_count() > 0);
        links.insert(name.to_owned(), Arc::downgrade(&link));
        let held = link.clone();
        tokio::spawn(async move {
            tokio::time::sleep(LINK_LASTS).await;
            drop(held);
        });
        link
    }

    async fn connect(&self, cluster: &Cluster, route: &Route) -> Result<Clients, Failure> {
        let name = cluster.name_any();
        if route.spec.sync_mode == SyncMode::Push {
            return dial(&name, route).map_err(|error| Failure::unreachable(format!("{error:#}")));
        }
        if cluster.ready_condition().is_some_and(|ready| ready.status == "Unknown") {
            return Err(Failure::unreachable("its agent has stopped reporting to the hub"));
        }
        let tunnel = self.summons.issue(&self.hub, cluster).await?;
        Ok(Clients { own: Server::new(&name, tunnel.client()), impersonator: tunnel.client(), tunnel: Some(tunnel) })
    }
}

fn dial(name: &str, Route { spec, own, impersonator, .. }: &Route) -> anyhow::Result<Clients> {
    let mut config = member::config(spec, own.as_ref())?;
    // Whether a request is repeated is for its caller to decide.
    config.default_retry = false;
    let own = member::connect(name, spec, config.clone())?;
    let impersonator = match &spec.impersonator_secret_ref {
        None => own.clone(),
        Some(reference) => {
            let Some(token) = impersonator.as_ref().and_then(Credentials::bearer) else {
                let secret = format!("Secret {CLUSTER_NAMESPACE}/{}", reference.name);
                anyhow::bail!(
                    "spec.impersonatorSecretRef: there is no {secret} with a bearer token under the key token"
                );
            };
            config.auth_info.token = Some(token.into());
            member::connect(name, spec, config)?
        }
    };
    Ok(Clients { own: Server::new(name, own), impersonator, tunnel: None })
}

pub fn hub_failure(error: Error) -> Failure {
    Failure::new(StatusCode::SERVICE_UNAVAILABLE, format!("the webhook cannot use the hub: {error}"))
}

#[cfg(test)]
mod tests {
    use pennant_crds::keys::REGISTRATION;

    use super::*;

    #[test]
    fn a_new_registration_needs_a_new_link_and_another_label_does_not() {
        let route = |key: &str, value: &str| {
            let mut cluster = Cluster::new("edge", ClusterSpec::default());
            cluster.labels_mut().insert(key.to_owned(), value.to_owned());
            Route::new(&cluster, None, None)
        };
        for (key, is_kept) in [(REGISTRATION, false), ("env", true)] {
            assert_eq!(route(key, "old") == route(key, "new"), is_kept, "{key}");
        }
    }
}
