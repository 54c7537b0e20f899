use pennant_crds::keys;
use serde_json::{Value, json};

use super::*;

fn policy(kind: Kind, spec: &str) -> DynamicObject {
    let mut spec: Value = serde_saphyr::from_str(spec).unwrap();
    spec.as_object_mut().unwrap().entry("resourceSelectors").or_insert(json!([{"apiVersion": "v1", "kind": "Pod"}]));
    let namespace = matches!(kind, Kind::PropagationPolicy | Kind::OverridePolicy).then_some("team");
    serde_json::from_value(json!({"metadata": {"namespace": namespace}, "spec": spec})).unwrap()
}

/// Each row is a piece of a spec, which goes where `frame` has `@`, and the one finding that it must give: `refused`
/// or `warned`, and how its field ends. Nothing is wanted for a sound one.
#[track_caller]
fn assert_findings(kind: Kind, frame: &str, rows: &[(&str, &str)]) {
    for (piece, want) in rows {
        let Findings { refusals, warnings } = check(kind, &policy(kind, &frame.replace('@', piece)), None);
        let got: Vec<_> =
            refusals.iter().map(|f| ("refused", f)).chain(warnings.iter().map(|f| ("warned", f))).collect();
        let agrees = match (want.split_once(' '), &got[..]) {
            (None, []) => true,
            (Some((verdict, field)), [(given, finding)]) => {
                verdict == *given && finding.field.ends_with(field) && finding.problem.contains("; ")
            }
            _ => false,
        };
        assert!(agrees, "{kind:?} {piece}: wanted {want:?} with a cause and a fix, got {got:?}");
    }
}

const LABEL_SELECTORS: &[(&str, &str)] = &[
    ("{}", ""),
    ("{matchLabels: {a.test/b: ''}, matchExpressions: [{key: a, operator: Exists}]}", ""),
    ("{matchExpressions: [{key: a, operator: NotIn, values: [b]}]}", ""),
    ("{matchLabels: {a b: c}}", "refused labelSelector.matchLabels[a b]"),
    ("{matchLabels: {a: b c}}", "refused labelSelector.matchLabels[a]"),
    ("{matchExpressions: [{key: '', operator: Exists}]}", "refused matchExpressions[0].key"),
    ("{matchExpressions: [{key: a, operator: in, values: [b]}]}", "refused matchExpressions[0].operator"),
    ("{matchExpressions: [{key: a, operator: In}]}", "refused matchExpressions[0].values"),
    ("{matchExpressions: [{key: a, operator: Exists, values: [b]}]}", "refused matchExpressions[0].values"),
    ("{matchExpressions: [{key: a, operator: In, values: [b, '*']}]}", "refused matchExpressions[0].values[1]"),
];

#[test]
fn resource_selectors_are_checked_in_all_four_kinds() {
    use Kind::*;
    for (kind, elsewhere) in [
        (PropagationPolicy, "refused spec.resourceSelectors[0].namespace"),
        (OverridePolicy, "refused spec.resourceSelectors[0].namespace"),
        (ClusterPropagationPolicy, ""),
        (ClusterOverridePolicy, ""),
    ] {
        let rows = [
            ("apiVersion: apps/v1, kind: Deployment, namespace: team", ""),
            ("apiVersion: v1, kind: Pod, namespace: other", elsewhere),
            ("apiVersion: '', kind: Pod", "refused apiVersion"),
            ("apiVersion: /v1, kind: Pod", "refused apiVersion"),
            ("apiVersion: apis/apps/v1, kind: Pod", "refused apiVersion"),
            ("apiVersion: v1, kind: ''", "refused kind"),
            ("apiVersion: v1, kind: Pod, name: a, labelSelector: {}", "warned labelSelector"),
            ("apiVersion: v1, kind: Pod, name: '', labelSelector: {}", ""),
        ];
        assert_findings(kind, "{resourceSelectors: [{@}]}", &rows);
        assert_findings(kind, "{resourceSelectors: [{apiVersion: v1, kind: Pod, labelSelector: @}]}", LABEL_SELECTORS);
    }
}

