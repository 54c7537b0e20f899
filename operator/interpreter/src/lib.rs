//! What a kind means: how it is scaled, which of its fields belong to a member, and how its status adds up.
//!
//! Objects are JSON. The free functions state fixed facts about Kubernetes. The methods of [`Interpreter`] are Karmada's
//! interpreter operations, and each takes its answer from the first of these that has one:
//!
//! 1. a [`Hook`]: a Lua script, or else a webhook
//! 2. a rule written here, for a well-known custom resource or a built-in kind
//! 3. the kind's CustomResourceDefinition

mod bundled;
mod definition;
mod dependencies;
mod fields;
mod hook;
mod kind;
mod lua;
pub mod path;
mod prune;
mod retain;
mod rules;
mod status;
mod webhook;
mod workload;

use std::sync::Arc;

use jiff::Timestamp;
use pennant_crds::config::{Operation, ResourceInterpreterCustomization};
use pennant_crds::work::{AggregatedStatusItem, Health};
use pennant_runtime::hash::Hash;
use pennant_runtime::server::{self, Server};
use serde_json::Value;
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

use definition::Definition;
pub use dependencies::{Dependency, Needs, Selection};
pub use hook::Hook;
pub use kind::{Contents, contents, holds_data, made_by_kubernetes, pod_template};
pub use lua::check_script;
pub use prune::prune;
use rules::Rules;
pub use rules::{Change, Changes};
pub use workload::{Workload, keep_volumes_when_shrinking};

/// Shown in status conditions, so it never quotes a Secret.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("{field} is not {expected}; correct it in the template")]
    Malformed { field: String, expected: &'static str },
    /// A script or a webhook gave no usable answer. `transient` if asking again might get one.
    #[error("{message}")]
    Hook { message: String, transient: bool },
    /// No failure, and nothing to report: the job is to give up its place in the queue and come back later.
    #[error("{hook} is busy with other objects")]
    Busy { hook: String },
}

impl Error {
    pub fn is_busy(&self) -> bool {
        matches!(self, Self::Busy { .. })
    }

    /// Whether the same question could get an answer later.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Busy { .. } | Self::Hook { transient: true, .. })
    }
}

/// The default has no hooks and knows no CRD.
pub struct Interpreter {
    rules: watch::Receiver<Arc<Rules>>,
    _following: Option<AbortOnDropHandle<()>>,
}

impl Default for Interpreter {
    fn default() -> Self {
        Self::with_scripts(&[])
    }
}

/// Where the rules come from.
impl Interpreter {
    /// Keeps up with the hub's customizations, webhooks and CRDs, and keeps the last that it saw while the hub is away.
    /// Its answers are wrong until [`Self::loaded`].
    pub fn follow(hub: Server) -> Self {
        let (publish, rules) = watch::channel(Arc::default());
        Self { rules, _following: Some(AbortOnDropHandle::new(tokio::spawn(rules::follow(hub, publish)))) }
    }

    /// The hub's rules as they are now.
    pub async fn read(hub: &Server) -> Result<Self, server::Error> {
        Ok(Self::fixed(rules::read(hub).await?))
    }

    pub fn with_scripts(customizations: &[ResourceInterpreterCustomization]) -> Self {
        Self::fixed(Rules::of_scripts(customizations))
    }

    fn fixed(rules: Rules) -> Self {
        Self { rules: watch::channel(Arc::new(rules)).1, _following: None }
    }

    pub async fn loaded(&self) {
        _ = self.rules.clone().wait_for(|rules| rules.loaded).await;
    }

    /// The changes to the rules from now on.
    pub fn changes(&self) -> Changes {
        Changes::new(self.rules.clone())
    }

    /// Stands for what the hub's configuration says about an operation, in every process and across restarts. `None` if
    /// it says nothing.
    pub fn revision(&self, api_version: &str, kind: &str, operation: Operation) -> Option<Hash> {
        self.rules.borrow().revision(api_version, kind, operation)
    }

    /// The script or webhook that answers for this object, if any does.
    pub fn hook(&self, object: &Value, operation: Operation) -> Option<Arc<Hook>> {
        self.hooks(object, operation).into_iter().next()
    }

    fn hooks(&self, object: &Value, operation: Operation) -> Vec<Arc<Hook>> {
        let (api_version, kind) = type_of(object);
        self.rules.borrow().hooks(api_version, kind, operation)
    }

    fn definition(&self, object: &Value) -> Option<Arc<Definition>> {
        let (api_version, kind) = type_of(object);
        self.rules.borrow().definition(api_version, kind).cloned()
    }
}

