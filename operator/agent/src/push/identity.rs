//! Nothing is written to a member until it is known to be the one that its Cluster means, under its only name.

use std::time::Duration;

use kube::api::Patch;
use pennant_runtime::conditions::Verdict;
use pennant_runtime::member;
use pennant_runtime::object::ObjectKey;
use pennant_runtime::server::Server;
use serde_json::json;

use super::Push;
use super::connection::{Connection, names_by_id};
use crate::health;

const RECHECK_EVERY: Duration = Duration::from_secs(60);

impl Push {
    /// Records the member's id in a Cluster that has none.
    pub(super) async fn verify(&self, member: &Server, connection: &Connection) -> Result<(), Verdict> {
        let Connection { cluster, elder, .. } = connection;
        if cluster.unverified {
            return Ok(());
        }
        let id = reached(member).await?;
        let namesake = match &cluster.spec.id {
            Some(meant) if *meant != id => return Err(another_member(&id)),
            Some(_) => elder.clone(),
            None => names_by_id(&self.clusters.lock()).get(id.as_str()).copied().cloned(),
        };
        if let Some(other) = namesake {
            let message = format!("this member is already joined as {other}; delete one of the two Clusters");
            return Err(Verdict::no("ClusterAlreadyJoined", message));
        }
        if cluster.spec.id.is_some() {
            return Ok(());
        }
        let key = ObjectKey::new("", member.name());
        let patch = Patch::Merge(json!({"metadata": {"uid": cluster.uid}, "spec": {"id": id}}));
        let recorded = self.agent.hub.object(&self.agent.clusters, &key).patch(&patch).await;
        recorded.map_err(|error| Verdict::no("StatusCollectionFailed", format!("cannot set spec.id: {error}")))?;
        // The id changes the connection, which is then verified anew.
        std::future::pending().await
    }
}

/// Returns once the endpoint answers as another cluster.
pub async fn until_replaced(member: &Server, Connection { cluster, .. }: &Connection) {
    loop {
        tokio::time::sleep(RECHECK_EVERY).await;
        if !cluster.unverified && reached(member).await.is_ok_and(|id| Some(id) != cluster.spec.id) {
            return;
        }
    }
}

async fn reached(member: &Server) -> Result<String, Verdict> {
    health::ask(async { member::id(member).await.map_err(|error| health::unreachable(&format!("{error:#}"))) }).await
}

fn another_member(id: &str) -> Verdict {
    let message = format!(
        "spec.apiEndpoint reaches the cluster {id}, which is not spec.id; correct the endpoint or, if the member was \
         rebuilt, clear spec.id"
    );
    Verdict::no("ClusterIdMismatch", message)
}
