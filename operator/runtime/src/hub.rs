//! The hub's stored identity.

use std::time::Duration;

use k8s_openapi::api::core::v1::ConfigMap;
use kube::api::ApiResource;
use pennant_crds::keys;

use crate::object::ObjectKey;
use crate::queue::backoff;
use crate::server::Server;

/// The contents of the ConfigMap [`keys::HUB_CONFIG_MAP`]. A backup carries it.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Identity {
    /// Marks this hub's objects in members.
    pub id: String,
    /// Goes into every template's hash, so that reading a binding does not help to guess a Secret.
    pub content_salt: String,
    /// The scheduler's `--skipped-propagating-*` flags, as JSON.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skips: Option<String>,
}

impl Identity {
    pub fn location() -> (ApiResource, ObjectKey) {
        (ApiResource::erase::<ConfigMap>(&()), ObjectKey::new(keys::SYSTEM_NAMESPACE, keys::HUB_CONFIG_MAP))
    }

    /// `None` until the scheduler has first run.
    pub async fn read(hub: &Server) -> anyhow::Result<Option<Self>> {
        #[derive(serde::Deserialize)]
        struct Stored {
            data: Identity,
        }
        let (resource, key) = Self::location();
        let Some(found) = hub.object(&resource, &key).get().await? else { return Ok(None) };
        Ok(Some(found.parse::<Stored>()?.data))
    }
}

/// Repeats a start-up step until it succeeds. Pods start in any order, so a failure only means "not yet".
pub async fn persist<T, F>(what: &str, mut attempt: impl FnMut() -> F) -> T
where
    F: Future<Output = anyhow::Result<T>>,
{
    let (mut failures, mut last_error) = (0, String::new());
    loop {
        match attempt().await.map_err(|error| format!("{error:#}")) {
            Ok(done) => return done,
            Err(error) if error != last_error => {
                tracing::warn!(error, "cannot {what} yet; retrying");
                last_error = error;
            }
            Err(_) => {}
        }
        failures += 1;
        tokio::time::sleep(backoff(failures, Duration::from_secs(3))).await;
    }
}
