//! The ServiceAccount as which a hub acts in a Push member, and how a command reaches that member.

use std::path::PathBuf;

use anyhow::Context;
use k8s_openapi::api::core::v1::ServiceAccount;
use k8s_openapi::api::rbac::v1::ClusterRoleBinding;
use kube::Config;
use kube::api::{ApiResource, Patch};
use pennant_runtime::hub::Identity;
use pennant_runtime::member::token::Grant;
use pennant_runtime::object::ObjectKey;
use pennant_runtime::server::Server;
use pennant_runtime::{client, member};
use serde_json::json;

use crate::access::Access;

/// Every member has it, and nobody deletes it.
const NAMESPACE: &str = "kube-system";

#[derive(Clone, Debug, clap::Args)]
pub struct MemberAccess {
    /// An administrator's kubeconfig for the member [default: the file that has the hub's context]
    #[arg(long, value_name = "FILE")]
    cluster_kubeconfig: Option<PathBuf>,
    /// The member's context in that kubeconfig
    #[arg(long, value_name = "NAME")]
    cluster_context: Option<String>,
}

/// A member that has answered.
pub struct Reached {
    pub config: Config,
    pub server: Server,
    pub id: String,
}

impl MemberAccess {
    /// `None` if neither flag is given.
    pub async fn reach(&self, name: &str, hub: &Access) -> anyhow::Result<Option<Reached>> {
        if self.cluster_kubeconfig.is_none() && self.cluster_context.is_none() {
            return Ok(None);
        }
        let file = self.cluster_kubeconfig.as_deref().or(hub.kubeconfig.as_deref());
        let config = client::config(file, self.cluster_context.as_deref()).await?;
        let server = Server::new(name, client::from_config(config.clone(), name)?);
        let id = member::id(&server).await.context("cannot read the member's kube-system namespace")?;
        Ok(Some(Reached { config, server, id }))
    }
}

/// A ServiceAccount, and a binding of the same name.
pub struct Account(pub ObjectKey);

impl Account {
    /// Named after the hub too, so that leaving one hub does not lock out another.
    pub async fn of(hub: &Server, cluster: &str) -> anyhow::Result<Self> {
        let identity = Identity::read(hub).await?.context("the hub has no id yet; wait for its scheduler to start")?;
        Ok(Self(ObjectKey::new(NAMESPACE, &format!("pennant-{cluster}-{:.8}", identity.id))))
    }

    fn objects(&self) -> [(ApiResource, ObjectKey); 2] {
        [
            (ApiResource::erase::<ServiceAccount>(&()), self.0.clone()),
            (ApiResource::erase::<ClusterRoleBinding>(&()), ObjectKey::new("", &self.0.name)),
        ]
    }

    /// Creates what is missing, and asks for a token.
    pub async fn grant(&self, member: &Server) -> anyhow::Result<Grant> {
        let binding = json!({
            "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "cluster-admin"},
            "subjects": [{"kind": "ServiceAccount", "namespace": NAMESPACE, "name": self.0.name}],
        });
        for ((resource, key), mut object) in self.objects().into_iter().zip([json!({}), binding]) {
            object["metadata"] = json!({"name": key.name, "labels": {"app.kubernetes.io/managed-by": "pennantctl"}});
            let target = member.object(&resource, &key);
            let written = match target.create(&object).await {
                Err(error) if error.is_conflict() => target.patch(&Patch::Merge(object)).await,
                created => created,
            };
            written.with_context(|| format!("cannot write the {} {key} in the member", resource.kind))?;
        }
        Grant::request(member, &self.0).await.context("the member gives out no token")
    }

    /// Every token of the account ends with it. Tells whether there was anything to delete.
    pub async fn revoke(&self, member: &Server) -> anyhow::Result<bool> {
        let mut found = false;
        for (resource, key) in self.objects() {
            let target = member.object(&resource, &key);
            if let Some(object) = target.get().await? {
                target.delete(object.uid(), None).await?;
                found = true;
            }
        }
        Ok(found)
    }
}
