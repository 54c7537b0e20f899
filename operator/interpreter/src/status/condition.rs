//! Reads members' conditions and writes the template's.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{Status, put};
use crate::fields::{items, pick};

/// The condition of that type, or null.
pub fn find<'a>(status: &'a Value, type_: &str) -> &'a Value {
    items(&status["conditions"]).iter().find(|condition| condition["type"] == type_).unwrap_or(&Value::Null)
}

pub fn is_true(status: &Value, type_: &str) -> bool {
    find(status, type_)["status"] == "True"
}

/// Adds the `wanted` conditions to a report, without the times and messages that change while the meaning does not.
pub fn reflect(status: &Value, report: &mut Value, wanted: impl Fn(&Value) -> bool) {
    let conditions = items(&status["conditions"]).iter().filter(|condition| wanted(condition));
    let conditions: Value = conditions.map(|condition| pick(condition, &["type", "status", "reason"])).collect();
    if let Some(report) = report.as_object_mut() {
        put(report, "conditions", conditions);
    }
}

/// Whole seconds, as the API server stores them.
pub fn time(at: Timestamp) -> String {
    format!("{at:.0}")
}

pub struct Condition {
    pub type_: &'static str,
    pub status: &'static str,
    pub reason: &'static str,
    pub message: String,
}

impl Condition {
    pub fn new(type_: &'static str, status: &'static str, reason: &'static str, message: impl Into<String>) -> Self {
        Self { type_, status, reason, message: message.into() }
    }

    /// `updated` is the kind's name for the time of the last change of any sort.
    pub fn write(self, status: &mut Status, updated: &str, now: Timestamp) {
        let mut conditions = status.get("conditions").map(items).unwrap_or_default().to_vec();
        let mut new = json!({
            "type": self.type_, "status": self.status, "reason": self.reason, "message": self.message,
            "lastTransitionTime": time(now), updated: time(now),
        });
        match conditions.iter_mut().find(|old| old["type"] == self.type_) {
            Some(old) if ["status", "reason", "message"].iter().all(|field| old[field] == new[field]) => return,
            Some(old) => {
                if old["status"] == self.status && old["lastTransitionTime"].is_string() {
                    new["lastTransitionTime"] = old["lastTransitionTime"].take();
                }
                *old = new;
            }
            None => conditions.push(new),
        }
        put(status, "conditions", conditions);
    }
}

pub fn clear(status: &mut Status, type_: &str) {
    let conditions = status.get("conditions").map(items).unwrap_or_default();
    let others: Value = conditions.iter().filter(|condition| condition["type"] != type_).cloned().collect();
    put(status, "conditions", others);
}
