//! Who a Pull agent is, and the one certificate request that says so. Pure.

use base64::prelude::{BASE64_STANDARD, Engine};
use kube::api::ObjectMeta;
use pennant_crds::keys;
use rcgen::{
    CertificateParams, DistinguishedName, DnType, PublicKeyData, SignatureAlgorithm, SigningKey, SubjectPublicKeyInfo,
};
use x509_parser::certification_request::X509CertificationRequest;
use x509_parser::prelude::FromDer;

/// Followed by a cluster's name, the hub user of its agent.
pub const USER_PREFIX: &str = "system:karmada:agent:";
pub const AGENTS_GROUP: &str = "system:karmada:agents";
/// Followed by `<cluster>:<id>`, the group that holds the agent's rights.
pub const GROUP_PREFIX: &str = "system:pennant:registration:";
pub const SIGNER: &str = "kubernetes.io/kube-apiserver-client";
/// In alphabetical order.
pub const USAGES: [&str; 2] = ["client auth", "digital signature"];

/// One member's hold on a name. A certificate cannot be revoked, so rights go to this and not to the user.
#[derive(Clone, Debug, PartialEq)]
pub struct Registration {
    pub cluster: String,
    pub id: String,
}

impl Registration {
    /// The id comes from the first key: whoever holds that can resume, and nobody else can ask for the same id.
    pub fn begun_with(cluster: &str, key: &impl PublicKeyData) -> Self {
        let mut id = crate::fingerprint(&key.subject_public_key_info());
        id.truncate(32);
        Self { cluster: cluster.to_owned(), id }
    }

    /// The one that a Cluster is under, if a token registered it.
    pub fn of(cluster: &ObjectMeta) -> Option<Self> {
        Some(Self { cluster: cluster.name.clone()?, id: cluster.labels.as_ref()?.get(keys::REGISTRATION)?.clone() })
    }

    pub fn user(&self) -> String {
        format!("{USER_PREFIX}{}", self.cluster)
    }

    pub fn group(&self) -> String {
        format!("{GROUP_PREFIX}{}:{}", self.cluster, self.id)
    }

    pub fn request(&self, key: &impl SigningKey) -> Result<rcgen::CertificateSigningRequest, rcgen::Error> {
        self.params().serialize_request(key)
    }

    fn params(&self) -> CertificateParams {
        let mut subject = DistinguishedName::new();
        subject.push(DnType::OrganizationName, AGENTS_GROUP);
        // The organization again, by its OID, as rcgen keeps one value for each type.
        subject.push(DnType::CustomDnType(vec![2, 5, 4, 10]), self.group());
        subject.push(DnType::CommonName, self.user());
        let mut params = CertificateParams::default();
        params.distinguished_name = subject;
        params
    }
}

/// The rule of a Cluster's schema, for a name that goes into a URL or a certificate before that can check it.
pub fn parse_name(name: &str) -> Result<String, &'static str> {
    let is_valid = (1..=48).contains(&name.len())
        && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
        && name.trim_matches('-') == name;
    let rule = "write up to 48 lower-case letters, digits and '-', with a letter or digit at each end";
    is_valid.then(|| name.to_owned()).ok_or(rule)
}

/// A certificate request from someone else. The API server has checked its signature.
pub struct Request {
    pub cluster: String,
    pub key: SubjectPublicKeyInfo,
    content: Vec<u8>,
}

impl Request {
    pub fn parse(pem: &[u8]) -> Result<Self, &'static str> {
        let unreadable = "spec.request is not one certificate request in PEM";
        let der = only_block(pem).ok_or(unreadable)?;
        let info = X509CertificationRequest::from_der(&der).map_err(|_| unreadable)?.1.certification_request_info;
        let user = info.subject.iter_common_name().next().and_then(|name| name.as_str().ok());
        let cluster = user.and_then(|user| parse_name(user.strip_prefix(USER_PREFIX)?).ok());
        Ok(Self {
            cluster: cluster.ok_or("the subject's common name is not that of an agent")?,
            key: SubjectPublicKeyInfo::from_der(info.subject_pki.raw).map_err(|_| "the kind of key is unknown")?,
            content: info.raw.to_vec(),
        })
    }

    /// Compares bytes with the request that an agent would write for this key. A comparison of parsed fields would
    /// miss whatever this parser skips and the signer's does not.
    pub fn is_exactly_for(&self, registration: &Registration) -> bool {
        registration.request(&Unsigned(&self.key)).is_ok_and(|expected| {
            X509CertificationRequest::from_der(expected.der())
                .is_ok_and(|(_, expected)| expected.certification_request_info.raw == self.content)
        })
    }
}

/// Stricter than a PEM parser, which might pick another of several blocks than the signer does.
fn only_block(pem: &[u8]) -> Option<Vec<u8>> {
    let text = std::str::from_utf8(pem).ok()?.trim();
    let body = text.strip_prefix("-----BEGIN CERTIFICATE REQUEST-----")?;
    let body = body.strip_suffix("-----END CERTIFICATE REQUEST-----")?;
    BASE64_STANDARD.decode(body.replace(['\r', '\n'], "")).ok()
}

struct Unsigned<'a>(&'a SubjectPublicKeyInfo);

impl PublicKeyData for Unsigned<'_> {
    fn der_bytes(&self) -> &[u8] {
        self.0.der_bytes()
    }

    fn algorithm(&self) -> &'static SignatureAlgorithm {
        self.0.algorithm()
    }
}

impl SigningKey for Unsigned<'_> {
    fn sign(&self, _: &[u8]) -> Result<Vec<u8>, rcgen::Error> {
        Ok(vec![0])
    }
}

#[cfg(test)]
mod tests {
    use rcgen::{BasicConstraints, IsCa, KeyPair, SanType};

    use super::*;

    #[test]
    fn only_the_agents_own_request_is_exact() {
        type Edit = fn(&mut CertificateParams);
        let key = KeyPair::generate().unwrap();
        let registration = Registration::begun_with("edge", &key);
        let edits: [(&str, Edit); 6] = [
            ("nothing", |_| {}),
            ("another group", |it| it.distinguished_name.push(DnType::OrganizationName, "system:masters")),
            ("a missing group", |it| assert!(it.distinguished_name.remove(DnType::OrganizationName))),
            ("a further field", |it| it.distinguished_name.push(DnType::CountryName, "NO")),
            ("a host name", |it| it.subject_alt_names.push(SanType::DnsName("hub.test".try_into().unwrap()))),
            ("an authority", |it| it.is_ca = IsCa::Ca(BasicConstraints::Unconstrained)),
        ];
        for (case, edit) in edits {
            let mut params = registration.params();
            edit(&mut params);
            let request = Request::parse(params.serialize_request(&key).unwrap().pem().unwrap().as_bytes()).unwrap();
            assert_eq!(Registration::begun_with(&request.cluster, &request.key), registration, "{case}");
            assert_eq!(request.is_exactly_for(&registration), case == "nothing", "{case}");
        }
    }

    #[test]
    fn a_request_is_one_block_for_a_valid_name() {
        let key = KeyPair::generate().unwrap();
        let pem = |name| Registration::begun_with(name, &key).request(&key).unwrap().pem().unwrap();
        assert!(Request::parse(pem("edge").replace('\n', "\r\n").as_bytes()).is_ok());
        for text in [pem("edge").repeat(2), format!("a\n{}", pem("edge")), pem("a/b"), pem("a:b"), pem("-a"), pem("")] {
            assert!(Request::parse(text.as_bytes()).is_err(), "{text}");
        }
    }
}
