use k8s_openapi::api::apps::v1::{Deployment, StatefulSet};
use serde_json::json;

use super::*;

fn try_render(spec: Value) -> Result<Vec<Value>, Problem> {
    objects(&Install::example(spec), &Facts { default_image: "example.test/pennant:1".into(), ..Facts::default() })
}

fn find(spec: &Value, kind: &str, name: &str) -> Value {
    let objects = try_render(spec.clone()).unwrap();
    objects.into_iter().find(|object| object["kind"] == kind && object["metadata"]["name"] == name).unwrap_or_default()
}

fn pod(spec: &Value, component: Component) -> Value {
    find(spec, component.workload_kind(), &format!("main-{}", component.name()))["spec"]["template"]["spec"].take()
}

fn member(cluster: Value) -> Value {
    json!({"member": {"hub": {"kubeconfigSecretRef": {"name": "hub"}}, "cluster": cluster}})
}

#[test]
fn the_mode_decides_the_workloads() {
    let external_etcd =
        json!({"etcd": {"external": {"endpoints": ["https://etcd.test"], "secretRef": {"name": "etcd"}}}});
    for (spec, want) in [
        (json!({}), "etcd apiserver controller-manager webhook scheduler agent"),
        (external_etcd, "apiserver controller-manager webhook scheduler agent"),
        (json!({"externalHub": {"kubeconfigSecretRef": {"name": "hub"}}}), "webhook scheduler agent"),
        (member(json!({"name": "edge"})), "agent"),
    ] {
        let objects = try_render(spec).unwrap();
        let first_containers =
            objects.iter().filter_map(|object| object.pointer("/spec/template/spec/containers/0/name")?.as_str());
        assert_eq!(first_containers.collect::<Vec<_>>().join(" "), want);
    }
}

#[test]
fn the_default_workloads_hold_only_fields_that_kubernetes_knows() {
    for object in try_render(json!({})).unwrap() {
        let typed = match object["kind"].as_str().unwrap() {
            "Deployment" => json!(serde_json::from_value::<Deployment>(object.clone()).unwrap()),
            "StatefulSet" => json!(serde_json::from_value::<StatefulSet>(object.clone()).unwrap()),
            _ => continue,
        };
        assert!(crate::drift::satisfies(&typed, &object), "{object}");
    }
}

#[test]
fn a_component_wins_over_common_and_maps_merge() {
    let spec = json!({
        "common": {
            "env": [{"name": "A", "value": "common"}, {"name": "B", "value": "common"}],
            "resources": {"limits": {"memory": "1Gi"}},
            "tolerations": [{"key": "common"}],
            "nodeSelector": {"pool": "system", "disk": "any"},
        },
        "agent": {
            "env": [{"name": "A", "value": "own"}],
            "resources": {"requests": {"cpu": 1}},
            "tolerations": [{"key": "own"}],
            "nodeSelector": {"disk": "fast"},
        },
    });
    let agent = pod(&spec, Component::Agent);
    let container = &agent["containers"][0];
    assert_eq!(
        container["env"].as_array().unwrap()[2..],
        [json!({"name": "A", "value": "own"}), json!({"name": "B", "value": "common"})]
    );
    assert_eq!(container["resources"], json!({"requests": {"cpu": 1}, "limits": {"memory": "1Gi"}}));
    assert_eq!(agent["tolerations"], json!([{"key": "own"}]));
    assert_eq!(agent["nodeSelector"], json!({"pool": "system", "disk": "fast"}));
    assert_eq!(pod(&spec, Component::Etcd)["tolerations"], json!([{"key": "common"}]));
}

#[test]
fn stock_programs_take_the_common_registry_but_not_the_tag_or_flags() {
    let spec = json!({"common": {"replicas": 2, "image": {"registry": "mirror.test", "tag": "2"}, "extraArgs": {"log-format": "text"}}});
    let (agent, etcd) = (&pod(&spec, Component::Agent)["containers"][0], &pod(&spec, Component::Etcd)["containers"][0]);
    assert_eq!(agent["image"], "mirror.test/pennant:2");
    assert_eq!(etcd["image"], "mirror.test/etcd:3.6.5-0");
    let formats = |container: &Value| -> Vec<Value> {
        container["args"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|flag| flag.to_string().contains("log-format"))
            .cloned()
            .collect()
    };
    assert_eq!((formats(agent), formats(etcd)), (vec![json!("--log-format=text")], vec![]));
    assert_eq!(find(&spec, "StatefulSet", "main-etcd")["spec"]["replicas"], 1);
}

#[test]
fn given_resources_replace_the_default_requests() {
    let spec = json!({"agent": {"resources": {"limits": {"memory": "32Mi"}}}});
    let resources = &pod(&spec, Component::Agent)["containers"][0]["resources"];
    assert_eq!(*resources, json!({"limits": {"memory": "32Mi"}}));
}

