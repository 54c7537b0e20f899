use super::*;

fn defaulted(kind: Kind, sent: &str, stored: Option<&str>) -> DynamicObject {
    let stored = stored.map(object);
    let now = "2030-01-02T03:04:05.678Z".parse().unwrap();
    let mut sent = object(sent);
    apply(kind, &mut sent, &Context { namespace: "team", stored: stored.as_ref(), new_id: Uuid::max(), now });
    sent
}

fn object(yaml: &str) -> DynamicObject {
    let mut fields: Value = serde_saphyr::from_str(yaml).unwrap();
    fields.as_object_mut().unwrap().entry("metadata").or_insert(json!({}));
    serde_json::from_value(fields).unwrap()
}

#[test]
fn a_policy_gets_its_id_once() {
    let new_id = Uuid::max().to_string();
    for kind in [Kind::PropagationPolicy, Kind::ClusterPropagationPolicy] {
        let label = kind.id_label().unwrap();
        let with = |id| format!("metadata: {{labels: {{{label}: {id}}}}}");
        let (bare, first, other) = ("metadata: {}", with("first"), with("other"));
        for (case, sent, stored, want) in [
            ("created", bare, None, new_id.as_str()),
            ("created from an export", &first, None, &new_id),
            ("replaced by a manifest without it", bare, Some(first.as_str()), "first"),
            ("changed, which validation refuses", &other, Some(&first), "other"),
            ("stored before admission was on", &other, Some(bare), &new_id),
        ] {
            assert_eq!(defaulted(kind, sent, stored).labels()[label], want, "{kind:?} {case}");
        }
    }
}

#[test]
fn karmadas_finalizer_is_dropped_and_no_other() {
    let sent = "metadata: {finalizers: [karmada.io/propagation-policy-controller, example.test/keep]}";
    assert_eq!(defaulted(Kind::PropagationPolicy, sent, None).finalizers(), ["example.test/keep"]);
}

#[test]
fn nulls_are_dropped_except_from_an_overriders_value() {
    let sent = "spec: {targetCluster: null, overriders: {plaintext: [{path: null, value: {a: null}}]}}";
    let want = json!({"overriders": {"plaintext": [{"value": {"a": null}}]}});
    assert_eq!(defaulted(Kind::ClusterOverridePolicy, sent, None).data["spec"], want);
}

#[test]
fn only_namespaced_policies_confine_their_selectors() {
    let sent = "spec: {resourceSelectors: [{}, {namespace: ''}, {namespace: other}]}";
    let confined = json!([{"namespace": "team"}, {"namespace": "team"}, {"namespace": "other"}]);
    let unchanged = json!([{}, {"namespace": ""}, {"namespace": "other"}]);
    for (kind, want) in [
        (Kind::PropagationPolicy, &confined),
        (Kind::OverridePolicy, &confined),
        (Kind::ClusterPropagationPolicy, &unchanged),
        (Kind::ClusterOverridePolicy, &unchanged),
    ] {
        assert_eq!(&defaulted(kind, sent, None).data["spec"]["resourceSelectors"], want, "{kind:?}");
    }
}

#[test]
fn placements_are_completed() {
    for (sent, want) in [
        ("{}", "{}"),
        ("{spreadConstraints: [{}]}", "{spreadConstraints: [{spreadByField: cluster, minGroups: 1}]}"),
        (
            "{spreadConstraints: [{spreadByLabel: env, minGroups: 0}, {spreadByField: zone, minGroups: 2}]}",
            "{spreadConstraints: [{spreadByLabel: env, minGroups: 1}, {spreadByField: zone, minGroups: 2}]}",
        ),
        ("{replicaScheduling: {}}", "{replicaScheduling: {replicaDivisionPreference: Weighted}}"),
        (
            "{replicaScheduling: {replicaDivisionPreference: Aggregated}}",
            "{replicaScheduling: {replicaDivisionPreference: Aggregated}}",
        ),
        (
            "{replicaScheduling: {replicaSchedulingType: Duplicated}}",
            "{replicaScheduling: {replicaSchedulingType: Duplicated}}",
        ),
        ("{spreadConstraints: [7], replicaScheduling: text}", "{spreadConstraints: [7], replicaScheduling: text}"),
        ("[]", "[]"),
    ] {
        let got =
            defaulted(Kind::ClusterPropagationPolicy, &format!("spec: {{schedulerName: '', placement: {sent}}}"), None);
        let want = object(&format!("spec: {{schedulerName: default-scheduler, placement: {want}}}"));
        assert_eq!(got.data, want.data, "{sent}");
    }
}

#[test]
fn clusters_are_completed() {
    let dated = "{taints: [{key: a, effect: NoExecute, timeAdded: '2020-01-01T00:00:00Z'}]}";
    for (case, sent, stored, want) in [
        ("a lone zone", "{zone: a}", None, "{zones: [a]}"),
        ("beside an empty list", "{zone: a, zones: []}", None, "{zones: [a]}"),
        ("applied again", "{zone: a, zones: [a]}", Some("{zones: [a]}"), "{zones: [a]}"),
        ("both, left for the schema to refuse", "{zone: a, zones: [a]}", None, "{zone: a, zones: [a]}"),
        ("another zone, likewise", "{zone: b, zones: [a]}", Some("{zones: [a]}"), "{zone: b, zones: [a]}"),
        (
            "only NoExecute is dated",
            "{taints: [{key: a, effect: NoSchedule}, {key: a, effect: NoExecute}]}",
            None,
            "{taints: [{key: a, effect: NoSchedule}, {key: a, effect: NoExecute, timeAdded: '2030-01-02T03:04:05Z'}]}",
        ),
        ("a given time stays", dated, None, dated),
        ("a taint applied again keeps its time", "{taints: [{key: a, effect: NoExecute}]}", Some(dated), dated),
        (
            "a new value is a new taint",
            "{taints: [{key: a, value: b, effect: NoExecute}]}",
            Some(dated),
            "{taints: [{key: a, value: b, effect: NoExecute, timeAdded: '2030-01-02T03:04:05Z'}]}",
        ),
        ("no object at all", "text", Some("7"), "text"),
    ] {
        let stored = stored.map(|spec| format!("spec: {spec}"));
        let got = defaulted(Kind::Cluster, &format!("spec: {sent}"), stored.as_deref());
        assert_eq!(got.data, object(&format!("spec: {want}")).data, "{case}");
    }
}
