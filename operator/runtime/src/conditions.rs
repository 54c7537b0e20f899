//! Status conditions.

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};

/// Keeps a status small, whatever an API server says.
const MESSAGE_LIMIT: usize = 1000;

/// What a condition says, apart from since when.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    /// `None` is `Unknown`.
    pub holds: Option<bool>,
    pub reason: &'static str,
    pub message: String,
}

impl Verdict {
    pub fn yes(reason: &'static str, message: impl Into<String>) -> Self {
        Self { holds: Some(true), reason, message: message.into() }
    }

    pub fn no(reason: &'static str, message: impl Into<String>) -> Self {
        Self { holds: Some(false), reason, message: message.into() }
    }
}

pub fn find<'a>(conditions: &'a [Condition], kind: &str) -> Option<&'a Condition> {
    conditions.iter().find(|condition| condition.type_ == kind)
}

/// Sets one condition. Its transition time moves only when its status does.
pub fn set(conditions: &mut Vec<Condition>, kind: &str, verdict: &Verdict, generation: Option<i64>, now: Timestamp) {
    let status = verdict.holds.map_or("Unknown", |holds| if holds { "True" } else { "False" });
    let since = find(conditions, kind).filter(|old| old.status == status).map(|old| old.last_transition_time.clone());
    let condition = Condition {
        type_: kind.to_owned(),
        status: status.to_owned(),
        reason: verdict.reason.to_owned(),
        message: shorten(&verdict.message).to_owned(),
        observed_generation: generation,
        last_transition_time: since.unwrap_or_else(|| whole_seconds(now)),
    };
    match conditions.iter_mut().find(|old| old.type_ == kind) {
        Some(old) => *old = condition,
        None => conditions.push(condition),
    }
}

/// A time as the API server stores it, so that it compares equal after a round trip.
pub fn whole_seconds(time: Timestamp) -> Time {
    Time(Timestamp::from_second(time.as_second()).unwrap_or(time))
}

/// Cuts a message to the length that a condition or an event takes.
pub fn shorten(message: &str) -> &str {
    &message[..message.floor_char_boundary(MESSAGE_LIMIT)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_moves_only_with_the_status() {
        let mut conditions = Vec::new();
        for (second, verdict, since) in
            [(1, Verdict::no("A", "a"), 1), (2, Verdict::no("B", "b"), 1), (3, Verdict::yes("C", "é".repeat(999)), 3)]
        {
            set(&mut conditions, "Ready", &verdict, None, Timestamp::from_second(second).unwrap());
            let [condition] = &conditions[..] else { panic!("one condition of a type") };
            assert_eq!((condition.last_transition_time.0.as_second(), &*condition.reason), (since, verdict.reason));
            assert!(condition.message.len() <= MESSAGE_LIMIT);
        }
    }
}
