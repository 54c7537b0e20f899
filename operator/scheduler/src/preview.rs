//! The scheduler itself, run once on a snapshot of the hub with its writes kept in memory.
//!
//! A preview fills the same caches, follows the same triggers and runs the same deliveries as the real process, so the
//! two cannot disagree.

mod effects;
mod explanation;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
pub use effects::{Effect, Fate, Forecast, Move};
pub use explanation::{Explanation, Loser, Seat};
use futures::future::try_join_all;
use k8s_openapi::api::scheduling::v1::PriorityClass;
use kube::Resource;
use kube::api::ApiResource;
use kube::runtime::watcher::Event;
use parking_lot::Mutex;
use pennant_crds::cluster::Cluster;
use pennant_crds::keys;
use pennant_crds::policy::{ClusterOverridePolicy, ClusterPropagationPolicy, OverridePolicy, PropagationPolicy};
use pennant_crds::work::{ClusterResourceBinding, ResourceBinding};
use pennant_interpreter::Interpreter;
use pennant_runtime::discovery::Apis;
use pennant_runtime::object::{GroupKind, ObjectId, Raw};
use pennant_runtime::server::Server;
use pennant_runtime::watch::{self, Scope};
use serde_json::Value;

use crate::Scheduler;
use crate::identity::HubIdentity;
use crate::model::names;
use crate::model::work::Work;
use crate::outlet::Rehearsal;
use crate::state::{State, namespace_kind};

/// Dependencies and affinity groups settle in two or three.
const MOST_ROUNDS: usize = 50;
/// An interpreter webhook may be within the scheduler's reach, and not within the caller's.
const UNREHEARSED: &str = "its delivery cannot be followed from here";

type Intake = fn(&mut State, Event<Raw>);

/// The kinds that decisions rest on, whether each is namespaced, and how the state takes it in.
fn inputs() -> [(ApiResource, bool, Intake); 8] {
    fn of<K: Resource<DynamicType = ()>>(namespaced: bool, intake: Intake) -> (ApiResource, bool, Intake) {
        (ApiResource::erase::<K>(&()), namespaced, intake)
    }
    [
        of::<PropagationPolicy>(true, |state, event| state.on_policy_event(true, event)),
        of::<ClusterPropagationPolicy>(false, |state, event| state.on_policy_event(false, event)),
        of::<OverridePolicy>(true, |state, event| state.on_override_event(true, event)),
        of::<ClusterOverridePolicy>(false, |state, event| state.on_override_event(false, event)),
        of::<ResourceBinding>(true, |state, event| state.on_binding_event(true, event)),
        of::<ClusterResourceBinding>(false, |state, event| state.on_binding_event(false, event)),
        of::<Cluster>(false, State::on_cluster_event),
        of::<PriorityClass>(false, State::on_priority_event),
    ]
}

/// Why one template is where it is.
pub async fn explain(hub: &Server, apis: Arc<Apis>, id: &ObjectId) -> anyhow::Result<Explanation> {
    let served = apis.preferred(&id.kind).with_context(|| format!("the hub does not serve {}", id.kind.kind))?.clone();
    let preview = Preview::open(hub, apis, Some(id.key.namespace().map(str::to_owned).into_iter().collect())).await?;
    let binding = preview.state().lock().outputs.binding(id).map(|it| it.object.unpack()).unwrap_or_default();
    let labels = binding.metadata.labels.unwrap_or_default();
    let by_label = [keys::BINDING_ID, keys::CLUSTER_BINDING_ID].iter().find_map(|key| labels.get_key_value(*key));
    let (by_label, by_name) =
        (by_label.map(|(key, id)| format!("{key}={id}")), format!("metadata.name={}", names::work(id, |_| true)));
    let fields = by_label.is_none().then_some(&*by_name);
    let own = Scope { namespace: None, labels: by_label.as_deref(), fields };
    // When an eviction ends can depend on what else runs in the cluster.
    preview.read_works(if binding.spec.graceful_eviction_tasks.is_empty() { own } else { Scope::default() }).await?;

    preview.state().lock().kinds.want(&id.kind, &served.resource.api_version);
    preview.read_kinds(|kind| *kind == id.kind || *kind == namespace_kind()).await?;
    ensure!(preview.state().lock().any_template(id).is_some(), "the hub has no {id}");
    // A delivery shows which kinds the next one needs: those of dependencies by label, and then by name.
    let failure = loop {
        let failure = preview.0.deliver_template(id).await.err();
        let needed: BTreeSet<_> = {
            let state = preview.state().lock();
            state
                .selections
                .iter()
                .map(|(_, kind, _)| kind.clone())
                .chain(state.dependencies.kinds_needed_by(id))
                .collect()
        };
        if !preview.read_kinds(|kind| needed.contains(kind)).await? {
            break failure;
        }
    };
    let mut explanation = explanation::of(&preview.0, id, &preview.rehearsal().lock());
    explanation.blocking.extend(failure.map(|error| format!("{UNREHEARSED}: {error:#}")));
    Ok(explanation)
}

