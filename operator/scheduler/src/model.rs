//! The compact forms of hub objects, and the objects that the scheduler builds. No I/O.

pub mod binding;
pub mod claim;
pub mod names;
pub mod template;
pub mod work;

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::Namespace;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ManagedFieldsEntry;
use kube::api::ApiResource;
use pennant_crds::cluster::Cluster;
use pennant_crds::work::{ClusterResourceBinding, ResourceBinding, Work};
use pennant_runtime::object::ObjectKey;

pub type Strings = BTreeMap<String, String>;

/// Labels and annotations that belong together.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct Marks {
    pub labels: Strings,
    pub annotations: Strings,
}

impl Marks {
    pub fn label(&mut self, key: &str, value: impl Into<String>) {
        self.labels.insert(key.to_owned(), value.into());
    }

    pub fn annotate(&mut self, key: &str, value: impl Into<String>) {
        self.annotations.insert(key.to_owned(), value.into());
    }

    /// Moves the labels and annotations that `wanted` picks out of an object's metadata.
    pub fn take(metadata: &mut kube::api::ObjectMeta, wanted: impl Fn(&str) -> bool) -> Self {
        let take = |map: &mut Option<Strings>| {
            map.iter_mut().flat_map(|map| map.extract_if(.., |key, _| wanted(key)).collect::<Vec<_>>()).collect()
        };
        Self { labels: take(&mut metadata.labels), annotations: take(&mut metadata.annotations) }
    }
}

/// In an update, this makes the API server forget who owns which field. Keeping track is a large part of what each
/// later write of the object would cost it.
pub fn no_managers() -> Vec<ManagedFieldsEntry> {
    vec![ManagedFieldsEntry::default()]
}

pub fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("API types serialize")
}

/// The kinds that the scheduler writes.
pub struct Resources {
    pub binding: ApiResource,
    pub cluster_binding: ApiResource,
    pub work: ApiResource,
    pub cluster: ApiResource,
    pub namespace: ApiResource,
}

impl Default for Resources {
    fn default() -> Self {
        Self {
            binding: ApiResource::erase::<ResourceBinding>(&()),
            cluster_binding: ApiResource::erase::<ClusterResourceBinding>(&()),
            work: ApiResource::erase::<Work>(&()),
            cluster: ApiResource::erase::<Cluster>(&()),
            namespace: ApiResource::erase::<Namespace>(&()),
        }
    }
}

impl Resources {
    pub fn binding_at(&self, key: &ObjectKey) -> &ApiResource {
        if key.namespace().is_some() { &self.binding } else { &self.cluster_binding }
    }
}
