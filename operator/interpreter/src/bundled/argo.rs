//! Argo Rollouts and Argo Workflows.

use serde_json::Value;

use super::summary::{self, Phases, Summary, is_observed};
use super::{PLAIN, Rule, Size, is_one_of};
use crate::fields::count;
use crate::retain::{fill, keep, keep_additions};

const ANALYSIS: &str = "argoproj.io/v1alpha1/AnalysisTemplate";

pub const RULES: &[Rule] = &[
    Rule {
        group: "argoproj.io",
        kinds: &["Rollout"],
        size: Size::Replicas("replicas"),
        pods: &["/spec/template/spec"],
        references: &[
            ("apps/v1/Deployment", "/spec/workloadRef"),
            ("Service", "/spec/strategy/canary/canaryService"),
            ("Service", "/spec/strategy/canary/stableService"),
            ("Service", "/spec/strategy/canary/pingPong/*"),
            ("Service", "/spec/strategy/blueGreen/activeService"),
            ("Service", "/spec/strategy/blueGreen/previewService"),
            (ANALYSIS, "/spec/strategy/*/*/templates/*"),
            (ANALYSIS, "/spec/strategy/canary/steps/*/analysis/templates/*"),
            (ANALYSIS, "/spec/strategy/canary/steps/*/experiment/analyses/*"),
        ],
        // What `kubectl argo rollouts pause` and `restart` write.
        retain: |desired, observed| {
            ["paused", "restartAt"].iter().for_each(|it| fill(desired, observed, &["spec", it]))
        },
        healthy: rollout_is_healthy,
        summary: Summary {
            sums: &["/replicas", "/updatedReplicas", "/readyReplicas", "/availableReplicas", "/HPAReplicas"],
            phases: Some(Phases {
                at: "/phase",
                troubled: &["Degraded", "Progressing", "Paused"],
                done: "Healthy",
                waiting: "Progressing",
            }),
            ..summary::PLAIN
        },
        ..PLAIN
    },
    Rule {
        group: "argoproj.io",
        kinds: &["Workflow"],
        size: Size::Replicas("parallelism"),
        pods: &["/spec", "/spec/executor", "/spec/templates/*", "/spec/templates/*/containerSet"],
        containers: &["/spec/templates/*/container", "/spec/templates/*/script", "/spec/templates/*/sidecars/*"],
        retain: |desired, observed| {
            ["suspend", "shutdown"].iter().for_each(|field| fill(desired, observed, &["spec", field]));
            // The controller writes its defaults into the spec.
            keep_additions(desired, observed, &["spec"]);
        },
        healthy: |observed| is_one_of(&observed["status"]["phase"], &["Pending", "Running", "Succeeded"]),
        summary: Summary {
            omitted: &[
                "/nodes",
                "/compressedNodes",
                "/storedTemplates",
                "/storedWorkflowTemplateSpec",
                "/taskResultsCompletionStatus",
                "/outputs",
            ],
            phases: Some(Phases {
                at: "/phase",
                troubled: &["Error", "Failed"],
                done: "Succeeded",
                waiting: "Running",
            }),
            ends: &["Succeeded", "Failed", "Error"],
            span: Some(("startedAt", "finishedAt")),
            ..summary::PLAIN
        },
        ..PLAIN
    },
];

/// A pause between steps is as planned, so long as the pods serve.
fn rollout_is_healthy(observed: &Value) -> bool {
    let status = &observed["status"];
    let serves = count(&status["availableReplicas"]) >= observed["spec"]["replicas"].as_i64().unwrap_or(1);
    is_observed(observed) && (status["phase"] == "Healthy" || (status["phase"] == "Paused" && serves))
}

/// A Rollout steers traffic by adding one revision's hash to a Service's selector.
pub fn retain_service_selector(desired: &mut Value, observed: &Value) {
    let steered = observed["metadata"]["annotations"]["argo-rollouts.argoproj.io/managed-by-rollouts"].is_string();
    if steered && desired["spec"]["selector"].is_object() {
        keep(desired, observed, &["spec", "selector", "rollouts-pod-template-hash"]);
    }
}
