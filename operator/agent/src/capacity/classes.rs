//! Groups nodes by labels and taints, into a summary whose size does not grow with the cluster's.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use k8s_openapi::api::core::v1::Taint;
use pennant_crds::capacity::{Amounts, NodeClass, ResourceSummary};

use super::rooms;

const MAX_CLASSES: usize = 32;
/// Labels in all classes together.
const MAX_CLASS_LABELS: usize = 512;
const MAX_COMMON_LABELS: usize = 128;
const MAX_OMITTED_KEYS: usize = 64;

/// Key and value.
pub type Label = (String, String);

/// A node that is ready and not cordoned.
pub struct OpenNode<'a> {
    /// Sorted by key.
    pub labels: &'a [Arc<Label>],
    pub taints: &'a [Taint],
    pub free: Amounts,
}

impl<'a> OpenNode<'a> {
    fn label(&self, key: &str) -> Option<&'a str> {
        let position = self.labels.binary_search_by(|label| label.0.as_str().cmp(key)).ok()?;
        Some(&self.labels[position].1)
    }
}

/// Fills the fields that describe room by node. The order of `nodes` does not matter, so that an unchanged cluster
/// never causes a write.
pub fn summarize(nodes: Vec<OpenNode<'_>>) -> ResourceSummary {
    let mut summary = ResourceSummary::default();
    let mut classes = by_taints(&nodes);
    let mut shown = Vec::new();
    for (key, common) in keys_by_variety(&nodes) {
        if let Some(value) = common.filter(|_| summary.common_node_labels.len() < MAX_COMMON_LABELS) {
            summary.common_node_labels.insert(key.to_owned(), value.to_owned());
            continue;
        }
        let fits = |finer: &Vec<_>| finer.len() * (shown.len() + 1) <= MAX_CLASS_LABELS;
        match common.is_none().then(|| split(&classes, key)).flatten().filter(fits) {
            Some(finer) => {
                classes = finer;
                shown.push(key);
            }
            None => summary.omitted_node_labels.push(key.to_owned()),
        }
    }
    summary.omitted_node_labels.sort();
    if summary.omitted_node_labels.len() > MAX_OMITTED_KEYS {
        summary.omitted_node_labels = vec!["*".to_owned()];
    }

    let free: Vec<Vec<&Amounts>> = classes.iter().map(|class| class.iter().map(|node| &node.free).collect()).collect();
    for (class, room) in classes.iter().zip(rooms::summarize(&free)) {
        let Some(node) = class.first() else { continue };
        let labels = shown.iter().filter_map(|key| Some(((*key).to_owned(), node.label(key)?.to_owned()))).collect();
        summary.node_classes.push(NodeClass { labels, taints: node.taints.to_vec(), room });
    }
    summary
}

type Class<'a> = Vec<&'a OpenNode<'a>>;

/// Past the limit the smallest classes are left out, which can only understate the room.
fn by_taints<'a>(nodes: &'a [OpenNode<'a>]) -> Vec<Class<'a>> {
    let mut classes = BTreeMap::<Vec<_>, Class<'a>>::new();
    for node in nodes {
        let taints = node.taints.iter().map(|taint| (&taint.key, &taint.value, &taint.effect)).collect();
        classes.entry(taints).or_default().push(node);
    }
    let mut classes: Vec<_> = classes.into_values().collect();
    classes.sort_by_key(|class| Reverse(class.len()));
    classes.truncate(MAX_CLASSES);
    classes
}

/// Every label key, with its value if all nodes have the same. Keys with few values come first, as they say the most
/// for the fewest classes.
fn keys_by_variety<'a>(nodes: &[OpenNode<'a>]) -> Vec<(&'a str, Option<&'a str>)> {
    let mut keys = HashMap::<&str, (HashSet<&str>, usize)>::new();
    for label in nodes.iter().flat_map(|node| node.labels) {
        let (values, carriers) = keys.entry(&label.0).or_default();
        values.insert(&label.1);
        *carriers += 1;
    }
    let mut keys: Vec<_> = keys.into_iter().collect();
    keys.sort_by_key(|(key, (values, carriers))| (values.len(), Reverse(*carriers), *key));
    let common = |values: HashSet<&'a str>, carriers| {
        (values.len() == 1 && carriers == nodes.len()).then(|| values.into_iter().next())
    };
    keys.into_iter().map(|(key, (values, carriers))| (key, common(values, carriers).flatten())).collect()
}

/// The classes, each split by its values for `key`, unless that makes too many.
fn split<'a>(classes: &[Class<'a>], key: &str) -> Option<Vec<Class<'a>>> {
    let mut finer = Vec::new();
    for class in classes {
        let mut parts = BTreeMap::<_, Class<'a>>::new();
        for node in class {
            parts.entry(node.label(key)).or_default().push(node);
            if finer.len() + parts.len() > MAX_CLASSES {
                return None;
            }
        }
        finer.extend(parts.into_values());
    }
    Some(finer)
}

#[cfg(test)]
mod tests {
    use pennant_crds::capacity::amounts;

    use super::*;

    #[test]
    fn five_thousand_nodes_make_a_small_and_close_summary() {
        let labels = |i: i64| {
            let labels = [("host", i), ("os", 0), ("pool", i % 4), ("rack", i % 100), ("zone", i % 3)];
            labels.map(|(key, value)| Arc::new((key.to_owned(), value.to_string())))
        };
        let labels = Vec::from_iter((0..5000).map(labels));
        // Evenly scattered and unrelated, which is as hard to summarize as it gets.
        let free = |i: i64| {
            let free = [("cpu", i * 7919 % 16_001), ("memory", (i * 104_729 % 65_537) << 20), ("pods", 60 + i % 50)];
            Amounts::from(free.map(|(name, amount)| (name.to_owned(), amount)))
        };
        let nodes =
            || labels.iter().enumerate().map(|(i, labels)| OpenNode { labels, taints: &[], free: free(i as i64) });
        let summary = summarize(nodes().collect());

        assert_eq!(summary, summarize(nodes().rev().collect()));
        assert_eq!(Vec::from_iter(summary.common_node_labels.keys()), ["os"]);
        assert_eq!(summary.omitted_node_labels, ["host", "rack"]);
        assert_eq!(summary.node_classes.len(), 12);
        let size = serde_json::to_string(&summary).unwrap().len();
        assert!(size < 16_000, "{size} bytes");
        for (cpu, memory) in [(250, 512 << 20), (1000, 4 << 30), (4000, 8 << 30)] {
            let fit = |free: &Amounts| {
                let each = [("cpu", cpu), ("memory", memory), ("pods", 1)];
                each.map(|(name, wanted)| free.get(name).unwrap_or(&0) / wanted).into_iter().min().unwrap()
            };
            let exact: i64 = nodes().map(|node| fit(&node.free)).sum();
            let rooms = summary.node_classes.iter().flat_map(|class| &class.room);
            let shown: i64 = rooms.map(|room| i64::from(room.nodes) * fit(&amounts(&room.free))).sum();
            assert!((shown - exact).abs() * 20 < exact, "{shown} of {exact} at {cpu}m");
        }
    }
}
