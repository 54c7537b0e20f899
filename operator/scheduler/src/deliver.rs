//! The delivery of one template: its binding and its Works.

mod place;
mod plan;
mod render;
mod withdraw;

use std::collections::BTreeMap;
use std::sync::Arc;

use futures::{StreamExt, stream};
use jiff::Timestamp;
use pennant_crds::keys;
use pennant_crds::work::{DependencyReference, Withdrawal};
use pennant_runtime::metrics::result_label;
use pennant_runtime::object::{ObjectId, ObjectKey};
use tokio::time::Instant;

use crate::model::binding::{Binding, BindingObject, Record};
use crate::model::claim::Mirror;
use crate::model::names;
use crate::model::work::{Rendered, Work};
use crate::state::{Lookup, Outcome, State};
use crate::{Scheduler, metrics};
use place::Target;
use plan::{Facts, Plan};
use render::Renderer;

/// For one template. The hub's client bounds the total.
pub const WORKS_AT_ONCE: usize = 16;

impl Scheduler {
    pub(crate) async fn deliver_template(&self, id: &ObjectId) -> anyhow::Result<()> {
        let began = Timestamp::now();
        self.withdraw_if_gone(id).await?;
        let Some(facts) = self.gather(id) else { return Ok(()) };
        let manifest = facts.template.manifest.unpack();
        let mut plan = Plan::new(&facts, &self.identity.server, self.is_finished(&facts, &manifest));
        let understood = self.interpret(&mut plan, &manifest).await;
        let (targets, depends_on) = {
            let mut state = self.state.lock();
            state.place(id, &mut plan, understood, began);
            (state.targets(id, &plan, &facts), state.present_dependencies(id, &plan.record))
        };

        let binding = plan.bound.then(|| self.binding_to_write(id, &plan.record, facts.binding.as_deref()));
        let (binding_key, mut binding_write) = binding.map_or((None, None), |(key, write)| (Some(key), write));
        // A decision is on record before anything acts on it. A mere edit need not wait for that.
        let edit_only = facts.binding.is_some() && plan.previous.as_ref().is_some_and(|it| it.decides_as(&plan.record));
        if !edit_only {
            self.write_binding(binding_key.as_ref().zip(binding_write.take())).await?;
        }
        // Otherwise the list of the dependencies' kind will queue the template again.
        let Some(depends_on) = depends_on else {
            return self.write_binding(binding_key.as_ref().zip(binding_write)).await;
        };

        let renderer =
            Renderer { scheduler: self, facts: &facts, plan: &plan, manifest, binding_key: &binding_key, depends_on };
        let written = self.write_works(id, &renderer, &targets, began).await;
        let recorded = self.write_binding(binding_key.as_ref().zip(binding_write)).await;
        let outcome = Outcome {
            template_uid: facts.template.uid.clone(),
            api_version: facts.api_version.clone(),
            mirror: Mirror { claim: plan.record.claim.clone(), awaiting_edit: plan.awaiting_edit },
            scheduled: plan.scheduled.clone(),
            targets: targets.iter().map(|target| target.cluster.name.clone()).collect(),
            failures: written.failures,
        };
        self.state.lock().outcomes.insert(id.clone(), Arc::new(outcome));
        self.signals.templates.report(id);
        recorded?;
        self.withdraw_leftovers(id, &plan, &targets).await?;
        written.retry.map_or(Ok(()), Err)
    }

