//! What a registered Pull agent may do on the hub. The Cluster owns each role and binding, so they go with it.

use k8s_openapi::api::core::v1::Namespace;
use k8s_openapi::api::rbac::v1::{ClusterRole, ClusterRoleBinding, Role, RoleBinding};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::api::{ApiResource, ObjectMeta};
use kube::{Api, Resource};
use pennant_crds::cluster::Cluster;
use pennant_crds::keys;
use pennant_enrollment::identity::Registration;
use pennant_runtime::object::ObjectKey;
use pennant_runtime::server::Server;
use serde_json::{Value, json};

use super::Progress;

const RBAC: &str = "rbac.authorization.k8s.io";
const READ: &[&str] = &["get", "list", "watch"];

/// A role and its binding for the whole hub, and then for a namespace.
pub fn kinds() -> [ApiResource; 4] {
    [
        ApiResource::erase::<ClusterRole>(&()),
        ApiResource::erase::<ClusterRoleBinding>(&()),
        ApiResource::erase::<Role>(&()),
        ApiResource::erase::<RoleBinding>(&()),
    ]
}

/// Writes only what differs.
pub async fn provide(hub: &Server, name: &str) -> anyhow::Result<Progress> {
    let Some(cluster) = hub.call(Api::<Cluster>::all(hub.client()).get_metadata_opt(name)).await? else {
        return Ok(Progress::Done);
    };
    let (Some(registration), Some(owner)) = (Registration::of(&cluster.metadata), cluster.owner_ref(&())) else {
        return Ok(Progress::Done);
    };
    let grant = Grant { hub, registration, owner };
    let rule = |group: &str, resource: &str, names: &[&str], verbs: &[&str]| {
        let mut rule = json!({"apiGroups": [group], "resources": [resource], "verbs": verbs});
        if !names.is_empty() {
            rule["resourceNames"] = json!(names);
        }
        rule
    };
    let everywhere = [
        rule("cluster.karmada.io", "clusters", &[name], &["get", "list", "watch", "patch"]),
        rule("cluster.karmada.io", "clusters/status", &[name], &["update", "patch"]),
        rule("config.karmada.io", "*", &[], READ),
        rule("apiextensions.k8s.io", "customresourcedefinitions", &[], READ),
        rule("certificates.k8s.io", "certificatesigningrequests", &[], &["create", "get"]),
    ];
    let heartbeat = [
        rule("coordination.k8s.io", "leases", &[], &["create"]),
        rule("coordination.k8s.io", "leases", &[name], &["get", "update"]),
    ];
    let works = [
        rule("work.karmada.io", "works", &[], &["get", "list", "watch", "delete"]),
        rule("work.karmada.io", "works/status", &[], &["update", "patch"]),
    ];
    grant.give("", &everywhere).await?;
    grant.give(keys::CLUSTER_NAMESPACE, &heartbeat).await?;
    grant.give(keys::SYSTEM_NAMESPACE, &[rule("", "configmaps", &[keys::HUB_CONFIG_MAP], &["get"])]).await?;
    if execution_namespace(hub, name).await?.is_none_or(|namespace| namespace.deletion_timestamp.is_some()) {
        return Ok(Progress::Waiting);
    }
    grant.give(&keys::execution_namespace(name), &works).await?;
    Ok(Progress::Done)
}

pub async fn execution_namespace(hub: &Server, cluster: &str) -> anyhow::Result<Option<ObjectMeta>> {
    let found =
        hub.call(Api::<Namespace>::all(hub.client()).get_metadata_opt(&keys::execution_namespace(cluster))).await?;
    Ok(found.map(|namespace| namespace.metadata))
}

struct Grant<'a> {
    hub: &'a Server,
    registration: Registration,
    owner: OwnerReference,
}

impl Grant<'_> {
    /// Both objects are named after the user, as hand-made ones are, so that those are taken over and not left behind.
    async fn give(&self, namespace: &str, rules: &[Value]) -> anyhow::Result<()> {
        let [cluster_role, cluster_binding, role, binding] = kinds();
        let (role, binding) = if namespace.is_empty() { (cluster_role, cluster_binding) } else { (role, binding) };
        let key = ObjectKey::new(namespace, &self.registration.user());
        let subject = json!({"apiGroup": RBAC, "kind": "Group", "name": self.registration.group()});
        let reference = json!({"apiGroup": RBAC, "kind": role.kind, "name": key.name});
        self.keep(&role, &key, json!({"rules": rules})).await?;
        self.keep(&binding, &key, json!({"roleRef": reference, "subjects": [subject]})).await
    }

    async fn keep(&self, kind: &ApiResource, key: &ObjectKey, mut wanted: Value) -> anyhow::Result<()> {
        let target = self.hub.object(kind, key);
        let mut live = target.get().await?.map(|live| live.parse::<Value>()).transpose()?;
        // A binding cannot be pointed at another role.
        if let Some(misdirected) = live.take_if(|live| live["roleRef"] != wanted["roleRef"]) {
            target.delete(misdirected["metadata"]["uid"].as_str().unwrap_or_default(), None).await?;
        }
        (wanted["apiVersion"], wanted["kind"]) = (json!(kind.api_version), json!(kind.kind));
        wanted["metadata"] = live.as_ref().map_or_else(|| json!({"name": key.name}), |live| live["metadata"].clone());
        wanted["metadata"]["labels"][keys::AGENT_OF] = json!(self.registration.cluster);
        wanted["metadata"]["ownerReferences"] = json!([self.owner]);
        match live {
            None => drop(target.create(&wanted).await?),
            Some(live) if live != wanted => drop(target.replace(&wanted).await?),
            Some(_) => {}
        }
        Ok(())
    }
}
