//! The four policy kinds. The webhook's own rules have their tables in its crate; these are the schema's.

use anyhow::{Result, ensure};
use pennant_e2e::conformance::Run;
use serde_json::{Value, json};

use super::{ACCEPTED, DryRun, fields, judge};
use crate::harness::Test;

const API: &str = "policy.karmada.io/v1alpha1";
const ID: &str = "propagationpolicy.karmada.io/permanent-id";

const PROPAGATION: &[(&str, &str)] = &[
    ("resourceSelectors: []", "spec.resourceSelectors .. at least 1"),
    ("resourceSelectors: [{apiVersion: a/b/c, kind: D}]", "spec.resourceSelectors[0].apiVersion .. as in a manifest"),
    ("preemption: Always", ACCEPTED),
    (
        "preemption: Always, resourceSelectors: [{apiVersion: v1, kind: Pod, name: ''}]",
        "spec.resourceSelectors .. a name",
    ),
    ("conflictResolution: Merge", "spec.conflictResolution .. Overwrite"),
    ("association: true, failover: {}, placement: null, priority: null", ACCEPTED),
    ("propagateDeps: true, failover: {application: {decisionConditions: {}}}", ACCEPTED),
    ("failover: {application: {decisionConditions: {}}}", "spec.failover.application .. propagateDeps"),
    (
        "propagateDeps: true, failover: {application: {decisionConditions: {}, purgeMode: Never, gracePeriodSeconds: 5}}",
        ".gracePeriodSeconds .. remove it",
    ),
    ("propagateDeps: true, failover: {application: {decisionConditions: {tolerationSeconds: -1}}}", "Seconds .. 0"),
    ("failover: {cluster: {}}", ACCEPTED),
    ("failover: {cluster: {purgeMode: Never}}", ".purgeMode .. tolerate the taint"),
    ("suspension: {dispatching: false, dispatchingOnClusters: {clusterNames: [a]}}", ACCEPTED),
    (
        "suspension: {dispatching: true, dispatchingOnClusters: {clusterNames: [a]}}",
        ".dispatchingOnClusters .. only one",
    ),
    ("schedulePriority: {priorityClassSource: PodPriorityClass, priorityClassName: a}", "Source .. KubePriorityClass"),
    ("placement: text", "spec.placement .. object"),
];

const PLACEMENT: &[(&str, &str)] = &[
    ("clusterAffinity: {}, clusterAffinities: [{affinityName: a}]", ".clusterAffinities .. named entry"),
    ("clusterAffinities: [{affinityName: a}, {affinityName: a}]", ".clusterAffinities .. name of its own"),
    ("clusterAffinities: [{affinityName: a23456789012345678901234567890123}]", "[0].affinityName .. 32"),
    ("clusterAffinity: {fieldSelector: {matchExpressions: [{key: rack, operator: In}]}}", "[0].key .. \"region\""),
    ("clusterAffinity: {fieldSelector: {matchExpressions: [{key: zone, operator: Gt}]}}", "[0].operator .. NotIn"),
    ("clusterAffinity: {zoneMatchBehavior: Some}", ".zoneMatchBehavior .. Exactly"),
    ("clusterTolerations: [{key: a}, {operator: Exists}]", ACCEPTED),
    ("clusterTolerations: [{key: a, operator: Lt, value: '1'}]", ".clusterTolerations .. Equal or Exists"),
    ("spreadConstraints: [{spreadByField: zone}, {spreadByField: provider, minGroups: 2, maxGroups: 0}]", ACCEPTED),
    ("spreadConstraints: [{spreadByLabel: a}, {spreadByLabel: b}, {}]", ACCEPTED),
    ("spreadConstraints: [{spreadByLabel: a}, {spreadByLabel: a}]", ".spreadConstraints .. merge them"),
    ("spreadConstraints: [{spreadByField: cluster}, {maxGroups: 2}]", ".spreadConstraints .. merge them"),
    ("spreadConstraints: [{spreadByField: zone, spreadByLabel: a}]", "[0].spreadByLabel .. one constraint for each"),
    ("spreadConstraints: [{minGroups: 3, maxGroups: 2}]", "[0].maxGroups .. raise it"),
    ("spreadConstraints: [{minGroups: -1}]", "[0].minGroups .. greater than or equal to 0"),
    (
        "workloadAffinity: {affinity: {groupByLabelKey: a}, antiAffinity: {groupByLabelKey: a}}",
        ".antiAffinity.groupByLabelKey .. a different label",
    ),
];

const OVERFLOWS: &str = "exclude: [b], overflowAffinities: [{affinityName: b}]";
const DYNAMIC: &str = "weightPreference: {dynamicWeight: AvailableReplicas}";

