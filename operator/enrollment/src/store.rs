//! The Secret in the member that holds an agent's certificate. Replicas share it, and it outlives their pods.

use anyhow::Context;
use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::Secret;
use kube::api::{ApiResource, ObjectMeta};
use pennant_runtime::object::ObjectKey;
use pennant_runtime::server::Server;
use serde_json::json;

use crate::authority::HubUrl;
use crate::identity::Registration;

/// The key of a registration that is under way.
pub(crate) const NEXT_KEY: &str = "next.key";

/// It has no `Debug`, so that it reaches no log.
#[derive(Clone, PartialEq)]
pub struct Credentials {
    pub registration: Registration,
    /// The id of the token that the registration was made with.
    pub token_id: String,
    /// The hub's, in PEM.
    pub authority: String,
    pub renew_at: Timestamp,
    pub(crate) certificate: String,
    pub(crate) key: String,
}

impl Credentials {
    pub fn read(secret: &Secret) -> Option<Self> {
        let entry = |key| entry(secret, key);
        Some(Self {
            registration: Registration { cluster: entry("cluster")?, id: entry("registration")? },
            token_id: entry("token-id")?,
            authority: entry("ca.crt")?,
            // Removing the entry is how to ask for a renewal.
            renew_at: entry("renew-at").and_then(|time| time.trim().parse().ok()).unwrap_or(Timestamp::UNIX_EPOCH),
            certificate: entry("tls.crt")?,
            key: entry("tls.key")?,
        })
    }

    pub(crate) fn write(&self, secret: &mut Secret) {
        for (key, text) in [
            ("cluster", &self.registration.cluster),
            ("registration", &self.registration.id),
            ("token-id", &self.token_id),
            ("ca.crt", &self.authority),
            ("renew-at", &self.renew_at.to_string()),
            ("tls.crt", &self.certificate),
            ("tls.key", &self.key),
        ] {
            put(secret, key, text);
        }
    }

    pub fn expires(&self) -> Option<Timestamp> {
        expiry(&self.certificate)
    }

    pub async fn connect(&self, hub: &HubUrl) -> anyhow::Result<Server> {
        let [certificate, key] = [&self.certificate, &self.key].map(|pem| BASE64_STANDARD.encode(pem));
        hub.connect(&self.authority, json!({"client-certificate-data": certificate, "client-key-data": key})).await
    }
}

pub(crate) fn expiry(certificate: &str) -> Option<Timestamp> {
    let block = pem::parse(certificate).ok()?;
    let (_, parsed) = x509_parser::parse_x509_certificate(block.contents()).ok()?;
    Timestamp::from_second(parsed.validity().not_after.timestamp()).ok()
}

pub(crate) fn entry(secret: &Secret, key: &str) -> Option<String> {
    String::from_utf8(secret.data.as_ref()?.get(key)?.0.clone()).ok()
}

pub(crate) fn put(secret: &mut Secret, key: &str, text: &str) {
    secret.data.get_or_insert_default().insert(key.to_owned(), ByteString(text.into()));
}

/// Where the Secret is.
#[derive(Clone)]
pub struct Store {
    pub member: Server,
    pub key: ObjectKey,
}

impl Store {
    pub async fn load(&self) -> anyhow::Result<Option<Secret>> {
        let found = self.member.object(&resource(), &self.key).get().await;
        let found = found.with_context(|| format!("cannot read Secret {} in the member", self.key))?;
        Ok(found.map(|found| found.parse()).transpose()?)
    }

    /// Fails if another replica has written since `secret` was loaded.
    pub(crate) async fn save(&self, secret: &Secret) -> anyhow::Result<Secret> {
        let target = self.member.object(&resource(), &self.key);
        let reply = match secret.metadata.resource_version {
            Some(_) => target.replace(secret).await,
            None => {
                let metadata = ObjectMeta { name: Some(self.key.name.to_string()), ..ObjectMeta::default() };
                target.create(&Secret { metadata, ..secret.clone() }).await
            }
        };
        Ok(reply.with_context(|| format!("cannot write Secret {} in the member", self.key))?.parse()?)
    }

    pub async fn delete(&self, secret: &Secret) -> anyhow::Result<()> {
        let uid = secret.metadata.uid.as_deref().unwrap_or_default();
        let deleted = self.member.object(&resource(), &self.key).delete(uid, None).await;
        deleted.map(drop).with_context(|| format!("cannot delete Secret {} in the member", self.key))
    }
}

fn resource() -> ApiResource {
    ApiResource::erase::<Secret>(&())
}
