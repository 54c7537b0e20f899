//! How a member comes to trust a hub: it fetches the hub's certificate authority, and checks it against a hash.

use std::fmt;
use std::str::FromStr;

use anyhow::Context;
use base64::prelude::{BASE64_STANDARD, Engine};
use k8s_openapi::api::core::v1::ConfigMap;
use kube::Api;
use pem::Pem;
use pennant_runtime::client;
use pennant_runtime::server::Server;
use serde_json::{Value, json};

pub const NAMESPACE: &str = "kube-public";
/// Anyone may read it, without a credential.
pub const CONFIG_MAP: &str = "pennant-hub-ca";
const KEY: &str = "ca.crt";

/// The hash of an authority's public key, in kubeadm's form. It outlasts a renewal of the certificate.
#[derive(Clone, Debug, PartialEq)]
pub struct CaHash(String);

impl CaHash {
    /// Each certificate of a PEM bundle, with its hash.
    pub fn each(bundle: &str) -> impl Iterator<Item = (Self, String)> + use<> {
        pem::parse_many(bundle).unwrap_or_default().into_iter().filter_map(|block| {
            let (_, certificate) = x509_parser::parse_x509_certificate(block.contents()).ok()?;
            Some((Self(crate::fingerprint(certificate.public_key().raw)), pem::encode(&block)))
        })
    }

    /// The one certificate that this hash vouches for. The rest of the bundle may come from anyone.
    pub fn pick(&self, bundle: &str) -> Option<String> {
        Self::each(bundle).find_map(|(hash, certificate)| (hash == *self).then_some(certificate))
    }
}

impl FromStr for CaHash {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let digits = text.trim().strip_prefix("sha256:");
        let digits = digits.filter(|it| it.len() == 64 && it.bytes().all(|byte| byte.is_ascii_hexdigit()));
        let advice = "write sha256: and 64 hexadecimal digits, as `pennantctl token hash` prints them";
        digits.map(|digits| Self(digits.to_ascii_lowercase())).ok_or(advice)
    }
}

impl fmt::Display for CaHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sha256:{}", self.0)
    }
}

/// Where a hub is: `https://HOST[:PORT]`.
#[derive(Clone, Debug, PartialEq)]
pub struct HubUrl(String);

impl FromStr for HubUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let host = text.strip_prefix("https://").unwrap_or(text).trim_end_matches('/');
        let is_valid = !host.contains('@') && host.parse::<http::uri::Authority>().is_ok();
        is_valid.then(|| Self(format!("https://{host}"))).ok_or("write it like https://hub.example.com:6443")
    }
}

impl fmt::Display for HubUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl HubUrl {
    /// `user` is that entry of a kubeconfig.
    pub(crate) async fn connect(&self, authority: &str, user: Value) -> anyhow::Result<Server> {
        self.open(json!({"certificate-authority-data": BASE64_STANDARD.encode(authority)}), user).await
    }

    /// The hub's authority, in PEM. The server cannot be verified yet, so it is sent no credential.
    pub(crate) async fn discover(&self, hash: &CaHash) -> anyhow::Result<String> {
        let stranger = self.open(json!({"insecure-skip-tls-verify": true}), json!({})).await?;
        let bundle = published(&stranger).await.with_context(|| format!("no hub is found at {self}"))?;
        hash.pick(&bundle).with_context(|| {
            format!(
                "the server at {self} has no authority with the hash {hash}; check both, with `pennantctl token hash`"
            )
        })
    }

    /// By way of a kubeconfig, so that the environment's proxy settings count as they do for any other.
    async fn open(&self, mut cluster: Value, user: Value) -> anyhow::Result<Server> {
        cluster["server"] = self.0.as_str().into();
        let kubeconfig = json!({
            "current-context": "hub",
            "contexts": [{"name": "hub", "context": {"cluster": "hub", "user": "hub"}}],
            "clusters": [{"name": "hub", "cluster": cluster}],
            "users": [{"name": "hub", "user": user}],
        });
        let config = client::config_from_secret(kubeconfig.to_string().as_bytes()).await?;
        Ok(Server::new("hub", client::from_config(config, "hub")?))
    }
}

/// The ConfigMap that publishes these DER-encoded certificates.
pub fn config_map(certificates: &[Vec<u8>]) -> Value {
    let blocks: Vec<_> = certificates.iter().map(|der| Pem::new("CERTIFICATE", der.clone())).collect();
    let metadata = json!({"name": CONFIG_MAP, "namespace": NAMESPACE});
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {KEY: pem::encode_many(&blocks)}})
}

/// The PEM bundle that a hub publishes.
pub async fn published(hub: &Server) -> anyhow::Result<String> {
    let found = hub.call(Api::<ConfigMap>::namespaced(hub.client(), NAMESPACE).get(CONFIG_MAP)).await;
    let found = found.with_context(|| format!("cannot read the hub's authority from {NAMESPACE}/{CONFIG_MAP}"))?;
    Ok(found.data.and_then(|mut data| data.remove(KEY)).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use rcgen::PublicKeyData;

    use super::*;

    #[test]
    fn only_the_certificate_with_the_hash_is_trusted() {
        let [ours, other] = [(); 2].map(|()| rcgen::generate_simple_self_signed([]).unwrap());
        let hash = CaHash(crate::fingerprint(&ours.signing_key.subject_public_key_info()));
        assert_eq!(hash.to_string().parse(), Ok(hash.clone()));
        let picked = hash.pick(&(other.cert.pem() + &ours.cert.pem())).unwrap();
        assert_eq!(pem::parse_many(picked).unwrap(), [pem::parse(ours.cert.pem()).unwrap()]);
        assert_eq!(hash.pick(&other.cert.pem()), None);
    }

    #[test]
    fn a_hub_is_reached_over_tls_only() {
        for (text, want) in [
            ("hub.test:6443", Some("https://hub.test:6443")),
            ("https://[::1]:443/", Some("https://[::1]:443")),
            ("http://hub.test", None),
            ("https://user:password@hub.test", None),
            ("https://hub.test/path", None),
            ("", None),
        ] {
            assert_eq!(text.parse::<HubUrl>().ok().map(|url| url.0).as_deref(), want, "{text}");
        }
    }
}
