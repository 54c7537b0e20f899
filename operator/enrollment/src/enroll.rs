//! The member's side: getting a first certificate with a token, and the next with the last.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
use jiff::{SignedDuration, Timestamp};
use k8s_openapi::ByteString;
use k8s_openapi::api::certificates::v1::{CertificateSigningRequest, CertificateSigningRequestSpec};
use k8s_openapi::api::core::v1::Secret;
use kube::api::{ObjectMeta, PostParams};
use kube::{Api, ResourceExt};
use pennant_crds::cluster::Cluster;
use pennant_crds::keys;
use pennant_runtime::description::Description;
use pennant_runtime::queue::backoff;
use pennant_runtime::server::{Error, Server};
use rcgen::KeyPair;
use serde_json::json;
use tokio::time::Instant;

use crate::authority::{CaHash, HubUrl};
use crate::identity::{Registration, SIGNER, USAGES};
use crate::store::{self, Credentials, NEXT_KEY, Store};
use crate::token::Token;

/// With renewal after a third of it, a member may be out of reach for 60 days.
pub const DEFAULT_LIFETIME: SignedDuration = SignedDuration::from_hours(90 * 24);
/// How long a request may wait to be approved and signed.
const PATIENCE: Duration = Duration::from_secs(120);
/// Keeps a wrong clock from renewing without a pause.
const SOONEST_RENEWAL: SignedDuration = SignedDuration::from_mins(1);

pub fn parse_lifetime(text: &str) -> Result<SignedDuration, &'static str> {
    let allowed = SignedDuration::from_mins(10)..=SignedDuration::from_hours(87_600);
    text.parse().ok().filter(|it| allowed.contains(it)).ok_or("write a duration from 10m to 87600h, such as 720h")
}

/// One member's tie to one hub.
pub struct Enrollment {
    pub cluster: String,
    pub hub: HubUrl,
    pub ca_hash: CaHash,
    pub store: Store,
    pub lifetime: SignedDuration,
}

impl Enrollment {
    /// The stored credentials if the hub accepts them, or else new ones. It can be repeated after any interruption.
    ///
    /// `token` is called only for a new registration, with the credentials that the hub has refused, if any.
    pub async fn ensure(
        &self,
        member_id: &str,
        description: &Description,
        token: impl FnOnce(Option<&Credentials>) -> anyhow::Result<Token>,
    ) -> anyhow::Result<Credentials> {
        let mut secret = self.store.load().await?.unwrap_or_default();
        let stored = Credentials::read(&secret);
        if let Some(stored) = &stored {
            self.check_is_ours(stored)?;
            if self.is_accepted(stored).await? {
                return Ok(stored.clone());
            }
        }
        let token = token(stored.as_ref())?;
        let authority = self.hub.discover(&self.ca_hash).await?;

        // The hub gives the name to a key, so that key is stored before the hub hears of it.
        let key = match store::entry(&secret, NEXT_KEY).and_then(|pem| KeyPair::from_pem(&pem).ok()) {
            Some(key) => key,
            None => {
                let key = KeyPair::generate()?;
                store::put(&mut secret, NEXT_KEY, &key.serialize_pem());
                secret = self.store.save(&secret).await?;
                key
            }
        };
        let hub = self.hub.connect(&authority, json!({"token": token.expose()})).await?;
        let registration = Registration::begun_with(&self.cluster, &key);
        let claims = [(keys::MEMBER_ID, member_id.to_owned()), (keys::DECLARED, json!(description).to_string())];
        let claims = claims.map(|(key, value)| (key.to_owned(), value)).into();
        let (certificate, renew_at) = self.ask(&hub, &registration, &key, claims).await.map_err(|error| {
            let advice = "has expired, was deleted or is another hub's; make one with `pennantctl token create`";
            if has_code(&error, 401) {
                anyhow!("the hub does not know the token {}, which {advice}", token.id)
            } else {
                error
            }
        })?;
        let key = key.serialize_pem();
        self.keep(secret, Credentials { registration, token_id: token.id, authority, renew_at, certificate, key }).await
    }

    /// Replaces the stored key and certificate, if they are due.
    pub async fn renew(&self) -> anyhow::Result<Credentials> {
        let secret = self.store.load().await?.unwrap_or_default();
        let stored =
            Credentials::read(&secret).with_context(|| format!("Secret {} is gone or empty", self.store.key))?;
        self.check_is_ours(&stored)?;
        if Timestamp::now() < stored.renew_at {
            return Ok(stored);
        }
        let (hub, key) = (stored.connect(&self.hub).await?, KeyPair::generate()?);
        let (certificate, renew_at) = self.ask(&hub, &stored.registration, &key, BTreeMap::new()).await?;
        self.keep(secret, Credentials { certificate, key: key.serialize_pem(), renew_at, ..stored }).await
    }

