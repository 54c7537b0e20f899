//! Reads what an install's credentials are made from: its keys, and the user's Secrets.

use jiff::Timestamp;
use k8s_openapi::api::core::v1::{PersistentVolumeClaim, Secret};
use kube::api::{ListParams, PostParams};
use kube::config::Kubeconfig;
use kube::{Api, Client, ResourceExt};
use pennant_crds::operator::KubeconfigRef;
use serde_json::{Value, json};

use crate::apply::{Address, resource};
use crate::credentials::{self, Authority, Entries, Keys, Sources};
use crate::install::{Component, Install};
use crate::problem::Problem;
use crate::render::MEMBERS_LABEL;

/// The outer error is the API server's and is retried. The inner one is for the user to correct.
type Checked<T> = anyhow::Result<Result<T, Problem>>;

pub fn secret_address(install: &Install, name: &str) -> Address {
    Address { resource: resource("v1", "Secret"), namespace: Some(install.namespace.clone()), name: name.into() }
}

pub struct Reader<'a> {
    pub client: &'a Client,
    pub install: &'a Install,
}

impl Reader<'_> {
    pub async fn sources(&self, problems: &mut Vec<Problem>) -> anyhow::Result<Sources> {
        let spec = &self.install.spec;
        let mut sources = Sources::default();
        if spec.member.is_none() {
            sources.keys = self.keys().await?.map_err(|problem| problems.push(problem)).ok();
        }
        let external = spec.external_hub.as_ref().map(|hub| ("spec.externalHub", &hub.kubeconfig_secret_ref));
        let member = spec
            .member
            .as_ref()
            .and_then(|member| Some(("spec.member.hub", member.hub.kubeconfig_secret_ref.as_ref()?)));
        if let Some((parent, reference)) = external.or(member) {
            let kubeconfig = self.kubeconfig(&format!("{parent}.kubeconfigSecretRef"), reference).await?;
            sources.kubeconfig = kubeconfig.map_err(|problem| problems.push(problem)).ok();
        }
        if let Some(etcd) = self.install.external_etcd() {
            let (field, name) = ("spec.etcd.external.secretRef", &etcd.secret_ref.name);
            let entries = self.users_secret(field, name).await?;
            let mut needed = ["ca.crt", "tls.crt", "tls.key"].into_iter();
            problems.extend(
                entries
                    .and_then(|entries| needed.try_for_each(|key| entry(&entries, field, name, key).map(drop)))
                    .err(),
            );
        }
        Ok(sources)
    }

    /// A new StatefulSet on old volumes must have the members that wrote them, or etcd would split in two.
    pub async fn check_volumes(&self) -> Checked<()> {
        let wanted = self.install.etcd_members().len().to_string();
        for claim in self.etcd_claims().await? {
            if let Some(members) = claim.labels().get(MEMBERS_LABEL).filter(|members| **members != wanted) {
                let cause = format!(
                    "PersistentVolumeClaim {} was written by an etcd of {members}; create this resource again with \
                     that number, or delete the claims and with them the hub's data",
                    claim.name_any()
                );
                return Ok(Err(Problem::invalid_spec("spec.etcd.replicas", cause)));
            }
        }
        Ok(Ok(()))
    }

    async fn keys(&self) -> Checked<Keys> {
        let name = self.install.keys_secret();
        let stored = match self.own_secret(&name).await? {
            Some(secret) => credentials::entries(&secret),
            None => match self.create_keys().await? {
                Ok(entries) => entries,
                Err(problem) => return Ok(Err(problem)),
            },
        };
        let mut keys = match Keys::parse(&stored) {
            Ok(keys) => keys,
            Err(cause) => {
                return Ok(Err(Problem::invalid_secret(
                    "metadata.name",
                    &name,
                    format!("{cause}; restore it from a backup"),
                )));
            }
        };
        let chosen =
            self.install.spec.certificates.as_ref().and_then(|spec| spec.authorities.clone()).unwrap_or_default();
        let mut taken = Vec::new();
        for (role, reference, authority) in [
            ("hub", chosen.hub, &mut keys.hub),
            ("etcd", chosen.etcd, &mut keys.etcd),
            ("frontProxy", chosen.front_proxy, &mut keys.front_proxy),
        ] {
            let Some(reference) = reference else { continue };
            let field = format!("spec.certificates.authorities.{role}");
            let invalid = |cause| Problem::invalid_secret(&field, &reference.name, cause);
            let entries = self.users_secret(&field, &reference.name).await?;
            match entries.and_then(|entries| Authority::of_user(&entries, &taken, Timestamp::now()).map_err(invalid)) {
                Ok(users) => {
                    taken.push((role, users.public_key.clone()));
                    *authority = users;
                }
                Err(problem) => return Ok(Err(problem)),
            }
        }
        Ok(Ok(keys))
    }

    async fn create_keys(&self) -> Checked<Entries> {
        let (install, name) = (self.install, self.install.keys_secret());
        let claims = self.etcd_claims().await?;
        let mut dependents: Vec<_> =
            claims.iter().map(|claim| format!("PersistentVolumeClaim {}", claim.name_any())).collect();
        // With an external etcd, this is the only sign that a hub has already run.
        let server = install.credentials_secret(Component::ApiServer);
        if self.own_secret(&server).await?.is_some() {
            dependents.push(format!("Secret {server}"));
        }
        if !dependents.is_empty() {
            return Ok(Err(Problem::KeysMissing { secret: name, dependents: dependents.join(" and ") }));
        }
        let entries = Keys::generate(Timestamp::now())?;
        // No owner, so that it outlives the resource; immutable, and created rather than applied, so that nothing
        // can overwrite it.
        let keep = json!({"argocd.argoproj.io/sync-options": "Prune=false,Delete=false"});
        let metadata = json!({"name": name, "labels": install.labels(), "annotations": keep});
        let mut secret = credentials::secret(metadata, &entries);
        secret["immutable"] = true.into();
        let secrets = Api::<Secret>::namespaced(self.client.clone(), &install.namespace);
        secrets.create(&PostParams::default(), &serde_json::from_value(secret)?).await?;
        Ok(Ok(entries))
    }

    async fn kubeconfig(&self, field: &str, reference: &KubeconfigRef) -> Checked<Kubeconfig> {
        let (name, key) = (&reference.name, reference.key.as_deref().unwrap_or("kubeconfig"));
        let text = match self.users_secret(field, name).await?.and_then(|entries| entry(&entries, field, name, key)) {
            Ok(text) => text,
            Err(problem) => return Ok(Err(problem)),
        };
        let unusable =
            |cause: String| Problem::invalid_secret(field, name, format!("has no usable kubeconfig in {key}: {cause}"));
        if let Err(error) = pennant_runtime::client::config_from_secret(text.as_bytes()).await {
            return Ok(Err(unusable(error.to_string())));
        }
        // The parser's own error would quote the text.
        Ok(Kubeconfig::from_yaml(&text).map(current_context_only).map_err(|_| unusable("it is not valid YAML".into())))
    }

    /// Not from the cache, which may still hold keys that were deleted: certificates from those would be orphans.
    async fn own_secret(&self, name: &str) -> kube::Result<Option<Value>> {
        secret_address(self.install, name).get(self.client).await
    }

    /// Read afresh each time: watching Secrets that are not ours would mean watching them all.
    async fn users_secret(&self, field: &str, name: &str) -> Checked<Entries> {
        let secret = secret_address(self.install, name).get(self.client).await?;
        let missing =
            || Problem::invalid_secret(field, name, format!("does not exist; create it in {}", self.install.namespace));
        Ok(secret.as_ref().map(credentials::entries).ok_or_else(missing))
    }

    /// By name, as the StatefulSet finds them: a claim restored from a snapshot may have no labels.
    async fn etcd_claims(&self) -> kube::Result<Vec<PersistentVolumeClaim>> {
        let api = Api::<PersistentVolumeClaim>::namespaced(self.client.clone(), &self.install.namespace);
        let prefix = format!("data-{}-", self.install.name_of(Component::Etcd));
        let mut claims = api.list(&ListParams::default()).await?.items;
        claims.retain(|claim| claim.name_any().strip_prefix(&prefix).is_some_and(|rest| rest.parse::<u32>().is_ok()));
        Ok(claims)
    }
}

