//! The contents of an install's Secrets. A certificate that is still right is kept, so the result is stable.

mod keys;
mod pki;

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use jiff::{SignedDuration, Timestamp};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::config::Kubeconfig;
use pennant_crds::operator::CertificateStatus;
use serde_json::{Value, json};

use crate::drift::digest;
use crate::install::{Component, Install};
use pki::{Leaf, Usage};

pub use keys::Keys;
pub use pki::Authority;

const DEFAULT_LIFETIME: SignedDuration = SignedDuration::from_hours(365 * 24);

/// The data of one Secret.
pub type Entries = BTreeMap<String, String>;

/// What the Secrets are made from. Whatever could not be read is absent, and what needs it is left out.
#[derive(Default)]
pub struct Sources {
    pub keys: Option<Keys>,
    /// The user's kubeconfig for an external hub, or for the hub of a member.
    pub kubeconfig: Option<Kubeconfig>,
}

#[derive(Default)]
pub struct Credentials {
    /// By the name of the Secret.
    pub secrets: BTreeMap<String, Entries>,
    pub certificates: Vec<CertificateStatus>,
    /// The operator's own way into the hub.
    pub hub_admin: Option<String>,
}

pub fn credentials(
    install: &Install,
    sources: &Sources,
    existing: &BTreeMap<String, Entries>,
    now: Timestamp,
) -> Result<Credentials, rcgen::Error> {
    let lifetime = install.spec.certificates.as_ref().and_then(|spec| spec.lifetime.as_ref()?.parse().ok());
    let lifetime = lifetime.unwrap_or(DEFAULT_LIFETIME);
    let mut writer = Writer { install, existing, now, lifetime, written: Credentials::default() };
    match (&sources.keys, &sources.kubeconfig) {
        (Some(keys), _) if install.manages_hub() => writer.managed_hub(keys)?,
        (Some(keys), Some(kubeconfig)) => writer.external_hub(keys, kubeconfig)?,
        (_, Some(kubeconfig)) if install.spec.member.is_some() => {
            writer.put(&install.credentials_secret(Component::Agent), "kubeconfig", json!(kubeconfig));
        }
        _ => {}
    }
    Ok(writer.written)
}

/// A digest of the entries that the component reads only at its start, so that a change must roll its pods.
pub fn restart_digest(component: Component, entries: &Entries) -> String {
    // etcd and the API server read their own certificates again, and restarting them would interrupt everything.
    let rereads = |name: &str| {
        matches!(component, Component::Etcd | Component::ApiServer)
            && ["server.", "etcd-client.", "front-proxy-client."].iter().any(|stem| name.starts_with(stem))
    };
    digest(&json!(entries.iter().filter(|(name, _)| !rereads(name)).collect::<Vec<_>>()))
}

pub fn secret(metadata: Value, entries: &Entries) -> Value {
    let data: Entries = entries.iter().map(|(key, text)| (key.clone(), BASE64.encode(text))).collect();
    json!({"apiVersion": "v1", "kind": "Secret", "type": "Opaque", "metadata": metadata, "data": data})
}

/// The entries of a Secret that are text.
pub fn entries(secret: &Value) -> Entries {
    let decode = |value: &Value| String::from_utf8(BASE64.decode(value.as_str()?).ok()?).ok();
    let data = secret["data"].as_object().into_iter().flatten();
    data.filter_map(|(key, value)| Some((key.clone(), decode(value)?))).collect()
}

struct Writer<'a> {
    install: &'a Install,
    existing: &'a BTreeMap<String, Entries>,
    now: Timestamp,
    lifetime: SignedDuration,
    written: Credentials,
}

