//! Serves every Push member, with the credentials that its Cluster names.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, ensure};
use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::Secret;
use kube::Config;
use kube::api::ApiResource;
use parking_lot::Mutex;
use pennant_crds::cluster::{Cluster, ClusterSpec, SyncMode};
use pennant_crds::keys;
use pennant_runtime::cache::Cache;
use pennant_runtime::client;
use pennant_runtime::object::{ObjectKey, Raw};
use pennant_runtime::server::Server;
use pennant_runtime::watch::{self, Scope};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio::sync::Notify;
use tokio::task::{AbortHandle, JoinSet};

use crate::member::Member;
use crate::{Agent, health};

#[derive(PartialEq)]
struct Credentials {
    token: Option<ByteString>,
    ca_bundle: Option<ByteString>,
}

/// All that a member's client is made from. A change of any of it makes a new client.
#[derive(PartialEq)]
struct Connection {
    spec: Arc<ClusterSpec>,
    credentials: Option<Arc<Credentials>>,
}

/// Never ends.
pub async fn serve(agent: Arc<Agent>) -> anyhow::Result<()> {
    let (clusters, secrets) = (Mutex::new(Cache::default()), Mutex::new(Cache::default()));
    let changed = Notify::new();
    let follow_clusters = watch::follow(&agent.hub, &agent.clusters, Scope::default(), |event| {
        clusters.lock().observe(event, connection_fields);
        changed.notify_one();
    });
    let resource = ApiResource::erase::<Secret>(&());
    let scope = Scope { namespace: Some(keys::CLUSTER_NAMESPACE), ..Scope::default() };
    let follow_secrets = watch::follow(&agent.hub, &resource, scope, |event| {
        secrets.lock().observe(event, credentials);
        changed.notify_one();
    });
    let supervise = async {
        let (mut tasks, mut running) = (JoinSet::new(), HashMap::<Arc<str>, (Connection, AbortHandle)>::new());
        loop {
            changed.notified().await;
            let Some(mut wanted) = connections(&clusters.lock(), &secrets.lock()) else { continue };
            let outdated = running.extract_if(|name, (connection, _)| wanted.get(name) != Some(connection));
            outdated.for_each(|(_, (_, task))| task.abort());
            while tasks.try_join_next().is_some() {}
            wanted.retain(|name, _| !running.contains_key(name));
            for (name, connection) in wanted {
                let task = tasks.spawn(serve_one(agent.clone(), name.clone(), config(&connection)));
                running.insert(name, (connection, task));
            }
        }
    };
    tokio::join!(follow_clusters, follow_secrets, supervise);
    Ok(())
}

async fn serve_one(agent: Arc<Agent>, name: Arc<str>, config: anyhow::Result<Config>) {
    match config.and_then(|config| Ok(client::from_config(config, &name)?)) {
        Ok(client) => {
            tracing::info!(member = &*name, "serving");
            Member::serve(agent, Server::new(&name, client)).await;
        }
        Err(error) => health::report_unusable(&agent, &name, format!("{error:#}")).await,
    }
}

fn connection_fields(raw: &Raw) -> Option<ClusterSpec> {
    let ClusterSpec { sync_mode, api_endpoint, secret_ref, insecure_skip_tls_verification, proxy_url, .. } =
        raw.parse_or_skip::<Cluster>("Cluster")?.spec;
    let spec =
        ClusterSpec { api_endpoint, secret_ref, insecure_skip_tls_verification, proxy_url, ..ClusterSpec::default() };
    (sync_mode == SyncMode::Push).then_some(spec)
}

fn credentials(raw: &Raw) -> Option<Credentials> {
    let mut data = raw.parse_or_skip::<Secret>("Secret")?.data.unwrap_or_default();
    Some(Credentials { token: data.remove("token"), ca_bundle: data.remove("caBundle") })
}

