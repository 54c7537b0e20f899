//! Making a member hold what a Work says.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
use jiff::Timestamp;
use pennant_crds::config::Operation;
use pennant_crds::keys;
use pennant_crds::work::Receipt;
use pennant_interpreter::path::FieldPath;
use pennant_runtime::conditions::Verdict;
use pennant_runtime::discovery::Served;
use pennant_runtime::hash::Hash;
use pennant_runtime::metrics::result_label;
use pennant_runtime::object::{ObjectId, Raw};
use pennant_runtime::queue::{Job, backoff};
use pennant_runtime::server;
use serde_json::Value;
use tokio::time::Instant;

use crate::member::Member;
use crate::member::live::{Basis, Live, Owner};
use crate::member::order::{Manifest, Order};
use crate::member::state::State;
use crate::merge::{self, Origin};
use crate::metrics;

/// A wait this long is put in the Work's status.
const NOTEWORTHY_WAIT: Duration = Duration::from_secs(10);
/// Repairs closer together than this are a fight with something in the member, and are spaced out.
const FIGHT: Duration = Duration::from_secs(60);
/// No watch shows a foreign object, so it is looked at again this often.
const CONFLICT_POLL: Duration = Duration::from_secs(60);

/// A foreign object is in the way. That is a state to report, and no failure of the agent.
#[derive(Debug, thiserror::Error)]
#[error("{0} already exists in the member and {1}")]
struct Conflict(ObjectId, &'static str);

pub enum Step {
    InSync,
    Wrote,
    /// Suspension holds a change back.
    Held,
    /// Something will queue the Work again.
    Waiting(String),
    /// The member's object drifts again and again, and is next repaired at this time.
    Paced(Instant),
    /// The copy was deleted in the member, and drift is only to be reported.
    LeftDeleted,
}

/// What is known about one manifest before any request.
pub struct Situation {
    pub served: Arc<Served>,
    live: Option<Arc<Live>>,
    receipt: Option<Receipt>,
    pub basis: Basis,
    /// The member has had this very manifest, so whatever differs is drift.
    delivered: bool,
    conflicted: bool,
}

impl Member {
    pub(crate) async fn apply(&self, order: &Order) -> anyhow::Result<()> {
        let started = Instant::now();
        let fresh = !self.state.lock().is_tried(order);
        let (mut wrote, mut held, mut waiting, mut unmet) = (false, false, None, None);
        let mut failure = order.malformed.map(|at| {
            anyhow!("spec.workload.manifests[{at}] needs an apiVersion, a kind and well-formed metadata with a name")
        });
        for manifest in order.manifests.iter().filter(|_| order.malformed.is_none()) {
            match self.apply_manifest(order, manifest).await {
                Ok(Step::InSync) => {}
                Ok(Step::Wrote) => wrote = true,
                Ok(Step::Held) => held = true,
                Ok(Step::Waiting(reason)) => waiting = Some(reason),
                Ok(Step::Paced(next)) => {
                    self.queue.schedule(&order.key.name, Job::Deliver, next);
                    // A refusal of the last repair stands until the next.
                    let last = self.state.lock().progress(order).and_then(|progress| progress.verdict.clone());
                    unmet = unmet.or(last.filter(|verdict| verdict.holds == Some(false)));
                }
                Ok(Step::LeftDeleted) => {
                    let message = format!("{} was deleted in the member, and driftPolicy is Report", manifest.id);
                    unmet = Some(Verdict::no("AppliedFailed", message));
                }
                // The cache was a moment behind, which is nothing to report.
                Err(error) if is_race(&error, &manifest.id) => return Err(error),
                Err(error) if error.downcast_ref().is_some_and(pennant_interpreter::Error::is_busy) => {
                    return Err(error);
                }
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        if wrote || failure.is_some() {
            let seconds = metrics::SYNC_SECONDS.with_label_values(&[result_label(failure.is_none())]);
            seconds.observe(started.elapsed().as_secs_f64());
        }
        if let Some(changed) = order.changed_at.filter(|_| wrote && fresh) {
            let latency = Timestamp::now().duration_since(changed).as_secs_f64().max(0.0);
            metrics::DELIVERY_SECONDS.with_label_values(&[self.server.name()]).observe(latency);
        }

        let mut state = self.state.lock();
        let verdict = match (&failure, waiting) {
            (Some(error), _) => Some(Verdict::no("AppliedFailed", format!("{error:#}"))),
            // What an earlier agent reported stands until the member can be seen.
            (None, Some(_)) if order.was_applied() => return Ok(()),
            (None, Some(reason)) => {
                let since = state.waiting_since(order, started);
                if started < since + NOTEWORTHY_WAIT {
                    self.queue.schedule(&order.key.name, Job::Deliver, since + NOTEWORTHY_WAIT);
                    return Ok(());
                }
                state.conclude(order, Some(Verdict::no("AppliedFailed", reason)));
                return Ok(());
            }
            (None, None) if held => None,
            (None, None) => unmet.or(Some(Verdict::yes("AppliedSuccessful", "the member has the manifest"))),
        };
        state.edit_progress(order, |progress| progress.waiting_since = None);
        state.conclude(order, verdict);
        if failure.take_if(|error| error.is::<Conflict>()).is_some() {
            self.queue.schedule(&order.key.name, Job::Deliver, Instant::now() + CONFLICT_POLL);
        }
        failure.map_or(Ok(()), Err)
    }

    async fn apply_manifest(&self, order: &Order, manifest: &Manifest) -> anyhow::Result<Step> {
        let origin = Origin {
            hub_id: &self.agent.hub_id,
            work_namespace: &order.key.namespace,
            work_name: &order.key.name,
            work_id: order.permanent_id.as_deref(),
        };
        let basis =
            Basis { sent: Hash::of(&(manifest.hash, &origin)).to_string(), retention: self.retention(order, manifest) };
        let situation = match self.state.lock().assess(order, manifest, basis)? {
            Ok(situation) => situation,
            Err(step) => return Ok(step),
        };
        let Situation { served, live, conflicted, delivered, .. } = &situation;
        let desired = merge::stamp(manifest.body.unpack(), &origin);
        let target = self.server.object(&served.resource, &manifest.id.key);
        let read = async || anyhow::Ok(target.get().await?.and_then(|raw| Live::tree(&raw, &served.resource)));

        let mut observed = match live.as_ref().map(|live| &live.body) {
            Some(Some(body)) => Some(body.unpack()),
            None if !conflicted && !delivered => None,
            _ => read().await?,
        };
        if observed.is_none() {
            let mut reported = order.status.unpack().manifest_statuses.into_iter();
            if reported.any(|it| self.has_finished(manifest, &it)) || self.deleted_when_finished(&manifest.id).is_some()
            {
                return Ok(Step::InSync);
            }
            if *delivered && !order.drift_policy.is_repair() {
                self.record_deletion(order, &manifest.id);
                return Ok(Step::LeftDeleted);
            }
            if let Some(next) = delivered.then(|| self.state.lock().pace_repair(order)).flatten() {
                return Ok(Step::Paced(next));
            }
            let created = target.create(&desired).await;
            if !created.as_ref().is_err_and(server::Error::is_conflict) {
                metrics::count(&metrics::CREATES, created.is_ok(), manifest, self.server.name());
                // As text, since a 404 here is about the namespace, and no race.
                self.keep_receipt(order, manifest, &situation, &created.map_err(|refusal| anyhow!("{refusal}"))?)?;
                if *delivered {
                    self.record_deletion(order, &manifest.id);
                }
                return Ok(Step::Wrote);
            }
            observed = read().await?;
        }
        let observed = observed.context("it was deleted in the member just now")?;
        self.update(order, manifest, &situation, desired, observed).await
    }

    async fn update(
        &self,
        order: &Order,
        manifest: &Manifest,
        situation: &Situation,
        desired: Value,
        observed: Value,
    ) -> anyhow::Result<Step> {
        let (id, live) = (&manifest.id, Live::of(observed.clone()));
        let owner = live.owner(&self.agent.hub_id, &order.key.namespace, situation.receipt.as_ref());
        let conflict = match owner {
            Owner::AnotherHub => Some("belongs to another hub; withdraw it there, or remove its label pennant.dev/hub"),
            Owner::Nobody if !order.overwrite => {
                Some("is not managed for this Cluster; set conflictResolution: Overwrite to adopt it")
            }
            _ => None,
        };
        if let Some(conflict) = conflict {
            self.state.lock().edit_progress(order, |progress| progress.conflicted = true);
            bail!(Conflict(id.clone(), conflict));
        }
        ensure!(!live.terminating, "{id} is being deleted in the member, and is made again once it is gone");

        let mut update = self.agent.interpreter.retain(merge::keep_foreign(desired, &observed), &observed).await?;
        for (at, text) in order.retain_fields.iter().enumerate() {
            let path = FieldPath::retainable(text).map_err(|problem| anyhow!("spec.retainFields[{at}] {problem}"))?;
            path.retain(&mut update, &observed);
        }
        if owner == Owner::Nobody {
            update["metadata"]["annotations"][keys::ADOPTED] = "true".into();
        } else if merge::fingerprint(update.clone()) == live.fingerprint {
            return Ok(self.accept_as_it_is(id, situation, &live));
        } else if situation.delivered {
            return self.answer_drift(order, manifest, situation, update, &observed, &live).await;
        }
        let reply = self.replace(manifest, situation, &update).await.inspect_err(|error| {
            // The edit may have landed. If the template now goes back, that is no drift but another edit.
            if let Some(receipt) = self.state.lock().receipts.get_mut(id).filter(|_| !error.is_conflict()) {
                receipt.sent.clear();
            }
        })?;
        self.keep_receipt(order, manifest, situation, &reply).map(|()| Step::Wrote)
    }

    /// Only what the member owns has changed.
    pub(crate) fn accept_as_it_is(&self, id: &ObjectId, situation: &Situation, live: &Live) -> Step {
        self.state.lock().accept(id, live.receipt(situation.basis.clone()), false);
        Step::InSync
    }

    /// See [`Receipt::retention`].
    fn retention(&self, order: &Order, Manifest { id, api_version, .. }: &Manifest) -> Option<String> {
        let hook = self.agent.interpreter.revision(api_version, &id.kind.kind, Operation::Retain);
        (hook.is_some() || !order.retain_fields.is_empty()).then(|| Hash::of(&(hook, &order.retain_fields)).to_string())
    }

    pub(crate) async fn replace(
        &self,
        manifest: &Manifest,
        situation: &Situation,
        update: &Value,
    ) -> Result<Raw, server::Error> {
        let updated = self.server.object(&situation.served.resource, &manifest.id.key).replace(update).await;
        metrics::count(&metrics::UPDATES, updated.is_ok(), manifest, self.server.name());
        updated
    }

    /// Drift is judged against the reply, so the member's defaults and mutating webhooks are not drift.
    pub(crate) fn keep_receipt(
        &self,
        order: &Order,
        manifest: &Manifest,
        situation: &Situation,
        reply: &Raw,
    ) -> anyhow::Result<()> {
        let live = Live::digest(reply, &situation.served.resource).context("the member's reply is not an object")?;
        let mut state = self.state.lock();
        state.accept(&manifest.id, live.receipt(situation.basis.clone()), true);
        state.remember_object(&manifest.id, &situation.served, reply, live);
        state.edit_progress(order, |progress| progress.conflicted = false);
        Ok(())
    }
}

fn is_race(error: &anyhow::Error, id: &ObjectId) -> bool {
    error.downcast_ref::<server::Error>().is_some_and(|error| error.is_conflict() || error.is_missing(&id.key))
}

impl State {
    /// The inner `Err` is a step that needs no request.
    fn assess(&mut self, order: &Order, manifest: &Manifest, basis: Basis) -> anyhow::Result<Result<Situation, Step>> {
        let Manifest { id, api_version, .. } = manifest;
        if let Some(other) = self.carrier(id).filter(|carrier| carrier.key != order.key) {
            bail!("{id} is also in the Work {}, which goes first; withdraw one of the two", other.key.name);
        }
        if self.kinds.apis().is_none() {
            return Ok(Err(Step::Waiting("the member's API server has not answered yet".into())));
        }
        let served = self.kinds.served(&id.kind, api_version).cloned();
        let served = served.with_context(|| format!("the member does not serve {api_version} {}", id.kind.kind))?;
        ensure!(served.namespaced == id.key.namespace().is_some(), "{id}: the kind has another scope in the member");
        if self.kinds.listed(&id.kind, api_version).is_none() {
            let reason =
                format!("the member has not let the agent list {} yet; see the agent's log", served.resource.plural);
            return Ok(Err(Step::Waiting(reason)));
        }
        let (live, receipt) = (self.live(id, api_version).cloned(), self.receipts.get(id).cloned());
        if receipt.is_some() && live.as_ref().map(|live| live.receipt(basis.clone())) == receipt {
            self.drift.settle(id, false);
            return Ok(Err(Step::InSync));
        }
        if order.suspended {
            return Ok(Err(Step::Held));
        }
        let delivered = receipt.as_ref().is_some_and(|receipt| receipt.sent == basis.sent);
        if let Some(first) = self.first_to_wait_for(order, id, delivered) {
            self.wait_for(&first, order);
            return Ok(Err(Step::Waiting(format!("waits for {first}, which has to reach the member first"))));
        }
        let conflicted = self.progress(order).is_some_and(|progress| progress.conflicted);
        Ok(Ok(Situation { served, live, receipt, basis, delivered, conflicted }))
    }

    /// The object's namespace and dependencies go first. They need only have been tried: one that the member has on
    /// its own, or refuses, does not hold the workload back. A repair waits for no dependency.
    fn first_to_wait_for(&self, order: &Order, id: &ObjectId, repair: bool) -> Option<ObjectId> {
        let namespace = id.key.namespace().map(|namespace| ObjectId::new("v1", "Namespace", "", namespace));
        let namespace = namespace.filter(|it| self.carrier(it).is_some_and(|carrier| !self.is_tried(carrier)));
        let mut dependencies = order.depends_on.iter().filter(|_| !repair).map(|reference| order.locate(reference));
        namespace.or_else(|| {
            dependencies.find(|it| it != id && self.carrier(it).is_none_or(|carrier| !self.is_tried(carrier)))
        })
    }

    /// Counts a repair of drift, or gives the time until which it has to wait.
    pub(crate) fn pace_repair(&mut self, order: &Order) -> Option<Instant> {
        let now = Instant::now();
        let streak = self.progress(order).and_then(|progress| progress.repairs).filter(|(_, next)| now < *next + FIGHT);
        match streak.unwrap_or((0, now)) {
            (_, next) if now < next => Some(next),
            (count, _) => {
                self.edit_progress(order, |progress| progress.repairs = Some((count + 1, now + backoff(count, FIGHT))));
                None
            }
        }
    }
}
