//! What each operation makes of a script's result.

use jiff::Timestamp;
use pennant_crds::config::Operation;
use pennant_crds::keys;
use pennant_crds::work::AggregatedStatusItem;
use serde_json::json;

use crate::{retain, scripted, widget};

#[tokio::test]
async fn an_edit_keeps_the_objects_identity() {
    for (body, want) in [
        ("desired.metadata.namespace = 'other'", "another metadata.namespace"),
        ("desired.metadata = nil", "another metadata.namespace"),
        ("desired.kind = 'Secret'", "another kind"),
        ("desired.metadata.labels = {a = 1}", "metadata.labels is not a map of strings"),
        ("desired = nil", "not a table"),
    ] {
        let error = retain(body, json!({}), json!({})).await.unwrap_err().to_string();
        assert!(error.contains(want), "{body}: {error}");
    }
    let mut object = widget(json!({}));
    object["metadata"]["resourceVersion"] = "7".into();
    object["metadata"]["labels"] = json!({keys::HUB: "us", "old": "1"});
    let text = "function Retain(d) d.metadata = {namespace = 'shop', name = 'w', uid = 'x', \
                labels = {new = '1', ['karmada.io/managed'] = 'false'}} return d end";
    let retained = scripted(&object, &[(Operation::Retain, text)]).retain(object.clone(), &object).await;
    object["metadata"]["labels"] = json!({keys::HUB: "us", "new": "1"});
    assert_eq!(retained, Ok(object));
}

#[tokio::test]
async fn several_components_outrank_replicas() {
    let pod = json!({"spec": {"containers": [{"resources": {"requests": {"cpu": 2}}}]}});
    let components = "local kube = require('kube') function GetComponents(o) local all = {} \
        for i = 1, o.spec.parts do all[i] = {name = 'p' .. i, replicas = i, \
        replicaRequirements = kube.accuratePodRequirements(o.spec.pod)} end return all end";
    let replicas = "function GetReplicas() return 9, {ResourceRequest = {cpu = 0.5}, nodeClaim = {}} end";
    let scripts = [(Operation::InterpretComponent, components), (Operation::InterpretReplica, replicas)];
    for (parts, scripts, want) in [
        (2, &scripts[..], Some((3, 2, "2"))),
        (1, &scripts[..], Some((9, 0, "0.5"))),
        (1, &scripts[..1], Some((1, 1, "2"))),
        (0, &scripts[..1], None),
    ] {
        let object = widget(json!({"parts": parts, "pod": pod}));
        let workload = scripted(&object, scripts).workload(&object).await.unwrap();
        let summary = workload.as_ref().map(|it| {
            let needs = it.requirements.as_ref().or_else(|| it.components[0].replica_requirements.as_ref());
            (it.replicas, it.components.len(), needs.unwrap().resource_request["cpu"].0.as_str())
        });
        assert_eq!(summary, want);
    }
}

#[tokio::test]
async fn dependencies_add_up_and_stay_in_the_namespace() {
    let (object, operation) = (widget(json!({})), Operation::InterpretDependency);
    let returning = |list: &str| format!("function GetDependencies() return {list} end");
    let named = returning(
        "{{apiVersion = 'v1', kind = 'Secret', name = 'b'}, {apiVersion = 'v1', kind = 'Secret', name = 'a'}}",
    );
    let selected = returning("{{apiVersion = 'v1', kind = 'ConfigMap', labelSelector = {matchLabels = {Name = 'w'}}}}");
    let scripts = [&named, &selected, &named, &returning("{}")].map(|text| text.clone());
    let scripts: Vec<_> = scripts.iter().map(|text| (operation, text.as_str())).collect();
    let needs = scripted(&object, &scripts).dependencies(&object).await.unwrap();
    let names: Vec<_> = needs.named.iter().map(|it| format!("{}/{}", it.namespace, it.name)).collect();
    assert_eq!(names, ["shop/a", "shop/b"]);
    assert_eq!(needs.selected.iter().map(|it| it.labels.to_string()).collect::<Vec<_>>(), ["Name=w"]);

    for (list, want) in [
        ("{{apiVersion = 'v1', kind = 'Secret', namespace = 'other', name = 'a'}}", "must be in shop"),
        ("{{apiVersion = 'v1', kind = 'Secret'}}", "a name or a labelSelector"),
        ("{{name = 'a'}}", "an apiVersion and a kind"),
        ("nil", "wrong form"),
    ] {
        let error = scripted(&object, &[(operation, &returning(list))]).dependencies(&object).await.unwrap_err();
        assert!(error.to_string().contains(want), "{list}: {error}");
    }
}

#[tokio::test]
async fn aggregation_gets_nil_for_no_clusters_and_gives_only_the_status() {
    let object = widget(json!({}));
    let text =
        "function AggregateStatus(o, items) if items then o.status = {first = items[1].clusterName} end return o end";
    let interpreter = scripted(&object, &[(Operation::AggregateStatus, text)]);
    let items = [AggregatedStatusItem { cluster_name: "one".into(), ..AggregatedStatusItem::default() }];
    assert_eq!(interpreter.aggregate_status(&object, &[], Timestamp::UNIX_EPOCH).await, Ok(None));
    assert_eq!(
        interpreter.aggregate_status(&object, &items, Timestamp::UNIX_EPOCH).await,
        Ok(Some(json!({"first": "one"})))
    );
}

#[tokio::test]
async fn a_result_of_the_wrong_type_is_an_error() {
    let object = widget(json!({}));
    for result in ["nil", "'true'", "-1", "1, 'cpu'", "1, {resourceRequest = {cpu = 'lots'}}"] {
        let text = format!(
            "function GetReplicas() return {result} end InterpretHealth, ReflectStatus = GetReplicas, GetReplicas"
        );
        let operations = [Operation::InterpretReplica, Operation::InterpretHealth, Operation::InterpretStatus];
        let interpreter = scripted(&object, &operations.map(|operation| (operation, text.as_str())));
        assert!(interpreter.workload(&object).await.is_err(), "{result}");
        assert!(interpreter.health(&object).await.is_err(), "{result}");
        assert!(interpreter.reflect_status(&object).await.is_err(), "{result}");
    }
}
