//! What the status says, given what was seen.

use pennant_crds::operator::ComponentStatus;
use pennant_runtime::conditions::Verdict;
use serde_json::Value;

use crate::install::Component;
use crate::problem::Problem;

pub fn component(component: Component, workload: Option<&Value>) -> ComponentStatus {
    let name = component.name().to_owned();
    let Some(workload) = workload else {
        return ComponentStatus { name, message: Some("not created".into()), ..ComponentStatus::default() };
    };
    let status = &workload["status"];
    let count = |field: &str| status[field].as_i64().unwrap_or(0);
    let (wanted, ready) = (workload["spec"]["replicas"].as_i64().unwrap_or(1), count("readyReplicas"));
    let mut conditions = status["conditions"].as_array().into_iter().flatten();
    let failure = conditions.find(|condition| condition["type"] == "ReplicaFailure" && condition["status"] == "True");

    let message = if wanted == 0 {
        Some(format!("scaled to 0; raise {}.replicas", component.field()))
    } else if let Some(failure) = failure {
        Some(format!("pods cannot be created: {}", failure["message"].as_str().unwrap_or_default()))
    } else if status["observedGeneration"].as_i64() < workload["metadata"]["generation"].as_i64() {
        Some("the rollout has not started".into())
    } else if count("updatedReplicas") < wanted {
        Some(format!("{} of {wanted} pods are up to date", count("updatedReplicas")))
    } else if count("replicas") > wanted {
        Some("the new pods are not ready yet, so the old ones stay".into())
    } else if ready < wanted {
        Some(format!("{ready} of {wanted} pods are ready"))
    } else {
        None
    };
    ComponentStatus { name, ready: message.is_none(), replicas: wanted, ready_replicas: ready, message }
}

pub fn progress(components: &[ComponentStatus]) -> Option<Problem> {
    let waiting: Vec<_> =
        components.iter().filter_map(|part| Some(format!("{}: {}", part.name, part.message.as_ref()?))).collect();
    (!waiting.is_empty()).then(|| Problem::Progressing(waiting.join("; ")))
}

/// The first problem gives the reason, and each one a line of the message.
pub fn readiness(problems: &[Problem]) -> Verdict {
    match problems.first() {
        Some(first) => {
            Verdict::no(first.reason(), problems.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))
        }
        None => Verdict::yes("Ready", "every component is ready"),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_component_is_ready_only_once_its_rollout_is_over() {
        for (wanted, [observed, all, updated, ready], want) in [
            (2, [5, 2, 2, 2], None),
            (2, [4, 2, 2, 2], Some("the rollout has not started")),
            (2, [5, 3, 1, 2], Some("1 of 2 pods are up to date")),
            (1, [5, 2, 1, 1], Some("the new pods are not ready yet, so the old ones stay")),
            (2, [5, 2, 2, 1], Some("1 of 2 pods are ready")),
            (0, [5, 0, 0, 0], Some("scaled to 0; raise spec.agent.replicas")),
        ] {
            let workload = json!({
                "metadata": {"generation": 5},
                "spec": {"replicas": wanted},
                "status": {"observedGeneration": observed, "replicas": all, "updatedReplicas": updated, "readyReplicas": ready},
            });
            let status = component(Component::Agent, Some(&workload));
            assert_eq!((status.ready, status.message.as_deref()), (want.is_none(), want));
        }
    }
}
