//! Recognises the hub's API server by its front-proxy client certificate.

use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;
use k8s_openapi::api::core::v1::ConfigMap;
use kube::Api;
use kube::runtime::watcher::Event;
use pennant_proxy::Failure;
use pennant_runtime::server::Server;
use pennant_runtime::watch::{self, Scope};
use rustls::RootCertStore;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, UnixTime};
use rustls::server::WebPkiClientVerifier;
use rustls::server::danger::ClientCertVerifier;
use tokio::sync::watch::Sender;

use crate::tls::{Peer, provider};

/// In `kube-system`. Every API server publishes there how to recognise it, so an external hub needs no setting.
pub const CONFIG_MAP: &str = "extension-apiserver-authentication";
/// How long a request that comes right after the start waits for the ConfigMap.
const FIRST_READ: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct FrontProxy(Sender<Option<Trust>>);

impl FrontProxy {
    /// Never ends.
    pub async fn follow(&self, hub: &Server) {
        let fields = format!("metadata.name={CONFIG_MAP}");
        let scope = Scope { fields: Some(&fields), ..Scope::default() };
        watch::follow_api(hub.name(), Api::<ConfigMap>::namespaced(hub.client(), "kube-system"), scope, |event| {
            // A deleted ConfigMap is written again by the API server, with the same contents.
            if let Event::Apply(published) | Event::InitApply(published) = event {
                let entry = |key| published.data.as_ref().and_then(|data| data.get(key)).map_or("", String::as_str);
                let trust = Trust::new(entry("requestheader-client-ca-file"), entry("requestheader-allowed-names"));
                if trust.is_none() {
                    tracing::warn!("no member proxy: the hub's API server has no --requestheader-client-ca-file");
                }
                self.0.send_replace(trust);
            }
        })
        .await;
    }

    /// Returns once the hub has a front-proxy authority.
    pub async fn known(&self) {
        let _ = self.0.subscribe().wait_for(Option::is_some).await;
    }

    /// Checked for each request, since a connection can outlast its certificate.
    pub async fn verify(&self, peer: &Peer) -> Result<(), Failure> {
        let _ = tokio::time::timeout(FIRST_READ, self.known()).await;
        match self.0.borrow().as_ref().map(|trust| trust.accepts(&peer.certificates, UnixTime::now())) {
            Some(true) => Ok(()),
            Some(false) => Err(Failure::new(StatusCode::UNAUTHORIZED, "only the hub's API server may call this API")),
            None => Err(Failure::new(
                StatusCode::SERVICE_UNAVAILABLE,
                format!("the webhook has found no front-proxy authority in the hub's ConfigMap {CONFIG_MAP}"),
            )),
        }
    }
}

struct Trust {
    verifier: Arc<dyn ClientCertVerifier>,
    /// As in Kubernetes, none means any.
    names: Vec<String>,
}

impl Trust {
    fn new(authorities: &str, names: &str) -> Option<Self> {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(CertificateDer::pem_slice_iter(authorities.as_bytes()).flatten());
        let verifier = WebPkiClientVerifier::builder_with_provider(roots.into(), provider()).build().ok()?;
        let names: Option<_> = if names.is_empty() { None } else { serde_json::from_str(names).ok()? };
        Some(Self { verifier, names: names.unwrap_or_default() })
    }

    fn accepts(&self, chain: &[CertificateDer<'static>], now: UnixTime) -> bool {
        let Some((leaf, intermediates)) = chain.split_first() else { return false };
        self.verifier.verify_client_cert(leaf, intermediates, now).is_ok()
            && (self.names.is_empty() || common_name(leaf).is_some_and(|name| self.names.contains(&name)))
    }
}

/// Of several, Kubernetes takes the last.
fn common_name(certificate: &CertificateDer) -> Option<String> {
    let (_, parsed) = x509_parser::parse_x509_certificate(certificate).ok()?;
    Some(parsed.subject().iter_common_name().last()?.as_str().ok()?.to_owned())
}

#[cfg(test)]
mod tests {
    use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair, date_time_ymd};

    use super::*;

    fn authority() -> CertifiedIssuer<'static, KeyPair> {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap()
    }

    #[test]
    fn only_a_current_certificate_of_the_right_authority_and_name_passes() {
        let (own, other) = (authority(), authority());
        for (case, names, issuer, name, until, want) in [
            ("the hub", r#"["front"]"#, &own, "front", 4000, true),
            ("another name", r#"["front"]"#, &own, "admin", 4000, false),
            ("another authority", r#"["front"]"#, &other, "front", 4000, false),
            ("expired", r#"["front"]"#, &own, "front", 2000, false),
            ("the hub allows any name", "[]", &own, "admin", 4000, true),
            ("names that cannot be read", "[front", &own, "front", 4000, false),
        ] {
            let mut params = CertificateParams::default();
            params.distinguished_name.push(DnType::CommonName, name);
            params.not_after = date_time_ymd(until, 1, 1);
            let chain = [params.signed_by(&KeyPair::generate().unwrap(), issuer).unwrap().der().clone()];
            let accepted = Trust::new(&own.pem(), names).is_some_and(|trust| trust.accepts(&chain, UnixTime::now()));
            assert_eq!(accepted, want, "{case}");
        }
        assert!(!Trust::new(&own.pem(), "").unwrap().accepts(&[], UnixTime::now()), "no certificate");
        assert!(Trust::new("", "").is_none(), "no authority");
    }
}
