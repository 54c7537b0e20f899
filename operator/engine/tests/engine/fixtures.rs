//! Clusters, and a workload that remembers its last decision as a binding does.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use pennant_crds::policy::Placement;
use pennant_crds::work::{Component, ReplicaRequirements, TargetCluster};
use pennant_engine::placement::{Cluster, Decision, Failure, Request, Reservations, schedule, stuck_replicas};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub const DYNAMIC: &str =
    "replicaScheduling: {replicaSchedulingType: Divided, weightPreference: {dynamicWeight: AvailableReplicas}}";
pub const AGGREGATED: &str =
    "replicaScheduling: {replicaSchedulingType: Divided, replicaDivisionPreference: Aggregated}";
pub const EVEN: &str = "replicaScheduling: {replicaSchedulingType: Divided}";

pub fn yaml<T: DeserializeOwned>(text: &str) -> T {
    serde_json::from_value(serde_saphyr::from_str(text).unwrap()).unwrap()
}

/// A cluster that serves Deployments and has one node with `cpus` free, with `patch` merged over it.
pub fn cluster(name: &str, cpus: i64, patch: &Value) -> Arc<Cluster> {
    let mut object = json!({
        "metadata": {"name": name},
        "spec": {"syncMode": "Push"},
        "status": {
            "conditions": [{"type": "Ready", "status": "True", "reason": "", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"}],
            "apiEnablements": [{"groupVersion": "apps/v1", "resources": [{"name": "deployments", "kind": "Deployment"}]}],
            "resourceSummary": {"nodeClasses": [{"room": [{"nodes": 1, "free": {"cpu": cpus.to_string(), "pods": "110"}}]}]},
        },
    });
    json_patch::merge(&mut object, patch);
    Arc::new(Cluster::from(&serde_json::from_value(object).unwrap()))
}

/// Clusters a, b, c ... with this many CPUs free and these patches.
pub fn fleet(members: &[(i64, &str)]) -> Vec<Arc<Cluster>> {
    let member =
        |((cpus, patch), name): (&(i64, &str), char)| cluster(&name.to_string(), *cpus, &yaml(&format!("{{{patch}}}")));
    members.iter().zip('a'..).map(member).collect()
}

#[derive(Clone, Debug, Default)]
pub struct Workload {
    pub uid: String,
    pub placement: Placement,
    pub replicas: Option<i32>,
    pub requirements: Option<ReplicaRequirements>,
    pub components: Vec<Component>,
    pub current: Vec<TargetCluster>,
    pub term: Option<String>,
    pub previous: Option<Placement>,
    pub fresh: bool,
    pub required: Option<BTreeSet<String>>,
    pub barred: BTreeSet<String>,
    pub evicted: BTreeSet<String>,
}

impl Workload {
    /// Deployment default/web, asking one CPU a replica. Each of `fields` is a field of its placement.
    pub fn new(replicas: i32, fields: &[&str]) -> Self {
        let requirements = Some(yaml("resourceRequest: {cpu: '1'}"));
        let mut workload = Self { replicas: Some(replicas), requirements, ..Self::default() };
        workload.place_by(fields);
        workload
    }

    pub fn place_by(&mut self, fields: &[&str]) -> &mut Self {
        self.placement = yaml(&format!("{{{}}}", fields.join(", ")));
        self
    }

    pub fn scale(&mut self, replicas: i32) -> &mut Self {
        self.replicas = Some(replicas);
        self
    }

    pub fn decide(&mut self, clusters: &[Arc<Cluster>], reservations: &Reservations) -> Result<Decision, Failure> {
        let stuck: BTreeMap<String, i32> = stuck_replicas(clusters, "default", "web", &self.current);
        let request = Request {
            api_version: "apps/v1",
            kind: "Deployment",
            uid: &self.uid,
            placement: &self.placement,
            replicas: self.replicas,
            requirements: self.requirements.as_ref(),
            components: &self.components,
            current: &self.current,
            active_term: self.term.as_deref(),
            previous_placement: self.previous.as_ref(),
            fresh: self.fresh,
            required_clusters: self.required.as_ref(),
            barred_clusters: &self.barred,
            evicted_from: &self.evicted,
            stuck: &stuck,
        };
        let decision = schedule(&request, clusters, reservations)?;
        (self.current, self.term) = (decision.clusters.clone(), decision.term.clone());
        (self.previous, self.fresh) = (Some(self.placement.clone()), false);
        Ok(decision)
    }

    /// The decision as `a=1 b=2`, or the failure as `Reason: message`.
    pub fn on(&mut self, clusters: &[Arc<Cluster>]) -> String {
        describe(self.decide(clusters, &Reservations::default()))
    }
}

pub fn describe(outcome: Result<Decision, Failure>) -> String {
    match outcome {
        Ok(decision) => {
            decision.clusters.iter().map(|c| format!("{}={}", c.name, c.replicas)).collect::<Vec<_>>().join(" ")
        }
        Err(failure) => format!("{}: {failure}", failure.reason()),
    }
}
