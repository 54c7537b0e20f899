//! Whether a template's replica counts are the sums over its clusters, or those sums in proportion to its own replicas.
//!
//! kstatus, by which Helm, Flux and kpt wait, takes any replica above `spec.replicas` for a pod that has yet to
//! terminate, and the API server allows no other count to exceed `status.replicas`. So true sums of several full copies
//! can never satisfy it, and a template that one of those tools manages gets proportions.

use pennant_crds::keys;
use serde_json::Value;

use super::Member;
use super::totals::total;
use crate::fields::count;

/// The labels and annotations by which those tools mark what they manage.
const MARKS: [(&str, &str); 3] = [
    ("annotations", "meta.helm.sh/release-name"),
    ("annotations", "config.k8s.io/owning-inventory"),
    ("labels", "kustomize.toolkit.fluxcd.io/name"),
];

#[derive(Clone, Copy)]
pub struct Scale {
    asked: i64,
    placed: i64,
}

impl Scale {
    pub const SUMS: Self = Self { asked: 1, placed: 1 };

    /// `placed` is what the clusters are to run between them.
    pub fn of(template: &Value, placed: i64) -> Self {
        let metadata = &template["metadata"];
        let proportional = match metadata["annotations"][keys::REPLICA_COUNTS].as_str() {
            Some("Summed") => false,
            Some("Proportional") => true,
            _ => MARKS.iter().any(|(map, key)| metadata[map][key].is_string()),
        };
        let asked = count(&template["spec"]["replicas"]).min(i32::MAX.into());
        if proportional && asked > 0 && placed > 0 { Self { asked, placed } } else { Self::SUMS }
    }

    /// Rounds against success, so that one pod too many or too few in any cluster still shows.
    pub fn total(self, members: &[Member], field: &str) -> i64 {
        let (scaled, rounds_up) =
            (total(members, field) * self.asked, ["replicas", "unavailableReplicas"].contains(&field));
        ((scaled + if rounds_up { self.placed - 1 } else { 0 }) / self.placed).min(i32::MAX.into())
    }
}
