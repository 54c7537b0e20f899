//! Jobs. The API server checks a Job's status closely, and most of what is written here cannot be taken back.

use jiff::Timestamp;
use serde_json::Value;

use super::condition::{self, Condition, is_true};
use super::totals::{times, total};
use super::{Member, Status, every, name_those, put};
use crate::fields::{count, pick, text};

pub fn reflect(status: &Value) -> Value {
    let mut report = pick(status, &["active", "succeeded", "failed", "startTime", "completionTime"]);
    condition::reflect(status, &mut report, |condition| condition["status"] == "True");
    report
}

pub fn finished(status: &Value) -> bool {
    is_true(status, "Complete") || is_true(status, "Failed")
}

pub fn aggregate(members: &[Member], now: Timestamp, status: &mut Status) {
    // These may never fall, not even when a cluster leaves the placement.
    for field in ["succeeded", "failed"] {
        put(status, field, total(members, field).max(status.get(field).map_or(0, count)));
    }

    let failed = name_those(members, |member| is_true(member.report, "Failed"));
    let complete = every(members, |member| is_true(member.report, "Complete"));
    let ended = failed.is_some() || complete;
    // A finished Job may have no active pods, though after a failure other clusters can still be running theirs.
    put(status, "active", if ended { 0 } else { total(members, "active") });

    // The start time can be set only once, and a finished Job must have one.
    let mut started = status.get("startTime").and_then(text).map(str::to_owned);
    if started.is_none() && (ended || every(members, |member| member.report["startTime"].is_string())) {
        started = Some(times(members, "startTime").min().map_or_else(|| condition::time(now), str::to_owned));
        put(status, "startTime", started.clone());
    }

    // Each final condition is valid only beside its forerunner.
    let outcome = if let Some(names) = failed {
        ["FailureTarget", "Failed"]
            .map(|type_| Condition::new(type_, "True", "JobFailed", format!("Failed in {names}")))
    } else if complete {
        put(status, "completionTime", times(members, "completionTime").chain(started.as_deref()).max());
        [("SuccessCriteriaMet", "CompletionsReached"), ("Complete", "Completed")]
            .map(|(type_, reason)| Condition::new(type_, "True", reason, "Completed in every cluster"))
    } else {
        return;
    };
    for condition in outcome {
        condition.write(status, "lastProbeTime", now);
    }
}