impl Writer<'_> {
    fn managed_hub(&mut self, keys: &Keys) -> Result<(), rcgen::Error> {
        let install = self.install;
        self.authority("hub-ca", &keys.hub);
        self.authority("front-proxy-ca", &keys.front_proxy);

        let server = install.credentials_secret(Component::ApiServer);
        let mut serving = self.serving(Component::ApiServer, &install.public_hub_url());
        // For `kubectl port-forward`.
        serving.names.extend(["localhost".into(), "127.0.0.1".into()]);
        self.certificate("apiserver", (&server, "server"), &keys.hub, &serving)?;
        let proxy = Leaf::client("front-proxy-client");
        self.certificate("front-proxy-client", (&server, "front-proxy-client"), &keys.front_proxy, &proxy)?;
        self.put(&server, "ca.crt", &keys.hub.certificate);
        self.put(&server, "front-proxy-ca.crt", &keys.front_proxy.certificate);
        self.put(&server, "service-account.key", &keys.service_account_key);
        self.put(&server, "service-account.pub", &keys.service_account_public_key);
        self.put(&server, "encryption.json", encryption_configuration(&keys.encryption_key));

        if install.deploys(Component::Etcd) {
            self.authority("etcd-ca", &keys.etcd);
            let etcd = install.credentials_secret(Component::Etcd);
            let names = install.etcd_members().into_iter().map(|(_, host)| host).chain(["localhost".into()]).collect();
            let member = Leaf { usage: Usage::Both, names, ..Leaf::client("etcd") };
            self.certificate("etcd", (&etcd, "server"), &keys.etcd, &member)?;
            self.certificate("etcd-client", (&server, "etcd-client"), &keys.etcd, &Leaf::client("kube-apiserver"))?;
            self.put(&etcd, "etcd-ca.crt", &keys.etcd.certificate);
            self.put(&server, "etcd-ca.crt", &keys.etcd.certificate);
        }

        let manager = install.credentials_secret(Component::ControllerManager);
        self.put(&manager, "ca.crt", &keys.hub.certificate);
        self.put(&manager, "ca.key", &keys.hub.key);
        self.put(&manager, "service-account.key", &keys.service_account_key);

        let inside = install.service_url(Component::ApiServer);
        for component in [Component::ControllerManager, Component::Webhook, Component::Scheduler, Component::Agent] {
            let (secret, name) = (install.credentials_secret(component), format!("{}-client", component.name()));
            let pair = self.certificate(&name, (&secret, "client"), &keys.hub, &Leaf::client(component.hub_user()))?;
            self.put(&secret, "kubeconfig", kubeconfig(&install.name, &inside, &keys.hub, &pair));
        }

        let admin = Leaf { group: Some("system:masters"), ..Leaf::client("pennant-admin") };
        let secret = install.admin_secret();
        let pair = self.certificate("admin", (&secret, "client"), &keys.hub, &admin)?;
        self.put(&secret, "ca.crt", &keys.hub.certificate);
        self.put(&secret, "kubeconfig", kubeconfig(&install.name, &install.public_hub_url(), &keys.hub, &pair));
        self.written.hub_admin = Some(kubeconfig(&install.name, &inside, &keys.hub, &pair).to_string());
        self.webhook_serving(keys)
    }

    /// The operator cannot sign for a hub that is not its own, so each component acts as its user by impersonation.
    fn external_hub(&mut self, keys: &Keys, admin: &Kubeconfig) -> Result<(), rcgen::Error> {
        self.authority("hub-ca", &keys.hub);
        for component in self.install.components() {
            let mut kubeconfig = admin.clone();
            for user in kubeconfig.auth_infos.iter_mut().filter_map(|named| named.auth_info.as_mut()) {
                user.impersonate = Some(component.hub_user());
                user.impersonate_groups = None;
            }
            self.put(&self.install.credentials_secret(component), "kubeconfig", json!(kubeconfig));
        }
        self.written.hub_admin = Some(json!(admin).to_string());
        self.webhook_serving(keys)
    }

    fn webhook_serving(&mut self, keys: &Keys) -> Result<(), rcgen::Error> {
        let mut serving = self.serving(Component::Webhook, &self.install.webhook_url());
        serving.names.push(pennant_webhook::aggregated::server_name());
        let secret = self.install.credentials_secret(Component::Webhook);
        self.certificate("webhook", (&secret, "server"), &keys.hub, &serving).map(drop)
    }

    fn serving(&self, component: Component, url: &str) -> Leaf {
        let service = self.install.service_host(component);
        let host = url.parse::<http::Uri>().ok().and_then(|url| Some(url.host()?.trim_matches(['[', ']']).to_owned()));
        let extra = self.install.spec.certificates.iter().flat_map(|spec| spec.extra_names.iter().cloned());
        let names = [format!("{service}.cluster.local"), service].into_iter().chain(host).chain(extra).collect();
        Leaf { usage: Usage::Server, names, ..Leaf::client(component.name()) }
    }

    fn certificate(
        &mut self,
        name: &str,
        (secret, stem): (&str, &str),
        authority: &Authority,
        leaf: &Leaf,
    ) -> Result<pki::Pair, rcgen::Error> {
        let (certificate_entry, key_entry) = (format!("{stem}.crt"), format!("{stem}.key"));
        let current = self.existing.get(secret).and_then(|entries| {
            authority.still_good(
                entries.get(&certificate_entry)?,
                entries.get(&key_entry)?,
                leaf,
                self.lifetime,
                self.now,
            )
        });
        let pair = match current {
            Some(pair) => pair,
            None => authority.issue(leaf, self.lifetime, self.now)?,
        };
        self.put(secret, &certificate_entry, &pair.certificate);
        self.put(secret, &key_entry, &pair.key);
        let (not_after, renew_at) =
            (Time(pair.not_after), Some(Time(pki::renewal_time(pair.not_after, self.lifetime))));
        self.written.certificates.push(CertificateStatus { name: name.into(), not_after, renew_at });
        Ok(pair)
    }

    fn authority(&mut self, name: &str, authority: &Authority) {
        let status = CertificateStatus { name: name.into(), not_after: Time(authority.not_after), renew_at: None };
        self.written.certificates.push(status);
    }

    fn put(&mut self, secret: &str, entry: &str, text: impl ToString) {
        self.written.secrets.entry(secret.into()).or_default().insert(entry.into(), text.to_string());
    }
}

fn kubeconfig(name: &str, server: &str, authority: &Authority, pair: &pki::Pair) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": name,
        "contexts": [{"name": name, "context": {"cluster": name, "user": name}}],
        "clusters": [{"name": name, "cluster": {
            "server": server, "certificate-authority-data": BASE64.encode(&authority.certificate),
        }}],
        "users": [{"name": name, "user": {
            "client-certificate-data": BASE64.encode(&pair.certificate), "client-key-data": BASE64.encode(&pair.key),
        }}],
    })
}

fn encryption_configuration(key: &str) -> Value {
    json!({
        "apiVersion": "apiserver.config.k8s.io/v1",
        "kind": "EncryptionConfiguration",
        "resources": [{
            // A Work holds a copy of its template, which may be a Secret.
            "resources": ["secrets", "works.work.karmada.io"],
            // The second provider only reads, for data restored from a hub that did not encrypt.
            "providers": [{"secretbox": {"keys": [{"name": "key1", "secret": key}]}}, {"identity": {}}],
        }],
    })
}

#[cfg(test)]
mod tests;
