//! Deleting objects from the hub, each followed by the policies that were generated for it.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::{Context, ensure};
use kube::api::ApiResource;
use pennant_crds::keys;
use pennant_crds::work::Work;
use pennant_runtime::object::{ObjectId, ObjectKey};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use crate::apply::endpoint::{Address, Endpoint, METADATA, explain, key_of, together};
use crate::apply::flags::{Deletion, DryRun};
use crate::apply::plan::Stage;
use crate::apply::policy::{self, Policies};
use crate::apply::wait::bindings;

const POLL: Duration = Duration::from_millis(250);
const UIDS_IN_A_QUERY: usize = 100;

pub struct Doomed {
    pub address: Address,
    /// If set, no other object of that name is deleted.
    pub uid: Option<String>,
    /// False once the kind has gone, which leaves only policies to delete.
    pub is_served: bool,
}

impl Doomed {
    pub fn listed(address: Address, object: &Value) -> Self {
        Self { address, uid: object["metadata"]["uid"].as_str().map(Into::into), is_served: true }
    }
}

pub struct Removal {
    pub address: Address,
    /// The UID of what was deleted, or `None` if it was not there.
    pub outcome: anyhow::Result<Option<String>>,
}

/// The result is in the order of `doomed`.
pub async fn remove(hub: &Endpoint, doomed: Vec<Doomed>, policies: &Policies, deletion: &Deletion) -> Vec<Removal> {
    let mut results: Vec<(Doomed, Vec<Removal>)> = doomed.into_iter().map(|it| (it, Vec::new())).collect();
    for stage in Stage::ALL.into_iter().rev() {
        let in_use = match stage == Stage::Definitions && hub.dry_run == DryRun::None {
            true => definitions_in_use(hub, &results, deletion.patience()).await,
            false => HashSet::new(),
        };
        let due = results.iter_mut().filter(|(doomed, _)| Stage::of(&doomed.address.id.kind) == stage);
        together(due.map(async |(doomed, removals)| {
            let address = doomed.address.clone();
            *removals = match in_use.contains(&*address.id.key.name) {
                true => vec![Removal { address, outcome: Err(anyhow::anyhow!("kept, as objects of its kind remain")) }],
                false => remove_one(hub, doomed, policies, deletion).await,
            }
        }))
        .await;
    }
    results.into_iter().flat_map(|(_, removals)| removals).collect()
}

/// The object goes first: without its policy, another could claim it.
async fn remove_one(hub: &Endpoint, doomed: &Doomed, policies: &Policies, deletion: &Deletion) -> Vec<Removal> {
    let (address, mut options) = (doomed.address.clone(), deletion.options());
    options["preconditions"] = json!({"uid": doomed.uid});
    let outcome = if doomed.is_served { hub.delete(&address, options).await.map_err(explain) } else { Ok(None) };
    if policies.are_hidden(&address.id) {
        hub.warn("you may not list policies, so any that were generated for these objects stay");
    }
    // The scope of a kind that has gone is not known.
    let unscoped = ObjectId { kind: address.id.kind.clone(), key: ObjectKey::new("", &address.id.key.name) };
    let ids = [Some(&address.id), Some(&unscoped).filter(|id| !doomed.is_served && **id != address.id)];
    let generated = ids.into_iter().flatten().filter(|_| outcome.is_ok()).flat_map(|id| policies.generated_for(id));
    let mut removals = Vec::new();
    for policy in generated {
        let (address, metadata) = (policy::address(key_of(policy)), &policy["metadata"]);
        let options =
            json!({"preconditions": {"uid": metadata["uid"], "resourceVersion": metadata["resourceVersion"]}});
        let outcome = hub.delete(&address, options).await.map_err(explain);
        removals.extend((!matches!(outcome, Ok(None))).then_some(Removal { address, outcome }));
    }
    removals.insert(0, Removal { address, outcome });
    removals
}