    /// `None` when there is nothing to do, or nothing can be known yet.
    fn gather(&self, id: &ObjectId) -> Option<Facts> {
        let mut state = self.state.lock();
        let glimpse = state.any_template(id)?.clone();
        let claim = state.claim_for(id, &glimpse);
        let (binding, works) = (state.outputs.binding(id).cloned(), state.outputs.works(id).to_vec());
        let everywhere = id.kind.is_core("Namespace") && state.syncs_everywhere(&id.key.name, &glimpse.labels);
        let versions = [
            claim.as_ref().map(|claim| claim.api_version.as_str()),
            state.dependencies.version(id),
            binding.as_ref().map(|binding| binding.template_version.as_str()),
            works.first().map(|work| work.template_version.as_str()),
            everywhere.then_some("v1"),
            // A claim that no policy backs is still to be taken off the template.
            glimpse
                .mirror
                .claim
                .as_ref()
                .and(state.kinds.listed_version(&id.kind))
                .map(|it| it.resource.api_version.as_str()),
        ];
        let Some(api_version) = versions.into_iter().flatten().find(|it| state.kinds.served(&id.kind, it).is_some())
        else {
            state.forget(id);
            return None;
        };
        let Lookup::Found(template) = state.template(id, api_version) else { return None };
        // What is on its way out keeps what it has. Its deletion, once it happens, is the order.
        let namespace = id.key.namespace().and_then(|namespace| state.namespace(namespace));
        if template.terminating || namespace.is_some_and(|namespace| namespace.terminating) {
            return None;
        }
        let policy = claim.as_ref().map(|claim| &claim.policy);
        Some(Facts {
            id: id.clone(),
            api_version: api_version.to_owned(),
            priority: policy.and_then(|policy| state.priority_of(policy)),
            newer_than_policy: policy.is_some_and(|policy| state.is_newer_than(&template, &policy.key)),
            missing_overrides: policy.map(|policy| state.missing_overrides(policy)).unwrap_or_default(),
            policy: policy.cloned(),
            parents: state.dependencies.parents(id).map(|(_, parent)| parent.clone()).collect(),
            everywhere,
            template,
            binding,
            works,
        })
    }

    fn is_finished(&self, facts: &Facts, manifest: &serde_json::Value) -> bool {
        let status = facts.template.status.unpack();
        let outline =
            serde_json::json!({"apiVersion": manifest["apiVersion"], "kind": manifest["kind"], "status": status});
        self.interpreter.finished(&outline)
    }

    /// Fills in what only the kind's rules can tell.
    async fn interpret(&self, plan: &mut Plan, manifest: &serde_json::Value) -> Result<(), pennant_interpreter::Error> {
        if !plan.follows_template || !plan.bound {
            return Ok(());
        }
        let workload = self.interpreter.workload(manifest).await?;
        let record = &mut plan.record;
        let dependencies = match record.spec.propagate_deps && record.spec.resource.namespace.is_some() {
            true => self.interpreter.dependencies(manifest).await?,
            false => Vec::new(),
        };
        record.dependencies = dependencies
            .into_iter()
            .map(|it| DependencyReference { api_version: it.api_version, kind: it.kind, name: it.name })
            .collect();
        record.spec.replicas = workload.as_ref().map(|workload| workload.replicas);
        (record.spec.replica_requirements, record.spec.components) =
            workload.map(|workload| (workload.requirements, workload.components)).unwrap_or_default();
        Ok(())
    }

    /// Where the binding is, and its new form if that differs.
    fn binding_to_write(
        &self,
        id: &ObjectId,
        record: &Record,
        existing: Option<&Binding>,
    ) -> (ObjectKey, Option<BindingObject>) {
        let key = existing.map(|binding| binding.key.clone()).unwrap_or_else(|| {
            let outputs = &self.state.lock().outputs;
            let name = names::binding(id, |name| outputs.is_binding_name_free(&id.key.namespace, name));
            ObjectKey::new(&id.key.namespace, &name)
        });
        let existing = existing.map(|binding| binding.object.unpack());
        let wanted = record.object(self.resources.binding_at(&key), &key, existing.as_ref());
        let differs = existing.as_ref() != Some(&wanted);
        (key, differs.then_some(BindingObject { status: None, ..wanted }))
    }

    async fn write_binding(&self, write: Option<(&ObjectKey, BindingObject)>) -> anyhow::Result<()> {
        let Some((key, object)) = write else { return Ok(()) };
        let target = self.hub.object(self.resources.binding_at(key), key);
        let reply = match object.metadata.resource_version {
            Some(_) => target.replace(&object).await?,
            None => target.create(&object).await?,
        };
        self.state.lock().remember_binding(&reply);
        Ok(())
    }

