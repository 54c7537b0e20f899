//! What a member declares about itself: the `--cluster-*` flags of the agent, `join` and `register`. Pure.
//!
//! The Cluster records which values were declared. One that still equals the record is the declarer's to change or
//! remove; any other was set by someone else, and stays. Admission reads the same record.

use std::collections::BTreeMap;

use pennant_crds::cluster::{Cluster, ClusterSpec};
use pennant_crds::keys;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
#[group(id = "description")]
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
    #[arg(long, hide = true, value_name = "NAME", value_parser = retired_zone)]
    cluster_zone: Option<String>,
}

fn pair(text: &str) -> Result<(String, String), String> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    check_entry(key.trim(), value).map(|()| (key.trim().to_owned(), value.to_owned()))
}

fn retired_zone(_: &str) -> Result<String, &'static str> {
    Err("this flag is gone; use --cluster-zones")
}

fn check_entry(key: &str, value: &str) -> Result<(), String> {
    if key.starts_with(keys::PENNANT_PREFIX) || key == keys::DELETION_PROTECTED {
        return Err(format!("a member may not declare the key {key}; use another"));
    }
    // Admission could not match these with the record, as CEL and JSON escape them differently.
    if value.contains(|letter| letter < ' ' && !"\t\n\r".contains(letter)) {
        return Err(format!("the value of {key} holds a control character; remove it"));
    }
    Ok(())
}

/// As compact JSON with its keys in order, the annotation [`keys::DECLARED`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Description {
    pub labels: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
    #[serde(rename = "spec")]
    pub topology: Topology,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Topology {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub region: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub zones: Vec<String>,
}

impl From<Flags> for Description {
    fn from(flags: Flags) -> Self {
        let given = |text: String| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        Self {
            labels: flags.cluster_labels.into_iter().collect(),
            annotations: flags.cluster_annotations.into_iter().collect(),
            topology: Topology {
                provider: flags.cluster_provider.and_then(given),
                region: flags.cluster_region.and_then(given),
                zones: flags.cluster_zones.into_iter().filter_map(given).collect(),
            },
        }
    }
}

impl Description {
    /// What the flags check, for a description that came another way.
    pub fn check(&self) -> Result<(), String> {
        self.labels.iter().chain(&self.annotations).try_for_each(|(key, value)| check_entry(key, value))
    }

    /// The Cluster with all of its description, so that no policy sees it bare. The caller sets its `sync_mode`.
    pub fn new_cluster(&self, name: &str, id: &str) -> Cluster {
        let Topology { provider, region, zones } = self.topology.clone();
        let spec = ClusterSpec { id: Some(id.to_owned()), provider, region, zones, ..ClusterSpec::default() };
        let mut cluster = Cluster::new(name, spec);
        cluster.metadata.labels = Some(self.labels.clone());
        let record = (keys::DECLARED.to_owned(), json!(self).to_string());
        cluster.metadata.annotations = Some(self.annotations.clone().into_iter().chain([record]).collect());
        cluster
    }

    /// The merge patch that brings a Cluster up to date, if it needs one. It fills in an empty `spec.id`.
    pub fn patch(&self, cluster: &Cluster, id: &str) -> Option<Value> {
        let (current, wanted) = (json!(cluster), json!(self));
        let recorded = current["metadata"]["annotations"][keys::DECLARED].as_str().unwrap_or_default();
        let earlier = json!(serde_json::from_str::<Self>(recorded).unwrap_or_default());
        let mut record = json!({});
        let mut section = |name: &str, held: &Value| {
            let (changes, owned) = changes(held, &earlier[name], &wanted[name]);
            record[name] = owned.into();
            changes
        };
        let labels = section("labels", &current["metadata"]["labels"]);
        let mut annotations = section("annotations", &current["metadata"]["annotations"]);
        let mut spec = section("spec", &current["spec"]);
        let record = record.to_string();
        annotations.extend((record != recorded).then(|| (keys::DECLARED.into(), record.into())));
        spec.extend(cluster.spec.id.is_none().then(|| ("id".into(), id.into())));
        let needed = !(labels.is_empty() && annotations.is_empty() && spec.is_empty());
        let metadata =
            json!({"resourceVersion": cluster.metadata.resource_version, "labels": labels, "annotations": annotations});
        needed.then(|| json!({"metadata": metadata, "spec": spec}))
    }
}

/// The entries to patch, and those that are the declarer's afterwards.
fn changes(current: &Value, earlier: &Value, wanted: &Value) -> (Map<String, Value>, Map<String, Value>) {
    let (mut changes, mut owned) = (Map::new(), Map::new());
    for key in [earlier, wanted].into_iter().filter_map(Value::as_object).flat_map(Map::keys) {
        let (held, value) = (current.get(key), wanted.get(key));
        if held.is_none() || held == earlier.get(key) {
            changes.extend((held != value).then(|| (key.clone(), json!(value))));
            owned.extend(value.map(|value| (key.clone(), value.clone())));
        }
    }
    (changes, owned)
}

#[cfg(test)]
mod tests {
    use clap::Parser;
    use kube::ResourceExt;

    use super::*;

    #[derive(Parser)]
    struct Command {
        #[command(flatten)]
        flags: Flags,
    }

    fn parse(flags: &str) -> Result<Description, clap::Error> {
        Ok(Command::try_parse_from(["test"].into_iter().chain(flags.split(' ')))?.flags.into())
    }

    #[test]
    fn own_values_change_or_go_and_an_administrators_stay() {
        let first = parse("--cluster-labels=changed=1,dropped=1,taken=1 --cluster-region=eu").unwrap();
        let mut cluster = first.new_cluster("one", "id");
        assert_eq!(first.patch(&cluster, "id"), None);

        cluster.labels_mut().extend(["taken", "foreign", "agreed"].map(|key| (key.into(), "admin".into())));
        let second = parse("--cluster-labels=changed=2,taken=2,foreign=2,agreed=admin,new=2").unwrap();
        let patch = second.patch(&cluster, "id").unwrap();
        assert_eq!(patch["metadata"]["labels"], json!({"changed": "2", "dropped": null, "new": "2"}));
        assert_eq!(patch["spec"], json!({"region": null}));
        let record = r#"{"annotations":{},"labels":{"changed":"2","new":"2"},"spec":{}}"#;
        assert_eq!(patch["metadata"]["annotations"][keys::DECLARED], record);
    }

    #[test]
    fn a_bad_flag_names_the_fix() {
        for (flags, want) in [
            ("--cluster-zone=a", "use --cluster-zones"),
            ("--cluster-labels=env", "KEY=VALUE"),
            ("--cluster-labels=pennant.dev/registration=a", "may not declare"),
            ("--cluster-annotations=a=\u{7}", "control character"),
        ] {
            let error = parse(flags).unwrap_err().to_string();
            assert!(error.contains(want), "{flags}: {error}");
        }
    }
}
