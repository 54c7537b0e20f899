//! Finding what was once applied and is no longer in the input.

use std::collections::{BTreeSet, HashSet};

use anyhow::{Context, bail};
use kube::api::ApiResource;
use pennant_crds::keys;
use pennant_engine::inert;
use pennant_runtime::discovery::{Apis, Served};
use pennant_runtime::object::{GroupKind, ObjectId};
use serde_json::Value;

use super::endpoint::{Address, Endpoint, METADATA, explain, together};
use super::plan::Home;
use super::record;
use crate::delete::removal::Doomed;

/// kubectl's.
const DEFAULT_KINDS: [&str; 16] = [
    "core/v1/ConfigMap",
    "core/v1/Endpoints",
    "core/v1/PersistentVolumeClaim",
    "core/v1/Pod",
    "core/v1/ReplicationController",
    "core/v1/Secret",
    "core/v1/Service",
    "batch/v1/Job",
    "batch/v1/CronJob",
    "networking.k8s.io/v1/Ingress",
    "apps/v1/DaemonSet",
    "apps/v1/Deployment",
    "apps/v1/ReplicaSet",
    "apps/v1/StatefulSet",
    "core/v1/Namespace",
    "core/v1/PersistentVolume",
];

/// The kinds to look through. A command that is confined to a namespace prunes outside it only what is listed.
/// `promised` kinds are new to the hub, which therefore has nothing of them.
pub fn kinds(allowlist: &[String], apis: &Apis, promised: &[&Address], home: &Home) -> anyhow::Result<Vec<Served>> {
    let mut kinds: Vec<Served> = Vec::new();
    let listed: Vec<&str> = allowlist.iter().map(String::as_str).collect();
    for entry in if listed.is_empty() { &DEFAULT_KINDS[..] } else { &listed } {
        let [group, version, kind] = entry.split('/').collect::<Vec<_>>()[..] else {
            bail!("--prune-allowlist: write {entry:?} as GROUP/VERSION/Kind, such as core/v1/ConfigMap");
        };
        let api_version = if matches!(group, "core" | "") { version.to_owned() } else { format!("{group}/{version}") };
        let find = |(api_version, kind)| apis.find(&GroupKind::new(api_version, kind), api_version);
        let is_promised = promised.iter().any(|it| it.id.kind == GroupKind::new(&api_version, kind));
        if !listed.is_empty() && !is_promised && find((&api_version, kind)).is_none() {
            bail!("--prune-allowlist: the hub does not serve {entry}");
        }
        for served in inert::template_types((&api_version, kind)).filter_map(find) {
            if (served.namespaced || !home.enforced || !listed.is_empty()) && !kinds.contains(served) {
                kinds.push(Served::clone(served));
            }
        }
    }
    Ok(kinds)
}

/// `kept` is everything that the command has applied or generated.
pub async fn find(
    hub: &Endpoint,
    kinds: &[Served],
    labels: &str,
    kept: &[&Address],
    home: &Home,
) -> anyhow::Result<Vec<Doomed>> {
    let visited = kept.iter().filter_map(|address| address.id.key.namespace());
    let namespaces: BTreeSet<_> = visited.chain(home.enforced.then_some(&*home.namespace)).collect();
    let places = kinds.iter().flat_map(|served| match served.namespaced {
        true => namespaces.iter().map(|namespace| (&served.resource, Some(*namespace))).collect(),
        false => vec![(&served.resource, None)],
    });
    let list = async |(resource, namespace): (&ApiResource, Option<&str>)| {
        let listed = hub.list(resource, namespace, labels, Some(METADATA)).await.map_err(explain);
        let listed = listed.with_context(|| format!("cannot list {} to prune them", resource.plural))?;
        anyhow::Ok(listed.into_iter().map(|object| (Address::of(resource, &object), object)).collect::<Vec<_>>())
    };
    let mut spared: HashSet<ObjectId> = kept.iter().flat_map(|address| with_containers(address)).collect();
    let mut doomed = Vec::new();
    for list in together(places.map(list)).await {
        for (address, object) in list? {
            if may_prune(&address.id, &object) && spared.insert(address.id.clone()) {
                doomed.push(Doomed::listed(address, &object));
            }
        }
    }
    Ok(doomed)
}

/// The object, and those whose deletion would take it along.
fn with_containers(Address { resource, id }: &Address) -> [ObjectId; 3] {
    let definition = format!("{}.{}", resource.plural, resource.group);
    [
        id.clone(),
        ObjectId::new("v1", "Namespace", "", &id.key.namespace),
        ObjectId::new("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", &definition),
    ]
}

fn may_prune(id: &ObjectId, object: &Value) -> bool {
    let (metadata, name) = (&object["metadata"], &*id.key.name);
    let is_controlled = metadata["ownerReferences"].as_array().into_iter().flatten().any(|it| it["controller"] == true);
    let is_the_hubs = id.kind.is_core("Namespace")
        && ([keys::SYSTEM_NAMESPACE, keys::CLUSTER_NAMESPACE].contains(&name)
            || name.starts_with(keys::EXECUTION_NAMESPACE_PREFIX));
    record::of(object).is_some() && metadata["deletionTimestamp"].is_null() && !is_controlled && !is_the_hubs
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_a_user_has_applied_may_be_pruned() {
        let applied = json!({record::LAST_APPLIED: "{}"});
        for (name, metadata, want) in [
            ("shop", json!({"annotations": applied}), true),
            ("shop", json!({}), false),
            ("shop", json!({"annotations": applied, "ownerReferences": [{"controller": true}]}), false),
            (keys::SYSTEM_NAMESPACE, json!({"annotations": applied}), false),
            ("karmada-es-one", json!({"annotations": applied}), false),
        ] {
            let id = ObjectId::new("v1", "Namespace", "", name);
            assert_eq!(may_prune(&id, &json!({"metadata": metadata})), want, "{name} {metadata}");
        }
    }
}
