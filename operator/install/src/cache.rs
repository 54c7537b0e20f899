//! The operator's own objects on the host. Nothing else there is watched.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures::channel::mpsc::UnboundedSender;
use futures::{Stream, StreamExt};
use kube::api::{ApiResource, DynamicObject};
use kube::runtime::reflector::{self, ObjectRef, Store};
use kube::runtime::{WatchStreamExt, watcher};
use kube::{Api, Client, ResourceExt};
use pennant_crds::operator::Pennant;
use serde_json::{Value, json};

use crate::apply::{Address, resource};
use crate::install::{INSTALL_LABEL, Install};

const MONITORING: &str = "monitoring.coreos.com/v1";
const KINDS: [(&str, &str); 8] = [
    ("v1", "Secret"),
    ("v1", "ServiceAccount"),
    ("v1", "Service"),
    ("apps/v1", "Deployment"),
    ("apps/v1", "StatefulSet"),
    ("policy/v1", "PodDisruptionBudget"),
    (MONITORING, "PodMonitor"),
    (MONITORING, "PrometheusRule"),
];

struct Kind {
    resource: ApiResource,
    store: Store<DynamicObject>,
    served: Arc<AtomicBool>,
}

pub struct Cache {
    kinds: Vec<Kind>,
}

impl Cache {
    /// The stream must be polled. It names the install of each object that changes.
    /// `relisted` is told after every full list, which may hide deletions or show that a kind is now served.
    pub fn watch(
        client: &Client,
        namespace: Option<&str>,
        relisted: &UnboundedSender<()>,
    ) -> (Self, impl Stream<Item = ObjectRef<Pennant>> + use<>) {
        let (kinds, streams): (Vec<_>, Vec<_>) = KINDS
            .into_iter()
            .map(|(api_version, kind)| Kind::watch(client, namespace, resource(api_version, kind), relisted.clone()))
            .unzip();
        (Self { kinds }, futures::stream::select_all(streams.into_iter().map(StreamExt::boxed)))
    }

    /// False until the kind has been listed, and again once its CRD is gone.
    pub fn serves(&self, resource: &ApiResource) -> bool {
        self.kind(resource).is_some_and(|kind| kind.served.load(Ordering::Relaxed))
    }

    /// Whether every kind that all clusters have has been listed.
    pub fn is_synced(&self) -> bool {
        self.kinds.iter().all(|kind| kind.resource.api_version == MONITORING || self.serves(&kind.resource))
    }

    pub fn get(&self, address: &Address) -> Option<Value> {
        let key = ObjectRef::new_with(&address.name, address.resource.clone()).within(address.namespace.as_ref()?);
        Some(json!(*self.kind(&address.resource)?.store.get(&key)?))
    }

    /// Each object that goes with the install, and its UID.
    pub fn owned_by(&self, install: &Install) -> Vec<(Address, String)> {
        let is_owned = |object: &DynamicObject| object.owner_references().iter().any(|owner| owner.uid == install.uid);
        let mut owned = Vec::new();
        for kind in self.kinds.iter().filter(|kind| self.serves(&kind.resource)) {
            for object in kind.store.state_filter(is_owned) {
                let address =
                    Address { resource: kind.resource.clone(), namespace: object.namespace(), name: object.name_any() };
                owned.push((address, object.uid().unwrap_or_default()));
            }
        }
        owned
    }

    fn kind(&self, resource: &ApiResource) -> Option<&Kind> {
        self.kinds.iter().find(|kind| kind.resource == *resource)
    }
}

impl Kind {
    fn watch(
        client: &Client,
        namespace: Option<&str>,
        resource: ApiResource,
        relisted: UnboundedSender<()>,
    ) -> (Self, impl Stream<Item = ObjectRef<Pennant>> + use<>) {
        let api = match namespace {
            Some(namespace) => Api::<DynamicObject>::namespaced_with(client.clone(), namespace, &resource),
            None => Api::all_with(client.clone(), &resource),
        };
        let writer = reflector::store::Writer::new(resource.clone());
        let kind = Self { resource: resource.clone(), store: writer.as_reader(), served: Arc::default() };
        let served = kind.served.clone();
        let types = kube::api::TypeMeta { api_version: resource.api_version.clone(), kind: resource.kind.clone() };
        let changes = watcher(api, watcher::Config::default().labels(INSTALL_LABEL))
            .default_backoff()
            .modify(move |object| {
                // Items of a list come without their kind.
                object.types = Some(types.clone());
                // Only who scaled a workload matters.
                object.managed_fields_mut().retain(|entry| entry.subresource.as_deref() == Some("scale"));
            })
            .reflect(writer)
            .inspect(move |event| match event {
                Ok(watcher::Event::InitDone) => {
                    served.store(true, Ordering::Relaxed);
                    relisted.unbounded_send(()).ok();
                }
                Ok(_) => {}
                Err(error) if is_not_served(error) => served.store(false, Ordering::Relaxed),
                Err(error) => tracing::warn!(kind = resource.kind, %error, "cannot watch"),
            })
            .filter_map(|event| {
                std::future::ready(match event {
                    Ok(watcher::Event::Apply(object) | watcher::Event::Delete(object)) => install_of(&object),
                    _ => None,
                })
            });
        (kind, changes)
    }
}

fn is_not_served(error: &watcher::Error) -> bool {
    use watcher::Error::{InitialListFailed, WatchError, WatchStartFailed};
    match error {
        InitialListFailed(kube::Error::Api(status)) | WatchStartFailed(kube::Error::Api(status)) => status.code == 404,
        WatchError(status) => status.code == 404,
        _ => false,
    }
}

fn install_of(object: &DynamicObject) -> Option<ObjectRef<Pennant>> {
    Some(ObjectRef::new(object.labels().get(INSTALL_LABEL)?).within(&object.namespace()?))
}
