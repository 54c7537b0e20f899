//! Acts on Clusters' conditions, as ClusterTaintPolicies and Remedies ask.

use std::sync::Arc;

use jiff::Timestamp;
use kube::ResourceExt;
use kube::runtime::watcher::Event;
use pennant_crds::policy::ClusterTaintPolicy;
use pennant_crds::remedy::{Remedy, RemedySpec};
use pennant_engine::failover::{remedy_actions, taints_by_policy};
use pennant_runtime::cache::Cache;
use pennant_runtime::conditions::whole_seconds;
use pennant_runtime::object::{ObjectKey, Raw};
use pennant_runtime::queue::{Reconciler, Urgency};
use serde_json::json;

use crate::Scheduler;
use crate::clusters::guarded;
use crate::state::State;

#[derive(Default)]
pub struct Rules {
    taints: Cache<ClusterTaintPolicy>,
    remedies: Cache<RemedySpec>,
}

impl State {
    pub fn on_taint_policy_event(&mut self, event: Event<Raw>) {
        self.condition_rules.taints.observe(event, |raw| raw.parse_or_skip("ClusterTaintPolicy"));
        self.check_all_conditions();
    }

    pub fn on_remedy_event(&mut self, event: Event<Raw>) {
        self.condition_rules.remedies.observe(event, |raw| Some(raw.parse_or_skip::<Remedy>("Remedy")?.spec));
        self.check_all_conditions();
    }

    fn check_all_conditions(&self) {
        self.fleet.views.iter().for_each(|it| self.signals.conditions.deliver(&it.name.as_str().into(), Urgency::BULK));
    }
}

pub struct Conditions(pub Arc<Scheduler>);

impl Reconciler<Arc<str>> for Conditions {
    async fn deliver(self: Arc<Self>, name: &Arc<str>) -> anyhow::Result<()> {
        let Scheduler { hub, resources, state, .. } = &*self.0;
        let (member, taints, actions) = {
            let state = state.lock();
            let Rules { taints, remedies } = &state.condition_rules;
            // Half of the rules could say the opposite of all of them.
            let known = taints.is_synced() && remedies.is_synced();
            let Some(member) = state.fleet.get(name).filter(|it| known && !it.view.terminating) else { return Ok(()) };
            let conditions = member.object.status.as_ref().map_or(&[][..], |status| &status.conditions);
            let mut policies: Vec<_> = taints.iter(None).map(|(_, policy)| policy).collect();
            policies.sort_by_key(|policy| policy.creation_timestamp());
            let (policies, now) = (policies.into_iter().map(|policy| &policy.spec), whole_seconds(Timestamp::now()));
            let actions = remedy_actions(name, conditions, remedies.iter(None).map(|(_, remedy)| &**remedy));
            (member.clone(), taints_by_policy(&member.view, conditions, policies, &now), actions)
        };
        let (cluster, key) = (&member.object, ObjectKey::new("", name));
        let target = hub.object(&resources.cluster, &key);
        // The reply queues the cluster again, for whatever is left to do.
        let reply = if taints != cluster.spec.taints {
            let names: Vec<_> = taints.iter().map(|taint| format!("{}:{}", taint.key, taint.effect)).collect();
            let taints = Some(taints).filter(|taints| !taints.is_empty());
            let reply = target.patch(&guarded(cluster, json!({"spec": {"taints": taints}}))).await?;
            tracing::info!(member = &**name, taints = names.join(", "), "a ClusterTaintPolicy changed its taints");
            reply
        } else if cluster.status.as_ref().map_or(&[][..], |status| &status.remedy_actions) != actions {
            let actions = Some(actions).filter(|actions| !actions.is_empty());
            target.patch_status(&guarded(cluster, json!({"status": {"remedyActions": actions}}))).await?
        } else {
            return Ok(());
        };
        state.lock().remember_cluster(&reply);
        Ok(())
    }
}
