//! One pass over one install.

mod host;

use std::collections::BTreeMap;
use std::time::Duration;

use futures::channel::mpsc::UnboundedSender;
use jiff::Timestamp;
use kube::api::PostParams;
use kube::runtime::controller::Action;
use kube::{Api, Client};
use pennant_crds::operator::{CertificateStatus, KubeconfigRef, Pennant, PennantStatus};
use pennant_runtime::conditions;

use crate::apply::Applier;
use crate::cache::Cache;
use crate::credentials::{self, Credentials, Entries, Sources};
use crate::hub::{HubAccess, HubTask, Webhook};
use crate::install::{Component, Install};
use crate::problem::{Problem, describe};
use crate::render::{self, Facts};
use crate::sources::{Reader, secret_address};
use crate::status;
use host::Host;

/// The user's Secrets are not watched, so they are read again this often.
const RESYNC_INTERVAL: Duration = Duration::from_secs(30);
const RETRY_INTERVAL: Duration = Duration::from_secs(5);

pub struct Context {
    pub client: Client,
    pub cache: Cache,
    pub default_image: String,
    /// Has every install reconciled.
    pub wake: UnboundedSender<()>,
}

/// What is remembered about an install between passes. Losing it costs a few reads.
#[derive(Default)]
pub struct Memory {
    applier: Applier,
    hub: Option<HubTask>,
}

pub async fn reconcile(pennant: &Pennant, context: &Context, memory: &mut Memory) -> anyhow::Result<Action> {
    let install = Install::from(pennant);
    let mut status = pennant.status.clone().unwrap_or_default();
    let mut host = Host::new(context, &install, &mut memory.applier);

    let mut converged = Ok(None);
    if install.spec.suspend == Some(true) {
        host.problems.push(Problem::Suspended);
        memory.hub = None;
    } else {
        converged = converge(&mut host, &mut status).await;
    }
    host.problems.extend(converged.as_ref().err().map(|error| Problem::Retrying(describe(error))));

    let workload_status = |component| status::component(component, host.workload(component).as_ref());
    status.components = install.components().map(workload_status).collect();
    let mut problems = host.problems;
    let needs_retry =
        problems.iter().any(|problem| !matches!(problem, Problem::Suspended | Problem::InvalidSpec { .. }));
    problems.extend(status::progress(&status.components));

    let part = |component: Component| status.components.iter().find(|part| part.name == component.name());
    let hub_is_down = part(Component::ApiServer).is_some_and(|server| server.ready_replicas == 0);
    if hub_is_down || !install.deploys(Component::Webhook) {
        memory.hub = None;
    } else if let Ok(Some(access)) = &converged {
        let webhook_is_ready = part(Component::Webhook).is_some_and(|webhook| webhook.ready);
        problems.extend(tend_hub(&mut memory.hub, access.clone(), webhook_is_ready, &context.wake));
    }

    let now = Timestamp::now();
    let until_renewal = until_renewal(&status.certificates, now);
    status.observed_generation = pennant.metadata.generation;
    conditions::set(&mut status.conditions, "Ready", &status::readiness(&problems), pennant.metadata.generation, now);
    write_status(&context.client, pennant, status).await?;
    converged?;
    Ok(Action::requeue(until_renewal.min(if needs_retry { RETRY_INTERVAL } else { RESYNC_INTERVAL })))
}

/// Brings the host's objects in line with the spec, and returns the way into the hub if there is one to prepare.
async fn converge(host: &mut Host<'_>, status: &mut PennantStatus) -> anyhow::Result<Option<HubAccess>> {
    let (context, install) = (host.context, host.install);
    let reader = Reader { client: &context.client, install };
    let sources = reader.sources(&mut host.problems).await?;

    // Certificates come first, so that they are renewed even while the rest of the spec is invalid.
    let credentials = current_credentials(context, install, &sources).await?;
    let mut facts = Facts { default_image: context.default_image.clone(), ..Facts::default() };
    for (name, entries) in &credentials.secrets {
        host.apply(credentials::secret(install.metadata(name, install.labels()), entries)).await?;
    }
    for component in install.components() {
        // From the Secret as it stands, so that nothing rolls while a source is unreadable or a write was refused.
        if let Some(secret) = host.current(&secret_address(install, &install.credentials_secret(component))) {
            let digest = credentials::restart_digest(component, &credentials::entries(&secret));
            facts.credential_digests.insert(component, digest);
        }
    }
    if host.problems.is_empty() {
        status.certificates = credentials.certificates;
        status.endpoint = endpoint(install, &sources);
        let admin = KubeconfigRef { name: install.admin_secret(), key: Some("kubeconfig".into()) };
        status.admin_kubeconfig_secret_ref = install.manages_hub().then_some(admin);
    }

    let mut objects = render::objects(install, &facts);
    if install.deploys(Component::Etcd) && host.workload(Component::Etcd).is_none() {
        objects = reader.check_volumes().await?.and(objects);
    }
    match objects {
        Ok(objects) => {
            for object in objects {
                host.apply(object).await?;
            }
        }
        Err(problem) => host.problems.insert(0, problem),
    }
    // With a problem, something that is still wanted may not have been rendered.
    if host.problems.is_empty() {
        host.prune().await?;
    }

    let (hub_field, webhook_field) = match install.spec.external_hub {
        Some(_) => ("spec.externalHub.kubeconfigSecretRef", "spec.externalHub.webhookURL"),
        None => ("the pods of spec.apiServer and spec.etcd", "the pods of spec.webhook"),
    };
    Ok(credentials.hub_admin.zip(sources.keys).map(|(kubeconfig, keys)| {
        let webhook = Webhook { url: install.webhook_url(), authority: keys.hub.certificate };
        HubAccess { kubeconfig, webhook, hub_field, webhook_field }
    }))
}

