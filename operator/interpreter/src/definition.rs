//! What a CRD, and the conventions that most controllers follow, say about a custom resource.

use std::collections::BTreeMap;
use std::sync::Arc;

use pennant_crds::config::{CustomizationTarget, Operation};
use pennant_crds::keys;
use pennant_crds::work::AggregatedStatusItem;
use pennant_runtime::hash::Hash;
use pennant_runtime::object::Raw;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::fields::{count, get, is_unset, items, items_mut, pick, set};
use crate::{Error, Workload, workload};

/// The first of these that an object has says whether it works.
const GOOD: [&str; 3] = ["Ready", "Available", "Healthy"];
/// Any of these that is true says that it does not, or not yet.
const BAD: [&str; 4] = ["Stalled", "Reconciling", "Degraded", "Failed"];

/// All that is kept of one version of a CRD.
#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Definition {
    scale: Option<Scale>,
    /// The schema has `status.conditions` or `status.observedGeneration`, so a controller is expected to speak.
    reports: bool,
    /// The fields without which the hub refuses a status.
    required: Vec<String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Scale {
    spec_replicas_path: String,
    status_replicas_path: String,
}

/// Skips nearly all of a CRD, which can be a megabyte.
pub fn digest(raw: &Raw) -> Option<Vec<(CustomizationTarget, Arc<Definition>)>> {
    #[derive(Deserialize)]
    struct Crd {
        spec: Spec,
    }
    #[derive(Deserialize)]
    struct Spec {
        group: String,
        names: Names,
        versions: Vec<Version>,
    }
    #[derive(Deserialize)]
    struct Names {
        kind: String,
    }
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Version {
        name: String,
        subresources: Subresources,
        schema: Validation,
    }
    #[derive(Default, Deserialize)]
    struct Subresources {
        scale: Option<Scale>,
    }
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Validation {
        #[serde(rename = "openAPIV3Schema")]
        root: Schema<Top>,
    }
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Top {
        status: Schema<BTreeMap<String, IgnoredAny>>,
    }
    #[derive(Default, Deserialize)]
    struct Schema<P: Default> {
        #[serde(default)]
        properties: P,
        #[serde(default)]
        required: Vec<String>,
    }

    let Spec { group, names, versions } = raw.parse_or_skip::<Crd>("CustomResourceDefinition")?.spec;
    let define = |Version { name, subresources, schema }| {
        let Schema { properties, required } = schema.root.properties.status;
        let reports = properties.contains_key("conditions") || properties.contains_key("observedGeneration");
        let target = CustomizationTarget { api_version: format!("{group}/{name}"), kind: names.kind.clone() };
        (target, Arc::new(Definition { scale: subresources.scale, reports, required }))
    };
    Some(versions.into_iter().map(define).collect())
}

/// The keys of a path like `.spec.replicas`.
fn keys_of(path: &str) -> Vec<&str> {
    path.split('.').skip(1).collect()
}

impl Definition {
    /// `None` for the operations that need no second look when a CRD changes.
    pub fn revision(&self, operation: Operation) -> Option<Hash> {
        match operation {
            Operation::Retain | Operation::InterpretComponent | Operation::InterpretDependency => None,
            _ => Some(Hash::of(self)),
        }
    }

    /// An object that leaves its replicas unset has none to divide: its controller chooses.
    pub fn workload(&self, object: &Value) -> Result<Option<Workload>, Error> {
        let Some(scale) = &self.scale else { return Ok(None) };
        let pointer = scale.spec_replicas_path.replace('/', "~1").replace('.', "/");
        let replicas = workload::parse(object, &pointer, "a 32-bit integer")?;
        // Only a convention puts a pod template there, so anything else is no error.
        let requirements = workload::requirements(object, "/spec/template/spec").ok().flatten();
        Ok(replicas.map(|replicas| Workload { replicas, requirements, components: Vec::new() }))
    }

    pub fn revise(&self, object: &mut Value, replicas: i32) {
        self.scale.iter().for_each(|scale| set(object, &keys_of(&scale.spec_replicas_path), replicas.into()));
    }

    pub fn retain(&self, desired: &mut Value, observed: &Value) {
        if let Some(scale) = &self.scale
            && desired["metadata"]["labels"][keys::RETAIN_REPLICAS] == "true"
            && let path = keys_of(&scale.spec_replicas_path)
            && !get(observed, &path).is_null()
        {
            set(desired, &path, get(observed, &path).clone());
        }
    }

    /// `None` until a controller that is expected to has said anything.
    pub fn healthy(&self, observed: &Value) -> Option<bool> {
        let status = &observed["status"];
        if self.reports && is_unset(status) {
            return None;
        }
        Some(is_well(status, count(&observed["metadata"]["generation"])))
    }

