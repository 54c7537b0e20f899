//! One status from the members': that of the member which most needs attention, with the sums and conditions of all.
//!
//! Starting from a real status keeps the result valid under whichever version of the CRD the hub has.

use pennant_crds::work::{AggregatedStatusItem, Health};
use serde_json::Value;

use super::{Pattern, is_one_of, matches};
use crate::fields::{count, is_unset, items, remove, set, text};
use crate::status::totals::times;
use crate::status::{Member, Status, condition, every, generation, name_those, put};

const OBSERVED: &str = "observedGeneration";
const SENT: &str = "resourceTemplateGeneration";

/// Conditions that hold for the whole as soon as they hold in one cluster. Any other must hold in all.
const IN_ANY: [&str; 11] = [
    "ArtifactOutdated",
    "Created",
    "Drifted",
    "IncludeUnavailable",
    "InvalidSpec",
    "Paused",
    "Reconciling",
    "Remediated",
    "Restarting",
    "Running",
    "Stalled",
];
/// So do those with one of these in their name.
const IN_ANY_WORDS: [&str; 3] = ["Fail", "InProgress", "Suspend"];

/// Pointers and patterns are within the status.
pub struct Summary {
    /// What is bulky, changes all the time or cannot be trusted.
    pub omitted: &'static [&'static str],
    pub sums: &'static [Pattern],
    pub phases: Option<Phases>,
    /// The phases after which it does not run again; for a kind without phases, the conditions.
    pub ends: &'static [&'static str],
    /// The fields with the times of its start and its end.
    pub span: Option<(&'static str, &'static str)>,
    pub also: fn(&[Member], &mut Status),
}

pub struct Phases {
    pub at: &'static str,
    /// Those that outrank all others, the worst first.
    pub troubled: &'static [&'static str],
    /// The one that needs every cluster.
    pub done: &'static str,
    /// What stands for it while a cluster has yet to report.
    pub waiting: &'static str,
}

pub const PLAIN: Summary = Summary { omitted: &[], sums: &[], phases: None, ends: &[], span: None, also: |_, _| {} };

/// Whether the controller has seen the object's latest spec.
pub fn is_observed(object: &Value) -> bool {
    number(&object["status"][OBSERVED]).unwrap_or(0) >= count(&object["metadata"]["generation"])
}

/// Argo Rollouts writes generations as strings.
fn number(value: &Value) -> Option<i64> {
    value.as_i64().or_else(|| value.as_str()?.parse().ok())
}

fn steps(pointer: &str) -> Vec<&str> {
    pointer.split('/').skip(1).collect()
}

impl Summary {
    pub fn reflect(&self, observed: &Value) -> Option<Value> {
        let mut report = Some(&observed["status"]).filter(|status| status.is_object() && !is_unset(status))?.clone();
        self.omitted.iter().for_each(|pointer| _ = remove(&mut report, &steps(pointer)));
        let seen = report[OBSERVED].clone();
        generation::reflect(observed, &mut report);
        if seen.is_null() {
            // Without a status subresource, the generation rises with every change of status.
            ["generation", OBSERVED].into_iter().for_each(|field| _ = remove(&mut report, &[field]));
        } else {
            report[OBSERVED] = seen;
        }
        Some(report)
    }

    pub fn has_ended(&self, status: &Value) -> bool {
        match &self.phases {
            Some(phases) => is_one_of(phases.of(status), self.ends),
            None => self.ends.iter().any(|end| condition::is_true(status, end)),
        }
    }

    pub fn aggregate(&self, template: &Value, items: &[AggregatedStatusItem]) -> Option<Value> {
        // An end is never taken back, or the template would be placed and run again.
        if self.has_ended(&template["status"]) {
            return None;
        }
        let members = Member::sorted(items);
        let current = |member: &Member| self.is_current(member, template);
        let rank = |member: &&Member| {
            (self.phases.as_ref().map(|phases| phases.rank(member.report)), member.health == Health::Healthy)
        };
        let worst = members.iter().filter(|member| member.report.is_object()).min_by_key(rank);
        let mut status = worst.map_or(&template["status"], |member| member.report).clone();
        if !status.is_object() || is_unset(&status) {
            return None;
        }

        self.sum(&members, &mut status);
        let caught_up = every(&members, current);
        if let Some(phases) = self.phases.as_ref().filter(|phases| !caught_up && phases.of(&status) == phases.done) {
            set(&mut status, &steps(phases.at), phases.waiting.into());
        }
        if !status[OBSERVED].is_null() {
            let generation = count(&template["metadata"]["generation"]);
            let behind = number(&template["status"][OBSERVED]).unwrap_or(0).min(generation.saturating_sub(1)).max(0);
            let seen = if caught_up { generation } else { behind };
            status[OBSERVED] = if status[OBSERVED].is_string() { seen.to_string().into() } else { seen.into() };
        }
        // Volcano's conditions have no type: they are the history of one copy.
        if status["conditions"][0].is_null() || status["conditions"][0]["type"].is_string() {
            let merged = self.conditions(&status, &members, current);
            if !merged.is_empty() || !status["conditions"].is_null() {
                status["conditions"] = merged.into();
            }
        }

        let ended = self.has_ended(&status);
        let fields = status.as_object_mut()?;
        fields.retain(|field, _| !["generation", SENT].contains(&field.as_str()));
        if let Some((start, end)) = self.span {
            put(fields, start, times(&members, start).min());
            put(fields, end, times(&members, end).max().filter(|_| ended));
        }
        (self.also)(&members, fields);
        Some(status)
    }

