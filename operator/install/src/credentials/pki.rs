//! Issuing certificates, and deciding whether one can stay.

use std::collections::BTreeSet;
use std::net::IpAddr;
use std::time::SystemTime;

use jiff::{SignedDuration, Timestamp};
use rcgen::{
    BasicConstraints, CertificateParams, DistinguishedName, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair,
    KeyUsagePurpose,
};
use x509_parser::certificate::X509Certificate;
use x509_parser::extensions::GeneralName;
use x509_parser::pem::{Pem, parse_x509_pem};

use super::Entries;

/// An authority is never replaced, so it must outlast the hub.
const AUTHORITY_LIFETIME: SignedDuration = SignedDuration::from_hours(20 * 365 * 24);
/// A certificate is valid from this long before it was issued, for machines whose clock is behind.
const CLOCK_SKEW: SignedDuration = SignedDuration::from_mins(5);

pub struct Authority {
    pub certificate: String,
    pub key: String,
    pub not_after: Timestamp,
    pub public_key: Vec<u8>,
    pem: Pem,
    issuer: Issuer<'static, KeyPair>,
}

#[derive(Clone, Copy)]
pub enum Usage {
    Client,
    Server,
    Both,
}

/// What a certificate should say.
pub struct Leaf {
    pub user: String,
    pub group: Option<&'static str>,
    pub names: Vec<String>,
    pub usage: Usage,
}

impl Leaf {
    pub fn client(user: impl Into<String>) -> Self {
        Self { user: user.into(), group: None, names: Vec::new(), usage: Usage::Client }
    }

    /// Each name once, and each address in the form that a parsed certificate gives back.
    fn canonical_names(&self) -> BTreeSet<String> {
        self.names
            .iter()
            .map(|name| name.parse::<IpAddr>().map_or_else(|_| name.clone(), |ip| ip.to_string()))
            .collect()
    }
}

pub struct Pair {
    pub certificate: String,
    pub key: String,
    pub not_after: Timestamp,
}

pub fn renewal_time(not_after: Timestamp, lifetime: SignedDuration) -> Timestamp {
    not_after - SignedDuration::from_secs(lifetime.as_secs() / 3)
}

