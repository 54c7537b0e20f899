//! Whether each drifted field is repaired or left, and the report that says so. Pure.

use jiff::SignedDuration;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use pennant_crds::keys;
use pennant_crds::policy::DriftPolicy;
use pennant_crds::work::{DriftState, DriftedField, FieldChange};
use pennant_interpreter::path::FieldPath;

use super::compare::{Difference, MOST_FIELDS};
use super::managers::Author;

/// A manager that has undone this many repairs in a row will undo the next one too.
const FUTILE_AFTER: i32 = 3;
/// Repairs are in a row if each is undone within this time. An autoscaler waits five minutes to scale down.
const IN_A_ROW: SignedDuration = SignedDuration::from_mins(15);
const LONGEST_PATH: usize = 256;

#[derive(Debug, Default)]
pub struct Findings {
    /// The fields that keep the member's value.
    pub left: Vec<FieldPath>,
    /// Some other field is to be repaired.
    pub repairs: bool,
    /// The report once that is done.
    pub report: Vec<DriftedField>,
    /// The report if the member refuses the repair.
    pub unrepaired: Vec<DriftedField>,
}

impl Findings {
    pub fn judge(
        mut changes: Vec<(Difference, Author)>,
        earlier: &[DriftedField],
        policy: DriftPolicy,
        now: Time,
    ) -> Self {
        let is_own = |path: &FieldPath| path.metadata_key().is_some_and(keys::is_own);
        changes.sort_by_key(|(difference, _)| is_own(&difference.path));
        let mut findings = Self::default();
        for (Difference { path, change, .. }, author) in changes {
            let mut text = path.to_string();
            text.truncate(text.floor_char_boundary(LONGEST_PATH));
            let field = sighting(text, change, author, earlier, &now);
            // A person who insists is no reason to give in, and a removal, which has no manager, may be a person's.
            let is_program = field.manager.as_ref().is_some_and(|manager| !manager.starts_with("kubectl"));
            let state = match policy {
                // Without its own keys, Pennant would lose sight of the copy.
                _ if is_own(&path) => DriftState::Repaired,
                DriftPolicy::Report => DriftState::Reported,
                DriftPolicy::Repair if field.repairs >= FUTILE_AFTER && is_program => DriftState::Contested,
                DriftPolicy::Repair => DriftState::Repaired,
            };
            findings.left.extend((state != DriftState::Repaired).then_some(path));
            findings.add(field, state, &now);
        }
        findings.with_history(earlier, &now)
    }

    /// A deletion is never given in to, as nothing tells who it was.
    pub fn deletion(earlier: &[DriftedField], policy: DriftPolicy, now: Time) -> Self {
        let field = sighting(DriftedField::WHOLE_OBJECT.into(), FieldChange::Removed, Author::default(), earlier, &now);
        let mut findings = Self::default();
        findings.add(field, if policy.is_repair() { DriftState::Repaired } else { DriftState::Reported }, &now);
        findings.with_history(earlier, &now)
    }

    pub fn is_empty(&self) -> bool {
        self.left.is_empty() && !self.repairs
    }

    fn add(&mut self, field: DriftedField, state: DriftState, now: &Time) {
        let repaired = state == DriftState::Repaired;
        self.repairs |= repaired;
        self.unrepaired.push(DriftedField { state: if repaired { field.state } else { state }, ..field.clone() });
        let repairs = field.repairs.saturating_add(repaired.into());
        self.report.push(DriftedField { state, repairs, ended_at: repaired.then(|| now.clone()), ..field });
    }

    fn with_history(mut self, earlier: &[DriftedField], now: &Time) -> Self {
        for report in [&mut self.report, &mut self.unrepaired] {
            // Another manager's count is kept, or two that take turns would be fought for ever.
            let replaces = |new: &DriftedField, old: &DriftedField| {
                new.path == old.path && (new.manager == old.manager || old.repairs == 0)
            };
            let others = earlier.iter().filter(|old| !report.iter().any(|new| replaces(new, old)));
            let others: Vec<_> = others.map(|old| ended(old, DriftState::Resolved, now)).collect();
            report.extend(others);
            report.sort_by_key(|field| !field.stands());
            report.truncate(MOST_FIELDS);
        }
        self
    }
}

/// A change as it is found, with the repairs in a row that went before it.
fn sighting(path: String, change: FieldChange, author: Author, earlier: &[DriftedField], now: &Time) -> DriftedField {
    let same = earlier.iter().find(|old| old.path == path && old.manager == author.manager && is_recent(old, now));
    let first_seen = same.filter(|old| old.stands()).map(|old| old.time.clone());
    DriftedField {
        path,
        change,
        manager: author.manager,
        time: author.time.or(first_seen).unwrap_or_else(|| now.clone()),
        state: DriftState::Reported,
        repairs: same.map_or(0, |old| old.repairs),
        ended_at: None,
    }
}

