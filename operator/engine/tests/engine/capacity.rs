//! Placement that follows free capacity.

use k8s_openapi::jiff::Timestamp;
use pennant_engine::placement::Reservations;

use crate::fixtures::{AGGREGATED, DYNAMIC, Workload, describe, fleet, yaml};

#[test]
fn growth_follows_free_room_and_shrinking_follows_shares() {
    let mut web = Workload::new(6, &[DYNAMIC]);
    assert_eq!(web.on(&fleet(&[(8, ""), (0, ""), (4, "")])), "a=4 c=2");
    let later = fleet(&[(0, ""), (6, ""), (2, "")]);
    assert_eq!(web.on(&later), "a=4 c=2");
    assert_eq!(Workload { fresh: true, ..web.clone() }.on(&later), "a=2 b=2 c=2");
    assert_eq!(web.scale(10).on(&later), "a=4 b=3 c=3");
    assert!(web.scale(40).on(&later).starts_with("Unschedulable: the chosen clusters have room for 18 of 40 replicas"));
    assert_eq!(web.scale(3).on(&later), "a=1 b=1 c=1");
}

#[test]
fn aggregated_uses_the_fewest_clusters_and_its_own_first() {
    let mut web = Workload::new(6, &[AGGREGATED]);
    assert_eq!(web.on(&fleet(&[(4, ""), (8, "")])), "b=6");
    assert_eq!(web.scale(8).on(&fleet(&[(4, ""), (2, "")])), "b=8");
    assert_eq!(web.scale(10).on(&fleet(&[(4, ""), (0, "")])), "a=2 b=8");
    assert_eq!(web.scale(5).on(&fleet(&[(2, ""), (0, "")])), "b=5");
}

#[test]
fn overflow_fills_last_and_drains_first() {
    let terms =
        "clusterAffinities: [{affinityName: own, clusterNames: [b], overflowAffinities: [{affinityName: cloud}]}]";
    let mut web = Workload::new(3, &[DYNAMIC, terms]);
    assert_eq!(web.on(&fleet(&[(50, ""), (4, "")])), "b=3");
    assert_eq!(web.scale(9).on(&fleet(&[(50, ""), (1, "")])), "a=5 b=4");
    assert_eq!(web.scale(4).on(&fleet(&[(45, ""), (0, "")])), "b=4");
    assert_eq!(Workload { replicas: None, ..Workload::new(0, &[DYNAMIC, terms]) }.on(&fleet(&[(1, ""); 2])), "b=0");
}

#[test]
fn room_is_what_fits_on_each_node() {
    let clusters = fleet(&[(
        0,
        "status: {resourceSummary: {commonNodeLabels: {os: linux}, omittedNodeLabels: [host], nodeClasses: [
           {labels: {disk: ssd, gen: '5'}, room: [{nodes: 3, free: {cpu: 1500m, memory: 4Gi, pods: '10'}}]},
           {taints: [{key: gpu, effect: NoSchedule}], room: [{nodes: 1, free: {cpu: '8', example.com/gpu: '2', pods: '5'}}]}]}}",
    )]);
    let affinity = |expression: &str| {
        format!("nodeClaim: {{hardNodeAffinity: {{nodeSelectorTerms: [{{matchExpressions: [{{{expression}}}]}}]}}}}")
    };
    for (requirements, room) in [
        ("{}", 30),
        ("resourceRequest: {cpu: '1'}", 3),
        ("resourceRequest: {cpu: '2'}", 0),
        ("resourceRequest: {cpu: 100m, memory: 2Gi}", 6),
        ("resourceRequest: {example.com/gpu: '1'}", 0),
        ("resourceRequest: {example.com/tpu: '1'}", 0),
        ("{resourceRequest: {example.com/gpu: '1'}, nodeClaim: {tolerations: [{operator: Exists}]}}", 2),
        ("nodeClaim: {tolerations: [{key: gpu, operator: Exists}], nodeSelector: {os: linux}}", 35),
        ("nodeClaim: {tolerations: [{key: gpu, operator: Exists}], nodeSelector: {disk: ssd}}", 30),
        ("nodeClaim: {nodeSelector: {rack: r1}}", 0),
        ("nodeClaim: {nodeSelector: {host: any}}", 30),
        (&affinity("key: gen, operator: Gt, values: ['4']"), 30),
        (&affinity("key: disk, operator: DoesNotExist"), 0),
    ] {
        let outcome =
            Workload { requirements: Some(yaml(requirements)), ..Workload::new(99, &[DYNAMIC]) }.on(&clusters);
        assert!(outcome.contains(&format!("room for {room} of 99")), "{requirements}: {outcome}");
    }
}

