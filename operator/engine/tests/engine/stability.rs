//! Doubts about capacity steer new replicas, and cost no running ones.

use k8s_openapi::jiff::Timestamp;
use pennant_engine::placement::Reservations;

use crate::capacity::reporting;
use crate::fixtures::{AGGREGATED, DYNAMIC, Workload, describe, fleet, yaml};

const DOWN: &str = "status: {conditions: []}";
const ONE_CLUSTER: &str = "spreadConstraints: [{maxGroups: 1}]";
const OVERFLOW: &str =
    "clusterAffinities: [{affinityName: own, clusterNames: [a], overflowAffinities: [{affinityName: cloud}]}]";

/// A workload that is settled with these shares of a, b, c ...
fn running(shares: &[i32], fields: &[&str]) -> Workload {
    let mut web = Workload::new(shares.iter().sum(), fields);
    let held = shares.iter().zip('a'..).filter(|(share, _)| **share > 0);
    web.current = held.map(|(share, name)| yaml(&format!("{{name: {name}, replicas: {share}}}"))).collect();
    web.term = web.placement.cluster_affinities.first().map(|term| term.affinity_name.clone());
    web.previous = Some(web.placement.clone());
    web
}

#[test]
fn a_stuck_pod_does_not_take_its_cluster_along() {
    let clusters = |stuck| fleet(&[(9, &reporting(stuck, 100 - stuck)), (110, "")]);
    for strategy in [DYNAMIC, AGGREGATED] {
        for (stuck, replicas, want) in [(1, 100, "a=100"), (1, 101, "a=101"), (2, 99, "a=99"), (100, 100, "b=100")] {
            assert_eq!(running(&[100], &[strategy, ONE_CLUSTER]).scale(replicas).on(&clusters(stuck)), want);
        }
    }
}

#[test]
fn a_stuck_pod_does_not_evict_a_relabelled_holder() {
    let mut web = running(&[4, 4], &[DYNAMIC, "clusterAffinity: {exclude: [b]}"]);
    assert_eq!(web.on(&fleet(&[(0, &reporting(1, 3)), (9, ""), (9, "")])), "a=4 b=4");
}

#[test]
fn only_the_stuck_pods_leave_an_overflow_cluster() {
    assert_eq!(running(&[4, 5], &[DYNAMIC, OVERFLOW]).on(&fleet(&[(9, ""), (9, &reporting(1, 4))])), "a=5 b=4");
}

#[test]
fn a_reservation_drops_no_running_holder() {
    let terms = "clusterAffinities: [{affinityName: one, clusterNames: [a]}, {affinityName: two, clusterNames: [b]}]";
    let clusters = fleet(&[(40, ""), (110, "")]);
    for (choice, replicas, want) in [
        (terms, 61, "a=61"),
        (terms, 101, "b=101"),
        (ONE_CLUSTER, 61, "a=61"),
        (ONE_CLUSTER, 101, "b=101"),
        ("clusterTolerations: []", 61, "a=60 b=1"),
    ] {
        let mut web = running(&[60], &[DYNAMIC, choice]);
        let mut reservations = Reservations::default();
        reservations.reserve("web", web.requirements.as_ref(), &[], &[], &web.current, Timestamp::UNIX_EPOCH);
        assert_eq!(describe(web.scale(replicas).decide(&clusters, &reservations)), want, "{choice}");
        let newcomer = Workload::new(1, &[DYNAMIC, choice]).decide(&clusters, &reservations);
        assert_eq!(describe(newcomer), "b=1", "{choice}");
    }
}

#[test]
fn troubled_clusters_get_only_what_the_others_lack() {
    let two_clusters = "spreadConstraints: [{maxGroups: 2}]";
    for strategy in [DYNAMIC, AGGREGATED] {
        for trouble in [DOWN, &reporting(0, 0)] {
            let clusters = fleet(&[(100, trouble), (9, ""), (5, "")]);
            assert_eq!(running(&[1, 1], &[strategy]).scale(17).on(&clusters), "a=2 b=10 c=5");
            assert_eq!(running(&[1, 1], &[strategy, two_clusters]).scale(12).on(&clusters), "a=2 b=10");
        }
        let clusters = fleet(&[(100, DOWN), (1, &reporting(0, 0)), (1, "")]);
        assert_eq!(running(&[1, 1, 1], &[strategy]).scale(5).on(&clusters), "a=1 b=2 c=2");
    }
}

#[test]
fn clusters_that_are_not_ready_shrink_first() {
    let clusters = fleet(&[(9, DOWN), (0, "")]);
    for fields in [&[DYNAMIC][..], &[AGGREGATED], &[DYNAMIC, OVERFLOW]] {
        for (shares, replicas, want) in [([9, 1], 4, "a=3 b=1"), ([9, 1], 1, "b=1"), ([9, 5], 4, "b=4")] {
            assert_eq!(running(&shares, fields).scale(replicas).on(&clusters), want, "{fields:?}");
        }
    }
    let mut spread = running(&[9, 5], &[DYNAMIC, "spreadConstraints: [{minGroups: 2}]"]);
    assert_eq!(spread.scale(4).on(&clusters), "a=1 b=3");
}
