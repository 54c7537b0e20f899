//! Pods, volumes and claims: the template takes the phase of the member that most needs attention.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::condition::{self, Condition};
use super::{Member, Status, every, name_those, put};
use crate::fields::{count, items, namesake, pick, set};

/// A kind's phases, in order of precedence.
type Phases = &'static [&'static str];

const POD: Phases = &["Failed", "Pending", "Running", "Succeeded"];
pub const VOLUME: Phases = &["Failed", "Pending", "Available", "Bound", "Released"];
pub const CLAIM: Phases = &["Lost", "Pending", "Bound"];

pub fn aggregate(phases: Phases, members: &[Member], status: &mut Status) {
    let phase_of =
        |member: &Member| phases.iter().find(|phase| member.report["phase"] == **phase).unwrap_or(&"Pending");
    let first = phases.iter().find(|phase| members.iter().any(|member| phase_of(member) == *phase));
    put(status, "phase", *first.unwrap_or(&"Pending"));
}

pub fn pod_is_ready(status: &Value) -> bool {
    status["phase"] == "Running" && condition::is_true(status, "Ready")
}

pub fn reflect_pod(status: &Value) -> Value {
    let mut report = pick(status, &["phase"]);
    condition::reflect(status, &mut report, |condition| condition["type"] == "Ready");
    let containers: Vec<Value> = items(&status["containerStatuses"]).iter().map(reflect_container).collect();
    if !containers.is_empty() {
        set(&mut report, &["containerStatuses"], containers.into());
    }
    report
}

fn reflect_container(container: &Value) -> Value {
    let mut report = pick(container, &["name", "ready", "restartCount"]);
    // Not the message: a container writes its own, and it can hold anything.
    for (state, detail) in container["state"].as_object().into_iter().flatten() {
        set(&mut report, &["state", state], pick(detail, &["reason", "exitCode", "startedAt", "finishedAt"]));
    }
    report
}

pub fn aggregate_pod(template: &Value, members: &[Member], now: Timestamp, status: &mut Status) {
    aggregate(POD, members, status);

    let containers = members.iter().flat_map(|member| {
        items(&member.report["containerStatuses"]).iter().map(|report| container(template, member.name, report))
    });
    put(status, "containerStatuses", containers.collect::<Value>());

    let ready = if every(members, |member| pod_is_ready(member.report)) {
        Condition::new("Ready", "True", "ReadyInClusters", "Ready in every cluster")
    } else {
        let names = name_those(members, |member| !pod_is_ready(member.report)).unwrap_or_else(|| "any cluster".into());
        Condition::new("Ready", "False", "NotReadyInClusters", format!("Not ready in {names}"))
    };
    ready.write(status, "lastProbeTime", now);
}

/// One member's container, with every field that the API server would add.
fn container(template: &Value, cluster: &str, report: &Value) -> Value {
    let mut state = pick(&report["state"], &["waiting", "running", "terminated"]);
    for (name, time) in [("running", "startedAt"), ("terminated", "startedAt"), ("terminated", "finishedAt")] {
        if let Some(detail) = state.get_mut(name).and_then(Value::as_object_mut) {
            detail.entry(time).or_insert(Value::Null);
        }
    }
    let new = json!({
        "name": format!("{cluster}/{}", report["name"].as_str().unwrap_or_default()),
        "ready": report["ready"] == true, "restartCount": count(&report["restartCount"]),
        "state": state, "lastState": {}, "image": "", "imageID": "",
    });
    // The API server refuses to see a container run again unless the restart policy allows it, as it would when a
    // member's Pod is replaced.
    let has_ended = |old: &&Value| match (&old["state"]["terminated"], template["spec"]["restartPolicy"].as_str()) {
        (Value::Null, _) => false,
        (_, Some("Never")) => true,
        (terminated, Some("OnFailure")) => count(&terminated["exitCode"]) == 0,
        _ => false,
    };
    match namesake(&template["status"]["containerStatuses"], &new).filter(has_ended) {
        Some(old) if new["state"]["terminated"].is_null() => old.clone(),
        _ => new,
    }
}
