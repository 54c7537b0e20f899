use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use k8s_openapi::jiff::Timestamp;
use pennant_crds::policy::ClusterTaintPolicySpec;
use pennant_crds::remedy::RemedySpec;
use pennant_crds::work::{GracefulEvictionTask, ResourceBindingSpec};
use pennant_engine::failover::{self, Cause, Progress, StateError};
use serde_json::json;

use crate::fixtures::{EVEN, Workload, fleet, yaml};

const DOWN: &str = "status: {conditions: []}";

fn at(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap()
}

fn conditions(ready: &str) -> Vec<Condition> {
    yaml(&format!(
        "[{{type: Ready, status: '{ready}', reason: R, message: '', lastTransitionTime: '2026-01-01T00:00:00Z'}}]"
    ))
}

#[test]
fn a_taint_evicts_when_its_shortest_toleration_ends() {
    let taints = "spec: {taints: [{key: a, effect: NoExecute, timeAdded: '1970-01-01T00:01:40Z'}, \
                  {key: b, effect: NoSchedule}]}";
    let cluster = &fleet(&[(1, taints)])[0];
    for (tolerations, want) in [
        ("[]", Some(Timestamp::MIN)),
        ("[{key: a, effect: NoSchedule}]", Some(Timestamp::MIN)),
        ("[{key: a}]", None),
        ("[{key: a, tolerationSeconds: 30}, {operator: Exists, tolerationSeconds: 20}, {key: a}]", Some(at(120))),
        ("[{key: a, tolerationSeconds: -5}]", Some(at(100))),
        ("[{key: a, tolerationSeconds: 9223372036854775807}]", Some(Timestamp::MAX)),
    ] {
        let deadline = failover::taint_deadline(cluster, &yaml::<Vec<_>>(tolerations));
        assert_eq!(deadline.map(|(at, _)| at), want, "{tolerations}");
    }
}

#[test]
fn a_workload_gives_up_one_cluster_in_each_period() {
    let behavior = yaml("decisionConditions: {tolerationSeconds: 10}");
    for (last, want) in [(None, 110), (Some(40), 110), (Some(105), 165)] {
        assert_eq!(failover::health_deadline(&behavior, at(100), last.map(at)), at(want));
    }
}

#[test]
fn the_hub_is_suspect_when_more_than_half_look_dead() {
    let leaving = "metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}, status: {conditions: []}";
    for (members, want) in [
        (&[][..], false),
        (&[DOWN, ""], false),
        (&[DOWN, DOWN, ""], true),
        (&[DOWN, leaving, ""], false),
        (&[DOWN, DOWN, "", ""], false),
    ] {
        let clusters = fleet(&members.iter().map(|patch| (1, *patch)).collect::<Vec<_>>());
        assert_eq!(failover::is_hub_suspect(clusters.iter().map(|it| &**it)), want, "{members:?}");
    }
}

#[test]
fn an_evicted_cluster_gets_nothing_back() {
    let (clusters, mut workload) = (fleet(&[(8, ""), (8, "")]), Workload::new(4, &[EVEN]));
    workload.evicted.insert("a".into());
    assert_eq!(workload.on(&clusters), "b=4");
    assert_eq!(workload.on(&clusters[..1]), "NoClusterFit: 0/1 clusters fit: 1 left by eviction");
}

#[test]
fn an_old_copy_stays_until_a_replacement_is_healthy() {
    let (over, waits, waits_for_ever) = (Progress::Over, Progress::Waiting(Some(at(600))), Progress::Waiting(None));
    let direct = "purgeMode: Directly";
    let with_state = "purgeMode: Directly, preservedLabelState: {id: '1'}";
    for (case, fields, targets, remains, now, want) in [
        ("all are healthy", "", &[("b", true), ("c", true)][..], true, 1, over),
        ("one is not", "", &[("b", false), ("c", true)], true, 1, waits),
        ("one that has grown is enough in the end", "", &[("b", false), ("c", true)], true, 600, over),
        ("a bystander is not", "", &[("b", true), ("c", false)], true, 600, waits_for_ever),
        ("unless none has grown", "", &[("b", true), ("d", false)], true, 600, over),
        ("nowhere to go", "", &[], true, 9999, waits_for_ever),
        ("the cluster is chosen again", "suppressDeletion: true", &[("a", false)], true, 1, over),
        ("kept for a person", "suppressDeletion: true", &[("c", true)], true, 9999, waits_for_ever),
        ("who has decided", "suppressDeletion: false", &[("c", false)], true, 1, over),
        ("a direct one is still there", direct, &[("c", true)], true, 9999, waits_for_ever),
        ("and has gone", direct, &[("c", false)], false, 1, over),
        ("its state is not taken up yet", with_state, &[("c", false)], false, 9999, waits_for_ever),
        ("and now is", with_state, &[("c", true)], false, 1, over),
    ] {
        let task: GracefulEvictionTask = yaml(&format!(
            "{{fromCluster: a, reason: TaintUntolerated, producer: p, clustersBeforeFailover: [a, b, d], \
             creationTimestamp: '1970-01-01T00:00:00Z', {fields}}}"
        ));
        assert_eq!(failover::progress(&task, targets, &["c".into()], remains, at(now)), want, "{case}");
    }
}

