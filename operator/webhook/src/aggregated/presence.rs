//! Keeps an APIService on the hub for only as long as it works.
//!
//! One that does not work breaks the hub's discovery, which holds up the deletion of namespaces. A missing one harms
//! nothing but its own API. So the process that serves it adds it, checks it as a client would, and takes it away.

use std::time::Duration;

use anyhow::{Context, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::{SignedDuration, Timestamp};
use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::Service;
use k8s_openapi::kube_aggregator::pkg::apis::apiregistration::v1::{APIService, APIServiceSpec, ServiceReference};
use kube::api::{DeleteParams, ObjectMeta, Patch, PatchParams};
use kube::{Api, Client, ResourceExt};
use pennant_crds::keys::SYSTEM_NAMESPACE;
use pennant_runtime::hub::persist;
use pennant_runtime::queue::backoff;
use pennant_runtime::server::Server;
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};
use tracing::{info, warn};

use super::front_proxy::FrontProxy;
use crate::tls::CertificateFiles;

/// On the hub. It says where the webhook is, and which authority vouches for it.
pub const SERVICE: &str = "pennant-webhook";
const AUTHORITY_ANNOTATION: &str = "pennant.dev/ca-bundle";

const CHECK_EVERY: Duration = Duration::from_secs(15);
const CHECK_DEADLINE: Duration = Duration::from_secs(3);
/// How many checks, a second apart, may fail before the APIService goes.
const PATIENCE: u32 = 20;
const LONGEST_PAUSE: Duration = Duration::from_mins(30);
/// Longer than a container takes to start again.
const ABANDONED_AFTER: SignedDuration = SignedDuration::from_secs(30);

/// The name that the hub expects in the webhook's certificate.
pub fn server_name() -> String {
    format!("{SERVICE}.{SYSTEM_NAMESPACE}.svc")
}

pub fn api_service_name(group: &str, version: &str) -> String {
    format!("{version}.{group}")
}

/// The Service that stands for the webhook at `url`. There can be none for an IPv6 address.
pub fn service(url: &str, authority: &str) -> Option<Value> {
    let url: axum::http::Uri = url.parse().ok()?;
    let host = url.host().filter(|host| !host.starts_with('['))?.to_lowercase();
    let annotations = json!({AUTHORITY_ANNOTATION: BASE64_STANDARD.encode(authority)});
    Some(json!({
        "apiVersion": "v1",
        "kind": "Service",
        "metadata": {"name": SERVICE, "namespace": SYSTEM_NAMESPACE, "annotations": annotations},
        "spec": {
            "type": "ExternalName",
            "externalName": host,
            "ports": [{"name": "https", "protocol": "TCP", "port": url.port_u16().unwrap_or(443)}],
        },
    }))
}

/// For the operator: removes an APIService whose every replica has ended without doing so.
pub async fn withdraw_if_unavailable(hub: &Client, name: &str) -> kube::Result<()> {
    let found = Api::<APIService>::all(hub.clone()).get_opt(name).await?;
    let conditions = found.and_then(|found| found.status?.conditions).unwrap_or_default();
    let failing = conditions.into_iter().find(|it| it.type_ == "Available" && it.status == "False");
    match failing.and_then(|it| it.last_transition_time) {
        Some(since) if Timestamp::now().duration_since(since.0) > ABANDONED_AFTER => withdraw(hub, name).await,
        _ => Ok(()),
    }
}

async fn withdraw(hub: &Client, name: &str) -> kube::Result<()> {
    match Api::<APIService>::all(hub.clone()).delete(name, &DeleteParams::default()).await {
        Err(kube::Error::Api(status)) if status.is_not_found() => Ok(()),
        other => other.map(|_| info!(name, "removed the APIService, which nothing answers")),
    }
}

pub struct Presence {
    pub hub: Server,
    pub group: &'static str,
    pub version: &'static str,
    pub certificate: CertificateFiles,
}

