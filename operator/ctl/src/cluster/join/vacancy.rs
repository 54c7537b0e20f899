//! Whether a member may have a name. Pure.

use anyhow::{bail, ensure};
use kube::ResourceExt;
use pennant_crds::cluster::{Cluster, SyncMode};

/// The Cluster that this member already has under this name, if any.
pub fn check<'a>(wanted: &Cluster, clusters: &'a [Cluster]) -> anyhow::Result<Option<&'a Cluster>> {
    let name = wanted.name_any();
    // Until an agent has reached a Cluster that was written by hand, its endpoint is all there is to go by.
    let is_it = |cluster: &Cluster| match (&cluster.spec.id, &cluster.spec.api_endpoint) {
        (Some(_), _) => cluster.spec.id == wanted.spec.id,
        (None, Some(endpoint)) => Some(endpoint.trim_end_matches('/')) == wanted.spec.api_endpoint.as_deref(),
        (None, None) => cluster.name_any() == name,
    };
    let existing = clusters.iter().find(|cluster| cluster.name_any() == name);
    for cluster in clusters.iter().filter(|cluster| cluster.name_any() != name) {
        let other = cluster.name_any();
        // A stray second Cluster must not keep the first from a new token.
        if is_it(cluster) && existing.is_none_or(|existing| existing.spec.id.is_none()) {
            bail!("this cluster is already joined as {other}; use that name, or remove {other} first");
        }
        let secrets = [&cluster.spec.secret_ref, &cluster.spec.impersonator_secret_ref];
        ensure!(
            is_it(cluster) || !secrets.contains(&&wanted.spec.secret_ref),
            "Cluster {other} uses the Secret {name}, which this would overwrite; choose another name"
        );
    }
    let Some(existing) = existing else { return Ok(None) };
    ensure!(
        existing.metadata.deletion_timestamp.is_none(),
        "Cluster {name} is being removed; finish that with unjoin, and then join again"
    );
    ensure!(existing.spec.sync_mode == SyncMode::Push, "Cluster {name} is in Pull mode; unregister it first");
    ensure!(
        is_it(existing),
        "the name {name} belongs to another cluster; choose another. If this is that member, rebuilt, first clear the \
         Cluster's spec.id and check its spec.apiEndpoint"
    );
    Ok(Some(existing))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn cluster(name: &str, mut spec: Value) -> Cluster {
        spec["syncMode"] = spec.get("syncMode").cloned().unwrap_or("Push".into());
        serde_json::from_value(json!({"metadata": {"name": name}, "spec": spec})).unwrap()
    }

    #[test]
    fn one_cluster_has_one_name() {
        let secret = json!({"namespace": "karmada-cluster", "name": "a"});
        let wanted = cluster("a", json!({"id": "1", "apiEndpoint": "https://one", "secretRef": secret}));
        let mut leaving = wanted.clone();
        leaving.metadata.deletion_timestamp = serde_json::from_value(json!("2027-01-01T00:00:00Z")).unwrap();
        let one = |name, spec| vec![cluster(name, spec)];
        for (clusters, want) in [
            (one("b", json!({"id": "2", "apiEndpoint": "https://one"})), Ok(false)),
            (one("a", json!({"id": "1", "apiEndpoint": "https://inner"})), Ok(true)),
            (one("a", json!({"apiEndpoint": "https://one/"})), Ok(true)),
            (vec![wanted.clone(), cluster("stray", json!(wanted.spec))], Ok(true)),
            (one("b", json!({"id": "1", "syncMode": "Pull"})), Err("already joined as b")),
            (one("b", json!({"apiEndpoint": "https://one"})), Err("already joined as b")),
            (one("a", json!({"id": "2", "apiEndpoint": "https://one"})), Err("belongs to another")),
            (one("a", json!({"apiEndpoint": "https://two"})), Err("belongs to another")),
            (one("a", json!({"id": "1", "syncMode": "Pull"})), Err("Pull mode")),
            (one("b", json!({"id": "2", "impersonatorSecretRef": secret})), Err("would overwrite")),
            (vec![leaving], Err("being removed")),
        ] {
            match (check(&wanted, &clusters), want) {
                (Ok(found), Ok(exists)) => assert_eq!(found.is_some(), exists, "{}", json!(clusters)),
                (Err(error), Err(text)) => assert!(error.to_string().contains(text), "{error}"),
                (got, want) => panic!("{got:?}, and not {want:?}"),
            }
        }
    }
}
