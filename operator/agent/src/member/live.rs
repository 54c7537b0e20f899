//! An object in the member, as the agent holds it.

use kube::api::ApiResource;
use pennant_crds::keys;
use pennant_crds::work::Receipt;
use pennant_runtime::hash::Hash;
use pennant_runtime::object::{Packed, Raw};
use serde_json::Value;

use crate::merge::fingerprint;

/// A larger object that has no status is read again when it needs an update, and not kept for every member.
const LARGEST_KEPT: usize = 16 * 1024;

#[derive(Debug)]
pub struct Live {
    pub uid: String,
    pub fingerprint: Hash,
    pub terminating: bool,
    /// The id of the hub that manages it.
    pub hub: Option<Box<str>>,
    /// The execution namespace of the Work that last wrote it.
    pub work_namespace: Option<Box<str>>,
    pub adopted: bool,
    pub body: Option<Packed<Value>>,
}

/// What a write rests on, as in a [`Receipt`].
#[derive(Clone)]
pub struct Basis {
    pub sent: String,
    pub retention: Option<String>,
}

#[derive(Debug, PartialEq)]
pub enum Owner {
    ThisHub,
    AnotherHub,
    Nobody,
}

impl Live {
    /// The object without its `managedFields`, which an update then leaves as they are.
    pub fn tree(raw: &Raw, resource: &ApiResource) -> Option<Value> {
        let mut object = raw.tree(resource)?;
        object["metadata"].as_object_mut()?.remove("managedFields");
        Some(object)
    }

    pub fn digest(raw: &Raw, resource: &ApiResource) -> Option<Self> {
        Self::tree(raw, resource).map(Self::of)
    }

    pub fn of(object: Value) -> Self {
        let (metadata, body) = (&object["metadata"], Packed::new(&object));
        Self {
            uid: metadata["uid"].as_str().unwrap_or_default().to_owned(),
            terminating: !metadata["deletionTimestamp"].is_null(),
            hub: metadata["labels"][keys::HUB].as_str().map(Into::into),
            work_namespace: metadata["annotations"][keys::WORK_NAMESPACE].as_str().map(Into::into),
            adopted: !metadata["annotations"][keys::ADOPTED].is_null(),
            body: Some(body).filter(|body| body.size() <= LARGEST_KEPT || !object["status"].is_null()),
            fingerprint: fingerprint(object),
        }
    }

    /// A receipt for this very object outlasts someone's removal of the labels.
    pub fn owner(&self, hub_id: &str, work_namespace: &str, receipt: Option<&Receipt>) -> Owner {
        match self.hub.as_deref() {
            Some(hub) if hub != hub_id => Owner::AnotherHub,
            // The same member, registered under a second name.
            Some(_) if self.work_namespace.as_deref().is_some_and(|it| it != work_namespace) => Owner::Nobody,
            Some(_) => Owner::ThisHub,
            None if receipt.is_some_and(|receipt| receipt.uid == self.uid) => Owner::ThisHub,
            None => Owner::Nobody,
        }
    }

    pub fn receipt(&self, Basis { sent, retention }: Basis) -> Receipt {
        Receipt { uid: self.uid.clone(), sent, stored: self.fingerprint.to_string(), retention }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_object_written_under_another_cluster_name_is_not_ours() {
        let metadata = json!({"labels": {keys::HUB: "us"}, "annotations": {keys::WORK_NAMESPACE: "es"}});
        let live = Live::of(json!({"metadata": metadata}));
        assert_eq!([live.owner("us", "es", None), live.owner("us", "other", None)], [Owner::ThisHub, Owner::Nobody]);
    }

    #[test]
    fn whose_object_it_is() {
        for (labels, receipt_uid, want) in [
            (json!({keys::HUB: "us"}), None, Owner::ThisHub),
            (json!({keys::HUB: "them"}), Some("u"), Owner::AnotherHub),
            (json!({keys::MANAGED: "true"}), None, Owner::Nobody),
            (json!({}), Some("u"), Owner::ThisHub),
            (json!({}), Some("a predecessor's"), Owner::Nobody),
        ] {
            let live = Live::of(json!({"metadata": {"uid": "u", "labels": labels}}));
            let receipt = receipt_uid.map(|uid| Receipt { uid: uid.into(), ..Receipt::default() });
            assert_eq!(live.owner("us", "es", receipt.as_ref()), want, "{labels} {receipt_uid:?}");
        }
    }
}