fn type_of(object: &Value) -> (&str, &str) {
    (object["apiVersion"].as_str().unwrap_or_default(), object["kind"].as_str().unwrap_or_default())
}

/// The operations. No kind is both built in and defined by a CRD.
impl Interpreter {
    /// How many replicas the object asks for and what each needs, or `None` if it has no replicas.
    pub async fn workload(&self, object: &Value) -> Result<Option<Workload>, Error> {
        let components = match self.hook(object, Operation::InterpretComponent) {
            Some(hook) => hook.components(object).await?,
            None => Vec::new(),
        };
        if let Some(hook) = self.hook(object, Operation::InterpretReplica).filter(|_| components.len() < 2) {
            return hook.replicas(object).await.map(Some);
        }
        if !components.is_empty() {
            return Ok(Some(Workload::of_components(components)));
        }
        if let Some(rule) = bundled::find(object) {
            return rule.workload(object);
        }
        match self.definition(object) {
            Some(definition) => definition.workload(object),
            None => workload::read(object),
        }
    }

    /// The object with one cluster's share of the replicas.
    pub async fn revise_replicas(&self, mut object: Value, replicas: i32) -> Result<Value, Error> {
        if let Some(hook) = self.hook(&object, Operation::ReviseReplica) {
            return hook.revise(object, replicas).await;
        }
        match (bundled::find(&object), self.definition(&object)) {
            (Some(rule), _) => rule.revise(&mut object, replicas),
            (None, Some(definition)) => definition.revise(&mut object, replicas),
            (None, None) => workload::revise(&mut object, replicas),
        }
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
        if let Some(hook) = self.hook(&desired, Operation::Retain) {
            return hook.retain(desired, observed).await;
        }
        match (bundled::find(&desired), self.definition(&desired)) {
            (Some(rule), _) => rule.retain(&mut desired, observed),
            (None, Some(definition)) => definition.retain(&mut desired, observed),
            (None, None) => retain::retain(&mut desired, observed),
        }
        Ok(desired)
    }

    /// What the hub needs to know of a member's object. Every change to the result costs hub writes.
    pub async fn reflect_status(&self, observed: &Value) -> Result<Option<Value>, Error> {
        if let Some(hook) = self.hook(observed, Operation::InterpretStatus) {
            return hook.reflect(observed).await.map(Some);
        }
        if let Some(rule) = bundled::find(observed) {
            return Ok(rule.reflect(observed));
        }
        Ok(match self.definition(observed) {
            Some(_) => definition::reflect(observed),
            None => status::reflect(observed),
        })
    }

    pub async fn health(&self, observed: &Value) -> Result<Health, Error> {
        let verdict = |healthy| if healthy { Health::Healthy } else { Health::Unhealthy };
        if let Some(hook) = self.hook(observed, Operation::InterpretHealth) {
            return hook.healthy(observed).await.map(verdict);
        }
        if let Some(rule) = bundled::find(observed) {
            return Ok(verdict(rule.healthy(observed)));
        }
        Ok(match self.definition(observed) {
            Some(definition) => definition.healthy(observed).map_or(Health::Unknown, verdict),
            None => verdict(status::healthy(observed)),
        })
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
        if let Some(hook) = self.hook(template, Operation::AggregateStatus) {
            let items = (!items.is_empty()).then(|| items.to_vec());
            return Ok(Some(hook.aggregate(template, items).await?["status"].take()).filter(Value::is_object));
        }
        if let Some(rule) = bundled::find(template) {
            return Ok(rule.aggregate(template, items));
        }
        Ok(match self.definition(template) {
            // What a hook reflects need not have the form of the kind's status.
            Some(_) if self.hook(template, Operation::InterpretStatus).is_some() => None,
            Some(definition) => definition.aggregate(items),
            None => status::aggregate(template, items, now),
        })
    }

    /// Whether the object has run to its end, and so must not be started anywhere again.
    pub fn finished(&self, template: &Value) -> bool {
        bundled::find(template).map_or_else(|| status::finished(template), |rule| rule.finished(template))
    }

    /// The objects that this one refers to, all in its own namespace.
    pub async fn dependencies(&self, object: &Value) -> Result<Needs, Error> {
        let hooks = self.hooks(object, Operation::InterpretDependency);
        if !hooks.is_empty() {
            return hook::dependencies(&hooks, object).await;
        }
        Ok(bundled::find(object).map_or_else(|| dependencies::of(object).into(), |rule| rule.dependencies(object)))
    }
}
