//! The objects that a workload or Ingress cannot run without.

use std::collections::BTreeSet;

use kube::core::Selector;
use serde_json::Value;

use crate::fields::{get, items, text};
use crate::kind::{Kind, ROOT_CA};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Dependency {
    pub api_version: String,
    pub kind: String,
    pub namespace: String,
    pub name: String,
}

/// Every object of a kind, in the workload's namespace, whose labels match.
#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    pub api_version: String,
    pub kind: String,
    pub labels: Selector,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Needs {
    /// Sorted and distinct.
    pub named: Vec<Dependency>,
    pub selected: Vec<Selection>,
}

impl From<Vec<Dependency>> for Needs {
    fn from(named: Vec<Dependency>) -> Self {
        Self { named, selected: Vec::new() }
    }
}

/// The kind that is referred to, and the path to its name.
type Reference = (&'static str, &'static [&'static str]);

const VOLUME: &[Reference] = &[
    ("ConfigMap", &["configMap", "name"]),
    ("PersistentVolumeClaim", &["persistentVolumeClaim", "claimName"]),
    ("Secret", &["secret", "secretName"]),
    ("Secret", &["azureFile", "secretName"]),
    ("Secret", &["csi", "nodePublishSecretRef", "name"]),
    ("Secret", &["cephfs", "secretRef", "name"]),
    ("Secret", &["cinder", "secretRef", "name"]),
    ("Secret", &["flexVolume", "secretRef", "name"]),
    ("Secret", &["iscsi", "secretRef", "name"]),
    ("Secret", &["rbd", "secretRef", "name"]),
    ("Secret", &["scaleIO", "secretRef", "name"]),
    ("Secret", &["storageos", "secretRef", "name"]),
];
const PROJECTION: &[Reference] = &[("ConfigMap", &["configMap", "name"]), ("Secret", &["secret", "name"])];
const ENV: &[Reference] =
    &[("ConfigMap", &["valueFrom", "configMapKeyRef", "name"]), ("Secret", &["valueFrom", "secretKeyRef", "name"])];
const ENV_FROM: &[Reference] = &[("ConfigMap", &["configMapRef", "name"]), ("Secret", &["secretRef", "name"])];

/// Kinds and names, all of the core group.
#[derive(Default)]
struct Found<'a>(BTreeSet<(&'static str, &'a str)>);

pub fn of(object: &Value) -> Vec<Dependency> {
    let kind = Kind::of(object);
    let mut found = Found::default();
    if let Some(template) = kind.pod_template().and_then(|pointer| object.pointer(pointer)) {
        found.pod(&template["spec"]);
    }
    match kind {
        Kind::Ingress => found.search(items(&object["spec"]["tls"]), &[("Secret", &["secretName"])]),
        Kind::StatefulSet => {
            for claim in items(&object["spec"]["volumeClaimTemplates"]) {
                found.0.remove(&("PersistentVolumeClaim", claim["metadata"]["name"].as_str().unwrap_or_default()));
            }
        }
        _ => {}
    }
    // Every member makes its own.
    found.0.remove(&("ServiceAccount", "default"));
    found.0.remove(&("ConfigMap", ROOT_CA));

    let namespace = object["metadata"]["namespace"].as_str().unwrap_or_default();
    let dependency = |(kind, name): (&str, &str)| Dependency {
        api_version: "v1".into(),
        kind: kind.into(),
        namespace: namespace.into(),
        name: name.into(),
    };
    found.0.into_iter().map(dependency).collect()
}

impl<'a> Found<'a> {
    fn pod(&mut self, spec: &'a Value) {
        self.0.extend(text(&spec["serviceAccountName"]).map(|name| ("ServiceAccount", name)));
        self.search(items(&spec["imagePullSecrets"]), &[("Secret", &["name"])]);
        self.search(items(&spec["volumes"]), VOLUME);
        for volume in items(&spec["volumes"]) {
            self.search(items(&volume["projected"]["sources"]), PROJECTION);
        }
        for container in ["initContainers", "containers", "ephemeralContainers"].iter().flat_map(|l| items(&spec[l])) {
            self.search(items(&container["env"]), ENV);
            self.search(items(&container["envFrom"]), ENV_FROM);
        }
    }

    fn search(&mut self, list: &'a [Value], references: &[Reference]) {
        for item in list {
            self.0.extend(references.iter().filter_map(|(kind, path)| Some((*kind, text(get(item, path))?))));
        }
    }
}