/// A term named `a`, and a replica strategy.
const OVERFLOW: &[(&str, &str, &str)] = &[
    (OVERFLOWS, DYNAMIC, ACCEPTED),
    (OVERFLOWS, "replicaDivisionPreference: Aggregated", ACCEPTED),
    (OVERFLOWS, "", ".replicaScheduling .. use Divided with"),
    (OVERFLOWS, "replicaSchedulingType: Duplicated", ".replicaScheduling .. use Divided with"),
    ("overflowAffinities: [{affinityName: b}]", DYNAMIC, "[0].overflowAffinities .. narrow it"),
    ("exclude: [b], overflowAffinities: [{affinityName: a}]", DYNAMIC, "[0].overflowAffinities .. repeated"),
    ("exclude: [b], overflowAffinities: [{affinityName: b}, {affinityName: b}]", DYNAMIC, "Affinities .. repeated"),
];

/// A static weight entry, and the rest of its strategy.
const WEIGHTS: &[(&str, &str, &str)] = &[
    ("weight: 1, minReplicas: 2, maxReplicas: 2", "", ACCEPTED),
    ("weight: 1", "replicaSchedulingType: Duplicated", ACCEPTED),
    ("weight: 0", "", "[0].weight .. greater than or equal to 1"),
    ("weight: 1, minReplicas: -1", "", "[0].minReplicas .. greater than or equal to 0"),
    ("weight: 1, minReplicas: 3, maxReplicas: 2", "", "[0].maxReplicas .. raise it"),
    ("weight: 1, maxReplicas: 2", "replicaSchedulingType: Duplicated", ".staticWeightList .. remove them"),
    ("weight: 1, minReplicas: 2", "replicaDivisionPreference: Aggregated", ".staticWeightList .. remove them"),
];

const OVERRIDE: &[(&str, &str)] = &[
    ("overriders: {}, overrideRules: [{overriders: {}}]", ACCEPTED),
    ("targetCluster: {}, overriders: {plaintext: [{path: /a, operator: add, value: [1, {b: c}]}]}", ACCEPTED),
    ("targetCluster: {}, overrideRules: [{overriders: {}}]", "spec.targetCluster .. move it"),
    (
        "overriders: {fieldOverrider: [{fieldPath: /a, json: [{subPath: /b, operator: remove}]}]}, \
         overrideRules: [{overriders: {}}]",
        "spec.overriders .. one more entry",
    ),
    ("overrideRules: [{overriders: {fieldOverrider: [{fieldPath: /a}]}}]", ".fieldOverrider[0] .. exactly one of"),
    ("overrideRules: [{overriders: {argsOverrider: [{containerName: a, operator: replace}]}}]", ".operator .. \"add\""),
    (
        "overrideRules: [{overriders: {plaintext: [{path: /metadata/name, operator: remove}]}}]",
        "spec.overrideRules[0].overriders.plaintext[0].path .. a second template",
    ),
];

pub fn tests() -> Vec<Test> {
    vec![
        Test::parallel("a_refused_propagation_policy_is_told_the_field_and_the_fix", propagation_refusals),
        Test::parallel("a_refused_override_policy_is_told_the_field_and_the_fix", override_refusals),
        Test::parallel("a_policy_keeps_its_id_and_its_scheduler", identity),
        Test::parallel("server_side_apply_may_empty_a_map", emptied_maps),
        // Reviews of this size in a debug build would hold up the other tests' policies.
        Test::alone("lists_are_accepted_up_to_their_limits", limits),
    ]
}

fn policy(kind: &str, mut spec: Value) -> Value {
    if spec["resourceSelectors"].is_null() {
        spec["resourceSelectors"] = json!([{"apiVersion": "v1", "kind": "ConfigMap", "name": "absent"}]);
    }
    json!({"apiVersion": API, "kind": kind, "metadata": {"name": "p"}, "spec": spec})
}

fn collection(run: &Run, kind: &str) -> String {
    let plural = kind.to_lowercase().replace("policy", "policies");
    if kind.starts_with("Cluster") {
        format!("/apis/{API}/{plural}")
    } else {
        format!("/apis/{API}/namespaces/{}/{plural}", run.namespace())
    }
}

/// Tries a spec as both the namespaced and the cluster-wide kind.
async fn check(run: &Run, kind: &str, case: &str, spec: Value, want: &str) -> Result<()> {
    for kind in [kind.to_owned(), format!("Cluster{kind}")] {
        let reply = DryRun::new(run).create(&collection(run, &kind), &policy(&kind, spec.clone())).await?;
        judge(&format!("{kind} {case}"), reply, want)?;
    }
    Ok(())
}

async fn propagation_refusals(run: Run) -> Result<()> {
    let overflow = OVERFLOW.iter().map(|(term, strategy, want)| {
        (format!("clusterAffinities: [{{affinityName: a, {term}}}], replicaScheduling: {{{strategy}}}"), want)
    });
    let weights = WEIGHTS.iter().map(|(entry, strategy, want)| {
        let weights = format!("weightPreference: {{staticWeightList: [{{targetCluster: {{}}, {entry}}}]}}");
        (format!("replicaScheduling: {{{weights}, {strategy}}}"), want)
    });
    let placements = PLACEMENT.iter().map(|(row, want)| (row.to_string(), want)).chain(overflow).chain(weights);
    let specs = PROPAGATION.iter().map(|(row, want)| (row.to_string(), want));
    for (spec, want) in specs.chain(placements.map(|(row, want)| (format!("placement: {{{row}}}"), want))) {
        check(&run, "PropagationPolicy", &spec, fields(&spec)?, want).await?;
    }
    Ok(())
}

