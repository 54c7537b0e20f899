//! Has a Pull agent open a tunnel to this very replica.

use std::collections::HashMap;
use std::time::Duration;

use axum::extract::Request;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use hyper::upgrade::OnUpgrade;
use kube::api::{Patch, PatchParams};
use kube::{Api, ResourceExt};
use parking_lot::Mutex;
use pennant_crds::cluster::Cluster;
use pennant_crds::keys;
use pennant_enrollment::identity::{AGENTS_GROUP, GROUP_PREFIX, Registration, USER_PREFIX};
use pennant_proxy::Failure;
use pennant_proxy::tunnel::{HANDSHAKE, Ticket, Tunnel, WRONG_REPLICA};
use pennant_runtime::server::Server;
use serde_json::json;
use tokio::sync::oneshot;

use super::members::hub_failure;
use crate::aggregated::Caller;

/// An agent that was starting has not seen the last one.
const REPEAT_EVERY: Duration = Duration::from_secs(2);

pub struct Summons {
    replica: u64,
    /// By cluster and the ticket's secret.
    waiting: Mutex<HashMap<(String, u128), Waiter>>,
}

struct Waiter {
    /// That of the Cluster's registration, if a token registered it.
    group: Option<String>,
    sender: oneshot::Sender<OnUpgrade>,
}

impl Waiter {
    /// An earlier holder of the name learns the ticket too, for as long as its watch on the Cluster stays open.
    fn refuses(&self, caller: &Caller) -> bool {
        let held = caller.groups.iter().find(|group| group.starts_with(GROUP_PREFIX));
        caller.user.starts_with(USER_PREFIX) && held != self.group.as_ref()
    }
}

impl Summons {
    pub fn new() -> Self {
        Self { replica: rand::random(), waiting: Mutex::default() }
    }

    /// Asks until the agent has dialled, so the caller needs a deadline.
    pub async fn issue(&self, hub: &Server, cluster: &Cluster) -> Result<Tunnel, Failure> {
        let (name, clusters) = (cluster.name_any(), Api::<Cluster>::all(hub.client()));
        let mut ticket = Ticket { replica: self.replica, secret: rand::random(), round: 0 };
        let (sender, mut dialled) = oneshot::channel();
        let group = Registration::of(&cluster.metadata).map(|registration| registration.group());
        self.waiting.lock().retain(|_, waiter| !waiter.sender.is_closed());
        self.waiting.lock().insert((name.clone(), ticket.secret), Waiter { group, sender });
        loop {
            let annotations = json!({keys::TUNNEL_TICKET: ticket.to_string()});
            let patch = Patch::Merge(json!({"metadata": {"uid": cluster.uid(), "annotations": annotations}}));
            hub.call(clusters.patch(&name, &PatchParams::default(), &patch)).await.map_err(hub_failure)?;
            if let Ok(Ok(upgrade)) = tokio::time::timeout(REPEAT_EVERY, &mut dialled).await {
                let tunnel = async { Tunnel::over(upgrade.await?).await }.await;
                return tunnel.map_err(|error| Failure::unreachable(format!("its agent's tunnel broke: {error}")));
            }
            ticket.round += 1;
        }
    }

    /// Answers an agent's dial. The name alone proves too little: an earlier cluster may have had it.
    pub fn accept(
        &self,
        caller: &Caller,
        cluster: &str,
        ticket: Ticket,
        request: Request,
    ) -> Result<Response, Failure> {
        if !may_serve(caller, cluster) {
            return Err(Failure::new(StatusCode::FORBIDDEN, "an agent may open only its own cluster's tunnel"));
        }
        if HANDSHAKE.iter().any(|(name, want)| request.headers().get(name).is_none_or(|given| given != *want)) {
            return Err(Failure::new(
                StatusCode::BAD_REQUEST,
                "this is no request for a tunnel that this version knows",
            ));
        }
        if ticket.replica != self.replica {
            return Err(Failure::new(WRONG_REPLICA, "another replica has asked for this tunnel; dial again"));
        }
        let (mut waiting, key) = (self.waiting.lock(), (cluster.to_owned(), ticket.secret));
        if waiting.get(&key).is_some_and(|waiter| waiter.refuses(caller)) {
            return Err(Failure::new(StatusCode::FORBIDDEN, "this certificate is not of the Cluster's registration"));
        }
        match waiting.remove(&key).map(|waiter| waiter.sender.send(hyper::upgrade::on(request))) {
            Some(Ok(())) => Ok((StatusCode::SWITCHING_PROTOCOLS, HANDSHAKE).into_response()),
            _ => Err(Failure::new(StatusCode::GONE, "nothing waits for this ticket")),
        }
    }
}

/// The hub's RBAC lets in every agent, and whoever an administrator has given the right.
fn may_serve(caller: &Caller, cluster: &str) -> bool {
    match caller.user.strip_prefix(USER_PREFIX) {
        Some(own) => own == cluster,
        None => caller.groups.iter().all(|group| group != AGENTS_GROUP),
    }
}

#[cfg(test)]
mod tests {
    use axum::body::Body;
    use axum::http::request::Builder;

    use super::*;

    #[test]
    fn an_earlier_holder_neither_opens_the_tunnel_nor_spends_its_ticket() {
        let group = |id: &str| format!("{GROUP_PREFIX}edge:{id}");
        for (current, earlier) in [(Some("new"), Some("old")), (Some("new"), None), (None, Some("old"))] {
            let (summons, (sender, _dialled)) = (Summons::new(), oneshot::channel());
            let ticket = Ticket { replica: summons.replica, secret: 1, round: 0 };
            summons.waiting.lock().insert(("edge".into(), ticket.secret), Waiter { group: current.map(group), sender });
            for (held, want) in [(earlier, 403), (current, 101), (current, 410)] {
                let groups = [AGENTS_GROUP.to_owned()].into_iter().chain(held.map(group)).collect();
                let caller = Caller { user: format!("{USER_PREFIX}edge"), groups, ..Caller::default() };
                let dial = HANDSHAKE.into_iter().fold(Builder::new(), |dial, (name, value)| dial.header(name, value));
                let answer = summons.accept(&caller, "edge", ticket, dial.body(Body::empty()).unwrap());
                assert_eq!(answer.into_response().status().as_u16(), want, "{held:?} dials for {current:?}");
            }
        }
    }
}
