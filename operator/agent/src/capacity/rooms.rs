//! Merges nodes with about the same amounts free into a bounded number of entries.
//!
//! An entry shows the mean of its nodes, whose errors cancel where those of the minimum would add up. Each class starts
//! as one entry, and the least uniform entry is split until the budget is spent or every one is exact.

use std::collections::BTreeSet;

use pennant_crds::capacity::{Amounts, NodeRoom, PODS, quantities};

/// Entries in all classes together. A cluster with no more nodes than this is described exactly.
const MAX_ROOMS: usize = 128;

/// Nodes of one class, each as its free amount of every resource.
struct Group {
    class: usize,
    nodes: Vec<Vec<i64>>,
    mean: Vec<i64>,
    /// The resource in which the nodes differ most from the mean, and by what part of the cluster's total.
    worst: (usize, f64),
}

impl Group {
    fn new(class: usize, nodes: Vec<Vec<i64>>, totals: &[i128]) -> Self {
        let mean: Vec<i64> = (0..totals.len()).map(|r| (sum(&nodes, r) / nodes.len() as i128) as i64).collect();
        let error = |r: usize| {
            let deviation: i128 = nodes.iter().map(|node| i128::from(node[r].abs_diff(mean[r]))).sum();
            deviation as f64 / totals[r].max(1) as f64
        };
        let worst = (0..totals.len()).map(|r| (r, error(r))).max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        Self { class, nodes, mean, worst }
    }
}

fn sum(nodes: &[Vec<i64>], resource: usize) -> i128 {
    nodes.iter().map(|node| i128::from(node[resource])).sum()
}

/// Each class's entries, from what is free on each of its nodes.
pub fn summarize(classes: &[Vec<&Amounts>]) -> Vec<Vec<NodeRoom>> {
    let resources: BTreeSet<&String> = classes.iter().flatten().flat_map(|free| free.keys()).collect();
    let rows = |class: &Vec<&Amounts>| -> Vec<Vec<i64>> {
        let usable = class.iter().filter(|free| free.get(PODS).is_some_and(|slots| *slots > 0));
        usable.map(|free| resources.iter().map(|name| free.get(*name).copied().unwrap_or(0)).collect()).collect()
    };
    let classes: Vec<_> = classes.iter().map(rows).collect();
    let totals: Vec<i128> = (0..resources.len()).map(|r| classes.iter().map(|nodes| sum(nodes, r)).sum()).collect();
    let mut rooms = vec![Vec::new(); classes.len()];

    let occupied = classes.into_iter().enumerate().filter(|(_, nodes)| !nodes.is_empty());
    let mut groups: Vec<Group> = occupied.map(|(class, nodes)| Group::new(class, nodes, &totals)).collect();
    while groups.len() < MAX_ROOMS {
        let loose = groups.iter().enumerate().filter(|(_, group)| group.worst.1 > 0.0);
        let Some((position, _)) = loose.max_by(|a, b| a.1.worst.1.total_cmp(&b.1.worst.1)) else { break };
        let Group { class, nodes, mean, worst: (resource, _) } = groups.swap_remove(position);
        let (low, high) = nodes.into_iter().partition(|node| node[resource] <= mean[resource]);
        groups.extend([low, high].map(|nodes| Group::new(class, nodes, &totals)));
    }

    groups.sort_by(|a, b| a.mean.cmp(&b.mean));
    for Group { class, nodes, mean, .. } in groups {
        let free = resources.iter().zip(mean).filter(|(_, amount)| *amount > 0);
        let free = quantities(&free.map(|(name, amount)| ((*name).clone(), amount)).collect());
        rooms[class].push(NodeRoom { nodes: nodes.len() as i32, free });
    }
    rooms
}
