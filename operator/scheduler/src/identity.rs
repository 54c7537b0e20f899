//! Which hub this is, and what its scheduler skips.

use anyhow::Context;
use k8s_openapi::api::core::v1::Namespace;
use kube::api::{ApiResource, Patch};
use pennant_crds::keys;
use pennant_engine::matching::Skips;
use pennant_runtime::hub::{Identity, persist};
use pennant_runtime::object::ObjectKey;
use pennant_runtime::server::Server;
use serde::{Deserialize, Serialize};
use serde_json::json;
use uuid::Uuid;

use crate::model::to_json;

/// Recorded beside the identity, so that a preview skips what the scheduler does.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default)]
pub struct SkipFlags {
    /// APIs that no policy propagates, separated by semicolons: group, group/version, group/version/Kind,Kind or v1/Kind
    #[arg(long = "skipped-propagating-apis", value_name = "APIS", value_delimiter = ';')]
    apis: Vec<String>,
    /// Namespaces that are never propagated, nor anything in them, as regular expressions separated by commas
    #[arg(long = "skipped-propagating-namespaces", value_name = "PATTERNS", value_delimiter = ',')]
    namespaces: Vec<String>,
}

impl SkipFlags {
    pub fn parse(&self) -> anyhow::Result<Skips> {
        let apis: Result<_, _> = self.apis.iter().map(|api| api.parse()).collect();
        let namespaces: Result<_, _> = self.namespaces.iter().map(|pattern| pattern.parse()).collect();
        Ok(Skips {
            apis: apis.context("--skipped-propagating-apis")?,
            namespaces: namespaces.context("--skipped-propagating-namespaces")?,
        })
    }
}

pub struct HubIdentity {
    pub content_salt: String,
    /// The UID of `kube-system`. Objects restored into another API server get new UIDs, and so does this.
    pub server: String,
}

impl HubIdentity {
    /// Reads the identity, or creates it on a new hub.
    pub async fn establish(hub: &Server, skips: &SkipFlags) -> Self {
        persist("read the hub's identity", || async {
            if Identity::read(hub).await?.is_none() {
                create(hub).await?;
            }
            let (identity, recorded) = Self::read(hub).await?.context("it was deleted")?;
            if recorded != *skips {
                let ((resource, key), change) = (Identity::location(), json!({"data": {"skips": to_json(skips)}}));
                hub.object(&resource, &key).patch(&Patch::Merge(change)).await?;
            }
            Ok(identity)
        })
        .await
    }

    /// `None` until a scheduler has run.
    pub async fn read(hub: &Server) -> anyhow::Result<Option<(Self, SkipFlags)>> {
        let Some(stored) = Identity::read(hub).await? else { return Ok(None) };
        let key = ObjectKey::new("", "kube-system");
        let system = hub.object(&ApiResource::erase::<Namespace>(&()), &key).get().await?;
        let server = system.context("the hub has no kube-system namespace")?.uid().to_owned();
        let skips = stored.skips.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
        Ok(Some((Self { content_salt: stored.content_salt, server }, skips)))
    }
}

async fn create(hub: &Server) -> anyhow::Result<()> {
    let identity = Identity { id: Uuid::new_v4().to_string(), content_salt: Uuid::new_v4().to_string(), skips: None };
    let (resource, key) = Identity::location();
    let metadata = json!({"name": key.name, "labels": {keys::DELETION_PROTECTED: "Always"}});
    hub.object(&resource, &key).create(&json!({"metadata": metadata, "data": identity})).await?;
    Ok(())
}
