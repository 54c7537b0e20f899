//! A policy's `failover`, and ClusterTaintPolicy.

use pennant_crds::policy::{ClusterTaintPolicySpec, FailoverBehavior, PurgeMode};
use pennant_engine::failover::{check_state_path, is_automatic_taint};
use pennant_engine::syntax;

use super::{SPEC, selectors};
use crate::findings::{Field, Findings};

pub fn behavior(findings: &mut Findings, at: Field<'_>, FailoverBehavior { application, cluster }: &FailoverBehavior) {
    let application = application.iter().map(|it| ("application", it.purge_mode, &it.state_preservation));
    let cluster = cluster.iter().map(|it| ("cluster", it.purge_mode, &it.state_preservation));
    for (name, mode, state) in application.chain(cluster) {
        let Some(state) = state else { continue };
        let at = at.child(name);
        let at = at.child("statePreservation");
        if !mode.is_some_and(PurgeMode::is_direct) {
            findings.warn(at, "is ignored while the old copy goes on running; set purgeMode to Directly");
        }
        for (at, rule) in at.each("rules", &state.rules) {
            findings.require(at.child("aliasLabelName"), syntax::label_key(&rule.alias_label_name));
            if pennant_crds::keys::is_own(&rule.alias_label_name) {
                findings.refuse(at.child("aliasLabelName"), "is one of Pennant's own labels; choose another");
            }
            findings.require(at.child("jsonPath"), check_state_path(&rule.json_path));
        }
    }
}

pub fn taint_policy(findings: &mut Findings, spec: &ClusterTaintPolicySpec) {
    if let Some(affinity) = &spec.target_clusters {
        selectors::clusters(findings, SPEC.child("targetClusters"), affinity);
    }
    for (at, taint) in SPEC.each("taints", &spec.taints) {
        if is_automatic_taint(&taint.key, &taint.effect) {
            findings.warn(at, "is ignored, since the scheduler sets and removes it by itself; remove it");
        }
        findings.require(at.child("key"), syntax::label_key(&taint.key));
        findings.require(at.child("value"), syntax::label_value(taint.value.as_deref().unwrap_or_default()));
    }
}
