//! The PodMonitor and alert rules of an install.

use serde_json::{Value, json};

use crate::install::Install;

/// A Prometheus rule file, in which `$install` stands for the install's id.
const ALERTS: &str = include_str!("../../alerts.yaml");

pub fn objects(install: &Install) -> Vec<Value> {
    let monitoring = install.spec.monitoring.clone().unwrap_or_default();
    if monitoring.enabled == Some(false) {
        return Vec::new();
    }
    let metadata = install.metadata(&install.name, monitoring.labels.into_iter().chain(install.labels()).collect());
    let object = |kind: &str, spec: Value| json!({"apiVersion": "monitoring.coreos.com/v1", "kind": kind, "metadata": metadata, "spec": spec});

    let monitor = json!({
        "selector": {"matchLabels": install.labels()},
        "podMetricsEndpoints": [{
            "port": "metrics",
            "relabelings": [
                {"action": "replace", "targetLabel": "install", "replacement": install.id()},
                {
                    "action": "replace", "targetLabel": "component",
                    "sourceLabels": ["__meta_kubernetes_pod_label_app_kubernetes_io_component"],
                },
            ],
        }],
    });
    let rules = serde_saphyr::from_str(&ALERTS.replace("$install", &install.id())).expect("a test parses alerts.yaml");
    vec![object("PodMonitor", monitor), object("PrometheusRule", rules)]
}