/// What would change in the members if the hub stored `objects`, which are as a dry run returns them.
pub async fn forecast(hub: &Server, apis: Arc<Apis>, objects: Vec<Value>) -> anyhow::Result<Forecast> {
    let mut pending: Vec<_> = objects.into_iter().filter_map(|it| Some((ObjectId::of(&it)?, it))).collect();
    // Nothing in a namespace bears on another.
    let namespaces = pending.iter().map(|(id, _)| id.key.namespace().map(str::to_owned)).collect();
    let preview = Preview::open(hub, apis, namespaces).await?;
    preview.read_works(Scope::default()).await?;
    preview.read_kinds(|_| true).await?;
    let queue = &preview.0.signals.templates;
    queue.drain();

    let (mut touched, mut unrehearsed) = (BTreeSet::new(), BTreeSet::new());
    for _ in 0..MOST_ROUNDS {
        let mut waiting = Vec::new();
        for (id, mut object) in pending {
            if !preview.suppose(&id, &mut object)? {
                waiting.push((id, object));
            }
        }
        pending = waiting;
        if preview.read_kinds(|_| true).await? {
            continue;
        }
        let due = queue.drain();
        if due.is_empty() {
            let (state, rehearsal) = (preview.state().lock(), preview.rehearsal().lock());
            let mut forecast = effects::forecast(&state, &rehearsal, &touched, &pending)?;
            forecast.doubts.extend(unrehearsed);
            return Ok(forecast);
        }
        for id in due {
            match preview.0.deliver_template(&id).await {
                Ok(()) => touched.insert(id),
                Err(error) => unrehearsed.insert(format!("{id}: {UNREHEARSED}: {error:#}")),
            };
        }
    }
    anyhow::bail!("the placements do not settle")
}

/// A scheduler that rehearses, and the namespaces that it has read. `None` stands for all.
struct Preview(Scheduler, Option<BTreeSet<String>>);

impl Preview {
    async fn open(hub: &Server, apis: Arc<Apis>, namespaces: Option<BTreeSet<String>>) -> anyhow::Result<Self> {
        let (identity, skips) = HubIdentity::read(hub).await?.context("the scheduler has never run on this hub")?;
        let scheduler = Scheduler::new(hub.clone(), identity, skips.parse()?, Duration::ZERO, "preview");
        let interpreter = Interpreter::read(hub).await.context("cannot read the hub's interpreters and CRDs")?;
        let preview = Self(Scheduler { rehearsal: Some(Mutex::default()), interpreter, ..scheduler }, namespaces);
        preview.state().lock().kinds.set_apis(apis);
        preview.state().lock().failover.impatient = true;
        let inputs = inputs();
        let lists = inputs.iter().map(|(resource, namespaced, _)| preview.list(resource, *namespaced));
        for (objects, (_, _, intake)) in try_join_all(lists).await?.into_iter().zip(&inputs) {
            preview.take_in(objects, intake);
        }
        preview.take_in(Vec::new(), State::on_heartbeat_event);
        Ok(preview)
    }