fn is_recent(field: &DriftedField, now: &Time) -> bool {
    field.ended_at.as_ref().is_none_or(|ended| now.0.duration_since(ended.0) < IN_A_ROW)
}

fn ended(field: &DriftedField, state: DriftState, now: &Time) -> DriftedField {
    match field.stands() {
        true => DriftedField { state, ended_at: Some(now.clone()), ..field.clone() },
        false => field.clone(),
    }
}

/// The report once nothing differs any more. A write also clears out old entries, since its report is due anyway.
pub fn settled(earlier: &[DriftedField], wrote: bool, now: &Time) -> Vec<DriftedField> {
    let state = if wrote { DriftState::Repaired } else { DriftState::Resolved };
    earlier.iter().filter(|field| !wrote || is_recent(field, now)).map(|field| ended(field, state, now)).collect()
}

#[cfg(test)]
mod tests {
    use DriftPolicy::{Repair, Report};
    use DriftState::{Contested, Repaired, Reported, Resolved};

    use super::*;

    fn minute(minute: i64) -> Time {
        Time(jiff::Timestamp::from_second(minute * 60).unwrap())
    }

    fn judge(changes: &[(&str, &str)], earlier: &[DriftedField], policy: DriftPolicy, at: i64) -> Findings {
        let change = |(path, manager): &(&str, &str)| {
            let difference = Difference { path: path.parse().unwrap(), change: FieldChange::Changed, in_update: true };
            (difference, Author { manager: (!manager.is_empty()).then(|| manager.to_string()), time: None })
        };
        Findings::judge(changes.iter().map(change).collect(), earlier, policy, minute(at))
    }

    #[test]
    fn only_a_program_that_keeps_undoing_repairs_is_given_in_to() {
        for (case, path, managers, pause, policy, want) in [
            ("an autoscaler", "spec.replicas", ["hpa"; 2], 5, Repair, Contested),
            ("two that take turns", "spec.replicas", ["one", "two"], 1, Repair, Contested),
            ("a person", "spec.replicas", ["kubectl-edit"; 2], 1, Repair, Repaired),
            ("an unknown author", "spec.paused", [""; 2], 1, Repair, Repaired),
            ("now and then", "spec.replicas", ["hpa"; 2], 15, Repair, Repaired),
            ("only reported", "spec.replicas", ["hpa"; 2], 1, Report, Reported),
            ("Pennant's label", "metadata.labels['pennant.dev/hub']", ["bot"; 2], 1, Report, Repaired),
        ] {
            let last = (0..8).fold(Findings::default(), |last, round| {
                judge(&[(path, managers[round % 2])], &last.report, policy, round as i64 * pause)
            });
            assert_eq!(last.report[0].state, want, "{case}");
            assert_eq!((last.repairs, last.left.is_empty()), (want == Repaired, want == Repaired), "{case}");
        }
    }

    #[test]
    fn a_contested_field_stays_so_and_shields_no_other() {
        let fight = [("spec.replicas", "hpa")];
        let contested = (0..4).fold(Vec::new(), |report, at| judge(&fight, &report, Repair, at).report);
        assert_eq!((contested[0].state, contested[0].repairs), (Contested, FUTILE_AFTER));
        assert_eq!(judge(&fight, &contested, Repair, 999).report, contested);

        let both = judge(&[("spec.paused", "hpa"), fight[0]], &contested, Repair, 999);
        assert_eq!(both.report.iter().map(|it| it.state).collect::<Vec<_>>(), [Contested, Repaired]);
        assert_eq!(both.unrepaired.iter().map(|it| it.state).collect::<Vec<_>>(), [Reported, Contested]);
        assert!(both.repairs && both.left.len() == 1);

        let edited = settled(&contested, true, &minute(999));
        assert_eq!((edited[0].state, settled(&contested, false, &minute(999))[0].state), (Repaired, Resolved));
        assert_eq!(judge(&fight, &edited, Repair, 1000).report[0].state, Contested);
        assert_eq!(settled(&edited, true, &minute(2000)), []);
    }

    #[test]
    fn a_report_is_bounded_and_what_it_omits_is_still_left() {
        let paths: Vec<_> = (0..50).map(|at| format!("{at}{}", "k".repeat(999))).collect();
        let changes: Vec<_> = paths.iter().map(|path| (path.as_str(), "bot")).collect();
        let findings = judge(&changes, &[], Report, 0);
        assert_eq!((findings.report.len(), findings.left.len()), (MOST_FIELDS, 50));
        assert!(findings.report.iter().all(|field| field.path.len() == LONGEST_PATH));
    }
}