    /// One cluster's failure leaves its last good Work as it is, and holds up no other cluster.
    async fn write_works(
        &self,
        id: &ObjectId,
        renderer: &Renderer<'_>,
        targets: &[Target],
        began: Timestamp,
    ) -> Written {
        let started = Instant::now();
        let writes = targets.iter().map(|target| async move {
            let result = match renderer.render(target).await {
                Ok(Some(rendered)) => self.write_work(id, target, rendered, began).await.map_err(|error| (error, true)),
                Ok(None) => Ok(false),
                // Only a change of the template or of an override can mend this, and either queues the template.
                Err(error) => Err((error, false)),
            };
            (target, result)
        });
        let mut writes = stream::iter(writes.collect::<Vec<_>>()).buffer_unordered(WORKS_AT_ONCE);
        let (mut written, mut wrote) = (Written::default(), false);
        while let Some((target, result)) = writes.next().await {
            match result {
                Ok(changed) => wrote |= changed,
                Err((error, retry)) => {
                    written.failures.insert(target.cluster.name.clone(), format!("{error:#}"));
                    written.retry = written.retry.or(retry.then_some(error));
                }
            }
        }
        if wrote || written.retry.is_some() {
            let seconds = metrics::SYNC_WORK_SECONDS.with_label_values(&[result_label(written.failures.is_empty())]);
            seconds.observe(started.elapsed().as_secs_f64());
            self.state.lock().holds.expect_answers(id, Instant::now());
        }
        written
    }

    /// Tells whether it wrote.
    async fn write_work(
        &self,
        id: &ObjectId,
        target: &Target,
        rendered: Rendered,
        began: Timestamp,
    ) -> anyhow::Result<bool> {
        let secret = id.kind.is_core("Secret");
        let reply = match &target.work {
            Some(work) if work.rendered == rendered.hash() => return Ok(false),
            Some(work) => {
                let patch = rendered.into_patch(work, began);
                self.hub.object(&self.resources.work, &work.key).carrying_secret(secret).patch(&patch).await?
            }
            None => {
                let namespace = keys::execution_namespace(&target.cluster.name);
                let name = names::work(id, |name| self.state.lock().outputs.is_work_name_free(&namespace, name));
                let key = ObjectKey::new(&namespace, &name);
                let work = rendered.into_object(&key, began);
                self.hub.object(&self.resources.work, &key).carrying_secret(secret).create(&work).await?
            }
        };
        self.state.lock().remember_work(&reply);
        Ok(true)
    }
}

#[derive(Default)]
struct Written {
    failures: BTreeMap<String, String>,
    retry: Option<anyhow::Error>,
}

/// Whether the Work is on its way out for good, and must be gone before another can take its place.
fn is_final(work: &Work) -> bool {
    matches!(work.withdrawal, Some(Withdrawal::TemplateDeleted | Withdrawal::Released))
}

impl State {
    fn syncs_everywhere(&self, namespace: &str, labels: &BTreeMap<String, String>) -> bool {
        let opted_out = labels.get(keys::SKIP_AUTO_PROPAGATION).is_some_and(|value| value.eq_ignore_ascii_case("true"));
        !(opted_out || namespace == "default" || self.policies.skips().skips_namespace(namespace))
    }

    fn missing_overrides(&self, policy: &pennant_engine::matching::Policy) -> Vec<String> {
        let key = |name: &String| pennant_engine::matching::PolicyKey { name: name.clone(), ..policy.key.clone() };
        policy.spec.dependent_overrides.iter().filter(|name| !self.overrides.contains(&key(name))).cloned().collect()
    }

    /// The dependencies that the hub has. `None` while one of their kinds has not been listed.
    fn present_dependencies(&self, id: &ObjectId, record: &Record) -> Option<Vec<DependencyReference>> {
        let mut present = Vec::new();
        for reference in &record.dependencies {
            let DependencyReference { api_version, kind, name } = reference;
            let dependency = ObjectId::new(api_version, kind, &id.key.namespace, name);
            if self.kinds.served(&dependency.kind, api_version).is_none() || self.policies.skips_api(api_version, kind)
            {
                continue;
            }
            match self.template(&dependency, api_version) {
                Lookup::Found(_) => present.push(reference.clone()),
                Lookup::Absent => {}
                Lookup::Unknown => return None,
            }
        }
        Some(present)
    }
}
