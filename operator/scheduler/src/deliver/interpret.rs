//! What only a kind's rules can tell about a template.

use pennant_crds::config::Operation;
use pennant_interpreter::{Error, Needs};
use pennant_runtime::object::ObjectId;
use serde_json::Value;

use super::plan::Plan;
use crate::Scheduler;
use crate::model::to_json;

/// For the JSON of the dependencies, which has to fit among the 256 KiB of the binding's annotations.
const LONGEST_LIST: usize = 200 << 10;

const ASKED_HERE: [Operation; 6] = [
    Operation::InterpretReplica,
    Operation::InterpretComponent,
    Operation::ReviseReplica,
    Operation::InterpretDependency,
    Operation::AggregateStatus,
    // It decides whether a CRD's rule sums up the status.
    Operation::InterpretStatus,
];

impl Scheduler {
    /// Queues the templates of each kind whose rules change. Never ends.
    pub(crate) async fn follow_rules(&self) {
        let mut changes = self.interpreter.changes();
        while let Some(change) = changes.changed().await {
            let state = self.state.lock();
            let affected =
                state.kinds.wanted().filter(|(kind, version)| change.affects(version, &kind.kind, &ASKED_HERE));
            affected.for_each(|(kind, _)| state.queue_propagated(kind));
        }
    }

    /// Fills in the replicas and dependencies. `None` if they cannot be known yet, and the template will be queued again.
    pub(super) async fn interpret(
        &self,
        id: &ObjectId,
        plan: &mut Plan,
        manifest: &Value,
    ) -> Option<Result<(), Error>> {
        if !plan.follows_template || !plan.bound {
            return Some(Ok(()));
        }
        plan.has_completions = self.interpreter.completions(manifest).is_some();
        let record = &mut plan.record;
        let answers = async {
            let needs = match record.spec.propagate_deps && record.spec.resource.namespace.is_some() {
                true => self.interpreter.dependencies(manifest).await?,
                false => Needs::default(),
            };
            Ok((self.interpreter.workload(manifest).await?, needs))
        };
        let (workload, needs) = match answers.await {
            Ok(answers) => answers,
            Err(error) => return Some(Err(error)),
        };
        let dependencies = self.state.lock().name_dependencies(id, needs)?;
        if to_json(&dependencies).len() > LONGEST_LIST {
            let message =
                format!("{} dependencies are more than a binding can list; give some a policy", dependencies.len());
            return Some(Err(Error::Hook { message, transient: false }));
        }
        record.dependencies = dependencies;
        record.spec.replicas = workload.as_ref().map(|workload| workload.replicas);
        (record.spec.replica_requirements, record.spec.components) =
            workload.map(|workload| (workload.requirements, workload.components)).unwrap_or_default();
        Some(Ok(()))
    }
}

impl Plan {
    /// A whole copy has a share of 0. When its kind gets replicas, that is no order to scale down: it stays whole until
    /// real shares have been chosen.
    pub(super) fn keep_copies_whole(&mut self) {
        let Some(earlier) = self.previous.as_ref().map(|previous| &previous.spec) else { return };
        let spec = &mut self.record.spec;
        let was_whole = earlier.placement.is_some() && (earlier.replicas.is_none() || earlier.components.len() > 1);
        let has_no_shares = !spec.clusters.is_empty() && spec.clusters.iter().all(|target| target.replicas == 0);
        if was_whole && has_no_shares && spec.components.len() < 2 && spec.replicas.is_some_and(|total| total > 0) {
            (spec.replicas, spec.components) = (earlier.replicas, earlier.components.clone());
            spec.replica_requirements.clone_from(&earlier.replica_requirements);
        }
    }
}

pub(super) fn is_busy(error: &anyhow::Error) -> bool {
    error.downcast_ref().is_some_and(Error::is_busy)
}

pub(super) fn is_transient(error: &anyhow::Error) -> bool {
    error.downcast_ref().is_some_and(Error::is_transient)
}
