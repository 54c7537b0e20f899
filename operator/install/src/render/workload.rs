//! The objects around a component's pods.

use pennant_crds::operator::{Annotations, Labels};
use serde_json::{Value, json};

use super::merge::merged;
use super::options::Options;
use crate::install::{Component, Install};

/// On etcd's claims: how many members the cluster that wrote them has.
pub const MEMBERS_LABEL: &str = "operator.pennant.dev/etcd-members";

fn metadata(install: &Install, component: Component, labels: &Labels, annotations: &Annotations) -> Value {
    let labels = labels.clone().into_iter().chain(install.component_labels(component)).collect();
    let mut metadata = install.metadata(&install.name_of(component), labels);
    metadata["annotations"] = json!(annotations);
    metadata
}

pub fn service_account(install: &Install, component: Component, options: &Options) -> Value {
    let metadata = metadata(install, component, &Labels::new(), &options.merged.service_account_annotations);
    json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata})
}

pub fn workload(install: &Install, component: Component, options: &Options, template: Value) -> Value {
    let options = &options.merged;
    let mut spec = json!({
        "replicas": options.replicas.unwrap_or(1),
        "selector": {"matchLabels": install.selector(component)},
        "template": template,
    });
    if component == Component::Etcd {
        spec["serviceName"] = install.name_of(component).into();
        // No member is ready until a majority runs.
        spec["podManagementPolicy"] = "Parallel".into();
        spec["persistentVolumeClaimRetentionPolicy"] = json!({"whenDeleted": "Retain", "whenScaled": "Retain"});
        spec["volumeClaimTemplates"] = json!([claim(install)]);
    } else {
        let surge_first = json!({"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}});
        spec["strategy"] = match options.strategy.as_ref().map(|strategy| json!(strategy)) {
            Some(recreate) if recreate["type"] == "Recreate" => recreate,
            Some(rolling) => merged(surge_first, &rolling),
            None => surge_first,
        };
        spec["revisionHistoryLimit"] = 3.into();
    }
    let metadata = metadata(install, component, &options.labels, &options.annotations);
    json!({"apiVersion": "apps/v1", "kind": component.workload_kind(), "metadata": metadata, "spec": spec})
}

fn claim(install: &Install) -> Value {
    let storage = install.spec.etcd.as_ref().and_then(|etcd| etcd.storage.clone()).unwrap_or_default();
    let mut claim = json!({
        "metadata": {"name": "data", "labels": {MEMBERS_LABEL: install.etcd_members().len().to_string()}},
        "spec": {
            "accessModes": ["ReadWriteOnce"],
            "resources": {"requests": {"storage": storage.size.as_deref().unwrap_or("10Gi")}},
        },
    });
    if let Some(class) = storage.storage_class_name {
        claim["spec"]["storageClassName"] = class.into();
    }
    claim
}

pub fn service(install: &Install, component: Component, options: &Options) -> Option<Value> {
    let options = options.merged.service.clone().unwrap_or_default();
    let port = |name: &str, port: u16| json!({"name": name, "port": port, "targetPort": name, "protocol": "TCP"});
    let mut spec = match component {
        Component::Etcd => json!({
            "clusterIP": "None",
            // Members must find each other before any of them is ready.
            "publishNotReadyAddresses": true,
            "ports": [port("client", 2379), port("peer", 2380)],
        }),
        Component::ApiServer | Component::Webhook => {
            let exposure = options.r#type.unwrap_or_default();
            let mut spec = json!({"type": exposure, "ports": [port("https", 443)]});
            // The API server refuses these for a type that they do not suit, which tells the user so.
            if let Some(node_port) = options.node_port {
                spec["ports"][0]["nodePort"] = node_port.into();
            }
            if let Some(class) = options.load_balancer_class {
                spec["loadBalancerClass"] = class.into();
            }
            if !options.load_balancer_source_ranges.is_empty() {
                spec["loadBalancerSourceRanges"] = options.load_balancer_source_ranges.into();
            }
            spec
        }
        Component::ControllerManager | Component::Scheduler | Component::Agent => return None,
    };
    spec["selector"] = json!(install.selector(component));
    let metadata = metadata(install, component, &Labels::new(), &options.annotations);
    Some(json!({"apiVersion": "v1", "kind": "Service", "metadata": metadata, "spec": spec}))
}

pub fn disruption_budget(install: &Install, component: Component, options: &Options) -> Option<Value> {
    let budget = options.merged.disruption_budget.clone().unwrap_or_default();
    let has_bound = budget.min_available.is_some() || budget.max_unavailable.is_some();
    if !budget.enabled.unwrap_or(has_bound || options.merged.replicas.unwrap_or(1) > 1) {
        return None;
    }
    let mut spec = match (budget.min_available, budget.max_unavailable) {
        (Some(bound), _) => json!({"minAvailable": bound}),
        (_, Some(bound)) => json!({"maxUnavailable": bound}),
        (None, None) => json!({"maxUnavailable": 1}),
    };
    spec["selector"] = json!({"matchLabels": install.selector(component)});
    // A pod that does not work must not block a node drain.
    spec["unhealthyPodEvictionPolicy"] = "AlwaysAllow".into();
    let metadata = metadata(install, component, &Labels::new(), &Annotations::new());
    Some(json!({"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": metadata, "spec": spec}))
}
