//! How long one decision takes: `cargo bench -p pennant-engine`.

use std::collections::{BTreeMap, BTreeSet};
use std::hint::black_box;
use std::sync::Arc;
use std::time::Instant;

use pennant_crds::policy::Placement;
use pennant_crds::work::ReplicaRequirements;
use pennant_engine::matching::{Policy, PolicyIndex, PolicyKey, Subject};
use pennant_engine::placement::{Cluster, Request, Reservations, schedule};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

const CLUSTERS: usize = 1000;
const TEMPLATES: usize = 100_000;
const PLACEMENTS: [&str; 7] =
    ["duplicated", "static", "dynamic", "aggregated", "spread", "spread-dynamic", "spread-impossible"];

fn main() {
    PLACEMENTS.into_iter().for_each(decide);
    [10, 10_000].into_iter().for_each(claim);
    whole_fleet();
}

fn report<T>(what: &str, run: impl Fn() -> T) {
    let time = |_| {
        let start = Instant::now();
        black_box(run());
        start.elapsed()
    };
    let mut times = Vec::from_iter((0..1001).map(time));
    times.sort();
    println!("{what:<55} median {:>9.1?}, fastest {:>9.1?}", times[times.len() / 2], times[0]);
}

fn typed<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

/// 20 regions of 3 zones, on 3 providers. Each cluster has 2 classes of nodes with 4 sizes of free room.
fn fleet() -> Vec<Arc<Cluster>> {
    let cluster = |i: usize| {
        let room = |size: usize| {
            let free =
                json!({"cpu": format!("{}m", 700 * size + i), "memory": format!("{}Gi", 3 * size), "pods": "80"});
            json!({"nodes": 1 + i % 5, "free": free})
        };
        let class = |pool: &str| json!({"labels": {"pool": pool}, "room": Vec::from_iter((1..=4).map(room))});
        let resources = Vec::from_iter((0..60).map(|kind| json!({"name": "things", "kind": format!("Kind{kind}")})));
        Arc::new(Cluster::from(&typed(json!({
            "metadata": {"name": format!("member-{i:04}"), "labels": {"env": "prod", "team": format!("t{}", i % 7)}},
            "spec": {
                "syncMode": "Push",
                "provider": format!("p{}", i % 3),
                "region": format!("r{}", i % 20),
                "zones": [format!("z{}", i % 60)],
            },
            "status": {
                "conditions": [{"type": "Ready", "status": "True", "reason": "", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"}],
                "apiEnablements": [{"groupVersion": "apps/v1", "resources": resources}],
                "resourceSummary": {"nodeClasses": [class("general"), class("batch")]},
            },
        }))))
    };
    (0..CLUSTERS).map(cluster).collect()
}

fn placement(name: &str) -> Placement {
    let weight = |i: usize| json!({"targetCluster": {"clusterNames": [format!("member-{i:04}")]}, "weight": 1 + i % 9});
    let divided = |field: &str, value: Value| json!({"replicaSchedulingType": "Divided", field: value});
    let scheduling = match name {
        "static" => divided("weightPreference", json!({"staticWeightList": Vec::from_iter((0..CLUSTERS).map(weight))})),
        "dynamic" | "spread-dynamic" => divided("weightPreference", json!({"dynamicWeight": "AvailableReplicas"})),
        "aggregated" => divided("replicaDivisionPreference", json!("Aggregated")),
        _ => Value::Null,
    };
    let by = |field: &str, min: usize, max: usize| json!({"spreadByField": field, "minGroups": min, "maxGroups": max});
    let spread = match name {
        "spread" | "spread-dynamic" => vec![by("region", 5, 10), by("provider", 2, 3), by("cluster", 50, 200)],
        "spread-impossible" => vec![by("region", 5, 5), by("cluster", 300, 300)],
        _ => Vec::new(),
    };
    typed(json!({
        "clusterAffinity": {"labelSelector": {"matchLabels": {"env": "prod"}}},
        "replicaScheduling": scheduling,
        "spreadConstraints": spread,
    }))
}

fn request<'a>(placement: &'a Placement, requirements: &'a ReplicaRequirements, replicas: i32) -> Request<'a> {
    static NONE: BTreeSet<String> = BTreeSet::new();
    static UNSTUCK: BTreeMap<String, i32> = BTreeMap::new();
    Request {
        api_version: "apps/v1",
        kind: "Kind7",
        uid: "uid",
        placement,
        replicas: Some(replicas),
        requirements: Some(requirements),
        components: &[],
        current: &[],
        active_term: None,
        previous_placement: None,
        fresh: false,
        required_clusters: None,
        barred_clusters: &NONE,
        evicted_from: &NONE,
        stuck: &UNSTUCK,
    }
}

/// Claims and places every template once, each under a policy of its own, with the placements in turn.
fn whole_fleet() {
    let (clusters, reservations, mut index) = (fleet(), Reservations::default(), PolicyIndex::default());
    let placements: Vec<_> = PLACEMENTS[..6].iter().map(|name| placement(name)).collect();
    let (requirements, labels) = (typed(json!({"resourceRequest": {"cpu": "500m", "memory": "1Gi"}})), BTreeMap::new());
    (0..TEMPLATES).for_each(|i| drop(index.insert(policy(i))));
    let start = Instant::now();
    for (i, placement) in (0..TEMPLATES).zip(placements.iter().cycle()) {
        let name = &format!("app-{i}");
        let subject = Subject { group: "apps", kind: "Deployment", namespace: Some("default"), name, labels: &labels };
        assert!(index.claim(&subject, None).is_some());
        let request = Request { uid: name, ..request(placement, &requirements, 100 + (i % 400) as i32) };
        assert!(black_box(schedule(&request, &clusters, &reservations)).is_ok());
    }
    println!("{TEMPLATES} templates claimed and placed among {CLUSTERS} clusters in {:.1?}", start.elapsed());
}

fn policy(i: usize) -> Policy {
    let selector = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": format!("app-{i}")});
    let key = PolicyKey { namespace: Some("default".to_owned()), name: format!("policy-{i}") };
    Policy { key, id: i.to_string(), spec: typed(json!({"resourceSelectors": [selector]})) }
}

fn decide(name: &str) {
    let (clusters, placement, reservations) = (fleet(), placement(name), Reservations::default());
    let requirements = typed(json!({"resourceRequest": {"cpu": "500m", "memory": "1Gi"}}));
    let mut request = request(&placement, &requirements, 5000);
    let first = schedule(&request, &clusters, &reservations);
    assert_eq!(first.is_err(), name == "spread-impossible");
    let run = |request: &Request<'_>| schedule(black_box(request), &clusters, &reservations);
    report(&format!("{CLUSTERS} clusters, {name}: first decision"), || run(&request));
    if let Ok(first) = &first {
        (request.current, request.previous_placement) = (&first.clusters, Some(&placement));
        report(&format!("{CLUSTERS} clusters, {name}: settled"), || run(&request));
    }
}

fn claim(policies: usize) {
    let mut index = PolicyIndex::default();
    (0..policies).for_each(|i| drop(index.insert(policy(i))));
    let labels = &BTreeMap::new();
    let subject = Subject { group: "apps", kind: "Deployment", namespace: Some("default"), name: "app-7", labels };
    assert!(index.claim(&subject, None).is_some());
    report(&format!("one claim among {policies} by-name policies"), || index.claim(black_box(&subject), None));
}
