//! One throwaway certificate authority, serving certificate and token file for all of a fleet's servers.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, Result, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair, KeyUsagePurpose};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::write_whole;

pub const ADMIN: &str = "admin";
pub const SCHEDULER: &str = "system:pennant:scheduler";
pub const PUSH_AGENT: &str = "system:pennant:agent";
pub const WEBHOOK: &str = "system:pennant:webhook";

/// Each user with its groups. The Pull agent is not here: it registers for a certificate.
const USERS: [(&str, &str); 4] = [(ADMIN, "system:masters"), (SCHEDULER, ""), (PUSH_AGENT, ""), (WEBHOOK, "")];

/// The name under which the hub calls the member proxy.
const PROXY_NAME: &str = "pennant-webhook.karmada-system.svc";

#[derive(Serialize, Deserialize)]
pub struct Credentials {
    pub ca: String,
    tokens: BTreeMap<String, String>,
}

impl Credentials {
    /// Reads the credentials in `pki`, or makes them.
    pub fn ensure(pki: &Path) -> Result<Self> {
        let record = pki.join("credentials.json");
        if record.exists() {
            ensure!(pki.join("ca.key").exists(), "another version started this fleet; `make down` ends it");
            return Ok(serde_json::from_slice(&std::fs::read(record)?)?);
        }
        let mut authority = CertificateParams::default();
        authority.distinguished_name.push(DnType::CommonName, "pennant-fleet");
        authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        authority.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        let authority_key = KeyPair::generate()?;
        write_whole(&pki.join("ca.key"), authority_key.serialize_pem())?;
        let authority = CertifiedIssuer::self_signed(authority, authority_key)?;
        let mut serving = CertificateParams::new(["127.0.0.1", "localhost", PROXY_NAME].map(str::to_owned))?;
        serving.distinguished_name.push(DnType::CommonName, "front-proxy-client");
        serving.use_authority_key_identifier_extension = true;
        let key = KeyPair::generate()?;

        let tokens = USERS.map(|(user, _)| (user.to_owned(), format!("{:032x}", rand::random::<u128>())));
        let credentials = Self { ca: authority.pem(), tokens: tokens.into() };
        let rows = USERS.map(|(user, groups)| {
            let groups = if groups.is_empty() { String::new() } else { format!(",\"{groups}\"") };
            format!("{},{user},{user}{groups}\n", credentials.tokens[user])
        });
        write_whole(&pki.join("ca.crt"), &credentials.ca)?;
        write_whole(&pki.join("tls.crt"), serving.signed_by(&key, &authority)?.pem())?;
        write_whole(&pki.join("tls.key"), key.serialize_pem())?;
        write_whole(&pki.join("tls.pub"), key.public_key_pem())?;
        write_whole(&pki.join("tokens.csv"), rows.concat())?;
        write_whole(&record, serde_json::to_vec(&credentials)?)?;
        Ok(credentials)
    }

    pub fn token(&self, user: &str) -> Result<&str> {
        self.tokens.get(user).map(String::as_str).with_context(|| format!("the fleet has no user {user}"))
    }

    pub fn write_kubeconfig(&self, path: &Path, server: &str, url: &str, user: &str) -> Result<()> {
        let cluster = json!({"server": url, "certificate-authority-data": BASE64_STANDARD.encode(&self.ca)});
        let config = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": server,
            "clusters": [{"name": server, "cluster": cluster}],
            "users": [{"name": server, "user": {"token": self.token(user)?}}],
            "contexts": [{"name": server, "context": {"cluster": server, "user": server}}],
        });
        write_whole(path, serde_json::to_vec_pretty(&config)?)
    }
}
