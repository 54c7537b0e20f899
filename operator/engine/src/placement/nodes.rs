//! How many replicas fit on a cluster's nodes.

use k8s_openapi::api::core::v1::{NodeSelectorRequirement, NodeSelectorTerm, Taint};
use pennant_crds::capacity::{Amounts, PODS, ResourceSummary, amounts};
use pennant_crds::work::{Component, NodeClaim, ReplicaRequirements};

use super::filter::Candidate;
use super::taints;
use crate::labels::{self, Labels};

/// What one replica needs of a node.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Demand {
    amounts: Vec<(String, i64)>,
    claim: NodeClaim,
}

impl Demand {
    /// What capacity is counted in, as demands and their numbers of pods: one replica, or a whole set of components.
    pub fn unit(requirements: Option<&ReplicaRequirements>, components: &[Component]) -> Vec<(Self, i64)> {
        if components.len() < 2 {
            return vec![(Self::new(requirements.or_else(|| components.first()?.replica_requirements.as_ref())), 1)];
        }
        components
            .iter()
            .map(|part| (Self::new(part.replica_requirements.as_ref()), part.replicas.max(0).into()))
            .collect()
    }

    fn new(requirements: Option<&ReplicaRequirements>) -> Self {
        let mut amounts = requirements.map(|wanted| amounts(&wanted.resource_request)).unwrap_or_default();
        amounts.insert(PODS.to_owned(), 1);
        let claim = requirements.and_then(|wanted| wanted.node_claim.clone()).unwrap_or_default();
        Self { amounts: amounts.into_iter().collect(), claim }
    }
}

/// A cluster's schedulable nodes, as a table with a column per resource.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Nodes {
    resources: Vec<String>,
    common_labels: Labels,
    omitted_labels: Vec<String>,
    classes: Vec<Class>,
}

#[derive(Clone, Debug, PartialEq)]
struct Class {
    labels: Labels,
    taints: Vec<Taint>,
    rows: Rows,
}

/// Rows laid end to end: a number of nodes, then what each of them has free of every resource.
type Rows = Vec<i64>;

/// The position in a row of each resource that a replica needs, and how much.
type Columns = Vec<(usize, i64)>;

impl From<&ResourceSummary> for Nodes {
    fn from(summary: &ResourceSummary) -> Self {
        let rooms = summary.node_classes.iter().flat_map(|class| &class.room);
        let mut resources: Vec<String> = rooms.flat_map(|room| room.free.keys().cloned()).collect();
        resources.sort();
        resources.dedup();
        resources.shrink_to_fit();
        let row = |nodes: i32, free: Amounts| {
            let free = resources.iter().map(move |name| free.get(name).copied().unwrap_or(0));
            std::iter::once(nodes.max(0).into()).chain(free)
        };
        let classes = summary.node_classes.iter().map(|class| Class {
            labels: class.labels.clone(),
            taints: class.taints.clone(),
            rows: class.room.iter().flat_map(|room| row(room.nodes, amounts(&room.free))).collect(),
        });
        Self {
            classes: classes.collect(),
            common_labels: summary.common_node_labels.clone(),
            omitted_labels: summary.omitted_node_labels.clone(),
            resources,
        }
    }
}

impl Nodes {
    /// How many of a [`Demand::unit`] fit, once the `promised` pods have taken their places.
    pub fn room(&self, unit: &[(Demand, i64)], promised: &[(Demand, i64)]) -> i64 {
        match (unit, promised) {
            ([(replica, _)], []) => self.count(replica, self.classes.iter().map(|class| &class.rows)),
            ([(replica, _)], _) => self.count(replica, self.after(promised).iter()),
            _ => self.room_for_sets(unit, promised),
        }
    }

    fn room_for_sets(&self, components: &[(Demand, i64)], promised: &[(Demand, i64)]) -> i64 {
        let free = self.after(promised);
        let alone = components.iter().filter_map(|(demand, count)| self.count(demand, free.iter()).checked_div(*count));
        let (mut fits, mut most) = (0, alone.min().unwrap_or(Candidate::UNLIMITED));
        while fits < most {
            let (sets, mut free) = (most - (most - fits) / 2, free.clone());
            if components.iter().all(|(demand, count)| self.take(&mut free, demand, sets * count)) {
                fits = sets;
            } else {
                most = sets - 1;
            }
        }
        fits
    }

