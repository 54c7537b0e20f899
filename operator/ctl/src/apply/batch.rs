//! Sending many objects and their policies: stage by stage, and side by side within a stage.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::anyhow;
use pennant_runtime::discovery::Apis;
use pennant_runtime::object::GroupKind;
use tokio::time::{Instant, sleep};

use super::endpoint::{Endpoint, together};
use super::flags::DryRun;
use super::plan::{Item, Stage, Support};
use super::policy::Generated;
use super::write::{self, Done, Kubectl, Merge};

pub const POLL: Duration = Duration::from_millis(100);

/// One object of the input, and what has become of it.
pub struct Entry {
    pub item: Item,
    pub policy: Option<Generated>,
    /// Without its own policy, another would claim it.
    pub contested: bool,
    pub done: Option<Done>,
    pub policy_done: Option<Done>,
    pub failure: Option<anyhow::Error>,
    merge: Option<Merge>,
}

impl Entry {
    pub fn new(item: Item) -> Self {
        let failure = (item.support == Support::Unknown).then(|| item.unknown_kind());
        Self { item, policy: None, contested: false, done: None, policy_done: None, failure, merge: None }
    }

    async fn write_policy(&mut self, hub: &Endpoint) {
        let Some(policy) = self.policy.as_ref().filter(|_| self.policy_done.is_none()) else { return };
        match write::policy(hub, policy).await {
            Ok(done) => self.policy_done = Some(done),
            Err(error) => self.failure = Some(error),
        }
    }

    async fn take_policy_back(&mut self, hub: &Endpoint) {
        if let Some(done) = &self.policy_done
            && write::take_back(hub, done).await
        {
            self.policy_done = None;
        }
    }
}

pub async fn send(entries: &mut [Entry], kubectl: &Kubectl<'_>) {
    let (hub, offline) = (kubectl.hub, kubectl.hub.with_dry_run(DryRun::Client));
    let is_new_namespace = |item: &&Item| item.address.id.kind.is_core("Namespace") && item.stored.is_none();
    let new_namespaces: HashSet<_> =
        entries.iter().map(|it| &it.item).filter(is_new_namespace).map(|it| it.address.id.key.name.clone()).collect();
    // The hub cannot rehearse what needs a namespace or a CRD that has itself been only rehearsed.
    let endpoint = |item: &Item| {
        let is_early = item.support == Support::Promised || new_namespaces.contains(&item.address.id.key.namespace);
        if hub.dry_run == DryRun::Server && is_early { &offline } else { hub }
    };
    for stage in Stage::ALL {
        let is_due = |entry: &&mut Entry| entry.failure.is_none() && Stage::of(&entry.item.address.id.kind) == stage;
        let mut due: Vec<_> = entries.iter_mut().filter(is_due).collect();

        // A new object that another policy would claim finds its own in place. Any other is written before it is
        // sent anywhere, so that a change that fails moves nothing.
        let new = due.iter_mut().filter(|entry| entry.item.stored.is_none() && entry.contested);
        together(new.map(async |entry| entry.write_policy(endpoint(&entry.item)).await)).await;
        due.retain(|entry| entry.failure.is_none());
        together(due.iter_mut().map(
            async |entry| match kubectl.merging.write(endpoint(&entry.item), &entry.item).await {
                Ok(Ok(done)) => entry.done = Some(done),
                Ok(Err(merge)) => entry.merge = Some(merge),
                Err(error) => entry.failure = Some(error),
            },
        ))
        .await;
        for merge in [Merge::ClientSide, Merge::ServerSide] {
            merge_all(due.iter_mut().filter(|entry| entry.merge == Some(merge)).collect(), merge, kubectl).await;
        }
        together(due.iter_mut().map(async |entry| match entry.done.is_some() {
            true => entry.write_policy(endpoint(&entry.item)).await,
            false => entry.take_policy_back(hub).await,
        }))
        .await;

        if stage == Stage::Definitions {
            await_kinds(entries, hub, kubectl.deletion.patience()).await;
        }
    }
}

async fn merge_all(entries: Vec<&mut &mut Entry>, merge: Merge, kubectl: &Kubectl<'_>) {
    let outcomes = kubectl.merge(&entries.iter().map(|entry| &entry.item).collect::<Vec<_>>(), merge).await;
    for (entry, outcome) in entries.into_iter().zip(outcomes) {
        match outcome {
            Ok(done) => entry.done = Some(done),
            Err(error) => entry.failure = Some(error),
        }
    }
}

/// A kind is in discovery once its CRD is established.
async fn await_kinds(entries: &mut [Entry], hub: &Endpoint, patience: Duration) {
    let kind_defined = |entry: &Entry| {
        let spec = &entry.done.as_ref()?.object["spec"];
        Some(GroupKind { group: spec["group"].as_str()?.into(), kind: spec["names"]["kind"].as_str()?.into() })
    };
    let defined: HashSet<_> = entries.iter().filter_map(kind_defined).collect();
    let promised = entries.iter_mut().filter(|it| it.item.support == Support::Promised && it.failure.is_none());
    let (mut waiting, undefined): (Vec<_>, Vec<_>) =
        promised.partition(|it| defined.contains(&it.item.address.id.kind));
    undefined.into_iter().for_each(|entry| entry.failure = Some(anyhow!("its CRD was not applied")));
    let began = Instant::now();
    while hub.dry_run == DryRun::None && !waiting.is_empty() {
        if began.elapsed() > patience {
            let late = || anyhow!("its CRD is not established after {patience:?}; see the CRD's conditions");
            return waiting.into_iter().for_each(|entry| entry.failure = Some(late()));
        }
        sleep(POLL).await;
        if let Ok(apis) = Apis::read(&hub.server).await {
            waiting.retain(|it| apis.find(&it.item.address.id.kind, &it.item.address.resource.api_version).is_none());
        }
    }
}
