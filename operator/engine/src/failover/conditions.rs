//! What a Cluster's conditions call for.

use std::collections::BTreeSet;

use k8s_openapi::api::core::v1::Taint;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use pennant_crds::keys;
use pennant_crds::policy::{ClusterTaintPolicySpec, FieldOperator, MatchCondition, PolicyTaint};
use pennant_crds::remedy::{ClusterConditionOperator, DecisionMatch, RemedySpec};

use crate::placement::{Cluster, admits};

/// The cluster's taints once `policies`, oldest first, have had their say. The last word on a taint counts.
pub fn taints_by_policy<'a>(
    cluster: &Cluster,
    conditions: &[Condition],
    policies: impl Iterator<Item = &'a ClusterTaintPolicySpec>,
    now: &Time,
) -> Vec<Taint> {
    let holds = |test: &MatchCondition| {
        status(conditions, &test.condition_type)
            .is_some_and(|status| test.status_values.contains(status) == (test.operator == FieldOperator::In))
    };
    let all_hold = |tests: &[MatchCondition]| !tests.is_empty() && tests.iter().all(holds);
    let mut verdicts: Vec<(&PolicyTaint, bool)> = Vec::new();
    for policy in policies.filter(|it| it.target_clusters.as_ref().is_none_or(|it| admits(it, cluster).is_ok())) {
        let removes = all_hold(&policy.remove_on_conditions);
        let has_a_say = removes || all_hold(&policy.add_on_conditions);
        for taint in policy.taints.iter().filter(|it| has_a_say && !is_automatic_taint(&it.key, &it.effect)) {
            verdicts.retain(|(other, _)| (&other.key, &other.effect) != (&taint.key, &taint.effect));
            verdicts.push((taint, !removes));
        }
    }
    let mut taints = cluster.taints.clone();
    for (PolicyTaint { key, effect, value }, wanted) in verdicts {
        let is_it = |taint: &Taint| (&taint.key, &taint.effect) == (key, effect);
        if !wanted {
            taints.retain(|taint| !is_it(taint));
        } else if !taints.iter().any(is_it) {
            let time_added = (effect == "NoExecute").then(|| now.clone());
            taints.push(Taint { key: key.clone(), effect: effect.clone(), value: value.clone(), time_added });
        }
    }
    taints
}

/// The scheduler sets and removes these by a cluster's readiness, so no policy does.
pub fn is_automatic_taint(key: &str, effect: &str) -> bool {
    effect == "NoSchedule" && [keys::TAINT_UNREACHABLE, keys::TAINT_NOT_READY].contains(&key)
}

/// Sorted and distinct.
pub fn remedy_actions<'a>(
    cluster: &str,
    conditions: &[Condition],
    remedies: impl Iterator<Item = &'a RemedySpec>,
) -> Vec<String> {
    let holds = |reason: &DecisionMatch| {
        reason.cluster_condition_match.as_ref().is_none_or(|test| {
            let equal = test.operator == ClusterConditionOperator::Equal;
            status(conditions, &test.condition_type).is_some_and(|status| (*status == test.condition_status) == equal)
        })
    };
    let applies = |remedy: &&RemedySpec| {
        remedy.cluster_affinity.as_ref().is_none_or(|it| it.cluster_names.iter().any(|name| name == cluster))
            && (remedy.decision_matches.is_empty() || remedy.decision_matches.iter().any(holds))
    };
    remedies.filter(applies).flat_map(|remedy| remedy.actions.clone()).collect::<BTreeSet<_>>().into_iter().collect()
}

fn status<'a>(conditions: &'a [Condition], kind: &str) -> Option<&'a String> {
    conditions.iter().find(|condition| condition.type_ == kind).map(|condition| &condition.status)
}