/// `None` until both kinds have been listed.
fn connections(clusters: &Cache<ClusterSpec>, secrets: &Cache<Credentials>) -> Option<HashMap<Arc<str>, Connection>> {
    let connection = |(key, spec): (&ObjectKey, &Arc<ClusterSpec>)| {
        let secret = spec.secret_ref.as_ref().and_then(|it| secrets.get(&ObjectKey::new(&it.namespace, &it.name)));
        (key.name.clone(), Connection { spec: spec.clone(), credentials: secret.cloned() })
    };
    (clusters.is_synced() && secrets.is_synced()).then(|| clusters.iter(None).map(connection).collect())
}

fn config(Connection { spec, credentials }: &Connection) -> anyhow::Result<Config> {
    let endpoint = spec.api_endpoint.as_deref().context("spec.apiEndpoint is not set")?;
    let mut config = Config::new(endpoint.parse().context("spec.apiEndpoint is not a URL")?);
    let reference = spec.secret_ref.as_ref().context("spec.secretRef is not set")?;
    let home = keys::CLUSTER_NAMESPACE;
    ensure!(
        reference.namespace == home,
        "spec.secretRef.namespace: credentials are read only from {home}; move the Secret"
    );
    let secret = format!("Secret {home}/{}", reference.name);
    let credentials = credentials.as_ref().with_context(|| format!("{secret} does not exist"))?;

    let token = credentials.token.as_ref().and_then(|token| str::from_utf8(&token.0).ok());
    // A token that was put in from a file ends in a line break.
    let token = token.map(|token| token.trim_start_matches('\u{feff}').trim());
    let token = token.filter(|token| !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic()));
    config.auth_info.token =
        Some(token.with_context(|| format!("{secret} needs a bearer token under the key token"))?.into());
    if let Some(ByteString(bundle)) = credentials.ca_bundle.as_ref().filter(|bundle| !bundle.0.is_empty()) {
        let bundle = bundle.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bundle);
        let roots: Result<Vec<_>, _> =
            CertificateDer::pem_slice_iter(bundle).map(|der| der.map(|der| der.to_vec())).collect();
        let roots = roots.ok().filter(|roots| !roots.is_empty());
        config.root_cert =
            Some(roots.with_context(|| format!("{secret} needs PEM certificates under the key caBundle"))?);
    }
    config.accept_invalid_certs = spec.insecure_skip_tls_verification;
    let proxy = spec.proxy_url.as_deref().filter(|url| !url.is_empty());
    config.proxy_url = proxy.map(str::parse).transpose().context("spec.proxyURL is not a URL")?;
    Ok(config)
}

#[cfg(test)]
mod tests {
    use pennant_crds::cluster::LocalSecretReference;

    use super::*;

    #[test]
    fn unusable_credentials_are_named_and_never_quoted() {
        let pem = "\u{feff}-----BEGIN CERTIFICATE-----\r\nAAAA\r\n-----END CERTIFICATE-----\r\n";
        for (namespace, secret, problem) in [
            (keys::CLUSTER_NAMESPACE, Some(("hunter2\r\n", pem)), None),
            (keys::CLUSTER_NAMESPACE, Some(("hunter2", "")), None),
            (keys::CLUSTER_NAMESPACE, Some(("hunter2\nX: y", pem)), Some("the key token")),
            (keys::CLUSTER_NAMESPACE, Some(("hunter2", "hunter2")), Some("the key caBundle")),
            (keys::CLUSTER_NAMESPACE, None, Some("karmada-cluster/one does not exist")),
            ("default", None, Some("spec.secretRef.namespace")),
        ] {
            let secret_ref = Some(LocalSecretReference { namespace: namespace.into(), name: "one".into() });
            let spec =
                ClusterSpec { api_endpoint: Some("https://127.0.0.1:1".into()), secret_ref, ..Default::default() };
            let bytes = |text: &str| Some(ByteString(text.into()));
            let credentials =
                secret.map(|(token, ca)| Arc::new(Credentials { token: bytes(token), ca_bundle: bytes(ca) }));
            let error = config(&Connection { spec: spec.into(), credentials }).err().map(|error| format!("{error:#}"));
            assert_eq!(error.is_some(), problem.is_some(), "{error:?}");
            assert!(error.zip(problem).is_none_or(|(error, want)| error.contains(want) && !error.contains("hunter2")));
        }
    }
}
