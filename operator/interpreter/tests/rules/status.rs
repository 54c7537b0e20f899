use std::collections::BTreeMap;

use jiff::Timestamp;
use pennant_crds::work::{AggregatedStatusItem, Health};
use pennant_interpreter::Interpreter;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{object, run, table};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Reflection {
    case: String,
    kind: String,
    observed: Value,
    report: Option<Value>,
    health: Health,
}

pub fn member_objects() -> impl Iterator<Item = Value> {
    table::<Reflection>(include_str!("tables/reflect.yaml")).into_iter().map(|row| object(&row.kind, &row.observed))
}

#[test]
fn a_members_object_is_reflected_and_judged() {
    let interpreter = Interpreter::default();
    for row in table::<Reflection>(include_str!("tables/reflect.yaml")) {
        let observed = object(&row.kind, &row.observed);
        assert_eq!(run(interpreter.reflect_status(&observed)), row.report, "{}", row.case);
        assert_eq!(run(interpreter.health(&observed)), row.health, "{}", row.case);
    }
}

fn item(cluster: &str, status: Option<Value>) -> AggregatedStatusItem {
    AggregatedStatusItem { cluster_name: cluster.into(), applied: true, status, ..Default::default() }
}

fn aggregate(template: &Value, items: &[AggregatedStatusItem], now: &str) -> Option<Value> {
    run(Interpreter::default().aggregate_status(template, items, now.parse::<Timestamp>().unwrap()))
}

const NOON: &str = "2026-01-01T12:00:00.5Z";
const LATER: &str = "2026-01-01T13:00:00Z";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Aggregation {
    case: String,
    kind: String,
    #[serde(default)]
    template: Value,
    reports: BTreeMap<String, Option<Value>>,
    /// Conditions are written as `type=status reason: message`.
    want: Option<Value>,
}

fn with_short_conditions(mut status: Value) -> Value {
    for condition in status.get_mut("conditions").and_then(Value::as_array_mut).into_iter().flatten() {
        let [type_, status, reason, message] =
            ["type", "status", "reason", "message"].map(|f| condition[f].as_str().unwrap());
        *condition = format!("{type_}={status} {reason}: {message}").into();
    }
    status
}

#[test]
fn reports_add_up_to_a_status_that_is_written_once() {
    for row in table::<Aggregation>(include_str!("tables/aggregate.yaml")) {
        let mut template = object(&row.kind, &row.template);
        template["metadata"]["generation"] = 5.into();
        let mut items: Vec<_> = row.reports.into_iter().map(|(cluster, report)| item(&cluster, report)).collect();
        let status = aggregate(&template, &items, NOON);
        assert_eq!(status.clone().map(with_short_conditions), row.want, "{}", row.case);

        items.reverse();
        assert_eq!(aggregate(&template, &items, NOON), status, "{}: in another order", row.case);
        if let Some(status) = status {
            template["status"] = status.clone();
            let again = aggregate(&template, &items, LATER);
            assert_eq!(again.is_none(), Interpreter::default().finished(&template), "{}", row.case);
            assert_eq!(again.unwrap_or(status.clone()), status, "{}: a second time", row.case);
        }
    }
}

fn deployment(replicas: i64) -> Value {
    object("apps/v1/Deployment", &json!({"metadata": {"generation": 5}, "spec": {"replicas": replicas}}))
}

fn report(template_generation: i64, [desired, existing, updated, available]: [i64; 4]) -> Option<Value> {
    Some(json!({
        "generation": 1, "observedGeneration": 1, "resourceTemplateGeneration": template_generation,
        "desiredReplicas": desired, "replicas": existing, "updatedReplicas": updated,
        "readyReplicas": available, "availableReplicas": available,
    }))
}

#[test]
fn a_transition_time_moves_only_with_the_conditions_status() {
    let mut template = deployment(1);
    template["status"] = aggregate(&template, &[item("a", None), item("b", None)], NOON).unwrap();
    let times = |items: &[AggregatedStatusItem]| {
        let available = &aggregate(&template, items, LATER).unwrap()["conditions"][0];
        json!([available["lastTransitionTime"], available["lastUpdateTime"]])
    };
    let ready = item("a", report(5, [1; 4]));
    assert_eq!(times(&[ready.clone(), item("b", None)]), json!(["2026-01-01T12:00:00Z", LATER]));
    assert_eq!(times(&[ready]), json!([LATER, LATER]));
}

