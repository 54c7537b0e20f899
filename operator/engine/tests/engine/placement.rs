//! Filters, terms, spread and static division.

use std::sync::Arc;

use pennant_engine::placement::{Cluster, divide_completions};

use crate::fixtures::{AGGREGATED, DYNAMIC, EVEN, Workload, fleet, yaml};

fn three() -> Vec<Arc<Cluster>> {
    fleet(&[
        (8, "metadata: {labels: {env: prod}}, spec: {provider: aws, region: us, zones: [za, zb, zc]}"),
        (4, "metadata: {labels: {env: prod}}, spec: {provider: gcp, region: eu, zone: za}"),
        (2, "metadata: {labels: {env: test}}, spec: {provider: aws, region: eu, zones: [zd]}"),
    ])
}

fn weights(entries: &[(&str, &str)]) -> String {
    let entry =
        |(names, rest): &(&str, &str)| format!("{{targetCluster: {{clusterNames: [{names}]}}, weight: {rest}}}");
    let list = entries.iter().map(entry).collect::<Vec<_>>().join(", ");
    format!("replicaScheduling: {{replicaSchedulingType: Divided, weightPreference: {{staticWeightList: [{list}]}}}}")
}

fn spread(constraints: &[(&str, i32, i32)]) -> String {
    let constraint = |(by, min, max): &(&str, i32, i32)| {
        let field = if *by == "env" { "spreadByLabel" } else { "spreadByField" };
        format!("{{{field}: {by}, minGroups: {min}, maxGroups: {max}}}")
    };
    format!("spreadConstraints: [{}]", constraints.iter().map(constraint).collect::<Vec<_>>().join(", "))
}

#[test]
fn affinity_admits_or_says_why_not() {
    let field = |requirement: &str| format!("fieldSelector: {{matchExpressions: [{{{requirement}}}]}}");
    for (affinity, want) in [
        ("clusterNames: [c, a, a, gone]".to_owned(), "a=2 c=2"),
        ("labelSelector: {matchLabels: {env: prod}}, exclude: [a]".to_owned(), "b=2"),
        ("labelSelector: {matchExpressions: [{key: env, operator: NotIn, values: [prod]}]}".to_owned(), "c=2"),
        (field("key: provider, operator: In, values: [aws]"), "a=2 c=2"),
        (field("key: zone, operator: In, values: [za, zb]"), "b=2"),
        (field("key: zone, operator: In, values: [zb]") + ", zoneMatchBehavior: Any", "a=2"),
        (field("key: zone, operator: NotIn, values: [zc]"), "b=2 c=2"),
        (
            field("key: zone, operator: In, values: [zb]"),
            "NoClusterFit: 0/3 clusters fit: 2 not in zone zb, 1 has zones besides zb (zoneMatchBehavior: Any allows that)",
        ),
        ("clusterNames: [typo]".to_owned(), "NoClusterFit: 0/3 clusters fit: 3 not in clusterNames"),
    ] {
        assert_eq!(Workload::new(2, &[&format!("clusterAffinity: {{{affinity}}}")]).on(&three()), want, "{affinity}");
    }
}

#[test]
fn taints_and_missing_apis_bar_only_newcomers() {
    let troubled = fleet(&[
        (1, "spec: {taints: [{key: gpu, effect: NoSchedule}]}"),
        (1, "status: null"),
        (1, "status: {apiEnablements: [{groupVersion: v1, resources: [{name: pods, kind: Pod}]}]}"),
        (1, "metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}"),
    ]);
    assert_eq!(
        Workload::new(1, &[]).on(&troubled),
        "NoClusterFit: 0/4 clusters fit: 1 being deleted, 1 has taint gpu, 1 has not reported any APIs yet, \
         1 not serving apps/v1 Deployment"
    );
    assert_eq!(Workload::new(1, &["clusterTolerations: [{key: gpu, operator: Exists}]"]).on(&troubled), "a=1");
    let mut running = Workload::new(1, &[]);
    running.on(&fleet(&[(1, ""); 4]));
    assert_eq!(running.on(&troubled), "a=1 b=1 c=1");
}

