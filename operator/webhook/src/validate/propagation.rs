//! PropagationPolicy and ClusterPropagationPolicy.

use k8s_openapi::api::core::v1::Toleration;
use pennant_crds::policy::{
    Placement, PropagationSpec, ReplicaDivisionPreference, ReplicaSchedulingStrategy, ReplicaSchedulingType,
};
use pennant_engine::matching::Skips;
use pennant_engine::syntax;
use pennant_interpreter::path::FieldPath;

use super::{SPEC, failover, selectors};
use crate::findings::{Field, Findings};

pub fn check(findings: &mut Findings, spec: &PropagationSpec, namespace: Option<&str>) {
    selectors::resources(findings, &spec.resource_selectors, namespace);
    for (at, selector) in SPEC.each("resourceSelectors", &spec.resource_selectors) {
        if Skips::default().skips_api(&selector.api_version, &selector.kind) {
            findings.warn(at, "matches nothing, since this kind never leaves the hub; remove it");
        }
    }
    if spec.association {
        findings.warn(SPEC.child("association"), "has no effect, as in Karmada; use propagateDeps");
    }
    if let Some(behavior) = &spec.failover {
        failover::behavior(findings, SPEC.child("failover"), behavior);
    }
    for (at, path) in SPEC.each("retainFields", &spec.retain_fields) {
        findings.require(at, FieldPath::retainable(path));
    }
    placement(findings, SPEC.child("placement"), &spec.placement);
}

fn placement(findings: &mut Findings, at: Field<'_>, placement: &Placement) {
    if let Some(affinity) = &placement.cluster_affinity {
        selectors::clusters(findings, at.child("clusterAffinity"), affinity);
    }
    for (at, term) in at.each("clusterAffinities", &placement.cluster_affinities) {
        findings.require(at.child("affinityName"), syntax::label_key(&term.affinity_name));
        selectors::clusters(findings, at, &term.affinity);
        for (at, overflow) in at.each("overflowAffinities", &term.overflow_affinities) {
            findings.require(at.child("affinityName"), syntax::label_key(&overflow.affinity_name));
            selectors::clusters(findings, at, &overflow.affinity);
        }
    }
    for (at, tolerated) in at.each("clusterTolerations", &placement.cluster_tolerations) {
        toleration(findings, at, tolerated);
    }
    for (at, constraint) in at.each("spreadConstraints", &placement.spread_constraints) {
        if let Some(label) = &constraint.spread_by_label {
            findings.require(at.child("spreadByLabel"), syntax::label_key(label));
        }
    }
    if let Some(strategy) = &placement.replica_scheduling {
        weights(findings, at.child("replicaScheduling.weightPreference"), strategy);
    }
    if let Some(rules) = &placement.workload_affinity {
        let at = at.child("workloadAffinity");
        for (name, term) in [("affinity", &rules.affinity), ("antiAffinity", &rules.anti_affinity)] {
            if let Some(term) = term {
                findings.require(at.child(name).child("groupByLabelKey"), syntax::label_key(&term.group_by_label_key));
            }
        }
    }
}

fn toleration(findings: &mut Findings, at: Field<'_>, toleration: &Toleration) {
    if !matches!(toleration.effect.as_deref(), None | Some("" | "NoSchedule" | "NoExecute")) {
        findings.warn(at.child("effect"), "matches no taint; a cluster's are NoSchedule or NoExecute");
    }
    if toleration.toleration_seconds.is_some() && toleration.effect.as_deref() == Some("NoSchedule") {
        findings.warn(at.child("tolerationSeconds"), "has no effect, since only a NoExecute taint evicts; remove it");
    }
}

fn weights(findings: &mut Findings, at: Field<'_>, strategy: &ReplicaSchedulingStrategy) {
    let Some(weights) = &strategy.weight_preference else { return };
    if strategy.replica_scheduling_type == ReplicaSchedulingType::Duplicated {
        findings.warn(at, "is ignored because replicas are Duplicated; set replicaSchedulingType to Divided");
    } else if strategy.replica_division_preference == Some(ReplicaDivisionPreference::Aggregated) {
        findings.warn(at, "is ignored because replicas are Aggregated; set replicaDivisionPreference to Weighted");
    } else if weights.dynamic_weight.is_some() && !weights.static_weight_list.is_empty() {
        findings.warn(at.child("staticWeightList"), "is ignored because dynamicWeight is set; remove one of them");
    }
    for (at, entry) in at.each("staticWeightList", &weights.static_weight_list) {
        selectors::clusters(findings, at.child("targetCluster"), &entry.target_cluster);
    }
}