    pub fn check_is_ours(&self, stored: &Credentials) -> anyhow::Result<()> {
        let (secret, name) = (&self.store.key, &stored.registration.cluster);
        let fix = "unregister it there first, or delete that Secret if the hub has forgotten it";
        ensure!(
            self.ca_hash.pick(&stored.authority).is_some(),
            "by Secret {secret}, this cluster is registered with a hub whose CA hash is not {}; {fix}",
            self.ca_hash
        );
        ensure!(*name == self.cluster, "by Secret {secret}, this cluster is already registered as {name}; {fix}");
        Ok(())
    }

    async fn is_accepted(&self, credentials: &Credentials) -> anyhow::Result<bool> {
        let hub = credentials.connect(&self.hub).await?;
        match hub.call(Api::<Cluster>::all(hub.client()).get_metadata(&self.cluster)).await {
            Ok(cluster) => Ok(Registration::of(&cluster.metadata).as_ref() == Some(&credentials.registration)),
            Err(Error::Refused(status)) if matches!(status.code, 401 | 403 | 404) => Ok(false),
            Err(error) => Err(error).with_context(|| format!("cannot use the hub at {}", self.hub)),
        }
    }

    async fn keep(&self, mut secret: Secret, credentials: Credentials) -> anyhow::Result<Credentials> {
        credentials.write(&mut secret);
        secret.data.get_or_insert_default().remove(NEXT_KEY);
        self.store.save(&secret).await.map(|_| credentials)
    }

    /// A certificate, and when to renew it.
    async fn ask(
        &self,
        hub: &Server,
        registration: &Registration,
        key: &KeyPair,
        annotations: BTreeMap<String, String>,
    ) -> anyhow::Result<(String, Timestamp)> {
        let generate_name = Some(format!("pennant-agent-{}-", self.cluster));
        let request = CertificateSigningRequest {
            metadata: ObjectMeta { generate_name, annotations: Some(annotations), ..ObjectMeta::default() },
            spec: CertificateSigningRequestSpec {
                request: ByteString(registration.request(key)?.pem()?.into_bytes()),
                signer_name: SIGNER.to_owned(),
                usages: Some(USAGES.map(str::to_owned).into()),
                expiration_seconds: self.lifetime.as_secs().try_into().ok(),
                ..CertificateSigningRequestSpec::default()
            },
            status: None,
        };
        let requests = Api::<CertificateSigningRequest>::all(hub.client());
        let created = hub.call(requests.create(&PostParams::default(), &request)).await;
        let name = created.with_context(|| format!("cannot ask the hub at {} for a certificate", self.hub))?.name_any();
        let (deadline, mut looks) = (Instant::now() + PATIENCE, 0);
        // A watch would need the right to list, and show a token's holder the requests of others.
        loop {
            tokio::time::sleep(backoff(looks, Duration::from_secs(2))).await;
            looks += 1;
            let status = hub.call(requests.get(&name)).await?.status.unwrap_or_default();
            let conditions = status.conditions.unwrap_or_default();
            if let Some(refusal) = conditions.iter().find(|it| ["Denied", "Failed"].contains(&it.type_.as_str())) {
                bail!("the hub refuses a certificate: {}", refusal.message.as_deref().unwrap_or(&refusal.type_));
            }
            if let Some(ByteString(pem)) = status.certificate {
                let certificate = String::from_utf8(pem)?;
                let expires = store::expiry(&certificate).context("the hub's signer wrote no certificate")?;
                return Ok((certificate, renewal_time(Timestamp::now(), expires)));
            }
            let (step, culprit) = match conditions.is_empty() {
                true => ("approved", "Pennant's scheduler runs, and that an earlier Cluster of this name has gone"),
                false => ("signed", "the hub's controller manager runs csrsigning"),
            };
            ensure!(Instant::now() < deadline, "the hub has not {step} the request {name}; check that {culprit}");
        }
    }
}

fn has_code(error: &anyhow::Error, code: u16) -> bool {
    matches!(error.downcast_ref(), Some(Error::Refused(status)) if status.code == code)
}

fn renewal_time(now: Timestamp, expires: Timestamp) -> Timestamp {
    now + (now.duration_until(expires) / 3).max(SOONEST_RENEWAL)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn renewal_comes_after_a_third_and_never_at_once() {
        let at = |second| Timestamp::from_second(second).unwrap();
        assert_eq!([9000, 30, -500].map(|expires| renewal_time(at(0), at(expires))), [3000, 60, 60].map(at));
    }
}
