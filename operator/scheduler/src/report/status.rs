//! A binding's status, from its Works. Pure.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use pennant_crds::work::{AggregatedStatusItem, Health, ResourceBindingSpec, ResourceBindingStatus};
use pennant_runtime::conditions::{self, Verdict, shorten};
use serde_json::Value;

use crate::model::binding::{BindingObject, Decision};
use crate::model::work::Work;
use crate::state::Outcome;

const SUSPENDED: &str = "dispatching is suspended";
const NO_TARGETS: &str = "no cluster is a target";

/// One item for every target, whether or not it has reported.
pub fn items(outcome: &Outcome, works: &[Arc<Work>]) -> Vec<AggregatedStatusItem> {
    let live = works.iter().filter(|work| work.terms.withdrawal.is_none() && work.source.uid == outcome.template_uid);
    let works: BTreeMap<&str, _> = live.rev().map(|work| (&*work.cluster, work)).collect();
    let item = |cluster: &String| {
        let unreported = || AggregatedStatusItem { cluster_name: cluster.clone(), ..AggregatedStatusItem::default() };
        let mut item = works.get(cluster.as_str()).map_or_else(unreported, |work| work.item());
        if !item.applied && works.get(cluster.as_str()).is_some_and(|work| work.terms.suspended) {
            item.applied_message = Some(SUSPENDED.to_owned());
        }
        if let Some(failure) = outcome.failures.get(cluster) {
            (item.applied, item.applied_message) = (false, Some(shorten(failure).to_owned()));
        }
        item
    };
    outcome.targets.iter().map(item).collect()
}

pub fn of_binding(
    before: &ResourceBindingStatus,
    binding: &BindingObject,
    decision: &Decision,
    outcome: &Outcome,
    items: Vec<AggregatedStatusItem>,
    now: Timestamp,
) -> ResourceBindingStatus {
    let mut status = before.clone();
    if let Some(verdict) = &outcome.scheduled {
        conditions::set(&mut status.conditions, "Scheduled", verdict, None, now);
        if verdict.holds == Some(true) && status.scheduler_observed_generation != binding.metadata.generation {
            status.scheduler_observed_generation = binding.metadata.generation;
            status.last_scheduled_time = Some(conditions::whole_seconds(now));
        }
        status.scheduler_observing_affinity_name.clone_from(&decision.term);
    }
    conditions::set(&mut status.conditions, "FullyApplied", &fully_applied(&items), None, now);
    status.aggregated_status = items;
    status
}

/// Keeps the clock of application failover. What a cluster that is not ready last said does not count.
pub fn time_ill_health(
    status: &mut ResourceBindingStatus,
    spec: &ResourceBindingSpec,
    is_ready: impl Fn(&str) -> bool,
    now: Timestamp,
) {
    let is_timed = spec.failover.as_ref().is_some_and(|failover| failover.application.is_some());
    let ill = status.aggregated_status.iter().filter(|item| is_timed && item.health == Health::Unhealthy);
    let since = |name: &String| status.unhealthy_since.get(name).cloned().unwrap_or(conditions::whole_seconds(now));
    let names = ill.map(|item| &item.cluster_name).filter(|name| is_ready(name));
    status.unhealthy_since = names.map(|name| (name.clone(), since(name))).collect();
}

/// The condition is there only while a hook fails to give the template's status.
pub fn note_aggregation(
    status: &mut ResourceBindingStatus,
    error: Option<&pennant_interpreter::Error>,
    now: Timestamp,
) {
    const CONDITION: &str = "StatusAggregated";
    match error.map(|error| Verdict::no("InterpreterFailed", error.to_string())) {
        Some(verdict) => conditions::set(&mut status.conditions, CONDITION, &verdict, None, now),
        None => status.conditions.retain(|condition| condition.type_ != CONDITION),
    }
}

