use futures::executor::block_on;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use pennant_crds::work::AggregatedStatusItem;
use pennant_interpreter::{Contents, Interpreter, contents, holds_data, made_by_kubernetes, pod_template, prune};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{object, run, table};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Pruning {
    case: String,
    kind: String,
    template: Value,
    /// The part of the spec that a client set. Left out, the template has no managedFields.
    chosen: Option<Value>,
    /// Left out, the template stays as it is.
    want: Option<Value>,
}

#[test]
fn what_the_hub_filled_in_is_pruned() {
    for row in table::<Pruning>(include_str!("tables/prune.yaml")) {
        let mut template = object(&row.kind, &row.template);
        let mut want = object(&row.kind, row.want.as_ref().unwrap_or(&row.template));
        if let Some(chosen) = &row.chosen {
            for object in [&mut template, &mut want] {
                object["metadata"]["managedFields"] = json!([{"fieldsV1": {}}, {"fieldsV1": {"f:spec": chosen}}]);
            }
        }
        prune(&mut template);
        assert_eq!(template, want, "{}", row.case);
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Retention {
    case: String,
    kind: String,
    desired: Value,
    observed: Value,
    /// An object, or the word `desired` or `observed`.
    want: Value,
}

#[test]
fn what_the_member_owns_is_retained() {
    let interpreter = Interpreter::default();
    for row in table::<Retention>(include_str!("tables/retain.yaml")) {
        let (desired, observed) = (object(&row.kind, &row.desired), object(&row.kind, &row.observed));
        let want = match row.want.as_str() {
            Some("desired") => desired.clone(),
            Some("observed") => observed.clone(),
            _ => object(&row.kind, &row.want),
        };
        assert_eq!(run(interpreter.retain(desired.clone(), &observed)), want, "{}", row.case);
        assert_eq!(run(interpreter.retain(desired, &want)), want, "{}: a second write", row.case);
    }
}

/// Copies of `value`, each with one part replaced by something of another shape.
fn damaged(value: &Value) -> Vec<Value> {
    let mut copies = vec![Value::Null, json!("text"), json!(i64::MIN), json!([[]]), json!({"": {}})];
    let steps: Vec<String> = match value {
        Value::Object(map) => map.keys().map(|key| format!("/{}", key.replace('/', "~1"))).collect(),
        Value::Array(list) => (0..list.len()).map(|index| format!("/{index}")).collect(),
        _ => Vec::new(),
    };
    for step in steps {
        for part in damaged(value.pointer(&step).unwrap()) {
            let mut copy = value.clone();
            *copy.pointer_mut(&step).unwrap() = part;
            copies.push(copy);
        }
    }
    copies
}

#[test]
fn an_object_of_any_shape_keeps_its_kind_and_causes_no_panic() {
    let interpreter = Interpreter::default();
    let rows = table::<Retention>(include_str!("tables/retain.yaml")).into_iter();
    let whole = rows.map(|row| object(&row.kind, &row.observed)).chain(crate::status::member_objects());
    for whole in whole {
        for mut broken in damaged(&whole) {
            let kind = broken["kind"].clone();
            assert_eq!(run(interpreter.retain(broken.clone(), &whole))["kind"], kind);
            assert_eq!(run(interpreter.retain(whole.clone(), &broken))["kind"], whole["kind"]);
            assert_eq!(run(interpreter.revise_replicas(broken.clone(), 2))["kind"], kind);
            let item = AggregatedStatusItem { status: Some(broken["status"].clone()), ..Default::default() };
            run(interpreter.aggregate_status(&broken, &[item.clone(), item], jiff::Timestamp::UNIX_EPOCH));
            run(interpreter.reflect_status(&broken));
            run(interpreter.health(&broken));
            run(interpreter.dependencies(&broken));
            _ = block_on(interpreter.workload(&broken));
            prune(&mut broken);
            assert_eq!(broken["kind"], kind);
        }
    }
}

#[test]
fn replicas_are_read_and_revised() {
    let interpreter = Interpreter::default();
    for (kind, spec, replicas, revised) in [
        ("apps/v1/Deployment", json!({"replicas": 3}), Some(3), json!({"replicas": 7})),
        ("apps/v1/Deployment", json!({}), Some(1), json!({"replicas": 7})),
        ("apps/v1/StatefulSet", json!({"replicas": 0}), Some(0), json!({"replicas": 7})),
        ("apps/v1/ReplicaSet", json!({"replicas": 2}), Some(2), json!({"replicas": 7})),
        ("batch/v1/Job", json!({"parallelism": 4}), Some(4), json!({"parallelism": 7})),
        (
            "batch/v1/Job",
            json!({"parallelism": 9, "completions": 8}),
            Some(8),
            json!({"parallelism": 7, "completions": 8}),
        ),
        ("v1/Pod", json!({}), Some(1), json!({})),
        ("apps/v1/DaemonSet", json!({}), None, json!({})),
        ("batch/v1/CronJob", json!({}), None, json!({})),
        ("example.test/v1/Deployment", json!({"replicas": 3}), None, json!({"replicas": 3})),
    ] {
        let template = object(kind, &json!({"spec": spec}));
        let read = run(interpreter.workload(&template)).map(|workload| (workload.replicas, workload.requirements));
        assert_eq!(read, replicas.map(|replicas| (replicas, None)), "{template}");
        assert_eq!(run(interpreter.revise_replicas(template, 7))["spec"], revised, "{kind}");
    }
}

#[test]
fn only_a_fixed_completion_count_is_divided() {
    let interpreter = Interpreter::default();
    for (kind, spec, read, after) in [
        ("batch/v1/Job", json!({"completions": 8}), Some(8), json!({"completions": 3})),
        ("batch/v1/Job", json!({"parallelism": 8}), None, json!({"parallelism": 8})),
        ("batch.volcano.sh/v1alpha1/Job", json!({"completions": 8}), None, json!({"completions": 8})),
    ] {
        let mut job = object(kind, &json!({"spec": spec}));
        assert_eq!(interpreter.completions(&job), read, "{job}");
        interpreter.set_completions(&mut job, 3);
        assert_eq!(job["spec"], after);
    }
}

#[test]
fn requirements_come_from_the_pod_spec() {
    let terms = json!({"nodeSelectorTerms": [{"matchExpressions": [{"key": "gpu", "operator": "Exists"}]}]});
    let pod = json!({
        "containers": [{"resources": {"requests": {"cpu": "250m"}}}, {"resources": {"limits": {"cpu": "1"}}}],
        "nodeSelector": {"disk": "ssd"}, "tolerations": [{"operator": "Exists"}], "priorityClassName": "high",
        "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}},
    });
    let want = json!({
        "namespace": "shop", "priorityClassName": "high", "resourceRequest": {"cpu": "1250m"},
        "nodeClaim": {"nodeSelector": {"disk": "ssd"}, "tolerations": [{"operator": "Exists"}], "hardNodeAffinity": terms},
    });
    for (kind, spec) in [("v1/Pod", pod.clone()), ("apps/v1/Deployment", json!({"template": {"spec": pod}}))] {
        let template = object(kind, &json!({"metadata": {"namespace": "shop"}, "spec": spec}));
        assert_eq!(json!(run(Interpreter::default().workload(&template)).unwrap().requirements), want, "{kind}");
    }
}

#[test]
fn an_error_names_the_field_and_not_its_value() {
    let template = object("apps/v1/Deployment", &json!({"spec": {"replicas": "hunter2"}}));
    let error = block_on(Interpreter::default().workload(&template)).unwrap_err();
    assert_eq!(error.to_string(), "spec.replicas is not a 32-bit integer; correct it in the template");
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct References {
    kind: String,
    spec: Value,
    want: Vec<String>,
}

#[test]
fn dependencies_are_sorted_distinct_and_in_the_same_namespace() {
    for row in table::<References>(include_str!("tables/dependencies.yaml")) {
        let template = object(&row.kind, &json!({"metadata": {"namespace": "shop"}, "spec": row.spec}));
        let found = run(Interpreter::default().dependencies(&template)).named;
        assert!(found.iter().all(|found| found.namespace == "shop" && found.api_version == "v1"));
        let names: Vec<String> = found.iter().map(|found| format!("{}/{}", found.kind, found.name)).collect();
        assert_eq!(names, row.want, "{}", row.kind);
    }
}

#[test]
fn facts_depend_on_group_and_kind() {
    for (group, kind, template, data, inside) in [
        ("apps", "DaemonSet", Some("/spec/template"), false, None),
        ("batch", "CronJob", Some("/spec/jobTemplate/spec/template"), false, None),
        ("", "Pod", Some(""), false, None),
        ("", "PersistentVolume", None, true, None),
        ("", "PersistentVolumeClaim", None, true, None),
        ("", "Namespace", None, false, Some(Contents::Namespace)),
        ("apiextensions.k8s.io", "CustomResourceDefinition", None, false, Some(Contents::CustomResources)),
    ] {
        let facts = |group| (pod_template(group, kind), holds_data(group, kind), contents(group, kind));
        assert_eq!(facts(group), (template, data, inside), "{kind}");
        assert_eq!(facts("example.test"), (None, false, None), "another group's {kind}");
    }
}

#[test]
fn only_what_every_namespace_gets_is_made_by_kubernetes() {
    let of = |account: &str| json!({"kubernetes.io/service-account.name": account});
    for (group, kind, metadata, want) in [
        ("", "ServiceAccount", json!({"name": "default"}), true),
        ("", "ServiceAccount", json!({"name": "app"}), false),
        ("", "ConfigMap", json!({"name": "kube-root-ca.crt"}), true),
        ("", "ConfigMap", json!({"name": "default"}), false),
        ("", "Secret", json!({"name": "default-token-x7k2p", "annotations": of("default")}), true),
        ("", "Secret", json!({"name": "default-token-x7k2p"}), false),
        ("", "Secret", json!({"name": "ci-login", "annotations": of("default")}), false),
        ("", "Event", json!({"name": "e"}), true),
        ("events.k8s.io", "Event", json!({"name": "e"}), true),
        ("example.test", "Event", json!({"name": "e"}), false),
    ] {
        assert_eq!(made_by_kubernetes(group, kind, &ObjectMeta::deserialize(&metadata).unwrap()), want, "{metadata}");
    }
}