#[test]
fn workload_affinity_bars_only_newcomers() {
    let mut web = Workload { required: Some(yaml("[a, b]")), barred: yaml("[b]"), ..Workload::new(1, &[]) };
    assert_eq!(web.on(&three()), "a=1");
    web.barred = yaml("[a]");
    assert_eq!(web.on(&three()), "a=1 b=1");
}

#[test]
fn static_weights_divide_within_their_bounds() {
    for (replicas, entries, want) in [
        (9, &[("a", "1"), ("b", "2")][..], "a=3 b=6"),
        (9, &[("a", "1"), ("c", "3")], "a=2 c=7"),
        (1, &[("a", "1"), ("c", "3")], "c=1"),
        (8, &[("a, b", "1"), ("b", "3")], "a=2 b=6"),
        (3, &[("nobody", "5")], "a=1 b=1 c=1"),
        (10, &[("a", "1, minReplicas: 4"), ("b", "9")], "a=4 b=6"),
        (10, &[("a", "1"), ("b", "9, maxReplicas: 3")], "a=7 b=3"),
        (3, &[("a", "1, minReplicas: 4"), ("b", "2, minReplicas: 4"), ("c", "9")], "a=1 b=2"),
        (i32::MAX, &[("a", "1"), ("b", "9223372036854775807")], "b=2147483647"),
        (
            7,
            &[("a, b", "1, maxReplicas: 3")],
            "Unschedulable: maxReplicas in staticWeightList allows 6 of 7 replicas; raise it, or add clusters",
        ),
    ] {
        assert_eq!(Workload::new(replicas, &[&weights(entries)]).on(&three()), want, "{entries:?}");
    }
}

#[test]
fn a_tie_goes_to_the_holder_then_by_uid() {
    assert_eq!(Workload { uid: "a".into(), ..Workload::new(1, &[EVEN]) }.on(&three()), "a=1");
    assert_eq!(Workload { uid: "b".into(), ..Workload::new(1, &[EVEN]) }.on(&three()), "c=1");
    let mut web = Workload::new(1, &[EVEN, "clusterAffinity: {clusterNames: [b]}"]);
    web.on(&three());
    assert_eq!(web.place_by(&[EVEN]).on(&three()), "b=1");
}

#[test]
fn divided_stays_put_while_duplicated_follows_the_fleet() {
    let prod = "clusterAffinity: {labelSelector: {matchLabels: {env: prod}}}";
    let relabelled = fleet(&[(8, ""), (4, "metadata: {labels: {env: prod}}"), (2, "metadata: {labels: {env: prod}}")]);
    let (mut divided, mut duplicated) = (Workload::new(4, &[prod, EVEN]), Workload::new(4, &[prod]));
    assert_eq!([divided.on(&three()), duplicated.on(&three())], ["a=2 b=2", "a=4 b=4"]);
    assert_eq!([divided.on(&relabelled), duplicated.on(&relabelled)], ["a=2 b=2", "b=4 c=4"]);
    assert_eq!(divided.on(&relabelled[1..]), "b=2 c=2", "a cluster left the fleet");
}

#[test]
fn zero_replicas_keep_or_get_a_place() {
    let mut web = Workload::new(3, &[AGGREGATED]);
    assert_eq!(web.on(&three()), "a=3");
    assert_eq!(web.scale(0).on(&three()), "a=0");
    assert_eq!(Workload::new(0, &[&weights(&[("b, c", "1")])]).on(&three()), "b=0 c=0");
    assert_eq!(Workload::new(0, &[DYNAMIC]).on(&fleet(&[(0, "")])), "a=0");
}

