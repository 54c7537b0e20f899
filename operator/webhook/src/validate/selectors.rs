//! Selectors of objects and of clusters. A malformed one would match nothing, and say nothing.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use pennant_crds::policy::{ClusterAffinity, ClusterField, ResourceSelector, ZoneMatchBehavior};
use pennant_engine::syntax;

use super::SPEC;
use crate::findings::{Field, Findings};

/// `namespace` is the policy's own, if it has one.
pub fn resources(findings: &mut Findings, selectors: &[ResourceSelector], namespace: Option<&str>) {
    for (at, selector) in SPEC.each("resourceSelectors", selectors) {
        let parts: Vec<_> = selector.api_version.split('/').collect();
        if parts.len() > 2 || parts.contains(&"") {
            findings.refuse(at.child("apiVersion"), "is not an API version; write it as in a manifest: v1, apps/v1");
        }
        if selector.kind.is_empty() {
            findings.refuse(at.child("kind"), "is empty; write it as in a manifest, such as Deployment");
        }
        if let Some(own) = namespace
            && selector.namespace.as_ref().is_some_and(|selected| selected != own)
        {
            findings.refuse(
                at.child("namespace"),
                format_args!(
                    "a policy in {own} reaches no other namespace; remove this field, or use a cluster-wide policy"
                ),
            );
        }
        if let Some(label_selector) = &selector.label_selector {
            if selector.name.is_some() {
                findings.warn(at.child("labelSelector"), "is ignored because name is set; remove one of them");
            } else {
                by_label(findings, at.child("labelSelector"), label_selector);
            }
        }
    }
}

pub fn clusters(findings: &mut Findings, at: Field<'_>, affinity: &ClusterAffinity) {
    if let Some(selector) = &affinity.label_selector {
        by_label(findings, at.child("labelSelector"), selector);
    }
    let tests = affinity.field_selector.as_ref().map_or(&[][..], |selector| &selector.match_expressions);
    for (at, test) in at.each("fieldSelector.matchExpressions", tests) {
        if test.values.is_empty() {
            findings.refuse(at.child("values"), "is empty; list at least one value, or remove this expression");
        }
    }
    if affinity.zone_match_behavior == ZoneMatchBehavior::Any && tests.iter().all(|test| test.key != ClusterField::Zone)
    {
        findings
            .warn(at.child("zoneMatchBehavior"), "is ignored because fieldSelector does not test the zone; remove it");
    }
}

fn by_label(findings: &mut Findings, at: Field<'_>, selector: &LabelSelector) {
    let match_labels = at.child("matchLabels");
    for (key, value) in selector.match_labels.iter().flatten() {
        findings.require(match_labels.key(key), syntax::label_key(key).and(syntax::label_value(value)));
    }
    for (at, expression) in at.each("matchExpressions", selector.match_expressions.as_deref().unwrap_or_default()) {
        findings.require(at.child("key"), syntax::label_key(&expression.key));
        let values = expression.values.as_deref().unwrap_or_default();
        match (expression.operator.as_str(), values.is_empty()) {
            ("In" | "NotIn", false) | ("Exists" | "DoesNotExist", true) => {}
            ("In" | "NotIn", true) => {
                findings.refuse(at.child("values"), "In and NotIn need values; list at least one")
            }
            ("Exists" | "DoesNotExist", false) => {
                findings.refuse(at.child("values"), "Exists and DoesNotExist take no values; remove them, or use In");
            }
            _ => findings.refuse(at.child("operator"), "is unknown; use In, NotIn, Exists or DoesNotExist"),
        }
        for (at, value) in at.each("values", values) {
            findings.require(at, syntax::label_value(value));
        }
    }
}
