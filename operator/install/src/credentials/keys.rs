//! The keys that are made once and outlive the install, because etcd's data is useless without them.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use jiff::Timestamp;
use rcgen::KeyPair;

use super::{Authority, Entries};

pub struct Keys {
    pub hub: Authority,
    pub etcd: Authority,
    pub front_proxy: Authority,
    pub service_account_key: String,
    pub service_account_public_key: String,
    /// 32 bytes, in base64.
    pub encryption_key: String,
}

impl Keys {
    /// The entries of a new keys Secret.
    pub fn generate(now: Timestamp) -> Result<Entries, rcgen::Error> {
        let mut entries = Entries::from([
            ("service-account.key".into(), KeyPair::generate()?.serialize_pem()),
            ("encryption.key".into(), BASE64.encode(rand::random::<[u8; 32]>())),
        ]);
        for name in ["hub-ca", "etcd-ca", "front-proxy-ca"] {
            let (certificate, key) = Authority::generate(&format!("pennant-{name}"), now)?;
            entries.extend([(format!("{name}.crt"), certificate), (format!("{name}.key"), key)]);
        }
        Ok(entries)
    }

    /// The error continues the sentence "Secret NAME ...".
    pub fn parse(entries: &Entries) -> Result<Self, String> {
        let entry = |name: &str| entries.get(name).cloned().ok_or_else(|| format!("has no key {name}"));
        let service_account_key = entry("service-account.key")?;
        let pair = KeyPair::from_pem(&service_account_key).map_err(|_| "has no private key in service-account.key")?;
        Ok(Self {
            hub: Authority::parse(entries, "hub-ca")?,
            etcd: Authority::parse(entries, "etcd-ca")?,
            front_proxy: Authority::parse(entries, "front-proxy-ca")?,
            service_account_public_key: pair.public_key_pem(),
            service_account_key,
            encryption_key: entry("encryption.key")?,
        })
    }
}