#[test]
fn an_overlay_adds_and_removes() {
    let spec = json!({
        "common": {"podTemplate": {"spec": {"securityContext": {"runAsUser": null}, "runtimeClassName": "gvisor"}}},
        "agent": {"podTemplate": {"spec": {"containers": [{"name": "agent", "livenessProbe": {"$patch": "delete"}}]}}},
    });
    let agent = pod(&spec, Component::Agent);
    assert_eq!(agent["runtimeClassName"], "gvisor");
    assert_eq!((agent["securityContext"].get("runAsUser"), agent["containers"][0].get("livenessProbe")), (None, None));
    assert_eq!(agent["securityContext"]["runAsNonRoot"], true);
}

#[test]
fn a_bad_option_is_named_by_its_path() {
    for (spec, want) in [
        (json!({"common": {"affinity": {"nodeAfinity": {}}}}), "spec.common.affinity.nodeAfinity: no such field"),
        (json!({"etcd": {"env": [{"name": "A", "value": 1}]}}), "spec.etcd.env[0].value: invalid type"),
        (json!({"agent": {"sidecars": [{"name": "a", "port": 1}]}}), "spec.agent.sidecars[0].port: no such field"),
        (json!({"agent": {"sidecars": [{"name": "agent"}]}}), "spec.agent.sidecars[0].name: this is the name"),
        (json!({"webhook": {"podTemplate": {"hostNetwork": true}}}), "spec.webhook.podTemplate.hostNetwork: no such"),
        (
            json!({"agent": {"podTemplate": {"$patch": "delete", "spec": {"topologySpreadConstraints": ["x"]}}}}),
            "spec.agent.podTemplate.$patch: the whole of it",
        ),
        (json!({"common": {"strategy": {"$patch": "delete", "type": 1}}}), "spec.common.strategy.$patch: the whole"),
        (json!({"agent": {"podTemplate": {"spec": null}}}), "spec.agent.podTemplate: it removes the container agent"),
        (
            json!({"apiServer": {"podTemplate": {"metadata": {"labels": {"app.kubernetes.io/name": "x"}}}}}),
            "spec.apiServer.podTemplate: it changes app.kubernetes.io/name",
        ),
    ] {
        let message = try_render(spec).unwrap_err().to_string();
        assert!(message.starts_with(want), "{message}");
    }
}

#[test]
fn a_lone_replica_has_no_budget_unless_asked() {
    for (options, want) in [
        (json!({}), json!([null, null])),
        (json!({"replicas": 2}), json!([null, 1])),
        (json!({"replicas": 2, "disruptionBudget": {"enabled": false}}), json!([null, null])),
        (json!({"disruptionBudget": {"minAvailable": "50%"}}), json!(["50%", null])),
    ] {
        let budget = &find(&json!({"webhook": options}), "PodDisruptionBudget", "main-webhook")["spec"];
        assert_eq!(json!([budget["minAvailable"], budget["maxUnavailable"]]), want, "{options}");
    }
}

#[test]
fn a_member_declares_its_cluster_as_plain_text() {
    let cluster = json!({"name": "edge", "labels": {"a": "1", "b": ""}, "annotations": {"note": "x,y=$(POD_IP)"}, "zones": ["a", "b"]});
    let agent = pod(&member(cluster), Component::Agent);
    let args = agent["containers"][0]["args"].as_array().unwrap();
    assert_eq!(
        args[5..],
        [
            "--cluster-name=edge",
            "--cluster-labels=a=1,b=",
            "--cluster-zones=a,b",
            "--cluster-annotations=note=x,y=$$(POD_IP)"
        ]
    );
}

#[test]
fn alerts_are_about_this_install_only() {
    let rules = &find(&json!({}), "PrometheusRule", "main")["spec"]["groups"][0]["rules"];
    assert!(
        rules
            .as_array()
            .unwrap()
            .iter()
            .all(|rule| rule["expr"].as_str().unwrap().contains(r#"install="pennant/main""#))
    );
    assert!(find(&json!({"monitoring": {"enabled": false}}), "PodMonitor", "main").is_null());
}

#[test]
fn parts_that_would_clash_are_not_inherited() {
    let spec = json!({
        "common": {
            "service": {"type": "LoadBalancer", "loadBalancerClass": "a", "annotations": {"b": "c"}},
            "sidecars": [{"name": "proxy", "image": "proxy:1", "args": ["old"]}],
        },
        "webhook": {"service": {"type": "ClusterIP"}, "sidecars": [{"name": "proxy", "image": "proxy:2"}]},
    });
    let service = find(&spec, "Service", "main-webhook");
    assert_eq!(
        (service["spec"].get("loadBalancerClass"), &service["metadata"]["annotations"]),
        (None, &json!({"b": "c"}))
    );
    assert_eq!(find(&spec, "Service", "main-apiserver")["spec"]["loadBalancerClass"], "a");
    assert_eq!(pod(&spec, Component::Webhook)["containers"][1], json!({"name": "proxy", "image": "proxy:2"}));
}

#[test]
fn etcd_does_not_take_the_common_budget() {
    for budget in [json!({"maxUnavailable": "100%"}), json!({"enabled": false})] {
        let spec = json!({"common": {"disruptionBudget": budget}, "etcd": {"replicas": 3}});
        assert_eq!(find(&spec, "PodDisruptionBudget", "main-etcd")["spec"]["maxUnavailable"], 1, "{budget}");
    }
}
