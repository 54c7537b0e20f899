//! Serves the one member that the agent runs in.

use std::sync::Arc;
use std::time::Duration;

use futures::future::OptionFuture;
use k8s_openapi::api::coordination::v1::Lease;
use kube::api::ObjectMeta;
use kube::{Api, Resource};
use pennant_crds::cluster::Cluster;
use pennant_crds::keys;
use pennant_runtime::description::Description;
use pennant_runtime::hub::persist;
use pennant_runtime::server::Server;
use pennant_runtime::{Process, lease};

use crate::Agent;
use crate::certificate::Keeper;
use crate::member::Member;
use crate::registration::register;

const HEARTBEAT_EVERY: Duration = Duration::from_secs(10);
const HEARTBEAT_LASTS: Duration = Duration::from_secs(40);

pub async fn run(
    agent: Arc<Agent>,
    member: Server,
    description: Description,
    keeper: Option<Arc<Keeper>>,
    process: &Process,
) -> anyhow::Result<()> {
    let serve = || async {
        let cluster = persist("register the cluster", || register(&agent, &member, &description)).await?;
        let renew = OptionFuture::from(keeper.as_deref().map(Keeper::renew));
        tokio::join!(Member::serve(agent.clone(), member.clone()), renew, beat(&agent, &cluster, process.identity()));
        Ok(())
    };
    // Replicas elect in the member, so that the leader goes on repairing drift while the hub is out of reach.
    let (client, name) = (member.client(), format!("pennant-agent-{}", agent.hub_id));
    lease::lead(client.clone(), client.default_namespace(), &name, process, serve).await
}

/// Tells the hub that the agent is alive.
async fn beat(agent: &Agent, cluster: &Cluster, holder: &str) {
    let leases = Api::<Lease>::namespaced(agent.hub.client(), keys::CLUSTER_NAMESPACE);
    let owner_references = cluster.owner_ref(&()).map(|owner| vec![owner]);
    let metadata = ObjectMeta { name: cluster.metadata.name.clone(), owner_references, ..ObjectMeta::default() };
    let renew = || async {
        let current = leases.get_opt(metadata.name.as_deref().unwrap_or_default()).await?;
        lease::hold(&leases, metadata.clone(), current, holder, HEARTBEAT_LASTS).await
    };
    loop {
        // The lease lapses with the member, and then this silence is the only word that the hub gets.
        lease::authority().await;
        persist("renew the heartbeat", || async { Ok(tokio::time::timeout(HEARTBEAT_EVERY, renew()).await??) }).await;
        tokio::time::sleep(HEARTBEAT_EVERY).await;
    }
}