    fn after(&self, promised: &[(Demand, i64)]) -> Vec<Rows> {
        let mut free: Vec<Rows> = self.classes.iter().map(|class| class.rows.clone()).collect();
        for (demand, count) in promised {
            self.take(&mut free, demand, *count);
        }
        free
    }

    fn count<'a>(&self, demand: &Demand, free: impl Iterator<Item = &'a Rows>) -> i64 {
        let Some(columns) = self.columns(demand) else { return 0 };
        let usable = self.classes.iter().zip(free).filter(|(class, _)| self.allows(class, &demand.claim));
        let rows = usable.flat_map(|(_, rows)| rows.chunks_exact(self.resources.len() + 1));
        rows.fold(0, |sum: i64, row| sum.saturating_add(row[0] * per_node(row, &columns))).min(Candidate::UNLIMITED)
    }

    /// Fills nodes one after another with `count` replicas, and tells whether all found a place.
    fn take(&self, free: &mut [Rows], demand: &Demand, mut count: i64) -> bool {
        let Some(columns) = self.columns(demand) else { return count == 0 };
        let width = self.resources.len() + 1;
        for (_, rows) in self.classes.iter().zip(free).filter(|(class, _)| self.allows(class, &demand.claim)) {
            for start in (0..rows.len()).step_by(width) {
                let most = per_node(&rows[start..start + width], &columns);
                while count > 0 && most > 0 && rows[start] > 0 {
                    let each = most.min(count);
                    let nodes = (count / each).min(rows[start]);
                    count -= nodes * each;
                    // Nodes that take replicas get a row of their own, unless that is all of them.
                    let mut row = start;
                    if nodes < rows[start] {
                        row = rows.len();
                        rows.extend_from_within(start..start + width);
                        rows[start] -= nodes;
                        rows[row] = nodes;
                    }
                    columns.iter().for_each(|(column, amount)| rows[row + column] -= each * amount);
                    if row == start {
                        break;
                    }
                }
                if count == 0 {
                    return true;
                }
            }
        }
        count == 0
    }

    /// None if no node has one of the resources.
    fn columns(&self, demand: &Demand) -> Option<Columns> {
        let column = |name: &String| self.resources.iter().position(|known| known == name).map(|column| column + 1);
        demand.amounts.iter().map(|(name, amount)| Some((column(name)?, *amount))).collect()
    }

    fn allows(&self, class: &Class, claim: &NodeClaim) -> bool {
        // Fields can only name single nodes, which the summary does not show.
        let term_holds = |term: &NodeSelectorTerm| {
            let expressions = term.match_expressions.as_deref().unwrap_or_default();
            (!expressions.is_empty() || term.match_fields.as_ref().is_some_and(|fields| !fields.is_empty()))
                && expressions.iter().all(|wanted| self.may_hold(class, &wanted.key, |value| meets(value, wanted)))
        };
        taints::first_untolerated(&class.taints, &claim.tolerations).is_none()
            && claim.node_selector.iter().all(|(key, wanted)| self.may_hold(class, key, |value| value == Some(wanted)))
            && claim.hard_node_affinity.as_ref().is_none_or(|wanted| wanted.node_selector_terms.iter().any(term_holds))
    }

    /// A test on a label that the summary leaves out is given the benefit of the doubt.
    fn may_hold(&self, class: &Class, key: &str, test: impl Fn(Option<&str>) -> bool) -> bool {
        if let Some(value) = class.labels.get(key).or_else(|| self.common_labels.get(key)) {
            return test(Some(value));
        }
        let shown = || self.classes.iter().any(|class| class.labels.contains_key(key));
        test(None) || self.omitted_labels.iter().any(|omitted| omitted == key || (omitted == "*" && !shown()))
    }
}

fn per_node(row: &[i64], columns: &Columns) -> i64 {
    columns.iter().fold(Candidate::UNLIMITED, |most, (column, amount)| most.min(row[*column] / amount))
}

fn meets(value: Option<&str>, wanted: &NodeSelectorRequirement) -> bool {
    let values = wanted.values.as_deref().unwrap_or_default();
    let numbers = || Some((value?.parse::<i64>().ok()?, values.first()?.parse::<i64>().ok()?));
    match wanted.operator.as_str() {
        "Gt" => numbers().is_some_and(|(value, bound)| value > bound),
        "Lt" => numbers().is_some_and(|(value, bound)| value < bound),
        operator => labels::satisfies(value, operator, values),
    }
}
