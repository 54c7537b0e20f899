//! The delivery of one template: its binding and its Works.

mod evict;
mod gather;
mod interpret;
mod place;
mod plan;
mod render;
mod withdraw;
mod works;

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use pennant_runtime::object::{ObjectId, ObjectKey, Packed};

use crate::Scheduler;
use crate::model::binding::{Binding, BindingObject, Record};
use crate::model::claim::Mirror;
use crate::model::{names, no_managers};
use crate::state::{Outcome, reservation_owner};
use plan::Plan;
use render::Renderer;

/// For one template. The hub's client bounds the total.
const WORKS_AT_ONCE: usize = 16;
/// After a mere edit, the binding's write would compete with the hub's telling the agents.
const MEMBERS_FIRST: Duration = Duration::from_millis(15);

impl Scheduler {
    pub(crate) async fn deliver_template(&self, id: &ObjectId) -> anyhow::Result<()> {
        let began = Timestamp::now();
        self.withdraw_if_gone(id).await?;
        let Some(facts) = self.state.lock().gather(id) else { return Ok(()) };
        let manifest = facts.template.manifest.unpack();
        let mut plan =
            Plan::new(&facts, &self.identity.server, self.is_finished(&manifest, Some(&facts.template.status)));
        let Some(understood) = self.interpret(id, &mut plan, &manifest).await else { return Ok(()) };
        let unanswered = match understood.clone() {
            Err(busy) if busy.is_busy() => return Err(busy.into()),
            other => other.err().filter(pennant_interpreter::Error::is_transient).map(anyhow::Error::from),
        };
        let targets = {
            let mut state = self.state.lock();
            let may_evict = plan.record.spec.failover.is_some() || !state.failover.tainted.is_empty();
            let finished =
                facts.works.iter().filter(|it| may_evict && self.is_finished(&manifest, it.answer.status.as_ref()));
            plan.finished_in = finished.map(|work| work.cluster.to_string()).collect();
            state.place(&facts, &mut plan, understood, began);
            plan.keep_copies_whole();
            state.targets(id, &plan, &facts)
        };

        let binding = plan.bound.then(|| self.binding_to_write(id, &plan.record, facts.binding.as_deref()));
        let (binding_key, mut binding_write) = binding.map_or((None, None), |(key, write)| (Some(key), write));
        // A decision is on record before anything acts on it. A mere edit need not wait for that.
        let edit_only = facts.binding.is_some() && plan.previous.as_ref().is_some_and(|it| it.decides_as(&plan.record));
        if !edit_only {
            self.write_binding(binding_key.as_ref().zip(binding_write.take())).await.inspect_err(|_| {
                // The next try must not compete with the room that this one set aside.
                self.state.lock().reservations.forget(&reservation_owner(id));
            })?;
        }
        // The binding has made this a known parent, which the list of a dependency's kind will queue again.
        let Some(depends_on) = self.state.lock().present_dependencies(id, &plan.record) else {
            return self.write_binding(binding_key.as_ref().zip(binding_write)).await;
        };

        let renderer = Renderer::new(self, &facts, &plan, manifest, binding_key.as_ref(), depends_on);
        let mut written = self.write_works(&renderer, &targets, began).await;
        if binding_write.is_some() && written.wrote && self.rehearsal.is_none() {
            tokio::time::sleep(MEMBERS_FIRST).await;
        }
        let recorded = self.write_binding(binding_key.as_ref().zip(binding_write)).await;
        if let Some(busy) = written.retry.take_if(|error| interpret::is_busy(error)) {
            return Err(busy);
        }
        let outcome = Outcome {
            template_uid: facts.template.uid.clone(),
            api_version: facts.api_version.clone(),
            mirror: Mirror { claim: plan.record.claim.clone(), awaiting_edit: plan.awaiting_edit },
            scheduled: plan.scheduled.clone(),
            targets: targets
                .iter()
                .filter(|it| it.evicted.is_none())
                .map(|target| target.cluster.name.clone())
                .collect(),
            failures: written.failures,
            proofs: written.proofs,
        };
        self.state.lock().outcomes.insert(id.clone(), Arc::new(outcome));
        self.signals.templates.report(id);
        recorded?;
        self.withdraw_leftovers(id, &plan, &targets, written.short.is_some()).await?;
        written.retry.or(unanswered).map_or(Ok(()), Err)
    }

    fn is_finished(&self, manifest: &serde_json::Value, status: Option<&Packed<serde_json::Value>>) -> bool {
        let status = status.map(Packed::unpack);
        let outline =
            serde_json::json!({"apiVersion": manifest["apiVersion"], "kind": manifest["kind"], "status": status});
        self.interpreter.finished(&outline)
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
        let Some((key, mut object)) = write else { return Ok(()) };
        let exists = object.metadata.resource_version.is_some();
        object.metadata.managed_fields = exists.then(no_managers);
        let reply = self.outlet(self.resources.binding_at(key), key, false).put(&object, exists).await?;
        self.state.lock().remember_binding(&reply);
        Ok(())
    }
}