/// The names of the CRDs that have to stay for now. Once a kind has gone, the scheduler can no longer tell that one of
/// its templates was deleted, and the garbage collector cannot either.
async fn definitions_in_use(hub: &Endpoint, results: &[(Doomed, Vec<Removal>)], patience: Duration) -> HashSet<String> {
    let is_definition = |doomed: &&Doomed| &*doomed.address.id.kind.kind == "CustomResourceDefinition";
    let definitions: HashSet<&str> =
        results.iter().map(|(doomed, _)| doomed).filter(is_definition).map(|it| &*it.address.id.key.name).collect();
    let definition = |address: &Address| format!("{}.{}", address.resource.plural, address.resource.group);
    let objects = results.iter().filter_map(|(_, removals)| removals.first());
    let (mut in_use, mut deleted) = (HashSet::new(), Vec::new());
    for Removal { address, outcome } in objects.filter(|it| definitions.contains(definition(&it.address).as_str())) {
        match outcome {
            Ok(uid) => deleted.extend(uid.as_deref().map(|uid| (address, uid))),
            Err(_) => drop(in_use.insert(definition(address))),
        }
    }
    let began = Instant::now();
    let (namespaced, unscoped): (Vec<_>, Vec<_>) =
        deleted.into_iter().partition(|it| it.0.id.key.namespace().is_some());
    for batch in namespaced.chunks(UIDS_IN_A_QUERY).chain(unscoped.chunks(UIDS_IN_A_QUERY)) {
        if let Err(error) = unbind(hub, batch, patience.saturating_sub(began.elapsed())).await {
            hub.warn(&format!("cannot tell that the deleted custom resources leave the members: {error:#}"));
            in_use.extend(batch.iter().map(|(address, _)| definition(address)));
        }
    }
    in_use
}

/// Waits until the scheduler has withdrawn the Works of deleted templates of one scope, and then deletes their bindings.
/// Each query makes the hub go through all of its Works, so there is one for many templates.
async fn unbind(hub: &Endpoint, templates: &[(&Address, &str)], patience: Duration) -> anyhow::Result<()> {
    let namespace = templates.first().and_then(|(address, _)| address.id.key.namespace());
    let label = if namespace.is_some() { keys::BINDING_ID } else { keys::CLUSTER_BINDING_ID };
    let selector = format!("{label} in ({})", templates.iter().map(|(_, uid)| *uid).collect::<Vec<_>>().join(","));
    let (began, works, bindings) = (Instant::now(), ApiResource::erase::<Work>(&()), bindings(namespace));
    loop {
        let works = hub.list(&works, None, &selector, None).await.map_err(explain).context("cannot list the Works")?;
        if works.iter().all(|work| !work["spec"]["withdrawal"].is_null()) {
            break;
        }
        ensure!(began.elapsed() < patience, "they are not withdrawn yet; a finalizer, or the scheduler, is late");
        sleep(4 * POLL).await;
    }
    for binding in hub.list(&bindings, None, &selector, Some(METADATA)).await.map_err(explain)? {
        hub.delete(&Address::of(&bindings, &binding), json!({})).await.map_err(explain)?;
    }
    Ok(())
}

/// Waits until the hub no longer has this object.
pub async fn until_gone(hub: &Endpoint, address: &Address, uid: &str, patience: Duration) -> anyhow::Result<()> {
    let began = Instant::now();
    loop {
        let object = match hub.get(address).await {
            Ok(Some(object)) if object["metadata"]["uid"] == uid => object,
            Err(error) if !crate::apply::endpoint::has_code(&error, 404) => return Err(explain(error)),
            _ => return Ok(()),
        };
        let finalizers = [&object["metadata"]["finalizers"], &object["spec"]["finalizers"]];
        let names: Vec<_> =
            finalizers.into_iter().filter_map(Value::as_array).flatten().filter_map(Value::as_str).collect();
        ensure!(
            began.elapsed() < patience,
            "timed out; it is still being deleted, and waits for: {}",
            names.join(", ")
        );
        sleep(POLL).await;
    }
}