async fn current_credentials(context: &Context, install: &Install, sources: &Sources) -> anyhow::Result<Credentials> {
    let names = install.components().map(|component| install.credentials_secret(component));
    let addresses: Vec<_> = names.chain([install.admin_secret()]).map(|name| secret_address(install, &name)).collect();
    let cached = |address| Some(credentials::entries(&context.cache.get(address)?));
    let mut existing: BTreeMap<String, Entries> =
        addresses.iter().filter_map(|address| Some((address.name.clone(), cached(address)?))).collect();

    let wanted = credentials::credentials(install, sources, &existing, Timestamp::now())?;
    let is_stored = |(name, entries): (&String, &Entries)| {
        existing.get(name).is_some_and(|stored| entries.iter().all(|(key, text)| stored.get(key) == Some(text)))
    };
    if wanted.secrets.iter().all(is_stored) {
        return Ok(wanted);
    }
    // The cache may lag our last write, and issuing twice would roll the pods twice.
    existing.clear();
    for address in addresses {
        existing
            .extend(address.get(&context.client).await?.map(|secret| (address.name, credentials::entries(&secret))));
    }
    Ok(credentials::credentials(install, sources, &existing, Timestamp::now())?)
}

fn endpoint(install: &Install, sources: &Sources) -> Option<String> {
    if let Some(bootstrap) = install.bootstrap() {
        return Some(bootstrap.url.clone());
    }
    let Some(kubeconfig) = &sources.kubeconfig else { return Some(install.public_hub_url()) };
    let context = kubeconfig.contexts.iter().find(|named| Some(&named.name) == kubeconfig.current_context.as_ref())?;
    let name = &context.context.as_ref()?.cluster;
    let server = kubeconfig.clusters.iter().find(|named| named.name == *name)?.cluster.as_ref()?.server.as_ref()?;
    // A URL can carry a password.
    (!server.contains('@')).then(|| server.clone())
}

fn tend_hub(
    task: &mut Option<HubTask>,
    access: HubAccess,
    webhook_is_ready: bool,
    wake: &UnboundedSender<()>,
) -> Option<Problem> {
    // The hub learns a new address for the webhook only once the pods have a certificate for it.
    let is_outdated = |task: &HubTask| {
        task.access != access
            && (task.access.webhook == access.webhook || webhook_is_ready || task.outcome() != Some(Ok(())))
    };
    if task.as_ref().is_none_or(is_outdated) {
        let previous = task.as_ref().filter(|task| task.access.webhook == access.webhook).and_then(HubTask::outcome);
        let wake = wake.clone();
        *task = Some(HubTask::start(access, previous, move || drop(wake.unbounded_send(()))));
    }
    match task.as_ref()?.outcome() {
        Some(outcome) => outcome.err().map(Problem::HubNotReady),
        None => Some(Problem::HubNotReady("the hub is being prepared".into())),
    }
}

fn until_renewal(certificates: &[CertificateStatus], now: Timestamp) -> Duration {
    let times = certificates.iter().filter_map(|certificate| certificate.renew_at.as_ref());
    times.filter_map(|time| Duration::try_from(time.0.duration_since(now)).ok()).min().unwrap_or(Duration::MAX)
}

async fn write_status(client: &Client, pennant: &Pennant, status: PennantStatus) -> kube::Result<()> {
    if pennant.status.as_ref() == Some(&status) {
        return Ok(());
    }
    let install = Install::from(pennant);
    let updated = Pennant { status: Some(status), ..pennant.clone() };
    let api = Api::<Pennant>::namespaced(client.clone(), &install.namespace);
    match api.replace_status(&install.name, &PostParams::default(), &updated).await {
        // The resource has changed or gone, and the watch is about to say so.
        Err(kube::Error::Api(status)) if status.is_conflict() || status.is_not_found() => Ok(()),
        other => other.map(drop),
    }
}
