//! What holds for any fleet and any placement.

use std::collections::BTreeSet;
use std::sync::Arc;

use pennant_crds::work::TargetCluster;
use pennant_engine::placement::{Cluster, Failure, Reservations};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::fixtures::{Workload, cluster};

const DIMENSIONS: [&str; 5] = ["cluster", "region", "provider", "zone", "env"];

#[derive(Clone, Debug)]
struct Member {
    cpus: i64,
    weight: i64,
    min: Option<i32>,
    headroom: Option<i32>,
    /// Its groups in each of [`DIMENSIONS`].
    groups: [BTreeSet<usize>; 5],
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Strategy {
    Duplicated,
    Static,
    Dynamic,
    Aggregated,
}

#[derive(Clone, Debug)]
struct Case {
    members: Vec<Member>,
    strategy: Strategy,
    /// Bounds in each of [`DIMENSIONS`].
    spread: [Option<(usize, Option<usize>)>; 5],
    uid: String,
    replicas: i32,
}

prop_compose! {
    fn member()(
        cpus in 1..20i64,
        weight in 1..5i64,
        min in prop::option::weighted(0.15, 0..3),
        headroom in prop::option::weighted(0.15, 1..9),
        single in [0..3usize, 0..3usize, 0..3usize],
        zones in prop::collection::btree_set(0..5usize, 1..3),
    ) -> Member {
        let [region, provider, env] = single.map(|group| BTreeSet::from([group]));
        Member { cpus, weight, min, headroom, groups: [BTreeSet::new(), region, provider, zones, env] }
    }
}

prop_compose! {
    fn case()(
        mut members in prop::collection::vec(member(), 1..8),
        strategy in prop::sample::select(&[Strategy::Duplicated, Strategy::Static, Strategy::Dynamic, Strategy::Aggregated]),
        spread in prop::array::uniform5(prop::option::weighted(0.3, (1..4usize, prop::option::of(0..2usize)))),
        uid in "[a-d]",
        replicas in 0..30,
    ) -> Case {
        members.iter_mut().enumerate().for_each(|(position, member)| member.groups[0] = [position].into());
        let spread = spread.map(|bounds| bounds.map(|(min, slack)| (min, slack.map(|slack| min + slack))));
        Case { members, strategy, spread, uid, replicas }
    }
}

impl Case {
    fn clusters(&self) -> Vec<Arc<Cluster>> {
        self.clusters_with(|position| (self.members[position].cpus, json!({})))
    }

    /// `state` gives each member's free CPUs and a patch of its status.
    fn clusters_with(&self, state: impl Fn(usize) -> (i64, Value)) -> Vec<Arc<Cluster>> {
        let member = |(position, member): (usize, &Member)| {
            let [_, region, provider, zones, env] =
                member.groups.each_ref().map(|set| Vec::from_iter(set.iter().map(usize::to_string)));
            let (cpus, status) = state(position);
            let patch = json!({
                "status": status,
                "metadata": {"labels": {"env": env[0]}},
                "spec": {"region": region[0], "provider": provider[0], "zones": zones},
            });
            cluster(&position.to_string(), cpus, &patch)
        };
        self.members.iter().enumerate().map(member).collect()
    }