    fn is_current(&self, member: &Member, template: &Value) -> bool {
        let report = member.report;
        let observed = report[OBSERVED].is_null() || number(&report[OBSERVED]) >= Some(count(&report["generation"]));
        let sent = report[SENT].as_i64().is_none_or(|sent| sent >= count(&template["metadata"]["generation"]));
        self.has_ended(report) || (member.applied && report.is_object() && observed && sent)
    }

    fn sum(&self, members: &[Member], status: &mut Value) {
        for pattern in self.sums {
            let mut totals: std::collections::BTreeMap<_, i64> =
                matches(status, pattern).into_iter().map(|(pointer, _)| (pointer, 0)).collect();
            for (pointer, value) in members.iter().flat_map(|member| matches(member.report, pattern)) {
                let total = totals.entry(pointer).or_default();
                *total = total.saturating_add(count(value).max(0)).min(i32::MAX.into());
            }
            totals.into_iter().for_each(|(pointer, total)| set(status, &steps(&pointer), total.into()));
        }
    }

    /// One condition of each type, in the order in which they first appear.
    fn conditions(&self, base: &Value, members: &[Member], current: impl Fn(&Member) -> bool + Copy) -> Vec<Value> {
        let reports = members.iter().map(|member| member.report);
        let mut seen = std::collections::BTreeSet::new();
        let all = [base].into_iter().chain(reports).flat_map(|status| items(&status["conditions"]));
        let mut merged: Vec<_> = all
            .filter_map(|sample| Some((sample["type"].as_str()?, sample)))
            .filter(|(type_, _)| seen.insert(*type_))
            .filter_map(|(type_, sample)| self.condition(type_, sample, members, current))
            .collect();
        // A member's generation means nothing on the hub.
        merged.iter_mut().for_each(|condition| _ = remove(condition, &[OBSERVED]));
        merged
    }

    fn condition(
        &self,
        type_: &str,
        sample: &Value,
        members: &[Member],
        current: impl Fn(&Member) -> bool + Copy,
    ) -> Option<Value> {
        let own = |member: &Member| condition::find(member.report, type_).clone();
        let holds = |member: &Member| condition::is_true(member.report, type_);
        let having = || members.iter().filter(|member| !condition::find(member.report, type_).is_null());
        let quote = |member: &Member| {
            let mut condition = own(member);
            if let Some(message) = text(&condition["message"]).filter(|_| members.len() > 1) {
                condition["message"] = format!("{}: {message}", member.name).into();
            }
            condition
        };
        if IN_ANY.contains(&type_) || IN_ANY_WORDS.iter().any(|word| type_.contains(word)) {
            return having().min_by_key(|member| !holds(member)).map(quote);
        }
        let lacking = having().filter(|member| current(member) && !holds(member));
        if let Some(worst) = lacking.min_by_key(|member| own(member)["status"] != "False") {
            return Some(quote(worst));
        }
        if every(members, |member| current(member) && holds(member)) {
            return members.first().map(own);
        }
        // Some tools take the last condition's type for the state, whatever its status.
        if self.ends.contains(&type_) {
            return None;
        }
        let awaited = name_those(members, |member| !(current(member) && holds(member)));
        let mut unknown = sample.clone();
        (unknown["status"], unknown["reason"]) = ("Unknown".into(), "AwaitingClusters".into());
        unknown["message"] =
            format!("No report on this yet from {}", awaited.as_deref().unwrap_or("any cluster")).into();
        Some(unknown)
    }
}

impl Phases {
    fn of<'a>(&self, status: &'a Value) -> &'a Value {
        status.pointer(self.at).unwrap_or(&Value::Null)
    }

    fn rank(&self, status: &Value) -> usize {
        let phase = self.of(status);
        let troubled = self.troubled.iter().position(|troubled| phase == troubled);
        troubled.unwrap_or(self.troubled.len() + usize::from(phase == self.done))
    }
}