fn preserving(path: &str) -> ResourceBindingSpec {
    let rules = json!([{"aliasLabelName": "id", "jsonPath": path}]);
    let failover = json!({"cluster": {"purgeMode": "Directly", "statePreservation": {"rules": rules}}});
    let resource = json!({"apiVersion": "", "kind": "", "name": ""});
    serde_json::from_value(json!({"resource": resource, "clusters": [{"name": "a"}], "failover": failover})).unwrap()
}

#[test]
fn state_is_read_as_kubectl_reads_it_or_blocks_the_eviction() {
    let status = yaml("{job: {id: j1, a.b: 7}, runs: [{name: x, ok: true}, {name: z, ok: false}], path: /tmp}");
    let (bad, missing): (fn(_) -> _, fn(_) -> _) = (StateError::Path, StateError::Missing);
    for (path, want) in [
        ("{.job.id}", Ok("j1")),
        ("{ $.job.id }", Ok("j1")),
        (r"v{.job.a\.b}-{.job.id}x", Ok("v7-j1x")),
        ("{.runs[0].name}{.runs[-1].name}", Ok("xz")),
        (r#"{.runs[?(@.name=="z")].ok}"#, Ok("false")),
        ("{.job.other}", Err(missing)),
        ("{.runs[-3].name}", Err(missing)),
        ("{.job}", Err(missing)),
        ("{.path}", Err(StateError::NotALabel)),
        (".job.id", Err(bad)),
        ("{.job.id", Err(bad)),
        ("{}", Err(bad)),
        ("{..id}", Err(bad)),
        ("{.é}", Err(bad)),
    ] {
        let (spec, cause) = (preserving(path), Cause::Taint { key: "k".into() });
        let task = failover::task(&spec, &spec.clusters[0], &cause, Some(&status), Time(at(0)));
        let want = want.map(str::to_owned).map_err(|error| error(path.to_owned()));
        assert_eq!(task.map(|task| task.preserved_label_state["id"].clone()), want, "{path}");
    }
}

#[test]
fn state_goes_only_to_the_one_new_home() {
    let mut spec = preserving("{.id}");
    let task = failover::task(
        &spec,
        &spec.clusters[0],
        &Cause::Taint { key: "k".into() },
        Some(&json!({"id": 1})),
        Time(at(0)),
    );
    spec.graceful_eviction_tasks.push(task.unwrap());
    for (clusters, asked, want) in
        [("[{name: b}]", "b", true), ("[{name: a}]", "a", false), ("[{name: b}, {name: c}]", "b", false)]
    {
        spec.clusters = yaml(clusters);
        assert_eq!(failover::preserved_labels(&spec, asked).is_some(), want, "{clusters}");
    }
}

#[test]
fn taint_policies_run_in_order_and_keep_a_taints_time() {
    let policy = |field: &str, operator: &str, more: &str| -> ClusterTaintPolicySpec {
        let test = format!("[{{conditionType: Ready, operator: {operator}, statusValues: ['True']}}]");
        yaml(&format!("{{{field}OnConditions: {test}, taints: [{{key: out, effect: NoExecute}}], {more}}}"))
    };
    let (add, remove) = (policy("add", "NotIn", ""), policy("remove", "In", ""));
    let (veto, elsewhere) = (policy("remove", "NotIn", ""), policy("add", "NotIn", "targetClusters: {exclude: [a]}"));
    let tainted = "spec: {taints: [{key: out, effect: NoExecute, timeAdded: '1970-01-01T00:00:01Z'}]}";
    for (case, before, ready, policies, want) in [
        ("added", "", Some("False"), vec![&add, &remove], Some(9)),
        ("kept", tainted, Some("Unknown"), vec![&add, &remove], Some(1)),
        ("removed", tainted, Some("True"), vec![&add, &remove], None),
        ("nothing removes it", tainted, Some("True"), vec![&add], Some(1)),
        ("no condition", "", None, vec![&add], None),
        ("another cluster's", "", Some("False"), vec![&elsewhere], None),
        ("the later one removes", "", Some("False"), vec![&add, &veto], None),
        ("the later one adds", tainted, Some("False"), vec![&veto, &add], Some(1)),
    ] {
        let (cluster, conditions) = (&fleet(&[(1, before)])[0], ready.map(conditions).unwrap_or_default());
        let taints = failover::taints_by_policy(cluster, &conditions, policies.into_iter(), &Time(at(9)));
        let times: Vec<_> = taints.into_iter().map(|taint| taint.time_added.unwrap().0).collect();
        assert_eq!(times, Vec::from_iter(want.map(at)), "{case}");
    }
}

#[test]
fn remedies_add_up() {
    let when = |kind, operator| {
        format!("{{clusterConditionMatch: {{conditionType: {kind}, operator: {operator}, conditionStatus: 'True'}}}}")
    };
    let (equal, unequal, absent) = (when("Ready", "Equal"), when("Ready", "NotEqual"), when("Dns", "NotEqual"));
    let remedies: Vec<RemedySpec> = yaml(&format!(
        "[{{actions: [Z, Always]}}, {{actions: [Any, Z], decisionMatches: [{unequal}, {equal}]}}, \
         {{actions: [Unequal], decisionMatches: [{unequal}, {absent}]}}, \
         {{actions: [Elsewhere], clusterAffinity: {{clusterNames: [b]}}}}, {{actions: [Nowhere], clusterAffinity: {{}}}}]"
    ));
    assert_eq!(failover::remedy_actions("a", &conditions("True"), remedies.iter()), ["Always", "Any", "Z"]);
}
