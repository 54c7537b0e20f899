//! Taking a withdrawn Work's objects out of a member. Nothing else in Pennant deletes there.

mod contents;
mod volumes;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use kube::api::Patch;
use pennant_crds::keys;
use pennant_crds::work::Withdrawal;
use pennant_runtime::conditions::Verdict;
use pennant_runtime::discovery::Served;
use pennant_runtime::object::ObjectId;
use pennant_runtime::queue::Job;
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::member::Member;
use crate::member::live::{Live, Owner};
use crate::member::order::{Manifest, Order};
use crate::metrics;
use contents::Held;

/// After this, what a Namespace or CRD still holds is taken to be staying, and so does the Namespace or CRD.
const LONGEST_EMPTYING: Duration = Duration::from_secs(300);

const SHORTEST_POLL: Duration = Duration::from_secs(2);
const LONGEST_POLL: Duration = Duration::from_secs(60);

/// Why a withdrawal cannot finish yet.
struct Obstacle {
    reason: &'static str,
    message: String,
    /// No event is sure to tell when it is gone.
    poll: bool,
}

impl Obstacle {
    fn until_event(reason: &'static str, message: impl Into<String>) -> Option<Self> {
        Some(Self { reason, message: message.into(), poll: false })
    }
}

impl Member {
    pub(crate) async fn withdraw(&self, order: &Order, reason: Withdrawal) -> anyhow::Result<()> {
        // Discovery queues every Work once it answers.
        if self.state.lock().kinds.apis().is_none() {
            return Ok(());
        }
        let mut first = None;
        for manifest in order.manifests.iter().rev() {
            let obstacle = self.withdraw_manifest(order, manifest, reason).await.inspect_err(|error| {
                self.state.lock().conclude(order, Some(Verdict::no("WithdrawalFailed", format!("{error:#}"))));
            });
            first = first.or(obstacle?);
        }
        if let Some(Obstacle { reason, message, poll }) = first {
            self.state.lock().conclude(order, Some(Verdict::no(reason, message)));
            if poll {
                let pause = (self.waited(order) / 2).clamp(SHORTEST_POLL, LONGEST_POLL);
                self.queue.schedule(&order.key.name, Job::Deliver, Instant::now() + pause);
            }
            return Ok(());
        }
        // The version keeps a Work that has become a target again.
        self.agent.hub.object(&self.agent.works, &order.key).delete(&order.uid, Some(&order.resource_version)).await?;
        self.state.lock().forget_work(order);
        Ok(())
    }

