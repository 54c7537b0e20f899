//! Where the agent depends on scripts, webhooks and CRDs: they change, and they can fail.

use jiff::Timestamp;
use pennant_crds::config::Operation;
use pennant_crds::work::{Health, ManifestStatus, WorkStatus};
use pennant_interpreter::Error;
use pennant_runtime::conditions::{self, Verdict};
use pennant_runtime::discovery::Served;
use pennant_runtime::object::{ObjectId, ObjectKey};
use pennant_runtime::queue::Urgency;
use serde_json::{Value, json};

use crate::member::Member;
use crate::member::live::Live;

const READING: [Operation; 2] = [Operation::InterpretStatus, Operation::InterpretHealth];
/// Present only while it is false.
const CONDITION: &str = "StatusInterpreted";

/// What the kind's rules make of a copy.
pub struct Reading {
    pub status: Option<Value>,
    pub health: Health,
    pub problem: Option<Error>,
}

impl Member {
    /// Queues the Works of each kind whose rules change. Never ends.
    pub(crate) async fn follow_rules(&self) {
        let mut changes = self.agent.interpreter.changes();
        while let Some(change) = changes.changed().await {
            let state = self.state.lock();
            for (kind, api_version) in state.kinds.wanted() {
                if change.affects(api_version, &kind.kind, &[Operation::Retain]) {
                    state.works_of(kind).for_each(|name| self.queue.deliver(name, Urgency::BULK));
                }
                if change.affects(api_version, &kind.kind, &READING) {
                    state.works_of(kind).for_each(|name| self.queue.report(name));
                }
            }
        }
    }

    /// If a hook fails, the `earlier` status stands, or health is unknown.
    pub(crate) async fn read_copy(
        &self,
        id: &ObjectId,
        served: &Served,
        live: &Live,
        earlier: Option<&ManifestStatus>,
    ) -> anyhow::Result<Reading> {
        let interpreter = &self.agent.interpreter;
        let object = match &live.body {
            Some(body) => body.unpack(),
            None => self.without_status(&id.key, served).await?,
        };
        let (status, health) = (interpreter.reflect_status(&object).await, interpreter.health(&object).await);
        let problems = [status.as_ref().err(), health.as_ref().err()].into_iter().flatten();
        let problem = problems.min_by_key(|problem| (!problem.is_busy(), !problem.is_transient())).cloned();
        if let Some(busy) = problem.as_ref().filter(|problem| problem.is_busy()) {
            return Err(busy.clone().into());
        }
        let status = status.unwrap_or_else(|_| earlier.and_then(|earlier| earlier.status.clone()));
        Ok(Reading { status: status.filter(Value::is_object), health: health.unwrap_or_default(), problem })
    }

    /// A large copy that has no status is not kept, and only a hook could find anything in it.
    async fn without_status(&self, key: &ObjectKey, Served { resource, .. }: &Served) -> anyhow::Result<Value> {
        let outline = json!({"apiVersion": resource.api_version, "kind": resource.kind});
        if READING.iter().all(|operation| self.agent.interpreter.hook(&outline, *operation).is_none()) {
            return Ok(outline);
        }
        let copy = self.server.object(resource, key).get().await?.and_then(|raw| Live::tree(&raw, resource));
        copy.ok_or_else(|| anyhow::anyhow!("it was deleted in the member just now"))
    }
}

/// Puts a reading's problem in the Work's conditions. The error is one that another report might not have.
pub fn note(status: &mut WorkStatus, problem: Option<Error>, generation: Option<i64>) -> anyhow::Result<()> {
    let Some(problem) = problem else {
        status.conditions.retain(|condition| condition.type_ != CONDITION);
        return Ok(());
    };
    let verdict = Verdict::no("InterpreterFailed", problem.to_string());
    conditions::set(&mut status.conditions, CONDITION, &verdict, generation, Timestamp::now());
    if problem.is_transient() { Err(problem.into()) } else { Ok(()) }
}
