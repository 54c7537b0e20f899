//! The groups that spread constraints sort clusters into, and a count of those in use.

use std::collections::HashMap;

use pennant_crds::policy::{SpreadConstraint, SpreadFieldValue};

use crate::placement::Cluster;
use crate::placement::filter::Candidate;

/// What a constraint groups clusters by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Dimension<'a> {
    Region,
    Provider,
    Zone,
    Label(&'a str),
}

impl<'a> Dimension<'a> {
    /// None for a constraint on the number of clusters.
    pub fn of(constraint: &'a SpreadConstraint) -> Option<Self> {
        match (&constraint.spread_by_label, constraint.spread_by_field) {
            (Some(key), _) => Some(Self::Label(key)),
            (None, Some(SpreadFieldValue::Provider)) => Some(Self::Provider),
            (None, Some(SpreadFieldValue::Region)) => Some(Self::Region),
            (None, Some(SpreadFieldValue::Zone)) => Some(Self::Zone),
            (None, Some(SpreadFieldValue::Cluster) | None) => None,
        }
    }

    /// The groups that a cluster is in. Only zones can be several, and it counts for them all.
    pub fn values(self, cluster: &Cluster) -> &[String] {
        match self {
            Self::Provider => cluster.provider.as_slice(),
            Self::Region => cluster.region.as_slice(),
            Self::Zone => &cluster.zones,
            Self::Label(key) => cluster.labels.get(key).map_or(&[], std::slice::from_ref),
        }
    }

    pub fn name(self) -> &'a str {
        match self {
            Self::Provider => "provider",
            Self::Region => "region",
            Self::Zone => "zone",
            Self::Label(key) => key,
        }
    }
}

/// A constraint's `minGroups` and `maxGroups`.
pub(super) fn bounds(constraint: &SpreadConstraint) -> (usize, Option<usize>) {
    (constraint.min_groups.max(1) as usize, constraint.max_groups.filter(|max| *max > 0).map(|max| max as usize))
}

pub(super) struct Rule<'a> {
    pub dimension: Dimension<'a>,
    pub min: usize,
    max: Option<usize>,
    /// How many groups the candidates are in.
    pub found: usize,
}

/// The groups of all rules, numbered in one series. Clusters are known by their position among the candidates.
pub(super) struct Groups<'a> {
    pub rules: Vec<Rule<'a>>,
    rule_of: Vec<usize>,
    /// Every cluster's groups, end to end, and where each cluster's begin.
    memberships: Vec<usize>,
    starts: Vec<usize>,
}

impl<'a> Groups<'a> {
    pub fn new(constraints: &'a [SpreadConstraint], candidates: &[Candidate<'a>]) -> Self {
        let rule = |constraint| {
            let (min, max) = bounds(constraint);
            Some(Rule { dimension: Dimension::of(constraint)?, min, max, found: 0 })
        };
        let mut rules: Vec<Rule<'a>> = constraints.iter().filter_map(rule).collect();
        rules.sort_by_key(|rule| rule.dimension);
        let mut numbers = vec![HashMap::<&str, usize>::new(); rules.len()];
        let (mut rule_of, mut memberships, mut starts) = (Vec::new(), Vec::new(), vec![0]);
        for candidate in candidates {
            for (position, (rule, numbers)) in rules.iter_mut().zip(&mut numbers).enumerate() {
                for value in rule.dimension.values(candidate.cluster) {
                    memberships.push(*numbers.entry(value).or_insert_with(|| {
                        rule.found += 1;
                        rule_of.push(position);
                        rule_of.len() - 1
                    }));
                }
            }
            starts.push(memberships.len());
        }
        Self { rules, rule_of, memberships, starts }
    }

    pub fn of(&self, cluster: usize) -> &[usize] {
        &self.memberships[self.starts[cluster]..self.starts[cluster + 1]]
    }

    /// For each group, the sum of `value` over its clusters.
    pub fn totals(&self, value: impl Fn(usize) -> i64) -> Vec<i64> {
        let mut totals = vec![0; self.rule_of.len()];
        for cluster in 0..self.starts.len() - 1 {
            self.of(cluster).iter().for_each(|&group| totals[group] += value(cluster));
        }
        totals
    }

    /// The smallest of `totals` among a cluster's groups.
    pub fn least(&self, totals: &[i64], cluster: usize) -> i64 {
        self.of(cluster).iter().map(|&group| totals[group]).min().unwrap_or(0)
    }

    /// Whether, under each rule by itself, the best groups allowed add up to `wanted`.
    pub fn can_reach(&self, totals: &[i64], wanted: i64) -> bool {
        self.rules.iter().enumerate().all(|(position, rule)| {
            let own = totals.iter().zip(&self.rule_of).filter(|(_, rule)| **rule == position);
            let mut own: Vec<i64> = own.map(|(total, _)| *total).collect();
            sum_of_largest(&mut own, rule.max.unwrap_or(usize::MAX)) >= wanted
        })
    }

    pub fn none_open(&self) -> Open<'_> {
        Open { groups: self, members: vec![0; self.rule_of.len()], counts: vec![0; self.rules.len()] }
    }
}

pub(super) fn sum_of_largest(values: &mut [i64], count: usize) -> i64 {
    if count < values.len() {
        values.select_nth_unstable_by(count, |a, b| b.cmp(a));
    }
    values.iter().take(count).sum()
}

/// The groups that some set of clusters is in.
pub(super) struct Open<'a> {
    groups: &'a Groups<'a>,
    /// Clusters by group, and open groups by rule.
    members: Vec<usize>,
    counts: Vec<usize>,
}

impl Open<'_> {
    pub fn add(&mut self, cluster: usize) {
        for &group in self.groups.of(cluster) {
            self.counts[self.groups.rule_of[group]] += usize::from(self.members[group] == 0);
            self.members[group] += 1;
        }
    }

    pub fn remove(&mut self, cluster: usize) {
        for &group in self.groups.of(cluster) {
            self.members[group] -= 1;
            self.counts[self.groups.rule_of[group]] -= usize::from(self.members[group] == 0);
        }
    }

    /// Whether some rule has fewer groups than its minimum.
    pub fn is_short(&self) -> bool {
        self.groups.rules.iter().zip(&self.counts).any(|(rule, count)| *count < rule.min)
    }

    /// Whether the cluster opens a group for a rule that is short of them.
    pub fn fills_a_gap(&self, cluster: usize) -> bool {
        self.opened_by(cluster).any(|rule| self.counts[rule] < self.groups.rules[rule].min)
    }

    /// Whether the cluster opens no group for a rule that has a maximum.
    pub fn reaches(&self, cluster: usize) -> bool {
        self.opened_by(cluster).all(|rule| self.groups.rules[rule].max.is_none())
    }

    /// Whether every maximum still holds with the cluster added.
    pub fn allows(&self, cluster: usize) -> bool {
        self.groups.rules.iter().enumerate().all(|(position, rule)| {
            let opened = || self.opened_by(cluster).filter(|rule| *rule == position).count();
            rule.max.is_none_or(|max| self.counts[position] + opened() <= max)
        })
    }

    /// The rule of each group that the cluster would open.
    fn opened_by(&self, cluster: usize) -> impl Iterator<Item = usize> {
        self.groups
            .of(cluster)
            .iter()
            .filter(|&&group| self.members[group] == 0)
            .map(|&group| self.groups.rule_of[group])
    }
}
