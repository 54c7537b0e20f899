//! Which hub this is.

use anyhow::Context;
use k8s_openapi::api::core::v1::Namespace;
use kube::api::ApiResource;
use pennant_crds::keys;
use pennant_runtime::hub::{Identity, persist};
use pennant_runtime::object::ObjectKey;
use pennant_runtime::server::Server;
use serde_json::json;
use uuid::Uuid;

pub struct HubIdentity {
    pub content_salt: String,
    /// The UID of `kube-system`. Objects restored into another API server get new UIDs, and so does this.
    pub server: String,
}

impl HubIdentity {
    /// Reads the identity, or creates it on a new hub.
    pub async fn establish(hub: &Server) -> Self {
        persist("read the hub's identity", || async {
            let stored = match Identity::read(hub).await? {
                Some(stored) => stored,
                None => create(hub).await?,
            };
            let key = ObjectKey::new("", "kube-system");
            let system = hub.object(&ApiResource::erase::<Namespace>(&()), &key).get().await?;
            let server = system.context("the hub has no kube-system namespace")?.uid().to_owned();
            Ok(Self { content_salt: stored.content_salt, server })
        })
        .await
    }
}

async fn create(hub: &Server) -> anyhow::Result<Identity> {
    let identity = Identity { id: Uuid::new_v4().to_string(), content_salt: Uuid::new_v4().to_string() };
    let (resource, key) = Identity::location();
    let metadata = json!({"name": key.name, "labels": {keys::DELETION_PROTECTED: "Always"}});
    hub.object(&resource, &key).create(&json!({"metadata": metadata, "data": identity})).await?;
    Ok(identity)
}