    fn state(&self) -> &Mutex<State> {
        &self.0.state
    }

    fn rehearsal(&self) -> &Mutex<Rehearsal> {
        self.0.rehearsal.as_ref().expect("a preview rehearses")
    }

    async fn list(&self, resource: &ApiResource, namespaced: bool) -> anyhow::Result<Vec<Raw>> {
        let scopes: Vec<_> = match self.1.as_ref().filter(|_| namespaced) {
            Some(namespaces) => namespaces.iter().map(|it| Scope { namespace: Some(it), ..Scope::default() }).collect(),
            None => vec![Scope::default()],
        };
        let lists = try_join_all(scopes.into_iter().map(|scope| watch::list(&self.0.hub, resource, scope))).await;
        Ok(lists.with_context(|| format!("cannot read the hub's {}", resource.plural))?.concat())
    }

    fn take_in(&self, objects: Vec<Raw>, intake: impl Fn(&mut State, Event<Raw>)) {
        let (mut state, listed) = (self.state().lock(), objects.into_iter().map(Event::InitApply));
        [Event::Init].into_iter().chain(listed).chain([Event::InitDone]).for_each(|event| intake(&mut state, event));
        state.check_synced();
    }

    async fn read_works(&self, scope: Scope<'_>) -> anyhow::Result<()> {
        let is_within = |raw: &Raw| {
            let has = |all: &BTreeSet<_>, work: Work| work.template.key.namespace().is_none_or(|it| all.contains(it));
            self.1.as_ref().is_none_or(|namespaces| Work::digest(raw).is_some_and(|work| has(namespaces, work)))
        };
        let works = watch::list_where(&self.0.hub, &self.0.resources.work, scope, is_within).await;
        let works = works.context("cannot read the hub's works")?;
        self.rehearsal().lock().stored.extend(works.iter().map(|raw| (raw.key(), raw.clone())));
        self.take_in(works, State::on_work_event);
        Ok(())
    }

    /// Lists the kinds that the state has come to want, and tells whether there were any.
    async fn read_kinds(&self, matters: impl Fn(&GroupKind) -> bool) -> anyhow::Result<bool> {
        let missing: Vec<_> = {
            let kinds = &self.state().lock().kinds;
            let unread =
                kinds.wanted().filter(|(kind, version)| matters(kind) && kinds.listed(kind, version).is_none());
            unread.filter_map(|(kind, version)| Some((kind.clone(), kinds.served(kind, version)?.clone()))).collect()
        };
        let lists =
            try_join_all(missing.iter().map(|(_, served)| self.list(&served.resource, served.namespaced))).await?;
        for (objects, (kind, served)) in lists.into_iter().zip(&missing) {
            let salt = &self.0.identity.content_salt;
            self.take_in(objects, |state, event| state.on_template_event(kind, served, event, salt));
        }
        Ok(!missing.is_empty())
    }

    /// Shows the state an object as if a watch had. False if nothing watches its kind in this version, so far.
    fn suppose(&self, id: &ObjectId, object: &mut Value) -> anyhow::Result<bool> {
        let version = object["apiVersion"].as_str().unwrap_or_default().to_owned();
        let mut event = || self.rehearsal().lock().accept(&id.key, object).map(Event::Apply);
        let is_it =
            |(resource, ..): &(ApiResource, _, _)| GroupKind::new(&resource.api_version, &resource.kind) == id.kind;
        let mut state = self.state().lock();
        if let Some((_, _, intake)) = inputs().into_iter().find(is_it) {
            intake(&mut state, event()?);
            return Ok(true);
        }
        let listed = state.kinds.listed(&id.kind, &version).and(state.kinds.served(&id.kind, &version));
        let Some(served) = listed.cloned() else { return Ok(false) };
        state.on_template_event(&id.kind, &served, event()?, &self.0.identity.content_salt);
        Ok(true)
    }
}