#[test]
fn components_go_whole_to_where_a_set_fits() {
    let rooms = |nodes: i32, cpus: i32| {
        format!(
            "status: {{resourceSummary: {{nodeClasses: [{{room: [{{nodes: {nodes}, free: {{cpu: '{cpus}', pods: '9'}}}}]}}]}}}}"
        )
    };
    let mut job = Workload { replicas: None, ..Workload::new(0, &[DYNAMIC, "spreadConstraints: [{maxGroups: 1}]"]) };
    job.components = yaml(
        "[{name: lead, replicas: 1, replicaRequirements: {resourceRequest: {cpu: '2'}}},
          {name: crew, replicas: 2, replicaRequirements: {resourceRequest: {cpu: '2'}}}]",
    );
    let (clusters, mut next) = (fleet(&[(0, &rooms(2, 3)), (0, &rooms(3, 2)), (0, &rooms(1, 6))]), job.clone());
    assert_eq!(job.on(&clusters), "b=0");
    let mut reservations = Reservations::default();
    reservations.reserve("job", None, &job.components, &[], &job.current, Timestamp::UNIX_EPOCH);
    assert_eq!(describe(next.decide(&clusters, &reservations)), "c=0");
}

#[test]
fn a_burst_does_not_land_on_the_same_room() {
    let clusters = fleet(&[(5, ""), (4, "")]);
    let minute = |minute: i64| Timestamp::from_second(minute * 60).unwrap();
    let place = |owner: &str, reservations: &mut Reservations| {
        let mut web = Workload::new(4, &[AGGREGATED]);
        let outcome = describe(web.decide(&clusters, reservations));
        reservations.reserve(owner, web.requirements.as_ref(), &[], &[], &web.current, minute(0));
        outcome
    };
    let mut reservations = Reservations::default();
    assert_eq!([place("one", &mut reservations), place("two", &mut reservations)], ["a=4", "b=4"]);
    assert!(place("three", &mut reservations).contains("room for 1 of 4"));
    reservations.release("two", "b", minute(0));
    reservations.observe_report("a");
    assert!(place("three", &mut reservations).contains("room for 1 of 4"), "b's report may not show two's pods yet");
    reservations.observe_report("b");
    assert_eq!(place("three", &mut reservations), "b=4");
    assert!(reservations.forget("one"));
    assert_eq!(place("four", &mut reservations), "a=4");
    assert_eq!([reservations.expire(minute(4)), reservations.expire(minute(5))], [false, true]);
    assert_eq!([place("five", &mut reservations), place("six", &mut reservations)], ["a=4", "b=4"]);
    reservations.release("six", "b", minute(0));
    assert!(reservations.expire(minute(1)), "the report had shown them already");
    assert_eq!(place("seven", &mut reservations), "b=4");
}

#[test]
fn a_cluster_that_is_not_ready_keeps_its_share_and_grows_last() {
    let mut web = Workload::new(2, &[DYNAMIC]);
    assert_eq!(web.on(&fleet(&[(8, ""), (8, "")])), "a=1 b=1");
    let down = (7, "status: {conditions: []}");
    assert_eq!(web.scale(6).on(&fleet(&[down, (7, "")])), "a=1 b=5");
    assert_eq!(web.scale(7).on(&fleet(&[down, (0, "")])), "a=2 b=5");
}

pub fn reporting(pods: i32, others: i32) -> String {
    format!(
        "status: {{resourceSummary: {{unschedulable: [{{namespace: default, name: web, pods: {pods}, otherPods: {others}}}]}}}}"
    )
}

#[test]
fn stuck_replicas_move_once_and_do_not_come_straight_back() {
    let mut web = Workload::new(6, &[DYNAMIC]);
    assert_eq!(web.on(&fleet(&[(8, ""), (4, "")])), "a=4 b=2");
    let stale = fleet(&[(8, &reporting(3, 1)), (4, "")]);
    assert_eq!([web.on(&stale), web.on(&stale)], ["a=1 b=5", "a=1 b=5"]);
    assert_eq!(web.scale(7).on(&fleet(&[(8, &reporting(0, 1)), (1, "")])), "a=1 b=6");
    assert_eq!(web.scale(8).on(&fleet(&[(8, &reporting(0, 1)), (0, "")])), "a=2 b=6", "nowhere else to grow");
}

#[test]
fn stuck_replicas_stay_as_far_as_nothing_has_room() {
    let mut web = Workload::new(4, &[DYNAMIC]);
    assert_eq!(web.on(&fleet(&[(8, ""), (0, "")])), "a=4");
    assert_eq!(web.on(&fleet(&[(8, &reporting(3, 1)), (0, "")])), "a=4");
    assert_eq!(web.on(&fleet(&[(8, &reporting(3, 1)), (2, "")])), "a=2 b=2");
}
