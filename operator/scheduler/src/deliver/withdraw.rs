//! Every order to take an object out of a member is given here.

use std::collections::HashSet;
use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, stream};
use pennant_crds::work::{DependencyReference, Withdrawal};
use pennant_runtime::object::ObjectId;

use super::WORKS_AT_ONCE;
use super::place::Target;
use super::plan::Plan;
use crate::Scheduler;
use crate::model::binding::{Binding, Record};
use crate::model::work::{Terms, Work};
use crate::state::{Deletion, State};

impl Scheduler {
    /// Withdraws the Works whose template's UID is known to be gone: a watch showed its deletion, or the hub says so
    /// now. A cache that lacks the template is only a reason to ask.
    pub(super) async fn withdraw_if_gone(&self, id: &ObjectId) -> anyhow::Result<()> {
        let (cached, deletion, binding, works, served) = {
            let state = self.state.lock();
            let cached = state.any_template(id).map(|template| template.uid.clone());
            let deletion = state.deletions.get(id).cloned();
            let suspect = |work: &&Arc<Work>| {
                let uid = &work.source.uid;
                let doubted = cached.as_ref() != Some(uid) || deletion.as_ref().is_some_and(|seen| seen.uid == *uid);
                // A UID from another API server, brought here by a restore, says nothing by its absence.
                doubted && !work.is_final() && work.source.server == self.identity.server
            };
            let works: Vec<_> = state.outputs.works(id).iter().filter(suspect).cloned().collect();
            (cached, deletion, state.outputs.binding(id).cloned(), works, state.kinds.listed_version(&id.kind).cloned())
        };
        let seen = |work: &Work| deletion.as_ref().filter(|seen| seen.uid == work.source.uid);
        // The outer `None`: the hub was not asked.
        let live_uid = match served.filter(|_| works.iter().any(|work| seen(work).is_none())) {
            Some(served) => Some(self.hub.object(&served.resource, &id.key).get().await?.map(|it| it.uid().to_owned())),
            None => None,
        };
        let is_gone = |work: &Work| {
            seen(work).is_some() || live_uid.as_ref().is_some_and(|live| live.as_ref() != Some(&work.source.uid))
        };
        let works: Vec<_> = works.iter().filter(|work| is_gone(work)).collect();
        let gone_uid = deletion.as_ref().map(|seen| &seen.uid).or(works.first().map(|work| &work.source.uid));
        let gone = gone_uid.is_some();
        let last_binding = binding.as_deref().filter(|binding| gone && binding.template_uid.as_ref() == gone_uid);
        let orphaned = deletion.as_ref().is_some_and(|seen| seen.orphaned) || last_binding.is_some_and(|it| !it.owned);
        // The policy's last edit may not have reached the Works.
        let preserve = gone && self.state.lock().asks_to_preserve(last_binding, deletion.as_ref());
        let reason = if orphaned { Withdrawal::Released } else { Withdrawal::TemplateDeleted };
        let orders =
            works.into_iter().map(|work| (work, Terms { preserve, ..work.terms }.withdrawing(reason, work))).collect();
        if let Some(binding) = last_binding.filter(|_| orphaned) {
            self.release_dependencies(binding).await?;
        }
        self.withdraw_all(orders).await?;

        // The garbage collector takes a binding, unless its owner was deleted with --cascade=orphan.
        if let Some(binding) = last_binding.filter(|_| orphaned && cached.is_none()) {
            let uid = binding.object.unpack().metadata.uid.unwrap_or_default();
            self.outlet(self.resources.binding_at(&binding.key), &binding.key, false).delete(&uid).await?;
        }
        let mut state = self.state.lock();
        // An orphaning template is still there, and its end is yet to be dealt with.
        if state.deletions.get(id) == deletion.as_ref() && cached.as_ref() != gone_uid {
            state.deletions.remove(id);
        }
        let succeeded = !orphaned && cached.is_some() && binding.as_ref().is_some_and(|it| it.template_uid == cached);
        if (gone && !succeeded) || (cached.is_none() && binding.is_none() && state.outputs.works(id).is_empty()) {
            state.forget(id);
        }
        Ok(())
    }

    /// An orphaned workload keeps running, so what only it needs has to stay with it.
    async fn release_dependencies(&self, binding: &Binding) -> anyhow::Result<()> {
        let works: Vec<_> = {
            let state = self.state.lock();
            let dependencies = Record::read(binding.object.unpack()).dependencies;
            let locate =
                |it: &DependencyReference| ObjectId::new(&it.api_version, &it.kind, &binding.key.namespace, &it.name);
            let is_shared = |work: &Work| {
                let others =
                    state.dependencies.parents(&work.template).filter(|(parent, _)| **parent != binding.template);
                others.flat_map(|(_, parent)| parent.clusters()).any(|name| *name == *work.cluster)
            };
            let works = dependencies.iter().flat_map(|reference| state.outputs.works(&locate(reference)));
            works
                .filter(|work| work.source.replicas.is_none() && !work.is_final() && !is_shared(work))
                .cloned()
                .collect()
        };
        self.release(&works).await
    }

