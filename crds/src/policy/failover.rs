//! `spec.failover` of a propagation policy.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What to do when a workload or its cluster fails.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FailoverBehavior {
    /// For a workload that stays unhealthy in a cluster.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub application: Option<ApplicationFailoverBehavior>,

    /// For a cluster that gets a NoExecute taint.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cluster: Option<ClusterFailoverBehavior>,
}

/// How an unhealthy workload moves.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [{
    "rule": "!has(self.gracePeriodSeconds) || self.?purgeMode.orValue('Gracefully') in ['Gracefully', 'Graciously']",
    "fieldPath": ".gracePeriodSeconds",
    "message": "counts only when purgeMode is Gracefully; remove it",
}]))]
pub struct ApplicationFailoverBehavior {
    /// When it counts as failed.
    pub decision_conditions: DecisionConditions,

    /// When the old copy goes: Directly, Gracefully (once the new one is healthy) or Never. Immediately and Graciously
    /// are older spellings of the first two.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub purge_mode: Option<PurgeMode>,

    /// How long a graceful move waits for every chosen cluster to be healthy; 600 by default. After that, one healthy
    /// replacement is enough. Without any, the old copy stays.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1))]
    pub grace_period_seconds: Option<i32>,

    /// Parts of the old copy's status to hand to the new one, when purgeMode is Directly.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state_preservation: Option<StatePreservation>,
}

/// How workloads leave a failed cluster.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("x-kubernetes-validations" = [{
    "rule": "self.?purgeMode.orValue('Gracefully') != 'Never'",
    "fieldPath": ".purgeMode",
    "message": "Never is for application failover; use Gracefully or Directly, or tolerate the taint",
}]))]
pub struct ClusterFailoverBehavior {
    /// When the old copy goes: Directly, or Gracefully (once the new one is healthy).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub purge_mode: Option<PurgeMode>,

    /// Parts of the old copy's status to hand to the new one, when purgeMode is Directly.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state_preservation: Option<StatePreservation>,
}

/// When a workload counts as failed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DecisionConditions {
    /// How long it may stay unhealthy first; 300 by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0))]
    pub toleration_seconds: Option<i32>,
}

/// When the copy in the failed cluster is deleted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum PurgeMode {
    Directly,
    Gracefully,
    Never,
    Immediately,
    Graciously,
}

impl PurgeMode {
    /// Whether the old copy goes before the new one starts.
    pub fn is_direct(self) -> bool {
        matches!(self, Self::Directly | Self::Immediately)
    }
}

/// Status that follows a workload to its next cluster.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StatePreservation {
    /// One entry for each value.
    #[schemars(length(max = 64))]
    pub rules: Vec<StatePreservationRule>,
}

/// One value that follows a workload, as a label.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StatePreservationRule {
    /// The label that carries the value on the new copy.
    pub alias_label_name: String,

    /// Where the value is, as a JSONPath template from the old copy's status, such as {.lastCheckpoint}.
    #[schemars(length(max = 1024))]
    pub json_path: String,
}
