//! What the benchmark sees: one watch on each member's Deployments, and on the hub's templates and bindings.

use std::{
    collections::HashMap,
    fmt::Debug,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use futures::StreamExt;
use kube::{
    Api, Resource, ResourceExt,
    api::{ApiResource, GroupVersionKind, Object, PartialObjectMeta},
    runtime::{
        WatchStreamExt,
        watcher::{self, Event},
    },
};
use serde::{Deserialize, de::DeserializeOwned};
use tokio::{sync::watch, task::JoinSet};

use crate::{fleet::Fleet, server::Server};

pub const REVISION: &str = "revision";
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

#[derive(Default)]
pub struct Seen {
    pub generation: i64,
    /// A Deployment's image or, where only metadata is watched, the annotation [`REVISION`].
    pub revision: String,
    pub ready_replicas: u64,
    pub fully_applied: bool,
}

impl From<Object<Spec, Status>> for Seen {
    fn from(object: Object<Spec, Status>) -> Self {
        let (status, mut containers) = (object.status.unwrap_or_default(), object.spec.template.spec.containers);
        Self {
            generation: object.metadata.generation.unwrap_or(0),
            revision: containers.pop().map(|container| container.image).unwrap_or_default(),
            ready_replicas: status.ready_replicas,
            fully_applied: status.conditions.iter().any(|it| it.r#type == "FullyApplied" && it.status == "True"),
        }
    }
}

impl From<PartialObjectMeta> for Seen {
    fn from(object: PartialObjectMeta) -> Self {
        Self { revision: object.annotations().get(REVISION).cloned().unwrap_or_default(), ..Self::default() }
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
        let api = |(server, kind): (&Server, _)| {
            Api::<Object<Spec, Status>>::namespaced_with(server.client(), namespace, &ApiResource::from_gvk(kind))
        };
        Self::of(0, sources.into_iter().map(api).collect())
    }

    /// Watches only the metadata of the copies, in each of `homes`: a server and a namespace.
    pub fn of_copies(fleet: &Fleet, homes: &[(String, String)], resource: &ApiResource) -> Result<Self> {
        let api = |(server, namespace): &(String, String)| {
            Ok(Api::<PartialObjectMeta>::namespaced_with(fleet.server(server)?.client(), namespace, resource))
        };
        Ok(Self::of(2, homes.iter().map(api).collect::<Result<_>>()?))
    }

    /// The first `unwatched` collections stay empty.
    fn of<K: Watched>(unwatched: usize, apis: Vec<Api<K>>) -> Self {
        let collections = (0..unwatched + apis.len()).map(|_| ByName::new()).collect();
        let (sender, view) = watch::channel(View { collections, last_change: Instant::now() });
        let watches = (unwatched..).zip(apis).map(|(at, api)| follow(api, at, sender.clone())).collect();
        Self { view, _watches: watches }
    }

    /// The time from the start of `work` until the watches show its effect.
    pub async fn time(
        &self,
        work: impl Future<Output = Result<()>>,
        what: &str,
        reached: impl Fn(&View) -> bool,
    ) -> Result<Duration> {
        let began = Instant::now();
        Ok(tokio::try_join!(work, self.until(what, reached))?.1.saturating_duration_since(began))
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

trait Watched: Resource + Clone + DeserializeOwned + Debug + Into<Seen> + Send + Sync + 'static {}
impl Watched for Object<Spec, Status> {}
impl Watched for PartialObjectMeta {}

async fn follow<K: Watched>(api: Api<K>, at: usize, view: watch::Sender<View>) {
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
