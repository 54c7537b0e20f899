//! What a Pull agent declares about its cluster. Pure.
//!
//! The Cluster records the last declaration. A value that still equals it is the agent's to change or remove; any
//! other was set by someone else, and stays.

use std::collections::BTreeMap;

use anyhow::ensure;
use pennant_crds::cluster::{Cluster, ClusterSpec, SyncMode};
use pennant_crds::keys;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Pull mode")]
#[group(requires = "cluster_name", multiple = true)]
pub struct Flags {
    /// The Cluster's labels, separated by commas
    #[arg(long, value_name = "KEY=VALUE", value_delimiter = ',', value_parser = pair)]
    cluster_labels: Vec<(String, String)>,
    /// One of the Cluster's annotations; repeat the flag for more
    #[arg(long, value_name = "KEY=VALUE", value_parser = pair)]
    cluster_annotations: Vec<(String, String)>,
    /// Who hosts the cluster
    #[arg(long, value_name = "NAME")]
    cluster_provider: Option<String>,
    /// The cluster's region
    #[arg(long, value_name = "NAME")]
    cluster_region: Option<String>,
    /// The zones that the cluster has nodes in, separated by commas
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    cluster_zones: Vec<String>,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.trim().to_owned(), value.to_owned())).ok_or("write it as KEY=VALUE")
}

/// The annotation [`keys::DECLARED`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Description {
    labels: BTreeMap<String, Value>,
    annotations: BTreeMap<String, Value>,
    spec: BTreeMap<String, Value>,
}

impl From<Flags> for Description {
    fn from(flags: Flags) -> Self {
        let map = |pairs: Vec<(String, String)>| pairs.into_iter().map(|(key, value)| (key, value.into())).collect();
        let zones: Vec<_> =
            flags.cluster_zones.iter().map(|zone| zone.trim()).filter(|zone| !zone.is_empty()).collect();
        let spec = [
            ("provider", json!(flags.cluster_provider)),
            ("region", json!(flags.cluster_region)),
            ("zones", json!(zones)),
        ];
        let given = spec.into_iter().filter(|(_, value)| ![json!(null), json!(""), json!([])].contains(value));
        Self {
            labels: map(flags.cluster_labels),
            annotations: map(flags.cluster_annotations),
            spec: given.map(|(field, value)| (field.to_owned(), value)).collect(),
        }
    }
}

impl Description {
    /// The Cluster with all of its description, so that no policy sees it bare.
    pub fn new_cluster(&self, name: &str, id: &str) -> Value {
        let mut cluster = json!(Cluster::new(name, ClusterSpec::default()));
        (cluster["metadata"]["labels"], cluster["metadata"]["annotations"]) =
            (json!(self.labels), json!(self.annotations));
        cluster["metadata"]["annotations"][keys::DECLARED] = json!(self).to_string().into();
        cluster["spec"] = json!(self.spec);
        (cluster["spec"]["id"], cluster["spec"]["syncMode"]) = (json!(id), json!(SyncMode::Pull));
        cluster
    }

    /// The merge patch that brings a Cluster up to date, if it needs one. An error if it is another member's.
    pub fn patch(&self, cluster: &Cluster, id: &str) -> anyhow::Result<Option<Value>> {
        let name = cluster.metadata.name.as_deref().unwrap_or_default();
        let known_id = cluster.spec.id.as_deref().filter(|id| !id.is_empty());
        ensure!(
            cluster.spec.sync_mode == SyncMode::Pull,
            "Cluster {name} is in Push mode; choose another --cluster-name"
        );
        ensure!(
            known_id.is_none_or(|known| known == id),
            "Cluster {name} is another member, as its spec.id is not {id}; choose another --cluster-name, or, if this \
             member was rebuilt, clear spec.id"
        );
        let current = json!(cluster);
        let recorded = current["metadata"]["annotations"][keys::DECLARED].as_str().unwrap_or_default();
        let earlier: Self = serde_json::from_str(recorded).unwrap_or_default();
        let labels = changes(&current["metadata"]["labels"], &earlier.labels, &self.labels);
        let mut annotations = changes(&current["metadata"]["annotations"], &earlier.annotations, &self.annotations);
        let mut spec = changes(&current["spec"], &earlier.spec, &self.spec);
        annotations.extend(
            Some(json!(self).to_string()).filter(|now| now != recorded).map(|now| (keys::DECLARED.into(), now.into())),
        );
        spec.extend(known_id.is_none().then(|| ("id".into(), id.into())));
        let needed = !(labels.is_empty() && annotations.is_empty() && spec.is_empty());
        let metadata =
            json!({"resourceVersion": cluster.metadata.resource_version, "labels": labels, "annotations": annotations});
        Ok(needed.then(|| json!({"metadata": metadata, "spec": spec})))
    }
}

fn changes(current: &Value, earlier: &BTreeMap<String, Value>, now: &BTreeMap<String, Value>) -> Map<String, Value> {
    let change = |key: &String| {
        let (held, wanted) = (current.get(key), now.get(key));
        let is_ours = held.is_none() || held == earlier.get(key);
        (is_ours && held != wanted).then(|| (key.clone(), json!(wanted)))
    };
    earlier.keys().chain(now.keys()).filter_map(change).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn description(labels: Value, spec: Value) -> Description {
        serde_json::from_value(json!({"labels": labels, "spec": spec})).unwrap()
    }

    #[test]
    fn the_agents_own_values_change_or_go_and_an_administrators_stay() {
        let first = description(json!({"changed": "1", "dropped": "1", "taken": "1"}), json!({"region": "eu"}));
        let mut stored = first.new_cluster("one", "id");
        let cluster = |stored: &Value| serde_json::from_value::<Cluster>(stored.clone()).unwrap();
        assert_eq!(first.patch(&cluster(&stored), "id").unwrap(), None);

        stored["metadata"]["labels"]["taken"] = json!("admin");
        stored["metadata"]["labels"]["foreign"] = json!("admin");
        let second = description(json!({"changed": "2", "taken": "2", "foreign": "2", "new": "2"}), json!({}));
        let patch = second.patch(&cluster(&stored), "id").unwrap().unwrap();
        assert_eq!(patch["metadata"]["labels"], json!({"changed": "2", "dropped": null, "new": "2"}));
        assert_eq!(patch["spec"], json!({"region": null}));
    }

    #[test]
    fn another_members_cluster_is_refused() {
        for (sync_mode, id, problem) in
            [(SyncMode::Push, "id", "Push mode"), (SyncMode::Pull, "other", "another member")]
        {
            let cluster = Cluster::new("one", ClusterSpec { sync_mode, id: Some(id.into()), ..ClusterSpec::default() });
            assert!(Description::default().patch(&cluster, "id").unwrap_err().to_string().contains(problem));
        }
    }
}
