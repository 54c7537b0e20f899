//! Keeps the garbage collector off the volume claims of a workload that moves away.

use std::collections::{HashMap, HashSet};

use anyhow::Context;
use k8s_openapi::api::apps::v1::StatefulSet;
use k8s_openapi::api::core::v1::PersistentVolumeClaim;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::api::{ApiResource, ObjectMeta, Patch};
use pennant_runtime::object::{GroupKind, ObjectId, ObjectKey};
use serde_json::json;

use crate::member::Member;

/// For each kind that has been listed: the owners of each of its objects, by UID.
type OwnersByKind = HashMap<GroupKind, HashMap<String, Vec<OwnerReference>>>;

impl Member {
    /// Cuts every chain of owners that leads from a claim to the object with this UID.
    pub(super) async fn spare_volumes(&self, id: &ObjectId, uid: &str) -> anyhow::Result<()> {
        let resource = ApiResource::erase::<PersistentVolumeClaim>(&());
        let claims =
            self.server.list_metadata(&resource, id.key.namespace()).await.context("cannot list volume claims")?;
        let mut doomed = HashMap::from([(uid.to_owned(), true)]);
        let mut owners_by_kind = OwnersByKind::new();
        for ObjectMeta { namespace, name, resource_version, owner_references, .. } in claims {
            let key = ObjectKey::new(&namespace.unwrap_or_default(), &name.unwrap_or_default());
            let (owners, mut staying) = (owner_references.unwrap_or_default(), Vec::new());
            for owner in &owners {
                if !doomed.contains_key(&owner.uid) {
                    // A pod's own claims are scratch space.
                    let falls = owner.kind != "Pod" && self.descends_from(owner, id, uid, &mut owners_by_kind).await?;
                    doomed.insert(owner.uid.clone(), falls);
                }
                match doomed[&owner.uid] {
                    true => self.stop_adopting(owner, &key.namespace).await?,
                    false => staying.push(owner),
                }
            }
            if staying.len() < owners.len() {
                let patch = json!({"metadata": {"resourceVersion": resource_version, "ownerReferences": staying}});
                self.server.object(&resource, &key).patch(&Patch::Merge(patch)).await?;
                tracing::info!(member = self.server.name(), claim = %key, owner = %id, "kept a claim whose owner moves away");
            }
        }
        Ok(())
    }

    /// Costs one list for each kind of owner, however many claims there are.
    async fn descends_from(
        &self,
        owner: &OwnerReference,
        ancestor: &ObjectId,
        ancestor_uid: &str,
        listed: &mut OwnersByKind,
    ) -> anyhow::Result<bool> {
        let (mut open, mut seen) = (vec![owner.clone()], HashSet::new());
        while let Some(OwnerReference { api_version, kind, uid, .. }) = open.pop() {
            if uid == ancestor_uid {
                return Ok(true);
            }
            let kind = GroupKind::new(&api_version, &kind);
            let served = self.state.lock().kinds.apis().and_then(|apis| apis.preferred(&kind).cloned());
            let Some(served) = served.filter(|_| seen.insert(uid.clone())) else { continue };
            if !listed.contains_key(&kind) {
                let namespace = ancestor.key.namespace().filter(|_| served.namespaced);
                let objects = self.server.list_metadata(&served.resource, namespace).await?;
                listed.insert(
                    kind.clone(),
                    objects.into_iter().filter_map(|it| it.uid.zip(it.owner_references)).collect(),
                );
            }
            open.extend(listed[&kind].get(&uid).into_iter().flatten().cloned());
        }
        Ok(false)
    }

    /// A StatefulSet that is set to delete its claims would otherwise make itself their owner again.
    async fn stop_adopting(&self, owner: &OwnerReference, namespace: &str) -> anyhow::Result<()> {
        if (owner.api_version.as_str(), owner.kind.as_str()) != ("apps/v1", "StatefulSet") {
            return Ok(());
        }
        let resource = ApiResource::erase::<StatefulSet>(&());
        let key = ObjectKey::new(namespace, &owner.name);
        let policy = json!({"persistentVolumeClaimRetentionPolicy": {"whenDeleted": "Retain", "whenScaled": "Retain"}});
        let patch = Patch::Merge(json!({"metadata": {"uid": owner.uid}, "spec": policy}));
        self.server.object(&resource, &key).patch(&patch).await?;
        Ok(())
    }
}
