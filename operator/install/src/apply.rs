//! Server-side apply that writes only when something differs.

use std::collections::HashMap;

use kube::api::{ApiResource, DynamicObject, GroupVersionKind, Patch, PatchParams};
use kube::{Api, Client};
use serde_json::{Value, json};

use crate::drift::{content_digest, digest, satisfies};

const FIELD_MANAGER: &str = "pennant-operator";

/// Where an object lives.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub resource: ApiResource,
    pub namespace: Option<String>,
    pub name: String,
}

impl Address {
    pub fn of(object: &Value) -> Self {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        Self {
            resource: resource(&text(&object["apiVersion"]), &text(&object["kind"])),
            namespace: object["metadata"]["namespace"].as_str().map(str::to_owned),
            name: text(&object["metadata"]["name"]),
        }
    }

    pub fn api(&self, client: &Client) -> Api<DynamicObject> {
        match &self.namespace {
            Some(namespace) => Api::namespaced_with(client.clone(), namespace, &self.resource),
            None => Api::all_with(client.clone(), &self.resource),
        }
    }

    pub async fn get(&self, client: &Client) -> kube::Result<Option<Value>> {
        Ok(self.api(client).get_opt(&self.name).await?.map(|object| json!(object)))
    }
}

impl std::fmt::Display for Address {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} {}", self.resource.kind, self.name)
    }
}

pub fn resource(api_version: &str, kind: &str) -> ApiResource {
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    ApiResource::from_gvk(&GroupVersionKind::gvk(group, version, kind))
}

/// Remembers the server's reply to each write. A reply may differ from what was sent, when the server normalises a
/// quantity or admission adds a sidecar, and that must not count as drift for ever.
#[derive(Default)]
pub struct Applier {
    replies: HashMap<Address, (String, String)>,
}

impl Applier {
    pub fn is_current(&self, live: &Value, wanted: &Value) -> bool {
        satisfies(live, wanted)
            || self.replies.get(&Address::of(wanted)) == Some(&(digest(wanted), content_digest(live)))
    }

    /// Returns the object as it now is. `live` must come from the API server, because a cache may lag our last write.
    pub async fn apply(&mut self, client: &Client, live: Option<Value>, wanted: &Value) -> kube::Result<Value> {
        if let Some(live) = live.filter(|live| self.is_current(live, wanted)) {
            return Ok(live);
        }
        let address = Address::of(wanted);
        let params = PatchParams::apply(FIELD_MANAGER).force();
        let reply = json!(address.api(client).patch(&address.name, &params, &Patch::Apply(wanted)).await?);
        tracing::info!(namespace = address.namespace, "applied {address}");
        self.replies.insert(address, (digest(wanted), content_digest(&reply)));
        Ok(reply)
    }
}
