//! Prepares one hub in the background, so that a hub that is slow or down delays no repair on the host.

use std::time::Duration;

use anyhow::Context;
use kube::Client;
use kube::api::PostParams;
use pennant_crds::keys;
use pennant_runtime::client::{config_from_secret, from_config};
use serde_json::json;
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

use super::{CALL_TIMEOUT, Webhook, open_enrollment, prepare};
use crate::apply::{Address, Applier};
use crate::problem::describe;

const RETRY_INTERVAL: Duration = Duration::from_secs(3);
const REPAIR_INTERVAL: Duration = Duration::from_secs(60);

#[derive(Clone, PartialEq)]
pub struct HubAccess {
    pub kubeconfig: String,
    pub webhook: Webhook,
    /// The fields to check when the hub does not answer, and when it cannot call the webhook.
    pub hub_field: &'static str,
    pub webhook_field: &'static str,
}

/// None until the first attempt has ended.
type Outcome = Option<Result<(), String>>;

/// Stops when dropped.
pub struct HubTask {
    pub access: HubAccess,
    outcome: watch::Receiver<Outcome>,
    _running: AbortOnDropHandle<()>,
}

impl HubTask {
    /// `changed` is called whenever the outcome does. A task that replaces another starts from that one's outcome, so
    /// that a renewed credential does not make the install look unready.
    pub fn start(access: HubAccess, previous: Outcome, changed: impl Fn() + Send + 'static) -> Self {
        let (sender, outcome) = watch::channel(previous);
        let target = access.clone();
        let running = tokio::spawn(async move {
            let (mut client, mut applier) = (None, Applier::default());
            let mut admission_works = false;
            loop {
                let outcome = attempt(&target, &mut client, &mut applier, admission_works)
                    .await
                    .map_err(|error| describe(&error));
                admission_works = outcome.is_ok();
                if sender.send_replace(Some(outcome.clone())) != Some(outcome) {
                    changed();
                }
                tokio::time::sleep(if admission_works { REPAIR_INTERVAL } else { RETRY_INTERVAL }).await;
            }
        });
        Self { access, outcome, _running: AbortOnDropHandle::new(running) }
    }

    pub fn outcome(&self) -> Outcome {
        self.outcome.borrow().clone()
    }
}

async fn attempt(
    access: &HubAccess,
    client: &mut Option<(Client, Vec<Vec<u8>>)>,
    applier: &mut Applier,
    admission_works: bool,
) -> anyhow::Result<()> {
    let hint = || format!("the hub is not prepared; check {}", access.hub_field);
    let (client, authorities) = match client {
        Some(client) => client,
        None => {
            let config = config_from_secret(access.kubeconfig.as_bytes()).await.with_context(hint)?;
            let authorities = config.root_cert.clone().unwrap_or_default();
            client.insert((from_config(config, "hub").with_context(hint)?, authorities))
        }
    };
    prepare(client, applier, &access.webhook).await.with_context(hint)?;
    open_enrollment(client, applier, authorities).await.with_context(hint)?;
    if !admission_works {
        let (url, field) = (&access.webhook.url, access.webhook_field);
        try_admission(client)
            .await
            .with_context(|| format!("the hub cannot use the webhook at {url}; check {field}"))?;
    }
    Ok(())
}

/// Only the hub can tell whether it reaches the webhook, so ask it to admit a policy without storing it.
async fn try_admission(client: &Client) -> anyhow::Result<()> {
    let policy = json!({
        "apiVersion": "policy.karmada.io/v1alpha1",
        "kind": "PropagationPolicy",
        "metadata": {"name": "pennant-admission-probe", "namespace": keys::SYSTEM_NAMESPACE},
        "spec": {"resourceSelectors": [{"apiVersion": "v1", "kind": "ConfigMap", "name": "probe"}], "placement": {}},
    });
    let api = Address::of(&policy).api(client);
    let (dry_run, policy) = (PostParams { dry_run: true, ..PostParams::default() }, serde_json::from_value(policy)?);
    tokio::time::timeout(CALL_TIMEOUT, api.create(&dry_run, &policy)).await??;
    Ok(())
}
