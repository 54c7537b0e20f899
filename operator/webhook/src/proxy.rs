//! The member proxy. The hub has authenticated and authorised a request before it arrives here.

mod identity;
mod members;
mod path;
mod summons;

use std::sync::{Arc, LazyLock};

use axum::Extension;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::APIResource;
use pennant_proxy::{Failure, GROUP, VERSION, relay};
use pennant_runtime::metrics;
use pennant_runtime::server::Server;
use prometheus::IntCounterVec;

use self::members::Members;
use self::path::Call;
use crate::aggregated::{Api, Caller};

static REQUESTS: LazyLock<IntCounterVec> = LazyLock::new(|| {
    metrics::counter("pennant_proxy_requests_total", "Requests to members that the proxy has answered.", &["code"])
});

pub fn api(hub: Server) -> Api {
    let resource = |name: &str, kind: &str, verbs: &[&str]| APIResource {
        name: name.into(),
        kind: kind.into(),
        verbs: verbs.iter().map(ToString::to_string).collect(),
        ..APIResource::default()
    };
    // The parents have no verbs, so nothing lists or collects them. Left out, they get a null that some clients refuse.
    let resources = vec![
        resource("clusters", "ClusterProxy", &[]),
        resource("clusters/proxy", "ClusterProxy", &["get", "create", "update", "patch", "delete"]),
        resource("tunnels", "Tunnel", &[]),
        resource("tunnels/proxy", "Tunnel", &["get"]),
    ];
    Api { group: GROUP, version: VERSION, resources, handler: any(answer).with_state(Arc::new(Members::new(hub))) }
}

async fn answer(
    State(members): State<Arc<Members>>,
    Extension(caller): Extension<Caller>,
    mut request: Request,
) -> Result<Response, Failure> {
    match Call::parse(request.uri())? {
        Call::Tunnel { cluster, ticket } => members.summons.accept(&caller, &cluster, ticket, request),
        Call::Member { cluster, uri } => {
            *request.uri_mut() = uri;
            let named =
                |failure: Failure| Failure::new(failure.code, format!("cluster {cluster}: {}", failure.message));
            let response = pass_on(&members, &caller, &cluster, request).await.map_err(named).into_response();
            REQUESTS.with_label_values(&[response.status().as_str()]).inc();
            Ok(response)
        }
    }
}

async fn pass_on(members: &Members, caller: &Caller, cluster: &str, request: Request) -> Result<Response, Failure> {
    let is_administrator = identity::is_administrator(caller, &members.hub).await?;
    let member = members.client(cluster, is_administrator).await?;
    let response = relay(&member, request, identity::impersonation(caller, is_administrator)?).await?;
    // As it stands, this would tell the caller to log in to the hub again.
    if response.status() == StatusCode::UNAUTHORIZED {
        return Err(Failure::unreachable("the member refuses Pennant's own credentials; join it again"));
    }
    Ok(response)
}
