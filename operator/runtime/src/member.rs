//! Reaching a Push member with what its Cluster and its Secret say.

pub mod token;

use anyhow::{Context, ensure};
use http::{HeaderMap, HeaderName, HeaderValue};
use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::{Namespace, Secret};
use kube::{Api, Client, Config};
use pennant_crds::cluster::ClusterSpec;
use pennant_crds::keys;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

use crate::client;
use crate::server::Server;

/// The data of a Secret that a Cluster names.
#[derive(Clone, PartialEq)]
pub struct Credentials {
    pub token: Option<ByteString>,
    pub ca_bundle: Option<ByteString>,
}

impl From<Secret> for Credentials {
    fn from(secret: Secret) -> Self {
        let mut data = secret.data.unwrap_or_default();
        Self { token: data.remove("token"), ca_bundle: data.remove("caBundle") }
    }
}

impl Credentials {
    /// The token, if it can go in a header.
    pub fn bearer(&self) -> Option<&str> {
        // A token that was put in from a file ends in a line break.
        let token = str::from_utf8(&self.token.as_ref()?.0).ok()?.trim_start_matches('\u{feff}').trim();
        Some(token).filter(|token| !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic()))
    }
}

/// `credentials` are those of `spec.secretRef`, or `None` if that Secret does not exist. No error quotes them.
///
/// Make the client with [`connect`], since a `Config` has no place for `spec.proxyHeader`.
pub fn config(spec: &ClusterSpec, credentials: Option<&Credentials>) -> anyhow::Result<Config> {
    let endpoint = spec.api_endpoint.as_deref().context("spec.apiEndpoint is not set")?;
    let mut config = Config::new(endpoint.parse().context("spec.apiEndpoint is not a URL")?);
    let reference = spec.secret_ref.as_ref().context("spec.secretRef is not set")?;
    let home = keys::CLUSTER_NAMESPACE;
    ensure!(
        reference.namespace == home,
        "spec.secretRef.namespace: credentials are read only from {home}; move the Secret"
    );
    let secret = format!("Secret {home}/{}", reference.name);
    let credentials = credentials.with_context(|| format!("{secret} does not exist"))?;

    let token = credentials.bearer().with_context(|| format!("{secret} needs a bearer token under the key token"))?;
    config.auth_info.token = Some(token.into());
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

/// A client for what [`config`] gave. `name` labels the metrics.
pub fn connect(name: &str, spec: &ClusterSpec, config: Config) -> anyhow::Result<Client> {
    Ok(client::with_proxy_headers(config, proxy_headers(spec)?, name)?)
}

fn proxy_headers(spec: &ClusterSpec) -> anyhow::Result<HeaderMap> {
    let mut headers = HeaderMap::new();
    for (name, values) in &spec.proxy_header {
        let header = HeaderName::try_from(name).with_context(|| format!("spec.proxyHeader: {name:?} is no header"))?;
        for value in values.split(',') {
            let value = HeaderValue::try_from(value.trim());
            let mut value =
                value.with_context(|| format!("spec.proxyHeader: remove control characters from {name}"))?;
            value.set_sensitive(true);
            headers.try_append(&header, value).context("spec.proxyHeader has too many values")?;
        }
    }
    Ok(headers)
}

/// What tells one cluster from another, and goes in `spec.id`: the UID of its `kube-system` namespace.
pub async fn id(member: &Server) -> anyhow::Result<String> {
    let system = member.call(Api::<Namespace>::all(member.client()).get_metadata("kube-system")).await?;
    system.metadata.uid.context("its kube-system namespace has no UID")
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
            let credentials = secret.map(|(token, ca)| Credentials { token: bytes(token), ca_bundle: bytes(ca) });
            let error = config(&spec, credentials.as_ref()).err().map(|error| format!("{error:#}"));
            assert_eq!(error.is_some(), problem.is_some(), "{error:?}");
            assert!(error.zip(problem).is_none_or(|(error, want)| error.contains(want) && !error.contains("hunter2")));
        }
    }

    #[test]
    fn a_proxy_header_stays_one_header() {
        let headers = |name: &str, values: &str| {
            proxy_headers(&ClusterSpec { proxy_header: [(name.into(), values.into())].into(), ..Default::default() })
        };
        assert_eq!(Vec::from_iter(headers("X-Zone", "a, b").unwrap().get_all("x-zone")), ["a", "b"]);
        for (name, values) in [("X-Key", "hunter2\r\nHost: other"), ("X Key", "hunter2")] {
            let error = format!("{:#}", headers(name, values).unwrap_err());
            assert!(error.contains(name) && !error.contains("hunter2"), "{error}");
        }
    }
}