    /// Has the agents stop managing these Works' objects, which stay.
    pub(crate) async fn release(&self, works: &[Arc<Work>]) -> anyhow::Result<()> {
        self.withdraw_all(works.iter().map(|work| (work, work.terms.withdrawing(Withdrawal::Released, work))).collect())
            .await
    }

    /// Withdraws the Works in clusters that are no longer targets, once every target has what it is to have.
    /// A direct eviction does not wait for that.
    pub(super) async fn withdraw_leftovers(
        &self,
        id: &ObjectId,
        plan: &Plan,
        targets: &[Target],
        short: bool,
    ) -> anyhow::Result<()> {
        let leftovers: Vec<_> = {
            let state = self.state.lock();
            let works = state.outputs.works(id);
            let covered: HashSet<&str> =
                works.iter().filter(|it| it.terms.withdrawal.is_none()).map(|it| &*it.cluster).collect();
            let wanted: HashSet<&str> = targets.iter().map(|target| target.cluster.name.as_str()).collect();
            let tasks = &plan.record.spec.graceful_eviction_tasks;
            let replaced = !short && wanted.is_subset(&covered);
            let may_go =
                |cluster: &str| replaced || tasks.iter().any(|it| it.is_direct() && it.from_cluster == cluster);
            let named = |cluster: &str| plan.record.spec.clusters.iter().any(|target| target.name == cluster);
            let is_leftover = |work: &&Arc<Work>| {
                let in_fleet = state.fleet.view(&work.cluster).is_some_and(|cluster| !cluster.terminating);
                let own = Some(&work.source.uid) == plan.record.spec.resource.uid.as_ref();
                let unwanted = !wanted.contains(&*work.cluster) && !named(&work.cluster);
                own && in_fleet && !work.is_final() && unwanted && may_go(&work.cluster)
            };
            works.iter().filter(is_leftover).cloned().collect()
        };
        let terms = |work: &Work| {
            let preserve = plan.record.spec.preserve_resources_on_deletion;
            Terms { withdrawal: None, suspended: plan.record.suspends(&work.cluster), preserve }
                .withdrawing(Withdrawal::Rescheduled, work)
        };
        self.withdraw_all(leftovers.iter().map(|work| (work, terms(work))).collect()).await
    }

    /// Empties a cluster as a move would. Volumes, which a move leaves waiting for their template's end, are released.
    pub(crate) async fn purge(&self, works: &[Arc<Work>]) -> anyhow::Result<()> {
        let terms = |work: &Work| {
            let holds_data = pennant_interpreter::holds_data(&work.template.kind.group, &work.template.kind.kind);
            work.terms.withdrawing(if holds_data { Withdrawal::Released } else { Withdrawal::Rescheduled }, work)
        };
        self.withdraw_all(works.iter().filter(|work| !work.is_final()).map(|work| (work, terms(work))).collect()).await
    }

    async fn withdraw_all(&self, orders: Vec<(&Arc<Work>, Terms)>) -> anyhow::Result<()> {
        let writes = orders.into_iter().map(|(work, terms)| self.set_terms(work, terms));
        stream::iter(writes.collect::<Vec<_>>()).buffer_unordered(WORKS_AT_ONCE).try_collect().await
    }

    pub(super) async fn set_terms(&self, work: &Work, terms: Terms) -> anyhow::Result<()> {
        if work.terms == terms {
            return Ok(());
        }
        let outlet = self.outlet(&self.resources.work, &work.key, work.template.kind.is_core("Secret"));
        if let Some(reply) = outlet.patch_work(&terms.patch(work)).await? {
            self.state.lock().remember_work(&reply);
        }
        tracing::debug!(template = %work.template, cluster = &*work.cluster, ?terms, "changed a Work's terms");
        Ok(())
    }
}

impl Terms {
    /// Whatever was to be preserved at any point since the Work was rendered still is.
    fn withdrawing(self, reason: Withdrawal, work: &Work) -> Self {
        Self { withdrawal: Some(reason), preserve: self.preserve || work.terms.preserve, ..self }
    }
}

impl State {
    fn asks_to_preserve(&self, binding: Option<&Binding>, deletion: Option<&Deletion>) -> bool {
        let claim = binding.and_then(|it| it.claim.as_ref()).or(deletion.and_then(|seen| seen.claim.as_ref()));
        let policy = claim.and_then(|claim| self.policies.get(&claim.policy));
        policy.is_some_and(|policy| policy.spec.preserve_resources_on_deletion == Some(true))
    }
}