fn fully_applied(items: &[AggregatedStatusItem]) -> Verdict {
    let behind: Vec<_> = items.iter().filter(|item| !item.applied).collect();
    let Some(example) = behind.iter().find(|item| item.applied_message.is_some()).or(behind.first()) else {
        return match items.len() {
            0 => Verdict::no("FullyAppliedFailed", NO_TARGETS),
            _ => Verdict::yes("FullyAppliedSuccess", "every target has the current manifest"),
        };
    };
    let (applied, why) = (items.len() - behind.len(), example.applied_message.as_deref().unwrap_or("no answer yet"));
    Verdict::no(
        "FullyAppliedFailed",
        format!("applied in {applied}/{} clusters; {}: {why}", items.len(), example.cluster_name),
    )
}

/// The reason and text of an event for each thing that has just begun to fail.
pub fn new_failures(before: &ResourceBindingStatus, after: &ResourceBindingStatus) -> Vec<(&'static str, String)> {
    let unscheduled = |status: &ResourceBindingStatus| {
        conditions::find(&status.conditions, "Scheduled").filter(|it| it.status == "False").cloned()
    };
    let was = unscheduled(before).map(|condition| condition.reason);
    let scheduling = unscheduled(after).filter(|now| was.as_ref() != Some(&now.reason));
    let failed_before = |cluster: &str| {
        before.aggregated_status.iter().any(|item| item.cluster_name == cluster && item.applied_message.is_some())
    };
    let delivery = after.aggregated_status.iter().find_map(|item| {
        let message =
            item.applied_message.as_ref().filter(|it| *it != SUSPENDED && !failed_before(&item.cluster_name))?;
        Some(("SyncWorkFailed", format!("{}: {message}", item.cluster_name)))
    });
    scheduling.map(|condition| ("ScheduleBindingFailed", condition.message)).into_iter().chain(delivery).collect()
}

/// Changes a status's `observedGeneration`, if it is `from`.
pub fn renumber(mut status: Value, from: Option<i64>, to: Option<i64>) -> Value {
    if let Some((observed, to)) = status.get_mut("observedGeneration").filter(|it| it.as_i64() == from).zip(to) {
        *observed = to.into();
    }
    status
}

#[cfg(test)]
mod tests {
    use super::*;

    fn item(cluster: &str, applied: bool, message: Option<&str>) -> AggregatedStatusItem {
        let applied_message = message.map(Into::into);
        AggregatedStatusItem { cluster_name: cluster.into(), applied, applied_message, ..Default::default() }
    }

    #[test]
    fn fully_applied_names_a_cluster_that_is_behind_and_why() {
        for (items, holds, message) in [
            (vec![], false, NO_TARGETS),
            (vec![item("a", true, None)], true, "every target has the current manifest"),
            (vec![item("a", true, None), item("b", false, None)], false, "applied in 1/2 clusters; b: no answer yet"),
            (
                vec![item("a", false, None), item("b", false, Some("denied"))],
                false,
                "applied in 0/2 clusters; b: denied",
            ),
        ] {
            let verdict = fully_applied(&items);
            assert_eq!((verdict.holds, verdict.message.as_str()), (Some(holds), message));
        }
    }

    #[test]
    fn a_failure_makes_one_event_and_a_repeat_changes_nothing() {
        let outcome = Outcome { scheduled: Some(Verdict::no("NoClusterFit", "0/3 fit")), ..Outcome::default() };
        let next = |before: &ResourceBindingStatus, second| {
            let (items, now) = (vec![item("a", false, Some("denied"))], Timestamp::from_second(second).unwrap());
            of_binding(before, &BindingObject::default(), &Decision::default(), &outcome, items, now)
        };
        let (empty, first) = (ResourceBindingStatus::default(), next(&ResourceBindingStatus::default(), 1));
        let events = [("ScheduleBindingFailed", "0/3 fit".to_owned()), ("SyncWorkFailed", "a: denied".to_owned())];
        assert_eq!(new_failures(&empty, &first), events);
        assert_eq!(next(&first, 2), first);
        assert_eq!(new_failures(&first, &first), []);
    }
}
