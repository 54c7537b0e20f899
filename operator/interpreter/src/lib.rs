//! What a kind means: how it is scaled, which of its fields belong to a member, and how its status adds up.
//!
//! Objects are JSON, and rules key on API group and kind. The free functions state fixed facts about Kubernetes.
//! The methods of [`Interpreter`] are Karmada's interpreter operations, which are async and fallible because the
//! answer for a kind need not come from a built-in rule.

mod dependencies;
mod fields;
mod kind;
mod prune;
mod retain;
mod status;
mod workload;

use jiff::Timestamp;
use pennant_crds::work::{AggregatedStatusItem, Health};
use serde_json::Value;

pub use dependencies::Dependency;
pub use kind::{Contents, contents, holds_data, made_by_kubernetes, pod_template};
pub use prune::prune;
pub use workload::{Workload, keep_volumes_when_shrinking};

/// Shown in status conditions, so it never quotes a value from the object.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("{field} is not {expected}; correct it in the template")]
    Malformed { field: String, expected: &'static str },
}

#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Interpreter {}

impl Interpreter {
    /// How many replicas the object asks for and what each needs, or `None` if it has no replicas.
    pub async fn workload(&self, object: &Value) -> Result<Option<Workload>, Error> {
        workload::read(object)
    }

    /// The object with one cluster's share of the replicas.
    pub async fn revise_replicas(&self, mut object: Value, replicas: i32) -> Result<Value, Error> {
        workload::revise(&mut object, replicas);
        Ok(object)
    }

    /// A Job's fixed completion count, which is divided along with its replicas.
    pub fn completions(&self, object: &Value) -> Option<i32> {
        workload::completions(object)
    }

    /// Changes nothing unless [`Self::completions`] is `Some`.
    pub fn set_completions(&self, object: &mut Value, completions: i32) {
        workload::set_completions(object, completions);
    }

    /// `desired` with the fields that the member owns taken from `observed`. Metadata and status are the caller's.
    pub async fn retain(&self, mut desired: Value, observed: &Value) -> Result<Value, Error> {
        retain::retain(&mut desired, observed);
        Ok(desired)
    }

    /// What the hub needs to know of a member's object. Every change to the result costs hub writes.
    pub async fn reflect_status(&self, observed: &Value) -> Result<Option<Value>, Error> {
        Ok(status::reflect(observed))
    }

    pub async fn health(&self, observed: &Value) -> Result<Health, Error> {
        Ok(if status::healthy(observed) { Health::Healthy } else { Health::Unhealthy })
    }

    /// The template's whole new status, or `None` to leave it alone. The result equals the current status when
    /// nothing changed, and does not depend on the order of `items`.
    ///
    /// `template` carries its current status and, as `metadata.generation`, the generation that the Works were
    /// rendered from. `items` has an entry for every target cluster, whether or not it has reported.
    pub async fn aggregate_status(
        &self,
        template: &Value,
        items: &[AggregatedStatusItem],
        now: Timestamp,
    ) -> Result<Option<Value>, Error> {
        Ok(status::aggregate(template, items, now))
    }

    /// Whether the object has run to its end, and so must not be started anywhere again.
    pub fn finished(&self, template: &Value) -> bool {
        status::finished(template)
    }

    /// The objects that this one refers to: sorted, distinct, and all in its own namespace.
    pub async fn dependencies(&self, object: &Value) -> Result<Vec<Dependency>, Error> {
        Ok(dependencies::of(object))
    }
}
