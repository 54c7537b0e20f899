//! Keeps a Pull member's Cluster as its agent declares it.

use anyhow::ensure;
use kube::ResourceExt;
use kube::api::Patch;
use pennant_crds::cluster::{Cluster, SyncMode};
use pennant_runtime::description::Description;
use pennant_runtime::object::ObjectKey;
use pennant_runtime::server::{Error, Server};

use crate::Agent;

/// The outer error is worth another try. The inner one is not.
pub async fn register(
    agent: &Agent,
    member: &Server,
    description: &Description,
) -> anyhow::Result<anyhow::Result<Cluster>> {
    let id = pennant_runtime::member::id(member).await?;
    let key = ObjectKey::new("", member.name());
    let target = agent.hub.object(&agent.clusters, &key);
    let Some(existing) = target.get().await? else {
        let mut cluster = description.new_cluster(member.name(), &id);
        cluster.spec.sync_mode = SyncMode::Pull;
        return match target.create(&cluster).await {
            Err(error) if error.is_invalid() => {
                Ok(Err(anyhow::Error::from(error).context("the hub refuses the --cluster-* flags")))
            }
            other => Ok(Ok(other?.parse()?)),
        };
    };
    let cluster: Cluster = existing.parse()?;
    if let Err(refusal) = check_is_ours(&cluster, &id) {
        return Ok(Err(refusal));
    }
    let Some(patch) = description.patch(&cluster, &id) else { return Ok(Ok(cluster)) };
    match target.patch(&Patch::Merge(patch)).await {
        // A mistyped label must not leave the member without an agent.
        Err(Error::Refused(status)) if matches!(status.code, 403 | 422) => {
            tracing::error!(
                error = status.message,
                "the hub refuses the --cluster-* flags; the Cluster stays as it is"
            );
            Ok(Ok(cluster))
        }
        other => Ok(Ok(other?.parse()?)),
    }
}

fn check_is_ours(cluster: &Cluster, id: &str) -> anyhow::Result<()> {
    let name = cluster.name_any();
    ensure!(cluster.spec.sync_mode == SyncMode::Pull, "Cluster {name} is in Push mode; choose another --cluster-name");
    ensure!(
        cluster.spec.id.as_deref().is_none_or(|known| known == id),
        "Cluster {name} is another member, as its spec.id is not {id}; choose another --cluster-name, or, if this \
         member was rebuilt, clear spec.id"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use pennant_crds::cluster::ClusterSpec;

    use super::*;

    #[test]
    fn another_members_cluster_is_refused() {
        for (sync_mode, id, problem) in
            [(SyncMode::Push, "id", "Push mode"), (SyncMode::Pull, "other", "another member")]
        {
            let cluster = Cluster::new("one", ClusterSpec { sync_mode, id: Some(id.into()), ..ClusterSpec::default() });
            assert!(check_is_ours(&cluster, "id").unwrap_err().to_string().contains(problem));
        }
    }
}