#[test]
fn retained_fields_are_paths_that_a_member_can_own() {
    let rows = [
        ("spec.template.spec.containers[name=app].resources", ""),
        ("metadata.annotations['example.test/key']", ""),
        ("/spec/replicas", "refused spec.retainFields[1]"),
        ("spec.ports[0]", "refused spec.retainFields[1]"),
        ("status", "refused spec.retainFields[1]"),
        ("metadata.labels", "refused spec.retainFields[1]"),
    ];
    for kind in [Kind::PropagationPolicy, Kind::ClusterPropagationPolicy] {
        assert_findings(kind, r#"{retainFields: [spec.replicas, "@"]}"#, &rows);
    }
}

#[test]
fn cluster_selectors_are_checked_wherever_they_stand() {
    let rows = [
        ("fieldSelector: {matchExpressions: [{key: zone, operator: In, values: [a]}]}, zoneMatchBehavior: Any", ""),
        ("fieldSelector: {matchExpressions: [{key: region, operator: In}]}", "refused matchExpressions[0].values"),
        ("zoneMatchBehavior: Any", "warned zoneMatchBehavior"),
    ];
    let weight =
        "{placement: {replicaScheduling: {weightPreference: {staticWeightList: [{weight: 1, targetCluster: {@}}]}}}}";
    let overflow = "{placement: {clusterAffinities: [{affinityName: a, overflowAffinities: [{affinityName: b, @}]}]}}";
    for (kind, frame) in [
        (Kind::PropagationPolicy, "{placement: {clusterAffinity: {@}}}"),
        (Kind::PropagationPolicy, "{placement: {clusterAffinities: [{affinityName: a, @}]}}"),
        (Kind::PropagationPolicy, overflow),
        (Kind::PropagationPolicy, weight),
        (Kind::OverridePolicy, "{targetCluster: {@}}"),
        (Kind::OverridePolicy, "{overrideRules: [{overriders: {}, targetCluster: {@}}]}"),
    ] {
        assert_findings(kind, frame, &rows);
        assert_findings(kind, &frame.replace('@', "labelSelector: @"), LABEL_SELECTORS);
    }
}

#[test]
fn failover_and_taint_policies() {
    let rows = [
        ("aliasLabelName: a.test/id, jsonPath: '{.id}'", ""),
        ("aliasLabelName: a b, jsonPath: '{.id}'", "refused rules[0].aliasLabelName"),
        ("aliasLabelName: pennant.dev/hub, jsonPath: '{.id}'", "refused rules[0].aliasLabelName"),
        ("aliasLabelName: a, jsonPath: .id", "refused rules[0].jsonPath"),
    ];
    let frame = "{failover: {cluster: {purgeMode: Directly, statePreservation: {rules: [{@}]}}}}";
    assert_findings(Kind::PropagationPolicy, frame, &rows);
    let graceful = "{failover: {application: {decisionConditions: {}, statePreservation: {rules: []}@}}}";
    assert_findings(Kind::PropagationPolicy, graceful, &[("", "warned application.statePreservation")]);

    let rows = [("key: a", ""), ("key: a b", "refused taints[0].key"), ("key: a, value: b c", "refused value")];
    assert_findings(Kind::ClusterTaintPolicy, "{taints: [{effect: NoExecute, @}]}", &rows);
}

#[test]
fn propagation_specs() {
    let rows = [
        ("clusterAffinities: [{affinityName: a b}]", "refused spec.placement.clusterAffinities[0].affinityName"),
        (
            "clusterAffinities: [{affinityName: a, overflowAffinities: [{affinityName: b c}]}]",
            "refused overflowAffinities[0].affinityName",
        ),
        ("spreadConstraints: [{spreadByField: zone}, {spreadByLabel: a.test/rack}]", ""),
        ("spreadConstraints: [{spreadByLabel: a b}]", "refused spreadByLabel"),
        ("spreadConstraints: [{maxGroups: 3000000000}]", "refused spec"),
        ("workloadAffinity: {affinity: {groupByLabelKey: ''}}", "refused .affinity.groupByLabelKey"),
        ("workloadAffinity: {antiAffinity: {groupByLabelKey: a b}}", "refused antiAffinity.groupByLabelKey"),
        ("clusterTolerations: [{operator: Exists}, {key: a, effect: NoExecute}]", ""),
        ("clusterTolerations: [{key: a, effect: noschedule}]", "warned effect"),
        ("clusterTolerations: [{key: a, tolerationSeconds: 300}]", ""),
        ("clusterTolerations: [{key: a, effect: NoSchedule, tolerationSeconds: 300}]", "warned tolerationSeconds"),
        ("replicaScheduling: {weightPreference: {dynamicWeight: AvailableReplicas}}", ""),
        ("replicaScheduling: {replicaSchedulingType: Duplicated, weightPreference: {}}", "warned weightPreference"),
        ("replicaScheduling: {replicaDivisionPreference: Aggregated, weightPreference: {}}", "warned weightPreference"),
        (
            "replicaScheduling: {weightPreference: \
             {dynamicWeight: AvailableReplicas, staticWeightList: [{weight: 1, targetCluster: {}}]}}",
            "warned staticWeightList",
        ),
    ];
    assert_findings(Kind::ClusterPropagationPolicy, "{placement: {@}}", &rows);

    let rows = [
        ("association: true", "warned spec.association"),
        ("resourceSelectors: [{apiVersion: v1, kind: Event}]", "warned spec.resourceSelectors[0]"),
    ];
    assert_findings(Kind::PropagationPolicy, "{@}", &rows);
}

#[test]
fn overriders() {
    let rows = [
        ("labelsOverrider: [{operator: add, value: {a.test/b: c}}]", ""),
        ("labelsOverrider: [{operator: add, value: {not a key: c}}]", "refused labelsOverrider[0].value[not a key]"),
        ("labelsOverrider: [{operator: add, value: {a: '${b}'}}]", "refused value[a]"),
        ("labelsOverrider: [{operator: remove, value: {karmada.io/managed: ''}}]", "refused [karmada.io/managed]"),
        ("annotationsOverrider: [{operator: add, value: {A.test/b: 'any ${text'}}]", ""),
        ("annotationsOverrider: [{operator: add, value: {a b: c}}]", "refused annotationsOverrider[0].value[a b]"),
        ("annotationsOverrider: [{operator: add, value: {work.karmada.io/name: c}}]", "refused /name]"),
        ("imageOverrider: [{component: Tag, operator: remove, predicate: {path: /spec/image}}]", ""),
        ("imageOverrider: [{component: Tag, operator: remove, predicate: {path: image}}]", "refused predicate.path"),
        ("imageOverrider: [{component: Tag, operator: remove, predicate: {path: /kind}}]", "refused predicate.path"),
        ("plaintext: [{path: /metadata/labels/a.test~1b, operator: add, value: c}]", ""),
        ("plaintext: [{path: /spec/template/metadata/name, operator: remove}]", ""),
        ("plaintext: [{path: /spec/a, operator: add}]", "warned plaintext[0].value"),
        ("plaintext: [{path: spec.replicas, operator: remove}]", "refused plaintext[0].path"),
        ("plaintext: [{path: /a~b, operator: remove}]", "refused path"),
        ("plaintext: [{path: /apiVersion, operator: replace, value: v2}]", "refused path"),
        ("plaintext: [{path: /metadata/name, operator: replace, value: a}]", "refused path"),
        ("plaintext: [{path: /metadata/namespace, operator: replace, value: a}]", "refused path"),
        ("plaintext: [{path: /metadata/labels/karmada.io~1managed, operator: remove}]", "refused path"),
        ("fieldOverrider: [{fieldPath: /data/a, yaml: [{subPath: /kind, operator: add, value: false}]}]", ""),
        ("fieldOverrider: [{fieldPath: data/a, json: [{subPath: /a, operator: remove}]}]", "refused fieldPath"),
        ("fieldOverrider: [{fieldPath: /data/a, json: [{subPath: a, operator: remove}]}]", "refused json[0].subPath"),
        ("fieldOverrider: [{fieldPath: /data/a, yaml: [{subPath: /a, operator: add}]}]", "refused yaml[0].value"),
        ("fieldOverrider: [{fieldPath: /a, json: [{subPath: /a, operator: remove, value: 1}]}]", "refused value"),
    ];
    assert_findings(Kind::OverridePolicy, "{overrideRules: [{overriders: {@}}]}", &rows);
    assert_findings(Kind::ClusterOverridePolicy, "{overrideRules: [{overriders: {@}}]}", &rows);
}

#[test]
fn variables_are_checked_in_every_value() {
    for (overrider, field) in [
        ("imageOverrider: [{component: Registry, operator: replace, value: '@'}]", "imageOverrider[0].value"),
        ("commandOverrider: [{containerName: a, operator: add, value: [b, '@']}]", "commandOverrider[0].value[1]"),
        ("argsOverrider: [{containerName: a, operator: add, value: ['@']}]", "argsOverrider[0].value[0]"),
        ("annotationsOverrider: [{operator: add, value: {a: '@'}}]", "annotationsOverrider[0].value[a]"),
        ("fieldOverrider: [{fieldPath: /a, yaml: [{subPath: /b, operator: add, value: '@'}]}]", "yaml[0].value"),
        ("plaintext: [{path: /a, operator: add, value: {b: [1, '@']}}]", "plaintext[0].value"),
    ] {
        let rule =
            |expands| format!("{{overrideRules: [{{expandVariables: {expands}, overriders: {{{overrider}}}}}]}}");
        let (refused, warned) = (format!("refused {field}"), format!("warned {field}"));
        let expanded =
            [("${cluster.labels.a}.test", ""), ("$${HOME}", ""), ("${HOME}", &refused), ("${cluster.name", &refused)];
        assert_findings(Kind::OverridePolicy, &rule(true), &expanded);
        assert_findings(Kind::OverridePolicy, &rule(false), &[("${HOME}", ""), ("${cluster.name}", &warned)]);
    }
    let label =
        "{overrideRules: [{expandVariables: true, overriders: {labelsOverrider: [{operator: add, value: {@}}]}}]}";
    let rows = [("a: 'in-${cluster.name}'", ""), ("a: b c", "refused [a]"), ("'${cluster.name}': a", "refused }]")];
    assert_findings(Kind::OverridePolicy, label, &rows);
}

#[test]
fn the_deprecated_form_is_checked_too() {
    let old = policy(Kind::OverridePolicy, "{overriders: {plaintext: [{path: /kind, operator: remove}]}}");
    let Findings { refusals, warnings } = check(Kind::OverridePolicy, &old, None);
    assert_eq!((&*refusals[0].field, &*warnings[0].field), ("spec.overriders.plaintext[0].path", "spec.overriders"));
}

#[test]
fn only_a_cluster_wide_override_selects_rbac() {
    let (frame, role) = ("{resourceSelectors: [@]}", "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role}");
    assert_findings(Kind::OverridePolicy, frame, &[(role, "refused spec.resourceSelectors[0]")]);
    assert_findings(Kind::ClusterOverridePolicy, frame, &[(role, "")]);
    assert_findings(Kind::PropagationPolicy, frame, &[(role, "")]);
}

#[test]
fn an_update_keeps_the_id_and_is_not_held_to_newer_rules_unless_it_edits_the_spec() {
    let version = |id: &str, label: &str| {
        let spec = format!("{{placement: {{spreadConstraints: [{{spreadByLabel: {label}}}]}}}}");
        let mut policy = policy(Kind::PropagationPolicy, &spec);
        policy.labels_mut().insert(keys::POLICY_ID.to_owned(), id.to_owned());
        policy
    };
    let stored = version("first", "not a key");
    for (sent, want) in [
        (version("first", "not a key"), vec![]),
        (version("first", "nor this"), vec!["spec.placement.spreadConstraints[0].spreadByLabel"]),
        (version("other", "not a key"), vec!["metadata.labels[propagationpolicy.karmada.io/permanent-id]"]),
    ] {
        let refusals = check(Kind::PropagationPolicy, &sent, Some(&stored)).refusals;
        assert_eq!(refusals.iter().map(|refusal| &refusal.field).collect::<Vec<_>>(), want);
    }
}

#[test]
fn a_refusal_stays_short_however_much_is_wrong() {
    let selector =
        format!("{{apiVersion: v1, kind: Pod, labelSelector: {{matchLabels: {{{}: b}}}}}},", "a".repeat(900));
    let sent = policy(Kind::OverridePolicy, &format!("{{resourceSelectors: [{}]}}", selector.repeat(100)));
    let refusals = check(Kind::OverridePolicy, &sent, None).refusals;
    assert_eq!(refusals.len(), 20);
    assert!(refusals.iter().all(|refusal| refusal.field.len() < 400));
}
