//! The rules for third-party kinds.

use std::collections::BTreeMap;

use jiff::Timestamp;
use pennant_crds::keys;
use pennant_crds::work::{AggregatedStatusItem, Health, ReplicaRequirements};
use pennant_interpreter::Interpreter;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{object, run, table};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Template {
    kind: String,
    spec: Value,
    /// The replicas, or each component as `name=replicas`, with what one pod requests.
    size: Option<String>,
    /// The field of the spec that takes a cluster's share.
    divided: Option<String>,
    #[serde(default)]
    needs: String,
    /// The member's spec, and the update's.
    retained: Option<(Value, Value)>,
}

fn templates() -> impl Iterator<Item = (Value, Template)> {
    let whole =
        |row: &Template| object(&row.kind, &json!({"metadata": {"name": "it", "namespace": "n"}, "spec": row.spec}));
    table::<Template>(include_str!("tables/bundled-specs.yaml")).into_iter().map(move |row| (whole(&row), row))
}

fn requests(needs: &Option<ReplicaRequirements>) -> String {
    needs.iter().flat_map(|it| &it.resource_request).map(|(name, amount)| format!(" {name}:{}", amount.0)).collect()
}

#[test]
fn a_template_is_sized_divided_and_searched_for_dependencies() {
    let interpreter = Interpreter::default();
    for (template, row) in templates() {
        let size = run(interpreter.workload(&template)).map(|workload| {
            let parts = workload.components.iter();
            let parts = parts.map(|it| format!("{}={}{}", it.name, it.replicas, requests(&it.replica_requirements)));
            let whole = || format!("{}{}", workload.replicas, requests(&workload.requirements));
            parts.reduce(|all, next| format!("{all}, {next}")).unwrap_or_else(whole)
        });
        assert_eq!(size, row.size, "{}", row.kind);

        let mut share = template.clone();
        row.divided.iter().for_each(|field| share["spec"][field] = 7.into());
        assert_eq!(run(interpreter.revise_replicas(template.clone(), 7)), share, "{}", row.kind);

        let needs = run(interpreter.dependencies(&template));
        let named = needs.named.iter().map(|it| format!("{}/{}", it.kind, it.name));
        let selected = needs.selected.iter().map(|it| format!("{}/{}", it.kind, it.labels));
        assert_eq!(named.chain(selected).collect::<Vec<_>>().join(" "), row.needs, "{}", row.kind);

        let (observed, want) = row.retained.unwrap_or((json!({"other": 1}), row.spec));
        assert_eq!(run(interpreter.retain(template, &json!({"spec": observed})))["spec"], want, "{}", row.kind);
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Fleet {
    case: String,
    kind: String,
    #[serde(default)]
    spec: Value,
    #[serde(default)]
    before: Value,
    /// Each copy's status. A copy is at generation 2, and the template at 5.
    members: BTreeMap<String, Value>,
    healthy: String,
    want: Option<Value>,
    #[serde(default)]
    finished: bool,
}

fn copy(row: &Fleet, status: &Value) -> Value {
    let metadata = json!({"generation": 2, "annotations": {keys::TEMPLATE_GENERATION: "5"}});
    object(&row.kind, &json!({"metadata": metadata, "spec": row.spec, "status": status}))
}

#[test]
fn copies_are_judged_and_add_up_to_a_status_that_is_written_once() {
    let interpreter = Interpreter::default();
    for row in table::<Fleet>(include_str!("tables/bundled-statuses.yaml")) {
        let item = |(cluster, status): (&String, _)| AggregatedStatusItem {
            cluster_name: cluster.clone(),
            applied: true,
            status: run(interpreter.reflect_status(&copy(&row, status))),
            health: run(interpreter.health(&copy(&row, status))),
            ..AggregatedStatusItem::default()
        };
        let mut items: Vec<_> = row.members.iter().map(item).collect();
        let healthy = items.iter().filter(|item| item.health == Health::Healthy).map(|item| item.cluster_name.as_str());
        assert_eq!(healthy.collect::<String>(), row.healthy, "{}", row.case);

        let mut template = copy(&row, &row.before);
        template["metadata"]["generation"] = 5.into();
        for _ in 0..2 {
            let status = run(interpreter.aggregate_status(&template, &items, Timestamp::UNIX_EPOCH));
            template["status"] = status.unwrap_or(template["status"].clone());
            assert_eq!(template["status"], row.want.clone().unwrap_or_default(), "{}", row.case);
            items.reverse();
        }
        assert_eq!(interpreter.finished(&template), row.finished, "{}", row.case);
    }
}

/// Each copy of `whole` that has `odd` in one place.
fn spoiled(whole: &Value, odd: &Value) -> Vec<Value> {
    let keys: Vec<String> = match whole {
        Value::Object(map) => map.keys().map(|key| format!("/{}", key.replace('/', "~1"))).collect(),
        Value::Array(list) => (0..list.len()).map(|at| format!("/{at}")).collect(),
        _ => Vec::new(),
    };
    let mut all = Vec::new();
    for key in keys {
        for part in spoiled(whole.pointer(&key).unwrap(), odd).into_iter().chain([odd.clone()]) {
            all.push(whole.clone());
            *all.last_mut().unwrap().pointer_mut(&key).unwrap() = part;
        }
    }
    all
}

#[test]
fn no_shape_of_an_object_causes_a_panic() {
    let rows = table::<Fleet>(include_str!("tables/bundled-statuses.yaml"));
    let copies = rows.iter().flat_map(|row| row.members.values().map(|status| copy(row, status)));
    let interpreter = Interpreter::default();
    for sound in templates().map(|(template, _)| template).chain(copies) {
        for odd in [json!(null), json!("é"), json!(i64::MAX), json!(i64::MIN), json!([1])] {
            for object in spoiled(&sound, &odd) {
                futures::executor::block_on(async {
                    let status = interpreter.reflect_status(&object).await.unwrap();
                    let item = AggregatedStatusItem { status, applied: true, ..AggregatedStatusItem::default() };
                    let items = [item.clone(), item];
                    interpreter.aggregate_status(&object, &items, Timestamp::UNIX_EPOCH).await.unwrap();
                    interpreter.health(&object).await.unwrap();
                    interpreter.dependencies(&object).await.unwrap();
                    interpreter.retain(object.clone(), &sound).await.unwrap();
                    _ = interpreter.workload(&object).await;
                });
            }
        }
    }
}
