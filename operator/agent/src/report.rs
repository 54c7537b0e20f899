//! A Work's status.

use std::sync::Arc;

use jiff::Timestamp;
use kube::api::ObjectMeta;
use pennant_crds::work::{DriftedField, Health, ManifestStatus, ResourceIdentifier, WorkStatus};
use pennant_runtime::conditions::{self, Verdict};
use pennant_runtime::object::ObjectId;
use serde_json::json;

use crate::member::live::Live;
use crate::member::order::{Manifest, Order};
use crate::member::{Member, WorkName};
use crate::{drift, interpret};

impl Member {
    pub(crate) async fn report_work(&self, name: &WorkName) -> anyhow::Result<()> {
        let (order, verdict) = {
            let state = self.state.lock();
            // The delivery of a newer spec asks for its own report.
            let Some(order) = state.order(name).filter(|order| state.is_tried(order)) else { return Ok(()) };
            (order.clone(), state.progress(order).and_then(|progress| progress.verdict.clone()))
        };
        let before = order.status.unpack();
        let mut after = with_conditions(before.clone(), &order, verdict.as_ref(), Timestamp::now());
        after.manifest_statuses.clear();
        let mut problem = None;
        for (ordinal, manifest) in (0..).zip(&order.manifests) {
            let earlier = before.manifest_statuses.iter().find(|status| status.identifier.ordinal == ordinal);
            after.manifest_statuses.extend(self.manifest_status(ordinal, manifest, earlier, &mut problem).await?);
        }
        drift::note(&mut after, order.generation);
        let retry = interpret::note(&mut after, problem, order.generation);
        if after == before {
            return retry;
        }
        // The API server takes all but the status from the stored Work.
        let (works, resource_version) = (&self.agent.works, Some(order.resource_version.clone()));
        let metadata = ObjectMeta { name: Some(name.to_string()), resource_version, ..ObjectMeta::default() };
        let work = json!({"apiVersion": works.api_version, "kind": works.kind, "metadata": metadata, "status": after});
        let reply = self
            .agent
            .hub
            .object(works, &order.key)
            .carrying_secret(order.carries_secret())
            .replace_status(&work)
            .await?;
        self.state.lock().remember_work(&reply, |raw| Order::digest(raw, &self.agent.manifests));
        retry
    }

    /// Whether `reported` shows that this manifest has run to its end. It is not made again if the member deletes it.
    pub(crate) fn has_finished(&self, Manifest { id, api_version, .. }: &Manifest, reported: &ManifestStatus) -> bool {
        let outline = json!({"apiVersion": api_version, "kind": *id.kind.kind, "status": reported.status});
        reported.identifier.name == *id.key.name && self.agent.interpreter.finished(&outline)
    }

    /// The copy, if it was deleted at its end. The hub may not have heard of that end yet.
    pub(crate) fn deleted_when_finished(&self, id: &ObjectId) -> Option<Arc<Live>> {
        let last = self.state.lock().drift.departed(id)?.clone();
        self.agent.interpreter.finished(&last.body.as_ref()?.unpack()).then_some(last)
    }

    /// `None` if the member lacks the object, unless that is drift to report. `earlier` stands while that cannot be known, or if it had finished.
    async fn manifest_status(
        &self,
        ordinal: i32,
        manifest @ Manifest { id, api_version, .. }: &Manifest,
        earlier: Option<&ManifestStatus>,
        problem: &mut Option<pennant_interpreter::Error>,
    ) -> anyhow::Result<Option<ManifestStatus>> {
        let (served, live, receipt, drift) = {
            let state = self.state.lock();
            let listed = state.kinds.listed(&id.kind, api_version).and(state.kinds.served(&id.kind, api_version));
            let Some(served) = listed else { return Ok(earlier.cloned()) };
            (
                served.clone(),
                state.live(id, api_version).cloned(),
                state.receipts.get(id).cloned(),
                state.drift.report(id),
            )
        };
        let (status, health) = match live.or_else(|| self.deleted_when_finished(id)) {
            Some(live) => {
                let reading = self.read_copy(id, &served, &live, earlier).await?;
                *problem = problem.take().or(reading.problem);
                (reading.status, reading.health)
            }
            None if earlier.is_some_and(|earlier| self.has_finished(manifest, earlier)) => return Ok(earlier.cloned()),
            None if drift.iter().any(DriftedField::stands) => (None, Health::Unhealthy),
            None => return Ok(None),
        };
        let resource = &served.resource;
        let identifier = ResourceIdentifier {
            ordinal,
            group: resource.group.clone(),
            version: resource.version.clone(),
            kind: resource.kind.clone(),
            resource: resource.plural.clone(),
            namespace: id.key.namespace.to_string(),
            name: id.key.name.to_string(),
        };
        Ok(Some(ManifestStatus { identifier, status, health, receipt, drift }))
    }
}

fn with_conditions(mut status: WorkStatus, order: &Order, verdict: Option<&Verdict>, now: Timestamp) -> WorkStatus {
    let dispatching = match order.suspended {
        true => Verdict::no("SuspendDispatching", "dispatching to this cluster is suspended"),
        false => Verdict::yes("Dispatching", "changes reach the member"),
    };
    conditions::set(&mut status.conditions, "Dispatching", &dispatching, order.generation, now);
    if order.withdrawal.is_none() {
        status.conditions.retain(|condition| condition.type_ != "Withdrawn");
    }
    let kind = if order.withdrawal.is_some() { "Withdrawn" } else { "Applied" };
    match verdict {
        Some(verdict) => conditions::set(&mut status.conditions, kind, verdict, order.generation, now),
        // The member has drifted from a spec that it once had.
        None => status.conditions.retain(|it| it.type_ != kind || it.observed_generation != order.generation),
    }
    if verdict.is_some_and(|verdict| verdict.holds == Some(true)) {
        status.depends_on.clone_from(&order.depends_on);
    }
    status
}
