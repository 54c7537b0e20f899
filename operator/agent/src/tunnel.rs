//! Opens a tunnel for the member proxy whenever the hub asks for one. Until then this costs one watch.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, bail};
use http::{Request, StatusCode};
use hyper::upgrade::Upgraded;
use kube::client::Body;
use kube::core::PartialObjectMeta;
use kube::runtime::watcher::Event;
use kube::{Api, Client, ResourceExt};
use pennant_crds::cluster::Cluster;
use pennant_crds::keys;
use pennant_proxy::tunnel::{self, HANDSHAKE, Ticket, WRONG_REPLICA};
use pennant_runtime::client;
use pennant_runtime::server::{Server, describe};
use pennant_runtime::watch::{self, Scope};

/// Each dial lands on any replica of the webhook. The one that waits repeats its request, so this need not be sure.
const DIALS: usize = 24;
const DIAL_DEADLINE: Duration = Duration::from_secs(10);

/// Answers the hub for as long as the process runs. A standby does so too, so that no election delays a caller.
pub async fn offer(hub: Server, cluster: String, kubeconfig: Option<&Path>) -> anyhow::Result<()> {
    let mut config = client::config(kubeconfig, None).await?;
    // The caller decides on retries, and a kubeconfig's own impersonation would take the place of the caller's name.
    config.default_retry = false;
    let user = &mut config.auth_info;
    (user.impersonate, user.impersonate_groups) = (None, None);
    (user.impersonate_uid, user.impersonate_user_extra) = (None, None);
    // Not one of the runtime's clients, whose writes wait for the lease.
    let member = Client::try_from(config)?;
    tokio::spawn(answer(hub, cluster, member));
    Ok(())
}

async fn answer(hub: Server, cluster: String, member: Client) {
    let fields = format!("metadata.name={cluster}");
    let scope = Scope { fields: Some(&fields), ..Scope::default() };
    let ticket_of = |own: &PartialObjectMeta<Cluster>| Ticket::parse(own.annotations().get(keys::TUNNEL_TICKET)?);
    let mut last = None;
    watch::follow_api(hub.name(), Api::all(hub.client()), scope, |event| match event {
        // What a list finds is most likely long answered. If not, it will be repeated.
        Event::InitApply(own) => last = ticket_of(&own),
        Event::Apply(own) if ticket_of(&own) != last => {
            last = ticket_of(&own);
            if let Some(ticket) = last {
                tokio::spawn(serve(hub.client(), ticket.path(&cluster), member.clone()));
            }
        }
        _ => {}
    })
    .await;
}

async fn serve(hub: Client, path: String, member: Client) {
    match tokio::time::timeout(DIAL_DEADLINE, dial(&hub, &path)).await.context("no answer in time").flatten() {
        Ok(Some(connection)) => {
            tracing::info!("opened a tunnel for the member proxy");
            let ended = tunnel::serve(connection, member).await;
            tracing::debug!(?ended, "a tunnel has closed");
        }
        Ok(None) => {}
        Err(error) => tracing::warn!(error = format!("{error:#}"), "cannot open a tunnel for the member proxy"),
    }
}

/// `None` if another replica of the agent was first.
async fn dial(hub: &Client, path: &str) -> anyhow::Result<Option<Upgraded>> {
    for _ in 0..DIALS {
        let request =
            HANDSHAKE.into_iter().fold(Request::get(path), |request, (name, value)| request.header(name, value));
        let response =
            hub.send(request.body(Body::empty())?).await.map_err(|error| anyhow::anyhow!(describe(&error)))?;
        match response.status() {
            StatusCode::SWITCHING_PROTOCOLS => return Ok(Some(hyper::upgrade::on(response).await?)),
            StatusCode::GONE => return Ok(None),
            WRONG_REPLICA => {}
            other => bail!("the hub answers {other}; whatever stands before it must pass HTTP upgrades on"),
        }
    }
    bail!("{DIALS} dials have all reached other replicas of the webhook than the one that waits")
}
