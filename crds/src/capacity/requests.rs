//! What a pod asks of a node, counted as kube-scheduler counts it.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{Container, PodSpec, ResourceRequirements};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use kube_quantity::ParsedQuantity;
use serde::Deserialize;

use super::ResourceList;

/// Whole, positive amounts by resource name: millicores for CPU, units or bytes for the rest.
pub type Amounts = BTreeMap<String, i64>;

/// The resource that counts a node's pod slots.
pub const PODS: &str = "pods";
const CPU: &str = "cpu";

/// Rounds up, and leaves out what is zero, negative or not a quantity.
pub fn amounts(list: &ResourceList) -> Amounts {
    let amount = |name: &str, quantity: &Quantity| {
        let units = ParsedQuantity::try_from(quantity).ok()?.to_bytes_f64()?;
        let millis = (units * 1000.0).round();
        let amount = if name == CPU { millis } else { (millis / 1000.0).ceil() };
        Some(amount as i64).filter(|amount| *amount > 0)
    };
    list.iter().filter_map(|(name, quantity)| Some((name.clone(), amount(name, quantity)?))).collect()
}

/// The inverse of [`amounts`], in the shortest exact form.
pub fn quantities(amounts: &Amounts) -> ResourceList {
    let text = |name: &str, amount: i64| match name {
        CPU if amount % 1000 == 0 => (amount / 1000).to_string(),
        CPU => format!("{amount}m"),
        _ if name == "memory" || name.ends_with("storage") || name.starts_with("hugepages-") => {
            let mut units = [(40, "Ti"), (30, "Gi"), (20, "Mi"), (10, "Ki")].into_iter();
            let (shift, suffix) = units.find(|(shift, _)| amount.trailing_zeros() >= *shift).unwrap_or((0, ""));
            format!("{}{suffix}", amount >> shift)
        }
        _ => amount.to_string(),
    };
    amounts.iter().map(|(name, amount)| (name.clone(), Quantity(text(name, *amount)))).collect()
}

/// What one pod of this spec requests. See [`PodResources::requests`].
pub fn pod_requests(spec: &PodSpec) -> ResourceList {
    let slim = |container: &Container| ContainerResources {
        resources: container.resources.clone().unwrap_or_default(),
        restart_policy: container.restart_policy.clone(),
    };
    let pod = PodResources {
        containers: spec.containers.iter().map(slim).collect(),
        init_containers: spec.init_containers.iter().flatten().map(slim).collect(),
        overhead: spec.overhead.clone().unwrap_or_default(),
        resources: spec.resources.clone().unwrap_or_default(),
    };
    quantities(&pod.requests())
}

/// The part of a pod's spec that decides its requests. It deserializes from a whole spec and keeps nothing else.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodResources {
    containers: Vec<ContainerResources>,
    init_containers: Vec<ContainerResources>,
    overhead: ResourceList,
    resources: ResourceRequirements,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ContainerResources {
    resources: ResourceRequirements,
    restart_policy: Option<String>,
}

impl PodResources {
    /// The most that the pod's containers need at any one time, or the pod-level request, plus overhead.
    pub fn requests(&self) -> Amounts {
        let mut running = Amounts::new();
        let mut peak = Amounts::new();
        for init in &self.init_containers {
            let mut during = requested(&init.resources);
            combine(&mut during, &running, i64::saturating_add);
            combine(&mut peak, &during, i64::max);
            // A sidecar keeps running beside everything that starts after it.
            if init.restart_policy.as_deref() == Some("Always") {
                running = during;
            }
        }
        for container in &self.containers {
            combine(&mut running, &requested(&container.resources), i64::saturating_add);
        }
        combine(&mut peak, &running, i64::max);

        let mut total = self.resources.limits.as_ref().map(amounts).unwrap_or_default();
        total.extend(peak);
        total.extend(self.resources.requests.iter().flat_map(amounts));
        combine(&mut total, &amounts(&self.overhead), i64::saturating_add);
        total
    }
}

/// A limit stands in for a missing request, as it will once the API server has defaulted the pod.
fn requested(resources: &ResourceRequirements) -> Amounts {
    let mut list = resources.limits.clone().unwrap_or_default();
    list.extend(resources.requests.clone().unwrap_or_default());
    amounts(&list)
}

fn combine(into: &mut Amounts, other: &Amounts, operation: fn(i64, i64) -> i64) {
    for (name, amount) in other {
        let entry = into.entry(name.clone()).or_default();
        *entry = operation(*entry, *amount);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn container(cpu: &str) -> Value {
        json!({"name": "c", "resources": {"requests": {"cpu": cpu}}})
    }

    #[test]
    fn a_pod_requests_its_peak() {
        let sidecar = json!({"name": "s", "restartPolicy": "Always", "resources": {"requests": {"cpu": "1"}}});
        let limited = json!({"name": "c", "resources": {
            "requests": {"cpu": "0", "memory": "1.5Gi"}, "limits": {"cpu": "2", "memory": "2Gi", "example.com/gpu": "1"},
        }});
        for (case, spec, want) in [
            ("nothing", json!({"containers": [{"name": "c"}]}), json!({})),
            ("sum", json!({"containers": [container("0.1"), container("1200m")]}), json!({"cpu": "1300m"})),
            ("limits", json!({"containers": [limited]}), json!({"memory": "1536Mi", "example.com/gpu": "1"})),
            ("init", json!({"initContainers": [container("3")], "containers": [container("1")]}), json!({"cpu": "3"})),
            ("sidecar", json!({"initContainers": [sidecar], "containers": [container("1")]}), json!({"cpu": "2"})),
            (
                "init after a sidecar",
                json!({"initContainers": [sidecar, container("3")], "containers": [container("1")]}),
                json!({"cpu": "4"}),
            ),
            (
                "pod level and overhead",
                json!({"resources": {"requests": {"cpu": "2"}}, "overhead": {"cpu": "250m"}, "containers": [container("1")]}),
                json!({"cpu": "2250m"}),
            ),
        ] {
            assert_eq!(json!(pod_requests(&serde_json::from_value(spec).unwrap())), want, "{case}");
        }
    }
}
