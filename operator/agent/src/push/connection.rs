//! What the hub says about reaching each Push member.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use jiff::Timestamp;
use k8s_openapi::api::core::v1::Secret;
use kube::ResourceExt;
use pennant_crds::cluster::{Cluster, ClusterSpec, SyncMode};
use pennant_crds::keys;
use pennant_runtime::cache::Cache;
use pennant_runtime::member::{self, Credentials};
use pennant_runtime::object::{ObjectKey, Raw};
use pennant_runtime::server::Server;

#[derive(PartialEq)]
pub struct Registration {
    pub uid: String,
    created: Option<Timestamp>,
    pub unverified: bool,
    /// Only what says which member it is, and how to reach it.
    pub spec: ClusterSpec,
}

impl Registration {
    pub fn digest(raw: &Raw) -> Option<Self> {
        let cluster: Cluster = raw.parse_or_skip("Cluster")?;
        let unverified = cluster.annotations().get(keys::UNVERIFIED).is_some_and(|value| value == "true");
        let Cluster { metadata, spec, .. } = cluster;
        let spec = ClusterSpec {
            id: spec.id,
            sync_mode: spec.sync_mode,
            api_endpoint: spec.api_endpoint,
            secret_ref: spec.secret_ref,
            insecure_skip_tls_verification: spec.insecure_skip_tls_verification,
            proxy_url: spec.proxy_url,
            proxy_header: spec.proxy_header,
            ..ClusterSpec::default()
        };
        Some(Self { uid: raw.uid().into(), created: metadata.creation_timestamp.map(|it| it.0), unverified, spec })
    }

    pub fn secret(&self) -> Option<ObjectKey> {
        self.spec.secret_ref.as_ref().map(|secret| ObjectKey::new(&secret.namespace, &secret.name))
    }
}

/// A member's Secret.
#[derive(PartialEq)]
pub struct Stored {
    pub credentials: Credentials,
    /// `None` if the token is not Pennant's to renew.
    pub renew_after: Option<Timestamp>,
}

impl Stored {
    pub fn digest(raw: &Raw) -> Option<Self> {
        let secret: Secret = raw.parse_or_skip("Secret")?;
        // What is no time, such as `now`, is overdue.
        let renew_after = secret.annotations().get(keys::RENEW_AFTER).map(|time| time.parse().unwrap_or_default());
        Some(Self { credentials: secret.into(), renew_after })
    }
}

/// All that serving a member rests on.
#[derive(Clone, PartialEq)]
pub struct Connection {
    pub cluster: Arc<Registration>,
    pub secret: Option<Arc<Stored>>,
    /// An older Cluster with the same id.
    pub elder: Option<Arc<str>>,
}

impl Connection {
    pub fn open(&self, name: &str) -> anyhow::Result<Server> {
        let config = member::config(&self.cluster.spec, self.secret.as_ref().map(|secret| &secret.credentials))?;
        Ok(Server::new(name, member::connect(name, &self.cluster.spec, config)?))
    }
}

/// For each id, the name of the oldest Cluster that has it.
pub fn names_by_id(clusters: &Cache<Registration>) -> HashMap<&str, &Arc<str>> {
    let mut by_age = Vec::from_iter(clusters.iter(None));
    by_age.sort_by_key(|(_, cluster)| cluster.created);
    by_age.into_iter().rev().filter_map(|(key, cluster)| Some((cluster.spec.id.as_deref()?, &key.name))).collect()
}

/// By Push member.
pub fn all(clusters: &Cache<Registration>, secrets: &Cache<Stored>) -> BTreeMap<String, Connection> {
    let names = names_by_id(clusters);
    let connection = |(key, cluster): (&ObjectKey, &Arc<Registration>)| {
        let eldest = cluster.spec.id.as_deref().and_then(|id| names.get(id).copied());
        let connection = Connection {
            cluster: cluster.clone(),
            secret: cluster.secret().and_then(|secret| secrets.get(&secret)).cloned(),
            elder: eldest.filter(|eldest| **eldest != key.name).cloned(),
        };
        (key.name.to_string(), connection)
    };
    clusters.iter(None).filter(|(_, cluster)| cluster.spec.sync_mode == SyncMode::Push).map(connection).collect()
}

#[cfg(test)]
mod tests {
    use kube::runtime::watcher::Event;
    use serde_json::json;

    use super::*;

    #[test]
    fn of_clusters_with_one_id_the_oldest_is_the_member() {
        let mut clusters = Cache::default();
        for (name, day, mode, id) in [
            ("a", 2, "Push", "x"),
            ("b", 1, "Pull", "x"),
            ("c", 1, "Push", "y"),
            ("d", 1, "Push", "y"),
            ("e", 1, "Push", ""),
            ("f", 2, "Push", ""),
        ] {
            let metadata = json!({"name": name, "creationTimestamp": format!("2027-01-0{day}T00:00:00Z")});
            let cluster = json!({"metadata": metadata, "spec": {"syncMode": mode, "id": id}}).to_string();
            clusters.observe(Event::Apply(serde_json::from_str(&cluster).unwrap()), Registration::digest);
        }
        let all = all(&clusters, &Cache::default());
        let elders = Vec::from_iter(all.iter().map(|(name, it)| (name.as_str(), it.elder.as_deref())));
        assert_eq!(elders, [("a", Some("b")), ("c", None), ("d", Some("c")), ("e", None), ("f", None)]);
    }
}
