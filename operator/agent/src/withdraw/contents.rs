//! What deleting a Namespace or a CRD would take along.

use anyhow::{Context, bail};
use futures::{StreamExt, TryStreamExt, stream};
use kube::api::ObjectMeta;
use pennant_crds::keys;
use pennant_interpreter::Contents;
use pennant_runtime::discovery::Apis;
use pennant_runtime::object::GroupKind;

use crate::member::Member;
use crate::member::order::Manifest;

const LISTS_AT_ONCE: usize = 8;

/// Ordered by weight: one foreign object decides. Each carries an example.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Held {
    Nothing,
    /// Objects that are likely on their way out.
    Leaving(String),
    Foreign(String),
}

impl Member {
    /// From fresh discovery and live lists. Any gap in them is an error, and never an empty result.
    pub(super) async fn contents(&self, contents: Contents, container: &Manifest) -> anyhow::Result<Held> {
        let apis = Apis::read(&self.server).await?;
        let (kinds, namespace): (Vec<_>, _) = match contents {
            Contents::Namespace => {
                if let Some(failing) = apis.failing().first() {
                    bail!("cannot tell whether the namespace is empty while the member's {failing} is failing");
                }
                // What cannot be both listed and deleted is not stored in the namespace.
                let stored =
                    apis.kinds().filter_map(|(kind, versions)| Some((kind, versions.iter().find(|it| it.deletable)?)));
                (stored.filter(|(_, served)| served.namespaced).collect(), Some(&*container.id.key.name))
            }
            Contents::CustomResources => {
                let spec = container.body.unpack()["spec"].take();
                let text = |value: &serde_json::Value| value.as_str().unwrap_or_default().into();
                let wanted = GroupKind { group: text(&spec["group"]), kind: text(&spec["names"]["kind"]) };
                let found =
                    apis.kinds().find(|(kind, _)| **kind == wanted).and_then(|(kind, it)| Some((kind, it.first()?)));
                let Some(found) = found else { return Ok(Held::Foreign("instances that cannot be listed".into())) };
                (vec![found], None)
            }
        };
        let lists = kinds.into_iter().map(|(kind, served)| async move {
            let listed = self.server.list_metadata(&served.resource, namespace).await;
            let objects = listed.with_context(|| format!("cannot list {}", served.resource.plural))?;
            anyhow::Ok(objects.iter().map(|object| classify(kind, object, &self.agent.hub_id)).max())
        });
        let found: Vec<_> =
            stream::iter(lists.collect::<Vec<_>>()).buffer_unordered(LISTS_AT_ONCE).try_collect().await?;
        Ok(found.into_iter().flatten().max().unwrap_or(Held::Nothing))
    }
}

fn classify(kind: &GroupKind, object: &ObjectMeta, hub_id: &str) -> Held {
    if pennant_interpreter::made_by_kubernetes(&kind.group, &kind.kind, object) {
        return Held::Nothing;
    }
    let example = format!("{} {}", kind.kind, object.name.as_deref().unwrap_or_default());
    let ours = object.labels.as_ref().and_then(|labels| labels.get(keys::HUB)).is_some_and(|hub| hub == hub_id);
    let owned = object.owner_references.as_ref().is_some_and(|owners| !owners.is_empty());
    if ours || owned || object.deletion_timestamp.is_some() { Held::Leaving(example) } else { Held::Foreign(example) }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_kubernetes_makes_counts_as_nothing() {
        let owner = json!({"apiVersion": "v1", "kind": "Pod", "name": "p", "uid": "u"});
        let (leaving, foreign) = (|| Held::Leaving("ConfigMap a".into()), || Held::Foreign("ConfigMap a".into()));
        for (metadata, want) in [
            (json!({"name": "kube-root-ca.crt"}), Held::Nothing),
            (json!({"name": "a", "labels": {keys::HUB: "us"}}), leaving()),
            (json!({"name": "a", "ownerReferences": [owner]}), leaving()),
            (json!({"name": "a", "deletionTimestamp": "2027-01-01T00:00:00Z"}), leaving()),
            (json!({"name": "a", "labels": {keys::HUB: "them"}}), foreign()),
            (json!({"name": "a"}), foreign()),
        ] {
            let object = serde_json::from_value(metadata.clone()).unwrap();
            assert_eq!(classify(&GroupKind::new("v1", "ConfigMap"), &object, "us"), want, "{metadata}");
        }
        assert!(foreign() > leaving() && leaving() > Held::Nothing);
    }
}
