//! What any aggregated API needs: knowing that the hub is the caller, discovery, and an APIService.

mod caller;
mod front_proxy;
mod presence;

use std::sync::Arc;

use anyhow::Context;
use axum::extract::{ConnectInfo, Request, State};
use axum::http::StatusCode;
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::routing::{MethodRouter, get};
use axum::{Json, Router};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::APIResource;
use kube::Config;
use pennant_proxy::Failure;
use pennant_runtime::client;
use pennant_runtime::server::Server;
use serde_json::json;
use tokio_util::task::AbortOnDropHandle;

pub(crate) use self::caller::Caller;
pub use self::front_proxy::CONFIG_MAP as AUTHENTICATION_CONFIG_MAP;
use self::front_proxy::FrontProxy;
use self::presence::Presence;
pub use self::presence::{SERVICE, api_service_name, server_name, service, withdraw_if_unavailable};
use crate::proxy;
use crate::tls::{CertificateFiles, Peer};

/// One API group that the hub passes on to this process.
pub(crate) struct Api {
    pub group: &'static str,
    pub version: &'static str,
    /// The entries of its discovery document.
    pub resources: Vec<APIResource>,
    /// Answers every path below the version's, and finds a [`Caller`] among the request's extensions.
    pub handler: MethodRouter,
}

/// The APIs of one process.
pub(crate) struct Aggregated {
    pub routes: Router,
    presence: Arc<Presence>,
    background: AbortOnDropHandle<()>,
}

impl Aggregated {
    /// Needs no answer from the hub: admission must not wait for it.
    pub fn start(mut hub: Config, certificate: CertificateFiles) -> anyhow::Result<Self> {
        // A 503 is what tells that nobody serves the API, and a caller has retries of its own.
        hub.default_retry = false;
        let hub = Server::new("hub", client::from_config(hub, "hub").context("--hub-kubeconfig")?);
        let api = proxy::api(hub.clone());
        let front_proxy = Arc::new(FrontProxy::default());
        let presence = Arc::new(Presence { hub: hub.clone(), group: api.group, version: api.version, certificate });
        let routes = routes(api).merge(schemas());
        let routes = routes.route_layer(middleware::from_fn_with_state(front_proxy.clone(), authenticate));
        let kept = presence.clone();
        let background = tokio::spawn(async move {
            tokio::join!(front_proxy.follow(&hub), kept.keep(&front_proxy));
        });
        Ok(Self { routes, presence, background: AbortOnDropHandle::new(background) })
    }

    /// Call it once the listener has closed.
    pub async fn stop(self) {
        drop(self.background);
        self.presence.leave().await;
    }
}

fn routes(Api { group, version, resources, handler }: Api) -> Router {
    let root = format!("/apis/{group}/{version}");
    let discovery = json!({
        "apiVersion": "v1", "kind": "APIResourceList", "groupVersion": format!("{group}/{version}"),
        "resources": resources, "pennantVersion": env!("CARGO_PKG_VERSION"),
    });
    Router::new().route(&root, get(Json(discovery))).route(&format!("{root}/{{*rest}}"), handler)
}

/// The hub asks every aggregated API for these, and logs an error for as long as it gets none.
fn schemas() -> Router {
    let info = json!({"title": "Pennant", "version": env!("CARGO_PKG_VERSION")});
    Router::new()
        .route("/openapi/v2", get(Json(json!({"swagger": "2.0", "info": info, "paths": {}}))))
        .route("/openapi/v3", get(Json(json!({"paths": {}}))))
}

async fn authenticate(
    State(front_proxy): State<Arc<FrontProxy>>,
    ConnectInfo(peer): ConnectInfo<Peer>,
    mut request: Request,
    next: Next,
) -> Result<Response, Failure> {
    front_proxy.verify(&peer).await?;
    let caller = Caller::take(request.headers_mut());
    let caller = caller.ok_or_else(|| Failure::new(StatusCode::UNAUTHORIZED, "the hub has named no user"))?;
    request.extensions_mut().insert(caller);
    Ok(next.run(request).await)
}
