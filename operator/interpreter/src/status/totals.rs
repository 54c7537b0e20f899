//! Counts that are summed over the members, and the kinds whose status is little else.

use serde_json::Value;

use super::scale::Scale;
use super::{Member, Status, every, generation, put};
use crate::fields::{count, items, pick, set, text};

/// The fields of a status that are summed.
pub struct Counts {
    /// Those that the API server shows even when they are zero.
    pub required: &'static [&'static str],
    pub optional: &'static [&'static str],
}

pub const AUTOSCALER: Counts = Counts { required: &["desiredReplicas"], optional: &["currentReplicas"] };

const BUDGET: Counts =
    Counts { required: &["currentHealthy", "desiredHealthy", "disruptionsAllowed", "expectedPods"], optional: &[] };

impl Counts {
    pub fn reflect(&self, status: &Value) -> Value {
        let fields = self.required.iter().chain(self.optional);
        fields.map(|field| (*field, count(&status[field]))).filter(|(_, count)| *count != 0).collect()
    }

    pub fn sum(&self, members: &[Member], scale: Scale, status: &mut Status) {
        for field in self.required {
            status.insert((*field).into(), scale.total(members, field).into());
        }
        for field in self.optional {
            let total = scale.total(members, field);
            // A zero that is there already was put there by the API server, as autoscaling/v1 does.
            if total != 0 || status.get(*field).is_none_or(|old| old != 0) {
                put(status, field, total);
            }
        }
    }
}

/// Stays within the 32 bits that Kubernetes has for a count, whatever a member reports.
pub fn total(members: &[Member], field: &str) -> i64 {
    let most = i64::from(i32::MAX);
    members.iter().map(|member| count(&member.report[field]).clamp(0, most)).sum::<i64>().min(most)
}

/// The members' values of a time field. Kubernetes writes them all in UTC, so they sort as text.
pub fn times<'a>(members: &'a [Member], field: &'a str) -> impl Iterator<Item = &'a str> {
    members.iter().filter_map(move |member| text(&member.report[field]))
}

pub fn reflect_budget(observed: &Value) -> Value {
    let mut report = BUDGET.reflect(&observed["status"]);
    generation::reflect(observed, &mut report);
    if let Some(pods) = observed["status"].get("disruptedPods") {
        set(&mut report, &["disruptedPods"], pods.clone());
    }
    report
}

pub fn aggregate_budget(template: &Value, members: &[Member], status: &mut Status) {
    BUDGET.sum(members, Scale::SUMS, status);
    generation::write(template, every(members, |member| generation::is_current(member, template)), status);
    let disrupted = members.iter().flat_map(|member| {
        let pods = member.report["disruptedPods"].as_object().into_iter().flatten();
        pods.map(|(pod, time)| (format!("{}/{pod}", member.name), time.clone()))
    });
    put(status, "disruptedPods", disrupted.collect::<Value>());
}

pub fn reflect_cron_job(status: &Value) -> Value {
    pick(status, &["active", "lastScheduleTime", "lastSuccessfulTime"])
}

pub fn aggregate_cron_job(members: &[Member], status: &mut Status) {
    let active = members.iter().flat_map(|member| items(&member.report["active"]));
    put(status, "active", active.cloned().collect::<Value>());
    for field in ["lastScheduleTime", "lastSuccessfulTime"] {
        // A run stays the latest after its cluster has left the placement.
        let latest = times(members, field).chain(status.get(field).and_then(text)).max().map(str::to_owned);
        put(status, field, latest);
    }
}
