//! The writes of one pass to the host cluster.

use std::collections::HashMap;

use kube::api::{DeleteParams, Preconditions};
use kube::core::Status;
use serde_json::Value;

use super::Context;
use crate::apply::{Address, Applier, resource};
use crate::drift::stamped;
use crate::install::{COMPONENT_LABEL, Component, INSTALL_LABEL, Install};
use crate::problem::Problem;
use crate::render::MEMBERS_LABEL;

pub struct Host<'a> {
    pub context: &'a Context,
    pub install: &'a Install,
    pub problems: Vec<Problem>,
    applier: &'a mut Applier,
    /// Each wanted object as it now is, which may be newer than the cache.
    applied: HashMap<Address, Value>,
}

impl<'a> Host<'a> {
    pub fn new(context: &'a Context, install: &'a Install, applier: &'a mut Applier) -> Self {
        Self { context, install, applier, problems: Vec::new(), applied: HashMap::new() }
    }

    pub fn current(&self, address: &Address) -> Option<Value> {
        self.applied.get(address).cloned().or_else(|| self.context.cache.get(address))
    }

    pub fn workload(&self, component: Component) -> Option<Value> {
        self.current(&Address {
            resource: resource("apps/v1", component.workload_kind()),
            namespace: Some(self.install.namespace.clone()),
            name: self.install.name_of(component),
        })
    }

    /// A refusal becomes a problem, and does not keep the other objects from being applied.
    pub async fn apply(&mut self, object: Value) -> kube::Result<()> {
        let (client, cache, address) = (&self.context.client, &self.context.cache, Address::of(&object));
        if !cache.serves(&address.resource) {
            return Ok(());
        }
        let is_current = |live: &Value| self.applier.is_current(live, &self.wanted(&object, Some(live)));
        if let Some(live) = cache.get(&address).filter(is_current) {
            self.applied.insert(address, live);
            return Ok(());
        }
        let live = address.get(client).await?;
        if live.as_ref().is_some_and(|live| !self.owns(live)) {
            self.problems.push(Problem::NameTaken { object: address.to_string() });
            return Ok(());
        }
        let wanted = self.wanted(&object, live.as_ref());
        match self.applier.apply(client, live, &wanted).await {
            Ok(live) => drop(self.applied.insert(address, live)),
            Err(kube::Error::Api(status)) if is_about_the_object(&status) => {
                // An error about a Secret can quote its data.
                let cause = if address.resource.kind == "Secret" { status.reason } else { status.message };
                let field = match component_of(&object) {
                    Some(component) => format!("{} or spec.common", component.field()),
                    None => "what the cluster objects to".into(),
                };
                self.problems.push(Problem::Refused { object: address.to_string(), field, cause });
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Deletes what the install owns and this pass did not apply. The keys and etcd's claims have no owner.
    pub async fn prune(&self) -> kube::Result<()> {
        for (address, uid) in self.context.cache.owned_by(self.install) {
            if self.applied.contains_key(&address) {
                continue;
            }
            let params =
                DeleteParams::background().preconditions(Preconditions { uid: Some(uid), resource_version: None });
            match address.api(&self.context.client).delete(&address.name, &params).await {
                Ok(_) => tracing::info!(namespace = address.namespace, "deleted {address}"),
                Err(kube::Error::Api(status)) if status.is_not_found() || status.is_conflict() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// The label alone counts, so that an install takes back what an earlier resource of its name left behind.
    fn owns(&self, live: &Value) -> bool {
        let mut owners = live["metadata"]["ownerReferences"].as_array().into_iter().flatten();
        live["metadata"]["labels"][INSTALL_LABEL] == self.install.name
            || owners.any(|owner| owner["uid"] == self.install.uid)
    }

    /// The object to apply. It leaves `replicas` to whoever has scaled the Deployment, unless the spec names a number.
    fn wanted(&self, object: &Value, live: Option<&Value>) -> Value {
        let mut wanted = stamped(object.clone());
        let own = component_of(object).and_then(|component| self.install.own_options(component));
        let is_named = own.into_iter().chain(&self.install.spec.common).any(|options| options.replicas.is_some());
        if object["kind"] == "Deployment"
            && !is_named
            && live.is_some_and(is_scaled_by_another)
            && let Some(spec) = wanted["spec"].as_object_mut()
        {
            spec.remove("replicas");
        }
        // The claim templates are one immutable value, so they must go back with whatever admission added to them.
        // Those of another number of members do not, so that the API server refuses to resize that etcd.
        if let Some(claims) = wanted.pointer_mut("/spec/volumeClaimTemplates")
            && let Some(stored) = live.map(|live| &live["spec"]["volumeClaimTemplates"])
            && stored[0]["metadata"]["labels"][MEMBERS_LABEL] == claims[0]["metadata"]["labels"][MEMBERS_LABEL]
        {
            *claims = stored.clone();
        }
        wanted
    }
}

/// A failing admission webhook gives 500. The codes left out would meet every other object too.
fn is_about_the_object(status: &Status) -> bool {
    let mut causes = status.details.iter().flat_map(|details| &details.causes);
    matches!(status.code, 400 | 403 | 413 | 422 | 500) && !causes.any(|cause| cause.reason == "NamespaceTerminating")
}

fn component_of(object: &Value) -> Option<Component> {
    Component::ALL.into_iter().find(|component| object["metadata"]["labels"][COMPONENT_LABEL] == component.name())
}

fn is_scaled_by_another(live: &Value) -> bool {
    live["metadata"]["managedFields"].as_array().into_iter().flatten().any(|entry| entry["subresource"] == "scale")
}
