//! Objects of any kind, held as text until someone needs their fields.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use kube::Resource;
use kube::api::{ApiResource, ObjectMeta};
use kube::core::DynamicResourceScope;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

/// An object's place within its kind. The namespace is empty for a cluster-scoped one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectKey {
    pub namespace: Arc<str>,
    pub name: Arc<str>,
}

impl ObjectKey {
    pub fn new(namespace: &str, name: &str) -> Self {
        Self { namespace: namespace.into(), name: name.into() }
    }

    pub fn namespace(&self) -> Option<&str> {
        Some(&*self.namespace).filter(|namespace| !namespace.is_empty())
    }
}

impl fmt::Display for ObjectKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.namespace() {
            Some(namespace) => write!(f, "{namespace}/{}", self.name),
            None => f.write_str(&self.name),
        }
    }
}

/// A kind, whatever its version.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GroupKind {
    pub group: Arc<str>,
    pub kind: Arc<str>,
}

impl GroupKind {
    pub fn new(api_version: &str, kind: &str) -> Self {
        Self { group: api_version.split_once('/').map_or("", |(group, _)| group).into(), kind: kind.into() }
    }

    /// Whether this is the core group's `kind`.
    pub fn is_core(&self, kind: &str) -> bool {
        self.group.is_empty() && &*self.kind == kind
    }
}

/// One object on one API server, whatever its version.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId {
    pub kind: GroupKind,
    pub key: ObjectKey,
}

impl ObjectId {
    pub fn new(api_version: &str, kind: &str, namespace: &str, name: &str) -> Self {
        Self { kind: GroupKind::new(api_version, kind), key: ObjectKey::new(namespace, name) }
    }

    /// Reads the identity that a manifest declares.
    pub fn of(manifest: &serde_json::Value) -> Option<Self> {
        let metadata = &manifest["metadata"];
        let namespace = metadata["namespace"].as_str().unwrap_or_default();
        Some(Self::new(
            manifest["apiVersion"].as_str()?,
            manifest["kind"].as_str()?,
            namespace,
            metadata["name"].as_str()?,
        ))
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind.kind, self.key)
    }
}

/// An object as the server sent it. It always deserializes, so one odd object never stalls a watch.
#[derive(Clone)]
pub struct Raw {
    /// Only the name, namespace, UID and resource version.
    metadata: ObjectMeta,
    json: Box<RawValue>,
    /// Where in `json` the value of `metadata.managedFields` is.
    managers: Option<Range<usize>>,
}

/// A parse error that does not quote the object.
#[derive(Debug, thiserror::Error)]
#[error("{key} does not have the expected form, near byte {column} of its JSON")]
pub struct Malformed {
    key: ObjectKey,
    column: usize,
}

impl Raw {
    pub fn key(&self) -> ObjectKey {
        let ObjectMeta { namespace, name, .. } = &self.metadata;
        ObjectKey::new(namespace.as_deref().unwrap_or_default(), name.as_deref().unwrap_or_default())
    }

    pub fn uid(&self) -> &str {
        self.metadata.uid.as_deref().unwrap_or_default()
    }

    pub fn resource_version(&self) -> &str {
        self.metadata.resource_version.as_deref().unwrap_or_default()
    }

    /// `metadata.managedFields` reads as null. It is often half of the object, and seldom of use.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Malformed> {
        let whole = self.json.get();
        let short = self.managers.as_ref().map(|cut| [&whole[..cut.start], "null", &whole[cut.end..]].concat());
        let parsed = serde_json::from_str(short.as_deref().unwrap_or(whole));
        parsed.map_err(|error| Malformed { key: self.key(), column: error.column() })
    }

    /// `metadata.managedFields`.
    pub fn managers<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_str(&self.json.get()[self.managers.clone()?]).ok()
    }

    /// Parses the object, or says in the log that it is skipped.
    pub fn parse_or_skip<T: DeserializeOwned>(&self, kind: &str) -> Option<T> {
        self.parse().inspect_err(|error| tracing::warn!(kind, %error, "skipped an object")).ok()
    }

    /// The whole object as a tree. A built-in kind's list leaves `apiVersion` and `kind` out of its items.
    pub fn tree(&self, resource: &ApiResource) -> Option<serde_json::Value> {
        let mut object: serde_json::Map<_, _> = self.parse_or_skip(&resource.kind)?;
        object.insert("apiVersion".into(), resource.api_version.as_str().into());
        object.insert("kind".into(), resource.kind.as_str().into());
        Some(object.into())
    }
}

impl fmt::Debug for Raw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Raw({})", self.key())
    }
}

impl<'de> Deserialize<'de> for Raw {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Default, Deserialize)]
        struct Header<'a> {
            #[serde(borrow)]
            metadata: Identity<'a>,
        }
        #[derive(Default, Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Identity<'a> {
            name: Option<String>,
            namespace: Option<String>,
            uid: Option<String>,
            resource_version: Option<String>,
            #[serde(borrow)]
            managed_fields: Option<&'a RawValue>,
        }
        let json = Box::<RawValue>::deserialize(deserializer)?;
        let Identity { name, namespace, uid, resource_version, managed_fields } =
            serde_json::from_str::<Header>(json.get()).unwrap_or_default().metadata;
        let managers = managed_fields.map(|part| {
            let start = part.get().as_ptr().addr() - json.get().as_ptr().addr();
            start..start + part.get().len()
        });
        let metadata = ObjectMeta { name, namespace, uid, resource_version, ..ObjectMeta::default() };
        Ok(Self { metadata, json, managers })
    }
}

impl Resource for Raw {
    type DynamicType = ApiResource;
    type Scope = DynamicResourceScope;

    fn group(resource: &ApiResource) -> Cow<'_, str> {
        resource.group.as_str().into()
    }

    fn version(resource: &ApiResource) -> Cow<'_, str> {
        resource.version.as_str().into()
    }

    fn kind(resource: &ApiResource) -> Cow<'_, str> {
        resource.kind.as_str().into()
    }

    fn plural(resource: &ApiResource) -> Cow<'_, str> {
        resource.plural.as_str().into()
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}

/// A value held as JSON text, which takes about a tenth of the memory of its tree.
pub struct Packed<T> {
    json: Arc<str>,
    unpacked: PhantomData<fn() -> T>,
}

impl<T: Serialize + DeserializeOwned> Packed<T> {
    pub fn new(value: &T) -> Self {
        Self { json: serde_json::to_string(value).expect("API types serialize").into(), unpacked: PhantomData }
    }

    pub fn unpack(&self) -> T {
        serde_json::from_str(&self.json).expect("it was serialized from the same type")
    }

    /// The size in bytes.
    pub fn size(&self) -> usize {
        self.json.len()
    }
}

impl<T> Clone for Packed<T> {
    fn clone(&self) -> Self {
        Self { json: self.json.clone(), unpacked: PhantomData }
    }
}

impl<T> PartialEq for Packed<T> {
    fn eq(&self, other: &Self) -> bool {
        self.json == other.json
    }
}

impl<T> fmt::Debug for Packed<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Packed({} bytes)", self.json.len())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn managed_fields_are_read_only_when_asked_for() {
        let text = r#" {"é": 1, "metadata": {"managedFields": [ {"manager": "ü"} ], "name": "a"}, "managedFields": 2}"#;
        let raw: Raw = serde_json::from_str(text).unwrap();
        let rest = json!({"é": 1, "metadata": {"managedFields": null, "name": "a"}, "managedFields": 2});
        assert_eq!((raw.parse::<Value>().unwrap(), raw.managers()), (rest, Some(json!([{"manager": "ü"}]))));
    }
}
