use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::policy::PurgeMode;

/// A copy on its way out of a cluster.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GracefulEvictionTask {
    /// The cluster that it leaves.
    pub from_cluster: String,
    /// When the copy is deleted. Without it, Gracefully.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub purge_mode: Option<PurgeMode>,
    /// The replicas that it had there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replicas: Option<i32>,
    /// TaintUntolerated, ApplicationFailure, or Displaced for a healthy copy that moves along with a failed one.
    pub reason: String,
    /// The same, for people.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// What asked for the eviction.
    pub producer: String,
    /// After this long, one healthy replacement is enough. Without it, 600.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grace_period_seconds: Option<i32>,
    /// While true, the copy stays. Set it to false to have it deleted at once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suppress_deletion: Option<bool>,
    /// Labels for the replacement, with values from the old copy's status.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub preserved_label_state: BTreeMap<String, String>,
    /// When the eviction began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub creation_timestamp: Option<Time>,
    /// The chosen clusters until then.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub clusters_before_failover: Vec<String>,
}

impl GracefulEvictionTask {
    /// Whether the old copy goes before the new one starts.
    pub fn is_direct(&self) -> bool {
        self.purge_mode.is_some_and(PurgeMode::is_direct)
    }
}