impl Presence {
    /// Never ends.
    pub async fn keep(&self, front_proxy: &FrontProxy) {
        let mut failures = 0;
        loop {
            front_proxy.known().await;
            if self.comes_to_work().await {
                failures = 0;
                while self.works().await {
                    sleep(CHECK_EVERY).await;
                }
                continue;
            }
            let pause = backoff(failures + 6, LONGEST_PAUSE);
            warn!(api = self.group, ?pause, "the hub cannot reach this API, so it is withdrawn until the next try");
            let name = self.name();
            persist("withdraw the APIService", || async {
                Ok(self.hub.call(withdraw(&self.hub.client(), &name)).await?)
            })
            .await;
            sleep(pause).await;
            failures += 1;
        }
    }

    /// Withdraws the APIService, unless another replica serves it.
    pub async fn leave(&self) {
        // The first check may be given one of the hub's connections to this replica.
        if !self.works().await && !self.works().await {
            let _ = timeout(CHECK_DEADLINE, withdraw(&self.hub.client(), &self.name())).await;
        }
    }

    /// Time in which the hub itself is down does not count.
    async fn comes_to_work(&self) -> bool {
        for _ in 0..PATIENCE {
            persist("register the APIService", || self.register()).await;
            if self.works().await {
                return true;
            }
            sleep(Duration::from_secs(1)).await;
        }
        false
    }

    /// The APIService's own condition would not do: the hub sets it without verifying the certificate.
    async fn works(&self) -> bool {
        let (hub, api_version) = (self.hub.client(), format!("{}/{}", self.group, self.version));
        matches!(timeout(CHECK_DEADLINE, hub.list_api_group_resources(&api_version)).await, Ok(Ok(_)))
    }

    async fn register(&self) -> anyhow::Result<()> {
        let host = server_name();
        ensure!(self.certificate.is_for(&host)?, "--tls-cert is not valid for {host}; add that name to it");
        let service = self.hub.call(Api::namespaced(self.hub.client(), SYSTEM_NAMESPACE).get(SERVICE)).await?;
        let spec = self.spec(&service).with_context(|| format!("the hub's Service {SERVICE} is incomplete"))?;

        let (api, name) = (Api::<APIService>::all(self.hub.client()), self.name());
        if self.hub.call(api.get_opt(&name)).await?.and_then(|found| found.spec).as_ref() != Some(&spec) {
            let metadata = ObjectMeta { name: Some(name.clone()), ..ObjectMeta::default() };
            let wanted = Patch::Apply(APIService { metadata, spec: Some(spec), status: None });
            self.hub.call(api.patch(&name, &PatchParams::apply("pennant").force(), &wanted)).await?;
            info!(name, "registered the APIService");
        }
        Ok(())
    }

    fn spec(&self, service: &Service) -> Option<APIServiceSpec> {
        let port = service.spec.as_ref()?.ports.as_ref()?.first()?.port;
        let authority = BASE64_STANDARD.decode(service.annotations().get(AUTHORITY_ANNOTATION)?).ok()?;
        Some(APIServiceSpec {
            group: Some(self.group.into()),
            version: Some(self.version.into()),
            service: Some(ServiceReference {
                namespace: service.namespace(),
                name: Some(SERVICE.into()),
                port: Some(port),
            }),
            ca_bundle: Some(ByteString(authority)),
            // Below a CRD's 1000, so that `clusters` never means this group's.
            group_priority_minimum: 100,
            version_priority: 10,
            ..APIServiceSpec::default()
        })
    }

    fn name(&self) -> String {
        api_service_name(self.group, self.version)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_service_names_the_webhooks_host_and_port() {
        for (url, want) in [
            ("https://main-webhook.hub.svc", Some(json!(["main-webhook.hub.svc", 443]))),
            ("https://Hook.Example.test:8443/", Some(json!(["hook.example.test", 8443]))),
            ("https://10.0.0.7:30443", Some(json!(["10.0.0.7", 30443]))),
            ("https://[fd00::1]:30443", None),
        ] {
            let found = service(url, "").map(|it| json!([it["spec"]["externalName"], it["spec"]["ports"][0]["port"]]));
            assert_eq!(found, want, "{url}");
        }
    }
}
