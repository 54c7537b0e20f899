//! Feeds the state from the hub.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{BoxFuture, join_all};
use jiff::Timestamp;
use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::api::scheduling::v1::PriorityClass;
use kube::Resource;
use kube::api::ApiResource;
use kube::runtime::watcher::Event;
use pennant_crds::cluster::Cluster;
use pennant_crds::keys;
use pennant_crds::policy::{
    ClusterOverridePolicy, ClusterPropagationPolicy, ClusterTaintPolicy, OverridePolicy, PropagationPolicy,
};
use pennant_crds::rebalancer::WorkloadRebalancer;
use pennant_crds::remedy::Remedy;
use pennant_crds::work::{ClusterResourceBinding, ResourceBinding, Work};
use pennant_runtime::discovery::{self, Served};
use pennant_runtime::kinds::Watches;
use pennant_runtime::object::{GroupKind, Raw};
use pennant_runtime::watch::{self, Scope};

use crate::Scheduler;
use crate::state::State;

const TIDY_EVERY: Duration = Duration::from_secs(60);
const EXPIRE_EVERY: Duration = Duration::from_secs(5);

impl Scheduler {
    /// Never ends.
    pub(crate) async fn watch(self: &Arc<Self>) {
        let everywhere = Scope::default();
        let heartbeats = Scope { namespace: Some(keys::CLUSTER_NAMESPACE), ..everywhere };
        join_all([
            self.feed::<PropagationPolicy>(everywhere, |state, event| state.on_policy_event(true, event)),
            self.feed::<ClusterPropagationPolicy>(everywhere, |state, event| state.on_policy_event(false, event)),
            self.feed::<OverridePolicy>(everywhere, |state, event| state.on_override_event(true, event)),
            self.feed::<ClusterOverridePolicy>(everywhere, |state, event| state.on_override_event(false, event)),
            self.feed::<ResourceBinding>(everywhere, |state, event| state.on_binding_event(true, event)),
            self.feed::<ClusterResourceBinding>(everywhere, |state, event| state.on_binding_event(false, event)),
            self.feed::<Work>(everywhere, State::on_work_event),
            self.feed::<Cluster>(everywhere, State::on_cluster_event),
            self.feed::<ClusterTaintPolicy>(everywhere, State::on_taint_policy_event),
            self.feed::<Remedy>(everywhere, State::on_remedy_event),
            self.feed::<WorkloadRebalancer>(everywhere, State::on_rebalancer_event),
            self.feed::<Lease>(heartbeats, State::on_heartbeat_event),
            self.feed::<PriorityClass>(everywhere, State::on_priority_event),
            discovery::follow(&self.hub, |apis| self.state.lock().kinds.set_apis(apis)).boxed(),
            self.watch_templates().boxed(),
            self.follow_rules().boxed(),
        ])
        .await;
    }

    fn feed<K>(&self, scope: Scope<'static>, take: fn(&mut State, Event<Raw>)) -> BoxFuture<'_, ()>
    where
        K: Resource<DynamicType = ()>,
    {
        let resource = ApiResource::erase::<K>(&());
        let handle = move |event| {
            let mut state = self.state.lock();
            take(&mut state, event);
            state.check_synced();
        };
        async move { watch::follow(&self.hub, &resource, scope, handle).await }.boxed()
    }

    /// Keeps one watch running for each kind that the state wants and the hub serves.
    async fn watch_templates(self: &Arc<Self>) {
        let (mut watches, changed) = (Watches::default(), self.state.lock().kinds.changed());
        let [mut tidy, mut expire] = [TIDY_EVERY, EXPIRE_EVERY].map(tokio::time::interval);
        loop {
            tokio::select! {
                () = changed.notified() => {}
                _ = tidy.tick() => self.state.lock().drop_unwanted_kinds(),
                _ = expire.tick() => {
                    let mut state = self.state.lock();
                    if state.reservations.expire(Timestamp::now()) {
                        state.retry_short_of_room(|_| true);
                    }
                }
            }
            watches.align(&self.state.lock().kinds, |kind, served| self.clone().watch_kind(kind, served));
        }
    }

    async fn watch_kind(self: Arc<Self>, kind: GroupKind, served: Arc<Served>) {
        watch::follow(&self.hub, &served.resource, Scope::default(), |event| {
            let mut state = self.state.lock();
            state.on_template_event(&kind, &served, event, &self.identity.content_salt);
            state.check_synced();
        })
        .await;
    }
}
