//! The report on one template: its claim, its binding's status and its own.

pub mod hold;
mod status;

use std::sync::Arc;

use jiff::Timestamp;
use k8s_openapi::api::core::v1::ObjectReference;
use kube::api::Patch;
use kube::runtime::events::{Event, EventType};
use pennant_crds::work::AggregatedStatusItem;
use pennant_runtime::conditions::shorten;
use pennant_runtime::discovery::Served;
use pennant_runtime::object::{ObjectId, Raw};
use pennant_runtime::queue::{Job, Urgency};
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::Scheduler;
use crate::model::binding::{BindingObject, Decision, Record};
use crate::model::template::Template;
use crate::state::{Lookup, Outcome};

/// The template being reported on.
struct Subject<'a> {
    id: &'a ObjectId,
    served: Arc<Served>,
    template: Arc<Template>,
}

impl Scheduler {
    pub(crate) async fn report_template(&self, id: &ObjectId) -> anyhow::Result<()> {
        let Some((mut subject, outcome)) = self.subject(id) else {
            self.state.lock().holds.end(id);
            return Ok(());
        };
        if subject.template.mirror != outcome.mirror {
            let patch = Patch::Merge(outcome.mirror.patch(&subject.template.uid));
            let reply = self.hub.object(&subject.served.resource, &id.key).patch(&patch).await?;
            match self.remember(&subject, &reply) {
                Lookup::Found(claimed) if claimed.uid == subject.template.uid => subject.template = claimed,
                _ => return Ok(()),
            }
        }

        let (binding, items) = {
            let state = &mut *self.state.lock();
            let works = state.outputs.works(id);
            let expected = works.iter().filter(|work| {
                work.terms.withdrawal.is_none() && state.fleet.view(&work.cluster).is_some_and(|cluster| cluster.ready)
            });
            let expected = expected.map(|work| (&work.cluster, work.answer.current));
            let binding =
                state.outputs.binding(id).filter(|it| it.template_uid.as_ref() == Some(&outcome.template_uid));
            if let Some(until) = binding.and_then(|_| state.holds.until(id, expected, Instant::now())) {
                self.signals.templates.schedule(id, Job::Report, until);
                return Ok(());
            }
            state.holds.end(id);
            let Some(binding) = binding else { return Ok(()) };
            (binding.clone(), status::items(&outcome, works))
        };

        let mut object = binding.object.unpack();
        let decision = Record::read(BindingObject { status: None, ..object.clone() }).decision;
        let before = object.status.take().unwrap_or_default();
        let mut after = status::of_binding(&before, &object, &decision, &outcome, items.clone(), Timestamp::now());
        let is_ready = |name: &str| self.state.lock().fleet.view(name).is_some_and(|cluster| cluster.ready);
        status::time_ill_health(&mut after, &object.spec, is_ready, Timestamp::now());
        let summed = match self.template_status(&subject, &decision, &items).await {
            Err(busy) if busy.is_busy() => return Err(busy.into()),
            summed => summed,
        };
        status::note_aggregation(&mut after, summed.as_ref().err(), Timestamp::now());
        if after.unhealthy_since.keys().any(|name| !before.unhealthy_since.contains_key(name)) {
            // It runs once this report has ended, and sets the timer.
            self.signals.templates.deliver(id, Urgency::BULK);
        }
        if after != before {
            let failures = status::new_failures(&before, &after);
            object.status = Some(after);
            let reply =
                self.hub.object(self.resources.binding_at(&binding.key), &binding.key).replace_status(&object).await?;
            self.state.lock().remember_binding(&reply);
            for (reason, message) in failures {
                self.publish(&subject, EventType::Warning, reason, &message).await;
            }
        }
        let moved = self.state.lock().moves.remove(id);
        if let Some((reason, message)) = moved {
            self.publish(&subject, EventType::Normal, reason, &message).await;
        }
        match summed {
            Ok(Some(status)) => self.write_template_status(&subject, status).await,
            Err(error) if error.is_transient() => Err(error.into()),
            _ => Ok(()),
        }
    }

    /// `None` if no delivery has looked at this very template, or it is being deleted.
    fn subject<'a>(&self, id: &'a ObjectId) -> Option<(Subject<'a>, Arc<Outcome>)> {
        let state = self.state.lock();
        let outcome = state.outcomes.get(id)?.clone();
        let served = state.kinds.served(&id.kind, &outcome.api_version)?.clone();
        let Lookup::Found(template) = state.template(id, &outcome.api_version) else { return None };
        (template.uid == outcome.template_uid && !template.terminating)
            .then_some((Subject { id, served, template }, outcome))
    }

    fn remember(&self, subject: &Subject<'_>, reply: &Raw) -> Lookup {
        self.state.lock().remember_template(subject.id, &subject.served, reply, &self.identity.content_salt)
    }

    /// `None` if it is to stay as it is.
    async fn template_status(
        &self,
        subject: &Subject<'_>,
        decision: &Decision,
        items: &[AggregatedStatusItem],
    ) -> Result<Option<Value>, pennant_interpreter::Error> {
        let Subject { served, template, .. } = subject;
        if !served.has_status {
            return Ok(None);
        }
        // Members know the generation that they were sent, and a claim has raised the live one since.
        let live = template.generation;
        let sent = if decision.content == template.content { decision.generation } else { live };
        let (mut object, before) = (template.manifest.unpack(), template.status.unpack());
        object["metadata"]["generation"] = json!(sent);
        object["status"] = status::renumber(before.clone(), live, sent);
        let after = self.interpreter.aggregate_status(&object, items, Timestamp::now()).await?;
        Ok(after.map(|after| status::renumber(after, sent, live)).filter(|after| *after != before))
    }

    async fn write_template_status(&self, subject: &Subject<'_>, status: Value) -> anyhow::Result<()> {
        let Subject { id, served, template } = subject;
        let steps = json!([
            {"op": "replace", "path": "/metadata/resourceVersion", "value": template.resource_version},
            {"op": "add", "path": "/status", "value": status},
        ]);
        let patch = Patch::Json(serde_json::from_value(steps)?);
        self.remember(subject, &self.hub.object(&served.resource, &id.key).patch_status(&patch).await?);
        Ok(())
    }

    async fn publish(
        &self,
        Subject { id, served, template }: &Subject<'_>,
        type_: EventType,
        reason: &str,
        message: &str,
    ) {
        tracing::info!(template = %id, reason, "{message}");
        let regarding = ObjectReference {
            api_version: Some(served.resource.api_version.clone()),
            kind: Some(served.resource.kind.clone()),
            namespace: id.key.namespace().map(Into::into),
            name: Some(id.key.name.to_string()),
            uid: Some(template.uid.clone()),
            ..ObjectReference::default()
        };
        let note = Some(shorten(message).to_owned());
        let event = Event { type_, reason: reason.to_owned(), note, action: "Propagate".to_owned(), secondary: None };
        if let Err(error) = self.hub.call(self.events.publish(&event, &regarding)).await {
            tracing::warn!(template = %id, %error, "cannot record an event");
        }
    }
}