impl Authority {
    /// A certificate and its key, in PEM.
    pub fn generate(name: &str, now: Timestamp) -> Result<(String, String), rcgen::Error> {
        let mut params = params(&Leaf::client(name), AUTHORITY_LIFETIME, now)?;
        params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::DigitalSignature];
        let key = KeyPair::generate()?;
        Ok((params.self_signed(&key)?.pem(), key.serialize_pem()))
    }

    /// Reads `STEM.crt` and `STEM.key`. The error continues the sentence "Secret NAME ...", and quotes neither.
    pub fn parse(entries: &Entries, stem: &str) -> Result<Self, String> {
        let entry = |name: String| entries.get(&name).cloned().ok_or(format!("has no key {name}; add it"));
        let (mut certificate, key) = (entry(format!("{stem}.crt"))?, entry(format!("{stem}.key"))?);
        let unreadable = || format!("has no certificate in {stem}.crt; put the authority's there, in PEM");
        let (rest, pem) = parse_x509_pem(certificate.as_bytes()).map_err(|_| unreadable())?;
        // Trusting the rest of a chain would let in whoever else its root has signed for.
        let first = certificate.get(..certificate.len() - rest.len()).ok_or_else(unreadable)?;
        certificate = first.to_owned();
        let parsed = pem.parse_x509().map_err(|_| unreadable())?;
        if !parsed.is_ca() {
            return Err(format!("has a certificate in {stem}.crt that may not sign others; use one with CA:TRUE"));
        }
        let pair = KeyPair::from_pem(&key).map_err(|_| {
            format!("has no PKCS #8 key in {stem}.key; convert it with `openssl pkcs8 -topk8 -nocrypt`")
        })?;
        if !is_key_of(&pair, &parsed) {
            return Err(format!("has a {stem}.key that does not belong to {stem}.crt; put the matching key there"));
        }
        let not_after = expiry(&parsed).ok_or_else(unreadable)?;
        let public_key = pair.public_key_raw().to_vec();
        let issuer = Issuer::from_ca_cert_pem(&certificate, pair).map_err(|_| unreadable())?;
        Ok(Self { certificate, key, not_after, public_key, pem, issuer })
    }

    /// Reads a user's Secret. `taken` has the public key of each role that already has an authority.
    pub fn of_user(entries: &Entries, taken: &[(&str, Vec<u8>)], now: Timestamp) -> Result<Self, String> {
        let authority = Self::parse(entries, "tls")?;
        if authority.not_after <= now {
            return Err(format!("has a tls.crt that expired at {}; renew it with the same key", authority.not_after));
        }
        match taken.iter().find(|(_, key)| *key == authority.public_key) {
            Some((role, _)) => Err(format!(
                "has the same key as the {role} authority, so a client of one could pass as a client of the other; \
                 give each its own key"
            )),
            None => Ok(authority),
        }
    }

    pub fn issue(&self, leaf: &Leaf, lifetime: SignedDuration, now: Timestamp) -> Result<Pair, rcgen::Error> {
        use ExtendedKeyUsagePurpose::{ClientAuth, ServerAuth};
        // A certificate counts in whole seconds.
        let now = now - SignedDuration::from_nanos(now.subsec_nanosecond().into());
        let mut params = params(leaf, lifetime, now)?;
        params.use_authority_key_identifier_extension = true;
        params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        params.extended_key_usages = match leaf.usage {
            Usage::Client => vec![ClientAuth],
            Usage::Server => vec![ServerAuth],
            Usage::Both => vec![ServerAuth, ClientAuth],
        };
        let key = KeyPair::generate()?;
        let certificate = params.signed_by(&key, &self.issuer)?.pem();
        Ok(Pair { certificate, key: key.serialize_pem(), not_after: now + lifetime })
    }

    /// The pair, if this authority signed it for `leaf` and `lifetime` and it is not yet due for renewal.
    pub fn still_good(
        &self,
        certificate: &str,
        key: &str,
        leaf: &Leaf,
        lifetime: SignedDuration,
        now: Timestamp,
    ) -> Option<Pair> {
        let (_, pem) = parse_x509_pem(certificate.as_bytes()).ok()?;
        let parsed = pem.parse_x509().ok()?;
        parsed.verify_signature(Some(self.pem.parse_x509().ok()?.public_key())).ok()?;
        let not_after = expiry(&parsed)?;
        let subject = parsed.subject();
        let is_good = is_key_of(&KeyPair::from_pem(key).ok()?, &parsed)
            && subject.iter_common_name().next()?.as_str().ok()? == leaf.user
            && subject.iter_organization().next().and_then(|group| group.as_str().ok()) == leaf.group
            && names(&parsed) == leaf.canonical_names()
            && not_after.as_second() - parsed.validity().not_before.timestamp() == (lifetime + CLOCK_SKEW).as_secs()
            && now < renewal_time(not_after, lifetime);
        is_good.then(|| Pair { certificate: certificate.into(), key: key.into(), not_after })
    }
}

fn params(leaf: &Leaf, lifetime: SignedDuration, now: Timestamp) -> Result<CertificateParams, rcgen::Error> {
    let mut params = CertificateParams::new(Vec::from_iter(leaf.canonical_names()))?;
    params.distinguished_name = DistinguishedName::new();
    if let Some(group) = leaf.group {
        params.distinguished_name.push(DnType::OrganizationName, group);
    }
    params.distinguished_name.push(DnType::CommonName, &leaf.user);
    params.not_before = SystemTime::from(now - CLOCK_SKEW).into();
    params.not_after = SystemTime::from(now + lifetime).into();
    Ok(params)
}

fn is_key_of(key: &KeyPair, certificate: &X509Certificate) -> bool {
    key.public_key_raw() == certificate.public_key().subject_public_key.as_ref()
}

fn expiry(certificate: &X509Certificate) -> Option<Timestamp> {
    Timestamp::from_second(certificate.validity().not_after.timestamp()).ok()
}

fn names(certificate: &X509Certificate) -> BTreeSet<String> {
    let extension = certificate.subject_alternative_name().ok().flatten();
    let text = |name: &GeneralName| match *name {
        GeneralName::DNSName(name) => Some(name.to_owned()),
        GeneralName::IPAddress(bytes) => {
            let v4 = <[u8; 4]>::try_from(bytes).map(IpAddr::from);
            Some(v4.or_else(|_| <[u8; 16]>::try_from(bytes).map(IpAddr::from)).ok()?.to_string())
        }
        _ => None,
    };
    extension.iter().flat_map(|extension| &extension.value.general_names).filter_map(text).collect()
}
