//! Kyverno's policies.

use super::summary::{self, Summary};
use super::{PLAIN, Rule};
use crate::status::condition::is_true;
use crate::status::every;

pub const RULES: &[Rule] = &[Rule {
    group: "kyverno.io",
    kinds: &["ClusterPolicy", "Policy"],
    // Older releases have a field in place of the condition.
    healthy: |observed| observed["status"]["ready"] == true || is_true(&observed["status"], "Ready"),
    summary: Summary {
        omitted: &["/autogen"],
        also: |members, status| {
            if let Some(ready) = status.get_mut("ready") {
                *ready = every(members, |member| member.applied && member.report["ready"] == true).into();
            }
        },
        ..summary::PLAIN
    },
    ..PLAIN
}];