async fn override_refusals(run: Run) -> Result<()> {
    for (spec, want) in OVERRIDE {
        check(&run, "OverridePolicy", spec, fields(spec)?, want).await?;
    }
    Ok(())
}

async fn identity(run: Run) -> Result<()> {
    let (hub, collection) = (run.fleet().hub(), collection(&run, "PropagationPolicy"));
    let (path, mut manifest) = (format!("{collection}/p"), policy("PropagationPolicy", json!({})));
    let created = hub.create(&collection, &manifest).await?;
    let id = &created["metadata"]["labels"][ID];
    ensure!(id.is_string(), "a new policy has no id: {created}");

    let applied = hub.apply(&path, &manifest).await?;
    manifest["metadata"]["resourceVersion"] = applied["metadata"]["resourceVersion"].clone();
    let replaced = hub.replace(&path, &manifest).await?;
    for (verb, stored) in [("apply", applied), ("replace", replaced)] {
        ensure!(&stored["metadata"]["labels"][ID] == id, "{verb} changed the id: {stored}");
        ensure!(stored["metadata"]["generation"] == 1, "{verb} of the same manifest counts as an edit: {stored}");
    }

    for (change, want) in [
        (json!({"metadata": {"labels": {ID: "other"}}}), "permanent-id] .. leave it out"),
        (json!({"spec": {"schedulerName": "other"}}), "spec.schedulerName .. create it again"),
    ] {
        judge(&change.to_string(), DryRun::new(&run).patch(&path, &change).await?, want)?;
    }
    Ok(())
}

async fn emptied_maps(run: Run) -> Result<()> {
    for (kind, full, emptied) in [
        ("PropagationPolicy", "suspension: {dispatching: true}", "suspension: {}"),
        ("PropagationPolicy", "placement: {clusterAffinity: {exclude: [a]}}", "placement: {}, priority: null"),
        ("OverridePolicy", "targetCluster: {exclude: [a]}", "targetCluster: {}"),
    ] {
        let (hub, path) = (run.fleet().hub(), format!("{}/p", collection(&run, kind)));
        let bare = hub.apply(&path, &policy(kind, json!({}))).await?;
        hub.apply(&path, &policy(kind, fields(full)?)).await?;
        let stored = hub.apply(&path, &policy(kind, fields(emptied)?)).await?;
        ensure!(stored["spec"] == bare["spec"], "{emptied} after {full} gave {}", stored["spec"]);
    }
    Ok(())
}

/// The API server bounds the work that CEL may do, and a policy at its limits must fit in that.
async fn limits(run: Run) -> Result<()> {
    fn list(length: usize, item: impl Fn(String) -> Value) -> Value {
        (0..length).map(|index| item(format!("n{index:031}"))).collect()
    }
    let selectors = |length| list(length, |name| json!({"apiVersion": "v1", "kind": "Pod", "name": name}));
    let term = |name| {
        let overflow = list(32, |name| json!({"affinityName": name.replace('n', "o")}));
        json!({"affinityName": name, "exclude": ["a"], "overflowAffinities": overflow})
    };
    let groups = json!({"clusterAffinities": list(64, term), "replicaScheduling": fields(DYNAMIC)?});
    let weights = list(5000, |name| json!({"targetCluster": {"clusterNames": [name]}, "weight": 1, "minReplicas": 1}));
    let weighted = json!({"replicaScheduling": {"weightPreference": {"staticWeightList": weights}}});
    let rules = |length| {
        let edit = json!({"fieldPath": "/data/a", "json": [{"subPath": "/b", "operator": "remove"}]});
        list(
            length,
            |name| json!({"targetCluster": {"clusterNames": [name]}, "overriders": {"fieldOverrider": [edit]}}),
        )
    };

    for (kind, case, spec, want) in [
        (
            "PropagationPolicy",
            "selectors",
            json!({"preemption": "Always", "resourceSelectors": selectors(5000)}),
            ACCEPTED,
        ),
        ("PropagationPolicy", "one more", json!({"resourceSelectors": selectors(5001)}), "Selectors .. at most 5000"),
        ("PropagationPolicy", "groups", json!({"placement": groups}), ACCEPTED),
        ("PropagationPolicy", "weights", json!({"placement": weighted}), ACCEPTED),
        ("OverridePolicy", "rules", json!({"overrideRules": rules(2000)}), ACCEPTED),
        ("OverridePolicy", "one more", json!({"overrideRules": rules(2001)}), "overrideRules .. at most 2000"),
    ] {
        judge(case, DryRun::new(&run).create(&collection(&run, kind), &policy(kind, spec)).await?, want)?;
    }
    Ok(())
}
