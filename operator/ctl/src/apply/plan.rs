//! From documents to the objects that the hub is to hold, and the order in which they go there.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, bail, ensure};
use kube::api::ApiResource;
use kube::core::GroupVersion;
use pennant_crds::envelope::MemberAPIService;
use pennant_engine::inert;
use pennant_runtime::discovery::Apis;
use pennant_runtime::object::{GroupKind, ObjectId, ObjectKey};
use pennant_runtime::server::Error;
use serde_json::Value;

use super::endpoint::{Address, Endpoint};
use crate::output;

/// What the hub stores for a document, given what it has of that object so far. One that has once been applied for
/// members stays inert.
pub fn on_hub(mut document: Value, for_members: bool, stored: Option<&Value>) -> Value {
    if inert::concerns(&document) && (for_members || stored.is_some_and(inert::is_disarmed)) {
        inert::disarm(&mut document, stored);
    }
    document
}

/// Objects of one stage go side by side. They are deleted in the opposite order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    /// Namespaces and CRDs.
    Definitions,
    /// So that a template's first delivery already has its overrides and rules.
    Policies,
    /// What admission looks up, and what pods mount or find in their environment.
    Prerequisites,
    Rest,
    /// What would stand in the way of the others until its pods run.
    Interceptors,
}

impl Stage {
    pub const ALL: [Self; 5] = [Self::Definitions, Self::Policies, Self::Prerequisites, Self::Rest, Self::Interceptors];

    pub fn of(kind: &GroupKind) -> Self {
        match (&*kind.group, &*kind.kind) {
            ("", "Namespace") | ("apiextensions.k8s.io", _) => Self::Definitions,
            ("policy.karmada.io" | "config.karmada.io", _) => Self::Policies,
            ("", "ConfigMap" | "LimitRange" | "ResourceQuota" | "Secret" | "Service" | "ServiceAccount")
            | ("rbac.authorization.k8s.io", "ClusterRole" | "Role")
            | ("node.k8s.io" | "scheduling.k8s.io" | "storage.k8s.io", _) => Self::Prerequisites,
            ("admissionregistration.k8s.io" | "apiregistration.k8s.io", _) | (_, "MemberAPIService") => {
                Self::Interceptors
            }
            _ => Self::Rest,
        }
    }
}

/// Whether the hub serves an object's kind in its version.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Support {
    Served,
    /// It will, once a CRD in the input is established.
    Promised,
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub origin: String,
    pub address: Address,
    pub support: Support,
    /// Has the namespace that it goes to, and none if it is cluster-scoped.
    pub object: Value,
    /// Set by [`Item::look_up`].
    pub stored: Option<Value>,
}

/// The namespace of objects that name none.
pub struct Home {
    pub namespace: String,
    /// It was given as a flag, so no object may name another.
    pub enforced: bool,
}

/// Checks every document. Of two for one object, the later counts.
pub fn items(documents: Vec<(String, Value)>, apis: &Apis, home: &Home) -> anyhow::Result<Vec<Item>> {
    let promised: HashMap<_, _> = documents.iter().flat_map(|(_, object)| defined_by(object)).collect();
    let (mut items, mut positions) = (BTreeMap::<usize, Item>::new(), HashMap::<ObjectId, usize>::new());
    for (position, (origin, object)) in documents.into_iter().enumerate() {
        let item = Item::new(&origin, object, apis, &promised, home).context(origin)?;
        if let Some(earlier) = positions.insert(item.address.id.clone(), position).and_then(|it| items.remove(&it))
            && earlier.object != item.object
        {
            output::warn(format_args!("Warning: {}: {} replaces {}", item.address, item.origin, earlier.origin));
        }
        items.insert(position, item);
    }
    Ok(items.into_values().collect())
}

/// By API version and kind: the plural, and whether objects are namespaced.
type Definitions = HashMap<(String, String), (String, bool)>;

fn defined_by(crd: &Value) -> Definitions {
    let (spec, text) = (&crd["spec"], |value: &Value| value.as_str().unwrap_or_default().to_owned());
    let versions = spec["versions"].as_array().filter(|_| crd["kind"] == "CustomResourceDefinition");
    let define = |version: &Value| {
        let api_version = format!("{}/{}", text(&spec["group"]), text(&version["name"]));
        ((api_version, text(&spec["names"]["kind"])), (text(&spec["names"]["plural"]), spec["scope"] == "Namespaced"))
    };
    versions.into_iter().flatten().filter(|version| version["served"] == true).map(define).collect()
}