    async fn withdraw_manifest(
        &self,
        order: &Order,
        manifest: &Manifest,
        reason: Withdrawal,
    ) -> anyhow::Result<Option<Obstacle>> {
        let (id, moved) = (&manifest.id, reason == Withdrawal::Rescheduled);
        let keep = order.preserve || reason == Withdrawal::Released;
        let (served, cached, receipt) = {
            let state = self.state.lock();
            if state.carrier(id).is_some() || (order.suspended && reason == Withdrawal::Released) {
                return Ok(None);
            }
            if moved && order.suspended {
                return Ok(Obstacle::until_event("Suspended", "waits until dispatching to this cluster is resumed"));
            }
            if let Some(user) = state.user(id).and_then(|user| user.manifests.first()).filter(|_| moved) {
                return Ok(Obstacle::until_event("InUse", format!("waits until {} no longer needs it", user.id)));
            }
            let apis = state.kinds.apis().context("the member's API server has not answered yet")?;
            let Some(served) = apis.find(&id.kind, &manifest.api_version).or(apis.preferred(&id.kind)).cloned() else {
                ensure!(
                    !apis.failing().contains(&manifest.api_version),
                    "the member's {} is failing",
                    manifest.api_version
                );
                return Ok(None);
            };
            (served, state.live(id, &manifest.api_version).cloned(), state.receipts.get(id).cloned())
        };
        let target = self.server.object(&served.resource, &id.key);
        let live = match cached.filter(|live| !live.terminating) {
            Some(live) => Some(live),
            None => target.get().await?.and_then(|raw| Live::digest(&raw, &served.resource)).map(Arc::new),
        };
        let Some(live) = live
            .filter(|live| live.owner(&self.agent.hub_id, &order.key.namespace, receipt.as_ref()) == Owner::ThisHub)
        else {
            return Ok(None);
        };
        if live.terminating {
            return Ok(terminating(id, &live));
        }
        if moved && !keep && pennant_interpreter::holds_data(&id.kind.group, &id.kind.kind) {
            return Ok(Obstacle::until_event("HoldsData", "it holds data, so it stays until its template is deleted"));
        }

        let mut delete = !keep;
        if let Some(contents) = pennant_interpreter::contents(&id.kind.group, &id.kind.kind).filter(|_| delete) {
            let held = if live.adopted {
                Held::Foreign("having been adopted".into())
            } else {
                self.contents(contents, manifest).await?
            };
            match held {
                Held::Nothing => {}
                Held::Leaving(example) if moved || self.waited(order) < LONGEST_EMPTYING => {
                    return Ok(Some(Obstacle {
                        reason: "NotEmpty",
                        message: format!("waits until {example} is gone"),
                        poll: true,
                    }));
                }
                Held::Leaving(example) | Held::Foreign(example) => {
                    tracing::info!(member = self.server.name(), object = %id, because_of = example, "kept and released");
                    delete = false;
                }
            }
        }
        if moved {
            self.confirm(order).await?;
        }
        if !delete {
            return self.release(id, &served, &live).await.map(|()| None);
        }
        if moved {
            self.spare_volumes(id, &live.uid).await?;
        }
        self.delete(manifest, &served, &live).await
    }

    fn waited(&self, order: &Order) -> Duration {
        self.state.lock().waiting_since(order, Instant::now()).elapsed()
    }

    /// A move can be undone, and a watch can lag, so the hub is asked whether the order still stands.
    async fn confirm(&self, order: &Order) -> anyhow::Result<()> {
        let current = self.agent.hub.object(&self.agent.works, &order.key).get().await?;
        ensure!(
            current.is_some_and(|it| it.resource_version() == order.resource_version),
            "the Work has changed since"
        );
        Ok(())
    }

    async fn release(&self, id: &ObjectId, served: &Arc<Served>, live: &Live) -> anyhow::Result<()> {
        let cleared: Value = keys::OWN.iter().map(|key| (*key, Value::Null)).collect();
        let patch = Patch::Merge(json!({"metadata": {"uid": live.uid, "labels": cleared, "annotations": cleared}}));
        self.server.object(&served.resource, &id.key).patch(&patch).await?;
        self.state.lock().forget_object(id, served, &live.uid);
        Ok(())
    }

    async fn delete(&self, manifest: &Manifest, served: &Arc<Served>, live: &Live) -> anyhow::Result<Option<Obstacle>> {
        let id = &manifest.id;
        let reply = self.server.object(&served.resource, &id.key).delete(&live.uid, None).await;
        metrics::count(&metrics::DELETES, reply.is_ok(), manifest, self.server.name());
        let lingering =
            reply?.and_then(|raw| Some((Live::digest(&raw, &served.resource).filter(|it| it.terminating)?, raw)));
        let mut state = self.state.lock();
        let Some((lingering, raw)) = lingering else {
            state.forget_object(id, served, &live.uid);
            return Ok(None);
        };
        let obstacle = terminating(id, &lingering);
        state.remember_object(id, served, &raw, lingering);
        Ok(obstacle)
    }
}

fn terminating(id: &ObjectId, live: &Live) -> Option<Obstacle> {
    let object = live.body.as_ref().map(|body| body.unpack()).unwrap_or_default();
    let finalizers: Vec<_> =
        object["metadata"]["finalizers"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
    let message = match finalizers[..] {
        [] => format!("waits for the member to finish deleting {id}"),
        _ => format!("waits for the finalizers of {id} in the member: {}", finalizers.join(", ")),
    };
    Some(Obstacle { reason: "Terminating", message, poll: true })
}
