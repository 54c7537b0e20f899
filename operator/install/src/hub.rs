//! Makes an API server a hub, and keeps it one.

mod proxy;
mod rbac;
mod task;

use std::time::Duration;

use anyhow::Context;
use k8s_openapi::ByteString;
use k8s_openapi::api::admissionregistration::v1::WebhookClientConfig;
use kube::Client;
use kube::runtime::wait::{await_condition, conditions};
use pennant_crds::keys;
use serde_json::{Value, json};

use crate::apply::{Address, Applier};
use crate::drift::stamped;
use crate::install::INSTALL_LABEL;

pub use task::{HubAccess, HubTask};

/// A client has no deadline of its own.
const CALL_TIMEOUT: Duration = Duration::from_secs(30);

/// Where the hub reaches the webhook.
#[derive(Clone, PartialEq)]
pub struct Webhook {
    pub url: String,
    pub authority: String,
}

/// Applies the CRDs, namespaces, RBAC and admission rules. It writes only what differs.
pub async fn prepare(client: &Client, applier: &mut Applier, webhook: &Webhook) -> anyhow::Result<()> {
    let namespace = |name| json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}});
    let admission = pennant_webhook::registration(WebhookClientConfig {
        url: Some(webhook.url.clone()),
        ca_bundle: Some(ByteString(webhook.authority.clone().into_bytes())),
        service: None,
    });
    // Admission comes before the kinds that it guards and the rights that it limits.
    let first = admission.into_iter().chain([keys::SYSTEM_NAMESPACE, keys::CLUSTER_NAMESPACE].map(namespace));
    // Not built until the hub has answered, since an install whose hub is down tries every few seconds.
    let definitions = std::iter::once_with(pennant_crds::hub_crds).flatten().map(|crd| json!(crd));
    for object in first.chain(definitions).chain(rbac::objects()).chain(proxy::objects(webhook)) {
        install(client, applier, object).await?;
    }
    proxy::tidy(client).await
}

/// Lets members join in Pull mode. `authorities` are those that `client` trusts the hub by, in DER.
pub async fn open_enrollment(client: &Client, applier: &mut Applier, authorities: &[Vec<u8>]) -> anyhow::Result<()> {
    // A kubeconfig that names no authority is no reason to withdraw the published one.
    let published = (!authorities.is_empty()).then(|| pennant_enrollment::authority::config_map(authorities));
    for object in rbac::enrollment().into_iter().chain(published) {
        install(client, applier, object).await?;
    }
    Ok(())
}

/// Applies one object. For a CRD, also waits until its kind is served.
pub async fn install(client: &Client, applier: &mut Applier, mut object: Value) -> anyhow::Result<()> {
    // Owning a label for ever keeps the labels that admission adds; `DIGEST_ANNOTATION` explains.
    object["metadata"]["labels"][INSTALL_LABEL] = "shared".into();
    let object = stamped(object);
    let address = Address::of(&object);
    let write = async {
        let live = applier.apply(client, address.get(client).await?, &object).await?;
        let is_established = |condition: &Value| condition["type"] == "Established" && condition["status"] == "True";
        let mut known = live["status"]["conditions"].as_array().into_iter().flatten();
        if address.resource.kind == "CustomResourceDefinition" && !known.any(is_established) {
            await_condition(kube::Api::all(client.clone()), &address.name, conditions::is_crd_established()).await?;
        }
        anyhow::Ok(())
    };
    let outcome = tokio::time::timeout(CALL_TIMEOUT, write).await.context("no answer in time");
    outcome.flatten().with_context(|| format!("cannot apply {address}"))
}