    fn workload(&self) -> Workload {
        let entry = |(position, member): (usize, &Member)| {
            json!({
                "targetCluster": {"clusterNames": [position.to_string()]},
                "weight": member.weight,
                "minReplicas": member.min,
                "maxReplicas": member.headroom.map(|headroom| member.min.unwrap_or(0) + headroom),
            })
        };
        let divided = |field: &str, value: Value| json!({"replicaSchedulingType": "Divided", field: value});
        let entries = Vec::from_iter(self.members.iter().enumerate().map(entry));
        let scheduling = match self.strategy {
            Strategy::Duplicated => Value::Null,
            Strategy::Static => divided("weightPreference", json!({"staticWeightList": entries})),
            Strategy::Dynamic => divided("weightPreference", json!({"dynamicWeight": "AvailableReplicas"})),
            Strategy::Aggregated => divided("replicaDivisionPreference", json!("Aggregated")),
        };
        let constraints = DIMENSIONS.iter().zip(self.spread).filter_map(|(by, bounds)| {
            let (field, (min, max)) = (if *by == "env" { "spreadByLabel" } else { "spreadByField" }, bounds?);
            Some(json!({field: by, "minGroups": min, "maxGroups": max}))
        });
        let placement = json!({
            "clusterAffinity": {"clusterNames": Vec::from_iter((0..self.members.len()).map(|name| name.to_string()))},
            "replicaScheduling": scheduling,
            "spreadConstraints": Vec::from_iter(constraints),
        });
        let placement = serde_json::from_value(placement).unwrap();
        Workload { placement, uid: self.uid.clone(), ..Workload::new(self.replicas, &[]) }
    }

    fn within_bounds(&self, chosen: &[usize], check_minima: bool) -> bool {
        self.spread.iter().enumerate().all(|(dimension, bounds)| {
            let groups: BTreeSet<_> = chosen.iter().flat_map(|&i| &self.members[i].groups[dimension]).collect();
            bounds.is_none_or(|(min, max)| (groups.len() >= min || !check_minima) && groups.len() <= max.unwrap_or(99))
        })
    }