#[test]
fn a_member_that_refused_the_manifest_is_not_current() {
    let refused = AggregatedStatusItem { applied: false, ..item("a", report(5, [1; 4])) };
    let status = aggregate(&deployment(1), &[refused], NOON).unwrap();
    assert_eq!(json!([status["observedGeneration"], status["conditions"][0]["status"]]), json!([null, "Unknown"]));
}

/// Every state of two members that each run the template's two replicas, judged as `kubectl rollout status` judges.
#[test]
fn rollout_status_succeeds_exactly_when_every_member_has_finished() {
    let states: Vec<(i64, [i64; 4])> = [4, 5]
        .into_iter()
        .flat_map(|generation| (0..=3).map(move |existing| (generation, existing)))
        .flat_map(|(generation, existing)| (0..=existing.min(2)).map(move |updated| (generation, existing, updated)))
        .flat_map(|(generation, existing, updated)| {
            (0..=existing).map(move |up| (generation, [2, existing, updated, up]))
        })
        .collect();
    for kind in ["Deployment", "StatefulSet"] {
        let mut template = deployment(2);
        template["kind"] = kind.into();
        template["status"] = json!({"observedGeneration": 5});
        for (a, b) in states.iter().flat_map(|a| states.iter().map(move |b| (a, b))) {
            let items = [item("a", report(a.0, a.1)), item("b", report(b.0, b.1))];
            let status = aggregate(&template, &items, NOON).unwrap();
            let [existing, updated, available] =
                ["replicas", "updatedReplicas", "availableReplicas"].map(|field| status[field].as_i64().unwrap_or(0));
            let content = match kind {
                "Deployment" => updated >= 2 && existing <= updated && available >= updated,
                _ => updated >= 2 && available >= 2,
            };
            let finished = [a, b].iter().all(|state| **state == (5, [2; 4]));
            assert_eq!(status["observedGeneration"] == 5 && content, finished, "{kind} with {a:?} and {b:?}");
        }
    }
}

/// Two members that are to run `each`, judged as kstatus judges a StatefulSet, which has no conditions to go by.
#[test]
fn a_template_that_helm_manages_is_current_exactly_when_every_member_has_finished() {
    let mut template = deployment(2);
    template["kind"] = "StatefulSet".into();
    template["metadata"]["annotations"] = json!({"meta.helm.sh/release-name": "web"});
    for each in [[2, 2], [1, 1], [1, 0], [3, 2]] {
        let states = |desired| {
            let counts = (0..=4).flat_map(|existing| (0..=existing).map(move |updated| (existing, updated)));
            counts.flat_map(move |(existing, updated)| (0..=existing).map(move |up| [desired, existing, updated, up]))
        };
        for (a, b) in states(each[0]).flat_map(|a| states(each[1]).map(move |b| (a, b))) {
            let status = aggregate(&template, &[item("a", report(5, a)), item("b", report(5, b))], NOON).unwrap();
            let [existing, updated, ready] =
                ["replicas", "updatedReplicas", "readyReplicas"].map(|field| status[field].as_i64().unwrap_or(0));
            assert!(updated <= existing && ready <= existing, "the hub refuses {status}");
            let current = status["conditions"].is_null() && [existing, updated, ready] == [2; 3];
            assert_eq!(current, [a, b] == each.map(|desired| [desired; 4]), "{a:?} and {b:?}");
        }
    }
}

#[test]
fn an_annotation_chooses_between_sums_and_proportions() {
    let items = [item("a", report(5, [2; 4])), item("b", report(5, [2; 4]))];
    for (annotations, replicas) in [
        (json!({}), 4),
        (json!({"pennant.dev/replica-counts": "Proportional"}), 2),
        (json!({"pennant.dev/replica-counts": "Summed", "meta.helm.sh/release-name": "web"}), 4),
    ] {
        let mut template = deployment(2);
        template["metadata"]["annotations"] = annotations.clone();
        assert_eq!(aggregate(&template, &items, NOON).unwrap()["replicas"], replicas, "{annotations}");
    }
}
