//! Nothing is written to a member until it is known to be the one that its Cluster means, under its only name.

use std::time::Duration;

use kube::api::Patch;
use pennant_runtime::conditions::Verdict;
use pennant_runtime::member;
use pennant_runtime::object::ObjectKey;
use pennant_runtime::queue::backoff;
use pennant_runtime::server::Server;
use serde_json::json;
use tokio::time::Instant;

use super::Push;
use super::connection::{Connection, names_by_id};
use crate::health;

const RECHECK_EVERY: Duration = Duration::from_secs(60);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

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
        // An upgrade restarts the hub's webhook too, which is no reason to call a healthy member not Ready.
        let cluster = self.agent.hub.object(&self.agent.clusters, &key);
        let recorded = retry_for(health::THRESHOLD, || cluster.patch(&patch)).await;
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

/// Gives up only on a failure that lasts.
async fn retry_for<T, E, F: Future<Output = Result<T, E>>>(limit: Duration, attempt: impl Fn() -> F) -> Result<T, E> {
    let (end, mut failures) = (Instant::now() + limit, 0);
    loop {
        match attempt().await {
            Err(_) if Instant::now() < end => failures += 1,
            outcome => return outcome,
        }
        tokio::time::sleep(backoff(failures, LONGEST_PAUSE)).await;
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

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[tokio::test]
    async fn only_a_failure_that_lasts_counts() {
        for (limit, want) in [(health::THRESHOLD, Ok(())), (Duration::ZERO, Err("refused"))] {
            let next = Cell::new(Err("refused"));
            assert_eq!(retry_for(limit, || std::future::ready(next.replace(Ok(())))).await, want);
        }
    }
}