    /// One cluster's status as it is. Of several, only what can be said for all.
    pub fn aggregate(&self, clusters: &[AggregatedStatusItem]) -> Option<Value> {
        let mut clusters: Vec<_> = clusters.iter().collect();
        clusters.sort_by_key(|item| &item.cluster_name);
        let reports: Vec<&Value> = clusters.iter().filter_map(|item| item.status.as_ref()).collect();
        let first = *reports.first()?;
        if clusters.len() == 1 {
            return Some(first.clone());
        }
        let mut status = pick(first, &self.required.iter().map(String::as_str).collect::<Vec<_>>());
        if let Some(path) = self.scale.as_ref().map(|scale| keys_of(&scale.status_replicas_path)) {
            let path = path.get(1..)?;
            let sum = reports.iter().map(|report| count(get(report, path))).fold(0, i64::saturating_add);
            set(&mut status, path, sum.into());
        }
        // A cluster that says nothing leaves the fleet without a verdict.
        let complete = reports.len() == clusters.len();
        let least = reports.iter().map(|report| report["observedGeneration"].as_i64()).min().flatten();
        if let Some(least) = least.filter(|_| complete) {
            set(&mut status, &["observedGeneration"], least.into());
        }
        let standing = |report: &&&Value| {
            let verdict = verdict(report);
            (is_well(report, 0), !verdict.is_null(), count(&verdict["observedGeneration"]))
        };
        let conditions = &reports.iter().min_by_key(standing)?["conditions"];
        match conditions.is_array() && complete {
            true => {
                let shown = items(conditions).iter().filter(|own| may_speak_for(own, &reports));
                set(&mut status, &["conditions"], shown.cloned().collect());
            }
            false if status["conditions"].is_array() => set(&mut status, &["conditions"], Value::Array(Vec::new())),
            false => {}
        }
        Some(status)
    }
}

/// The whole status, with each `observedGeneration` counted in generations of the template and not of the copy.
pub fn reflect(observed: &Value) -> Option<Value> {
    let (mut status, metadata) = (observed["status"].clone(), &observed["metadata"]);
    let sent = metadata["annotations"][keys::TEMPLATE_GENERATION].as_str().and_then(|text| text.parse::<i64>().ok());
    let renumber = |holder: &mut Value| {
        if let Some((seen, sent)) = holder["observedGeneration"].as_i64().zip(sent) {
            let current = seen >= count(&metadata["generation"]);
            holder["observedGeneration"] = if current { sent } else { sent.saturating_sub(1) }.into();
        }
    };
    renumber(&mut status);
    items_mut(&mut status, "/conditions").iter_mut().for_each(renumber);
    (!is_unset(&status)).then_some(status)
}

fn condition<'a>(status: &'a Value, type_: &str) -> Option<&'a Value> {
    items(&status["conditions"]).iter().find(|condition| condition["type"] == type_)
}

/// One cluster's `Complete` or `Accepted` is not the fleet's. Its trouble is.
fn may_speak_for(own: &Value, reports: &[&Value]) -> bool {
    let type_ = own["type"].as_str().unwrap_or_default();
    own["status"] != "True"
        || BAD.contains(&type_)
        || reports.iter().all(|report| condition(report, type_).is_some_and(|it| it["status"] == "True"))
}

/// The condition that says whether the object works, or null.
fn verdict(status: &Value) -> &Value {
    GOOD.iter().find_map(|type_| condition(status, type_)).unwrap_or(&Value::Null)
}