    /// The most that a member can hold.
    fn limit(&self, member: &Member) -> i64 {
        match (self.strategy, member.headroom) {
            (Strategy::Static, Some(headroom)) => (member.min.unwrap_or(0) + headroom).into(),
            (Strategy::Static | Strategy::Duplicated, _) => 99,
            (Strategy::Dynamic | Strategy::Aggregated, _) => member.cpus,
        }
    }
}

fn decide(workload: &mut Workload, clusters: &[Arc<Cluster>]) -> Result<Vec<TargetCluster>, Failure> {
    workload.decide(clusters, &Reservations::default()).map(|decision| decision.clusters)
}

fn positions(targets: &[TargetCluster]) -> Vec<usize> {
    targets.iter().map(|target| target.name.parse().unwrap()).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

    #[test]
    fn shares_add_up_within_each_limit(case in case(), next in 0..30) {
        let (mut workload, clusters) = (case.workload(), case.clusters());
        let Ok(first) = decide(&mut workload, &clusters) else { return Ok(()) };
        for (target, position) in first.iter().zip(positions(&first)) {
            prop_assert!(i64::from(target.replicas) <= case.limit(&case.members[position]));
        }
        let second = decide(workload.scale(next), &clusters).ok().map(|targets| (targets, next));
        for (targets, total) in second.into_iter().chain([(first, case.replicas)]) {
            let copies = if case.strategy == Strategy::Duplicated { targets.len() as i32 } else { 1 };
            prop_assert_eq!(targets.iter().map(|target| target.replicas).sum::<i32>(), total * copies);
        }
    }

    /// A maximum can force a workload that has outgrown its clusters to trade them for larger ones.
    #[test]
    fn raising_the_total_lowers_no_share(mut case in case(), more in 1..10) {
        case.spread = [None; 5];
        let (mut workload, clusters) = (case.workload(), case.clusters());
        let Ok(before) = decide(&mut workload, &clusters) else { return Ok(()) };
        let Ok(after) = decide(workload.scale(case.replicas + more), &clusters) else { return Ok(()) };
        for old in before {
            prop_assert!(after.iter().find(|new| new.name == old.name).map_or(0, |new| new.replicas) >= old.replicas);
        }
    }

    #[test]
    fn trouble_loses_no_replica_and_moves_only_stuck_ones(
        case in case(),
        trouble in prop::collection::vec((any::<bool>(), prop::option::of(0..3), 0..9i64), 8),
        next in 0..30,
        fresh in any::<bool>(),
    ) {
        prop_assume!(case.strategy != Strategy::Duplicated);
        let mut workload = case.workload();
        let Ok(before) = decide(&mut workload, &case.clusters()) else { return Ok(()) };
        let share = |targets: &[TargetCluster], position: usize| {
            targets.iter().find(|target| target.name == position.to_string()).map_or(0, |target| target.replicas)
        };
        let running = |position: usize| (share(&before, position) - trouble[position].1.unwrap_or(0)).max(0);
        let later = |with_trouble: bool| case.clusters_with(|position| {
            let (down, stuck, cpus) = trouble[position];
            let report = stuck.filter(|_| with_trouble).map(|pods| {
                json!([{"namespace": "default", "name": "web", "pods": pods, "otherPods": running(position)}])
            });
            let mut status = json!({"resourceSummary": {"unschedulable": report}});
            if down && with_trouble {
                status["conditions"] = json!([]);
            }
            (cpus, status)
        });
        let total = |targets: &[TargetCluster]| targets.iter().map(|target| target.replicas).sum::<i32>();
        let relieved = decide(&mut workload.clone(), &later(true)).unwrap();
        prop_assert_eq!(total(&relieved), case.replicas);
        prop_assert!((0..case.members.len()).all(|position| share(&relieved, position) >= running(position)));

        workload.scale(next).fresh = fresh;
        let possible = decide(&mut workload.clone(), &later(false)).is_ok();
        match decide(&mut workload, &later(true)) {
            Ok(scaled) => prop_assert_eq!(total(&scaled), next),
            Err(failure) => prop_assert!(!possible, "{failure}"),
        }
    }

    #[test]
    fn spread_bounds_hold(case in case(), next in 0..30) {
        let (mut workload, clusters) = (case.workload(), case.clusters());
        for replicas in [case.replicas, next] {
            let Ok(targets) = decide(workload.scale(replicas), &clusters) else { return Ok(()) };
            // Too few replicas cannot be everywhere, and Aggregated does not try.
            let enough = match case.strategy {
                Strategy::Duplicated => true,
                Strategy::Static | Strategy::Dynamic => replicas >= case.members.len() as i32,
                Strategy::Aggregated => false,
            };
            prop_assert!(case.within_bounds(&positions(&targets), enough), "{targets:?}");
        }
    }

    #[test]
    fn a_placement_fails_only_if_no_set_of_clusters_would_do(case in case()) {
        let possible = (1..1usize << case.members.len()).any(|set| {
            let chosen = Vec::from_iter((0..case.members.len()).filter(|position| set >> position & 1 == 1));
            let room: i64 = chosen.iter().map(|&position| case.limit(&case.members[position])).sum();
            case.within_bounds(&chosen, true) && room >= case.replicas.into()
        });
        prop_assert_eq!(decide(&mut case.workload(), &case.clusters()).is_ok(), possible);
    }

    #[test]
    fn input_order_changes_nothing(case in case(), next in 0..30) {
        let (mut workload, clusters) = (case.workload(), case.clusters());
        let mut reversed = workload.clone();
        let placement = &mut reversed.placement;
        placement.spread_constraints.reverse();
        placement.cluster_affinity.iter_mut().for_each(|affinity| affinity.cluster_names.reverse());
        let weights = placement.replica_scheduling.iter_mut().flat_map(|scheduling| &mut scheduling.weight_preference);
        weights.for_each(|weights| weights.static_weight_list.reverse());
        for replicas in [case.replicas, next] {
            reversed.current.reverse();
            prop_assert_eq!(decide(workload.scale(replicas), &clusters), decide(reversed.scale(replicas), &clusters));
        }
    }

    #[test]
    fn scheduling_a_result_again_changes_nothing(mut case in case(), cpus in prop::collection::vec(0..20i64, 8)) {
        let mut workload = case.workload();
        let Ok(first) = decide(&mut workload, &case.clusters()) else { return Ok(()) };
        case.members.iter_mut().zip(cpus).for_each(|(member, cpus)| member.cpus = cpus);
        prop_assert_eq!(decide(&mut workload, &case.clusters()), Ok(first));
    }
}