impl Item {
    fn new(origin: &str, mut object: Value, apis: &Apis, promised: &Definitions, home: &Home) -> anyhow::Result<Self> {
        check_metadata(&object["metadata"])?;
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let (api_version, kind) = (text(&object["apiVersion"]), text(&object["kind"]));
        let (name, named) = (text(&object["metadata"]["name"]), text(&object["metadata"]["namespace"]));
        let gvk = api_version.parse::<GroupVersion>()?.with_kind(&kind);
        let served = apis.find(&GroupKind::new(&api_version, &kind), &api_version);
        let (resource, namespaced, support) = match (served, promised.get(&(api_version, kind))) {
            (Some(served), _) => (served.resource.clone(), served.namespaced, Support::Served),
            (None, Some((plural, namespaced))) => {
                (ApiResource::from_gvk_with_plural(&gvk, plural), *namespaced, Support::Promised)
            }
            (None, None) => (ApiResource::from_gvk(&gvk), true, Support::Unknown),
        };
        let namespace = match named.as_str() {
            _ if !namespaced => "",
            "" => &home.namespace,
            other if home.enforced && other != home.namespace => bail!(
                "the namespace of the object, {other:?}, does not match the namespace {:?}; leave out --namespace",
                home.namespace
            ),
            named => named,
        };
        if let Some(metadata) = object["metadata"].as_object_mut() {
            metadata.remove("namespace");
            metadata.extend(namespaced.then(|| ("namespace".to_owned(), namespace.into())));
        }
        let address = Address::new(resource, ObjectKey::new(namespace, &name));
        Ok(Self { origin: origin.to_owned(), address, support, object, stored: None })
    }

    /// Reads what the hub has, and gives the object the form of [`on_hub`].
    pub async fn look_up(&mut self, hub: &Endpoint, apis: &Apis, for_members: bool) -> Result<(), Error> {
        if let Some(envelope) = envelope_of(&self.address)
            && (for_members || has_envelope(hub, &envelope).await?)
        {
            self.address = envelope;
        }
        if let Some(address) = self.readable_at(apis) {
            self.stored = hub.get(&address).await?;
        }
        self.object = on_hub(self.object.take(), for_members, self.stored.as_ref());
        Ok(())
    }

    /// The object can exist although the hub does not serve this version of its kind.
    pub fn readable_at(&self, apis: &Apis) -> Option<Address> {
        if self.support == Support::Served {
            return Some(self.address.clone());
        }
        let (other, key) = (apis.preferred(&self.address.id.kind)?, &self.address.id.key);
        let namespace = if other.namespaced { &*key.namespace } else { "" };
        Some(Address::new(other.resource.clone(), ObjectKey::new(namespace, &key.name)))
    }

    pub fn unknown_kind(&self) -> anyhow::Error {
        let ApiResource { api_version, kind, .. } = &self.address.resource;
        anyhow::anyhow!("no matches for kind {kind:?} in version {api_version:?} on the hub; apply its CRD first")
    }
}

/// Where the hub keeps this object if it is an APIService for members.
pub fn envelope_of(address: &Address) -> Option<Address> {
    let is_api_service = (&*address.resource.api_version, &*address.resource.kind) == inert::API_SERVICE;
    is_api_service.then(|| Address::new(ApiResource::erase::<MemberAPIService>(&()), address.id.key.clone()))
}

/// A plain cluster does not serve envelopes at all.
pub async fn has_envelope(hub: &Endpoint, envelope: &Address) -> Result<bool, Error> {
    match hub.get(envelope).await {
        Err(error) if super::endpoint::has_code(&error, 404) => Ok(false),
        found => Ok(found?.is_some()),
    }
}

fn check_metadata(metadata: &Value) -> anyhow::Result<()> {
    for field in ["name", "namespace"] {
        match &metadata[field] {
            Value::Null => {}
            Value::String(text) => ensure!(
                !matches!(text.as_str(), "." | "..") && !text.contains(['/', '%']),
                "metadata.{field} may not be . or .., nor contain / or %"
            ),
            _ => bail!("metadata.{field} is not a string; quote it"),
        }
    }
    ensure!(
        metadata["name"].as_str().is_some_and(|name| !name.is_empty()),
        "metadata.name is not set; an object is found again by its name, so generateName will not do"
    );
    for map in ["labels", "annotations"] {
        ensure!(metadata[map].is_null() || metadata[map].is_object(), "metadata.{map} is not a map");
        let mut entries = metadata[map].as_object().into_iter().flatten();
        if let Some((key, _)) = entries.find(|(_, value)| !value.is_string() && !value.is_null()) {
            bail!("metadata.{map}[{key:?}] is not a string; quote it");
        }
    }
    Ok(())
}
