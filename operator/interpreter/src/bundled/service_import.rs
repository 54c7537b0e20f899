//! The Multi-Cluster Services API's ServiceImport, behind which stands a Service of a derived name.

use kube::core::Expression;
use serde_json::Value;

use super::{PLAIN, Rule};
use crate::{Dependency, Needs, Selection};

pub const RULES: &[Rule] =
    &[Rule { group: "multicluster.x-k8s.io", kinds: &["ServiceImport"], implied: derived, ..PLAIN }];

fn derived(import: &Value) -> Needs {
    let [namespace, name] = ["namespace", "name"].map(|field| import["metadata"][field].as_str().unwrap_or_default());
    let name = format!("derived-{name}");
    let labels = Expression::Equal("kubernetes.io/service-name".into(), name.clone()).into();
    Needs {
        named: vec![Dependency { api_version: "v1".into(), kind: "Service".into(), namespace: namespace.into(), name }],
        selected: vec![Selection { api_version: "discovery.k8s.io/v1".into(), kind: "EndpointSlice".into(), labels }],
    }
}
