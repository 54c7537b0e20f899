//! Every order to take an object out of a member is given here, but for the release of a removed cluster.

use std::collections::HashSet;
use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, stream};
use pennant_crds::work::{DependencyReference, Withdrawal};
use pennant_runtime::object::ObjectId;

use super::place::Target;
use super::plan::Plan;
use super::{WORKS_AT_ONCE, is_final};
use crate::Scheduler;
use crate::model::binding::{Binding, Record};
use crate::model::work::{Work, withdrawal_patch};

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
                doubted && !is_final(work) && work.source.server == self.identity.server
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
        let disowned = binding.as_deref().filter(|binding| !works.is_empty() && !binding.owned);
        let orders = works.iter().filter_map(|work| {
            let orphaned = match seen(work) {
                Some(seen) => seen.orphaned,
                None if live_uid.as_ref()?.as_ref() == Some(&work.source.uid) => return None,
                None => disowned.is_some_and(|binding| binding.template_uid.as_ref() == Some(&work.source.uid)),
            };
            Some((work, if orphaned { Withdrawal::Released } else { Withdrawal::TemplateDeleted }, work.suspended))
        });
        let orders: Vec<_> = orders.collect();
        let gone = !orders.is_empty() || deletion.is_some();
        let orphaned = gone && deletion.as_ref().map_or(disowned.is_some(), |seen| seen.orphaned);
        if let Some(binding) = binding.as_deref().filter(|_| orphaned) {
            self.release_dependencies(binding).await?;
        }
        self.withdraw_all(orders).await?;

        // The garbage collector takes a binding, unless its owner was deleted with --cascade=orphan.
        if let Some(binding) = binding.as_deref().filter(|_| orphaned && cached.is_none()) {
            let uid = binding.object.unpack().metadata.uid.unwrap_or_default();
            self.hub.object(self.resources.binding_at(&binding.key), &binding.key).delete(&uid, None).await?;
        }
        let mut state = self.state.lock();
        if state.deletions.get(id) == deletion.as_ref() {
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
                others.flat_map(|(_, parent)| &parent.record.spec.clusters).any(|target| *target.name == *work.cluster)
            };
            let works = dependencies.iter().flat_map(|reference| state.outputs.works(&locate(reference)));
            works
                .filter(|work| work.source.replicas.is_none() && !is_final(work) && !is_shared(work))
                .cloned()
                .collect()
        };
        self.withdraw_all(works.iter().map(|work| (work, Withdrawal::Released, work.suspended)).collect()).await
    }

    /// Withdraws the Works in clusters that are no longer targets, once every target has a Work.
    pub(super) async fn withdraw_leftovers(
        &self,
        id: &ObjectId,
        plan: &Plan,
        targets: &[Target],
    ) -> anyhow::Result<()> {
        let leftovers: Vec<_> = {
            let state = self.state.lock();
            let works = state.outputs.works(id);
            let covered: HashSet<&str> =
                works.iter().filter(|it| it.withdrawal.is_none()).map(|it| &*it.cluster).collect();
            let wanted: HashSet<&str> = targets.iter().map(|target| target.cluster.name.as_str()).collect();
            if !wanted.is_subset(&covered) {
                return Ok(());
            }
            let named = |cluster: &str| plan.record.spec.clusters.iter().any(|target| target.name == cluster);
            let is_leftover = |work: &&Arc<Work>| {
                let in_fleet = state.fleet.view(&work.cluster).is_some_and(|cluster| !cluster.terminating);
                let own = Some(&work.source.uid) == plan.record.spec.resource.uid.as_ref();
                own && in_fleet && !is_final(work) && !wanted.contains(&*work.cluster) && !named(&work.cluster)
            };
            works.iter().filter(is_leftover).cloned().collect()
        };
        let orders = leftovers.iter().map(|work| (work, Withdrawal::Rescheduled, plan.record.suspends(&work.cluster)));
        self.withdraw_all(orders.collect()).await
    }

    async fn withdraw_all(&self, orders: Vec<(&Arc<Work>, Withdrawal, bool)>) -> anyhow::Result<()> {
        let writes = orders.into_iter().map(|(work, reason, suspended)| self.withdraw(work, reason, suspended));
        stream::iter(writes.collect::<Vec<_>>()).buffer_unordered(WORKS_AT_ONCE).try_collect().await
    }

    pub(crate) async fn withdraw(&self, work: &Work, reason: Withdrawal, suspended: bool) -> anyhow::Result<()> {
        if (work.withdrawal, work.suspended) == (Some(reason), suspended) {
            return Ok(());
        }
        let target =
            self.hub.object(&self.resources.work, &work.key).carrying_secret(work.template.kind.is_core("Secret"));
        match target.patch(&withdrawal_patch(work, reason, suspended)).await {
            Ok(reply) => self.state.lock().remember_work(&reply),
            Err(error) if error.is_missing(&work.key) => {}
            Err(error) => return Err(error.into()),
        }
        tracing::debug!(template = %work.template, cluster = &*work.cluster, ?reason, "withdrawn");
        Ok(())
    }
}
