//! What the benchmark sees: one watch on each member's Deployments, and on the hub's templates and bindings.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use futures::StreamExt;
use kube::{
    Api, ResourceExt,
    api::{ApiResource, GroupVersionKind, Object},
    runtime::{
        WatchStreamExt,
        watcher::{self, Event},
    },
};
use serde::Deserialize;
use tokio::{sync::watch, task::JoinSet};

use crate::fleet::Fleet;

const STALL: Duration = Duration::from_secs(300);

/// The few fields that matter, of a Deployment or a binding. The parser skips the rest.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    template: Template,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct Template {
    spec: PodSpec,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct PodSpec {
    containers: Vec<Container>,
}

#[derive(Clone, Debug, Deserialize)]
struct Container {
    image: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    ready_replicas: u64,
    conditions: Vec<Condition>,
}

#[derive(Clone, Debug, Deserialize)]
struct Condition {
    r#type: String,
    status: String,
}

pub struct Seen {
    pub generation: i64,
    pub image: String,
    pub ready_replicas: u64,
    pub fully_applied: bool,
}

impl From<Object<Spec, Status>> for Seen {
    fn from(object: Object<Spec, Status>) -> Self {
        let (status, mut containers) = (object.status.unwrap_or_default(), object.spec.template.spec.containers);
        Self {
            generation: object.metadata.generation.unwrap_or(0),
            image: containers.pop().map(|container| container.image).unwrap_or_default(),
            ready_replicas: status.ready_replicas,
            fully_applied: status.conditions.iter().any(|it| it.r#type == "FullyApplied" && it.status == "True"),
        }
    }
}

pub type ByName = HashMap<String, Seen>;

pub struct View {
    /// The templates, the bindings, then each member's copies.
    collections: Vec<ByName>,
    pub last_change: Instant,
}

impl View {
    pub fn templates(&self) -> &ByName {
        &self.collections[0]
    }

    pub fn bindings(&self) -> &ByName {
        &self.collections[1]
    }

    pub fn members(&self) -> &[ByName] {
        &self.collections[2..]
    }
}

pub struct Observer {
    view: watch::Receiver<View>,
    _watches: JoinSet<()>,
}

impl Observer {
    pub fn start(fleet: &Fleet, namespace: &str) -> Self {
        let deployment = GroupVersionKind::gvk("apps", "v1", "Deployment");
        let binding = GroupVersionKind::gvk("work.karmada.io", "v1alpha2", "ResourceBinding");
        let mut sources = vec![(fleet.hub(), &deployment), (fleet.hub(), &binding)];
        sources.extend(fleet.members().into_iter().map(|member| (member, &deployment)));
        let collections = sources.iter().map(|_| ByName::new()).collect();
        let (sender, view) = watch::channel(View { collections, last_change: Instant::now() });
        let mut watches = JoinSet::new();
        for (at, (server, kind)) in sources.into_iter().enumerate() {
            watches.spawn(follow(
                Api::namespaced_with(server.client(), namespace, &ApiResource::from_gvk(kind)),
                at,
                sender.clone(),
            ));
        }
        Self { view, _watches: watches }
    }

    pub fn view(&self) -> watch::Ref<'_, View> {
        self.view.borrow()
    }

    /// Waits for `reached`, and returns the time of the change that brought it about.
    pub async fn until(&self, what: &str, reached: impl Fn(&View) -> bool) -> Result<Instant> {
        let mut view = self.view.clone();
        loop {
            if let Some(at) = Some(view.borrow_and_update()).filter(|view| reached(view)).map(|view| view.last_change) {
                return Ok(at);
            }
            let changed = tokio::time::timeout(STALL, view.changed()).await;
            ensure!(matches!(changed, Ok(Ok(()))), "nothing has changed for {STALL:?} while waiting until {what}");
        }
    }

    /// Waits until nothing has changed for `quiet`, and returns the time of the last change.
    pub async fn last_change(&self, quiet: Duration) -> Instant {
        loop {
            let last = self.view().last_change;
            if last.elapsed() >= quiet {
                return last;
            }
            tokio::time::sleep_until((last + quiet).into()).await;
        }
    }
}

async fn follow(api: Api<Object<Spec, Status>>, at: usize, view: watch::Sender<View>) {
    let mut events = Box::pin(watcher::watcher(api, Default::default()).default_backoff());
    let mut listed = ByName::new();
    while let Some(event) = events.next().await {
        match event {
            Ok(Event::Init) => listed.clear(),
            Ok(Event::InitApply(object)) => drop(listed.insert(object.name_any(), object.into())),
            Ok(Event::InitDone) => record(&view, at, |seen| *seen = std::mem::take(&mut listed)),
            Ok(Event::Apply(object)) => record(&view, at, |seen| seen.insert(object.name_any(), object.into())),
            Ok(Event::Delete(object)) => record(&view, at, |seen| seen.remove(&object.name_any())),
            Err(error) => eprintln!("a watch broke and resumes, which may add to a time: {error}"),
        }
    }
}

fn record<T>(view: &watch::Sender<View>, at: usize, change: impl FnOnce(&mut ByName) -> T) {
    view.send_modify(|view| {
        change(&mut view.collections[at]);
        view.last_change = Instant::now();
    });
}
