//! Why a cluster is rejected, and why a placement fails.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

/// How many reasons, values or terms a message spells out.
const SHOWN: usize = 8;

/// Why one cluster is rejected. It borrows from the policy and the cluster, so rejecting allocates nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unfit<'a> {
    Terminating,
    NotNamed,
    Excluded,
    Label { key: &'a str },
    NotIn { field: &'static str, values: &'a [String] },
    In { field: &'static str, values: &'a [String] },
    ZonesBeyond { values: &'a [String] },
    Untolerated { taint: &'a str },
    Evicted,
    ApisUnknown,
    ApiMissing { api_version: &'a str, kind: &'a str },
    NoSpreadField { field: &'a str },
    NoSpreadLabel { key: &'a str },
    AwayFromPeers,
    BesidePeer,
}

impl Unfit<'_> {
    /// What is wrong with `count` clusters, as it follows that number.
    fn phrase(&self, count: usize) -> String {
        let has = if count == 1 { "has" } else { "have" };
        match *self {
            Self::Terminating => "being deleted".to_owned(),
            Self::NotNamed => "not in clusterNames".to_owned(),
            Self::Excluded => "excluded".to_owned(),
            Self::Label { key } => format!("not matched by the selector on label {key}"),
            Self::NotIn { field, values } => format!("not in {field} {}", abridged(values, " or ")),
            Self::In { field, values } => format!("in unwanted {field} {}", abridged(values, " or ")),
            Self::ZonesBeyond { values } => {
                format!("{has} zones besides {} (zoneMatchBehavior: Any allows that)", abridged(values, " and "))
            }
            Self::Untolerated { taint } => format!("{has} taint {taint}"),
            Self::Evicted => "left by eviction".to_owned(),
            Self::ApisUnknown => format!("{has} not reported any APIs yet"),
            Self::ApiMissing { api_version, kind } => format!("not serving {api_version} {kind}"),
            Self::NoSpreadField { field } => format!("{has} no {field} to spread by"),
            Self::NoSpreadLabel { key } => format!("{has} no label {key} to spread by"),
            Self::AwayFromPeers => "not running the rest of the workload's affinity group".to_owned(),
            Self::BesidePeer => "running a workload of the same anti-affinity group".to_owned(),
        }
    }
}

impl fmt::Display for Unfit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.phrase(1))
    }
}

/// Why there is no decision. Whatever runs stays where it is.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Failure {
    #[error("0/{clusters} clusters fit: {tally}")]
    NoClusterFit { clusters: usize, tally: String },
    #[error(
        "the chosen clusters have room for {room} of {wanted} replicas; add nodes or clusters, or lower the requests"
    )]
    NoRoom { wanted: i64, room: i64 },
    #[error("maxReplicas in staticWeightList allows {allowed} of {wanted} replicas; raise it, or add clusters")]
    OverMaxReplicas { wanted: i64, allowed: i64 },
    #[error("spreadConstraints: minGroups for {by} is {wanted}, but the clusters that fit give only {found}")]
    TooFewGroups { by: String, wanted: usize, found: usize },
    #[error("spreadConstraints: found no set of the {candidates} clusters that fit within every minGroups and maxGroups{}",
        if *.with_room { " and with room for all replicas" } else { "" })]
    NoSpread { candidates: usize, with_room: bool },
    /// Each entry of `clusterAffinities` failed, in the order tried.
    #[error("{}", abridged(&.0.iter().map(|(term, failure)| format!("{term}: {failure}")).collect::<Vec<_>>(), "; "))]
    EveryTerm(Vec<(String, Failure)>),
}

impl Failure {
    /// The reason of the `Scheduled` condition.
    pub fn reason(&self) -> &'static str {
        match self {
            Self::NoClusterFit { .. } => "NoClusterFit",
            Self::NoRoom { .. } | Self::OverMaxReplicas { .. } => "Unschedulable",
            Self::TooFewGroups { .. } | Self::NoSpread { .. } => "SchedulerError",
            Self::EveryTerm(failures) => failures.first().map_or("NoClusterFit", |(_, failure)| failure.reason()),
        }
    }

    /// Counts the reasons, commonest first.
    pub(super) fn tally<'a>(reasons: impl Iterator<Item = Unfit<'a>>) -> Self {
        let mut counts = BTreeMap::<Unfit<'a>, usize>::new();
        for reason in reasons {
            *counts.entry(reason).or_default() += 1;
        }
        let clusters = counts.values().sum();
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_by_key(|&(_, count)| Reverse(count));
        let phrases: Vec<_> =
            counts.iter().map(|(reason, count)| format!("{count} {}", reason.phrase(*count))).collect();
        let tally = if clusters == 0 { "none has joined".to_owned() } else { abridged(&phrases, ", ") };
        Self::NoClusterFit { clusters, tally }
    }
}

fn abridged(items: &[String], separator: &str) -> String {
    match items.split_at_checked(SHOWN) {
        Some((shown, rest)) if !rest.is_empty() => format!("{}{separator}{} more", shown.join(separator), rest.len()),
        _ => items.join(separator),
    }
}