fn entry(entries: &Entries, field: &str, secret: &str, key: &str) -> Result<String, Problem> {
    entries.get(key).cloned().ok_or_else(|| Problem::invalid_secret(field, secret, format!("has no key {key}; add it")))
}

/// The result is copied to pods, which must not get the user's credentials for other clusters.
fn current_context_only(mut kubeconfig: Kubeconfig) -> Kubeconfig {
    kubeconfig.contexts.retain(|named| Some(&named.name) == kubeconfig.current_context.as_ref());
    let context = kubeconfig.contexts.first().and_then(|named| named.context.clone()).unwrap_or_default();
    kubeconfig.clusters.retain(|named| named.name == context.cluster);
    kubeconfig.auth_infos.retain(|named| Some(&named.name) == context.user.as_ref());
    kubeconfig
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_current_context_of_a_kubeconfig_is_kept() {
        let kubeconfig = |names: &[&str]| -> Kubeconfig {
            let each = |item: fn(&str) -> Value| -> Value { names.iter().copied().map(item).collect() };
            serde_json::from_value(json!({
                "current-context": "hub",
                "contexts": each(|name| json!({"name": name, "context": {"cluster": name, "user": name}})),
                "clusters": each(|name| json!({"name": name, "cluster": {"server": name}})),
                "users": each(|name| json!({"name": name, "user": {"token": name}})),
            }))
            .unwrap()
        };
        assert_eq!(json!(current_context_only(kubeconfig(&["other", "hub", "last"]))), json!(kubeconfig(&["hub"])));
    }
}