fn is_well(status: &Value, generation: i64) -> bool {
    let is_current = |holder: &Value| holder["observedGeneration"].as_i64().is_none_or(|seen| seen >= generation);
    let verdict = verdict(status);
    is_current(status)
        && (verdict.is_null() || (verdict["status"] == "True" && is_current(verdict)))
        && BAD.iter().filter_map(|type_| condition(status, type_)).all(|bad| bad["status"] != "True")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn widget() -> Arc<Definition> {
        let status = json!({"required": ["phase"], "properties": {"conditions": {"type": "array"}}});
        let scale = json!({"specReplicasPath": ".spec.pool.size", "statusReplicasPath": ".status.size"});
        let version = json!({
            "name": "v1", "subresources": {"scale": scale},
            "schema": {"openAPIV3Schema": {"properties": {"spec": {}, "status": status}}},
        });
        let spec = json!({"group": "example.test", "names": {"kind": "Widget"}, "versions": [version, {"name": "v2"}]});
        let raw = serde_json::from_str(&json!({"metadata": {}, "spec": spec}).to_string()).unwrap();
        let versions = digest(&raw).unwrap();
        assert_eq!((versions[1].0.api_version.as_str(), &*versions[1].1), ("example.test/v2", &Definition::default()));
        versions[0].1.clone()
    }

    fn with(type_: &str, status: &str, seen: i64) -> Value {
        json!([{"type": type_, "status": status, "observedGeneration": seen}])
    }

    #[test]
    fn replicas_are_where_the_scale_subresource_says() {
        let replicas =
            |size| widget().workload(&json!({"spec": {"pool": {"size": size}}})).map(|it| Some(it?.replicas));
        assert_eq!([replicas(json!(3)), replicas(json!(null))], [Ok(Some(3)), Ok(None)]);
        assert!(replicas(json!("3")).unwrap_err().to_string().starts_with("spec.pool.size is not"));

        let mut object = json!({"metadata": {"labels": {keys::RETAIN_REPLICAS: "true"}}});
        widget().revise(&mut object, 2);
        assert_eq!(object["spec"], json!({"pool": {"size": 2}}));
        widget().retain(&mut object, &json!({"spec": {"pool": {"size": 7}}}));
        assert_eq!(object["spec"], json!({"pool": {"size": 7}}));
    }

    #[test]
    fn health_follows_the_standard_conditions() {
        for (status, want) in [
            (json!(null), None),
            (json!({"phase": "Any"}), Some(true)),
            (json!({"observedGeneration": 1}), Some(false)),
            (json!({"observedGeneration": 2, "conditions": with("Ready", "True", 2)}), Some(true)),
            (json!({"conditions": with("Ready", "True", 1)}), Some(false)),
            (json!({"conditions": with("Available", "Unknown", 2)}), Some(false)),
            (json!({"conditions": with("Stalled", "True", 2)}), Some(false)),
            (json!({"conditions": with("Stalled", "False", 2)}), Some(true)),
            (json!({"conditions": "text", "observedGeneration": "a hash"}), Some(true)),
        ] {
            assert_eq!(widget().healthy(&json!({"metadata": {"generation": 2}, "status": status})), want, "{status}");
        }
        assert_eq!(Definition::default().healthy(&json!({})), Some(true));
    }

    #[test]
    fn a_report_counts_in_the_templates_generations() {
        let metadata = json!({"generation": 9, "annotations": {keys::TEMPLATE_GENERATION: "4"}});
        let status = json!({"observedGeneration": 9, "conditions": with("Ready", "True", 8), "url": "x"});
        let want = json!({"observedGeneration": 4, "conditions": with("Ready", "True", 3), "url": "x"});
        assert_eq!(reflect(&json!({"metadata": metadata, "status": status})), Some(want));
    }

    #[test]
    fn the_template_shows_success_only_when_every_cluster_does() {
        let report = |ready, seen| {
            let conditions = with("Ready", ready, seen);
            Some(json!({"phase": "P", "url": "x", "size": 2, "observedGeneration": seen, "conditions": conditions}))
        };
        let summary = |ready, seen| {
            Some(json!({"phase": "P", "size": 4, "observedGeneration": seen, "conditions": with("Ready", ready, seen)}))
        };
        for (reports, want) in [
            (vec![], None),
            (vec![None], None),
            (vec![report("True", 2)], report("True", 2)),
            (vec![report("True", 2), None], Some(json!({"phase": "P", "size": 2}))),
            (vec![report("True", 2), report("True", 2)], summary("True", 2)),
            (vec![report("True", 2), report("False", 2)], summary("False", 2)),
            (vec![report("True", 2), report("True", 1)], summary("True", 1)),
        ] {
            let item = |status| AggregatedStatusItem { status, ..AggregatedStatusItem::default() };
            assert_eq!(widget().aggregate(&reports.into_iter().map(item).collect::<Vec<_>>()), want);
        }
    }

    #[test]
    fn no_condition_but_trouble_is_true_for_one_clusters_sake() {
        let (done, running) = (with("Complete", "True", 1), with("Complete", "False", 1));
        let failed = with("Failed", "True", 1);
        for (first, second, want) in [
            (&done, &done, &done),
            (&done, &running, &json!([])),
            (&done, &json!([]), &json!([])),
            (&running, &done, &running),
            (&done, &failed, &failed),
        ] {
            let clusters = [first, second].map(|conditions| AggregatedStatusItem {
                status: Some(json!({"conditions": conditions})),
                ..AggregatedStatusItem::default()
            });
            assert_eq!(widget().aggregate(&clusters).unwrap()["conditions"], *want, "{first} {second}");
        }
    }
}
