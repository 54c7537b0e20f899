//! The rules for policies that their schema cannot express: those that need the policy's namespace, a parser, or more
//! work than the API server allows CEL on lists this long. An object that gets here has passed the schema.

mod failover;
mod overrides;
mod propagation;
mod selectors;
#[cfg(test)]
mod tests;

use kube::{ResourceExt, core::DynamicObject};
use serde::Deserialize;

use crate::{
    findings::{Field, Findings},
    kind::Kind,
};

const SPEC: Field<'static> = Field::Root("spec");

/// `stored` is the object that an update replaces.
pub fn check(kind: Kind, object: &DynamicObject, stored: Option<&DynamicObject>) -> Findings {
    let mut findings = Findings::default();
    if let Some(stored) = stored {
        if let Some(label) = kind.id_label()
            && stored.labels().get(label).is_some_and(|id| object.labels().get(label) != Some(id))
        {
            let labels = Field::Root("metadata.labels");
            findings.refuse(labels.key(label), "cannot be changed; leave it out of your manifest, and it is kept");
        }
        // A policy stored under older rules must still be able to lose a label or a finalizer.
        if stored.data["spec"] == object.data["spec"] {
            return findings;
        }
    }

    let (spec, namespace) = (&object.data["spec"], object.metadata.namespace.as_deref());
    let unreadable = |error| format!("{error}; see `kubectl explain {}.spec`", kind.resource().plural);
    match kind {
        Kind::PropagationPolicy | Kind::ClusterPropagationPolicy => {
            if let Some(spec) = findings.require(SPEC, Deserialize::deserialize(spec).map_err(unreadable)) {
                propagation::check(&mut findings, &spec, namespace);
            }
        }
        Kind::OverridePolicy | Kind::ClusterOverridePolicy => {
            if let Some(spec) = findings.require(SPEC, Deserialize::deserialize(spec).map_err(unreadable)) {
                overrides::check(&mut findings, &spec, namespace);
            }
        }
        Kind::ClusterTaintPolicy => {
            if let Some(spec) = findings.require(SPEC, Deserialize::deserialize(spec).map_err(unreadable)) {
                failover::taint_policy(&mut findings, &spec);
            }
        }
        Kind::Cluster | Kind::ResourceInterpreterCustomization => {}
    }
    findings
}