#[test]
fn terms_go_forward_and_return_only_when_asked_or_forced() {
    let terms = |first: &str, second: &str| {
        format!(
            "clusterAffinities: [{{affinityName: one, clusterNames: [{first}]}}, {{affinityName: two, clusterNames: [{second}]}}]"
        )
    };
    let mut web = Workload::new(1, &[EVEN, &terms("gone", "b")]);
    assert_eq!((web.on(&three()).as_str(), web.term.as_deref()), ("b=1", Some("two")));
    assert_eq!(web.place_by(&[EVEN, &terms("a", "b")]).on(&three()), "b=1");
    assert_eq!(Workload { fresh: true, ..web.clone() }.on(&three()), "a=1");
    assert_eq!(web.place_by(&[EVEN, &terms("a", "gone")]).on(&three()), "a=1");
    assert_eq!(
        web.place_by(&[EVEN, &terms("gone", "gone")]).on(&three()),
        "NoClusterFit: one: 0/3 clusters fit: 3 not in clusterNames; two: 0/3 clusters fit: 3 not in clusterNames"
    );
}

#[test]
fn spread_holds_in_every_dimension() {
    for (constraints, want) in [
        (&[("cluster", 1, 1)][..], "a=2"),
        (&[("cluster", 2, 0)], "a=2 b=2 c=2"),
        (&[("region", 2, 2), ("cluster", 2, 2)], "a=2 b=2"),
        (&[("region", 1, 1), ("cluster", 2, 2)], "b=2 c=2"),
        (&[("region", 1, 2), ("cluster", 1, 3)], "b=2 c=2"),
        (&[("provider", 1, 1), ("cluster", 2, 2)], "a=2 c=2"),
        (&[("env", 2, 2), ("cluster", 2, 2)], "a=2 c=2"),
        (&[("env", 1, 0)], "a=2 b=2 c=2"),
        (&[("zone", 2, 2), ("cluster", 1, 2)], "b=2 c=2"),
        (&[("zone", 3, 0), ("cluster", 1, 1)], "a=2"),
        (&[("provider", 2, 2), ("region", 1, 1)], "b=2 c=2"),
        (
            &[("region", 3, 3)],
            "SchedulerError: spreadConstraints: minGroups for region is 3, but the clusters that fit give only 2",
        ),
        (
            &[("region", 2, 2), ("cluster", 1, 1)],
            "SchedulerError: spreadConstraints: found no set of the 3 clusters that fit within every minGroups and maxGroups",
        ),
    ] {
        assert_eq!(Workload::new(2, &[&spread(constraints)]).on(&three()), want, "{constraints:?}");
    }
}

#[test]
fn division_keeps_the_spread() {
    let two_envs = spread(&[("env", 2, 2)]);
    assert_eq!(Workload::new(2, &[DYNAMIC, &two_envs]).on(&three()), "a=1 c=1");
    assert_eq!(Workload::new(4, &[AGGREGATED, &two_envs]).on(&three()), "a=4", "it only chooses among them");
    assert_eq!(Workload::new(4, &[&weights(&[("a, b", "50"), ("c", "1")]), &two_envs]).on(&three()), "a=2 b=1 c=1");
    let heaviest_two = [weights(&[("a", "1"), ("b, c", "2")]), spread(&[("cluster", 1, 2)])];
    assert_eq!(Workload::new(4, &[&heaviest_two[0], &heaviest_two[1]]).on(&three()), "b=2 c=2");
}

#[test]
fn a_spread_workload_moves_only_for_lack_of_room() {
    let one = spread(&[("cluster", 1, 1)]);
    let mut web = Workload::new(2, &[DYNAMIC, &one]);
    assert_eq!(web.on(&fleet(&[(3, ""), (2, "")])), "a=2");
    let later = fleet(&[(1, ""), (9, "")]);
    assert_eq!(web.scale(3).on(&later), "a=3");
    assert_eq!(web.scale(6).on(&later), "b=6");
}

#[test]
fn completions_follow_parallelism() {
    for (total, targets, want) in [(9, [1, 2], [3, 6]), (1, [1, 2], [0, 1]), (4, [0, 0], [2, 2]), (4, [0, 3], [0, 4])] {
        let targets: Vec<_> =
            targets.iter().zip(["a", "b"]).map(|(n, name)| yaml(&format!("{{name: {name}, replicas: {n}}}"))).collect();
        assert_eq!(Vec::from_iter(divide_completions(total, &targets, "").iter().map(|t| t.replicas)), want);
    }
}
